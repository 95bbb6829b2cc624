//! With `tfe`, an image instruction gives the residency code after its texel.

use ir::*;

use super::Context;
use crate::intrinsic::Intrinsic;

/// What an image instruction is to give.
#[derive(Clone, Copy)]
pub(super) struct Fetched {
    pub shape: Shape,
    pub has_residency: bool,
}

impl Fetched {
    pub fn plain(shape: Shape) -> Self {
        Self { shape, has_residency: false }
    }
}

impl Context<'_> {
    /// Lowers either half of a sparse lookup. `None` for any other instruction.
    pub(super) fn sparse_lookup(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let inst = b.function()[value];
        if !inst.gives_residency() {
            return self.sparse.shared(value);
        }
        if b.shader.image_type(b.function().args(value)[0]).dim == Dim::Buffer {
            return Some(self.unsupported(b, value, "the residency of a texel buffer"));
        }
        let fetched = Fetched { shape: self.sparse.texel_shape(b.function(), value), has_residency: true };
        let texel = match inst.imm {
            Imm::Tex(_) => self.texture(b, value, fetched),
            _ => self.image(b, value, fetched)?,
        };
        self.sparse.share(value, texel);
        Some(self.emit(b, Op::target_value, Intrinsic::Residency, Shape::WORD, &[texel]))
    }
}
