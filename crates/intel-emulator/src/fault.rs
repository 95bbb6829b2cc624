//! Why a run stopped.

use std::fmt;

use intel_isa::{Instruction, Pipe, Register};
use run::memory::Unmapped;

/// A fault and where it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub fault: Fault,
    pub thread: usize,
    /// In bytes from the start of the program.
    pub offset: usize,
    pub instruction: Option<Box<Instruction>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Undecodable(&'static str),
    /// With the rule that the instruction, or its message, breaks.
    Illegal(&'static str),
    /// With what is not modelled.
    Unsupported(&'static str),
    /// `register` is still in use by the instruction at byte offset `pending`.
    MissingDependency {
        register: Register,
        wait: Wait,
        pending: usize,
    },
    Unmapped(u64),
    /// Control passes to somewhere that is not an instruction of the program.
    LeftProgram,
    StepLimit,
}

/// The weakest annotation that would have served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Distance(Pipe, usize),
    Source(usize),
    Destination(usize),
}

/// Fails with the rule, unless it holds.
pub(crate) fn require(holds: bool, rule: &'static str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::Illegal(rule)) }
}

impl From<Unmapped> for Fault {
    fn from(Unmapped(address): Unmapped) -> Self {
        Self::Unmapped(address)
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Distance(Pipe::Float, count) => write!(f, "F@{count}"),
            Self::Distance(Pipe::Integer, count) => write!(f, "I@{count}"),
            Self::Source(token) => write!(f, "${token}.src"),
            Self::Destination(token) => write!(f, "${token}.dst"),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Undecodable(reason) | Self::Illegal(reason) => f.write_str(reason),
            Self::Unsupported(what) => write!(f, "the emulator does not model {what}"),
            Self::MissingDependency { register, wait, pending } => {
                write!(f, "{register} needs a wait on {wait}, for the instruction at {pending:#x}")
            }
            Self::Unmapped(address) => write!(f, "address {address:#x} is in no buffer"),
            Self::LeftProgram => f.write_str("execution runs off the program"),
            Self::StepLimit => f.write_str("the step limit is reached"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "thread {} at {:#x}", self.thread, self.offset)?;
        if let Some(instruction) = &self.instruction {
            write!(f, ", `{instruction}`")?;
        }
        write!(f, ": {}", self.fault)
    }
}

impl std::error::Error for Error {}
