//! piglit's `ARB_gl_spirv` scripts of transform feedback and linking, from Debian's package.

use std::path::PathBuf;

use serde_json::json;
use shaderlens::{Engine, Env, Request, compile, run};

use crate::{assembled, request};

/// The name and text of each script in a folder.
fn scripts(folder: &str) -> Vec<(String, String)> {
    let debian = format!("/usr/lib/{}-linux-gnu/piglit", std::env::consts::ARCH);
    let piglit = PathBuf::from(std::env::var("PIGLIT_DIR").unwrap_or(debian));
    let Ok(entries) = std::fs::read_dir(piglit.join("tests/spec/arb_gl_spirv").join(folder)) else {
        assert!(std::env::var_os("SHADERLENS_REQUIRE_TOOLS").is_none(), "piglit is required but not installed");
        eprintln!("skipped: piglit is not installed");
        return Vec::new();
    };
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The lines after the first title that ends in `title_end`.
fn section<'a>(script: &'a str, title_end: &str) -> &'a str {
    let (_, rest) = script.split_once(&format!("{title_end}]\n")).unwrap();
    rest.split("\n[").next().unwrap()
}

fn request_of(script: &str) -> Option<Request> {
    let mut request = request(&assembled(section(script, " spirv"), "opengl4.5")?);
    request.env = Some(Env::Gl);
    Some(request)
}

#[test]
fn the_scripts_of_linking_link() {
    for (name, script) in scripts("linker/uniform") {
        let Some(request) = request_of(&script) else { return };
        assert_eq!(section(&script, "[test").trim(), "link success");
        let compiled = compile(&request);
        assert!(compiled.ok, "{name}: {:?}", compiled.diagnostics);
    }
}

#[test]
fn the_scripts_of_transform_feedback_capture_their_values() {
    for (name, script) in scripts("execution/xfb") {
        let Some(request) = request_of(&script) else { return };
        let compiled = compile(&request);
        assert!(compiled.ok, "{name}: {:?}", compiled.diagnostics);
        let varyings = compiled.xfb.unwrap().varyings;

        for engine in [Engine::Ir, Engine::Gfx1100] {
            let mut buffers = Vec::new();
            let mut probes = 0;
            for line in section(&script, "[test").lines() {
                match line.split_whitespace().collect::<Vec<_>>()[..] {
                    ["xfb", "draw", "arrays", _, "0", count] => {
                        let job = serde_json::from_value(json!({"vertices": count.parse::<u32>().unwrap()})).unwrap();
                        buffers = run(&request, engine, &job, None).xfb;
                    }
                    ["probe", "xfb", "buffer", ty, buffer, index, value] => {
                        let words = &buffers[buffer.parse::<usize>().unwrap()];
                        let captured = element(words, ty, index.parse().unwrap());
                        let error = captured - value.parse::<f64>().unwrap();
                        assert!(error.abs() <= 1e-6 * captured.abs(), "{name} on {engine}: {line}, not {captured}");
                        probes += 1;
                    }
                    ["verify", "program_query", "GL_TRANSFORM_FEEDBACK_VARYINGS", count] => {
                        assert_eq!(varyings.len().to_string(), count, "{name}");
                    }
                    _ => {}
                }
            }
            assert!(probes > 0, "{name}");
        }
    }
}

/// A script's buffers start as zeros.
fn element(words: &[Option<u32>], ty: &str, index: usize) -> f64 {
    let word = |index: usize| words.get(index).copied().flatten().unwrap_or(0);
    match ty {
        "float" => f32::from_bits(word(index)).into(),
        _ => f64::from_bits(u64::from(word(2 * index + 1)) << 32 | u64::from(word(2 * index))),
    }
}
