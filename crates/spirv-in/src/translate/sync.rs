//! Atomics, barriers, interlocks and clocks, and what geometry, task and mesh shaders send on.

use ir::{Atomic, AtomicOp, Barrier, Flags, Imm, Mode, Op, Scope, Shape, Stage, Storage, Value};
use smallvec::{SmallVec, smallvec};
use spirv::{MemorySemantics, Op as Spv};

use super::{Item, Operation, Translator, WRONG_TYPE};
use crate::binary::{Id, Instruction};
use crate::fault::{Fault, Result, ensure};

pub fn is_atomic(op: Spv) -> bool {
    (Spv::AtomicLoad as u32..=Spv::AtomicXor as u32).contains(&(op as u32))
        || matches!(op, Spv::AtomicFAddEXT | Spv::AtomicFMinEXT | Spv::AtomicFMaxEXT)
}

/// Where an atomic goes.
struct Place {
    /// A deref, and for an image a coordinate and a sample.
    operands: SmallVec<[Value; 5]>,
    shape: Shape,
}

impl Place {
    fn is_texel(&self) -> bool {
        self.operands.len() > 1
    }
}

/// To whom an atomic is one, and what memory it orders.
#[derive(Clone, Copy)]
struct Ordering {
    scope: Scope,
    storage: Storage,
}

