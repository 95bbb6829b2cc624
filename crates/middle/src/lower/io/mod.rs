//! The lowerings of inputs, outputs and uniforms. None of them changes which words a varying occupies.

mod intrinsics;
mod locations;
mod split;
mod uniforms;

pub use intrinsics::lower_io;
pub(crate) use intrinsics::to_scalar;
pub use locations::assign_var_locations;
pub(crate) use split::{arrays_to_elements, arrays_to_elements_no_indirects, to_scalar_early};
pub(crate) use uniforms::uniforms_to_ubo;

use ir::*;

/// The variable that a load, a store or an interpolation accesses.
fn accessed_variable(shader: &Shader, value: Value) -> Option<VarId> {
    let op = shader.function[value].op;
    if matches!(op, Op::load_deref | Op::store_deref) || Op::INTERPOLATIONS.contains(&op) {
        shader.root_variable(shader.function.args(value)[0])
    } else {
        None
    }
}

/// Reads what a deref points at, by way of a `load` that takes whole vectors only.
pub(super) fn load_whole_vector(
    b: &mut Builder,
    deref: Value,
    load: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let Some((vector, index)) = b.shader.component_of(deref) else { return load(b, deref) };
    let whole = load(b, vector);
    b.dynamic_channel(whole, index)
}

/// Redoes a `store_deref`, by way of a `store` that takes the deref of a whole vector, its value and a write mask.
pub(super) fn store_whole_vector(
    b: &mut Builder,
    original: Value,
    store: &mut dyn FnMut(&mut Builder, Value, Value, u32),
) {
    let Imm::Index(mask) = b.function()[original].imm else { unreachable!("a store has a mask") };
    let deref = b.function().args(original)[0];
    let value = b.function().args(original)[1];
    let Some((vector, index)) = b.shader.component_of(deref) else { return store(b, deref, value, mask) };
    let components = b.shader.types.shape(b.shader.pointee(vector).ty).map_or(1, |shape| shape.components);
    let spread = b.splat(value, components);
    for component in 0..components {
        let is_chosen = expr!(b, (ieq index component));
        match b.function().scalar_constant(is_chosen) {
            Some(0) => {}
            Some(_) => store(b, vector, spread, 1 << component),
            None => {
                b.begin_if(is_chosen);
                store(b, vector, spread, 1 << component);
                b.end_if();
            }
        }
    }
}
