//! The AMD RDNA3 back end.

pub mod isa;
