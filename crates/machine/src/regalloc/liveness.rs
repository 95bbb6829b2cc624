//! Where each unit is live, as ranges of positions in the layout. An instruction reads at twice its index, and
//! writes just after.

use ir::Arena;
use smallvec::SmallVec;

use super::{Graph, Instruction, LiveBlocks, LiveOut, RegisterFile, Unit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub start: u32,
    pub end: u32,
}

impl Range {
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

/// Sorted, and apart from each other.
#[derive(Clone, Debug, Default)]
pub struct Ranges(pub SmallVec<[Range; 2]>);

impl Ranges {
    #[inline]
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

    /// Adds a range while ranges are being found last first, joining it to the newest if they touch.
    #[inline]
    fn add_earlier(&mut self, start: u32, end: u32) {
        match self.0.last_mut() {
            Some(newest) if newest.start <= end => newest.start = start.min(newest.start),
            _ if start == end => {}
            _ => self.0.push(Range { start, end }),
        }
    }

    /// Likewise for a write by the instruction that reads at `position`: it starts the newest range, if that has been
    /// taken to begin earlier. A result that nothing reads still needs a register for a moment.
    #[inline]
    fn add_write(&mut self, position: u32) {
        match self.0.last_mut() {
            Some(newest) if newest.start <= position => newest.start = position + 1,
            _ => self.0.push(Range { start: position + 1, end: position + 2 }),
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

pub fn liveness<I: Instruction, F: RegisterFile>(code: &Graph<I, F>, live_out: &LiveOut) -> Liveness {
    let mut block_starts = Vec::with_capacity(code.layout.len());
    let mut position = 0;
    for &block in code.layout {
        block_starts.push(position);
        position += 2 * code.blocks[block].insts.len() as u32;
    }

    // Backwards through the code. A read makes a unit live from the start of its block, until a write cuts that short.
    let mut ranges = Liveness::with_len(code.temps.units.len());
    for (place, &block) in code.layout.iter().enumerate().rev() {
        for &LiveBlocks { unit, first } in &live_out[place] {
            ranges[unit].add_earlier(block_starts[first as usize], position);
        }
        let block_start = block_starts[place];
        for inst in code.blocks[block].insts.iter().rev() {
            position -= 2;
            inst.for_each_written(|unit| ranges[unit].add_write(position));
            let reads_until = if inst.clobbers_early() { position + 2 } else { position + 1 };
            inst.for_each_read(|unit| ranges[unit].add_earlier(block_start, reads_until));
        }
    }
    for Ranges(own) in ranges.values_mut().filter(|own| own.0.len() > 1) {
        own.reverse();
    }
    ranges
}

/// For each instruction, in the order of the layout: how many registers are live once it has run. `counter` says which of
/// the counts a unit adds to.
pub fn pressure<const N: usize>(
    live: &Liveness,
    instructions: usize,
    counter: impl Fn(Unit) -> usize,
) -> Vec<[i32; N]> {
    // These begin as the changes from one instruction to the next.
    let mut counts = vec![[0; N]; instructions + 1];
    for (unit, ranges) in live.iter() {
        for range in &ranges.0 {
            counts[range.start as usize / 2][counter(unit)] += 1;
            counts[range.end as usize / 2][counter(unit)] -= 1;
        }
    }
    counts.pop();
    let mut sums = [0; N];
    for count in &mut counts {
        sums = std::array::from_fn(|index| sums[index] + count[index]);
        *count = sums;
    }
    counts
}
