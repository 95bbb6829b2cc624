//! Built-in variables, and the few whose value in OpenGL differs from Vulkan's.

use ir::*;
use spirv::{BuiltIn, Capability, Decoration, Op as Spv, StorageClass};

use super::Writer;
use super::module::Id;

pub struct DeclaredBuiltin {
    builtin: BuiltIn,
    mode: Mode,
    id: Id,
}

impl<'a> Writer<'a> {
    /// Declares a variable, if it is one of Vulkan's built-ins.
    pub(super) fn builtin(&mut self, variable: &'a Variable, class: StorageClass) -> Option<Id> {
        let (builtin, capability) = translate(variable.decorations.builtin?, self.shader)?;
        if let Some(known) = self.known_builtin(builtin, variable.mode) {
            return Some(known);
        }
        self.module.require(capability);
        let ty = if is_narrow_mask(variable) { TypeId::vector(Scalar::U32, 4) } else { variable.ty };
        let id = self.declare_builtin(builtin, &variable.name, ty, variable.mode, class);
        let Decorations { patch, invariant, precision, .. } = variable.decorations;
        // The indices are per primitive without saying so.
        let per_primitive =
            variable.decorations.per_primitive && variable.decorations.builtin != Some(Builtin::PrimitiveIndices);
        if self.shader.builtin_can_change(variable) {
            self.module.decorate(id, None, Decoration::Volatile, &[]);
        }
        let mut allowed = Decorations { patch, per_primitive, invariant, precision, ..Decorations::default() };
        if matches!(variable.decorations.builtin, Some(Builtin::BaryCoord | Builtin::BaryCoordNoPersp)) {
            allowed.centroid = variable.decorations.centroid;
            allowed.sample = variable.decorations.sample;
        }
        self.decorate_varying(id, None, variable, &allowed, ty);
        self.decorate_output(id, variable, None);
        Some(id)
    }

    pub(super) fn known_builtin(&self, builtin: BuiltIn, mode: Mode) -> Option<Id> {
        self.builtins.iter().find(|known| known.builtin == builtin && known.mode == mode).map(|known| known.id)
    }

    fn declare_builtin(&mut self, builtin: BuiltIn, name: &str, ty: TypeId, mode: Mode, class: StorageClass) -> Id {
        let ty = self.ty(ty, None);
        let id = self.module.variable(name, class, ty, None);
        self.module.decorate(id, None, Decoration::BuiltIn, &[builtin as u32]);
        self.builtins.push(DeclaredBuiltin { builtin, mode, id });
        id
    }

    /// Reads a built-in whose value has to be computed.
    pub(super) fn load_computed_builtin(&mut self, load: Value) -> Option<Id> {
        let deref = self.function.args(load)[0];
        let var = self.shader.root_variable(deref)?;
        let variable = &self.shader.variables[var];
        let pointer = self.declared[var].data?.variable;
        let builtin = variable.decorations.builtin?;
        let ty = self.result_type(load);
        match builtin {
            // OpenGL's `gl_InstanceID` does not count the base.
            Builtin::InstanceId => {
                let base = self.known_builtin(BuiltIn::BaseInstance, Mode::In).unwrap_or_else(|| {
                    let name = "gl_BaseInstance";
                    self.declare_builtin(BuiltIn::BaseInstance, name, TypeId::INT, Mode::In, StorageClass::Input)
                });
                let index = self.module.op(Spv::Load, ty, &[pointer]);
                let base = self.module.op(Spv::Load, ty, &[base]);
                Some(self.module.op(Spv::ISub, ty, &[index, base]))
            }
            _ if is_narrow_mask(variable) => {
                let wide = self.vector(Scalar::U32, 4);
                let mask = self.module.op(Spv::Load, wide, &[pointer]);
                Some(self.narrow_ballot(mask))
            }
            _ => None,
        }
    }
}

/// `GL_ARB_shader_ballot` has masks of 64 bits; no other built-in has such a type.
fn is_narrow_mask(variable: &Variable) -> bool {
    variable.ty == TypeId::vector(Scalar::U64, 1)
}

