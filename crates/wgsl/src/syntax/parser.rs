//! Recursive descent over WGSL's grammar. It stops at the first fault.

use source::Diagnostic;

use super::lexer::{self, Kind, Token};
use super::*;

/// How deep blocks or brackets may nest. The specification asks for 127 blocks, and Chromium allows no more of either.
const NESTING: u32 = 128;
/// The height of an expression's tree, in which a sum of many terms is tall. Chromium allows 512.
const HEIGHT: u32 = 1024;

const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

type Result<T> = std::result::Result<T, Diagnostic>;

/// Reads a file whose first byte is at `base`.
pub fn parse(text: &str, base: u32) -> Result<File<'_>> {
    let tokens = lexer::tokens(text, base)?;
    let mut parser = Parser { tokens, position: 0, expressions: Vec::new(), open_blocks: 0, open_operands: 0 };
    let directives = parser.directives()?;
    let mut declarations = Vec::new();
    while parser.peek().kind != Kind::End {
        if !parser.accept(";") {
            declarations.push(parser.declaration()?);
        }
    }
    Ok(File { directives, declarations, expressions: parser.expressions })
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    position: usize,
    expressions: Vec<Expression<'a>>,
    open_blocks: u32,
    open_operands: u32,
}

/// Tokens.
impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.position]
    }

    fn is_at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    /// Takes the current token if it is `text`.
    fn accept(&mut self, text: &str) -> bool {
        let is_there = self.is_at(text);
        if is_there {
            self.position += 1;
        }
        is_there
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let Token { kind, text, span } = self.peek();
        let found = if kind == Kind::End { "the end of the file".into() } else { format!("`{text}`") };
        Err(Diagnostic::error(span, format!("expected {what}, found {found}")))
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.accept(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// From `start` to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position - 1].span)
    }

    fn word(&mut self) -> Result<Word<'a>> {
        let Token { kind: Kind::Word, text, span } = self.peek() else { return self.expected("a name") };
        self.position += 1;
        Ok(Word { text, span })
    }

    /// The name of something that is being declared.
    fn new_name(&mut self) -> Result<Word<'a>> {
        let name = self.word()?;
        if name.text == "_" || name.text.starts_with("__") || naga::keywords::wgsl::RESERVED.contains(&name.text) {
            return Err(Diagnostic::error(name.span, format!("`{}` is reserved, and cannot be a name", name.text)));
        }
        Ok(name)
    }

    /// Items with commas between them and perhaps after the last, and then `end`.
    fn list<T>(&mut self, end: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(end) {
            items.push(item(self)?);
            if !self.accept(",") && !self.is_at(end) {
                return self.expected(&format!("`,` or `{end}`"));
            }
        }
        Ok(items)
    }

    fn too_deep<T>(&self, limit: u32) -> Result<T> {
        Err(Diagnostic::error(self.peek().span, format!("this is nested deeper than the limit of {limit} levels")))
    }
}

