//! What the code expects of whoever launches it: the thread payload, the binding table and the entries of the URB.
//! `docs/intel.md` describes the same in prose.
//!
//! A register is eight dwords, and `r1.2` is the third dword of `r1`. A field that has a dword for each lane takes one
//! register for each eight lanes.

use std::fmt;

use ir::{Builtin, Channel, VarId, Varying};
use machine::lower::mesh::Records;

/// The indices above these have meanings of their own.
pub const MAX_SURFACES: usize = 240;
/// A message can name this many samplers. For a later one, its header moves the pointer to the table.
pub const SAMPLERS_IN_REACH: u32 = 16;
pub const SAMPLER_STATE_BYTES: u32 = 16;
/// A driver pads the push constants to a multiple of this, so that a block load may read past the last.
pub const PUSH_CONSTANT_BLOCK_BYTES: u32 = 256;

/// All that differs between programs in what they expect of their launcher.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// What a thread starts with, and the first register of each field, in the order of the registers.
    pub payload: Vec<(Field, u8)>,
    /// The binding table.
    pub surfaces: Vec<Surface>,
    /// The table of sampler states. That of a rectangle texture takes coordinates in texels.
    pub samplers: Vec<Member>,
    /// The contents of [`Surface::ConstantData`].
    pub constant_data: Vec<u32>,
    /// The URB entries that a geometry or tessellation stage reads, and those that a stage before the rasteriser writes.
    pub inputs: EntryLayout,
    pub outputs: EntryLayout,
    pub mesh: MeshLayout,
    /// What a geometry shader's entry has before its vertices.
    pub control_data: ControlData,
    /// In the order in which the stream-out unit works through them.
    pub stream_out: Vec<StreamOutDeclaration>,
    /// What every render-target write has besides its colours.
    pub writes_depth: bool,
    pub writes_sample_mask: bool,
    pub writes_stencil: bool,
    /// The fragments may be larger than a pixel, and [`Field::Subspans`] has their size.
    pub is_coarse: bool,
    /// Shared local memory, for each workgroup.
    pub shared_bytes: u32,
    /// For each thread. The surface-state offset in bits 31:10 of `r0.5` leads to it, and the hardware adds the thread's
    /// own place.
    pub scratch_bytes: u32,
}

