//! IR text through the passes. What they print must parse.

#![no_main]

use shaderlens::{IrRequest, Preset};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut request = IrRequest::default();
    request.preset = [Preset::Radv, Preset::LowerAll, Preset::Intel, Preset::LowerNone][text.len() % 4];
    for rewrite in [shaderlens::lower, shaderlens::optimize] {
        let Some(printed) = rewrite(text, &request).ir else { return };
        let mut no_passes = IrRequest::default();
        no_passes.passes = Some(Vec::new());
        assert!(shaderlens::optimize(&printed, &no_passes).ok, "{printed}");
    }
});
