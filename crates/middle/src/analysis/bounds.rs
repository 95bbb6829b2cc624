//! The range and the alignment of integers.

use ir::{Function, Op, Value};

/// What is known of a 32-bit value as an unsigned number.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub max: u32,
    pub trailing_zeros: u8,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { max: u32::MAX, trailing_zeros: 0 }
    }
}

impl Bounds {
    pub fn at_most(max: u32) -> Self {
        Self { max, trailing_zeros: 0 }
    }

    fn new(max: u32, trailing_zeros: u8) -> Self {
        Self { max, trailing_zeros: trailing_zeros.min(32) }
    }

    /// Those of a 32-bit scalar, from what is `known` of its operands.
    #[inline]
    pub fn of(function: &Function, value: Value, known: impl Fn(Value) -> Self) -> Self {
        let args = function.args(value);
        let arg = |index: usize| known(args[index]);
        let constant = |index: usize| function.scalar_constant(args[index]);
        let common_zeros = |first, second| u8::min(arg(first).trailing_zeros, arg(second).trailing_zeros);
        match function[value].op {
            Op::load_const if let Some(bits) = function.scalar_constant(value) => {
                let word = bits as u32;
                Self::new(word, word.trailing_zeros() as u8)
            }
            Op::iadd => Self::new(arg(0).max.saturating_add(arg(1).max), common_zeros(0, 1)),
            Op::isub => Self::new(u32::MAX, common_zeros(0, 1)),
            Op::imul => Self::new(arg(0).max.saturating_mul(arg(1).max), arg(0).trailing_zeros + arg(1).trailing_zeros),
            Op::ishl if let Some(by @ 0..32) = constant(1) => {
                Self::new(arg(0).max.saturating_mul(1 << by), arg(0).trailing_zeros + by as u8)
            }
            Op::iand => Self::new(arg(0).max.min(arg(1).max), arg(0).trailing_zeros.max(arg(1).trailing_zeros)),
            Op::ior | Op::ixor => {
                let unused_bits = (arg(0).max | arg(1).max | 1).leading_zeros();
                Self::new(u32::MAX >> unused_bits, common_zeros(0, 1))
            }
            Op::bcsel => Self::new(arg(1).max.max(arg(2).max), common_zeros(1, 2)),
            Op::ushr => Self::at_most(arg(0).max >> (constant(1).unwrap_or(0) % 32)),
            Op::umin => Self::at_most(arg(0).max.min(arg(1).max)),
            Op::ubfe if let Some(bits @ 0..32) = constant(2) => Self::at_most((1 << bits) - 1),
            Op::u2u if let bits @ ..32 = function.shape(args[0]).bits => Self::at_most((1 << bits) - 1),
            Op::b2i => Self::at_most(1),
            _ => Self::default(),
        }
    }
}
