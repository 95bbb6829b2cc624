//! The compiler's own output: its listing, its choice of width, what the options cost, and the need for its waits.

use intel_isa::{Instruction, Opcode, Swsb, TokenMode};
use middle::pipeline::{PassManager, Passes};
use run::verify::{Finding, Reference, random_job};
use shaderlens::{Emit, Preset, Request, Source, StageOutput, Target, Verdict};

use crate::iga;

const LIT: &str = "#version 450
    uniform struct { vec3 direction; float power; } light;
    uniform sampler2D albedo;
    in vec2 uv;
    in vec3 normal;
    out vec4 colour;
    void main() {
        colour = texture(albedo, uv) * pow(abs(dot(normal, light.direction)), light.power);
    }";

fn request(name: &str, text: &str) -> Request {
    let mut request = Request::new([Source::new(name, text)]);
    request.target = Target::Dg2;
    request.preset = Preset::Intel;
    request.emit = Some(vec![Emit::Asm, Emit::Bin]);
    request
}

fn compile(request: &Request) -> StageOutput {
    let mut compiled = shaderlens::compile(request);
    assert!(compiled.ok, "{:#?}", compiled.diagnostics);
    compiled.stages.remove(0)
}

fn listing(name: &str, text: &str) -> String {
    compile(&request(name, text)).asm.unwrap()
}

/// How many instructions have all of these in them.
fn count(listing: &str, parts: &[&str]) -> usize {
    let instructions = listing.lines().filter(|line| !line.trim_start().starts_with("//"));
    instructions.filter(|line| parts.iter().all(|part| line.contains(part))).count()
}

fn kernel(body: &str) -> String {
    format!(
        "#version 450
        #extension GL_INTEL_shader_integer_functions2 : require
        layout(local_size_x = 64) in;
        layout(std430) buffer B {{ uint words[64]; float floats[64]; double doubles[64]; }};
        uniform uint a, b;
        void main() {{ uint i = gl_LocalInvocationIndex; {body} }}"
    )
}

/// Keeps so many floats alive across a loop.
fn crowded(values: usize) -> String {
    let each = |statement: &dyn Fn(usize) -> String| (0..values).map(statement).collect::<String>();
    format!(
        "#version 450\nuniform int n; in float seed; out float sum;
        void main() {{ {} for (int i = 0; i < (n & 3); i++) {{ {} }} sum = 0.0; {} }}",
        each(&|k| format!("float v{k} = seed + {k}.0;")),
        each(&|k| format!("v{k} = max(v{k}, v{}) + 1.0;", (k + 1) % values)),
        each(&|k| format!("sum += v{k};")),
    )
}

/// Compiles a stage, and gives a function that compares any form of its code with the interpreter.
fn with_checker(
    name: &str,
    text: &str,
    wish: Option<u32>,
    test: impl FnOnce(intel::Program, &dyn Fn(&intel::Program) -> Finding),
) {
    let stage = shaderlens::internal::link_stages(&request(name, text), None).unwrap().remove(0);
    let mut shader = stage.shader.clone();
    Passes::new(&mut shader).optimize_and_lower_alu();
    let program =
        intel::DG2.compile_program(shader.clone(), &stage.destination, wish, &mut PassManager::default()).unwrap();
    let capture = &stage.destination.capture;
    let job = random_job(&stage.shader, 0);
    let reference = Reference::new(&stage.shader, shader.clone(), capture, program.lanes as _, &job).unwrap();
    test(program, &|program| reference.compare(&*intel_emulator::launch(program, &shader, capture)));
}

#[test]
fn iga_assembles_the_listings_to_our_bytes_at_each_width() {
    let sources = [
        ("a.frag", LIT.to_string()),
        ("a.frag", crowded(40)),
        ("a.comp", kernel("if (i < a) words[i] = words[i + 1u] / b; barrier(); atomicAdd(words[0], i);")),
    ];
    for (name, text) in &sources {
        for lanes in [8, 16, 32] {
            let mut request = request(name, text);
            request.wave = Some(lanes);
            let output = compile(&request);
            let Some(theirs) = iga::assemble(output.asm.as_ref().unwrap()) else { return };
            assert!(theirs == output.bin.unwrap(), "SIMD{lanes} of\n{text}");
        }
    }
}

