//! Statements. [`front::inline`] does the jumps; this file finds which of them a statement has.

use front::inline::{Exits, Inliner};
use ir::{Flags, Imm, Op, Shape, Value, expr};
use naga::{Block, Statement, SwitchCase, SwitchValue};

use super::{Expr, Result, Translator};

/// Up to so many cases nest as `else if`; more stand one after another.
const MOST_CHAINED_CASES: usize = 16;

/// What a loop runs between two iterations.
#[derive(Clone, Copy)]
pub(super) struct Continuing<'a> {
    block: &'a Block,
    break_if: Option<Expr>,
}

/// The jumps that leave a block, whether or not they can be reached.
fn jumps(block: &Block) -> Exits {
    block.iter().map(statement_jumps).collect()
}

fn statement_jumps(statement: &Statement) -> Exits {
    match statement {
        Statement::Break => Exits::BREAK,
        Statement::Continue => Exits::CONTINUE,
        Statement::Return { .. } => Exits::RETURN,
        Statement::Block(inner) => jumps(inner),
        Statement::If { accept, reject, .. } => jumps(accept) | jumps(reject),
        Statement::Loop { body, .. } => jumps(body) & Exits::RETURN,
        Statement::Switch { cases, .. } => case_jumps(cases) - Exits::BREAK,
        _ => Exits::empty(),
    }
}

fn case_jumps(cases: &[SwitchCase]) -> Exits {
    cases.iter().map(|case| jumps(&case.body)).collect()
}

/// Whether a `return` skips anything, in a block that nothing follows in its function.
pub(super) fn returns_early(block: &Block) -> bool {
    let Some((last, before)) = block.split_last() else { return false };
    let returns = |statement| statement_jumps(statement).contains(Exits::RETURN);
    if before.iter().any(returns) {
        return true;
    }
    match last {
        Statement::Return { .. } => false,
        Statement::Block(inner) => returns_early(inner),
        Statement::If { accept, reject, .. } => returns_early(accept) || returns_early(reject),
        _ => returns(last),
    }
}

impl<'a> Translator<'a> {
    pub(super) fn block(&mut self, block: &'a Block) -> Result<()> {
        for (statement, &span) in block.span_iter() {
            if self.b.has_jumped() {
                break;
            }
            self.at(span);
            self.nested(|this| this.statement(statement))?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<()> {
        match *statement {
            Statement::Emit(ref range) => {
                for expr in range.clone() {
                    self.compute(expr)?;
                }
            }
            Statement::Block(ref inner) => self.block(inner)?,
            Statement::If { condition, ref accept, ref reject } => self.branch(condition, accept, reject)?,
            Statement::Switch { selector, ref cases } => self.switch(selector, cases)?,
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.loop_statement(body, Continuing { block: continuing, break_if })?;
            }
            Statement::Break => self.emit_break(),
            Statement::Continue => self.emit_continue()?,
            Statement::Return { value } => {
                let value = value.map(|value| self.value(value)).transpose()?;
                self.emit_return(value.as_ref());
            }
            Statement::Kill => {
                let always = self.b.bool(true);
                self.b.emit(Op::demote_if, Shape::NONE, Imm::None, &[always]);
            }
            Statement::Call { function, ref arguments, result } => {
                let value = self.call(function, arguments)?;
                if let Some(result) = result {
                    self.name_value(result, &value);
                    self.scope.values.insert(result, value);
                }
            }
            _ => self.effect(statement)?,
        }
        Ok(())
    }

    fn branch(&mut self, condition: Expr, accept: &'a Block, reject: &'a Block) -> Result<()> {
        let condition = self.leaf(condition)?;
        if matches!(accept[..], [Statement::Kill]) && reject.is_empty() {
            self.b.emit(Op::demote_if, Shape::NONE, Imm::None, &[condition]);
            return Ok(());
        }
        let origin = self.b.origin;
        self.b.begin_if(condition);
        self.block(accept)?;
        self.b.origin = origin;
        self.b.begin_else();
        self.block(reject)?;
        self.b.origin = origin;
        self.b.end_if();
        Ok(())
    }

    fn loop_statement(&mut self, body: &'a Block, continuing: Continuing<'a>) -> Result<()> {
        self.emit_loop(continuing, Flags::empty(), jumps(body), |this| {
            this.block(body)?;
            if this.b.has_jumped() { Ok(()) } else { this.emit_continue() }
        })
    }

    pub(super) fn continuing(&mut self, continuing: Continuing<'a>) -> Result<()> {
        self.block(continuing.block)?;
        if let Some(condition) = continuing.break_if {
            let condition = self.leaf(condition)?;
            self.break_if(condition)?;
        }
        Ok(())
    }

    fn switch(&mut self, selector: Expr, cases: &'a [SwitchCase]) -> Result<()> {
        let selector = self.leaf(selector)?;
        let exits = case_jumps(cases);
        if exits.contains(Exits::BREAK) {
            self.breakable_switch(exits, |this| this.cases(selector, cases), Self::emit_continue)
        } else {
            self.cases(selector, cases)
        }
    }

    /// A chain of `else if` or, if that would be long, a row of `if`s.
    fn cases(&mut self, selector: Value, cases: &'a [SwitchCase]) -> Result<()> {
        // naga gives a clause with several selectors as empty cases that fall through to the last.
        let clauses = cases.split_inclusive(|case| !case.fall_through);
        let is_default = |clause: &&[SwitchCase]| clause.iter().any(|case| case.value == SwitchValue::Default);
        let (default, clauses): (Vec<_>, Vec<_>) = clauses.partition(is_default);

        let is_chained = clauses.len() <= MOST_CHAINED_CASES;
        let mut open_ifs = 0;
        let mut is_taken = self.b.bool(false);
        for clause in clauses {
            let is_chosen = self.is_chosen(selector, clause);
            is_taken = self.b.ior(is_taken, is_chosen);
            self.b.begin_if(is_chosen);
            self.clause(clause)?;
            if is_chained {
                self.b.begin_else();
                open_ifs += 1;
            } else {
                self.b.end_if();
            }
        }
        if !is_chained {
            let is_left = self.b.inot(is_taken);
            self.b.begin_if(is_left);
            open_ifs += 1;
        }
        for clause in default {
            self.clause(clause)?;
        }
        for _ in 0..open_ifs {
            self.b.end_if();
        }
        Ok(())
    }

    fn is_chosen(&mut self, selector: Value, clause: &[SwitchCase]) -> Value {
        let mut is_chosen = self.b.bool(false);
        for case in clause {
            let label = match case.value {
                SwitchValue::I32(label) => label as u32,
                SwitchValue::U32(label) => label,
                SwitchValue::Default => continue,
            };
            is_chosen = expr!(self.b, (ior is_chosen (ieq selector label)));
        }
        is_chosen
    }

    fn clause(&mut self, clause: &'a [SwitchCase]) -> Result<()> {
        for case in clause {
            self.block(&case.body)?;
        }
        Ok(())
    }
}
