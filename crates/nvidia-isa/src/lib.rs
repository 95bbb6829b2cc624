//! SASS, the instruction set of NVIDIA's Ampere, Ada and Hopper, for the back end and for the emulator.
//!
//! | Module | Holds |
//! | --- | --- |
//! | `operand`, `modifier`, `instruction` | what an [`Instruction`] is |
//! | `opcode` | each [`Opcode`], with its operands and a sentence on what it does |
//! | [`layout`], `table` | where each opcode has its fields, and how they are spelled |
//! | `encode`, `decode`, `print` | an instruction as bits and as `nvdisasm`'s text, all three from that table |
//! | `width`, `texture` | how many registers each operand takes, and what a texture instruction has in them |
//! | `timing` | the stalls and barriers that code must have, since the hardware does not find dependencies |
//!
//! An opcode has several rows in the table, and the encoder takes the first that fits the operands. So `Iadd3` with a
//! uniform destination is `UIADD3`, and `Tex` without a constant handle is `TEX.B`.

mod decode;
mod encode;
mod instruction;
pub mod layout;
mod modifier;
mod opcode;
mod operand;
mod print;
mod table;
mod texture;
mod timing;
mod width;

pub use encode::Unencodable;
pub use instruction::{Control, Instruction};
pub use layout::Takes;
pub use modifier::*;
pub use opcode::{Opcode, glossary};
pub use operand::{File, Register, Select, Source, Value};
pub use print::Text;
pub use table::ROWS;
pub use texture::{Argument, Arguments};
pub use timing::{Access, BARRIER_SET_UP, MATRIX_LATENCY, Port, Timing, Unit};

pub const INSTRUCTION_BYTES: u32 = 16;
pub const WARP_SIZE: usize = 32;
/// The counters that a warp has for instructions of variable latency.
pub const SCOREBOARD_BARRIERS: u8 = 6;
/// The most that [`Control::stall`] holds.
pub const LONGEST_STALL: u8 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::VariantArray)]
pub enum Generation {
    /// Ampere.
    Sm86,
    /// Ada.
    Sm89,
    /// Hopper.
    Sm90,
}

impl Generation {
    /// The compute capability, times ten.
    pub const fn number(self) -> u32 {
        match self {
            Self::Sm86 => 86,
            Self::Sm89 => 89,
            Self::Sm90 => 90,
        }
    }
}
