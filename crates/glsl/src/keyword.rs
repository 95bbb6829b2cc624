//! The keywords, and the dialects that have each: GLSL 4.60 section 3.6.

use strum::{EnumString, IntoStaticStr};

use crate::dialect::{Gate, NEVER, since, with};
use crate::extensions::Extension::*;
use crate::features::*;

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Keyword {
    Break, Case, Continue, Default, Demote, Discard, Do, Else, For, If, Return, Switch, While,
    #[strum(serialize = "terminateInvocation")]
    Terminate,
    #[strum(serialize = "ignoreIntersectionEXT")]
    IgnoreIntersection,
    #[strum(serialize = "terminateRayEXT")]
    TerminateRay,
    True, False, Coopmat, Struct, Precision,
    // Qualifiers, from here on.
    Attribute, Buffer, Const, In, InOut, Out, Shared, Uniform, Varying,
    Centroid, Patch, Sample, Flat, NoPerspective, Smooth, Invariant, Precise, Layout, Subroutine,
    Highp, Mediump, Lowp,
    Coherent, Volatile, Restrict, ReadOnly, WriteOnly,
    DeviceCoherent, QueueFamilyCoherent, WorkgroupCoherent, SubgroupCoherent, ShaderCallCoherent, NonPrivate,
    #[strum(serialize = "nonuniformEXT")]
    NonUniform,
    #[strum(serialize = "perprimitiveEXT")]
    PerPrimitive,
    #[strum(serialize = "pervertexEXT")]
    PerVertex,
    #[strum(serialize = "taskPayloadSharedEXT")]
    TaskPayload,
    #[strum(serialize = "rayPayloadEXT")]
    RayPayload,
    #[strum(serialize = "rayPayloadInEXT")]
    RayPayloadIn,
    #[strum(serialize = "hitAttributeEXT")]
    HitAttribute,
    #[strum(serialize = "callableDataEXT")]
    CallableData,
    #[strum(serialize = "callableDataInEXT")]
    CallableDataIn,
}

impl Keyword {
    pub fn is_qualifier(self) -> bool {
        self as u8 >= Self::Attribute as u8
    }

    pub fn gate(self) -> Gate {
        use Keyword::*;
        match self {
            // GLSL ES drops these in 3.00, and no desktop version does.
            Attribute | Varying => ALWAYS.removed(NEVER - 1),
            Case | Default | Switch | Flat | Smooth => V130,
            NoPerspective => since(130, NEVER).or(&[NV_shader_noperspective_interpolation]),
            Centroid => V120,
            Invariant => since(120, 100),
            Precision | Highp | Mediump | Lowp => PRECISION,
            Demote => DEMOTE,
            Terminate => with(&[EXT_terminate_invocation]),
            Buffer => STORAGE_BLOCKS,
            Shared => COMPUTE,
            Patch => TESSELLATION,
            Sample => SAMPLE_INTERPOLATION,
            Precise => GPU_SHADER5,
            Subroutine => SUBROUTINES,
            Layout => UNIFORM_BLOCKS.or(&[
                AMD_conservative_depth,
                ARB_compute_shader,
                ARB_conservative_depth,
                ARB_explicit_attrib_location,
                ARB_fragment_coord_conventions,
                ARB_separate_shader_objects,
                ARB_shader_atomic_counters,
                ARB_shader_image_load_store,
                ARB_shader_storage_buffer_object,
                ARB_shading_language_420pack,
                ARB_tessellation_shader,
            ]),
            Coherent | Volatile | Restrict | ReadOnly | WriteOnly => IMAGES.or(&[ARB_shader_storage_buffer_object]),
            DeviceCoherent | QueueFamilyCoherent | WorkgroupCoherent | SubgroupCoherent | NonPrivate => MEMORY_SCOPES,
            NonUniform => with(&[EXT_nonuniform_qualifier]),
            PerPrimitive | TaskPayload => MESHES,
            PerVertex => BARYCENTRICS,
            Coopmat => COOPERATIVE_MATRICES,
            IgnoreIntersection | TerminateRay | ShaderCallCoherent => RAY_TRACING,
            RayPayload | RayPayloadIn | HitAttribute | CallableData | CallableDataIn => RAY_TRACING,
            _ => ALWAYS,
        }
    }
}
