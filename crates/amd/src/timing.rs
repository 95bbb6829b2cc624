//! How long instructions take, in round figures, with memory that is in the caches.

use super::isa::{Flags, Format, Opcode, Type, WaveSize};

const VALU_LATENCY: u32 = 5;
const TRANSCENDENTAL_LATENCY: u32 = 10;
const SALU_LATENCY: u32 = 2;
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
        let info = opcode.info();
        let (issue, latency) = match (info.format, info.defs.first(), info.srcs.first()) {
            (Format::Smem, ..) => (1, SCALAR_MEMORY_LATENCY),
            (Format::Ds | Format::Ldsdir, ..) => (1, LDS_LATENCY),
            (format, ..) if format.is_vmem() => (1, VECTOR_MEMORY_LATENCY),
            (format, ..) if !format.is_valu() => (1, SALU_LATENCY),
            (_, Some(Type::F64), _) | (.., Some(Type::F64)) => (32, 32 + VALU_LATENCY),
            (_, Some(Type::B64), _) => (4, 4 + VALU_LATENCY),
            _ if matches!(opcode, Opcode::v_mul_lo_u32 | Opcode::v_mul_hi_u32 | Opcode::v_mul_hi_i32) => {
                (4, 4 + VALU_LATENCY)
            }
            _ if opcode.has(Flags::TRANSCENDENTAL) => (1, TRANSCENDENTAL_LATENCY),
            _ => (1, VALU_LATENCY),
        };
        // The VALU takes the halves of a wave64 in turn.
        let second_half = if info.format.is_valu() && wave == WaveSize::Wave64 { issue } else { 0 };
        Self { issue: issue + second_half, latency: latency + second_half }
    }
}
