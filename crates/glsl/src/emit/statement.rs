//! Statements. [`front::inline`] does the jumps; this file decides which of them are needed.

use front::inline::{Exits, Inliner, Returns};
use front::rvalue::Rvalue;
use ir::{Builder, Flags, Imm, Op, Shape, Value};

use super::Emitter;
use crate::report::Result;
use crate::signature::ExprFlags;
use crate::tree::{Case, ExprId, Function, Loop, Stmt, StmtKind, VarFlags, VariableId};
use crate::{flow, limits};

/// Whether a statement is the last to run in the body of the innermost loop. A `continue` there need not jump.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tail {
    Yes,
    No,
}

impl<'a> Emitter<'a> {
    /// Initialises the global variables that something uses.
    pub(super) fn prologue(&mut self) -> Result<()> {
        for statement in &self.tree.prologue {
            let StmtKind::Declare(variable, Some(initial)) = statement.kind else { continue };
            let is_used = self.tree.variables[self.tree.resolve(variable)].flags.contains(VarFlags::USED);
            if is_used || !self.tree.exprs[initial].flags.contains(ExprFlags::PURE) {
                self.statement(statement, Tail::No)?;
            }
        }
        Ok(())
    }

    /// Emits a function in the current frame, with its parameters already bound.
    pub(super) fn body(&mut self, function: &'a Function) -> Result<Rvalue> {
        let body = function.body.as_ref().expect("every function that is called has a body");
        self.at(function.span);

        // The usual function has one `return`, at its end, and needs no variable for its result.
        if body.returns == Returns::InTails
            && !self.qualifies_arithmetic(&function.decorations)
            && let Some((last, before)) = body.statements.split_last()
            && let StmtKind::Return(Some(result)) = last.kind
        {
            self.statements(before, Tail::No)?;
            return self.value(result);
        }

        let result = self.result_variable(&self.names[function.name], function.signature.result);
        if let Some(result) = result {
            self.b.shader.variables[result].decorations = function.decorations.clone();
        }
        self.function_body(result, body.returns, |this| this.statements(&body.statements, Tail::No))
    }

