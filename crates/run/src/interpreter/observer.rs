//! What a debugger or a profiler sees of a run.

use ir::{Shader, Types, Value};

use super::{Cell, Group};

/// Shown each instruction once it has run, but an `if` and a discard before they do. Loops and jumps are not shown.
pub type Observer<'a> = &'a dyn Fn(&Step);

pub struct Step<'a> {
    pub value: Value,
    /// Those that run it, in increasing order.
    pub lanes: &'a [usize],
    group: &'a Group<'a>,
}

#[derive(Clone, Copy)]
pub struct OpenLoop {
    pub statement: Value,
    /// Counting from zero.
    pub iteration: u32,
}

impl Group<'_> {
    #[inline]
    pub(super) fn observe(&self, value: Value, lanes: &[usize]) {
        if let Some(observer) = self.interpreter.observer {
            observer(&Step { value, lanes, group: self });
        }
    }
}

impl Step<'_> {
    pub fn shader(&self) -> &Shader {
        self.group.shader
    }

    /// A lane's number among the vertices or pixels of the run, or in its workgroup.
    pub fn invocation(&self, lane: usize) -> usize {
        self.group.first_invocation + lane
    }

    /// The lane of an invocation, if that runs the instruction.
    pub fn lane_of(&self, invocation: usize) -> Option<usize> {
        invocation.checked_sub(self.group.first_invocation).filter(|lane| self.lanes.binary_search(lane).is_ok())
    }

    pub fn is_helper(&self, lane: usize) -> bool {
        self.group.invocations[lane].is_helper
    }

    /// The components of a value in one lane.
    pub fn cells(&self, value: Value, lane: usize) -> impl Iterator<Item = Cell> {
        (0..self.group.components(value)).map(move |component| self.group.get(value, lane, component))
    }

    /// The components of a value in all lanes, whether they are active or not.
    pub fn all_cells(&self, value: Value) -> &[Cell] {
        &self.group.values[value]
    }

    /// The outermost comes first.
    pub fn open_loops(&self) -> &[OpenLoop] {
        &self.group.open_loops
    }

    /// Whether every index of a deref chain into a variable is within its array.
    pub fn is_in_range(&self, deref: Value, lane: usize) -> bool {
        self.group.index(&self.shader().place(deref, Types::scalar_count), lane).is_some()
    }
}
