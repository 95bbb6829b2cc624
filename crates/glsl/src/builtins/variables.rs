//! The built-in variables, structs and constants: GLSL 4.60 chapter 7.

use bitflags::bitflags;
use ir::{Builtin, Mode, Scalar};

use crate::dialect::{Dialect, Gate, NEVER, Stages, since, with};
use crate::extensions::Extension::*;
use crate::features::*;

/// A built-in variable. One name has several rows if it differs between stages.
pub struct Row {
    pub name: &'static str,
    /// As GLSL writes it.
    pub ty: &'static str,
    pub mode: Mode,
    pub builtin: Builtin,
    pub gate: Gate,
    pub marks: Marks,
}

bitflags! {
    #[derive(Clone, Copy)]
    pub struct Marks: u8 {
        /// A member of `gl_PerVertex`.
        const BLOCK = 1;
        /// It may be redeclared with an interpolation qualifier.
        const COLOR = 1 << 1;
        const FLAT = 1 << 2;
        const PATCH = 1 << 3;
        /// It reads the framebuffer, and cannot be written.
        const FETCH = 1 << 4;
        /// It has an element for each primitive of a mesh. With `BLOCK`, it is in `gl_MeshPerPrimitiveEXT`.
        const PRIMITIVE = 1 << 5;
    }
}

const VERTEX: Stages = Stages::VERTEX;
const CONTROL: Stages = Stages::CONTROL;
const EVALUATION: Stages = Stages::EVALUATION;
const FRAGMENT: Stages = Stages::FRAGMENT;
const MESH: Stages = Stages::MESH;
/// The stages that a draw can begin with.
const DRAWN: Stages = VERTEX.union(Stages::MESH_PIPELINE);

const CLIP: Gate = since(130, NEVER).or(&[ANGLE_clip_cull_distance]);
const CULL: Gate = since(450, NEVER).or(&[ARB_cull_distance, ANGLE_clip_cull_distance]);
const EARLY_LAYERS: Gate = with(&[ARB_shader_viewport_layer_array]).only(VERTEX.union(EVALUATION));
const ES_310: Gate = since(450, 310).or(&[ARB_ES3_1_compatibility]);
const LAYER_INPUT: Gate = since(430, 320).or(&[ARB_fragment_layer_viewport, EXT_geometry_shader, OES_geometry_shader]);
const SAMPLES: Gate = since(400, 320).or(&[ARB_sample_shading]);
const SHADING_RATE: Gate = with(&[EXT_fragment_shading_rate]);
const DENSITY: Gate = with(&[EXT_fragment_invocation_density]).only(FRAGMENT);
const IN_HIT_GROUP: Gate = ALWAYS.only(Stages::HIT_GROUP);
const ON_RAY: Gate = ALWAYS.only(Stages::ON_RAY);
const PRIMITIVE_CULLING: Gate = with(&[EXT_ray_flags_primitive_culling]);
const VIEWPORTS: Gate = since(410, NEVER).or(&[ARB_viewport_array]);

macro_rules! variables {
    ($($name:ident: $ty:literal, $mode:ident, $builtin:ident, $gate:expr $(, [$($mark:ident)+])?;)+) => {
        pub static VARIABLES: &[Row] = &[$(Row {
            name: stringify!($name),
            ty: $ty,
            mode: Mode::$mode,
            builtin: Builtin::$builtin,
            gate: $gate,
            marks: Marks::empty()$($(.union(Marks::$mark))+)?,
        },)+];
    };
}

