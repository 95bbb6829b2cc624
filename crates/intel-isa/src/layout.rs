//! Where each part of an instruction sits in its 128 bits, and the codes that the parts have.

use crate::{Condition, Register, Type};

#[derive(Clone, Copy)]
pub(crate) struct Field {
    low: u8,
    pub width: u8,
}

/// Bits `high` down to `low`, as the manual writes them.
pub(crate) const fn bits(high: u8, low: u8) -> Field {
    Field { low, width: high - low + 1 }
}

pub(crate) const fn bit(position: u8) -> Field {
    bits(position, position)
}

impl Field {
    pub const fn max(self) -> u32 {
        u32::MAX >> (32 - self.width)
    }

    pub const fn get(self, word: u128) -> u32 {
        (word >> self.low) as u32 & self.max()
    }

    pub const fn put(self, value: u32) -> u128 {
        ((value & self.max()) as u128) << self.low
    }

    /// The same for a message's descriptor.
    pub const fn of(self, descriptor: u32) -> u32 {
        descriptor >> self.low & self.max()
    }

    pub const fn is_set(self, descriptor: u32) -> bool {
        self.of(descriptor) != 0
    }

    pub fn with(self, value: impl Into<u32>) -> u32 {
        (value.into() & self.max()) << self.low
    }
}

pub(crate) const OPCODE: Field = bits(6, 0);
pub(crate) const SWSB: Field = bits(15, 8);
pub(crate) const EXEC_SIZE: Field = bits(18, 16);
/// In units of four channels.
pub(crate) const FIRST_CHANNEL: Field = bits(21, 19);
pub(crate) const FLAG: Field = bits(23, 22);
pub(crate) const PREDICATE: Field = bits(27, 24);
pub(crate) const PREDICATE_INVERTED: Field = bit(28);
pub(crate) const COMPACTED: Field = bit(29);
pub(crate) const NO_MASK: Field = bit(31);
pub(crate) const WRITES_ACCUMULATOR: Field = bit(33);
pub(crate) const SATURATE: Field = bit(34);
/// `math` and `sync` have their function here, and `send` its shared function.
pub(crate) const CONDITION: Field = bits(95, 92);
pub(crate) const IMMEDIATE: Field = bits(127, 96);

/// The parts of an operand's place.
pub(crate) mod place {
    use super::{Field, bit, bits};

    pub const IS_GENERAL: Field = bit(0);
    pub const OFFSET: Field = bits(5, 1);
    pub const REGISTER: Field = bits(13, 6);
    pub const INDIRECT_OFFSET: Field = bits(9, 0);
    pub const INDIRECT_ADDRESS: Field = bits(13, 10);
}

pub(crate) const DESTINATION: Field = bits(63, 50);

/// Instructions with one source or two.
pub(crate) mod basic {
    use super::{Field, bit, bits};

    pub const DESTINATION_IS_INDIRECT: Field = bit(35);
    pub const DESTINATION_TYPE: Field = bits(39, 36);
    pub const DESTINATION_STRIDE: Field = bits(49, 48);

    /// The code of the vertical stride that gives each channel its own address.
    pub const PER_CHANNEL: u32 = 15;

    pub struct SourceFields {
        pub ty: Field,
        pub is_immediate: Field,
        pub is_indirect: Field,
        pub place: Field,
        pub vertical: Field,
        pub width: Field,
        pub horizontal: Field,
        pub absolute: Field,
        pub negate: Field,
    }

    pub const SOURCES: [SourceFields; 2] = [
        SourceFields {
            ty: bits(43, 40),
            is_immediate: bit(46),
            is_indirect: bit(80),
            place: bits(79, 66),
            vertical: bits(87, 84),
            width: bits(83, 81),
            horizontal: bits(65, 64),
            absolute: bit(44),
            negate: bit(45),
        },
        SourceFields {
            ty: bits(91, 88),
            is_immediate: bit(47),
            is_indirect: bit(112),
            place: bits(111, 98),
            vertical: bits(119, 116),
            width: bits(115, 113),
            horizontal: bits(97, 96),
            absolute: bit(120),
            negate: bit(121),
        },
    ];
}

/// Instructions with three sources. To make room, regions have no width and types lose their top bit.
pub(crate) mod ternary {
    use super::{Field, bit, bits};

    pub const DESTINATION_TYPE: Field = bits(38, 36);
    /// The top bit of every operand's type.
    pub const IS_FLOAT: Field = bit(39);
    pub const DESTINATION_STRIDE: Field = bit(48);

    /// `bfn` has these in place of the modifiers and the condition.
    pub const FUNCTION: [Field; 2] = [bits(87, 84), bits(95, 92)];
    pub const FUNCTION_CONDITION: Field = bits(45, 44);

