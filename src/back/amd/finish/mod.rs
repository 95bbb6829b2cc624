//! From allocated machine IR to a list of real instructions that the chip can run safely.

mod dual;
mod hazards;
mod physical;
mod registers;
mod synchronize;
mod tidy;
mod waits;

pub use registers::RegSet;

use super::isa::{Depctr, Instruction, Opcode, Waitcnt, WaveSize};
use super::mir::{BlockId, Code};
use super::regalloc::Registers;
use crate::ir::OriginId;
use crate::pipeline::Observer;

pub struct Line {
    /// Branches with this target come here.
    pub label: Option<BlockId>,
    /// The waits that go before the instruction, after the label.
    pub waitcnt: Waitcnt,
    pub depctr: Depctr,
    pub instruction: Instruction,
    pub target: Option<BlockId>,
    pub origin: OriginId,
    pub live: [u16; 2],
    /// Implied registers are among these, but neither SCC nor a vector instruction's read of exec.
    pub reads: RegSet,
    pub writes: RegSet,
}

impl Line {
    pub fn waits(&self) -> impl Iterator<Item = Instruction> {
        let waitcnt = (self.waitcnt != Waitcnt::NONE).then(|| (Opcode::s_waitcnt, self.waitcnt.pack()));
        let depctr = (self.depctr != Depctr::NONE).then(|| (Opcode::s_waitcnt_depctr, self.depctr.pack()));
        waitcnt.into_iter().chain(depctr).map(|(opcode, imm)| Instruction::immediate(opcode, imm))
    }
}

pub fn finish(code: Code, registers: &Registers, observer: Observer) -> Vec<Line> {
    let wave = code.wave;
    let mut lines = physical::lines(tidy::tidy(code, registers), registers, wave);
    observer("amd_lower_branches");
    if wave == WaveSize::Wave32 {
        dual::pair(&mut lines);
        observer("amd_dual_issue");
    }
    synchronize::synchronize(&mut lines, wave);
    observer("amd_insert_waits");
    lines
}
