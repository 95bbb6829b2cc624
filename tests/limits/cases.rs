//! A source past a limit gets an error that names the limit, and a large one within the limits compiles.

use middle::pipeline::Passes;
use serde_json::json;
use shaderlens::{Compiled, Diagnostic, Emit, Engine, IrRequest, Preset, Ran, Request, Source};

/// Makes a test of each case, which is given to `$run`.
macro_rules! tests {
    ($attribute:ident, $run:expr) => {
        cases::tests!(
            $attribute, $run;
            files_and_includes tokens_and_errors macros nesting length_is_not_nesting types wide_types inlining unrolling
            dead_loops swept_instructions lowering long_lives ten_thousand_branches memories ir_text jobs
        );
    };
    ($attribute:ident, $run:expr; $($case:ident)+) => {$(
        #[$attribute]
        fn $case() {
            ($run)(cases::$case);
        }
    )+};
}
pub(crate) use tests;

fn request(globals: &str, body: &str) -> Request {
    let text = format!("#version 450\nin float x; out float o;\n{globals}\nvoid main() {{ {body} }}");
    let mut request = Request::new([Source::new("a.frag", text)]);
    request.emit = Some(vec![Emit::Bin]);
    request
}

fn compile(globals: &str, body: &str) -> Compiled {
    shaderlens::compile(&request(globals, body))
}

/// Stops before the passes.
fn link(globals: &str, body: &str) -> Compiled {
    let mut request = request(globals, body);
    request.emit = Some(Vec::new());
    shaderlens::compile(&request)
}

fn compute(globals: &str, body: &str) -> Request {
    let text = format!("#version 450\nbuffer Data {{ uint data[]; }};\n{globals}\nvoid main() {{ {body} }}");
    Request::new([Source::new(
        "a.comp",
        text.replace("buffer Data", "layout(local_size_x = 2) in; layout(std430) buffer Data"),
    )])
}

fn run(request: &Request, engine: Engine, job: serde_json::Value) -> Ran {
    shaderlens::run(request, engine, &serde_json::from_value(job).unwrap(), None)
}

fn numbered(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|number| line(number, number + 1)).collect()
}

#[track_caller]
fn assert_names(diagnostics: Vec<Diagnostic>, limit: &str) {
    let messages: Vec<_> = diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect();
    assert!(messages.first().is_some_and(|first| first.contains(limit)), "wanted `{limit}`: {messages:?}");
}

#[track_caller]
fn assert_refused(compiled: Compiled, limit: &str) {
    assert!(!compiled.ok, "wanted `{limit}`");
    assert_names(compiled.diagnostics, limit);
}

pub fn files_and_includes() {
    assert_refused(compile(&" ".repeat(17 << 20), ""), "limit of 16 MiB");
    let including = |globals: &str, text: &str| {
        let mut request = request(globals, "");
        request.includes.push(Source::new("b", text));
        shaderlens::compile(&request)
    };
    assert_refused(including("#include \"b\"", "#include \"b\""), "32");
    assert_refused(including(&"#include \"b\"\n".repeat(5000), ""), "4096");
    assert!(including(&"#include \"b\"\n".repeat(4000), "").ok);
    assert_refused(including(&"#include \"b\"\n".repeat(100), &" ".repeat(1 << 20)), "limit of 16 MiB");
}

pub fn tokens_and_errors() {
    assert!(compile(&format!("float {};", "a".repeat(32_000)), "").ok);
    assert_refused(compile(&format!("float {};", "a".repeat(33_000)), ""), "limit of 32768 characters");
    assert_refused(compile("", &";".repeat(5 << 20)), "limit of 4194304 tokens");
    assert_eq!(compile("", &"o = true;\n".repeat(1000)).diagnostics.len(), 51);
}

pub fn macros() {
    let doubling = numbered(40, |n, next| format!("#define M{next} M{n} M{n}\n"));
    assert_refused(compile(&doubling, "M40"), "macros expand to more than the limit");
    assert_refused(compile("#define F(a) a", &format!("{}x{};", "F(".repeat(500), ")".repeat(500))), "limit of 64");
    assert_refused(compile(&format!("#if {}1\n#endif", "(".repeat(50_000)), ""), "limit of 64");
}

pub fn nesting() {
    for (open, inside, close) in [
        ("(", "x", ")"),
        ("- ", "x", ""),
        ("sin(", "x", ")"),
        ("o = ", "x", ""),
        ("x > 0 ? ", "x", " : x"),
        ("{", "o = x;", "}"),
        ("if (x > o++) ", "o = x;", ""),
        ("if (x > o++) o = 1; else {", "o = x;", "}"),
        ("while (o < x) {", "o++;", "}"),
        ("", "x", ".x"),
    ] {
        let nest = |depth| compile("", &format!("o = 0; {}{inside}{};", open.repeat(depth), close.repeat(depth)));
        assert!(nest(190).ok, "{open}");
        assert_refused(nest(50_000), "deeper than the limit");
    }
}

