//! A comparison that only narrows exec becomes `v_cmpx`, which writes exec itself and spares the wave a trip through
//! the scalar unit.

use ir::Arena;

use super::tidy::Stream;
use crate::isa::Opcode::{self, *};
use crate::isa::{Format, WaveSize};
use crate::mir::{BlockId, Inst, Operand, Unit, on_masks};
use crate::regalloc::Registers;

/// How many instructions the comparison may be moved past.
const REACH: usize = 8;
/// What sets `v_cmpx_*` apart from `v_cmp_*` in the hardware's numbers.
const WRITES_EXEC: u16 = 0x80;

pub fn compare_into_exec(stream: &mut Stream, registers: &Registers, uses: &Arena<Unit, u32>, wave: WaveSize) {
    // VcmpxPermlane: a permlane may not be the next VALU instruction, and what is next is not yet settled.
    if stream.iter().any(|(_, inst)| matches!(inst.opcode, v_permlane16_b32 | v_permlanex16_b32 | v_permlane64_b32)) {
        return;
    }
    let mut dropped = Vec::new();
    for index in 0..stream.len() {
        let Some((mask, is_inverted)) = narrowing(stream[index].1, wave) else { continue };
        let Some(place) = comparison_for(&stream[..=index], mask, registers) else { continue };
        let compare = &*stream[place].1;
        let narrow = &*stream[index].1;
        let Some(opcode) = into_exec(compare.opcode, is_inverted) else { continue };
        let saves_exec = narrow.written_units().any(|unit| uses[unit] > 0);
        if mask.units().any(|unit| uses[unit] > 1) || (saves_exec && overwrites(narrow, compare, registers)) {
            continue;
        }
        let save = Inst::new(on_masks(s_mov_b32, wave), &narrow.defs, &[Operand::EXEC], narrow.origin);
        let save = Inst { live: narrow.live, ..save };
        let compare = compare.clone();
        *stream[index].1 = Inst { opcode, defs: Default::default(), ..compare };
        if saves_exec {
            // The copy goes last of all, as its register may have been in use until now.
            (place..index - 1).for_each(|at| *stream[at].1 = stream[at + 1].1.clone());
            *stream[index - 1].1 = save;
        } else {
            stream[place + 1].0 = stream[place].0;
            dropped.push(place);
        }
    }
    dropped.sort();
    let mut dropped = dropped.into_iter().peekable();
    let mut places = 0..;
    stream.retain(|_| places.next().and_then(|place| dropped.next_if_eq(&place)).is_none());
}

/// The mask that an instruction narrows exec to, and whether it is to the mask's opposite instead.
fn narrowing(inst: &Inst, wave: WaveSize) -> Option<(Operand, bool)> {
    let is = |opcode| inst.opcode == on_masks(opcode, wave);
    match (&*inst.defs, &*inst.srcs) {
        (_, &[mask @ Operand::Temp(..)]) if is(s_and_saveexec_b32) || is(s_and_not0_saveexec_b32) => {
            Some((mask, is(s_and_not0_saveexec_b32)))
        }
        ([Operand::EXEC], &[Operand::EXEC, mask @ Operand::Temp(..)]) if is(s_and_b32) || is(s_and_not1_b32) => {
            Some((mask, is(s_and_not1_b32)))
        }
        _ => None,
    }
}

/// Where the instruction is that makes the last one's mask, if it can be put off until then.
fn comparison_for(stream: &[(Option<BlockId>, &mut Inst)], mask: Operand, registers: &Registers) -> Option<usize> {
    let last = stream.len() - 1;
    let place = (last.saturating_sub(REACH)..last).rfind(|&place| stream[place].1.defs.contains(&mask))?;
    let is_obstacle = |(_, inst): &(_, &mut Inst)| {
        inst.target.is_some() || inst.writes_exec() || overwrites(inst, stream[place].1, registers)
    };
    let is_straight = stream[place + 1..].iter().all(|(label, _)| label.is_none());
    (is_straight && !stream[place + 1..last].iter().any(is_obstacle)).then_some(place)
}

fn overwrites(writer: &Inst, reader: &Inst, registers: &Registers) -> bool {
    writer.written_units().any(|ours| reader.read_units().any(|theirs| registers[ours] == registers[theirs]))
}

/// The hardware numbers a comparison and its opposite from the two ends of their group.
fn into_exec(opcode: Opcode, is_inverted: bool) -> Option<Opcode> {
    let info = Some(opcode.info()).filter(|info| info.format == Format::Vopc && info.srcs[0] == info.srcs[1])?;
    let group = if info.srcs[0].is_float() { 0xf } else { 0x7 };
    let code = (info.code ^ if is_inverted { group } else { 0 }) | WRITES_EXEC;
    let family = &Opcode::ALL[v_cmpx_lt_f16 as usize..v_cmpx_class_f16 as usize];
    family.iter().copied().find(|other| other.info().code == code)
}
