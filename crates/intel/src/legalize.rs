//! Turns the instructions that selection wishes for into those that the hardware has. In this order:
//!
//! 1. A product of two dwords becomes products of a dword and a word.
//! 2. Immediates and bytes move to a source that can be one, or else into a register.
//! 3. The sources of the float pipe are lined up with the destination.
//! 4. An instruction with an operand of more than two registers is split.

use intel_isa::generation::HAS_DWORD_MULTIPLY;
use intel_isa::{Condition, Format, Opcode, Region, Type};
use rustc_hash::FxHashMap;

use crate::mir::{Code, GRF_BYTES, Inst, Op, Operand, Place, Role};

/// The accumulator holds this many integers.
const ACCUMULATOR_LANES: u8 = 8;

pub fn legalize(code: &mut Code) {
    let insts = std::mem::take(&mut code.insts);
    code.insts.reserve(insts.len() * usize::from(code.lanes.div_ceil(16)) + 16);
    let mut legalizer = Legalizer { code, nested: Vec::new(), depth: 0, constants: FxHashMap::default() };
    for inst in insts {
        legalizer.instruction(inst);
    }
}

/// The condition that holds of two sources once they have changed places.
pub fn mirrored(condition: Condition) -> Condition {
    match condition {
        Condition::Lt => Condition::Gt,
        Condition::Gt => Condition::Lt,
        Condition::Le => Condition::Ge,
        Condition::Ge => Condition::Le,
        symmetric => symmetric,
    }
}

struct Legalizer<'a> {
    code: &'a mut Code,
    /// The outermost `if` or loop that is open. Its constants are loaded before it, where all later code can use them.
    nested: Vec<Inst>,
    depth: u32,
    constants: FxHashMap<u32, Operand>,
}

