//! The meanings of the IR's `target_*` instructions. They let descriptors, addresses and the ABI be optimised as
//! ordinary IR before any machine instruction is chosen.

use crate::abi::Argument;
use crate::isa::{Atomic, Dim, ExportTarget, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    Argument(Argument),
    /// One VALU instruction, on the operands as they are.
    Valu(Opcode),
    /// Clamps both half floats of a word between 0 and 1.
    SaturateHalves,
    /// The lane's number, plus the operand.
    Lane,
    /// The 64-bit address of the constant data.
    ConstantData,
    /// The three coefficients of an attribute, spread over each quad. If `is_shared`, lanes that are not active may
    /// have values of their own in the register.
    Parameter {
        attribute: u8,
        channel: u8,
        is_shared: bool,
    },
    /// One vertex's value of a `Parameter`. The first is the provoking one.
    FlatInput {
        vertex: u8,
    },
    /// Where interpolation reads LDS itself, these two take the place of those: primitive mask, i, j.
    Interpolate {
        attribute: u8,
        channel: u8,
    },
    /// The primitive mask.
    Coefficient {
        attribute: u8,
        channel: u8,
        vertex: u8,
    },
    /// A descriptor, as two or four 64-bit values: pointer, offset.
    Descriptor {
        offset: u32,
    },
    /// One word, zero-extended if it is shorter in memory: resource, offset.
    Load(Access),
    /// Resource, offset, then up to four words.
    Store(Access),
    /// Resource, offset, then the data as the hardware takes it.
    Atomic(Access, Atomic),
    /// `ds_ordered_count`: the group's turn, then what it adds.
    OrderedCount {
        control: u16,
    },
    /// A buffer access by element: descriptor, index, scalar offset, then any data.
    Element {
        opcode: Opcode,
        offset: u32,
    },
    /// Descriptor, sampler if any, `addresses` addresses, then any data.
    Image {
        opcode: Opcode,
        dim: Dim,
        dmask: u8,
        unorm: bool,
        coherent: bool,
        addresses: u8,
        /// It has a `Residency`.
        tfe: bool,
        texels: Texels,
    },
    /// The code that came with the operand, an `Image`: zero if all its texels were resident.
    Residency,
    /// Descriptor, then the twelve words of `image_bvh64_intersect_ray`.
    IntersectRay,
    /// The words of A, B and C.
    MultiplyMatrices {
        opcode: Opcode,
        /// Of the integers in A and in B.
        signed: [bool; 2],
        saturates: bool,
    },
    /// A word from the SIMD's clock, or 64 bits from the device's.
    Clock {
        realtime: bool,
    },
    /// An `s_sendmsg`, with the operand in M0.
    Message(u16),
    /// Four operands, `undef` where a channel is off, and then the row if there is one.
    Export {
        target: ExportTarget,
        done: bool,
        /// The first two operands are pairs of half floats, and the others are off.
        has_halves: bool,
    },
    /// The last export of a shader with dual-source blending: four operands for each source.
    ExportTwoSources,
    /// An instruction without operands.
    Control(Opcode, u16),
}

/// What an image instruction gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Texels {
    Words,
    /// Words that the texture unit knows to be floats, and so could round.
    Floats,
    /// The channels of `dmask`, as pairs of half floats.
    Halves,
}

/// The constant part of a memory access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// Added to the offset operand. The sum never wraps.
    pub offset: u32,
    /// Of one word: 1, 2 or 4.
    pub bytes: u8,
    pub coherent: bool,
}

impl Access {
    /// Of whole words, which need not be coherent.
    pub fn words(space: Space, offset: u32) -> Self {
        Self { space, offset, bytes: 4, coherent: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    /// The resource is a descriptor.
    Buffer,
    /// The resource is a 64-bit address.
    Global,
    Shared,
    Scratch,
}

pub type Intrinsics = machine::Intrinsics<Intrinsic>;
