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
        let msl = translate(&mut request, Emit::Msl, |stage| stage.msl);
        let hlsl = translate(&mut request, Emit::Hlsl, |stage| stage.hlsl);
        let wgsl = translate(&mut request, Emit::Wgsl, |stage| stage.wgsl);
        let wgsl_fault = match &wgsl {
            Ok(text) => round_trip_fault(&request, text),
            Err(error) => Some(error.clone()),
        };
        let faults = json!({ "WGSL": wgsl_fault, "MSL": msl.err(), "HLSL": hlsl.err() });
        println!("{}", json!({ "file": file, "text": wgsl.ok(), "faults": faults }));
    }
    Ok(())
}

/// Sets the request to one language, and gives the text that `pick` takes from the output, or else the first error.
fn translate(request: &mut Request, language: Emit, pick: fn(StageOutput) -> Option<String>) -> Result<String, String> {
    request.emit = Some(vec![language]);
    let mut compiled = compile(request);
    if let Some(text) = compiled.stages.pop().and_then(pick) {
        return Ok(text);
    }
    let error = compiled.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
    Err(error.map(ToString::to_string).unwrap_or_default())
}

/// `None` if the WGSL computes the same as the shader that it was made from.
fn round_trip_fault(request: &Request, wgsl: &str) -> Option<String> {
    match round_trip::compare(request, wgsl) {
        Ok(Finding::Same) => None,
        Ok(Finding::Inconclusive(reason)) => Some(format!("inconclusive: {reason}")),
        Ok(Finding::Differs(reason)) | Err(reason) => Some(reason),
    }
}
