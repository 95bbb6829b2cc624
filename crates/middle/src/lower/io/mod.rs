//! The lowerings of inputs, outputs and uniforms. None of them changes which words a varying occupies.

mod intrinsics;
mod locations;
mod split;
mod uniforms;

pub use intrinsics::{lower_io, to_scalar};
pub use locations::assign_var_locations;
pub use split::{arrays_to_elements, arrays_to_elements_no_indirects, to_scalar_early};
pub use uniforms::uniforms_to_ubo;

use ir::*;

fn is_access(op: Op) -> bool {
    matches!(op, Op::load_deref | Op::store_deref) || Op::INTERPOLATIONS.contains(&op)
}

/// The vector and the index, if a deref points at one component.
fn component_of(shader: &Shader, deref: Value) -> Option<(Value, Value)> {
    let &[vector, index] = shader.function.args(deref) else { return None };
    shader.types.shape(shader.pointee(vector).ty).map(|_| (vector, index))
}

/// Reads what a deref points at, by way of a `load` that takes whole vectors only.
pub(super) fn load_whole_vector(
    b: &mut Builder,
    deref: Value,
    load: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let Some((vector, index)) = component_of(b.shader, deref) else { return load(b, deref) };
    let whole = load(b, vector);
    b.dynamic_channel(whole, index)
}

/// Redoes a `store_deref`, by way of a `store` that takes the deref of a whole vector, its value and a write mask.
pub(super) fn store_whole_vector(
    b: &mut Builder,
    original: Value,
    store: &mut dyn FnMut(&mut Builder, Value, Value, u32),
) {
    let (&[deref, value], Imm::Index(mask)) = (b.function().args(original), b.function()[original].imm) else { return };
    let Some((vector, index)) = component_of(b.shader, deref) else { return store(b, deref, value, mask) };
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
