//! Registers and the other things that an instruction can read.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::VariantArray)]
pub enum File {
    /// 32 bits for each thread.
    General,
    /// 32 bits for the warp.
    Uniform,
    /// A bit for each thread.
    Predicate,
    UniformPredicate,
    /// A set of threads that are to meet again.
    Barrier,
}

impl File {
    /// How many registers it has. But for barriers, the next number is the constant `RZ`, `URZ`, `PT` or `UPT`.
    pub const fn size(self) -> u32 {
        match self {
            Self::General => 255,
            Self::Uniform => 63,
            Self::Predicate | Self::UniformPredicate => 7,
            Self::Barrier => 16,
        }
    }

    pub const fn prefix(self) -> &'static str {
        match self {
            Self::General => "R",
            Self::Uniform => "UR",
            Self::Predicate => "P",
            Self::UniformPredicate => "UP",
            Self::Barrier => "B",
        }
    }

    pub const fn is_uniform(self) -> bool {
        matches!(self, Self::Uniform | Self::UniformPredicate)
    }

    pub const fn is_predicate(self) -> bool {
        matches!(self, Self::Predicate | Self::UniformPredicate)
    }

    /// The file that takes its place on the uniform datapath.
    pub const fn to_uniform(self) -> Self {
        match self {
            Self::General => Self::Uniform,
            Self::Predicate => Self::UniformPredicate,
            other => other,
        }
    }
}

/// A register, or the first of several. The opcode and its modifiers tell how many.
///
/// Only the encoder limits the number, so a compiler may use any before it has allocated registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register {
    pub file: File,
    pub number: u32,
}

impl Register {
    pub const fn new(file: File, number: u32) -> Self {
        Self { file, number }
    }

    pub const fn general(number: u32) -> Self {
        Self::new(File::General, number)
    }

    pub const fn uniform(number: u32) -> Self {
        Self::new(File::Uniform, number)
    }

    pub const fn predicate(number: u32) -> Self {
        Self::new(File::Predicate, number)
    }

    pub const fn plus(self, count: u32) -> Self {
        Self::new(self.file, self.number + count)
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.file.prefix(), self.number)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// `RZ` or `URZ`, whichever the operand's place holds. As a predicate it is false, which is spelled `!PT`.
    #[default]
    Zero,
    /// `URZ` in a place that could also do without a uniform register.
    UniformZero,
    Register(Register),
    /// For a double, its high word.
    Immediate(u32),
    /// `c[bank][offset]`, in one of the bound constant buffers. The offset is in bytes.
    Constant {
        bank: u8,
        offset: u16,
    },
    /// `cx[URn][offset]`, in the constant buffer that a pair of uniform registers describes.
    Bindless {
        handle: u32,
        offset: u16,
    },
    /// Where a branch goes, in bytes from the start of the code.
    Target(u32),
}

/// The part of a register that a narrow source is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Select {
    /// Both halves, each in its place. For a single half or byte, the lowest.
    #[default]
    Whole,
    /// The low half. A packed instruction gets it twice.
    Low,
    High,
    Byte1,
    Byte2,
    Byte3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Source {
    pub value: Value,
    /// `-` on a number and `!` on a predicate. It is `~` for `POPC`, `FLO`, and every instruction with `.X`.
    pub negate: bool,
    /// Applied before `negate`.
    pub absolute: bool,
    pub select: Select,
}

impl Source {
    pub const ZERO: Self = Self::new(Value::Zero);
    pub const FALSE: Self = Self::ZERO;
    pub const TRUE: Self = Self::FALSE.negated();

    pub const fn new(value: Value) -> Self {
        Self { value, negate: false, absolute: false, select: Select::Whole }
    }

    pub const fn immediate(bits: u32) -> Self {
        Self::new(Value::Immediate(bits))
    }

    pub const fn constant(bank: u8, offset: u16) -> Self {
        Self::new(Value::Constant { bank, offset })
    }

    pub const fn target(address: u32) -> Self {
        Self::new(Value::Target(address))
    }

    pub const fn negated(self) -> Self {
        Self { negate: !self.negate, ..self }
    }

    pub const fn magnitude(self) -> Self {
        Self { negate: false, absolute: true, ..self }
    }

    pub const fn selecting(self, select: Select) -> Self {
        Self { select, ..self }
    }

    pub const fn register(self) -> Option<Register> {
        match self.value {
            Value::Register(register) => Some(register),
            _ => None,
        }
    }

    /// The number in an operand that is always one, such as an offset or a truth table.
    pub const fn number(self) -> Option<u32> {
        match self.value {
            Value::Zero => Some(0),
            Value::Immediate(bits) => Some(bits),
            _ => None,
        }
    }

    pub const fn is_unmodified(self) -> bool {
        !self.negate && !self.absolute && matches!(self.select, Select::Whole)
    }
}

impl From<Value> for Source {
    fn from(value: Value) -> Self {
        Self::new(value)
    }
}

impl From<Register> for Source {
    fn from(register: Register) -> Self {
        Self::new(Value::Register(register))
    }
}
