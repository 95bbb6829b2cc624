//! The RDNA3 instruction set.
