//! Register allocation over live ranges with holes. Needs [`Code::uses`] and the [`LiveOut`], and leaves a register for
//! each unit that is live anywhere. The code changes only by spilling: moves that became idle are dropped later.
//!
//! `machine::regalloc` has the steps that are not AMD's own: live ranges, coalescing, the choice of what to spill, and the
//! proof of the result, which is made in builds with debug assertions.

mod assign;
mod check;
mod pressure;
mod spill;

pub use assign::Registers;
pub use pressure::measure_pressure;

use machine::regalloc::{LiveOut, coalesce, live_out, liveness};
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

impl Allocation {
    /// One more than the number of the highest VGPR.
    pub fn vgpr_extent(&self) -> u16 {
        let vgprs = self.registers.values().flatten().filter(|reg| reg.is_vgpr());
        vgprs.map(|reg| reg.index() + 1).max().unwrap_or(0)
    }
}

pub fn allocate(code: &mut Code, mut live_out: LiveOut, budget: RegCounts) -> Result<Allocation, Diagnostic> {
    let mut limits = budget.map(u32::from);
    let mut spilled = RegCounts::default();
    loop {
        let mut live = liveness(&code.graph(), &live_out);
        let bundles = coalesce(&code.graph(), &mut live);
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
            let chip = code.generation.chip.name;
            let message = format!("the shader needs more registers than {chip} has, even with spilling");
            return Err(Diagnostic::error(None, message));
        }
        // Coalescing has merged the ranges, and spilling needs each tuple's own.
        let live = liveness(&code.graph(), &live_out);
        spilled[file] += spill::spill(code, &live, file, *limit);
        code.count_uses();
        live_out = self::live_out(&code.graph())?;
    }
}
