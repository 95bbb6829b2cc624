//! Statements, as `if`, `loop`, `break` and `continue`.

use ir::*;
use naga::{Block, Statement, SwitchCase, SwitchValue};

use super::translator::{Expr, Result, Translator};

/// Up to so many cases nest as `else if`; more stand one after another.
const MOST_CHAINED_CASES: usize = 16;

#[derive(Clone, Copy)]
pub enum Open<'a> {
    Loop {
        continuing: &'a Block,
        break_if: Option<Expr>,
    },
    /// A loop that runs once. The flag carries a `continue` out of it.
    Switch(Option<VarId>),
    /// A loop that runs once, around a whole function.
    Function,
}

/// Whether a block has a `wanted` statement, looking inside branches and whatever else `enters` allows.
fn contains(block: &Block, wanted: fn(&Statement) -> bool, enters: fn(&Statement) -> bool) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Block(inner) => contains(inner, wanted, enters),
        Statement::If { accept, reject, .. } => contains(accept, wanted, enters) || contains(reject, wanted, enters),
        Statement::Loop { body, .. } => enters(statement) && contains(body, wanted, enters),
        Statement::Switch { cases, .. } => {
            enters(statement) && cases.iter().any(|case| contains(&case.body, wanted, enters))
        }
        other => wanted(other),
    })
}

fn returns(block: &Block) -> bool {
    contains(block, |statement| matches!(statement, Statement::Return { .. }), |_| true)
}

/// Whether a `return` skips anything. `is_last` says that nothing follows the block in its function.
pub fn returns_early(block: &Block, is_last: bool) -> bool {
    block.iter().zip(1..).any(|(statement, count)| {
        let is_last = is_last && count == block.len();
        match statement {
            Statement::Return { .. } => !is_last,
            Statement::Block(inner) => returns_early(inner, is_last),
            Statement::If { accept, reject, .. } => returns_early(accept, is_last) || returns_early(reject, is_last),
            Statement::Loop { body, .. } => returns(body),
            Statement::Switch { cases, .. } => cases.iter().any(|case| returns(&case.body)),
            _ => false,
        }
    })
}

