//! Integer and bitwise operations. Widths come from the operands' types, so one arm serves every width.

use amd::isa::{Opcode, Opcode::*};

use super::bits::{self, sign_extend, truncate};
use super::{Operand, Operands, Value};

pub fn arithmetic(opcode: Opcode, operands: &Operands) -> Option<Value> {
    (unsigned(opcode, operands.map(Operand::unsigned)).map(Value::Unsigned))
        .or_else(|| signed(opcode, operands.map(Operand::signed)).map(Value::Signed))
}

/// An absent third source is zero, so additions share their arms with the forms that take a carry or an addend.
fn unsigned(opcode: Opcode, [a, b, c, _]: [i128; 4]) -> Option<i128> {
    let product_24 = || (a & 0xff_ffff) * (b & 0xff_ffff);
    Some(match opcode {
        v_add_nc_u32 | v_add_nc_u16 | v_add_co_u32 | v_add_co_ci_u32 | v_add3_u32 => a + b + c,
        v_sub_nc_u32 | v_sub_nc_u16 | v_sub_co_u32 | v_sub_co_ci_u32 => a - b - c,
        v_subrev_nc_u32 | v_subrev_co_u32 | v_subrev_co_ci_u32 => b - a - c,
        v_mul_lo_u32 | v_mul_lo_u16 | v_mad_u16 | v_mad_u32_u16 | v_mad_u64_u32 => a * b + c,
        v_mul_hi_u32 => (a * b) >> 32,
        v_mul_u32_u24 | v_mad_u32_u24 => product_24() + c,
        v_mul_hi_u32_u24 => product_24() >> 32,
        v_min_u32 | v_min_u16 => a.min(b),
        v_max_u32 | v_max_u16 => a.max(b),
        v_min3_u32 | v_min3_u16 => a.min(b).min(c),
        v_max3_u32 | v_max3_u16 => a.max(b).max(c),
        v_med3_u32 | v_med3_u16 => c.clamp(a.min(b), a.max(b)),
        v_minmax_u32 => a.min(b).max(c),
        v_maxmin_u32 => a.max(b).min(c),
        v_sad_u32 => (a - b).abs() + c,
        v_sad_u8 => {
            let difference = |shift: u32| ((a >> shift & 0xff) - (b >> shift & 0xff)).abs();
            difference(0) + difference(8) + difference(16) + difference(24) + c
        }
        v_cvt_pk_u16_u32 => a.min(0xffff) | b.min(0xffff) << 16,
        _ => return None,
    })
}

fn signed(opcode: Opcode, [a, b, c, _]: [i128; 4]) -> Option<i128> {
    let product_24 = || i128::from(sign_extend(a as u64, 24) * sign_extend(b as u64, 24));
    let to_i16 = |value: i128| value.clamp(i16::MIN.into(), i16::MAX.into());
    Some(match opcode {
        v_add_nc_i32 | v_add_nc_i16 => a + b,
        v_sub_nc_i32 | v_sub_nc_i16 => a - b,
        v_mad_i16 | v_mad_i32_i16 | v_mad_i64_i32 => a * b + c,
        v_mul_hi_i32 => (a * b) >> 32,
        v_mul_i32_i24 | v_mad_i32_i24 => product_24() + c,
        v_mul_hi_i32_i24 => product_24() >> 32,
        v_min_i32 | v_min_i16 => a.min(b),
        v_max_i32 | v_max_i16 => a.max(b),
        v_min3_i32 | v_min3_i16 => a.min(b).min(c),
        v_max3_i32 | v_max3_i16 => a.max(b).max(c),
        v_med3_i32 | v_med3_i16 => c.clamp(a.min(b), a.max(b)),
        v_minmax_i32 => a.min(b).max(c),
        v_maxmin_i32 => a.max(b).min(c),
        v_cvt_i32_i16 => a,
        v_cvt_pk_i16_i32 => to_i16(a) & 0xffff | to_i16(b) << 16,
        _ => return None,
    })
}

pub fn bitwise(opcode: Opcode, operands: &Operands, lane: usize) -> Option<u64> {
    let [a, b, c, _] = operands.map(|operand| operand.bits);
    let shift = a % u64::from(bits::width(operands[1].ty));
    let lanes_below = (1u64 << lane) - 1;
    Some(match opcode {
        v_mov_b32 | v_mov_b16 | v_cvt_u32_u16 => a,
        v_cndmask_b32 | v_cndmask_b16 if c != 0 => b,
        v_cndmask_b32 | v_cndmask_b16 => a,
        v_not_b32 | v_not_b16 => !a,
        v_and_b32 | v_and_b16 | v_and_or_b32 => a & b | c,
        v_or_b32 | v_or_b16 | v_or3_b32 => a | b | c,
        v_xor_b32 | v_xor_b16 | v_xor3_b32 => a ^ b ^ c,
        v_xnor_b32 => !(a ^ b),
        v_xad_u32 => (a ^ b) + c,
        v_lshlrev_b16 | v_lshlrev_b32 | v_lshlrev_b64 => b << shift,
        v_lshrrev_b16 | v_lshrrev_b32 | v_lshrrev_b64 => b >> shift,
        v_ashrrev_i16 | v_ashrrev_i32 | v_ashrrev_i64 => (operands[1].signed() >> shift) as u64,
        v_lshl_add_u32 => (a << (b % 32)) + c,
        v_lshl_or_b32 => a << (b % 32) | c,
        v_add_lshl_u32 => (a + b) << (c % 32),
        v_bfe_u32 => truncate(a >> (b % 32), c as u32 % 32),
        v_bfe_i32 => sign_extend((operands[0].signed() >> (b % 32)) as u64, c as u32 % 32) as u64,
        v_bfi_b32 => a & b | !a & c,
        v_bfm_b32 => ((1 << (a % 32)) - 1) << (b % 32),
        v_alignbit_b32 => (a << 32 | b) >> (c % 32),
        v_alignbyte_b32 => (a << 32 | b) >> (c % 4 * 8),
        v_perm_b32 => u64::from_le_bytes(c.to_le_bytes().map(|selector| permuted_byte(a << 32 | b, selector))),
        v_pack_b32_f16 => bits::pack(a, b),
        v_bfrev_b32 => a.reverse_bits() >> 32,
        v_bcnt_u32_b32 => u64::from(a.count_ones()) + b,
        v_mbcnt_lo_u32_b32 => u64::from((a & lanes_below).count_ones()) + b,
        v_mbcnt_hi_u32_b32 => u64::from((a & lanes_below >> 32).count_ones()) + b,
        v_ctz_i32_b32 => bits::trailing_zeros(a),
        v_clz_i32_u32 => bits::leading_zeros(a, 32),
        v_cls_i32 => bits::leading_sign_bits(a, 32),
        _ => return None,
    })
}

/// Selectors name a byte, then the sign of each 16 bits, then the constants 0 and 0xff.
fn permuted_byte(bytes: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => sign_extend(bytes >> (16 * (selector - 8) + 15), 1) as u8,
        12 => 0,
        _ => 0xff,
    }
}