variables! {
    // `gl_PerVertex`. Its members are also those of `gl_in` and `gl_out`.
    gl_Position: "vec4", Out, Position, ALWAYS, [BLOCK];
    gl_PointSize: "float", Out, PointSize, ALWAYS, [BLOCK];
    gl_ClipDistance: "float[]", Out, ClipDistance, CLIP, [BLOCK];
    gl_CullDistance: "float[]", Out, CullDistance, CULL, [BLOCK];
    gl_ClipVertex: "vec4", Out, ClipVertex, FIXED_FUNCTION, [BLOCK];
    gl_FrontColor: "vec4", Out, FixedFunction, FIXED_FUNCTION, [BLOCK COLOR];
    gl_BackColor: "vec4", Out, FixedFunction, FIXED_FUNCTION, [BLOCK COLOR];
    gl_FrontSecondaryColor: "vec4", Out, FixedFunction, FIXED_FUNCTION, [BLOCK COLOR];
    gl_BackSecondaryColor: "vec4", Out, FixedFunction, FIXED_FUNCTION, [BLOCK COLOR];
    gl_TexCoord: "vec4[]", Out, FixedFunction, FIXED_FUNCTION, [BLOCK];
    gl_FogFragCoord: "float", Out, FixedFunction, FIXED_FUNCTION, [BLOCK];

    // Vertex shaders.
    gl_VertexID: "int", In, VertexId, V130.only(VERTEX);
    gl_InstanceID: "int", In, InstanceId, since(140, 300).or(&[ARB_draw_instanced]).only(VERTEX);
    gl_InstanceIDARB: "int", In, InstanceId, with(&[ARB_draw_instanced]).only(VERTEX);
    gl_VertexIndex: "int", In, VertexId, VULKAN.only(VERTEX);
    gl_InstanceIndex: "int", In, InstanceIndex, VULKAN.only(VERTEX);
    gl_BaseVertex: "int", In, BaseVertex, since(460, NEVER).only(VERTEX);
    gl_BaseInstance: "int", In, BaseInstance, since(460, NEVER).only(VERTEX);
    gl_DrawID: "int", In, DrawId, since(460, NEVER).or(&[ANGLE_multi_draw]).only(DRAWN);
    gl_BaseVertexARB: "int", In, BaseVertex, with(&[ARB_shader_draw_parameters]).only(VERTEX);
    gl_BaseInstanceARB: "int", In, BaseInstance, with(&[ARB_shader_draw_parameters]).only(VERTEX);
    gl_DrawIDARB: "int", In, DrawId, with(&[ARB_shader_draw_parameters]).only(DRAWN);
    gl_Vertex: "vec4", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_Normal: "vec3", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_Color: "vec4", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_SecondaryColor: "vec4", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_FogCoord: "float", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_MultiTexCoord0: "vec4", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_MultiTexCoord1: "vec4", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_MultiTexCoord2: "vec4", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_MultiTexCoord3: "vec4", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_MultiTexCoord4: "vec4", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_MultiTexCoord5: "vec4", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_MultiTexCoord6: "vec4", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);
    gl_MultiTexCoord7: "vec4", In, FixedFunction, FIXED_FUNCTION.only(VERTEX);

    // Tessellation and geometry shaders.
    gl_PatchVerticesIn: "int", In, PatchVerticesIn, ALWAYS.only(Stages::TESSELLATION);
    gl_PrimitiveID: "int", In, PrimitiveId, ALWAYS.only(Stages::TESSELLATION);
    gl_InvocationID: "int", In, InvocationId, ALWAYS.only(CONTROL);
    gl_TessCoord: "vec3", In, TessCoord, ALWAYS.only(EVALUATION);
    gl_TessLevelOuter: "float[4]", Out, TessLevelOuter, ALWAYS.only(CONTROL), [PATCH];
    gl_TessLevelInner: "float[2]", Out, TessLevelInner, ALWAYS.only(CONTROL), [PATCH];
    gl_TessLevelOuter: "float[4]", In, TessLevelOuter, ALWAYS.only(EVALUATION), [PATCH];
    gl_TessLevelInner: "float[2]", In, TessLevelInner, ALWAYS.only(EVALUATION), [PATCH];
    gl_PrimitiveIDIn: "int", In, PrimitiveId, ALWAYS.only(Stages::GEOMETRY);
    gl_InvocationID: "int", In, InvocationId, INVOCATIONS;
    gl_PrimitiveID: "int", Out, PrimitiveId, ALWAYS.only(Stages::GEOMETRY);
    gl_Layer: "int", Out, Layer, ALWAYS.only(Stages::GEOMETRY);
    gl_ViewportIndex: "int", Out, ViewportIndex, VIEWPORTS.only(Stages::GEOMETRY);
    gl_Layer: "int", Out, Layer, EARLY_LAYERS;
    gl_ViewportIndex: "int", Out, ViewportIndex, EARLY_LAYERS;

    // Fragment shaders.
    gl_FragCoord: "vec4", In, FragCoord, ALWAYS.only(FRAGMENT);
    gl_FrontFacing: "bool", In, FrontFacing, ALWAYS.only(FRAGMENT);
    gl_PointCoord: "vec2", In, PointCoord, ALWAYS.only(FRAGMENT);
    gl_ClipDistance: "float[]", In, ClipDistance, CLIP.only(FRAGMENT);
    gl_CullDistance: "float[]", In, CullDistance, CULL.only(FRAGMENT);
    gl_PrimitiveID: "int", In, PrimitiveId, GEOMETRY.only(FRAGMENT), [FLAT];
    gl_Layer: "int", In, Layer, LAYER_INPUT.only(FRAGMENT), [FLAT];
    gl_ViewportIndex: "int", In, ViewportIndex,
        since(430, NEVER).or(&[ARB_fragment_layer_viewport]).only(FRAGMENT), [FLAT];
    gl_SampleID: "int", In, SampleId, SAMPLES.only(FRAGMENT);
    gl_SamplePosition: "vec2", In, SamplePosition, SAMPLES.only(FRAGMENT);
    gl_SampleMaskIn: "int[1]", In, SampleMaskIn, since(400, 320).or(&[ARB_gpu_shader5]).only(FRAGMENT);
    gl_HelperInvocation: "bool", In, HelperInvocation, ES_310.only(FRAGMENT);
    gl_Color: "vec4", In, FixedFunction, FIXED_FUNCTION.only(FRAGMENT), [COLOR];
    gl_SecondaryColor: "vec4", In, FixedFunction, FIXED_FUNCTION.only(FRAGMENT), [COLOR];
    gl_TexCoord: "vec4[]", In, FixedFunction, FIXED_FUNCTION.only(FRAGMENT);
    gl_FogFragCoord: "float", In, FixedFunction, FIXED_FUNCTION.only(FRAGMENT);
    gl_FragColor: "vec4", Out, FragColor, ALWAYS.removed(420).only(FRAGMENT);
    gl_FragData: "vec4[8]", Out, FragData, ALWAYS.removed(420).only(FRAGMENT);
    gl_LastFragData: "vec4[8]", Out, FragData, FRAMEBUFFER_FETCH.removed(130).only(FRAGMENT), [FETCH];
    gl_FragDepth: "float", Out, FragDepth, since(110, 300).only(FRAGMENT);
    gl_FragDepthEXT: "float", Out, FragDepth, with(&[EXT_frag_depth]).only(FRAGMENT);
    gl_SampleMask: "int[1]", Out, SampleMask, SAMPLES.only(FRAGMENT);
    gl_FragStencilRefARB: "int", Out, FragStencilRef, with(&[ARB_shader_stencil_export]).only(FRAGMENT);
    gl_BaryCoordEXT: "vec3", In, BaryCoord, BARYCENTRICS.only(FRAGMENT);
    gl_BaryCoordNoPerspEXT: "vec3", In, BaryCoordNoPersp, BARYCENTRICS.only(FRAGMENT);
    gl_FragSizeEXT: "ivec2", In, FragSize, DENSITY;
    gl_FragInvocationCountEXT: "int", In, FragInvocationCount, DENSITY;
    gl_ShadingRateEXT: "int", In, ShadingRate, SHADING_RATE.only(FRAGMENT);
    gl_PrimitiveShadingRateEXT: "int", Out, PrimitiveShadingRate, SHADING_RATE.only(VERTEX.union(Stages::GEOMETRY));

    // Mesh shaders.
    gl_PrimitivePointIndicesEXT: "uint[]", Out, PrimitiveIndices, ALWAYS.only(MESH), [PRIMITIVE];
    gl_PrimitiveLineIndicesEXT: "uvec2[]", Out, PrimitiveIndices, ALWAYS.only(MESH), [PRIMITIVE];
    gl_PrimitiveTriangleIndicesEXT: "uvec3[]", Out, PrimitiveIndices, ALWAYS.only(MESH), [PRIMITIVE];
    gl_PrimitiveID: "int", Out, PrimitiveId, ALWAYS.only(MESH), [BLOCK PRIMITIVE];
    gl_Layer: "int", Out, Layer, ALWAYS.only(MESH), [BLOCK PRIMITIVE];
    gl_ViewportIndex: "int", Out, ViewportIndex, ALWAYS.only(MESH), [BLOCK PRIMITIVE];
    gl_CullPrimitiveEXT: "bool", Out, CullPrimitive, ALWAYS.only(MESH), [BLOCK PRIMITIVE];
    gl_PrimitiveShadingRateEXT: "int", Out, PrimitiveShadingRate, SHADING_RATE.only(MESH), [BLOCK PRIMITIVE];

    // The ray-tracing stages.
    gl_LaunchIDEXT: "uvec3", In, LaunchId, ALWAYS.only(Stages::RAY_PIPELINE);
    gl_LaunchSizeEXT: "uvec3", In, LaunchSize, ALWAYS.only(Stages::RAY_PIPELINE);
    gl_WorldRayOriginEXT: "vec3", In, WorldRayOrigin, ON_RAY;
    gl_WorldRayDirectionEXT: "vec3", In, WorldRayDirection, ON_RAY;
    gl_RayTminEXT: "float", In, RayTmin, ON_RAY;
    gl_RayTmaxEXT: "float", In, RayTmax, ON_RAY;
    gl_IncomingRayFlagsEXT: "uint", In, IncomingRayFlags, ON_RAY;
    gl_CullMaskEXT: "uint", In, CullMask, with(&[EXT_ray_cull_mask]).only(Stages::ON_RAY);
    gl_PrimitiveID: "int", In, PrimitiveId, IN_HIT_GROUP;
    gl_InstanceID: "int", In, RayInstanceId, IN_HIT_GROUP;
    gl_InstanceCustomIndexEXT: "int", In, InstanceCustomIndex, IN_HIT_GROUP;
    gl_GeometryIndexEXT: "int", In, RayGeometryIndex, IN_HIT_GROUP;
    gl_ObjectRayOriginEXT: "vec3", In, ObjectRayOrigin, IN_HIT_GROUP;
    gl_ObjectRayDirectionEXT: "vec3", In, ObjectRayDirection, IN_HIT_GROUP;
    gl_ObjectToWorldEXT: "mat4x3", In, ObjectToWorld, IN_HIT_GROUP;
    gl_ObjectToWorld3x4EXT: "mat3x4", In, ObjectToWorld, IN_HIT_GROUP;
    gl_WorldToObjectEXT: "mat4x3", In, WorldToObject, IN_HIT_GROUP;
    gl_WorldToObject3x4EXT: "mat3x4", In, WorldToObject, IN_HIT_GROUP;
    gl_HitTEXT: "float", In, RayTmax, ALWAYS.only(Stages::HITS);
    gl_HitKindEXT: "uint", In, HitKind, ALWAYS.only(Stages::HITS);
    gl_HitTriangleVertexPositionsEXT: "vec3[3]", In, HitTriangleVertexPositions, RAY_POSITIONS.only(Stages::HITS);

    // Compute shaders and subgroups.
    gl_NumWorkGroups: "uvec3", In, NumWorkgroups, ALWAYS.only(Stages::WORKGROUPS);
    gl_WorkGroupID: "uvec3", In, WorkgroupId, ALWAYS.only(Stages::WORKGROUPS);
    gl_LocalInvocationID: "uvec3", In, LocalInvocationId, ALWAYS.only(Stages::WORKGROUPS);
    gl_GlobalInvocationID: "uvec3", In, GlobalInvocationId, ALWAYS.only(Stages::WORKGROUPS);
    gl_LocalInvocationIndex: "uint", In, LocalInvocationIndex, ALWAYS.only(Stages::WORKGROUPS);
    gl_NumSubgroups: "uint", In, NumSubgroups, SUBGROUPS.only(Stages::WORKGROUPS);
    gl_SubgroupID: "uint", In, SubgroupId, SUBGROUPS.only(Stages::WORKGROUPS);
    gl_SubgroupSize: "uint", In, SubgroupSize, SUBGROUPS;
    gl_SubgroupInvocationID: "uint", In, SubgroupInvocationId, SUBGROUPS;
    gl_SubGroupSizeARB: "uint", In, SubgroupSize, with(&[ARB_shader_ballot]);
    gl_SubGroupInvocationARB: "uint", In, SubgroupInvocationId, with(&[ARB_shader_ballot]);
    gl_SubgroupEqMask: "uvec4", In, SubgroupEqMask, with(&[KHR_shader_subgroup_ballot]);
    gl_SubGroupEqMaskARB: "uint64_t", In, SubgroupEqMask, with(&[ARB_shader_ballot]);
    gl_SubgroupGeMask: "uvec4", In, SubgroupGeMask, with(&[KHR_shader_subgroup_ballot]);
    gl_SubGroupGeMaskARB: "uint64_t", In, SubgroupGeMask, with(&[ARB_shader_ballot]);
    gl_SubgroupGtMask: "uvec4", In, SubgroupGtMask, with(&[KHR_shader_subgroup_ballot]);
    gl_SubGroupGtMaskARB: "uint64_t", In, SubgroupGtMask, with(&[ARB_shader_ballot]);
    gl_SubgroupLeMask: "uvec4", In, SubgroupLeMask, with(&[KHR_shader_subgroup_ballot]);
    gl_SubGroupLeMaskARB: "uint64_t", In, SubgroupLeMask, with(&[ARB_shader_ballot]);
    gl_SubgroupLtMask: "uvec4", In, SubgroupLtMask, with(&[KHR_shader_subgroup_ballot]);
    gl_SubGroupLtMaskARB: "uint64_t", In, SubgroupLtMask, with(&[ARB_shader_ballot]);
    gl_ViewIndex: "int", In, ViewIndex, with(&[EXT_multiview]).only(Stages::GRAPHICS.union(MESH));
    gl_ViewID_OVR: "uint", In, ViewIndex, MULTIVIEW.only(Stages::GRAPHICS);

    // 7.4 Uniform state.
    gl_DepthRange: "gl_DepthRangeParameters", Uniform, FixedFunction, ALWAYS;
    gl_NumSamples: "int", Uniform, FixedFunction, SAMPLES;
    gl_ModelViewMatrix: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ModelViewMatrixInverse: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ModelViewMatrixTranspose: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ModelViewMatrixInverseTranspose: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ProjectionMatrix: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ProjectionMatrixInverse: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ProjectionMatrixTranspose: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ProjectionMatrixInverseTranspose: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ModelViewProjectionMatrix: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ModelViewProjectionMatrixInverse: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ModelViewProjectionMatrixTranspose: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ModelViewProjectionMatrixInverseTranspose: "mat4", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_TextureMatrix: "mat4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_TextureMatrixInverse: "mat4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_TextureMatrixTranspose: "mat4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_TextureMatrixInverseTranspose: "mat4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_NormalMatrix: "mat3", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_NormalScale: "float", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ClipPlane: "vec4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_Point: "gl_PointParameters", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_FrontMaterial: "gl_MaterialParameters", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_BackMaterial: "gl_MaterialParameters", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_LightSource: "gl_LightSourceParameters[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_LightModel: "gl_LightModelParameters", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_FrontLightModelProduct: "gl_LightModelProducts", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_BackLightModelProduct: "gl_LightModelProducts", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_FrontLightProduct: "gl_LightProducts[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_BackLightProduct: "gl_LightProducts[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_TextureEnvColor: "vec4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_Fog: "gl_FogParameters", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_EyePlaneS: "vec4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_EyePlaneT: "vec4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_EyePlaneR: "vec4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_EyePlaneQ: "vec4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ObjectPlaneS: "vec4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ObjectPlaneT: "vec4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ObjectPlaneR: "vec4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
    gl_ObjectPlaneQ: "vec4[8]", Uniform, FixedFunction, FIXED_FUNCTION;
}

/// The type of some of OpenGL's uniform state.
pub struct StructRow {
    pub name: &'static str,
    pub gate: Gate,
    /// Each is one type, followed by the names that have it.
    pub members: &'static [&'static str],
}

