//! Statements: GLSL 4.60 chapter 6.

use ir::{Flags, Type, TypeId, truncate};
use rustc_hash::FxHashSet;
use source::Span;

use super::Parser;
use super::scope::Symbol;
use crate::dialect::{Stages, with};
use crate::extensions::Extension::*;
use crate::features::{ALWAYS, EXPLICIT_TYPES, PACK_420};
use crate::flow;
use crate::keyword::Keyword;
use crate::report::Result;
use crate::token::{Kind, Punct, Token};
use crate::tree::{Case, ExprId, ExprKind, Loop, Stmt, StmtKind, VarFlags};

impl Parser<'_> {
    /// Reads `{ … }` without opening a scope.
    pub(super) fn braces(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        self.expect(Punct::LeftBrace)?;
        while !self.cursor.eat(Punct::RightBrace) {
            self.statement_or_recover(statements)?;
        }
        Ok(())
    }

    fn statement_or_recover(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        if self.report.is_full() {
            return Err(self.abandon());
        }
        if self.cursor.at_end() {
            return Err(self.expected("`}`"));
        }
        let start = self.cursor.position();
        if self.statement(statements).is_err() {
            self.recover(start);
        }
        Ok(())
    }

    fn statement(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        self.follow_extensions();
        self.nested(|this| match this.cursor.peek().kind {
            Kind::Punct(Punct::LeftBrace) => this.scoped(|this| this.braces(statements)),
            Kind::Punct(Punct::LeftBracket)
            | Kind::Keyword(Keyword::If | Keyword::For | Keyword::While | Keyword::Do | Keyword::Switch) => {
                let outer = this.current.enter_control();
                let parsed = this.scoped(|this| this.control_statement(statements));
                this.current.leave_control(outer);
                parsed
            }
            Kind::Keyword(
                word @ (Keyword::Break
                | Keyword::Continue
                | Keyword::Return
                | Keyword::Discard
                | Keyword::Terminate
                | Keyword::IgnoreIntersection
                | Keyword::TerminateRay
                | Keyword::Demote),
            ) => this.jump(word, statements),
            Kind::Keyword(Keyword::Case | Keyword::Default) => {
                this.fail(this.cursor.peek().span, "a label must stand directly inside a `switch`")
            }
            _ => this.simple_statement(statements),
        })
    }

    /// A declaration, an expression or nothing, with its `;`.
    fn simple_statement(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        if self.cursor.eat(Punct::Semicolon) {
            return Ok(());
        }
        if self.starts_declaration() {
            return self.declaration(statements);
        }
        let expr = self.expression()?;
        flow::append(statements, Stmt::new(StmtKind::Expr(expr), self.expr(expr).span));
        self.end_statement()
    }

    fn starts_declaration(&mut self) -> bool {
        let is_type = match self.cursor.peek().kind {
            Kind::Keyword(Keyword::NonUniform) => return !self.cursor.ahead(1).is(Punct::LeftParen),
            Kind::Keyword(Keyword::Coopmat) => {
                return !self.cursor.ahead(self.cursor.past_brackets(self.past_matrix_type())).is(Punct::LeftParen);
            }
            Kind::Keyword(word) => return word.is_qualifier() || matches!(word, Keyword::Struct | Keyword::Precision),
            Kind::Type(_) => true,
            Kind::Identifier(name) => match self.look_up(name) {
                Some(symbol) => matches!(symbol, Symbol::Type(_)),
                None => matches!(self.cursor.ahead(1).kind, Kind::Identifier(_)),
            },
            _ => false,
        };
        is_type && !self.cursor.ahead(self.cursor.past_brackets(1)).is(Punct::LeftParen)
    }

    fn control_statement(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        let hints = self.attributes()?;
        let Token { kind, span } = self.cursor.peek();
        let kind = match kind {
            Kind::Keyword(Keyword::If) => return self.if_chain(hints, statements),
            Kind::Keyword(Keyword::Switch) => self.switch_statement()?,
            Kind::Keyword(word @ (Keyword::For | Keyword::While | Keyword::Do)) => {
                self.cursor.bump();
                let mut repeated = Box::new(Loop { test: Vec::new(), body: Vec::new(), step: Vec::new(), hints });
                match word {
                    Keyword::Do => self.do_loop(&mut repeated)?,
                    _ => self.tested_loop(word, &mut repeated, statements)?,
                }
                flow::reshape_loop_body(&mut repeated.body);
                StmtKind::Loop(repeated)
            }
            _ => return Err(self.expected("a loop, an `if` or a `switch`")),
        };
        flow::append(statements, Stmt::new(kind, span));
        Ok(())
    }

    /// `[[unroll]]` and its kin.
    pub(super) fn attributes(&mut self) -> Result<Flags> {
        let mut hints = Flags::empty();
        while self.cursor.at(Punct::LeftBracket) && self.cursor.ahead(1).is(Punct::LeftBracket) {
            let gate =
                with(&[EXT_control_flow_attributes, EXT_maximal_reconvergence, EXT_subgroup_uniform_control_flow]);
            self.require(gate, self.cursor.peek().span, "an attribute");
            self.cursor.skip(2);
            loop {
                let (name, span) = self.identifier()?;
                match &self.names[name] {
                    "unroll" | "flatten" => hints |= Flags::FLATTEN,
                    "dont_unroll" | "loop" | "dont_flatten" | "branch" => hints |= Flags::DONT_FLATTEN,
                    "dependency_infinite" | "dependency_length" => {}
                    other => self.report.warning(span, format!("the attribute `{other}` has no effect")),
                }
                if self.cursor.at(Punct::LeftParen) {
                    self.arguments()?;
                }
                if !self.cursor.eat(Punct::Comma) {
                    break;
                }
            }
            self.expect(Punct::RightBracket)?;
            self.expect(Punct::RightBracket)?;
        }
        Ok(hints)
    }

    /// The statement that an `if`, an `else` or a `do` controls.
    pub(super) fn substatement(&mut self) -> Result<Vec<Stmt>> {
        let mut statements = Vec::new();
        // Its braces need no scope and no level of nesting of their own.
        self.scoped(|this| {
            if this.cursor.at(Punct::LeftBrace) {
                this.braces(&mut statements)
            } else {
                this.statement(&mut statements)
            }
        })?;
        Ok(statements)
    }

    /// `(condition)`. After an error in it, the statement that it controls is still checked.
    pub(super) fn parenthesized_condition(&mut self) -> Result<ExprId> {
        let open = self.cursor.position();
        self.expect(Punct::LeftParen)?;
        if let Ok(condition) = self.rest_of_condition() {
            return Ok(condition);
        }
        self.cursor.skip_parentheses(open)?;
        Ok(self.literal(1, TypeId::BOOL, self.cursor.previous_span()))
    }

    fn rest_of_condition(&mut self) -> Result<ExprId> {
        let expression = self.expression()?;
        let condition = self.condition(expression)?;
        self.expect(Punct::RightParen)?;
        Ok(condition)
    }

    /// `for` or `while`. What a `for` starts with joins `before`.
    fn tested_loop(&mut self, word: Keyword, repeated: &mut Loop, before: &mut Vec<Stmt>) -> Result<()> {
        self.expect(Punct::LeftParen)?;
        if word == Keyword::For {
            self.simple_statement(before)?;
        }
        if word == Keyword::While || !self.cursor.at(Punct::Semicolon) {
            let condition = self.loop_condition(&mut repeated.test)?;
            repeated.test.push(self.break_unless(condition));
        }
        if word == Keyword::For {
            self.expect(Punct::Semicolon)?;
            if !self.cursor.at(Punct::RightParen) {
                let step = self.expression()?;
                repeated.step.push(Stmt::new(StmtKind::Expr(step), self.expr(step).span));
            }
        }
        self.expect(Punct::RightParen)?;
        self.current.enter_loop_body();
        // The body is in the scope of the loop's own variables; before GLSL 1.30 its braces open another.
        if self.cursor.at(Punct::LeftBrace) && self.reaches(130, 300) {
            self.braces(&mut repeated.body)
        } else {
            self.statement(&mut repeated.body)
        }
    }

    /// An expression, or the declaration of a variable that is then tested.
    fn loop_condition(&mut self, statements: &mut Vec<Stmt>) -> Result<ExprId> {
        let condition = if self.starts_declaration() {
            let qualifiers = self.qualifiers()?;
            let ty = self.type_specifier()?;
            let declarator = self.declarator(ty)?;
            if !self.cursor.at(Punct::Assign) {
                return Err(self.expected("`=`"));
            }
            let variable = self.variable_declaration(&qualifiers, declarator, statements)?;
            self.variable(variable, declarator.span)
        } else {
            self.expression()?
        };
        self.condition(condition)
    }

    fn do_loop(&mut self, repeated: &mut Loop) -> Result<()> {
        self.current.enter_loop_body();
        repeated.body = self.substatement()?;
        if !self.cursor.eat_keyword(Keyword::While) {
            return Err(self.expected("`while`"));
        }
        let condition = self.parenthesized_condition()?;
        repeated.step.push(self.break_unless(condition));
        self.end_statement()
    }

    fn break_unless(&mut self, condition: ExprId) -> Stmt {
        let span = self.expr(condition).span;
        let flags = self.expr(condition).flags;
        let condition = self.add(ExprKind::Not(condition), TypeId::BOOL, span, flags);
        let then = vec![Stmt::new(StmtKind::Break, span)];
        Stmt::new(StmtKind::If { condition, then, otherwise: Vec::new(), hints: Flags::empty() }, span)
    }

    fn switch_statement(&mut self) -> Result<StmtKind> {
        self.cursor.bump();
        self.expect(Punct::LeftParen)?;
        let selector = self.expression()?;
        let ty = self.expr(selector).ty;
        let span = self.expr(selector).span;
        if !matches!(self.types()[ty], Type::Vector(scalar, 1) if scalar.is_integer()) {
            return self.fail(span, format!("a `switch` needs an integer, not `{}`", self.type_name(ty)));
        }
        self.expect(Punct::RightParen)?;
        self.expect(Punct::LeftBrace)?;
        self.current.enter_switch_body();
        let mut cases = Vec::<Case>::new();
        let mut seen = FxHashSet::default();
        let mut follows_label = false;
        while !self.cursor.eat(Punct::RightBrace) {
            let is_label = matches!(self.cursor.peek().kind, Kind::Keyword(Keyword::Case | Keyword::Default));
            if is_label && !follows_label {
                // A later case can see these variables without having run their initialisers.
                for variable in self.scopes.own_variables() {
                    self.tree.variables[variable].flags |= VarFlags::WRITTEN;
                }
                cases.push(Case::default());
            }
            let Some(case) = cases.last_mut() else { return Err(self.expected("`case` or `default`")) };
            if is_label {
                self.label(ty, case, &mut seen)?
            } else {
                self.statement_or_recover(&mut case.body)?
            }
            follows_label = is_label;
        }
        let message = "the last label of a `switch` needs a statement after it";
        self.error_if(follows_label && !self.is_vulkan(), self.cursor.previous_span(), message);
        for case in &mut cases {
            flow::close_case(case);
        }
        Ok(StmtKind::Switch(selector, cases))
    }

    /// `seen` has the labels so far, with `None` for `default`.
    fn label(&mut self, selector: TypeId, case: &mut Case, seen: &mut FxHashSet<Option<u64>>) -> Result<()> {
        let keyword = self.cursor.bump();
        let label = match keyword.kind {
            Kind::Keyword(Keyword::Case) => Some(self.label_value(selector, keyword.span)?),
            _ => None,
        };
        let is_new = seen.insert(label);
        self.error_if(!is_new, self.cursor.since(keyword.span), "the `switch` already has this label");
        match label {
            Some(value) => case.labels.push(value),
            None => case.is_default = true,
        }
        self.expect(Punct::Colon)
    }

    /// Reads the expression after the `case` at `start`, and gives its bits at the selector's width.
    fn label_value(&mut self, selector: TypeId, start: Span) -> Result<u64> {
        let label = self.expression()?;
        let value = self.integer(label, "a label")?;
        let ty = self.expr(label).ty;
        let bits = |ty| self.types().shape(ty).map_or(32, |shape| shape.bits);
        // As an `i64`, a large `uint64_t` has been clamped.
        let value =
            if bits(ty) == 64 { self.evaluate(label, "a label")?[0] } else { truncate(value as u64, bits(selector)) };
        if !self.converts(ty, selector) && !self.converts(selector, ty) {
            let own = self.type_name(ty);
            let wanted = self.type_name(selector);
            self.report
                .error(self.cursor.since(start), format!("this label is `{own}`, but the `switch` is on `{wanted}`"));
        }
        Ok(value)
    }

    fn jump(&mut self, word: Keyword, statements: &mut Vec<Stmt>) -> Result<()> {
        let span = self.cursor.bump().span;
        let kind = match word {
            Keyword::Break if !self.current.can_break() => {
                return self.fail(span, "`break` must be inside a loop or a `switch`");
            }
            Keyword::Continue if !self.current.can_continue() => {
                return self.fail(span, "`continue` must be inside a loop");
            }
            Keyword::Break => StmtKind::Break,
            Keyword::Continue => StmtKind::Continue,
            Keyword::Return => StmtKind::Return(self.returned_value(span)?),
            Keyword::IgnoreIntersection | Keyword::TerminateRay => {
                self.require(ALWAYS.only(Stages::ANY_HIT), span, format_args!("`{}`", <&str>::from(word)));
                StmtKind::EndHit(if word == Keyword::TerminateRay {
                    ir::Op::terminate_ray
                } else {
                    ir::Op::ignore_ray_intersection
                })
            }
            _ => {
                self.require(ALWAYS.only(Stages::FRAGMENT), span, format_args!("`{}`", <&str>::from(word)));
                if word == Keyword::Demote { StmtKind::Demote } else { StmtKind::Discard }
            }
        };
        flow::append(statements, Stmt::new(kind, self.cursor.since(span)));
        self.end_statement()
    }

    fn returned_value(&mut self, span: Span) -> Result<Option<ExprId>> {
        self.current.has_returned = true;
        let result = self.current.function.map_or(TypeId::VOID, |id| self.tree.functions[id].signature.result);
        match (self.cursor.at(Punct::Semicolon), result) {
            (true, TypeId::VOID) => Ok(None),
            (true, _) => self.fail(span, format!("this function must return `{}`", self.type_name(result))),
            (false, TypeId::VOID) => self.fail(span, "a `void` function cannot return a value"),
            (false, _) => {
                let value = self.expression()?;
                let converted = self.coerce(value, result, "the result")?;
                if converted != value && !self.allows(EXPLICIT_TYPES) {
                    self.require(PACK_420, self.expr(value).span, "converting a returned value");
                }
                Ok(Some(converted))
            }
        }
    }
}
