//! Where each unit is live, as ranges of positions in the layout. An instruction reads at twice its index, and
//! writes just after.

use smallvec::SmallVec;

use crate::back::amd::isa::Opcode;
use crate::back::amd::mir::{BlockId, Code, File, Unit};
use crate::diagnostic::Diagnostic;
use crate::ir::{Arena, Handle};

/// Summed over all blocks. It alone grows faster than the shader does.
const MAX_LIVE_OUT: usize = 1 << 24;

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

    /// One of our ranges that overlaps one of `other`'s.
    pub fn conflict(&self, other: &Self) -> Option<Range> {
        other
            .0
            .iter()
            .find_map(|&theirs| self.0.get(self.place_of(theirs)).copied().filter(|ours| ours.overlaps(theirs)))
    }

    /// Takes in ranges with which there is no conflict.
    pub fn absorb(&mut self, other: &Self) {
        for &range in &other.0 {
            let index = self.place_of(range);
            let is_last = index == self.0.len();
            match self.0[..index].last_mut() {
                Some(before) if before.end == range.start => before.end = range.end,
                _ if is_last => self.0.push(range),
                _ => self.0.insert(index, range),
            }
        }
    }
}

pub type Liveness = Arena<Unit, Ranges>;

/// The units that are live at the end of each block.
pub type LiveOut = Arena<BlockId, Vec<Unit>>;

pub fn liveness(code: &Code, live_out: &LiveOut) -> Liveness {
    let mut ranges = Liveness::with_len(code.temps.units.len());
    let mut end = 2 * code.inst_count() as u32;
    // Ranges are found last first. A unit's newest range starts with its block until a definition cuts it short.
    for &block in code.layout.iter().rev() {
        let insts = &code.blocks[block].insts;
        let start = end - 2 * insts.len() as u32;
        let extend = |Ranges(ranges): &mut Ranges, end: u32| match ranges.last_mut() {
            Some(newest) if newest.start <= end => newest.start = start,
            _ if start == end => {}
            _ => ranges.push(Range { start, end }),
        };
        live_out[block].iter().for_each(|&unit| extend(&mut ranges[unit], end));
        for inst in insts.iter().rev() {
            end -= 2;
            inst.for_each_written(|unit| match ranges[unit].0.last_mut() {
                Some(newest) if newest.start <= end => newest.start = end + 1,
                _ => ranges[unit].0.push(Range { start: end + 1, end: end + 2 }),
            });
            // These may write part of their result before they have read all their sources.
            let clobbers_early = matches!(inst.opcode, Opcode::v_mad_u64_u32 | Opcode::v_mad_i64_i32);
            inst.for_each_read(|unit| extend(&mut ranges[unit], end + 1 + u32::from(clobbers_early)));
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
    let (mut changes, mut counts) = (changes.into_iter(), [0u16; 2]);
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
    let (mut live_in, mut most) = (Arena::<Unit, Option<BlockId>>::with_len(temps.units.len()), [0; 2]);
    for &block in &code.layout {
        let mut counts = [0u32; 2];
        let mut set = |counts: &mut [u32; 2], unit: Unit, is_live: bool| {
            let was_live = std::mem::replace(&mut live_in[unit], is_live.then_some(block)) == Some(block);
            let count = &mut counts[usize::from(temps.file(unit) != File::Sgpr)];
            *count = *count + u32::from(is_live) - u32::from(was_live);
        };
        live_out[block].iter().for_each(|&unit| set(&mut counts, unit, true));
        for inst in code.blocks[block].insts.iter_mut().rev() {
            inst.live = counts.map(|count| count.min(i16::MAX as u32) as u16);
            most = [0, 1].map(|file| inst.live[file].max(most[file]));
            inst.for_each_written(|unit| set(&mut counts, unit, false));
            inst.for_each_read(|unit| set(&mut counts, unit, true));
        }
    }
    most
}

/// For each unit a list of blocks, the newest first. Most have one block at most.
struct BlockLists {
    newest: Arena<Unit, Link>,
    older: Vec<Link>,
}

/// A block, and the place of the next link. Both count from one, so that zero is none.
#[derive(Clone, Copy, Default)]
struct Link {
    block: u32,
    next: u32,
}

impl BlockLists {
    fn new(code: &Code) -> Self {
        Self { newest: Arena::with_len(code.temps.units.len()), older: Vec::new() }
    }

    fn for_each(&self, unit: Unit, mut visit: impl FnMut(BlockId)) {
        let mut link = self.newest[unit];
        while link.block != 0 {
            visit(BlockId::new(link.block as usize - 1));
            link = self.older.get((link.next as usize).wrapping_sub(1)).copied().unwrap_or_default();
        }
    }

    fn begins_with(&self, unit: Unit, block: BlockId) -> bool {
        self.newest[unit].block == block.index() as u32 + 1
    }

    #[inline]
    fn add(&mut self, unit: Unit, block: BlockId) {
        let (newest, block) = (&mut self.newest[unit], block.index() as u32 + 1);
        if newest.block != 0 && newest.block != block {
            self.older.push(*newest);
            newest.next = self.older.len() as u32;
        }
        newest.block = block;
    }
}

/// Follows each unit back from the blocks that read it to those that write it.
pub fn live_out(code: &Code) -> Result<LiveOut, Diagnostic> {
    let (mut live_out, mut total) = (LiveOut::with_len(code.blocks.len()), 0);
    let (mut readers, mut writers) = (BlockLists::new(code), BlockLists::new(code));
    for &block in &code.layout {
        for inst in &code.blocks[block].insts {
            inst.for_each_read(|unit| {
                if !writers.begins_with(unit, block) {
                    readers.add(unit, block);
                }
            });
            inst.for_each_written(|unit| writers.add(unit, block));
        }
    }

    let (mut writes, mut work) = (Arena::<BlockId, Option<Unit>>::with_len(code.blocks.len()), Vec::new());
    for unit in code.temps.units.handles().filter(|&unit| readers.newest[unit].block != 0) {
        writers.for_each(unit, |block| writes[block] = Some(unit));
        readers.for_each(unit, |block| work.push(block));
        while let Some(block) = work.pop() {
            let block = &code.blocks[block];
            for &predecessor in
                if code.temps.file(unit) == File::Vgpr { &block.lane_predecessors } else { &block.wave_predecessors }
            {
                if live_out[predecessor].last() != Some(&unit) {
                    live_out[predecessor].push(unit);
                    total += 1;
                    work.extend((writes[predecessor] != Some(unit)).then_some(predecessor));
                }
            }
        }
        if total > MAX_LIVE_OUT {
            let message = format!("the shader's values pass more branches than the limit of {MAX_LIVE_OUT} in all");
            return Err(Diagnostic::error(None, message));
        }
    }
    Ok(live_out)
}
