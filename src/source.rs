//! Source files and positions in them.

/// A range of bytes in the files of one compile, which are numbered as if laid end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}
