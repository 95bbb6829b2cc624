//! Choosing an op by the class of its operands. A source language has one `+` for every type, and the IR has `fadd`
//! and `iadd`.

use ir::{AtomicOp, Op, Scalar};

/// One choice for each class of scalar.
#[derive(Clone, Copy)]
pub struct ByClass<T> {
    pub float: T,
    pub signed: T,
    /// Also for booleans.
    pub unsigned: T,
}

impl<T: Copy> ByClass<T> {
    /// For an op that means the same in every class.
    pub const fn same(choice: T) -> Self {
        Self { float: choice, signed: choice, unsigned: choice }
    }

    /// For an op to which the sign of an integer makes no difference.
    pub const fn float_or_integer(float: T, integer: T) -> Self {
        Self { float, signed: integer, unsigned: integer }
    }

    /// For an op that takes no floats.
    pub const fn signed_or_unsigned(signed: T, unsigned: T) -> Self {
        Self { float: signed, signed, unsigned }
    }

    pub fn pick(self, scalar: Scalar) -> T {
        if scalar.is_float() {
            self.float
        } else if scalar.is_signed() {
            self.signed
        } else {
            self.unsigned
        }
    }
}

pub const NEGATE: ByClass<Op> = ByClass::float_or_integer(Op::fneg, Op::ineg);
pub const ADD: ByClass<Op> = ByClass::float_or_integer(Op::fadd, Op::iadd);
pub const SUB: ByClass<Op> = ByClass::float_or_integer(Op::fsub, Op::isub);
pub const MUL: ByClass<Op> = ByClass::float_or_integer(Op::fmul, Op::imul);
pub const DIV: ByClass<Op> = ByClass { float: Op::fdiv, signed: Op::idiv, unsigned: Op::udiv };
pub const REM: ByClass<Op> = ByClass { float: Op::fmod, signed: Op::irem, unsigned: Op::umod };
pub const MIN: ByClass<Op> = ByClass { float: Op::fmin, signed: Op::imin, unsigned: Op::umin };
pub const MAX: ByClass<Op> = ByClass { float: Op::fmax, signed: Op::imax, unsigned: Op::umax };
pub const AND: ByClass<Op> = ByClass::same(Op::iand);
pub const OR: ByClass<Op> = ByClass::same(Op::ior);
pub const XOR: ByClass<Op> = ByClass::same(Op::ixor);
pub const SHIFT_LEFT: ByClass<Op> = ByClass::same(Op::ishl);
pub const SHIFT_RIGHT: ByClass<Op> = ByClass::signed_or_unsigned(Op::ishr, Op::ushr);
pub const FIND_MSB: ByClass<Op> = ByClass::signed_or_unsigned(Op::ifind_msb, Op::ufind_msb);
pub const EXTRACT_BITS: ByClass<Op> = ByClass::signed_or_unsigned(Op::ibitfield_extract, Op::ubitfield_extract);

pub const ATOMIC_ADD: ByClass<AtomicOp> = ByClass::float_or_integer(AtomicOp::Fadd, AtomicOp::Iadd);
pub const ATOMIC_MIN: ByClass<AtomicOp> =
    ByClass { float: AtomicOp::Fmin, signed: AtomicOp::Imin, unsigned: AtomicOp::Umin };
pub const ATOMIC_MAX: ByClass<AtomicOp> =
    ByClass { float: AtomicOp::Fmax, signed: AtomicOp::Imax, unsigned: AtomicOp::Umax };
