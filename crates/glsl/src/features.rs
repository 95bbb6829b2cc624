//! The gates that more than one table or rule refers to, and those of the grammar.

use ir::{Scalar, Stage};

use crate::dialect::{Api, Gate, NEVER, Stages, since, with};
use crate::extensions::Extension::*;

pub const ALWAYS: Gate = since(110, 100);
pub const DESKTOP: Gate = since(110, NEVER);
pub const V120: Gate = since(120, 300);
pub const V130: Gate = since(130, 300);
pub const VULKAN: Gate = ALWAYS.under(Api::Vulkan);
pub const FIXED_FUNCTION: Gate = DESKTOP.removed(140);

pub const ARRAYS_OF_ARRAYS: Gate = since(430, 310).or(&[ARB_arrays_of_arrays]);
pub const ATOMIC_COUNTERS: Gate = since(420, 310).or(&[ARB_shader_atomic_counters]);
pub const BARYCENTRICS: Gate = with(&[EXT_fragment_shader_barycentric]);
pub const BINDLESS: Gate = with(&[ARB_bindless_texture]);
pub const BINDINGS: Gate = since(420, 310).or(&[
    ARB_shading_language_420pack,
    ARB_shader_atomic_counters,
    ARB_shader_image_load_store,
    ARB_shader_storage_buffer_object,
]);
pub const BUFFER_REFERENCES: Gate = with(&[EXT_buffer_reference]);
pub const COMPUTE: Gate = since(430, 310).or(&[ARB_compute_shader]);
pub const CUBE_ARRAYS: Gate =
    since(400, 320).or(&[ARB_texture_cube_map_array, EXT_texture_cube_map_array, OES_texture_cube_map_array]);
pub const DEMOTE: Gate = with(&[EXT_demote_to_helper_invocation]);
pub const COOPERATIVE_MATRICES: Gate = with(&[KHR_cooperative_matrix]).under(Api::Vulkan);
pub const DOUBLES: Gate = since(400, NEVER).or(&[ARB_gpu_shader_fp64, EXT_shader_explicit_arithmetic_types_float64]);
pub const ENHANCED_LAYOUTS: Gate = since(440, NEVER).or(&[ARB_enhanced_layouts]);
pub const FLOAT_ATOMICS: Gate = with(&[EXT_shader_atomic_float]);
pub const FLOAT_MIN_MAX_ATOMICS: Gate = with(&[EXT_shader_atomic_float2]);
pub const FRAMEBUFFER_FETCH: Gate = with(&[EXT_shader_framebuffer_fetch]).only(Stages::FRAGMENT);
pub const GEOMETRY: Gate = since(150, 320).or(&[EXT_geometry_shader, OES_geometry_shader]);
pub const GPU_SHADER5: Gate = since(400, 320).or(&[ARB_gpu_shader5, EXT_gpu_shader5, OES_gpu_shader5]);
pub const IMAGES: Gate = since(420, 310).or(&[ARB_shader_image_load_store]);
pub const IMPLICIT_CONVERSIONS: Gate = since(120, NEVER).or(&[EXT_shader_implicit_conversions]);
pub const INT64: Gate = with(&[ARB_gpu_shader_int64, EXT_shader_explicit_arithmetic_types_int64]);
pub const INT64_ATOMICS: Gate = with(&[EXT_shader_atomic_int64, NV_shader_atomic_int64]);
pub const INTERLOCK: Gate = with(&[ARB_fragment_shader_interlock]).only(Stages::FRAGMENT);
/// Conversion from `int` to `uint`, and a best choice among overloads that all need conversions.
pub const RANKED_CONVERSIONS: Gate =
    since(400, NEVER).or(&[ARB_gpu_shader5, EXT_shader_implicit_conversions, MESA_shader_integer_functions]);
