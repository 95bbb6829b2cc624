//! An instruction as `nvdisasm` spells it, but for spaces and the closing semicolon.

use std::fmt::{self, Write};

use half::f16;

use crate::layout::{Field, Kind, Number, Row, Slot, Space, Spelling};
use crate::{File, Flags, Generation, Instruction, Key, Opcode, Register, Source, Stride, Value};

/// An instruction, ready to be displayed.
pub struct Text<'a> {
    instruction: &'a Instruction,
    generation: Generation,
    label: Option<&'a str>,
}

impl Instruction {
    /// One that has no encoding, as before its registers are allocated, is shown as a plain list of its operands.
    pub fn text(&self, generation: Generation) -> Text<'_> {
        Text { instruction: self, generation, label: None }
    }
}

impl<'a> Text<'a> {
    /// Names the target of a branch, which is otherwise spelled as an address.
    pub fn labelled(self, label: &'a str) -> Self {
        Self { label: Some(label), ..self }
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row = self.instruction.row(self.generation);
        let mut printer = Printer { text: self, row: row.unwrap_or(&self.instruction.opcode.rows()[0]), out: f };
        if self.instruction.is_guarded() {
            printer.out.write_char('@')?;
            printer.register_source(self.instruction.guard, File::Predicate)?;
            printer.out.write_char(' ')?;
        }
        if row.is_some() { printer.instruction() } else { printer.plain_list() }
    }
}

struct Printer<'a, 'b> {
    text: &'a Text<'a>,
    row: &'static Row,
    out: &'a mut fmt::Formatter<'b>,
}

impl Printer<'_, '_> {
    fn instruction(&mut self) -> fmt::Result {
        let instruction = self.text.instruction;
        self.out.write_str(self.row.mnemonic)?;
        if self.row.opcode == Opcode::Imad && !self.row.is_uniform {
            self.out.write_str(multiplication_alias(instruction))?;
        }
        for field in self.row.fields {
            self.out.write_str(match *field {
                Field::Flag { flag, text, .. } if instruction.has(flag) => text,
                Field::Unless(flag, text) if !instruction.has(flag) => text,
                Field::Choice { key, spellings, .. } | Field::Integer { key, spellings, .. } => {
                    self.spelling(key, spellings)
                }
                Field::Text(text) => text,
                _ => "",
            })?;
        }
        let mut separator = " ";
        for slot in self.row.slots {
            if self.is_spelled(slot) {
                self.out.write_str(separator)?;
                self.slot(slot)?;
                separator = ", ";
            }
        }
        Ok(())
    }

    fn plain_list(&mut self) -> fmt::Result {
        let instruction = self.text.instruction;
        self.out.write_str(self.row.mnemonic)?;
        for register in instruction.destinations.iter().flatten() {
            write!(self.out, " {register}")?;
        }
        self.out.write_str(" =")?;
        let count = instruction.sources.iter().rposition(|&source| source != Source::ZERO).map_or(0, |last| last + 1);
        for &source in &instruction.sources[..count] {
            self.out.write_char(' ')?;
            self.input(source, Number::Term)?;
        }
        Ok(())
    }

