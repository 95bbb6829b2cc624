//! What the front ends share: how the values, functions and built-ins of a source language become IR.
//!
//! - [`rvalue`] holds a value of any type as the scalars and vectors that the IR has.
//! - [`inline`] turns calls, `return`, `continue` and `switch` into the IR's `if` and `loop`.
//! - [`limits`] bounds the work that inlining may do.
//! - [`class`] picks the op that goes with a float, a signed or an unsigned integer.
//! - [`math`] builds the operators and built-in functions that take more than one instruction.
//! - [`clear`] fills variables with zeros.
//! - [`debug`] records the names of functions and values, for the profiler and the debugger.
//! - [`subgroup`] builds the subgroup operations that are only shuffles.

pub mod class;
pub mod clear;
pub mod debug;
pub mod inline;
pub mod limits;
pub mod math;
pub mod rvalue;
pub mod subgroup;
