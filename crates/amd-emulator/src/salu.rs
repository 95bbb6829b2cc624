//! The scalar ALU.

use amd::isa::{Flags, Format, Instruction, Opcode, Opcode::*, Reg};

use super::alu::bits::{self, sign_extend};
use super::wave::whole_quads;
use super::{Fault, Wave};

/// Sources zero-extended from their width, which for the first is `width` bits.
#[derive(Clone, Copy)]
struct Operands {
    a: u64,
    b: u64,
    width: u32,
    scc: bool,
}

pub(super) fn execute(instruction: &Instruction, wave: &mut Wave) -> Result<(), Fault> {
    let opcode = instruction.opcode;
    let operands = operands(instruction, wave);
    let Some(&def) = instruction.defs.first() else {
        wave.scc = compare(opcode, operands).ok_or(Fault::Unsupported)?;
        return Ok(());
    };
    let dwords = instruction.def_dwords(0, wave.size);
    let (result, scc) = match arithmetic(opcode, operands) {
        Some(result_and_scc) => result_and_scc,
        None => {
            let result = bitwise(opcode, operands).ok_or(Fault::Unsupported)?;
            let result = bits::truncate(result, 32 * u32::from(dwords));
            (result, result != 0)
        }
    };
    if opcode.has(Flags::WRITES_EXEC) {
        wave.write(Reg::EXEC, dwords, 0, result);
        let old_exec = operands.b;
        wave.write(def, dwords, 0, if opcode == s_and_not1_wrexec_b32 { result } else { old_exec });
    } else {
        wave.write(def, dwords, 0, result);
    }
    if opcode.has(Flags::WRITES_SCC) {
        wave.scc = scc;
    }
    Ok(())
}

/// The immediate of SOPK, and exec for `s_*_saveexec_*`, take the place of the second source.
fn operands(instruction: &Instruction, wave: &Wave) -> Operands {
    let Instruction { opcode, srcs, modifiers, .. } = instruction;
    let src = |index| srcs.get(index).map_or(0, |&src| wave.read(src, instruction.src_dwords(index, wave.size), 0));
    let dwords = instruction.src_dwords(0, wave.size);
    let b = match opcode {
        s_cmpk_eq_u32 | s_cmpk_lg_u32 | s_cmpk_gt_u32 | s_cmpk_ge_u32 | s_cmpk_lt_u32 | s_cmpk_le_u32 => {
            modifiers.imm.into()
        }
        _ if opcode.format() == Format::Sopk => (modifiers.imm as i16 as u32).into(),
        _ if opcode.has(Flags::WRITES_EXEC) => wave.read(Reg::EXEC.into(), dwords, 0),
        _ => src(1),
    };
    Operands { a: src(0), b, width: 32 * u32::from(dwords), scc: wave.scc }
}

fn compare(opcode: Opcode, Operands { a, b, width, .. }: Operands) -> Option<bool> {
    let signed_a = a as i32;
    let signed_b = b as i32;
    Some(match opcode {
        s_cmp_eq_i32 | s_cmp_eq_u32 | s_cmp_eq_u64 | s_cmpk_eq_i32 | s_cmpk_eq_u32 => a == b,
        s_cmp_lg_i32 | s_cmp_lg_u32 | s_cmp_lg_u64 | s_cmpk_lg_i32 | s_cmpk_lg_u32 => a != b,
        s_cmp_gt_i32 | s_cmpk_gt_i32 => signed_a > signed_b,
        s_cmp_ge_i32 | s_cmpk_ge_i32 => signed_a >= signed_b,
        s_cmp_lt_i32 | s_cmpk_lt_i32 => signed_a < signed_b,
        s_cmp_le_i32 | s_cmpk_le_i32 => signed_a <= signed_b,
        s_cmp_gt_u32 | s_cmpk_gt_u32 => a > b,
        s_cmp_ge_u32 | s_cmpk_ge_u32 => a >= b,
        s_cmp_lt_u32 | s_cmpk_lt_u32 => a < b,
        s_cmp_le_u32 | s_cmpk_le_u32 => a <= b,
        s_bitcmp0_b32 | s_bitcmp0_b64 => a >> (b as u32 % width) & 1 == 0,
        s_bitcmp1_b32 | s_bitcmp1_b64 => a >> (b as u32 % width) & 1 == 1,
        _ => return None,
    })
}

/// Operations whose SCC is a carry, an overflow or which source won.
fn arithmetic(opcode: Opcode, Operands { a, b, scc, .. }: Operands) -> Option<(u64, bool)> {
    let signed_a = sign_extend(a, 32);
    let signed_b = sign_extend(b, 32);
    let carry = |result: u64| (result, result >> 32 != 0);
    let overflow = |result: i64| (result as u64, i32::try_from(result).is_err());
    let choose = |first_wins| (if first_wins { a } else { b }, first_wins);
    Some(match opcode {
        s_add_u32 => carry(a + b),
        s_addc_u32 => carry(a + b + u64::from(scc)),
        s_sub_u32 => carry(a.wrapping_sub(b)),
        s_subb_u32 => carry(a.wrapping_sub(b + u64::from(scc))),
        s_lshl1_add_u32 => carry((a << 1) + b),
        s_lshl2_add_u32 => carry((a << 2) + b),
        s_lshl3_add_u32 => carry((a << 3) + b),
        s_lshl4_add_u32 => carry((a << 4) + b),
        s_add_i32 | s_addk_i32 => overflow(signed_a + signed_b),
        s_sub_i32 => overflow(signed_a - signed_b),
        s_min_i32 => choose(signed_a < signed_b),
        s_min_u32 => choose(a < b),
        s_max_i32 => choose(signed_a >= signed_b),
        s_max_u32 => choose(a >= b),
        _ => return None,
    })
}

