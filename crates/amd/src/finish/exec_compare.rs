//! A comparison that only narrows exec becomes `v_cmpx`, which writes exec itself and spares the wave a trip through
//! the scalar unit. Works on the stream that `linearize` leaves.

use ir::Arena;
use smallvec::SmallVec;

use super::linearize::{Entry, Stream};
use crate::isa::Opcode::{self, *};
use crate::isa::{Flags, WaveSize};
use crate::mir::{Inst, Operand, Unit};
use crate::regalloc::Registers;

/// How many instructions the comparison may be moved past.
const REACH: usize = 8;

pub fn compare_into_exec(stream: &mut Stream, registers: &Registers, uses: &Arena<Unit, u32>, wave: WaveSize) {
    // VcmpxPermlane: a permlane may not be the next VALU instruction, and what is next is not yet settled.
    if stream.iter().any(|entry| entry.inst.opcode.has(Flags::PERMLANE)) {
        return;
    }
    let mut dropped = Vec::new();
    for index in 0..stream.len() {
        let Some(Narrowing { mask, is_inverted }) = Narrowing::of(stream[index].inst, wave) else { continue };
        let Some(place) = comparison_for(&stream[..=index], mask, registers) else { continue };
        let compare = &*stream[place].inst;
        let narrow = &*stream[index].inst;
        let Some(opcode) = into_exec(compare.opcode, is_inverted) else { continue };
        let has_other_uses = mask.units().any(|unit| uses[unit] > 1);
        let saves_exec = narrow.written_units().any(|unit| uses[unit] > 0);
        if has_other_uses || (saves_exec && overwrites(narrow, compare, registers)) {
            continue;
        }

        let mut save = Inst::new(s_mov_b32.on_masks(wave), &narrow.defs, &[Operand::EXEC], narrow.origin);
        save.live = narrow.live;
        *stream[index].inst = Inst { opcode, defs: SmallVec::new(), ..compare.clone() };
        if saves_exec {
            // The copy of exec goes just before the `v_cmpx`, as its register may have been in use until then.
            for at in place..index - 1 {
                *stream[at].inst = stream[at + 1].inst.clone();
            }
            *stream[index - 1].inst = save;
        } else {
            stream[place + 1].label = stream[place].label;
            dropped.push(place);
        }
    }
    if !dropped.is_empty() {
        remove_all(stream, dropped);
    }
}

fn remove_all(stream: &mut Stream, mut places: Vec<usize>) {
    places.sort();
    let mut places = places.into_iter().peekable();
    let mut place = 0;
    stream.retain(|_| {
        let is_removed = places.next_if_eq(&place).is_some();
        place += 1;
        !is_removed
    });
}

/// A scalar instruction that keeps only some lanes of exec.
struct Narrowing {
    mask: Operand,
    /// It keeps the lanes that are not in the mask.
    is_inverted: bool,
}

impl Narrowing {
    fn of(inst: &Inst, wave: WaveSize) -> Option<Self> {
        if !inst.opcode.format().is_salu() {
            return None;
        }
        let (mask, plain, inverted) = match (&*inst.defs, &*inst.srcs) {
            (_, &[mask @ Operand::Temp(..)]) => (mask, s_and_saveexec_b32, s_and_not0_saveexec_b32),
            ([Operand::EXEC], &[Operand::EXEC, mask @ Operand::Temp(..)]) => (mask, s_and_b32, s_and_not1_b32),
            _ => return None,
        };
        let is_inverted = inst.opcode == inverted.on_masks(wave);
        (is_inverted || inst.opcode == plain.on_masks(wave)).then_some(Self { mask, is_inverted })
    }
}

/// Where the instruction is that makes the last one's mask, if it can be put off until then.
fn comparison_for(stream: &[Entry], mask: Operand, registers: &Registers) -> Option<usize> {
    let last = stream.len() - 1;
    let place = (last.saturating_sub(REACH)..last).rfind(|&place| stream[place].inst.defs.contains(&mask))?;
    let is_obstacle = |Entry { inst, .. }: &Entry| {
        inst.target.is_some() || inst.writes_exec() || overwrites(inst, stream[place].inst, registers)
    };
    let is_straight = stream[place + 1..].iter().all(|entry| entry.label.is_none());
    (is_straight && !stream[place + 1..last].iter().any(is_obstacle)).then_some(place)
}

fn overwrites(writer: &Inst, reader: &Inst, registers: &Registers) -> bool {
    writer.written_units().any(|ours| reader.read_units().any(|theirs| registers[ours] == registers[theirs]))
}

fn into_exec(compare: Opcode, is_inverted: bool) -> Option<Opcode> {
    let compare = if is_inverted { compare.info().inverse? } else { compare };
    compare.info().to_exec
}