/// Declarations.
impl<'a> Parser<'a> {
    fn directives(&mut self) -> Result<Vec<Directive<'a>>> {
        let mut directives = Vec::new();
        loop {
            let directive = match self.peek().text {
                "enable" => Directive::Enable,
                "requires" => Directive::Requires,
                "diagnostic" => {
                    directives.push(Directive::Diagnostic(self.attribute(self.peek().span)?));
                    self.expect(";")?;
                    continue;
                }
                _ => return Ok(directives),
            };
            self.position += 1;
            if self.is_at(";") {
                return self.expected("a name");
            }
            directives.extend(self.list(";", Self::word)?.into_iter().map(directive));
        }
    }

    fn attribute(&mut self, start: Span) -> Result<Attribute<'a>> {
        let name = self.word()?;
        let arguments = if self.accept("(") { self.list(")", Self::expression)? } else { Vec::new() };
        Ok(Attribute { name, arguments, span: self.since(start) })
    }

    fn attributes(&mut self) -> Result<Vec<Attribute<'a>>> {
        let mut attributes = Vec::new();
        while self.accept("@") {
            attributes.push(self.attribute(self.tokens[self.position - 1].span)?);
        }
        Ok(attributes)
    }

    fn declaration(&mut self) -> Result<Declaration<'a>> {
        let first = self.expressions.len();
        let attributes = self.attributes()?;
        let start = self.peek();
        let kind = if self.accept("fn") {
            DeclarationKind::Function(self.function()?)
        } else if self.accept("struct") {
            let name = self.new_name()?;
            self.expect("{")?;
            DeclarationKind::Struct { name, members: self.list("}", Self::field)? }
        } else {
            let kind = match start.text.parse() {
                Ok(keyword @ (Keyword::Const | Keyword::Override | Keyword::Var)) => {
                    DeclarationKind::Variable(self.variable(keyword)?)
                }
                _ if self.accept("alias") => {
                    let name = self.new_name()?;
                    self.expect("=")?;
                    DeclarationKind::Alias { name, ty: self.name()? }
                }
                _ if self.accept("const_assert") => DeclarationKind::Assertion(self.expression()?),
                _ if matches!(start.text, "enable" | "requires" | "diagnostic") => {
                    return Err(Diagnostic::error(start.span, "a directive must come before every declaration"));
                }
                _ => return self.expected("a declaration"),
            };
            self.expect(";")?;
            kind
        };
        Ok(Declaration { attributes, kind, span: self.since(start.span), expressions: first..self.expressions.len() })
    }

    fn variable(&mut self, keyword: Keyword) -> Result<Variable<'a>> {
        self.position += 1;
        let template = if keyword == Keyword::Var { self.template()? } else { Vec::new() };
        let name = self.new_name()?;
        let ty = if self.accept(":") { Some(self.name()?) } else { None };
        if matches!(keyword, Keyword::Const | Keyword::Let) && !self.is_at("=") {
            return self.expected("`=` and a value");
        }
        let initializer = if self.accept("=") { Some(self.expression()?) } else { None };
        Ok(Variable { keyword, template, name, ty, initializer })
    }

    fn field(&mut self) -> Result<Field<'a>> {
        let attributes = self.attributes()?;
        let name = self.new_name()?;
        self.expect(":")?;
        Ok(Field { attributes, name, ty: self.name()? })
    }

    fn function(&mut self) -> Result<Function<'a>> {
        let name = self.new_name()?;
        self.expect("(")?;
        let parameters = self.list(")", Self::field)?;
        let mut result_attributes = Vec::new();
        let mut result = None;
        if self.accept("->") {
            result_attributes = self.attributes()?;
            result = Some(self.name()?);
        }
        Ok(Function { name, parameters, result_attributes, result, body: self.block()? })
    }
}

/// Statements.
impl<'a> Parser<'a> {
    /// A statement's only attribute filters the warnings of the uniformity analysis, which is not done here.
    fn skip_filters(&mut self) -> Result<()> {
        match self.attributes()?.iter().find(|attribute| attribute.name.text != "diagnostic") {
            Some(other) => Err(Diagnostic::error(other.span, "a statement can have no attribute but `@diagnostic`")),
            None => Ok(()),
        }
    }

