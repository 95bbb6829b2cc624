//! Removes the machine instructions whose results nothing reads. Selection leaves many, since it emits each value
//! before it knows whether the user will absorb it. Leaves [`Code::uses`] up to date.

use machine::regalloc::Instruction;

use crate::isa::{Flags, Format, Reg};
use crate::mir::{Code, Inst, Operand};

pub fn remove_dead_code(code: &mut Code) {
    code.count_uses();
    let inst_count = code.inst_count();
    let uses = &mut code.uses;
    // One flag for each instruction of a block, the first on top.
    let mut is_live = Vec::with_capacity(inst_count);
    for &block in code.layout.iter().rev() {
        let insts = &mut code.blocks[block].insts;
        // SCC is never live from one block to another.
        let mut needs_scc = false;
        for inst in insts.iter().rev() {
            let sets_scc = inst.opcode.has(Flags::WRITES_SCC);
            let mut is_read = false;
            inst.for_each_written(|unit| is_read |= uses[unit] > 0);
            let is_needed = is_read || (sets_scc && needs_scc) || has_effect(inst);
            if is_needed {
                needs_scc = inst.opcode.has(Flags::READS_SCC) || (needs_scc && !sets_scc);
            } else {
                inst.for_each_read(|unit| uses[unit] -= 1);
            }
            is_live.push(is_needed);
        }
        insts.retain(|_| is_live.pop() == Some(true));
    }
}

fn has_effect(inst: &Inst) -> bool {
    let info = inst.opcode.info();
    let writes_state = inst.defs.iter().any(|def| matches!(def, Operand::Fixed(reg) if *reg != Reg::NULL));
    writes_state
        || info.flags.contains(Flags::WRITES_EXEC)
        || info.atomic.is_some()
        || (info.defs.is_empty() && info.format != Format::Sopc)
}
