//! SPIR-V in.

use shaderlens::internal::{Parts, SPIRV};
use wasm_bindgen::prelude::*;

static PARTS: Parts = Parts { front_ends: &[SPIRV], ..Parts::NONE };

shaderlens::export_module!(PARTS);
shaderlens::export_reading!(PARTS);
