//! All that the first paint needs: GLSL, the middle end and the default target.

use shaderlens::Target;
use shaderlens::internal::{GLSL, Parts, registered};
use shaderlens::wasm::{rewrite, to_js};
use wasm_bindgen::prelude::*;

static PARTS: Parts = Parts { front_ends: &[GLSL], backends: &[registered::backend(Target::Gfx1100)], ..Parts::NONE };

shaderlens::export_module!(PARTS);
shaderlens::export_reading!(PARTS);

#[wasm_bindgen]
pub fn lower(ir: JsValue, request: JsValue) -> JsValue {
    rewrite(ir, request, shaderlens::lower)
}

#[wasm_bindgen]
pub fn optimize(ir: JsValue, request: JsValue) -> JsValue {
    rewrite(ir, request, shaderlens::optimize)
}

#[wasm_bindgen]
pub fn options() -> JsValue {
    to_js(&shaderlens::options())
}

#[wasm_bindgen]
pub fn passes() -> JsValue {
    to_js(&shaderlens::passes())
}

#[wasm_bindgen]
pub fn targets() -> JsValue {
    to_js(&shaderlens::targets())
}
