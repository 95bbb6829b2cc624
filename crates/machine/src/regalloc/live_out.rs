//! Which units are live at the ends of which blocks. A block is known here by its place in the layout.
//!
//! A unit that passes a chain of branches and loops unwritten is given one span for all their blocks, so that the work
//! does not grow with the number of values times the number of branches.

use ir::Arena;
use rustc_hash::FxHashMap;
use source::Diagnostic;

use super::{BlockId, Graph, Instruction, RegisterFile, Unit};

/// A span that steps over a `break` makes the unit live at the `break` too, which can cost a move. So spans do that
/// only once a unit has this many.
const EXACT_SPANS: usize = 64;
/// With more ways back to its start than this, a loop gets one span for each unit that it only reads, `break`s and all.
const EXACT_CONTINUES: usize = 16;
/// Bounds the memory, since each loop around a unit's reader adds a span.
const MAX_SPANS: usize = 1 << 24;

/// For each block, the spans that end there. The spans of a unit may overlap.
pub type LiveOut = Vec<Vec<LiveBlocks>>;

/// A unit is live at the end of each block from `first` to the one that has the span. Only `first` may write it.
#[derive(Clone, Copy)]
pub struct LiveBlocks {
    pub unit: Unit,
    pub first: u32,
}

/// What one walk over the code finds.
struct Survey {
    places: Arena<BlockId, u32>,
    /// The blocks that read each unit before they write it.
    readers: BlockLists,
    writers: BlockLists,
    /// Chains that step over no `break` or `continue`, and chains that do.
    exact_chains: Chains,
    long_chains: Chains,
}

impl Survey {
    fn of<I: Instruction, F: RegisterFile>(code: &Graph<I, F>) -> Self {
        let mut places = Arena::<BlockId, u32>::with_len(code.blocks.len());
        let mut readers = BlockLists::new(code.temps.units.len());
        let mut writers = BlockLists::new(code.temps.units.len());
        let mut exact_chains = Chains::default();
        let mut long_chains = Chains::default();
        for (&id, place) in code.layout.iter().zip(0..) {
            let block = &code.blocks[id];
            places[id] = place;
            let follows = block.follows.map(|earlier| places[earlier]);
            exact_chains.push(if block.follows_exits { None } else { follows });
            long_chains.push(follows);
            for inst in &block.insts {
                inst.for_each_read(|unit| {
                    if !writers.ends_with(unit, place) {
                        readers.add(unit, place);
                    }
                });
                inst.for_each_written(|unit| writers.add(unit, place));
            }
        }
        Self { places, readers, writers, exact_chains, long_chains }
    }
}

/// A loop with many `continue`s.
struct LongLoop {
    /// The blocks before it that lead to it.
    entries: Vec<u32>,
    /// The last block that leads back to its start.
    end: u32,
}

/// By their first blocks.
fn long_loops<I, F: RegisterFile>(code: &Graph<I, F>, places: &Arena<BlockId, u32>) -> FxHashMap<u32, LongLoop> {
    let mut loops = FxHashMap::default();
    for (&id, place) in code.layout.iter().zip(0..) {
        let predecessors = code.blocks[id].lane_predecessors.iter().map(|&block| places[block]);
        if predecessors.len() > EXACT_CONTINUES
            && let Some(end) = predecessors.clone().max().filter(|&end| end >= place)
        {
            loops.insert(place, LongLoop { entries: predecessors.filter(|&entry| entry < place).collect(), end });
        }
    }
    loops
}

