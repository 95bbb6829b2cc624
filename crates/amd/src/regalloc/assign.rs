//! Gives each bundle the lowest registers that are free wherever it is live, in the order that bundles begin.

use ir::Arena;

use super::coalesce::Bundles;
use super::liveness::{Liveness, Range, Ranges};
use crate::isa::{Format, Opcode, Reg, Type};
use crate::mir::{Code, File, Operand, Tuple, TupleId, Unit};

/// A mask that lives longer than this many positions leaves VCC to others.
const VCC_LEASE: u32 = 80;

pub type Registers = Arena<Unit, Option<Reg>>;

#[derive(Clone, Copy, Default)]
struct Wishes {
    /// Only VCC can be a lane mask in a short encoding.
    vcc: bool,
    /// Pairs of units that would like one register: ours, then another's.
    partners: [Option<(Unit, Unit)>; 2],
}

/// Where a register is taken, the latest first. Bundles come in order, so what changes is near the end.
#[derive(Clone, Default)]
struct Bookings(Vec<Range>);

impl Bookings {
    /// How many end after a range starts.
    fn count_after(&self, range: Range) -> usize {
        self.0.partition_point(|booked| booked.end > range.start)
    }

    /// Forgets what ends by `now`.
    fn conflict(&mut self, ranges: &Ranges, now: u32) -> Option<Range> {
        while self.0.pop_if(|booked| booked.end <= now).is_some() {}
        let next = |range| self.0[..self.count_after(range)].last().copied();
        ranges.0.iter().find_map(|&range| next(range).filter(|booked| booked.overlaps(range)))
    }

    fn add(&mut self, ranges: &Ranges) {
        ranges.0.iter().rev().for_each(|&range| self.0.insert(self.count_after(range), range));
    }
}

struct Allocator<'a> {
    code: &'a Code,
    live: &'a Liveness,
    bundles: &'a Bundles,
    registers: Registers,
    /// By register number.
    taken: Vec<Bookings>,
    /// Each register is known to be taken from where the current bundle begins until there.
    busy_until: Vec<u32>,
}

/// Fails with the file that is too small.
pub fn assign(code: &Code, live: &Liveness, bundles: &Bundles, [sgprs, vgprs]: [u16; 2]) -> Result<Registers, File> {
    let temps = &code.temps;
    let all = usize::from(Reg::V0.0 + Reg::VGPR_COUNT);
    let registers = Registers::with_len(temps.units.len());
    let taken = vec![Bookings::default(); all];
    let busy_until = vec![0; all];
    let mut allocator = Allocator { code, live, bundles, registers, taken, busy_until };
    let wishes = allocator.wishes();
    let mut vgprs_end = Reg::V0.0;
    let mut whole_wave_start = None;
    for (start, id) in order(code, live, bundles) {
        let tuple = &temps.tuples[id];
        let (first, end) = match tuple.file {
            File::Sgpr => (0, sgprs),
            File::Vgpr => (Reg::V0.0, Reg::V0.0 + vgprs),
            File::WholeWave => (*whole_wave_start.get_or_insert(vgprs_end), all as u16),
        };
        let reg = tuple
            .fixed
            .or_else(|| allocator.choose(tuple, start, &wishes[id], first..end, vgprs_end))
            .ok_or(tuple.file)?;
        for (unit, reg) in units(tuple).zip(reg.range(tuple.dwords.into()).regs()) {
            allocator.taken[usize::from(reg.0)].add(&live[unit]);
            live[unit].0.first().inspect(|&&range| allocator.note_busy(reg.0, range, start));
            allocator.registers[unit] = Some(reg);
            vgprs_end = vgprs_end.max(reg.0 + 1);
        }
    }
    let mut registers = allocator.registers;
    temps.units.handles().for_each(|unit| registers[unit] = registers[bundles.resolve(temps, unit)]);
    Ok(registers)
}

/// The bundles and where they begin: the arguments first, and the whole-wave ones last.
fn order(code: &Code, live: &Liveness, bundles: &Bundles) -> Vec<(u32, TupleId)> {
    let mut order = Vec::with_capacity(code.temps.tuples.len());
    for (id, tuple) in code.temps.tuples.iter().filter(|&(id, _)| bundles.is_outermost(id)) {
        if let Some(start) = units(tuple).filter_map(|unit| Some(live[unit].0.first()?.start)).min() {
            order.push((start, id));
        }
    }
    order.sort_unstable();
    let mut ranks = [const { Vec::new() }; 3];
    for (start, id) in order {
        let Tuple { file, fixed, .. } = code.temps.tuples[id];
        ranks[usize::from(fixed.is_none()) + usize::from(file == File::WholeWave)].push((start, id));
    }
    ranks.concat()
}