impl Legalizer<'_> {
    fn instruction(&mut self, inst: Inst) {
        match inst.op {
            Op::Machine(Opcode::If) | Op::Do { .. } => {
                self.depth += 1;
                self.push(inst);
            }
            Op::Machine(Opcode::Endif | Opcode::While) => {
                self.push(inst);
                self.depth -= 1;
                if self.depth == 0 {
                    self.code.insts.append(&mut self.nested);
                }
            }
            Op::Machine(Opcode::Mul) if is_dword_product(&inst) => self.multiply_dwords(inst),
            Op::MulHigh => self.arithmetic(inst),
            Op::MoveIndirect { .. } => self.split(inst),
            _ if inst.alu().is_some() => self.arithmetic(inst),
            _ => self.push(inst),
        }
    }

    fn push(&mut self, inst: Inst) {
        if self.depth == 0 { self.code.insts.push(inst) } else { self.nested.push(inst) }
    }

    fn arithmetic(&mut self, mut inst: Inst) {
        match inst.alu().map_or(Format::Binary, |opcode| opcode.info().format) {
            Format::Ternary => self.place_three_sources(&mut inst),
            Format::Binary => self.place_two_sources(&mut inst),
            _ if inst.is(Opcode::Mov) || inst.sources[0].constant().is_none() => {}
            _ => inst.sources[0] = self.load_constant(&inst, inst.sources[0]),
        }
        if inst.destination.ty.is_float() {
            self.align_sources(&mut inst);
        }
        self.split(inst);
    }

    /// Of the product with the high word only the low half counts, so that is added to the high half of the other.
    fn multiply_dwords(&mut self, mut inst: Inst) {
        if inst.sources[0].constant().is_some() {
            inst.sources.swap(0, 1);
        }
        let [dword, factor, _] = inst.sources;
        if let Some(word) = factor.as_word_immediate() {
            return self.arithmetic(Inst { sources: [dword, word, Operand::NULL], ..inst });
        }
        let with = |destination: Operand, first: Operand, second: Operand| Inst {
            destination,
            sources: [first, second, Operand::NULL],
            ..inst
        };
        let upper = self.temporary(&inst).typed(Type::D);
        self.arithmetic(with(upper, dword, factor.part(Type::UW, 2)));
        self.arithmetic(with(inst.destination, dword, factor.part(Type::UW, 0)));
        let high_half = inst.destination.part(Type::UW, 2);
        let sum = with(high_half, high_half, upper.typed(Type::UW));
        self.arithmetic(Inst { op: Op::Machine(Opcode::Add), merges: true, ..sum });
    }

    /// Only the second source can be an immediate, and only the first a byte.
    fn place_two_sources(&mut self, inst: &mut Inst) {
        let [first, second, _] = inst.sources;
        let is_misplaced = first.constant().is_some() || second.ty.bytes() == 1;
        if is_misplaced && second.constant().is_none() && first.ty.bytes() > 1 {
            swap_sources(inst);
        }
        if inst.sources[0].constant().is_some() {
            inst.sources[0] = self.load_constant(inst, inst.sources[0]);
        }
        if inst.sources[1].ty.bytes() == 1 {
            inst.sources[1] = self.copy_to_dwords(inst, inst.sources[1]);
        }
    }

    /// The first or the last source can be an immediate of 16 bits, and none a byte.
    fn place_three_sources(&mut self, inst: &mut Inst) {
        let is_float = inst.destination.ty.is_float();
        let commutes = inst.is(Opcode::Add3) || (inst.is(Opcode::Mad) && is_float);
        if commutes && inst.sources[1].constant().is_some() {
            inst.sources.swap(1, 2);
        }
        let mut has_room = inst.is(Opcode::Add3) || inst.is(Opcode::Mad) || inst.is(Opcode::Dp4a);
        for index in [2, 0, 1] {
            let source = inst.sources[index];
            let short = if is_float { (source.ty == Type::HF).then_some(source) } else { source.as_word_immediate() };
            if source.ty.bytes() == 1 {
                inst.sources[index] = self.copy_to_dwords(inst, source);
            } else if source.constant().is_none() {
                continue;
            } else if let Some(short) =
                short.filter(|_| has_room && index != 1 && !(inst.is(Opcode::Dp4a) && index == 2))
            {
                inst.sources[index] = short;
                has_room = false;
            } else {
                inst.sources[index] = self.load_constant(inst, source);
            }
        }
    }

    /// A scalar with the bits of an immediate. A float shares one with its negation.
    fn load_constant(&mut self, user: &Inst, immediate: Operand) -> Operand {
        let bits = immediate.constant().expect("an immediate");
        let negate = immediate.ty.is_float() && bits & immediate.sign_bit() != 0;
        let bits = if negate { bits ^ immediate.sign_bit() } else { bits };
        let scalar = *self.constants.entry(bits).or_insert_with(|| {
            let scalar = self.code.add(Role::Constant(bits), 1);
            self.code.insts.push(Inst::unmasked_move(1, scalar, Operand::dword(bits), user.origin));
            scalar
        });
        Operand { negate, ..scalar.typed(immediate.ty) }
    }

    /// The float pipe can broadcast a scalar, but otherwise each lane reads the bytes that it writes.
    fn align_sources(&mut self, inst: &mut Inst) {
        let position = |operand: Operand| {
            let step = operand.region.stride().map(|stride| usize::from(stride) * operand.ty.bytes());
            (step, operand.offset % GRF_BYTES)
        };
        for index in 0..inst.sources.len() {
            let source = inst.sources[index];
            if source.vreg().is_some() && !source.is_scalar() && position(source) != position(inst.destination) {
                inst.sources[index] = self.copy_to_dwords(inst, source);
            }
        }
    }

    /// A dword for each of an instruction's lanes.
    fn temporary(&mut self, inst: &Inst) -> Operand {
        if inst.lanes == 1 { self.code.scalar() } else { self.code.block(inst.lanes) }
    }

    /// Copies a source on the integer pipe, to the start of each lane's dword.
    fn copy_to_dwords(&mut self, user: &Inst, source: Operand) -> Operand {
        let (bits, extended) = match source.ty {
            Type::F => (Type::UD, Type::F),
            Type::HF => (Type::UW, Type::HF),
            narrow => (narrow, if narrow.is_signed_integer() || narrow.bytes() < 4 { Type::D } else { Type::UD }),
        };
        let temporary = self.temporary(user);
        let raw = Operand { ty: bits, negate: false, absolute: false, ..source };
        let copy = Inst::new(Op::Machine(Opcode::Mov), user.lanes, temporary.typed(Type::D), &[raw], user.origin);
        self.split(Inst { first_lane: user.first_lane, no_mask: user.no_mask, ..copy });
        Operand { negate: source.negate, absolute: source.absolute, ..temporary.typed(extended) }
    }

    fn split(&mut self, inst: Inst) {
        let mut lanes = if inst.op == Op::MulHigh { inst.lanes.min(ACCUMULATOR_LANES) } else { inst.lanes };
        let operands = inst.sources.iter().filter(|source| source.place != Place::Null).chain([&inst.destination]);
        while lanes > 1 && !operands.clone().all(|&operand| fits(operand, inst.lanes, lanes)) {
            lanes /= 2;
        }
        for first in (0..inst.lanes).step_by(lanes.into()) {
            let part = |operand: Operand| {
                let start = if operand.vreg().is_some() { operand.starting_at(first) } else { operand };
                if start.region.width > lanes {
                    start.with_region(Region::strided(start.region.horizontal))
                } else {
                    start
                }
            };
            self.push(Inst {
                lanes,
                first_lane: inst.first_lane + first,
                destination: part(inst.destination),
                sources: inst.sources.map(part),
                ..inst
            });
        }
    }
}

fn is_dword_product(inst: &Inst) -> bool {
    !HAS_DWORD_MULTIPLY && !inst.destination.ty.is_float() && inst.sources[1].ty.bytes() == 4
}

/// Whether an operand stays within two registers and one group, in each part of an instruction of `total` lanes.
fn fits(operand: Operand, total: u8, lanes: u8) -> bool {
    if operand.is_scalar() {
        return true;
    }
    let extent = operand.extent(lanes);
    let mut starts = (0..total).step_by(lanes.into()).map(|first| operand.starting_at(first).offset % GRF_BYTES);
    lanes <= operand.grouping.lanes && starts.all(|start| start + extent <= 2 * GRF_BYTES)
}

/// Exchanges the two sources, if the instruction can be made to do the same afterwards.
fn swap_sources(inst: &mut Inst) {
    use Opcode::*;
    match inst.op {
        Op::Machine(Add | And | Or | Xor | Avg) | Op::MulHigh => {}
        Op::Machine(Mul) if inst.destination.ty.is_float() => {}
        Op::Machine(Cmp) => inst.condition = inst.condition.map(mirrored),
        Op::Machine(Sel) => {
            if let Some(predicate) = &mut inst.predicate {
                predicate.inverted = !predicate.inverted;
            }
        }
        _ => return,
    }
    inst.sources.swap(0, 1);
}
