//! Variables, and everything that a declaration can say about them.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};
use source::Span;
use strum::{EnumString, IntoStaticStr};

use super::text::properties;
use super::{TypeId, handle};

handle! {
    #[derive(Serialize, Deserialize)]
    VarId
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Variable {
    /// Empty for a block without an instance name. Names need not be unique.
    pub name: String,
    pub ty: TypeId,
    pub mode: Mode,
    pub decorations: Decorations,
    /// The bits of every scalar in declaration order, matrices by column. Only constants and uniforms have any.
    pub initializer: Vec<u64>,
    pub span: Span,
    /// Where each member of an output block is declared, if the front end knows.
    pub member_spans: Vec<Span>,
}

impl Variable {
    pub fn new(name: impl Into<String>, ty: TypeId, mode: Mode) -> Self {
        Self { name: name.into(), ty, mode, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    /// Private to an invocation: a local, a parameter or a plain global.
    #[default]
    Temp,
    /// A table that holds its initialiser for ever.
    Constant,
    /// A stage input or a system value.
    In,
    Out,
    /// A uniform outside any block, opaque ones included.
    Uniform,
    Ubo,
    Ssbo,
    PushConstant,
    Shared,
    /// Memory behind a buffer reference. No variable has this mode; `deref_cast` does.
    Global,
    /// What a task shader's workgroup hands to the mesh shader's that it launches.
    TaskPayload,
    /// What this shader sends along with a ray, and gets back changed.
    RayPayload,
    /// The payload of the ray that has invoked this shader.
    RayPayloadIn,
    HitAttribute,
    CallableData,
    CallableDataIn,
    /// The block in the shader binding table.
    ShaderRecord,
}

impl Mode {
    pub const fn is_read_only(self) -> bool {
        matches!(self, Self::Constant | Self::In | Self::Uniform | Self::Ubo | Self::PushConstant | Self::ShaderRecord)
    }
}

properties! {
    /// The qualifiers of a variable or of a block member.
    pub struct Decorations {
        /// Built-ins are variables of their own, never members: `gl_in[i].gl_Position` is a `per_vertex` array.
        builtin: Option<Builtin>,
        /// As declared or, for inputs and outputs, as the linker assigned it.
        location: Option<u32>,
        explicit_location: bool,
        component: Option<u32>,
        /// The dual-source blending index.
        index: Option<u32>,
        interpolation: Option<Interpolation>,
        centroid: bool,
        sample: bool,
        patch: bool,
        /// The outermost array runs over the vertices of a primitive, a patch or a mesh, and takes no locations.
        per_vertex: bool,
        /// It has one value for each primitive of a mesh. In an output, that is what the outermost array runs over.
        per_primitive: bool,
        invariant: bool,
        precise: bool,
        precision: Option<Precision>,
        stream: Option<u32>,
        /// A fragment output that can be read to get what the framebuffer holds.
        framebuffer_fetch: bool,

        /// The buffer, whether declared or inherited.
        xfb_buffer: Option<u32>,
        explicit_xfb_buffer: bool,
        /// Set exactly when this is captured by qualifiers: its own offset, or its block's.
        xfb_offset: Option<u32>,
        explicit_xfb_offset: bool,
        xfb_stride: Option<u32>,
        explicit_xfb_stride: bool,

        /// As declared. OpenGL numbers each kind of resource apart, so this alone does not tell two apart.
        binding: Option<u32>,
        set: Option<u32>,
        /// The binding within `set` (0 if none) that back ends use: `binding` in Vulkan GLSL, else the linker's
        /// choice. The opaque members of a struct take consecutive ones from here, in declaration order.
        descriptor: Option<u32>,
        input_attachment_index: Option<u32>,
        /// In bytes: of a member in its block, or of an atomic counter in its buffer.
        offset: Option<u32>,
        align: Option<u32>,
        row_major: bool,
        access: Access,
        format: Option<ImageFormat>,

        /// From `assign_var_locations`: in the units of the type size or, for a uniform block, its index.
        driver_location: Option<u32>,
        /// A hidden uniform, which the driver fills.
        state_slot: Option<StateSlot>,
    }
}

impl Decorations {
    /// Whether the precision is `mediump` or `lowp`.
    pub fn is_relaxed(&self) -> bool {
        self.precision.is_some_and(|precision| precision < Precision::Highp)
    }
}

/// Driver state: each is a scale and an offset for y, and they lie one after another in a buffer of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum StateSlot {
    WposYTransform,
    PointCoordYTransform,
}

impl StateSlot {
    /// In bytes.
    pub const fn offset(self) -> u32 {
        8 * self as u32
    }

    pub const fn variable_name(self) -> &'static str {
        match self {
            Self::WposYTransform => "gl_FbWposYTransform",
            Self::PointCoordYTransform => "gl_PntcYTransform",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Interpolation {
    Smooth,
    Flat,
    NoPerspective,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase")]
pub enum Precision {
    Lowp,
    Mediump,
    Highp,
}

bitflags! {
    /// Memory qualifiers.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Access: u8 {
        const COHERENT = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const READONLY = 8;
        const WRITEONLY = 16;
    }
}

/// The format qualifiers of storage images, in the order that SPIR-V numbers them from 1.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, strum::VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum ImageFormat {
    Rgba32f, Rgba16f, R32f, Rgba8, Rgba8Snorm, Rg32f, Rg16f, R11fG11fB10f, R16f, Rgba16, Rgb10A2, Rg16, Rg8, R16, R8,
    Rgba16Snorm, Rg16Snorm, Rg8Snorm, R16Snorm, R8Snorm,
    Rgba32i, Rgba16i, Rgba8i, R32i, Rg32i, Rg16i, Rg8i, R16i, R8i,
    Rgba32ui, Rgba16ui, Rgba8ui, R32ui, Rgb10A2ui, Rg32ui, Rg16ui, Rg8ui, R16ui, R8ui,
}

/// What a `gl_` variable means. The variable keeps the name and type that the source knew it by, so
/// `gl_SubGroupInvocationARB` and `gl_SubgroupInvocationID` are one built-in.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Builtin {
    Position, PointSize, ClipDistance, CullDistance, ClipVertex, Layer, ViewportIndex, PrimitiveId, ViewIndex,
    VertexId, InstanceId, InstanceIndex, BaseVertex, BaseInstance, DrawId,
    InvocationId, PatchVerticesIn, TessLevelOuter, TessLevelInner, TessCoord,
    FragCoord, FrontFacing, PointCoord, SampleId, SamplePosition, SampleMaskIn, HelperInvocation,
    FragColor, FragData, FragDepth, SampleMask,
    NumWorkgroups, WorkgroupId, LocalInvocationId, GlobalInvocationId, LocalInvocationIndex,
    SubgroupSize, SubgroupInvocationId, NumSubgroups, SubgroupId,
    SubgroupEqMask, SubgroupGeMask, SubgroupGtMask, SubgroupLeMask, SubgroupLtMask,
    /// An attribute, varying or uniform that OpenGL declares, such as `gl_Vertex`, `gl_TexCoord` or `gl_DepthRange`.
    /// Its name says which. Outside GLSL it is treated as the user's own, and the linker gives it a location.
    FixedFunction,
    // Fragments, and what the stages before say about them.
    BaryCoord, BaryCoordNoPersp, ShadingRate, FragSize, FragInvocationCount, FragStencilRef, PrimitiveShadingRate,
    // Meshes.
    PrimitiveIndices, CullPrimitive,
    // The ray-tracing stages.
    LaunchId, LaunchSize, RayInstanceId, InstanceCustomIndex, RayGeometryIndex, WorldRayOrigin, WorldRayDirection,
    ObjectRayOrigin, ObjectRayDirection, RayTmin, RayTmax, IncomingRayFlags, CullMask, HitKind, ObjectToWorld,
    WorldToObject, HitTriangleVertexPositions,
}

impl Builtin {
    /// Whether it tells something about the invocation's subgroup.
    pub fn is_of_subgroup(self) -> bool {
        (Self::SubgroupSize..=Self::SubgroupLtMask).contains(&self)
    }

    pub fn is_subgroup_mask(self) -> bool {
        (Self::SubgroupEqMask..=Self::SubgroupLtMask).contains(&self)
    }
}