impl<'a> Translator<'a> {
    pub fn block(&mut self, block: &'a Block) -> Result<()> {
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
            Statement::Emit(ref range) => range.clone().try_for_each(|expr| self.compute(expr))?,
            Statement::Block(ref inner) => self.block(inner)?,
            Statement::If { condition, ref accept, ref reject } => self.branch(condition, [accept, reject])?,
            Statement::Switch { selector, ref cases } => self.switch(selector, cases)?,
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.frame.open.push(Open::Loop { continuing, break_if });
                self.b.begin_loop();
                self.block(body)?;
                self.go_on()?;
                self.b.end_loop();
                self.frame.open.pop();
                self.pass_return_on(returns(body));
            }
            Statement::Break => self.b.jump(Op::r#break, &[]),
            Statement::Continue => self.go_on()?,
            Statement::Return { value } => self.leave(value)?,
            Statement::Kill => {
                let always = self.b.bool(true);
                self.b.emit(Op::demote_if, Shape::NONE, Imm::None, &[always]);
            }
            Statement::Call { function, ref arguments, result } => {
                let value = self.call(function, arguments)?;
                self.frame.values.extend(result.map(|result| (result, value)));
            }
            _ => self.effect(statement)?,
        }
        Ok(())
    }

    fn branch(&mut self, condition: Expr, [accept, reject]: [&'a Block; 2]) -> Result<()> {
        let condition = self.leaf(condition)?;
        let origin = self.b.origin;
        if let ([Statement::Kill], []) = (&accept[..], &reject[..]) {
            self.b.emit(Op::demote_if, Shape::NONE, Imm::None, &[condition]);
            return Ok(());
        }
        self.b.begin_if(condition);
        self.block(accept)?;
        self.b.origin = origin;
        self.b.begin_else();
        self.block(reject)?;
        self.b.origin = origin;
        self.b.end_if();
        Ok(())
    }

    fn switch(&mut self, selector: Expr, cases: &'a [SwitchCase]) -> Result<()> {
        let selector = self.leaf(selector)?;
        let any = |wanted, enters| cases.iter().any(|case| contains(&case.body, wanted, enters));
        if !any(|statement| matches!(statement, Statement::Break), |_| false) {
            return self.cases(selector, cases);
        }
        let continues = any(
            |statement| matches!(statement, Statement::Continue),
            |outer| matches!(outer, Statement::Switch { .. }),
        );
        let continued = continues.then(|| self.cleared_flag("continued"));
        self.once(Open::Switch(continued), |this| this.cases(selector, cases))?;
        self.pass_return_on(cases.iter().any(|case| returns(&case.body)));
        if let Some(continued) = continued {
            let continued = self.flag(continued);
            self.b.begin_if(continued);
            self.go_on()?;
            self.b.end_if();
        }
        Ok(())
    }

    /// naga gives a clause with several selectors as empty cases that fall through to the last.
    fn cases(&mut self, selector: Value, cases: &'a [SwitchCase]) -> Result<()> {
        let is_default = |clause: &&[SwitchCase]| clause.iter().any(|case| case.value == SwitchValue::Default);
        let (default, clauses): (Vec<_>, Vec<_>) =
            cases.split_inclusive(|case| !case.fall_through).partition(is_default);
        let is_chained = clauses.len() <= MOST_CHAINED_CASES;
        let mut is_taken = self.b.bool(false);
        for clause in &clauses {
            let mut is_chosen = self.b.bool(false);
            for case in *clause {
                let label = match case.value {
                    SwitchValue::I32(label) => label as u32,
                    SwitchValue::U32(label) => label,
                    SwitchValue::Default => continue,
                };
                is_chosen = expr!(self.b, (ior is_chosen (ieq selector label)));
            }
            is_taken = self.b.ior(is_taken, is_chosen);
            self.b.begin_if(is_chosen);
            clause.iter().try_for_each(|case| self.block(&case.body))?;
            if is_chained { self.b.begin_else() } else { self.b.end_if() }
        }
        if !is_chained {
            let is_left = self.b.inot(is_taken);
            self.b.begin_if(is_left);
        }
        default.into_iter().flatten().try_for_each(|case| self.block(&case.body))?;
        (0..if is_chained { clauses.len() } else { 1 }).for_each(|_| self.b.end_if());
        Ok(())
    }

    /// `continue`.
    fn go_on(&mut self) -> Result<()> {
        match self.frame.open.last() {
            _ if self.b.has_jumped() => {}
            Some(&Open::Loop { continuing, break_if }) => {
                self.block(continuing)?;
                if let Some(condition) = break_if {
                    let condition = self.leaf(condition)?;
                    self.break_if(condition);
                }
                self.b.jump(Op::r#continue, &[]);
            }
            Some(&Open::Switch(continued)) => self.break_with(continued),
            _ => unreachable!("naga lets `continue` stand only in a loop"),
        }
        Ok(())
    }

    /// `return`.
    fn leave(&mut self, value: Option<Expr>) -> Result<()> {
        if let Some((result, value)) = self.frame.result.zip(value) {
            let value = self.value(value)?;
            self.initialize(result, Some(&value));
        }
        if !self.frame.open.is_empty() {
            self.break_with(self.frame.returned);
        }
        Ok(())
    }

    /// After a loop that may have returned, leaves the loop around it too.
    fn pass_return_on(&mut self, may_have_returned: bool) {
        if let Some(returned) = self.frame.returned.filter(|_| may_have_returned) {
            let returned = self.flag(returned);
            self.break_if(returned);
        }
    }

    /// A loop that runs once, for `break` to leave.
    pub fn once(&mut self, open: Open<'a>, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.frame.open.push(open);
        self.b.begin_loop();
        body(self)?;
        self.b.jump(Op::r#break, &[]);
        self.b.end_loop();
        self.frame.open.pop();
        Ok(())
    }

    fn flag(&mut self, flag: VarId) -> Value {
        let deref = self.b.deref_var(flag);
        self.b.load(deref)
    }

    fn break_with(&mut self, flag: Option<VarId>) {
        let set = self.b.bool(true).into();
        flag.inspect(|&flag| self.initialize(flag, Some(&set)));
        self.b.jump(Op::r#break, &[]);
    }

    fn break_if(&mut self, condition: Value) {
        self.b.begin_if(condition);
        self.b.jump(Op::r#break, &[]);
        self.b.end_if();
    }
}
