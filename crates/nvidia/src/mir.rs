//! Machine IR: the hardware's own instructions over temporaries, in blocks.
//!
//! Until allocation, the number of a register is that of a [`Unit`]. Convergence barriers are the exception: each has its
//! real number from the start.
//!
//! Every thread branches for itself, so blocks have only the edges that a thread can take. That is enough for uniform
//! registers too, since they are written only where the warp has not split.

use ir::{Arena, Handle, OriginId};
use machine::regalloc::{Graph, RegisterFile};
use nvidia_isa::{File, Instruction, Opcode, Register, Source, Value};

pub use machine::regalloc::{BlockId, Unit};

pub type Block = machine::regalloc::Block<Inst>;
pub type Temporaries = machine::regalloc::Temporaries<Class>;
pub type Tuple = machine::regalloc::Tuple<Class>;

/// The register files that temporaries are in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    General,
    Uniform,
    Predicate,
}

/// Something for each [`Class`], in that order.
pub type PerClass<T> = [T; 3];

impl Class {
    pub const ALL: PerClass<Self> = [Self::General, Self::Uniform, Self::Predicate];

    pub fn file(self) -> File {
        match self {
            Self::General => File::General,
            Self::Uniform => File::Uniform,
            Self::Predicate => File::Predicate,
        }
    }
}

impl RegisterFile for Class {
    type Register = u16;
    type Operand = Unit;

    const COALESCES_INTO_FIXED: bool = true;

    fn operand(first: Unit, _dwords: u8) -> Unit {
        first
    }

    fn alignment(self, dwords: u8) -> u8 {
        dwords.next_power_of_two().min(4)
    }

    fn follows_lanes(self) -> bool {
        true
    }
}

pub fn unit_of(register: Register) -> Unit {
    Unit::new(register.number as usize)
}

/// What an instruction is to the passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its results depend on its sources alone. A `MOV` may also copy a predicate.
    Pure,
    /// They depend on memory that can change.
    Reads,
    /// It changes memory, or must keep its place among those that do.
    Writes,
    /// It decides which threads run on. Nothing moves across it.
    Control,
    /// No instruction: from here on its destination holds a value that nothing depends on.
    Undefined,
    /// No instruction: its source stays in its register up to here.
    KeepAlive,
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// The target of a branch is the number of a block, until `finish` makes it that of a line.
    pub instruction: Instruction,
    pub role: Role,
    /// How many registers each operand takes. That is slow to work out, and asked for often.
    pub source_widths: [u8; 5],
    pub destination_widths: [u8; 3],
    /// Other threads of the warp may be elsewhere.
    pub is_divergent: bool,
    /// How many registers hold a value once it has run. Allocation fills this in.
    pub live: PerClass<u8>,
    pub origin: OriginId,
    /// How often the loops around it are estimated to run it. It is copied from the block when blocks are dissolved.
    pub runs: f32,
}

impl Inst {
    pub fn new(instruction: Instruction, role: Role, origin: OriginId) -> Self {
        let source_width = |index: usize| match instruction.sources[index].value {
            Value::Register(_) => instruction.source_width(index) as u8,
            _ => 0,
        };
        let destination_width =
            |index: usize| instruction.destinations[index].map_or(0, |_| instruction.destination_width(index) as u8);
        Self {
            instruction,
            role,
            source_widths: std::array::from_fn(source_width),
            destination_widths: std::array::from_fn(destination_width),
            is_divergent: false,
            live: [0; 3],
            origin,
            runs: 1.0,
        }
    }

    /// Another instruction for the same work, in the same place.
    pub fn beside(&self, instruction: Instruction, role: Role) -> Self {
        Self {
            is_divergent: self.is_divergent,
            live: self.live,
            runs: self.runs,
            ..Self::new(instruction, role, self.origin)
        }
    }

    pub fn is(&self, opcode: Opcode) -> bool {
        self.instruction.opcode == opcode
    }

    /// The destination and the source, if it is a plain move within one file.
    pub fn as_copy(&self) -> Option<[Register; 2]> {
        let Instruction { opcode: Opcode::Mov, destinations: [Some(to), ..], sources: [source, ..], .. } =
            self.instruction
        else {
            return None;
        };
        source.register().filter(|from| from.file == to.file && !source.negate).map(|from| [to, from])
    }

