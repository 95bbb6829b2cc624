//! The functions that come with `loadTools`.

use wasm_bindgen::prelude::*;

use super::{from_js, to_js};
use crate::api::{self, Ran, Verified};

/// Compiles the program, and runs one of its stages on the interpreter or the emulator.
#[wasm_bindgen(unchecked_return_type = "Ran")]
pub fn run(
    #[wasm_bindgen(unchecked_param_type = "Request")] request: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Engine")] engine: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Job")] job: JsValue,
) -> JsValue {
    let ran = from_js(request).and_then(|request| Ok(api::run(&request, from_js(engine)?, &from_js(job)?, None)));
    to_js(&ran.unwrap_or_else(|diagnostics| Ran { diagnostics, ..Ran::default() }))
}

/// Runs each stage on seeded inputs before and after every pass and as machine code, and compares the results.
#[wasm_bindgen(unchecked_return_type = "Verified")]
pub fn verify(#[wasm_bindgen(unchecked_param_type = "Request")] request: JsValue) -> JsValue {
    let verified = from_js(request).map(|request| api::verify(&request, None));
    to_js(&verified.unwrap_or_else(|diagnostics| Verified { diagnostics, ..Verified::default() }))
}
