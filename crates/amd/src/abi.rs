//! What the code expects of whoever launches it: the registers that it starts with, and where its descriptors and
//! varyings are. `docs/abi.md` describes the same in prose.

use std::fmt;

use ir::{Builtin, Channel, ImageKind, Mode, Shader, Stage, Type, TypeId, Types, VarId, Variable, Varying};

use crate::generation::StageIo;
use crate::isa::Reg;

/// Pointers in user SGPRs are 32 bits long. This is the high half of them all.
pub const ADDRESS_HIGH: u32 = 2;

/// Where things are in the table that [`Argument::Rings`] points at.
pub mod rings {
    /// The descriptor of the attribute ring.
    pub const ATTRIBUTES: u32 = 0;
    /// The descriptors of the rings that a stage reads from the one before, and writes for the next.
    pub const INPUTS: u32 = 16;
    pub const OUTPUTS: u32 = 32;
    /// The descriptor of the ring in which a task shader says what it launches.
    pub const LAUNCHES: u32 = 48;
    /// The descriptors of the four transform-feedback buffers.
    pub const CAPTURES: u32 = 64;
    /// Sixteen pairs of floats.
    pub const SAMPLE_POSITIONS: u32 = 128;
}

/// The room that a task workgroup has in the ring of payloads, and in [`rings::LAUNCHES`].
pub const PAYLOAD_BYTES: u32 = 16384;
pub const LAUNCH_BYTES: u32 = 16;

/// A vertex or a patch in a ring between stages is a record of this size, with a fixed place for each varying.
pub const RECORD_BYTES: u32 = 4096;

/// The offset of the flags in the record of a geometry shader's vertex. Bits 1:0 are the vertex's stream, and bit
/// 2 + n says that the strip of stream n ends before this vertex.
pub const RECORD_FLAGS: u32 = 0;

/// Each invocation of a geometry shader has a spare record after its last. This offset in it holds the number of
/// vertices that were emitted.
pub const RECORD_VERTEX_COUNT: u32 = 4;

/// The offset of a varying in a record, if there is room for it.
pub fn record_offset(varying: Varying) -> Option<u32> {
    use Builtin::*;
    const BUILTINS: [Builtin; 10] = [
        Position,
        PointSize,
        ClipDistance,
        CullDistance,
        ClipVertex,
        Layer,
        ViewportIndex,
        PrimitiveId,
        TessLevelOuter,
        TessLevelInner,
    ];
    // Slot 0 holds the flags. A built-in has two slots, since there may be eight clip or cull distances.
    let builtin_slot = |index: usize| 1 + 2 * index as u32;
    let slot = match varying {
        // The point size has no use for its second slot.
        Varying::Builtin(PrimitiveShadingRate, _) => return record_offset(Varying::Builtin(PointSize, 1)),
        Varying::Builtin(builtin, part) => builtin_slot(BUILTINS.iter().position(|&known| known == builtin)?) + part,
        Varying::Location(location) => builtin_slot(BUILTINS.len()) + location,
    };
    let offset = 16 * slot;
    (offset < RECORD_BYTES).then_some(offset)
}

