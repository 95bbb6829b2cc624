//! Makes room in a register file. A spilled tuple is stored after each write and loaded before each read: SGPRs in
//! the lanes of a VGPR, and VGPRs in scratch memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ir::{OriginId, SideTable};

use super::liveness::{Liveness, Range};
use crate::isa::Opcode;
use crate::mir::{Code, File, Inst, Operand, TupleId, Unit};

/// The largest offset that a scratch instruction holds.
const MAX_SCRATCH_OFFSET: u32 = 4095;

/// Spills until no more than `limit` registers of a file are needed at once, and gives the number of slots.
pub fn spill(code: &mut Code, live: &Liveness, file: File, limit: u32) -> u32 {
    let (slots, count) = assign_slots(live, &victims(code, live, file, limit));
    let lanes = code.wave.lanes() as u32;
    let holders = (0..if file == File::Sgpr { count.div_ceil(lanes) } else { 0 })
        .map(|_| code.temps.create(File::WholeWave, 1))
        .collect();
    let mut spiller =
        Spiller { slots, holders, lanes, scratch_start: code.scratch_bytes.next_multiple_of(4), file, out: Vec::new() };
    if file == File::Vgpr {
        code.scratch_bytes = spiller.scratch_start + 4 * count;
    }
    for block in code.layout.clone() {
        for inst in std::mem::take(&mut code.blocks[block].insts) {
            spiller.rewrite(code, inst);
        }
        code.blocks[block].insts = std::mem::take(&mut spiller.out);
    }
    count
}

/// Sweeps the program, and where too much is live gives up the tuple that is used least for its length.
fn victims(code: &Code, live: &Liveness, file: File, limit: u32) -> Vec<Unit> {
    let temps = &code.temps;
    let mut costs = SideTable::<TupleId, u64>::with_len(temps.tuples.len());
    for block in code.blocks.values() {
        let units = block.insts.iter().flat_map(|inst| inst.read_units().chain(inst.written_units()));
        units.for_each(|unit| costs[temps.units[unit]] += 1 << (3 * block.loop_depth.min(6)));
    }
    let mut events = Vec::new();
    let mut lengths = SideTable::<TupleId, u64>::with_len(temps.tuples.len());
    for (unit, &tuple) in temps.units.iter().filter(|&(unit, _)| temps.file(unit) == file) {
        for &Range { start, end } in &live[unit].0 {
            events.extend([(start, 1, tuple), (end, -1, tuple)]);
            lengths[tuple] += u64::from(end - start);
        }
    }
    events.sort();

    let mut live_units = SideTable::<TupleId, i32>::default();
    let mut is_spilled = SideTable::<TupleId, bool>::default();
    let mut pressure = 0;
    let mut candidates = BinaryHeap::new();
    for (_, change, tuple) in events {
        if is_spilled[tuple] {
            continue;
        }
        live_units[tuple] += change;
        pressure += change;
        if change > 0 && temps.tuples[tuple].fixed.is_none() {
            candidates.push(((lengths[tuple] << 20) / costs[tuple].max(1), tuple));
        }
        while pressure > limit as i32
            && let Some((_, victim)) = candidates.pop()
        {
            is_spilled[victim] |= live_units[victim] > 0;
            pressure -= std::mem::take(&mut live_units[victim]);
        }
    }
    temps.units.iter().filter(|&(_, &tuple)| is_spilled[tuple]).map(|(unit, _)| unit).collect()
}

fn assign_slots(live: &Liveness, victims: &[Unit]) -> (SideTable<Unit, Option<u32>>, u32) {
    let mut hulls: Vec<_> =
        victims.iter().filter_map(|&unit| live[unit].hull().map(|hull| (hull.start, hull.end, unit))).collect();
    hulls.sort();
    let mut slots = SideTable::default();
    let mut in_use = BinaryHeap::new();
    for (start, end, unit) in hulls {
        let is_over = in_use.peek().is_some_and(|&Reverse((until, _))| until <= start);
        let slot = if is_over && let Some(Reverse((_, slot))) = in_use.pop() { slot } else { in_use.len() as u32 };
        in_use.push(Reverse((end, slot)));
        slots[unit] = Some(slot);
    }
    (slots, in_use.len() as u32)
}

struct Spiller {
    slots: SideTable<Unit, Option<u32>>,
    /// The VGPRs whose lanes are the slots of SGPRs.
    holders: Vec<Operand>,
    lanes: u32,
    scratch_start: u32,
    file: File,
    out: Vec<Inst>,
}

impl Spiller {
    fn rewrite(&mut self, code: &mut Code, mut inst: Inst) {
        let mut stand_ins: Vec<(Operand, Operand)> = Vec::new();
        let is_spilled = |this: &Self, operand: Operand| operand.units().any(|unit| this.slots[unit].is_some());
        let mut stores = Vec::new();
        for (is_def, operand) in
            inst.srcs.iter_mut().map(|src| (false, src)).chain(inst.defs.iter_mut().map(|def| (true, def)))
        {
            let (Operand::Temp(first, dwords), true) = (*operand, is_spilled(self, *operand)) else { continue };
            // A result that is tied to a source begins where that does.
            let known = stand_ins.iter().find(
                |(known, _)| matches!(*known, Operand::Temp(start, length) if start == first && length >= dwords),
            );
            let (stand_in, is_new) = known.map_or_else(
                || (code.temps.create(self.file, dwords), true),
                |known| (known.1.slice(0, dwords), false),
            );
            if is_def {
                stores.push((*operand, stand_in));
            } else if is_new {
                self.transfer(code, *operand, stand_in, false, inst.origin);
                stand_ins.push((*operand, stand_in));
            }
            *operand = stand_in;
        }
        let origin = inst.origin;
        if !matches!(inst.as_move(), Some((_, Operand::Off))) || stores.is_empty() {
            self.out.push(inst);
            stores.into_iter().for_each(|(spilled, stand_in)| self.transfer(code, spilled, stand_in, true, origin));
        }
    }

    fn transfer(&mut self, code: &mut Code, spilled: Operand, stand_in: Operand, is_store: bool, origin: OriginId) {
        for (unit, index) in spilled.units().zip(0..) {
            let (word, Some(slot)) = (stand_in.word(index), self.slots[unit]) else { continue };
            if let Some(&holder) = self.holders.get((slot / self.lanes) as usize) {
                let lane = (slot % self.lanes).into();
                self.out.push(match is_store {
                    true => Inst::new(Opcode::v_writelane_b32, &[holder], &[word, lane, holder], origin),
                    false => Inst::new(Opcode::v_readlane_b32, &[word], &[holder, lane], origin),
                });
                continue;
            }
            let address = self.scratch_start + 4 * slot;
            let mut base = Operand::Off;
            if address > MAX_SCRATCH_OFFSET {
                base = code.temps.create(File::Sgpr, 1);
                self.out.push(Inst::new(Opcode::s_mov_b32, &[base], &[(address & !MAX_SCRATCH_OFFSET).into()], origin));
            }
            let mut access = match is_store {
                true => Inst::new(Opcode::scratch_store_b32, &[], &[Operand::Off, base, word], origin),
                false => Inst::new(Opcode::scratch_load_b32, &[word], &[Operand::Off, base], origin),
            };
            access.modifiers.offset = (address & MAX_SCRATCH_OFFSET) as i32;
            self.out.push(access);
        }
    }
}
