//! From allocated machine IR to a list of real instructions that the chip can run safely. [`finish`] lists the passes.

mod counters;
mod dual;
mod exec_compare;
pub mod hazards;
mod hints;
mod linearize;
mod physical;
mod pressure;
mod reg_set;
mod relay;
mod reorder;
mod synchronize;
mod waits;

pub use counters::{EventKind, WaitRules};
pub use reg_set::RegSet;
pub use synchronize::synchronize;

use ir::OriginId;
use middle::pipeline::PassManager;

use crate::isa::{Depctr, Instruction, Opcode};
use crate::mir::{BlockId, Code};
use crate::print_mir;
use crate::reg_counts::RegCounts;
use crate::regalloc::Registers;

/// An instruction of the finished code, with its label and the waits and hint that go before it.
pub struct Line {
    /// Branches with this target come here.
    pub label: Option<BlockId>,
    /// The waits that go before the instruction, after the label.
    pub waits: counters::WaitInstructions,
    pub depctr: Depctr,
    /// `s_clause` or `s_delay_alu`, after the waits.
    pub hint: Option<Prefix>,
    pub instruction: Instruction,
    pub target: Option<BlockId>,
    pub origin: OriginId,
    /// Of the instruction alone, once it has been assembled.
    pub dwords: u8,
    /// How many registers are live once it has run.
    pub live: RegCounts,
    /// How often the loops around it are estimated to run it.
    pub runs: f32,
    /// Implied registers are among these, but neither SCC nor a vector instruction's read of exec.
    pub reads: RegSet,
    pub writes: RegSet,
}

/// A wait or a hint: an instruction whose only operand is its immediate.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Prefix {
    pub opcode: Opcode,
    pub imm: u16,
}

impl Prefix {
    pub fn instruction(self) -> Instruction {
        Instruction::immediate(self.opcode, self.imm)
    }
}

impl Line {
    fn new(label: Option<BlockId>, instruction: Instruction, target: Option<BlockId>, origin: OriginId) -> Self {
        Self {
            label,
            waits: counters::WaitInstructions::new(),
            depctr: Depctr::NONE,
            hint: None,
            instruction,
            target,
            origin,
            dwords: 0,
            live: RegCounts::default(),
            runs: 1.0,
            reads: RegSet::EMPTY,
            writes: RegSet::EMPTY,
        }
    }

    /// The waits and the hint that are needed, in order.
    pub fn prefixes(&self) -> impl Iterator<Item = Prefix> {
        let hazard = Prefix { opcode: Opcode::s_waitcnt_depctr, imm: self.depctr.pack() };
        let hazard = Some(hazard).filter(|_| self.depctr.waits());
        self.waits.iter().copied().chain(hazard).chain(self.hint)
    }

    pub fn prefix_count(&self) -> u32 {
        self.waits.len() as u32 + u32::from(self.depctr.waits()) + u32::from(self.hint.is_some())
    }
}

pub fn finish(
    mut code: Code,
    registers: &Registers,
    first_shared_vgpr: Option<u16>,
    manager: &mut PassManager,
) -> Vec<Line> {
    let Code { generation, wave, .. } = code;
    let text = |lines: &[Line]| print_mir::lines(lines, generation.isa, wave);
    let block_count = code.blocks.len();
    let mut uses = std::mem::take(&mut code.uses);
    let mut stream = linearize::linearize(&mut code, registers, &mut uses);
    exec_compare::compare_into_exec(&mut stream, registers, &uses, wave);
    let mut lines = physical::lines(stream, registers, first_shared_vgpr.unwrap_or(0), wave);
    drop(code);
    manager.ended_machine_pass("amd_lower_branches", &|| text(&lines));

    if !manager.skips("amd_reorder") {
        reorder::reorder(&mut lines, generation, wave);
        manager.ended_machine_pass("amd_reorder", &|| text(&lines));
    }
    (generation.synchronize)(&mut lines, &generation.waits, wave);
    manager.ended_machine_pass("amd_insert_waits", &|| text(&lines));
    relay::relay_far_branches(&mut lines, block_count, generation.isa);
    manager.ended_machine_pass("amd_relay_far_branches", &|| text(&lines));
    if !manager.skips("amd_insert_hints") {
        hints::add_hints(&mut lines, generation, wave);
        manager.ended_machine_pass("amd_insert_hints", &|| text(&lines));
    }
    pressure::count_live_sgprs(&mut lines);
    lines
}
