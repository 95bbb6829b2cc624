//! The statements that reach memory or other invocations.

use front::class::{self, ATOMIC_MAX, ATOMIC_MIN};
use front::rvalue::Rvalue;
use ir::*;
use naga::{AtomicFunction, CollectiveOperation, Direction, GatherMode, Statement, SubgroupOperation};

use super::image::Texel;
use super::memory::Pointer;
use super::{Expr, Result, Translator};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BarrierKind {
    /// It only orders memory accesses.
    Memory,
    /// It also waits for the other invocations.
    Control,
}

impl Translator<'_> {
    pub(super) fn effect(&mut self, statement: &Statement) -> Result<()> {
        match *statement {
            Statement::Store { pointer, value } => self.assign(pointer, value)?,
            Statement::ControlBarrier(spaces) => self.barrier(BarrierKind::Control, spaces),
            Statement::MemoryBarrier(spaces) => self.barrier(BarrierKind::Memory, spaces),
            Statement::ImageStore { image, coordinate, array_index, value } => {
                let Texel { texture, coordinate, sample } = self.texel(image, coordinate, array_index)?;
                let value = self.leaf(value)?;
                self.begin_if_inside(texture, coordinate);
                self.b.emit(Op::image_deref_store, Shape::NONE, Imm::None, &[texture, coordinate, sample, value]);
                self.b.end_if();
            }
            Statement::ImageAtomic { image, coordinate, array_index, fun, value } => {
                let Texel { texture, coordinate, sample } = self.texel(image, coordinate, array_index)?;
                self.begin_if_inside(texture, coordinate);
                self.atomic(Op::image_deref_atomic, vec![texture, coordinate, sample], fun, value)?;
                self.b.end_if();
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let deref = self.leaf(pointer)?;
                let old = self.atomic(Op::deref_atomic, vec![deref], fun, value)?;
                if let Some(result) = result {
                    self.scope.values.insert(result, old);
                }
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.barrier(BarrierKind::Control, naga::Barrier::WORK_GROUP);
                let value = self.read(pointer)?;
                self.barrier(BarrierKind::Control, naga::Barrier::WORK_GROUP);
                self.scope.values.insert(result, value);
            }
            Statement::SubgroupBallot { result, predicate } => {
                let vote = match predicate {
                    Some(predicate) => self.leaf(predicate)?,
                    None => self.b.bool(true),
                };
                let ballot = self.b.emit(Op::ballot, Shape::new(32, 4), Imm::None, &[vote]);
                self.scope.values.insert(result, ballot.into());
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let value = self.exchange(mode, argument)?;
                self.scope.values.insert(result, value.into());
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let value = self.collective(op, collective_op, argument)?;
                self.scope.values.insert(result, value.into());
            }
            _ => return self.unsupported("this statement"),
        }
        Ok(())
    }

    fn is_atomic(&self, pointer: Expr) -> bool {
        self.inner(pointer).is_atomic_pointer(&self.module.types)
    }

    pub(super) fn read(&mut self, pointer: Expr) -> Result<Rvalue> {
        match Pointer::of(&self.value(pointer)?) {
            Pointer::Deref(deref) if self.is_atomic(pointer) => {
                Ok(self.b.flagged(Flags::ATOMIC, |b| b.load(deref)).into())
            }
            Pointer::Deref(deref) => self.load(deref),
            Pointer::Component { vector, index } => {
                // Another invocation may be writing the other components.
                if matches!(self.b.shader.pointee(vector).mode, Mode::Ssbo | Mode::Shared) {
                    let deref = self.b.deref_array(vector, index);
                    return self.load(deref);
                }
                let whole = self.b.load(vector);
                Ok(self.b.dynamic_channel(whole, index).into())
            }
        }
    }

    fn assign(&mut self, pointer: Expr, value: Expr) -> Result<()> {
        let target = Pointer::of(&self.value(pointer)?);
        let value = self.value(value)?;
        match target {
            Pointer::Deref(deref) if self.is_atomic(pointer) => {
                // The IR's plain stores may be dropped or merged.
                let exchange = Imm::Atomic(Atomic { op: AtomicOp::Xchg, scope: None });
                self.b.emit(Op::deref_atomic, self.b.shape(value.leaf()), exchange, &[deref, value.leaf()]);
            }
            Pointer::Deref(deref) => self.store(deref, &value),
            Pointer::Component { vector, index } => self.store_component(vector, index, value.leaf()),
        }
        Ok(())
    }

    fn atomic(
        &mut self,
        instruction: Op,
        mut operands: Vec<Value>,
        fun: AtomicFunction,
        value: Expr,
    ) -> Result<Rvalue> {
        use AtomicOp::*;
        let scalar = self.scalar_of(value);
        let mut operand = self.leaf(value)?;
        let (op, compare) = match fun {
            AtomicFunction::Add | AtomicFunction::Subtract => (Iadd, None),
            AtomicFunction::And => (Iand, None),
            AtomicFunction::InclusiveOr => (Ior, None),
            AtomicFunction::ExclusiveOr => (Ixor, None),
            AtomicFunction::Min => (ATOMIC_MIN.pick(scalar), None),
            AtomicFunction::Max => (ATOMIC_MAX.pick(scalar), None),
            AtomicFunction::Exchange { compare: None } => (Xchg, None),
            AtomicFunction::Exchange { compare: Some(compare) } => (Cmpxchg, Some(self.leaf(compare)?)),
        };
        if fun == AtomicFunction::Subtract {
            operand = self.b.ineg(operand);
        }
        operands.extend(compare);
        operands.push(operand);
        let old = self.b.emit(instruction, self.b.shape(operand), Imm::Atomic(Atomic { op, scope: None }), &operands);
        let Some(compare) = compare else { return Ok(old.into()) };
        let was_exchanged = self.b.ieq(old, compare);
        Ok(Rvalue::from_iter([old, was_exchanged]))
    }

    pub(super) fn barrier(&mut self, kind: BarrierKind, spaces: naga::Barrier) {
        let scope = if spaces == naga::Barrier::SUB_GROUP { Scope::Subgroup } else { Scope::Workgroup };
        let mut storage = Storage::empty();
        storage.set(Storage::BUFFER, spaces.intersects(naga::Barrier::STORAGE | naga::Barrier::SUB_GROUP));
        storage.set(Storage::SHARED, spaces.intersects(naga::Barrier::WORK_GROUP | naga::Barrier::SUB_GROUP));
        storage.set(Storage::IMAGE, spaces.contains(naga::Barrier::TEXTURE));
        let barrier =
            Barrier { execution: (kind == BarrierKind::Control).then_some(scope), memory: Some(scope), storage };
        self.b.emit(Op::barrier, Shape::NONE, Imm::Barrier(barrier), &[]);
    }

    fn exchange(&mut self, mode: GatherMode, argument: Expr) -> Result<Value> {
        let (op, index) = match mode {
            GatherMode::BroadcastFirst => (Op::read_first_invocation, None),
            GatherMode::Broadcast(index) => (Op::read_invocation, Some(index)),
            GatherMode::Shuffle(index) => (Op::shuffle, Some(index)),
            GatherMode::ShuffleDown(index) => (Op::shuffle_down, Some(index)),
            GatherMode::ShuffleUp(index) => (Op::shuffle_up, Some(index)),
            GatherMode::ShuffleXor(index) => (Op::shuffle_xor, Some(index)),
            GatherMode::QuadBroadcast(index) => (Op::quad_broadcast, Some(index)),
            GatherMode::QuadSwap(Direction::X) => (Op::quad_swap_horizontal, None),
            GatherMode::QuadSwap(Direction::Y) => (Op::quad_swap_vertical, None),
            GatherMode::QuadSwap(Direction::Diagonal) => (Op::quad_swap_diagonal, None),
        };
        let mut operands = vec![self.leaf(argument)?];
        if let Some(index) = index {
            operands.push(self.leaf(index)?);
        }
        Ok(self.b.emit(op, self.b.shape(operands[0]), Imm::None, &operands))
    }

    fn collective(&mut self, op: SubgroupOperation, how: CollectiveOperation, argument: Expr) -> Result<Value> {
        use Op::*;
        let operand = self.leaf(argument)?;
        let ops = match op {
            SubgroupOperation::All => return Ok(self.b.emit(vote_all, Shape::BOOL, Imm::None, &[operand])),
            SubgroupOperation::Any => return Ok(self.b.emit(vote_any, Shape::BOOL, Imm::None, &[operand])),
            SubgroupOperation::Add => class::ADD,
            SubgroupOperation::Mul => class::MUL,
            SubgroupOperation::Min => class::MIN,
            SubgroupOperation::Max => class::MAX,
            SubgroupOperation::And => class::AND,
            SubgroupOperation::Or => class::OR,
            SubgroupOperation::Xor => class::XOR,
        };
        let how = match how {
            CollectiveOperation::Reduce => reduce,
            CollectiveOperation::InclusiveScan => inclusive_scan,
            CollectiveOperation::ExclusiveScan => exclusive_scan,
        };
        let reduction = Reduction { op: Some(ops.pick(self.scalar_of(argument))), cluster_size: None };
        Ok(self.b.emit(how, self.b.shape(operand), Imm::Reduction(reduction), &[operand]))
    }
}
