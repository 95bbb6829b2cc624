//! Source files and positions in them.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

const USUAL_LINE_LENGTH: usize = 20;

/// A range of bytes in the files of one compile, which are numbered as if laid end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// A file of a [`SourceMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A place in a file. Lines and columns count from 1; columns count UTF-16 units, as editors do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A span as a user sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileRange {
    pub file: FileId,
    pub start: Position,
    pub end: Position,
}

/// Owns the text of every file of one compile, and turns spans back into lines and columns.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SourceMap {
    files: Vec<File>,
}

#[derive(Clone, Serialize, Deserialize)]
struct File {
    name: String,
    text: Rc<str>,
    /// The offset that spans give to the file's first byte.
    base: u32,
    /// Text that the compiler wrote itself, which no span should show to the user.
    generated: bool,
    /// Built on first use, so that a compile that asks for no position never scans for line ends.
    #[serde(skip)]
    line_starts: OnceCell<Vec<u32>>,
}

impl SourceMap {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: impl Into<String>, text: &str) -> FileId {
        // Position 0 is left out so that the default span lies in no file, and a gap follows each file for its end.
        let base = self.files.last().map_or(1, |last| last.base.saturating_add(last.text.len() as u32 + 1));
        self.files.push(File {
            name: name.into(),
            text: text.into(),
            base,
            generated: false,
            line_starts: OnceCell::new(),
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// Adds text that is not the user's; [`Self::locate`] gives `None` for spans in it.
    pub fn add_generated(&mut self, name: impl Into<String>, text: &str) -> FileId {
        let file = self.add(name, text);
        self.files[file.0 as usize].generated = true;
        file
    }

    pub fn find(&self, name: &str) -> Option<FileId> {
        self.files.iter().position(|file| file.name == name).map(|index| FileId(index as u32))
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.file(file).name
    }

    pub fn text(&self, file: FileId) -> &Rc<str> {
        &self.file(file).text
    }

    /// The span of a whole file.
    pub fn span(&self, file: FileId) -> Span {
        let file = self.file(file);
        Span { start: file.base, end: file.base.saturating_add(file.text.len() as u32) }
    }

    /// Where a span lies, or `None` if it is in no file of the user's.
    pub fn locate(&self, span: Span) -> Option<FileRange> {
        let id = self.user_file_at(span.start)?;
        let file = self.file(id);
        Some(FileRange { file: id, start: file.position(span.start), end: file.position(span.end.max(span.start)) })
    }

    /// As [`Self::locate`], for the line that a span starts on alone.
    pub fn locate_line(&self, span: Span) -> Option<(FileId, u32)> {
        let id = self.user_file_at(span.start)?;
        let file = self.file(id);
        Some((id, file.line_starts().partition_point(|&start| start <= span.start - file.base) as u32))
    }

    fn user_file_at(&self, at: u32) -> Option<FileId> {
        let index = self.files.partition_point(|file| file.base <= at).checked_sub(1)?;
        (!self.files[index].generated).then_some(FileId(index as u32))
    }

    /// The text of a line, counted from 1, without its ending.
    pub fn line(&self, file: FileId, line: u32) -> &str {
        let file = self.file(file);
        let start = (line as usize).checked_sub(1).and_then(|index| file.line_starts().get(index));
        let rest = start.map_or("", |&start| &file.text[start as usize..]);
        &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())]
    }

    fn file(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }
}

impl File {
    fn position(&self, at: u32) -> Position {
        let byte = self.text.floor_char_boundary(at.saturating_sub(self.base) as usize);
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= byte);
        let before = &self.text[starts[line - 1] as usize..byte];
        let column = if before.is_ascii() { before.len() } else { before.encode_utf16().count() } as u32;
        Position { line: line as u32, column: column + 1 }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let mut starts = Vec::with_capacity(bytes.len() / USUAL_LINE_LENGTH + 1);
            starts.push(0);
            for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
                let is_half_of_crlf = bytes[end..].starts_with(b"\r\n");
                if !is_half_of_crlf {
                    starts.push(end as u32 + 1);
                }
            }
            starts
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units() {
        let mut sources = SourceMap::new();
        sources.add("first", "a\n");
        let text = "x\r\n/* 光 😀 */ y";
        let file = sources.add("second", text);
        let start = sources.span(file).start + text.find('y').unwrap() as u32;
        let location = sources.locate(Span { start, end: start + 1 }).unwrap();
        assert_eq!(location.file, file);
        assert_eq!(location.start, Position { line: 2, column: 12 });
        assert_eq!(sources.line(file, 1), "x");
        assert_eq!(sources.locate(Span::default()), None);
    }
}
