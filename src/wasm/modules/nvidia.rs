//! NVIDIA's back end and emulator, with the interpreter and Verify.

use shaderlens::internal::{Parts, registered};
use wasm_bindgen::prelude::*;

static PARTS: Parts = Parts {
    backends: &[registered::BACKENDS[2], registered::BACKENDS[3], registered::BACKENDS[4]],
    emulators: &[registered::EMULATORS[2], registered::EMULATORS[3], registered::EMULATORS[4]],
    ..Parts::NONE
};

shaderlens::export_module!(PARTS);
shaderlens::export_running!(PARTS);
