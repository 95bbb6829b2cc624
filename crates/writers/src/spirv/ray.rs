//! Ray queries, and the instructions of the ray-tracing stages.

use ir::*;
use spirv::{Capability, Op as Spv};

use super::Writer;
use super::module::Id;
use crate::typed::may_cull_primitives;

impl Writer<'_> {
    pub(super) fn scene_type(&mut self) -> Id {
        let is_ray_tracing = self.shader.stage.is_ray_tracing();
        self.module.require(if is_ray_tracing { Capability::RayTracingKHR } else { Capability::RayQueryKHR });
        self.module.ty(Spv::TypeAccelerationStructureKHR, &[])
    }

    pub(super) fn ray(&mut self, value: Value) -> Id {
        let Inst { op, shape, imm, .. } = self.function[value];
        let args = self.function.args(value);
        let operands: Vec<_> = (0..args.len()).map(|position| self.ray_operand(value, position)).collect();
        match op {
            Op::rq_initialize => self.require_ray_flags(args[2]),
            Op::trace_ray => self.require_ray_flags(args[1]),
            _ => {}
        }
        let instruction = match (op, imm) {
            (_, Imm::RayValue(read)) => return self.query_value(read, operands[0]),
            (Op::rq_initialize, _) => Spv::RayQueryInitializeKHR,
            (Op::rq_proceed, _) => Spv::RayQueryProceedKHR,
            (Op::rq_confirm_intersection, _) => Spv::RayQueryConfirmIntersectionKHR,
            (Op::rq_generate_intersection, _) => Spv::RayQueryGenerateIntersectionKHR,
            (Op::rq_terminate, _) => Spv::RayQueryTerminateKHR,
            (Op::trace_ray, _) => Spv::TraceRayKHR,
            (Op::execute_callable, _) => Spv::ExecuteCallableKHR,
            (Op::report_ray_intersection, _) => Spv::ReportIntersectionKHR,
            (Op::ignore_ray_intersection, _) => Spv::IgnoreIntersectionKHR,
            _ => Spv::TerminateRayKHR,
        };
        if shape == Shape::NONE {
            return self.module.effect(instruction, &operands);
        }
        let ty = self.result_type(value);
        self.module.op(instruction, ty, &operands)
    }

    /// A scene is passed by value, and a query or a payload by pointer.
    fn ray_operand(&mut self, value: Value, position: usize) -> Id {
        let arg = self.function.args(value)[position];
        match self.function[arg].imm {
            Imm::Deref(Deref { ty, .. }) if self.shader.types[ty] == Type::AccelerationStructure => self.scene(arg),
            Imm::Deref(_) => self.pointer(arg).id,
            _ => self.operand(value, position),
        }
    }

    fn scene(&mut self, deref: Value) -> Id {
        let ty = self.scene_type();
        if self.function[deref].op == Op::deref_cast {
            let address = self.operand(deref, 0);
            return self.module.op(Spv::ConvertUToAccelerationStructureKHR, ty, &[address]);
        }
        let pointer = self.pointer(deref);
        let loaded = self.module.op(Spv::Load, ty, &[pointer.id]);
        self.inherit_non_uniform(loaded, &[pointer])
    }

    fn require_ray_flags(&mut self, flags: Value) {
        if may_cull_primitives(self.function, flags) {
            self.module.require(Capability::RayTraversalPrimitiveCullingKHR);
        }
    }

    fn query_value(&mut self, RayValue { property, committed, part }: RayValue, query: Id) -> Id {
        let mut operands = vec![query];
        if property.is_of_intersection() {
            operands.push(self.word(committed.into()));
        }
        let part_type = self.vector(property.scalar(), property.components());
        let whole_type = match property {
            RayProperty::ObjectToWorld | RayProperty::WorldToObject => self.module.ty(Spv::TypeMatrix, &[part_type, 4]),
            RayProperty::TriangleVertexPositions => {
                self.module.require(Capability::RayQueryPositionFetchKHR);
                self.array(part_type, 3, None)
            }
            _ => return self.module.op(getter(property), part_type, &operands),
        };
        let whole = self.module.op(getter(property), whole_type, &operands);
        self.module.op(Spv::CompositeExtract, part_type, &[whole, part.into()])
    }
}

fn getter(property: RayProperty) -> Spv {
    use RayProperty::*;
    match property {
        Tmin => Spv::RayQueryGetRayTMinKHR,
        RayProperty::Flags => Spv::RayQueryGetRayFlagsKHR,
        WorldRayOrigin => Spv::RayQueryGetWorldRayOriginKHR,
        WorldRayDirection => Spv::RayQueryGetWorldRayDirectionKHR,
        CandidateAabbOpaque => Spv::RayQueryGetIntersectionCandidateAABBOpaqueKHR,
        IntersectionType => Spv::RayQueryGetIntersectionTypeKHR,
        InstanceSbtOffset => Spv::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
        T => Spv::RayQueryGetIntersectionTKHR,
        InstanceCustomIndex => Spv::RayQueryGetIntersectionInstanceCustomIndexKHR,
        InstanceId => Spv::RayQueryGetIntersectionInstanceIdKHR,
        GeometryIndex => Spv::RayQueryGetIntersectionGeometryIndexKHR,
        PrimitiveIndex => Spv::RayQueryGetIntersectionPrimitiveIndexKHR,
        Barycentrics => Spv::RayQueryGetIntersectionBarycentricsKHR,
        FrontFace => Spv::RayQueryGetIntersectionFrontFaceKHR,
        ObjectRayOrigin => Spv::RayQueryGetIntersectionObjectRayOriginKHR,
        ObjectRayDirection => Spv::RayQueryGetIntersectionObjectRayDirectionKHR,
        ObjectToWorld => Spv::RayQueryGetIntersectionObjectToWorldKHR,
        WorldToObject => Spv::RayQueryGetIntersectionWorldToObjectKHR,
        TriangleVertexPositions => Spv::RayQueryGetIntersectionTriangleVertexPositionsKHR,
    }
}
