//! Loads, stores and atomics at byte offsets, in each memory's own addressing mode.

use ir::{Op, Value};

use super::Selector;
use super::emit::Words;
use crate::analysis::Class;
use crate::intrinsic::{Access, Space};
use crate::isa::{Atomic, Bits, Flags, Format, Info, Modifiers, Opcode, Type};
use crate::mir::{File, Operand};

/// Stands for the distance to the constant data, until the assembler knows it. Like that, it needs a literal.
const UNKNOWN_DISTANCE: u32 = 0x1000;

/// The leading sources and the modifiers of a vector memory instruction.
struct Address {
    srcs: Words,
    modifiers: Modifiers,
}

fn format(space: Space) -> Format {
    match space {
        Space::Buffer => Format::Mubuf,
        Space::Global => Format::Global,
        Space::Shared => Format::Ds,
        Space::Scratch => Format::Scratch,
    }
}

const TUPLES: [Type; 4] = [Type::B32, Type::B64, Type::B96, Type::B128];

fn transfer(access: Access, direction: Flags, dwords: u8) -> Opcode {
    let flags = direction | [Flags::BYTE, Flags::SHORT, Flags::empty()][usize::from(access.bytes / 2)];
    let data = |info: &Info| *info.defs.first().or(info.srcs.last()).unwrap_or(&Type::Varies);
    let wanted = |info: &Info| info.flags == flags && data(info) == TUPLES[usize::from(dwords) - 1];
    Opcode::find(format(access.space), wanted).expect("every memory has every width")
}

