//! Instructions that work across a subgroup.

use ir::*;
use spirv::{Capability, GroupOperation, Op as Spv};

use super::Writer;
use super::module::Id;

impl Writer<'_> {
    pub(super) fn subgroup(&mut self, value: Value) -> Id {
        use Capability::*;
        use Op::*;
        let Inst { op, shape, imm, .. } = self.function[value];
        let ty = self.result_type(value);
        let mut operands = self.operands(value, 0);
        let (instruction, capability) = match (op, imm) {
            (elect, _) => (Spv::GroupNonUniformElect, GroupNonUniform),
            (vote_any, _) => (Spv::GroupNonUniformAny, GroupNonUniformVote),
            (vote_all, _) => (Spv::GroupNonUniformAll, GroupNonUniformVote),
            (vote_ieq | vote_feq, _) => (Spv::GroupNonUniformAllEqual, GroupNonUniformVote),
            (ballot, _) => (Spv::GroupNonUniformBallot, GroupNonUniformBallot),
            (inverse_ballot, _) => (Spv::GroupNonUniformInverseBallot, GroupNonUniformBallot),
            (ballot_bitfield_extract, _) => (Spv::GroupNonUniformBallotBitExtract, GroupNonUniformBallot),
            (ballot_bit_count_reduce | ballot_bit_count_inclusive | ballot_bit_count_exclusive, _) => {
                (Spv::GroupNonUniformBallotBitCount, GroupNonUniformBallot)
            }
            (ballot_find_lsb, _) => (Spv::GroupNonUniformBallotFindLSB, GroupNonUniformBallot),
            (ballot_find_msb, _) => (Spv::GroupNonUniformBallotFindMSB, GroupNonUniformBallot),
            (read_first_invocation, _) => (Spv::GroupNonUniformBroadcastFirst, GroupNonUniformBallot),
            (read_invocation, _) => (Spv::GroupNonUniformBroadcast, GroupNonUniformBallot),
            (shuffle, _) => (Spv::GroupNonUniformShuffle, GroupNonUniformShuffle),
            (shuffle_xor, _) => (Spv::GroupNonUniformShuffleXor, GroupNonUniformShuffle),
            (shuffle_up, _) => (Spv::GroupNonUniformShuffleUp, GroupNonUniformShuffleRelative),
            (shuffle_down, _) => (Spv::GroupNonUniformShuffleDown, GroupNonUniformShuffleRelative),
            (quad_broadcast, _) => (Spv::GroupNonUniformQuadBroadcast, GroupNonUniformQuad),
            (quad_swap_horizontal | quad_swap_vertical | quad_swap_diagonal, _) => {
                let direction = match op {
                    quad_swap_horizontal => 0,
                    quad_swap_vertical => 1,
                    _ => 2,
                };
                operands.push(self.word(direction));
                (Spv::GroupNonUniformQuadSwap, GroupNonUniformQuad)
            }
            (_, Imm::Reduction(Reduction { op: Some(combine), cluster_size })) => {
                let mut capability = GroupNonUniformArithmetic;
                if let Some(size) = cluster_size {
                    operands.push(self.word(size.into()));
                    capability = GroupNonUniformClustered;
                }
                (combination(combine, shape.bits), capability)
            }
            _ => unreachable!("portable IR has no `{}`", op.name()),
        };
        let extent = match op {
            reduce if capability == GroupNonUniformClustered => Some(GroupOperation::ClusteredReduce),
            reduce | ballot_bit_count_reduce => Some(GroupOperation::Reduce),
            inclusive_scan | ballot_bit_count_inclusive => Some(GroupOperation::InclusiveScan),
            exclusive_scan | ballot_bit_count_exclusive => Some(GroupOperation::ExclusiveScan),
            _ => None,
        };
        self.module.require(capability);
        operands.insert(0, self.scope(Scope::Subgroup));
        if let Some(extent) = extent {
            operands.insert(1, extent as u32);
        }
        if op == ballot && shape.bits == 64 {
            let wide = self.vector(Scalar::U32, 4);
            let mask = self.module.op(instruction, wide, &operands);
            return self.narrow_ballot(mask);
        }
        self.module.op(instruction, ty, &operands)
    }

    /// The first 64 bits of a ballot, as one scalar.
    pub(super) fn narrow_ballot(&mut self, mask: Id) -> Id {
        let pair = self.vector(Scalar::U32, 2);
        let whole = self.vector(Scalar::U64, 1);
        let low = self.module.op(Spv::VectorShuffle, pair, &[mask, mask, 0, 1]);
        self.module.op(Spv::Bitcast, whole, &[low])
    }
}

fn combination(op: Op, bits: u8) -> Spv {
    use Op::*;
    match op {
        fadd => Spv::GroupNonUniformFAdd,
        iadd => Spv::GroupNonUniformIAdd,
        fmul => Spv::GroupNonUniformFMul,
        imul => Spv::GroupNonUniformIMul,
        fmin => Spv::GroupNonUniformFMin,
        imin => Spv::GroupNonUniformSMin,
        umin => Spv::GroupNonUniformUMin,
        fmax => Spv::GroupNonUniformFMax,
        imax => Spv::GroupNonUniformSMax,
        umax => Spv::GroupNonUniformUMax,
        iand if bits == 1 => Spv::GroupNonUniformLogicalAnd,
        iand => Spv::GroupNonUniformBitwiseAnd,
        ior if bits == 1 => Spv::GroupNonUniformLogicalOr,
        ior => Spv::GroupNonUniformBitwiseOr,
        _ if bits == 1 => Spv::GroupNonUniformLogicalXor,
        _ => Spv::GroupNonUniformBitwiseXor,
    }
}
