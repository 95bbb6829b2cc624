//! The parts of the profiler that know no vendor and no source text.
//!
//! A [`Sampling`] picks parts of a job. An emulator runs each, and counts its instructions in a [`Tally`]. Loops are
//! counted apart, by [`trips`], since machine code no longer has the loops of the source.

mod sampling;
mod tally;
pub mod trips;

pub use sampling::{Sample, Sampling};
pub use tally::{Count, Tally};