#[test]
fn the_width_is_the_widest_that_pays_and_the_listing_says_why() {
    let fetch = "#version 450\nuniform sampler2D map; in vec2 uv; out vec4 colour;
        void main() { colour = texture(map, texture(map, texture(map, uv).xy).xy); }";
    let tiny = "#version 450\nlayout(local_size_x = 4) in; buffer B { uint n; }; void main() { n = 1u; }";
    for (name, text, width, reason) in [
        ("a.frag", fetch, "SIMD32", ""),
        ("a.frag", &crowded(20), "SIMD16", "not SIMD32: narrower threads already keep the execution unit busy"),
        ("a.frag", &crowded(80), "SIMD8", "not SIMD16: it would spill, needing about"),
        ("a.comp", &kernel("words[i] = a;"), "SIMD16", "not SIMD32: a workgroup gets it only when asked"),
        ("a.comp", tiny, "SIMD8", "not SIMD16: the workgroup fits in a narrower thread"),
        ("a.vert", "#version 450\nvoid main() {}", "SIMD8", "not SIMD16: the hardware runs vertex shaders at SIMD8"),
    ] {
        let listing = listing(name, text);
        assert!(listing.starts_with(&format!("// dg2: {width},")) && listing.contains(reason), "{listing}");
    }
}

#[test]
fn code_that_spills_gives_the_same_results() {
    for (values, lanes) in [(150, 8), (80, 16), (40, 32)] {
        with_checker("a.frag", &crowded(values), Some(lanes), |program, check| {
            assert!(program.stats.spills > 0 && program.stats.fills > 0 && program.stats.scratch_bytes > 0);
            assert_eq!(check(&program), Finding::Same);
        });
    }
}

#[test]
fn a_rounded_average_is_one_instruction_unless_it_is_lowered() {
    let mut request = request("a.comp", &kernel("words[i] = averageRounded(words[i], a);"));
    let native = compile(&request).asm.unwrap();
    request.options.insert("lower_hadd".into(), true.into());
    let lowered = compile(&request).asm.unwrap();
    assert_eq!((count(&native, &["avg "]), count(&lowered, &["avg "])), (1, 0));
    assert_eq!(count(&lowered, &["|M0)"]), count(&native, &["|M0)"]) + 3);
}

#[test]
fn doubles_are_done_in_software() {
    let single = listing("a.comp", &kernel("floats[i] *= floats[63u - i];"));
    let double = listing("a.comp", &kernel("doubles[i] *= doubles[63u - i];"));
    assert!(count(&double, &[]) > 10 * count(&single, &[]));
    assert_eq!(count(&double, &["mul ", ":f"]), 0);
}

#[test]
fn what_all_lanes_share_is_computed_once_and_modifiers_are_free() {
    let code =
        listing("a.comp", &kernel("floats[i] = clamp(sqrt(float(a)) * -abs(floats[i]) + floats[63u - i], 0.0, 1.0);"));
    assert_eq!(count(&code, &["(W)", "math.sqt (1|M0)"]), 1, "{code}");
    assert_eq!(count(&code, &["mad (16|M0)", "(sat)", "(abs)"]), 1, "{code}");

    let code = listing("a.comp", &kernel("if ((words[i] & a) != 0u) floats[i] = float((words[i] >> 8) & 255u);"));
    assert_eq!(count(&code, &["and (16|M0) (ne)"]), 1, "{code}");
    assert_eq!(count(&code, &["cmp"]) + count(&code, &["shr"]), 0, "{code}");
}

#[test]
fn uniforms_give_way_to_attributes() {
    let terms: String = (0..25).map(|i| format!(" + weights[{i}] * points[{i}]")).collect();
    let text =
        format!("#version 450\nin vec4 points[25]; uniform mat4 weights[25]; void main() {{ gl_Position = {terms}; }}");
    assert!(count(&listing("a.vert", &text), &["send.ugm"]) > 0);
}

#[test]
fn a_layout_becomes_stream_out_declarations() {
    let text = "#version 450
        in vec4 corner;
        layout(location = 1, xfb_buffer = 2, xfb_offset = 8, xfb_stride = 40) out vec2 seen;
        void main() { gl_Position = corner; seen = corner.zw; }";
    let listing = listing("a.vert", text);
    let declarations: Vec<_> = listing.lines().filter_map(|line| line.strip_prefix("// SO_DECL: ")).collect();
    assert_eq!(declarations, ["stream 0, buffer 2, a hole, mask 0b0011", "stream 0, buffer 2, slot 5, mask 0b0011"]);
    with_checker("a.vert", text, None, |program, check| assert_eq!(check(&program), Finding::Same));
}

