//! Where in a function the parser is, and so which jumps are allowed.

use crate::tree::FunctionId;

/// The default is that of global scope.
#[derive(Clone, Copy, Default)]
pub(super) struct FunctionState {
    pub function: Option<FunctionId>,
    /// A `return` has come earlier in the text.
    pub has_returned: bool,
    /// Inside any `if`, loop or `switch`.
    is_conditional: bool,
    can_break: bool,
    can_continue: bool,
}

impl FunctionState {
    pub fn at_start_of(function: FunctionId) -> Self {
        Self { function: Some(function), ..Self::default() }
    }

    /// Begins an `if`, a loop or a `switch`. Gives what [`Self::leave_control`] must restore.
    pub fn enter_control(&mut self) -> Self {
        let outer = *self;
        self.is_conditional = true;
        outer
    }

    pub fn leave_control(&mut self, outer: Self) {
        *self = Self { has_returned: self.has_returned, ..outer };
    }

    pub fn enter_loop_body(&mut self) {
        self.can_break = true;
        self.can_continue = true;
    }

    pub fn enter_switch_body(&mut self) {
        self.can_break = true;
    }

    pub fn can_break(&self) -> bool {
        self.can_break
    }

    pub fn can_continue(&self) -> bool {
        self.can_continue
    }

    /// Whether every call of the function gets this far.
    pub fn is_always_reached(&self) -> bool {
        !self.is_conditional && !self.has_returned
    }
}
