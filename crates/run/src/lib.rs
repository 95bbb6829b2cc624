//! Engines that execute what the compiler makes, and what they have in common.
//!
//! An [`Executor`] runs one stage. The [`interpreter`] does that on the IR, and each target's emulator does it on
//! machine code. A [`job`] gives either its inputs by name.

pub mod engine;
pub mod interpreter;
pub mod job;
mod job_json;
pub mod memory;
pub mod resources;
pub mod results;
pub mod texture;
pub mod verify;

pub use engine::Executor;
