//! Chooses the values that leave a register file, and gives each a slot in whatever the back end keeps them in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ir::SideTable;

use super::{Graph, Instruction, Liveness, Range, RegisterFile, TupleId, Unit};

/// An access counts this many times as much for each loop around it, up to a depth.
const LOOP_WEIGHT: u64 = 8;
const MAX_WEIGHTED_DEPTH: u16 = 6;
/// Keeps the precision of a quotient of integers.
const PRIORITY_SCALE: u64 = 1 << 20;

pub struct Spills {
    /// Of each unit that is spilled. Those that are never live together may share one.
    pub slots: SideTable<Unit, Option<u32>>,
    pub slot_count: u32,
}

/// Enough that no more than `limit` registers of a file are needed at once.
pub fn choose_spills<I: Instruction, F: RegisterFile>(
    code: &Graph<I, F>,
    live: &Liveness,
    file: F,
    limit: u32,
) -> Spills {
    assign_slots(live, &victims(code, live, file, limit))
}

/// What it would cost to spill each tuple: its reads and writes, weighted by their loops.
fn spill_costs<I: Instruction, F: RegisterFile>(code: &Graph<I, F>) -> SideTable<TupleId, u64> {
    let mut costs = SideTable::with_len(code.temps.tuples.len());
    for block in code.blocks.values() {
        let weight = LOOP_WEIGHT.pow(block.loop_depth.min(MAX_WEIGHTED_DEPTH).into());
        for inst in &block.insts {
            inst.for_each_read(|unit| costs[code.temps.units[unit]] += weight);
            inst.for_each_written(|unit| costs[code.temps.units[unit]] += weight);
        }
    }
    costs
}

/// One unit of a tuple starts or stops being live. At one position, the stops sort first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    position: u32,
    change: i32,
    tuple: TupleId,
}

/// Sweeps the program, and where too much is live gives up the tuple that is used least for its length.
fn victims<I: Instruction, F: RegisterFile>(code: &Graph<I, F>, live: &Liveness, file: F, limit: u32) -> Vec<Unit> {
    let temps = code.temps;
    let costs = spill_costs(code);
    let mut events = Vec::new();
    let mut lengths = SideTable::<TupleId, u64>::with_len(temps.tuples.len());
    for (unit, &tuple) in temps.units.iter().filter(|&(unit, _)| temps.file(unit) == file) {
        for &Range { start, end } in &live[unit].0 {
            events.push(Event { position: start, change: 1, tuple });
            events.push(Event { position: end, change: -1, tuple });
            lengths[tuple] += u64::from(end - start);
        }
    }
    events.sort();

    let mut live_units = SideTable::<TupleId, i32>::default();
    let mut is_spilled = SideTable::<TupleId, bool>::default();
    let mut pressure = 0;
    // This also has tuples that are no longer live. They are dropped when they come to the top.
    let mut candidates = BinaryHeap::new();
    for Event { change, tuple, .. } in events {
        if is_spilled[tuple] {
            continue;
        }
        live_units[tuple] += change;
        pressure += change;
        if change > 0 && temps.tuples[tuple].fixed.is_none() {
            let priority = lengths[tuple] * PRIORITY_SCALE / costs[tuple].max(1);
            candidates.push((priority, tuple));
        }
        while pressure > limit as i32
            && let Some((_, victim)) = candidates.pop()
        {
            if live_units[victim] > 0 {
                is_spilled[victim] = true;
                pressure -= live_units[victim];
                live_units[victim] = 0;
            }
        }
    }
    temps.units.iter().filter(|&(_, &tuple)| is_spilled[tuple]).map(|(unit, _)| unit).collect()
}

/// A linear scan that gives each victim a slot.
fn assign_slots(live: &Liveness, victims: &[Unit]) -> Spills {
    let mut hulls: Vec<_> = victims.iter().filter_map(|&unit| Some((live[unit].hull()?, unit))).collect();
    hulls.sort_by_key(|&(hull, unit)| (hull.start, hull.end, unit));
    let mut slots = SideTable::default();
    // Each slot with the position where it becomes free, the soonest on top.
    let mut free_from = BinaryHeap::new();
    for (hull, unit) in hulls {
        let slot = match free_from.peek() {
            Some(&Reverse((position, slot))) if position <= hull.start => {
                free_from.pop();
                slot
            }
            _ => free_from.len() as u32,
        };
        free_from.push(Reverse((hull.end, slot)));
        slots[unit] = Some(slot);
    }
    Spills { slots, slot_count: free_from.len() as u32 }
}
