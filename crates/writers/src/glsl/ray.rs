//! Ray queries, and the calls of the ray-tracing stages.

use ir::*;

use super::Writer;
use super::expression::Expr;
use crate::typed::may_cull_primitives;

impl Writer<'_> {
    pub(super) fn ray(&mut self, value: Value) -> Expr {
        let Inst { op, shape, imm, .. } = self.function[value];
        let ty = if shape == Shape::NONE { TypeId::VOID } else { self.typing.ty(value) };
        let mut args = self.operands(value);
        if matches!(op, Op::trace_ray | Op::execute_callable) {
            // GLSL names a payload by its location.
            args.pop();
            let payload = self.shader.pointee(self.function.args(value)[args.len()]).variable();
            args.push(Expr::fixed(self.shader.variables[payload].decorations.location.unwrap_or(0)));
        }
        let function = match (op, imm) {
            (_, Imm::RayValue(read)) => return self.query_value(read, ty, args),
            (Op::rq_initialize, _) => "rayQueryInitializeEXT",
            (Op::rq_proceed, _) => "rayQueryProceedEXT",
            (Op::rq_confirm_intersection, _) => "rayQueryConfirmIntersectionEXT",
            (Op::rq_generate_intersection, _) => "rayQueryGenerateIntersectionEXT",
            (Op::rq_terminate, _) => "rayQueryTerminateEXT",
            (Op::trace_ray, _) => "traceRayEXT",
            (Op::execute_callable, _) => "executeCallableEXT",
            (Op::report_ray_intersection, _) => "reportIntersectionEXT",
            _ => unreachable!("`{}` is a statement", op.name()),
        };
        if matches!(op, Op::rq_initialize | Op::trace_ray) {
            let flags = self.function.args(value)[if op == Op::trace_ray { 1 } else { 2 }];
            if may_cull_primitives(self.function, flags) {
                self.require("EXT_ray_flags_primitive_culling");
            }
        }
        self.call(function, ty, &args)
    }

    fn query_value(
        &mut self,
        RayValue { property, committed, part }: RayValue,
        ty: TypeId,
        mut args: Vec<Expr>,
    ) -> Expr {
        if property.is_of_intersection() {
            args.push(Expr::fixed(committed));
        }
        let function = format!("rayQueryGet{}EXT", getter(property));
        let whole = if property == RayProperty::TriangleVertexPositions {
            self.require("EXT_ray_tracing_position_fetch");
            let corners = self.names.temporary();
            args.push(Expr::fixed(&corners));
            let call = self.call(&function, TypeId::VOID, &args);
            self.line(format!("vec3 {corners}[3];"));
            self.line(call.text + ";");
            corners
        } else {
            self.call(&function, ty, &args).text
        };
        Expr::postfix(if property.parts() == 1 { whole } else { format!("{whole}[{part}]") }, ty)
    }
}

/// The middle of the function's name.
fn getter(property: RayProperty) -> &'static str {
    use RayProperty::*;
    match property {
        Tmin => "RayTMin",
        RayProperty::Flags => "RayFlags",
        WorldRayOrigin => "WorldRayOrigin",
        WorldRayDirection => "WorldRayDirection",
        CandidateAabbOpaque => "IntersectionCandidateAABBOpaque",
        IntersectionType => "IntersectionType",
        InstanceSbtOffset => "IntersectionInstanceShaderBindingTableRecordOffset",
        T => "IntersectionT",
        InstanceCustomIndex => "IntersectionInstanceCustomIndex",
        InstanceId => "IntersectionInstanceId",
        GeometryIndex => "IntersectionGeometryIndex",
        PrimitiveIndex => "IntersectionPrimitiveIndex",
        Barycentrics => "IntersectionBarycentrics",
        FrontFace => "IntersectionFrontFace",
        ObjectRayOrigin => "IntersectionObjectRayOrigin",
        ObjectRayDirection => "IntersectionObjectRayDirection",
        ObjectToWorld => "IntersectionObjectToWorld",
        WorldToObject => "IntersectionWorldToObject",
        TriangleVertexPositions => "IntersectionTriangleVertexPositions",
    }
}
