//! Selection ends every side of an `if` and every loop with a branch. This drops those that are not needed, and takes
//! the others straight to where they end up.

use nvidia_isa::{Instruction, Opcode, Source};

use super::{Line, retarget, target_of};

/// One round can leave work for the next, but seldom more than twice.
const MAX_ROUNDS: u32 = 4;

pub fn simplify(lines: &mut Vec<Line>) {
    for _ in 0..MAX_ROUNDS {
        if !lines.iter().any(|line| line.is(Opcode::Bra)) {
            return;
        }
        shorten(lines);
        let is_kept = find_needed(lines);
        if is_kept.iter().all(|&kept| kept) {
            return;
        }
        remove_others(lines, &is_kept);
    }
}

/// Whether no thread goes on from it to the next line.
fn always_leaves(line: &Line) -> bool {
    (line.is(Opcode::Bra) || line.is(Opcode::Exit)) && !line.instruction.is_guarded()
}

/// A branch to a branch or to an exit becomes that. Going backwards, a chain of forward branches takes one pass.
fn shorten(lines: &mut [Line]) {
    for position in (0..lines.len()).rev() {
        if let Some(target) = target_of(&lines[position])
            .filter(|&target| lines[position].is(Opcode::Bra) && always_leaves(&lines[target]))
        {
            lines[position].instruction =
                Instruction { guard: lines[position].instruction.guard, ..lines[target].instruction };
        }
    }
}

/// Also turns a branch around another into one branch, with the opposite guard.
fn find_needed(lines: &mut [Line]) -> Vec<bool> {
    let mut is_target = vec![false; lines.len()];
    for target in lines.iter().filter_map(target_of) {
        is_target[target] = true;
    }
    let mut is_kept = vec![true; lines.len()];
    let mut is_reached = true;
    // The last line is the `EXIT`, which stays in any case.
    for position in 0..lines.len() - 1 {
        let line = lines[position];
        let next = position + 1;
        is_reached |= is_target[position];
        let target = target_of(&line).filter(|_| line.is(Opcode::Bra));
        let exits_anyway = line.is(Opcode::Exit) && lines[next].is(Opcode::Exit) && always_leaves(&lines[next]);
        if !is_reached || target == Some(next) || exits_anyway || line.instruction.guard == Source::FALSE {
            is_kept[position] = false;
        } else if target == Some(next + 1) && !is_target[next] && always_leaves(&lines[next]) {
            is_kept[position] = false;
            lines[next].instruction.guard = line.instruction.guard.negated();
        } else if always_leaves(&line) {
            is_reached = false;
        }
    }
    is_kept
}

fn remove_others(lines: &mut Vec<Line>, is_kept: &[bool]) {
    let mut new_positions = Vec::with_capacity(lines.len());
    let mut count = 0;
    for &kept in is_kept {
        new_positions.push(count);
        count += usize::from(kept);
    }
    let mut is_kept = is_kept.iter();
    lines.retain(|_| is_kept.next() == Some(&true));
    retarget(lines, |old| new_positions[old]);
}
