//! Machine IR: real opcodes over temporaries, in blocks with two sets of edges.
//!
//! A wave runs both sides of a divergent `if`, one after the other, while each lane runs one. So scalar registers
//! are live along *wave* edges and vector registers along *lane* edges.

use ir::{Arena, Handle, OriginId, short_copy};
use machine::regalloc::{Graph, Instruction, RegisterFile};
use smallvec::SmallVec;

use crate::generation::Generation;
use crate::isa::{Bits, Flags, Modifiers, Opcode, Reg, WaveSize};
use crate::reg_counts::RegCounts;

pub use machine::regalloc::{BlockId, TupleId, Unit};

pub type Block = machine::regalloc::Block<Inst>;
pub type Temporaries = machine::regalloc::Temporaries<File>;
pub type Tuple = machine::regalloc::Tuple<File>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    Sgpr,
    Vgpr,
    /// A VGPR whose inactive lanes are written too, so that it can share a register with no ordinary one.
    WholeWave,
}

impl RegisterFile for File {
    type Register = Reg;
    type Operand = Operand;

    const COALESCES_INTO_FIXED: bool = false;

    fn operand(first: Unit, dwords: u8) -> Operand {
        Operand::Temp(first, dwords)
    }

    fn alignment(self, dwords: u8) -> u8 {
        if self == Self::Sgpr { dwords.min(4) } else { 1 }
    }

