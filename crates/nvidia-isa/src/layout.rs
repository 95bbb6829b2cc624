//! The terms in which the table says where an instruction has its parts.
//!
//! | Bits | Hold |
//! | --- | --- |
//! | 0 to 8 | the operation |
//! | 9 to 11 | the form, which tells what kind of operand bits 32 to 63 hold |
//! | 12 to 15 | the guard |
//! | 16, 24, 32 and 64 on | as a rule, the destination and three sources |
//! | 72 to 91 | modifiers and predicates |
//! | 105 to 125 | the control bits |

use crate::{File, Flags, Generation, Instruction, Key, Opcode, Select, Type};

/// A run of an instruction's bits.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    pub at: u8,
    pub count: u8,
}

pub(crate) const fn bits(at: u8, count: u8) -> Bits {
    Bits { at, count }
}

pub(crate) const fn bit(at: u8) -> Bits {
    bits(at, 1)
}

impl Bits {
    pub const fn mask(self) -> u64 {
        (1 << self.count) - 1
    }
}

pub(crate) const OPERATION: Bits = bits(0, 9);
pub(crate) const FORM: Bits = bits(9, 3);
pub(crate) const GUARD: u8 = 12;
/// Set where an instruction has a uniform register that its form does not imply.
pub(crate) const HAS_UNIFORM: Bits = bit(91);
pub(crate) const IMMEDIATE: Bits = bits(32, 32);
pub(crate) const CONSTANT_OFFSET: Bits = bits(38, 16);
pub(crate) const CONSTANT_BANK: Bits = bits(54, 5);
pub(crate) const ADDRESS_REGISTER: u8 = 24;
pub(crate) const ADDRESS_OFFSET: Bits = bits(40, 24);
pub(crate) const STRIDE: Bits = bits(78, 2);
pub(crate) const HANDLE_WORD: Bits = bits(40, 14);
pub(crate) const INTERPOLANT_WORD: Bits = bits(64, 8);

pub(crate) const STALL: Bits = bits(105, 4);
pub(crate) const KEEPS_TURN: Bits = bit(109);
pub(crate) const WRITE_BARRIER: Bits = bits(110, 3);
pub(crate) const READ_BARRIER: Bits = bits(113, 3);
pub(crate) const WAITS: Bits = bits(116, 6);
pub(crate) const NO_BARRIER: u8 = 7;

impl File {
    /// Where a register's number goes. The bit after a predicate that is read negates it.
    pub(crate) const fn bits(self, at: u8) -> Bits {
        match self {
            Self::General => bits(at, 8),
            Self::Uniform => bits(at, 6),
            Self::Predicate | Self::UniformPredicate => bits(at, 3),
            Self::Barrier => bits(at, 4),
        }
    }
}

/// One encoding of an opcode.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub opcode: Opcode,
    pub mnemonic: &'static str,
    /// The operation, and the form that it has when its operands are plain registers.
    pub code: u16,
    /// A bit for each other form that its operands may give it.
    pub forms: u8,
    /// It runs on the uniform datapath: all its registers and predicates are uniform ones, and so is its guard.
    pub is_uniform: bool,
    pub since: Generation,
    pub until: Generation,
    /// In the order in which they are spelled.
    pub fields: &'static [Field],
    pub slots: &'static [Slot],
}

impl Row {
    pub fn is_in(&self, generation: Generation) -> bool {
        (self.since..=self.until).contains(&generation)
    }

    pub fn file(&self, file: File) -> File {
        if self.is_uniform { file.to_uniform() } else { file }
    }

    pub(crate) fn has_form(&self, form: u8) -> bool {
        u16::from(form) == self.code >> FORM.at || self.forms >> form & 1 == 1
    }
}

/// A modifier's place.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    Flag {
        flag: Flags,
        at: u8,
        text: &'static str,
    },
    /// The row is for instructions that have this flag.
    Required(Flags),
    Choice {
        key: Key,
        bits: Bits,
        spellings: &'static [Spelling],
    },
    /// The integer type of a conversion, whose sign is apart from its width. In a code, the sign is bit 2.
    Integer {
        key: Key,
        width: Bits,
        sign: u8,
        spellings: &'static [Spelling],
    },
    /// Bits that tell this row from others.
    Fixed {
        bits: Bits,
        code: u8,
    },
    /// An operand that the project never uses, set to the value that does nothing.
    Unused {
        bits: Bits,
        code: u8,
    },
    Text(&'static str),
    /// Text for when a flag is clear.
    Unless(Flags, &'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    pub variant: u8,
    pub code: u8,
    pub text: &'static str,
}

/// An operand's place.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// Among the destinations or the sources.
    pub index: u8,
    pub kind: Kind,
    /// It is there only if the instruction has all of these.
    pub when: Flags,
    /// And none of these.
    pub unless: Flags,
    /// It is not spelled if it is `RZ`, a discarded result or a mask of all four channels.
    pub is_optional: bool,
}

