//! A branch reaches 128 KiB. Longer code is cut into stretches with an island of `s_branch`es before each, and a far
//! branch hops from island to island. That needs no register, and leaves SCC alone.

use ir::{Handle, SideTable};

use super::Line;
use crate::isa::{Instruction, Isa, Opcode};
use crate::mir::{BlockId, permute};

/// In dwords. A branch can cross two of these and their islands, which have a hop for each open `if` or loop.
const STRETCH: usize = 14_000;
/// In dwords, without waits but with a hint, which is yet to come.
const LONGEST_LINE: usize = 4;

#[derive(Clone)]
struct Hop {
    label: BlockId,
    next: BlockId,
    target: BlockId,
}

/// Makes the labels of islands.
struct Labels {
    next: usize,
}

impl Labels {
    fn create(&mut self) -> BlockId {
        let label = BlockId::new(self.next);
        self.next += 1;
        label
    }
}

/// New labels are numbered from `block_count`.
pub fn relay_far_branches(lines: &mut Vec<Line>, block_count: usize, isa: &Isa) {
    let most_dwords: usize = lines.iter().map(|line| line.prefix_count() as usize + LONGEST_LINE).sum();
    if most_dwords <= 2 * STRETCH {
        return;
    }
    let mut labels = Labels { next: block_count };
    let stretches = stretches(lines, isa);
    let islands = route(lines, &stretches, &mut labels);
    insert_islands(lines, &stretches, islands, &mut labels);
}

/// The stretch that each line is in.
fn stretches(lines: &[Line], isa: &Isa) -> Vec<usize> {
    let mut stretches = Vec::with_capacity(lines.len());
    let mut address = 0;
    for line in lines {
        stretches.push(address / STRETCH);
        // One dword is kept for a hint.
        address += line.prefix_count() as usize + 1 + isa.size_in_dwords(&line.instruction);
    }
    stretches
}

/// Points each far branch at its first hop, and gives the hops of the island before each stretch.
fn route(lines: &mut [Line], stretches: &[usize], labels: &mut Labels) -> Vec<Vec<Hop>> {
    let mut stretch_of_label = SideTable::<BlockId, usize>::default();
    for (line, &stretch) in lines.iter().zip(stretches) {
        if let Some(label) = line.label {
            stretch_of_label[label] = stretch;
        }
    }

    let mut islands = vec![Vec::<Hop>::new(); stretches.last().map_or(0, |last| last + 1)];
    for (line, &from) in lines.iter_mut().zip(stretches) {
        let Some(target) = line.target else { continue };
        let to = stretch_of_label[target];
        // The chain is built from the target's end. At most one of these ranges has any islands.
        let forwards = (from + 1..to).rev();
        let backwards = to + 2..=from;
        let mut next = target;
        for island in forwards.chain(backwards) {
            let hops = &mut islands[island];
            next = match hops.iter().find(|hop| hop.target == target) {
                Some(hop) => hop.label,
                None => hops.push_mut(Hop { label: labels.create(), next, target }).label,
            };
        }
        line.target = Some(next);
    }
    islands
}

/// Lines are large, so the new ones are appended and then all are permuted in place.
fn insert_islands(lines: &mut Vec<Line>, stretches: &[usize], mut islands: Vec<Vec<Hop>>, labels: &mut Labels) {
    let added = islands.iter().filter(|hops| !hops.is_empty()).map(|hops| 1 + hops.len()).sum();
    let mut order = Vec::with_capacity(lines.len() + added);
    lines.reserve_exact(added);
    for (index, &stretch) in stretches.iter().enumerate() {
        if !islands[stretch].is_empty() {
            let origin = lines[index].origin;
            let branch = |label, to| Line::new(label, Instruction::immediate(Opcode::s_branch, 0), Some(to), origin);
            let first = lines.len();
            // Code that runs into the island jumps over it.
            let after = *lines[index].label.get_or_insert_with(|| labels.create());
            lines.push(branch(None, after));
            for hop in islands[stretch].drain(..) {
                lines.push(branch(Some(hop.label), hop.next));
            }
            order.extend(first..lines.len());
        }
        order.push(index);
    }
    permute(lines, &mut order);
}