pub fn length_is_not_nesting() {
    assert!(link("", &format!("o = x{};", " + x".repeat(50_000))).ok);
    assert!(link("", &numbered(3000, |n, _| format!("if (x == {n}) return; o++;"))).ok);
    let cases = numbered(3000, |n, _| format!("case {n}: o = {n}; break;"));
    assert!(link("", &format!("switch (int(x)) {{ {cases} }}")).ok);
    assert!(
        link("", &numbered(3000, |n, _| format!("if (x == {n}) o = {n}; else ")).replace("2999; else", "2999;")).ok
    );
    assert!(link("", &format!("o = {} x;", numbered(3000, |n, _| format!("x == {n} ? sin(o++) : ")))).ok);
    let table = numbered(20_000, |n, _| format!("{n},"));
    assert!(compile(&format!("const float table[] = {{ {table} }};"), "o = table[int(x)];").ok);
}

pub fn types() {
    assert_refused(compile("float a[1 << 20][1 << 20];", ""), "67108864 scalars");
    assert_refused(compile("float a[1 << 20], b[1 << 20];", "a = b;"), "limit of 131072 scalars");
    let structs = |members: &'static str| {
        let others = numbered(100, |n, next| format!("struct S{next} {{ S{n} {members}; }};"));
        format!("struct S0 {{ float f; }}; {others}")
    };
    assert_refused(compile(&structs("a"), ""), "32 levels of nesting");
    assert_refused(compile(&structs("a, b"), ""), "16384 members");
}

/// One struct lies in two packings and in a local, and each member goes to an overload of its own.
pub fn wide_types() {
    const COUNT: usize = 500;
    let members = numbered(COUNT, |n, _| format!("uint m{n}[1];"));
    let overloads =
        numbered(COUNT, |n, _| format!("struct T{n} {{ uint v; }}; uint f(T{n} t) {{ return t.v + {n}u; }}"));
    let globals = format!(
        "struct S {{ {members} }}; {overloads} layout(std140) uniform Padded {{ S padded; }};
        layout(std430) buffer Tight {{ S tight[]; }};"
    );
    let loads = numbered(COUNT, |n, _| format!("s.m{n}[0] = f(T{n}(padded.m{n}[0]));"));
    let stores = numbered(COUNT, |n, next| format!("tight[gl_LocalInvocationIndex].m{n} = s.m{};", COUNT - next));
    let request = compute(&globals, &format!("S s; {loads} {stores}"));
    let job =
        json!({"buffers": {"Padded": {"words": Vec::from_iter(0..4 * COUNT)}, "Tight": {"words": vec![0; 2 * COUNT]}}});
    let expected = (0..COUNT as u32).rev().map(|n| 4 * n + n).collect::<Vec<_>>().repeat(2);
    for engine in [Engine::Ir, Engine::Gfx1100] {
        let ran = run(&request, engine, job.clone());
        assert!(ran.ok, "{:?}", ran.diagnostics);
        assert_eq!(ran.buffers["Tight"].words, expected);
    }
}

/// `first` is called by a chain of functions that each have `body`, in which `CALL` is the one before.
fn calls(first: &str, count: usize, body: &str) -> Request {
    let functions =
        numbered(count, |n, next| format!("void f{next}() {{ {} }}\n", body.replace("CALL", &format!("f{n}()"))));
    request(&format!("{first} {functions}"), &format!("f{count}();"))
}

pub fn inlining() {
    let calls = |count, body| shaderlens::compile(&calls("void f0() { o++; }", count, body));
    assert_refused(calls(60, "CALL; CALL;"), "grows past the limit of 1048576");
    assert_refused(calls(5000, "CALL;"), "nests deeper than the limit of 400");
    assert!(calls(100, "CALL;").ok);
}

/// Loops that would grow too large stay loops.
pub fn unrolling() {
    let nest = numbered(8, |n, _| format!("[[unroll]] for (int i{n} = 0; i{n} < 30; i{n}++) "));
    let request = request("#extension GL_EXT_control_flow_attributes : require", &format!("o = x; {nest} o = sin(o);"));
    assert!(shaderlens::compile(&request).stages[0].stats.as_ref().unwrap().instructions < 100_000);
}

/// If the dead loops were unrolled they would reach the limit, and the live one would stay a loop.
pub fn dead_loops() {
    let code = |count| {
        let dead = format!("for (int i = 0; i < 32; i++) {{ {} }}", "y = sin(y) * y + 1.0;".repeat(6));
        let body = format!(
            "float y = x; int one = 0; one++; if (one == 2) {{ {} }} for (int i = 0; i < 8; i++) y = cos(y); o = y;",
            dead.repeat(count)
        );
        compile("", &body).stages.remove(0).bin.unwrap()
    };
    assert_eq!(code(1500), code(0));
}

