//! What the writers of typed languages share. The IR's values are bits, and it has more ops than those languages.

mod access;
mod expand;
mod texture;
mod typing;

pub use access::allow_reads;
pub use expand::{expand, split};
pub use texture::plain_textures;
pub use typing::Typing;

use crate::diagnostic::Diagnostic;

/// What a writer made, and what it has to say about it.
pub struct Written<T> {
    /// `None` if a diagnostic is an error.
    pub output: Option<T>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> Written<T> {
    pub fn new(output: T, diagnostics: Vec<Diagnostic>) -> Self {
        Self { output: (!crate::diagnostic::has_errors(&diagnostics)).then_some(output), diagnostics }
    }
}
