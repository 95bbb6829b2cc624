//! Float arithmetic and conversions, selects, and derivatives.

use intel_isa::{Condition, Opcode, Region, Type};
use ir::{Class, Flags, Inst, Op, Value};

use super::Selector;
use super::emit::float_type;
use super::flags::Comparison;
use crate::mir::{self, Operand};

impl Selector<'_> {
    /// A value as a float source, with any modifiers.
    pub(super) fn float(&self, value: Value) -> Operand {
        let ty = float_type(self.function.shape(value).bits);
        self.word(value, 0).view.filter(|view| view.ty == ty).unwrap_or_else(|| self.plain(value).typed(ty))
    }

    pub(super) fn float_arithmetic(&mut self, value: Value) {
        let Inst { op, shape, .. } = self.function[value];
        let args = self.args(value);
        let ty = float_type(shape.bits);
        let result = match op {
            Op::fneg => return self.define_by_move(value, self.float(args[0]).negated()),
            Op::fabs => return self.define_by_move(value, self.float(args[0]).magnitude()),
            Op::fsat => self.saturate(args[0]),
            Op::fadd => self.alu(Opcode::Add, ty, &[self.float(args[0]), self.float(args[1])]),
            Op::fsub => self.alu(Opcode::Add, ty, &[self.float(args[0]), self.float(args[1]).negated()]),
            Op::fmul => self.alu(Opcode::Mul, ty, &[self.float(args[0]), self.float(args[1])]),
            Op::ffma => self.multiply_add(value),
            Op::fmin => self.extreme(Condition::Lt, ty, [self.float(args[0]), self.float(args[1])]),
            Op::fmax => self.extreme(Condition::Ge, ty, [self.float(args[0]), self.float(args[1])]),

            Op::f2f => self.alu(Opcode::Mov, ty, &[self.float(args[0])]),
            Op::f2i => self.alu(Opcode::Mov, Type::D, &[self.float(args[0])]),
            Op::f2u => self.alu(Opcode::Mov, Type::UD, &[self.float(args[0])]),
            Op::i2f => self.alu(Opcode::Mov, ty, &[self.integer(args[0], Type::D)]),
            Op::u2f => self.alu(Opcode::Mov, ty, &[self.integer(args[0], Type::UD)]),
            Op::b2f => {
                let one = Operand::dword(ir::float_bits(1.0, shape.bits) as u32);
                self.alu(Opcode::And, Type::UD, &[self.logical(args[0]), one])
            }
            Op::pack_half_2x16_split => {
                let [low, high] = [0, 1].map(|index| self.alu(Opcode::Mov, Type::HF, &[self.float(args[index])]));
                self.join_words(low.typed(Type::UW), high.typed(Type::UW))
            }
            Op::unpack_half_2x16_split_x => self.alu(Opcode::Mov, ty, &[self.plain(args[0]).part(Type::HF, 0)]),
            Op::unpack_half_2x16_split_y => self.alu(Opcode::Mov, ty, &[self.plain(args[0]).part(Type::HF, 2)]),
            _ if let Some(opcode) = unary_opcode(op) => self.alu(opcode, ty, &[self.float(args[0])]),
            _ => return self.unsupported(value),
        };
        self.define(value, result);
    }

    /// A minimum or a maximum.
    pub(super) fn extreme(&mut self, condition: Condition, ty: Type, sources: [Operand; 2]) -> Operand {
        let result = self.alu(Opcode::Sel, ty, &sources);
        self.last().condition = Some(condition);
        result
    }

    /// `mad` takes no float immediate, so two constants that nothing else needs cost more than an `add` does.
    fn multiply_add(&mut self, value: Value) -> Operand {
        let Inst { shape, flags, .. } = self.function[value];
        let ty = float_type(shape.bits);
        let args = self.args(value);
        let [x, y, addend] = [0, 1, 2].map(|index| self.float(args[index]));
        let is_lone_constant = |arg: &&Value| self.sole_use_of(**arg, Op::load_const).is_some();
        let may_split = !flags.intersects(Flags::NO_CONTRACT | Flags::INVARIANT);
        if may_split && ty == Type::F && args.iter().filter(is_lone_constant).count() == 2 {
            let product = self.alu(Opcode::Mul, ty, &[x, y]);
            return self.alu(Opcode::Add, ty, &[product, addend]);
        }
        self.alu(Opcode::Mad, ty, &[addend, x, y])
    }

    /// The instruction that made the value does it, if nothing needs the value as it was.
    fn saturate(&mut self, value: Value) -> Operand {
        const REACH: usize = 32;
        let source = self.float(value);
        let op = self.function[value].op;
        let owns_register = Op::FLOAT_ARITHMETIC.contains(&op) || matches!(op, Op::f2f | Op::i2f | Op::u2f);
        if owns_register && self.analysis.facts[value].uses == 1 && self.word(value, 0).view.is_none() {
            let producer = self.code.insts.iter_mut().rev().take(REACH).find(|inst| inst.destination == source);
            if let Some(producer) = producer
                && producer.alu().is_some_and(|opcode| opcode.info().can_saturate)
            {
                producer.saturate = true;
                return source;
            }
        }
        let result = self.alu(Opcode::Mov, source.ty, &[source]);
        self.last().saturate = true;
        result
    }

    /// Whether the bits are known to be a float, so that it does no harm if a denormal is flushed.
    fn is_float(&self, value: Value) -> bool {
        let Inst { op, shape, .. } = self.function[value];
        match self.function.scalar_constant(value) {
            Some(bits) => {
                shape.bits >= 16
                    && (bits == 0 || ir::float_value(bits, shape.bits).abs() >= ir::least_normal(shape.bits))
            }
            None => op.alu_types().is_some_and(|(_, result)| result.class == Class::Float),
        }
    }

    pub(super) fn select_between(&mut self, condition: Value, choices: [Value; 2]) -> Operand {
        let are_floats = choices.iter().all(|&choice| self.is_float(choice));
        let sources = choices.map(|choice| if are_floats { self.float(choice) } else { self.plain(choice) });
        if are_floats && let Some(result) = self.select_by_sign(condition, sources) {
            return result;
        }
        let test = self.test(condition);
        let result = self.result_for(&[self.stored(condition), sources[0], sources[1]]).typed(sources[0].ty);
        self.write(mir::Op::Machine(Opcode::Sel), result, &sources).predicate_on(test);
        result
    }

    /// `csel` compares a float with zero for itself.
    fn select_by_sign(&mut self, condition: Value, [first, second]: [Operand; 2]) -> Option<Operand> {
        let is_fused =
            Op::FLOAT_COMPARISONS.contains(&self.function[condition].op) && self.analysis.facts[condition].uses == 1;
        if !is_fused || first.constant().is_some() || second.constant().is_some() {
            return None;
        }
        let Comparison { condition, sources } = self.comparison(condition);
        let (tested, condition) = match sources {
            [tested, zero] if zero.constant() == Some(0) => (tested, condition),
            [zero, tested] if zero.constant() == Some(0) => (tested, crate::legalize::mirrored(condition)),
            _ => return None,
        };
        if first.ty != Type::F || tested.ty != Type::F {
            return None;
        }
        let result = self.alu(Opcode::Csel, Type::F, &[first, second, tested]);
        self.last().condition = Some(condition);
        Some(result)
    }

    /// The float pipe cannot move data between lanes, so integer moves bring the two pixels first.
    pub(super) fn derivative(&mut self, value: Value) {
        let Inst { op, shape, .. } = self.function[value];
        let source = self.plain(self.args(value)[0]);
        let ty = float_type(shape.bits);
        let [near, far] = match op {
            _ if source.is_scalar() => [source; 2],
            Op::ddx_fine => [0, 1].map(|lane| self.broadcast_in_groups(source, 2, lane)),
            Op::ddx | Op::ddx_coarse => [0, 1].map(|lane| self.broadcast_in_groups(source, 4, lane)),
            Op::ddy | Op::ddy_coarse => [0, 2].map(|lane| self.broadcast_in_groups(source, 4, lane)),
            _ => [0, 2].map(|lane| self.row_of_quads(source, lane)),
        };
        let difference = self.alu(Opcode::Add, ty, &[far.typed(ty), near.typed(ty).negated()]);
        self.define(value, difference);
    }

    /// Gives all of each group of lanes the value of one of them.
    pub(super) fn broadcast_in_groups(&mut self, source: Operand, size: u8, lane: u8) -> Operand {
        let chosen = source.displaced(4 * u16::from(lane)).with_region(Region::new(size, size, 0));
        self.alu(Opcode::Mov, Type::UD, &[chosen])
    }

    /// Gives both rows of each quad the values of the row that begins at this lane.
    fn row_of_quads(&mut self, source: Operand, first: u8) -> Operand {
        let lanes = self.code.lanes;
        let source = self.contiguous(source);
        let rows = self.code.block(lanes);
        for column in 0..2 {
            let from = source.starting_at(first + column).with_region(Region::new(4, 2, 0));
            let to = rows.starting_at(column).with_region(Region::strided(2));
            self.unmasked(Opcode::Mov, lanes / 2, to, &[from]).merges = column > 0;
        }
        rows
    }
}

fn unary_opcode(op: Op) -> Option<Opcode> {
    Some(match op {
        Op::ffloor => Opcode::Rndd,
        Op::fceil => Opcode::Rndu,
        Op::ftrunc => Opcode::Rndz,
        Op::fround_even => Opcode::Rnde,
        Op::ffract => Opcode::Frc,
        Op::frcp => Opcode::MathInv,
        Op::fsqrt => Opcode::MathSqrt,
        Op::frsq => Opcode::MathRsqrt,
        Op::fexp2 => Opcode::MathExp,
        Op::flog2 => Opcode::MathLog,
        Op::fsin => Opcode::MathSin,
        Op::fcos => Opcode::MathCos,
        _ => return None,
    })
}
