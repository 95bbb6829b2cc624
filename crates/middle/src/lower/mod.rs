//! Passes that replace what a chip or a later pass cannot take. Each tells whether it changed anything.

mod arithmetic;
mod atomics;
mod bit_size;
mod bits;
mod cooperative_matrix;
mod doubles;
mod float_controls;
mod idiv;
mod int64;
mod int64_subgroups;
mod int_to_float;
pub mod io;
mod io_to_temporaries;
mod mediump;
pub mod memory;
mod non_uniform_access;
pub mod offsets;
mod pack;
pub mod phis;
mod private;
mod registers;
mod soft_float;
mod stand_ins;
mod subgroup_words;
mod subgroups;
mod tex;
mod to_scalar;
mod vars_to_ssa;
pub mod varyings;
pub mod words;
mod wpos;

use ir::{Builder, Value};
use smallvec::SmallVec;

pub use arithmetic::{LOWERINGS, arithmetic, arithmetic_step, may_lower};
pub use atomics::{atomics_in_turn, float_atomics, integer_atomics};
pub use bit_size::bit_size;
pub use cooperative_matrix::{MatrixLayout, cooperative_matrices};
pub use doubles::{doubles, doubles_op_to_options_mask};
pub(crate) use float_controls::{float_controls, propagate_class_tests, propagate_invariant, withheld_liberties};
pub use idiv::{idiv, idiv_by_constants};
pub use int_to_float::{int_to_float, refuse_bit_operations};
pub use int64::{int64, int64_op_to_options_mask};
pub use io_to_temporaries::io_to_temporaries;
pub use mediump::{flag_relaxed_precision, mediump};
pub use non_uniform_access::non_uniform_access;
pub use pack::pack;
pub use private::shared_to_locals;
pub(crate) use registers::{locals_to_regs, vec_to_movs};
pub use stand_ins::StandIns;
pub use subgroup_words::subgroups_to_words;
pub use subgroups::{SubgroupOptions, subgroups};
pub use tex::tex;
pub(crate) use to_scalar::load_const_to_scalar;
pub use to_scalar::{alu_to_scalar, phis_to_scalar};
pub use vars_to_ssa::vars_to_ssa;
pub use wpos::{change_y, replace_builtin};
pub(crate) use wpos::{wpos_pntc, wpos_ytransform};

/// Builds a vector one component at a time.
fn vector_of(b: &mut Builder, components: u8, mut build: impl FnMut(&mut Builder, u8) -> Value) -> Value {
    let parts: SmallVec<[_; 4]> = (0..components).map(|component| build(b, component)).collect();
    b.vec(&parts)
}
