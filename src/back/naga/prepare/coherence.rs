//! None of the three languages has `volatile`, and WGSL has no `coherent`. Atomics say as much and more.

use crate::back::naga::Language;
use crate::ir::*;

/// Flags the loads of buffers that must be atomic. In WGSL that makes their type atomic, and so the stores too.
pub fn flag_atomic_accesses(shader: &mut Shader, language: Language) -> bool {
    let lacking = if language == Language::Wgsl { Access::COHERENT | Access::VOLATILE } else { Access::VOLATILE };
    let function = &shader.function;
    let mut loads = Vec::new();
    function.walk(function.body, &mut |value| {
        if function[value].op == Op::load_deref
            && shader.pointee(function.args(value)[0]).mode == Mode::Ssbo
            && shader.load_access(value).intersects(lacking)
        {
            loads.push(value);
        }
    });
    for &load in &loads {
        shader.function[load].flags |= Flags::ATOMIC;
    }
    !loads.is_empty()
}