/// A part of the thread payload. The fields that a program uses follow each other without gaps, in this order, except
/// that a SIMD32 fragment shader has all the per-lane fields of its first half before those of its second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Field {
    /// `r0`. Every stage has the pointer to its sampler states in bits 31:5 of `r0.3`, and its scratch in `r0.5`.
    ///
    /// - Compute: the workgroup's id in `r0.1`, `r0.6` and `r0.7`. `r0.2` has the thread's number within the workgroup
    ///   in bits 7:0, and the number of threads in bits 31:24.
    /// - Task, mesh: the workgroup's number in `r0.1`, and `r0.2` as in a compute shader. The handle of the output entry is
    ///   in bits 15:0 of `r0.6`, and that of the task's entry, for a mesh shader, in those of `r0.7`.
    /// - Control: the handle of the output patch in `r0.0`, the primitive's id in `r0.1`, and the thread's number in
    ///   `r0.2`, as in a compute shader. A patch has a thread for each eight output vertices, and all their lanes are enabled.
    /// - Evaluation: the handle of the input patch in `r0.0`, and the primitive's id in `r0.1`.
    Header,

    /// One axis of `gl_LocalInvocationID`, 16 bits for each lane: one register, or two at SIMD32.
    LocalIds(u8),
    /// The address of the push constants in dwords 0 and 1, and the number of workgroups in dwords 2 to 4. A task or
    /// mesh shader has the draw's number in dword 5.
    InlineData,

    /// One component of `gl_TessCoord`. All three are always there.
    TessCoord(u8),
    /// The handle of each lane's output entry. A geometry shader has it in bits 15:0, and `gl_InvocationID` in 31:27.
    OutputHandles,
    /// Of each lane of a geometry shader.
    PrimitiveIds,
    /// Geometry: for each lane, the handle of this vertex of its primitive.
    VertexHandles(u8),
    /// Control: four registers, with the handle of each vertex of the input patch.
    PatchHandles,

    /// Of 16 lanes, which are four subspans of 2 by 2 pixels, each in the order (x, y), (x + 1, y), (x, y + 1),
    /// (x + 1, y + 1). All lanes of a subspan are enabled, helpers included.
    ///
    /// Dword 0 has each subspan's sample number in four bits, or else a byte each for the width and the height of a coarse
    /// fragment. Dword 1 has the layer in bits 26:16, and bit 15 set for a
    /// back face. Dwords 2 to 5 have each subspan's x and y, as two 16-bit integers. Bits 15:0 of dword 7 are set for
    /// the pixels that are covered.
    Subspans {
        half: u8,
    },
    /// For each eight lanes of the half, a register of the second vertex's weights, then one of the third's.
    Barycentrics {
        half: u8,
        is_linear: bool,
        at: Sampling,
    },
    /// `gl_FragCoord.z`.
    SourceDepth {
        half: u8,
    },
    /// The reciprocal of `gl_FragCoord.w`.
    SourceW {
        half: u8,
    },
    /// One register. Each lane has a byte for x and a byte for y, in sixteenths of a pixel.
    SamplePositions {
        half: u8,
    },
    /// The covered samples of the whole pixel.
    Coverage {
        half: u8,
    },

    /// The 32 bytes at an offset in a buffer. What lies past the buffer's end is zero. Neighbours make a range, and there
    /// are at most four ranges.
    Pushed {
        source: PushSource,
        offset: u32,
    },

    /// One component of a vertex attribute, for each lane. Only those that are read are there.
    Attribute(Channel),
    /// For each lane. It does not include the base vertex.
    VertexId,
    /// For each lane, like the three after it.
    InstanceId,
    BaseVertex,
    BaseInstance,
    DrawId,
    /// Two registers, with four dwords for each channel of a fragment shader's input: the changes from the first vertex
    /// to the second and to the third, one that is unused, and the value at the first vertex.
    Setup(Varying),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sampling {
    Center,
    Centroid,
    Sample,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PushSource {
    /// One register: see [`driver_values`].
    DriverValues,
    /// An index into the binding table.
    Surface(u8),
}

/// The byte offsets in [`PushSource::DriverValues`].
pub mod driver_values {
    pub const VIEW_INDEX: u32 = 0;
    /// The number of vertices in the input patch.
    pub const PATCH_VERTICES: u32 = 4;
    /// A byte for each of 16 samples: x in bits 7:4 and y in bits 3:0, in sixteenths of a pixel.
    pub const SAMPLE_POSITIONS: u32 = 16;
}

impl Field {
    /// How many registers it takes in a thread of so many lanes.
    pub fn registers(self, lanes: u32) -> u32 {
        let per_half = lanes.min(16) / 8;
        match self {
            Self::LocalIds(_) => lanes.div_ceil(16),
            Self::PatchHandles => 4,
            Self::Barycentrics { .. } => 2 * per_half,
            Self::SourceDepth { .. } | Self::SourceW { .. } | Self::Coverage { .. } => per_half,
            Self::Setup(_) => 2,
            _ => 1,
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let axis = |axis: u8| ['x', 'y', 'z', 'w'][usize::from(axis)];
        f.write_str(match *self {
            Self::LocalIds(index) => return write!(f, "local invocation id {}", axis(index)),
            Self::TessCoord(index) => return write!(f, "tessellation coordinate {}", axis(index)),
            Self::VertexHandles(vertex) => return write!(f, "URB handles of input vertex {vertex}"),
            Self::Barycentrics { is_linear, at, .. } => {
                let place = match at {
                    Sampling::Center => "centre",
                    Sampling::Centroid => "centroid",
                    Sampling::Sample => "sample",
                };
                return write!(f, "{} barycentrics at the {place}", if is_linear { "linear" } else { "perspective" });
            }
            Self::Pushed { source: PushSource::Surface(index), offset } => {
                return write!(f, "pushed from surface {index}, at byte {offset}");
            }
            Self::Attribute(Channel(varying, index)) => return write!(f, "{}, {}", Named(varying), axis(index)),
            Self::Setup(varying) => return write!(f, "plane equations of {}", Named(varying)),
            Self::Header => "thread header",
            Self::InlineData => "address of the push constants, and workgroup count",
            Self::OutputHandles => "URB handles of the outputs",
            Self::PrimitiveIds => "primitive id",
            Self::PatchHandles => "URB handles of the input vertices",
            Self::Subspans { .. } => "subspan positions and pixel mask",
            Self::SourceDepth { .. } => "depth",
            Self::SourceW { .. } => "w",
            Self::SamplePositions { .. } => "sample position",
            Self::Coverage { .. } => "coverage",
            Self::Pushed { source: PushSource::DriverValues, .. } => "the driver's values",
            Self::VertexId => "vertex id",
            Self::InstanceId => "instance id",
            Self::BaseVertex => "base vertex",
            Self::BaseInstance => "base instance",
            Self::DrawId => "draw id",
        })
    }
}

/// Prints a varying.
struct Named(Varying);

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Varying::Location(location) => write!(f, "location {location}"),
            Varying::Builtin(builtin, _) => f.write_str(builtin.into()),
        }
    }
}

