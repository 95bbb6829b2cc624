//! Moves loads up within their blocks, with the instructions that make their addresses, so that other work runs while
//! they wait for memory. A result then holds its registers for longer, which is allowed only where it does not lower the occupancy.
//!
//! Loads of one kind keep their order, and end up side by side where they can, which makes a clause.
//!
//! Needs [`Code::uses`]. Nothing moves between blocks, so the [`LiveOut`] stays valid.

use arrayvec::ArrayVec;
use ir::Arena;
use machine::regalloc::{Instruction, LiveOut};

use crate::isa::{Flags, Format, Opcode};
use crate::mir::{Code, File, Inst, Operand, Temporaries, Unit, permute};
use crate::occupancy::Simd;
use crate::reg_counts::RegCounts;
use crate::regalloc::measure_pressure;

/// The most instructions that move with a load because it depends on them.
const MAX_DEPENDENCIES: usize = 12;
/// The most loads that wait for another's address, so as to share a clause with it.
const MAX_CLAUSE: usize = 8;
/// One register in this many is left free, for the gaps that allocation leaves between tuples.
const SGPR_RESERVE_DIVISOR: u16 = 4;
const VGPR_RESERVE_DIVISOR: u16 = 5;
/// The fewest uses with which a moved result counts as live for longer. That of a load always does. That of an address
/// dies at the load, unless something else uses it too.
const USES_OF_A_LOAD: u32 = 0;
const USES_OF_AN_ADDRESS: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Load {
    Vector,
    Shared,
    Scalar,
    Parameter,
}

/// The loads that cannot pass an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Held {
    None,
    Kind(Load),
    All,
}

impl Load {
    fn of(inst: &Inst) -> Option<Self> {
        let info = inst.opcode.info();
        match info.format {
            _ if info.flags.contains(Flags::CLOCK) => None,
            Format::Smem => Some(Self::Scalar),
            Format::Ldsdir => Some(Self::Parameter),
            _ if info.defs.is_empty() || info.atomic.is_some() => None,
            Format::Ds => info.flags.contains(Flags::LOAD).then_some(Self::Shared),
            format => format.is_vmem().then_some(Self::Vector),
        }
    }

    /// How many instructions it is worth passing.
    fn reach(self) -> usize {
        match self {
            Self::Vector => 96,
            Self::Shared | Self::Scalar => 32,
            Self::Parameter => 12,
        }
    }

    /// Which loads must stay after an instruction, whatever their operands. Scalar loads read only constant memory.
    fn held_by(inst: &Inst) -> Held {
        let format = inst.opcode.format();
        let changes_state = inst.opcode.has(Flags::WRITES_EXEC)
            || inst.defs.iter().any(|&def| matches!(def, Operand::Fixed(_)) && def != Operand::NULL);
        let is_control = inst.opcode.is_control() || format == Format::Exp;
        match Self::of(inst) {
            _ if changes_state || is_control || inst.opcode.has(Flags::CLOCK) => Held::All,
            Some(load) => Held::Kind(load),
            // A store or an atomic might change what they read.
            None if format == Format::Ds => Held::Kind(Self::Shared),
            None if format.is_vmem() => Held::Kind(Self::Vector),
            None => Held::None,
        }
    }

    /// Whether an instruction that it depends on can move with it.
    fn can_take(self, inst: &Inst) -> bool {
        let format = inst.opcode.format();
        let is_cheap = match Self::of(inst) {
            Some(Load::Scalar | Load::Parameter) => self == Self::Vector,
            _ => format.is_salu() || format.is_valu(),
        };
        is_cheap && !inst.opcode.has(Flags::READS_SCC | Flags::WRITES_SCC) && inst.opcode != Opcode::s_getpc_b64
    }
}

pub fn hoist_loads(code: &mut Code, live_out: &LiveOut, budget: RegCounts) {
    let pressure = measure_pressure(code, live_out);
    // SGPRs never limit the occupancy.
    let sgprs = budget.sgprs;
    let simd = Simd { vgpr_file: code.generation.vgpr_file, wave: code.wave };
    let vgprs = budget.vgprs.min(simd.vgprs_at_same_occupancy(pressure.vgprs));
    let mut scheduler = Scheduler {
        temps: &code.temps,
        uses: &code.uses,
        limits: RegCounts { sgprs: sgprs - sgprs / SGPR_RESERVE_DIVISOR, vgprs: vgprs - vgprs / VGPR_RESERVE_DIVISOR },
        marks: Arena::with_len(code.temps.units.len()),
        turn: 0,
        order: Vec::new(),
        loads: Vec::new(),
        holds: Vec::new(),
    };
    for block in code.blocks.values_mut() {
        scheduler.block(&mut block.insts);
    }
}

/// The last turns in which a moving instruction read a unit, and wrote it.
#[derive(Clone, Copy, Default)]
struct Marks {
    read: u32,
    written: u32,
}

/// How far one load goes. Places are those of [`Scheduler::order`].
struct Hoist {
    to: usize,
    /// The places of the instructions that go with it, the last first.
    dependencies: ArrayVec<usize, MAX_DEPENDENCIES>,
    /// The registers that become live across the instructions that it passes.
    extra: RegCounts,
}