fn translate(builtin: Builtin, shader: &ir::Shader) -> Option<(BuiltIn, Capability)> {
    use Builtin::*;
    use Capability::{
        DrawParameters, FragmentBarycentricKHR, FragmentDensityEXT, FragmentShadingRateKHR, Geometry,
        GeometryPointSize, GroupNonUniform, GroupNonUniformBallot, MeshShadingEXT, MultiView, MultiViewport,
        RayTracingKHR, SampleRateShading, Shader, TessellationPointSize,
    };
    Some(match (builtin, shader.stage) {
        (ClipVertex | FragColor | FragData | FixedFunction, _) => return None,
        (Position, _) => (BuiltIn::Position, Shader),
        (PointSize, Stage::Vertex | Stage::Mesh) => (BuiltIn::PointSize, Shader),
        (PointSize, Stage::Geometry) => (BuiltIn::PointSize, GeometryPointSize),
        (PointSize, _) => (BuiltIn::PointSize, TessellationPointSize),
        (ClipDistance, _) => (BuiltIn::ClipDistance, Capability::ClipDistance),
        (CullDistance, _) => (BuiltIn::CullDistance, Capability::CullDistance),
        (Layer, Stage::Geometry | Stage::Fragment) => (BuiltIn::Layer, Geometry),
        (Layer, Stage::Mesh) => (BuiltIn::Layer, MeshShadingEXT),
        (Layer, _) => (BuiltIn::Layer, Capability::ShaderLayer),
        (ViewportIndex, Stage::Geometry | Stage::Fragment) => (BuiltIn::ViewportIndex, MultiViewport),
        (ViewportIndex, Stage::Mesh) => (BuiltIn::ViewportIndex, MeshShadingEXT),
        (ViewportIndex, _) => (BuiltIn::ViewportIndex, Capability::ShaderViewportIndex),
        (PrimitiveId, Stage::Fragment) => (BuiltIn::PrimitiveId, Geometry),
        (PrimitiveId, _) => (BuiltIn::PrimitiveId, Shader),
        (ViewIndex, _) => (BuiltIn::ViewIndex, MultiView),
        (VertexId, _) => (BuiltIn::VertexIndex, Shader),
        (InstanceId, _) => (BuiltIn::InstanceIndex, DrawParameters),
        (InstanceIndex, _) => (BuiltIn::InstanceIndex, Shader),
        (BaseVertex, _) => (BuiltIn::BaseVertex, DrawParameters),
        (BaseInstance, _) => (BuiltIn::BaseInstance, DrawParameters),
        (DrawId, _) => (BuiltIn::DrawIndex, DrawParameters),
        (InvocationId, _) => (BuiltIn::InvocationId, Shader),
        (PatchVerticesIn, _) => (BuiltIn::PatchVertices, Shader),
        (TessLevelOuter, _) => (BuiltIn::TessLevelOuter, Shader),
        (TessLevelInner, _) => (BuiltIn::TessLevelInner, Shader),
        (TessCoord, _) => (BuiltIn::TessCoord, Shader),
        (FragCoord, _) => (BuiltIn::FragCoord, Shader),
        (FrontFacing, _) => (BuiltIn::FrontFacing, Shader),
        (PointCoord, _) => (BuiltIn::PointCoord, Shader),
        (SampleId, _) => (BuiltIn::SampleId, SampleRateShading),
        (SamplePosition, _) => (BuiltIn::SamplePosition, SampleRateShading),
        (SampleMaskIn | SampleMask, _) => (BuiltIn::SampleMask, Shader),
        (HelperInvocation, _) => (BuiltIn::HelperInvocation, Shader),
        (FragDepth, _) => (BuiltIn::FragDepth, Shader),
        (NumWorkgroups, _) => (BuiltIn::NumWorkgroups, Shader),
        (WorkgroupId, _) => (BuiltIn::WorkgroupId, Shader),
        (LocalInvocationId, _) => (BuiltIn::LocalInvocationId, Shader),
        (GlobalInvocationId, _) => (BuiltIn::GlobalInvocationId, Shader),
        (LocalInvocationIndex, _) => (BuiltIn::LocalInvocationIndex, Shader),
        (SubgroupSize, _) => (BuiltIn::SubgroupSize, GroupNonUniform),
        (SubgroupInvocationId, _) => (BuiltIn::SubgroupLocalInvocationId, GroupNonUniform),
        (NumSubgroups, _) => (BuiltIn::NumSubgroups, GroupNonUniform),
        (SubgroupId, _) => (BuiltIn::SubgroupId, GroupNonUniform),
        (SubgroupEqMask, _) => (BuiltIn::SubgroupEqMask, GroupNonUniformBallot),
        (SubgroupGeMask, _) => (BuiltIn::SubgroupGeMask, GroupNonUniformBallot),
        (SubgroupGtMask, _) => (BuiltIn::SubgroupGtMask, GroupNonUniformBallot),
        (SubgroupLeMask, _) => (BuiltIn::SubgroupLeMask, GroupNonUniformBallot),
        (SubgroupLtMask, _) => (BuiltIn::SubgroupLtMask, GroupNonUniformBallot),
        (BaryCoord, _) => (BuiltIn::BaryCoordKHR, FragmentBarycentricKHR),
        (BaryCoordNoPersp, _) => (BuiltIn::BaryCoordNoPerspKHR, FragmentBarycentricKHR),
        (ShadingRate, _) => (BuiltIn::ShadingRateKHR, FragmentShadingRateKHR),
        (PrimitiveShadingRate, _) => (BuiltIn::PrimitiveShadingRateKHR, FragmentShadingRateKHR),
        (FragSize, _) => (BuiltIn::FragSizeEXT, FragmentDensityEXT),
        (FragInvocationCount, _) => (BuiltIn::FragInvocationCountEXT, FragmentDensityEXT),
        (FragStencilRef, _) => (BuiltIn::FragStencilRefEXT, Capability::StencilExportEXT),
        (CullPrimitive, _) => (BuiltIn::CullPrimitiveEXT, MeshShadingEXT),
        (RayInstanceId, _) => (BuiltIn::InstanceId, RayTracingKHR),
        (LaunchId, _) => (BuiltIn::LaunchIdKHR, RayTracingKHR),
        (LaunchSize, _) => (BuiltIn::LaunchSizeKHR, RayTracingKHR),
        (InstanceCustomIndex, _) => (BuiltIn::InstanceCustomIndexKHR, RayTracingKHR),
        (RayGeometryIndex, _) => (BuiltIn::RayGeometryIndexKHR, RayTracingKHR),
        (WorldRayOrigin, _) => (BuiltIn::WorldRayOriginKHR, RayTracingKHR),
        (WorldRayDirection, _) => (BuiltIn::WorldRayDirectionKHR, RayTracingKHR),
        (ObjectRayOrigin, _) => (BuiltIn::ObjectRayOriginKHR, RayTracingKHR),
        (ObjectRayDirection, _) => (BuiltIn::ObjectRayDirectionKHR, RayTracingKHR),
        (RayTmin, _) => (BuiltIn::RayTminKHR, RayTracingKHR),
        (RayTmax, _) => (BuiltIn::RayTmaxKHR, RayTracingKHR),
        (IncomingRayFlags, _) => (BuiltIn::IncomingRayFlagsKHR, RayTracingKHR),
        (HitKind, _) => (BuiltIn::HitKindKHR, RayTracingKHR),
        (ObjectToWorld, _) => (BuiltIn::ObjectToWorldKHR, RayTracingKHR),
        (WorldToObject, _) => (BuiltIn::WorldToObjectKHR, RayTracingKHR),
        (CullMask, _) => (BuiltIn::CullMaskKHR, Capability::RayCullMaskKHR),
        (HitTriangleVertexPositions, _) => {
            (BuiltIn::HitTriangleVertexPositionsKHR, Capability::RayTracingPositionFetchKHR)
        }
        (PrimitiveIndices, _) => match shader.info.output_primitive {
            Some(Primitive::Points) => (BuiltIn::PrimitivePointIndicesEXT, MeshShadingEXT),
            Some(Primitive::Lines) => (BuiltIn::PrimitiveLineIndicesEXT, MeshShadingEXT),
            _ => (BuiltIn::PrimitiveTriangleIndicesEXT, MeshShadingEXT),
        },
    })
}
