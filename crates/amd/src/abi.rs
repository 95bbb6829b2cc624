//! What the code expects of whoever launches it: the registers that it starts with, and where its descriptors and
//! varyings are. `docs/abi.md` describes the same in prose.

use std::fmt;

use ir::{Builtin, ImageKind, Mode, Shader, Stage, Type, TypeId, Types, VarId, Variable, Varying};

use super::isa::Reg;

/// Pointers in user SGPRs are 32 bits long. This is the high half of them all.
pub const ADDRESS_HIGH: u32 = 2;

/// Where things are in the table that [`Argument::Rings`] points at.
pub mod rings {
    /// The descriptor of the attribute ring.
    pub const ATTRIBUTES: u32 = 0;
    /// The descriptors of the rings that a stage reads from the one before, and writes for the next.
    pub const INPUTS: u32 = 16;
    pub const OUTPUTS: u32 = 32;
    /// The descriptors of the four transform-feedback buffers.
    pub const CAPTURES: u32 = 64;
    /// Sixteen pairs of floats.
    pub const SAMPLE_POSITIONS: u32 = 128;
}

/// A vertex or a patch in a ring between stages is a record of this size, with a fixed place for each varying.
pub const RECORD_BYTES: u32 = 4096;

/// Where the record of a geometry shader's vertex has its stream in bits 1:0, and in bit 2 + n that stream n's strip
/// ends before it. A spare record after an invocation's last has the number of vertices in the next word.
pub const RECORD_FLAGS: u32 = 0;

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
    let slot = match varying {
        Varying::Builtin(builtin, part) => 1 + 2 * BUILTINS.iter().position(|&known| known == builtin)? as u32 + part,
        Varying::Location(location) => 1 + 2 * BUILTINS.len() as u32 + location,
    };
    Some(16 * slot).filter(|&offset| offset < RECORD_BYTES)
}

/// A register's first contents. Those in use are packed in this order, except that a vertex wave's system values
/// have fixed places.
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
    /// The place of the group's first vertex in the transform-feedback buffers, in vertices.
    FirstCaptured,
    WorkgroupCount(u8),

    /// Vertices in bits 7:0, primitives in 15:8, and the wave's number within its group in 27:24.
    WaveInfo,
    /// The group's place in the attribute ring, in units of 512 bytes, in bits 14:0.
    AttributeOffset,
    /// Goes to M0, to tell `lds_param_load` where each quad's parameters are.
    PrimitiveMask,
    WorkgroupId(u8),
    /// The wave's number within its workgroup, in bits 24:20.
    GroupInfo,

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
    /// The sample in bits 11:8, and the layer in 28:16.
    Ancillary,
    Coverage,
    /// Ten bits for each axis.
    LocalIds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sampling {
    Sample,
    Center,
    Centroid,
}

impl Argument {
    pub fn is_vector(self) -> bool {
        self >= Self::Primitive
    }

    pub fn dwords(self) -> u8 {
        if matches!(self, Self::Barycentric { .. }) { 2 } else { 1 }
    }

