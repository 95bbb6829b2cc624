//! What the user's functions and the built-in ones have in common: a signature, and what is known of a call's value.

use bitflags::bitflags;
use ir::TypeId;
use smallvec::SmallVec;

/// How an argument reaches a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    In,
    Out,
    InOut,
    /// For built-ins: the argument must be a constant expression.
    Constant,
    /// For built-ins: the argument is a place in a buffer or in shared memory.
    Memory,
    /// For built-ins: the argument is a fragment input.
    Interpolant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub ty: TypeId,
    pub passing: Passing,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    pub result: TypeId,
    pub parameters: SmallVec<[Parameter; 4]>,
}

impl Signature {
    /// Whether the two are one overload, which the parameters' types alone decide.
    pub fn takes_same_types(&self, other: &Self) -> bool {
        self.parameters.iter().map(|parameter| parameter.ty).eq(other.parameters.iter().map(|parameter| parameter.ty))
    }
}

bitflags! {
    /// What holds of an expression if it holds of the operation and of all its operands.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ExprFlags: u8 {
        /// A constant expression: GLSL 4.60 section 4.3.3.
        const CONSTANT = 1;
        /// It changes nothing.
        const PURE = 2;
        /// Cheap and safe enough to evaluate even where `&&`, `||` or `?:` would skip it.
        const EAGER = 4;
        /// No specialisation constant has a part in its value.
        const FIXED = 8;
    }
}
