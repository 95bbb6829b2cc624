//! What the allocator needs to know of machine code: temporaries, blocks, and which temporaries an instruction touches.
//!
//! There are no pseudo-instructions. A phi is a temporary that several plain moves write, and a tuple is built by
//! moves into its units; coalescing removes the moves that it can.

use ir::{Arena, Handle, handle};
use smallvec::SmallVec;

handle! {
    /// One register of a tuple. The units of a tuple have consecutive numbers.
    Unit
}
handle! {
    /// A temporary that needs consecutive registers.
    TupleId
}
handle!(BlockId);

impl Unit {
    #[inline]
    pub fn offset(self, by: u8) -> Self {
        Self(self.0 + u32::from(by))
    }

    /// So many units, from this one on.
    #[inline]
    pub fn run(self, length: u8) -> impl Iterator<Item = Self> + Clone {
        (self.0..self.0 + u32::from(length)).map(Self)
    }
}

/// The kinds of register that a chip has.
pub trait RegisterFile: Copy + Eq {
    type Register: Copy;
    type Operand;

    /// Whether other tuples may be placed inside one that has a fixed register. That suits results, but an argument's
    /// register would pin the file's size for longer than the argument does.
    const COALESCES_INTO_FIXED: bool;

    /// The operand for some consecutive units of one tuple.
    fn operand(first: Unit, dwords: u8) -> Self::Operand;

    /// What the number of a tuple's first register must be a multiple of.
    fn alignment(self, dwords: u8) -> u8;

    /// Whether its values are live along [`Block::lane_predecessors`], rather than along the wave's edges.
    fn follows_lanes(self) -> bool;
}

pub trait Instruction {
    fn for_each_read(&self, visit: impl FnMut(Unit));

    fn for_each_written(&self, visit: impl FnMut(Unit));

    /// Whether it may write a result before it has read all its sources.
    fn clobbers_early(&self) -> bool;

    /// The first units of the destination and of the source, if it is a plain move between temporaries.
    fn copied_units(&self) -> Option<[Unit; 2]>;
}

#[derive(Clone, Copy)]
pub struct Tuple<F: RegisterFile> {
    pub file: F,
    pub first: Unit,
    pub dwords: u8,
    /// Where the hardware puts an argument, or looks for a result.
    pub fixed: Option<F::Register>,
}

impl<F: RegisterFile> Tuple<F> {
    pub fn units(&self) -> impl Iterator<Item = Unit> + Clone + use<F> {
        self.first.run(self.dwords)
    }
}

#[derive(Clone)]
pub struct Temporaries<F: RegisterFile> {
    pub tuples: Arena<TupleId, Tuple<F>>,
    pub units: Arena<Unit, TupleId>,
    /// A copy of each tuple's file by unit, which saves a look-up in the hottest loops.
    files: Arena<Unit, F>,
}

impl<F: RegisterFile> Default for Temporaries<F> {
    fn default() -> Self {
        Self { tuples: Arena::default(), units: Arena::default(), files: Arena::default() }
    }
}

impl<F: RegisterFile> Temporaries<F> {
    pub fn reserve(&mut self, more: usize) {
        self.tuples.reserve(more);
        self.units.reserve(more);
        self.files.reserve(more);
    }

    pub fn create(&mut self, file: F, dwords: u8) -> F::Operand {
        let first = Unit::new(self.units.len());
        let tuple = self.tuples.push(Tuple { file, first, dwords, fixed: None });
        for _ in 0..dwords {
            self.units.push(tuple);
            self.files.push(file);
        }
        F::operand(first, dwords)
    }

    /// A unit's tuple, and its place in it.
    pub fn locate(&self, unit: Unit) -> (TupleId, u8) {
        let tuple = self.units[unit];
        (tuple, (unit.index() - self.tuples[tuple].first.index()) as u8)
    }

    pub fn file(&self, unit: Unit) -> F {
        self.files[unit]
    }
}

/// Only a block's last instruction may branch.
///
/// Where a wave runs both sides of a divergent `if` under a mask, it takes other edges than any of its lanes does. Where
/// each lane branches for itself, only the lanes' edges are filled in.
#[derive(Clone, Debug)]
pub struct Block<I> {
    pub insts: Vec<I>,
    pub wave_predecessors: SmallVec<[BlockId; 2]>,
    pub lane_predecessors: SmallVec<[BlockId; 2]>,
    /// For the block after an `if`, a loop or a skip: the block before it, through which every path to here goes.
    /// Liveness uses this to step over all the blocks in between.
    pub follows: Option<BlockId>,
    /// Some of the blocks in between end in a `break` or `continue`.
    pub follows_exits: bool,
    pub loop_depth: u16,
    /// How often the loops around it are estimated to run it. `None` outside any loop.
    pub runs: Option<f32>,
}

impl<I> Default for Block<I> {
    fn default() -> Self {
        Self {
            insts: Vec::new(),
            wave_predecessors: SmallVec::new(),
            lane_predecessors: SmallVec::new(),
            follows: None,
            follows_exits: false,
            loop_depth: 0,
            runs: None,
        }
    }
}

impl<I> Block<I> {
    /// The blocks that values of a file come from.
    pub fn predecessors(&self, file: impl RegisterFile) -> &[BlockId] {
        if file.follows_lanes() { &self.lane_predecessors } else { &self.wave_predecessors }
    }
}

/// A back end's code, as the allocator reads it.
pub struct Graph<'a, I, F: RegisterFile> {
    pub blocks: &'a Arena<BlockId, Block<I>>,
    /// The blocks in the order of their addresses.
    pub layout: &'a [BlockId],
    pub temps: &'a Temporaries<F>,
}
