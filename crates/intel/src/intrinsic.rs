//! The meanings of the IR's `target_*` instructions. They let addresses and the ABI be optimised as ordinary IR before
//! any machine instruction is chosen. All their operands and results are made of 32-bit words.

use intel_isa::Type;
use intel_isa::message::{Atomic, SamplerHeader, SamplerOperation, TypedOperation};
use ir::Channel;

use crate::abi::{Field, Sampling};

pub type Intrinsics = machine::Intrinsics<Intrinsic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    Lane,
    /// The SIMD width. It stays unknown until selection, so that one lowering serves every width.
    LaneCount,
    /// A dword of the payload that all lanes share.
    Shared {
        field: Field,
        dword: u8,
    },
    /// A field of the payload that each lane has its own part of. A field of a half stands for both halves.
    PerLane(Field),
    /// The weight of the second or of the third vertex.
    Barycentric {
        is_linear: bool,
        at: Sampling,
        vertex: u8,
    },
    /// The pixel's x or y, as an integer.
    PixelPosition(u8),
    /// The sample number of each of the thread's subspans, in four bits.
    SampleNumbers,
    /// A channel of a fragment shader's input, from the two weights.
    Interpolate(Channel),
    /// The handle of the vertex of a control shader's input patch that the operand names.
    PatchHandle,

    /// Its operand, which is a word of a descriptor. It stands where an index of a surface or a sampler would.
    Bindless,
    /// One word, zero-extended if it is shorter in memory: resource, offset.
    Load(Access),
    /// Resource, offset, word.
    Store(Access),
    /// Resource, offset, then the words of each operand.
    Atomic(Access, Atomic),
    /// Surface, sampler, then the parameters.
    Sample {
        operation: SamplerOperation,
        header: SamplerHeader,
    },
    /// Whether the sampler message that is its operand has met a part of a sparse texture that is missing, as 0 or 1.
    Residency,
    /// Eight registers each of the addends, of B and of A, as so many words of each lane. The results come in pairs.
    MultiplyMatrices {
        types: [Type; 3],
    },
    /// A storage image: surface, `coordinates` coordinates, then any data.
    Typed {
        operation: TypedOperation,
        coordinates: u8,
    },

    /// One slot: handle, and a number of slots to add.
    UrbRead {
        slot: u16,
    },
    /// Handle, a number of slots to add, a mask of dwords, then up to eight words. A mask that is `undef` is left out.
    UrbWrite {
        slot: u16,
        ends_thread: bool,
    },
    /// Any sample mask, four words for each source of colour, then any depth and any stencil value. Without a target, no colour is written.
    RenderTarget {
        target: Option<u8>,
        has_two_sources: bool,
        is_last: bool,
    },
}

/// The constant part of a memory access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// Added to the offset operand. The sum may wrap, except in [`Space::Global`].
    pub offset: u32,
    /// Of one word: 1, 2 or 4. An atomic may have 8.
    pub bytes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    /// In these three the resource is an index into the binding table. What is read from the first two at a constant
    /// offset can be pushed.
    PushConstants,
    Uniform,
    Storage,
    /// The offset and the resource are the low and the high half of an address.
    Global,
    Shared,
    Scratch,
}
