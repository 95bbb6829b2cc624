//! `v_cmp_*` and `v_cmpx_*`.

use std::cmp::Ordering::{Equal, Greater, Less};

use amd::isa::{Flags, Opcode, Relation, Type};

use super::{Operand, Operands, bits, float};

/// `None` if the opcode is no comparison.
pub fn evaluate(opcode: Opcode, &[a, b, ..]: &Operands) -> Option<bool> {
    let relation = opcode.info().relation?;
    let ordering = if a.ty.is_float() {
        a.float().partial_cmp(&b.float())
    } else if opcode.has(Flags::SIGNED) {
        Some(a.signed().cmp(&b.signed()))
    } else {
        Some(a.unsigned().cmp(&b.unsigned()))
    };
    let less = ordering == Some(Less);
    let equal = ordering == Some(Equal);
    let greater = ordering == Some(Greater);
    Some(match relation {
        Relation::Lt => less,
        Relation::Eq => equal,
        Relation::Le => less || equal,
        Relation::Gt => greater,
        Relation::Lg => less || greater,
        Relation::Ge => greater || equal,
        Relation::Ordered => ordering.is_some(),
        Relation::Unordered => ordering.is_none(),
        Relation::Nge => !(greater || equal),
        Relation::Nlg => !(less || greater),
        Relation::Ngt => !greater,
        Relation::Nle => !(less || equal),
        Relation::Neq => !equal,
        Relation::Nlt => !less,
        Relation::Class => b.bits >> class(a) & 1 != 0,
    })
}

/// Signalling NaN, quiet NaN, then the eight classes from −∞ to +∞.
fn class(operand: Operand) -> u32 {
    let value = operand.float();
    if value.is_nan() {
        let quiet_bit = match operand.ty {
            Type::F16 => 9,
            Type::F32 => 22,
            _ => 51,
        };
        return bits::truncate(operand.bits >> quiet_bit, 1) as u32;
    }
    // Zero, then denormal, normal and infinite.
    let thresholds = [f64::from_bits(1), float::min_normal(operand.ty), f64::INFINITY];
    let from_zero = thresholds.iter().filter(|&&threshold| value.abs() >= threshold).count() as u32;
    if value.is_sign_negative() { 5 - from_zero } else { 6 + from_zero }
}
