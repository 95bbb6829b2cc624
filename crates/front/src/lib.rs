//! What the front ends share: how the values and built-in functions of a source language become IR.

pub mod clear;
pub mod math;
pub mod rvalue;
