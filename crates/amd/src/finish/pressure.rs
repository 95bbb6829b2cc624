//! Counts the live SGPRs of the finished code. Allocation's own count includes saves of exec that were dropped since.

use ir::SideTable;

use super::{Line, RegSet};
use crate::isa::Flags;
use crate::mir::BlockId;

pub fn count_live_sgprs(lines: &mut [Line]) {
    let mut live_at_label = SideTable::<BlockId, RegSet>::default();
    // What a loop's head needs is known only once the loop has been passed, so there is another round.
    while sweep_backwards(lines, &mut live_at_label) {}
}

/// Tells whether another sweep is needed, because the live set of a label grew after a branch to it had used it.
fn sweep_backwards(lines: &mut [Line], live_at_label: &mut SideTable<BlockId, RegSet>) -> bool {
    let mut is_consulted = SideTable::<BlockId, bool>::default();
    let mut live = RegSet::EMPTY;
    let mut is_stale = false;
    for line in lines.iter_mut().rev() {
        if line.instruction.opcode.has(Flags::NO_FALL_THROUGH) {
            live = RegSet::EMPTY;
        }
        if let Some(target) = line.target {
            live |= live_at_label[target];
            is_consulted[target] = true;
        }
        line.live.sgprs = live.scalar_count() as u16;
        live = (live.without(line.writes) | line.reads) & (RegSet::SGPRS | RegSet::VCC);
        if let Some(label) = line.label {
            is_stale |= is_consulted[label] && live_at_label[label] != live;
            live_at_label[label] = live;
        }
    }
    is_stale
}
