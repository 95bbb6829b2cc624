//! The `shaderlens` command's own features.

#![cfg(not(target_arch = "wasm32"))]

mod feedback;
mod prices;
mod quality;
mod reduce;
mod stats;

use std::process::Command;

use tempfile::TempDir;

struct Output {
    status: i32,
    out: String,
    errors: String,
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn run(folder: &TempDir, arguments: &str, input: &str) -> Output {
    let piped = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&piped, input).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderlens"));
    let output =
        command.current_dir(folder).args(arguments.split(' ')).stdin(piped.reopen().unwrap()).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Output { status: output.status.code().unwrap(), out, errors }
}

const CHEAP: &str = "#version 450\nin vec4 v; out vec4 c; void main() { c = v; }";
const DEAR: &str = "#version 450\nin vec4 v; out vec4 c; void main() { c = sin(v) / v.yzwx; }";
const KERNELS: &str = "@compute @workgroup_size(1) fn one() {}\n@compute @workgroup_size(2) fn two() {}";

#[test]
fn standard_input_stands_for_a_file() {
    let here = folder(&[("a.frag", DEAR)]);
    let ir = run(&here, "compile a.frag --emit ir", "").out;
    assert_eq!(run(&here, "compile - --stdin-name a.frag --emit ir", DEAR).out, ir);
    assert!(run(&here, "compile - --stage frag", DEAR).out.contains("v_sin_f32"));
    assert!(run(&here, "optimize -", &ir).out.contains("fsin"));
    assert!(run(&here, "compile - --stdin-name a.wgsl --entry two --emit hlsl", KERNELS).out.contains("numthreads(2"));
    assert_eq!(run(&here, "check -", DEAR).status, 2);
}

#[test]
fn diagnostics_quote_the_source_when_coloured() {
    let here = folder(&[
        ("a.frag", "#version 450\r\n#include \"b.glsl\"\r\n"),
        ("b.glsl", "\r\n/* 😀 */ float x = nope;\r\n"),
    ]);
    let plain = run(&here, "check a.frag", "");
    assert!(plain.errors.starts_with("b.glsl:2:20: error: ") && !plain.errors.contains('\x1b'), "{}", plain.errors);
    let coloured = run(&here, "check a.frag --color always", "");
    assert!(coloured.status == 1 && coloured.errors.contains("\x1b["));
    let text = anstream::adapter::strip_str(&coloured.errors).to_string();
    assert!(text.contains("2 | /* 😀 */ float x = nope;\n  |                    ^^^^\n"), "{text}");
}

#[test]
fn a_shell_can_complete_arguments() {
    let here = folder(&[]);
    let script = run(&here, "completions bash", "").out;
    let ask =
        "COMP_WORDS=(shaderlens compile --emit w); COMP_CWORD=3; _shaderlens shaderlens w --emit; echo $COMPREPLY";
    std::fs::write(here.path().join("ask.sh"), script + ask).unwrap();
    let output = Command::new("bash").arg(here.path().join("ask.sh")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "wgsl\n");
}

#[test]
fn a_preset_without_its_target_says_whose_code_is_shown() {
    let here = folder(&[("a.frag", CHEAP)]);
    let alone = run(&here, "compile a.frag --preset intel", "");
    assert!(alone.out.starts_with("; gfx1100") && alone.errors.contains("`--target dg2`"), "{}", alone.errors);
    for flags in ["--preset intel --target gfx1100", "--target dg2", "--preset intel --emit ir", "--preset radv"] {
        assert_eq!(run(&here, &format!("compile a.frag {flags}"), "").errors, "");
    }
    assert!(run(&here, "compile a.frag --target dg2 --wave 64", "").errors.contains("8, 16 or 32 lanes"));
}

#[test]
fn both_engines_have_the_width_that_the_code_got() {
    let text = "#version 450\n#extension GL_KHR_shader_subgroup_basic : require
        layout(local_size_x = SIZE) in; buffer B { uint size; }; void main() { atomicMax(size, gl_SubgroupSize); }";
    let here = folder(&[("a.comp", text)]);
    for (flags, width) in [("-DSIZE=4", 8), ("-DSIZE=64", 16), ("-DSIZE=64 --wave 32", 32)] {
        let json = |command: &str| -> serde_json::Value {
            run(&here, &format!("{command} a.comp --target dg2 {flags}"), "").out.parse().unwrap()
        };
        assert_eq!(json("stats --json")["wave"], width);
        for engine in ["ir", "dg2"] {
            assert_eq!(json(&format!("run --engine {engine}"))["buffers"]["B"]["words"][0], width, "{engine}");
        }
        assert_eq!(json("verify --json")["stages"][0]["verdict"], "same");
    }
}

#[test]
fn a_baseline_matches_whichever_width_was_chosen() {
    let kernel = |size| format!("#version 450\nlayout(local_size_x = {size}) in; void main() {{}}");
    let old = run(&folder(&[("a.comp", &kernel(4))]), "stats --json --target dg2 a.comp", "").out;
    let here = folder(&[("a.comp", &kernel(64))]);
    assert!(run(&here, "stats --baseline - --target dg2 a.comp", &old).out.contains("1 compared"));
    assert!(run(&here, "stats --baseline - --target dg2 --wave 8 a.comp", &old).out.contains("0 compared"));
}

#[test]
fn profile_debug_and_registers() {
    let shader =
        "#version 450\nout vec4 c;\nvoid main() {\nfloat root = sqrt(5.0 - gl_FragCoord.x);\nc = vec4(root);\n}";
    let here = folder(&[("a.frag", shader), ("job.json", r#"{"size": [8, 4]}"#)]);
    let json = |arguments: &str| -> serde_json::Value { run(&here, arguments, "").out.parse().unwrap() };

    let profile = json("profile a.frag --input job.json --json");
    assert_eq!(profile["lines"][0]["file"], "a.frag");
    assert!(profile["executed"].as_u64() >= profile["lines"][0]["executed"].as_u64());
    assert!(run(&here, "profile a.frag --input job.json", "").out.contains("4  float root = sqrt"));

    assert!(json("debug a.frag --input job.json --pixel 4,3 --json")["first_nan"].is_null());
    assert_eq!(json("debug a.frag --input job.json --pixel 5,3 --json")["first_nan"]["line"], 4);
    let watched = run(&here, "debug a.frag --pixel 5,0 --watch root", "").out;
    assert!(watched.starts_with("a.frag:4: in main: root = NaN\n\npixel (5, 0)\na.frag:4: `sqrt("), "{watched}");
    let misspelt = run(&here, "debug a.frag --pixel 5,0 --watch rot", "").out;
    assert!(misspelt.starts_with("no step assigns to `rot`\n"), "{misspelt}");
    assert!(run(&here, "debug a.frag --input job.json --all-pixels", "").out.starts_with("a.frag:4: 12 pixels"));
    for (arguments, status) in [("", 2), (" --pixel 1", 2), (" --pixel 1,1 --invocation 0", 2), (" --pixel 8,0", 1)] {
        assert_eq!(run(&here, &format!("debug a.frag --input job.json{arguments}"), "").status, status, "{arguments}");
    }

    assert!(run(&here, "registers a.frag --target sm86", "").out.starts_with("frag on sm86: "));
    assert!(run(&here, "profile a.frag --target sm86", "").out.starts_with("frag on sm86, "));
    let stopped = run(&here, "debug a.frag --input - --pixel 0,0", r#"{"step_limit": 1}"#);
    assert!(stopped.status == 1 && stopped.out.ends_with("stopped before its end.\n"), "{}", stopped.out);
}