const fn structure(name: &'static str, gate: Gate, members: &'static [&'static str]) -> StructRow {
    StructRow { name, gate, members }
}

pub static STRUCTS: &[StructRow] = &[
    structure("gl_DepthRangeParameters", ALWAYS, &["float near far diff"]),
    structure(
        "gl_PointParameters",
        FIXED_FUNCTION,
        &[
            "float size sizeMin sizeMax fadeThresholdSize",
            "float distanceConstantAttenuation distanceLinearAttenuation distanceQuadraticAttenuation",
        ],
    ),
    structure("gl_MaterialParameters", FIXED_FUNCTION, &["vec4 emission ambient diffuse specular", "float shininess"]),
    structure(
        "gl_LightSourceParameters",
        FIXED_FUNCTION,
        &[
            "vec4 ambient diffuse specular position halfVector",
            "vec3 spotDirection",
            "float spotExponent spotCutoff spotCosCutoff constantAttenuation linearAttenuation quadraticAttenuation",
        ],
    ),
    structure("gl_LightModelParameters", FIXED_FUNCTION, &["vec4 ambient"]),
    structure("gl_LightModelProducts", FIXED_FUNCTION, &["vec4 sceneColor"]),
    structure("gl_LightProducts", FIXED_FUNCTION, &["vec4 ambient diffuse specular"]),
    structure("gl_FogParameters", FIXED_FUNCTION, &["vec4 color", "float density start end scale"]),
];

/// The name and the gate of every variable and constant.
fn all() -> impl Iterator<Item = (&'static str, Gate)> {
    let stages = |row: &Row| {
        if row.marks.contains(Marks::BLOCK) && !row.marks.contains(Marks::PRIMITIVE) {
            row.gate.only(Stages::BEFORE_RASTER)
        } else {
            row.gate
        }
    };
    let variables = VARIABLES.iter().map(move |row| (row.name, stages(row)));
    variables.chain(CONSTANTS.iter().map(|row| (row.name, row.gate)))
}

/// The dialects that have a variable or constant of this name.
pub fn gates(name: &str) -> impl Iterator<Item = Gate> {
    all().filter(move |&(other, _)| other == name).map(|(_, gate)| gate)
}

pub fn names(dialect: &Dialect) -> impl Iterator<Item = &'static str> {
    all().filter(|&(_, gate)| dialect.allows(gate)).map(|(name, _)| name)
}

