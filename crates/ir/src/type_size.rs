//! The units in which a driver counts the locations of inputs, outputs and uniforms.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum TypeSize {
    /// Each vector begins a slot of four words.
    Vec4Slots,
    /// Scalars are packed: two words if they have 64 bits, and otherwise one.
    Dwords,
}

impl TypeSize {
    pub const fn dwords(self) -> u32 {
        match self {
            Self::Vec4Slots => 4,
            Self::Dwords => 1,
        }
    }

    /// The size of a type in these units. Opaque types take no room.
    pub fn of(self, types: &Types, ty: TypeId) -> u32 {
        let vector =
            |scalar: Scalar, components: u8| u32::from(scalar.bits().div_ceil(32) * components).div_ceil(self.dwords());
        types.count(ty, &|ty| match ty {
            Type::Vector(scalar, components) => vector(scalar, components),
            Type::Matrix { scalar, columns, rows } => u32::from(columns) * vector(scalar, rows),
            Type::Reference(_) | Type::Handle(_) => vector(Scalar::U64, 1),
            Type::Subroutine(_) => 1,
            _ => 0,
        })
    }

    /// Appends the first word of each scalar of a type that starts at `word`.
    pub fn place_scalars(self, types: &Types, ty: TypeId, mut word: u32, words: &mut Vec<u32>) {
        if let Some(Shape { bits, components }) = types.shape(ty) {
            let words_each = u32::from(bits.div_ceil(32));
            words.extend((0..components).map(|component| word + u32::from(component) * words_each));
            return;
        }
        for part in types.parts(ty) {
            self.place_scalars(types, part, word, words);
            word += self.dwords() * self.of(types, part);
        }
    }
}
