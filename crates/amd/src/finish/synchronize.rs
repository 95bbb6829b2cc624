//! Adds the waits that [`waits`](super::waits) and [`hazards`](super::hazards) ask for. What is still in flight is
//! carried along every path, and round each loop until nothing changes. Needs the final order of instructions.

use ir::SideTable;

use super::hazards::Hazards;
use super::waits::Outstanding;
use super::{Line, WaitRules};
use crate::isa::{Flags, WaveSize};
use crate::mir::BlockId;

#[derive(Clone, Default, PartialEq)]
struct State<H> {
    counters: Outstanding,
    pipeline: H,
}

impl<H: Hazards> State<H> {
    fn join(&mut self, other: &Self) {
        self.counters.join(&other.counters);
        self.pipeline.join(&other.pipeline);
    }
}

pub fn synchronize<H: Hazards>(lines: &mut [Line], rules: &WaitRules, wave: WaveSize) {
    let mut at_labels = SideTable::<BlockId, Option<Box<State<H>>>>::default();
    // The index of each label that has been passed.
    let mut places = SideTable::<BlockId, Option<usize>>::default();
    let mut state = State::default();
    let mut index = 0;
    while let Some(line) = lines.get_mut(index) {
        if let Some(label) = line.label {
            let known = at_labels[label].get_or_insert_default();
            known.join(&state);
            state.clone_from(known);
            places[label] = Some(index);
        }
        state.counters.issue(line, rules);
        state.pipeline.issue(line, wave);
        index += 1;
        if let Some(target) = line.target {
            let known = at_labels[target].get_or_insert_default();
            if let Some(loop_head) = places[target].filter(|&place| place < index) {
                let before = State::clone(known);
                known.join(&state);
                if before != **known {
                    index = loop_head;
                    continue;
                }
            } else {
                known.join(&state);
            }
        }
        if line.instruction.opcode.has(Flags::NO_FALL_THROUGH) {
            // The next line is reached only through its label, which brings its own state.
            state = State::default();
        }
    }
}
