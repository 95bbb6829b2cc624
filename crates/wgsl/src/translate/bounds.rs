//! Keeps accesses within their arrays and textures, as WGSL asks.
//!
//! An index, or the address of a texel that is read, is clamped as an unsigned number. So one that is negative gives
//! the last element, as in Chromium. A texel outside its texture is not written.

use front::rvalue::Rvalue;
use ir::*;
use naga::TypeInner;

use super::{Expr, Result, Translator};

impl Translator<'_> {
    /// `whole` is the value of `base`, which may be a pointer.
    pub(super) fn clamp_index(&mut self, base: Expr, whole: &Rvalue, index: Value) -> Value {
        let length = match (self.inner(base), whole) {
            (TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. }, _) => {
                match self.b.shader.types[self.b.shader.pointee(whole.leaf()).ty] {
                    Type::Array { length: 0, .. } => {
                        let length = |b: &mut Builder| {
                            b.emit(Op::deref_buffer_array_length, Shape::WORD, Imm::None, &[whole.leaf()])
                        };
                        return self.clamp(index, length);
                    }
                    Type::Array { length, .. } => length,
                    Type::Vector(_, length) | Type::Matrix { columns: length, .. } => length.into(),
                    _ => return index,
                }
            }
            (_, &Rvalue::Leaf(vector)) => self.b.shape(vector).components.into(),
            _ => whole.parts().len() as u32,
        };
        self.clamp(index, |b| b.word(length))
    }

    /// Keeps `index` below what `count` builds. Nothing is empty, so an index of 0 needs no count.
    fn clamp(&mut self, index: Value, count: impl FnOnce(&mut Builder) -> Value) -> Value {
        if self.b.function().constant(index) == Some([0; 4]) {
            return index;
        }
        let count = count(&mut self.b);
        expr!(self.b, (umin index (isub count 1)))
    }

    pub(super) fn clamp_level(&mut self, texture: Value, level: Expr) -> Result<Value> {
        let level = self.leaf(level)?;
        Ok(self.clamp(level, |b| b.texture(Op::query_levels, Shape::WORD, &[(TexSrc::Texture, texture)], 0)))
    }

    pub(super) fn clamp_sample(&mut self, texture: Value, sample: Expr) -> Result<Value> {
        let sample = self.leaf(sample)?;
        Ok(self.clamp(sample, |b| b.texture(Op::texture_samples, Shape::WORD, &[(TexSrc::Texture, texture)], 0)))
    }

    pub(super) fn clamp_coordinate(&mut self, texture: Value, coordinate: Value, level: Option<Value>) -> Value {
        let size = self.size(texture, level);
        self.clamp(coordinate, |_| size)
    }

    /// Opens an `if` that runs if a storage texture has a texel at `coordinate`.
    pub(super) fn begin_if_inside(&mut self, texture: Value, coordinate: Value) {
        let size = self.size(texture, None);
        let is_below = self.b.ult(coordinate, size);
        let is_inside = self.b.fold_channels(Op::iand, is_below);
        self.b.begin_if(is_inside);
    }
}
