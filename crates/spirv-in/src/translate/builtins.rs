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
}

const INT: Form = Form::Vector(Scalar::I32, 1);
const UINT: Form = Form::Vector(Scalar::U32, 1);
const BOOL: Form = Form::Vector(Scalar::Bool, 1);
const UVEC3: Form = Form::Vector(Scalar::U32, 3);
const UVEC4: Form = Form::Vector(Scalar::U32, 4);
const DISTANCES: Form = Form::Array(Scalar::F32, 8);
const MASK: Form = Form::Array(Scalar::I32, 1);

const fn floats(count: u8) -> Form {
    Form::Vector(Scalar::F32, count)
}

const NONE: &[Stage] = &[];
const ALL: &[Stage] = &[Vertex, TessControl, TessEval, Geometry, Fragment, Compute];
const GRAPHICS: &[Stage] = &[Vertex, TessControl, TessEval, Geometry, Fragment];
const MAKE_VERTICES: &[Stage] = &[Vertex, TessControl, TessEval, Geometry];
const READ_VERTICES: &[Stage] = &[TessControl, TessEval, Geometry];
const AFTER_VERTEX: &[Stage] = &[TessControl, TessEval, Geometry, Fragment];
const BEFORE_RASTERISER: &[Stage] = &[Vertex, TessEval, Geometry];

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
        BuiltIn::PrimitiveId => (PrimitiveId, "gl_PrimitiveID", INT, AFTER_VERTEX, &[Geometry]),
        BuiltIn::ViewIndex => (ViewIndex, "gl_ViewIndex", INT, GRAPHICS, NONE),

        BuiltIn::VertexId | BuiltIn::VertexIndex if is_for_opengl => (VertexId, "gl_VertexID", INT, &[Vertex], NONE),
        BuiltIn::VertexIndex => (VertexId, "gl_VertexIndex", INT, &[Vertex], NONE),
        BuiltIn::InstanceId if is_for_opengl => (InstanceId, "gl_InstanceID", INT, &[Vertex], NONE),
        BuiltIn::InstanceIndex => (InstanceIndex, "gl_InstanceIndex", INT, &[Vertex], NONE),
        BuiltIn::BaseVertex => (BaseVertex, "gl_BaseVertex", INT, &[Vertex], NONE),
        BuiltIn::BaseInstance => (BaseInstance, "gl_BaseInstance", INT, &[Vertex], NONE),
        BuiltIn::DrawIndex => (DrawId, "gl_DrawID", INT, &[Vertex], NONE),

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

        BuiltIn::NumWorkgroups => (NumWorkgroups, "gl_NumWorkGroups", UVEC3, &[Compute], NONE),
        BuiltIn::WorkgroupId => (WorkgroupId, "gl_WorkGroupID", UVEC3, &[Compute], NONE),
        BuiltIn::LocalInvocationId => (LocalInvocationId, "gl_LocalInvocationID", UVEC3, &[Compute], NONE),
        BuiltIn::GlobalInvocationId => (GlobalInvocationId, "gl_GlobalInvocationID", UVEC3, &[Compute], NONE),
        BuiltIn::LocalInvocationIndex => (LocalInvocationIndex, "gl_LocalInvocationIndex", UINT, &[Compute], NONE),
        BuiltIn::NumSubgroups => (NumSubgroups, "gl_NumSubgroups", UINT, &[Compute], NONE),
        BuiltIn::SubgroupId => (SubgroupId, "gl_SubgroupID", UINT, &[Compute], NONE),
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
            _ => Err(Fault::new(format!("`{}` cannot be a `{}`", self.name, types.name(declared)))),
        }
    }
}
