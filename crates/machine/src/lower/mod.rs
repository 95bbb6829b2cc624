//! The steps of lowering that are the same for every chip.

pub mod alu;
pub mod halves;
pub mod memory;
pub mod sampling;
pub mod support;
pub mod workgroup;
