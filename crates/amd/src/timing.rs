//! How long instructions take, in round figures, with memory that is in the caches.

use crate::isa::{Flags, Format, Info, Opcode, Type, WaveSize};

const VALU_LATENCY: u32 = 5;
const TRANSCENDENTAL_LATENCY: u32 = 10;
const SALU_LATENCY: u32 = 2;
const SCALAR_FLOAT_LATENCY: u32 = 4;
const LDS_LATENCY: u32 = 20;
const SCALAR_MEMORY_LATENCY: u32 = 30;
const VECTOR_MEMORY_LATENCY: u32 = 320;

/// Cycles from when an instruction issues.
#[derive(Clone, Copy)]
pub struct Timing {
    /// Until the next can issue.
    pub issue: u32,
    /// Until its result can be read.
    pub latency: u32,
}

/// For each opcode: its issue and its latency in wave32, and then in wave64.
static CYCLES: [[[u16; 2]; 2]; Opcode::ALL.len()] = {
    let mut table = [[[0; 2]; 2]; _];
    let mut index = 0;
    while index < table.len() {
        let narrow = Timing::work_out(Opcode::ALL[index], WaveSize::Wave32);
        let wide = Timing::work_out(Opcode::ALL[index], WaveSize::Wave64);
        table[index] = [[narrow.issue as u16, narrow.latency as u16], [wide.issue as u16, wide.latency as u16]];
        index += 1;
    }
    table
};

impl Timing {
    #[inline]
    pub fn of(opcode: Opcode, wave: WaveSize) -> Self {
        let [issue, latency] = CYCLES[opcode as usize][wave as usize];
        Self { issue: issue.into(), latency: latency.into() }
    }

    const fn work_out(opcode: Opcode, wave: WaveSize) -> Self {
        let latency = match opcode.format() {
            format if format.is_valu() => return Self::of_valu(opcode, wave),
            format if format.is_vmem() => VECTOR_MEMORY_LATENCY,
            Format::Smem => SCALAR_MEMORY_LATENCY,
            Format::Ds | Format::Ldsdir => LDS_LATENCY,
            _ if matches!(opcode.info().defs, [Type::F32, ..]) => SCALAR_FLOAT_LATENCY,
            _ => SALU_LATENCY,
        };
        Self { issue: 1, latency }
    }

    const fn of_valu(opcode: Opcode, wave: WaveSize) -> Self {
        let Info { defs, srcs, .. } = opcode.info();
        let half = if matches!(defs, [Type::F64, ..]) || matches!(srcs, [Type::F64, ..]) {
            Self::slow(32)
        } else if opcode.has(Flags::MATRIX) {
            // The work is the same for either size of wave.
            return Self::slow(32);
        } else if matches!(defs, [Type::B64, ..]) || opcode.has(Flags::QUARTER_RATE) {
            Self::slow(4)
        } else if opcode.has(Flags::TRANSCENDENTAL) {
            Self { issue: 1, latency: TRANSCENDENTAL_LATENCY }
        } else {
            Self { issue: 1, latency: VALU_LATENCY }
        };
        match wave {
            WaveSize::Wave32 => half,
            // The VALU takes the halves of the wave in turn.
            WaveSize::Wave64 => Self { issue: 2 * half.issue, latency: half.issue + half.latency },
        }
    }

    const fn slow(issue: u32) -> Self {
        Self { issue, latency: issue + VALU_LATENCY }
    }
}
