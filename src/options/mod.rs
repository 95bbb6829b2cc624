//! Compiler options.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {}
