//! Floats packed into the fields of a 32-bit word, as halves or as normalised integers.

use ir::{Builder, Op, Value};
use smallvec::SmallVec;

use super::{chain, with_float};

pub fn pack_half_2x16(b: &mut Builder, pair: Value) -> Value {
    let halves = b.channels(pair);
    b.alu(Op::pack_half_2x16_split, &halves)
}

pub fn unpack_half_2x16(b: &mut Builder, word: Value) -> Value {
    let x = b.unpack_half_2x16_split_x(word);
    let y = b.unpack_half_2x16_split_y(word);
    b.vec(&[x, y])
}

/// The range that a normalised integer stands for: -1..1 or 0..1.
#[derive(Clone, Copy, PartialEq)]
pub enum Norm {
    Signed,
    Unsigned,
}

impl Norm {
    /// The integer that stands for 1.0 in a field of `bits`.
    fn one(self, bits: u8) -> f64 {
        let magnitude_bits = match self {
            Self::Signed => bits - 1,
            Self::Unsigned => bits,
        };
        f64::from((1_u32 << magnitude_bits) - 1)
    }
}

/// Where each of the equal fields of a word starts.
fn field_offsets(b: &mut Builder, fields: u8) -> Value {
    let offsets: SmallVec<[u64; 4]> = (0..fields).map(|index| (32 / fields * index).into()).collect();
    b.constant(32, &offsets)
}

pub fn pack_norm(b: &mut Builder, norm: Norm, x: Value) -> Value {
    let fields = b.shape(x).components;
    let clamped = match norm {
        Norm::Unsigned => b.fsat(x),
        Norm::Signed => {
            let low = b.float(32, -1.0);
            let high = b.float(32, 1.0);
            chain(b, Op::fmax, Op::fmin, [x, low, high])
        }
    };
    let scaled = with_float(b, Op::fmul, clamped, norm.one(32 / fields));
    let rounded = b.fround_even(scaled);
    let mut integers = b.f2i(rounded, 32);
    if norm == Norm::Signed {
        let mask = b.word((1 << (32 / fields)) - 1);
        integers = b.iand(integers, mask);
    }
    let shifts = field_offsets(b, fields);
    let placed = b.ishl(integers, shifts);
    b.fold_channels(Op::ior, placed)
}

pub fn unpack_norm(b: &mut Builder, norm: Norm, fields: u8, word: Value) -> Value {
    let offsets = field_offsets(b, fields);
    let bits = b.word((32 / fields).into());
    let extract = if norm == Norm::Signed { Op::ibitfield_extract } else { Op::ubitfield_extract };
    let integers = b.alu(extract, &[word, offsets, bits]);
    let floats = b.i2f(integers, 32);
    let scaled = with_float(b, Op::fdiv, floats, norm.one(32 / fields));
    if norm == Norm::Signed { with_float(b, Op::fmax, scaled, -1.0) } else { scaled }
}
