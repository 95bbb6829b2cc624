//! Intel's back end and emulator, with the interpreter and Verify.

use shaderlens::internal::{Parts, registered};
use wasm_bindgen::prelude::*;

static PARTS: Parts =
    Parts { backends: &[registered::BACKENDS[1]], emulators: &[registered::EMULATORS[1]], ..Parts::NONE };

shaderlens::export_module!(PARTS);
shaderlens::export_running!(PARTS);
