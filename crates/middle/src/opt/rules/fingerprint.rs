//! A summary of an instruction's operands in one word, as in a Bloom filter. A rule can match only if the instruction
//! has every bit of its pattern, which spares the matcher nearly all rules.

use ir::{Function, Op, Value};

use super::Pattern;

pub type Fingerprint = u64;

/// A constant that may be zero, and one that may be one, of either sign.
const ZERO: Fingerprint = 1 << 61;
const ONE: Fingerprint = 1 << 62;
/// Two operands are the same value.
const TWINS: Fingerprint = 1 << 63;
const CONSTANT: Fingerprint = 1 << 60;
/// Every instruction has this.
const ANY: Fingerprint = 1;
/// All other ops share this many bits, between `ANY` and `CONSTANT`.
const OP_BITS: u8 = 59;

const fn of_op(op: Op) -> Fingerprint {
    if matches!(op, Op::load_const) { CONSTANT } else { 2 << (op as u8 % OP_BITS) }
}

/// One of a pattern's bits. Most operands are results of the same few ops, so a bit of another kind is preferred.
pub const fn key(pattern: Fingerprint) -> Fingerprint {
    1 << (pattern | ANY).ilog2()
}

/// Patterns name only ALU ops. A constant is taken for anything until [`narrowed`] has looked at it.
static OF_OPS: [Fingerprint; Op::ALL.len()] = {
    let mut table = [0; Op::ALL.len()];
    let mut index = 0;
    while index < Op::ALU_COUNT {
        table[index] = of_op(Op::ALL[index]);
        index += 1;
    }
    table[Op::load_const as usize] = CONSTANT | ZERO | ONE;
    table
};

pub const fn of_patterns(operands: &[Pattern]) -> Fingerprint {
    let mut bits = 0;
    let mut slots = 0u8;
    let mut index = 0;
    while index < operands.len() {
        bits |= match operands[index] {
            Pattern::Any(slot) if slots >> slot & 1 != 0 => TWINS,
            Pattern::Any(slot) => {
                slots |= 1 << slot;
                0
            }
            Pattern::Op(op, _) => of_op(op),
            Pattern::Float(0.0) | Pattern::Int(0) => ZERO,
            Pattern::Float(1.0 | -1.0) | Pattern::Int(1 | -1) => ONE,
            Pattern::Constant(_) | Pattern::Float(_) | Pattern::Int(_) => of_op(Op::load_const),
        };
        index += 1;
    }
    bits
}

/// Of the operands' operands, all together. It tells apart the rules that look two instructions deep.
pub const fn beneath_patterns(operands: &[Pattern]) -> Fingerprint {
    let mut bits = 0;
    let mut index = 0;
    while index < operands.len() {
        if let Pattern::Op(_, inner) = operands[index] {
            bits |= of_patterns(inner);
        }
        index += 1;
    }
    bits
}

pub fn beneath_operands(function: &Function, value: Value) -> Fingerprint {
    function.args(value).iter().fold(0, |bits, &operand| bits | of_operands(function, operand))
}

/// It has no branches that depend on the operands, since every instruction comes here in every round.
#[inline(always)]
pub fn of_operands(function: &Function, value: Value) -> Fingerprint {
    let Some([a, b, c]) = function[value].slots() else { return Fingerprint::MAX };
    let has_twins = (a == b) | ((c != Value::NONE) & ((a == c) | (b == c)));
    let of_operand = |operand: Value| OF_OPS[function[operand].op as usize];
    ANY | (TWINS * Fingerprint::from(has_twins)) | of_operand(a) | of_operand(b) | of_operand(c)
}

/// What [`of_operands`] gave, less the values that no constant among them has.
#[inline]
pub fn narrowed(function: &Function, value: Value, operands: Fingerprint) -> Fingerprint {
    if operands & CONSTANT == 0 {
        return operands;
    }
    let mut bits = operands & !(ZERO | ONE);
    for &operand in function.args(value) {
        let inst = &function[operand];
        if inst.op == Op::load_const {
            bits |= match function.scalar_constant(operand) {
                _ if inst.shape.bits != 32 => ZERO | ONE,
                // As an integer or as a float.
                Some(0 | 0x8000_0000) => ZERO,
                Some(1 | 0xffff_ffff | 0x3f80_0000 | 0xbf80_0000) => ONE,
                Some(_) => 0,
                None => ZERO | ONE,
            };
        }
    }
    bits
}
