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
    let exchanged = |half: &Instruction| {
        let opcode = half.opcode.info().swapped.or((half.opcode == Opcode::v_fmaak_f32).then_some(half.opcode));
        let mut other = Instruction::new(opcode.filter(|_| half.srcs[0].is_vgpr())?, &half.defs, &half.srcs);
        other.srcs.swap(0, 1);
        Some(other.with(half.modifiers))
    };
    Instruction::pair(first, second)
        .or_else(|| Instruction::pair(first, &exchanged(second)?))
        .or_else(|| Instruction::pair(&exchanged(first)?, second))
}
