//! Intel's back end and emulator, with the interpreter and Verify.

use shaderlens::Target;
use shaderlens::internal::{Parts, registered};
use wasm_bindgen::prelude::*;

static PARTS: Parts = Parts {
    backends: &[registered::backend(Target::Dg2)],
    emulators: &[registered::emulator(Target::Dg2)],
    ..Parts::NONE
};

shaderlens::export_module!(PARTS);
shaderlens::export_running!(PARTS);