/// The value of a `gl_Max` constant, for the rules that enforce it.
pub fn limit(name: &str) -> u32 {
    let row = CONSTANTS.iter().find(|row| row.name == name).expect("a constant of the table");
    row.value[0] as u32
}

/// A scalar, or a vector of three.
pub struct ConstantRow {
    pub name: &'static str,
    pub gate: Gate,
    pub scalar: Scalar,
    pub value: &'static [i32],
}

const fn constant(name: &'static str, gate: Gate, value: &'static [i32]) -> ConstantRow {
    ConstantRow { name, gate, scalar: Scalar::I32, value }
}

const fn unsigned(name: &'static str, gate: Gate, value: &'static [i32]) -> ConstantRow {
    ConstantRow { name, gate, scalar: Scalar::U32, value }
}

pub static CONSTANTS: &[ConstantRow] = &[
    constant("gl_MaxVertexAttribs", ALWAYS, &[32]),
    constant("gl_MaxVertexTextureImageUnits", ALWAYS, &[32]),
    constant("gl_MaxCombinedTextureImageUnits", ALWAYS, &[192]),
    constant("gl_MaxTextureImageUnits", ALWAYS, &[32]),
    constant("gl_MaxDrawBuffers", ALWAYS, &[8]),
    constant("gl_MaxVertexUniformComponents", DESKTOP, &[16384]),
    constant("gl_MaxFragmentUniformComponents", DESKTOP, &[16384]),
    constant("gl_MaxVaryingFloats", DESKTOP, &[128]),
    constant("gl_MaxLights", FIXED_FUNCTION, &[8]),
    constant("gl_MaxClipPlanes", FIXED_FUNCTION, &[8]),
    constant("gl_MaxTextureUnits", FIXED_FUNCTION, &[8]),
    constant("gl_MaxTextureCoords", FIXED_FUNCTION, &[8]),
    constant("gl_MaxVertexUniformVectors", since(410, 100), &[4096]),
    constant("gl_MaxFragmentUniformVectors", since(410, 100), &[4096]),
    constant("gl_MaxVaryingVectors", since(410, 100), &[32]),
    constant("gl_MaxVertexOutputVectors", since(NEVER, 300), &[32]),
    constant("gl_MaxFragmentInputVectors", since(NEVER, 300), &[32]),
    constant("gl_MinProgramTexelOffset", V130, &[-8]),
    constant("gl_MaxProgramTexelOffset", V130, &[7]),
    constant("gl_MaxClipDistances", CLIP, &[8]),
    constant("gl_MaxVaryingComponents", since(130, NEVER), &[128]),
    constant("gl_MaxCullDistances", CULL, &[8]),
    constant("gl_MaxCombinedClipAndCullDistances", CULL, &[8]),
    constant("gl_MaxVertexOutputComponents", GEOMETRY, &[128]),
    constant("gl_MaxGeometryInputComponents", GEOMETRY, &[128]),
    constant("gl_MaxGeometryOutputComponents", GEOMETRY, &[128]),
    constant("gl_MaxFragmentInputComponents", GEOMETRY, &[128]),
    constant("gl_MaxGeometryTextureImageUnits", GEOMETRY, &[32]),
    constant("gl_MaxGeometryOutputVertices", GEOMETRY, &[1024]),
    constant("gl_MaxGeometryTotalOutputComponents", GEOMETRY, &[1024]),
    constant("gl_MaxGeometryUniformComponents", GEOMETRY, &[16384]),
    constant("gl_MaxGeometryVaryingComponents", GEOMETRY, &[128]),
    constant("gl_MaxPatchVertices", TESSELLATION, &[32]),
    constant("gl_MaxTessGenLevel", TESSELLATION, &[64]),
    constant("gl_MaxTessPatchComponents", TESSELLATION, &[120]),
    constant("gl_MaxTessControlInputComponents", TESSELLATION, &[128]),
    constant("gl_MaxTessControlOutputComponents", TESSELLATION, &[128]),
    constant("gl_MaxTessControlTextureImageUnits", TESSELLATION, &[32]),
    constant("gl_MaxTessControlUniformComponents", TESSELLATION, &[16384]),
    constant("gl_MaxTessControlTotalOutputComponents", TESSELLATION, &[4096]),
    constant("gl_MaxTessEvaluationInputComponents", TESSELLATION, &[128]),
    constant("gl_MaxTessEvaluationOutputComponents", TESSELLATION, &[128]),
    constant("gl_MaxTessEvaluationTextureImageUnits", TESSELLATION, &[32]),
    constant("gl_MaxTessEvaluationUniformComponents", TESSELLATION, &[16384]),
    constant("gl_MaxVertexAtomicCounters", ATOMIC_COUNTERS, &[4096]),
    constant("gl_MaxVertexAtomicCounterBuffers", ATOMIC_COUNTERS, &[16]),
    constant("gl_MaxTessControlAtomicCounters", ATOMIC_COUNTERS, &[4096]),
    constant("gl_MaxTessControlAtomicCounterBuffers", ATOMIC_COUNTERS, &[16]),
    constant("gl_MaxTessEvaluationAtomicCounters", ATOMIC_COUNTERS, &[4096]),
    constant("gl_MaxTessEvaluationAtomicCounterBuffers", ATOMIC_COUNTERS, &[16]),
    constant("gl_MaxGeometryAtomicCounters", ATOMIC_COUNTERS, &[4096]),
    constant("gl_MaxGeometryAtomicCounterBuffers", ATOMIC_COUNTERS, &[16]),
    constant("gl_MaxFragmentAtomicCounters", ATOMIC_COUNTERS, &[4096]),
    constant("gl_MaxFragmentAtomicCounterBuffers", ATOMIC_COUNTERS, &[16]),
    constant("gl_MaxCombinedAtomicCounters", ATOMIC_COUNTERS, &[4096]),
    constant("gl_MaxCombinedAtomicCounterBuffers", ATOMIC_COUNTERS, &[16]),
    constant("gl_MaxAtomicCounterBindings", ATOMIC_COUNTERS, &[16]),
    constant("gl_MaxAtomicCounterBufferSize", ATOMIC_COUNTERS, &[16384]),
    constant("gl_MaxImageUnits", IMAGES, &[192]),
    constant("gl_MaxImageSamples", IMAGES, &[4]),
    constant("gl_MaxCombinedImageUnitsAndFragmentOutputs", IMAGES, &[200]),
    constant("gl_MaxCombinedShaderOutputResources", IMAGES, &[200]),
    constant("gl_MaxCombinedImageUniforms", IMAGES, &[192]),
    constant("gl_MaxVertexImageUniforms", IMAGES, &[32]),
    constant("gl_MaxTessControlImageUniforms", IMAGES, &[32]),
    constant("gl_MaxTessEvaluationImageUniforms", IMAGES, &[32]),
    constant("gl_MaxGeometryImageUniforms", IMAGES, &[32]),
    constant("gl_MaxFragmentImageUniforms", IMAGES, &[32]),
    constant("gl_MaxComputeUniformComponents", COMPUTE, &[16384]),
    constant("gl_MaxComputeTextureImageUnits", COMPUTE, &[32]),
    constant("gl_MaxComputeImageUniforms", COMPUTE, &[32]),
    constant("gl_MaxComputeAtomicCounters", COMPUTE, &[4096]),
    constant("gl_MaxComputeAtomicCounterBuffers", COMPUTE, &[16]),
    constant("gl_MaxComputeWorkGroupCount", COMPUTE, &[65535, 65535, 65535]),
    constant("gl_MaxComputeWorkGroupSize", COMPUTE, &[1024, 1024, 1024]),
    constant("gl_MaxViewports", VIEWPORTS, &[16]),
    constant("gl_MaxSamples", since(450, 320).or(&[ARB_ES3_1_compatibility]), &[4]),
    constant("gl_MaxTransformFeedbackBuffers", ENHANCED_LAYOUTS, &[4]),
    constant("gl_MaxTransformFeedbackInterleavedComponents", ENHANCED_LAYOUTS, &[64]),
    constant("gl_ScopeDevice", MEMORY_SCOPES, &[1]),
    constant("gl_ScopeWorkgroup", MEMORY_SCOPES, &[2]),
    constant("gl_ScopeSubgroup", MEMORY_SCOPES, &[3]),
    constant("gl_ScopeInvocation", MEMORY_SCOPES, &[4]),
    constant("gl_ScopeQueueFamily", MEMORY_SCOPES, &[5]),
    constant("gl_SemanticsRelaxed", MEMORY_SCOPES, &[0]),
    constant("gl_SemanticsAcquire", MEMORY_SCOPES, &[0x2]),
    constant("gl_SemanticsRelease", MEMORY_SCOPES, &[0x4]),
    constant("gl_SemanticsAcquireRelease", MEMORY_SCOPES, &[0x8]),
    constant("gl_SemanticsMakeAvailable", MEMORY_SCOPES, &[0x2000]),
    constant("gl_SemanticsMakeVisible", MEMORY_SCOPES, &[0x4000]),
    constant("gl_SemanticsVolatile", MEMORY_SCOPES, &[0x8000]),
    constant("gl_StorageSemanticsNone", MEMORY_SCOPES, &[0]),
    constant("gl_StorageSemanticsBuffer", MEMORY_SCOPES, &[0x40]),
    constant("gl_StorageSemanticsShared", MEMORY_SCOPES, &[0x100]),
    constant("gl_StorageSemanticsImage", MEMORY_SCOPES, &[0x800]),
    constant("gl_StorageSemanticsOutput", MEMORY_SCOPES, &[0x1000]),
    unsigned("gl_RayFlagsNoneEXT", RAYS, &[0x0]),
    unsigned("gl_RayFlagsOpaqueEXT", RAYS, &[0x1]),
    unsigned("gl_RayFlagsNoOpaqueEXT", RAYS, &[0x2]),
    unsigned("gl_RayFlagsTerminateOnFirstHitEXT", RAYS, &[0x4]),
    unsigned("gl_RayFlagsSkipClosestHitShaderEXT", RAYS, &[0x8]),
    unsigned("gl_RayFlagsCullBackFacingTrianglesEXT", RAYS, &[0x10]),
    unsigned("gl_RayFlagsCullFrontFacingTrianglesEXT", RAYS, &[0x20]),
    unsigned("gl_RayFlagsCullOpaqueEXT", RAYS, &[0x40]),
    unsigned("gl_RayFlagsCullNoOpaqueEXT", RAYS, &[0x80]),
    unsigned("gl_RayFlagsSkipTrianglesEXT", PRIMITIVE_CULLING, &[0x100]),
    unsigned("gl_RayFlagsSkipAABBEXT", PRIMITIVE_CULLING, &[0x200]),
    unsigned("gl_HitKindFrontFacingTriangleEXT", RAY_TRACING, &[0xfe]),
    unsigned("gl_HitKindBackFacingTriangleEXT", RAY_TRACING, &[0xff]),
    unsigned("gl_RayQueryCandidateIntersectionEXT", RAY_QUERIES, &[0]),
    unsigned("gl_RayQueryCommittedIntersectionEXT", RAY_QUERIES, &[1]),
    unsigned("gl_RayQueryCommittedIntersectionNoneEXT", RAY_QUERIES, &[0]),
    unsigned("gl_RayQueryCommittedIntersectionTriangleEXT", RAY_QUERIES, &[1]),
    unsigned("gl_RayQueryCommittedIntersectionGeneratedEXT", RAY_QUERIES, &[2]),
    unsigned("gl_RayQueryCandidateIntersectionTriangleEXT", RAY_QUERIES, &[0]),
    unsigned("gl_RayQueryCandidateIntersectionAABBEXT", RAY_QUERIES, &[1]),
    constant("gl_MatrixUseA", COOPERATIVE_MATRICES, &[0]),
    constant("gl_MatrixUseB", COOPERATIVE_MATRICES, &[1]),
    constant("gl_MatrixUseAccumulator", COOPERATIVE_MATRICES, &[2]),
    constant("gl_MatrixOperandsSaturatingAccumulation", COOPERATIVE_MATRICES, &[0x10]),
    constant("gl_CooperativeMatrixLayoutRowMajor", COOPERATIVE_MATRICES, &[0]),
    constant("gl_CooperativeMatrixLayoutColumnMajor", COOPERATIVE_MATRICES, &[1]),
    constant("gl_ShadingRateFlag2VerticalPixelsEXT", SHADING_RATE, &[1]),
    constant("gl_ShadingRateFlag4VerticalPixelsEXT", SHADING_RATE, &[2]),
    constant("gl_ShadingRateFlag2HorizontalPixelsEXT", SHADING_RATE, &[4]),
    constant("gl_ShadingRateFlag4HorizontalPixelsEXT", SHADING_RATE, &[8]),
];
