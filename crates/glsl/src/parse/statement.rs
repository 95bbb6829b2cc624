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
use crate::keywords::Keyword;
use crate::report::Result;
use crate::token::{Kind, Punct};
use crate::tree::{Case, ExprId, ExprKind, Facts, FunctionId, Loop, Stmt, StmtKind};

/// Where in a function the parser is.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub function: Option<FunctionId>,
    pub has_returned: bool,
    /// Inside any `if`, loop or `switch`.
    pub is_conditional: bool,
    can_break: bool,
    can_continue: bool,
}

impl Context {
    pub fn in_function(id: FunctionId) -> Self {
        Self { function: Some(id), ..Self::default() }
    }
}

impl Parser<'_> {
    /// Reads `{ … }` without opening a scope.
    pub(super) fn braces(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        self.expect(Punct::LeftBrace)?;
        while !self.eat(Punct::RightBrace) {
            self.statement_or_recover(statements)?;
        }
        Ok(())
    }

    fn statement_or_recover(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        if self.report.is_full() {
            return Err(self.abandon());
        }
        if self.peek().kind == Kind::End {
            return Err(self.expected("`}`"));
        }
        let start = self.position;
        if self.statement(statements).is_err() {
            self.recover(start);
        }
        Ok(())
    }

    fn statement(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        self.follow_extensions();
        self.nested(|this| match this.peek().kind {
            Kind::Punct(Punct::LeftBrace) => this.scoped(|this| this.braces(statements)),
            Kind::Punct(Punct::LeftBracket)
            | Kind::Keyword(Keyword::If | Keyword::For | Keyword::While | Keyword::Do | Keyword::Switch) => {
                let outer = this.context;
                this.context.is_conditional = true;
                let parsed = this.scoped(|this| this.control_statement(statements));
                this.context = Context { has_returned: this.context.has_returned, ..outer };
                parsed
            }
            Kind::Keyword(
                word @ (Keyword::Break
                | Keyword::Continue
                | Keyword::Return
                | Keyword::Discard
                | Keyword::Terminate
                | Keyword::Demote),
            ) => this.jump(word, statements),
            Kind::Keyword(Keyword::Case | Keyword::Default) => {
                this.fail(this.peek().span, "a label must stand directly inside a `switch`")
            }
            _ => this.simple_statement(statements),
        })
    }

    /// A declaration, an expression or nothing, with its `;`.
    fn simple_statement(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        if self.eat(Punct::Semicolon) {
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
        let is_type = match self.peek().kind {
            Kind::Keyword(Keyword::NonUniform) => return !self.ahead(1).is(Punct::LeftParen),
            Kind::Keyword(word) => return word.is_qualifier() || matches!(word, Keyword::Struct | Keyword::Precision),
            Kind::Type(_) => true,
            Kind::Identifier(name) => match self.look_up(name) {
                Some(symbol) => matches!(symbol, Symbol::Type(_)),
                None => matches!(self.ahead(1).kind, Kind::Identifier(_)),
            },
            _ => false,
        };
        is_type && !self.ahead(self.past_brackets(1)).is(Punct::LeftParen)
    }

    fn control_statement(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        let hints = self.attributes()?;
        let token = self.peek();
        let span = self.peek().span;
        let kind = match token.kind {
            Kind::Keyword(Keyword::If) => return self.if_chain(hints, statements),
            Kind::Keyword(Keyword::Switch) => self.switch_statement()?,
            Kind::Keyword(word @ (Keyword::For | Keyword::While | Keyword::Do)) => {
                self.bump();
                let mut repeated = Box::new(Loop { test: Vec::new(), body: Vec::new(), step: Vec::new(), hints });
                match word {
                    Keyword::Do => self.do_loop(&mut repeated)?,
                    _ => self.tested_loop(word, &mut repeated, statements)?,
                }
                repeated.body = flow::loop_body(std::mem::take(&mut repeated.body));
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
        while self.at(Punct::LeftBracket) && self.ahead(1).is(Punct::LeftBracket) {
            let gate =
                with(&[EXT_control_flow_attributes, EXT_maximal_reconvergence, EXT_subgroup_uniform_control_flow]);
            self.require(gate, self.peek().span, "an attribute");
            self.position += 2;
            loop {
                let (name, span) = self.identifier()?;
                match &self.names[name] {
                    "unroll" | "flatten" => hints |= Flags::FLATTEN,
                    "dont_unroll" | "loop" | "dont_flatten" | "branch" => hints |= Flags::DONT_FLATTEN,
                    "dependency_infinite" | "dependency_length" => {}
                    other => self.report.warning(span, format!("the attribute `{other}` has no effect")),
                }
                if self.at(Punct::LeftParen) {
                    self.arguments()?;
                }
                if !self.eat(Punct::Comma) {
                    break;
                }
            }
            self.expect(Punct::RightBracket)?;
            self.expect(Punct::RightBracket)?;
        }
        Ok(hints)
    }

    pub(super) fn substatement(&mut self) -> Result<Vec<Stmt>> {
        let mut statements = Vec::new();
        // Its braces need no scope and no level of nesting of their own.
        self.scoped(|this| {
            if this.at(Punct::LeftBrace) { this.braces(&mut statements) } else { this.statement(&mut statements) }
        })?;
        Ok(statements)
    }

    /// `(condition)`. After an error in it, the statement that it controls is still checked.
    pub(super) fn parenthesized_condition(&mut self) -> Result<ExprId> {
        let open = self.position;
        self.expect(Punct::LeftParen)?;
        let condition = self.expression().and_then(|condition| self.condition(condition));
        condition.and_then(|condition| self.expect(Punct::RightParen).map(|()| condition)).or_else(|_| {
            self.skip_parentheses(open)?;
            Ok(self.literal(1, TypeId::BOOL, self.previous_span()))
        })
    }

    /// `for` or `while`. What a `for` starts with joins `before`.
    fn tested_loop(&mut self, word: Keyword, repeated: &mut Loop, before: &mut Vec<Stmt>) -> Result<()> {
        self.expect(Punct::LeftParen)?;
        if word == Keyword::For {
            self.simple_statement(before)?;
        }
        if word == Keyword::While || !self.at(Punct::Semicolon) {
            let condition = self.loop_condition(&mut repeated.test)?;
            repeated.test.push(self.break_unless(condition));
        }
        if word == Keyword::For {
            self.expect(Punct::Semicolon)?;
            if !self.at(Punct::RightParen) {
                let step = self.expression()?;
                repeated.step.push(Stmt::new(StmtKind::Expr(step), self.expr(step).span));
            }
        }
        self.expect(Punct::RightParen)?;
        self.context.can_break = true;
        self.context.can_continue = true;
        // The body is in the scope of the loop's own variables; before GLSL 1.30 its braces open another.
        match self.at(Punct::LeftBrace) && self.reaches(130, 300) {
            true => self.braces(&mut repeated.body),
            false => self.statement(&mut repeated.body),
        }
    }

    /// An expression, or the declaration of a variable that is then tested.
    fn loop_condition(&mut self, statements: &mut Vec<Stmt>) -> Result<ExprId> {
        let condition = if self.starts_declaration() {
            let qualifiers = self.qualifiers()?;
            let ty = self.type_specifier()?;
            let declarator = self.declarator(ty)?;
            if !self.at(Punct::Assign) {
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
        self.context.can_break = true;
        self.context.can_continue = true;
        repeated.body = self.substatement()?;
        if !self.eat_keyword(Keyword::While) {
            return Err(self.expected("`while`"));
        }
        let condition = self.parenthesized_condition()?;
        repeated.step.push(self.break_unless(condition));
        self.end_statement()
    }

    fn break_unless(&mut self, condition: ExprId) -> Stmt {
        let span = self.expr(condition).span;
        let traits = self.expr(condition).traits;
        let condition = self.add(ExprKind::Not(condition), TypeId::BOOL, span, traits);
        let branches = [vec![Stmt::new(StmtKind::Break, span)], Vec::new()];
        Stmt::new(StmtKind::If { condition, branches, hints: Flags::empty() }, span)
    }

    fn switch_statement(&mut self) -> Result<StmtKind> {
        self.bump();
        self.expect(Punct::LeftParen)?;
        let selector = self.expression()?;
        let ty = self.expr(selector).ty;
        let span = self.expr(selector).span;
        if !matches!(self.types()[ty], Type::Vector(scalar, 1) if scalar.is_integer()) {
            return self.fail(span, format!("a `switch` needs an integer, not `{}`", self.type_name(ty)));
        }
        self.expect(Punct::RightParen)?;
        self.expect(Punct::LeftBrace)?;
        self.context.can_break = true;
        let mut cases = Vec::<Case>::new();
        let mut seen = FxHashSet::default();
        let mut follows_label = false;
        while !self.eat(Punct::RightBrace) {
            let is_label = matches!(self.peek().kind, Kind::Keyword(Keyword::Case | Keyword::Default));
            if is_label && !follows_label {
                // A later case can see these variables without having run their initialisers.
                self.scopes.own_variables().for_each(|variable| self.tree.variables[variable].facts |= Facts::WRITTEN);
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
        self.forbid(
            follows_label && !self.is_vulkan(),
            self.previous_span(),
            "the last label of a `switch` needs a statement after it",
        );
        cases.iter_mut().for_each(flow::close_case);
        Ok(StmtKind::Switch(selector, cases))
    }

    /// `seen` has the labels so far, with `None` for `default`.
    fn label(&mut self, selector: TypeId, case: &mut Case, seen: &mut FxHashSet<Option<u64>>) -> Result<()> {
        let start = self.peek().span;
        let label = if self.bump().kind == Kind::Keyword(Keyword::Case) {
            let label = self.expression()?;
            let value = self.integer(label, "a label")?;
            let ty = self.expr(label).ty;
            let bits = |ty| self.types().shape(ty).map_or(32, |shape| shape.bits);
            let value = if bits(ty) == 64 {
                self.evaluate(label, "a label")?[0]
            } else {
                truncate(value as u64, bits(selector))
            };
            if !self.converts(ty, selector) && !self.converts(selector, ty) {
                let own = self.type_name(ty);
                let wanted = self.type_name(selector);
                self.report
                    .error(self.since(start), format!("this label is `{own}`, but the `switch` is on `{wanted}`"));
            }
            Some(value)
        } else {
            None
        };
        self.forbid(!seen.insert(label), self.since(start), "the `switch` already has this label");
        case.labels.extend(label);
        case.is_default |= label.is_none();
        self.expect(Punct::Colon)
    }

    fn jump(&mut self, word: Keyword, statements: &mut Vec<Stmt>) -> Result<()> {
        let span = self.bump().span;
        let kind = match word {
            Keyword::Break if !self.context.can_break => {
                return self.fail(span, "`break` must be inside a loop or a `switch`");
            }
            Keyword::Continue if !self.context.can_continue => {
                return self.fail(span, "`continue` must be inside a loop");
            }
            Keyword::Break => StmtKind::Break,
            Keyword::Continue => StmtKind::Continue,
            Keyword::Return => StmtKind::Return(self.returned_value(span)?),
            _ => {
                self.require(ALWAYS.only(Stages::FRAGMENT), span, format_args!("`{}`", <&str>::from(word)));
                if word == Keyword::Demote { StmtKind::Demote } else { StmtKind::Discard }
            }
        };
        flow::append(statements, Stmt::new(kind, self.since(span)));
        self.end_statement()
    }

    fn returned_value(&mut self, span: Span) -> Result<Option<ExprId>> {
        self.context.has_returned = true;
        let result = self.context.function.map_or(TypeId::VOID, |id| self.tree.functions[id].signature.result);
        match (self.at(Punct::Semicolon), result) {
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
