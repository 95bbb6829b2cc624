//! Collects the diagnostics of one compile.

use source::{Diagnostic, Severity, Span};

use crate::limits;

/// Proof that an error has been reported. Returning it abandons the statement or declaration at hand.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Result<T> = std::result::Result<T, Reported>;

#[derive(Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    pub errors: usize,
    /// The parser has given up on the current unit, so reaching its end is no further error.
    pub is_abandoned: bool,
}

impl Report {
    /// The diagnostics in the order of the text, whichever phase found them.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span.map_or(u32::MAX, |span| span.start));
        self.diagnostics
    }

    /// Keeps a diagnostic, unless it repeats the last or there are too many.
    #[cold]
    pub fn add(&mut self, diagnostic: Diagnostic) -> Reported {
        let is_error = diagnostic.severity == Severity::Error;
        let repeats = |last: &Diagnostic| last.span == diagnostic.span && last.message == diagnostic.message;
        if self.diagnostics.last().is_some_and(repeats) {
            return Reported;
        }
        if !self.is_full() && (is_error || self.diagnostics.len() < limits::ERRORS) {
            self.diagnostics.push(diagnostic);
        }
        if is_error {
            self.errors += 1;
            if self.errors == limits::ERRORS {
                let message = format!("stopping at the limit of {} errors", limits::ERRORS);
                self.diagnostics.push(Diagnostic::error(None, message));
            }
        }
        Reported
    }

    #[cold]
    pub fn error(&mut self, span: impl Into<Option<Span>>, message: impl Into<String>) -> Reported {
        self.add(Diagnostic::error(span, message))
    }

    /// An error with a note that has no place of its own, if there is one to give.
    #[cold]
    pub fn error_with_hint(&mut self, span: Span, message: impl Into<String>, hint: Option<String>) -> Reported {
        let error = Diagnostic::error(span, message);
        self.add(match hint {
            Some(hint) => error.with_note(None, hint),
            None => error,
        })
    }

    /// An error about something that does not go with an `earlier` declaration.
    #[cold]
    pub fn conflict(&mut self, span: Span, message: impl Into<String>, earlier: Span) -> Reported {
        let error = Diagnostic::error(span, message);
        self.add(if earlier == Span::default() { error } else { error.with_note(earlier, "first declared here") })
    }

    #[cold]
    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        self.add(Diagnostic::warning(span, message));
    }

    pub fn is_full(&self) -> bool {
        self.errors >= limits::ERRORS
    }
}
