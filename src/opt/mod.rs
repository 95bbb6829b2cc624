//! Passes that make a shader cheaper without changing what it computes. Each tells whether it changed anything.

mod branches;
mod dead_code;
mod dead_variables;
mod fuse_ffma;
pub mod rules;
mod simplify;
mod sink;
mod unloop;
mod unroll;
mod value_numbering;

pub use dead_code::dead_code;
pub use dead_variables::dead_variables;
pub use fuse_ffma::fuse_ffma;
pub use simplify::simplify;
pub use sink::{Reach, sink};
pub use unloop::unloop;
pub use unroll::unroll;