pub const INVOCATIONS: Gate = since(400, 310).or(&[ARB_gpu_shader5]).only(Stages::GEOMETRY);
pub const IO_BLOCKS: Gate = since(150, 320).or(&[EXT_shader_io_blocks, OES_shader_io_blocks]);
pub const MEMORY_SCOPES: Gate = with(&[KHR_memory_scope_semantics]);
pub const MESHES: Gate = with(&[EXT_mesh_shader]).under(Api::Vulkan);
pub const MULTIVIEW: Gate = with(&[OVR_multiview]);
pub const NULL_INITIALIZERS: Gate = with(&[EXT_null_initializer]);
/// Initialiser lists, `length()` of vectors, swizzles of scalars and the other conveniences of GLSL 4.20.
pub const PACK_420: Gate = since(420, NEVER).or(&[ARB_shading_language_420pack]);
pub const ANY_QUALIFIER_ORDER: Gate = since(420, 310).or(&[ARB_shading_language_420pack]);
pub const PRECISION: Gate = since(130, 100);
pub const QUAD_CONTROL: Gate = with(&[EXT_shader_quad_control]);
pub const RAY_QUERIES: Gate = with(&[EXT_ray_query]).under(Api::Vulkan);
pub const RAY_TRACING: Gate = with(&[EXT_ray_tracing]).under(Api::Vulkan);
/// What ray queries and the ray-tracing stages have in common.
pub const RAYS: Gate = RAY_QUERIES.or(&[EXT_ray_tracing]);
pub const RAY_POSITIONS: Gate = with(&[EXT_ray_tracing_position_fetch]).under(Api::Vulkan);
pub const SAMPLE_INTERPOLATION: Gate = since(400, 320).or(&[ARB_gpu_shader5, OES_shader_multisample_interpolation]);
pub const SHADOW_LOD: Gate = with(&[EXT_texture_shadow_lod]);
pub const SPARSE: Gate = with(&[ARB_sparse_texture2]);
pub const STORAGE_BLOCKS: Gate = since(430, 310).or(&[ARB_shader_storage_buffer_object]);
pub const STREAMS: Gate = since(400, NEVER).or(&[ARB_gpu_shader5]).only(Stages::GEOMETRY);
pub const SUBGROUPS: Gate = with(&[KHR_shader_subgroup_basic]);
pub const SUBROUTINES: Gate = since(400, NEVER).or(&[ARB_shader_subroutine]);
pub const TESSELLATION: Gate =
    since(400, 320).or(&[ARB_tessellation_shader, EXT_tessellation_shader, OES_tessellation_shader]);
pub const UNIFORM_BLOCKS: Gate = since(140, 300).or(&[ARB_uniform_buffer_object]);

pub const EXPLICIT_TYPES: Gate = with(&[
    EXT_shader_explicit_arithmetic_types_float16,
    EXT_shader_explicit_arithmetic_types_float32,
    EXT_shader_explicit_arithmetic_types_float64,
    EXT_shader_explicit_arithmetic_types_int8,
    EXT_shader_explicit_arithmetic_types_int16,
    EXT_shader_explicit_arithmetic_types_int32,
    EXT_shader_explicit_arithmetic_types_int64,
    EXT_shader_16bit_storage,
    EXT_shader_8bit_storage,
]);

/// The dialects that have a scalar type. Those that only a storage extension gives can be computed with too.
pub const fn scalar(scalar: Scalar) -> Gate {
    match scalar {
        Scalar::Bool | Scalar::I32 | Scalar::F32 => ALWAYS,
        Scalar::U32 => V130,
        Scalar::F64 => DOUBLES,
        Scalar::I64 | Scalar::U64 => INT64,
        Scalar::F16 => const { with(&[EXT_shader_explicit_arithmetic_types_float16, EXT_shader_16bit_storage]) },
        Scalar::I16 | Scalar::U16 => {
            const { with(&[EXT_shader_explicit_arithmetic_types_int16, EXT_shader_16bit_storage]) }
        }
        Scalar::I8 | Scalar::U8 => {
            const { with(&[EXT_shader_explicit_arithmetic_types_int8, EXT_shader_8bit_storage]) }
        }
    }
}

pub const fn stage(stage: Stage) -> Gate {
    match stage {
        Stage::Vertex | Stage::Fragment => ALWAYS,
        Stage::TessControl | Stage::TessEval => TESSELLATION,
        Stage::Geometry => GEOMETRY,
        Stage::Compute => COMPUTE,
        Stage::Task | Stage::Mesh => MESHES,
        Stage::RayGeneration
        | Stage::Intersection
        | Stage::AnyHit
        | Stage::ClosestHit
        | Stage::Miss
        | Stage::Callable => RAY_TRACING,
    }
}
