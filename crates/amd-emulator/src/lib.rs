//! A strict emulator for the machine code of RDNA2, RDNA3 and RDNA4.
//!
//! To run code, [`LoadedProgram::load`] it into a [`Memory`], make a [`Workgroup`], put each [`Wave`]'s arguments in
//! its registers, and call [`Workgroup::run`] or [`Workgroup::step`]. Results are in memory and in the waves' exports.
//! [`launch`] does all that for a compiled shader, playing the driver's part. Nothing else here knows the shader ABI.
//!
//! Every instruction takes effect at once, but the emulator keeps the books that the hardware leaves to the
//! compiler: code that could misbehave for want of a wait or a hazard fix is an [`Error`], whatever it would have
//! computed. The arithmetic is written apart from the IR's, so that the two can disagree. Transcendentals are
//! libm's, rounded once, where the hardware's are good to about one unit in the last place.
//!
//! | Module | Job |
//! | --- | --- |
//! | `workgroup` | steps the waves, runs program control, and hands every other instruction to its unit |
//! | `salu`, `scalar_float`, `valu` | the two ALUs, with the arithmetic of one lane in `alu`, and that of whole matrices in `matrix` |
//! | `access` | memory and images, through the formats of `descriptor` |
//! | `graphics` | exports and interpolation parameters |
//! | `ordered_count` | the counter that keeps the groups of transform feedback in order |
//! | `model` | what differs between generations |
//! | `check` | the wait counters and the hazards |

mod access;
mod alu;
mod check;
mod descriptor;
mod error;
mod graphics;
mod launch;
mod matrix;
mod model;
mod ordered_count;
mod program;
mod salu;
mod scalar_float;
mod valu;
mod wave;
mod workgroup;

pub use check::{Counter, Hazard};
pub use descriptor::{BufferDescriptor, ImageDescriptor, RangeCheck, Select, Swizzle, sampler_descriptor};
pub use error::{Error, Fault};
pub use graphics::{Export, Message};
pub use launch::{Code, Conventions, Launcher, launch};
pub use model::Model;
pub use ordered_count::OrderedCount;
pub use program::LoadedProgram;
pub use run::memory::Memory;
pub use wave::{Denormals, Status, Wave};
pub use workgroup::{Workgroup, WorkgroupResources};
