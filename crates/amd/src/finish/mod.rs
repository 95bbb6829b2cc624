//! From allocated machine IR to a list of real instructions that the chip can run safely.

mod dual;
mod exec_compare;
mod hazards;
mod hints;
mod physical;
mod pressure;
mod registers;
mod relay;
mod reorder;
mod synchronize;
mod tidy;
mod waits;

pub use registers::RegSet;

use ir::OriginId;
use middle::pipeline::PassManager;

use super::isa::{Depctr, Instruction, Opcode, Waitcnt};
use super::mir::{BlockId, Code};
use super::print_mir;
use super::regalloc::Registers;

pub struct Line {
    /// Branches with this target come here.
    pub label: Option<BlockId>,
    /// The waits that go before the instruction, after the label.
    pub waitcnt: Waitcnt,
    pub depctr: Depctr,
    /// `s_clause` or `s_delay_alu`, after the waits.
    pub hint: Option<(Opcode, u16)>,
    pub instruction: Instruction,
    pub target: Option<BlockId>,
    pub origin: OriginId,
    pub live: [u16; 2],
    /// How often the loops around it are estimated to run it.
    pub runs: f32,
    /// Implied registers are among these, but neither SCC nor a vector instruction's read of exec.
    pub reads: RegSet,
    pub writes: RegSet,
}

impl Line {
    fn new(label: Option<BlockId>, instruction: Instruction, target: Option<BlockId>, origin: OriginId) -> Self {
        let waitcnt = Waitcnt::NONE;
        let depctr = Depctr::NONE;
        let [reads, writes] = Default::default();
        Self { label, waitcnt, depctr, hint: None, instruction, target, origin, live: [0; 2], runs: 1.0, reads, writes }
    }

    /// The waits and the hint, as opcodes and immediates.
    pub fn prefixes(&self) -> [Option<(Opcode, u16)>; 3] {
        let waitcnt = (self.waitcnt != Waitcnt::NONE).then(|| (Opcode::s_waitcnt, self.waitcnt.pack()));
        let depctr = (self.depctr != Depctr::NONE).then(|| (Opcode::s_waitcnt_depctr, self.depctr.pack()));
        [waitcnt, depctr, self.hint]
    }

    pub fn prefix_count(&self) -> u32 {
        u32::from(self.waitcnt != Waitcnt::NONE)
            + u32::from(self.depctr != Depctr::NONE)
            + u32::from(self.hint.is_some())
    }
}

pub fn finish(mut code: Code, registers: &Registers, manager: &mut PassManager) -> Vec<Line> {
    let wave = code.wave;
    let labels = code.blocks.len();
    let mut uses = std::mem::take(&mut code.uses);
    let mut stream = tidy::tidy(&mut code, registers, &mut uses);
    exec_compare::compare_into_exec(&mut stream, registers, &uses, wave);
    let mut lines = physical::lines(stream, registers, wave);
    drop(code);
    manager.ended_machine_pass("amd_lower_branches", &|| print_mir::lines(&lines, wave));

    if !manager.skips("amd_reorder") {
        reorder::reorder(&mut lines, wave);
        manager.ended_machine_pass("amd_reorder", &|| print_mir::lines(&lines, wave));
    }
    synchronize::synchronize(&mut lines, wave);
    manager.ended_machine_pass("amd_insert_waits", &|| print_mir::lines(&lines, wave));
    relay::relay_far_branches(&mut lines, labels);
    manager.ended_machine_pass("amd_relay_far_branches", &|| print_mir::lines(&lines, wave));
    if !manager.skips("amd_insert_hints") {
        hints::add_hints(&mut lines, wave);
        manager.ended_machine_pass("amd_insert_hints", &|| print_mir::lines(&lines, wave));
    }
    pressure::count_live_sgprs(&mut lines);
    lines
}