/// What a sweep frees counts towards the limit on unrolling, so that a trace, which never sweeps, shows the same code.
pub fn swept_instructions() {
    let has_loop = |freed| {
        let request = request("", "o = x; for (int i = 0; i < 8; i++) o = cos(o);");
        let mut shader = shaderlens::internal::link_stages(&request, None).unwrap().remove(0).shader;
        shader.function.freed = freed;
        middle::opt::sweep(&mut shader);
        Passes::new(&mut shader).optimize();
        let function = &shader.function;
        function.regions[function.body].iter().any(|&value| function.loop_body(value).is_some())
    };
    assert_eq!([0, 1 << 20].map(has_loop), [false, true]);
}

/// A 64-bit division takes about a thousand instructions.
pub fn lowering() {
    let divisions = |doublings| {
        let first = "#extension GL_ARB_gpu_shader_int64 : require\nuniform u64vec4 a; u64vec4 b;
            void f0() { b = a / (b + a); o = float(b.x + b.y + b.z + b.w); }";
        let mut request = calls(first, doublings, "CALL; CALL;");
        request.preset = Preset::LowerAll;
        shaderlens::compile(&request)
    };
    assert_refused(divisions(12), "lowering makes more than the limit of 4194304");
    let products = calls("uniform mat4 a; mat4 b; void f0() { b = a * b + a; o = determinant(b); }", 12, "CALL; CALL;");
    assert_refused(shaderlens::compile(&products), "more than the limit of 524288 instructions");
}

pub fn long_lives() {
    let made = numbered(4000, |n, _| format!("uint v{n} = data[{n}];"));
    let used = numbered(4000, |n, _| format!("if (data[gl_LocalInvocationIndex] == {n}) data[1] = v{n};"));
    let left = numbered(5000, |n, _| format!("if (data[gl_LocalInvocationIndex + {n}] == 0) continue;"));
    let request = compute("", &format!("{made} while (data[2] == 0) {{ {left} {used} }}"));
    assert!(shaderlens::compile(&request).ok);
}

/// The loop around them is too long for one branch instruction, in both directions.
pub fn ten_thousand_branches() {
    let branches = numbered(10_000, |n, _| format!("if (key == {n}u) data[2] += {n}u;\n"));
    let request = compute(
        "",
        &format!(
            "if (gl_LocalInvocationIndex == 0u) for (uint key = data[0]; key < data[1]; key += 4000u) {{ {branches} }}"
        ),
    );
    let ran = run(&request, Engine::Gfx1100, json!({"buffers": {"Data": {"words": [1999, 10_000, 0]}}}));
    assert_eq!(ran.buffers["Data"].words[2], 1999 + 5999 + 9999);
}

pub fn memories() {
    let indexed = |declaration| shaderlens::compile(&compute(declaration, "a[data[0]] = 1u; data[1] = a[data[2]];"));
    assert_refused(indexed("uint a[70000];"), "256 KiB");
    assert!(!indexed("shared uint a[70000];").ok);
}

pub fn ir_text() {
    let mut request = request("", "if (x > 0) discard;");
    request.emit = Some(vec![Emit::Ir]);
    let text = shaderlens::compile(&request).stages.remove(0).ir.unwrap();
    let discard = text.lines().find(|line| line.contains("terminate_if")).unwrap();
    let nest = |depth| {
        let nest = format!("{}{discard}\n{}", "loop {\n".repeat(depth), "break\n}\n".repeat(depth));
        shaderlens::optimize(&text.replace(discard, &nest), &IrRequest::default())
    };
    assert!(nest(250).ok);
    assert_names(nest(50_000).diagnostics, "256");
}

pub fn jobs() {
    let endless = compute("", "while (data[0] == 0u) data[1 + gl_LocalInvocationIndex]++;");
    for engine in [Engine::Ir, Engine::Gfx1100] {
        let job = json!({"buffers": {"Data": {"words": [0, 0, 0]}}, "step_limit": 20_000});
        assert_names(run(&endless, engine, job).diagnostics, "step limit");
        let crowd = json!({"groups": [65_535, 65_535, 65_535], "step_limit": 20_000});
        assert_names(run(&compute("", ""), engine, crowd).diagnostics, "step limit");
    }
    let sampling = request("uniform sampler2D map;", "o = texture(map, vec2(x)).x;");
    assert_names(run(&sampling, Engine::Ir, json!({"size": [300, 300]})).diagnostics, "at most 65536");
    assert_names(run(&sampling, Engine::Ir, json!({"textures": {"map": {"size": [5000, 1]}}})).diagnostics, "4096");
}
