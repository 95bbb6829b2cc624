//! GLSL, IR text, the middle end and the default target.

use shaderlens::Target;
use shaderlens::internal::{GLSL, Parts, registered};
use wasm_bindgen::prelude::*;

static PARTS: Parts = Parts { front_ends: &[GLSL], backends: &[registered::backend(Target::Gfx1100)], ..Parts::NONE };

shaderlens::export_module!(PARTS);
shaderlens::export_reading!(PARTS);
shaderlens::export_core!(shaderlens::lower, shaderlens::optimize);
