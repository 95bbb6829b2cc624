//! Bounds on inlining, which can make a short source grow exponentially and nest without end.

use ir::{Builder, MAX_NESTING};

/// Statements, expressions and calls inside one another, with every call inlined. This bounds the compiler's stack.
pub const NESTING: usize = 400;
/// The `if`s and `loop`s that may be open at once. The rest of the IR's limit is kept for those that lowering adds.
pub const CONTROL_DEPTH: usize = MAX_NESTING - 32;

/// The limit that a shader has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exceeded {
    Nesting,
    Instructions,
}

/// Counts the steps of a front end's recursive walk.
pub struct Budget {
    most_instructions: usize,
    nesting: usize,
    /// Counted as well as instructions, since inlining can multiply statements that make no instruction.
    steps: usize,
}

impl Budget {
    pub fn new(most_instructions: usize) -> Self {
        Self { most_instructions, nesting: 0, steps: 0 }
    }

    /// Goes one level deeper. Unless that fails, [`Self::leave`] must follow.
    #[inline]
    pub fn enter(&mut self, b: &Builder) -> Result<(), Exceeded> {
        self.steps += 1;
        if self.nesting == NESTING {
            return Err(Exceeded::Nesting);
        }
        if self.steps.max(b.function().insts.len()) > self.most_instructions {
            return Err(Exceeded::Instructions);
        }
        self.nesting += 1;
        Ok(())
    }

    #[inline]
    pub fn leave(&mut self) {
        self.nesting -= 1;
    }
}
