//! Passes that replace what a chip or a later pass cannot take. Each tells whether it changed anything.

mod arithmetic;
mod bit_size;
mod bits;
mod doubles;
mod idiv;
mod int64;
mod int64_subgroups;
mod int_to_float;
pub mod io;
mod io_to_temporaries;
mod mediump;
mod non_uniform_access;
mod pack;
mod registers;
mod soft_float;
mod subgroups;
mod tex;
mod to_scalar;
mod vars_to_ssa;
mod wpos;

pub use arithmetic::{LOWERINGS, arithmetic, arithmetic_step};
pub use bit_size::bit_size;
pub use doubles::{DoublesOptions, doubles, doubles_op_to_options_mask};
pub use idiv::{idiv, idiv_by_constants};
pub use int_to_float::{int_to_float, refuse_bit_operations};
pub use int64::{Int64Options, int64, int64_op_to_options_mask};
pub use io_to_temporaries::io_to_temporaries;
pub use mediump::mediump;
pub use non_uniform_access::non_uniform_access;
pub use pack::pack;
pub use registers::{locals_to_regs, vec_to_movs};
pub use subgroups::{SubgroupOptions, reshape_ballot, subgroups};
pub use tex::tex;
pub use to_scalar::{alu_to_scalar, load_const_to_scalar, phis_to_scalar};
pub use vars_to_ssa::vars_to_ssa;
pub use wpos::{wpos_pntc, wpos_ytransform};
