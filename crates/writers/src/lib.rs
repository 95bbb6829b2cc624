//! IR in, SPIR-V or GLSL out. [`typed`] has what the writers of every typed language share.

pub mod glsl;
pub mod spirv;
pub mod typed;
