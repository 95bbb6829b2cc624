//! `?:`. A chain of them is walked in a loop, and a long one is cut into runs as a chain of `else if` is.

use front::inline::{Flag, Inliner};
use front::rvalue::Rvalue;
use ir::{Flags, TypeId, Value, VarId};
use source::Span;

use super::Emitter;
use crate::limits;
use crate::report::Result;
use crate::tree::{ExprId, ExprKind};

/// The branches of a chain that have begun and not ended.
#[derive(Default)]
struct Branches {
    /// Where the arms leave their value, unless they have none.
    result: Option<VarId>,
    /// The span of each `?:` whose `else` is open.
    open: Vec<Span>,
    /// Set when no arm of the runs so far was chosen.
    unmatched: Option<Flag>,
    arms: usize,
}

/// An arm that is already evaluated, and waits for its `bcsel`.
struct EagerArm {
    span: Span,
    condition: Value,
    value: Value,
}

impl Emitter<'_> {
    #[inline(never)]
    pub(super) fn select(&mut self, whole: ExprId) -> Result<Rvalue> {
        let ty = self.tree.exprs[whole].ty;
        let mut branches = Branches::default();
        // The last arms of the chain, from where all that follows is cheap enough to need no branch.
        let mut eager_arms = Vec::new();
        let mut rest = whole;
        while let ExprKind::Select(condition, then, otherwise) = self.tree.exprs[rest].kind {
            let span = self.tree.exprs[rest].span;
            let condition = self.leaf(condition)?;
            match self.b.function().scalar_constant(condition) {
                Some(0) => {}
                Some(_) => {
                    rest = then;
                    break;
                }
                None if self.can_select(ty, then, otherwise) || !eager_arms.is_empty() => {
                    eager_arms.push(EagerArm { span, condition, value: self.leaf(then)? });
                }
                None => self.begin_arm(&mut branches, rest, condition, then)?,
            }
            rest = otherwise;
        }

        let mut value = self.value(rest)?;
        for arm in eager_arms.into_iter().rev() {
            self.at(arm.span);
            value = self.b.bcsel(arm.condition, arm.value, value.leaf()).into();
        }
        if branches.arms == 0 {
            return Ok(value);
        }
        self.store_result(branches.result, &value);
        self.end_arms(&mut branches);
        self.load_result(branches.result)
    }

    fn can_select(&self, ty: TypeId, then: ExprId, otherwise: ExprId) -> bool {
        self.b.shader.types.shape(ty).is_some() && self.is_eager(then) && self.is_eager(otherwise)
    }

    /// Emits the branch that gives `then`, and leaves its `else` open for the rest of the chain.
    fn begin_arm(&mut self, branches: &mut Branches, select: ExprId, condition: Value, then: ExprId) -> Result<()> {
        let ty = self.tree.exprs[select].ty;
        let span = self.tree.exprs[select].span;
        self.at(span);
        if branches.arms == 0 {
            branches.result = self.result_variable("select", ty);
            if self.is_long_chain(select) {
                branches.unmatched = Some(Flag::cleared(&mut self.b, "unmatched"));
            }
        }
        self.begin_if(condition, Flags::empty())?;
        let value = self.value(then)?;
        self.store_result(branches.result, &value);
        self.b.begin_else();
        branches.open.push(span);
        branches.arms += 1;

        // End this run of arms, and start the next after it.
        if let Some(unmatched) = branches.unmatched
            && branches.arms.is_multiple_of(limits::NESTED_ARMS)
        {
            unmatched.store(&mut self.b, true);
            self.end_arms(branches);
            let goes_on = unmatched.load(&mut self.b);
            self.begin_if(goes_on, Flags::empty())?;
            unmatched.store(&mut self.b, false);
            branches.open.push(span);
        }
        Ok(())
    }

    fn end_arms(&mut self, branches: &mut Branches) {
        while let Some(span) = branches.open.pop() {
            self.b.end_if();
            self.at(span);
        }
    }

    fn is_long_chain(&self, first: ExprId) -> bool {
        let next = |&select: &ExprId| match self.tree.exprs[select].kind {
            ExprKind::Select(_, _, otherwise) => Some(otherwise),
            _ => None,
        };
        std::iter::successors(Some(first), next).nth(limits::NESTED_ARMS + 1).is_some()
    }
}
