//! Gives two 16-bit values that are live together one VGPR. A 16-bit instruction leaves the other half of its destination
//! as it is, so the later value can be written beside the earlier one. Needs [`Code::uses`], and keeps that up to date.

use ir::Arena;
use machine::regalloc::Instruction;

use crate::isa::{Flags, Format, Isa, Modifiers, Opcode};
use crate::mir::{Code, File, Inst, Operand, Unit};

/// A value that lives for fewer instructions frees too little to be worth the wait on its neighbour.
const LEAST_LIFE: u32 = 8;
/// So many registers with a free half are remembered.
const MAX_CANDIDATES: usize = 16;

/// What the whole code does with a unit.
#[derive(Clone, Copy, Default)]
struct Usage {
    writes: u32,
    /// A position in the layout.
    last_read: u32,
    /// A reader cannot name the high half.
    needs_low_half: bool,
    /// A move could no longer be coalesced away.
    is_moved: bool,
}

#[derive(Clone, Copy)]
struct Home {
    unit: Unit,
    is_high: bool,
}

/// A unit whose halves are given out.
struct Shared {
    unit: Unit,
    /// The last read of what is in the low half, and of what is in the high one.
    busy_until: [u32; 2],
}

pub fn share_halves(code: &mut Code) -> bool {
    let isa = code.generation.isa;
    let usages = usages(code, isa);
    let mut homes = Arena::<Unit, Option<Home>>::with_len(usages.len());
    let mut shared = Vec::<Shared>::new();
    let mut position = 0;
    let mut progress = false;
    for &block in &code.layout {
        shared.clear();
        for inst in &mut code.blocks[block].insts {
            position += 1;
            read_from_homes(inst, &homes);
            let Some(unit) = written_half(inst).filter(|&unit| code.temps.file(unit) == File::Vgpr) else { continue };
            let usage = usages[unit];
            let is_alone = code.temps.tuples[code.temps.units[unit]].dwords == 1;
            if usage.writes > 1 || usage.is_moved || !is_alone || usage.last_read < position + LEAST_LIFE {
                continue;
            }
            let can_be_high = !usage.needs_low_half && can_write_high(inst, isa);
            if let Some(home) = take_half(&mut shared, position, usage.last_read, can_be_high) {
                write_to(inst, home);
                homes[unit] = Some(home);
                progress = true;
            } else {
                shared.insert(0, Shared { unit, busy_until: [usage.last_read, 0] });
                shared.truncate(MAX_CANDIDATES);
            }
        }
    }
    if progress {
        code.count_uses();
    }
    progress
}

fn usages(code: &Code, isa: &Isa) -> Arena<Unit, Usage> {
    let mut usages = Arena::<Unit, Usage>::with_len(code.temps.units.len());
    for (inst, position) in code.insts().zip(1..) {
        inst.for_each_written(|unit| usages[unit].writes += 1);
        for (index, source) in inst.srcs.iter().enumerate() {
            for unit in source.units() {
                let usage = &mut usages[unit];
                usage.last_read = position;
                usage.needs_low_half |= !can_read_high(inst, index, isa);
                usage.is_moved |= inst.as_move().is_some();
            }
        }
    }
    usages
}

/// A free half whose neighbour stays in use for a while. It is busy from now `until` a position.
fn take_half(shared: &mut Vec<Shared>, now: u32, until: u32, can_be_high: bool) -> Option<Home> {
    shared.retain(|register| register.busy_until.iter().any(|&end| end >= now + LEAST_LIFE));
    let halves: &[usize] = if can_be_high { &[1, 0] } else { &[0] };
    shared.iter_mut().find_map(|register| {
        let &half = halves.iter().find(|&&half| register.busy_until[half] <= now)?;
        register.busy_until[half] = until;
        Some(Home { unit: register.unit, is_high: half == 1 })
    })
}

/// Whether `opsel` says which half each of its 16-bit operands is.
fn names_halves(inst: &Inst, isa: &Isa) -> bool {
    let is_plain = matches!(inst.opcode.format(), Format::Vop1 | Format::Vop2 | Format::Vop3 | Format::Vopc);
    isa.names_halves && is_plain && !inst.opcode.has(Flags::TIED) && inst.modifiers.dpp.is_none()
}

/// The unit of which the instruction writes the low half alone.
fn written_half(inst: &Inst) -> Option<Unit> {
    let info = inst.opcode.info();
    let (&[Operand::Temp(unit, 1)], &[ty]) = (&inst.defs[..], info.defs) else { return None };
    let is_plain = info.format.is_valu() && info.format != Format::Vinterp && !inst.opcode.has(Flags::TIED);
    (is_plain && ty.is_16_bit() && inst.srcs.len() == info.srcs.len()).then_some(unit)
}

fn can_write_high(inst: &Inst, isa: &Isa) -> bool {
    inst.opcode == Opcode::v_fma_mixlo_f16 || names_halves(inst, isa)
}

fn can_read_high(inst: &Inst, index: usize, isa: &Isa) -> bool {
    if inst.opcode.has(Flags::MIXED) {
        return inst.modifiers.opsel_hi >> index & 1 != 0;
    }
    names_halves(inst, isa) && inst.opcode.info().srcs.get(index).is_some_and(|ty| ty.is_16_bit())
}

fn read_from_homes(inst: &mut Inst, homes: &Arena<Unit, Option<Home>>) {
    for (index, source) in inst.srcs.iter_mut().enumerate() {
        if let Operand::Temp(unit, 1) = source
            && let Some(home) = homes[*unit]
        {
            *unit = home.unit;
            if home.is_high {
                inst.modifiers.opsel |= 1 << index;
            }
        }
    }
}

fn write_to(inst: &mut Inst, home: Home) {
    let register = Operand::Temp(home.unit, 1);
    inst.defs[0] = register;
    // That keeps the other half alive.
    inst.srcs.push(register);
    match (home.is_high, inst.opcode) {
        (false, _) => {}
        (true, Opcode::v_fma_mixlo_f16) => inst.opcode = Opcode::v_fma_mixhi_f16,
        (true, _) => inst.modifiers.opsel |= Modifiers::OPSEL_DEF,
    }
}
