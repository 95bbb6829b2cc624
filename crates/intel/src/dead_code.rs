//! Removes the instructions whose results nothing reads. Selection leaves many: a value is always made, even if its
//! users all go round it.

use intel_isa::Format;

use crate::mir::{Code, Effect, Inst, Op, Operand};

pub fn remove_dead_code(code: &mut Code) {
    let mut reads = code.read_counts();
    let mut is_dead = vec![false; code.insts.len()];
    for (inst, is_dead) in code.insts.iter_mut().zip(&mut is_dead).rev() {
        if inst.destination.vreg().is_none_or(|vreg| reads[vreg] > 0) {
            continue;
        }
        if inst.writes_flag() {
            drop_result(inst);
        } else if !matches!(inst.op, Op::Send(send) if send.effect == Effect::Writes) {
            *is_dead = true;
            for vreg in inst.read_vregs() {
                reads[vreg] -= 1;
            }
        }
    }
    let mut is_dead = is_dead.into_iter();
    code.insts.retain(|_| is_dead.next() == Some(false));
}

/// A three-source instruction must write a register.
fn drop_result(inst: &mut Inst) {
    if inst.alu().is_some_and(|opcode| opcode.info().format != Format::Ternary) {
        inst.destination = Operand::NULL.typed(inst.destination.ty);
    }
}