/// What a register holds when a wave starts. There are three groups: SGPRs that the driver fills, SGPRs that the
/// hardware fills, and VGPRs. The arguments in use are packed in the order of this list, except those that a
/// generation gives fixed registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Argument {
    Rings,
    DescriptorSet(u32),
    PushConstants,
    /// One word of the push constants, by its offset.
    PushConstant(u32),
    /// A table with a descriptor for each attribute location.
    VertexBuffers,
    BaseVertex,
    BaseInstance,
    DrawId,
    ViewIndex,
    /// The number of vertices in an input patch.
    PatchVertices,
    /// The place of a geometry shader's first record in the transform-feedback buffers, in vertices.
    FirstCaptured,
    /// One, two or three.
    PrimitiveVertices,
    /// How many of the draw's primitives fit every transform-feedback buffer.
    CaptureRoom,
    /// Points at the turn and the sum that an ordered add changes, where those are in memory.
    CaptureCounter,
    WorkgroupCount(u8),
    /// The entry of the task rings that a task workgroup writes, or that a mesh workgroup was launched from.
    TaskEntry,
    /// A table with [`HANDLE_BYTES`] for each bindless handle.
    Handles,
    /// The start of all waves' scratch memory, where the shader must set it up.
    Scratch,

    /// The group's turn among those of the draw in bits 11:0, its vertices in 20:12, and its primitives in 30:22.
    GroupCounts,
    /// Vertices in bits 7:0, primitives in 15:8, and the wave's number within its group in 27:24.
    WaveInfo,
    /// The group's place in the attribute ring, in units of 512 bytes, in bits 14:0.
    AttributeOffset,
    /// Goes to M0, to tell interpolation where each quad's parameters are.
    PrimitiveMask,
    WorkgroupId(u8),
    /// Sixteen bits for each.
    WorkgroupIdsYz,
    /// Has the wave's number within its workgroup.
    GroupInfo,
    /// Where the wave's part of [`Self::Scratch`] begins.
    ScratchOffset,

    /// A primitive's vertex indices, ready for export.
    Primitive,
    /// Without the base vertex.
    VertexId,
    InstanceId,
    PrimitiveId,
    InvocationId,
    TessCoord(u8),
    /// The record of the primitive's first vertex in each ring. That of a patch is the one before.
    FirstInput,
    FirstOutput,
    /// Two registers.
    Barycentric {
        is_linear: bool,
        at: Sampling,
    },
    /// A component of `gl_FragCoord`; the fourth is w, not its reciprocal.
    Position(u8),
    /// A float, positive on the front.
    FrontFace,
    /// The logarithms of the fragment's width and height in bits 3:2 and 5:4, the sample in 11:8, and the layer in 28:16.
    Ancillary,
    Coverage,
    /// Ten bits for each axis.
    LocalIds,
    LocalId(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sampling {
    Sample,
    Center,
    Centroid,
}

impl Argument {
    const FIRST_SYSTEM_SGPR: Self = Self::GroupCounts;
    const FIRST_VGPR: Self = Self::Primitive;
    pub fn is_vector(self) -> bool {
        self >= Self::FIRST_VGPR
    }

    pub(crate) fn is_user_sgpr(self) -> bool {
        self < Self::FIRST_SYSTEM_SGPR
    }

    pub fn dwords(self) -> u8 {
        if matches!(self, Self::Barycentric { .. }) { 2 } else { 1 }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let axis = |axis: u8| ['x', 'y', 'z', 'w'][usize::from(axis)];
        f.write_str(match *self {
            Self::DescriptorSet(set) => return write!(f, "descriptor set {set}"),
            Self::PushConstant(offset) => return write!(f, "push constant at byte {offset}"),
            Self::WorkgroupCount(index) => return write!(f, "workgroup count {}", axis(index)),
            Self::WorkgroupId(index) => return write!(f, "workgroup id {}", axis(index)),
            Self::LocalId(index) => return write!(f, "local invocation id {}", axis(index)),
            Self::Position(index) => return write!(f, "fragment position {}", axis(index)),
            Self::Barycentric { is_linear, at } => {
                let place = match at {
                    Sampling::Sample => "sample",
                    Sampling::Center => "centre",
                    Sampling::Centroid => "centroid",
                };
                return write!(f, "{} barycentrics at the {place}", if is_linear { "linear" } else { "perspective" });
            }
            Self::TessCoord(index) => return write!(f, "tessellation coordinate {}", axis(index)),
            Self::PatchVertices => "vertices in a patch",
            Self::FirstCaptured => "first captured vertex",
            Self::PrimitiveVertices => "vertices in a primitive",
            Self::CaptureRoom => "primitives that transform feedback has room for",
            Self::CaptureCounter => "counter of captured primitives",
            Self::PrimitiveId => "primitive id",
            Self::InvocationId => "invocation id",
            Self::FirstInput => "first input record",
            Self::FirstOutput => "first output record",
            Self::TaskEntry => "entry of the task rings",
            Self::Handles => "bindless descriptors",
            Self::Scratch => "scratch memory",
            Self::ScratchOffset => "wave's offset in scratch memory",
            Self::GroupCounts => "group's turn, and its vertex and primitive counts",
            Self::WorkgroupIdsYz => "workgroup ids y and z",
            Self::Rings => "ring descriptors",
            Self::PushConstants => "push constants",
            Self::VertexBuffers => "vertex buffer descriptors",
            Self::BaseVertex => "base vertex",
            Self::BaseInstance => "base instance",
            Self::DrawId => "draw id",
            Self::ViewIndex => "view index",
            Self::WaveInfo => "vertex and primitive counts",
            Self::AttributeOffset => "attribute ring offset",
            Self::PrimitiveMask => "primitive mask",
            Self::GroupInfo => "wave's place in its workgroup",
            Self::Primitive => "primitive",
            Self::VertexId => "vertex id",
            Self::InstanceId => "instance id",
            Self::FrontFace => "front face",
            Self::Ancillary => "sample and layer",
            Self::Coverage => "coverage",
            Self::LocalIds => "local invocation ids",
        })
    }
}

/// How many SGPRs the driver can fill.
pub(crate) fn user_sgprs(stage: Stage) -> usize {
    if matches!(stage, Stage::Compute | Stage::Task) { 16 } else { 24 }
}

pub(crate) fn is_primitive_shader(stage: Stage) -> bool {
    matches!(stage, Stage::Vertex | Stage::TessEval | Stage::Mesh)
}

/// Gives each argument its register, unless there are too many.
pub(crate) fn place_arguments(
    stage: Stage,
    io: &StageIo,
    mut arguments: Vec<Argument>,
) -> Option<Vec<(Argument, Reg)>> {
    // The rasteriser must supply at least one pair of barycentrics.
    let has_barycentrics = arguments.iter().any(|argument| matches!(argument, Argument::Barycentric { .. }));
    if stage == Stage::Fragment && !has_barycentrics {
        arguments.push(Argument::Barycentric { is_linear: false, at: Sampling::Center });
    }
    arguments.sort();
    arguments.dedup();
    if arguments.iter().filter(|argument| argument.is_user_sgpr()).count() > user_sgprs(stage) {
        return None;
    }

    // The first registers of a primitive shader are kept for the arguments that have fixed ones.
    let mut next_sgpr = Reg::sgpr(if is_primitive_shader(stage) { 8 } else { 0 });
    let mut next_vgpr = Reg::vgpr(if matches!(stage, Stage::Vertex | Stage::TessEval) { 1 } else { 0 });
    let mut placed = Vec::with_capacity(arguments.len());
    for argument in arguments {
        if let Some(reg) = (io.fixed_register)(argument, stage) {
            placed.push((argument, reg));
            continue;
        }
        let next = if argument.is_vector() { &mut next_vgpr } else { &mut next_sgpr };
        placed.push((argument, *next));
        *next = next.offset(argument.dwords().into());
    }
    Some(placed)
}

/// Something that has descriptors in a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// The block that holds every uniform declared outside one.
    LooseUniforms,
    /// The buffer that holds every [`ir::StateSlot`].
    DriverState,
    /// The buffer of the atomic counters with this binding.
    Counters(u32),
    /// A descriptor for each block or opaque value in the variable, in order.
    Variable(VarId),
    /// The colour attachment at this location, as an image that a fragment shader reads back.
    Attachment(u32),
}

