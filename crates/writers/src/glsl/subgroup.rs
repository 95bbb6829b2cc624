//! Subgroup instructions, and the extensions that have them.

use ir::*;

use super::Writer;
use super::expression::Expr;

impl Writer<'_> {
    pub(super) fn subgroup(&mut self, value: Value, mut args: Vec<Expr>) -> Expr {
        use Op::*;
        let Inst { op, shape, imm, .. } = self.function[value];
        let ty = self.typing.ty(value);
        let operand = args.first().and_then(|arg| self.shader.types[arg.ty].scalar());
        // More OpenGL drivers have the older extensions.
        let is_gl = !self.shader.info.vulkan;
        let (extension, name) = match op {
            ballot if shape.bits == 64 => ("ARB_shader_ballot", "ballotARB"),
            read_invocation if is_gl && shape.bits == 32 => ("ARB_shader_ballot", "readInvocationARB"),
            read_first_invocation if is_gl && shape.bits == 32 => ("ARB_shader_ballot", "readFirstInvocationARB"),
            vote_any if is_gl => ("ARB_shader_group_vote", "anyInvocationARB"),
            vote_all if is_gl => ("ARB_shader_group_vote", "allInvocationsARB"),
            vote_ieq if is_gl && args[0].ty == TypeId::BOOL => ("ARB_shader_group_vote", "allInvocationsEqualARB"),
            elect => ("KHR_shader_subgroup_basic", "subgroupElect"),
            vote_any => ("KHR_shader_subgroup_vote", "subgroupAny"),
            vote_all => ("KHR_shader_subgroup_vote", "subgroupAll"),
            vote_ieq | vote_feq => ("KHR_shader_subgroup_vote", "subgroupAllEqual"),
            ballot => ("KHR_shader_subgroup_ballot", "subgroupBallot"),
            inverse_ballot => ("KHR_shader_subgroup_ballot", "subgroupInverseBallot"),
            ballot_bitfield_extract => ("KHR_shader_subgroup_ballot", "subgroupBallotBitExtract"),
            ballot_bit_count_reduce => ("KHR_shader_subgroup_ballot", "subgroupBallotBitCount"),
            ballot_bit_count_inclusive => ("KHR_shader_subgroup_ballot", "subgroupBallotInclusiveBitCount"),
            ballot_bit_count_exclusive => ("KHR_shader_subgroup_ballot", "subgroupBallotExclusiveBitCount"),
            ballot_find_lsb => ("KHR_shader_subgroup_ballot", "subgroupBallotFindLSB"),
            ballot_find_msb => ("KHR_shader_subgroup_ballot", "subgroupBallotFindMSB"),
            read_first_invocation => ("KHR_shader_subgroup_ballot", "subgroupBroadcastFirst"),
            read_invocation => ("KHR_shader_subgroup_ballot", "subgroupBroadcast"),
            shuffle => ("KHR_shader_subgroup_shuffle", "subgroupShuffle"),
            shuffle_xor => ("KHR_shader_subgroup_shuffle", "subgroupShuffleXor"),
            shuffle_up => ("KHR_shader_subgroup_shuffle_relative", "subgroupShuffleUp"),
            shuffle_down => ("KHR_shader_subgroup_shuffle_relative", "subgroupShuffleDown"),
            quad_broadcast => ("KHR_shader_subgroup_quad", "subgroupQuadBroadcast"),
            quad_swap_horizontal => ("KHR_shader_subgroup_quad", "subgroupQuadSwapHorizontal"),
            quad_swap_vertical => ("KHR_shader_subgroup_quad", "subgroupQuadSwapVertical"),
            quad_swap_diagonal => ("KHR_shader_subgroup_quad", "subgroupQuadSwapDiagonal"),
            quad_vote_any | quad_vote_all => {
                self.require("KHR_shader_subgroup_vote");
                ("EXT_shader_quad_control", if op == quad_vote_any { "subgroupQuadAny" } else { "subgroupQuadAll" })
            }
            inclusive_scan => ("KHR_shader_subgroup_arithmetic", "subgroupInclusive"),
            exclusive_scan => ("KHR_shader_subgroup_arithmetic", "subgroupExclusive"),
            reduce => match imm {
                Imm::Reduction(Reduction { cluster_size: Some(size), .. }) => {
                    args.push(Expr::fixed(format!("{size}u")));
                    ("KHR_shader_subgroup_clustered", "subgroupClustered")
                }
                _ => ("KHR_shader_subgroup_arithmetic", "subgroup"),
            },
            _ => unreachable!("portable IR has no `{}`", op.name()),
        };
        self.require(extension);
        match operand {
            Some(Scalar::I8 | Scalar::U8) => self.require("EXT_shader_subgroup_extended_types_int8"),
            Some(Scalar::I16 | Scalar::U16) => self.require("EXT_shader_subgroup_extended_types_int16"),
            Some(Scalar::I64 | Scalar::U64) => self.require("EXT_shader_subgroup_extended_types_int64"),
            Some(Scalar::F16) => self.require("EXT_shader_subgroup_extended_types_float16"),
            _ => {}
        }
        let combination = match imm {
            Imm::Reduction(Reduction { op: Some(op), .. }) => match op {
                fadd | iadd => "Add",
                fmul | imul => "Mul",
                fmin | imin | umin => "Min",
                fmax | imax | umax => "Max",
                iand => "And",
                ior => "Or",
                _ => "Xor",
            },
            _ => "",
        };
        self.call(&[name, combination].concat(), ty, &args)
    }
}
