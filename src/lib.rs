//! A shader compiler in the style of Mesa's NIR: GLSL, SPIR-V or WGSL in; IR, transform-feedback layout, GPU machine code
//! and other shading languages out.
//!
//! ```no_run
//! use shaderlens::{Request, Source, compile};
//!
//! let text = "#version 450\nin vec4 corner;\nvoid main() { gl_Position = 2.0 * corner; }";
//! let result = compile(&Request::new([Source::new("a.vert", text)]));
//! assert!(result.ok);
//! println!("{}", result.stages[0].asm.as_ref().unwrap());
//! ```
//!
//! | Feature | Adds |
//! |---------|------|
//! | `tools` | Running and verifying shaders, SPIR-V input, and SPIR-V and GLSL output |
//! | `naga`  | `tools`, WGSL input, and WGSL, MSL and HLSL output |
//! | `cli`   | `naga`, and the `shaderlens` command. It is the default |
//!
//! What this page lists is the public interface. The crates under `crates/` are its parts, and change without notice.

mod amd_fields;
mod api;
mod parts;
mod pipeline;
mod targets;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod wasm;

pub use amd_fields::*;
pub use api::*;
#[cfg(feature = "tools")]
pub use targets::Engine;
pub use targets::Target;

/// For the project's own tests and tools.
#[doc(hidden)]
pub mod internal {
    pub use crate::api::program::link_stages;
    #[cfg(feature = "tools")]
    pub use crate::api::verify::check_stage;
    pub use crate::parts::*;
    pub use crate::pipeline::*;
    pub use crate::targets::registered;
}
