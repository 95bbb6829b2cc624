//! Moves loads up within their blocks, with the instructions that make their addresses, so that other work runs while
//! they wait for memory. A result then holds its registers for longer, which is allowed only where it costs no wave.
//!
//! Loads of one kind keep their order, and end up side by side where they can, which makes a clause.

use arrayvec::ArrayVec;
use ir::Arena;

use super::isa::{Flags, Format, Opcode};
use super::mir::{Code, File, Inst, Operand, Temporaries, Unit, permute};
use super::regalloc::{LiveOut, measure_pressure};
use super::stats::vgprs_at_same_occupancy;

/// The most instructions that move with a load.
const MAX_HELPERS: usize = 12;
/// The most loads that wait for another's address, so as to share a clause with it.
const MAX_CLAUSE: usize = 8;
/// The share of the SGPRs, and of the VGPRs, that is left for the gaps between tuples.
const SLACK: [u16; 2] = [4, 5];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Load {
    Vector,
    Shared,
    Scalar,
    Parameter,
}

impl Load {
    fn of(inst: &Inst) -> Option<Self> {
        let info = inst.opcode.info();
        match info.format {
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

    /// Whether it must stay after an instruction, whatever their operands. Scalar loads read only constant memory.
    fn is_held_by(self, inst: &Inst) -> bool {
        let format = inst.opcode.format();
        let other = Self::of(inst);
        let changes_state = inst.opcode.has(Flags::WRITES_EXEC)
            || inst.defs.iter().any(|&def| matches!(def, Operand::Fixed(_)) && def != Operand::NULL);
        other == Some(self)
            || changes_state
            || matches!(format, Format::Sopp | Format::Exp)
            || matches!(inst.opcode, Opcode::s_waitcnt_vscnt)
            || (other.is_none()
                && ((self == Self::Shared && format == Format::Ds) || (self == Self::Vector && format.is_vmem())))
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

pub fn hoist_loads(code: &mut Code, live_out: &LiveOut, [sgprs, vgprs]: [u16; 2]) {
    let demand = measure_pressure(code, live_out)[1];
    let room = [sgprs, vgprs.min(vgprs_at_same_occupancy(demand, code.wave))];
    let mut scheduler = Scheduler {
        temps: &code.temps,
        uses: &code.uses,
        limits: [0, 1].map(|file| room[file] - room[file] / SLACK[file]),
        marks: Arena::with_len(code.temps.units.len()),
        turn: 0,
        order: Vec::new(),
        loads: Vec::new(),
    };
    for block in code.blocks.values_mut() {
        scheduler.block(&mut block.insts);
    }
}

/// The last turns in which the moving instructions read a unit, and wrote it.
#[derive(Clone, Copy, Default)]
struct Marks {
    read: u32,
    written: u32,
}

struct Scheduler<'a> {
    temps: &'a Temporaries,
    uses: &'a Arena<Unit, u32>,
    limits: [u16; 2],
    marks: Arena<Unit, Marks>,
    turn: u32,
    /// The block's instructions, by their first places.
    order: Vec<usize>,
    loads: Vec<Option<Load>>,
}

impl Scheduler<'_> {
    fn block(&mut self, insts: &mut [Inst]) {
        self.order.clear();
        self.order.extend(0..insts.len());
        self.loads.clear();
        self.loads.extend(insts.iter().map(Load::of));
        // Descriptors and attributes follow the samples that need them, and then go further.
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
        self.turn += 1;
        let mut helpers = ArrayVec::<usize, MAX_HELPERS>::new();
        let mut to = from;
        let mut extra = self.enlist(&insts[self.order[from]], 0);
        for place in (from.saturating_sub(load.reach())..from).rev() {
            let inst = &mut insts[self.order[place]];
            if load.is_held_by(inst) || self.conflicts(inst) {
                break;
            } else if self.feeds(inst) {
                if !load.can_take(inst) || helpers.try_push(place).is_err() {
                    break;
                }
                let shared = self.enlist(inst, 2);
                extra = [0, 1].map(|file| extra[file] + shared[file]);
            } else if (0..2).any(|file| extra[file] > 0 && inst.live[file] + extra[file] > self.limits[file]) {
                break;
            } else {
                inst.live = [0, 1].map(|file| inst.live[file] + extra[file]);
            }
            to = place;
        }

        let earlier = self.order[..to].iter().rev().map(|&index| &insts[index]);
        let can_wait = |inst: &&Inst| Load::of(inst) == Some(load) && !self.feeds(inst) && !self.conflicts(inst);
        let clause = Some(earlier.take(MAX_CLAUSE).take_while(can_wait).count()).filter(|&length| length < MAX_CLAUSE);
        // The descriptors of a whole clause are live at once.
        let written = helpers.iter().flat_map(|&place| insts[self.order[place]].written_units());
        let sgprs = written.filter(|&unit| self.temps.file(unit) == File::Sgpr).count() as u16;
        let has_room = |&length: &usize| {
            sgprs == 0
                || self.order[to - length..to].iter().all(|&index| insts[index].live[0] + sgprs <= self.limits[0])
        };
        let start = to - clause.filter(has_room).unwrap_or(0);
        self.order[start..to].iter().for_each(|&index| insts[index].live[0] += sgprs);
        let mut live = insts[self.order[to]].live;
        live[0] += sgprs.saturating_sub(extra[0]);
        let moves = helpers.iter().rev().copied().zip(start..).chain([(from, to + helpers.len())]);
        for (old, new) in moves {
            insts[self.order[old]].live = live;
            self.order[new..=old].rotate_right(1);
        }
    }

    /// Makes an instruction one of those that move. Counts the SGPRs and VGPRs that it writes for so many uses.
    fn enlist(&mut self, inst: &Inst, least_uses: u32) -> [u16; 2] {
        let mut held = [0; 2];
        inst.for_each_read(|unit| self.marks[unit].read = self.turn);
        inst.for_each_written(|unit| {
            self.marks[unit].written = self.turn;
            held[usize::from(self.temps.file(unit) != File::Sgpr)] += u16::from(self.uses[unit] >= least_uses);
        });
        held
    }

    fn feeds(&self, inst: &Inst) -> bool {
        let mut feeds = false;
        inst.for_each_written(|unit| feeds |= self.marks[unit].read == self.turn);
        feeds
    }

    fn conflicts(&self, inst: &Inst) -> bool {
        let mut conflicts = false;
        inst.for_each_read(|unit| conflicts |= self.marks[unit].written == self.turn);
        inst.for_each_written(|unit| conflicts |= self.marks[unit].written == self.turn);
        conflicts
    }
}
