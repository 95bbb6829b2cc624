//! Comparisons, logic on lane masks, and selection by a boolean.

use ir::{Op, Value, float_bits};

use super::Selector;
use super::emit::{Input, Words};
use super::float::by_width;
use super::scalar_float::scalar_form;
use crate::isa::Bits;
use crate::isa::Opcode::{self, *};
use crate::mir::{File, Operand};

/// A boolean as a lane mask. Users look through an `inot`, since most can take the opposite for nothing.
#[derive(Clone, Copy)]
pub struct Condition {
    pub mask: Operand,
    /// The boolean is true in the lanes that the mask lacks.
    pub is_inverted: bool,
}

impl Condition {
    pub fn opposite(self) -> Self {
        Self { is_inverted: !self.is_inverted, ..self }
    }

    /// The opcode that keeps the lanes of its first source where this holds, given the mask as its second.
    pub fn and_opcode(self) -> Opcode {
        if self.is_inverted { s_and_not1_b32 } else { s_and_b32 }
    }
}

impl Selector<'_> {
    /// An ALU instruction whose result is a boolean.
    pub fn boolean(&mut self, value: Value) -> Option<Operand> {
        let op = self.op(value);
        let args = self.args(value);
        if op == Op::inot
            && let Some(inverse) = self.inverse_comparison(args[0])
        {
            return Some(inverse);
        }
        if self.bits(args[0]) == 1 {
            let mask = self.logic(op, args)?;
            // A mask of all lanes or none is true if it is not zero, which is what these instructions leave in SCC.
            if self.is_scalar(value) && op != Op::bcsel {
                self.recent.scc = Some(value);
            }
            return Some(mask);
        }
        if self.is_scalar(value) {
            self.set_scc(value);
            return Some(self.mask_op(s_cselect_b32, &[self.all_lanes(), Operand::ZERO]));
        }
        let opcode = vector_comparison(op, self.bits(args[0]))?;
        Some(self.compare(opcode, args))
    }

    fn compare(&mut self, opcode: Opcode, args: &[Value]) -> Operand {
        let left = self.input(opcode, 0, args[0]);
        let right = self.input(opcode, 1, args[1]);
        self.valu(opcode, [left, right])
    }

    fn inverse_comparison(&mut self, value: Value) -> Option<Operand> {
        if self.is_scalar(value) {
            return None;
        }
        let args = self.absorbable(value)?;
        let opcode = vector_comparison(self.op(value), self.bits(*args.first()?))?;
        Some(self.compare(opcode.info().inverse?, args))
    }

    fn logic(&mut self, op: Op, args: &[Value]) -> Option<Operand> {
        // The opcodes for `a op b`, `a op !b` and `!a op !b`.
        let (plain, one_inverted, both_inverted) = match op {
            Op::inot => return Some(self.mask_op(s_not_b32, &[self.get(args[0])])),
            Op::bcsel => return Some(self.select_mask(args[0], self.get(args[1]), self.get(args[2]))),
            Op::iand => (s_and_b32, s_and_not1_b32, s_nor_b32),
            Op::ior => (s_or_b32, s_or_not1_b32, s_nand_b32),
            Op::ixor | Op::ine => (s_xor_b32, s_xnor_b32, s_xor_b32),
            Op::ieq => (s_xnor_b32, s_xor_b32, s_xnor_b32),
            _ => return None,
        };
        let a = self.condition(args[0]);
        let b = self.condition(args[1]);
        Some(match (a.is_inverted, b.is_inverted) {
            (false, false) => self.mask_op(plain, &[a.mask, b.mask]),
            (false, true) => self.mask_op(one_inverted, &[a.mask, b.mask]),
            (true, false) => self.mask_op(one_inverted, &[b.mask, a.mask]),
            (true, true) => self.mask_op(both_inverted, &[a.mask, b.mask]),
        })
    }

    fn select_mask(&mut self, condition: Value, then: Operand, otherwise: Operand) -> Operand {
        if self.is_scalar(condition) {
            let is_inverted = self.set_scc(condition);
            let sides = if is_inverted { [otherwise, then] } else { [then, otherwise] };
            return self.mask_op(s_cselect_b32, &sides);
        }
        let mask = self.get(condition);
        let then = self.mask_op(s_and_b32, &[then, mask]);
        let otherwise = self.mask_op(s_and_not1_b32, &[otherwise, mask]);
        self.mask_op(s_or_b32, &[then, otherwise])
    }

    pub fn condition(&self, value: Value) -> Condition {
        match self.op(value) {
            Op::inot => Condition { mask: self.get(self.args(value)[0]), is_inverted: true },
            _ => Condition { mask: self.get(value), is_inverted: false },
        }
    }

    pub fn active_lanes_where(&mut self, condition: Value) -> Operand {
        let condition = self.condition(condition);
        let is_always_true = !condition.is_inverted && matches!(condition.mask, Operand::Const(Bits(1..)));
        if is_always_true {
            return self.mask_op(s_mov_b32, &[Operand::EXEC]);
        }
        self.mask_op(condition.and_opcode(), &[Operand::EXEC, condition.mask])
    }

    /// Puts a uniform boolean in SCC, and tells whether that holds its opposite instead.
    pub fn set_scc(&mut self, value: Value) -> bool {
        let op = self.op(value);
        let args = self.args(value);
        if op == Op::inot {
            return !self.set_scc(args[0]);
        }
        if self.recent.scc == Some(value) {
            return false;
        }
        let of_integers = args.first().and_then(|&arg| scalar_comparison(op, self.bits(arg)));
        match of_integers.or_else(|| scalar_form(self.function, value)) {
            Some(opcode) if self.is_scalar(value) => self.salu_to(opcode, &[], &[self.get(args[0]), self.get(args[1])]),
            _ => self.mask_op_to(s_and_b32, Operand::NULL, &[self.get(value), Operand::EXEC]),
        }
        self.recent.scc = Some(value);
        false
    }

    /// `bcsel`, `b2i` or `b2f`.
    pub fn choice(&mut self, value: Value) -> Operand {
        let args = self.args(value);
        let bits = self.bits(value);
        let is_scalar = self.is_scalar(value);
        let (mut then, mut otherwise): (Input, Input) = match self.op(value) {
            Op::bcsel if bits == 32 && !is_scalar => (self.signed_input(args[1]), self.signed_input(args[2])),
            Op::bcsel => (self.get(args[1]).into(), self.get(args[2]).into()),
            Op::b2f => (Operand::Const(Bits(float_bits(1.0, bits))).into(), Operand::ZERO.into()),
            _ => (Operand::from(1).into(), Operand::ZERO.into()),
        };
        let condition = if is_scalar {
            Condition { mask: Operand::Off, is_inverted: self.set_scc(args[0]) }
        } else {
            self.condition(args[0])
        };
        if condition.is_inverted {
            std::mem::swap(&mut then, &mut otherwise);
        }

        let mut words = Words::new();
        for index in 0..bits.div_ceil(32) {
            let then = Input { operand: then.operand.word(index), ..then };
            let otherwise = Input { operand: otherwise.operand.word(index), ..otherwise };
            words.push(if bits == 64 && then.operand == otherwise.operand {
                then.operand
            } else if is_scalar {
                self.salu(s_cselect_b32, &[then.operand, otherwise.operand])
            } else {
                self.valu(v_cndmask_b32, [otherwise, then, condition.mask.into()])
            });
        }
        self.collect(if is_scalar { File::Sgpr } else { File::Vgpr }, &words)
    }
}

