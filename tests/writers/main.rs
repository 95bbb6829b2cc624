//! The SPIR-V and GLSL writers. Their output is checked by spirv-val and glslang, and run on Mesa's lavapipe.

#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;
mod compute;
mod es;
mod feedback;
mod ray_tracing;
mod stages;
#[path = "../common/variants.rs"]
mod variants;
#[path = "../common/vulkan.rs"]
mod vulkan;

use shaderlens::{Compiled, Emit, Request, Source, compile};

use common::through_glslang;

/// Requests for SPIR-V and GLSL, under each variant of the options.
fn variants(sources: &[Source]) -> [Request; 3] {
    let mut request = Request::new(sources.to_vec());
    request.emit = Some(vec![Emit::Spirv, Emit::Glsl]);
    variants::variants(request)
}

/// Compiles, and has spirv-val check each module.
#[track_caller]
fn written(request: &Request) -> Compiled {
    let compiled = compile(request);
    assert!(compiled.ok, "{:?}", compiled.diagnostics);
    for stage in &compiled.stages {
        common::validate_spirv(stage.spirv.as_ref().unwrap());
    }
    compiled
}
