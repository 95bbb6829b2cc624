//! GLSL to every output. The first stage that accepts the source takes it, and its length picks the preset.

#![no_main]

use shaderlens::{Emit, Preset, Request, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = source::decode(bytes);
    for name in ["a.frag", "a.vert", "a.comp", "a.geom", "a.tesc", "a.tese"] {
        let mut request = Request::new([Source::new(name, &text)]);
        request.preset = [Preset::Radv, Preset::LowerAll, Preset::Intel, Preset::LowerNone][bytes.len() % 4];
        request.emit = Some(vec![Emit::Ir, Emit::Asm, Emit::Spirv, Emit::Glsl]);
        let compiled = shaderlens::compile(&request);
        assert!(compiled.diagnostics.iter().all(|diagnostic| !diagnostic.message.contains("internal error")));
        if !compiled.stages.is_empty() {
            break;
        }
    }
});
