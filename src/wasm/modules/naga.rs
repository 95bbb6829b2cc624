//! What needs naga: WGSL in, and WGSL, MSL and HLSL out.

use shaderlens::internal::{HLSL_WRITER, MSL_WRITER, Parts, WGSL, WGSL_WRITER};
use wasm_bindgen::prelude::*;

static PARTS: Parts = Parts { front_ends: &[WGSL], writers: &[WGSL_WRITER, MSL_WRITER, HLSL_WRITER], ..Parts::NONE };

shaderlens::export_module!(PARTS);
shaderlens::export_reading!(PARTS);
