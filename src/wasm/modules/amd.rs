//! AMD's chips other than the default one, with their emulator, the interpreter and Verify.

use shaderlens::Target;
use shaderlens::internal::{Parts, registered};
use wasm_bindgen::prelude::*;

static PARTS: Parts = Parts {
    backends: &[registered::backend(Target::Gfx1030), registered::backend(Target::Gfx1201)],
    emulators: &[registered::emulator(Target::Gfx1030), registered::emulator(Target::Gfx1201)],
    ..Parts::NONE
};

shaderlens::export_module!(PARTS);
shaderlens::export_running!(PARTS);