fn units(tuple: &Tuple) -> impl Iterator<Item = Unit> + use<> {
    Operand::Temp(tuple.first, tuple.dwords).units()
}

impl Allocator<'_> {
    fn wishes(&self) -> Arena<TupleId, Wishes> {
        let temps = &self.code.temps;
        let mut wishes = Arena::<TupleId, Wishes>::with_len(temps.tuples.len());
        let resolve = |operand: Operand| operand.units().next().map(|unit| self.bundles.resolve(temps, unit));
        for inst in self.code.insts() {
            let info = inst.opcode.info();
            let masks = inst
                .defs
                .iter()
                .zip(info.defs)
                .chain(inst.srcs.iter().zip(info.srcs))
                .filter(|(_, ty)| **ty == Type::Mask);
            if matches!(info.format, Format::Vop2 | Format::Vopc) {
                masks.filter_map(|(&mask, _)| resolve(mask)).for_each(|mask| wishes[temps.units[mask]].vcc = true);
            }
            // A multiply-add into its addend has a short encoding.
            let is_fma = matches!(inst.opcode, Opcode::v_fma_f32 | Opcode::v_fma_f16);
            let ends = if is_fma { Some((inst.defs[0], inst.srcs[2])) } else { inst.as_move() };
            let Some((to, from)) = ends.and_then(|(to, from)| resolve(to).zip(resolve(from))) else { continue };
            for (ours, theirs) in [(to, from), (from, to)] {
                let free = wishes[temps.units[ours]].partners.iter_mut().find(|partner| partner.is_none());
                if let Some(partner) =
                    free.filter(|_| ours != theirs && temps.file(ours) == temps.file(theirs) && (ours == to || !is_fma))
                {
                    *partner = Some((ours, theirs));
                }
            }
        }
        wishes
    }

    fn choose(
        &mut self,
        tuple: &Tuple,
        start: u32,
        wishes: &Wishes,
        file: std::ops::Range<u16>,
        vgprs_end: u16,
    ) -> Option<Reg> {
        let dwords = u16::from(tuple.dwords);
        let is_brief = |hull: Range| hull.end - hull.start <= VCC_LEASE;
        if wishes.vcc
            && dwords <= 2
            && self.live[tuple.first].hull().is_some_and(is_brief)
            && self.is_free(tuple, start, Reg::VCC.0)
        {
            return Some(Reg::VCC);
        }
        let alignment = if tuple.file == File::Sgpr { dwords.min(4) } else { 1 };
        let wished = wishes.partners.map(|partner| {
            let (ours, theirs) = partner?;
            let first = self.registers[theirs]?.0.checked_sub(self.code.temps.locate(ours).1.into())?;
            (first >= file.start && first + dwords <= file.end.min(vgprs_end) && first.is_multiple_of(alignment))
                .then_some(first)
        });
        if let Some(first) = wished.into_iter().flatten().find(|&first| self.is_free(tuple, start, first)) {
            return Some(Reg(first));
        }
        let needed_from = self.live[tuple.first].hull().map_or(u32::MAX, |hull| hull.start);
        let mut first = file.start;
        loop {
            let candidates = self.busy_until.get(first.into()..(file.end + 1).saturating_sub(dwords).into())?;
            first += candidates.iter().position(|&end| end <= needed_from)? as u16;
            if first.is_multiple_of(alignment) && self.is_free(tuple, start, first) {
                return Some(Reg(first));
            }
            first = (first + 1).next_multiple_of(alignment);
        }
    }

    fn is_free(&mut self, tuple: &Tuple, start: u32, first: u16) -> bool {
        units(tuple).zip(first..).all(|(unit, reg)| {
            let obstacle = self.taken[usize::from(reg)].conflict(&self.live[unit], start);
            obstacle.inspect(|&obstacle| self.note_busy(reg, obstacle, start)).is_none()
        })
    }

    fn note_busy(&mut self, reg: u16, range: Range, now: u32) {
        if range.start <= now {
            self.busy_until[usize::from(reg)] = self.busy_until[usize::from(reg)].max(range.end);
        }
    }
}
