//! Loads, stores and atomics at byte offsets, in each memory's own addressing mode.

use ir::{Op, Value};
use machine::merge::MergedStore;

use super::Selector;
use super::analysis::Uniformity;
use super::emit::{StoredTuple, Words};
use crate::abi::{ADDRESS_HIGH, Argument};
use crate::intrinsic::{Access, Space};
use crate::isa::{Atomic, Bits, Flags, Format, Info, Isa, Modifiers, Opcode, Type, hardware_register};
use crate::mir::{File, Operand};

/// Stands for the distance to the constant data, until the assembler knows it. Like that, it needs a literal.
const UNKNOWN_DISTANCE: u32 = 0x1000;

/// The width of the offset field of an LDS access.
const SHARED_OFFSET_BITS: u32 = 16;

/// A larger addend stays in the sum: it is more likely to be negative than to fit a field.
const MAX_FOLDED_ADDEND: u64 = 0xffff;
/// No access gains from a higher alignment, in bytes.
const MAX_ALIGNMENT: u32 = 16;
/// How many of the last stores to scratch memory are searched for the same data.
const REMEMBERED_TUPLES: usize = 8;

/// A byte offset, as a part that must be computed and a constant.
#[derive(Clone, Copy, Default)]
pub struct Offset {
    pub base: Option<Value>,
    pub constant: u32,
}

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

fn data_type(dwords: u8) -> Type {
    match dwords {
        1 => Type::B32,
        2 => Type::B64,
        3 => Type::B96,
        4 => Type::B128,
        _ => unreachable!("a vector access has at most four dwords"),
    }
}

/// The plain load or store of so many dwords, or of part of one. `direction` is `LOAD` or `STORE`.
fn transfer_opcode(isa: &Isa, access: Access, direction: Flags, dwords: u8) -> Opcode {
    let flags = match access.bytes {
        1 => direction | Flags::BYTE,
        2 => direction | Flags::SHORT,
        _ => direction,
    };
    let ty = data_type(dwords);
    let is_wanted = |info: &Info| info.flags == flags && info.defs.first().or(info.srcs.last()) == Some(&ty);
    isa.find(format(access.space), is_wanted).expect("every memory has every width")
}

/// LDS has other opcodes for atomics that return nothing. Elsewhere a modifier says so.
fn atomic_opcode(isa: &Isa, space: Space, operation: Atomic, dwords: u8, returns: bool) -> Option<Opcode> {
    let ty = data_type(dwords);
    isa.find(format(space), |info| {
        let has_form = match space {
            Space::Shared => info.srcs.last() == Some(&ty) && info.defs.is_empty() != returns,
            _ => info.defs.first() == Some(&ty),
        };
        info.atomic == Some(operation) && has_form
    })
}

