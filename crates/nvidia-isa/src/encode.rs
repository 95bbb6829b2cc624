//! An instruction as 128 bits.
//!
//! Encoding takes each part out of a copy of the instruction as it places it. A row fits only if nothing is left, so no
//! operand or modifier can be dropped unseen.

use std::fmt;

use crate::layout::{self, Address, Bits, FORMS, Field, Input, Kind, Number, Row, Slot, Space, Spelling, Wide, bit};
use crate::{
    Control, File, Flags, Generation, INSTRUCTION_BYTES, Instruction, Key, Modifiers, Opcode, Register,
    SCOREBOARD_BARRIERS, Select, Source, Value,
};

/// No row of the table fits an instruction.
#[derive(Clone, Debug)]
pub struct Unencodable(pub Box<Instruction>);

impl fmt::Display for Unencodable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} has no encoding for {:?}", self.0.opcode.mnemonic(), self.0)
    }
}

impl std::error::Error for Unencodable {}

impl Instruction {
    /// `address` is the instruction's own, in bytes.
    pub fn encode(&self, generation: Generation, address: u32) -> Result<[u32; 4], Unencodable> {
        match self.fit(generation, address) {
            Some((_, word)) => Ok([0, 32, 64, 96].map(|at| (word >> at) as u32)),
            None => Err(Unencodable(Box::new(*self))),
        }
    }

    /// The row that it is encoded by.
    pub fn row(&self, generation: Generation) -> Option<&'static Row> {
        self.fit(generation, 0).map(|(row, _)| row)
    }

    fn fit(&self, generation: Generation, address: u32) -> Option<(&'static Row, u128)> {
        if !self.has_aligned_operands() || !self.follows_rules() {
            return None;
        }
        let mut rows = self.opcode.rows().iter().filter(|row| row.is_in(generation));
        rows.find_map(|row| {
            let encoder = Encoder { row, whole: self, left: *self, address, word: u128::from(row.code) };
            Some((row, encoder.encode()?))
        })
    }

    /// The combinations that have bits, but no meaning.
    fn follows_rules(&self) -> bool {
        let [a, b, c, ..] = self.sources;
        let is_special = |source: &Source| !matches!(source.value, Value::Zero | Value::Register(_));
        let follows_own_rule = match self.opcode {
            Opcode::Iadd3 => !(a.negate && b.negate),
            Opcode::Lea => !(a.negate && b.negate) && (self.has(Flags::HIGH) || !self.has(Flags::SIGN_EXTEND)),
            Opcode::Mufu if self.has(Flags::HALF) => !self.modifiers.function.is_for_doubles(),
            Opcode::Hadd2 if self.has(Flags::TO_FLOAT) => a.value == Value::Zero && !a.absolute && !is_special(&b),
            Opcode::Ald | Opcode::Ast if self.has(Flags::PHYSICAL) => a.register().is_some(),
            Opcode::Bra => b == Source::ZERO || b.register().is_some(),
            Opcode::Suld | Opcode::Hmma | Opcode::Imma => a.register().is_some() && b.register().is_some(),
            Opcode::Sust | Opcode::Suatom | Opcode::Sured => [a, b, c].iter().all(|source| source.register().is_some()),
            _ if self.modifiers.flags.intersects(Flags::WIDE_OFFSET | Flags::DESCRIPTOR) => a.register().is_some(),
            Opcode::Ldtram => a.number() != Some(0),
            _ if self.samples() => self.arguments().fit(self),
            _ => true,
        };
        follows_own_rule && !self.has(Flags::FTZ | Flags::FMZ)
    }
}

struct Encoder<'a> {
    row: &'static Row,
    whole: &'a Instruction,
    /// What has not been placed yet.
    left: Instruction,
    address: u32,
    word: u128,
}