#[test]
fn the_code_faults_without_its_waits_for_tokens() {
    with_checker("a.frag", LIT, Some(16), |mut program, check| {
        assert_eq!(check(&program), Finding::Same);
        let mut removed = 0;
        for at in (0..program.code.len()).step_by(4) {
            let words: [u32; 4] = program.code[at..][..4].try_into().unwrap();
            let instruction = Instruction::decode(words).unwrap();
            let careless = match instruction.swsb.token {
                _ if instruction.opcode == Opcode::SyncAllWr => Instruction::sync(Opcode::SyncNop, Swsb::NONE),
                Some(token) if token.mode == TokenMode::Destination => {
                    Instruction { swsb: Swsb { token: None, ..instruction.swsb }, ..instruction }
                }
                _ => continue,
            };
            program.code[at..][..4].copy_from_slice(&careless.encode().unwrap());
            assert!(matches!(check(&program), Finding::Differs(_)), "without the wait of `{instruction}`");
            program.code[at..][..4].copy_from_slice(&words);
            removed += 1;
        }
        assert!(removed >= 2);
    });
}

#[test]
fn what_is_not_offered_is_named() {
    for (name, text, named) in [
        (
            "a.frag",
            "#version 460\n#extension GL_EXT_fragment_shader_barycentric : require\nout vec3 c; void main() { c = gl_BaryCoordEXT; }",
            "`gl_BaryCoordEXT`",
        ),
        (
            "a.frag",
            "#version 450\nlayout(rgba8) uniform image2DMS map; out vec4 c; void main() { c = imageLoad(map, ivec2(0), 1); }",
            "multisampled storage images",
        ),
        (
            "a.frag",
            "#version 450\n#extension GL_ARB_sparse_texture2 : require\nlayout(rgba8) uniform image2DMS map; out int code;
            void main() { vec4 texel; code = sparseImageLoadARB(map, ivec2(0), 1, texel); }",
            "multisampled storage images",
        ),
    ] {
        let compiled = shaderlens::compile(&request(name, text));
        let message = format!("the dg2 back end does not support {named}");
        assert!(compiled.diagnostics.iter().any(|found| found.message == message), "{:#?}", compiled.diagnostics);
    }
}

#[test]
fn each_lane_keeps_its_sample_mask_beside_two_sources_of_blending() {
    let text = "#version 450
        layout(location = 0) out vec4 first; layout(location = 0, index = 1) out vec4 second;
        void main() {
            first = gl_FragCoord; second = gl_FragCoord.yxzw;
            gl_SampleMask[0] = int(gl_FragCoord.x) + 64 * int(gl_FragCoord.y);
        }";
    for lanes in [8, 16, 32] {
        with_checker("a.frag", text, Some(lanes), |program, check| assert_eq!(check(&program), Finding::Same));
    }
}

#[test]
fn uniforms_give_way_to_a_fragment_shaders_inputs() {
    let kinds = ["", "centroid", "sample", "noperspective", "noperspective centroid", "noperspective sample"];
    let inputs: String = (0..32).map(|i| format!("{} in vec4 v{i};", kinds[i % kinds.len()])).collect();
    let steps: String = (0..32).map(|i| format!("most = max(most, v{i}.x + bias[{}].x);", 3 * i)).collect();
    let text =
        format!("#version 450\n{inputs} uniform vec4 bias[96]; out float most; void main() {{ most = 0.0; {steps} }}");
    for wish in [None, Some(32)] {
        with_checker("a.frag", &text, wish, |program, check| assert_eq!(check(&program), Finding::Same));
    }
}

#[test]
fn a_comparison_takes_a_bias_and_a_least_level_together() {
    let text = "#version 450
        #extension GL_ARB_sparse_texture_clamp : require
        uniform sampler2DShadow map; in vec4 at; out float lit;
        void main() { lit = textureClampARB(map, at.xyz, 0.5, at.w); }";
    with_checker("a.frag", text, None, |program, check| assert_eq!(check(&program), Finding::Same));
}

#[test]
fn the_high_bits_of_a_stencil_value_are_no_difference() {
    let text = "#version 450
        #extension GL_ARB_shader_stencil_export : require
        void main() { gl_FragStencilRefARB = int(gl_FragCoord.x) + 300; }";
    let verified = shaderlens::verify(&request("a.frag", text), None);
    assert_eq!(verified.stages[0].verdict, Verdict::Same, "{}", verified.stages[0].detail);
}
