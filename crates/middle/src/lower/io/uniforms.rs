//! Reads of uniform buffers by index and byte offset.

use ir::*;
use smallvec::SmallVec;

use super::intrinsics::sum;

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
        let part = |component: u32| {
            let offset = expr!(b, (iadd offset {component * component_stride}));
            b.emit(Op::load_ubo, Shape::scalar(stored.bits), Imm::None, &[index, offset])
        };
        let parts: SmallVec<[Value; 4]> = (0..shape.components.into()).map(part).collect();
        b.vec(&parts)
    };
    if shape.bits == 1 { expr!(b, (ine vector 0)) } else { vector }
}

/// Uniforms are at `multiplier * (base + offset)` in a new buffer 0, and the other buffers move up by one.
pub fn uniforms_to_ubo(shader: &mut Shader) -> bool {
    let Some(type_size) =
        shader.info.type_size.filter(|_| shader.info.num_uniforms > 0 && !shader.info.first_ubo_is_default_ubo)
    else {
        return false;
    };
    let multiplier = 4 * type_size.dwords();
    rewrite(shader, |b, value| match (b.function()[value], b.function().copy_args(value)) {
        (Inst { op: Op::load_uniform, shape, imm: Imm::Io(io), .. }, args) => {
            let base = b.shader.variables[io.var].decorations.driver_location.unwrap_or(0);
            let operands = [b.word(0), expr!(b, (imul (iadd {args[0]} base) multiplier))];
            let vector = b.emit(Op::load_ubo, Shape { bits: shape.bits.max(32), ..shape }, Imm::None, &operands);
            Action::Replace(if shape.bits == 1 { expr!(b, (ine vector 0)) } else { b.u2u(vector, shape.bits) })
        }
        (Inst { op: Op::load_ubo, shape, .. }, args) => {
            let index = expr!(b, (iadd {args[0]} 1));
            Action::Replace(b.emit(Op::load_ubo, shape, Imm::None, &[index, args[1]]))
        }
        _ => Action::Keep,
    });
    let blocks = shader.variables.values_mut().filter(|variable| variable.mode == Mode::Ubo);
    blocks.flat_map(|block| &mut block.decorations.driver_location).for_each(|index| *index = index.saturating_add(1));
    shader.info.first_ubo_is_default_ubo = true;
    shader.info.num_ubos = shader.info.num_ubos.saturating_add(1);
    true
}