    fn spelling(&self, key: Key, spellings: &[Spelling]) -> &'static str {
        let variant = self.text.instruction.modifiers.variant(key);
        spellings.iter().find(|spelling| spelling.variant == variant).map_or("", |spelling| spelling.text)
    }

    fn is_spelled(&self, slot: &Slot) -> bool {
        let instruction = self.text.instruction;
        let is_idle = match slot.kind {
            Kind::Implied(_) => return false,
            Kind::Destination { .. } => instruction.destinations[usize::from(slot.index)].is_none(),
            Kind::Channels(_) => instruction.modifiers.channels == 0b1111,
            _ => instruction.sources[usize::from(slot.index)] == Source::ZERO,
        };
        slot.is_in(instruction.modifiers.flags) && !(slot.is_optional && is_idle)
    }

    fn slot(&mut self, slot: &Slot) -> fmt::Result {
        let instruction = self.text.instruction;
        let index = usize::from(slot.index);
        let source = instruction.sources[index];
        let number = source.number().unwrap_or(0);
        match slot.kind {
            Kind::Destination { file, .. } => self.register(instruction.destinations[index], file),
            Kind::Register { file, .. } => self.register_source(source, file),
            Kind::Input { number, .. } => self.input(source, number.resolve(instruction)),
            Kind::Unsigned(_) | Kind::Implied(_) | Kind::Table(..) => write!(self.out, "{number:#x}"),
            Kind::QuadPattern(_) => [6, 4, 2, 0]
                .into_iter()
                .try_for_each(|at| self.out.write_str(["PP", "PN", "NP", "ZP"][number as usize >> at & 3])),
            Kind::Address(address) => self.address(address.space),
            Kind::Indexed { prefix, .. } => {
                let offset = instruction.sources[2].number().unwrap_or(0);
                match source.register() {
                    Some(register) => write!(self.out, "{prefix}[{register}{}]", Addend(offset as i32)),
                    None if offset == 0 && prefix.is_empty() => self.out.write_str("[RZ]"),
                    None => write!(self.out, "{prefix}[{offset:#x}]"),
                }
            }
            Kind::Interpolant => write!(self.out, "a[{number:#x}]"),
            Kind::Constant { register, .. } => match (source.value, instruction.sources[index + 1].register()) {
                (Value::Constant { bank, offset: 0 }, None) if register.is_some() => {
                    write!(self.out, "c[{bank:#x}][RZ]")
                }
                (Value::Constant { bank, offset }, Some(register)) => {
                    write!(self.out, "c[{bank:#x}][{register}{}]", Addend((offset as i16).into()))
                }
                (Value::Bindless { handle, offset }, Some(register)) => {
                    write!(self.out, "cx[UR{handle}][{register}{}]", Addend((offset as i16).into()))
                }
                (value, _) => self.value(value),
            },
            Kind::Factor { suffix, .. } => {
                self.register(source.register(), File::General)?;
                self.out.write_str(suffix)
            }
            Kind::Coordinates => {
                self.out.write_char('[')?;
                self.register(source.register(), File::General)?;
                self.out.write_char(']')
            }
            Kind::Handle => match source.value {
                Value::Constant { bank, offset } => write!(self.out, "{bank:#x}, {:#x}", offset / 4),
                other => self.value(other),
            },
            Kind::Target(..) => self.value(source.value),
            Kind::Choice { key, spellings, .. } => self.out.write_str(self.spelling(key, spellings)),
            Kind::Channels(_) => write!(self.out, "{:#x}", instruction.modifiers.channels),
            Kind::Text(text) => self.out.write_str(text),
        }
    }

    fn register(&mut self, register: Option<Register>, file: File) -> fmt::Result {
        match register {
            Some(register) => write!(self.out, "{register}"),
            None => write!(self.out, "{}{}", self.row.file(file).prefix(), if file.is_predicate() { 'T' } else { 'Z' }),
        }
    }

    fn register_source(&mut self, source: Source, file: File) -> fmt::Result {
        if file.is_predicate() && source.negate != (source.value == Value::Zero) {
            self.out.write_char('!')?;
        }
        self.register(source.register(), file)
    }

    fn value(&mut self, value: Value) -> fmt::Result {
        match value {
            Value::Zero => self.register(None, File::General),
            Value::UniformZero => self.register(None, File::Uniform),
            Value::Register(register) => write!(self.out, "{register}"),
            Value::Immediate(bits) => write!(self.out, "{bits:#x}"),
            Value::Constant { bank, offset } => write!(self.out, "c[{bank:#x}][{}]", Signed((offset as i16).into())),
            Value::Bindless { handle, offset } => write!(self.out, "cx[UR{handle}][{offset:#x}]"),
            Value::Target(address) => match self.text.label {
                Some(label) => write!(self.out, "`({label})"),
                None => write!(self.out, "{address:#x}"),
            },
        }
    }

    fn input(&mut self, source: Source, number: Number) -> fmt::Result {
        if let Value::Immediate(bits) = source.value {
            return self.immediate(bits, number);
        }
        if source.negate {
            let inverts = number == Number::Invertible || self.text.instruction.has(Flags::EXTENDED);
            self.out.write_char(if inverts { '~' } else { '-' })?;
        }
        let bar = if source.absolute { "|" } else { "" };
        let select = number.selects().iter().find(|(select, ..)| *select == source.select).map_or("", |row| row.2);
        let is_general = source.value == Value::Zero || source.register().is_some_and(|own| own.file == File::General);
        self.out.write_str(bar)?;
        self.value(source.value)?;
        if number == Number::HalfPair && is_general {
            write!(self.out, "{bar}{select}")
        } else {
            write!(self.out, "{select}{bar}")
        }
    }

    fn immediate(&mut self, bits: u32, number: Number) -> fmt::Result {
        match number {
            Number::Signed | Number::Term => write!(self.out, "{}", Signed(bits as i32)),
            Number::Float | Number::PlainFloat => {
                write!(self.out, "{}", Float::new(f32::from_bits(bits).into(), bits >> 31, bits >> 22))
            }
            Number::Double => {
                write!(self.out, "{}", Float::new(f64::from_bits(u64::from(bits) << 32), bits >> 31, bits >> 19))
            }
            Number::HalfPair | Number::WholeHalfPair => {
                let half = |bits: u32| Float::new(f16::from_bits(bits as u16).into(), bits >> 15, bits >> 9);
                write!(self.out, "{}, {}", half(bits >> 16), half(bits))
            }
            _ => write!(self.out, "{bits:#x}"),
        }
    }

    fn address(&mut self, space: Space) -> fmt::Result {
        let instruction = self.text.instruction;
        let [register, uniform, offset, ..] = instruction.sources;
        let offset = offset.number().unwrap_or(0) as i32;
        let has_register = register.value != Value::Zero;
        let suffix = match (space, instruction.modifiers.stride) {
            (Space::Global { .. }, _) if uniform.value == Value::Zero => "",
            (Space::Global { .. }, _)
                if instruction.modifiers.flags.intersects(Flags::WIDE_OFFSET | Flags::DESCRIPTOR) =>
            {
                ".64"
            }
            (Space::Global { .. }, _) => ".U32",
            (_, Stride::X1) => "",
            (_, Stride::X4) => ".X4",
            (_, Stride::X8) => ".X8",
            (_, Stride::X16) => ".X16",
        };

        if instruction.has(Flags::DESCRIPTOR) {
            // Before Hopper, `nvdisasm` leaves the descriptor out.
            if self.text.generation >= Generation::Sm90 {
                self.out.write_str("desc[")?;
                self.value(uniform.value)?;
                self.out.write_char(']')?;
            }
            self.out.write_char('[')?;
            self.value(register.value)?;
            return write!(self.out, "{suffix}{}]", Addend(offset));
        }
        if uniform.value == Value::Zero && !has_register {
            return match offset {
                0 => self.out.write_str("[RZ]"),
                _ => write!(self.out, "[{:#x}]", offset & 0xff_ffff),
            };
        }
        self.out.write_char('[')?;
        let spells_zero = suffix.starts_with(".X") || suffix == ".U32" && self.text.generation >= Generation::Sm90;
        if has_register || spells_zero {
            self.value(register.value)?;
            self.out.write_str(suffix)?;
            if uniform.value != Value::Zero {
                self.out.write_char('+')?;
            }
        }
        if uniform.value != Value::Zero {
            self.value(uniform.value)?;
        }
        write!(self.out, "{}]", Addend(offset))
    }
}

