//! How long instructions take, in round figures, with memory that is in the caches.

use crate::isa::{Flags, Format, Opcode, Type, WaveSize};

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

impl Timing {
    pub fn of(opcode: Opcode, wave: WaveSize) -> Self {
        let latency = match opcode.format() {
            format if format.is_valu() => return Self::of_valu(opcode, wave),
            format if format.is_vmem() => VECTOR_MEMORY_LATENCY,
            Format::Smem => SCALAR_MEMORY_LATENCY,
            Format::Ds | Format::Ldsdir => LDS_LATENCY,
            _ if opcode.info().defs.first() == Some(&Type::F32) => SCALAR_FLOAT_LATENCY,
            _ => SALU_LATENCY,
        };
        Self { issue: 1, latency }
    }

    fn of_valu(opcode: Opcode, wave: WaveSize) -> Self {
        let def = opcode.info().defs.first();
        let src = opcode.info().srcs.first();
        let slow = |issue| Self { issue, latency: issue + VALU_LATENCY };
        let half = if def == Some(&Type::F64) || src == Some(&Type::F64) {
            slow(32)
        } else if opcode.has(Flags::MATRIX) {
            // The work is the same for either size of wave.
            return slow(32);
        } else if def == Some(&Type::B64) || opcode.has(Flags::QUARTER_RATE) {
            slow(4)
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
}
