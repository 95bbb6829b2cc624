//! Counts the live SGPRs of the finished code. Allocation's own count includes saves of exec that were dropped since.

use ir::SideTable;

use super::{Line, RegSet};
use crate::isa::Opcode;
use crate::mir::BlockId;

pub fn count_live_sgprs(lines: &mut [Line]) {
    let mut live_at_label = SideTable::<BlockId, RegSet>::default();
    // What a loop's head needs is known only once the loop has been passed, so there is another round.
    while sweep_backwards(lines, &mut live_at_label) {}
}

/// Tells whether a branch has seen too little of what its target needs.
fn sweep_backwards(lines: &mut [Line], live_at_label: &mut SideTable<BlockId, RegSet>) -> bool {
    let mut is_consulted = SideTable::<BlockId, bool>::default();
    let mut live = RegSet::default();
    let mut is_stale = false;
    for line in lines.iter_mut().rev() {
        if matches!(line.instruction.opcode, Opcode::s_branch | Opcode::s_endpgm) {
            live = RegSet::default();
        }
        if let Some(target) = line.target {
            live |= live_at_label[target];
            is_consulted[target] = true;
        }
        line.live[0] = live.len() as u16;
        live = (live.without(line.writes) | line.reads) & (RegSet::SGPRS | RegSet::VCC);
        if let Some(label) = line.label {
            is_stale |= is_consulted[label] && live_at_label[label] != live;
            live_at_label[label] = live;
        }
    }
    is_stale
}
