//! An instruction in the syntax of Intel's assembler, `iga64`.

use std::fmt::{self, Display, Formatter, Write};

use half::f16;

use crate::generation::TOKEN_COUNT;
use crate::layout::ternary;
use crate::{
    Descriptor, Detail, ExtendedDescriptor, Flag, Format, Instruction, Modifiers, Opcode, Pipe, Pipes, Place,
    PredicateControl, Region, Register, Send, Source, TokenMode, Type,
};

/// The columns at which the parts of a line start, if those before leave room.
const MNEMONIC_COLUMN: usize = 8;
const OPERAND_COLUMNS: [usize; 4] = [28, 44, 62, 80];

/// An instruction with names for its targets.
pub struct Text<'a> {
    pub instruction: &'a Instruction,
    /// Takes a distance in bytes from the instruction.
    pub label: &'a dyn Fn(i32) -> String,
}

/// Without labels or columns, for a message.
impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let text = Text { instruction: self, label: &|distance| format!("{distance:+}") };
        f.write_str(&text.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut line = String::with_capacity(100);
        self.enables(&mut line)?;
        pad(&mut line, MNEMONIC_COLUMN);
        self.operation(&mut line)?;
        self.operands(&mut line)?;
        self.options(&mut line)?;
        f.write_str(&line)
    }
}

impl Text<'_> {
    fn enables(&self, line: &mut String) -> fmt::Result {
        let Instruction { no_mask, predicate, flag, .. } = *self.instruction;
        let Some(predicate) = predicate else { return line.write_str(if no_mask { "(W)" } else { "" }) };
        line.push_str(if no_mask { "(W&" } else { "(" });
        if predicate.inverted {
            line.push('~');
        }
        match predicate.control {
            PredicateControl::Each => write!(line, "{flag})"),
            PredicateControl::Any(size) => write!(line, "{flag}.any{size}h)"),
            PredicateControl::All(size) => write!(line, "{flag}.all{size}h)"),
        }
    }

    fn operation(&self, line: &mut String) -> fmt::Result {
        let instruction = self.instruction;
        let info = instruction.opcode.info();
        line.push_str(info.mnemonic);
        match instruction.detail {
            Detail::Function(function) => write!(line, ".{function:#04x}")?,
            Detail::Send(send) => write!(line, ".{}", <&str>::from(send.function))?,
            _ => {}
        }
        let is_scalar = matches!(info.format, Format::Sync(_) | Format::Bare) || instruction.opcode == Opcode::Jmpi;
        if !is_scalar || instruction.exec_size != 1 {
            write!(line, " ({}|M{})", instruction.exec_size, instruction.first_channel)?;
        }
        if let Some(condition) = instruction.condition {
            write!(line, " ({}){}", <&str>::from(condition), instruction.flag)?;
        }
        Ok(())
    }

    fn operands(&self, line: &mut String) -> fmt::Result {
        let instruction = self.instruction;
        let format = instruction.opcode.info().format;
        if format == Format::Bare {
            return Ok(());
        }
        pad(line, OPERAND_COLUMNS[0]);
        match instruction.detail {
            Detail::Send(send) => self.send_operands(line, send),
            Detail::Targets { jip, uip } if format == Format::Fork => {
                write!(line, "{} {}", (self.label)(jip), (self.label)(uip))
            }
            Detail::Targets { jip, .. } => line.write_str(&(self.label)(jip)),
            _ if format == Format::Systolic => self.matrices(line),
            _ if format.is_alu() => self.alu_operands(line),
            _ => token_list(line, instruction.sources[0].place),
        }
    }

    /// The third source alone is spelled with its first element.
    fn matrices(&self, line: &mut String) -> fmt::Result {
        let Instruction { destination, sources, .. } = *self.instruction;
        let name = |place: Place| place.register().unwrap_or(Register::Null);
        write!(line, "{}:{}", name(destination.place), destination.ty)?;
        for (index, source) in sources.iter().enumerate() {
            pad(line, OPERAND_COLUMNS[index + 1]);
            write!(line, "{}{}:{}", name(source.place), if index == 2 { ".0" } else { "" }, source.ty)?;
        }
        Ok(())
    }

    fn alu_operands(&self, line: &mut String) -> fmt::Result {
        let instruction = self.instruction;
        let destination = instruction.destination;
        if instruction.saturate {
            line.push_str("(sat)");
        }
        place(line, destination.place, destination.ty)?;
        write!(line, "<{}>:{}", destination.stride, destination.ty)?;
        for (index, source) in instruction.used_sources().iter().enumerate() {
            pad(line, OPERAND_COLUMNS[index + 1]);
            self.source(line, source, index)?;
        }
        Ok(())
    }

    fn source(&self, line: &mut String, source: &Source, index: usize) -> fmt::Result {
        let info = self.instruction.opcode.info();
        if source.negate {
            line.push(if info.modifiers == Modifiers::Logic { '~' } else { '-' });
        }
        if source.absolute {
            line.push_str("(abs)");
        }
        place(line, source.place, source.ty)?;
        let Region { vertical, width, horizontal } = source.region;
        match source.region.stride() {
            _ if source.place.is_immediate() => {}
            Some(stride) if index == 2 => write!(line, "<{stride}>")?,
            Some(stride) if info.format == Format::Ternary => {
                let (vertical, horizontal) = ternary::spelling(stride);
                write!(line, "<{vertical};{horizontal}>")?;
            }
            _ if source.region == Region::PER_CHANNEL => line.push_str("<1,0>"),
            _ => write!(line, "<{vertical};{width},{horizontal}>")?,
        }
        write!(line, ":{}", source.ty)
    }

    fn send_operands(&self, line: &mut String, send: Send) -> fmt::Result {
        let Instruction { destination, sources: [payload, data, _], .. } = *self.instruction;
        let name = |place: Place| place.register().unwrap_or(Register::Null);
        write!(line, "{}", name(destination.place))?;
        pad(line, OPERAND_COLUMNS[1]);
        write!(line, "{} {}", name(payload.place), name(data.place))?;
        if !matches!(send.extended, ExtendedDescriptor::Address(_)) {
            write!(line, ":{}", send.data_length)?;
        }
        pad(line, OPERAND_COLUMNS[2]);
        match send.extended {
            ExtendedDescriptor::Immediate(bits) => write!(line, "{bits:#x}")?,
            ExtendedDescriptor::Address(dword) | ExtendedDescriptor::SurfaceOffset(dword) => {
                write!(line, "a0.{dword}")?
            }
        }
        match send.descriptor {
            Descriptor::Immediate(bits) => write!(line, " {bits:#010x}"),
            Descriptor::Address => line.write_str(" a0.0"),
        }
    }

    fn options(&self, line: &mut String) -> fmt::Result {
        let instruction = self.instruction;
        let mut options: Vec<String> = Vec::new();
        if instruction.writes_accumulator {
            options.push("AccWrEn".into());
        }
        if instruction.ends_thread() {
            options.push("EOT".into());
        }
        if let Detail::Send(Send { extended: ExtendedDescriptor::SurfaceOffset(_), .. }) = instruction.detail {
            options.push("ExBSO".into());
        }
        if let Some(distance) = instruction.swsb.distance {
            let pipes = match distance.pipes {
                Pipes::One(Pipe::Float) => "F",
                Pipes::One(Pipe::Integer) => "I",
                Pipes::All => "A",
                // The assembler wants it said that a `send` with a token waits in all.
                Pipes::Inferred
                    if instruction.swsb.token.is_some() && instruction.inferred_pipes() == Some(Pipes::All) =>
                {
                    "A"
                }
                Pipes::Inferred => "",
            };
            options.push(format!("{pipes}@{}", distance.count));
        }
        if let Some(token) = instruction.swsb.token {
            let mode = match token.mode {
                TokenMode::Set => "",
                TokenMode::Source => ".src",
                TokenMode::Destination => ".dst",
            };
            options.push(format!("${}{mode}", token.id));
        }
        if options.is_empty() { Ok(()) } else { write!(line, " {{{}}}", options.join(",")) }
    }
}