    /// Visits each register of each source, and the guard. Convergence barriers are left out.
    #[inline]
    pub fn for_each_source(&self, mut visit: impl FnMut(Register)) {
        if let Some(guard) = self.instruction.guard.register() {
            visit(guard);
        }
        for (source, width) in self.instruction.sources.iter().zip(self.source_widths) {
            if let Some(first) = source.register() {
                visit_run(first, width, &mut visit);
            }
        }
    }

    #[inline]
    pub fn for_each_destination(&self, mut visit: impl FnMut(Register)) {
        for (destination, width) in self.instruction.destinations.iter().zip(self.destination_widths) {
            if let Some(first) = *destination {
                visit_run(first, width, &mut visit);
            }
        }
    }

    /// Replaces the first register of each operand. Convergence barriers are left alone.
    pub fn rename(&mut self, renamed: impl Fn(Register) -> Register) {
        let instruction = &mut self.instruction;
        let sources = instruction.sources.iter_mut().chain([&mut instruction.guard]);
        let read = sources.filter_map(|source| match &mut source.value {
            Value::Register(register) => Some(register),
            _ => None,
        });
        for register in read.chain(instruction.destinations.iter_mut().flatten()) {
            if register.file != File::Barrier {
                *register = renamed(*register);
            }
        }
    }
}

#[inline]
fn visit_run(first: Register, width: u8, visit: &mut impl FnMut(Register)) {
    if first.file != File::Barrier {
        for word in 0..width {
            visit(first.plus(word.into()));
        }
    }
}

impl machine::regalloc::Instruction for Inst {
    fn for_each_read(&self, mut visit: impl FnMut(Unit)) {
        self.for_each_source(|register| visit(unit_of(register)));
    }

    fn for_each_written(&self, mut visit: impl FnMut(Unit)) {
        self.for_each_destination(|register| visit(unit_of(register)));
    }

    fn clobbers_early(&self) -> bool {
        false
    }

    fn copied_units(&self) -> Option<[Unit; 2]> {
        self.as_copy().map(|ends| ends.map(unit_of))
    }
}

/// An instruction with its first sources.
pub fn instruction(opcode: Opcode, sources: &[Source]) -> Instruction {
    Instruction::new(opcode).reading(sources)
}

/// A constant as a source. Zero has a register of its own.
pub fn number(bits: u32) -> Source {
    if bits == 0 { Source::ZERO } else { Source::immediate(bits) }
}

pub fn target(block: BlockId) -> Source {
    Source::target(block.index() as u32)
}

/// An `if` whose first side is one short block, and which may therefore end up with guards in place of its branches.
#[derive(Clone, Copy)]
pub struct ShortBranch {
    /// It ends with any `BSSY`, and the branch around the first side.
    pub head: BlockId,
    pub first: BlockId,
    /// The other side, if the first one runs on to the end of the `if`. It is then one short block too.
    pub second: Option<BlockId>,
    /// The block that is only a `BSYNC`.
    pub meeting: Option<BlockId>,
}

#[derive(Default)]
pub struct Code {
    pub blocks: Arena<BlockId, Block>,
    /// The blocks in the order of their addresses.
    pub layout: Vec<BlockId>,
    pub temps: Temporaries,
    pub short_branches: Vec<ShortBranch>,
    /// For each thread: its indexed locals, then its spills.
    pub local_bytes: u32,
}

impl Code {
    pub fn graph(&self) -> Graph<'_, Inst, Class> {
        Graph { blocks: &self.blocks, layout: &self.layout, temps: &self.temps }
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.layout.iter().flat_map(|&block| &self.blocks[block].insts)
    }

    pub fn inst_count(&self) -> usize {
        self.blocks.values().map(|block| block.insts.len()).sum()
    }

    /// The first of some new registers.
    pub fn temporary(&mut self, class: Class, width: u8) -> Register {
        Register::new(class.file(), self.temps.create(class, width).index() as u32)
    }
}
