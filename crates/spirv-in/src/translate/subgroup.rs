//! The instructions that work across a subgroup.

use ir::Op::*;
use ir::{Imm, Reduction, Shape, Value};
use spirv::{GroupOperation, Op as Spv};

use super::{Operation, Translator, WRONG_TYPE};
use crate::binary::Id;
use crate::fault::{Fault, Result, ensure};

const BALLOT: Shape = Shape::new(32, 4);

pub fn is_subgroup_op(op: Spv) -> bool {
    (Spv::GroupNonUniformElect as u32..=Spv::GroupNonUniformQuadSwap as u32).contains(&(op as u32))
        || matches!(op, Spv::GroupNonUniformRotateKHR | Spv::GroupNonUniformQuadAllKHR | Spv::GroupNonUniformQuadAnyKHR)
        || successor(op).is_some()
}

/// What an instruction of `SPV_KHR_shader_ballot` or `SPV_KHR_subgroup_vote` became in SPIR-V 1.3, with a scope added.
fn successor(op: Spv) -> Option<Spv> {
    Some(match op {
        Spv::SubgroupBallotKHR => Spv::GroupNonUniformBallot,
        Spv::SubgroupFirstInvocationKHR => Spv::GroupNonUniformBroadcastFirst,
        Spv::SubgroupReadInvocationKHR => Spv::GroupNonUniformBroadcast,
        Spv::SubgroupAllKHR => Spv::GroupNonUniformAll,
        Spv::SubgroupAnyKHR => Spv::GroupNonUniformAny,
        Spv::SubgroupAllEqualKHR => Spv::GroupNonUniformAllEqual,
        _ => return None,
    })
}

