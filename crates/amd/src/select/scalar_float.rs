//! Floats on the scalar unit, which leaves the vector unit and the VGPRs to what differs between lanes.

use ir::{Function, Op, Value};

use super::Selector;
use super::analysis::Analysis;
use crate::isa::Opcode::{self, *};
use crate::isa::{Type, is_inline_constant};
use crate::mir::{File, Operand};

/// For 32-bit operands and results.
fn scalar_opcode(op: Op) -> Option<Opcode> {
    Some(match op {
        Op::fadd => s_add_f32,
        Op::fsub => s_sub_f32,
        Op::fmul => s_mul_f32,
        Op::ffma => s_fmac_f32,
        Op::fmin => s_min_f32,
        Op::fmax => s_max_f32,
        Op::ffloor => s_floor_f32,
        Op::fceil => s_ceil_f32,
        Op::ftrunc => s_trunc_f32,
        Op::fround_even => s_rndne_f32,
        Op::i2f => s_cvt_f32_i32,
        Op::u2f => s_cvt_f32_u32,
        Op::f2i => s_cvt_i32_f32,
        Op::f2u => s_cvt_u32_f32,
        Op::frcp => v_s_rcp_f32,
        Op::frsq => v_s_rsq_f32,
        Op::fsqrt => v_s_sqrt_f32,
        Op::fexp2 => v_s_exp_f32,
        Op::flog2 => v_s_log_f32,
        Op::flt => s_cmp_lt_f32,
        Op::fge => s_cmp_ge_f32,
        Op::feq => s_cmp_eq_f32,
        Op::fneu => s_cmp_neq_f32,
        _ => return None,
    })
}

/// The opcode for an instruction, if it has a scalar form.
pub fn scalar_form(function: &Function, value: Value) -> Option<Opcode> {
    let opcode = scalar_opcode(function[value].op)?;
    let has_words = function.shape(function.args(value)[0]).bits == 32 && matches!(function.shape(value).bits, 1 | 32);
    Some(opcode).filter(|_| has_words)
}

/// Whether an instruction has a scalar form that takes no more instructions than the vector one. The scalar unit has
/// no sign modifiers, and its fused multiply-add overwrites the addend unless one operand is a constant.
pub fn costs_no_more(function: &Function, value: Value, known: &Analysis) -> bool {
    let Some(opcode) = scalar_form(function, value) else { return false };
    let args = function.args(value);
    let count = |wanted: Op| args.iter().filter(|&&arg| function[arg].op == wanted).count();
    match opcode {
        _ if opcode.format().is_valu() => true,
        _ if count(Op::fabs) > 0 => false,
        s_add_f32 => count(Op::fneg) < 2,
        _ if count(Op::fneg) > 0 => false,
        s_fmac_f32 => count(Op::load_const) > 0 || known[args[2]].uses == 1,
        _ => true,
    }
}

impl Selector<'_> {
    /// `None` unless the scalar unit has such an instruction.
    pub fn scalar_float(&mut self, value: Value) -> Option<Operand> {
        let opcode = scalar_form(self.function, value).filter(|&opcode| self.isa.has(opcode))?;
        let args = self.args(value);
        Some(match (opcode, args) {
            _ if opcode.format().is_valu() => self.float_instruction(value, opcode, args),
            (s_fmac_f32, &[a, b, c]) => self.scalar_fma(self.get(a), self.get(b), self.get(c)),
            (s_add_f32, &[a, negated] | &[negated, a]) if self.op(negated) == Op::fneg => {
                self.salu(s_sub_f32, &[self.get(a), self.get(self.args(negated)[0])])
            }
            (_, &[a, b]) => self.salu(opcode, &[self.get(a), self.get(b)]),
            _ => self.salu(opcode, &[self.get(args[0])]),
        })
    }

    fn scalar_fma(&mut self, a: Operand, b: Operand, c: Operand) -> Operand {
        let result = self.temp(File::Sgpr, 1);
        match (a, b, c) {
            (_, _, Operand::Const(_)) => {
                let factors = [a, b].map(|factor| self.without_literal(factor));
                self.push(s_fmaak_f32, &[result], &[factors[0], factors[1], c]);
            }
            (factor, constant @ Operand::Const(_), _) | (constant @ Operand::Const(_), factor, _) => {
                let factor = self.without_literal(factor);
                self.push(s_fmamk_f32, &[result], &[factor, constant, c]);
            }
            _ => {
                self.copy(result, c);
                self.push(s_fmac_f32, &[result], &[a, b, result]);
            }
        }
        result
    }

    fn without_literal(&mut self, operand: Operand) -> Operand {
        match operand {
            Operand::Const(bits) if is_inline_constant(bits.0, Type::F32) => operand,
            _ => self.in_sgprs(operand, 1),
        }
    }
}
