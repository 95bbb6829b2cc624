//! Why a run stopped.

use std::fmt;

use amd::isa::{DecodeError, Reg};
use run::memory::{Unmapped, checked_range};

use super::{Counter, Hazard};

/// A fault and where it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub fault: Fault,
    pub wave: usize,
    /// In bytes from the start of the program.
    pub offset: usize,
    /// The text of the instruction there, if there is one.
    pub instruction: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Undecodable(DecodeError),
    /// The instruction, or the mode it asks for, is not modelled.
    Unsupported,
    /// A register does not exist or is misaligned.
    BadRegister(Reg),
    BadDescriptor,
    NoScratchAddress,
    /// `register` still belongs to the instruction at byte offset `pending`.
    MissingWait {
        counter: Counter,
        register: Reg,
        pending: usize,
    },
    Hazard(Hazard),
    OutOfBounds {
        space: &'static str,
        address: u64,
    },
    /// An ordered count would leave this group, or the next, waiting forever.
    OutOfTurn,
    /// Control passes to somewhere that is not an instruction of the program.
    LeftProgram,
    StepLimit,
}

impl From<Unmapped> for Fault {
    fn from(Unmapped(address): Unmapped) -> Self {
        Self::OutOfBounds { space: "memory", address }
    }
}

/// Part of LDS or of a lane's scratch.
pub(super) fn window<'a>(
    bytes: &'a mut [u8],
    space: &'static str,
    address: u32,
    length: usize,
) -> Result<&'a mut [u8], Fault> {
    let address = address.into();
    let range = checked_range(address, length, bytes.len()).ok_or(Fault::OutOfBounds { space, address })?;
    Ok(&mut bytes[range])
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undecodable(error) => error.fmt(f),
            Self::Unsupported => f.write_str("the emulator does not model this"),
            Self::BadRegister(register) => write!(f, "the operand at {register} is misaligned or out of range"),
            Self::BadDescriptor => f.write_str("its descriptor is invalid or does not suit it"),
            Self::NoScratchAddress => f.write_str("the address of scratch memory has not been set"),
            Self::MissingWait { counter, register, pending } => {
                write!(f, "{register} needs a wait on {counter} for the instruction at {pending:#x}")
            }
            Self::OutOfTurn => f.write_str("a group would wait forever for its turn at the counter"),
            Self::Hazard(hazard) => write!(f, "{hazard:?} hazard"),
            Self::OutOfBounds { space, address } => write!(f, "{space} address {address:#x} is out of bounds"),
            Self::LeftProgram => f.write_str("execution runs off the program"),
            Self::StepLimit => f.write_str("the step limit is reached"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wave {} at {:#x}", self.wave, self.offset)?;
        if let Some(instruction) = &self.instruction {
            write!(f, ", `{instruction}`")?;
        }
        write!(f, ": {}", self.fault)
    }
}

impl std::error::Error for Error {}
