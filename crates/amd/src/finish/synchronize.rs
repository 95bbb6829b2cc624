//! Carries what is still in flight along every path, round loops until nothing changes, and adds the waits.

use ir::SideTable;

use super::Line;
use super::hazards::Pipeline;
use super::waits::Counters;
use crate::isa::{Opcode, WaveSize};
use crate::mir::BlockId;

#[derive(Clone, Default, PartialEq)]
struct State {
    counters: Counters,
    pipeline: Pipeline,
}

impl State {
    fn join(&mut self, other: &Self) {
        self.counters.join(&other.counters);
        self.pipeline.join(&other.pipeline);
    }
}

pub fn synchronize(lines: &mut [Line], wave: WaveSize) {
    let mut at_labels = SideTable::<BlockId, Option<Box<State>>>::default();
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
        state.counters.issue(line);
        state.pipeline.issue(line, wave);
        index += 1;
        if let Some(target) = line.target {
            let known = at_labels[target].get_or_insert_default();
            let header = places[target].filter(|&place| place < index).map(|place| (place, State::clone(known)));
            known.join(&state);
            if let Some((place, before)) = header
                && before != **known
            {
                index = place;
                continue;
            }
        }
        if matches!(line.instruction.opcode, Opcode::s_branch | Opcode::s_endpgm) {
            state = State::default();
        }
    }
}
