//! Subgroup operations.

use ir::*;
use naga::{CollectiveOperation, Direction, Expression, GatherMode, Statement, SubgroupOperation};

use super::{Result, Typed, Writer};

impl Writer<'_> {
    pub(super) fn subgroup(&mut self, value: Value) -> Result<Typed> {
        use Op::*;
        let Inst { op, shape, imm, .. } = self.function[value];
        let args = self.function.args(value);
        if op == ballot && shape.bits == 32 {
            let predicate = Some(self.operand(value, 0)?);
            let result = self.declare(Expression::SubgroupBallotResult);
            self.statement(Statement::SubgroupBallot { result, predicate });
            let words = if shape.components == 4 {
                result
            } else {
                self.swizzle(result, &[0, 1, 2][..shape.components.into()])
            };
            return Ok(Typed::new(words, Scalar::U32));
        }
        let index = args.get(1).map(|&index| self.value(index, Scalar::U32)).transpose()?;
        let is_known = args.get(1).is_some_and(|&index| self.function.constant(index).is_some());
        let mode = match (op, index) {
            (read_first_invocation, _) => GatherMode::BroadcastFirst,
            (read_invocation, Some(index)) if is_known => GatherMode::Broadcast(index),
            (read_invocation | shuffle, Some(index)) => GatherMode::Shuffle(index),
            (shuffle_xor, Some(index)) => GatherMode::ShuffleXor(index),
            (shuffle_up, Some(index)) => GatherMode::ShuffleUp(index),
            (shuffle_down, Some(index)) => GatherMode::ShuffleDown(index),
            (quad_broadcast, Some(index)) if is_known => GatherMode::QuadBroadcast(index),
            (quad_swap_horizontal, _) => GatherMode::QuadSwap(Direction::X),
            (quad_swap_vertical, _) => GatherMode::QuadSwap(Direction::Y),
            (quad_swap_diagonal, _) => GatherMode::QuadSwap(Direction::Diagonal),
            _ => return self.collective(value, op, imm),
        };
        let own = self.typing.scalar(value);
        if own == Scalar::Bool {
            return self.refuse("subgroup exchange of booleans");
        }
        let argument = self.operand(value, 0)?;
        let ty = self.vector_type(own, shape.components)?;
        let result = self.declare(Expression::SubgroupOperationResult { ty });
        self.statement(Statement::SubgroupGather { mode, argument, result });
        Ok(Typed::new(result, own))
    }

    /// A vote, a reduction or a scan.
    fn collective(&mut self, value: Value, how: Op, imm: Imm) -> Result<Typed> {
        use Op::*;
        let own = self.typing.scalar(value);
        let combiner = match imm {
            Imm::Reduction(Reduction { cluster_size: Some(_), .. }) => {
                return self.refuse("clustered subgroup operations");
            }
            Imm::Reduction(Reduction { op: Some(op), .. }) => op,
            _ => how,
        };
        let op = match combiner {
            vote_all | iand if own == Scalar::Bool => SubgroupOperation::All,
            vote_any | ior if own == Scalar::Bool => SubgroupOperation::Any,
            fadd | iadd => SubgroupOperation::Add,
            fmul | imul => SubgroupOperation::Mul,
            fmin | imin | umin => SubgroupOperation::Min,
            fmax | imax | umax => SubgroupOperation::Max,
            iand => SubgroupOperation::And,
            ior => SubgroupOperation::Or,
            ixor => SubgroupOperation::Xor,
            _ => return self.refuse_op(value),
        };
        let collective_op = match how {
            inclusive_scan => CollectiveOperation::InclusiveScan,
            exclusive_scan => CollectiveOperation::ExclusiveScan,
            _ => CollectiveOperation::Reduce,
        };
        if collective_op != CollectiveOperation::Reduce
            && !matches!(op, SubgroupOperation::Add | SubgroupOperation::Mul)
        {
            return self.refuse(format!("`{}` with `{}`", how.name(), combiner.name()));
        }
        let argument = self.operand(value, 0)?;
        let ty = self.vector_type(own, self.function.shape(value).components)?;
        let result = self.declare(Expression::SubgroupOperationResult { ty });
        self.statement(Statement::SubgroupCollectiveOperation { op, collective_op, argument, result });
        Ok(Typed::new(result, own))
    }
}
