//! The statements that reach memory or other invocations.

use front::math::by_class;
use front::rvalue::Rvalue;
use ir::*;
use naga::{AtomicFunction, CollectiveOperation, Direction, GatherMode, Statement, SubgroupOperation};

use super::translator::{Expr, Result, Translator};

impl Translator<'_> {
    pub fn effect(&mut self, statement: &Statement) -> Result<()> {
        let (result, value) = match *statement {
            Statement::Store { pointer, value } => return self.assign(pointer, value),
            Statement::ControlBarrier(kinds) | Statement::MemoryBarrier(kinds) => {
                self.barrier(matches!(statement, Statement::ControlBarrier(_)), kinds);
                return Ok(());
            }
            Statement::ImageStore { image, coordinate, array_index, value } => {
                let mut operands = self.texel(image, coordinate, array_index)?;
                operands.push(self.leaf(value)?);
                self.begin_if_inside(operands[0], operands[1]);
                self.b.emit(Op::image_deref_store, Shape::NONE, Imm::None, &operands);
                self.b.end_if();
                return Ok(());
            }
            Statement::ImageAtomic { image, coordinate, array_index, fun, value } => {
                let place = self.texel(image, coordinate, array_index)?;
                self.begin_if_inside(place[0], place[1]);
                self.atomic(Op::image_deref_atomic, place, fun, value)?;
                self.b.end_if();
                return Ok(());
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let place = vec![self.leaf(pointer)?];
                (result, self.atomic(Op::deref_atomic, place, fun, value)?)
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.barrier(true, naga::Barrier::WORK_GROUP);
                let value = self.read(pointer)?;
                self.barrier(true, naga::Barrier::WORK_GROUP);
                (Some(result), value)
            }
            Statement::SubgroupBallot { result, predicate } => {
                let vote = predicate.map(|vote| self.leaf(vote)).transpose()?.unwrap_or_else(|| self.b.bool(true));
                (Some(result), self.b.emit(Op::ballot, Shape::new(32, 4), Imm::None, &[vote]).into())
            }
            Statement::SubgroupGather { mode, argument, result } => {
                (Some(result), self.exchange(mode, argument)?.into())
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                (Some(result), self.collective(op, collective_op, argument)?.into())
            }
            _ => return self.unsupported("this statement"),
        };
        self.frame.values.extend(result.map(|result| (result, value)));
        Ok(())
    }

    fn is_atomic(&self, pointer: Expr) -> bool {
        self.inner(pointer).is_atomic_pointer(&self.module.types)
    }

    pub fn read(&mut self, pointer: Expr) -> Result<Rvalue> {
        match self.value(pointer)? {
            Rvalue::Leaf(deref) if self.is_atomic(pointer) => {
                Ok(self.b.flagged(Flags::ATOMIC, |b| b.load(deref)).into())
            }
            Rvalue::Leaf(deref) => self.load(deref),
            component => {
                let vector = component.parts()[0].leaf();
                let index = component.parts()[1].leaf();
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
        match (self.value(pointer)?, self.value(value)?) {
            (Rvalue::Leaf(deref), value) if self.is_atomic(pointer) => {
                // The IR's plain stores may be dropped or merged.
                let exchange = Imm::Atomic(Atomic { op: AtomicOp::Xchg, scope: None });
                self.b.emit(Op::deref_atomic, self.b.shape(value.leaf()), exchange, &[deref, value.leaf()]);
            }
            (Rvalue::Leaf(deref), value) => self.store(deref, &value),
            (component, value) => {
                self.store_component(component.parts()[0].leaf(), component.parts()[1].leaf(), value.leaf())
            }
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
            AtomicFunction::Min => (by_class(scalar, [Imin, Imin, Umin]), None),
            AtomicFunction::Max => (by_class(scalar, [Imax, Imax, Umax]), None),
            AtomicFunction::Exchange { compare: None } => (Xchg, None),
            AtomicFunction::Exchange { compare: Some(compare) } => (Cmpxchg, Some(self.leaf(compare)?)),
        };
        if fun == AtomicFunction::Subtract {
            operand = self.b.ineg(operand);
        }
        operands.extend(compare.into_iter().chain([operand]));
        let old = self.b.emit(instruction, self.b.shape(operand), Imm::Atomic(Atomic { op, scope: None }), &operands);
        Ok(compare.map_or(old.into(), |compare| Rvalue::from_iter([old, self.b.ieq(old, compare)])))
    }

    pub fn barrier(&mut self, waits: bool, kinds: naga::Barrier) {
        let scope = if kinds == naga::Barrier::SUB_GROUP { Scope::Subgroup } else { Scope::Workgroup };
        let mut storage = Storage::empty();
        storage.set(Storage::BUFFER, kinds.intersects(naga::Barrier::STORAGE | naga::Barrier::SUB_GROUP));
        storage.set(Storage::SHARED, kinds.intersects(naga::Barrier::WORK_GROUP | naga::Barrier::SUB_GROUP));
        storage.set(Storage::IMAGE, kinds.contains(naga::Barrier::TEXTURE));
        let barrier = Barrier { execution: waits.then_some(scope), memory: Some(scope), storage };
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
        let operands =
            [argument].into_iter().chain(index).map(|operand| self.leaf(operand)).collect::<Result<Vec<_>>>()?;
        Ok(self.b.emit(op, self.b.shape(operands[0]), Imm::None, &operands))
    }

    fn collective(&mut self, op: SubgroupOperation, how: CollectiveOperation, argument: Expr) -> Result<Value> {
        use Op::*;
        let operand = self.leaf(argument)?;
        let ops = match op {
            SubgroupOperation::All => return Ok(self.b.emit(vote_all, Shape::BOOL, Imm::None, &[operand])),
            SubgroupOperation::Any => return Ok(self.b.emit(vote_any, Shape::BOOL, Imm::None, &[operand])),
            SubgroupOperation::Add => [fadd, iadd, iadd],
            SubgroupOperation::Mul => [fmul, imul, imul],
            SubgroupOperation::Min => [fmin, imin, umin],
            SubgroupOperation::Max => [fmax, imax, umax],
            SubgroupOperation::And => [iand; 3],
            SubgroupOperation::Or => [ior; 3],
            SubgroupOperation::Xor => [ixor; 3],
        };
        let how = match how {
            CollectiveOperation::Reduce => reduce,
            CollectiveOperation::InclusiveScan => inclusive_scan,
            CollectiveOperation::ExclusiveScan => exclusive_scan,
        };
        let reduction = Reduction { op: Some(by_class(self.scalar_of(argument), ops)), cluster_size: None };
        Ok(self.b.emit(how, self.b.shape(operand), Imm::Reduction(reduction), &[operand]))
    }
}