    /// Runs `inside` after an opening brace, and takes the closing one.
    fn braces<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Span)> {
        self.skip_filters()?;
        let start = self.peek().span;
        if self.open_blocks == NESTING {
            return self.too_deep(NESTING);
        }
        self.expect("{")?;
        self.open_blocks += 1;
        let contents = inside(self)?;
        self.open_blocks -= 1;
        self.expect("}")?;
        Ok((contents, self.since(start)))
    }

    fn block(&mut self) -> Result<Block<'a>> {
        let (statements, span) = self.braces(Self::statements)?;
        Ok(Block { statements, span })
    }

    /// Stops at what only the end of a block can have.
    fn statements(&mut self) -> Result<Vec<Statement<'a>>> {
        let mut statements = Vec::new();
        loop {
            match self.tokens[self.position..] {
                [Token { text: "}" | "continuing" | "", .. }, ..] => return Ok(statements),
                [Token { text: "break", .. }, Token { text: "if", .. }, ..] => return Ok(statements),
                [Token { text: ";", .. }, ..] => self.position += 1,
                _ => statements.push(self.statement(Self::any_statement)?),
            }
        }
    }

    /// Runs `parse`, and records the span, the expressions and the behaviour of what it reads.
    fn statement(&mut self, parse: fn(&mut Self) -> Result<StatementKind<'a>>) -> Result<Statement<'a>> {
        let first = self.expressions.len();
        let start = self.peek().span;
        let kind = parse(self)?;
        let behaviour = Behaviour::of(&kind);
        Ok(Statement { kind, span: self.since(start), expressions: first..self.expressions.len(), behaviour })
    }

    fn any_statement(&mut self) -> Result<StatementKind<'a>> {
        self.skip_filters()?;
        let keyword = self.peek().text;
        let kind = match keyword {
            "{" => return self.block().map(StatementKind::Block),
            "if" => return self.branches(),
            "switch" => return self.switch(),
            "loop" => return self.plain_loop(),
            "for" | "while" => return self.counted_loop(),
            _ if self.accept("break") => StatementKind::Break,
            _ if self.accept("continue") => StatementKind::Continue,
            _ if self.accept("discard") => StatementKind::Discard,
            _ if self.accept("const_assert") => StatementKind::Assertion(self.expression()?),
            _ if self.accept("return") => StatementKind::Return(self.expression_before(";")?),
            _ => self.declaration_or_update()?,
        };
        self.expect(";")?;
        Ok(kind)
    }

    fn declaration_or_update(&mut self) -> Result<StatementKind<'a>> {
        match self.peek().text.parse() {
            Ok(keyword @ (Keyword::Const | Keyword::Let | Keyword::Var)) => {
                self.variable(keyword).map(StatementKind::Variable)
            }
            _ => self.update(),
        }
    }

    /// An assignment, an increment or a call.
    fn update(&mut self) -> Result<StatementKind<'a>> {
        if self.accept("_") {
            self.expect("=")?;
            return self.expression().map(StatementKind::Phony);
        }
        if !matches!(self.peek().kind, Kind::Word | Kind::Symbol("(" | "*" | "&")) {
            return self.expected("a statement");
        }
        let target = self.operand()?;
        match self.peek().kind {
            Kind::Symbol(operator) if ASSIGNMENTS.contains(&operator) || matches!(operator, "++" | "--") => {
                self.position += 1;
                let value = if operator.ends_with('=') { Some(self.expression()?) } else { None };
                Ok(StatementKind::Assignment { target, operator, value })
            }
            _ if matches!(self.expressions[target].kind, ExprKind::Call { .. }) => Ok(StatementKind::Call(target)),
            _ => self.expected("an assignment"),
        }
    }

    fn branches(&mut self) -> Result<StatementKind<'a>> {
        let mut arms = Vec::new();
        while self.accept("if") {
            arms.push(Arm { condition: self.expression()?, body: self.block()? });
            if !self.accept("else") {
                return Ok(StatementKind::If { arms, otherwise: None });
            }
        }
        Ok(StatementKind::If { arms, otherwise: Some(self.block()?) })
    }

    fn switch(&mut self) -> Result<StatementKind<'a>> {
        self.expect("switch")?;
        let selector = self.expression()?;
        let (clauses, _) = self.braces(|this| {
            let mut clauses = Vec::new();
            while !this.is_at("}") {
                clauses.push(this.clause()?);
            }
            Ok(clauses)
        })?;
        Ok(StatementKind::Switch { selector, clauses })
    }

    fn clause(&mut self) -> Result<Clause<'a>> {
        let mut labels = Vec::new();
        if self.accept("default") {
            labels.push(None);
        } else if self.accept("case") {
            while labels.is_empty() || (self.accept(",") && !matches!(self.peek().text, ":" | "{" | "@")) {
                labels.push(if self.accept("default") { None } else { Some(self.expression()?) });
            }
        } else {
            return self.expected("`case` or `default`");
        }
        self.accept(":");
        Ok(Clause { labels, body: self.block()? })
    }

    fn plain_loop(&mut self) -> Result<StatementKind<'a>> {
        self.expect("loop")?;
        let mut continuing = None;
        let mut break_if = None;
        let (statements, span) = self.braces(|this| {
            let body = this.statements()?;
            if this.accept("continuing") {
                let (statements, span) = this.braces(|this| {
                    let statements = this.statements()?;
                    if this.accept("break") {
                        this.expect("if")?;
                        break_if = Some(this.expression()?);
                        this.expect(";")?;
                    }
                    Ok(statements)
                })?;
                continuing = Some(Block { statements, span });
            }
            Ok(body)
        })?;
        Ok(StatementKind::Loop { body: Block { statements, span }, continuing, break_if })
    }

    fn counted_loop(&mut self) -> Result<StatementKind<'a>> {
        if self.accept("while") {
            let condition = Some(self.expression()?);
            let repeat = For { initializer: None, condition, update: None, body: self.block()? };
            return Ok(StatementKind::For(Box::new(repeat)));
        }
        self.expect("for")?;
        self.expect("(")?;
        let initializer = if self.is_at(";") { None } else { Some(self.statement(Self::declaration_or_update)?) };
        self.expect(";")?;
        let condition = self.expression_before(";")?;
        self.expect(";")?;
        let update = if self.is_at(")") { None } else { Some(self.statement(Self::update)?) };
        self.expect(")")?;
        Ok(StatementKind::For(Box::new(For { initializer, condition, update, body: self.block()? })))
    }
}

