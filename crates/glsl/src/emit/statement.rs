//! Statements, as `if`, `loop`, `break` and `continue`.
//!
//! `tail` says that nothing follows a statement in the body of the innermost loop, so that a `continue` there need
//! not jump.

use ir::{Flags, Imm, MAX_NESTING, Op, OriginId, Shape, TypeId, Value, VarId};

use super::{Emitter, Rvalue};
use crate::report::Result;
use crate::tree::{Case, Exits, ExprId, Facts, Function, Loop, Returns, Stmt, StmtKind, Traits, VariableId};
use crate::{flow, limits};

/// The nesting that a shader may use. The rest is kept for the `if`s and loops that lowering adds.
const MAX_DEPTH: usize = MAX_NESTING - 32;

#[derive(Default)]
pub(super) struct Frame<'a> {
    pub caller: Option<OriginId>,
    result: Option<VarId>,
    /// Set once the function has returned.
    returned: Option<VarId>,
    /// The IR loops that are open in this function.
    loops: Vec<Open<'a>>,
}

impl Frame<'_> {
    pub(super) fn called_from(caller: Option<OriginId>) -> Self {
        Self { caller, ..Self::default() }
    }
}

#[derive(Clone, Copy)]
enum Open<'a> {
    Loop(&'a Loop),
    /// A loop that runs once. The flag carries a `continue` out of it.
    Switch(Option<VarId>),
    /// A loop that runs once, around a whole function.
    Function,
}

impl<'a> Emitter<'a> {
    /// Initialises the global variables that something uses.
    pub(super) fn prologue(&mut self) -> Result<()> {
        for statement in &self.tree.prologue {
            let StmtKind::Declare(variable, Some(initial)) = statement.kind else { continue };
            let is_used = self.tree.variables[self.resolve(variable)].facts.contains(Facts::USED);
            if is_used || !self.tree.exprs[initial].traits.contains(Traits::PURE) {
                self.statement(statement, false)?;
            }
        }
        Ok(())
    }

    pub(super) fn body(&mut self, function: &'a Function) -> Result<Rvalue> {
        let body = function.body.as_ref().expect("every function that is called has a body");
        let ty = function.signature.result;
        let is_qualified = self.qualifies_arithmetic(&function.decorations);
        self.at(function.span);
        if let (Returns::AtEnd, Some((Stmt { kind: StmtKind::Return(Some(result)), .. }, before)), false) =
            (body.returns, body.statements.split_last(), is_qualified)
        {
            self.statements(before, false)?;
            return self.value(*result);
        }
        self.frame.result = (ty != TypeId::VOID).then(|| self.temporary(&self.names[function.name], ty));
        self.frame.result.inspect(|&result| self.b.shader.variables[result].decorations = function.decorations.clone());
        if matches!(body.returns, Returns::Flagged | Returns::FromLoop) {
            self.frame.returned = Some(self.cleared_flag("returned"));
        }
        if body.returns == Returns::FromLoop {
            self.once(Open::Function, |this| this.statements(&body.statements, false))?;
        } else {
            self.statements(&body.statements, false)?;
        }
        self.frame.result.map_or(Ok(Rvalue::Void), |result| self.load_variable(result))
    }

    fn statements(&mut self, statements: &'a [Stmt], tail: bool) -> Result<()> {
        let mut guards = 0;
        for (position, statement) in statements.iter().enumerate() {
            if self.b.has_jumped() {
                break;
            }
            let is_last = position + 1 == statements.len();
            self.nested(statement.span, |this| this.statement(statement, tail && is_last))?;
            if !is_last && statement.exits.contains(Exits::RETURN) && self.frame.loops.is_empty() {
                let returned = self.flag(self.frame.returned);
                let goes_on = self.b.inot(returned);
                self.begin_if(goes_on, Flags::empty())?;
                guards += 1;
            }
        }
        (0..guards).for_each(|_| self.b.end_if());
        Ok(())
    }

