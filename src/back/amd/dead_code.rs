//! Removes the machine instructions whose results selection did not need after all.

use super::isa::{Flags, Format, Reg};
use super::mir::{Code, Inst, Operand, Unit};
use crate::ir::SideTable;

pub fn use_counts(code: &Code) -> SideTable<Unit, u32> {
    let mut uses = SideTable::with_len(code.temps.units.len());
    code.insts().flat_map(Inst::read_units).for_each(|unit| uses[unit] += 1);
    uses
}

pub fn remove_dead_code(code: &mut Code) {
    let mut uses = use_counts(code);
    let mut is_live = Vec::new();
    for &block in code.layout.iter().rev() {
        let insts = &mut code.blocks[block].insts;
        // SCC is never live from one block to another.
        let mut needs_scc = false;
        for inst in insts.iter().rev() {
            let sets_scc = inst.opcode.has(Flags::WRITES_SCC);
            let is_needed =
                has_effect(inst) || (sets_scc && needs_scc) || inst.written_units().any(|unit| uses[unit] > 0);
            if is_needed {
                needs_scc = inst.opcode.has(Flags::READS_SCC) || (needs_scc && !sets_scc);
            } else {
                inst.read_units().for_each(|unit| uses[unit] -= 1);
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
