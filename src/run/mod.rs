//! Engines that execute what the compiler makes, and what they have in common.
//!
//! An [`Engine`] runs one stage. The [`interpreter`] does that on the IR; [`launch`] does it on machine code, by
//! playing the driver's part for the [`gfx1100`] emulator. A [`job`] gives either its inputs by name.

pub mod engine;
pub mod gfx1100;
pub mod interpreter;
pub mod job;
mod job_json;
pub mod launch;
mod memory;
pub mod resources;
pub mod texture;
pub mod verify;

pub use engine::Engine;
