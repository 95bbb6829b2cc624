//! SPIR-V input, from glslang, spirv-opt and spirv-as.

#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;
mod damaged;
mod from_glsl;
mod piglit;
mod written;

use shaderlens::{Request, Source};

/// What a tool that takes `-o` makes of `input`, or `None` if it is not installed.
fn made_by(tool: &str, arguments: &[&str], name: &str, input: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), input).unwrap();
    let output = common::tool(tool)?.current_dir(&folder).args(arguments).args([name, "-o", "out"]).output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{tool} failed on {name}:\n{}", String::from_utf8_lossy(&printed));
    Some(std::fs::read(folder.path().join("out")).unwrap())
}

fn glslang(name: &str, text: &str, arguments: &[&str]) -> Option<Vec<u8>> {
    made_by("glslangValidator", &[&["--target-env", "vulkan1.2"], arguments].concat(), name, text)
}

fn optimized(module: &[u8], arguments: &[&str]) -> Option<Vec<u8>> {
    made_by("spirv-opt", &[&["-O"], arguments].concat(), "a.spv", module)
}

fn assembled(text: &str, environment: &str) -> Option<Vec<u8>> {
    made_by("spirv-as", &["--target-env", environment], "a.spvasm", text)
}

fn request(module: &[u8]) -> Request {
    Request::new([Source::spirv("a.spv", module)])
}
