//! Runs of neighbouring rows in the op table, by name.

use std::ops::RangeInclusive;

use super::Op::{self, *};

type Family = RangeInclusive<Op>;

impl Op {
    /// What is computed from its operands alone: the ALU ops, constants, and the ops that rearrange vectors.
    pub const COMPUTATIONS: Family = fneg..=unpack;
    /// Their operands and result are all floats.
    pub const FLOAT_ARITHMETIC: Family = fneg..=flrp;
    pub const FLOAT_COMPARISONS: Family = flt..=fneu;
    /// With comparisons, logic and `bcsel`, and without conversions.
    pub const INTEGER_ARITHMETIC: Family = ineg..=bitfield_insert;
    pub const INTEGER_DIVISIONS: Family = idiv..=umod;
    /// They join two halves, or take one, without converting anything.
    pub const SPLIT_PACKING: Family = pack_64_2x32_split..=unpack_32_2x16_split_y;

    pub const INTERPOLATIONS: Family = interp_deref_at_centroid..=interp_deref_at_offset;
    /// The texture ops that read texels.
    pub const TEXTURE_LOOKUPS: Family = tex..=tg4;
    pub const FILTERED_LOOKUPS: Family = tex..=txd;
    pub const IMAGE_OPS: Family = image_deref_load..=image_deref_samples;
    pub const DERIVATIVES: Family = ddx..=ddy_coarse;

    pub const RAY_QUERY_OPS: Family = rq_initialize..=rq_load;
    /// What only the ray-tracing stages have.
    pub const RAY_STAGE_OPS: Family = trace_ray..=terminate_ray;
    pub const MATRIX_OPS: Family = cmat_construct..=cmat_length;
    pub const SUBGROUP_OPS: Family = elect..=exclusive_scan;
    /// They read a ballot.
    pub const BALLOT_QUERIES: Family = inverse_ballot..=ballot_find_msb;
    /// They give another invocation's value.
    pub const EXCHANGES: Family = read_first_invocation..=quad_swap_diagonal;

    pub(crate) const INPUT_LOADS: Family = load_input..=load_interpolated_input;
    pub const TARGET_OPS: Family = target_value..=target_atomic;
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A new row must be put in the families that it belongs to, and in no other.
    #[test]
    fn the_table_keeps_each_family_together() {
        let members = |family: Family| Op::ALL.iter().copied().filter(|op| family.contains(op)).collect::<Vec<_>>();
        let named = |part: &str| Op::ALL.iter().copied().filter(|op| op.name().starts_with(part)).collect::<Vec<_>>();
        let alu: Vec<_> = Op::ALL.iter().copied().filter(|op| op.is_alu()).collect();
        let rearranging = vec![load_const, undef, phi, vec, mov, fdot, pack, unpack];
        assert_eq!(members(Op::COMPUTATIONS), [alu, rearranging].concat());
        assert_eq!(members(Op::FLOAT_COMPARISONS), [flt, fge, feq, fneu]);
        assert_eq!(members(Op::INTEGER_DIVISIONS), [idiv, irem, udiv, umod]);
        assert_eq!(members(Op::INTERPOLATIONS), named("interp_"));
        assert_eq!(members(Op::TEXTURE_LOOKUPS), [tex, txb, txl, txd, txf, txf_ms, tg4]);
        assert_eq!(members(Op::IMAGE_OPS), named("image_"));
        assert_eq!(members(Op::DERIVATIVES), named("dd"));
        assert_eq!(members(Op::BALLOT_QUERIES), [vec![inverse_ballot], named("ballot_")].concat());
        assert_eq!(
            members(Op::EXCHANGES),
            [named("read_"), named("shuffle"), named("quad_broadcast"), named("quad_swap")].concat()
        );
        assert_eq!(members(Op::MATRIX_OPS), named("cmat_"));
        assert_eq!(members(Op::RAY_QUERY_OPS), named("rq_"));
        assert_eq!(members(Op::TARGET_OPS), named("target_"));
    }
}
