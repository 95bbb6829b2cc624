//! The middle end: the passes that are no vendor's own, and the order in which they run.
//!
//! - [`opt`] makes a shader cheaper. Most of that is one walk, [`opt::simplify`], which applies the
//!   [rules](opt::rules).
//! - [`lower`] replaces what a chip or a language lacks, as the options or a back end ask.
//! - [`analysis`] tells back ends the ranges of values and the trip counts of loops.
//! - [`pipeline`] names the passes ([`pipeline::table`]), puts them in order and runs them.
//!
//! A pass is a function that takes a shader and tells whether it changed anything. Each has a file of examples, IR in
//! and IR out, in `tests/passes`.

pub mod analysis;
pub mod lower;
pub mod opt;
pub mod pipeline;