/// Where a resource's descriptors are: a set, and a byte offset in it.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub resource: Resource,
    pub set: u32,
    pub offset: u32,
    /// A texture and a sampler that share a binding are the two halves of a combined sampler.
    pub is_combined: bool,
}

impl Binding {
    /// The room that each part of the variable's type takes.
    pub fn measure(&self) -> fn(&Types, TypeId) -> u32 {
        if self.is_combined { combined_bytes } else { descriptor_bytes }
    }
}

/// All that differs between programs in what they expect of their launcher.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub arguments: Vec<(Argument, Reg)>,
    pub bindings: Vec<Binding>,
    /// A fragment shader's attributes, or the parameters that a vertex or a primitive hands over.
    pub parameters: Vec<Varying>,
    /// The attributes that are given for each vertex, rather than as the first vertex's and two differences.
    pub per_vertex_parameters: Vec<Varying>,
    /// The channels of parameters that are half floats, in the low half of their word.
    pub half_parameters: Vec<Channel>,
    /// What each position export holds.
    pub positions: Vec<Varying>,
    /// The second colour is the second source of blending.
    pub blends_second_colour: bool,
    /// A bit for each colour that is exported as two pairs of half floats.
    pub half_colours: u8,
    /// A mesh shader's waves, which may have more lanes than its workgroup has invocations.
    pub mesh_waves: u32,
    /// The most vertices that a group may have, where LDS has room for each. Otherwise zero.
    pub group_vertices: u32,
    /// The VGPRs from this one on have the same 32 lanes in both halves of a wave64.
    pub first_shared_vgpr: Option<u16>,
    pub lds_bytes: u32,
    /// For each lane.
    pub scratch_bytes: u32,
}

pub const BUFFER_DESCRIPTOR_BYTES: u32 = 16;
pub const IMAGE_DESCRIPTOR_BYTES: u32 = 32;
/// A handle has the room of a combined sampler.
pub const HANDLE_BYTES: u32 = 2 * IMAGE_DESCRIPTOR_BYTES;

/// The room that the descriptors of a type take. A combined sampler's state follows its image. A scene has its
/// address.
pub fn descriptor_bytes(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        Type::Array { element, length } => descriptor_bytes(types, element).saturating_mul(length.max(1)),
        Type::Struct(id) if types[id].is_block => BUFFER_DESCRIPTOR_BYTES,
        Type::Struct(id) => {
            types[id].fields.iter().fold(0, |sum, field| sum.saturating_add(descriptor_bytes(types, field.ty)))
        }
        Type::Image(image) if image.kind == ImageKind::Sampler => 2 * IMAGE_DESCRIPTOR_BYTES,
        Type::Image(_) => IMAGE_DESCRIPTOR_BYTES,
        Type::Sampler { .. } | Type::AccelerationStructure => BUFFER_DESCRIPTOR_BYTES,
        _ => 0,
    }
}