fn scalar_comparison(op: Op, bits: u8) -> Option<Opcode> {
    Some(match (op, bits) {
        (Op::ieq, 32) => s_cmp_eq_u32,
        (Op::ine, 32) => s_cmp_lg_u32,
        (Op::ilt, 32) => s_cmp_lt_i32,
        (Op::ige, 32) => s_cmp_ge_i32,
        (Op::ult, 32) => s_cmp_lt_u32,
        (Op::uge, 32) => s_cmp_ge_u32,
        (Op::ieq, 64) => s_cmp_eq_u64,
        (Op::ine, 64) => s_cmp_lg_u64,
        _ => return None,
    })
}

fn vector_comparison(op: Op, bits: u8) -> Option<Opcode> {
    let forms = match op {
        Op::flt => [v_cmp_lt_f16, v_cmp_lt_f32, v_cmp_lt_f64],
        Op::fge => [v_cmp_ge_f16, v_cmp_ge_f32, v_cmp_ge_f64],
        Op::feq => [v_cmp_eq_f16, v_cmp_eq_f32, v_cmp_eq_f64],
        Op::fneu => [v_cmp_neq_f16, v_cmp_neq_f32, v_cmp_neq_f64],
        Op::ieq => [v_cmp_eq_u16, v_cmp_eq_u32, v_cmp_eq_u64],
        Op::ine => [v_cmp_ne_u16, v_cmp_ne_u32, v_cmp_ne_u64],
        Op::ilt => [v_cmp_lt_i16, v_cmp_lt_i32, v_cmp_lt_i64],
        Op::ige => [v_cmp_ge_i16, v_cmp_ge_i32, v_cmp_ge_i64],
        Op::ult => [v_cmp_lt_u16, v_cmp_lt_u32, v_cmp_lt_u64],
        Op::uge => [v_cmp_ge_u16, v_cmp_ge_u32, v_cmp_ge_u64],
        _ => return None,
    };
    by_width(bits, &forms)
}
