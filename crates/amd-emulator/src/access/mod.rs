//! Memory instructions. Lanes take their turns in order, and there are no caches.

mod buffer;
pub mod format;
mod image;
mod lds;
mod ray;
mod transfer;

use amd::isa::{Flags, Format, Instruction, Src, Type};

use super::error::window;
use super::{BufferDescriptor, Fault, Memory, Wave};
use transfer::Transfer;

pub(super) fn execute(
    instruction: &Instruction,
    wave: &mut Wave,
    lds: &mut [u8],
    memory: &mut Memory,
) -> Result<(), Fault> {
    match instruction.opcode.format() {
        // Cache invalidations.
        _ if instruction.srcs.is_empty() => Ok(()),
        Format::Smem => scalar_load(instruction, wave, memory),
        Format::Ds => lds::execute(instruction, wave, lds),
        Format::Mubuf | Format::Mtbuf => buffer::execute(instruction, wave, memory),
        Format::Global => global(instruction, wave, memory),
        Format::Scratch if wave.has_scratch_address != [true; 2] => Err(Fault::NoScratchAddress),
        Format::Scratch => scratch(instruction, wave),
        Format::Mimg if instruction.opcode.has(Flags::RAY) => ray::execute(instruction, wave, memory),
        Format::Mimg => image::execute(instruction, wave, memory),
        _ => Err(Fault::Unsupported),
    }
}

/// The two low bits of the address are ignored. Dwords past the end of a buffer read as zero.
fn scalar_load(instruction: &Instruction, wave: &mut Wave, memory: &Memory) -> Result<(), Fault> {
    let Instruction { defs, srcs, modifiers, .. } = instruction;
    let offset = u64::from(wave.dword(srcs[1], 0, 0)).wrapping_add_signed(modifiers.offset.into());
    let count = usize::from(instruction.def_dwords(0, wave.size));
    let (base, in_range) = if instruction.src_type(0) == Type::B64 {
        (wave.read(srcs[0], 2, 0), count)
    } else {
        let buffer = BufferDescriptor::unpack(wave.tuple(srcs[0], 0))?;
        let size = u64::from(buffer.num_records) * u64::from(buffer.stride.max(1));
        (buffer.address, (size.saturating_sub(offset & !3) / 4).min(count as u64) as usize)
    };
    let mut dwords = if in_range > 0 { memory.dwords(base.wrapping_add(offset) & !3, in_range)? } else { Vec::new() };
    dwords.resize(count, 0);
    wave.set_tuple(defs[0], 0, &dwords);
    Ok(())
}

fn global(instruction: &Instruction, wave: &mut Wave, memory: &mut Memory) -> Result<(), Fault> {
    let Instruction { srcs, modifiers, .. } = instruction;
    let transfer = Transfer::new(instruction, 2, wave.size);
    let base = wave.read(srcs[1], 2, 0).wrapping_add_signed(modifiers.offset.into());
    for lane in wave.active_lanes() {
        // Without an SGPR base, the VGPRs hold a whole address.
        let vgpr_dwords = if srcs[1] == Src::Off { 2 } else { 1 };
        let address = base.wrapping_add(wave.read(srcs[0], vgpr_dwords, lane));
        transfer.apply(wave, lane, memory.bytes_mut(address, transfer.bytes)?);
    }
    Ok(())
}

fn scratch(instruction: &Instruction, wave: &mut Wave) -> Result<(), Fault> {
    let Instruction { srcs, modifiers, .. } = instruction;
    let transfer = Transfer::new(instruction, 2, wave.size);
    let base = wave.dword(srcs[1], 0, 0).wrapping_add_signed(modifiers.offset);
    for lane in wave.active_lanes() {
        let address = base.wrapping_add(wave.dword(srcs[0], 0, lane));
        // The lane's memory is taken out of the wave while both are in use, and is put back even after a fault.
        let mut private = std::mem::take(&mut wave.scratch[lane]);
        let result = match window(&mut private, "scratch", address, transfer.bytes) {
            Ok(bytes) => {
                transfer.apply(wave, lane, bytes);
                Ok(())
            }
            Err(fault) => Err(fault),
        };
        wave.scratch[lane] = private;
        result?;
    }
    Ok(())
}
