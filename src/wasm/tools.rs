//! The functions that come with `loadTools`.

use wasm_bindgen::prelude::*;

use super::{from_js, to_js};
use crate::api::{self, Diagnostic, Job, Ran, Verified};

/// Compiles the program, and runs one of its stages on the interpreter or the emulator.
#[wasm_bindgen(unchecked_return_type = "Ran")]
pub fn run(
    #[wasm_bindgen(unchecked_param_type = "Request")] request: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Engine")] engine: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Job")] job: JsValue,
) -> JsValue {
    let job = Job::read(serde_wasm_bindgen::Deserializer::from(job))
        .map_err(|fault| vec![Diagnostic::error(format!("the job is malformed: {fault}"))]);
    let ran = from_js(request).and_then(|request| Ok(api::run(&request, from_js(engine)?, &job?, None)));
    to_js(&ran.unwrap_or_else(|diagnostics| Ran { diagnostics, ..Ran::default() }))
}

/// Runs each stage on seeded inputs before and after every pass and as machine code, and compares the results.
#[wasm_bindgen(unchecked_return_type = "Verified")]
pub fn verify(#[wasm_bindgen(unchecked_param_type = "Request")] request: JsValue) -> JsValue {
    let verified = from_js(request).map(|request| api::verify(&request, None));
    to_js(&verified.unwrap_or_else(|diagnostics| Verified { diagnostics, ..Verified::default() }))
}

/// Runs the stages of two programs on the same seeded inputs, and compares the results.
#[wasm_bindgen(unchecked_return_type = "Verified")]
pub fn compare(
    #[wasm_bindgen(unchecked_param_type = "Request")] before: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Request")] after: JsValue,
) -> JsValue {
    let verified = from_js(before).and_then(|before| Ok(api::compare(&before, &from_js(after)?, None)));
    to_js(&verified.unwrap_or_else(|diagnostics| Verified { diagnostics, ..Verified::default() }))
}

/// A small job that gives every input and uniform of a stage a value.
#[wasm_bindgen(js_name = sampleJob, unchecked_return_type = "Job | null")]
pub fn sample_job(
    #[wasm_bindgen(unchecked_param_type = "Request")] request: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Stage")] stage: JsValue,
) -> JsValue {
    to_js(&from_js(request).ok().and_then(|request| api::sample_job(&request, from_js(stage).ok()?, None)))
}

/// For the build, which writes it to a file.
#[wasm_bindgen]
pub fn glossary() -> JsValue {
    to_js(&api::glossary::glossary())
}
