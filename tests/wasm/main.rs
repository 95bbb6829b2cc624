//! Tests that run in a browser, in the release tier. `tests/js` checks the modules that are shipped.

#![cfg(target_arch = "wasm32")]

mod limits;
mod running;
mod webgl;

use js_sys::JSON;
use serde_json::Value;
use wasm_bindgen::JsValue;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

fn to_js(value: Value) -> JsValue {
    JSON::parse(&value.to_string()).unwrap()
}

/// Goes through `JSON.stringify`, as a result must be able to.
fn from_js(value: JsValue) -> Value {
    serde_json::from_str(&String::from(JSON::stringify(&value).unwrap())).unwrap()
}
