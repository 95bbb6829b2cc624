//! Built-in variables. Each gets the name and type that it has in GLSL, whatever the module calls it.

use ir::Stage::*;
use ir::{Builtin, Mode, Scalar, Stage, Type, TypeId, Types};
use spirv::BuiltIn;

use crate::fault::{Fault, Result};

pub struct Row {
    pub builtin: Builtin,
    pub name: &'static str,
    form: Form,
}

#[derive(Clone, Copy)]
enum Form {
    Vector(Scalar, u8),
    /// An array of scalars, of so many at most.
    Array(Scalar, u32),
    /// A `mat4x3`.
    Transform,
    /// The three corners of a triangle.
    Corners,
}

const INT: Form = Form::Vector(Scalar::I32, 1);
const UINT: Form = Form::Vector(Scalar::U32, 1);
const BOOL: Form = Form::Vector(Scalar::Bool, 1);
const UVEC2: Form = Form::Vector(Scalar::U32, 2);
const UVEC3: Form = Form::Vector(Scalar::U32, 3);
const UVEC4: Form = Form::Vector(Scalar::U32, 4);
const DISTANCES: Form = Form::Array(Scalar::F32, 8);
const MASK: Form = Form::Array(Scalar::I32, 1);

const fn floats(count: u8) -> Form {
    Form::Vector(Scalar::F32, count)
}

const NONE: &[Stage] = &[];
const ALL: &[Stage] = &[
    Vertex,
    TessControl,
    TessEval,
    Geometry,
    Task,
    Mesh,
    Fragment,
    Compute,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
];
const GRAPHICS: &[Stage] = &[Vertex, TessControl, TessEval, Geometry, Mesh, Fragment];
const MAKE_VERTICES: &[Stage] = &[Vertex, TessControl, TessEval, Geometry, Mesh];
const READ_VERTICES: &[Stage] = &[TessControl, TessEval, Geometry];
const AFTER_VERTEX: &[Stage] = &[TessControl, TessEval, Geometry, Fragment];
const BEFORE_RASTERISER: &[Stage] = &[Vertex, TessEval, Geometry, Mesh];
pub const WORKGROUPS: &[Stage] = &[Compute, Task, Mesh];
pub const RAY_TRACING: &[Stage] = &[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable];
const ON_RAY: &[Stage] = &[Intersection, AnyHit, ClosestHit, Miss];
pub const HIT_GROUP: &[Stage] = &[Intersection, AnyHit, ClosestHit];
const HITS: &[Stage] = &[AnyHit, ClosestHit];

