//! WGSL in; WGSL, MSL and HLSL out. `tests/webgpu` gives the same shaders to a browser.

#![cfg(not(target_arch = "wasm32"))]

mod bounds;
#[path = "../common/mod.rs"]
mod common;
mod input;
mod invalid;
mod long;
mod output;
mod round_trip;
mod valid;
#[path = "../common/variants.rs"]
mod variants;

use std::path::Path;

use shaderlens::{Compiled, Request, Source, check};

/// A request for each GLSL shader in `shaders/`, and for each entry point of the WGSL ones.
fn shaders() -> Vec<Request> {
    let mut requests = Vec::new();
    for file in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/naga/shaders").read_dir().unwrap() {
        let file = file.unwrap();
        let whole = request(file.file_name().to_str().unwrap(), &std::fs::read_to_string(file.path()).unwrap());
        let entry_points = accepted(check(&whole, None)).entry_points.into_iter().map(|entry| Some(entry.name));
        for entry_point in entry_points.chain((!whole.sources[0].is_wgsl()).then_some(None)) {
            requests.push(whole.clone());
            requests.last_mut().unwrap().entry_point = entry_point;
        }
    }
    assert!(requests.len() > 10);
    requests
}

fn request(name: &str, text: &str) -> Request {
    Request::new([Source::new(name, text)])
}

#[track_caller]
fn accepted(compiled: Compiled) -> Compiled {
    assert!(compiled.ok, "{}", compiled.diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"));
    compiled
}

/// The last diagnostic of a compile that must fail.
#[track_caller]
fn rejection(request: &Request) -> String {
    let compiled = shaderlens::compile(request);
    assert!(!compiled.ok, "{} is accepted", request.sources[0].text);
    compiled.diagnostics.last().unwrap().to_string()
}
