//! A branch reaches 128 KiB. Longer code is cut into stretches with an island of `s_branch`es before each, and a far
//! branch hops from island to island. That needs no register, and leaves SCC alone.

use ir::{Handle, SideTable};

use super::Line;
use crate::isa::{Instruction, Opcode, size_in_dwords};
use crate::mir::{BlockId, permute};

/// In dwords. A branch can cross two of these and their islands, which have a hop for each open `if` or loop.
const STRETCH: usize = 14_000;
/// With a hint, which is yet to come.
const LONGEST_LINE: usize = 4;

/// A branch on an island, which all branches to one target share.
struct Hop {
    label: BlockId,
    next: BlockId,
    target: BlockId,
}

/// `labels` is the first block number that is not in use.
pub fn relay_far_branches(lines: &mut Vec<Line>, mut labels: usize) {
    if lines.iter().map(|line| line.prefix_count() as usize + LONGEST_LINE).sum::<usize>() <= 2 * STRETCH {
        return;
    }
    let mut address = 0;
    let mut homes = SideTable::<BlockId, usize>::default();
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

    let mut islands = Vec::<Vec<Hop>>::new();
    islands.resize_with(address / STRETCH + 1, Vec::new);
    for (line, &from) in lines.iter_mut().zip(&stretches) {
        let Some(target) = line.target else { continue };
        let to = homes[target];
        let mut next = target;
        for island in (from + 1..to).rev().chain(to + 2..=from) {
            let hops = &mut islands[island];
            next = hops.iter().find(|hop| hop.target == target).map(|hop| hop.label).unwrap_or_else(|| {
                let label = new_label();
                hops.push(Hop { label, next, target });
                label
            });
        }
        line.target = Some(next);
    }

    let added = islands.iter().map(|hops| hops.len() + usize::from(!hops.is_empty())).sum();
    let mut order = Vec::with_capacity(lines.len() + added);
    lines.reserve_exact(added);
    for (index, stretch) in stretches.into_iter().enumerate() {
        let origin = lines[index].origin;
        let first = lines.len();
        let branch = |label, to| Line::new(label, Instruction::immediate(Opcode::s_branch, 0), Some(to), origin);
        if !islands[stretch].is_empty() {
            let shore = *lines[index].label.get_or_insert_with(&mut new_label);
            lines.push(branch(None, shore));
            islands[stretch].drain(..).for_each(|hop| lines.push(branch(Some(hop.label), hop.next)));
        }
        order.extend((first..lines.len()).chain([index]));
    }
    permute(lines, &mut order);
}