pub fn row(builtin: BuiltIn, stage: Stage, mode: Mode, is_for_opengl: bool) -> Result<Row> {
    use Builtin::*;
    let is_input = mode == Mode::In;
    // The last two are the stages that can read it, and those that can write it.
    let (ours, name, form, inputs, outputs): (_, _, _, &[Stage], &[Stage]) = match builtin {
        BuiltIn::Position => (Position, "gl_Position", floats(4), READ_VERTICES, MAKE_VERTICES),
        BuiltIn::PointSize => (PointSize, "gl_PointSize", floats(1), READ_VERTICES, MAKE_VERTICES),
        BuiltIn::ClipDistance => (ClipDistance, "gl_ClipDistance", DISTANCES, AFTER_VERTEX, MAKE_VERTICES),
        BuiltIn::CullDistance => (CullDistance, "gl_CullDistance", DISTANCES, AFTER_VERTEX, MAKE_VERTICES),
        BuiltIn::Layer => (Layer, "gl_Layer", INT, &[Fragment], BEFORE_RASTERISER),
        BuiltIn::ViewportIndex => (ViewportIndex, "gl_ViewportIndex", INT, &[Fragment], BEFORE_RASTERISER),
        BuiltIn::PrimitiveId if stage == Geometry && is_input => (PrimitiveId, "gl_PrimitiveIDIn", INT, ALL, NONE),
        BuiltIn::PrimitiveId if stage.is_ray_tracing() => (PrimitiveId, "gl_PrimitiveID", INT, HIT_GROUP, NONE),
        BuiltIn::PrimitiveId => (PrimitiveId, "gl_PrimitiveID", INT, AFTER_VERTEX, &[Geometry, Mesh]),
        BuiltIn::PrimitiveShadingRateKHR => {
            (PrimitiveShadingRate, "gl_PrimitiveShadingRateEXT", INT, NONE, &[Vertex, Geometry, Mesh])
        }
        BuiltIn::ViewIndex => (ViewIndex, "gl_ViewIndex", INT, GRAPHICS, NONE),

        BuiltIn::VertexId | BuiltIn::VertexIndex if is_for_opengl => (VertexId, "gl_VertexID", INT, &[Vertex], NONE),
        BuiltIn::VertexIndex => (VertexId, "gl_VertexIndex", INT, &[Vertex], NONE),
        BuiltIn::InstanceId if is_for_opengl => (InstanceId, "gl_InstanceID", INT, &[Vertex], NONE),
        BuiltIn::InstanceIndex => (InstanceIndex, "gl_InstanceIndex", INT, &[Vertex], NONE),
        BuiltIn::BaseVertex => (BaseVertex, "gl_BaseVertex", INT, &[Vertex], NONE),
        BuiltIn::BaseInstance => (BaseInstance, "gl_BaseInstance", INT, &[Vertex], NONE),
        BuiltIn::DrawIndex => (DrawId, "gl_DrawID", INT, &[Vertex, Task, Mesh], NONE),

        BuiltIn::InvocationId => (InvocationId, "gl_InvocationID", INT, &[TessControl, Geometry], NONE),
        BuiltIn::PatchVertices => (PatchVerticesIn, "gl_PatchVerticesIn", INT, &[TessControl, TessEval], NONE),
        BuiltIn::TessCoord => (TessCoord, "gl_TessCoord", floats(3), &[TessEval], NONE),
        BuiltIn::TessLevelOuter => {
            (TessLevelOuter, "gl_TessLevelOuter", Form::Array(Scalar::F32, 4), &[TessEval], &[TessControl])
        }
        BuiltIn::TessLevelInner => {
            (TessLevelInner, "gl_TessLevelInner", Form::Array(Scalar::F32, 2), &[TessEval], &[TessControl])
        }

        BuiltIn::FragCoord => (FragCoord, "gl_FragCoord", floats(4), &[Fragment], NONE),
        BuiltIn::FrontFacing => (FrontFacing, "gl_FrontFacing", BOOL, &[Fragment], NONE),
        BuiltIn::PointCoord => (PointCoord, "gl_PointCoord", floats(2), &[Fragment], NONE),
        BuiltIn::SampleId => (SampleId, "gl_SampleID", INT, &[Fragment], NONE),
        BuiltIn::SamplePosition => (SamplePosition, "gl_SamplePosition", floats(2), &[Fragment], NONE),
        BuiltIn::SampleMask if is_input => (SampleMaskIn, "gl_SampleMaskIn", MASK, &[Fragment], NONE),
        BuiltIn::SampleMask => (SampleMask, "gl_SampleMask", MASK, NONE, &[Fragment]),
        BuiltIn::HelperInvocation => (HelperInvocation, "gl_HelperInvocation", BOOL, &[Fragment], NONE),
        BuiltIn::FragDepth => (FragDepth, "gl_FragDepth", floats(1), NONE, &[Fragment]),
        BuiltIn::FragStencilRefEXT => (FragStencilRef, "gl_FragStencilRefARB", INT, NONE, &[Fragment]),
        BuiltIn::BaryCoordKHR => (BaryCoord, "gl_BaryCoordEXT", floats(3), &[Fragment], NONE),
        BuiltIn::BaryCoordNoPerspKHR => (BaryCoordNoPersp, "gl_BaryCoordNoPerspEXT", floats(3), &[Fragment], NONE),
        BuiltIn::ShadingRateKHR => (ShadingRate, "gl_ShadingRateEXT", INT, &[Fragment], NONE),
        BuiltIn::FragSizeEXT => (FragSize, "gl_FragSizeEXT", Form::Vector(Scalar::I32, 2), &[Fragment], NONE),
        BuiltIn::FragInvocationCountEXT => (FragInvocationCount, "gl_FragInvocationCountEXT", INT, &[Fragment], NONE),

        BuiltIn::PrimitivePointIndicesEXT => (PrimitiveIndices, "gl_PrimitivePointIndicesEXT", UINT, NONE, &[Mesh]),
        BuiltIn::PrimitiveLineIndicesEXT => (PrimitiveIndices, "gl_PrimitiveLineIndicesEXT", UVEC2, NONE, &[Mesh]),
        BuiltIn::PrimitiveTriangleIndicesEXT => {
            (PrimitiveIndices, "gl_PrimitiveTriangleIndicesEXT", UVEC3, NONE, &[Mesh])
        }
        BuiltIn::CullPrimitiveEXT => (CullPrimitive, "gl_CullPrimitiveEXT", BOOL, NONE, &[Mesh]),

        BuiltIn::LaunchIdKHR => (LaunchId, "gl_LaunchIDEXT", UVEC3, RAY_TRACING, NONE),
        BuiltIn::LaunchSizeKHR => (LaunchSize, "gl_LaunchSizeEXT", UVEC3, RAY_TRACING, NONE),
        BuiltIn::WorldRayOriginKHR => (WorldRayOrigin, "gl_WorldRayOriginEXT", floats(3), ON_RAY, NONE),
        BuiltIn::WorldRayDirectionKHR => (WorldRayDirection, "gl_WorldRayDirectionEXT", floats(3), ON_RAY, NONE),
        BuiltIn::RayTminKHR => (RayTmin, "gl_RayTminEXT", floats(1), ON_RAY, NONE),
        BuiltIn::RayTmaxKHR => (RayTmax, "gl_RayTmaxEXT", floats(1), ON_RAY, NONE),
        BuiltIn::IncomingRayFlagsKHR => (IncomingRayFlags, "gl_IncomingRayFlagsEXT", UINT, ON_RAY, NONE),
        BuiltIn::CullMaskKHR => (CullMask, "gl_CullMaskEXT", UINT, ON_RAY, NONE),
        BuiltIn::InstanceId if stage.is_ray_tracing() => (RayInstanceId, "gl_InstanceID", INT, HIT_GROUP, NONE),
        BuiltIn::InstanceCustomIndexKHR => (InstanceCustomIndex, "gl_InstanceCustomIndexEXT", INT, HIT_GROUP, NONE),
        BuiltIn::RayGeometryIndexKHR => (RayGeometryIndex, "gl_GeometryIndexEXT", INT, HIT_GROUP, NONE),
        BuiltIn::ObjectRayOriginKHR => (ObjectRayOrigin, "gl_ObjectRayOriginEXT", floats(3), HIT_GROUP, NONE),
        BuiltIn::ObjectRayDirectionKHR => (ObjectRayDirection, "gl_ObjectRayDirectionEXT", floats(3), HIT_GROUP, NONE),
        BuiltIn::ObjectToWorldKHR => (ObjectToWorld, "gl_ObjectToWorldEXT", Form::Transform, HIT_GROUP, NONE),
        BuiltIn::WorldToObjectKHR => (WorldToObject, "gl_WorldToObjectEXT", Form::Transform, HIT_GROUP, NONE),
        BuiltIn::HitKindKHR => (HitKind, "gl_HitKindEXT", UINT, HITS, NONE),
        BuiltIn::HitTriangleVertexPositionsKHR => {
            (HitTriangleVertexPositions, "gl_HitTriangleVertexPositionsEXT", Form::Corners, HITS, NONE)
        }

        BuiltIn::NumWorkgroups => (NumWorkgroups, "gl_NumWorkGroups", UVEC3, WORKGROUPS, NONE),
        BuiltIn::WorkgroupId => (WorkgroupId, "gl_WorkGroupID", UVEC3, WORKGROUPS, NONE),
        BuiltIn::LocalInvocationId => (LocalInvocationId, "gl_LocalInvocationID", UVEC3, WORKGROUPS, NONE),
        BuiltIn::GlobalInvocationId => (GlobalInvocationId, "gl_GlobalInvocationID", UVEC3, WORKGROUPS, NONE),
        BuiltIn::LocalInvocationIndex => (LocalInvocationIndex, "gl_LocalInvocationIndex", UINT, WORKGROUPS, NONE),
        BuiltIn::NumSubgroups => (NumSubgroups, "gl_NumSubgroups", UINT, WORKGROUPS, NONE),
        BuiltIn::SubgroupId => (SubgroupId, "gl_SubgroupID", UINT, WORKGROUPS, NONE),
        BuiltIn::SubgroupSize => (SubgroupSize, "gl_SubgroupSize", UINT, ALL, NONE),
        BuiltIn::SubgroupLocalInvocationId => (SubgroupInvocationId, "gl_SubgroupInvocationID", UINT, ALL, NONE),
        BuiltIn::SubgroupEqMask => (SubgroupEqMask, "gl_SubgroupEqMask", UVEC4, ALL, NONE),
        BuiltIn::SubgroupGeMask => (SubgroupGeMask, "gl_SubgroupGeMask", UVEC4, ALL, NONE),
        BuiltIn::SubgroupGtMask => (SubgroupGtMask, "gl_SubgroupGtMask", UVEC4, ALL, NONE),
        BuiltIn::SubgroupLeMask => (SubgroupLeMask, "gl_SubgroupLeMask", UVEC4, ALL, NONE),
        BuiltIn::SubgroupLtMask => (SubgroupLtMask, "gl_SubgroupLtMask", UVEC4, ALL, NONE),
        other => return Err(Fault::not_offered(format_args!("the built-in `{other:?}`"))),
    };
    let (stages, side) = if is_input { (inputs, "input") } else { (outputs, "output") };
    if !stages.contains(&stage) {
        return Err(Fault::new(format!("`{builtin:?}` is no {side} of a {} shader", stage.description())));
    }
    Ok(Row { builtin: ours, name, form })
}