impl Translator<'_> {
    fn scope(&mut self, id: Id) -> Result<Scope> {
        match spirv::Scope::from_u32(self.known(id)?) {
            Some(spirv::Scope::Invocation) => Ok(Scope::Invocation),
            Some(spirv::Scope::Subgroup) => Ok(Scope::Subgroup),
            Some(spirv::Scope::Workgroup) => Ok(Scope::Workgroup),
            Some(spirv::Scope::QueueFamily) => Ok(Scope::QueueFamily),
            Some(spirv::Scope::Device) => Ok(Scope::Device),
            _ => Err(Fault::not_offered("this scope")),
        }
    }

    /// The memory that a mask of semantics orders: none, if it is relaxed.
    fn ordered_storage(&mut self, semantics: Id) -> Result<Storage> {
        let semantics = MemorySemantics::from_bits_truncate(self.known(semantics)?);
        let orderings = MemorySemantics::ACQUIRE
            | MemorySemantics::RELEASE
            | MemorySemantics::ACQUIRE_RELEASE
            | MemorySemantics::SEQUENTIALLY_CONSISTENT;
        let kinds = [
            (MemorySemantics::UNIFORM_MEMORY, Storage::BUFFER),
            (MemorySemantics::WORKGROUP_MEMORY, Storage::SHARED),
            (MemorySemantics::IMAGE_MEMORY, Storage::IMAGE),
            (MemorySemantics::ATOMIC_COUNTER_MEMORY, Storage::ATOMIC_COUNTER),
            (MemorySemantics::OUTPUT_MEMORY, Storage::OUTPUT),
        ];
        let is_ordered = |bit| semantics.intersects(orderings) && semantics.contains(bit);
        Ok(kinds.into_iter().filter(|&(bit, _)| is_ordered(bit)).map(|(_, kind)| kind).collect())
    }

    pub(super) fn emit_barrier(&mut self, execution: Option<Scope>, memory: Scope, mut storage: Storage) {
        if !self.entry.stage.has_workgroups() {
            storage -= Storage::SHARED;
        }
        let memory = (!storage.is_empty()).then_some(memory);
        if execution.or(memory).is_some() {
            self.b.emit(Op::barrier, Shape::NONE, Imm::Barrier(Barrier { execution, memory, storage }), &[]);
        }
    }

    pub(super) fn barrier(&mut self, instruction: Instruction) -> Result<()> {
        if instruction.op == Spv::MemoryBarrier {
            let [scope, semantics] = instruction.take()?;
            let ordering = self.ordering(scope, semantics)?;
            self.fence(ordering);
            return Ok(());
        }
        let [execution, scope, semantics] = instruction.take()?;
        let execution = self.scope(execution)?;
        let Ordering { mut scope, mut storage } = self.ordering(scope, semantics)?;
        ensure(execution <= Scope::Workgroup, "only a subgroup or a workgroup can wait at a barrier")?;
        if execution == Scope::Workgroup {
            self.require_stage(&[Stage::Compute, Stage::Task, Stage::Mesh, Stage::TessControl])?;
            // In a control shader a barrier orders the outputs, whether or not it says so.
            if self.entry.stage == Stage::TessControl {
                scope = scope.max(Scope::Workgroup);
                storage |= Storage::OUTPUT;
            }
        }
        self.emit_barrier(Some(execution), scope, storage);
        Ok(())
    }

    fn ordering(&mut self, scope: Id, semantics: Id) -> Result<Ordering> {
        Ok(Ordering { scope: self.scope(scope)?, storage: self.ordered_storage(semantics)? })
    }

    fn fence(&mut self, ordering: Ordering) {
        self.emit_barrier(None, ordering.scope, ordering.storage);
    }

    fn place(&mut self, id: Id) -> Result<Place> {
        if let Item::Texel(texel) = self.defined(id)?.item.clone() {
            let operands = smallvec![self.deref(&texel.image)?, texel.coordinate, texel.sample];
            return Ok(Place { operands, shape: Shape::WORD });
        }
        let pointer = self.pointer(id)?;
        let shape = self.types.shape(pointer.ty)?;
        let deref = self.deref(&pointer)?;
        let pointee = self.b.shader.pointee(deref);
        let is_counter = self.b.shader.types[pointee.ty] == ir::Type::AtomicCounter;
        let is_memory = matches!(pointee.mode, Mode::Ssbo | Mode::Shared | Mode::Global)
            || (pointee.mode == Mode::TaskPayload && self.entry.stage == Stage::Task);
        ensure(is_counter || is_memory, "an atomic needs a buffer, workgroup memory or an image")?;
        ensure(shape.components == 1 && shape.bits >= 32, WRONG_TYPE)?;
        Ok(Place { operands: smallvec![deref], shape })
    }

    pub(super) fn atomic(&mut self, operation: Operation) -> Result<Value> {
        let [pointer, scope, semantics] = operation.take()?;
        let place = self.place(pointer)?;
        let ordering = self.ordering(scope, semantics)?;
        let shape = place.shape;
        let operand = |this: &mut Self, position| this.shaped(operation.get(position)?, shape);
        let (op, data): (AtomicOp, SmallVec<[Value; 2]>) = match operation.op {
            Spv::AtomicLoad => return Ok(self.atomic_load(&place, ordering)),
            Spv::AtomicIIncrement => (AtomicOp::Iadd, smallvec![self.b.int(shape.bits, 1)]),
            Spv::AtomicIDecrement => (AtomicOp::Iadd, smallvec![self.b.int(shape.bits, -1)]),
            Spv::AtomicISub => {
                let amount = operand(self, 3)?;
                (AtomicOp::Iadd, smallvec![self.b.ineg(amount)])
            }
            // After a second mask of semantics come the new value, and then the one to compare with.
            Spv::AtomicCompareExchange | Spv::AtomicCompareExchangeWeak => {
                (AtomicOp::Cmpxchg, smallvec![operand(self, 5)?, operand(self, 4)?])
            }
            op => (binary_atomic(op)?, smallvec![operand(self, 3)?]),
        };
        Ok(self.change(place, op, &data, ordering))
    }

    pub(super) fn atomic_store(&mut self, instruction: Instruction) -> Result<()> {
        let [pointer, scope, semantics, value] = instruction.take()?;
        let place = self.place(pointer)?;
        let ordering = self.ordering(scope, semantics)?;
        let value = self.shaped(value, place.shape)?;
        self.change(place, AtomicOp::Xchg, &[value], ordering);
        Ok(())
    }

    fn atomic_load(&mut self, place: &Place, ordering: Ordering) -> Value {
        let is_counter = self.b.shader.pointee(place.operands[0]).mode == Mode::Uniform && !place.is_texel();
        // A counter is always read whole.
        let flags = if is_counter { Flags::empty() } else { Flags::ATOMIC };
        let loaded = self.b.flagged(flags, |b| match place.operands[..] {
            [deref] => b.load(deref),
            _ => b.emit(Op::image_deref_load, Shape::new(32, 4), Imm::None, &place.operands),
        });
        // A load can acquire, and never releases.
        self.fence(ordering);
        self.b.channel(loaded, 0)
    }

    /// The IR's atomics are relaxed, so any ordering is a fence on each side.
    fn change(&mut self, mut place: Place, op: AtomicOp, data: &[Value], ordering: Ordering) -> Value {
        let instruction = if place.is_texel() { Op::image_deref_atomic } else { Op::deref_atomic };
        let scope = Some(ordering.scope).filter(|&scope| scope != Scope::Device);
        place.operands.extend_from_slice(data);
        self.fence(ordering);
        let old = self.b.emit(instruction, place.shape, Imm::Atomic(Atomic { op, scope }), &place.operands);
        self.fence(ordering);
        old
    }

    pub(super) fn interlock(&mut self, op: Op) -> Result<()> {
        ensure(self.b.shader.info.interlock.is_some(), "the entry point has no execution mode for an interlock")?;
        self.b.emit(op, Shape::NONE, Imm::None, &[]);
        Ok(())
    }

    pub(super) fn clock(&mut self, operation: Operation) -> Result<Value> {
        let realtime = self.scope(operation.get(0)?)? != Scope::Subgroup;
        let words = self.b.emit(Op::shader_clock, Shape::new(32, 2), Imm::Clock(ir::Clock { realtime }), &[]);
        Ok(if self.types.shape(operation.ty)?.bits == 64 { self.b.pack(words) } else { words })
    }

    /// `OpSetMeshOutputsEXT` or `OpEmitMeshTasksEXT`. The latter may also name the payload, of which there is only one.
    pub(super) fn give_counts(&mut self, instruction: Instruction) -> Result<()> {
        let (op, stage, count) = match instruction.op {
            Spv::SetMeshOutputsEXT => (Op::set_vertex_and_primitive_count, Stage::Mesh, 2),
            _ => (Op::launch_mesh_workgroups, Stage::Task, 3),
        };
        self.require_stage(&[stage])?;
        let counts: Vec<_> = (0..count).map(|position| self.word(instruction.get(position)?)).collect::<Result<_>>()?;
        self.b.emit(op, Shape::NONE, Imm::None, &counts);
        Ok(())
    }

    pub(super) fn write_stream(&mut self, instruction: Instruction) -> Result<()> {
        const STREAMS: u32 = 4;
        self.require_stage(&[Stage::Geometry])?;
        let stream = instruction.operands.first().map_or(Ok(0), |&stream| self.known(stream))?;
        ensure(stream < STREAMS, "there is no such stream")?;
        let emits = matches!(instruction.op, Spv::EmitVertex | Spv::EmitStreamVertex);
        self.b.emit(if emits { Op::emit_vertex } else { Op::end_primitive }, Shape::NONE, Imm::Index(stream), &[]);
        Ok(())
    }
}

fn binary_atomic(op: Spv) -> Result<AtomicOp> {
    Ok(match op {
        Spv::AtomicExchange => AtomicOp::Xchg,
        Spv::AtomicIAdd => AtomicOp::Iadd,
        Spv::AtomicSMin => AtomicOp::Imin,
        Spv::AtomicUMin => AtomicOp::Umin,
        Spv::AtomicSMax => AtomicOp::Imax,
        Spv::AtomicUMax => AtomicOp::Umax,
        Spv::AtomicAnd => AtomicOp::Iand,
        Spv::AtomicOr => AtomicOp::Ior,
        Spv::AtomicXor => AtomicOp::Ixor,
        Spv::AtomicFAddEXT => AtomicOp::Fadd,
        Spv::AtomicFMinEXT => AtomicOp::Fmin,
        Spv::AtomicFMaxEXT => AtomicOp::Fmax,
        _ => return Err(Fault::not_offered("this atomic")),
    })
}
