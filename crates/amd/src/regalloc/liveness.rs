//! Where each unit is live, as ranges of positions in the layout. An instruction reads at twice its index, and
//! writes just after.

use ir::Arena;
use smallvec::SmallVec;

use super::live_out::LiveOut;
use crate::isa::Opcode;
use crate::mir::{Code, File, Unit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub start: u32,
    pub end: u32,
}

impl Range {
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

/// Sorted, and apart from each other.
#[derive(Clone, Debug, Default)]
pub struct Ranges(pub SmallVec<[Range; 2]>);

impl Ranges {
    pub fn hull(&self) -> Option<Range> {
        Some(Range { start: self.0.first()?.start, end: self.0.last()?.end })
    }

    /// Where a range would be inserted. That is usually the end.
    fn place_of(&self, range: Range) -> usize {
        match self.0.last() {
            Some(last) if last.end > range.start => self.0.partition_point(|ours| ours.end <= range.start),
            _ => self.0.len(),
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        other.0.iter().any(|&theirs| self.0.get(self.place_of(theirs)).is_some_and(|ours| ours.overlaps(theirs)))
    }

    /// Takes in ranges that overlap none of ours.
    pub fn absorb(&mut self, other: &Self) {
        for &range in &other.0 {
            let index = self.place_of(range);
            match self.0[..index].last_mut() {
                Some(before) if before.end == range.start => before.end = range.end,
                _ => self.0.insert(index, range),
            }
        }
    }
}

pub type Liveness = Arena<Unit, Ranges>;

pub fn liveness(code: &Code, live_out: &LiveOut) -> Liveness {
    let mut ranges = Liveness::with_len(code.temps.units.len());
    let mut end = 0;
    let start_of = |&block| {
        let start = end;
        end += 2 * code.blocks[block].insts.len() as u32;
        start
    };
    let starts = Vec::from_iter(code.layout.iter().map(start_of));
    // Ranges are found last first. A unit's newest range starts with its block until a definition cuts it short.
    let extend = |Ranges(ranges): &mut Ranges, start: u32, end: u32| match ranges.last_mut() {
        Some(newest) if newest.start <= end => newest.start = start.min(newest.start),
        _ if start == end => {}
        _ => ranges.push(Range { start, end }),
    };
    for (place, &block) in code.layout.iter().enumerate().rev() {
        let insts = &code.blocks[block].insts;
        let start = starts[place];
        live_out[place].iter().for_each(|&(unit, first)| extend(&mut ranges[unit], starts[first as usize], end));
        for inst in insts.iter().rev() {
            end -= 2;
            inst.for_each_written(|unit| match ranges[unit].0.last_mut() {
                Some(newest) if newest.start <= end => newest.start = end + 1,
                _ => ranges[unit].0.push(Range { start: end + 1, end: end + 2 }),
            });
            // These may write part of their result before they have read all their sources.
            let clobbers_early = matches!(inst.opcode, Opcode::v_mad_u64_u32 | Opcode::v_mad_i64_i32);
            inst.for_each_read(|unit| extend(&mut ranges[unit], start, end + 1 + u32::from(clobbers_early)));
        }
    }
    code.temps.units.handles().for_each(|unit| ranges[unit].0.reverse());
    ranges
}

/// Tells each instruction how many registers are live after it.
pub fn record_pressure(code: &mut Code, live: &Liveness) {
    let mut changes = vec![[0i16; 2]; code.inst_count() + 1];
    for unit in code.temps.units.handles() {
        let file = usize::from(code.temps.file(unit) != File::Sgpr);
        for range in &live[unit].0 {
            changes[range.start as usize / 2][file] += 1;
            changes[range.end as usize / 2][file] -= 1;
        }
    }
    let mut changes = changes.into_iter();
    let mut counts = [0u16; 2];
    for &block in &code.layout {
        for (inst, change) in code.blocks[block].insts.iter_mut().zip(&mut changes) {
            counts = [0, 1].map(|file| counts[file].wrapping_add_signed(change[file]));
            inst.live = counts;
        }
    }
}

/// Does what [`record_pressure`] does without building ranges, and gives the most SGPRs and VGPRs that are live.
pub fn measure_pressure(code: &mut Code, live_out: &LiveOut) -> [u16; 2] {
    let temps = &code.temps;
    let blocks = code.layout.len();
    let file = |unit| usize::from(temps.file(unit) != File::Sgpr);
    // Blocks are taken last first. For each unit: after how many it stops being live, if no instruction says otherwise.
    let mut lives_until = Arena::<Unit, u32>::with_len(temps.units.len());
    // For each unit: the last block in which an instruction has said otherwise, and what it said.
    let mut said = Arena::<Unit, (u32, bool)>::with_len(temps.units.len());
    let mut at_end = [0u32; 2];
    let mut ending = vec![[0u32; 2]; blocks + 1];
    let mut most = [0; 2];
    for ((&block, spans), turn) in code.layout.iter().zip(live_out).rev().zip(1..) {
        for &(unit, first) in spans {
            let until = (blocks as u32 - first).max(lives_until[unit]);
            match std::mem::replace(&mut lives_until[unit], until) {
                old if old >= turn => ending[old as usize][file(unit)] -= 1,
                _ => at_end[file(unit)] += 1,
            }
            ending[until as usize][file(unit)] += 1;
        }
        let mut counts = at_end;
        at_end = [0, 1].map(|file| at_end[file] - ending[turn as usize][file]);
        let mut set = |counts: &mut [u32; 2], unit: Unit, is_live: bool| {
            let (when, what) = std::mem::replace(&mut said[unit], (turn, is_live));
            let was_live = if when == turn { what } else { lives_until[unit] >= turn };
            counts[file(unit)] = counts[file(unit)] + u32::from(is_live) - u32::from(was_live);
        };
        for inst in code.blocks[block].insts.iter_mut().rev() {
            inst.live = counts.map(|count| count.min(i16::MAX as u32) as u16);
            most = [0, 1].map(|file| inst.live[file].max(most[file]));
            inst.for_each_written(|unit| set(&mut counts, unit, false));
            inst.for_each_read(|unit| set(&mut counts, unit, true));
        }
    }
    most
}