/// Follows each unit back from the blocks that read it to those that write it.
pub fn live_out<I: Instruction, F: RegisterFile>(code: &Graph<I, F>) -> Result<LiveOut, Diagnostic> {
    let Survey { places, readers, writers, exact_chains, long_chains } = Survey::of(code);
    let long_loops = long_loops(code, &places);
    let mut live_out = vec![Vec::new(); code.layout.len()];
    let mut span_count = 0;
    // For each block, the last unit that was followed through it.
    let mut visited_by = vec![None; code.layout.len()];
    // The blocks at whose start the unit is live, and that have yet to be followed back.
    let mut worklist = Vec::new();
    let mut writes = Vec::new();
    for unit in code.temps.units.handles().filter(|&unit| readers.has(unit)) {
        readers.list(unit, &mut worklist);
        writers.list(unit, &mut writes);
        let last_write_up_to = |place: u32| writes.get(writes.partition_point(|&write| write > place)).copied();
        let exact_until = span_count + EXACT_SPANS;
        while let Some(place) = worklist.pop() {
            if visited_by[place as usize] == Some(unit) {
                continue;
            }
            visited_by[place as usize] = Some(unit);

            let chains = if span_count < exact_until { &exact_chains } else { &long_chains };
            let last_write = place.checked_sub(1).and_then(last_write_up_to);
            let first = chains.earliest(place, last_write.unwrap_or(0));
            let mut add_span = |first: u32, last: u32| {
                live_out[last as usize].push(LiveBlocks { unit, first });
                span_count += 1;
                if last_write_up_to(first) != Some(first) {
                    worklist.push(first);
                }
            };
            if first < place {
                add_span(first, place - 1);
                continue;
            }
            let block = &code.blocks[code.layout[place as usize]];
            let file = code.temps.file(unit);
            if block.lane_predecessors.len() > EXACT_CONTINUES
                && let Some(LongLoop { entries, end }) = long_loops.get(&place).filter(|_| file.follows_lanes())
                && last_write_up_to(*end).is_none_or(|write| write < place)
            {
                add_span(place, *end);
                entries.iter().for_each(|&entry| add_span(entry, entry));
                continue;
            }
            for &predecessor in block.predecessors(file) {
                add_span(places[predecessor], places[predecessor]);
            }
        }
        if span_count > MAX_SPANS {
            let message = format!("the shader's values pass more branches than the limit of {MAX_SPANS} in all");
            return Err(Diagnostic::error(None, message));
        }
    }
    Ok(live_out)
}

/// The chains that [`Block::follows`](super::Block::follows) makes. Beside its parent each block has
/// a jump pointer, whose lengths are those of a skew-binary list, so that a search takes logarithmic time.
#[derive(Default)]
struct Chains(Vec<Member>);

#[derive(Clone, Copy)]
struct Member {
    /// The first of a chain is its own parent, and jumps to itself.
    parent: u32,
    jump: u32,
    /// How many steps it is from the first.
    depth: u32,
}

impl Chains {
    #[inline]
    fn push(&mut self, follows: Option<u32>) {
        let Some(parent) = follows else {
            let own = self.0.len() as u32;
            self.0.push(Member { parent: own, jump: own, depth: 0 });
            return;
        };
        // Two jumps of equal length in a row make one longer jump.
        let near = self.0[parent as usize];
        let middle = self.0[near.jump as usize];
        let far = self.0[middle.jump as usize];
        let jump = if near.depth - middle.depth == middle.depth - far.depth { middle.jump } else { parent };
        self.0.push(Member { parent, jump, depth: near.depth + 1 });
    }

    /// Goes back along a chain as far as it can without passing `bound`.
    #[inline]
    fn earliest(&self, mut place: u32, bound: u32) -> u32 {
        while let Member { parent, jump, depth: 1.. } = self.0[place as usize]
            && parent >= bound
        {
            place = if jump >= bound { jump } else { parent };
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
    fn new(units: usize) -> Self {
        Self { last: Arena::with_len(units), earlier: Vec::new() }
    }

    #[inline]
    fn has(&self, unit: Unit) -> bool {
        self.last[unit].block != 0
    }

    #[inline]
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
    #[inline]
    fn list(&self, unit: Unit, blocks: &mut Vec<u32>) {
        blocks.clear();
        let mut link = self.last[unit];
        while link.block != 0 {
            blocks.push(link.block - 1);
            let Some(previous) = link.previous.checked_sub(1) else { break };
            link = self.earlier[previous as usize];
        }
    }
}
