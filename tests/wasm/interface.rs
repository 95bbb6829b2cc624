//! The functions that JavaScript calls.

use serde_json::json;
use shaderlens::wasm;
use wasm_bindgen::JsValue;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::{from_js, to_js};

#[wasm_bindgen_test]
fn options_have_a_value_in_each_preset() {
    let options = from_js(wasm::options());
    let hadd = options.as_array().unwrap().iter().find(|option| option["name"] == "lower_hadd").unwrap();
    assert_eq!(hadd["presets"]["lower-all"], true);
    assert_eq!(hadd["presets"]["lower-none"], false);
}

#[wasm_bindgen_test]
fn a_malformed_request_is_a_diagnostic() {
    let results = [
        wasm::compile(JsValue::UNDEFINED, None),
        wasm::compile(to_js(json!({ "sources": 3 })), None),
        wasm::compile(to_js(json!({ "sources": [{ "name": "a.vert" }] })), None),
        wasm::compile(to_js(json!({ "preset": "voodoo" })), None),
        wasm::lower(JsValue::NULL, None),
        wasm::optimize("".into(), Some(to_js(json!({ "options": { "lower_hadd": "yes" } })).into())),
    ];
    for result in results.map(from_js) {
        assert_eq!(result["ok"], false);
        let message = result["diagnostics"][0]["message"].as_str().unwrap();
        assert!(message.starts_with("the request is malformed"), "{message}");
    }
}
