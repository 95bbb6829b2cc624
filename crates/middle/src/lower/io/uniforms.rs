//! Reads of uniform buffers by index and byte offset.

use crate::lower::vector_of;
use ir::*;

fn sum(b: &mut Builder, start: u32, steps: &[Step]) -> Value {
    let mut sum = b.word(start);
    for &Step { index, stride, .. } in steps {
        sum = expr!(b, (iadd (imul index stride) sum));
    }
    sum
}

/// A boolean is a word in memory, and a row-major matrix's column is scattered.
pub(super) fn load_ubo(b: &mut Builder, var: VarId, deref: Value) -> Value {
    let MemoryPlace { block, place, component_stride, .. } = b.shader.memory_place(deref);
    let types = &b.shader.types;
    let shape = types.shape(b.shader.pointee(deref).ty).expect("a vector");
    let element = b.shader.place(block, Types::block_count);
    let first = b.shader.variables[var].decorations.driver_location.unwrap_or(0);
    let index = sum(b, first + element.offset, &element.steps);
    let offset = sum(b, place.offset, &place.steps);
    let stored = Shape { bits: if shape.bits == 1 { 32 } else { shape.bits }, ..shape };
    let vector = if component_stride * 8 == u32::from(stored.bits) {
        b.emit(Op::load_ubo, stored, Imm::None, &[index, offset])
    } else {
        vector_of(b, shape.components, |b, component| {
            let offset = expr!(b, (iadd offset {u32::from(component) * component_stride}));
            b.emit(Op::load_ubo, Shape::scalar(stored.bits), Imm::None, &[index, offset])
        })
    };
    if shape.bits == 1 { expr!(b, (ine vector 0)) } else { vector }
}

/// Moves the loose uniforms into a new buffer 0, and the other buffers up by one. It needs `lower_io` to have run.
pub fn uniforms_to_ubo(shader: &mut Shader) -> bool {
    let Some(type_size) = shader.info.type_size else { return false };
    if shader.info.num_uniforms == 0 || shader.info.first_ubo_is_default_ubo {
        return false;
    }
    let bytes_per_unit = 4 * type_size.dwords();
    rewrite(shader, |b, value| {
        let Inst { op, shape, imm, .. } = b.function()[value];
        match (op, imm, b.function().args(value)) {
            (Op::load_uniform, Imm::Io(io), &[offset]) => {
                let base = b.shader.variables[io.var].decorations.driver_location.unwrap_or(0);
                let buffer = b.word(0);
                let offset = expr!(b, (imul (iadd offset base) bytes_per_unit));
                let stored = Shape { bits: shape.bits.max(32), ..shape };
                let vector = b.emit(Op::load_ubo, stored, Imm::None, &[buffer, offset]);
                Action::Replace(if shape.bits == 1 { expr!(b, (ine vector 0)) } else { b.u2u(vector, shape.bits) })
            }
            (Op::load_ubo, _, &[buffer, offset]) => {
                let buffer = expr!(b, (iadd buffer 1));
                Action::Replace(b.emit(Op::load_ubo, shape, Imm::None, &[buffer, offset]))
            }
            _ => Action::Keep,
        }
    });
    for variable in shader.variables.values_mut() {
        if variable.mode == Mode::Ubo
            && let Some(index) = &mut variable.decorations.driver_location
        {
            *index = index.saturating_add(1);
        }
    }
    shader.info.first_ubo_is_default_ubo = true;
    shader.info.num_ubos = shader.info.num_ubos.saturating_add(1);
    true
}
