//! Writers: IR in, another language or machine code out.

pub mod amd;
#[cfg(feature = "tools")]
pub mod glsl;
#[cfg(feature = "naga")]
pub mod naga;
#[cfg(feature = "tools")]
pub mod spirv;
#[cfg(feature = "tools")]
pub mod typed;
