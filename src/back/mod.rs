//! Writers: IR in, another language or machine code out.

pub mod amd;
pub mod glsl;
pub mod spirv;
pub mod typed;
