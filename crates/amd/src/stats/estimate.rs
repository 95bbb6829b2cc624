//! Static estimates of a wave's time alone on a SIMD. Both sides of every branch are counted.

use crate::finish::{Line, RegSet};
use crate::isa::WaveSize;
use crate::timing::Timing;

/// JavaScript's numbers hold whole numbers up to here.
const MAX_COST: u64 = (1 << 53) - 1;

pub struct Estimate {
    /// With each instruction counted once.
    pub cycles: u32,
    /// With each instruction counted as often as the loops around it run.
    pub cost: u64,
}

/// The last write of a register.
#[derive(Clone, Copy, Default)]
struct Write {
    ready_at: u32,
    runs: f32,
}

pub fn estimate(lines: &[Line], wave: WaveSize) -> Estimate {
    let mut writes = [Write::default(); RegSet::SIZE];
    let mut now = 0;
    let mut cost = 0.0;
    for line in lines {
        let Timing { issue, latency } = Timing::of(line.instruction.opcode, wave);
        line.reads.for_each_index(|register| {
            let write = writes[register];
            if write.ready_at > now {
                // A load from before a loop holds up only the first trip.
                cost += f64::from(write.ready_at - now) * f64::from(write.runs.min(line.runs));
                now = write.ready_at;
            }
        });
        line.writes.for_each_index(|register| writes[register] = Write { ready_at: now + latency, runs: line.runs });
        now += issue;
        cost += f64::from(issue) * f64::from(line.runs);
    }
    Estimate { cycles: now, cost: (cost as u64).min(MAX_COST) }
}
