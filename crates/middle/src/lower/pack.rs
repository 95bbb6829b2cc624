//! Turns `pack` and `unpack`, which take or give vectors, into the split forms, which take and give scalars. Bytes have
//! no split form, and are shifted.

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
        let mut word = b.word(0);
        for &byte in parts.iter().rev() {
            word = expr!(b, (ior (ishl word 8) (u2u byte 32)));
        }
        return b.u2u(word, bits * components);
    }
    let words: Parts =
        if bits == 16 { parts.chunks(2).map(|pair| b.pack_32_2x16_split(pair[0], pair[1])).collect() } else { parts };
    match words[..] {
        [low, high] => b.pack_64_2x32_split(low, high),
        _ => words[0],
    }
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
