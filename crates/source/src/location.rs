//! A span as results show it: plain data that needs no source map to be read.

use serde::Serialize;

use crate::map::{FileRange, SourceMap, Span};

/// A range of a source. Lines and columns count from 1, columns in UTF-16 units; the end is just past the range.
// A new field must also be handed to JavaScript, in the root's `src/wasm/tables.rs`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl Location {
    /// `None` for a span that is in no file of the user's.
    pub fn of(span: Span, sources: &SourceMap) -> Option<Self> {
        let FileRange { file, start, end } = sources.locate(span)?;
        let file = sources.name(file).into();
        Some(Self { file, line: start.line, column: start.column, end_line: end.line, end_column: end.column })
    }
}
