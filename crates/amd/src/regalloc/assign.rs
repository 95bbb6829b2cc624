//! Gives each bundle the lowest registers that are free wherever it is live, in the order that bundles begin. A hint
//! comes first, if its registers are free.

use ir::Arena;
use machine::regalloc::{Bundles, Liveness, RegisterFile, RegisterMap};

use crate::isa::{Format, Opcode, Reg, Type};
use crate::mir::{Code, File, Inst, Operand, Tuple, TupleId, Unit};
use crate::reg_counts::RegCounts;

/// A mask that lives longer than this many positions leaves VCC to others.
const MAX_VCC_LIFE: u32 = 80;

pub type Registers = Arena<Unit, Option<Reg>>;

/// The registers that would make a bundle's instructions shorter, or make a move idle.
#[derive(Clone, Copy, Default)]
struct Hints {
    /// Only VCC can be a lane mask in a short encoding.
    vcc: bool,
    affinities: [Option<Affinity>; 2],
}

/// A unit of the bundle, and a unit of another whose register it should share.
#[derive(Clone, Copy)]
struct Affinity {
    ours: Unit,
    theirs: Unit,
}

struct Allocator<'a> {
    code: &'a Code,
    live: &'a Liveness,
    registers: Registers,
    map: RegisterMap<'a>,
    /// The number after that of the highest VGPR so far.
    vgprs_end: u16,
}

/// Fails with the file that is too small.
pub fn assign(code: &Code, live: &Liveness, bundles: &Bundles, budget: RegCounts) -> Result<Registers, File> {
    let temps = &code.temps;
    let hints = hints(code, bundles);
    let mut allocator = Allocator {
        code,
        live,
        registers: Registers::with_len(temps.units.len()),
        map: RegisterMap::new(live, Reg::LIMIT.into()),
        vgprs_end: Reg::V0.0,
    };
    let mut whole_wave_start = None;
    for (start, id) in order(code, live, bundles) {
        let tuple = &temps.tuples[id];
        allocator.map.now = start;
        let allowed = match tuple.file {
            File::Sgpr => 0..budget.sgprs,
            File::Vgpr => Reg::V0.0..Reg::V0.0 + budget.vgprs,
            // These come last, and go above all ordinary VGPRs.
            File::WholeWave => *whole_wave_start.get_or_insert(allocator.vgprs_end)..Reg::LIMIT,
        };
        let first = match tuple.fixed {
            Some(reg) => reg,
            None => allocator.choose(tuple, &hints[id], allowed).ok_or(tuple.file)?,
        };
        allocator.take(tuple, first);
    }

    let mut registers = allocator.registers;
    for unit in temps.units.handles() {
        registers[unit] = registers[bundles.resolve(temps, unit)];
    }
    Ok(registers)
}

/// The bundles and where they begin: the arguments first, and the whole-wave ones last.
fn order(code: &Code, live: &Liveness, bundles: &Bundles) -> Vec<(u32, TupleId)> {
    let mut arguments = Vec::new();
    let mut ordinary = Vec::with_capacity(code.temps.tuples.len());
    let mut whole_wave = Vec::new();
    for (id, tuple) in code.temps.tuples.iter().filter(|&(id, _)| bundles.is_outermost(id)) {
        let starts = tuple.units().filter_map(|unit| Some(live[unit].0.first()?.start));
        let Some(start) = starts.min() else { continue };
        if tuple.fixed.is_some() {
            arguments.push((start, id));
        } else if tuple.file == File::WholeWave {
            whole_wave.push((start, id));
        } else {
            ordinary.push((start, id));
        }
    }
    let mut groups = [arguments, ordinary, whole_wave];
    for group in &mut groups {
        // They are nearly in order, which the stable sort makes use of. It keeps the order of the ids too.
        group.sort_by_key(|&(start, _)| start);
    }
    groups.concat()
}

fn hints(code: &Code, bundles: &Bundles) -> Arena<TupleId, Hints> {
    let temps = &code.temps;
    let mut hints = Arena::<TupleId, Hints>::with_len(temps.tuples.len());
    let resolve = |operand: Operand| operand.units().next().map(|unit| bundles.resolve(temps, unit));
    let add_affinity = |hints: &mut Arena<TupleId, Hints>, ours: Operand, theirs: Operand| {
        if let Some(ours) = resolve(ours)
            && let Some(theirs) = resolve(theirs)
            && ours != theirs
            && temps.file(ours) == temps.file(theirs)
            && let Some(free) = hints[temps.units[ours]].affinities.iter_mut().find(|slot| slot.is_none())
        {
            *free = Some(Affinity { ours, theirs });
        }
    };
    for inst in code.insts() {
        if inst.opcode.info().has_restricted_operand && matches!(inst.opcode.format(), Format::Vop2 | Format::Vopc) {
            for mask in lane_masks(inst).filter_map(resolve) {
                hints[temps.units[mask]].vcc = true;
            }
        }
        if matches!(inst.opcode, Opcode::v_fma_f32 | Opcode::v_fma_f16) {
            // A multiply-add into its addend has a short encoding.
            add_affinity(&mut hints, inst.defs[0], inst.srcs[2]);
        } else if let Some((to, from)) = inst.as_move() {
            add_affinity(&mut hints, to, from);
            add_affinity(&mut hints, from, to);
        }
    }
    hints
}

fn lane_masks(inst: &Inst) -> impl Iterator<Item = Operand> {
    let info = inst.opcode.info();
    let defs = inst.defs.iter().zip(info.defs);
    let srcs = inst.srcs.iter().zip(info.srcs);
    defs.chain(srcs).filter(|&(_, &ty)| ty == Type::Mask).map(|(&operand, _)| operand)
}

impl Allocator<'_> {
    fn choose(&mut self, tuple: &Tuple, hints: &Hints, allowed: std::ops::Range<u16>) -> Option<Reg> {
        let dwords = u16::from(tuple.dwords);
        let hull = self.live[tuple.first].hull();
        let is_brief = hull.is_some_and(|hull| hull.end - hull.start <= MAX_VCC_LIFE);
        if hints.vcc && dwords <= 2 && is_brief && self.map.is_free(tuple, Reg::VCC.0) {
            return Some(Reg::VCC);
        }

        let alignment = u16::from(tuple.file.alignment(tuple.dwords));
        for &Affinity { ours, theirs } in hints.affinities.iter().flatten() {
            let (_, place) = self.code.temps.locate(ours);
            let Some(first) = self.registers[theirs].and_then(|reg| reg.0.checked_sub(place.into())) else { continue };
            // A hint is not worth more VGPRs in all.
            let is_allowed = first >= allowed.start && first + dwords <= allowed.end.min(self.vgprs_end);
            if is_allowed && first.is_multiple_of(alignment) && self.map.is_free(tuple, first) {
                return Some(Reg(first));
            }
        }

        self.map.first_fit(tuple, allowed).map(Reg)
    }

    fn take(&mut self, tuple: &Tuple, first: Reg) {
        self.map.take(tuple, first.0);
        for (unit, reg) in tuple.units().zip(first.0..) {
            self.registers[unit] = Some(Reg(reg));
            self.vgprs_end = self.vgprs_end.max(reg + 1);
        }
    }
}
