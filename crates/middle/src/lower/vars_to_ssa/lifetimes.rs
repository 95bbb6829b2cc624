//! Finds when each slot is last read, and which slots each `if` and `loop` writes.

use std::ops::Range;

use ir::*;

use super::slots::{Access, Slot, Slots};

/// Time counts instructions in program order. A loop's end is a moment of its own.
#[derive(Default)]
pub struct Lifetimes {
    /// For each slot.
    last_read: Vec<u32>,
    pub ends: SideTable<ControlId, u32>,
    /// The slot of each write, in program order.
    writes: Vec<Slot>,
    /// The part of `writes` that is inside each `if` and `loop`.
    writes_within: SideTable<ControlId, Range<usize>>,
    now: u32,
    /// For each slot.
    overwritten: Vec<Option<Overwrite>>,
    is_open: SideTable<RegionId, bool>,
    loops: Vec<OpenLoop>,
}

/// A write of a whole slot, which hides all earlier writes for as long as its region is open.
#[derive(Clone, Copy)]
struct Overwrite {
    time: u32,
    region: RegionId,
}

struct OpenLoop {
    start: u32,
    /// The slots that must survive its back edge.
    carried: Vec<Slot>,
}

impl Lifetimes {
    pub fn find(shader: &Shader, slots: &Slots) -> Self {
        let count = slots.shapes.len();
        let mut lifetimes = Self { last_read: vec![0; count], overwritten: vec![None; count], ..Self::default() };
        lifetimes.writes.reserve(2 * count);
        lifetimes.region(shader, slots, shader.function.body);
        lifetimes
    }

    pub fn write_count(&self) -> usize {
        self.writes.len()
    }

    fn region(&mut self, shader: &Shader, slots: &Slots, region: RegionId) {
        self.is_open[region] = true;
        for &value in &shader.function.regions[region] {
            self.now += 1;
            if let Some(id) = shader.function.control_id(value) {
                self.control(shader, slots, value, id);
            } else if let Some(access) = slots.access(shader, value) {
                match shader.function[value].imm {
                    Imm::Index(mask) => self.write(slots, &access, mask, region),
                    _ => self.read(&access),
                }
            }
        }
        self.is_open[region] = false;
    }

    fn control(&mut self, shader: &Shader, slots: &Slots, value: Value, id: ControlId) {
        let is_loop = shader.function[value].op == Op::r#loop;
        let first_write = self.writes.len();
        if is_loop {
            self.loops.push(OpenLoop { start: self.now, carried: Vec::new() });
        }
        for &inner in &shader.function.controls[id].regions {
            self.region(shader, slots, inner);
        }
        self.now += 1;
        if is_loop {
            for slot in self.loops.pop().expect("an open loop").carried {
                self.last_read[slot] = self.now;
            }
        }
        self.ends[id] = self.now;
        self.writes_within[id] = first_write..self.writes.len();
    }

    fn dominating_overwrite(&self, slot: Slot) -> Option<Overwrite> {
        self.overwritten[slot].filter(|overwrite| self.is_open[overwrite.region])
    }

    fn write(&mut self, slots: &Slots, access: &Access, mask: u32, region: RegionId) {
        let is_direct = access.component.is_none() && access.place.steps.is_empty() && !access.place.is_out_of_range;
        for slot in access.slots() {
            self.writes.push(slot);
            let is_whole = is_direct && mask == slots.shapes[slot].full_mask();
            // One in an outer region stays, since it holds for longer.
            if is_whole && self.dominating_overwrite(slot).is_none_or(|earlier| earlier.region == region) {
                self.overwritten[slot] = Some(Overwrite { time: self.now, region });
            }
        }
    }

    /// A read may see what an earlier iteration wrote, in any loop begun since the slot was surely overwritten.
    fn read(&mut self, access: &Access) {
        for slot in access.slots() {
            self.last_read[slot] = self.now;
            let since = self.dominating_overwrite(slot).map_or(0, |overwrite| overwrite.time);
            if let Some(outermost) = self.loops.iter_mut().find(|open| open.start > since) {
                outermost.carried.push(slot);
            }
        }
    }

    /// The slots written within an `if` or `loop` that are read at `time` or later.
    pub fn written_and_live(&self, id: ControlId, time: u32) -> Vec<Slot> {
        let written = self.writes[self.writes_within[id].clone()].iter().copied();
        let mut slots: Vec<_> = written.filter(|&slot| self.last_read[slot] >= time).collect();
        slots.sort();
        slots.dedup();
        slots
    }
}
