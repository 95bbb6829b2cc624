//! Joins two VALU instructions so that they issue in one cycle.

use crate::isa::{Instruction, Omod, Opcode};

/// A quick test that most instructions without a dual-issue form fail.
pub fn is_candidate(Instruction { opcode, modifiers, srcs, .. }: &Instruction) -> bool {
    opcode.info().dual_code.is_some()
        && modifiers.neg | modifiers.abs == 0
        && !modifiers.clamp
        && modifiers.omod == Omod::None
        && modifiers.dpp.is_none()
        && (srcs.len() == 1 || srcs[1].is_vgpr() || *opcode == Opcode::v_fmamk_f32)
}

/// Exchanging a half's sources can avoid a bank conflict.
pub fn join(first: &Instruction, second: &Instruction) -> Option<Instruction> {
    Instruction::pair(first, second)
        .or_else(|| Instruction::pair(first, &with_sources_swapped(second)?))
        .or_else(|| Instruction::pair(&with_sources_swapped(first)?, second))
}

fn with_sources_swapped(half: &Instruction) -> Option<Instruction> {
    // The second source must be a VGPR.
    if !half.srcs[0].is_vgpr() {
        return None;
    }
    let opcode = match half.opcode {
        Opcode::v_fmaak_f32 => half.opcode,
        opcode => opcode.info().swapped?,
    };
    let mut swapped = Instruction::new(opcode, &half.defs, &half.srcs).with(half.modifiers);
    swapped.srcs.swap(0, 1);
    Some(swapped)
}
