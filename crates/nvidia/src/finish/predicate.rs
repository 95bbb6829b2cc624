//! Turns short branches into guards. Every thread then goes through both sides, but a warp that would have split stays
//! together, and needs no convergence barrier.
//!
//! It runs after allocation. A guarded write leaves the other threads' values alone, so the two sides may go on sharing
//! registers.

use nvidia_isa::{Opcode, Source};

use crate::mir::{Code, Inst, ShortBranch};

/// The most instructions to guard, where the branch may split the warp and where it cannot.
const MAX_DIVERGENT: usize = 12;
const MAX_UNIFORM: usize = 6;

pub fn predicate(code: &mut Code) {
    for branch in std::mem::take(&mut code.short_branches) {
        if let Some(skips_first) = guard_of(code, branch) {
            convert(code, branch, skips_first);
        }
    }
}

/// A side's instructions, without the branch to the end of the `if`. A side that jumps elsewhere keeps its branch.
fn work(side: &[Inst], branch: ShortBranch) -> &[Inst] {
    if branch.second.is_some() { &side[..side.len() - 1] } else { side }
}

/// The guard of the branch around the first side, if the `if` can and should do without that branch.
fn guard_of(code: &Code, branch: ShortBranch) -> Option<Source> {
    let guard = code.blocks[branch.head].insts.last()?.instruction.guard;
    let predicate = guard.register()?;
    let sides = [Some(branch.first), branch.second].into_iter().flatten();
    let insts = sides.flat_map(|side| work(&code.blocks[side].insts, branch));
    let can_take_guard = |inst: &Inst| {
        let instruction = &inst.instruction;
        !instruction.is_guarded()
            && !instruction.is_uniform()
            && !inst.is(Opcode::Bar)
            && !instruction.destinations.contains(&Some(predicate))
    };
    let most = if insts.clone().any(|inst| inst.is_divergent) { MAX_DIVERGENT } else { MAX_UNIFORM };
    (insts.clone().count() <= most && insts.clone().all(can_take_guard)).then_some(guard)
}

fn convert(code: &mut Code, branch: ShortBranch, skips_first: Source) {
    code.blocks[branch.head].insts.pop();
    if let Some(meeting) = branch.meeting {
        // Spill code for the branch's predicate may follow the `BSSY`.
        let head = &mut code.blocks[branch.head].insts;
        head.remove(head.iter().rposition(|inst| inst.is(Opcode::Bssy)).expect("a BSSY"));
        code.blocks[meeting].insts.clear();
    }
    for (side, guard) in [(Some(branch.first), skips_first.negated()), (branch.second, skips_first)] {
        let Some(side) = side else { continue };
        let insts = &mut code.blocks[side].insts;
        insts.truncate(work(insts, branch).len());
        for inst in insts {
            inst.instruction.guard = guard;
        }
    }
}
