//! Passes that make a shader cheaper without changing what it computes. Each tells whether it changed anything.

mod assumptions;
mod branches;
mod dead_code;
mod dead_variables;
mod forward_stores;
mod fuse_ffma;
mod licm;
mod phi_precision;
mod reassociate;
pub mod rules;
mod simplify;
mod sink;
mod sweep;
mod undef_to_nan;
mod unloop;
mod unroll;
mod value_numbering;

pub use dead_code::dead_code;
pub use dead_variables::dead_variables;
pub(crate) use forward_stores::forward_stores;
pub use fuse_ffma::fuse_ffma;
pub(crate) use licm::hoist_invariants;
pub(crate) use phi_precision::narrow_choices;
pub use phi_precision::{is_half_constant, is_widened_half};
pub(crate) use reassociate::reassociate;
pub use simplify::{Steps, simplify};
pub use sink::{Reach, sink};
pub use sweep::sweep;
pub use undef_to_nan::undef_to_nan;
pub(crate) use unloop::unloop;
pub use unroll::unroll;
pub(crate) use unroll::unroll_sparingly;