impl Encoder<'_> {
    fn encode(mut self) -> Option<u128> {
        // The operands come first, since they are what most often tells one row from the next.
        let form = self.form()?;
        for slot in self.row.slots {
            if slot.is_in(self.whole.modifiers.flags) {
                self.slot(slot, form)?;
            } else {
                self.absent(slot)?;
            }
        }
        for field in self.row.fields {
            self.field(field)?;
        }
        self.register_source(self.whole.guard, File::Predicate, layout::GUARD)?;
        self.control(self.whole.control)?;

        let is_all_placed = self.left.destinations == [None; 3]
            && self.left.sources == [Source::ZERO; 5]
            && self.left.modifiers == Modifiers::default();
        is_all_placed.then_some(self.word)
    }

    fn put(&mut self, bits: Bits, value: impl Into<u64>) -> Option<()> {
        let value = value.into();
        if value > bits.mask() {
            return None;
        }
        self.word &= !(u128::from(bits.mask()) << bits.at);
        self.word |= u128::from(value) << bits.at;
        Some(())
    }

    fn put_signed(&mut self, bits: Bits, value: i64) -> Option<()> {
        if !matches!(value >> (bits.count - 1), 0 | -1) {
            return None;
        }
        self.put(bits, value as u64 & bits.mask())
    }

    fn take(&mut self, index: u8) -> Source {
        std::mem::take(&mut self.left.sources[usize::from(index)])
    }

    /// Takes a source that can have no modifier.
    fn take_plain(&mut self, index: u8) -> Option<Value> {
        let source = self.take(index);
        source.is_unmodified().then_some(source.value)
    }

    fn take_number(&mut self, index: u8) -> Option<u32> {
        Source::new(self.take_plain(index)?).number()
    }

    fn take_flag(&mut self, flag: Flags) -> bool {
        self.left.modifiers.flags.remove(flag);
        self.whole.has(flag)
    }

    /// Gives the code of a choice, if the row has a spelling for it.
    fn take_choice(&mut self, key: Key, spellings: &[Spelling]) -> Option<u8> {
        let variant = self.whole.modifiers.variant(key);
        self.left.modifiers.set_variant(key, 0);
        spellings.iter().find(|spelling| spelling.variant == variant).map(|spelling| spelling.code)
    }

    fn control(&mut self, control: Control) -> Option<()> {
        let stalls = if control.keeps_turn { 1..=11 } else { 1..=15 };
        let barriers = [control.read_barrier, control.write_barrier];
        if !stalls.contains(&control.stall) || barriers.iter().flatten().any(|&number| number >= SCOREBOARD_BARRIERS) {
            return None;
        }
        self.put(layout::STALL, control.stall)?;
        self.put(layout::KEEPS_TURN, control.keeps_turn)?;
        self.put(layout::WRITE_BARRIER, control.write_barrier.unwrap_or(layout::NO_BARRIER))?;
        self.put(layout::READ_BARRIER, control.read_barrier.unwrap_or(layout::NO_BARRIER))?;
        self.put(layout::WAITS, control.waits)
    }

    fn field(&mut self, field: &Field) -> Option<()> {
        match *field {
            Field::Flag { flag, at, .. } => {
                let is_set = self.take_flag(flag);
                self.put(bit(at), is_set)
            }
            Field::Required(flag) => self.take_flag(flag).then_some(()),
            Field::Choice { key, bits, spellings } => {
                let code = self.take_choice(key, spellings)?;
                self.put(bits, code)
            }
            Field::Integer { key, width, sign, spellings } => {
                let code = self.take_choice(key, spellings)?;
                self.put(width, code & 3)?;
                self.put(bit(sign), code >> 2)
            }
            Field::Fixed { bits, code } | Field::Unused { bits, code } => self.put(bits, code),
            Field::Text(_) | Field::Unless(..) => Some(()),
        }
    }

    /// Finds the form from the input that is no plain register. If there are two, the other then fails to be placed.
    fn form(&mut self) -> Option<u8> {
        let mut form = 1;
        for slot in self.row.slots {
            let Kind::Input { input, .. } = slot.kind else { continue };
            let wide = match self.whole.sources[usize::from(slot.index)].value {
                Value::Immediate(_) => Wide::Immediate,
                Value::Constant { .. } | Value::Bindless { .. } => Wide::Constant,
                Value::UniformZero => Wide::Uniform,
                Value::Register(register) if register.file == File::Uniform && !self.row.is_uniform => Wide::Uniform,
                _ => continue,
            };
            let input = if input == Input::Addend { Input::C } else { input };
            form = 1 + FORMS.iter().position(|&other| other == (input, wide))? as u8;
            if !self.row.has_form(form) {
                return None;
            }
            self.put(layout::FORM, form)?;
        }
        Some(form)
    }

    /// Fills the place of an operand that the modifiers leave out, as NVIDIA's compiler does.
    fn absent(&mut self, slot: &Slot) -> Option<()> {
        match slot.kind {
            Kind::Register { file, at } if self.row.opcode == Opcode::Isetp => {
                self.register_source(Source::TRUE, file, at)
            }
            Kind::Register { file, at } => self.register_source(Source::ZERO, file, at),
            _ => self.register(Value::Zero, File::General, 64),
        }
    }

    fn slot(&mut self, slot: &Slot, form: u8) -> Option<()> {
        let index = slot.index;
        match slot.kind {
            Kind::Destination { file, at } => {
                let destination = self.left.destinations[usize::from(index)].take();
                self.register(destination.map_or(Value::Zero, Value::Register), file, at)
            }
            Kind::Register { file, at } => {
                let source = self.take(index);
                self.register_source(source, file, at)
            }
            Kind::Input { input, number } => {
                let source = self.take(index);
                self.input(source, input, number.resolve(self.whole), form)
            }
            Kind::Unsigned(bits) | Kind::QuadPattern(bits) => {
                let number = self.take_number(index)?;
                self.put(bits, number)
            }
            Kind::Implied(number) => (self.take_number(index)? == number).then_some(()),
            Kind::Table(low, high) => {
                let table = self.take_number(index)?;
                self.put(low, u64::from(table) & low.mask())?;
                self.put(high, table >> low.count)
            }
            Kind::Address(address) => self.address(address),
            Kind::Indexed { has_register, offset, .. } => {
                let register = if has_register { self.take_plain(0)? } else { Value::Zero };
                self.register(register, File::General, layout::ADDRESS_REGISTER)?;
                let number = self.take_number(2)?;
                self.put(offset, number)
            }
            Kind::Interpolant => {
                let address = self.take_number(index).filter(|address| address % 4 == 0)?;
                self.put(layout::INTERPOLANT_WORD, address / 4)
            }
            Kind::Constant { is_bindless, register } => {
                let constant = self.take_plain(index)?;
                if matches!(constant, Value::Bindless { .. }) != is_bindless {
                    return None;
                }
                self.constant(constant, 24)?;
                let Some(at) = register else { return Some(()) };
                let offset = self.take_plain(index + 1)?;
                self.register(offset, File::General, at)
            }
            Kind::Factor { at, .. } => {
                let first = self.take_plain(index)?;
                self.register(first, File::General, at)
            }
            Kind::Coordinates => {
                let first = self.take_plain(index)?;
                self.register(first, File::General, layout::ADDRESS_REGISTER)
            }
            Kind::Handle => match self.take_plain(index)? {
                Value::Constant { bank, offset } if offset % 4 == 0 => {
                    self.put(layout::HANDLE_WORD, offset / 4)?;
                    self.put(layout::CONSTANT_BANK, bank)
                }
                _ => None,
            },
            Kind::Target(low, high) => {
                let Value::Target(target) = self.take_plain(index)? else { return None };
                let words = (i64::from(target) - i64::from(self.address + INSTRUCTION_BYTES)) / 4;
                self.put(low, words as u64 & low.mask())?;
                self.put_signed(high, words >> low.count)
            }
            Kind::Choice { key, bits, spellings } => {
                let code = self.take_choice(key, spellings)?;
                self.put(bits, code)
            }
            Kind::Channels(bits) => match std::mem::take(&mut self.left.modifiers.channels) {
                0 => None,
                channels => self.put(bits, channels),
            },
            Kind::Text(_) => Some(()),
        }
    }

    fn register(&mut self, value: Value, file: File, at: u8) -> Option<()> {
        let file = self.row.file(file);
        let number = match value {
            Value::Zero => file.size(),
            Value::UniformZero if file == File::Uniform => file.size(),
            Value::Register(register) if register.file == file && register.number < file.size() => register.number,
            _ => return None,
        };
        self.put(file.bits(at), number)
    }

    fn register_source(&mut self, source: Source, file: File, at: u8) -> Option<()> {
        self.register(source.value, file, at)?;
        if file.is_predicate() {
            // The constant that the hardware has is true, and ours is false.
            return self.put(bit(at + 3), source.negate != (source.value == Value::Zero));
        }
        source.is_unmodified().then_some(())
    }

    fn constant(&mut self, value: Value, handle_at: u8) -> Option<()> {
        match value {
            Value::Constant { bank, offset } => {
                self.put(layout::CONSTANT_BANK, bank)?;
                self.put(layout::CONSTANT_OFFSET, offset)
            }
            Value::Bindless { handle, offset } => {
                self.register(Value::Register(Register::uniform(handle)), File::Uniform, handle_at)?;
                self.put(layout::HAS_UNIFORM, true)?;
                self.put(layout::CONSTANT_OFFSET, offset)
            }
            _ => None,
        }
    }

    fn input(&mut self, source: Source, input: Input, number: Number, form: u8) -> Option<()> {
        let (place, wide) = input.place(form, number);
        if self.row.is_uniform || wide == Wide::Uniform {
            self.put(layout::HAS_UNIFORM, true)?;
        }
        match (wide, source.value) {
            (Wide::Immediate, Value::Immediate(bits)) if source.is_unmodified() && number.can_be_immediate() => {
                return self.put(layout::IMMEDIATE, bits);
            }
            (Wide::Immediate, _) => return None,
            (Wide::Register, value) => self.register(value, File::General, place.at)?,
            (Wide::Uniform, value) => self.register(value, File::Uniform, place.at)?,
            (Wide::Constant, value) => self.constant(value, place.at)?,
        }
        // Where an input has no such modifier, its bit may be another field's.
        if source.negate && !number.can_negate() || source.absolute && !number.is_float() {
            return None;
        }
        if source.negate {
            self.put(place.negate, true)?;
        }
        if source.absolute {
            self.put(place.absolute, true)?;
        }
        if source.select != Select::Whole {
            let &(_, code, _) = number.selects().iter().find(|(select, ..)| *select == source.select)?;
            self.put(place.select, code)?;
        }
        Some(())
    }

    fn address(&mut self, address: Address) -> Option<()> {
        let register = self.take_plain(0)?;
        self.register(register, File::General, layout::ADDRESS_REGISTER)?;
        let offset = self.take_number(2)?;
        self.put_signed(layout::ADDRESS_OFFSET, (offset as i32).into())?;
        if address.space == Space::Shared {
            let stride = std::mem::take(&mut self.left.modifiers.stride);
            self.put(layout::STRIDE, stride as u8)?;
        }

        let uniform = self.take_plain(1)?;
        if uniform == Value::Zero {
            return Some(());
        }
        self.register(uniform, File::Uniform, address.uniform?)?;
        self.put(layout::HAS_UNIFORM, true)?;
        self.put(layout::FORM, layout::UNIFORM_ADDRESS_FORM)?;
        if let Space::Global { wide, descriptor } = address.space {
            let is_descriptor = self.take_flag(Flags::DESCRIPTOR);
            let is_wide = is_descriptor || self.take_flag(Flags::WIDE_OFFSET);
            self.put(bit(descriptor), is_descriptor)?;
            self.put(bit(wide), is_wide)?;
        }
        Some(())
    }
}
