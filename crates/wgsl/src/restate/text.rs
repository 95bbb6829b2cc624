//! Text that knows where in the source each piece of it comes from.

use source::Span;

#[derive(Default)]
pub struct Text {
    string: String,
    pieces: Vec<Piece>,
}

struct Piece {
    start: usize,
    source: Span,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// Adds whole tokens. Punctuation can have the span of the construct that it belongs to.
    pub(super) fn put(&mut self, text: &str, source: Span) {
        self.pieces.push(Piece { start: self.string.len(), source });
        self.string.push_str(text);
        self.string.push(' ');
    }

    pub(super) fn take_back_last(&mut self) {
        if let Some(last) = self.pieces.pop() {
            self.string.truncate(last.start);
        }
    }

    pub(super) fn append(&mut self, other: Self) {
        let base = self.string.len();
        self.pieces.extend(other.pieces.into_iter().map(|piece| Piece { start: base + piece.start, ..piece }));
        self.string.push_str(&other.string);
    }

    /// Where the name of a function is in the source. naga keeps no span for an entry point.
    pub fn locate_function(&self, name: &str) -> Option<Span> {
        let keyword = "fn ";
        let start = self.string.find(&format!("{keyword}{name} ("))? + keyword.len();
        self.locate((start..start + name.len()).into())
    }

    /// Where in the source one of naga's spans lies.
    pub fn locate(&self, span: naga::Span) -> Option<Span> {
        let range = span.to_range()?;
        let source_at = |offset| {
            let later = self.pieces.partition_point(|piece| piece.start <= offset);
            Some(self.pieces[later.checked_sub(1)?].source)
        };
        Some(source_at(range.start)?.to(source_at(range.end.saturating_sub(1).max(range.start))?))
    }
}
