//! The GLSL front end, through the public interface.

#![cfg(not(target_arch = "wasm32"))]

mod cases;
#[path = "../common/mod.rs"]
#[allow(dead_code)]
mod common;
mod control_flow;
mod diagnostics;
mod extensions;
mod files;
mod preprocessor;
mod rules;
mod typing;
mod values;

use shaderlens::{Compiled, Diagnostic, Emit, Engine, Request, Severity, Source};

fn request(sources: &[(&str, &str)]) -> Request {
    let mut request = Request::new(sources.iter().map(|&(name, text)| Source::new(name, text)));
    request.emit = Some(vec![Emit::Ir]);
    request
}

fn compile(name: &str, text: &str) -> Compiled {
    shaderlens::compile(&request(&[(name, text)]))
}

fn errors(compiled: &Compiled) -> Vec<&Diagnostic> {
    compiled.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).collect()
}

/// The IR of a program's last stage.
#[track_caller]
fn ir(compiled: Compiled) -> String {
    assert!(compiled.ok, "{:#?}", compiled.diagnostics);
    compiled.stages.last().unwrap().ir.clone().unwrap()
}

#[track_caller]
fn assert_refused(compiled: &Compiled, wanted: &str) {
    let errors = errors(compiled);
    assert!(errors.first().is_some_and(|first| first.message.contains(wanted)), "wanted `{wanted}`: {errors:#?}");
}

/// Runs a compute shader once on the interpreter. It finds `input` in `int data[]`, and leaves its results there.
#[track_caller]
fn execute(units: &[&str], input: &[i32]) -> Vec<i32> {
    let header = "#version 450\nlayout(local_size_x = 1) in; layout(std430) buffer Data { int data[]; };";
    let texts: Vec<_> = units.iter().map(|unit| format!("{header}\n{unit}")).collect();
    let sources: Vec<_> = texts.iter().map(|text| ("a.comp", text.as_str())).collect();
    let words: Vec<_> = input.iter().map(|&value| value as u32).collect();
    let job = serde_json::from_value(serde_json::json!({ "buffers": { "Data": { "words": words } } })).unwrap();
    let ran = shaderlens::run(&request(&sources), Engine::Ir, &job, None);
    assert!(ran.ok, "{}\n{:#?}", units[0], ran.diagnostics);
    ran.buffers["Data"].words.iter().map(|&word| word as i32).collect()
}
