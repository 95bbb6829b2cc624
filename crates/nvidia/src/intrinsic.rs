//! The meanings of the IR's `target_*` instructions. They let addresses and the ABI be optimised as ordinary IR before
//! any machine instruction is chosen. All their operands and results are made of 32-bit words.

use ir::Op;
use nvidia_isa::{Function, Location, Modifiers, Opcode, Operation, Output, Pixel, Special, Type};

use crate::abi::ConstantPlace;

pub type Intrinsics = machine::Intrinsics<Intrinsic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    Special(Special),
    Pixel(Pixel),
    /// A word of a constant bank, which most instructions can read for themselves.
    Constant(ConstantPlace),
    /// The sine or the cosine of a number of turns.
    Turns(Function),
    /// An op on both halves of its operands.
    Halves(Op),
    /// The nearest layer to a float, clamped to 16 bits.
    Layer,

    /// One word, zero-extended if it is shorter in memory. The operands are the two words of the resource, and the
    /// computed part of the offset.
    Load(Access),
    /// The same operands, then the word.
    Store(Access),
    /// The same operands, then the words of the data.
    Atomic(Access, Operation, Type),
    /// The operands are the instruction's arguments, in order.
    Texture {
        opcode: Opcode,
        modifiers: Modifiers,
        handle: Option<ConstantPlace>,
    },
    /// A storage image: the handle, the coordinates, then any data.
    Surface {
        opcode: Opcode,
        modifiers: Modifiers,
    },

    /// At [`Location::Offset`], the operand is that offset.
    Interpolate {
        address: u32,
        is_flat: bool,
        location: Location,
    },
    /// An attribute as a triangle's first two vertices have it, or as its third has it and a word that means nothing.
    AtVertices {
        address: u32,
        is_third: bool,
    },
    /// Whether the lookup that is its operand has met a part of a sparse texture that is missing.
    IsAbsent,
    /// The operands are a thread's words of A, of B and of C.
    MultiplyMatrices {
        opcode: Opcode,
        modifiers: Modifiers,
    },
    /// The handle of the input vertex that has this number in the warp.
    VertexHandle,
    /// Where the attribute is that lies the operand's number of bytes after an address.
    PhysicalAddress {
        address: u32,
        is_output: bool,
    },
    /// Takes a geometry shader's handle, and gives the next.
    Out {
        output: Output,
        stream: u32,
    },
    /// A fragment shader's outputs, in the order of their registers.
    Results,
}

/// The constant part of a memory access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// Added to the computed part.
    pub offset: u32,
    /// Of one word: 1, 2 or 4.
    pub bytes: u8,
    pub is_coherent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    Constant {
        bank: u8,
    },
    /// Global memory. The resource is an address, which is a multiple of 16.
    Buffer,
    /// The same, where the address is only as aligned as the scalar that it leads to.
    Pointer,
    Shared,
    Local,
    /// The first word of the resource names the vertex.
    Attribute {
        addressing: Addressing,
        is_output: bool,
    },
    /// That of a task or a mesh shader.
    StageBuffer(Part),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Inputs,
    Outputs,
    /// The same bytes, where they hold a mesh's attributes.
    SkewedOutputs,
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Addressing {
    /// The offset has no computed part.
    Vertex,
    Patch,
    /// The computed part is an [`Intrinsic::PhysicalAddress`], and there is no other.
    Physical,
}

impl Access {
    /// Of a whole word, which is not coherent.
    pub fn word(space: Space, offset: u32) -> Self {
        Self { space, offset, bytes: 4, is_coherent: false }
    }
}

impl Space {
    pub fn is_global(self) -> bool {
        matches!(self, Self::Buffer | Self::Pointer)
    }
}
