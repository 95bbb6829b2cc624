//! Register allocation over live ranges with holes: coalesce, assign, and spill if that fails.

mod assign;
mod check;
mod coalesce;
mod live_out;
mod liveness;
mod spill;

pub use assign::Registers;
pub use live_out::{LiveOut, live_out};
pub use liveness::measure_pressure;

use source::Diagnostic;

use super::mir::{Code, File};

/// Each time a file proves too small, this share more of its registers is kept clear, for tuples and reloads.
const MARGIN: u32 = 8;

pub struct Allocation {
    pub registers: Registers,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

pub fn allocate(code: &mut Code, mut live_out: LiveOut, budget: [u16; 2]) -> Result<Allocation, Diagnostic> {
    let mut limits = budget.map(u32::from);
    let mut spilled = [0; 2];
    loop {
        let mut live = liveness::liveness(code, &live_out);
        let bundles = coalesce::coalesce(code, &mut live);
        let (file, index) = match assign::assign(code, &live, &bundles, budget) {
            Ok(registers) => {
                debug_assert_eq!(check::check(code, &registers), Ok(()));
                liveness::record_pressure(code, &live);
                return Ok(Allocation { registers, spilled_sgprs: spilled[0], spilled_vgprs: spilled[1] });
            }
            Err(File::Sgpr) => (File::Sgpr, 0),
            Err(File::Vgpr | File::WholeWave) => (File::Vgpr, 1),
        };
        limits[index] -= limits[index].div_ceil(MARGIN);
        if limits[index] == 0 {
            return Err(Diagnostic::error(
                None,
                "the shader needs more registers than gfx1100 has, even with spilling",
            ));
        }
        spilled[index] += spill::spill(code, &liveness::liveness(code, &live_out), file, limits[index]);
        code.count_uses();
        live_out = self::live_out(code)?;
    }
}
