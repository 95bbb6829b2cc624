//! Operands: where they are, how their elements are laid out, and what the bits mean.

use strum::{IntoStaticStr, VariantArray};

use crate::REGISTER_BYTES;

/// The type of an operand's elements, by its suffix in a listing. Xe-HPG has none of 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Type {
    UB,
    B,
    UW,
    W,
    UD,
    D,
    HF,
    F,
    /// An immediate of eight unsigned 4-bit integers, one for each channel.
    UV,
    /// An immediate of eight signed 4-bit integers.
    V,
    /// An immediate of four 8-bit floats.
    VF,
}

impl Type {
    /// Of one element, as the instruction sees it.
    pub const fn bytes(self) -> usize {
        match self {
            Self::UB | Self::B => 1,
            Self::UW | Self::W | Self::HF | Self::UV | Self::V => 2,
            Self::UD | Self::D | Self::F | Self::VF => 4,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::HF | Self::F | Self::VF)
    }

    pub const fn is_signed_integer(self) -> bool {
        matches!(self, Self::B | Self::W | Self::D | Self::V)
    }

    pub const fn is_vector(self) -> bool {
        matches!(self, Self::UV | Self::V | Self::VF)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Register {
    /// One of the general register file, `r0` to `r127`.
    General(u8),
    /// Drops what is written to it.
    Null,
    /// `a0`: sixteen words, each a byte address in the general registers. It also holds computed descriptors.
    Address,
    /// `acc0` or `acc1`, with eight dword channels each. An integer in it has more than 32 bits.
    Accumulator(u8),
    /// `f0` or `f1`, with a bit for each channel.
    Flag(u8),
    /// `ce0`: the channels that control flow has left enabled, shifted down by the instruction's first channel. It
    /// takes no account of the dispatch mask.
    ChannelEnable,
    /// `sr0`. Its third dword is the dispatch mask, and its fourth the same with the helper pixels.
    State,
    /// `cr0`, which has the rounding mode and says which denormals are kept.
    Control,
    /// `tm0`, the clock.
    Timestamp,
}

/// Where the first element of an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// `offset` is in bytes, where a listing counts elements.
    Direct { register: Register, offset: u8 },
    /// In the general registers, `offset` bytes (-512 to 511) after the address in word `address` of `a0`.
    Indirect { address: u8, offset: i16 },
    /// Only a source. A 16-bit value is in the low half.
    Immediate(u32),
}

impl Place {
    pub const NULL: Self = Self::start_of(Register::Null);

    pub const fn start_of(register: Register) -> Self {
        Self::Direct { register, offset: 0 }
    }

    /// `address` is in bytes from the start of `r0`.
    pub const fn general(address: usize) -> Self {
        let register = Register::General((address / REGISTER_BYTES) as u8);
        Self::Direct { register, offset: (address % REGISTER_BYTES) as u8 }
    }

    pub const fn register(self) -> Option<Register> {
        match self {
            Self::Direct { register, .. } => Some(register),
            _ => None,
        }
    }

    /// The inverse of [`Place::general`].
    pub const fn general_address(self) -> Option<usize> {
        match self {
            Self::Direct { register: Register::General(number), offset } => {
                Some(number as usize * REGISTER_BYTES + offset as usize)
            }
            _ => None,
        }
    }

    pub const fn is_immediate(self) -> bool {
        matches!(self, Self::Immediate(_))
    }
}

/// `<vertical;width,horizontal>`: channels read rows of `width` elements, which are `horizontal` elements apart, and
/// each row starts `vertical` elements after the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    pub vertical: u8,
    pub width: u8,
    pub horizontal: u8,
}

impl Region {
    /// Every channel reads the same element.
    pub const SCALAR: Self = Self::strided(0);
    pub const PACKED: Self = Self::strided(1);
    /// For an indirect source, known as VxH: each channel has its own word of `a0`.
    pub const PER_CHANNEL: Self = Self::strided(u8::MAX);

    pub const fn new(vertical: u8, width: u8, horizontal: u8) -> Self {
        Self { vertical, width, horizontal }
    }

    /// Rows of one element never cross a register, so this form is legal wherever the operand starts.
    pub const fn strided(stride: u8) -> Self {
        Self::new(stride, 1, 0)
    }

    /// The distance from each element to the next, if it is always the same.
    pub fn stride(self) -> Option<u8> {
        if self == Self::PER_CHANNEL {
            None
        } else if self.width == 1 {
            Some(self.vertical)
        } else {
            (u32::from(self.vertical) == u32::from(self.width) * u32::from(self.horizontal)).then_some(self.horizontal)
        }
    }

    /// Which element a channel reads, counting from the instruction's first channel.
    pub const fn element(self, channel: usize) -> usize {
        let width = self.width as usize;
        channel / width * self.vertical as usize + channel % width * self.horizontal as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub place: Place,
    /// A three-source instruction takes only a stride: 0, 1, 2 or 4.
    pub region: Region,
    pub ty: Type,
    /// Applied after `absolute`. In a logic instruction it inverts the bits.
    pub negate: bool,
    pub absolute: bool,
}

impl Source {
    pub const NULL: Self = Self::new(Place::NULL, Region::SCALAR, Type::UD);

    pub const fn new(place: Place, region: Region, ty: Type) -> Self {
        Self { place, region, ty, negate: false, absolute: false }
    }

    /// `address` is in bytes from the start of `r0`, and `stride` in elements.
    pub const fn general(address: usize, stride: u8, ty: Type) -> Self {
        Self::new(Place::general(address), Region::strided(stride), ty)
    }

    pub const fn immediate(bits: u32, ty: Type) -> Self {
        let bits = if ty.bytes() == 2 && !ty.is_vector() { bits & 0xffff } else { bits };
        Self::new(Place::Immediate(bits), Region::SCALAR, ty)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Destination {
    pub place: Place,
    /// In elements: 1, 2 or 4.
    pub stride: u8,
    pub ty: Type,
}

impl Destination {
    pub const NULL: Self = Self::null(Type::UD);

    pub const fn new(place: Place, stride: u8, ty: Type) -> Self {
        Self { place, stride, ty }
    }

    /// The type still picks the pipe, and the rules for regions.
    pub const fn null(ty: Type) -> Self {
        Self::new(Place::NULL, 1, ty)
    }

    /// `address` is in bytes from the start of `r0`.
    pub const fn general(address: usize, stride: u8, ty: Type) -> Self {
        Self::new(Place::general(address), stride, ty)
    }
}
