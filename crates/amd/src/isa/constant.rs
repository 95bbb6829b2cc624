//! Inline constants and literals.
//!
//! A constant is the bits the operation sees, zero-extended from the operand's width. The same source code
//! stands for different bits at different types: 242 is 1.0 as a half, a float or a double.

use ir::push_decimal;

use super::Type;

/// The source code which says that a literal dword follows the instruction.
pub(super) const LITERAL: u16 = 255;

// The source codes of inline constants: 0 to 64, then -1 to -16, then the floats.
const ZERO: u16 = 128;
const SIXTY_FOUR: u16 = 192;
const MINUS_SIXTEEN: u16 = 208;
const FIRST_FLOAT: u16 = 240;

struct InlineFloat {
    half: u16,
    single: u32,
    double: u64,
}

/// 1 / 2π.
const INVERSE_TAU: InlineFloat = InlineFloat { half: 0x3118, single: 0x3e22_f983, double: 0x3fc4_5f30_6dc9_c882 };

/// ±0.5, ±1, ±2, ±4 and 1 / 2π, in the order of their codes.
const FLOATS: [InlineFloat; 9] = [
    InlineFloat { half: 0x3800, single: 0x3f00_0000, double: 0x3fe0 << 48 },
    InlineFloat { half: 0xb800, single: 0xbf00_0000, double: 0xbfe0 << 48 },
    InlineFloat { half: 0x3c00, single: 0x3f80_0000, double: 0x3ff0 << 48 },
    InlineFloat { half: 0xbc00, single: 0xbf80_0000, double: 0xbff0 << 48 },
    InlineFloat { half: 0x4000, single: 0x4000_0000, double: 0x4000 << 48 },
    InlineFloat { half: 0xc000, single: 0xc000_0000, double: 0xc000 << 48 },
    InlineFloat { half: 0x4400, single: 0x4080_0000, double: 0x4010 << 48 },
    InlineFloat { half: 0xc400, single: 0xc080_0000, double: 0xc010 << 48 },
    INVERSE_TAU,
];

impl InlineFloat {
    fn bits(&self, ty: Type) -> u64 {
        match ty {
            Type::F16 | Type::PkF16 => self.half.into(),
            Type::B64 | Type::F64 => self.double,
            _ => self.single.into(),
        }
    }
}

/// Whether a constant fits in the source field, costing neither a dword nor the constant bus.
pub fn is_inline_constant(bits: u64, ty: Type) -> bool {
    inline_code(bits, ty).is_some()
}

/// Whether a literal dword can stand for a constant. That of a double is its high half. Whether that of a 64-bit
/// integer is sign-extended depends on the opcode, so only values on which both readings agree are accepted.
pub fn is_literal(bits: u64, ty: Type) -> bool {
    literal_value(literal_dword(bits, ty), ty) == bits && (ty != Type::B64 || bits >> 31 == 0)
}

pub(super) fn inline_code(bits: u64, ty: Type) -> Option<u16> {
    if bits != truncate(bits, ty) {
        return None;
    }
    match sign_extend(bits, ty) {
        value @ 0..=64 => Some(ZERO + value as u16),
        value @ -16..0 => Some(SIXTY_FOUR + value.unsigned_abs() as u16),
        _ => float_index(bits, ty).map(|index| FIRST_FLOAT + index as u16),
    }
}

/// The place of a float in [`FLOATS`]. The exponent and the sign tell where to look.
fn float_index(bits: u64, ty: Type) -> Option<usize> {
    let [one_half, minus_one_half, one] = [0, 1, 2].map(|index| FLOATS[index].bits(ty));
    let sign = one_half ^ minus_one_half;
    let doublings = (bits & !sign).wrapping_sub(one_half) >> (one - one_half).trailing_zeros();
    let index = if doublings < 4 { 2 * doublings as usize + usize::from(bits & sign != 0) } else { FLOATS.len() - 1 };
    (FLOATS[index].bits(ty) == bits).then_some(index)
}

pub(super) fn inline_value(code: u16, ty: Type) -> Option<u64> {
    let bits = match code {
        ZERO..=SIXTY_FOUR => u64::from(code - ZERO),
        ..=MINUS_SIXTEEN => u64::from(code.checked_sub(SIXTY_FOUR)?).wrapping_neg(),
        _ => FLOATS.get(usize::from(code.checked_sub(FIRST_FLOAT)?))?.bits(ty),
    };
    Some(truncate(bits, ty))
}

/// An inline constant as the assembler spells it.
pub(super) fn push_inline(out: &mut String, code: u16, ty: Type) {
    const POWERS_OF_TWO: [&str; 8] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"];
    match code.checked_sub(FIRST_FLOAT).map(|index| POWERS_OF_TWO.get(usize::from(index))) {
        Some(Some(text)) => out.push_str(text),
        Some(None) if ty.is_64_bit() => out.push_str("0.15915494309189532"),
        Some(None) => out.push_str("0.15915494"),
        None if code <= SIXTY_FOUR => push_decimal(out, (code - ZERO).into()),
        None => {
            out.push('-');
            push_decimal(out, (code - SIXTY_FOUR).into());
        }
    }
}

pub(super) fn literal_dword(bits: u64, ty: Type) -> u32 {
    if ty == Type::F64 { (bits >> 32) as u32 } else { bits as u32 }
}

pub(super) fn literal_value(dword: u32, ty: Type) -> u64 {
    if ty == Type::F64 { u64::from(dword) << 32 } else { truncate(dword.into(), ty) }
}

fn unused_bits(ty: Type) -> u32 {
    match ty {
        Type::B16 | Type::F16 => 48,
        Type::B64 | Type::F64 => 0,
        _ => 32,
    }
}

fn truncate(bits: u64, ty: Type) -> u64 {
    bits & (u64::MAX >> unused_bits(ty))
}

fn sign_extend(bits: u64, ty: Type) -> i64 {
    ((bits << unused_bits(ty)) as i64) >> unused_bits(ty)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_is_inline_only_if_some_code_gives_just_its_bits() {
        for ty in [Type::F16, Type::PkF16, Type::B32, Type::F32, Type::B64, Type::F64] {
            let code_giving = |bits| (ZERO..LITERAL).find(|&code| inline_value(code, ty) == Some(bits));
            for float in &FLOATS {
                let bits = truncate(float.bits(ty), ty);
                let with_a_bit_flipped = (0..64 - unused_bits(ty)).map(|place| bits ^ 1 << place);
                for bits in with_a_bit_flipped.chain([bits]) {
                    assert_eq!(inline_code(bits, ty), code_giving(bits), "{bits:#x} as {ty:?}");
                }
            }
        }
    }
}
