//! The debugger's values and findings.

use std::ops::ControlFlow;

use serde_json::{Value, json};
use shaderlens::DebugSubject::{self, Invocation, Pixel};
use shaderlens::{Debugged, Engine, FaultKind, Job, Request, Source};

use crate::harness::{as_spirv_with_lines, line_of};

fn request(name: &str, text: &str) -> Request {
    Request::new([Source::new(name, text)])
}

fn debug(request: &Request, job: Value, subject: DebugSubject) -> Debugged {
    let debugged = shaderlens::debug(request, &Job::read(job).unwrap(), subject, None);
    assert!(debugged.ok, "{:#?}", debugged.diagnostics);
    debugged
}

fn steps(debugged: &Debugged) -> Vec<String> {
    debugged.steps.iter().map(|step| format!("{} {:?} {step}", step.line, step.iterations)).collect()
}

/// `x` is 3, 2, 1 and 0 in the four iterations at pixel (3839, 2159), and never less than 1 at the pixel to its left.
fn countdown(expression: &str) -> String {
    format!(
        "#version 450
        layout(location = 0) out vec4 colour;
        float risky(float x) {{
            float harmless = x * 2.0;
            return harmless +
                {expression};
        }}
        void main() {{
            float sum = 0.0;
            for (int i = 0; i < 4; i++)
                sum += risky(3842.5 - gl_FragCoord.x - float(i));
            colour = vec4(sum);
        }}"
    )
}

#[test]
fn the_line_of_a_nan_through_a_call_and_in_a_loop() {
    let frame = || json!({"size": [3840, 2160]});
    for expression in ["normalize(vec3(x)).x", "pow(x - 0.5, 1.5)", "acos(1.25 - x / 2.0)", "(x / x)", "sqrt(x - 1.0)"]
    {
        let text = countdown(expression);
        for request in [Some(request("a.frag", &text)), as_spirv_with_lines("frag", &text)].iter().flatten() {
            let nan = debug(request, frame(), Pixel([3839, 2159])).first_nan.expect(expression);
            assert_eq!((nan.file.as_str(), nan.line), ("a.frag", line_of(&text, expression)), "{nan:?}");
            assert_eq!((nan.function.as_str(), &nan.iterations[..]), ("risky", &[3][..]));
            assert_eq!(nan.calls[0].line, line_of(&text, "sum +="));
            assert!(debug(request, frame(), Pixel([3838, 2159])).first_nan.is_none(), "{expression}");
        }
    }
    let nan = debug(&request("a.frag", &countdown("pow(x - 0.5, 1.5)")), frame(), Pixel([3839, 0])).first_nan.unwrap();
    assert_eq!(nan.message, "`pow(x - 0.5, 1.5)` makes a NaN from -0.5 and 1.5");
}

fn of_statements(statements: &str) -> Debugged {
    let text = format!("#version 450\nuniform float zero, given; out vec4 c;\nvoid main() {{\n{statements} }}");
    debug(&request("a.frag", &text), json!({"uniforms": {"given": ["NaN"]}}), Pixel([0, 0]))
}

#[test]
fn what_the_source_does_not_make_is_no_fault() {
    for statements in [
        "c = vec4(given + 1.0);",
        "c = vec4(zero > 0.0 ? zero / zero : 1.0);",
        "c = vec4(refract(vec3(1, zero, 0), vec3(0, 1, 0), 2.0), atan(zero, zero));",
        "vec4 half_set; half_set.xy = vec2(zero); vec4 copy = half_set; c = copy.xyxy * 2.0;",
    ] {
        let Debugged { first_nan, first_infinity, first_undefined, .. } = of_statements(statements);
        assert!(first_nan.or(first_infinity).or(first_undefined).is_none(), "{statements}");
    }
}

#[test]
fn faults_of_constants_infinities_and_undefined_values() {
    let message = |finding: Option<shaderlens::Finding>| finding.unwrap().message;
    assert_eq!(message(of_statements("float z = 0.0; c = vec4(z / z);").first_nan), "`z / z` makes a NaN from 0.0");
    let both = of_statements("float far = 1.0 / zero;\nc = vec4(far - far);");
    assert_eq!([both.first_infinity.unwrap().line, both.first_nan.unwrap().line], [4, 5]);
    for (statements, expected) in [
        ("float t; for (int i = 0; i < 3; i++) t += 1.0; c = vec4(t);", "`t += 1.0` is used, but is undefined"),
        ("bool b; if (b) c = vec4(1);", "`b` is used, but is undefined"),
        ("c = vec4(7 / int(zero));", "`7 / int(zero)` has no defined result for 7 and 0"),
        ("float a[2] = float[](zero, 1.0); c = vec4(a[int(zero) + 2]);", "`a[int(zero) + 2]` has an index"),
        ("if (gl_FragCoord.x < 1.0) c = vec4(dFdx(zero));", "`dFdx(zero)` needs the other pixels"),
    ] {
        let found = message(of_statements(statements).first_undefined);
        assert!(found.starts_with(expected), "{found}");
    }
}

