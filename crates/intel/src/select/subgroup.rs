//! Subgroup operations. All of a thread's lanes lie side by side in its registers, so these are regions, and moves
//! through the address register.

use intel_isa::{Condition, Opcode, Predicate, PredicateControl, Region, Type};
use ir::{Imm, Inst, Op, Reduction, Value};

use super::Selector;
use super::flags::Comparison;
use crate::mir::{self, Grouping, Operand};

/// How the values of two lanes are combined.
#[derive(Clone, Copy)]
struct Combiner {
    opcode: Opcode,
    ty: Type,
    condition: Option<Condition>,
}

impl Combiner {
    fn of(op: Op) -> Self {
        let (opcode, ty) = match op {
            Op::fadd => (Opcode::Add, Type::F),
            Op::iadd => (Opcode::Add, Type::D),
            Op::fmul => (Opcode::Mul, Type::F),
            Op::imul => (Opcode::Mul, Type::D),
            Op::fmin | Op::fmax => (Opcode::Sel, Type::F),
            Op::imin | Op::imax => (Opcode::Sel, Type::D),
            Op::umin | Op::umax => (Opcode::Sel, Type::UD),
            Op::iand => (Opcode::And, Type::UD),
            Op::ior => (Opcode::Or, Type::UD),
            _ => (Opcode::Xor, Type::UD),
        };
        let condition = match op {
            Op::fmin | Op::imin | Op::umin => Some(Condition::Lt),
            Op::fmax | Op::imax | Op::umax => Some(Condition::Ge),
            _ => None,
        };
        Self { opcode, ty, condition }
    }
}