    fn statement(&mut self, statement: &'a Stmt, tail: bool) -> Result<()> {
        self.at(statement.span);
        match statement.kind {
            StmtKind::Expr(expr) => _ = self.value(expr)?,
            StmtKind::Declare(variable, initial) => self.declare(statement, variable, initial)?,
            StmtKind::If { condition, ref branches, hints } => self.branch(condition, branches, hints, tail)?,
            StmtKind::Loop(ref repeated) => {
                self.repeat(repeated)?;
                self.pass_return_on(statement)?;
            }
            StmtKind::Switch(selector, ref cases) if flow::cases_are_exclusive(cases) => {
                self.exclusive_cases(selector, cases, tail)?;
            }
            StmtKind::Switch(selector, ref cases) => self.falling_cases(statement, selector, cases, tail)?,
            StmtKind::Break => self.b.jump(Op::r#break, &[]),
            StmtKind::Continue => self.go_on(tail)?,
            StmtKind::Return(result) => self.leave(statement, result)?,
            StmtKind::Discard | StmtKind::Demote => {
                let always = self.b.bool(true);
                self.discard_if(statement, always);
            }
        }
        Ok(())
    }

    fn declare(&mut self, statement: &Stmt, variable: VariableId, initial: Option<ExprId>) -> Result<()> {
        let initial = initial.map(|initial| self.value(initial)).transpose()?;
        self.at(statement.span);
        self.bind(self.resolve(variable), initial);
        Ok(())
    }

    fn discard_if(&mut self, statement: &Stmt, condition: Value) {
        self.at(statement.span);
        let op = if matches!(statement.kind, StmtKind::Discard) { Op::terminate_if } else { Op::demote_if };
        self.b.emit(op, Shape::NONE, Imm::None, &[condition]);
    }

    fn branch(&mut self, condition: ExprId, branches: &'a [Vec<Stmt>; 2], hints: Flags, tail: bool) -> Result<()> {
        let origin = self.b.origin;
        let condition = self.leaf(condition)?;
        self.b.origin = origin;
        if let Some(known) = self.b.function().scalar_constant(condition) {
            return self.statements(&branches[usize::from(known == 0)], tail);
        }
        if let ([only @ Stmt { kind: StmtKind::Discard | StmtKind::Demote, .. }], []) =
            (&branches[0][..], &branches[1][..])
        {
            self.discard_if(only, condition);
            return Ok(());
        }
        self.begin_if(condition, hints)?;
        self.statements(&branches[0], tail)?;
        self.b.origin = origin;
        self.b.begin_else();
        self.statements(&branches[1], tail)?;
        self.b.origin = origin;
        self.b.end_if();
        Ok(())
    }

    fn repeat(&mut self, repeated: &'a Loop) -> Result<()> {
        let origin = self.b.origin;
        self.begin_loop(Open::Loop(repeated), repeated.hints)?;
        self.statements(&repeated.test, false)?;
        self.statements(&repeated.body, true)?;
        self.statements(&repeated.step, false)?;
        self.b.origin = origin;
        self.end_loop();
        Ok(())
    }

    /// `continue`.
    fn go_on(&mut self, tail: bool) -> Result<()> {
        match self.frame.loops.last() {
            Some(&Open::Switch(continued)) => {
                self.set_flag(continued, true);
                self.b.jump(Op::r#break, &[]);
            }
            Some(&Open::Loop(repeated)) if !tail => {
                self.statements(&repeated.step, false)?;
                self.b.jump(Op::r#continue, &[]);
            }
            _ => {}
        }
        Ok(())
    }

    /// `return`.
    fn leave(&mut self, statement: &Stmt, result: Option<ExprId>) -> Result<()> {
        let value = result.map(|result| self.value(result)).transpose()?;
        self.at(statement.span);
        if let (Some(result), Some(value)) = (self.frame.result, value) {
            self.store_variable(result, &value);
        }
        self.set_flag(self.frame.returned, true);
        if !self.frame.loops.is_empty() {
            self.b.jump(Op::r#break, &[]);
        }
        Ok(())
    }

    /// After a loop that may have returned, leaves the loop around it too.
    fn pass_return_on(&mut self, statement: &Stmt) -> Result<()> {
        if statement.exits.contains(Exits::RETURN) && !self.frame.loops.is_empty() {
            let returned = self.flag(self.frame.returned);
            self.begin_if(returned, Flags::empty())?;
            self.b.jump(Op::r#break, &[]);
            self.b.end_if();
        }
        Ok(())
    }

    /// For each case, whether the selector picks one of its labels or, for the default, no other case's.
    fn case_conditions(&mut self, selector: ExprId, cases: &[Case]) -> Result<Vec<Value>> {
        let origin = self.b.origin;
        let selector = self.leaf(selector)?;
        self.b.origin = origin;
        let b = &mut self.b;
        let mut any_label = |labels: &mut dyn Iterator<Item = &u64>| {
            let any = labels.fold(None, |any, &label| {
                let label = b.int_like(selector, label as i64);
                let matches = b.ieq(selector, label);
                Some(any.map_or(matches, |any| b.ior(any, matches)))
            });
            any.unwrap_or_else(|| b.bool(false))
        };
        let mut conditions: Vec<_> = cases.iter().map(|case| any_label(&mut case.labels.iter())).collect();
        if let Some(default) = cases.iter().position(|case| case.is_default) {
            let others = cases.iter().filter(|case| !case.is_default);
            let any_other = any_label(&mut others.flat_map(|case| &case.labels));
            conditions[default] = self.b.inot(any_other);
        }
        Ok(conditions)
    }

    fn exclusive_cases(&mut self, selector: ExprId, cases: &'a [Case], tail: bool) -> Result<()> {
        let conditions = self.case_conditions(selector, cases)?;
        let is_chained = cases.len() <= limits::NESTED_ARMS;
        let mut ordered: Vec<_> = cases.iter().zip(conditions).collect();
        ordered.sort_by_key(|(case, _)| case.is_default);
        let mut open = 0;
        for (case, condition) in ordered {
            match self.b.function().scalar_constant(condition) {
                Some(0) => {}
                known if known.is_some() || is_chained && case.is_default => self.statements(&case.body, tail)?,
                _ => {
                    self.begin_if(condition, Flags::empty())?;
                    self.statements(&case.body, tail)?;
                    if is_chained {
                        self.b.begin_else();
                        open += 1;
                    } else {
                        self.b.end_if();
                    }
                }
            }
        }
        (0..open).for_each(|_| self.b.end_if());
        Ok(())
    }

    /// A `switch` with fall-through or an inner `break`. A case runs if it is picked or the one before runs into it.
    fn falling_cases(&mut self, statement: &Stmt, selector: ExprId, cases: &'a [Case], tail: bool) -> Result<()> {
        let conditions = self.case_conditions(selector, cases)?;
        let continued = statement.exits.contains(Exits::CONTINUE).then(|| self.cleared_flag("continued"));
        self.once(Open::Switch(continued), |this| {
            let mut falling = None;
            for (case, picked) in cases.iter().zip(conditions) {
                let runs = falling.map_or(picked, |falling| this.b.ior(falling, picked));
                this.begin_if(runs, Flags::empty())?;
                this.statements(&case.body, false)?;
                this.b.end_if();
                falling = case.falls_through.then_some(runs);
            }
            Ok(())
        })?;
        self.pass_return_on(statement)?;
        if continued.is_some() {
            let continued = self.flag(continued);
            self.begin_if(continued, Flags::empty())?;
            self.go_on(tail)?;
            self.b.end_if();
        }
        Ok(())
    }

    /// A loop that runs once, for `break` to leave.
    fn once(&mut self, open: Open<'a>, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.begin_loop(open, Flags::empty())?;
        body(self)?;
        self.b.jump(Op::r#break, &[]);
        self.end_loop();
        Ok(())
    }

    pub(super) fn cleared_flag(&mut self, name: &str) -> VarId {
        let flag = self.temporary(name, TypeId::BOOL);
        self.set_flag(Some(flag), false);
        flag
    }

    pub(super) fn set_flag(&mut self, flag: Option<VarId>, value: bool) {
        if let Some(flag) = flag {
            let value = self.b.bool(value);
            self.store_variable(flag, &value.into());
        }
    }

    pub(super) fn flag(&mut self, flag: Option<VarId>) -> Value {
        let deref = self.b.deref_var(flag.expect("an exit that is not in a tail has a flag"));
        self.b.load(deref)
    }

    pub(super) fn begin_if(&mut self, condition: Value, hints: Flags) -> Result<()> {
        self.begin(hints, |this| this.b.begin_if(condition))
    }

    fn begin_loop(&mut self, open: Open<'a>, hints: Flags) -> Result<()> {
        self.frame.loops.push(open);
        self.begin(hints, |this| this.b.begin_loop())
    }

    fn end_loop(&mut self) {
        self.frame.loops.pop();
        self.b.end_loop();
    }

    fn begin(&mut self, hints: Flags, begin: impl FnOnce(&mut Self)) -> Result<()> {
        if self.b.depth() == MAX_DEPTH {
            let message =
                format!("with every call inlined, branches and loops nest deeper than the limit of {MAX_DEPTH}");
            return Err(self.report.error(self.span(), message));
        }
        self.b.flags = hints;
        begin(self);
        self.b.flags = Flags::empty();
        Ok(())
    }
}