/// Operations whose SCC, if they have one, says that the result is not zero.
fn bitwise(opcode: Opcode, Operands { a, b, width, scc }: Operands) -> Option<u64> {
    let signed_a = sign_extend(a, width);
    let shift = b as u32 % width;
    let field_width = (b >> 16) as u32 & 0x7f;
    Some(match opcode {
        s_mov_b32 | s_mov_b64 => a,
        s_movk_i32 => b,
        s_cselect_b32 | s_cselect_b64 | s_cmov_b32 | s_cmov_b64 if scc => a,
        s_cselect_b32 | s_cselect_b64 | s_cmov_b32 | s_cmov_b64 => b,
        s_cmovk_i32 if scc => b,
        s_cmovk_i32 => a,
        s_not_b32 | s_not_b64 => !a,
        s_and_b32 | s_and_b64 | s_and_saveexec_b32 | s_and_saveexec_b64 => a & b,
        s_or_b32 | s_or_b64 | s_or_saveexec_b32 | s_or_saveexec_b64 => a | b,
        s_xor_b32 | s_xor_b64 | s_xor_saveexec_b32 | s_xor_saveexec_b64 => a ^ b,
        s_nand_b32 | s_nand_b64 => !(a & b),
        s_nor_b32 | s_nor_b64 => !(a | b),
        s_xnor_b32 | s_xnor_b64 => !(a ^ b),
        s_and_not0_saveexec_b32 | s_and_not0_saveexec_b64 => !a & b,
        s_or_not0_saveexec_b32 | s_or_not0_saveexec_b64 => !a | b,
        s_and_not1_b32 | s_and_not1_b64 | s_and_not1_saveexec_b32 | s_and_not1_saveexec_b64 => a & !b,
        s_and_not1_wrexec_b32 => a & !b,
        s_or_not1_b32 | s_or_not1_b64 | s_or_not1_saveexec_b32 | s_or_not1_saveexec_b64 => a | !b,
        s_lshl_b32 | s_lshl_b64 => a << shift,
        s_lshr_b32 | s_lshr_b64 => a >> shift,
        s_ashr_i32 | s_ashr_i64 => (signed_a >> shift) as u64,
        s_bfe_u32 | s_bfe_u64 => bits::truncate(a >> shift, field_width),
        s_bfe_i32 | s_bfe_i64 => sign_extend((signed_a >> shift) as u64, field_width) as u64,
        s_bfm_b32 => ((1 << (a % 32)) - 1) << (b % 32),
        s_bfm_b64 => ((1 << (a % 64)) - 1) << (b % 64),
        s_bitset0_b32 => b & !(1 << (a % 32)),
        s_bitset0_b64 => b & !(1 << (a % 64)),
        s_bitset1_b32 => b | 1 << (a % 32),
        s_bitset1_b64 => b | 1 << (a % 64),
        s_brev_b32 | s_brev_b64 => a.reverse_bits() >> (64 - width),
        s_bitreplicate_b64_b32 => (0..32).map(|bit| ((a >> bit & 1) * 3) << (2 * bit)).sum(),
        s_wqm_b32 | s_wqm_b64 => whole_quads(a),
        s_bcnt0_i32_b32 | s_bcnt0_i32_b64 => (width - a.count_ones()).into(),
        s_bcnt1_i32_b32 | s_bcnt1_i32_b64 => a.count_ones().into(),
        s_ctz_i32_b32 | s_ctz_i32_b64 => bits::trailing_zeros(a),
        s_clz_i32_u32 | s_clz_i32_u64 => bits::leading_zeros(a, width),
        s_cls_i32 | s_cls_i32_i64 => bits::leading_sign_bits(a, width),
        s_sext_i32_i8 => sign_extend(a, 8) as u64,
        s_sext_i32_i16 => sign_extend(a, 16) as u64,
        s_abs_i32 => signed_a.unsigned_abs(),
        s_absdiff_i32 => sign_extend(a.wrapping_sub(b), 32).unsigned_abs(),
        s_add_nc_u64 => a.wrapping_add(b),
        s_sub_nc_u64 => a.wrapping_sub(b),
        s_mul_i32 | s_mulk_i32 | s_mul_u64 => a.wrapping_mul(b),
        s_mul_hi_u32 => (a * b) >> 32,
        s_mul_hi_i32 => ((signed_a * sign_extend(b, 32)) >> 32) as u64,
        s_pack_ll_b32_b16 => bits::pack(a, b),
        s_pack_lh_b32_b16 => bits::pack(a, b >> 16),
        s_pack_hl_b32_b16 => bits::pack(a >> 16, b),
        s_pack_hh_b32_b16 => bits::pack(a >> 16, b >> 16),
        _ => return None,
    })
}
