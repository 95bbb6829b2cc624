//! Pipeline hazards, under LLVM's names. The hardware does not detect these: the code must wait, on the counters of
//! `s_waitcnt_depctr`. The state here may overstate what is in flight, never understate it.

mod parameter_loads;
mod rdna3;
mod rdna4;

pub use rdna3::Rdna3;
pub use rdna4::Rdna4;

use super::Line;
use crate::isa::WaveSize;

/// What is in flight at some point of the code.
pub trait Hazards: Clone + Default + PartialEq {
    /// Takes in what another path to this point has.
    fn join(&mut self, other: &Self);

    /// Gives a line the waits that it needs, and records what it sets in flight.
    fn issue(&mut self, line: &mut Line, wave: WaveSize);
}

/// Hardware that looks after all of this itself.
#[derive(Clone, Default, PartialEq)]
pub struct Interlocked;

impl Hazards for Interlocked {
    fn join(&mut self, _: &Self) {}

    fn issue(&mut self, _: &mut Line, _: WaveSize) {}
}
