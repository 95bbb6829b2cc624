//! Leaves only the subgroup ops that selection knows: `ballot` as one lane mask, and `read_first_invocation`,
//! `read_invocation`, shuffles, quad operations, reductions and scans on one 32-bit word.

use super::{Words, from_words, to_words};
use crate::back::amd::isa::WaveSize;
use crate::ir::*;

pub(super) fn lower(shader: &mut Shader, wave: WaveSize) -> bool {
    let is_subgroup_op = |op: Op| (Op::elect..=Op::exclusive_scan).contains(&op);
    if !shader.function.any(|value| is_subgroup_op(shader.function[value].op)) {
        return false;
    }
    let mut variable = Variable::new("gl_SubgroupInvocationID", TypeId::UINT, Mode::In);
    variable.decorations.builtin = Some(Builtin::SubgroupInvocationId);
    let subgroup = Subgroup { lanes: wave.lanes() as u8, lane: shader.variables.push(variable) };
    rewrite(shader, |b, value| is_subgroup_op(b.function()[value].op).then(|| subgroup.lower(b, value)).into())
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

    fn ballot(&self, b: &mut Builder, condition: Value) -> Value {
        b.emit(Op::ballot, Shape::scalar(self.lanes), Imm::None, &[condition])
    }

    fn active(&self, b: &mut Builder) -> Value {
        let all = b.bool(true);
        self.ballot(b, all)
    }

    /// A ballot of the source language as a lane mask.
    fn mask(&self, b: &mut Builder, ballot: Value) -> Value {
        let words = to_words(b, ballot);
        from_words(b, Shape::scalar(self.lanes), &words[..usize::from(self.lanes / 32)])
    }

    fn lower(&self, b: &mut Builder, value: Value) -> Value {
        let (Inst { op, shape, imm, .. }, args) = (b.function()[value], b.function().copy_args(value));
        match op {
            Op::elect => expr!(b, (ieq (find_lsb {self.active(b)}) {self.lane(b)})),
            Op::vote_any => expr!(b, (ine {self.ballot(b, args[0])} 0)),
            Op::vote_all | Op::vote_ieq | Op::vote_feq => {
                let dissent = if op == Op::vote_all {
                    b.inot(args[0])
                } else {
                    let first = word_by_word(b, Op::read_first_invocation, args[0], &[]);
                    let differs = b.alu(if op == Op::vote_ieq { Op::ine } else { Op::fneu }, &[args[0], first]);
                    b.fold_channels(Op::ior, differs)
                };
                expr!(b, (ieq {self.ballot(b, dissent)} 0))
            }
            Op::ballot => {
                let mask = self.ballot(b, args[0]);
                let mut words = to_words(b, mask);
                words.resize(super::word_count(shape) as usize, b.word(0));
                from_words(b, shape, &words)
            }
            Op::inverse_ballot => expr!(b, (ine (iand (ushr {self.mask(b, args[0])} {self.lane(b)}) 1) 0)),
            Op::ballot_bitfield_extract => expr!(b, (ine (iand (ushr {self.mask(b, args[0])} {args[1]}) 1) 0)),
            Op::ballot_bit_count_reduce => expr!(b, (bit_count {self.mask(b, args[0])})),
            Op::ballot_bit_count_inclusive | Op::ballot_bit_count_exclusive => {
                let first_left_out = b.int(self.lanes, if op == Op::ballot_bit_count_inclusive { -2 } else { -1 });
                expr!(b, (bit_count (iand {self.mask(b, args[0])} (inot (ishl first_left_out {self.lane(b)})))))
            }
            Op::ballot_find_lsb => expr!(b, (find_lsb {self.mask(b, args[0])})),
            Op::ballot_find_msb => expr!(b, (ufind_msb {self.mask(b, args[0])})),
            Op::shuffle_xor | Op::shuffle_up | Op::shuffle_down | Op::quad_broadcast => {
                let (lane, by) = (self.lane(b), args[1]);
                let index = match (op, b.function().scalar_constant(by)) {
                    (Op::shuffle_xor, Some(..32)) | (Op::quad_broadcast, Some(..4)) => {
                        return word_by_word(b, op, args[0], &[by]);
                    }
                    (Op::shuffle_xor, _) => b.ixor(lane, by),
                    (Op::shuffle_up, _) => b.isub(lane, by),
                    (Op::shuffle_down, _) => b.iadd(lane, by),
                    _ => expr!(b, (ior (iand lane {!3}) by)),
                };
                word_by_word(b, Op::shuffle, args[0], &[index])
            }
            Op::reduce | Op::inclusive_scan | Op::exclusive_scan => {
                let Imm::Reduction(reduction) = imm else { unreachable!("the validator checks immediates") };
                let channels: Words =
                    b.channels(args[0]).into_iter().map(|channel| self.reduce(b, op, reduction, channel)).collect();
                b.vec(&channels)
            }
            _ => word_by_word(b, op, args[0], &args[1..]),
        }
    }

    /// Narrow values are combined at 32 bits. The operand after the value is the identity.
    fn reduce(&self, b: &mut Builder, op: Op, reduction: Reduction, value: Value) -> Value {
        let (combine, bits) = (reduction.op.expect("the validator checks immediates"), b.shape(value).bits);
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
        let [wide, identity] = [value, identity].map(|operand| b.convert(conversion, operand, 32));
        let combined = b.emit(op, Shape::WORD, Imm::Reduction(reduction), &[wide, identity]);
        if bits == 1 { expr!(b, (ine combined 0)) } else { b.convert(conversion, combined, bits) }
    }

    fn reduce_lane_by_lane(
        &self,
        b: &mut Builder,
        op: Op,
        reduction: Reduction,
        value: Value,
        identity: Value,
    ) -> Value {
        let (total, waiting) = (b.local_like(b.shape(value)), b.local_like(Shape::scalar(self.lanes)));
        let (lane, active) = (self.lane(b), self.active(b));
        b.store(total, identity);
        b.store(waiting, active);
        b.begin_loop();
        let (left, so_far) = (b.load(waiting), b.load(total));
        let (next, rest) = (b.find_lsb(left), expr!(b, (iand left (iadd left {-1}))));
        let counts = match op {
            Op::inclusive_scan => b.uge(lane, next),
            Op::exclusive_scan => b.ult(next, lane),
            _ => expr!(b, (ult (ixor lane next) {reduction.cluster_size.unwrap_or(self.lanes)})),
        };
        let theirs = word_by_word(b, Op::read_invocation, value, &[next]);
        let combined = expr!(b, (bcsel counts {b.alu(reduction.op.unwrap_or(Op::iadd), &[so_far, theirs])} so_far));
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

fn word_by_word(b: &mut Builder, op: Op, value: Value, others: &[Value]) -> Value {
    let moved: Words = to_words(b, value)
        .into_iter()
        .map(|word| b.emit(op, Shape::WORD, Imm::None, &[&[word], others].concat()))
        .collect();
    from_words(b, b.shape(value), &moved)
}
