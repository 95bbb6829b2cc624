//! From 128 bits back to an instruction.

use strum::VariantArray;

use crate::layout::{self, Address, Bits, Field, Input, Kind, Number, Row, Slot, Space, Spelling, Wide, bit};
use crate::{
    Control, File, Flags, Generation, INSTRUCTION_BYTES, Instruction, Key, ROWS, Register, Source, Stride, Value,
};

impl Instruction {
    /// `address` is the instruction's own, in bytes. Gives `None` for what the table has no row for.
    ///
    /// Bits that no field of the row covers are passed over, since compilers fill unused operands in different ways,
    /// and hints for the caches change no result.
    pub fn decode(generation: Generation, address: u32, dwords: [u32; 4]) -> Option<Self> {
        let word = dwords.iter().rev().fold(0, |high, &dword| high << 32 | u128::from(dword));
        let operation = u64::from(dwords[0]) & layout::OPERATION.mask();
        let mut rows = ROWS.iter().filter(|row| u64::from(row.code) & layout::OPERATION.mask() == operation);
        rows.find_map(|row| {
            let decoder = Decoder { row, word, address, instruction: Self::new(row.opcode) };
            if row.is_in(generation) { decoder.decode() } else { None }
        })
    }
}

struct Decoder {
    row: &'static Row,
    word: u128,
    address: u32,
    instruction: Instruction,
}

impl Decoder {
    fn decode(mut self) -> Option<Instruction> {
        if !self.row.has_form(self.get(layout::FORM) as u8) {
            return None;
        }
        // The modifiers come first, since they tell which operands there are.
        for field in self.row.fields {
            self.field(field)?;
        }
        for slot in self.row.slots {
            if slot.is_in(self.instruction.modifiers.flags) {
                self.slot(slot)?;
            }
        }
        let barrier = |bits: Bits| Some(self.get(bits) as u8).filter(|&number| number != layout::NO_BARRIER);
        let control = Control {
            stall: self.get(layout::STALL) as u8,
            keeps_turn: self.is_set(layout::KEEPS_TURN),
            write_barrier: barrier(layout::WRITE_BARRIER),
            read_barrier: barrier(layout::READ_BARRIER),
            waits: self.get(layout::WAITS) as u8,
        };
        let guard = self.register_source(File::Predicate, layout::GUARD);
        Some(Instruction { guard, control, ..self.instruction })
    }

    /// Up to 32 bits.
    fn get(&self, bits: Bits) -> u32 {
        ((self.word >> bits.at) as u64 & bits.mask()) as u32
    }

    fn get_signed(&self, bits: Bits) -> i64 {
        let unused = 64 - bits.count;
        ((self.word >> bits.at) as i64) << unused >> unused
    }

    fn is_set(&self, bits: Bits) -> bool {
        self.get(bits) != 0
    }

    fn set_flag(&mut self, flag: Flags, is_set: bool) {
        self.instruction.modifiers.flags.set(flag, is_set);
    }

    fn choose(&mut self, key: Key, code: u32, spellings: &[Spelling]) -> Option<()> {
        let spelling = spellings.iter().find(|spelling| u32::from(spelling.code) == code)?;
        self.instruction.modifiers.set_variant(key, spelling.variant);
        Some(())
    }

    fn field(&mut self, field: &Field) -> Option<()> {
        match *field {
            Field::Flag { flag, at, .. } => self.set_flag(flag, self.is_set(bit(at))),
            Field::Required(flag) => self.set_flag(flag, true),
            Field::Choice { key, bits, spellings } => self.choose(key, self.get(bits), spellings)?,
            Field::Integer { key, width, sign, spellings } => {
                self.choose(key, self.get(bit(sign)) << 2 | self.get(width), spellings)?;
            }
            Field::Fixed { bits, code } if self.get(bits) != code.into() => return None,
            Field::Fixed { .. } | Field::Unused { .. } | Field::Text(_) | Field::Unless(..) => {}
        }
        Some(())
    }

