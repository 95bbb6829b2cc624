//! From allocated machine IR to a list of real instructions that the chip can run safely. [`finish`] lists the passes.

mod dual;
mod exec_compare;
mod hazards;
mod hints;
mod linearize;
mod physical;
mod pressure;
mod reg_set;
mod relay;
mod reorder;
mod synchronize;
mod waits;

pub use reg_set::RegSet;

use arrayvec::ArrayVec;
use ir::OriginId;
use middle::pipeline::PassManager;

use crate::isa::{Depctr, Instruction, Opcode, Waitcnt};
use crate::mir::{BlockId, Code};
use crate::print_mir;
use crate::reg_counts::RegCounts;
use crate::regalloc::Registers;

/// An instruction of the finished code, with its label and the waits and hint that go before it.
pub struct Line {
    /// Branches with this target come here.
    pub label: Option<BlockId>,
    /// The waits that go before the instruction, after the label.
    pub waitcnt: Waitcnt,
    pub depctr: Depctr,
    /// `s_clause` or `s_delay_alu`, after the waits.
    pub hint: Option<Prefix>,
    pub instruction: Instruction,
    pub target: Option<BlockId>,
    pub origin: OriginId,
    /// How many registers are live once it has run.
    pub live: RegCounts,
    /// How often the loops around it are estimated to run it.
    pub runs: f32,
    /// Implied registers are among these, but neither SCC nor a vector instruction's read of exec.
    pub reads: RegSet,
    pub writes: RegSet,
}

/// A wait or a hint: an instruction whose only operand is its immediate.
#[derive(Clone, Copy)]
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
            waitcnt: Waitcnt::NONE,
            depctr: Depctr::NONE,
            hint: None,
            instruction,
            target,
            origin,
            live: RegCounts::default(),
            runs: 1.0,
            reads: RegSet::EMPTY,
            writes: RegSet::EMPTY,
        }
    }

    /// The waits and the hint that are needed, in order.
    pub fn prefixes(&self) -> impl Iterator<Item = Prefix> + use<> {
        let mut prefixes = ArrayVec::<Prefix, 3>::new();
        if self.waitcnt != Waitcnt::NONE {
            prefixes.push(Prefix { opcode: Opcode::s_waitcnt, imm: self.waitcnt.pack() });
        }
        if self.depctr != Depctr::NONE {
            prefixes.push(Prefix { opcode: Opcode::s_waitcnt_depctr, imm: self.depctr.pack() });
        }
        if let Some(hint) = self.hint {
            prefixes.push(hint);
        }
        prefixes.into_iter()
    }

    pub fn prefix_count(&self) -> u32 {
        let are_present = [self.waitcnt != Waitcnt::NONE, self.depctr != Depctr::NONE, self.hint.is_some()];
        are_present.into_iter().filter(|&is_present| is_present).count() as u32
    }
}

pub fn finish(mut code: Code, registers: &Registers, manager: &mut PassManager) -> Vec<Line> {
    let wave = code.wave;
    let block_count = code.blocks.len();
    let mut uses = std::mem::take(&mut code.uses);
    let mut stream = linearize::linearize(&mut code, registers, &mut uses);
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
    relay::relay_far_branches(&mut lines, block_count);
    manager.ended_machine_pass("amd_relay_far_branches", &|| print_mir::lines(&lines, wave));
    if !manager.skips("amd_insert_hints") {
        hints::add_hints(&mut lines, wave);
        manager.ended_machine_pass("amd_insert_hints", &|| print_mir::lines(&lines, wave));
    }
    pressure::count_live_sgprs(&mut lines);
    lines
}