/// The op that a reduction or a scan combines with.
fn combination(op: Spv) -> Option<ir::Op> {
    Some(match op {
        Spv::GroupNonUniformIAdd => iadd,
        Spv::GroupNonUniformFAdd => fadd,
        Spv::GroupNonUniformIMul => imul,
        Spv::GroupNonUniformFMul => fmul,
        Spv::GroupNonUniformSMin => imin,
        Spv::GroupNonUniformUMin => umin,
        Spv::GroupNonUniformFMin => fmin,
        Spv::GroupNonUniformSMax => imax,
        Spv::GroupNonUniformUMax => umax,
        Spv::GroupNonUniformFMax => fmax,
        Spv::GroupNonUniformBitwiseAnd | Spv::GroupNonUniformLogicalAnd => iand,
        Spv::GroupNonUniformBitwiseOr | Spv::GroupNonUniformLogicalOr => ior,
        Spv::GroupNonUniformBitwiseXor | Spv::GroupNonUniformLogicalXor => ixor,
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn subgroup(&mut self, operation: Operation) -> Result<Value> {
        let operation = match successor(operation.op) {
            Some(op) => Operation { op, ..operation },
            None if matches!(operation.op, Spv::GroupNonUniformQuadAllKHR | Spv::GroupNonUniformQuadAnyKHR) => {
                operation
            }
            None => {
                ensure(
                    self.known(operation.get(0)?)? == spirv::Scope::Subgroup as u32,
                    "the scope must be the subgroup",
                )?;
                Operation { args: operation.from(1), ..operation }
            }
        };
        if let Some(combine) = combination(operation.op) {
            return self.reduction(combine, operation);
        }
        let first = operation.get(0);
        match operation.op {
            Spv::GroupNonUniformElect => Ok(self.b.emit(elect, Shape::BOOL, Imm::None, &[])),
            Spv::GroupNonUniformAll => self.question(vote_all, first?, Shape::BOOL, Shape::BOOL),
            Spv::GroupNonUniformAny => self.question(vote_any, first?, Shape::BOOL, Shape::BOOL),
            Spv::GroupNonUniformQuadAllKHR => self.question(quad_vote_all, first?, Shape::BOOL, Shape::BOOL),
            Spv::GroupNonUniformQuadAnyKHR => self.question(quad_vote_any, first?, Shape::BOOL, Shape::BOOL),
            Spv::GroupNonUniformRotateKHR => {
                let value = self.leaf(first?)?;
                let delta = self.word(operation.get(1)?)?;
                let cluster_size = operation.args.get(2).map(|&size| self.word(size)).transpose()?;
                Ok(front::subgroup::rotate(&mut self.b, value, delta, cluster_size))
            }
            Spv::GroupNonUniformAllEqual => {
                let id = first?;
                let (scalar, count) = self.types.vector(self.defined(id)?.ty)?;
                let op = if scalar.is_float() { vote_feq } else { vote_ieq };
                self.question(op, id, Shape::new(scalar.bits(), count), Shape::BOOL)
            }
            Spv::GroupNonUniformBallot => self.question(ballot, first?, Shape::BOOL, BALLOT),
            Spv::GroupNonUniformInverseBallot => self.question(inverse_ballot, first?, BALLOT, Shape::BOOL),
            Spv::GroupNonUniformBallotFindLSB => self.question(ballot_find_lsb, first?, BALLOT, Shape::WORD),
            Spv::GroupNonUniformBallotFindMSB => self.question(ballot_find_msb, first?, BALLOT, Shape::WORD),
            Spv::GroupNonUniformBallotBitExtract => {
                let operands = [self.shaped(first?, BALLOT)?, self.word(operation.get(1)?)?];
                Ok(self.b.emit(ballot_bitfield_extract, Shape::BOOL, Imm::None, &operands))
            }
            Spv::GroupNonUniformBallotBitCount => {
                let op = match GroupOperation::from_u32(first?) {
                    Some(GroupOperation::Reduce) => ballot_bit_count_reduce,
                    Some(GroupOperation::InclusiveScan) => ballot_bit_count_inclusive,
                    Some(GroupOperation::ExclusiveScan) => ballot_bit_count_exclusive,
                    _ => return Err(Fault::not_offered("this group operation")),
                };
                self.question(op, operation.get(1)?, BALLOT, Shape::WORD)
            }
            Spv::GroupNonUniformBroadcastFirst => self.exchange(read_first_invocation, first?, None),
            Spv::GroupNonUniformQuadSwap => {
                let directions = [quad_swap_horizontal, quad_swap_vertical, quad_swap_diagonal];
                let direction = directions.get(self.known(operation.get(1)?)? as usize);
                self.exchange(*direction.ok_or_else(|| Fault::new("a quad has no such direction"))?, first?, None)
            }
            op => {
                let op = match op {
                    Spv::GroupNonUniformBroadcast => read_invocation,
                    Spv::GroupNonUniformShuffle => shuffle,
                    Spv::GroupNonUniformShuffleXor => shuffle_xor,
                    Spv::GroupNonUniformShuffleUp => shuffle_up,
                    Spv::GroupNonUniformShuffleDown => shuffle_down,
                    _ => quad_broadcast,
                };
                self.exchange(op, first?, Some(operation.get(1)?))
            }
        }
    }

    /// An instruction of one operand, whose result is of another kind.
    fn question(&mut self, op: ir::Op, operand: Id, takes: Shape, gives: Shape) -> Result<Value> {
        let operand = self.shaped(operand, takes)?;
        Ok(self.b.emit(op, gives, Imm::None, &[operand]))
    }

    /// An instruction that gives another invocation's value.
    fn exchange(&mut self, op: ir::Op, value: Id, lane: Option<Id>) -> Result<Value> {
        let mut operands = vec![self.leaf(value)?];
        if let Some(lane) = lane {
            operands.push(self.word(lane)?);
        }
        Ok(self.b.emit(op, self.b.shape(operands[0]), Imm::None, &operands))
    }

    fn reduction(&mut self, combine: ir::Op, operation: Operation) -> Result<Value> {
        const LARGEST_CLUSTER: u32 = 128;
        let [extent, value] = operation.take()?;
        let (types, _) = combine.alu_types().expect("an ALU op");
        let [value] = self.alike(&[value], types[0].class)?;
        let (op, cluster_size) = match GroupOperation::from_u32(extent) {
            Some(GroupOperation::Reduce) => (reduce, None),
            Some(GroupOperation::InclusiveScan) => (inclusive_scan, None),
            Some(GroupOperation::ExclusiveScan) => (exclusive_scan, None),
            Some(GroupOperation::ClusteredReduce) => {
                let size = self.known(operation.get(2)?)?;
                ensure(size.is_power_of_two(), WRONG_TYPE)?;
                (reduce, Some(size.min(LARGEST_CLUSTER) as u8))
            }
            _ => return Err(Fault::not_offered("this group operation")),
        };
        let reduction = Reduction { op: Some(combine), cluster_size };
        Ok(self.b.emit(op, self.b.shape(value), Imm::Reduction(reduction), &[value]))
    }
}
