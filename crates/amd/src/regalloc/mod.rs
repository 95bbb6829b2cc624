//! Register allocation over live ranges with holes. Needs [`Code::uses`] and the [`LiveOut`], and leaves a register for
//! each unit that is live anywhere. The code changes only by spilling: moves that became idle are dropped later.
//!
//! 1. `liveness` turns the live-out sets into ranges.
//! 2. `coalesce` joins the two ends of moves into bundles, each of which will have one run of registers.
//! 3. `assign` finds those registers. If it cannot, `spill` lowers the pressure and all begins again.
//! 4. `check` proves the result, in builds with debug assertions.

mod assign;
mod check;
mod coalesce;
mod live_out;
mod liveness;
mod pressure;
mod spill;

pub use assign::Registers;
pub use live_out::{LiveOut, live_out};
pub use pressure::measure_pressure;

use source::Diagnostic;

use crate::mir::{Code, File};
use crate::reg_counts::RegCounts;

/// Each time a file proves too small, the pressure allowed in it falls by one part in this many. That makes room for
/// the gaps between tuples, and for reloads.
const MARGIN: u32 = 8;

pub struct Allocation {
    pub registers: Registers,
    pub spilled: RegCounts<u32>,
}

pub fn allocate(code: &mut Code, mut live_out: LiveOut, budget: RegCounts) -> Result<Allocation, Diagnostic> {
    let mut limits = budget.map(u32::from);
    let mut spilled = RegCounts::default();
    loop {
        let mut live = liveness::liveness(code, &live_out);
        let bundles = coalesce::coalesce(code, &mut live);
        let file = match assign::assign(code, &live, &bundles, budget) {
            Ok(registers) => {
                debug_assert_eq!(check::check(code, &registers), Ok(()));
                pressure::record_pressure(code, &live);
                return Ok(Allocation { registers, spilled });
            }
            Err(File::Sgpr) => File::Sgpr,
            Err(File::Vgpr | File::WholeWave) => File::Vgpr,
        };

        let limit = &mut limits[file];
        *limit -= limit.div_ceil(MARGIN);
        if *limit == 0 {
            let message = "the shader needs more registers than gfx1100 has, even with spilling";
            return Err(Diagnostic::error(None, message));
        }
        // Coalescing has merged the ranges, and spilling needs each tuple's own.
        let live = liveness::liveness(code, &live_out);
        spilled[file] += spill::spill(code, &live, file, *limit);
        code.count_uses();
        live_out = self::live_out(code)?;
    }
}