    pub(super) fn statements(&mut self, statements: &'a [Stmt], tail: Tail) -> Result<()> {
        let mut guards = 0;
        for (position, statement) in statements.iter().enumerate() {
            if self.b.has_jumped() {
                break;
            }
            let is_last = position + 1 == statements.len();
            let tail = if is_last { tail } else { Tail::No };
            self.nested(statement.span, |this| this.statement(statement, tail))?;
            if !is_last && statement.exits.contains(Exits::RETURN) && !self.frame.has_open_loop() {
                self.begin_if_not_returned()?;
                guards += 1;
            }
        }
        for _ in 0..guards {
            self.b.end_if();
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Stmt, tail: Tail) -> Result<()> {
        self.at(statement.span);
        match statement.kind {
            StmtKind::Expr(expr) => {
                self.value(expr)?;
            }
            StmtKind::Declare(variable, initial) => self.declare(statement, variable, initial)?,
            StmtKind::If { condition, ref then, ref otherwise, hints } => {
                self.branch(condition, then, otherwise, hints, tail)?;
            }
            StmtKind::Loop(ref repeated) => self.loop_statement(repeated, statement.exits)?,
            StmtKind::Switch(selector, ref cases) if flow::cases_are_exclusive(cases) => {
                self.exclusive_cases(selector, cases, tail)?;
            }
            StmtKind::Switch(selector, ref cases) => self.falling_cases(selector, cases, statement.exits, tail)?,
            StmtKind::Break => self.emit_break(),
            StmtKind::Continue => self.continue_statement(tail)?,
            StmtKind::Return(result) => self.return_statement(statement, result)?,
            StmtKind::Discard | StmtKind::Demote => {
                let always = self.b.bool(true);
                self.discard_if(statement, always);
            }
            StmtKind::EndHit(op) => {
                self.at(statement.span);
                self.b.emit(op, ir::Shape::NONE, ir::Imm::None, &[]);
            }
        }
        Ok(())
    }

    fn declare(&mut self, statement: &Stmt, variable: VariableId, initial: Option<ExprId>) -> Result<()> {
        let initial = self.optional_value(initial)?;
        self.at(statement.span);
        self.bind(self.tree.resolve(variable), initial);
        Ok(())
    }

    fn return_statement(&mut self, statement: &Stmt, result: Option<ExprId>) -> Result<()> {
        let value = self.optional_value(result)?;
        self.at(statement.span);
        self.emit_return(value.as_ref());
        Ok(())
    }

    fn optional_value(&mut self, expr: Option<ExprId>) -> Result<Option<Rvalue>> {
        match expr {
            Some(expr) => self.value(expr).map(Some),
            None => Ok(None),
        }
    }

    fn continue_statement(&mut self, tail: Tail) -> Result<()> {
        // The loop's step comes next in any case.
        if tail == Tail::Yes && self.frame.is_directly_in_loop() {
            return Ok(());
        }
        self.emit_continue()
    }

    /// `statement` is a `discard` or a `demote`.
    fn discard_if(&mut self, statement: &Stmt, condition: Value) {
        self.at(statement.span);
        let op = if matches!(statement.kind, StmtKind::Discard) { Op::terminate_if } else { Op::demote_if };
        self.b.emit(op, Shape::NONE, Imm::None, &[condition]);
    }

    /// Evaluates a condition or a selector, and leaves the statement as the origin of what follows.
    fn control_value(&mut self, expr: ExprId) -> Result<Value> {
        let origin = self.b.origin;
        let value = self.leaf(expr)?;
        self.b.origin = origin;
        Ok(value)
    }

    fn branch(
        &mut self,
        condition: ExprId,
        then: &'a [Stmt],
        otherwise: &'a [Stmt],
        hints: Flags,
        tail: Tail,
    ) -> Result<()> {
        let condition = self.control_value(condition)?;
        match self.b.function().scalar_constant(condition) {
            Some(0) => return self.statements(otherwise, tail),
            Some(_) => return self.statements(then, tail),
            None => {}
        }
        if let [only] = then
            && matches!(only.kind, StmtKind::Discard | StmtKind::Demote)
            && otherwise.is_empty()
        {
            self.discard_if(only, condition);
            return Ok(());
        }
        let origin = self.b.origin;
        self.begin_if(condition, hints)?;
        self.statements(then, tail)?;
        self.b.origin = origin;
        self.b.begin_else();
        self.statements(otherwise, tail)?;
        self.b.origin = origin;
        self.b.end_if();
        Ok(())
    }

    fn loop_statement(&mut self, repeated: &'a Loop, exits: Exits) -> Result<()> {
        let origin = self.b.origin;
        self.emit_loop(&repeated.step, repeated.hints, exits, |this| {
            this.statements(&repeated.test, Tail::No)?;
            this.statements(&repeated.body, Tail::Yes)?;
            this.statements(&repeated.step, Tail::No)?;
            this.b.origin = origin;
            Ok(())
        })
    }

    /// For each case, whether the selector picks one of its labels or, for the default, no other case's.
    fn case_conditions(&mut self, selector: ExprId, cases: &[Case]) -> Result<Vec<Value>> {
        let selector = self.control_value(selector)?;
        let b = &mut self.b;
        let mut conditions: Vec<_> = cases.iter().map(|case| matches_any(b, selector, &case.labels)).collect();
        if let Some(default) = cases.iter().position(|case| case.is_default) {
            let other_labels = cases.iter().filter(|case| !case.is_default).flat_map(|case| &case.labels);
            let is_other = matches_any(b, selector, other_labels);
            conditions[default] = b.inot(is_other);
        }
        Ok(conditions)
    }

    /// A `switch` that runs at most one case: a chain of `else if` or, if that would be long, a row of `if`s.
    fn exclusive_cases(&mut self, selector: ExprId, cases: &'a [Case], tail: Tail) -> Result<()> {
        let conditions = self.case_conditions(selector, cases)?;
        let mut default_last: Vec<_> = cases.iter().zip(conditions).collect();
        default_last.sort_by_key(|(case, _)| case.is_default);

        let is_chained = cases.len() <= limits::NESTED_ARMS;
        let mut open_ifs = 0;
        for (case, condition) in default_last {
            match self.b.function().scalar_constant(condition) {
                Some(0) => {}
                Some(_) => self.statements(&case.body, tail)?,
                None if is_chained && case.is_default => self.statements(&case.body, tail)?,
                None => {
                    self.begin_if(condition, Flags::empty())?;
                    self.statements(&case.body, tail)?;
                    if is_chained {
                        self.b.begin_else();
                        open_ifs += 1;
                    } else {
                        self.b.end_if();
                    }
                }
            }
        }
        for _ in 0..open_ifs {
            self.b.end_if();
        }
        Ok(())
    }

    /// A `switch` with fall-through or an inner `break`. A case runs if it is picked or the one before runs into it.
    fn falling_cases(&mut self, selector: ExprId, cases: &'a [Case], exits: Exits, tail: Tail) -> Result<()> {
        let conditions = self.case_conditions(selector, cases)?;
        let emit_cases = |this: &mut Self| {
            let mut falling = None;
            for (case, is_picked) in cases.iter().zip(conditions) {
                let runs = match falling {
                    Some(falling) => this.b.ior(falling, is_picked),
                    None => is_picked,
                };
                this.begin_if(runs, Flags::empty())?;
                this.statements(&case.body, Tail::No)?;
                this.b.end_if();
                falling = case.falls_through.then_some(runs);
            }
            Ok(())
        };
        self.breakable_switch(exits, emit_cases, |this| this.continue_statement(tail))
    }
}

fn matches_any<'l>(b: &mut Builder, selector: Value, labels: impl IntoIterator<Item = &'l u64>) -> Value {
    let mut any = None;
    for &label in labels {
        let label = b.int_like(selector, label as i64);
        let matches = b.ieq(selector, label);
        any = Some(match any {
            Some(earlier) => b.ior(earlier, matches),
            None => matches,
        });
    }
    any.unwrap_or_else(|| b.bool(false))
}