impl Selector<'_> {
    /// Takes constant addends out of the offset of an access, where the sum cannot wrap or the hardware's sum wraps as
    /// the IR's does. That is so in LDS, and in a buffer with the offset in a VGPR.
    pub fn split_offset(&self, instruction: Value, access: Access) -> Offset {
        let mut value = self.args(instruction)[1];
        let wraps_alike = access.space == Space::Shared
            || (access.space == Space::Buffer && self.facts[value].uniformity == Uniformity::Divergent);
        let mut constant = access.offset;
        loop {
            if let Some(rest) = self.function.scalar_constant(value) {
                return Offset { base: None, constant: constant.wrapping_add(rest as u32) };
            }
            let is_safe = wraps_alike || self.facts[value].bounds.max < u32::MAX;
            if is_safe
                && let (Op::iadd, &[base, addend]) = (self.op(value), self.args(value))
                && let Some(addend @ ..=MAX_FOLDED_ADDEND) = self.function.scalar_constant(addend)
            {
                value = base;
                constant = constant.wrapping_add(addend as u32);
            } else {
                return Offset { base: Some(value), constant };
            }
        }
    }

    /// An offset as an operand, and a constant that a field of so many bits holds.
    fn fit_offset(&mut self, offset: Offset, bits: u32) -> (Operand, i32) {
        let base = offset.base.map_or(Operand::ZERO, |base| self.get(base));
        let field = offset.constant % (1 << bits);
        let excess = offset.constant - field;
        let sum = match base {
            Operand::Const(Bits(constant)) => (constant as u32).wrapping_add(excess).into(),
            _ if excess == 0 => base,
            _ if self.is_vector(base) => self.valu(Opcode::v_add_nc_u32, [excess.into(), base]),
            _ => self.salu(Opcode::s_add_u32, &[base, excess.into()]),
        };
        (sum, field as i32)
    }

    /// In bytes, up to [`MAX_ALIGNMENT`].
    pub fn alignment(&self, offset: Offset) -> u32 {
        let mut zeros = (offset.constant | MAX_ALIGNMENT).trailing_zeros();
        if let Some(base) = offset.base {
            zeros = zeros.min(self.facts[base].bounds.trailing_zeros.into());
        }
        1 << zeros
    }

    /// The resource is a pointer or a descriptor.
    pub fn scalar_load(&mut self, resource: Value, offset: Offset, dwords: u8) -> Operand {
        use Opcode::*;
        let (by_pointer, by_descriptor) = match dwords {
            1 => (s_load_b32, s_buffer_load_b32),
            2 => (s_load_b64, s_buffer_load_b64),
            4 => (s_load_b128, s_buffer_load_b128),
            8 => (s_load_b256, s_buffer_load_b256),
            16 => (s_load_b512, s_buffer_load_b512),
            _ => unreachable!("a scalar load has a power of two of dwords"),
        };
        let opcode = if self.dwords(resource) == 2 { by_pointer } else { by_descriptor };
        let (base, offset) = self.fit_offset(offset, self.generation.memory.scalar_offset_bits);
        let base = if base == Operand::ZERO { Operand::Off } else { self.in_sgprs(base, 1) };
        let resource = self.in_sgprs(self.get(resource), self.dwords(resource));
        let result = self.temp(File::Sgpr, dwords);
        self.push(opcode, &[result], &[resource, base]).modifiers.offset = offset;
        result
    }

    /// For a source that can be an SGPR or an inline constant, but no literal.
    pub fn scalar_offset(&mut self, offset: Operand) -> Operand {
        if matches!(offset, Operand::Const(Bits(..=64))) { offset } else { self.in_sgprs(offset, 1) }
    }

    /// The scalar offset of a buffer instruction.
    pub fn buffer_offset(&mut self, offset: Operand) -> Operand {
        match offset {
            _ if self.generation.memory.has_constant_buffer_offsets => self.scalar_offset(offset),
            Operand::ZERO => Operand::NULL,
            _ => self.in_sgprs(offset, 1),
        }
    }

    /// Has a load or a store pass by the caches that other compute units do not see.
    pub fn make_coherent(&self, opcode: Opcode, modifiers: &mut Modifiers) {
        let memory = &self.generation.memory;
        if opcode.has(Flags::LOAD) {
            modifiers.glc = true;
            modifiers.dlc = memory.coherent_loads_need_dlc;
        } else {
            modifiers.glc = memory.marks_coherent_stores;
        }
    }

    pub fn set_up_scratch(&mut self) {
        let parts = [Argument::Scratch, Argument::ScratchOffset].map(|argument| self.argument(argument));
        let low = self.salu(Opcode::s_add_u32, &parts);
        let high = self.in_sgprs(ADDRESS_HIGH.into(), 1);
        self.push(Opcode::s_setreg_b32, &[], &[low]).modifiers.imm = hardware_register::FLAT_SCRATCH_LO;
        self.push(Opcode::s_setreg_b32, &[], &[high]).modifiers.imm = hardware_register::FLAT_SCRATCH_HI;
    }

    fn address(&mut self, resource: Value, space: Space, offset: Offset) -> Address {
        let bits = match space {
            Space::Shared => SHARED_OFFSET_BITS,
            Space::Buffer => self.generation.memory.buffer_offset_bits,
            Space::Global | Space::Scratch => self.generation.memory.flat_offset_bits,
        };
        let (base, offset) = self.fit_offset(offset, bits);
        let is_vector = self.is_vector(base);
        let resource = self.get(resource);
        let srcs: &[Operand] = match space {
            Space::Buffer if is_vector => &[self.in_sgprs(resource, 4), base, self.buffer_offset(Operand::ZERO)],
            Space::Buffer => &[self.in_sgprs(resource, 4), Operand::Off, self.buffer_offset(base)],
            Space::Global if !self.is_vector(resource) => &[self.in_vgprs(base, 1), self.in_sgprs(resource, 2)],
            Space::Global if base == Operand::ZERO => &[resource, Operand::Off],
            Space::Global => {
                let wide = self.collect(File::Vgpr, &[base, Operand::ZERO]);
                &[self.add_wide(File::Vgpr, resource, wide), Operand::Off]
            }
            Space::Shared => &[self.in_vgprs(base, 1)],
            Space::Scratch if is_vector => &[base, Operand::Off],
            Space::Scratch if base == Operand::ZERO => &[Operand::Off; 2],
            Space::Scratch => &[Operand::Off, self.in_sgprs(base, 1)],
        };
        let offen = space == Space::Buffer && is_vector;
        Address { srcs: srcs.into(), modifiers: Modifiers { offset, offen, ..Modifiers::default() } }
    }

    /// `offset` takes the place of that in `access`.
    pub fn vector_load(&mut self, resource: Value, access: Access, offset: Offset, dwords: u8) -> Operand {
        let result = self.temp(File::Vgpr, dwords);
        let mut address = self.address(resource, access.space, offset);
        let opcode = if self.is_unaligned_pair(access.space, offset, dwords) {
            self.use_two_addresses(&mut address);
            Opcode::ds_load_2addr_b32
        } else {
            transfer_opcode(self.isa, access, Flags::LOAD, dwords)
        };
        if access.coherent && access.space != Space::Shared {
            self.make_coherent(opcode, &mut address.modifiers);
        }
        self.push(opcode, &[result], &address.srcs).modifiers = address.modifiers;
        result
    }

    /// Only LDS needs an access to be aligned to its size.
    fn is_unaligned_pair(&self, space: Space, offset: Offset, dwords: u8) -> bool {
        space == Space::Shared && dwords == 2 && self.alignment(offset) < 8
    }

    /// Addresses two consecutive words of LDS one by one. Each offset is eight bits, and counts words.
    fn use_two_addresses(&mut self, Address { srcs, modifiers }: &mut Address) {
        if modifiers.offset >= 255 * 4 || modifiers.offset % 4 != 0 {
            srcs[0] = self.valu(Opcode::v_add_nc_u32, [(modifiers.offset as u32).into(), srcs[0]]);
            modifiers.offset = 0;
        }
        modifiers.offset /= 4;
        modifiers.offset1 = modifiers.offset as u8 + 1;
    }

    pub fn store(&mut self, value: Value, access: Access) -> Operand {
        let args = self.args(value);
        let mut offset = self.split_offset(value, access);
        let words: Words = match self.stores.take(value) {
            None => args[2..].iter().map(|&word| self.operands[word]).collect(),
            Some(MergedStore::Deferred) => return Operand::Off,
            Some(MergedStore::Last { offset: constant_offset, stores }) => {
                let data = stores.iter().flat_map(|&store| &self.args(store)[2..]);
                offset.constant = constant_offset;
                data.map(|&word| self.operands[word]).collect()
            }
        };
        let words_at_once = if access.space == Space::Shared && self.alignment(offset) < 16 { 2 } else { 4 };
        for words in words.chunks(words_at_once) {
            self.store_words(args[0], access, offset, words);
            offset.constant = offset.constant.wrapping_add(4 * words.len() as u32);
        }
        Operand::Off
    }

    /// One instruction.
    fn store_words(&mut self, resource: Value, access: Access, offset: Offset, words: &[Operand]) {
        let dwords = words.len() as u8;
        let is_private = access.space == Space::Scratch;
        let mut address = self.address(resource, access.space, offset);
        let opcode = if self.is_unaligned_pair(access.space, offset, dwords) {
            self.use_two_addresses(&mut address);
            for &word in words {
                address.srcs.push(self.in_vgprs(word, 1));
            }
            Opcode::ds_store_2addr_b32
        } else {
            address.srcs.push(if is_private { self.repeated_data(words) } else { self.data(words) });
            transfer_opcode(self.isa, access, Flags::STORE, dwords)
        };
        if access.coherent && access.space != Space::Shared {
            self.make_coherent(opcode, &mut address.modifiers);
        }
        let emit = |this: &mut Self| this.push(opcode, &[], &address.srcs).modifiers = address.modifiers;
        // Helper lanes need their own locals as much as any lane does.
        if is_private { emit(self) } else { self.without_helpers(emit) }
    }

    /// Words in consecutive VGPRs.
    pub fn data(&mut self, words: &[Operand]) -> Operand {
        if let [word] = *words { self.in_vgprs(word, 1) } else { self.collect(File::Vgpr, words) }
    }

    /// Likewise, but uses a recent tuple again, since a table is often filled from a few vectors.
    fn repeated_data(&mut self, words: &[Operand]) -> Operand {
        let mut recent = self.recent.tuples.iter().rev().take(REMEMBERED_TUPLES);
        if let Some(known) = recent.find(|known| *known.words == *words) {
            return known.tuple;
        }
        let tuple = self.data(words);
        self.recent.tuples.push(StoredTuple { words: words.into(), tuple });
        tuple
    }

    pub fn atomic(&mut self, value: Value, access: Access, operation: Atomic) -> Option<Operand> {
        let args = self.args(value);
        let dwords = self.dwords(value);
        let is_shared = access.space == Space::Shared;
        // LDS has no exchange that returns nothing.
        let returns = self.facts[value].uses > 0 || (is_shared && operation == Atomic::Swap);
        let opcode = atomic_opcode(self.isa, access.space, operation, dwords, returns)?;

        let Address { mut srcs, mut modifiers } = self.address(args[0], access.space, self.split_offset(value, access));
        modifiers.glc = returns && !is_shared;
        let words: Words = args[2..].iter().map(|&word| self.get(word)).collect();
        let mut result = self.temp(File::Vgpr, dwords);
        match access.space {
            // The two values of a compare-and-swap are two sources here, and one elsewhere.
            Space::Shared => {
                for words in words.chunks(dwords.into()) {
                    srcs.push(self.data(words));
                }
                if opcode.has(Flags::COMPARAND_FIRST) {
                    srcs.swap(1, 2);
                }
            }
            // The old value replaces the data.
            Space::Buffer if returns => {
                let data = self.collect_afresh(File::Vgpr, &words);
                srcs.push(data);
                result = data.slice(0, dwords);
            }
            _ => srcs.push(self.data(&words)),
        }
        let def = returns.then_some(result);
        self.without_helpers(|this| this.push(opcode, def.as_slice(), &srcs).modifiers = modifiers);
        Some(result)
    }

    pub fn ordered_count(&mut self, turn: Value, count: Value, control: u16) -> Operand {
        let count = self.in_vgprs(self.get(count), 1);
        let earlier = self.temp(File::Vgpr, 1);
        self.set_m0(turn);
        self.push(Opcode::ds_ordered_count, &[earlier], &[count]).modifiers.offset = control.into();
        earlier
    }

    pub fn constant_data_address(&mut self) -> Operand {
        let here = self.salu(Opcode::s_getpc_b64, &[]);
        self.add_wide(File::Sgpr, here, UNKNOWN_DISTANCE.into())
    }
}