/// An entry of the binding table. A buffer is addressed in bytes. A dword of it that begins past its end reads as zero,
/// and is not written. `resinfo` gives its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// The colour attachment at a location. These come first, so that the index is the location.
    RenderTarget(u32),
    /// The buffer that holds every uniform declared outside a block.
    LooseUniforms,
    /// The buffer that holds every [`ir::StateSlot`].
    DriverState,
    /// The buffer of the atomic counters with this binding.
    Counters(u32),
    /// The image that a fragment shader reads back the framebuffer at a location from.
    Attachment(u32),
    /// The shader's own tables.
    ConstantData,
    /// A block, the push constants among them, or an image. For a scene it is a buffer with the address of its
    /// [tree](machine::bvh). If the member is a sampler, the entry is unused.
    Member(Member),
    /// A buffer with a [`descriptor`] for each member of a variable that is bindless.
    Descriptors(VarId),
    /// A buffer of [`descriptor`]s, which the low word of a bindless handle indexes.
    Handles,
}

/// The byte offsets of the words by which a bindless member is reached.
pub mod descriptor {
    /// The offset of its surface's state in the bindless heap, which goes into an extended descriptor.
    pub const SURFACE: u32 = 0;
    /// The pointer to its sampler's state, which goes into a message's header.
    pub const SAMPLER: u32 = 4;
    pub const BYTES: u32 = 8;
}

/// One of the blocks, images and samplers in a variable, which count in the order of their declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub variable: VarId,
    pub index: u32,
}

/// Where varyings lie in an entry of the URB, which is made of slots of four dwords.
///
/// A vertex has a header, the position, two slots of distances, a slot for each location, and one each for
/// `gl_ClipVertex` and `gl_PrimitiveID`. A patch has two slots of tessellation levels and a slot for each location of a
/// `patch` varying, and then its vertices.
///
/// A shading rate is the width and the height of a fragment, as two half floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EntryLayout {
    /// The cull distances follow this many clip distances.
    pub clip_distances: u32,
    pub locations: u32,
    pub patch_locations: u32,
}

impl EntryLayout {
    pub const FIRST_LOCATION_SLOT: u32 = 4;
    const FIRST_PATCH_LOCATION_SLOT: u32 = 2;
    const MAX_DISTANCES: u32 = 8;

    /// The dword that holds a channel, from the start of its vertex.
    pub fn vertex_dword(self, Channel(varying, channel): Channel) -> Option<u32> {
        let channel = u32::from(channel);
        let distance = |index: u32| (index < Self::MAX_DISTANCES).then_some(8 + index);
        let in_slot = |slot: u32| Some(4 * (Self::FIRST_LOCATION_SLOT + slot) + channel);
        match varying {
            Varying::Builtin(Builtin::PrimitiveShadingRate, _) => Some(0),
            Varying::Builtin(Builtin::Layer, _) => Some(1),
            Varying::Builtin(Builtin::ViewportIndex, _) => Some(2),
            Varying::Builtin(Builtin::PointSize, _) => Some(3),
            Varying::Builtin(Builtin::Position, _) => Some(4 + channel),
            Varying::Builtin(Builtin::ClipDistance, part) if 4 * part + channel < self.clip_distances => {
                distance(4 * part + channel)
            }
            Varying::Builtin(Builtin::CullDistance, part) => distance(self.clip_distances + 4 * part + channel),
            Varying::Location(location) if location < self.locations => in_slot(location),
            Varying::Builtin(Builtin::ClipVertex, _) => in_slot(self.locations),
            Varying::Builtin(Builtin::PrimitiveId, _) => in_slot(self.locations + 1),
            _ => None,
        }
    }

