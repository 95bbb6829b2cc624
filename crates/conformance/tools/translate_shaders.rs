//! Translates each of many shaders alone to WGSL, MSL and HLSL, and compiles the WGSL again to compare results.
//! It prints a line of JSON for each, which `scripts/conformance/naga.js` reads.

#[path = "../../../tests/naga/round_trip.rs"]
mod round_trip;

use run::verify::Finding;
use serde_json::json;
use shaderlens::{Emit, Request, Severity, Source, StageOutput, compile};

fn main() -> std::io::Result<()> {
    for file in std::env::args().skip(1) {
        let source = Source::new(&file, source::decode(&std::fs::read(&file)?));
        let mut request = round_trip::request_for_wgsl(Request::new([source]));
        let mut translate = |emit, pick: fn(StageOutput) -> Option<String>| {
            request.emit = Some(vec![emit]);
            let mut compiled = compile(&request);
            let error =
                compiled.diagnostics.iter().find(|found| found.severity == Severity::Error).map(ToString::to_string);
            compiled.stages.pop().and_then(pick).ok_or(error.unwrap_or_default())
        };
        let msl = translate(Emit::Msl, |stage| stage.msl).err();
        let hlsl = translate(Emit::Hlsl, |stage| stage.hlsl).err();
        let wgsl = translate(Emit::Wgsl, |stage| stage.wgsl);
        let difference = match wgsl.clone().and_then(|wgsl| round_trip::compare(&request, &wgsl)) {
            Ok(Finding::Same) => None,
            Ok(Finding::Inconclusive(reason)) => Some(format!("inconclusive: {reason}")),
            Ok(Finding::Differs(reason)) | Err(reason) => Some(reason),
        };
        println!(
            "{}",
            json!({ "file": file, "text": wgsl.ok(), "faults": { "WGSL": difference, "MSL": msl, "HLSL": hlsl } })
        );
    }
    Ok(())
}
