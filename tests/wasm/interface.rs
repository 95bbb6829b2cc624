//! The functions that JavaScript calls.

use serde_json::{Value, json};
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

const PARTICLES: &str = include_str!("../../www/examples/particles.vert");

fn particles(options: Value) -> Value {
    let request = json!({ "sources": [{ "name": "a.vert", "text": PARTICLES }], "options": options });
    from_js(wasm::compile(to_js(request), None))
}

#[wasm_bindgen_test]
fn a_result_is_plain_data() {
    let result = particles(json!({}));
    assert_eq!(result["diagnostics"], json!([]));
    assert_eq!(result["xfb"]["buffers"][0]["stride"], 32);
    assert_eq!(result["xfb"]["varyings"][1]["type"], "GL_UNSIGNED_INT_VEC2");
    assert_eq!(result["layout"]["blocks"][0]["members"][0]["name"], "timeStep");
    let stage = &result["stages"][0];
    for (text, lines) in [("ir", "ir_lines"), ("asm", "asm_lines")] {
        assert_eq!(stage[text].as_str().unwrap().lines().count(), stage[lines].as_array().unwrap().len());
    }
    assert!(stage["asm"].as_str().unwrap().contains("s_endpgm"));
}

#[wasm_bindgen_test]
fn an_error_has_its_place() {
    let text = "#version 450\nvoid main() { /* 😀 */ missing; }";
    let result = from_js(wasm::compile(to_js(json!({ "sources": [{ "name": "a.frag", "text": text }] })), None));
    assert_eq!(result["ok"], false);
    let place = json!({ "file": "a.frag", "line": 2, "column": 24, "end_line": 2, "end_column": 31 });
    assert_eq!(result["diagnostics"][0]["location"], place);
}

#[wasm_bindgen_test]
fn ir_text_can_be_lowered_and_optimised() {
    let text = |result: &Value| result["ir"].as_str().unwrap().to_owned();
    let ir = text(&particles(json!({ "lower_hadd": false }))["stages"][0]);
    let lower = |on: bool| Some(to_js(json!({ "options": { "lower_hadd": on } })).into());
    assert!(text(&from_js(wasm::lower(ir.as_str().into(), lower(false)))).contains("uhadd"));
    assert!(!text(&from_js(wasm::lower(ir.as_str().into(), lower(true)))).contains("uhadd"));

    let unused = ir.replace("impl main {", "impl main {\n    32 %9999 = load_const 4242");
    let optimised = text(&from_js(wasm::optimize(unused.into(), lower(false))));
    assert!(optimised.contains("uhadd") && !optimised.contains("4242"));
}
