//! A static estimate of a wave's time alone on a SIMD. Each instruction is counted once, whatever the branches and
//! loops around it, with round figures for memory that is in the caches.

use super::finish::{Line, RegSet};
use super::isa::{Flags, Format, Instruction, Opcode, Type, WaveSize};

const VALU_LATENCY: u32 = 5;
const TRANSCENDENTAL_LATENCY: u32 = 10;
const SALU_LATENCY: u32 = 2;
const LDS_LATENCY: u32 = 20;
const SCALAR_MEMORY_LATENCY: u32 = 30;
const VECTOR_MEMORY_LATENCY: u32 = 320;

/// For 32 lanes: the cycles before the next instruction can issue, and before this one's result can be read.
fn cost(Instruction { opcode, .. }: &Instruction) -> (u32, u32) {
    let info = opcode.info();
    match info.format {
        Format::Smem => (1, SCALAR_MEMORY_LATENCY),
        Format::Ds | Format::Ldsdir => (1, LDS_LATENCY),
        format if format.is_vmem() => (1, VECTOR_MEMORY_LATENCY),
        format if !format.is_valu() => (1, SALU_LATENCY),
        _ if info.defs.contains(&Type::F64) || info.srcs.contains(&Type::F64) => (32, 32 + VALU_LATENCY),
        _ if opcode.has(Flags::TRANSCENDENTAL) => (1, TRANSCENDENTAL_LATENCY),
        _ if matches!(opcode, Opcode::v_mul_lo_u32 | Opcode::v_mul_hi_u32 | Opcode::v_mul_hi_i32)
            || info.defs.contains(&Type::B64) =>
        {
            (4, 4 + VALU_LATENCY)
        }
        _ => (1, VALU_LATENCY),
    }
}

pub fn cycles(lines: &[Line], wave: WaveSize) -> u32 {
    let (mut now, mut in_flight) = (0, Vec::<(RegSet, u32)>::new());
    for line in lines {
        let (issue, latency) = cost(&line.instruction);
        let start = in_flight
            .iter()
            .filter(|(results, _)| results.meets(line.reads))
            .fold(now, |start, &(_, ready)| start.max(ready));
        now = start + issue * if line.instruction.opcode.format().is_valu() { wave.mask_dwords().into() } else { 1 };
        in_flight.retain(|&(_, ready)| ready > now);
        in_flight.push((line.writes, now + latency - issue));
    }
    now
}
