//! The parts of a register allocator, for chips whose values are runs of whole registers.
//!
//! 1. [`live_out`] finds the blocks that each value passes, and [`liveness`] turns those into ranges with holes.
//! 2. [`coalesce`] joins the two ends of moves into bundles, each of which will have one run of registers.
//! 3. The back end gives each bundle its registers, and asks a [`RegisterMap`] which are free.
//! 4. If there are too few, [`choose_spills`] says which values to keep elsewhere, and all begins again.
//! 5. [`check_reads`] proves the result, without the ranges that it was made from.
//!
//! Hints, spill code and the rules of single instructions are the back end's own.

mod check;
mod coalesce;
mod code;
mod live_out;
mod liveness;
mod register_map;
mod spills;

pub use check::check_reads;
pub use coalesce::{Bundles, coalesce};
pub use code::{Block, BlockId, Graph, Instruction, RegisterFile, Temporaries, Tuple, TupleId, Unit};
pub use live_out::{LiveBlocks, LiveOut, live_out};
pub use liveness::{Liveness, Range, Ranges, liveness, pressure};
pub use register_map::RegisterMap;
pub use spills::{Spills, choose_spills};
