//! The counter in GDS that the groups of a draw pass in order. RDNA4 has none, and keeps such a counter in memory.

use amd::isa::{Instruction, Reg};

use crate::{Fault, Wave};

/// The groups' turns are numbered in twelve bits.
const TURN_MASK: u32 = 0xfff;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OrderedCount {
    /// That of the group which may add next.
    pub turn: u32,
    pub sum: u32,
}

impl OrderedCount {
    /// Whether it was the turn of this group, and so has been added to.
    pub(crate) fn add(&mut self, turn: u32, count: u32) -> bool {
        let is_in_turn = turn == self.turn;
        if is_in_turn {
            self.turn = (turn + 1) & TURN_MASK;
            self.sum = self.sum.wrapping_add(count);
        }
        is_in_turn
    }

    /// `ds_ordered_count`, which only the first active lane takes part in. No other group runs meanwhile, so one that
    /// is out of turn would wait forever, and so would the next if this one did not pass the turn on.
    pub(crate) fn execute(&mut self, instruction: &Instruction, wave: &mut Wave) -> Result<(), Fault> {
        let lane = wave.active_lanes().next().ok_or(Fault::OutOfTurn)?;
        let earlier = self.sum;
        let passes_turn_on = Some(instruction.modifiers.offset) == wave.model.ordered_add_control;
        if !passes_turn_on || !self.add(wave.get(Reg::M0, 0), wave.dword(instruction.srcs[0], 0, lane)) {
            return Err(Fault::OutOfTurn);
        }
        wave.set(instruction.defs[0], lane, earlier);
        Ok(())
    }
}
