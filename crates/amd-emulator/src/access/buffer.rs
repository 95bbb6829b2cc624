//! MUBUF and MTBUF: accesses through a buffer descriptor.

use amd::isa::{BufferFormat, Flags, Format, Instruction};

use super::format;
use super::transfer::{Transfer, read_le, write_le};
use crate::{BufferDescriptor, Fault, Memory, RangeCheck, Select, Swizzle, Wave};

pub fn execute(instruction: &Instruction, wave: &mut Wave, memory: &mut Memory) -> Result<(), Fault> {
    let mut buffer = BufferDescriptor::unpack(wave.tuple(instruction.srcs[0], 0))?;
    if instruction.opcode.format() == Format::Mtbuf {
        buffer.format = BufferFormat::from_code(instruction.modifiers.format);
        buffer.selects = Select::IDENTITY;
    }
    let transfer = Transfer::new(instruction, 3, wave.size);
    for lane in wave.active_lanes() {
        let place = Place::new(instruction, &buffer, wave, lane);
        if instruction.opcode.has(Flags::FORMATTED) {
            formatted(&place, &transfer, wave, lane, memory)?;
        } else {
            unformatted(&place, &transfer, wave, lane, memory)?;
        }
    }
    Ok(())
}

/// Gathers the bytes that are in range, applies the access to that copy, and puts it back.
fn unformatted(
    place: &Place,
    transfer: &Transfer,
    wave: &mut Wave,
    lane: usize,
    memory: &mut Memory,
) -> Result<(), Fault> {
    // Each dword has its own range check and its own place in a swizzled buffer, but an atomic is one piece.
    let piece = if transfer.is_atomic() { transfer.bytes } else { transfer.bytes.min(4) };
    let addresses = (0..).step_by(piece).map(|skip| place.address(skip, piece));
    let mut staged = [0; 16];
    let staged = &mut staged[..transfer.bytes];
    for (address, bytes) in addresses.clone().zip(staged.chunks_mut(piece)) {
        if let Some(address) = address {
            bytes.copy_from_slice(memory.bytes(address, piece)?);
        }
    }
    transfer.apply(wave, lane, staged);
    for (address, bytes) in addresses.zip(staged.chunks(piece)) {
        if let Some(address) = address {
            memory.bytes_mut(address, piece)?.copy_from_slice(bytes);
        }
    }
    Ok(())
}

fn formatted(
    place: &Place,
    transfer: &Transfer,
    wave: &mut Wave,
    lane: usize,
    memory: &mut Memory,
) -> Result<(), Fault> {
    let element = place.buffer.format.ok_or(Fault::BadDescriptor)?;
    let bytes = match place.address(0, element.bytes()) {
        Some(address) => Some(memory.bytes_mut(address, element.bytes())?),
        None => None,
    };
    let channels = transfer.bytes / 4;
    if let Some(def) = transfer.def {
        let texel = bytes.map_or([0; 4], |bytes| format::unpack(element, read_le(bytes)));
        let selected = place.buffer.selects.map(|select| select.apply(texel, format::one(element)));
        wave.set_tuple(def, lane, &selected[..channels]);
    } else if let Some(bytes) = bytes {
        let mut texel = [0; 4];
        for (channel, word) in texel[..channels].iter_mut().enumerate() {
            *word = wave.dword(transfer.data, channel, lane);
        }
        write_le(bytes, format::pack(element, texel));
    }
    Ok(())
}

/// Where one lane points in a buffer.
struct Place<'a> {
    buffer: &'a BufferDescriptor,
    index: u64,
    offset: u64,
    scalar_offset: u64,
}

impl<'a> Place<'a> {
    fn new(
        Instruction { srcs, modifiers, .. }: &Instruction,
        buffer: &'a BufferDescriptor,
        wave: &Wave,
        lane: usize,
    ) -> Self {
        let index = if modifiers.idxen { wave.dword(srcs[1], 0, lane) } else { 0 };
        // The offset's VGPR follows the index's, if there is one.
        let offset_dword = if modifiers.idxen { 1 } else { 0 };
        let offset = if modifiers.offen { wave.dword(srcs[1], offset_dword, lane) } else { 0 };
        Self {
            buffer,
            index: index.wrapping_add(if buffer.add_tid { lane as u32 } else { 0 }).into(),
            offset: offset.wrapping_add_signed(modifiers.offset).into(),
            scalar_offset: wave.dword(srcs[2], 0, 0).into(),
        }
    }

    /// The address of `length` bytes that are `skip` further on, unless they are out of range.
    fn address(&self, skip: u64, length: usize) -> Option<u64> {
        let stride = u64::from(self.buffer.stride);
        let offset = self.offset + skip;
        let within = match self.buffer.swizzle {
            None => self.index * stride + offset,
            Some(Swizzle { element_bytes, index_stride }) => {
                let element = u64::from(element_bytes);
                let group = u64::from(index_stride);
                let row = self.index / group * stride + offset / element * element;
                row * group + self.index % group * element + offset % element
            }
        };
        self.is_in_range(offset + length as u64).then_some(self.buffer.address + self.scalar_offset + within)
    }

    fn is_in_range(&self, end: u64) -> bool {
        let stride = u64::from(self.buffer.stride);
        let records = u64::from(self.buffer.num_records);
        match self.buffer.range_check {
            RangeCheck::Raw if self.buffer.swizzle.is_none() || stride == 0 => self.scalar_offset + end <= records,
            RangeCheck::Raw | RangeCheck::IndexAndOffset => self.index < records && end <= stride,
            RangeCheck::Index => self.index < records,
            RangeCheck::Disabled => records != 0,
        }
    }
}
