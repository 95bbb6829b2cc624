//! The bytes of the registers that an instruction reads and writes.

use arrayvec::ArrayVec;
use intel_isa::{Instruction, Opcode, Place, PredicateControl, REGISTER_BYTES, REGISTER_COUNT, Region, Register};

use crate::thread::{address_of, flag_position, register_in_row};

/// Three sources of two registers each, a flag, an accumulator and `a0`.
const MAX_PARTS: usize = 9;

#[derive(Clone, Default)]
pub(crate) struct Footprint {
    /// A bit for each general register that counts as a whole: those of a message, or that an address leads to.
    whole: u128,
    /// The row of another register, and a bit for each of its bytes.
    parts: ArrayVec<(u8, u32), MAX_PARTS>,
    /// A bit for each row that is touched, modulo 128. Most pairs of footprints can be told apart by this alone.
    rows: u128,
}

impl Footprint {
    pub fn add_registers(&mut self, first: usize, count: usize) {
        for number in first..REGISTER_COUNT.min(first + count) {
            self.whole |= 1 << number;
        }
        self.rows |= self.whole;
    }

    /// They must lie in one register.
    fn add_bytes(&mut self, address: usize, count: usize) {
        let row = address / REGISTER_BYTES;
        // Only the registers up to the flags have dependencies.
        if address >= address_of(Register::ChannelEnable) {
            return;
        }
        let bytes = u32::MAX >> (REGISTER_BYTES - count) << (address % REGISTER_BYTES);
        match self.parts.iter_mut().find(|part| usize::from(part.0) == row) {
            Some(part) => part.1 |= bytes,
            None => self.parts.push((row as u8, bytes)),
        }
        self.rows |= 1 << (row % REGISTER_COUNT);
    }

    fn add_operand(&mut self, place: Place, region: Region, bytes: usize, exec_size: u8) {
        match place {
            Place::Direct { register: Register::Null, .. } | Place::Immediate(_) | Place::Indirect { .. } => {}
            Place::Direct { register, offset } => {
                for channel in 0..exec_size.into() {
                    self.add_bytes(address_of(register) + usize::from(offset) + region.element(channel) * bytes, bytes);
                }
            }
        }
    }

    /// The words of `a0` that an indirect operand takes its addresses from.
    fn add_addresses(&mut self, place: Place, count: usize) {
        if let Place::Indirect { address, .. } = place {
            let start = 2 * usize::from(address);
            self.add_bytes(address_of(Register::Address) + start, (2 * count).min(REGISTER_BYTES - start));
        }
    }

    /// `group` is how many neighbouring channels each one looks at.
    fn add_flag(&mut self, instruction: &Instruction, group: u8) {
        let (register, shift) = flag_position(instruction.flag);
        let first = shift + usize::from(instruction.first_channel / group * group);
        let end = (first + usize::from(instruction.exec_size.max(group))).min(32);
        self.add_bytes(address_of(register) + first / 8, end.div_ceil(8) - first / 8);
    }

    /// A register that both touch, among those for which `counts` holds.
    pub fn overlap(&self, other: &Self, counts: impl Fn(Register) -> bool) -> Option<Register> {
        if self.rows & other.rows == 0 {
            return None;
        }
        let in_whole = |whole: u128, row: u8| whole.checked_shr(row.into()).is_some_and(|shifted| shifted & 1 != 0);
        let is_shared = |&&(row, bytes): &&(u8, u32)| {
            in_whole(other.whole, row) || other.parts.iter().any(|part| part.0 == row && part.1 & bytes != 0)
        };
        let own_parts = self.parts.iter().filter(is_shared);
        let other_parts = other.parts.iter().filter(|part| in_whole(self.whole, part.0));
        let both_whole = self.whole & other.whole;
        let wholly = (both_whole != 0).then(|| both_whole.trailing_zeros() as u8);
        let rows = own_parts.chain(other_parts).map(|part| part.0).chain(wholly);
        rows.map(|row| register_in_row(row.into())).find(|&register| counts(register))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Usage {
    pub reads: Footprint,
    pub writes: Footprint,
}

impl Usage {
    /// It lacks the registers of a message, and those that an indirect operand leads to.
    pub fn of(instruction: &Instruction) -> Self {
        let Self { mut reads, mut writes } = Self::default();
        let Instruction { opcode, exec_size, destination, .. } = *instruction;
        if opcode.info().format.is_alu() {
            let sources = instruction.used_sources().iter();
            for source in sources.filter(|source| source.place.register() != Some(Register::Address)) {
                reads.add_operand(source.place, source.region, source.ty.bytes(), exec_size);
                reads.add_addresses(
                    source.place,
                    if source.region == Region::PER_CHANNEL { exec_size.into() } else { 1 },
                );
            }
            writes.add_operand(
                destination.place,
                Region::strided(destination.stride),
                destination.ty.bytes(),
                exec_size,
            );
            reads.add_addresses(destination.place, 1);
        }

        if opcode == Opcode::Dpas {
            let first = |place: Place| place.general_address().unwrap_or(0) / REGISTER_BYTES;
            for source in instruction.sources {
                reads.add_registers(first(source.place), intel_isa::MATRIX_REGISTERS.into());
            }
            writes.add_registers(first(destination.place), intel_isa::MATRIX_REGISTERS.into());
        }
        let accumulator = address_of(Register::Accumulator(0));
        if opcode == Opcode::Mach {
            reads.add_bytes(accumulator, REGISTER_BYTES);
        }
        if writes_accumulator(instruction) {
            writes.add_bytes(accumulator, REGISTER_BYTES);
        }
        match instruction.predicate.map(|predicate| predicate.control) {
            Some(PredicateControl::Each) => reads.add_flag(instruction, 1),
            Some(PredicateControl::Any(group) | PredicateControl::All(group)) => reads.add_flag(instruction, group),
            None => {}
        }
        if instruction.writes_flag() {
            writes.add_flag(instruction, 1);
        }

        Self { reads, writes }
    }
}

/// Besides its destination. Three opcodes do so whether they are told to or not.
pub(crate) fn writes_accumulator(instruction: &Instruction) -> bool {
    instruction.writes_accumulator || matches!(instruction.opcode, Opcode::Mach | Opcode::Addc | Opcode::Subb)
}