/// The room that a texture, a sampler or an array of either takes when each is half of a combined sampler.
fn combined_bytes(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        Type::Array { element, length } => combined_bytes(types, element).saturating_mul(length.max(1)),
        _ => 2 * IMAGE_DESCRIPTOR_BYTES,
    }
}

/// The order of descriptors within a set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    LooseUniforms,
    Counters { binding: u32 },
    Variable { descriptor: u32 },
    DriverState,
    Attachment { location: u32 },
}

/// A resource that needs room in a descriptor set.
struct Entry {
    set: u32,
    position: Position,
    resource: Resource,
    bytes: u32,
}

/// Lays out the descriptor sets. Variables with the same descriptor number get the same offset.
pub(crate) fn bind(shader: &Shader) -> Vec<Binding> {
    let types = &shader.types;
    let mut entries = descriptor_entries(shader);
    entries.sort_by_key(|entry| (entry.set, entry.position));
    entries.dedup_by_key(|entry| entry.resource);

    let mut bindings = Vec::new();
    for in_set in entries.chunk_by(|a, b| a.set == b.set) {
        let mut offset = 0u32;
        for aliases in in_set.chunk_by(|a, b| a.position == b.position) {
            let type_of = |entry: &Entry| match entry.resource {
                Resource::Variable(id) => Some(shader.variables[id].ty),
                _ => None,
            };
            let element = |entry: &Entry| type_of(entry).map(|ty| types[types.without_arrays(ty)]);
            let is_sampler = |entry: &Entry| matches!(element(entry), Some(Type::Sampler { .. }));
            let is_image = |entry: &Entry| matches!(element(entry), Some(Type::Image(_)));
            let has_both = aliases.iter().any(is_sampler) && aliases.iter().any(is_image);
            let mut bytes = 0;
            for entry @ &Entry { resource, set, .. } in aliases {
                let is_combined = has_both && (is_sampler(entry) || is_image(entry));
                let skip = if is_combined && is_sampler(entry) { IMAGE_DESCRIPTOR_BYTES } else { 0 };
                bindings.push(Binding { resource, set, offset: offset.saturating_add(skip), is_combined });
                let combined = type_of(entry).filter(|_| is_combined).map(|ty| combined_bytes(types, ty));
                bytes = bytes.max(combined.unwrap_or(entry.bytes));
            }
            offset = offset.saturating_add(bytes);
        }
    }
    bindings
}

fn descriptor_entries(shader: &Shader) -> Vec<Entry> {
    let types = &shader.types;
    // Uniforms that are in no block live in buffers of the driver's, in set 0.
    let driver_buffer = |position, resource| Entry { set: 0, position, resource, bytes: BUFFER_DESCRIPTOR_BYTES };
    let mut entries = Vec::new();
    for (id, Variable { ty, mode, decorations, .. }) in shader.variables.iter() {
        if !matches!(mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo) {
            continue;
        }
        if types[types.without_arrays(*ty)] == Type::AtomicCounter {
            let binding = decorations.binding.unwrap_or(0);
            entries.push(driver_buffer(Position::Counters { binding }, Resource::Counters(binding)));
        } else if decorations.state_slot.is_some() {
            entries.push(driver_buffer(Position::DriverState, Resource::DriverState));
        } else if *mode == Mode::Uniform && types.scalar_count(*ty) > 0 {
            entries.push(driver_buffer(Position::LooseUniforms, Resource::LooseUniforms));
        }

        let bytes = descriptor_bytes(types, *ty);
        if bytes > 0 {
            let set = decorations.set.unwrap_or(0);
            let position = Position::Variable { descriptor: decorations.descriptor.unwrap_or(0) };
            entries.push(Entry { set, position, resource: Resource::Variable(id), bytes });
        }
    }
    for variable in shader.variables.values().filter(|variable| variable.decorations.framebuffer_fetch) {
        for scalar in shader.varying_scalars(variable) {
            if let Channel(Varying::Location(location), _) = scalar.first {
                let position = Position::Attachment { location };
                let resource = Resource::Attachment(location);
                entries.push(Entry { set: 0, position, resource, bytes: IMAGE_DESCRIPTOR_BYTES });
            }
        }
    }
    entries
}

/// The descriptor that serves every tree of a scene, since nodes are given by their whole address. It asks for the children
/// of a box from the nearest to the farthest, and for the barycentrics of a triangle.
pub const BVH_DESCRIPTOR: [u32; 4] = [0, 1 << 31, u32::MAX, 0x8100_03ff];
