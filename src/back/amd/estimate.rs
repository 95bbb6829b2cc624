//! A static estimate of a wave's time alone on a SIMD. Each instruction is counted once, whatever the branches and
//! loops around it.

use super::finish::{Line, RegSet};
use super::isa::WaveSize;
use super::timing::Timing;

pub fn cycles(lines: &[Line], wave: WaveSize) -> u32 {
    let (mut now, mut ready) = (0, [0; RegSet::SIZE]);
    for line in lines {
        let Timing { issue, latency } = Timing::of(line.instruction.opcode, wave);
        line.reads.for_each(|register| now = ready[register].max(now));
        line.writes.for_each(|register| ready[register] = now + latency);
        now += issue;
    }
    now
}
