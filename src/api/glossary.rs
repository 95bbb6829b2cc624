//! What the page says about a word under the pointer. The build writes it to a file.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::back::amd::isa::Opcode;
use crate::front::glsl;
use crate::ir::Op;

#[derive(Serialize)]
pub struct Glossary {
    ir: BTreeMap<&'static str, &'static str>,
    assembly: BTreeMap<&'static str, String>,
    /// The declarations of each built-in.
    glsl: BTreeMap<&'static str, Vec<String>>,
}

pub fn glossary() -> Glossary {
    Glossary {
        ir: Op::ALL.iter().map(|op| (op.name(), op.summary())).collect(),
        assembly: Opcode::ALL
            .iter()
            .filter_map(|opcode| Some((opcode.info().mnemonic, opcode.explanation()?)))
            .collect(),
        glsl: glsl::builtin_declarations(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_opcode_and_built_in_is_described() {
        let Glossary { assembly, glsl, .. } = glossary();
        let missing =
            Vec::from_iter(Opcode::ALL.iter().filter(|opcode| !assembly.contains_key(opcode.info().mnemonic)));
        assert!(missing.is_empty(), "{missing:?}");
        assert!(glsl["mix"].contains(&"vec3 mix(vec3, vec3, float)".into()));
        assert!(glsl["texture"].contains(&"vec4 texture(sampler2D, vec2)".into()));
        assert!(glsl["frexp"].contains(&"float frexp(float, out int)".into()));
        assert!(
            glsl.contains_key("packUint2x32")
                && glsl.contains_key("imageAtomicAdd")
                && glsl.contains_key("gl_FragCoord")
        );
    }
}
