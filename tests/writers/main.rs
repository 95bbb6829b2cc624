//! The SPIR-V and GLSL writers. Their output is checked by spirv-val and glslang, and run on Mesa's lavapipe.

#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;
mod compute;
mod es;
mod feedback;
mod stages;
#[path = "../common/vulkan.rs"]
mod vulkan;

use common::through_glslang;
use shaderlens::{Compiled, Emit, OptionValue, Preset, Request, Source, compile};

/// The same source with everything lowered, with the default options, and with vectors and loops left whole.
fn variants(sources: &[Source]) -> [Request; 3] {
    let mut requests = [Preset::LowerAll, Preset::Radv, Preset::LowerNone].map(|preset| {
        let mut request = Request::new(sources.to_vec());
        (request.preset, request.emit) = (preset, Some(vec![Emit::Spirv, Emit::Glsl]));
        request
    });
    let whole = ["lower_alu_to_scalar", "lower_phis_to_scalar"].map(|name| (name.into(), OptionValue::Switch(false)));
    requests[2].options.extend(whole);
    requests[2].options.insert("max_unroll_iterations".into(), OptionValue::Number(0));
    requests
}

/// Compiles, and has spirv-val check each module.
#[track_caller]
fn written(request: &Request) -> Compiled {
    let compiled = compile(request);
    assert!(compiled.ok, "{:?}", compiled.diagnostics);
    for stage in &compiled.stages {
        let Some(mut validator) = common::tool("spirv-val") else { break };
        let file = tempfile::NamedTempFile::new().unwrap();
        let words = stage.spirv.as_ref().unwrap();
        std::fs::write(&file, Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()))).unwrap();
        validator.args(["--target-env", "vulkan1.2", "--scalar-block-layout"]).arg(file.path());
        common::pipe(validator, "");
    }
    compiled
}
