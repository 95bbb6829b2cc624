//! The engines in WebAssembly.

use serde_json::{from_value, to_value};
use wasm_bindgen_test::wasm_bindgen_test;

#[path = "../execute/exact.rs"]
mod exact;

#[wasm_bindgen_test]
fn the_engines_give_the_bits_that_they_give_natively() {
    exact::check(|request, engine, job| {
        let ran =
            shaderlens::run(&from_value(request).unwrap(), engine.parse().unwrap(), &from_value(job).unwrap(), None);
        to_value(ran).unwrap()
    });
}
