//! The engines, Verify and the trace, as JavaScript calls them.

use serde_json::json;
use shaderlens::wasm;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::{from_js, to_js};

#[path = "../execute/exact.rs"]
mod exact;

#[wasm_bindgen_test]
fn the_engines_give_the_bits_that_they_give_natively() {
    exact::check(|request, engine, job| from_js(wasm::run(to_js(request), engine.into(), to_js(job))));
}

#[wasm_bindgen_test]
fn a_shader_can_be_verified_traced_and_paused() {
    let sources = json!([{ "name": "a.vert", "text": include_str!("../../www/examples/particles.vert") }]);
    let verified = from_js(wasm::verify(to_js(json!({ "sources": sources }))));
    assert_eq!(verified["stages"][0]["verdict"], "same");
    let traced = from_js(wasm::compile(to_js(json!({ "sources": sources, "emit": ["trace"] })), None));
    let passes = traced["stages"][0]["trace"]["passes"].as_array().unwrap();
    assert!(passes.iter().any(|pass| pass["name"] == "lower_arithmetic" && pass["rules"]["uhadd"].is_number()));
    let ran =
        from_js(wasm::run(to_js(json!({ "sources": sources })), "gfx1100".into(), to_js(json!({ "pause_after": 0 }))));
    assert_eq!((&ran["paused"]["offset"], &ran["paused"]["exec"][0]), (&json!(0), &json!(true)));
}
