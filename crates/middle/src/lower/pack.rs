//! Turns the packing of vectors into the split forms, which take and give scalars.

use ir::*;
use smallvec::SmallVec;

type Parts = SmallVec<[Value; 4]>;

pub fn pack(shader: &mut Shader) -> bool {
    rewrite(shader, |b, value| match (b.function()[value].op, b.function().args(value)) {
        (Op::pack, &[vector]) => Action::Replace(join(b, vector)),
        (Op::unpack, &[scalar]) => {
            let parts = split(b, scalar, b.shape(value).bits);
            Action::Replace(b.vec(&parts))
        }
        _ => Action::Keep,
    })
}

fn join(b: &mut Builder, vector: Value) -> Value {
    let Shape { bits, components } = b.shape(vector);
    let parts = b.channels(vector);
    if bits == 8 {
        let word = parts.iter().rev().fold(b.word(0), |high, &part| expr!(b, (ior (ishl high 8) (u2u part 32))));
        return b.u2u(word, bits * components);
    }
    let words: Parts =
        if bits == 16 { parts.chunks(2).map(|pair| b.pack_32_2x16_split(pair[0], pair[1])).collect() } else { parts };
    words.get(1).map_or(words[0], |&high| b.pack_64_2x32_split(words[0], high))
}

fn split(b: &mut Builder, scalar: Value, bits: u8) -> Parts {
    let halves = match b.shape(scalar).bits {
        whole if whole == bits => return Parts::from_slice(&[scalar]),
        whole if bits == 8 => return (0..whole / 8).map(|byte| expr!(b, (u2u (ushr scalar {8 * byte}) 8))).collect(),
        64 => [b.unpack_64_2x32_split_x(scalar), b.unpack_64_2x32_split_y(scalar)],
        _ => [b.unpack_32_2x16_split_x(scalar), b.unpack_32_2x16_split_y(scalar)],
    };
    halves.into_iter().flat_map(|half| split(b, half, bits)).collect()
}
