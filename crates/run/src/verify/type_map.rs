//! Which scalar starts at each byte of a buffer, so that integers are compared exactly and floats within rounding.

use ir::{LayoutRules, Scalar, Type, TypeId, Types};

use crate::resources::place_scalars;

pub struct TypeMap(Vec<Option<Scalar>>);

impl TypeMap {
    /// An array that is sized at run time fills the buffer.
    pub fn of(types: &Types, block: TypeId, bytes: u32) -> Self {
        let mut map = Self(vec![None; bytes as usize]);
        if let Some(rules) = types.block_rules(block) {
            map.add(types, block, rules, 0);
        }
        map
    }

    /// Padding is read as words where they fit, and else as bytes.
    pub fn at(&self, offset: usize) -> Scalar {
        let is_whole_word = self.0.get(offset..offset + 4).is_some_and(|word| word.iter().all(Option::is_none));
        let padding = if is_whole_word && offset.is_multiple_of(4) { Scalar::U32 } else { Scalar::U8 };
        self.0[offset].unwrap_or(padding)
    }

    fn add(&mut self, types: &Types, ty: TypeId, rules: LayoutRules, start: u32) {
        let scalar = match types[ty] {
            Type::Array { element, length } => {
                let stride = types.array_stride(element, rules).max(1);
                let count = if length == 0 { usize::MAX } else { length as usize };
                for offset in (start..self.0.len() as u32).step_by(stride as usize).take(count) {
                    self.add(types, element, rules, offset);
                }
                return;
            }
            Type::Struct(id) => {
                for (field, (offset, _)) in types[id].fields.iter().zip(types.place_fields(ty, rules)) {
                    self.add(types, field.ty, rules.enter(field), start.saturating_add(offset));
                }
                return;
            }
            // A Boolean, an address or a handle is as well compared by words.
            other => other.scalar().filter(|&scalar| scalar != Scalar::Bool),
        };
        let mut offsets = Vec::new();
        place_scalars(types, ty, rules, start, &mut offsets);
        for offset in offsets {
            if let Some(entry) = self.0.get_mut(offset as usize) {
                *entry = scalar;
            }
        }
    }
}
