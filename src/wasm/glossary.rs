//! What the page says about a word under the pointer. The build writes it to a file.

use std::collections::BTreeMap;

use ir::Op;
use serde::Serialize;
use strum::VariantArray;

use crate::Target;

#[derive(Serialize)]
pub struct Glossary {
    ir: BTreeMap<&'static str, &'static str>,
    /// By target, then mnemonic.
    assembly: BTreeMap<&'static str, BTreeMap<String, String>>,
    /// The declarations of each built-in.
    glsl: BTreeMap<&'static str, Vec<String>>,
}

pub fn glossary() -> Glossary {
    let of_target = |target: &Target| (target.chip().name, BTreeMap::from_iter(target.glossary()));
    Glossary {
        ir: Op::ALL.iter().map(|op| (op.name(), op.summary())).collect(),
        assembly: Target::VARIANTS.iter().map(of_target).collect(),
        glsl: glsl::builtin_declarations(),
    }
}
