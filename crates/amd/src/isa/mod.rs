//! The RDNA3 (gfx1100) instruction set: opcodes, instructions over physical registers, their bytes and their text.
//!
//! [`Instruction`] documents the operand order of each format. [`encode`] and [`decode`] walk the same table of
//! bit fields, and the text from [`Instruction::display`] is what `llvm-mc` assembles to the same bytes.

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
mod register;
mod table;
mod wait;

pub use buffer_format::{BufferFormat, Numeric};
pub use constant::{is_inline_constant, is_literal};
pub use decode::{DecodeError, decode};
pub use encode::{EncodeError, encode, encode_control, size_in_dwords};
pub use instruction::{Bits, Instruction, MAX_NSA_ADDRESSES, Src};
pub use modifiers::{Dim, Dpp, DppControl, ExportTarget, Modifiers, Omod, SHADER_CYCLES, message};
pub use opcode::{Atomic, Flags, Format, Info, Relation, Type};
pub use print::Text;
pub use register::{Reg, RegRange, WaveSize};
pub use table::Opcode;
pub use wait::{Delay, DelayAlu, Depctr, Waitcnt};
