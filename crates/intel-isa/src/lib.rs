//! The instruction set of Intel's Xe-HPG, for the back end and for the emulator.
//!
//! | Module | Holds |
//! | --- | --- |
//! | [`generation`], `layout` | the sizes and the bit positions, which are what Xe2 changes |
//! | `operand`, `instruction` | what an [`Instruction`] is |
//! | `opcode`, `explain` | the table of opcodes, and a sentence for each |
//! | [`message`] | what a `send` can ask of each shared function |
//! | `scoreboard` | the dependencies that an instruction must state, since the hardware does not find them |
//! | `rules` | the regions and types that the hardware takes |
//! | `encode`, `decode`, `print` | an instruction as bits, and as text that Intel's assembler reads |
//!
//! Instructions are never compacted, so each has [`INSTRUCTION_BYTES`].

mod decode;
mod encode;
mod explain;
pub mod generation;
mod instruction;
mod layout;
pub mod message;
mod opcode;
mod operand;
mod print;
mod rules;
mod scoreboard;

pub use explain::glossary;
pub use generation::{INSTRUCTION_BYTES, REGISTER_BYTES, REGISTER_COUNT};
pub use instruction::{
    Condition, Descriptor, Detail, ExtendedDescriptor, Flag, Instruction, Predicate, PredicateControl, Send,
};
pub use opcode::{Format, Modifiers, Opcode, OpcodeInfo, Signature};
pub use operand::{Destination, Place, Region, Register, Source, Type};
pub use print::Text;
pub use scoreboard::{Distance, Pipe, Pipes, Swsb, Token, TokenMode};
/// What each operand of `dpas` takes.
pub const MATRIX_REGISTERS: u8 = 8;
