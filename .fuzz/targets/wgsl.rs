//! WGSL to every output. Its length picks the target.

#![no_main]

use shaderlens::{Emit, Request, Source, Target};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut request = Request::new([Source::new("a.wgsl", source::decode(bytes))]);
    request.target = [Target::Gfx1100, Target::Dg2, Target::Sm86][bytes.len() % 3];
    request.emit = Some(vec![Emit::Ir, Emit::Asm, Emit::Spirv, Emit::Glsl, Emit::Wgsl, Emit::Msl, Emit::Hlsl]);
    for entry in shaderlens::check(&request, None).entry_points {
        request.entry_point = Some(entry.name);
        let compiled = shaderlens::compile(&request);
        assert!(compiled.diagnostics.iter().all(|diagnostic| !diagnostic.message.contains("internal error")));
    }
});
