//! What the code expects of whoever launches it: constant banks, descriptors, attributes and the shader header.
//! `docs/nvidia.md` describes the same in prose.
//!
//! A thread starts with nothing in its registers. All that it knows comes from system registers, from [`attribute`]s and
//! from constant banks.
//!
//! | Stage | A thread is | It leaves its results |
//! | --- | --- | --- |
//! | Compute | An invocation, x fastest, with its ids in `SR_TID` and `SR_CTAID` | in memory |
//! | Vertex, evaluation | A vertex | with `AST` |
//! | Control | An output vertex. Those of a patch are neighbours in one warp | with `AST` |
//! | Geometry | An invocation | with `AST` and `OUT` |
//! | Task, mesh | One invocation of each 32. A workgroup is one warp | with `ISBEWR`, in the [`stage_buffer`] |
//! | Fragment | A pixel. Each four lanes are a quad: (x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1) | in registers, at `EXIT` |
//!
//! `KILL` turns a pixel into a helper, whose stores and atomics outside local memory are dropped. An access outside a
//! constant bank, or outside shared or local memory, reads zero and writes nothing. One outside global memory faults.

pub mod attribute;
mod header;
pub mod stage_buffer;

use ir::VarId;

pub(crate) use header::CodeTraits;
pub use header::{Header, Interpolation};

/// A constant bank holds at most this much.
pub const BANK_BYTES: u32 = 1 << 16;

/// All that differs between programs in what they expect of their launcher.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// Of every stage but compute, which has all zeros.
    pub header: Header,
    /// Where the [`root`] table begins.
    pub root: ConstantPlace,
    /// What to write into the constant banks besides the root table, in the order of their places.
    pub descriptors: Vec<Descriptor>,
    /// The buffers that are constant banks themselves.
    pub bound_buffers: Vec<BoundBuffer>,
    /// The contents of [`Resource::ConstantData`].
    pub constant_data: Vec<u32>,
    pub inputs: attribute::Layout,
    pub outputs: attribute::Layout,
    pub stage_buffer: stage_buffer::StageBuffer,
    /// For each transform-feedback buffer.
    pub stream_out: [StreamOut; 4],
    /// The second colour in the header's output map is the first one's second source for blending.
    pub has_second_source: bool,
    /// For each workgroup, from address 0.
    pub shared_bytes: u32,
    /// For each thread, from address 0: its indexed locals, then its spills.
    pub local_bytes: u32,
}

/// `c[bank][offset]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConstantPlace {
    pub bank: u8,
    pub offset: u32,
}

/// The byte offsets in the root table, which the driver fills for each draw or dispatch.
pub mod root {
    pub const BASE_VERTEX: u32 = 0x00;
    pub const BASE_INSTANCE: u32 = 0x04;
    /// Three words, in a compute shader.
    pub const GROUP_COUNT: u32 = 0x0c;
    pub const DRAW_INDEX: u32 = 0x14;
    pub const VIEW_INDEX: u32 = 0x18;
    /// A byte for each of 16 samples: x in bits 3:0 and y in bits 7:4, in sixteenths of a pixel.
    pub const SAMPLE_LOCATIONS: u32 = 0x20;
    /// A copy of [`super::Resource::PushConstants`], if that is neither bound nor has a descriptor.
    pub const PUSH_CONSTANTS: u32 = 0x30;
    pub const PUSH_CONSTANT_BYTES: u32 = 256;
    pub const BYTES: u32 = PUSH_CONSTANTS + PUSH_CONSTANT_BYTES;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    /// The buffer that holds every uniform declared outside a block.
    LooseUniforms,
    /// The buffer that holds every [`ir::StateSlot`].
    DriverState,
    /// The buffer of the atomic counters with this binding.
    Counters(u32),
    /// The image that a fragment shader reads back the framebuffer at this location from.
    Attachment(u32),
    /// The shader's own tables.
    ConstantData,
    /// The buffer of the stage's `push_constant` block.
    PushConstants,
    /// One of the blocks, images, samplers and scenes in a variable, which count in the order of their declaration.
    Member { variable: VarId, index: u32 },
    /// The buffer that holds a descriptor for each member of an array that is large or has no size.
    Descriptors { variable: VarId, kind: DescriptorKind },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoundBuffer {
    pub bank: u8,
    pub resource: Resource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub place: ConstantPlace,
    pub kind: DescriptorKind,
    pub resource: Resource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DescriptorKind {
    /// Four words: the low and the high half of an address that is a multiple of 16, the size in bytes, and zero. That of
    /// a scene has the address of its [tree](machine::bvh).
    Buffer,
    /// One word: the index of a texture header in [`IMAGE_BITS`], and that of a sampler in the others. What the resource
    /// lacks is ignored. The sampler of a rectangle texture takes coordinates in texels. To `SULD` and its kin, a
    /// multisampled image has each pixel's samples side by side.
    ///
    /// The low word of a bindless handle is used as one of these, just as it is.
    Handle,
}

pub const IMAGE_BITS: u32 = 0x000f_ffff;

impl DescriptorKind {
    pub const BUFFER_SIZE_OFFSET: u32 = 8;

    pub fn bytes(self) -> u32 {
        match self {
            Self::Buffer => 16,
            Self::Handle => 4,
        }
    }
}

/// What the stream-out unit appends to one buffer for each vertex.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StreamOut {
    pub stream: u32,
    pub stride: u32,
    /// For each word: a quarter of the address of the attribute that it gets, or [`Self::SKIP`].
    pub attributes: Vec<u8>,
}

impl StreamOut {
    pub const SKIP: u8 = 0xff;
    pub const MAX_ATTRIBUTES: usize = 128;
}
