//! The limits of docs/limits.md, with WebAssembly's own stack and memory.

use serde_json::json;
use shaderlens::internal::Parts;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::{from_js, to_js};

#[path = "../limits/cases.rs"]
mod cases;

cases::tests!(wasm_bindgen_test, |case: fn()| case());

/// Other tests leave the memory grown, so what is free is taken first.
#[wasm_bindgen_test]
fn thousands_of_compiles_do_not_grow_the_memory() {
    let compile = |number: u32| {
        let end = ["}", "", "+ }"][number as usize % 3];
        let text = format!("in float x{number}; out float y; void main() {{ y = sin(x{number}) * {number}.0; {end}");
        let request =
            json!({ "sources": [{ "name": format!("{number}.frag"), "text": format!("#version 450\n{text}") }] });
        assert_eq!(from_js(shaderlens::wasm::compile(&Parts::ALL, to_js(request), None))["compiled"]["ok"], end == "}");
    };
    let pages = || core::arch::wasm32::memory_size(0);
    let before = pages();
    let mut filler = Vec::with_capacity(pages() * 4);
    while pages() == before {
        filler.push(Vec::<u8>::with_capacity(1 << 14));
    }
    (0..300).for_each(compile);
    let settled = pages();
    (300..3000).for_each(compile);
    assert_eq!(pages(), settled);
}