impl Slot {
    pub fn is_in(&self, flags: Flags) -> bool {
        flags.contains(self.when) && !flags.intersects(self.unless)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Destination {
        file: File,
        at: u8,
    },
    Register {
        file: File,
        at: u8,
    },
    /// The registers of a matrix, which are spelled with the order of its elements.
    Factor {
        at: u8,
        suffix: &'static str,
    },
    /// A source of an arithmetic instruction, whose place follows from the form.
    Input {
        input: Input,
        number: Number,
    },
    Unsigned(Bits),
    /// The row is for this immediate, and has no bits for it.
    Implied(u32),
    /// A truth table, in two pieces with the low one first.
    Table(Bits, Bits),
    /// The signs of `FSWZADD`.
    QuadPattern(Bits),
    /// Sources 0 to 2.
    Address(Address),
    /// `[R+0x10]`, from sources 0 and 2. `prefix` is `a` for an attribute.
    Indexed {
        prefix: &'static str,
        has_register: bool,
        offset: Bits,
    },
    /// A fragment shader's attribute.
    Interpolant,
    /// A bound or bindless constant, with the next source as its offset register if that has a place.
    Constant {
        is_bindless: bool,
        register: Option<u8>,
    },
    /// `[R]`.
    Coordinates,
    /// The place of a texture's handle in a constant buffer.
    Handle,
    /// The distance in words from the next instruction, in two pieces with the low one first.
    Target(Bits, Bits),
    /// A modifier that is spelled as an operand.
    Choice {
        key: Key,
        bits: Bits,
        spellings: &'static [Spelling],
    },
    /// The mask of a texture's channels.
    Channels(Bits),
    Text(&'static str),
}

/// How an instruction reaches memory.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    /// The place of its uniform register, if it can have one.
    pub uniform: Option<u8>,
    pub space: Space,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// With the bits of the flags `WIDE_OFFSET` and `DESCRIPTOR`.
    Global {
        wide: u8,
        descriptor: u8,
    },
    Local,
    Shared,
}

/// The form of an access that has a uniform register.
pub(crate) const UNIFORM_ADDRESS_FORM: u8 = 4;

/// The three inputs of the arithmetic units. One of `B` and `C` may be other than a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    A,
    B,
    C,
    /// `B` for a register, and `C` for anything else: an addition is a multiply-add that skips the product.
    Addend,
}

/// What a form has in bits 32 to 63.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wide {
    Register,
    Immediate,
    Constant,
    Uniform,
}

/// The input that each form, from 1 on, has in bits 32 to 63, and what that is.
pub(crate) const FORMS: [(Input, Wide); 7] = [
    (Input::B, Wide::Register),
    (Input::C, Wide::Immediate),
    (Input::C, Wide::Constant),
    (Input::B, Wide::Immediate),
    (Input::B, Wide::Constant),
    (Input::B, Wide::Uniform),
    (Input::C, Wide::Uniform),
];

/// The bits of an input, which go with its place and not with its role.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) at: u8,
    pub(crate) negate: Bits,
    pub(crate) absolute: Bits,
    pub(crate) select: Bits,
}

impl Input {
    /// Where this input is in an instruction of some form, and what it is there.
    pub(crate) fn place(self, form: u8, number: Number) -> (Place, Wide) {
        let (wide_input, wide) = FORMS[usize::from(form) - 1];
        let place = |at: u8, negate: u8, absolute: u8, select: u8| Place {
            at,
            negate: bit(negate),
            absolute: bit(absolute),
            select: bits(select, 2),
        };
        if self == Self::A {
            (place(24, 72, 73, 74), Wide::Register)
        } else if self == wide_input || self == Self::Addend {
            (place(32, 63, 62, 60), wide)
        } else if matches!(number, Number::HalfPair | Number::WholeHalfPair) {
            (place(64, 84, 83, 81), Wide::Register)
        } else {
            (place(64, 75, 74, 81), Wide::Register)
        }
    }
}

