//! DS instructions: LDS, and the permutations that borrow its crossbar.

use amd::isa::{Flags, Instruction, Opcode, Src};

use super::transfer::Transfer;
use crate::error::window;
use crate::{Fault, Wave};

pub fn execute(instruction: &Instruction, wave: &mut Wave, lds: &mut [u8]) -> Result<(), Fault> {
    if instruction.opcode.has(Flags::CROSS_LANE) {
        return permute(instruction, wave);
    }
    let parts = parts(instruction, wave);
    for lane in wave.active_lanes() {
        let base = wave.dword(instruction.srcs[0], 0, lane);
        for (offset, transfer) in &parts {
            transfer.apply(wave, lane, window(lds, "LDS", base.wrapping_add(*offset), transfer.bytes)?);
        }
    }
    Ok(())
}

/// The one or two accesses that each lane makes, with their byte offsets.
fn parts(instruction: &Instruction, wave: &Wave) -> Vec<(u32, Transfer)> {
    let Instruction { opcode, srcs, modifiers, .. } = instruction;
    let mut first = Transfer::new(instruction, 1, wave.size);
    if !opcode.has(Flags::TWO_ADDRESSES) {
        return vec![(modifiers.offset as u32, first)];
    }
    if opcode.has(Flags::LOAD) {
        first.bytes /= 2;
    }
    let mut second = first;
    second.def = first.def.map(|def| def.offset(first.bytes as u16 / 4));
    second.data = srcs.get(2).copied().unwrap_or(Src::Off);
    let unit = first.bytes as u32 * if opcode.has(Flags::STRIDE64) { 64 } else { 1 };
    vec![(modifiers.offset as u32 * unit, first), (u32::from(modifiers.offset1) * unit, second)]
}

/// An inactive lane supplies zero.
fn permute(Instruction { opcode, defs, srcs, modifiers }: &Instruction, wave: &mut Wave) -> Result<(), Fault> {
    let data_src = srcs[srcs.len() - 1];
    let data = |lane| if wave.is_active(lane) { wave.dword(data_src, 0, lane) } else { 0 };
    let reach = wave.model.permuted_lanes.min(wave.size.lanes());
    let addressed = |lane: usize| {
        let address = wave.dword(srcs[0], 0, lane).wrapping_add_signed(modifiers.offset);
        lane / reach * reach + address as usize / 4 % reach
    };
    let mut results = [0; 64];
    for lane in wave.active_lanes() {
        match opcode {
            Opcode::ds_permute_b32 => results[addressed(lane)] = data(lane),
            Opcode::ds_bpermute_b32 => results[lane] = data(addressed(lane)),
            _ => results[lane] = data(swizzled(modifiers.offset as usize, lane).ok_or(Fault::Unsupported)?),
        }
    }
    for lane in wave.active_lanes() {
        wave.set(defs[0], lane, results[lane]);
    }
    Ok(())
}

/// The bit-mask and quad modes of `ds_swizzle_b32`. The rotate and FFT modes are not modelled.
fn swizzled(pattern: usize, lane: usize) -> Option<usize> {
    match pattern {
        ..0x8000 => {
            let [and, or, xor] = [0, 5, 10].map(|shift| pattern >> shift & 31);
            Some((lane & 32) | ((lane & and | or) ^ xor))
        }
        0x8000..0xc000 => {
            let in_quad = pattern >> (lane % 4 * 2) & 3;
            Some((lane & !3) | in_quad)
        }
        _ => None,
    }
}