impl Selector<'_> {
    pub(super) fn subgroup(&mut self, value: Value) {
        let Inst { op, imm, .. } = self.function[value];
        let args = self.args(value);
        let source = self.plain(args[0]);
        let result = match (op, imm) {
            (Op::ballot, _) => self.ballot(source),
            (Op::quad_vote_any, _) => self.any_in_quad(source),
            (Op::reduce, Imm::Reduction(reduction)) => self.reduce(reduction, source, self.plain(args[1])),
            (_, Imm::Reduction(reduction)) => self.scan(op, reduction, source, self.plain(args[1])),
            _ if source.is_scalar() => source,
            (Op::read_first_invocation, _) => self.first_enabled(source),
            (Op::read_invocation, _) => {
                let lane = self.first_enabled(self.plain(args[1]));
                self.shuffle(source, lane)
            }
            (Op::shuffle, _) => self.shuffle(source, self.plain(args[1])),
            (Op::shuffle_xor, _) => self.swap(source, self.plain(args[1])),
            (Op::quad_swap_horizontal, _) => self.swap(source, Operand::dword(1)),
            (Op::quad_swap_vertical, _) => self.swap(source, Operand::dword(2)),
            (Op::quad_swap_diagonal, _) => self.swap(source, Operand::dword(3)),
            (Op::quad_broadcast, _) if let Some(lane @ ..4) = self.plain(args[1]).constant() => {
                self.broadcast_in_groups(source, 4, lane as u8)
            }
            _ => return self.unsupported(value),
        };
        self.define(value, result);
    }

    /// A flag that is set for the enabled lanes in which a boolean holds, and clear for all others.
    fn votes(&mut self, boolean: Operand) -> intel_isa::Flag {
        let flag = self.claim_flag(None);
        let bits = Operand::flag(flag, self.code.lanes);
        self.copy(bits, Operand::immediate(0, bits.ty));
        let is_true = match boolean.constant() {
            // Any register equals itself, and saves loading the constant.
            Some(constant) => {
                let condition = if constant != 0 { Condition::Eq } else { Condition::Ne };
                Comparison { condition, sources: [self.code.header_dword(0); 2] }
            }
            None => Comparison { condition: Condition::Ne, sources: [boolean, Operand::dword(0)] },
        };
        self.compare_into(flag, is_true);
        flag
    }

    fn ballot(&mut self, boolean: Operand) -> Operand {
        let flag = self.votes(boolean);
        self.alu(Opcode::Mov, Type::UD, &[Operand::flag(flag, self.code.lanes)])
    }

    fn any_in_quad(&mut self, boolean: Operand) -> Operand {
        let flag = self.votes(boolean);
        let result = self.code.per_lane();
        let select = self.push(mir::Op::Machine(Opcode::Sel), result, &[Operand::dword(!0), Operand::dword(0)]);
        select.flag = flag;
        select.predicate = Some(Predicate { control: PredicateControl::Any(4), inverted: false });
        result
    }

    /// The value of the lowest enabled lane, as a scalar.
    pub(super) fn first_enabled(&mut self, source: Operand) -> Operand {
        if source.is_scalar() {
            return source;
        }
        let enabled = self.ballot(Operand::dword(!0));
        let first = self.alu(Opcode::Fbl, Type::UD, &[enabled]);
        self.shuffle(source, first)
    }

    fn swap(&mut self, source: Operand, mask: Operand) -> Operand {
        let lanes = self.lane_numbers();
        let partners = self.alu(Opcode::Xor, Type::UD, &[lanes, mask]);
        self.shuffle(source, partners)
    }

    fn shuffle(&mut self, source: Operand, lane: Operand) -> Operand {
        let source = self.contiguous(source);
        self.pick(source, self.code.lanes, lane)
    }

    /// The same lanes, in one run of registers that stays so.
    pub(super) fn contiguous(&mut self, mut source: Operand) -> Operand {
        if source.grouping != Grouping::NONE {
            source = self.alu(Opcode::Mov, Type::UD, &[source]);
        }
        self.code.vregs[source.vreg().expect("a register")].is_pinned = true;
        source
    }

    /// One of `count` consecutive dwords, which is a power of two. An index out of range wraps round.
    pub(super) fn pick(&mut self, dwords: Operand, count: u8, index: Operand) -> Operand {
        if let Some(index) = index.constant() {
            return self.alu(Opcode::Mov, Type::UD, &[dwords.element(index as u8 % count)]);
        }
        let wrapped = self.alu(Opcode::And, Type::UD, &[index, Operand::dword(u32::from(count) - 1)]);
        let offset = self.alu(Opcode::Shl, Type::UD, &[wrapped, Operand::dword(2)]);
        // A block never shares its registers with the source, which other lanes are still reading.
        let result = if index.is_scalar() { self.code.scalar() } else { self.code.block(self.code.lanes) };
        let sources = [dwords.element(0), offset.typed(Type::UW)];
        self.write(mir::Op::MoveIndirect { registers: count / 8 }, result, &sources);
        result
    }

    /// Registers with the enabled lanes' values after `lead` dwords, and the identity everywhere else.
    fn spread(&mut self, source: Operand, identity: Operand, lead: u8) -> Operand {
        let lanes = self.code.lanes;
        let all = self.code.block(lead + lanes);
        let values = all.starting_at(lead);
        if lead > 0 {
            self.unmasked(Opcode::Mov, lead, all, &[identity]);
        }
        self.unmasked(Opcode::Mov, lanes, values, &[identity]).merges = lead > 0;
        self.copy(values, source).merges = true;
        values
    }

    fn combine(
        &mut self,
        combiner: Combiner,
        lanes: u8,
        destination: Operand,
        sources: [Operand; 2],
    ) -> &mut mir::Inst {
        let Combiner { opcode, ty, condition } = combiner;
        let inst = self.unmasked(opcode, lanes, destination.typed(ty), &sources.map(|source| source.typed(ty)));
        inst.condition = condition;
        inst
    }

    /// Each step halves the number of values.
    fn reduce(&mut self, reduction: Reduction, source: Operand, identity: Operand) -> Operand {
        let combiner = Combiner::of(reduction.op.expect("the validator checks immediates"));
        let mut count = self.code.lanes;
        let cluster = reduction.cluster_size.unwrap_or(count).min(count);
        let clusters = count / cluster;
        let mut values = self.spread(source, identity, 0);
        while count > clusters {
            count /= 2;
            // Lanes may pair off in any way unless there are clusters, and halves need less moving than neighbours.
            let pairs = match clusters {
                _ if count == 1 => [values.element(0), values.element(1)],
                1 => [values, values.starting_at(count)],
                _ => [0, 1].map(|first| values.starting_at(first).with_region(Region::strided(2))),
            };
            values = if count == 1 { self.code.scalar() } else { self.code.block(count) };
            self.combine(combiner, count, values, pairs);
        }
        if clusters == 1 {
            values
        } else {
            self.alu(Opcode::Mov, Type::UD, &[values.with_region(Region::new(1, cluster, 0))])
        }
    }

    /// Each step combines a lane with the one twice as far below it as in the last. Below the first lane is the identity.
    fn scan(&mut self, op: Op, reduction: Reduction, source: Operand, identity: Operand) -> Operand {
        let combiner = Combiner::of(reduction.op.expect("the validator checks immediates"));
        let lanes = self.code.lanes;
        let values = self.spread(source, identity, (lanes / 2).max(8));
        let below = |distance: u16| Operand { offset: values.offset - 4 * distance, ..values };
        for step in 0..lanes.ilog2() {
            let shifted = self.code.block(lanes);
            self.unmasked(Opcode::Mov, lanes, shifted, &[below(1 << step)]);
            self.combine(combiner, lanes, values, [shifted, values]).merges = true;
        }
        self.alu(Opcode::Mov, Type::UD, &[if op == Op::exclusive_scan { below(1) } else { values }])
    }
}