impl Selector<'_> {
    /// The offset of an access as what must be computed, and a constant. The hardware's sum wraps as the IR's does
    /// only in LDS, and in a buffer with the offset in a VGPR.
    pub fn split_offset(&self, instruction: Value, access: Access) -> (Option<Value>, u32) {
        let mut value = self.args(instruction)[1];
        let wraps = access.space == Space::Shared
            || (access.space == Space::Buffer && self.facts[value].class == Class::Divergent);
        let mut offset = access.offset;
        loop {
            if let Some(constant) = self.function.scalar_constant(value) {
                return (None, offset.wrapping_add(constant as u32));
            }
            let is_safe = wraps || self.facts[value].known.max < u32::MAX;
            match *self.args(value) {
                [base, addend]
                    if self.op(value) == Op::iadd
                        && is_safe
                        && let Some(constant @ ..0x10000) = self.function.scalar_constant(addend) =>
                {
                    value = base;
                    offset = offset.wrapping_add(constant as u32);
                }
                _ => return (Some(value), offset),
            }
        }
    }

    /// Leaves in the offset only what a field of so many bits holds.
    fn fit_offset(&mut self, base: Option<Value>, offset: u32, bits: u32) -> (Operand, i32) {
        let base = base.map_or(Operand::ZERO, |base| self.get(base));
        let excess = offset >> bits << bits;
        let sum = match base {
            Operand::Const(Bits(constant)) => (constant as u32).wrapping_add(excess).into(),
            _ if excess == 0 => base,
            _ if self.is_vector(base) => self.valu(Opcode::v_add_nc_u32, [excess.into(), base]),
            _ => self.salu(Opcode::s_add_u32, &[base, excess.into()]),
        };
        (sum, (offset - excess) as i32)
    }

    /// The resource is a pointer or a descriptor.
    pub fn scalar_load(&mut self, resource: Value, base: Option<Value>, offset: u32, dwords: u8) -> Operand {
        use Opcode::*;
        let opcodes = match self.dwords(resource) {
            2 => [s_load_b32, s_load_b64, s_load_b128, s_load_b256, s_load_b512],
            _ => [s_buffer_load_b32, s_buffer_load_b64, s_buffer_load_b128, s_buffer_load_b256, s_buffer_load_b512],
        };
        let (base, offset) = self.fit_offset(base, offset, 20);
        let base = if base == Operand::ZERO { Operand::Off } else { self.in_sgprs(base, 1) };
        let resource = self.in_sgprs(self.get(resource), self.dwords(resource));
        let result = self.temp(File::Sgpr, dwords);
        self.push(opcodes[dwords.ilog2() as usize], &[result], &[resource, base]).modifiers.offset = offset;
        result
    }

    /// The offset SGPR of a buffer instruction, which can be an inline constant but no literal.
    pub fn scalar_offset(&mut self, offset: Operand) -> Operand {
        if matches!(offset, Operand::Const(Bits(..=64))) { offset } else { self.in_sgprs(offset, 1) }
    }

    fn address(&mut self, resource: Value, base: Option<Value>, access: Access) -> Address {
        let (base, offset) = self.fit_offset(base, access.offset, if access.space == Space::Shared { 16 } else { 12 });
        let is_vector = self.is_vector(base);
        let pointer = self.get(resource);
        let srcs: &[Operand] = match access.space {
            Space::Buffer if is_vector => &[self.in_sgprs(pointer, 4), base, Operand::ZERO],
            Space::Buffer => &[self.in_sgprs(pointer, 4), Operand::Off, self.scalar_offset(base)],
            Space::Global if !self.is_vector(pointer) => &[self.in_vgprs(base, 1), self.in_sgprs(pointer, 2)],
            Space::Global if base == Operand::ZERO => &[pointer, Operand::Off],
            Space::Global => {
                let wide = self.collect(File::Vgpr, &[base, Operand::ZERO]);
                &[self.add_wide(false, false, pointer, wide), Operand::Off]
            }
            Space::Shared => &[self.in_vgprs(base, 1)],
            Space::Scratch if is_vector => &[base, Operand::Off],
            Space::Scratch if base == Operand::ZERO => &[Operand::Off; 2],
            Space::Scratch => &[Operand::Off, self.in_sgprs(base, 1)],
        };
        let offen = access.space == Space::Buffer && is_vector;
        Address { srcs: srcs.into(), modifiers: Modifiers { offset, offen, ..Modifiers::default() } }
    }

    pub fn vector_load(&mut self, resource: Value, base: Option<Value>, access: Access, dwords: u8) -> Operand {
        let result = self.temp(File::Vgpr, dwords);
        let mut opcode = transfer(access, Flags::LOAD, dwords);
        let Address { mut srcs, mut modifiers } = self.address(resource, base, access);
        modifiers.glc = access.coherent && access.space != Space::Shared;
        if access.space == Space::Shared && dwords == 2 && self.alignment(base, access.offset) < 8 {
            opcode = Opcode::ds_load_2addr_b32;
            self.use_two_addresses(&mut srcs[0], &mut modifiers);
        }
        self.push(opcode, &[result], &srcs).modifiers = modifiers;
        result
    }

    fn alignment(&self, base: Option<Value>, offset: u32) -> u32 {
        1 << base.map_or(4, |base| self.facts[base].known.trailing_zeros.into()).min(offset.trailing_zeros()).min(4)
    }

    /// Two words of LDS that are not aligned as a pair. Each offset is eight bits, and counts words.
    fn use_two_addresses(&mut self, address: &mut Operand, modifiers: &mut Modifiers) {
        if modifiers.offset >= 255 * 4 || modifiers.offset % 4 != 0 {
            *address =
                self.valu(Opcode::v_add_nc_u32, [(std::mem::take(&mut modifiers.offset) as u32).into(), *address]);
        }
        modifiers.offset /= 4;
        modifiers.offset1 = modifiers.offset as u8 + 1;
    }

    pub fn store(&mut self, value: Value, access: Access) -> Operand {
        let args = self.args(value);
        let (base, offset) = self.split_offset(value, access);
        let (offset, words) = self.stores.take(value).unwrap_or_else(|| (offset, args[2..].into()));
        let words: Words = words.iter().map(|&word| self.operands[word]).collect();
        let is_split = access.space == Space::Shared && self.alignment(base, offset) < 16;
        for (words, offset) in words.chunks(if is_split { 2 } else { 4 }).zip((offset..).step_by(8)) {
            let access = Access { offset, ..access };
            let dwords = words.len() as u8;
            let Address { mut srcs, mut modifiers } = self.address(args[0], base, access);
            let opcode = if is_split && dwords == 2 && self.alignment(base, offset) < 8 {
                self.use_two_addresses(&mut srcs[0], &mut modifiers);
                srcs.extend(words.iter().map(|&word| self.in_vgprs(word, 1)));
                Opcode::ds_store_2addr_b32
            } else {
                srcs.push(if access.space == Space::Scratch { self.repeated_data(words) } else { self.data(words) });
                transfer(access, Flags::STORE, dwords)
            };
            let emit = |this: &mut Self| this.push(opcode, &[], &srcs).modifiers = modifiers;
            if access.space == Space::Scratch { emit(self) } else { self.without_helpers(emit) }
        }
        Operand::Off
    }

    pub fn data(&mut self, words: &[Operand]) -> Operand {
        if let [word] = *words { self.in_vgprs(word, 1) } else { self.collect(File::Vgpr, words) }
    }

    /// A table is often filled from a few vectors.
    fn repeated_data(&mut self, words: &[Operand]) -> Operand {
        let known = self.recent.tuples.iter().rev().take(8).find(|known| *known.0 == *words).map(|known| known.1);
        known.unwrap_or_else(|| {
            let tuple = self.data(words);
            self.recent.tuples.push((words.into(), tuple));
            tuple
        })
    }

    pub fn atomic(&mut self, value: Value, access: Access, operation: Atomic) -> Option<Operand> {
        let args = self.args(value);
        let dwords = self.dwords(value);
        let is_used = self.facts[value].uses > 0;
        let (base, offset) = self.split_offset(value, access);
        let Address { mut srcs, mut modifiers } = self.address(args[0], base, Access { offset, ..access });
        let words: Words = args[2..].iter().map(|&word| self.get(word)).collect();
        let is_shared = access.space == Space::Shared;
        let returns = is_used || (is_shared && operation == Atomic::Swap);
        let opcode = Opcode::find(format(access.space), |info| {
            let width = if is_shared { info.srcs.last() } else { info.defs.first() };
            info.atomic == Some(operation)
                && width == TUPLES.get(usize::from(dwords) - 1)
                && (!is_shared || info.defs.is_empty() != returns)
        })?;
        let mut result = self.temp(File::Vgpr, dwords);
        match access.space {
            Space::Shared => srcs.extend(words.chunks(dwords.into()).map(|words| self.data(words))),
            Space::Buffer if returns => {
                result = self.collect_afresh(File::Vgpr, &words);
                srcs.push(result);
            }
            _ => srcs.push(self.data(&words)),
        }
        result = result.slice(0, dwords);
        modifiers.glc = returns && !is_shared;
        self.without_helpers(|this| this.push(opcode, &[result][..returns.into()], &srcs).modifiers = modifiers);
        Some(result)
    }

    pub fn constant_data_address(&mut self) -> Operand {
        let here = self.salu(Opcode::s_getpc_b64, &[]);
        self.add_wide(true, false, here, UNKNOWN_DISTANCE.into())
    }
}