/// `nvdisasm` names an `IMAD` after the simpler thing that it amounts to.
fn multiplication_alias(instruction: &Instruction) -> &'static str {
    let [a, b, c, ..] = instruction.sources.map(|source| source.value);
    let is_uniform = |value: Value| match value {
        Value::Register(register) => register.file == File::Uniform,
        other => matches!(other, Value::UniformZero | Value::Bindless { .. }),
    };
    match (a, b, c) {
        _ if instruction.has(Flags::EXTENDED) || is_uniform(b) || is_uniform(c) => "",
        (Value::Zero, ..) | (_, Value::Zero | Value::Immediate(0), _) | (_, Value::Immediate(1), Value::Zero) => ".MOV",
        (_, Value::Immediate(1), _) => ".IADD",
        (_, Value::Immediate(0x1_0000 | 0x8000_0000), _) => "",
        (_, Value::Immediate(factor), Value::Zero) if factor.is_power_of_two() => ".SHL",
        _ => "",
    }
}

struct Signed(i32);

impl fmt::Display for Signed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{:#x}", if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs())
    }
}

/// The offset after a register in an address.
struct Addend(i32);

impl fmt::Display for Addend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0 == 0 { Ok(()) } else { write!(f, "+{}", Signed(self.0)) }
    }
}

/// A float as C's `%.20g` gives it, or `%.20e` from a billion on.
struct Float {
    value: f64,
    /// Widening a NaN need not keep these.
    is_negative: bool,
    is_quiet: bool,
}

impl Float {
    /// The lowest bits of `sign` and `quiet` count.
    fn new(value: f64, sign: u32, quiet: u32) -> Self {
        Self { value, is_negative: sign & 1 == 1, is_quiet: quiet & 1 == 1 }
    }
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let value = self.value;
        let sign = if self.is_negative { '-' } else { '+' };
        if value.is_nan() {
            return write!(f, "{sign}{}NAN", if self.is_quiet { 'Q' } else { 'S' });
        }
        if value.is_infinite() {
            return write!(f, "{sign}INF");
        }
        if value == 0.0 {
            return f.write_str(if self.is_negative { "-0.0" } else { "0" });
        }

        let is_large = value.abs() >= 1e9;
        let scientific = format!("{value:.*e}", if is_large { 20 } else { 19 });
        let (digits, exponent) = scientific.split_once('e').ok_or(fmt::Error)?;
        let exponent: i32 = exponent.parse().map_err(|_| fmt::Error)?;
        fn trimmed(digits: &str) -> &str {
            digits.trim_end_matches('0').trim_end_matches('.')
        }
        if is_large {
            write!(f, "{digits}e{exponent:+03}")
        } else if exponent < -4 {
            write!(f, "{}e{exponent:+03}", trimmed(digits))
        } else {
            f.write_str(trimmed(&format!("{value:.*}", (19 - exponent) as usize)))
        }
    }
}