    fn fixed_register(self, stage: Stage) -> Option<Reg> {
        Some(match self {
            Self::PrimitiveId if stage == Stage::Vertex => Reg::vgpr(2),
            Self::WaveInfo => Reg::sgpr(3),
            Self::AttributeOffset => Reg::sgpr(5),
            Self::Primitive => Reg::vgpr(0),
            Self::VertexId => Reg::vgpr(5),
            Self::InstanceId => Reg::vgpr(8),
            _ => return None,
        })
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
            Self::Position(index) => return write!(f, "fragment position {}", axis(index)),
            Self::Barycentric { is_linear, at } => {
                let place = ["sample", "centre", "centroid"][at as usize];
                return write!(f, "{} barycentrics at the {place}", if is_linear { "linear" } else { "perspective" });
            }
            Self::TessCoord(index) => return write!(f, "tessellation coordinate {}", axis(index)),
            Self::PatchVertices => "vertices in a patch",
            Self::FirstCaptured => "first captured vertex",
            Self::PrimitiveId => "primitive id",
            Self::InvocationId => "invocation id",
            Self::FirstInput => "first input record",
            Self::FirstOutput => "first output record",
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
pub(super) fn user_sgprs(stage: Stage) -> usize {
    if stage == Stage::Compute { 16 } else { 24 }
}

/// Gives each argument its register, unless there are too many.
pub(super) fn place_arguments(stage: Stage, mut arguments: Vec<Argument>) -> Option<Vec<(Argument, Reg)>> {
    // The rasteriser must supply at least one pair.
    if stage == Stage::Fragment && !arguments.iter().any(|argument| argument.dwords() == 2) {
        arguments.push(Argument::Barycentric { is_linear: false, at: Sampling::Center });
    }
    arguments.sort();
    arguments.dedup();
    let fits = arguments.partition_point(|&argument| argument < Argument::WaveInfo) <= user_sgprs(stage);
    let is_primitive_shader = matches!(stage, Stage::Vertex | Stage::TessEval);
    let mut next = if is_primitive_shader { [Reg::sgpr(8), Reg::vgpr(1)] } else { [Reg::sgpr(0), Reg::V0] };
    let place = |argument: Argument| {
        let next = &mut next[usize::from(argument.is_vector())];
        let packed = || std::mem::replace(next, next.offset(argument.dwords().into()));
        (argument, argument.fixed_register(stage).unwrap_or_else(packed))
    };
    fits.then(|| arguments.into_iter().map(place).collect())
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
}

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub resource: Resource,
    pub set: u32,
    pub offset: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub arguments: Vec<(Argument, Reg)>,
    pub bindings: Vec<Binding>,
    /// A fragment shader's attributes, or the slots that a vertex has in the attribute ring.
    pub parameters: Vec<Varying>,
    /// What each position export holds.
    pub positions: Vec<Varying>,
    pub lds_bytes: u32,
    /// For each lane.
    pub scratch_bytes: u32,
}

pub const BUFFER_DESCRIPTOR_BYTES: u32 = 16;
pub const IMAGE_DESCRIPTOR_BYTES: u32 = 32;

/// The room that the descriptors of a type take. A combined sampler's state follows its image.
pub fn descriptor_bytes(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        Type::Array { element, length } => descriptor_bytes(types, element).saturating_mul(length.max(1)),
        Type::Struct(id) if types[id].is_block => BUFFER_DESCRIPTOR_BYTES,
        Type::Struct(id) => {
            types[id].fields.iter().fold(0, |sum, field| sum.saturating_add(descriptor_bytes(types, field.ty)))
        }
        Type::Image(image) if image.kind == ImageKind::Sampler => 2 * IMAGE_DESCRIPTOR_BYTES,
        Type::Image(_) => IMAGE_DESCRIPTOR_BYTES,
        Type::Sampler { .. } => BUFFER_DESCRIPTOR_BYTES,
        _ => 0,
    }
}

/// Lays out the descriptor sets: by descriptor number, with variables that share one in the same place.
pub(super) fn bind(shader: &Shader) -> Vec<Binding> {
    let has_descriptors =
        |(_, variable): &(VarId, &Variable)| matches!(variable.mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo);
    let mut wanted = Vec::new();
    for (id, Variable { ty, mode, decorations, .. }) in shader.variables.iter().filter(has_descriptors) {
        let set = decorations.set.unwrap_or(0);
        let bytes = descriptor_bytes(&shader.types, *ty);
        if shader.types[shader.types.without_arrays(*ty)] == Type::AtomicCounter {
            let binding = decorations.binding.unwrap_or(0);
            wanted.push(((0, 1, binding), Resource::Counters(binding), BUFFER_DESCRIPTOR_BYTES));
        } else if decorations.state_slot.is_some() {
            wanted.push(((0, 3, 0), Resource::DriverState, BUFFER_DESCRIPTOR_BYTES));
        } else if *mode == Mode::Uniform && shader.types.scalar_count(*ty) > 0 {
            wanted.push(((0, 0, 0), Resource::LooseUniforms, BUFFER_DESCRIPTOR_BYTES));
        }
        if bytes > 0 {
            wanted.push(((set, 2, decorations.descriptor.unwrap_or(0)), Resource::Variable(id), bytes));
        }
    }
    wanted.sort_by_key(|&(key, ..)| key);
    wanted.dedup_by_key(|&mut (_, resource, _)| resource);
    let mut bindings = Vec::new();
    for in_set in wanted.chunk_by(|a, b| a.0.0 == b.0.0) {
        let mut offset = 0u32;
        for aliases in in_set.chunk_by(|a, b| a.0 == b.0) {
            bindings.extend(aliases.iter().map(|&((set, ..), resource, _)| Binding { resource, set, offset }));
            offset = offset.saturating_add(aliases.iter().map(|&(.., bytes)| bytes).max().unwrap_or(0));
        }
    }
    bindings
}