    /// By their codes.
    pub const VERTICAL_STRIDES: [u8; 4] = [0, 1, 4, 8];

    pub struct SourceFields {
        pub ty: Field,
        /// The bit that says so, and the value.
        pub immediate: Option<(Field, Field)>,
        pub place: Field,
        pub vertical: &'static [Field],
        pub horizontal: Field,
        pub absolute: Field,
        pub negate: Field,
    }

    pub const SOURCES: [SourceFields; 3] = [
        SourceFields {
            ty: bits(42, 40),
            immediate: Some((bit(46), bits(79, 64))),
            place: bits(79, 66),
            vertical: &[bit(35), bit(43)],
            horizontal: bits(65, 64),
            absolute: bit(44),
            negate: bit(45),
        },
        SourceFields {
            ty: bits(90, 88),
            immediate: None,
            place: bits(111, 98),
            vertical: &[bit(83), bit(91)],
            horizontal: bits(97, 96),
            absolute: bit(86),
            negate: bit(87),
        },
        SourceFields {
            ty: bits(82, 80),
            immediate: Some((bit(47), bits(127, 112))),
            place: bits(127, 114),
            vertical: &[],
            horizontal: bits(113, 112),
            absolute: bit(84),
            negate: bit(85),
        },
    ];

    /// The vertical and horizontal stride that the first two sources spell a stride with.
    pub const fn spelling(stride: u8) -> (u8, u8) {
        if stride == 2 { (4, 2) } else { (stride, 0) }
    }
}

/// `dpas` has the types and places of a three-source instruction, and its shape where that has regions and modifiers.
pub(crate) mod systolic {
    use super::{Field, bits};

    /// The rows of the result, less one.
    pub const REPEAT_COUNT: Field = bits(45, 43);
    /// The logarithm of the dwords in a row of the third source.
    pub const DEPTH: Field = bits(49, 48);
    /// It makes bytes of the factors stand for narrower integers.
    pub const SUB_BYTES: Field = bits(87, 84);
}

pub(crate) mod send {
    use super::{Field, bit, bits};

    pub const ENDS_THREAD: Field = bit(34);
    pub const IS_SURFACE_OFFSET: Field = bit(39);
    pub const EXTENDED_ADDRESS: Field = bits(42, 40);
    pub const DESCRIPTOR_IS_ADDRESS: Field = bit(48);
    pub const EXTENDED_IS_ADDRESS: Field = bit(49);
    pub const DATA_LENGTH: Field = bits(103, 99);

    /// The descriptors are strewn over the bits that whole registers leave free.
    pub const DESCRIPTOR: [Field; 5] = [bits(91, 81), bits(121, 113), bits(55, 51), bits(71, 67), bits(123, 122)];
    pub const EXTENDED: [Field; 4] = [bits(47, 35), bits(65, 64), bits(97, 96), bits(127, 124)];
    /// The lowest bit of the extended descriptor that those hold.
    pub const EXTENDED_SHIFT: u32 = 11;
}

pub(crate) const JIP: Field = bits(127, 96);
pub(crate) const UIP: Field = bits(95, 64);

/// Reads a value that is split over several fields, the low bits first.
pub(crate) fn gather(fields: &[Field], word: u128) -> u32 {
    fields.iter().rev().fold(0, |high, field| high << field.width | field.get(word))
}

pub(crate) fn scatter(fields: &[Field], mut value: u32) -> u128 {
    let mut word = 0;
    for field in fields {
        word |= field.put(value);
        value >>= field.width;
    }
    word
}

/// A vector immediate has the code of a byte, which cannot be an immediate.
pub(crate) const fn type_code(ty: Type) -> u32 {
    match ty {
        Type::UB | Type::UV => 0,
        Type::UW => 1,
        Type::UD => 2,
        Type::B | Type::V => 4,
        Type::W => 5,
        Type::D => 6,
        Type::VF => 8,
        Type::HF => 9,
        Type::F => 10,
    }
}

/// The registers outside the general file, with their numbers.
pub(crate) const ARCHITECTURE_REGISTERS: [(Register, u32); 10] = [
    (Register::Null, 0x00),
    (Register::Address, 0x10),
    (Register::Accumulator(0), 0x20),
    (Register::Accumulator(1), 0x21),
    (Register::Flag(0), 0x30),
    (Register::Flag(1), 0x31),
    (Register::ChannelEnable, 0x40),
    (Register::State, 0x70),
    (Register::Control, 0x80),
    (Register::Timestamp, 0xc0),
];

/// The conditions of `bfn`, by their codes.
pub(crate) const FUNCTION_CONDITIONS: [Option<Condition>; 4] =
    [None, Some(Condition::Eq), Some(Condition::Gt), Some(Condition::Lt)];
