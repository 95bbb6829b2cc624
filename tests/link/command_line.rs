//! What `shaderlens` prints about a linked program.

use std::process::Command;

/// The exit status and standard output of a command run among the playground's examples.
fn run(arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderlens"));
    let output = command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/www/examples")).args(arguments.split(' '));
    let output = output.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn xfb_as_text() {
    let expected = "\
buffer 0: stride 32 (xfb_stride), stream 0
  offset  size  type   name          why
  0       12    vec3   nextPosition  placed by xfb_offset
  12      4            (gap)         the next xfb_offset starts later
  16      8     uvec2  nextHeat      placed by xfb_offset
  24      8            (gap)         xfb_stride is larger than what is captured

buffer 1: stride 4 (implicit), stream 0
  offset  size  type  name      why
  0       4     uint  nextSeed  placed by xfb_offset
";
    assert_eq!(run("compile particles.vert --emit xfb"), (0, expected.into()));
}

#[test]
fn xfb_from_a_list_as_json() {
    let (_, text) =
        run("compile capture-list.vert --emit xfb --json --xfb-varyings nextAge,nextPosition --xfb-separate");
    let xfb: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!([&xfb["buffers"][0]["stride"], &xfb["buffers"][1]["stride"]], [4, 12]);
    assert_eq!(xfb["varyings"][1]["type"], "GL_FLOAT_VEC3");
}

#[test]
fn layout_as_text() {
    let (_, text) = run("compile lighting.frag --emit layout");
    let lines: Vec<_> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in [
        "uniform block Scene: std140, 208 bytes, set 0, binding 0, descriptor 0 (frag)",
        "0 64 mat4 toShadow 16",
        "128 12 vec3 lights[1].colour",
        "0 1 2 sampler2DShadow shadow frag",
        "frag 2 vec2 uv",
    ] {
        assert!(lines.iter().any(|found| found == line), "no `{line}` in\n{text}");
    }
}

#[test]
fn check_links_only_when_asked() {
    assert_eq!(run("check particles.vert lighting.frag").0, 0);
    assert_eq!(run("check --link particles.vert lighting.frag").0, 1);
}
