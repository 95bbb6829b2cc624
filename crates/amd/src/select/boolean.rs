//! Comparisons, logic on lane masks, and selection by a boolean.

use ir::{Op, Value, float_bits};

use super::Selector;
use super::emit::{Input, Words};
use crate::isa::Bits;
use crate::isa::Opcode::{self, *};
use crate::mir::{File, Operand};

impl Selector<'_> {
    /// An ALU instruction whose result is a boolean.
    pub fn boolean(&mut self, value: Value) -> Option<Operand> {
        let op = self.op(value);
        let args = self.args(value);
        if op == Op::inot
            && let Some(opposite) = self.opposite_comparison(args[0])
        {
            return Some(opposite);
        }
        if self.bits(args[0]) == 1 {
            return self.logic(op, args);
        }
        if self.is_scalar(value) {
            self.test(value);
            return Some(
                self.mask_op(s_cselect_b32, &[Operand::Const(Bits(self.code.wave.full_mask())), Operand::ZERO]),
            );
        }
        let [opcode, _] = vector_comparison(op, self.bits(args[0]))?;
        Some(self.compare(opcode, args))
    }

    fn compare(&mut self, opcode: Opcode, args: &[Value]) -> Operand {
        let inputs = [0, 1].map(|index| self.input(opcode, index, args[index]));
        self.valu(opcode, inputs)
    }

    fn opposite_comparison(&mut self, value: Value) -> Option<Operand> {
        let args = self.absorb(value, self.op(value)).filter(|_| !self.is_scalar(value))?;
        let [_, opposite] = vector_comparison(self.op(value), self.bits(*args.first()?))?;
        Some(self.compare(opposite, args))
    }

    fn logic(&mut self, op: Op, args: &[Value]) -> Option<Operand> {
        let plain: Words = args.iter().map(|&arg| self.get(arg)).collect();
        let [direct, one_inverted, both_inverted] = match op {
            Op::inot => return Some(self.mask_op(s_not_b32, &plain)),
            Op::bcsel if self.is_scalar(args[0]) => {
                let is_inverted = self.test(args[0]);
                return Some(self.mask_op(
                    s_cselect_b32,
                    &[plain[1 + usize::from(is_inverted)], plain[2 - usize::from(is_inverted)]],
                ));
            }
            Op::bcsel => {
                let sides = [
                    self.mask_op(s_and_b32, &[plain[1], plain[0]]),
                    self.mask_op(s_and_not1_b32, &[plain[2], plain[0]]),
                ];
                return Some(self.mask_op(s_or_b32, &sides));
            }
            Op::iand => [s_and_b32, s_and_not1_b32, s_nor_b32],
            Op::ior => [s_or_b32, s_or_not1_b32, s_nand_b32],
            Op::ixor | Op::ine => [s_xor_b32, s_xnor_b32, s_xor_b32],
            Op::ieq => [s_xnor_b32, s_xor_b32, s_xnor_b32],
            _ => return None,
        };
        Some(match (self.condition(args[0]), self.condition(args[1])) {
            ((a, false), (b, false)) => self.mask_op(direct, &[a, b]),
            ((a, true), (b, true)) => self.mask_op(both_inverted, &[a, b]),
            ((a, false), (b, true)) | ((b, true), (a, false)) => self.mask_op(one_inverted, &[a, b]),
        })
    }

    /// A lane mask, and whether the boolean is its opposite.
    pub fn condition(&self, value: Value) -> (Operand, bool) {
        match self.args(value) {
            &[inner] if self.op(value) == Op::inot => (self.get(inner), true),
            _ => (self.get(value), false),
        }
    }

    pub fn active_lanes_where(&mut self, condition: Value) -> Operand {
        match self.condition(condition) {
            (Operand::Const(Bits(1..)), false) => self.mask_op(s_mov_b32, &[Operand::EXEC]),
            (mask, is_inverted) => {
                self.mask_op(if is_inverted { s_and_not1_b32 } else { s_and_b32 }, &[Operand::EXEC, mask])
            }
        }
    }

    /// Puts a uniform boolean in SCC, and tells whether that holds its opposite instead.
    pub fn test(&mut self, value: Value) -> bool {
        let op = self.op(value);
        let args = self.args(value);
        if op == Op::inot {
            return !self.test(args[0]);
        }
        if self.recent.scc == Some(value) {
            return false;
        }
        match args.first().and_then(|&arg| scalar_comparison(op, self.bits(arg))) {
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
        let mut sides: [Input; 2] = match self.op(value) {
            Op::bcsel if bits == 32 && !is_scalar => [1, 2].map(|index| self.signed_input(args[index])),
            Op::bcsel => [1, 2].map(|index| self.get(args[index]).into()),
            op => [
                Operand::Const(Bits(if op == Op::b2f { float_bits(1.0, bits) } else { 1 })).into(),
                Operand::ZERO.into(),
            ],
        };
        let (mask, is_inverted) = if is_scalar { (Operand::Off, self.test(args[0])) } else { self.condition(args[0]) };
        if is_inverted {
            sides.reverse();
        }
        let word = |index: u8| {
            let [then, otherwise] = sides.map(|side| Input { operand: side.operand.word(index), ..side });
            match is_scalar {
                _ if bits == 64 && then.operand == otherwise.operand => then.operand,
                true => self.salu(s_cselect_b32, &[then.operand, otherwise.operand]),
                false => self.valu(v_cndmask_b32, [otherwise, then, mask.into()]),
            }
        };
        let words = (0..bits.div_ceil(32)).map(word).collect::<Words>();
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

/// The opcode, and its opposite.
fn vector_comparison(op: Op, bits: u8) -> Option<[Opcode; 2]> {
    let (widths, is_opposite) = match op {
        Op::flt => {
            ([[v_cmp_lt_f16, v_cmp_nlt_f16], [v_cmp_lt_f32, v_cmp_nlt_f32], [v_cmp_lt_f64, v_cmp_nlt_f64]], false)
        }
        Op::fge => {
            ([[v_cmp_ge_f16, v_cmp_nge_f16], [v_cmp_ge_f32, v_cmp_nge_f32], [v_cmp_ge_f64, v_cmp_nge_f64]], false)
        }
        Op::feq | Op::fneu => (
            [[v_cmp_eq_f16, v_cmp_neq_f16], [v_cmp_eq_f32, v_cmp_neq_f32], [v_cmp_eq_f64, v_cmp_neq_f64]],
            op == Op::fneu,
        ),
        Op::ieq | Op::ine => {
            ([[v_cmp_eq_u16, v_cmp_ne_u16], [v_cmp_eq_u32, v_cmp_ne_u32], [v_cmp_eq_u64, v_cmp_ne_u64]], op == Op::ine)
        }
        Op::ilt | Op::ige => {
            ([[v_cmp_lt_i16, v_cmp_ge_i16], [v_cmp_lt_i32, v_cmp_ge_i32], [v_cmp_lt_i64, v_cmp_ge_i64]], op == Op::ige)
        }
        Op::ult | Op::uge => {
            ([[v_cmp_lt_u16, v_cmp_ge_u16], [v_cmp_lt_u32, v_cmp_ge_u32], [v_cmp_lt_u64, v_cmp_ge_u64]], op == Op::uge)
        }
        _ => return None,
    };
    let [plain, opposite] = super::float::by_width(bits, &widths)?;
    Some(if is_opposite { [opposite, plain] } else { [plain, opposite] })
}