/// How tightly a binary operator binds. WGSL leaves some mixtures of them out, which are read as in C.
fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

/// Expressions.
impl<'a> Parser<'a> {
    fn add(&mut self, kind: ExprKind<'a>, start: Span) -> Result<ExprId> {
        let operands = match kind {
            ExprKind::Literal(_) => &[][..],
            ExprKind::Name { template: ref operands, .. } | ExprKind::Call { arguments: ref operands, .. } => operands,
            ExprKind::Parentheses(operand) | ExprKind::Unary { operand, .. } => &[operand],
            ExprKind::Binary { left, right, .. } => &[left, right],
            ExprKind::Index { base, index } => &[base, index],
            ExprKind::Member { base, .. } => &[base],
        };
        let height = 1 + operands.iter().map(|&operand| self.expressions[operand].height).max().unwrap_or(0);
        if height > HEIGHT {
            return self.too_deep(HEIGHT);
        }
        self.expressions.push(Expression { kind, span: self.since(start), height });
        Ok(self.expressions.len() - 1)
    }

    fn expression_before(&mut self, end: &str) -> Result<Option<ExprId>> {
        if self.is_at(end) { Ok(None) } else { self.expression().map(Some) }
    }

    fn expression(&mut self) -> Result<ExprId> {
        self.operators_above(0)
    }

    /// In an expression `--` is two minus signs, as in `a--b`.
    fn peek_operator(&self) -> Option<&'static str> {
        let Kind::Symbol(symbol) = self.peek().kind else { return None };
        Some(if symbol == "--" { "-" } else { symbol })
    }

    fn take_operator(&mut self) {
        let token = &mut self.tokens[self.position];
        if token.text == "--" {
            *token =
                Token { kind: Kind::Symbol("-"), text: "-", span: Span { start: token.span.start + 1, ..token.span } };
        } else {
            self.position += 1;
        }
    }

    /// Operands joined by operators that bind more tightly than `looser`.
    fn operators_above(&mut self, looser: u8) -> Result<ExprId> {
        let start = self.peek().span;
        let mut left = self.operand()?;
        while let Some(operator) = self.peek_operator() {
            let Some(own) = precedence(operator).filter(|&own| own > looser) else { break };
            self.take_operator();
            let right = self.operators_above(own)?;
            left = self.add(ExprKind::Binary { operator, left, right }, start)?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<ExprId> {
        if self.open_operands == NESTING {
            return self.too_deep(NESTING);
        }
        self.open_operands += 1;
        let span = self.peek().span;
        let operand = if let Some(operator @ ("-" | "!" | "~" | "*" | "&")) = self.peek_operator() {
            self.take_operator();
            let operand = self.operand()?;
            self.add(ExprKind::Unary { operator, operand }, span)
        } else {
            self.accesses()
        };
        self.open_operands -= 1;
        operand
    }

    /// A primary expression, and the members and indices after it.
    fn accesses(&mut self) -> Result<ExprId> {
        let start = self.peek().span;
        let mut base = self.primary()?;
        loop {
            let kind = if self.accept(".") {
                ExprKind::Member { base, member: self.word()? }
            } else if self.accept("[") {
                let index = self.expression()?;
                self.expect("]")?;
                ExprKind::Index { base, index }
            } else {
                return Ok(base);
            };
            base = self.add(kind, start)?;
        }
    }

    fn primary(&mut self) -> Result<ExprId> {
        let Token { kind, text, span } = self.peek();
        let kind = if kind == Kind::Number || matches!(text, "true" | "false") {
            self.position += 1;
            ExprKind::Literal(text)
        } else if self.accept("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            ExprKind::Parentheses(inner)
        } else if kind == Kind::Word {
            let name = self.name()?;
            if !self.accept("(") {
                return Ok(name);
            }
            ExprKind::Call { callee: name, arguments: self.list(")", Self::expression)? }
        } else {
            return self.expected("an expression");
        };
        self.add(kind, span)
    }

    fn name(&mut self) -> Result<ExprId> {
        let name = self.word()?;
        let template = self.template()?;
        self.add(ExprKind::Name { name, template }, name.span)
    }

    fn template(&mut self) -> Result<Vec<ExprId>> {
        if self.peek().kind != Kind::TemplateStart {
            return Ok(Vec::new());
        }
        self.position += 1;
        if self.is_at(">") { self.expected("a type or a value") } else { self.list(">", Self::expression) }
    }
}
