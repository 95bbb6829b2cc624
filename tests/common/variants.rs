//! Options that give a writer very different IR for one source.

use shaderlens::{OptionValue, Preset, Request};

/// The request with everything lowered, with the default options, and with vectors and loops left whole.
pub fn variants(request: Request) -> [Request; 3] {
    let mut requests = [Preset::LowerAll, Preset::Radv, Preset::LowerNone].map(|preset| {
        let mut request = request.clone();
        request.preset = preset;
        request
    });
    let whole = ["lower_alu_to_scalar", "lower_phis_to_scalar"].map(|name| (name.into(), OptionValue::Switch(false)));
    requests[2].options.extend(whole);
    requests[2].options.insert("max_unroll_iterations".into(), OptionValue::Number(0));
    requests
}
