//! Source languages in, IR out.

pub mod glsl;
mod math;
mod rvalue;
#[cfg(feature = "naga")]
pub mod wgsl;
