//! `if`, with its chain of `else if`.
//!
//! A long chain is cut into runs that stand one after another. The last `else` of each run sets a flag, which lets
//! the next one be tried.

use ir::{Flags, TypeId};
use source::Span;

use super::Parser;
use crate::keyword::Keyword;
use crate::report::Result;
use crate::signature::ExprFlags;
use crate::token::{Kind, Punct};
use crate::tree::{ExprId, ExprKind, Stmt, StmtKind, VarFlags, Variable, VariableId};
use crate::{flow, limits};

struct Arm {
    span: Span,
    hints: Flags,
    condition: ExprId,
    body: Vec<Stmt>,
}

impl Parser<'_> {
    /// Starts at the keyword `if`. `hints` are from the attributes before it.
    pub(super) fn if_chain(&mut self, mut hints: Flags, statements: &mut Vec<Stmt>) -> Result<()> {
        let mut arms = Vec::new();
        let otherwise = loop {
            let span = self.cursor.bump().span;
            let condition = self.parenthesized_condition()?;
            arms.push(Arm { span, hints, condition, body: self.substatement()? });
            if !self.cursor.eat_keyword(Keyword::Else) {
                break Vec::new();
            }
            if !self.starts_if() {
                break self.substatement()?;
            }
            self.follow_extensions();
            hints = self.attributes()?;
        };
        if arms.len() <= limits::NESTED_ARMS {
            flow::append(statements, nest(arms, otherwise));
        } else {
            self.runs_of_arms(arms, otherwise, statements);
        }
        Ok(())
    }

    /// Whether an `if` comes next, after any attributes.
    fn starts_if(&self) -> bool {
        let distance = if self.cursor.at(Punct::LeftBracket) { self.cursor.past_brackets(0) } else { 0 };
        self.cursor.ahead(distance).kind == Kind::Keyword(Keyword::If)
    }

    fn runs_of_arms(&mut self, arms: Vec<Arm>, mut otherwise: Vec<Stmt>, statements: &mut Vec<Stmt>) {
        let span = arms[0].span;
        let name = self.names.intern("unmatched");
        let flags = VarFlags::USED | VarFlags::WRITTEN;
        let unmatched =
            self.tree.variables.push(Variable { name, ty: TypeId::BOOL, span, flags, ..Variable::default() });
        let initial = self.literal(1, TypeId::BOOL, span);
        flow::append(statements, Stmt::new(StmtKind::Declare(unmatched, Some(initial)), span));

        let mut arms = arms.into_iter().peekable();
        while arms.peek().is_some() {
            let run = arms.by_ref().take(limits::NESTED_ARMS).collect::<Vec<_>>();
            let span = run[0].span;
            let is_last = arms.peek().is_none();
            let rest =
                if is_last { std::mem::take(&mut otherwise) } else { vec![self.set_flag(unmatched, true, span)] };
            let body = vec![self.set_flag(unmatched, false, span), nest(run, rest)];
            let condition = self.add(ExprKind::Variable(unmatched), TypeId::BOOL, span, ExprFlags::PURE);
            let guarded = StmtKind::If { condition, then: body, otherwise: Vec::new(), hints: Flags::empty() };
            flow::append(statements, Stmt::new(guarded, span));
        }
    }

    fn set_flag(&mut self, flag: VariableId, value: bool, span: Span) -> Stmt {
        let target = self.add(ExprKind::Variable(flag), TypeId::BOOL, span, ExprFlags::PURE);
        let source = self.literal(value.into(), TypeId::BOOL, span);
        let assignment = self.add(ExprKind::Assign(None, target, source), TypeId::BOOL, span, ExprFlags::empty());
        Stmt::new(StmtKind::Expr(assignment), span)
    }
}

/// Puts each arm in the `else` of the one before.
fn nest(arms: Vec<Arm>, otherwise: Vec<Stmt>) -> Stmt {
    let mut nested = otherwise;
    for Arm { span, hints, condition, body } in arms.into_iter().rev() {
        nested = vec![Stmt::new(StmtKind::If { condition, then: body, otherwise: nested, hints }, span)];
    }
    nested.pop().expect("a chain has an arm")
}
