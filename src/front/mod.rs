//! Source languages in, IR out.

pub mod glsl;
