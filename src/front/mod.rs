//! Source languages in, IR out.

mod clear;
pub mod glsl;
mod math;
mod rvalue;
#[cfg(feature = "naga")]
pub mod wgsl;
