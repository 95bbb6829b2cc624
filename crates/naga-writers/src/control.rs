//! Control flow. A phi is a variable, which the jumps that lead to it assign.

use ir::*;
use naga::{Block, Expression, Literal, Statement};

use super::{Expr, Language, Result, Typed, Writer};

/// WGSL allows 127 levels, and a branch or loop takes two.
const WGSL_NESTING: usize = 60;

/// Where the jumps of a region lead.
#[derive(Clone, Copy, Default)]
pub struct Exits<'a> {
    yields: &'a [Value],
    r#loop: Option<&'a Control>,
    depth: usize,
}

impl<'a> Writer<'a> {
    pub(super) fn region(&mut self, region: RegionId, exits: Exits<'a>) -> Result<()> {
        let function = self.function;
        if exits.depth > WGSL_NESTING && self.language == Language::Wgsl {
            return self.refuse(format!("branches and loops that nest deeper than {WGSL_NESTING}"));
        }
        for &value in &function.regions[region] {
            self.span = function.span(function[value].origin);
            let args = function.args(value);
            match (function[value].op, function.control(value), exits.r#loop) {
                (Op::r#if, Some(control), _) => self.branch(value, control, exits)?,
                (Op::r#loop, Some(control), _) => self.repeat(args, control, exits)?,
                (Op::r#yield, ..) => self.assign(exits.yields, args)?,
                (Op::r#break, _, Some(enclosing)) => {
                    self.assign(&enclosing.results, args)?;
                    self.statement(Statement::Break);
                }
                (Op::r#continue, _, Some(enclosing)) => {
                    self.assign(&enclosing.params, args)?;
                    if enclosing.regions[0] != region {
                        self.statement(Statement::Continue);
                    }
                }
                (op @ (Op::terminate_if | Op::demote_if), _, enclosing) => {
                    let condition = self.value(args[0], Scalar::Bool)?;
                    let mut statements = vec![Statement::Kill];
                    // A discarded invocation goes on as a helper, and the loop may have no other end for it.
                    if op == Op::terminate_if && enclosing.is_some() {
                        statements.push(self.return_early());
                    }
                    self.only_if(condition, statements);
                }
                _ => self.instruction(value)?,
            }
        }
        Ok(())
    }

    pub(super) fn only_if(&mut self, condition: Expr, statements: Vec<Statement>) {
        self.statement(Statement::If { condition, accept: Block::from_vec(statements), reject: Block::new() });
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        let outer = std::mem::take(&mut self.block);
        write(self)?;
        Ok(std::mem::replace(&mut self.block, outer))
    }

    fn branch(&mut self, branch: Value, control: &'a Control, exits: Exits<'a>) -> Result<()> {
        let mut condition = self.value(self.function.args(branch)[0], Scalar::Bool)?;
        if self.uniformity.as_ref().is_some_and(|uniformity| uniformity.must_be_agreed(branch)) {
            condition = self.agree_on(branch, condition)?;
        }
        let exits = Exits { yields: &control.results, depth: exits.depth + 1, ..exits };
        let accept = self.nested(|this| this.region(control.regions[0], exits))?;
        let reject = self.nested(|this| this.region(control.regions[1], exits))?;
        let statement = if accept.is_empty() {
            let condition = self.emit(Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr: condition });
            Statement::If { condition, accept: reject, reject: accept }
        } else {
            Statement::If { condition, accept, reject }
        };
        self.statement(statement);
        self.read(&control.results)
    }

    fn repeat(&mut self, initial: &[Value], control: &'a Control, exits: Exits<'a>) -> Result<()> {
        self.assign(&control.params, initial)?;
        let has_break = self.function.has_loop_jump(control.regions[0], Op::r#break);
        let body = self.nested(|this| {
            // WGSL rejects a loop without one.
            if !has_break {
                let never = this.emit(Expression::Literal(Literal::Bool(false)));
                this.only_if(never, vec![Statement::Break]);
            }
            this.read(&control.params)?;
            this.region(control.regions[0], Exits { yields: &[], r#loop: Some(control), depth: exits.depth + 1 })
        })?;
        self.statement(Statement::Loop { body, continuing: Block::new(), break_if: None });
        self.read(&control.results)
    }

    fn phi(&mut self, phi: Value) -> Result<Expr> {
        if let Some(pointer) = self.phis[phi] {
            return Ok(pointer);
        }
        let ty = self.vector_type(self.typing.scalar(phi), self.function.shape(phi).components)?;
        let pointer = self.local("phi", ty);
        Ok(*self.phis[phi].insert(pointer))
    }

    /// Every phi is read into a name of its own, so one assignment cannot disturb the next.
    fn assign(&mut self, phis: &[Value], values: &[Value]) -> Result<()> {
        for (&phi, &value) in phis.iter().zip(values) {
            if phi != value && self.function[value].op != Op::undef {
                let pointer = self.phi(phi)?;
                let value = self.value(value, self.typing.scalar(phi))?;
                self.statement(Statement::Store { pointer, value });
            }
        }
        Ok(())
    }

    fn read(&mut self, phis: &[Value]) -> Result<()> {
        for &phi in phis {
            let pointer = self.phi(phi)?;
            let loaded = self.emit(Expression::Load { pointer });
            self.define(phi, Typed::new(loaded, self.typing.scalar(phi)));
        }
        Ok(())
    }
}
