//! A branch reaches 128 KiB. Longer code is cut into stretches with an island of `s_branch`es before each, and a far
//! branch hops from island to island. That needs no register, and leaves SCC alone.

use std::collections::BTreeMap;

use super::Line;
use crate::back::amd::isa::{Instruction, Opcode, size_in_dwords};
use crate::back::amd::mir::BlockId;
use crate::ir::{Handle, SideTable};

/// In dwords. A branch can cross two of these and their islands, which have a hop for each open `if` or loop.
const STRETCH: usize = 14_000;
/// With its waits and a hint.
const LONGEST_LINE: usize = 6;

/// `labels` is the first block number that is not in use.
pub fn relay_far_branches(lines: &mut Vec<Line>, mut labels: usize) {
    if lines.len() * LONGEST_LINE <= 2 * STRETCH {
        return;
    }
    let (mut address, mut homes) = (0, SideTable::<BlockId, usize>::default());
    let stretch_of = |line: &Line| {
        let stretch = address / STRETCH;
        address += line.prefix_count() as usize + 1 + size_in_dwords(&line.instruction);
        line.label.inspect(|&label| homes[label] = stretch);
        stretch
    };
    let stretches: Vec<_> = lines.iter().map(stretch_of).collect();
    let mut new_label = || {
        labels += 1;
        BlockId::new(labels - 1)
    };

    // By island and final target: the hop's label, and where it goes.
    let mut hops = BTreeMap::<(usize, BlockId), (BlockId, BlockId)>::new();
    for (line, &from) in lines.iter_mut().zip(&stretches) {
        let Some(target) = line.target else { continue };
        let (to, mut next) = (homes[target], target);
        for island in (from + 1..to).rev().chain(to + 2..=from) {
            next = hops.entry((island, target)).or_insert_with(|| (new_label(), next)).0;
        }
        line.target = Some(next);
    }

    if hops.is_empty() {
        return;
    }
    let room = Vec::with_capacity(lines.len() + 2 * hops.len());
    let mut hops = hops.into_iter().peekable();
    for (mut line, stretch) in std::mem::replace(lines, room).into_iter().zip(stretches) {
        let origin = line.origin;
        let branch = |label, to| Line::new(label, Instruction::immediate(Opcode::s_branch, 0), Some(to), origin);
        if hops.peek().is_some_and(|hop| hop.0.0 == stretch) {
            lines.push(branch(None, *line.label.get_or_insert_with(&mut new_label)));
        }
        while let Some((_, (label, to))) = hops.next_if(|hop| hop.0.0 == stretch) {
            lines.push(branch(Some(label), to));
        }
        lines.push(line);
    }
}