#[test]
fn each_component_has_its_own_faults() {
    let beside_a_nan = of_statements("c = sqrt(vec2(given, zero - 1.0)).xyxy;").first_nan;
    assert_eq!(beside_a_nan.unwrap().message, "`sqrt(vec2(given, zero - 1.0))` makes a NaN from (NaN, -1.0)");
    let both = of_statements("c = (vec2(0, 1) / zero).xyxy;");
    assert!(both.first_nan.is_some() && both.first_infinity.is_some());
    for passed_on in
        ["normalize(vec4(1, 2, given, zero))", "mat4(given) * vec4(1)", "cross(vec3(given, 1, 2), vec3(1)).xyzz"]
    {
        assert!(of_statements(&format!("c = {passed_on};")).first_nan.is_none(), "{passed_on}");
    }
}

#[test]
fn operands_are_told_from_left_to_right() {
    for statements in ["float below = zero, above = zero + 2.0; c = vec4(above / below);", "c.x = 2.0; c.x /= zero;"] {
        let message = of_statements(statements).first_infinity.unwrap().message;
        assert!(message.ends_with("makes an infinity from 2.0 and 0.0"), "{message}");
    }
}

#[test]
fn a_lookup_tells_why_it_is_undefined() {
    let job = json!({"size": [2, 2], "textures": {"map": {"size": [2, 2], "levels": 2, "texels": vec![1; 20]}}});
    for (statement, expected) in [
        ("if (gl_FragCoord.x < 1.0) c = texture(map, vec2(0));", "`texture(map, vec2(0))` needs the other pixels"),
        ("c = texelFetch(map, ivec2(2), 0);", "`texelFetch(map, ivec2(2), 0)` has no defined result"),
    ] {
        let text = format!("#version 450\nuniform sampler2D map; out vec4 c; void main() {{ {statement} }}");
        let found = debug(&request("a.frag", &text), job.clone(), Pixel([0, 0])).first_undefined.unwrap();
        assert!(found.message.starts_with(expected), "{found}");
    }
}

#[test]
fn variables_by_name_line_and_iteration() {
    let text = "#version 450
        layout(location = 0) in float x;
        struct Hit { vec2 at; int id; };
        float twice(float value) {
            if (value < 0.0) return 0.0;
            return 2.0 * value;
        }
        void main() {
            float fixed_value = x + 0.1;
            Hit hits[2];
            for (int i = 0; i < 2; i++)
                hits[i].at.y = twice(x + i);
            gl_Position.xz = vec2(hits[1].at.y, gl_VertexID);
        }";
    let inputs: Vec<u32> = (0..50).collect();
    let debugged = debug(&request("a.vert", text), json!({"inputs": {"x": inputs}}), Invocation(40));
    let expected = [
        "9 [] fixed_value = 40.1",
        "11 [] i = 0",
        "4 [0] value = 40.0",
        "12 [0] twice() = 80.0",
        "12 [0] hits[0].at.y = 80.0",
        "11 [0] i = 1",
        "4 [1] value = 41.0",
        "12 [1] twice() = 82.0",
        "12 [1] hits[1].at.y = 82.0",
        "11 [1] i = 2",
        "13 [] gl_Position.xz = (82.0, 40.0)",
    ];
    assert_eq!(steps(&debugged), expected);
}

#[test]
fn the_code_around_main_image_makes_no_steps() {
    let text = "void mainImage(out vec4 colour, in vec2 at) {\ncolour = at.xyxy;\n}";
    let debugged = debug(&request("a.frag", text), json!({}), Pixel([2, 0]));
    assert_eq!(steps(&debugged), ["1 [] at = (2.5, 0.5)", "2 [] colour = (2.5, 0.5, 2.5, 0.5)"]);
}

