//! AMD's chips other than the default one, with their emulator, the interpreter and Verify.

use shaderlens::internal::{Parts, registered};
use wasm_bindgen::prelude::*;

static PARTS: Parts = Parts {
    backends: &[registered::BACKENDS[5], registered::BACKENDS[6]],
    emulators: &[registered::EMULATORS[5], registered::EMULATORS[6]],
    ..Parts::NONE
};

shaderlens::export_module!(PARTS);
shaderlens::export_running!(PARTS);
