//! `v_cmp_*` and `v_cmpx_*`, whose opcode numbers are truth tables.

use std::cmp::Ordering;

use amd::isa::{Opcode, Type};

use super::{Operand, Operands, bits, float};

/// From the lowest, the bits of the number say whether less, equal, greater and unordered pass. Integers cannot be
/// unordered, and use that bit to mean unsigned.
pub fn evaluate(opcode: Opcode, &[a, b, ..]: &Operands) -> bool {
    let code = opcode.info().code;
    let ordering = match (a.ty.is_float(), b.ty.is_float()) {
        (true, false) => return b.bits >> class(a) & 1 != 0,
        (true, true) => a.float().partial_cmp(&b.float()),
        _ if code & 8 != 0 => Some(a.unsigned().cmp(&b.unsigned())),
        _ => Some(a.signed().cmp(&b.signed())),
    };
    let bit = match ordering {
        Some(Ordering::Less) => 1,
        Some(Ordering::Equal) => 2,
        Some(Ordering::Greater) => 4,
        None => 8,
    };
    code & bit != 0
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
    let thresholds = [f64::from_bits(1), float::min_normal(operand.ty), f64::INFINITY];
    let from_zero = thresholds.iter().filter(|&&threshold| value.abs() >= threshold).count() as u32;
    if value.is_sign_negative() { 5 - from_zero } else { 6 + from_zero }
}
