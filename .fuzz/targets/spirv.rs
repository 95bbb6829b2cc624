//! A SPIR-V module to every output.

#![no_main]

use shaderlens::{Emit, Request, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut request = Request::new([Source::spirv("a.spv", bytes)]);
    request.emit = Some(vec![Emit::Ir, Emit::Asm, Emit::Spirv, Emit::Glsl]);
    let compiled = shaderlens::compile(&request);
    assert!(compiled.diagnostics.iter().all(|diagnostic| !diagnostic.message.contains("internal error")));
});
