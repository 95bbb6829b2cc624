//! Leaves only the subgroup ops that selection knows: `ballot` as one lane mask, `quad_vote_any`, and
//! `read_first_invocation`, `read_invocation`, shuffles, quad operations, reductions and scans on one 32-bit word.

use ir::*;

use super::words::{Words, from_words, to_words};

/// Brings what [`super::subgroups`] leaves down to single words.
pub fn subgroups_to_words(shader: &mut Shader, lanes: u8) -> bool {
    let lane = shader.system_value(Builtin::SubgroupInvocationId, "gl_SubgroupInvocationID", TypeId::UINT);
    let subgroup = Subgroup { lanes, lane };
    rewrite(shader, |b, value| {
        let op = b.function()[value].op;
        if !Op::SUBGROUP_OPS.contains(&op) || matches!(op, Op::ballot | Op::quad_vote_any) {
            return Action::Keep;
        }
        Action::Replace(subgroup.lower(b, value))
    })
}

struct Subgroup {
    lanes: u8,
    lane: VarId,
}

impl Subgroup {
    fn lane(&self, b: &mut Builder) -> Value {
        let deref = b.deref_var(self.lane);
        b.load(deref)
    }

    fn mask_shape(&self) -> Shape {
        Shape::scalar(self.lanes.max(32))
    }

    fn active(&self, b: &mut Builder) -> Value {
        let all = b.bool(true);
        b.emit(Op::ballot, self.mask_shape(), Imm::None, &[all])
    }

    fn lower(&self, b: &mut Builder, value: Value) -> Value {
        let Inst { op, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        match op {
            Op::reduce | Op::inclusive_scan | Op::exclusive_scan => {
                let Imm::Reduction(reduction) = imm else { unreachable!("the validator checks immediates") };
                let channels: Words =
                    b.channels(args[0]).into_iter().map(|channel| self.reduce(b, op, reduction, channel)).collect();
                b.vec(&channels)
            }
            Op::quad_vote_all => {
                let dissent = b.inot(args[0]);
                let any_dissent = b.emit(Op::quad_vote_any, Shape::BOOL, Imm::None, &[dissent]);
                b.inot(any_dissent)
            }
            _ => word_by_word(b, op, args[0], &args[1..]),
        }
    }

    /// Narrow values are combined at 32 bits. The operand after the value is the identity.
    fn reduce(&self, b: &mut Builder, op: Op, reduction: Reduction, value: Value) -> Value {
        let combine = reduction.op.expect("the validator checks immediates");
        let bits = b.shape(value).bits;
        let identity = b.constant(bits, &[reduction_identity(combine, bits)]);
        if bits == 64 {
            return self.reduce_lane_by_lane(b, op, reduction, value, identity);
        }
        let conversion = match combine {
            _ if bits == 1 => Op::b2i,
            Op::fadd | Op::fmul | Op::fmin | Op::fmax => Op::f2f,
            Op::imin | Op::imax => Op::i2i,
            _ => Op::u2u,
        };
        let wide = b.convert(conversion, value, 32);
        let identity = b.convert(conversion, identity, 32);
        let combined = b.emit(op, Shape::WORD, Imm::Reduction(reduction), &[wide, identity]);
        if bits == 1 { expr!(b, (ine combined 0)) } else { b.convert(conversion, combined, bits) }
    }

    /// For 64 bits: a loop that reads each active lane in turn.
    fn reduce_lane_by_lane(
        &self,
        b: &mut Builder,
        op: Op,
        reduction: Reduction,
        value: Value,
        identity: Value,
    ) -> Value {
        let total = b.local_like(b.shape(value));
        let waiting = b.local_like(self.mask_shape());
        let lane = self.lane(b);
        let active = self.active(b);
        b.store(total, identity);
        b.store(waiting, active);
        b.begin_loop();
        let remaining = b.load(waiting);
        let so_far = b.load(total);
        let next = b.find_lsb(remaining);
        let rest = expr!(b, (iand remaining (iadd remaining {-1})));
        let takes_part = match op {
            Op::inclusive_scan => b.uge(lane, next),
            Op::exclusive_scan => b.ult(next, lane),
            _ => expr!(b, (ult (ixor lane next) {reduction.cluster_size.unwrap_or(self.lanes)})),
        };
        let theirs = word_by_word(b, Op::read_invocation, value, &[next]);
        let with_theirs = b.alu(reduction.op.expect("the validator checks immediates"), &[so_far, theirs]);
        let combined = expr!(b, (bcsel takes_part with_theirs so_far));
        b.store(total, combined);
        b.store(waiting, rest);
        let is_done = expr!(b, (ieq rest 0));
        b.begin_if(is_done);
        b.jump(Op::r#break, &[]);
        b.end_if();
        b.end_loop();
        b.load(total)
    }
}

/// Applies an op that moves data between lanes to each word of a value.
fn word_by_word(b: &mut Builder, op: Op, value: Value, others: &[Value]) -> Value {
    let mut moved = Words::new();
    for word in to_words(b, value) {
        let args = [&[word], others].concat();
        moved.push(b.emit(op, Shape::WORD, Imm::None, &args));
    }
    from_words(b, b.shape(value), &moved)
}
