//! Passes that replace what a chip or a later pass cannot take. Each tells whether it changed anything.

mod arithmetic;
mod bit_size;
mod idiv;
mod int64;
mod io_to_temporaries;
mod non_uniform_access;
mod to_scalar;
mod vars_to_ssa;

pub use arithmetic::{LOWERINGS, arithmetic};
pub use bit_size::bit_size;
pub use idiv::idiv;
pub use int64::{Int64Options, int64, int64_op_to_options_mask};
pub use io_to_temporaries::io_to_temporaries;
pub use non_uniform_access::non_uniform_access;
pub use to_scalar::{alu_to_scalar, phis_to_scalar};
pub use vars_to_ssa::vars_to_ssa;
