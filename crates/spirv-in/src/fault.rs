//! Why a module is refused.

use source::{Diagnostic, Span};
use spirv::Op;

pub type Result<T> = std::result::Result<T, Fault>;

pub struct Fault {
    message: String,
    /// The instruction that it is about, and where that starts.
    op: Option<Op>,
    pub word: Option<usize>,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), op: None, word: None }
    }

    /// For what is valid SPIR-V, and has no counterpart here.
    pub fn not_offered(what: impl std::fmt::Display) -> Self {
        Self::new(format!("{what} is not offered"))
    }

    /// The innermost place is the one that stays.
    pub fn at(self, word: usize, op: Option<Op>) -> Self {
        if self.word.is_some() { self } else { Self { word: Some(word), op, ..self } }
    }

    pub fn report(self, file: &str, span: Option<Span>) -> Diagnostic {
        let place = match (self.op, self.word) {
            (Some(op), Some(word)) => format!("`Op{op:?}` at word {word} of {file}"),
            (None, Some(word)) => format!("word {word} of {file}"),
            _ => file.into(),
        };
        Diagnostic::error(span, format!("{} ({place})", self.message))
    }
}

/// Fails with `otherwise` unless the module keeps a rule of the specification.
pub fn ensure(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Fault::new(otherwise)) }
}