#[test]
fn one_invocation_of_a_large_dispatch_in_wgsl() {
    let text = "@group(0) @binding(0) var<storage, read_write> data: array<f32>;
        fn root(square: f32) -> f32 { return sqrt(square); }
        @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
            let gap = f32(id.x) - f32(id.y);
            var result = root(gap);
            data[0] = result;
        }";
    let job = json!({"groups": [1000, 1000, 1], "buffers": {"data": {"words": [0]}}});
    let debugged = debug(&request("a.wgsl", text), job, Invocation(8000 * 21 + 17));
    assert_eq!(debugged.subject, "invocation (17, 21, 0)");
    assert_eq!(
        steps(&debugged)[..4],
        ["3 [] id = (17, 21, 0)", "4 [] gap = -4.0", "2 [] square = -4.0", "5 [] result = NaN"]
    );
    assert_eq!(debugged.first_nan.unwrap().line, 2);
}

#[test]
fn debug_printf_prints_as_c_does() {
    let text = r#"#version 450
        #extension GL_EXT_debug_printf : require
        layout(local_size_x = 2) in;
        void main() {
            int i = int(gl_LocalInvocationIndex) - 1;
            debugPrintfEXT("%d|%u|%04x|%-3i|%v2f|%.2e|%g %g|%a|100%%", i, 7u, 255, 5, vec2(0.5, i), 1234.5, 0.25, 1e7, 3.0);
        }"#;
    let expected = |i| format!("{i}|7|00ff|5  |0.500000, {i}.000000|1.23e+03|0.25 1e+07|0x1.8p+1|100%");
    for request in [Some(request("a.comp", text)), as_spirv_with_lines("comp", text)].iter().flatten() {
        let printed = debug(request, json!({}), Invocation(1)).printed;
        assert_eq!(Vec::from_iter(printed.into_iter().map(|message| (message.line, message.text))), [(6, expected(0))]);
        let ran = shaderlens::run(request, Engine::Ir, &Job::default(), None);
        assert_eq!(Vec::from_iter(ran.printed.into_iter().map(|message| message.text)), [expected(-1), expected(0)]);
        let emulated = shaderlens::run(request, Engine::Gfx1100, &Job::default(), None);
        assert!(emulated.diagnostics[0].message.contains("only on the interpreter"));
    }
}

#[test]
fn a_scan_marks_the_pixels_in_which_the_debugger_finds_a_fault() {
    let text = "#version 450
        out vec4 c;
        void main() {
            vec2 p = floor(gl_FragCoord.xy);
            float unused = sqrt(p.x - 2.0);
            float sometimes;
            if (p.y != 4.0) sometimes = 1.0;
            c = vec4(sometimes / (p.x - 9.0));
        }";
    let request = request("a.frag", text);
    let job = json!({"size": [11, 5]});
    let scanned = shaderlens::scan_frame(&request, &Job::read(&job).unwrap(), None, &mut |_| ControlFlow::Continue(()));
    let sources: Vec<_> = scanned.sources.iter().map(|source| (source.kind, source.line, source.pixels)).collect();
    let expected =
        [(FaultKind::Nan, 5, 10), (FaultKind::Nan, 8, 1), (FaultKind::Undefined, 8, 11), (FaultKind::Infinity, 8, 4)];
    assert_eq!(sources, expected);
    for [x, y] in (0..55).map(|pixel| [pixel % 11, pixel / 11]) {
        let mark = scanned.marks.iter().find(|run| run.y == y && (run.x..run.x + run.length).contains(&x));
        let alone = debug(&request, job.clone(), Pixel([x, y]));
        let kinds = [
            alone.first_nan.map(|_| FaultKind::Nan),
            alone.first_undefined.map(|_| FaultKind::Undefined),
            alone.first_infinity.map(|_| FaultKind::Infinity),
        ];
        assert_eq!(mark.map(|run| run.kind), kinds.into_iter().flatten().next(), "{x}, {y}");
    }
}

#[test]
fn a_subject_outside_the_job_is_an_error_and_a_stopped_run_keeps_its_steps() {
    let text = "#version 450\nout vec4 c;\nvoid main() { for (float t = 0.0; t < 1.0; t -= 1.0) c = vec4(t); }";
    let request = request("a.frag", text);
    let job = Job::read(json!({"size": [4, 4], "step_limit": 1000})).unwrap();
    for outside in [Pixel([4, 0]), Pixel([u32::MAX; 2]), Invocation(16)] {
        assert!(shaderlens::debug(&request, &job, outside, None).diagnostics[0].message.contains("outside"));
    }
    let stopped = shaderlens::debug(&request, &job, Pixel([1, 1]), None);
    assert!(!stopped.ok && stopped.steps.len() > 20);
}
