//! What the threads of a warp or a quad do together: ballots, shuffles, derivatives, reductions and scans.
//!
//! A shuffle from a thread that is not active gives junk. So unless the whole warp is known to be here, a scan follows
//! links from each active thread to the one before it.

use ir::{Imm, Op, Stage, Value};
use nvidia_isa::{
    Comparison, Flags, Instruction, Modifiers, Opcode, Operation, Shuffle, Source, Special, Type, Vote, WARP_SIZE,
};

use super::Selector;
use super::float::basic;
use super::integer::extreme;
use super::logic::{A, B, C};
use crate::mir::{Class, Role, instruction, number};

const LANES: u32 = WARP_SIZE as u32;
/// The last source of a shuffle that reaches the whole warp, and of one that stays within a quad.
const WARP_LIMITS: u32 = LANES - 1;
const QUAD_LIMITS: u32 = (LANES - 4) << 8 | 3;

/// For `FSWZADD`, whose first source is the neighbour's value: which of the two each pixel of a quad subtracts.
const ALONG_X: u32 = 0b01_10_01_10;
const ALONG_Y: u32 = 0b01_01_10_10;

/// A word from another thread, and whether the lane that was asked for exists.
struct Shuffled {
    word: Source,
    is_in_range: Source,
}

impl Selector<'_> {
    pub fn cross_lane(&mut self, value: Value) {
        let op = self.op(value);
        let Some((&operand, rest)) = self.args(value).split_first() else { return self.unsupported(value) };
        let word = self.get(operand);
        let second = rest.first().map_or(Source::ZERO, |&second| self.get(second));
        let result = match op {
            Op::ballot => self.ballot(word),
            Op::read_invocation | Op::shuffle => self.shuffle(Shuffle::Index, word, second, WARP_LIMITS).word,
            Op::shuffle_xor => self.shuffle(Shuffle::Butterfly, word, second, WARP_LIMITS).word,
            Op::quad_broadcast => self.shuffle(Shuffle::Index, word, second, QUAD_LIMITS).word,
            Op::quad_swap_horizontal => self.swap_in_quad(word, 1),
            Op::quad_swap_vertical => self.swap_in_quad(word, 2),
            Op::quad_swap_diagonal => self.swap_in_quad(word, 3),
            Op::ddx_fine => self.fine_derivative(word, 1, ALONG_X),
            Op::ddy_fine => self.fine_derivative(word, 2, ALONG_Y),
            Op::reduce | Op::inclusive_scan | Op::exclusive_scan => self.reduction(value, word, second),
            _ => return self.unsupported(value),
        };
        self.define(value, result);
    }

    fn ballot(&mut self, condition: Source) -> Source {
        self.produce(instruction(Opcode::Vote, &[condition]).with(Vote::Any), Role::Pure)
    }

    fn shuffle(&mut self, kind: Shuffle, word: Source, lane: Source, limits: u32) -> Shuffled {
        let lane = lane.number().map_or_else(|| self.in_register(lane), |known| Source::immediate(known % LANES));
        let sources = [self.in_register(word), lane, Source::immediate(limits)];
        let is_in_range = self.code.temporary(Class::Predicate, 1);
        let word = self.produce(instruction(Opcode::Shfl, &sources).with(kind).writing(1, is_in_range), Role::Pure);
        Shuffled { word, is_in_range: is_in_range.into() }
    }

    fn swap_in_quad(&mut self, word: Source, flipped_bits: u32) -> Source {
        self.shuffle(Shuffle::Butterfly, word, number(flipped_bits), QUAD_LIMITS).word
    }

    fn fine_derivative(&mut self, word: Source, flipped_bits: u32, pattern: u32) -> Source {
        let own = self.in_register(word);
        let neighbour = self.swap_in_quad(own, flipped_bits);
        self.produce(instruction(Opcode::Fswzadd, &[neighbour, own, number(pattern)]).with(Flags::FTZ), Role::Pure)
    }

    pub fn multiply_matrices(&mut self, value: Value, opcode: Opcode, modifiers: Modifiers) {
        let mut product = Instruction { modifiers, ..Instruction::new(opcode) };
        let mut words = self.args(value);
        for index in 0..3 {
            let matrix = words.split_off(..product.source_width(index) as usize).expect("the words of each matrix");
            product.sources[index] = self.gather_values(matrix);
        }
        let sums = self.produce(product, Role::Pure);
        self.define_run(value, sums);
    }

    fn has_whole_warp(&self) -> bool {
        let threads: u32 = self.shader.info.local_size().iter().product();
        self.shader.stage == Stage::Compute
            && threads.is_multiple_of(LANES)
            && !self.flow.is_divergent
            && !self.flow.has_lost_threads
    }

    fn reduction(&mut self, value: Value, word: Source, identity: Source) -> Source {
        let ir::Inst { op, imm: Imm::Reduction(reduction), .. } = self.function[value] else {
            unreachable!("a reduction")
        };
        let combine = reduction.op.expect("the validator checks immediates");
        let cluster = reduction.cluster_size.filter(|_| op == Op::reduce).map_or(LANES, |size| LANES.min(size.into()));
        if op == Op::reduce
            && cluster == LANES
            && let Some(total) = self.reduce_in_one(combine, word)
        {
            return total;
        }
        match op {
            _ if !self.has_whole_warp() => self.follow_links(op, combine, cluster, word, identity),
            Op::reduce => (0..cluster.ilog2()).fold(word, |sum, step| {
                let theirs = self.shuffle(Shuffle::Butterfly, sum, number(1 << step), WARP_LIMITS).word;
                self.combine(combine, sum, theirs)
            }),
            _ => self.scan_whole_warp(op, combine, word, identity),
        }
    }

    /// `REDUX` does most reductions of integers, into a uniform register.
    fn reduce_in_one(&mut self, combine: Op, word: Source) -> Option<Source> {
        let (operation, ty) = match combine {
            _ if !self.uniforms.can_write_in_place() => return None,
            Op::iadd => (Operation::Add, Type::U32),
            Op::imin => (Operation::Min, Type::S32),
            Op::imax => (Operation::Max, Type::S32),
            Op::umin => (Operation::Min, Type::U32),
            Op::umax => (Operation::Max, Type::U32),
            Op::iand => (Operation::And, Type::U32),
            Op::ior => (Operation::Or, Type::U32),
            Op::ixor => (Operation::Xor, Type::U32),
            _ => return None,
        };
        let word = self.in_register(word);
        let total = self.code.temporary(Class::Uniform, 1);
        self.push(instruction(Opcode::Redux, &[word]).with(operation).with(ty).writing(0, total), Role::Pure);
        Some(total.into())
    }

    fn scan_whole_warp(&mut self, op: Op, combine: Op, mut sum: Source, identity: Source) -> Source {
        for step in 0..LANES.ilog2() {
            let earlier = self.shuffle(Shuffle::Up, sum, number(1 << step), 0);
            let both = self.combine(combine, earlier.word, sum);
            sum = self.alu(Opcode::Sel, &[both, sum, earlier.is_in_range]);
        }
        if op == Op::inclusive_scan {
            return sum;
        }
        let earlier = self.shuffle(Shuffle::Up, sum, number(1), 0);
        self.alu(Opcode::Sel, &[earlier.word, identity, earlier.is_in_range])
    }

    /// In each step a thread takes in the sum of the one that it is linked to, and then takes over that one's link. The
    /// first thread's link is -1.
    fn follow_links(&mut self, op: Op, combine: Op, cluster: u32, mut sum: Source, identity: Source) -> Source {
        let active = self.ballot(Source::TRUE);
        let members = self.cluster_mask(cluster);
        let below = self.special(Special::LtMask);
        let earlier = self.lop3([active, members, below], A & B & C);
        let first_link = self.alu(Opcode::Flo, &[earlier]);
        let mut link = first_link;
        for _ in 0..cluster.ilog2() {
            let is_linked = self.is_link(link);
            let theirs = self.shuffle(Shuffle::Index, sum, link, WARP_LIMITS).word;
            let both = self.combine(combine, theirs, sum);
            sum = self.alu(Opcode::Sel, &[both, sum, is_linked]);
            let their_link = self.shuffle(Shuffle::Index, link, link, WARP_LIMITS).word;
            link = self.alu(Opcode::Sel, &[their_link, link, is_linked]);
        }
        match op {
            Op::inclusive_scan => sum,
            Op::exclusive_scan => {
                let theirs = self.shuffle(Shuffle::Index, sum, first_link, WARP_LIMITS).word;
                let is_linked = self.is_link(first_link);
                self.alu(Opcode::Sel, &[theirs, identity, is_linked])
            }
            _ => {
                let in_cluster =
                    if cluster == LANES { active } else { self.lop3([active, members, Source::ZERO], A & B) };
                let last = self.alu(Opcode::Flo, &[in_cluster]);
                self.shuffle(Shuffle::Index, sum, last, WARP_LIMITS).word
            }
        }
    }

    fn is_link(&mut self, link: Source) -> Source {
        self.test(instruction(Opcode::Isetp, &[link, Source::ZERO, Source::TRUE]).with(Comparison::Ge).with(Type::S32))
    }

    /// The lanes of the thread's own cluster.
    fn cluster_mask(&mut self, cluster: u32) -> Source {
        if cluster == LANES {
            return number(u32::MAX);
        }
        let lane = self.special(Special::LaneId);
        let first = self.lop3([lane, number(cluster - 1), Source::ZERO], A & !B);
        self.alu(Opcode::Bmsk, &[first, number(cluster)])
    }

    fn combine(&mut self, op: Op, x: Source, y: Source) -> Source {
        let combined: Instruction = match op {
            Op::iand => return self.lop3([x, y, Source::ZERO], A & B),
            Op::ior => return self.lop3([x, y, Source::ZERO], A | B),
            Op::ixor => return self.lop3([x, y, Source::ZERO], A ^ B),
            Op::iadd => instruction(Opcode::Iadd3, &[x, y]),
            Op::imul => instruction(Opcode::Imad, &[x, y]).with(Type::S32),
            Op::imin | Op::imax | Op::umin | Op::umax => extreme(op, x, y),
            _ => basic(op, 32, &[x, y]),
        };
        self.compute(combined)
    }
}
