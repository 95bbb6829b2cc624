//! From allocated machine IR to the hardware's instructions: `expand` gives each its registers, `scoreboard` its waits,
//! and `assemble` its targets and its bits.

pub mod assemble;
pub mod expand;
pub mod scoreboard;

use intel_isa::message::{Lengths, Message};
use intel_isa::{Instruction, Opcode};
use ir::OriginId;

/// An instruction, and what the listing and the statistics want to know about it.
#[derive(Clone, Copy)]
pub struct Line {
    pub instruction: Instruction,
    /// Of a `send`, whose descriptor may be in a register.
    pub message: Option<(Message, Lengths)>,
    /// Of a move through the address register: a bit for each register that it may read.
    pub indirect_reads: u128,
    pub origin: OriginId,
    /// An estimate of how often it runs.
    pub runs: f32,
    /// The registers that hold a value after it.
    pub live: u8,
}

impl Line {
    /// Until `assemble`, a `nop` marks where each loop begins.
    fn is_loop_head(&self) -> bool {
        self.instruction.opcode == Opcode::Nop
    }

    /// Another instruction for the same work.
    fn with(&self, instruction: Instruction) -> Self {
        Self { instruction, message: None, indirect_reads: 0, ..*self }
    }
}
