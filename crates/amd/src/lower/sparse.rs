//! In the IR a sparse lookup is two instructions, one for the residency code and then one for the texel. The hardware
//! gives both at once.

use ir::*;

use super::Context;
use super::texture::TEXEL;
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

pub(super) struct PairedTexel {
    code: Value,
    texel: Value,
    /// What takes the texel's place, once the code has been lowered.
    lowered: Option<Value>,
}

pub(super) fn paired_texels(function: &Function) -> Vec<PairedTexel> {
    let codes = function.filter(|value| function[value].gives_residency());
    let pair = |code| Some(PairedTexel { code, texel: function.texel_of_code(code)?, lowered: None });
    codes.into_iter().filter_map(pair).collect()
}

impl Context<'_> {
    /// Lowers either half of a sparse lookup. `None` for any other instruction.
    pub(super) fn sparse_lookup(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let inst = b.function()[value];
        if !inst.gives_residency() {
            return self.sparse_texels.iter().find(|pair| pair.texel == value)?.lowered;
        }
        if b.shader.image_type(b.function().args(value)[0]).dim == Dim::Buffer {
            return Some(self.unsupported(b, value, "the residency of a texel buffer"));
        }
        let pair = self.sparse_texels.iter().position(|pair| pair.code == value);
        let shape = pair.map_or(TEXEL, |pair| b.shape(self.sparse_texels[pair].texel));
        let fetched = Fetched { shape, has_residency: true };
        let texel = match inst.imm {
            Imm::Tex(_) => self.texture(b, value, fetched),
            _ => self.image(b, value, fetched)?,
        };
        if let Some(pair) = pair {
            self.sparse_texels[pair].lowered = Some(texel);
        }
        Some(self.emit(b, Op::target_value, Intrinsic::Residency, Shape::WORD, &[texel]))
    }
}
