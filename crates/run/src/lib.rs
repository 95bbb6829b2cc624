//! Runs shaders on the CPU, and checks that the compiler has kept their meaning.
//!
//! - [`engine`]: the [`Executor`] trait, which runs one stage. The [`interpreter`] implements it on the IR, and each
//!   target's emulator on machine code.
//! - [`resources`], [`memory`], [`multisample`], [`texture`] and [`scene`]: the device that all executors share.
//! - [`driver`]: what every emulator's launcher does alike.
//! - [`job`] and [`results`]: the inputs and outputs of a run, under their names in the source.
//! - [`profile`]: counts what an emulator issues, over a sample of a job.
//! - [`debug`]: follows invocations on the interpreter, and finds their NaNs and undefined values.
//! - [`verify`]: runs two forms of a stage on seeded jobs, and compares the results.

pub mod debug;
pub mod driver;
pub mod engine;
pub mod feedback;
pub mod interpreter;
pub mod job;
pub mod memory;
pub mod multisample;
pub mod profile;
pub mod resources;
pub mod results;
pub mod scene;
pub mod texture;
pub mod verify;

pub use engine::Executor;
