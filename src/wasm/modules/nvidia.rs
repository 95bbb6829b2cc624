//! NVIDIA's back end and emulator, with the interpreter and Verify.

use shaderlens::Target;
use shaderlens::internal::{Parts, registered};
use wasm_bindgen::prelude::*;

static PARTS: Parts = Parts {
    backends: &[
        registered::backend(Target::Sm86),
        registered::backend(Target::Sm89),
        registered::backend(Target::Sm90),
    ],
    emulators: &[
        registered::emulator(Target::Sm86),
        registered::emulator(Target::Sm89),
        registered::emulator(Target::Sm90),
    ],
    ..Parts::NONE
};

shaderlens::export_module!(PARTS);
shaderlens::export_running!(PARTS);
