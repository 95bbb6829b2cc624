//! Where the most registers are live, and what fewer would bring.

use intel_isa::REGISTER_COUNT;
use machine::peak::{CellWrite, LiveCell, Peak, Prospect};

use crate::liveness::{DWORDS_PER_REGISTER, Interval, Liveness};
use crate::mir::Code;
use crate::{GivenUp, Reason};

pub fn find(code: &Code) -> Option<Peak> {
    let liveness = Liveness::of(code);
    let highest = (0..code.insts.len()).rev().max_by_key(|&index| liveness.pressure[index])?;
    let mut peak = Peak { origin: code.insts[highest].origin, ..Peak::default() };
    for (vreg, info) in code.vregs.iter() {
        let registers = if info.is_scalar() { 1.0 / DWORDS_PER_REGISTER as f32 } else { 1.0 };
        for cell in liveness.cells.all(code, vreg) {
            let interval = liveness.intervals[cell];
            if interval != Interval::NEVER && interval.held_after().contains(&highest) {
                peak.live.push(LiveCell { cell, registers });
            }
        }
    }
    for inst in &code.insts {
        let copy_of = if inst.is_copy() { liveness.cells.read_by(inst, 0).next() } else { None };
        for cell in liveness.cells.written_by(inst) {
            peak.writes.push(CellWrite { cell, origin: inst.origin, copy_of });
        }
        let reads = (0..inst.sources.len()).flat_map(|source| liveness.cells.read_by(inst, source));
        peak.reads.extend(reads.map(|cell| (cell, inst.origin)));
    }
    Some(peak)
}

/// A thread has the same registers whatever it uses, so all that there is to gain is a wider thread.
pub fn prospect(lanes: u32, given_up: Option<GivenUp>) -> Prospect {
    let fixed = format!("a thread has {REGISTER_COUNT} registers whatever it uses");
    match given_up {
        Some(GivenUp { lanes: wider, reason: Reason::Spills { registers } }) => {
            let excess = registers.saturating_sub(REGISTER_COUNT as u32);
            let registers = (excess * lanes).div_ceil(wider).max(1);
            Prospect::Gain { registers, gain: format!("SIMD{wider} instead of SIMD{lanes}") }
        }
        Some(given_up) => Prospect::NoGain(format!("{fixed}, and it is {given_up}")),
        None => Prospect::NoGain(fixed),
    }
}
