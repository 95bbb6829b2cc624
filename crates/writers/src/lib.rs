//! Writes portable IR as SPIR-V or as GLSL.
//!
//! - [`typed`] has what the writers of every typed language share, naga's included: it rewrites the ops that such
//!   languages lack, translates an API's conventions, and gives each value a type.
//! - [`spirv::write`] and [`glsl::write`] each prepare the shader with a few passes, and then walk it once. Each has a
//!   `Writer`, whose methods are spread over the files by subject.

pub mod glsl;
pub mod spirv;
pub mod typed;
