//! The middle end: the passes that are no vendor's own, and the order in which they run.
//!
//! [`opt`] makes a shader cheaper, [`lower`] replaces what a chip lacks, and [`pipeline`] lists and runs them.

pub mod lower;
pub mod opt;
pub mod pipeline;
