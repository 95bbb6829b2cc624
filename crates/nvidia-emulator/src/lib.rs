//! Runs NVIDIA machine code from its bytes.
//!
//! It is stricter than the hardware, which would go on with a stale value: a stall that is too short, or a missing wait
//! on a scoreboard barrier, is a [`Fault`]. It shares no arithmetic with the IR's op table.
//!
//! | Module | Holds |
//! | --- | --- |
//! | `code`, `warp`, `workgroup` | the decoded program, a warp's registers, and the loop that steps the warps |
//! | `convergence` | which threads of a warp run together |
//! | `hazards` | the count of cycles, and the scoreboard |
//! | `alu`, `cross_lane`, `matrix` | what a thread computes alone, and with the others of its warp |
//! | `memory`, `texture`, `attributes`, `stage_buffer` | the units outside the SM's core |
//! | `launch` | what a driver and the fixed-function units do, under the back end's ABI |

mod alu;
mod attributes;
mod code;
mod convergence;
mod cross_lane;
mod fault;
mod hazards;
mod launch;
mod matrix;
mod memory;
mod stage_buffer;
mod texture;
mod warp;
mod workgroup;

pub use code::Code;
pub use fault::{Error, Fault};
pub use launch::launch;
pub use memory::Bindings;
pub use texture::TextureHeader;
pub use warp::Warp;
pub use workgroup::Workgroup;
