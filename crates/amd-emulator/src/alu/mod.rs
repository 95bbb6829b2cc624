//! What the vector ALU computes in one lane, apart from how operands get there.

pub mod bits;
mod compare;
mod divide;
pub mod float;
mod integer;

use amd::isa::{Opcode, Type};

/// One source, after its modifiers.
#[derive(Clone, Copy)]
pub struct Operand {
    /// Zero-extended. A lane mask is reduced to this lane's bit.
    pub bits: u64,
    pub ty: Type,
}

impl Operand {
    pub const UNUSED: Self = Self { bits: 0, ty: Type::B32 };

    fn unsigned(self) -> i128 {
        self.bits.into()
    }

    fn signed(self) -> i128 {
        bits::sign_extend(self.bits, bits::width(self.ty)).into()
    }

    fn float(self) -> f64 {
        float::from_bits(self.bits, self.ty)
    }
}

pub type Operands = [Operand; 4];

/// A result before it is fitted to its definition.
#[derive(Clone, Copy)]
pub enum Value {
    Bits(u64),
    /// An exact integer: `clamp` saturates it, and the carry says that it did not fit.
    Unsigned(i128),
    Signed(i128),
    Float(f64),
    /// A float and a bit for the second definition.
    Flagged(f64, bool),
}

pub fn evaluate(opcode: Opcode, operands: &Operands, lane: usize) -> Option<Value> {
    if let Some(holds) = compare::evaluate(opcode, operands) {
        return Some(Value::Bits(holds.into()));
    }
    (float::arithmetic(opcode, operands).map(Value::Float))
        .or_else(|| integer::arithmetic(opcode, operands))
        .or_else(|| integer::bitwise(opcode, operands, lane).map(Value::Bits))
        .or_else(|| float::convert(opcode, operands))
        .or_else(|| divide::evaluate(opcode, operands))
}

/// The operation that packed arithmetic applies to each half.
pub fn unpacked(opcode: Opcode) -> Option<Opcode> {
    use Opcode::*;
    Some(match opcode {
        v_pk_add_f16 => v_add_f16,
        v_pk_mul_f16 => v_mul_f16,
        v_pk_fma_f16 => v_fma_f16,
        v_pk_min_f16 => v_min_f16,
        v_pk_max_f16 => v_max_f16,
        v_pk_add_i16 => v_add_nc_i16,
        v_pk_add_u16 => v_add_nc_u16,
        v_pk_sub_i16 => v_sub_nc_i16,
        v_pk_sub_u16 => v_sub_nc_u16,
        v_pk_mul_lo_u16 => v_mul_lo_u16,
        v_pk_mad_i16 => v_mad_i16,
        v_pk_mad_u16 => v_mad_u16,
        v_pk_min_i16 => v_min_i16,
        v_pk_min_u16 => v_min_u16,
        v_pk_max_i16 => v_max_i16,
        v_pk_max_u16 => v_max_u16,
        v_pk_lshlrev_b16 => v_lshlrev_b16,
        v_pk_lshrrev_b16 => v_lshrrev_b16,
        v_pk_ashrrev_i16 => v_ashrrev_i16,
        _ => return None,
    })
}
