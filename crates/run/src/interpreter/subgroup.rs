//! Instructions that read other invocations. One that is not active gives an undefined value.

use ir::{Imm, Inst, Op, Value, reduction_identity, truncate};

use super::{Cell, Machine};

impl Machine<'_> {
    /// A value in another lane.
    pub(super) fn peek(&self, value: Value, lane: usize, component: usize, active: &[usize]) -> Cell {
        active.binary_search(&lane).ok().and_then(|_| self.get(value, lane, component))
    }

    pub(super) fn derivative(&mut self, value: Value, lanes: &[usize]) {
        let Inst { op, shape, .. } = self.shader.function[value];
        let source = self.shader.function.args(value)[0];
        let step = if matches!(op, Op::ddx | Op::ddx_fine | Op::ddx_coarse) { 1 } else { 2 };
        self.define(value, lanes, |this, lane, component| {
            let near = lane & !if matches!(op, Op::ddx_fine | Op::ddy_fine) { step } else { 3 };
            this.evaluate(
                value,
                Op::fsub,
                &[near | step, near].map(|lane| this.peek(source, lane, component, lanes)),
                shape.bits,
            )
        });
    }

    pub(super) fn subgroup(&mut self, value: Value, lanes: &[usize]) {
        let size = self.interpreter.settings.subgroup_size;
        if self.invocations.iter().any(|invocation| invocation.is_helper)
            && !self.shader.function[value].op.is(ir::Attributes::QUAD)
        {
            self.mark_unpredictable("helper invocations may or may not take part in its subgroup operations");
        }
        for active in lanes.chunk_by(|a, b| a / size == b / size) {
            self.define(value, active, |this, lane, component| this.across(value, lane, component, active));
        }
    }

    /// `active` are those of the lane's subgroup.
    fn across(&self, value: Value, lane: usize, component: usize, active: &[usize]) -> Cell {
        let Inst { op, shape, imm, .. } = self.shader.function[value];
        let args = self.shader.function.args(value);
        let size = self.interpreter.settings.subgroup_size;
        let own = lane % size;
        let operand = || Some(self.get(args[1], lane, 0)? as usize);
        let from = |other: usize| {
            self.peek(args[0], lane - own + Some(other).filter(|&other| other < size)?, component, active)
        };
        let votes =
            || active.iter().try_fold(0u64, |votes, &lane| Some(votes | self.get(args[0], lane, 0)? << (lane % size)));
        let ballot = || {
            let high = if self.shader.function.shape(args[0]).bits == 32 && size > 32 {
                self.get(args[0], lane, 1)?
            } else {
                0
            };
            Some(truncate(high << 32 | self.get(args[0], lane, 0)?, size as u8))
        };
        Some(match op {
            Op::elect => (lane == active[0]).into(),
            Op::vote_any => (votes()? != 0).into(),
            Op::vote_all => (votes()?.count_ones() as usize == active.len()).into(),
            Op::vote_ieq | Op::vote_feq => {
                let test = if op == Op::vote_ieq { Op::ieq } else { Op::feq };
                let bits = self.shader.function.shape(args[0]).bits;
                let mut pairs = active.iter().flat_map(|&lane| {
                    (0..self.components(args[0]))
                        .map(move |part| [lane, active[0]].map(|lane| self.get(args[0], lane, part)))
                });
                pairs.try_fold(1, |all, pair| Some(all & self.evaluate(value, test, &pair, bits)?))?
            }
            Op::ballot => truncate(votes()?.unbounded_shr(component as u32 * u32::from(shape.bits)), shape.bits),
            Op::inverse_ballot => ballot()? >> own & 1,
            Op::ballot_bitfield_extract => ballot()? >> operand().filter(|&bit| bit < size)? & 1,
            Op::ballot_bit_count_reduce => ballot()?.count_ones().into(),
            Op::ballot_bit_count_inclusive => (ballot()? << (63 - own)).count_ones().into(),
            Op::ballot_bit_count_exclusive => (ballot()? & ((1 << own) - 1)).count_ones().into(),
            Op::ballot_find_lsb => ballot().filter(|&bits| bits != 0)?.trailing_zeros().into(),
            Op::ballot_find_msb => ballot()?.checked_ilog2()?.into(),
            Op::read_first_invocation => from(active[0] % size)?,
            Op::read_invocation | Op::shuffle => from(operand()?)?,
            Op::shuffle_xor => from(own ^ operand()?)?,
            Op::shuffle_up => from(own.checked_sub(operand()?)?)?,
            Op::shuffle_down => from(own.checked_add(operand()?)?)?,
            Op::quad_broadcast => from(own & !3 | operand().filter(|&corner| corner < 4)?)?,
            Op::quad_swap_horizontal => from(own ^ 1)?,
            Op::quad_swap_vertical => from(own ^ 2)?,
            Op::quad_swap_diagonal => from(own ^ 3)?,
            _ => {
                let Imm::Reduction(reduction) = imm else { return None };
                let takes_part = |&&other: &&usize| match op {
                    Op::inclusive_scan => other <= lane,
                    Op::exclusive_scan => other < lane,
                    _ => other ^ lane < reduction.cluster_size.map_or(size, usize::from),
                };
                let combine = reduction.op?;
                let terms = active.iter().filter(takes_part).map(|&other| self.get(args[0], other, component));
                terms
                    .reduce(|sum, term| self.evaluate(value, combine, &[sum, term], shape.bits))
                    .unwrap_or(Some(reduction_identity(combine, shape.bits)))?
            }
        })
    }
}
