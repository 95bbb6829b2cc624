//! What the writers of typed languages share. The IR's values are bits, and it has more ops than those languages.

mod access;
mod conventions;
mod expand;
mod floats;
mod remainder;
mod texture;
mod typing;

pub(crate) use access::allow_reads;
pub use conventions::translate_conventions;
pub use expand::{expand, split};
pub use floats::{is_precise, test_classes_by_bits, unhonoured_qualifiers};
pub(crate) use remainder::expand_signed_remainders;
pub use texture::plain_textures;
pub(crate) use texture::sparse_texel_type;
pub use typing::Typing;

use ir::{Function, RayFlags, Value};
use source::Diagnostic;

/// What a writer made, and what it has to say about it.
pub struct Written<T> {
    /// `None` if a diagnostic is an error.
    pub output: Option<T>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> Written<T> {
    pub fn new(output: T, diagnostics: Vec<Diagnostic>) -> Self {
        Self { output: (!source::has_errors(&diagnostics)).then_some(output), diagnostics }
    }
}

/// The nearest index that a language accepts as a constant. A `length` of zero is set when the shader runs.
pub fn clamp_index(index: u32, length: u32) -> u32 {
    let last = length.checked_sub(1).unwrap_or(u32::MAX);
    index.min(last).min(i32::MAX as u32)
}

/// Whether a ray's flags may skip all triangles or all boxes, which takes an extension. Computed flags may be any.
pub(crate) fn may_cull_primitives(function: &Function, flags: Value) -> bool {
    let known = function.scalar_constant(flags).map(|bits| RayFlags::from_bits_truncate(bits as u32));
    known.is_none_or(|flags| flags.intersects(RayFlags::SKIP_TRIANGLES | RayFlags::SKIP_AABBS))
}
