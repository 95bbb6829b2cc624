//! None of the three languages has `volatile`, and WGSL has no `coherent`. Atomics say as much and more.

use std::collections::BTreeSet;

use ir::*;
use source::Diagnostic;

use crate::Language;

/// Flags the loads of buffers that must be atomic. In WGSL that makes their type atomic, and so the stores too.
pub fn flag_atomic_accesses(shader: &mut Shader, language: Language, warnings: &mut Vec<Diagnostic>) -> bool {
    let lacking = if language == Language::Wgsl { Access::COHERENT | Access::VOLATILE } else { Access::VOLATILE };
    let function = &shader.function;
    let mut loads = Vec::new();
    let mut read_only_blocks = BTreeSet::new();
    function.walk(function.body, &mut |value| {
        if function[value].op != Op::load_deref {
            return;
        }
        let deref = function.args(value)[0];
        if shader.pointee(deref).mode != Mode::Ssbo {
            return;
        }
        if shader.load_access(value).intersects(lacking) {
            loads.push(value);
        }
        if let Some(block) = shader.root_variable(deref)
            && shader.variables[block].decorations.access.contains(Access::READONLY)
            && shader.memory_place(deref).qualifiers.intersects(Access::COHERENT | Access::VOLATILE)
        {
            read_only_blocks.insert(block);
        }
    });
    for block in read_only_blocks {
        let message = format!(
            "{language} takes a read-only buffer not to change while the shader runs, so its `coherent` or `volatile` \
             is left out: remove `readonly` to keep it"
        );
        warnings.push(Diagnostic::warning(shader.variables[block].span, message));
    }
    for &load in &loads {
        shader.function[load].flags |= Flags::ATOMIC;
    }
    !loads.is_empty()
}
