//! What the writers of typed languages share. The IR's values are bits, and it has more ops than those languages.

mod access;
mod conventions;
mod expand;
mod floats;
mod remainder;
mod texture;
mod typing;

pub use access::allow_reads;
pub use conventions::translate_conventions;
pub use expand::{expand, split};
pub use floats::{is_precise, test_classes_by_bits, unhonoured_qualifiers};
pub use remainder::expand_signed_remainders;
pub use texture::plain_textures;
pub use typing::Typing;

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
