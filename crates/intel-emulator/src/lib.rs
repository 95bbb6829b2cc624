//! An emulator of Intel's Xe-HPG, which runs a program from its bytes.
//!
//! | Module | Does |
//! | --- | --- |
//! | `code` | decodes the bytes, and checks each instruction's regions and types |
//! | `thread`, `workgroup` | hold the registers, and step threads that share memory and a barrier |
//! | `alu`, `matrix`, `branch`, `send` | execute arithmetic, products of matrices, control flow, and the messages to each shared function |
//! | `footprint`, `scoreboard` | check that an instruction waits for all that it depends on |
//! | `launch` | does what a driver and the fixed-function units would, under the back end's ABI |
//!
//! It shares no arithmetic with the IR's op table. Every instruction takes effect at once, so a missing dependency is
//! found by the scoreboard's books, and not by a wrong result.

mod alu;
mod branch;
mod code;
mod fault;
mod footprint;
mod launch;
mod matrix;
mod scoreboard;
mod send;
mod thread;
mod workgroup;

pub use code::Code;
pub use fault::{Error, Fault, Wait};
pub use launch::launch;
pub use send::{Barycentrics, Bindings, SAMPLER_STATES, SCRATCH_STATE, Surface};
pub use thread::Thread;
pub use workgroup::Workgroup;
