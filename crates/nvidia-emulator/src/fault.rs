//! Why a run stopped.

use std::fmt;

use nvidia_isa::Register;
use run::memory::Unmapped;

/// A fault and where it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub fault: Fault,
    pub warp: usize,
    /// In bytes from the start of the program.
    pub offset: u32,
    /// As a listing spells it.
    pub instruction: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The bits are no instruction that the table has, or lie outside the program.
    Undecodable,
    /// With the rule that the instruction breaks.
    Illegal(&'static str),
    /// With what is not modelled.
    Unsupported(&'static str),
    /// The instruction at the offset `earlier` used `register` too few cycles ago.
    ShortStall {
        register: Register,
        earlier: u32,
        elapsed: u8,
        needed: u8,
    },
    /// The instruction at the offset `earlier` may still be using `register`.
    MissingWait {
        register: Register,
        earlier: u32,
    },
    /// Every thread waits for another.
    Deadlock,
    Unmapped(u64),
    StepLimit,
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

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Undecodable => f.write_str("there is no known instruction here"),
            Self::Illegal(rule) => f.write_str(rule),
            Self::Unsupported(what) => write!(f, "the emulator does not model {what}"),
            Self::ShortStall { register, earlier, elapsed, needed } => {
                write!(
                    f,
                    "{register} needs {needed} cycles after the instruction at {earlier:#x}, and has had {elapsed}"
                )
            }
            Self::MissingWait { register, earlier } => {
                write!(
                    f,
                    "{register} is in use by the instruction at {earlier:#x}, whose barrier has not been waited on"
                )
            }
            Self::Deadlock => f.write_str("the threads wait for each other at different barriers"),
            Self::Unmapped(address) => write!(f, "address {address:#x} is in no buffer"),
            Self::StepLimit => f.write_str("the step limit is reached"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "warp {} at {:#x} `{}`: {}", self.warp, self.offset, self.instruction, self.fault)
    }
}

impl std::error::Error for Error {}
