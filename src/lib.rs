//! A shader compiler in the style of Mesa's NIR: GLSL or WGSL in; IR, transform-feedback layout, RDNA3 machine code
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
//! | `tools` | Running and verifying shaders, and SPIR-V and GLSL output |
//! | `naga`  | `tools`, WGSL input, and WGSL, MSL and HLSL output |
//! | `cli`   | `naga`, and the `shaderlens` command. It is the default |
//!
//! What this page lists is the public interface. The hidden modules are reachable for the project's own tests and
//! tools, and change without notice.

mod api;
#[doc(hidden)]
pub mod back;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod front;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod link;
mod location;
#[doc(hidden)]
pub mod lower;
#[cfg(feature = "naga")]
mod naga_terms;
#[doc(hidden)]
pub mod opt;
#[doc(hidden)]
pub mod options;
#[doc(hidden)]
pub mod pipeline;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod source;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod wasm;

pub use api::*;
