//! A shader means the same on every route: on our engines, and exported to another language or API.
//!
//! `tests/webgpu` gives the same cases and inputs to a browser.

#![cfg(not(target_arch = "wasm32"))]

mod cases;
mod chains;
mod checkers;
#[path = "../common/mod.rs"]
mod common;
mod conventions;
mod dialect;
mod floats;
mod invariance;
mod memory;
#[path = "../common/vulkan.rs"]
#[allow(dead_code, reason = "this suite only dispatches and captures")]
mod vulkan;

use std::path::Path;

use serde_json::Value;
use shaderlens::{Compiled, Emit, Engine, Request, Source, StageOutput};

/// A file of `inputs/`.
fn input(name: &str) -> Request {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/meaning/inputs").join(name);
    request(name, &std::fs::read_to_string(path).unwrap())
}

fn request(name: &str, text: &str) -> Request {
    Request::new([Source::new(name, text)])
}

fn attempt(request: &Request, emit: Emit) -> Compiled {
    let mut request = request.clone();
    request.emit = Some(vec![emit]);
    shaderlens::compile(&request)
}

/// WGSL is read back, and SPIR-V is validated.
#[track_caller]
fn compile(request: &Request, emit: Emit) -> Compiled {
    let compiled = attempt(request, emit);
    assert!(compiled.ok, "{}, {emit:?}: {:#?}", request.sources[0].name, compiled.diagnostics);
    for stage in &compiled.stages {
        if let Some(wgsl) = &stage.wgsl {
            let again = attempt(&self::request("again.wgsl", wgsl), Emit::Ir);
            assert!(again.ok, "{wgsl}\n{:#?}", again.diagnostics);
        }
        stage.spirv.as_ref().inspect(|words| _ = spirv_tool("spirv-val", &["--target-env", "vulkan1.2"], words));
    }
    compiled
}

/// The first stage's output. SPIR-V is disassembled, and is `None` without the tool for that.
#[track_caller]
fn text(request: &Request, emit: Emit) -> Option<String> {
    let StageOutput { ir, asm, glsl, wgsl, msl, hlsl, spirv, .. } = compile(request, emit).stages.remove(0);
    ir.or(asm).or(glsl).or(wgsl).or(msl).or(hlsl).or_else(|| spirv_tool("spirv-dis", &[], &spirv?))
}

fn spirv_tool(name: &str, arguments: &[&str], words: &[u32]) -> Option<String> {
    let mut tool = common::tool(name)?;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    tool.args(arguments).arg(file.path());
    Some(String::from_utf8(common::pipe(tool, "")).unwrap())
}

/// The text in another language, as a request of its own.
#[track_caller]
fn exported(source: &Request, emit: Emit) -> Request {
    let stage = compile(source, emit).stages.remove(0);
    match stage.wgsl {
        Some(wgsl) => request("exported.wgsl", &wgsl),
        None => request(&format!("exported.{}", stage.stage), &stage.glsl.unwrap()),
    }
}

#[track_caller]
fn run(request: &Request, engine: Engine, job: Value) -> Value {
    let ran = shaderlens::run(request, engine, &serde_json::from_value(job).unwrap(), None);
    assert!(ran.ok, "{}\n{:#?}", request.sources[0].text, ran.diagnostics);
    serde_json::to_value(ran).unwrap()
}

fn warnings(request: &Request, emit: Emit) -> String {
    compile(request, emit).diagnostics.iter().map(|warning| warning.message.clone() + "\n").collect()
}