impl Row {
    /// Whether each vertex of a primitive or patch has its own.
    pub fn is_of_a_vertex(&self) -> bool {
        use Builtin::*;
        matches!(self.builtin, Position | PointSize | ClipDistance | CullDistance)
    }

    /// GLSL's type, if the declared one differs from it at most in being signed.
    pub fn ty(&self, declared: TypeId, types: &mut Types) -> Result<TypeId> {
        let is_like = |ty: TypeId, scalar: Scalar, count| {
            matches!(types[ty], Type::Vector(found, components)
                if components == count && found.bits() == scalar.bits() && found.is_float() == scalar.is_float())
        };
        match (self.form, types[declared]) {
            (Form::Vector(scalar, count), _) if is_like(declared, scalar, count) => Ok(TypeId::vector(scalar, count)),
            (Form::Array(scalar, most), Type::Array { element, length })
                if is_like(element, scalar, 1) && length <= most =>
            {
                let is_sized_by_use = matches!(self.builtin, Builtin::ClipDistance | Builtin::CullDistance);
                Ok(types.array(TypeId::vector(scalar, 1), if is_sized_by_use { length } else { most }))
            }
            (Form::Transform, Type::Matrix { scalar: Scalar::F32, columns: 4, rows: 3 }) => Ok(declared),
            (Form::Corners, Type::Array { element, length: 3 }) if is_like(element, Scalar::F32, 3) => Ok(declared),
            _ => Err(Fault::new(format!("`{}` cannot be a `{}`", self.name, types.name(declared)))),
        }
    }
}
