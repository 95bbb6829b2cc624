//! The linker: stage interfaces, resources and the layout that it reports.

#![cfg(not(target_arch = "wasm32"))]

mod command_line;
mod resources;
mod varyings;

use shaderlens::{Compiled, Emit, Layout, Request, Source, compile};

/// A program of one version, from the extension and text of each stage.
fn program(version: &str, stages: &[(&str, &str)]) -> Request {
    let source =
        |(stage, text): &(&str, &str)| Source::new(format!("a.{stage}"), format!("#version {version}\n{text}"));
    let mut request = Request::new(stages.iter().map(source));
    request.emit = Some(vec![Emit::Ir]);
    request
}

#[track_caller]
fn linked(request: &Request) -> Compiled {
    let compiled = compile(request);
    assert!(compiled.ok, "{:?}", compiled.diagnostics);
    compiled
}

#[track_caller]
fn layout(version: &str, stages: &[(&str, &str)]) -> Layout {
    linked(&program(version, stages)).layout.unwrap()
}

#[track_caller]
fn assert_refused(version: &str, stages: &[(&str, &str)], message: &str) {
    let compiled = compile(&program(version, stages));
    let says = compiled.diagnostics.iter().any(|diagnostic| diagnostic.message.contains(message));
    assert!(!compiled.ok && says, "expected \"{message}\" in {:?}", compiled.diagnostics);
}
