//! Ray queries, and the instructions of the ray-tracing stages.

use front::rvalue::Rvalue;
use ir::{Imm, Mode, Op, RayProperty, RayValue, Shape, Stage, Value};
use spirv::Op as Spv;

use super::image::Handle;
use super::memory::{Pointer, Root};
use super::types::Type;
use super::{Item, Operation, Translator, WRONG_TYPE};
use crate::binary::{Id, Instruction};
use crate::fault::{Fault, Result, ensure};

const POINT: Shape = Shape::new(32, 3);
/// The origin, the least t, the direction and the most t.
const RAY: [Shape; 4] = [POINT, Shape::WORD, POINT, Shape::WORD];

/// What an instruction reads from a query.
fn property(op: Spv) -> Option<RayProperty> {
    use RayProperty::*;
    Some(match op {
        Spv::RayQueryGetRayTMinKHR => Tmin,
        Spv::RayQueryGetRayFlagsKHR => Flags,
        Spv::RayQueryGetWorldRayOriginKHR => WorldRayOrigin,
        Spv::RayQueryGetWorldRayDirectionKHR => WorldRayDirection,
        Spv::RayQueryGetIntersectionCandidateAABBOpaqueKHR => CandidateAabbOpaque,
        Spv::RayQueryGetIntersectionTypeKHR => IntersectionType,
        Spv::RayQueryGetIntersectionTKHR => T,
        Spv::RayQueryGetIntersectionInstanceCustomIndexKHR => InstanceCustomIndex,
        Spv::RayQueryGetIntersectionInstanceIdKHR => InstanceId,
        Spv::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => InstanceSbtOffset,
        Spv::RayQueryGetIntersectionGeometryIndexKHR => GeometryIndex,
        Spv::RayQueryGetIntersectionPrimitiveIndexKHR => PrimitiveIndex,
        Spv::RayQueryGetIntersectionBarycentricsKHR => Barycentrics,
        Spv::RayQueryGetIntersectionFrontFaceKHR => FrontFace,
        Spv::RayQueryGetIntersectionObjectRayOriginKHR => ObjectRayOrigin,
        Spv::RayQueryGetIntersectionObjectRayDirectionKHR => ObjectRayDirection,
        Spv::RayQueryGetIntersectionObjectToWorldKHR => ObjectToWorld,
        Spv::RayQueryGetIntersectionWorldToObjectKHR => WorldToObject,
        Spv::RayQueryGetIntersectionTriangleVertexPositionsKHR => TriangleVertexPositions,
        _ => return None,
    })
}

/// Whether it is one of these instructions, and has a result.
pub fn is_ray_operation(op: Spv) -> bool {
    matches!(op, Spv::RayQueryProceedKHR | Spv::ReportIntersectionKHR | Spv::ConvertUToAccelerationStructureKHR)
        || property(op).is_some()
}

