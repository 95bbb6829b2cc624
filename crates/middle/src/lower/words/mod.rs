//! Holds values of other widths in 32-bit words: a 64-bit component in two, the low one first, and a narrower one in
//! the low bits of one, with zeros above it.
//!
//! A back end whose registers take any width converts single values where it needs to, with [`to_words`] and
//! [`from_words`]. For a language that has no type of some widths, [`retype_variables`] and [`lower`] convert the
//! whole shader.

mod values;
mod variables;

use ir::{Builder, Shape, Value, expr};
use smallvec::SmallVec;

pub use values::{Unsupported, lower};
pub use variables::retype_variables;

/// A set of the widths 8, 16 and 64. They are powers of two, so each is its own bit.
#[derive(Clone, Copy, Default)]
pub struct Widths(u8);

impl Widths {
    pub const ALL: Self = Self(8 | 16 | 64);

    pub fn insert(&mut self, bits: u8) {
        self.0 |= bits;
    }

    pub fn has(self, bits: u8) -> bool {
        self.0 & bits != 0
    }
}

pub type Words = SmallVec<[Value; 8]>;

/// How many words [`to_words`] gives for a value of this shape.
pub fn word_count(shape: Shape) -> u32 {
    u32::from(shape.bits.div_ceil(32) * shape.components)
}

/// The words of each component in turn. A boolean becomes 0 or 1.
pub fn to_words(b: &mut Builder, value: Value) -> Words {
    let bits = b.shape(value).bits;
    let mut words = Words::new();
    for channel in b.channels(value) {
        match bits {
            1 => words.push(b.b2i(channel, 32)),
            64 => {
                words.push(b.unpack_64_2x32_split_x(channel));
                words.push(b.unpack_64_2x32_split_y(channel));
            }
            _ => words.push(b.u2u(channel, 32)),
        }
    }
    words
}

/// The inverse of [`to_words`].
pub fn from_words(b: &mut Builder, shape: Shape, words: &[Value]) -> Value {
    let words_per_channel = usize::from(shape.bits.div_ceil(32));
    let mut channels = Words::new();
    for words in words.chunks(words_per_channel) {
        channels.push(match shape.bits {
            1 => expr!(b, (ine {words[0]} 0)),
            64 => b.pack_64_2x32_split(words[0], words[1]),
            bits => b.u2u(words[0], bits),
        });
    }
    b.vec(&channels)
}