    /// The dword that holds a channel of what a patch has one of. The levels run backwards from the end of the header.
    pub fn patch_dword(self, Channel(varying, channel): Channel) -> Option<u32> {
        let channel = u32::from(channel);
        match varying {
            Varying::Builtin(Builtin::TessLevelOuter, _) => Some(7 - channel),
            Varying::Builtin(Builtin::TessLevelInner, _) => Some(3 - channel),
            Varying::Location(location) if location < self.patch_locations => {
                Some(4 * (Self::FIRST_PATCH_LOCATION_SLOT + location) + channel)
            }
            _ => None,
        }
    }

    /// From one vertex to the next, in a patch or in a geometry shader's entry. The URB is allocated in pairs of slots.
    pub fn vertex_slots(self) -> u32 {
        (Self::FIRST_LOCATION_SLOT + self.locations + 2).next_multiple_of(2)
    }

    /// The slot at which a patch's first vertex begins.
    pub fn patch_slots(self) -> u32 {
        Self::FIRST_PATCH_LOCATION_SLOT + self.patch_locations
    }
}

/// The entry that a task shader's workgroup writes, and its mesh shaders read.
pub mod task_entry {
    /// The product of the workgroups to launch is in dword 0, and the three factors follow.
    pub const COUNTS_SLOT: u32 = 0;
    pub const PAYLOAD_SLOT: u32 = 2;
}

/// The entry that a mesh shader's workgroup writes. The number of its primitives is in dword 0, and that of its vertices in
/// dword 1. From slot 2 on come the primitives and then the vertices, each with a slot for each varying.
#[derive(Clone, Debug, Default)]
pub struct MeshLayout {
    pub primitives: Records,
    pub vertices: Records,
}

impl MeshLayout {
    const FIRST_SLOT: u32 = 2;

    /// The primitives or the vertices, and the slot at which they begin.
    pub fn records(&self, is_per_primitive: bool) -> (&Records, u32) {
        if is_per_primitive {
            return (&self.primitives, Self::FIRST_SLOT);
        }
        (&self.vertices, Self::FIRST_SLOT + self.primitives.capacity * self.primitives.slots())
    }

    pub fn slots(&self) -> u32 {
        let (vertices, start) = self.records(false);
        start + vertices.capacity * vertices.slots()
    }
}

/// The entry that an invocation of a geometry shader writes has the number of its vertices in dword 0, the control data
/// from slot 2 on, and then the vertices. The first vertex has the lowest bits of the control data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ControlData {
    /// All vertices are in stream 0, and in one strip.
    #[default]
    None,
    /// A bit for each vertex, which is set if the strip ends after it.
    Cuts,
    /// Two bits for each vertex, which is a point: its stream.
    Streams,
}

impl ControlData {
    pub const FIRST_SLOT: u32 = 2;

    pub fn bits_per_vertex(self) -> u32 {
        match self {
            Self::None => 0,
            Self::Cuts => 1,
            Self::Streams => 2,
        }
    }

    pub fn first_vertex_slot(self, max_vertices: u32) -> u32 {
        Self::FIRST_SLOT + 2 * (max_vertices * self.bits_per_vertex()).div_ceil(256)
    }
}

/// An `SO_DECL`: the stream-out unit appends some dwords of one slot of each vertex to a buffer, or skips as many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamOutDeclaration {
    pub stream: u32,
    pub buffer: usize,
    /// `None` for a hole.
    pub slot: Option<u32>,
    /// A bit for each dword of the slot.
    pub component_mask: u8,
}