/// Adds at least one space, unless the line is empty.
fn pad(line: &mut String, column: usize) {
    let spaces = column.saturating_sub(line.len()).max(1);
    line.extend(std::iter::repeat_n(' ', spaces));
}

fn token_list(line: &mut String, source: Place) -> fmt::Result {
    let Place::Immediate(mask) = source else { return line.write_str("null") };
    let tokens: Vec<String> = (0..TOKEN_COUNT).filter(|id| mask >> id & 1 != 0).map(|id| format!("${id}")).collect();
    write!(line, "({})", tokens.join(","))
}

fn place(line: &mut String, place: Place, ty: Type) -> fmt::Result {
    match place {
        Place::Direct { register: register @ (Register::Null | Register::ChannelEnable), .. } => {
            write!(line, "{register}")
        }
        Place::Direct { register, offset } => write!(line, "{register}.{}", usize::from(offset) / ty.bytes()),
        Place::Indirect { address, offset: 0 } => write!(line, "r[a0.{address}]"),
        Place::Indirect { address, offset } => write!(line, "r[a0.{address},{offset}]"),
        Place::Immediate(bits) => immediate(line, bits, ty),
    }
}

fn immediate(line: &mut String, bits: u32, ty: Type) -> fmt::Result {
    let decimal = match ty {
        Type::D => Some((bits as i32).to_string()),
        Type::W => Some((bits as i16).to_string()),
        Type::UD | Type::UW if bits < 10 => Some(bits.to_string()),
        Type::F => decimal_float(f32::from_bits(bits)),
        Type::HF => Some(f16::from_bits(bits as u16))
            .filter(|half| half.is_normal() || bits == 0)
            .and_then(|half| decimal_float(half.to_f32())),
        _ => None,
    };
    match decimal {
        Some(text) => line.write_str(&text),
        None => write!(line, "{bits:#x}"),
    }
}

/// The assembler reads a double and rounds it again, which must give the same float.
fn decimal_float(value: f32) -> Option<String> {
    let text = format!("{value:?}");
    let is_plain = value.is_normal() || value == 0.0;
    (is_plain && text.parse::<f64>().is_ok_and(|double| double as f32 == value)).then_some(text)
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(self.into())
    }
}

impl Display for Flag {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "f{}.{}", *self as u8 / 2, *self as u8 % 2)
    }
}

impl Display for Register {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::General(number) => write!(f, "r{number}"),
            Self::Null => f.write_str("null"),
            Self::Address => f.write_str("a0"),
            Self::Accumulator(number) => write!(f, "acc{number}"),
            Self::Flag(number) => write!(f, "f{number}"),
            Self::ChannelEnable => f.write_str("ce0"),
            Self::State => f.write_str("sr0"),
            Self::Control => f.write_str("cr0"),
            Self::Timestamp => f.write_str("tm0"),
        }
    }
}
