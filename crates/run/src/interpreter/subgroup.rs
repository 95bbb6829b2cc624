//! Instructions that read other invocations. One that is not active gives an undefined value.

use ir::{Imm, Inst, Op, Value, reduction_identity, truncate};

use super::{Cell, Group};

impl Group<'_> {
    /// A value in another lane.
    pub(super) fn peek(&self, value: Value, lane: usize, component: usize, active: &[usize]) -> Cell {
        active.binary_search(&lane).ok().and_then(|_| self.get(value, lane, component))
    }

    pub(super) fn derivative(&mut self, value: Value, lanes: &[usize]) {
        let Inst { op, shape, .. } = self.shader.function[value];
        let source = self.shader.function.args(value)[0];
        // Bit 0 of a lane is its x within the quad, and bit 1 its y.
        let step = if matches!(op, Op::ddx | Op::ddx_fine | Op::ddx_coarse) { 1 } else { 2 };
        let is_fine = matches!(op, Op::ddx_fine | Op::ddy_fine);
        self.define(value, lanes, |this, lane, component| {
            let origin = if is_fine { lane & !step } else { lane & !3 };
            let near = this.peek(source, origin, component, lanes);
            let far = this.peek(source, origin | step, component, lanes);
            this.evaluate(value, Op::fsub, &[far, near], shape.bits)
        });
    }

    pub(super) fn subgroup(&mut self, value: Value, lanes: &[usize]) {
        let size = self.interpreter.settings.subgroup_size;
        let has_helpers = self.invocations.iter().any(|invocation| invocation.is_helper);
        if has_helpers && !self.shader.info.full_quads && !self.shader.function[value].op.is(ir::Attributes::QUAD) {
            self.mark_unpredictable("helper invocations may or may not take part in its subgroup operations");
        }
        for active in lanes.chunk_by(|a, b| a / size == b / size) {
            self.define(value, active, |this, lane, component| this.across(value, lane, component, active));
        }
    }

    /// `active` are those of the lane's subgroup.
    fn across(&self, value: Value, lane: usize, component: usize, active: &[usize]) -> Cell {
        let Inst { op, shape, .. } = self.shader.function[value];
        let args = self.shader.function.args(value);
        let size = self.interpreter.settings.subgroup_size;
        let own = lane % size;
        let operand = || Some(self.get(args[1], lane, 0)? as usize);
        let from =
            |other: usize| if other < size { self.peek(args[0], lane - own + other, component, active) } else { None };
        let votes = || self.votes(args[0], active);
        let ballot = || self.ballot_bits(args[0], lane);
        Some(match op {
            Op::elect => (lane == active[0]).into(),
            Op::vote_any => (votes()? != 0).into(),
            Op::vote_all => (votes()?.count_ones() as usize == active.len()).into(),
            Op::quad_vote_any | Op::quad_vote_all => {
                let quad: Vec<_> = active.iter().copied().filter(|other| other / 4 == lane / 4).collect();
                let ayes = self.votes(args[0], &quad)?.count_ones() as usize;
                (ayes >= if op == Op::quad_vote_any { 1 } else { quad.len() }).into()
            }
            Op::vote_ieq => self.all_equal(value, Op::ieq, active)?,
            Op::vote_feq => self.all_equal(value, Op::feq, active)?,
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
            _ => self.reduce(value, lane, component, active)?,
        })
    }

    /// A bit for each active lane in which a condition holds.
    fn votes(&self, condition: Value, active: &[usize]) -> Cell {
        let mut votes = 0;
        for &lane in active {
            votes |= self.get(condition, lane, 0)? << (lane % self.interpreter.settings.subgroup_size);
        }
        Some(votes)
    }

    /// The bits of a ballot that stand for invocations.
    fn ballot_bits(&self, ballot: Value, lane: usize) -> Cell {
        let size = self.interpreter.settings.subgroup_size;
        let mut bits = self.get(ballot, lane, 0)?;
        if self.shader.function.shape(ballot).bits == 32 && size > 32 {
            bits |= self.get(ballot, lane, 1)? << 32;
        }
        Some(truncate(bits, size as u8))
    }

    fn all_equal(&self, vote: Value, test: Op, active: &[usize]) -> Cell {
        let source = self.shader.function.args(vote)[0];
        let bits = self.shader.function.shape(source).bits;
        let mut all = 1;
        for &lane in active {
            for component in 0..self.components(source) {
                let pair = [self.get(source, lane, component), self.get(source, active[0], component)];
                all &= self.evaluate(vote, test, &pair, bits)?;
            }
        }
        Some(all)
    }

    /// A reduction or a scan.
    fn reduce(&self, value: Value, lane: usize, component: usize, active: &[usize]) -> Cell {
        let Inst { op, shape, imm: Imm::Reduction(reduction), .. } = self.shader.function[value] else { return None };
        let source = self.shader.function.args(value)[0];
        let cluster_size = reduction.cluster_size.map_or(self.interpreter.settings.subgroup_size, usize::from);
        let takes_part = |&other: &usize| match op {
            Op::inclusive_scan => other <= lane,
            Op::exclusive_scan => other < lane,
            _ => (other ^ lane) < cluster_size,
        };
        let combine = reduction.op?;
        let terms = active.iter().copied().filter(takes_part).map(|other| self.get(source, other, component));
        let combined = terms.reduce(|sum, term| self.evaluate(value, combine, &[sum, term], shape.bits));
        combined.unwrap_or(Some(reduction_identity(combine, shape.bits)))
    }
}