    fn follows_lanes(self) -> bool {
        self == Self::Vgpr
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Operand {
    /// Some consecutive units of one tuple: the first, and how many.
    Temp(Unit, u8),
    /// A VGPR here counts from the first of RDNA2's shared VGPRs, whose lanes are the same in both halves of a wave64.
    Fixed(Reg),
    Const(Bits),
    /// Left out; as the source of a move, any value.
    #[default]
    Off,
}

impl Operand {
    pub const EXEC: Self = Self::Fixed(Reg::EXEC);
    pub const NULL: Self = Self::Fixed(Reg::NULL);
    pub const ZERO: Self = Self::Const(Bits(0));

    pub fn slice(self, start: u8, dwords: u8) -> Self {
        match self {
            Self::Temp(first, _) => Self::Temp(Unit::new(first.index() + usize::from(start)), dwords),
            Self::Fixed(reg) => Self::Fixed(reg.offset(start.into())),
            Self::Const(bits) if dwords == 1 => Self::from((bits.0 >> (32 * start)) as u32),
            Self::Const(_) | Self::Off => self,
        }
    }

    pub fn word(self, index: u8) -> Self {
        self.slice(index, 1)
    }

    pub fn units(self) -> impl Iterator<Item = Unit> + Clone {
        let indices = match self {
            Self::Temp(first, dwords) => first.index()..first.index() + usize::from(dwords),
            _ => 0..0,
        };
        indices.map(Unit::new)
    }
}

impl From<u32> for Operand {
    fn from(word: u32) -> Self {
        Self::Const(Bits(word.into()))
    }
}

/// Operands are in the order of [`crate::isa::Instruction`], with two differences. An image address may be several
/// units long. A source beyond those of the opcode only keeps a value alive, for a write of some lanes, or of one half.
#[derive(Clone, Debug)]
pub struct Inst {
    pub opcode: Opcode,
    pub defs: SmallVec<[Operand; 1]>,
    pub srcs: SmallVec<[Operand; 3]>,
    pub modifiers: Modifiers,
    /// Where a branch goes.
    pub target: Option<BlockId>,
    pub origin: OriginId,
    /// How many registers are live once it has run. Scheduling and allocation fill this in.
    pub live: RegCounts,
    /// How often the loops around it are estimated to run it. It is copied from the block when blocks are dissolved.
    pub runs: f32,
}

impl Inst {
    #[inline]
    pub fn new(opcode: Opcode, defs: &[Operand], srcs: &[Operand], origin: OriginId) -> Self {
        Self {
            opcode,
            defs: short_copy(defs),
            srcs: short_copy(srcs),
            modifiers: Modifiers::default(),
            target: None,
            origin,
            live: RegCounts::default(),
            runs: 1.0,
        }
    }

    /// The destination and the source of a plain move.
    pub fn as_move(&self) -> Option<(Operand, Operand)> {
        let is_move = matches!(self.opcode, Opcode::v_mov_b32 | Opcode::s_mov_b32 | Opcode::s_mov_b64);
        (is_move && self.modifiers.dpp.is_none()).then(|| (self.defs[0], self.srcs[0]))
    }

    /// Whether it writes one half of a VGPR whose other half is in use.
    pub fn keeps_other_half(&self) -> bool {
        let info = self.opcode.info();
        self.srcs.len() > info.srcs.len() && info.format.is_valu() && info.defs.first().is_some_and(|ty| ty.is_16_bit())
    }

    pub fn writes_exec(&self) -> bool {
        self.defs.contains(&Operand::EXEC) || self.opcode.has(Flags::WRITES_EXEC)
    }

    pub fn read_units(&self) -> impl Iterator<Item = Unit> {
        self.srcs.iter().flat_map(|src| src.units())
    }

    pub fn written_units(&self) -> impl Iterator<Item = Unit> {
        self.defs.iter().flat_map(|def| def.units())
    }
}

/// The loops over all code use these rather than [`Inst::read_units`]: flattened iterators are slow in WebAssembly.
impl Instruction for Inst {
    fn for_each_read(&self, visit: impl FnMut(Unit)) {
        for_each_unit(&self.srcs, visit);
    }

    fn for_each_written(&self, visit: impl FnMut(Unit)) {
        for_each_unit(&self.defs, visit);
    }

    fn clobbers_early(&self) -> bool {
        self.opcode.has(Flags::EARLY_CLOBBER)
    }

    fn copied_units(&self) -> Option<[Unit; 2]> {
        match self.as_move()? {
            (Operand::Temp(to, _), Operand::Temp(from, _)) => Some([to, from]),
            _ => None,
        }
    }
}

#[inline]
fn for_each_unit(operands: &[Operand], mut visit: impl FnMut(Unit)) {
    for operand in operands {
        if let Operand::Temp(first, dwords) = *operand {
            for unit in first.run(dwords) {
                visit(unit);
            }
        }
    }
}

pub struct Code {
    pub generation: &'static Generation,
    pub wave: WaveSize,
    pub blocks: Arena<BlockId, Block>,
    /// The blocks in the order of their addresses.
    pub layout: Vec<BlockId>,
    pub temps: Temporaries,
    /// How often each unit is read, once dead code has been removed.
    pub uses: Arena<Unit, u32>,
    /// For each lane.
    pub scratch_bytes: u32,
    /// Some [`Operand::Fixed`] is a shared VGPR.
    pub has_shared_vgprs: bool,
}

impl Code {
    pub fn new(generation: &'static Generation, wave: WaveSize) -> Self {
        Self {
            generation,
            wave,
            blocks: Arena::default(),
            layout: Vec::new(),
            temps: Temporaries::default(),
            uses: Arena::default(),
            scratch_bytes: 0,
            has_shared_vgprs: false,
        }
    }

    pub fn graph(&self) -> Graph<'_, Inst, File> {
        Graph { blocks: &self.blocks, layout: &self.layout, temps: &self.temps }
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.layout.iter().flat_map(|&block| &self.blocks[block].insts)
    }

    pub fn inst_count(&self) -> usize {
        self.blocks.values().map(|block| block.insts.len()).sum()
    }

    pub fn count_uses(&mut self) {
        let mut uses = Arena::with_len(self.temps.units.len());
        for inst in self.insts() {
            inst.for_each_read(|unit| uses[unit] += 1);
        }
        self.uses = uses;
    }
}

/// Reorders `items` so that place `i` has the item that was at `order[i]`. Items that `order` leaves out end up after
/// the others. `order` is overwritten.
pub fn permute<T>(items: &mut [T], order: &mut [usize]) {
    for place in 0..order.len() {
        // If the item has been swapped out of an earlier place, `order` records where it went.
        let mut source = order[place];
        while source < place {
            source = order[source];
        }
        order[place] = source;
        if source != place {
            items.swap(place, source);
        }
    }
}