/// What an input holds, which decides its modifiers and how an immediate is spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Bits,
    /// Bits that can be inverted.
    Invertible,
    /// An integer that can be negated, and is spelled without a sign.
    Offset,
    /// An integer that cannot be negated.
    Signed,
    /// An integer that can.
    Term,
    /// A float with no modifiers.
    PlainFloat,
    Float,
    Double,
    Half,
    HalfPair,
    /// A pair of halves that cannot be rearranged.
    WholeHalfPair,
    /// An integer in part of a register.
    Byte,
    Short,
    /// Whichever of the above the instruction's modifiers say.
    Typed,
}

impl Number {
    pub fn resolve(self, instruction: &Instruction) -> Self {
        if self != Self::Typed {
            return self;
        }
        let modifiers = &instruction.modifiers;
        match (instruction.opcode, modifiers.data_type) {
            (Opcode::Mufu, _) if instruction.has(Flags::HALF) => Self::Half,
            (Opcode::Mufu, _) if modifiers.function.is_for_doubles() => Self::Double,
            (Opcode::Mufu, _) | (_, Type::F32) => Self::Float,
            (_, Type::F16) => Self::Half,
            (_, Type::F64) => Self::Double,
            (_, Type::U8 | Type::S8) => Self::Byte,
            (_, Type::U16 | Type::S16) => Self::Short,
            (_, Type::S32 | Type::S64) => Self::Signed,
            _ => Self::Bits,
        }
    }

    pub fn can_negate(self) -> bool {
        self.is_float() || matches!(self, Self::Invertible | Self::Offset | Self::Term)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double | Self::Half | Self::HalfPair | Self::WholeHalfPair)
    }

    /// Whether it can be an immediate. A narrow one would only be a conversion that a compiler failed to fold.
    pub fn can_be_immediate(self) -> bool {
        !matches!(self, Self::Half | Self::Byte | Self::Short)
    }

    /// The parts that it can select, with the code and the spelling of each.
    pub fn selects(self) -> &'static [(Select, u8, &'static str)] {
        use Select::{Byte1, Byte2, Byte3, High, Low, Whole};
        match self {
            Self::HalfPair => &[(Whole, 0, ""), (Low, 2, ".H0_H0"), (High, 3, ".H1_H1")],
            Self::Half | Self::Short => &[(Whole, 0, ""), (Low, 0, ""), (High, 1, ".H1")],
            Self::Byte => &[(Whole, 0, ""), (Byte1, 1, ".B1"), (Byte2, 2, ".B2"), (Byte3, 3, ".B3")],
            _ => &[],
        }
    }
}

bitflags::bitflags! {
    /// What a source of an arithmetic instruction can be besides a plain register. Only one source of an instruction
    /// can be an immediate, a constant or a uniform register, and an immediate takes no modifier.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Takes: u8 {
        const IMMEDIATE = 1;
        const CONSTANT = 2;
        const UNIFORM = 4;
        const NEGATE = 8;
        const ABSOLUTE = 16;
    }
}

impl Opcode {
    /// What a source can be, in the opcode's ordinary form. A conversion's answer is for a source of 32 bits or more.
    pub fn takes(self, index: usize) -> Takes {
        self.rows()[0].takes(index)
    }

    /// What it can be besides a uniform register on the uniform datapath, or `None` if the opcode has no such form.
    pub fn uniform_takes(self, index: usize) -> Option<Takes> {
        let rows = self.rows().iter().filter(|row| row.is_uniform);
        rows.map(|row| row.takes(index)).reduce(Takes::union)
    }
}

impl Row {
    fn takes(&self, index: usize) -> Takes {
        let mut takes = Takes::empty();
        for slot in self.slots.iter().filter(|slot| usize::from(slot.index) == index) {
            match slot.kind {
                Kind::Input { input, number } => {
                    let is_float = number.is_float() || number == Number::Typed && self.opcode != Opcode::I2f;
                    takes.set(Takes::NEGATE, is_float || number.can_negate());
                    takes.set(Takes::ABSOLUTE, is_float);
                    for (form, (wide_input, wide)) in (1..).zip(FORMS) {
                        if self.has_form(form) && (input == wide_input || input == Input::Addend) {
                            takes |= match wide {
                                Wide::Register => Takes::empty(),
                                Wide::Immediate => Takes::IMMEDIATE,
                                Wide::Constant => Takes::CONSTANT,
                                Wide::Uniform => Takes::UNIFORM,
                            };
                        }
                    }
                }
                Kind::Unsigned(_) => takes |= Takes::IMMEDIATE,
                Kind::Register { file, .. } if file.is_predicate() => takes |= Takes::NEGATE,
                _ => {}
            }
        }
        takes
    }
}
