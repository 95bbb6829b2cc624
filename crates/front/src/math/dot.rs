//! Dot products of integers.

use ir::{Builder, Op, Shape, Value};

/// Which operands of a dot product are signed.
#[derive(Clone, Copy, PartialEq)]
pub enum Signs {
    Both,
    Left,
    Right,
    Neither,
}

/// A scalar stands for four bytes, and four bytes give 32 bits. Other vectors give `bits`, which is at least that.
pub fn integer_dot(b: &mut Builder, signs: Signs, x: Value, y: Value, bits: u8) -> Value {
    match b.shape(x) {
        Shape { components: 1, .. } => packed_dot(b, signs, x, y),
        Shape { bits: 8, components: 4 } => {
            let x = b.pack(x);
            let y = b.pack(y);
            packed_dot(b, signs, x, y)
        }
        _ => {
            let extension = |is_signed| if is_signed { Op::i2i } else { Op::u2u };
            let x = b.convert(extension(matches!(signs, Signs::Both | Signs::Left)), x, bits);
            let y = b.convert(extension(matches!(signs, Signs::Both | Signs::Right)), y, bits);
            let products = b.imul(x, y);
            b.fold_channels(Op::iadd, products)
        }
    }
}

fn packed_dot(b: &mut Builder, signs: Signs, x: Value, y: Value) -> Value {
    match signs {
        Signs::Both => b.sdot_4x8(x, y),
        Signs::Left => b.sudot_4x8(x, y),
        Signs::Right => b.sudot_4x8(y, x),
        Signs::Neither => b.udot_4x8(x, y),
    }
}