    fn slot(&mut self, slot: &Slot) -> Option<()> {
        let index = usize::from(slot.index);
        self.instruction.sources[index] = match slot.kind {
            Kind::Register { file, at } => self.register_source(file, at),
            Kind::Input { input, number } => self.input(input, number.resolve(&self.instruction))?,
            Kind::Unsigned(bits) | Kind::QuadPattern(bits) => Source::immediate(self.get(bits)),
            Kind::Implied(number) => Source::immediate(number),
            Kind::Table(low, high) => Source::immediate(self.get(high) << low.count | self.get(low)),
            Kind::Address(address) => self.address(address),
            Kind::Indexed { offset, .. } => {
                self.instruction.sources[2] = Source::immediate(self.get(offset));
                self.register_source(File::General, layout::ADDRESS_REGISTER)
            }
            Kind::Interpolant => Source::immediate(4 * self.get(layout::INTERPOLANT_WORD)),
            Kind::Constant { register, .. } => {
                if let Some(at) = register {
                    self.instruction.sources[index + 1] = self.register_source(File::General, at);
                }
                self.constant(24).into()
            }
            Kind::Factor { at, .. } => self.register_source(File::General, at),
            Kind::Coordinates => self.register_source(File::General, layout::ADDRESS_REGISTER),
            Kind::Handle => {
                Source::constant(self.get(layout::CONSTANT_BANK) as u8, 4 * self.get(layout::HANDLE_WORD) as u16)
            }
            Kind::Target(low, high) => {
                let words = self.get_signed(high) << low.count | i64::from(self.get(low));
                Source::target(u32::try_from(i64::from(self.address + INSTRUCTION_BYTES) + 4 * words).ok()?)
            }
            Kind::Destination { file, at } => {
                self.instruction.destinations[index] = self.register(file, at);
                return Some(());
            }
            Kind::Choice { key, bits, spellings } => return self.choose(key, self.get(bits), spellings),
            Kind::Channels(bits) => {
                self.instruction.modifiers.channels = self.get(bits) as u8;
                return Some(());
            }
            Kind::Text(_) => return Some(()),
        };
        Some(())
    }

    /// `None` is the file's constant.
    fn register(&self, file: File, at: u8) -> Option<Register> {
        let file = self.row.file(file);
        let number = self.get(file.bits(at));
        (number < file.size()).then_some(Register::new(file, number))
    }

    fn register_source(&self, file: File, at: u8) -> Source {
        let source = match self.register(file, at) {
            Some(register) => register.into(),
            None if file.is_predicate() => Source::TRUE,
            None => Source::ZERO,
        };
        if file.is_predicate() && self.is_set(bit(at + 3)) { source.negated() } else { source }
    }

    fn uniform(&self, at: u8) -> Value {
        self.register(File::Uniform, at).map_or(Value::UniformZero, Value::Register)
    }

    fn constant(&self, handle_at: u8) -> Value {
        let offset = self.get(layout::CONSTANT_OFFSET) as u16;
        if self.is_set(layout::HAS_UNIFORM) {
            Value::Bindless { handle: self.get(File::Uniform.bits(handle_at)), offset }
        } else {
            Value::Constant { bank: self.get(layout::CONSTANT_BANK) as u8, offset }
        }
    }

    fn input(&self, input: Input, number: Number) -> Option<Source> {
        let (place, wide) = input.place(self.get(layout::FORM) as u8, number);
        let mut source = Source::new(match wide {
            Wide::Immediate => return Some(Source::immediate(self.get(layout::IMMEDIATE))),
            Wide::Register => self.register_source(File::General, place.at).value,
            Wide::Uniform => self.uniform(place.at),
            Wide::Constant => self.constant(place.at),
        });
        source.negate = number.can_negate() && self.is_set(place.negate);
        source.absolute = number.is_float() && self.is_set(place.absolute);
        if !number.selects().is_empty() {
            let code = self.get(place.select);
            source.select = number.selects().iter().find(|&&(_, other, _)| u32::from(other) == code)?.0;
        }
        Some(source)
    }

    /// Gives the address's register, and sets its other parts.
    fn address(&mut self, address: Address) -> Source {
        self.instruction.sources[2] = Source::immediate(self.get_signed(layout::ADDRESS_OFFSET) as u32);
        if address.space == Space::Shared {
            self.instruction.modifiers.stride = Stride::VARIANTS[self.get(layout::STRIDE) as usize];
        }
        if let Some(at) = address.uniform
            && self.is_set(layout::HAS_UNIFORM)
        {
            self.instruction.sources[1] = self.uniform(at).into();
            if let Space::Global { wide, descriptor } = address.space {
                let is_descriptor = self.is_set(bit(descriptor));
                self.set_flag(Flags::DESCRIPTOR, is_descriptor);
                self.set_flag(Flags::WIDE_OFFSET, self.is_set(bit(wide)) && !is_descriptor);
            }
        }
        self.register_source(File::General, layout::ADDRESS_REGISTER)
    }
}
