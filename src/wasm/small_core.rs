//! As much of the core as the page's first paint needs. It reads neither IR text nor another module's linked IR:
//! `www/compiler/modules.ts` fetches the whole core for those. It has the same exports, so that one script serves both.

use shaderlens::internal::{GLSL, Parts, registered};
use shaderlens::{IrRequest, Rewritten, Target};
use wasm_bindgen::prelude::*;

static PARTS: Parts = Parts { front_ends: &[GLSL], backends: &[registered::backend(Target::Gfx1100)], ..Parts::NONE };

fn lacks_linked_ir(_: &Parts, _request: JsValue, _program: &[u8], _observer: Option<js_sys::Function>) -> JsValue {
    unreachable!("only the whole core reads linked IR")
}

fn lacks_ir_text(_: &str, _: &IrRequest) -> Rewritten {
    unreachable!("only the whole core reads IR text")
}

shaderlens::export_module!(PARTS, lacks_linked_ir);
shaderlens::export_reading!(PARTS);
shaderlens::export_core!(lacks_ir_text, lacks_ir_text);
