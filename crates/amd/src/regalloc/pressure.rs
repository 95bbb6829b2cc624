//! Register pressure: how many registers are live after each instruction. Both functions here fill
//! [`Inst::live`](crate::mir::Inst::live).

use ir::Arena;
use machine::regalloc::{Instruction, LiveBlocks, LiveOut, Liveness, pressure};

use crate::mir::{Code, File, Unit};
use crate::reg_counts::RegCounts;

/// From live ranges.
pub fn record_pressure(code: &mut Code, live: &Liveness) {
    let counter = |unit: Unit| usize::from(code.temps.file(unit) != File::Sgpr);
    let mut counts = pressure(live, code.inst_count(), counter).into_iter();
    for &block in &code.layout {
        for (inst, [sgprs, vgprs]) in code.blocks[block].insts.iter_mut().zip(&mut counts) {
            inst.live = RegCounts { sgprs, vgprs }.map(|count| count as u16);
        }
    }
}

/// What the last instruction to be visited has said about a unit, in the block of that turn.
#[derive(Clone, Copy, Default)]
struct LastSeen {
    turn: u32,
    is_live: bool,
}

/// From the live-out sets alone, which is quicker than building ranges. Also gives the highest pressure.
///
/// Blocks are visited last first, and a *turn* is a block's number in that order, counting from one.
pub fn measure_pressure(code: &mut Code, live_out: &LiveOut) -> RegCounts {
    let temps = &code.temps;
    let block_count = code.layout.len() as u32;
    // For each unit, the last turn at the end of whose block it is known to be live.
    let mut last_live_turn = Arena::<Unit, u32>::with_len(temps.units.len());
    // For each turn, how many units have it as their last.
    let mut expiring = vec![RegCounts::<u32>::default(); code.layout.len() + 1];
    let mut last_seen = Arena::<Unit, LastSeen>::with_len(temps.units.len());
    let mut at_block_end = RegCounts::<u32>::default();
    let mut highest = RegCounts::default();
    for ((&block, spans), turn) in code.layout.iter().zip(live_out).rev().zip(1..) {
        for &LiveBlocks { unit, first } in spans {
            let file = temps.file(unit);
            let old = last_live_turn[unit];
            if old >= turn {
                expiring[old as usize][file] -= 1;
            } else {
                at_block_end[file] += 1;
            }
            let new = old.max(block_count - first);
            last_live_turn[unit] = new;
            expiring[new as usize][file] += 1;
        }

        let mut counts = at_block_end;
        let mut set_live = |counts: &mut RegCounts<u32>, unit: Unit, is_live: bool| {
            let seen = std::mem::replace(&mut last_seen[unit], LastSeen { turn, is_live });
            let was_live = if seen.turn == turn { seen.is_live } else { last_live_turn[unit] >= turn };
            match (was_live, is_live) {
                (false, true) => counts[temps.file(unit)] += 1,
                (true, false) => counts[temps.file(unit)] -= 1,
                _ => {}
            }
        };
        for inst in code.blocks[block].insts.iter_mut().rev() {
            // The cap leaves the scheduler room to add to a count.
            inst.live = counts.map(|count| count.min(i16::MAX as u32) as u16);
            highest = highest.max(inst.live);
            inst.for_each_written(|unit| set_live(&mut counts, unit, false));
            inst.for_each_read(|unit| set_live(&mut counts, unit, true));
        }
        at_block_end = at_block_end - expiring[turn as usize];
    }
    highest
}
