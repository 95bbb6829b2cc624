//! Passes that replace what a chip or a later pass cannot take. Each tells whether it changed anything.

mod arithmetic;
mod to_scalar;
mod vars_to_ssa;

pub use arithmetic::{LOWERINGS, arithmetic};
pub use to_scalar::{alu_to_scalar, phis_to_scalar};
pub use vars_to_ssa::vars_to_ssa;