impl Translator<'_> {
    pub(super) fn ray_operation(&mut self, operation: Operation) -> Result<Item> {
        let first = operation.get(0)?;
        let value = match operation.op {
            Spv::ConvertUToAccelerationStructureKHR => return self.scene_at(first, operation.ty).map(Item::Handle),
            Spv::ReportIntersectionKHR => {
                self.require_stage(&[Stage::Intersection])?;
                let operands = [self.shaped(first, Shape::WORD)?, self.word(operation.get(1)?)?];
                self.b.emit(Op::report_ray_intersection, Shape::BOOL, Imm::None, &operands).into()
            }
            op if let Some(property) = property(op) => self.read_query(operation, property)?,
            _ => {
                let query = self.ray_query(first)?;
                self.b.emit(Op::rq_proceed, Shape::BOOL, Imm::None, &[query]).into()
            }
        };
        Ok(Item::Value(value))
    }

    fn read_query(&mut self, operation: Operation, property: RayProperty) -> Result<Rvalue> {
        let query = self.ray_query(operation.get(0)?)?;
        let committed = property.is_of_intersection() && self.known(operation.get(1)?)? != 0;
        let mut read = |part| self.b.ray_query_load(query, RayValue { property, committed, part });
        Ok(if property.parts() == 1 { read(0).into() } else { (0..property.parts()).map(read).collect() })
    }

    pub(super) fn ray_statement(&mut self, instruction: Instruction) -> Result<()> {
        let first = instruction.get(0)?;
        let (op, operands) = match instruction.op {
            Spv::RayQueryInitializeKHR => {
                let [_, scene, flags, mask] = instruction.take()?;
                let mut operands =
                    vec![self.ray_query(first)?, self.scene(scene)?, self.word(flags)?, self.word(mask)?];
                self.add_ray(&mut operands, instruction)?;
                (Op::rq_initialize, operands)
            }
            Spv::RayQueryGenerateIntersectionKHR => (
                Op::rq_generate_intersection,
                vec![self.ray_query(first)?, self.shaped(instruction.get(1)?, Shape::WORD)?],
            ),
            Spv::RayQueryConfirmIntersectionKHR => (Op::rq_confirm_intersection, vec![self.ray_query(first)?]),
            Spv::RayQueryTerminateKHR => (Op::rq_terminate, vec![self.ray_query(first)?]),
            Spv::TraceRayKHR => {
                self.require_stage(&[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss])?;
                let mut operands = vec![self.scene(first)?];
                // The flags, the cull mask, the record's offset and stride, and the miss index.
                for position in 1..=5 {
                    operands.push(self.word(instruction.get(position)?)?);
                }
                self.add_ray(&mut operands, instruction)?;
                operands.push(self.sent_variable(instruction.get(10)?, [Mode::RayPayload, Mode::RayPayloadIn])?);
                (Op::trace_ray, operands)
            }
            _ => {
                self.require_stage(&[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss, Stage::Callable])?;
                let index = self.word(first)?;
                let data = self.sent_variable(instruction.get(1)?, [Mode::CallableData, Mode::CallableDataIn])?;
                (Op::execute_callable, vec![index, data])
            }
        };
        self.b.emit(op, Shape::NONE, Imm::None, &operands);
        Ok(())
    }

    /// The ray is the instruction's next four operands.
    fn add_ray(&mut self, operands: &mut Vec<Value>, instruction: Instruction) -> Result<()> {
        for shape in RAY {
            operands.push(self.shaped(instruction.get(operands.len())?, shape)?);
        }
        Ok(())
    }

    pub(super) fn end_hit(&mut self, op: Op) -> Result<()> {
        self.require_stage(&[Stage::AnyHit])?;
        self.b.emit(op, Shape::NONE, Imm::None, &[]);
        Ok(())
    }

    fn ray_query(&mut self, id: Id) -> Result<Value> {
        let pointer = self.pointer(id)?;
        ensure(matches!(self.types.get(pointer.ty)?, Type::RayQuery), WRONG_TYPE)?;
        self.deref(&pointer)
    }

    fn scene(&mut self, id: Id) -> Result<Value> {
        let pointer = self.handle(id)?.image.ok_or_else(|| Fault::new(WRONG_TYPE))?;
        ensure(matches!(self.types.get(pointer.ty)?, Type::Scene), WRONG_TYPE)?;
        self.deref(&pointer)
    }

    fn scene_at(&mut self, address: Id, ty: Id) -> Result<Handle> {
        ensure(matches!(self.types.get(ty)?, Type::Scene), WRONG_TYPE)?;
        let mut address = self.leaf(address)?;
        if self.b.shape(address) == Shape::new(32, 2) {
            address = self.b.pack(address);
        }
        ensure(self.b.shape(address) == Shape::scalar(64), WRONG_TYPE)?;
        Ok(Handle { image: Some(Pointer::to(Root::Scene(address), ty)), sampler: None })
    }

    fn sent_variable(&mut self, id: Id, modes: [Mode; 2]) -> Result<Value> {
        let pointer = self.pointer(id)?;
        let deref = self.deref(&pointer)?;
        ensure(modes.contains(&self.b.shader.pointee(deref).mode), "this variable cannot be sent to another shader")?;
        Ok(deref)
    }
}