struct Scheduler<'a> {
    temps: &'a Temporaries,
    uses: &'a Arena<Unit, u32>,
    /// The most registers that hoisting may make live.
    limits: RegCounts,
    marks: Arena<Unit, Marks>,
    /// Counts the loads that have been tried. A new turn makes all marks stale, so that they need no clearing.
    turn: u32,
    /// The new order of the block, as indices into its instructions, which stay where they are until the end.
    order: Vec<usize>,
    /// The kind of each instruction that is a load, by that index.
    loads: Vec<Option<Load>>,
    /// What each instruction holds back, by that index.
    holds: Vec<Held>,
}

impl Scheduler<'_> {
    fn block(&mut self, insts: &mut [Inst]) {
        self.loads.clear();
        self.loads.extend(insts.iter().map(Load::of));
        if self.loads.iter().all(Option::is_none) {
            return;
        }
        self.holds.clear();
        self.holds.extend(insts.iter().map(Load::held_by));
        self.order.clear();
        self.order.extend(0..insts.len());
        // Samples go first, and take their descriptors and attributes along. Those then get a turn to go further.
        for kinds in [[Load::Vector, Load::Shared], [Load::Scalar, Load::Parameter]] {
            for place in 1..insts.len() {
                if let Some(load) = self.loads[self.order[place]].filter(|load| kinds.contains(load)) {
                    self.hoist(insts, place, load);
                }
            }
        }
        permute(insts, &mut self.order);
    }

    fn hoist(&mut self, insts: &mut [Inst], from: usize, load: Load) {
        let Hoist { to, dependencies, extra } = self.climb(insts, from, load);
        if to == from {
            return;
        }

        // The dependencies go above the clause that the load joins. All its descriptors are then live at once.
        let written = dependencies.iter().flat_map(|&place| insts[self.order[place]].written_units());
        let sgprs = written.filter(|&unit| self.temps.file(unit) == File::Sgpr).count() as u16;
        let clause_start = self.clause_start(insts, to, load, sgprs);
        for &index in &self.order[clause_start..to] {
            insts[index].live.sgprs += sgprs;
        }

        let mut live = insts[self.order[to]].live;
        live.sgprs += sgprs.saturating_sub(extra.sgprs);
        let mut move_up = |old: usize, new: usize| {
            insts[self.order[old]].live = live;
            self.order[new..=old].rotate_right(1);
        };
        for (&old, new) in dependencies.iter().rev().zip(clause_start..) {
            move_up(old, new);
        }
        move_up(from, to + dependencies.len());
    }

    /// Finds how far up a load can go, and adds its registers to the pressure of the instructions that it passes.
    fn climb(&mut self, insts: &mut [Inst], from: usize, load: Load) -> Hoist {
        self.turn += 1;
        let mut dependencies = ArrayVec::new();
        let mut to = from;
        let mut extra = self.mark_as_moving(&insts[self.order[from]], USES_OF_A_LOAD);
        for place in (from.saturating_sub(load.reach())..from).rev() {
            let inst = &mut insts[self.order[place]];
            let held = self.holds[self.order[place]];
            if held == Held::All || held == Held::Kind(load) || self.conflicts(inst) {
                break;
            }
            if self.feeds(inst) {
                if !load.can_take(inst) || dependencies.is_full() {
                    break;
                }
                dependencies.push(place);
                extra += self.mark_as_moving(inst, USES_OF_AN_ADDRESS);
            } else {
                let exceeds = |file: File| extra[file] > 0 && inst.live[file] + extra[file] > self.limits[file];
                if exceeds(File::Sgpr) || exceeds(File::Vgpr) {
                    break;
                }
                inst.live += extra;
            }
            to = place;
        }
        Hoist { to, dependencies, extra }
    }

    /// Where the loads just before `to` begin, if there is room to keep `sgprs` more live across them. Otherwise `to`.
    fn clause_start(&self, insts: &[Inst], to: usize, load: Load, sgprs: u16) -> usize {
        let can_wait = |inst: &&Inst| Load::of(inst) == Some(load) && !self.feeds(inst) && !self.conflicts(inst);
        let earlier = self.order[..to].iter().rev().map(|&index| &insts[index]);
        let length = earlier.take(MAX_CLAUSE).take_while(can_wait).count();
        let clause = &self.order[to - length..to];
        let has_room = sgprs == 0 || clause.iter().all(|&index| insts[index].live.sgprs + sgprs <= self.limits.sgprs);
        if length < MAX_CLAUSE && has_room { to - length } else { to }
    }

    /// Also counts the registers that the instruction writes and that have at least `min_uses` uses.
    fn mark_as_moving(&mut self, inst: &Inst, min_uses: u32) -> RegCounts {
        let mut held = RegCounts::default();
        inst.for_each_read(|unit| self.marks[unit].read = self.turn);
        inst.for_each_written(|unit| {
            self.marks[unit].written = self.turn;
            if self.uses[unit] >= min_uses {
                held[self.temps.file(unit)] += 1;
            }
        });
        held
    }

    /// Whether it writes something that a moving instruction reads.
    fn feeds(&self, inst: &Inst) -> bool {
        let mut feeds = false;
        inst.for_each_written(|unit| feeds |= self.marks[unit].read == self.turn);
        feeds
    }

    /// Whether it reads or writes something that a moving instruction writes.
    fn conflicts(&self, inst: &Inst) -> bool {
        let mut conflicts = false;
        inst.for_each_read(|unit| conflicts |= self.marks[unit].written == self.turn);
        inst.for_each_written(|unit| conflicts |= self.marks[unit].written == self.turn);
        conflicts
    }
}
