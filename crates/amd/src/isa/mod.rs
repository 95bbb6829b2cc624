//! The RDNA instruction sets: opcodes, instructions over physical registers, their bytes and their text.
//!
//! An [`Instruction`] means the same in every generation, and documents the operand order of each format. An [`Isa`] has
//! one generation's encodings and spellings, from a file of its own. [`Isa::encode`] and [`Isa::decode`] walk the same
//! table of bit fields, and the text from [`Instruction::display`] is what `llvm-mc` assembles to the same bytes.

mod buffer_format;
mod constant;
mod decode;
mod dual;
mod encode;
mod explain;
mod instruction;
mod layout;
mod modifiers;
mod opcode;
mod print;
mod rdna2;
mod rdna3;
mod rdna4;
mod register;
mod set;
mod table;
mod wait;

pub use buffer_format::{BufferFormat, Numeric};
pub use constant::{is_inline_constant, is_literal};
pub use decode::DecodeError;
pub use encode::EncodeError;
pub use instruction::{Bits, Instruction, Src};
pub use modifiers::{Dim, Dpp, DppControl, ExportTarget, Modifiers, Omod, hardware_register, message, ordered_count};
pub use opcode::{Atomic, Flags, Format, Info, Relation, Type};
pub use print::Text;
pub use rdna2::RDNA2;
pub use rdna3::RDNA3;
pub use rdna4::RDNA4;
pub use register::{Reg, RegRange, WaveSize};
pub use set::Isa;
pub use table::Opcode;
pub use wait::{Delay, DelayAlu, Depctr, Waitcnt};
