//! An instruction, and the control bits by which the compiler tells the hardware when the next may issue.

use std::fmt;

use crate::{Flags, Modifier, Modifiers, Opcode, Register, SCOREBOARD_BARRIERS, Source, Type, Value};

/// [`Opcode`] tells which operand has which index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    /// The predicate after `@`.
    pub guard: Source,
    /// `None` throws a result away, and is spelled `RZ` or `PT`.
    pub destinations: [Option<Register>; 3],
    /// Those that the opcode does not have are [`Source::ZERO`].
    pub sources: [Source; 5],
    pub modifiers: Modifiers,
    pub control: Control,
}

impl Instruction {
    pub fn new(opcode: Opcode) -> Self {
        Self {
            opcode,
            guard: Source::TRUE,
            destinations: [None; 3],
            sources: [Source::ZERO; 5],
            modifiers: Modifiers::default(),
            control: Control::default(),
        }
    }

    pub fn writing(mut self, index: usize, register: Register) -> Self {
        self.destinations[index] = Some(register);
        self
    }

    /// Sets the first sources.
    pub fn reading(mut self, sources: &[Source]) -> Self {
        self.sources[..sources.len()].copy_from_slice(sources);
        self
    }

    pub fn with(mut self, modifier: impl Modifier) -> Self {
        modifier.apply(&mut self.modifiers);
        self
    }

    pub fn converting(mut self, from: Type, to: Type) -> Self {
        self.modifiers.data_type = from;
        self.modifiers.result_type = to;
        self
    }

    pub fn guarded(self, guard: Source) -> Self {
        Self { guard, ..self }
    }

    pub fn has(&self, flags: Flags) -> bool {
        self.modifiers.flags.contains(flags)
    }

    pub fn is_guarded(&self) -> bool {
        self.guard != Source::TRUE
    }

    /// Whether its results are the warp's. All the threads of the warp that have not exited must run it together.
    pub fn is_uniform(&self) -> bool {
        self.destinations.iter().flatten().any(|register| register.file.is_uniform())
    }

    pub fn target(&self) -> Option<u32> {
        match self.sources[0].value {
            Value::Target(address) => Some(address),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Control {
    /// The cycles from this instruction's issue to the next's, from 1 to 15.
    pub stall: u8,
    /// Asks the scheduler to stay with this warp. The stall must then be under 12.
    pub keeps_turn: bool,
    /// The scoreboard barrier that counts this instruction until its results are written.
    pub write_barrier: Option<u8>,
    /// The one that counts it until its sources have been read.
    pub read_barrier: Option<u8>,
    /// A bit for each barrier that must count nothing before this instruction issues.
    pub waits: u8,
}

impl Default for Control {
    fn default() -> Self {
        Self { stall: 1, keeps_turn: false, write_barrier: None, read_barrier: None, waits: 0 }
    }
}

/// For a listing's comments, as in `wait 0,2; stall 4; write 1`.
impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let waited = (0..SCOREBOARD_BARRIERS).filter(|barrier| self.waits >> barrier & 1 == 1);
        for (index, barrier) in waited.enumerate() {
            write!(f, "{}{barrier}", if index == 0 { "wait " } else { "," })?;
        }
        if self.waits != 0 {
            f.write_str("; ")?;
        }
        write!(f, "stall {}", self.stall)?;
        if let Some(barrier) = self.read_barrier {
            write!(f, "; read {barrier}")?;
        }
        if let Some(barrier) = self.write_barrier {
            write!(f, "; write {barrier}")?;
        }
        Ok(())
    }
}
