//! `?:`. A chain of them is walked in a loop, and a long one is cut into runs as a chain of `else if` is.

use ir::{Flags, TypeId, Value, VarId};
use source::Span;

use super::{Emitter, Rvalue};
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
    unmatched: Option<VarId>,
    arms: usize,
}

impl Emitter<'_> {
    #[inline(never)]
    pub(super) fn select(&mut self, whole: ExprId) -> Result<Rvalue> {
        let ty = self.tree.exprs[whole].ty;
        let mut branches = Branches::default();
        // The last arms of the chain, from where all that follows is cheap enough to need no branch.
        let mut selects = Vec::<(Span, Value, Value)>::new();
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
                None if self.can_select(ty, [then, otherwise]) || !selects.is_empty() => {
                    selects.push((span, condition, self.leaf(then)?));
                }
                None => self.begin_arm(&mut branches, rest, condition, then)?,
            }
            rest = otherwise;
        }

        let mut value = self.value(rest)?;
        for (span, condition, then) in selects.into_iter().rev() {
            self.at(span);
            value = self.b.bcsel(condition, then, value.leaf()).into();
        }
        if branches.arms == 0 {
            return Ok(value);
        }
        branches.result.inspect(|&result| self.store_variable(result, &value));
        self.end_arms(&mut branches);
        branches.result.map_or(Ok(Rvalue::Void), |result| self.load_variable(result))
    }

    fn can_select(&self, ty: TypeId, arms: [ExprId; 2]) -> bool {
        self.b.shader.types.shape(ty).is_some() && arms.into_iter().all(|arm| self.is_eager(arm))
    }

    /// Emits the branch that gives `then`, and leaves its `else` open for the rest of the chain.
    fn begin_arm(&mut self, branches: &mut Branches, select: ExprId, condition: Value, then: ExprId) -> Result<()> {
        let ty = self.tree.exprs[select].ty;
        let span = self.tree.exprs[select].span;
        self.at(span);
        if branches.arms == 0 {
            branches.result = (ty != TypeId::VOID).then(|| self.temporary("select", ty));
            branches.unmatched = self.is_long_chain(select).then(|| self.cleared_flag("unmatched"));
        }
        self.begin_if(condition, Flags::empty())?;
        let value = self.value(then)?;
        branches.result.inspect(|&result| self.store_variable(result, &value));
        self.b.begin_else();
        branches.open.push(span);
        branches.arms += 1;

        if branches.unmatched.is_some() && branches.arms.is_multiple_of(limits::NESTED_ARMS) {
            self.set_flag(branches.unmatched, true);
            self.end_arms(branches);
            let goes_on = self.flag(branches.unmatched);
            self.begin_if(goes_on, Flags::empty())?;
            self.set_flag(branches.unmatched, false);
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
