//! The interpreter, Verify, the default target's emulator, and the SPIR-V and GLSL writers.

use shaderlens::Target;
use shaderlens::internal::{GLSL_WRITER, Parts, SPIRV_WRITER, registered};
use wasm_bindgen::prelude::*;

static PARTS: Parts = Parts {
    writers: &[SPIRV_WRITER, GLSL_WRITER],
    backends: &[registered::backend(Target::Gfx1100)],
    emulators: &[registered::emulator(Target::Gfx1100)],
    ..Parts::NONE
};

shaderlens::export_module!(PARTS);
shaderlens::export_running!(PARTS);

/// The page reduces a shader itself, since a panic ends the module.
#[wasm_bindgen(js_name = shorterTexts)]
pub fn shorter_texts(text: &str, first: usize, count: usize) -> Vec<String> {
    shaderlens::wasm::shorter_texts(text, first, count)
}

/// This and the two below are for the build, which writes them to files.
#[wasm_bindgen(js_name = stageExtensions)]
pub fn stage_extensions() -> JsValue {
    shaderlens::wasm::stage_extensions()
}

#[wasm_bindgen]
pub fn typescript() -> String {
    shaderlens::wasm::typescript()
}

#[wasm_bindgen]
pub fn glossary() -> JsValue {
    shaderlens::wasm::to_js(&shaderlens::wasm::glossary())
}
