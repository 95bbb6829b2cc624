//! The WGSL front end.

use shaderlens::{Emit, Engine, Job, Request, Source, Stage, Verdict, compile, run, verify};

use crate::{accepted, common, rejection, request, shaders};

fn wgsl_shaders() -> impl Iterator<Item = Request> {
    shaders().into_iter().filter(|request| request.sources[0].is_wgsl())
}

#[test]
fn every_pass_and_the_machine_code_keep_the_results() {
    for request in wgsl_shaders() {
        let verified = verify(&request, None);
        assert!(verified.ok, "{}: {:?}", request.sources[0].name, verified.diagnostics);
        assert_eq!(
            verified.stages[0].verdict,
            Verdict::Same,
            "{}: {}",
            request.sources[0].name,
            verified.stages[0].detail
        );
    }
}

#[test]
fn it_becomes_valid_spirv_glsl_and_ir_text() {
    for mut request in wgsl_shaders() {
        request.emit = Some(vec![Emit::Spirv, Emit::Glsl, Emit::Ir]);
        let stage = accepted(compile(&request)).stages.remove(0);
        let file = tempfile::NamedTempFile::new().unwrap();
        let again = shaderlens::optimize(&stage.ir.unwrap(), &Default::default());
        assert!(again.ok, "{:?}", again.diagnostics);
        if let Some(mut validator) = common::tool("spirv-val") {
            std::fs::write(&file, stage.spirv.unwrap().iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
                .unwrap();
            validator.args(["--target-env", "vulkan1.2", "--uniform-buffer-standard-layout"]).arg(file.path());
            common::pipe(validator, "");
        }
        let glsl = stage.glsl.unwrap();
        accepted(compile(&crate::request(&format!("again.{}", stage.stage), &glsl)));
        if let Some(mut glslang) = common::tool("glslangValidator") {
            glslang.args(["--stdin", "-S", stage.stage.into(), "--target-env", "vulkan1.2", "-o"]).arg(file.path());
            common::pipe(glslang, &glsl);
        }
    }
}

#[test]
fn a_vertex_and_a_fragment_shader_link_and_keep_their_lines() {
    let text = include_str!("shaders/textured.wgsl");
    let compiled = accepted(compile(&request("a.wgsl", text)));
    assert_eq!(compiled.stages.iter().map(|stage| stage.stage).collect::<Vec<_>>(), [Stage::Vertex, Stage::Fragment]);
    let camera = &compiled.layout.unwrap().blocks[0];
    assert_eq!(camera.members.iter().map(|member| member.offset).collect::<Vec<_>>(), [0, 64, 80]);
    let stage = &compiled.stages[1];
    let gather = stage.asm.as_ref().unwrap().lines().position(|line| line.contains("image_gather4_c")).unwrap();
    let line = stage.locations[stage.asm_lines[gather].unwrap() as usize].line;
    assert!(text.lines().nth(line as usize - 1).unwrap().contains("textureGatherCompare"));
}

const SEVERAL: &str = "
    @group(0) @binding(0) var<storage, read_write> result: u32;
    @id(3) override factor: u32 = 2;
    override offset: u32;
    @compute @workgroup_size(1) fn doubled() { result *= factor; }
    @compute @workgroup_size(1) fn shifted() { result += offset; }";

#[test]
fn an_entry_point_and_its_overrides_can_be_chosen() {
    let choose = |entry_point: &str, overrides: &[(&str, &str)]| {
        let mut request = request("a.wgsl", SEVERAL);
        request.entry_point = Some(entry_point.into());
        request.spec = overrides.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        request
    };
    let job: Job = serde_json::from_str(r#"{ "buffers": { "result": { "words": [10] } } }"#).unwrap();
    let result = |request| run(&request, Engine::Gfx1100, &job, None).buffers["result"].words[0];
    assert_eq!(result(choose("doubled", &[])), 20);
    assert_eq!(result(choose("doubled", &[("3", "5")])), 50);
    assert_eq!(result(choose("doubled", &[("factor", "7")])), 70);
    assert_eq!(result(choose("shifted", &[("offset", "4")])), 14);
    assert!(rejection(&choose("shifted", &[("offset", "-1")])).contains("`-1` is no value for the override `offset`"));
    assert!(rejection(&choose("shifted", &[])).contains("--spec offset=1"));
    assert_eq!(
        rejection(&choose("main", &[])),
        "error: there is no entry point `main`; there are `doubled`, `shifted`"
    );

    let unchosen = request("a.wgsl", SEVERAL);
    assert!(rejection(&unchosen).starts_with("error: choose an entry point"));
    assert_eq!(
        compile(&unchosen).entry_points.iter().map(|entry| &entry.name).collect::<Vec<_>>(),
        ["doubled", "shifted"]
    );
}

#[test]
fn errors_have_their_places() {
    for (text, expected) in [
        ("// 😀\nfn f() { /* 😀 */ missing(); }", "a.wgsl:2:19: error: `missing` is not declared"),
        ("@vertex fn f() -> @location(0) f32 { return 1.0; }", "@builtin(position)"),
        ("fn f() { break; }", "a.wgsl:1:10: error: "),
        ("fn f() {}", "error: the source has no entry point"),
        ("@compute @workgroup_size(1024, 2) fn f() {}", "a workgroup has at most 1024 invocations"),
    ] {
        let message = rejection(&request("a.wgsl", text));
        assert!(message.contains(expected), "{message}");
    }
    let mixed = Request::new([Source::new("a.wgsl", SEVERAL), Source::new("a.frag", "void main() {}")]);
    assert_eq!(rejection(&mixed), "error: GLSL and WGSL cannot be linked into one program");
}

#[test]
fn inlining_has_a_limit() {
    let functions = (1..40).map(|level| format!("fn f{level}() {{ f{0}(); f{0}(); }}\n", level - 1));
    let text =
        format!("fn f0() {{}}\n{}@compute @workgroup_size(1) fn main() {{ f39(); }}", String::from_iter(functions));
    assert!(rejection(&request("a.wgsl", &text)).contains("grows past the limit"));
}
