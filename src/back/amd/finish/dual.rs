//! Pairs independent VALU instructions, so that they issue in one cycle.

use super::{Line, RegSet};
use crate::back::amd::isa::{Format, Instruction, Opcode};

/// How far ahead a partner is looked for.
const WINDOW: usize = 16;

pub fn pair(lines: &mut Vec<Line>) {
    let mut is_taken = vec![false; lines.len()];
    for index in 0..lines.len() {
        if is_taken[index] || !is_candidate(&lines[index]) {
            continue;
        }
        if let Some((partner, both)) = find_partner(&lines[index..], &is_taken[index..]) {
            let Line { reads, writes, .. } = lines[index + partner];
            let line = &mut lines[index];
            (line.instruction, line.reads, line.writes) = (both, line.reads | reads, line.writes | writes);
            is_taken[index + partner] = true;
        }
    }
    let mut is_taken = is_taken.into_iter();
    lines.retain(|_| is_taken.next() == Some(false));
}

fn is_candidate(line: &Line) -> bool {
    let Instruction { opcode, modifiers, .. } = &line.instruction;
    opcode.info().dual_code.is_some()
        && modifiers.neg | modifiers.abs == 0
        && !modifiers.clamp
        && modifiers.dpp.is_none()
}

/// A later instruction that can move up to the first.
fn find_partner(lines: &[Line], is_taken: &[bool]) -> Option<(usize, Instruction)> {
    let first = &lines[0];
    let (mut written, mut read) = (first.writes, RegSet::default());
    for (index, line) in lines.iter().enumerate().take(WINDOW).skip(1).filter(|&(index, _)| !is_taken[index]) {
        if line.label.is_some() || line.writes.meets(RegSet::EXEC) || line.instruction.opcode.format() == Format::Sopp {
            return None;
        }
        let is_free = is_candidate(line) && !written.meets(line.reads | line.writes) && !read.meets(line.writes);
        if is_free && let Some(both) = join(&first.instruction, &line.instruction) {
            return Some((index, both));
        }
        (written, read) = (written | line.writes, read | line.reads);
    }
    None
}

/// Exchanging a half's sources can avoid a bank conflict.
fn join(first: &Instruction, second: &Instruction) -> Option<Instruction> {
    if first.defs[0].0 % 2 == second.defs[0].0 % 2 {
        return None;
    }
    let exchanged = |half: &Instruction| {
        let opcode = half.opcode.info().swapped.or((half.opcode == Opcode::v_fmaak_f32).then_some(half.opcode));
        let mut half = Instruction { opcode: opcode.filter(|_| half.srcs[0].is_vgpr())?, ..half.clone() };
        half.srcs.swap(0, 1);
        Some(half)
    };
    Instruction::pair(first, second)
        .or_else(|| Instruction::pair(first, &exchanged(second)?))
        .or_else(|| Instruction::pair(&exchanged(first)?, second))
}
