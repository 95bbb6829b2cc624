//! Floats that are computed once for the whole wave. Each instruction does what its twin does in one lane.

use amd::isa::{Instruction, Opcode, Opcode::*};

use super::{Fault, Wave, valu};

pub(super) fn vector_twin(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        s_add_f32 => v_add_f32,
        s_add_f16 => v_add_f16,
        s_mul_f16 => v_mul_f16,
        s_sub_f32 => v_sub_f32,
        s_mul_f32 => v_mul_f32,
        s_min_f32 => v_min_f32,
        s_max_f32 => v_max_f32,
        s_fmac_f32 | s_fmaak_f32 | s_fmamk_f32 => v_fma_f32,
        s_ceil_f32 => v_ceil_f32,
        s_floor_f32 => v_floor_f32,
        s_trunc_f32 => v_trunc_f32,
        s_rndne_f32 => v_rndne_f32,
        s_cvt_f32_i32 => v_cvt_f32_i32,
        s_cvt_f32_u32 => v_cvt_f32_u32,
        s_cvt_i32_f32 => v_cvt_i32_f32,
        s_cvt_u32_f32 => v_cvt_u32_f32,
        v_s_exp_f32 => v_exp_f32,
        v_s_log_f32 => v_log_f32,
        v_s_rcp_f32 => v_rcp_f32,
        v_s_rsq_f32 => v_rsq_f32,
        v_s_sqrt_f32 => v_sqrt_f32,
        // A comparison is known by its relation and its types.
        _ if opcode.format().is_salu() && opcode.info().relation.is_some() => opcode,
        _ => return None,
    })
}

pub(super) fn execute(instruction: &Instruction, twin: Opcode, wave: &mut Wave) -> Result<(), Fault> {
    if let Some(vgpr) = instruction.srcs.iter().filter_map(|src| src.reg()).find(|reg| reg.is_vgpr()) {
        return Err(Fault::BadRegister(vgpr));
    }
    let result = valu::in_one_lane(&Instruction { opcode: twin, ..instruction.clone() }, wave)?;
    match instruction.defs.first() {
        Some(&def) => wave.set(def, 0, result as u32),
        None => wave.scc = result != 0,
    }
    Ok(())
}
