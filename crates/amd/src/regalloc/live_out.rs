//! Which units are live at the ends of which blocks. A block is known here by its place in the layout.
//!
//! A unit that passes a row of branches and loops unwritten is given one span for all their blocks, so that the work
//! does not grow with the number of values times the number of branches.

use ir::Arena;
use source::Diagnostic;

use crate::mir::{BlockId, Code, File, Unit};

/// A span that passes a `break` makes the unit live there too, which can cost a move. So a unit has this many first.
const EXACT_SPANS: usize = 64;
/// Each `continue` ends a span of each unit that its loop reads, so they can still grow faster than the shader does.
const MAX_SPANS: usize = 1 << 24;

/// For each block: the units that are live at its end, and at the ends of all blocks from the given one on to there.
/// Only that first block may write the unit. The spans of a unit may overlap.
pub type LiveOut = Vec<Vec<(Unit, u32)>>;

/// Follows each unit back from the blocks that read it to those that write it.
pub fn live_out(code: &Code) -> Result<LiveOut, Diagnostic> {
    let mut places = Arena::<BlockId, u32>::with_len(code.blocks.len());
    let mut readers = BlockLists::new(code);
    let mut writers = BlockLists::new(code);
    let mut exact_rows = Rows::default();
    let mut long_rows = Rows::default();
    for (&id, place) in code.layout.iter().zip(0..) {
        places[id] = place;
        let follows = code.blocks[id].follows.map(|earlier| places[earlier]);
        exact_rows.push(follows.filter(|_| !code.blocks[id].follows_exits));
        long_rows.push(follows);
        for inst in &code.blocks[id].insts {
            inst.for_each_read(|unit| {
                if !writers.ends_with(unit, place) {
                    readers.add(unit, place);
                }
            });
            inst.for_each_written(|unit| writers.add(unit, place));
        }
    }

    let mut live_out = vec![Vec::new(); code.layout.len()];
    let mut total = 0;
    let mut live_in = vec![None; code.layout.len()];
    let mut work = Vec::new();
    let mut writes = Vec::new();
    for unit in code.temps.units.handles().filter(|&unit| readers.has(unit)) {
        readers.list(unit, &mut work);
        writers.list(unit, &mut writes);
        let exact_until = total + EXACT_SPANS;
        // The last block that writes the unit, up to a given one.
        let writer = |place: u32| writes.get(writes.partition_point(|&write| write > place)).copied();
        while let Some(place) = work.pop() {
            if live_in[place as usize].replace(unit) == Some(unit) {
                continue;
            }
            let rows = if total < exact_until { &exact_rows } else { &long_rows };
            let mut add = |first: u32, last: u32| {
                live_out[last as usize].push((unit, first));
                total += 1;
                work.extend((writer(first) != Some(first)).then_some(first));
            };
            let first = rows.earliest(place, place.checked_sub(1).and_then(writer).unwrap_or(0));
            let block = &code.blocks[code.layout[place as usize]];
            let edges =
                if code.temps.file(unit) == File::Vgpr { &block.lane_predecessors } else { &block.wave_predecessors };
            if first < place {
                add(first, place - 1);
            } else {
                edges.iter().for_each(|&predecessor| add(places[predecessor], places[predecessor]));
            }
        }
        if total > MAX_SPANS {
            let message = format!("the shader's values pass more branches than the limit of {MAX_SPANS} in all");
            return Err(Diagnostic::error(None, message));
        }
    }
    Ok(live_out)
}

/// The chains that [`Block::follows`](crate::mir::Block::follows) makes. Beside its step back each block
/// has a leap, whose lengths are those of a skew-binary list, so that a search takes logarithmic time.
#[derive(Default)]
struct Rows(Vec<Member>);

#[derive(Clone, Copy)]
struct Member {
    /// The first of a row steps and leaps to itself.
    step: u32,
    leap: u32,
    /// How many steps it is from the first.
    depth: u32,
}

impl Rows {
    fn push(&mut self, follows: Option<u32>) {
        let own = self.0.len() as u32;
        let at = |place: u32| self.0[place as usize];
        let member = follows.map_or(Member { step: own, leap: own, depth: 0 }, |step| {
            let near = at(step);
            let middle = at(at(step).leap);
            let are_equal = near.depth - middle.depth == middle.depth - at(middle.leap).depth;
            Member { step, leap: if are_equal { middle.leap } else { step }, depth: near.depth + 1 }
        });
        self.0.push(member);
    }

    /// Goes back along a row as far as it can without passing `bound`.
    fn earliest(&self, mut place: u32, bound: u32) -> u32 {
        while let Member { step, leap, depth: 1.. } = self.0[place as usize]
            && step >= bound
        {
            place = if leap >= bound { leap } else { step };
        }
        place
    }
}

/// For each unit a list of blocks. Most have one block at most.
struct BlockLists {
    last: Arena<Unit, Link>,
    earlier: Vec<Link>,
}

/// A block, and the place of the link before it. Both count from one, so that zero is none.
#[derive(Clone, Copy, Default)]
struct Link {
    block: u32,
    previous: u32,
}

impl BlockLists {
    fn new(code: &Code) -> Self {
        Self { last: Arena::with_len(code.temps.units.len()), earlier: Vec::new() }
    }

    fn has(&self, unit: Unit) -> bool {
        self.last[unit].block != 0
    }

    fn ends_with(&self, unit: Unit, block: u32) -> bool {
        self.last[unit].block == block + 1
    }

    #[inline]
    fn add(&mut self, unit: Unit, block: u32) {
        let last = &mut self.last[unit];
        if last.block != 0 && last.block != block + 1 {
            self.earlier.push(*last);
            last.previous = self.earlier.len() as u32;
        }
        last.block = block + 1;
    }

    /// Fills `blocks`, the last first.
    fn list(&self, unit: Unit, blocks: &mut Vec<u32>) {
        blocks.clear();
        let mut link = self.last[unit];
        while link.block != 0 {
            blocks.push(link.block - 1);
            link = self.earlier.get((link.previous as usize).wrapping_sub(1)).copied().unwrap_or_default();
        }
    }
}
