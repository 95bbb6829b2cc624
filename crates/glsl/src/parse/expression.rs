//! The grammar of expressions: GLSL 4.60 section 5.1.

use ir::{Scalar, Type, TypeId, truncate};
use smallvec::SmallVec;
use source::Span;

use super::Parser;
use super::operator::Fixity;
use super::scope::Symbol;
use crate::dialect::since;
use crate::features;
use crate::keyword::Keyword;
use crate::names::Name;
use crate::number::{self, Number};
use crate::report::Result;
use crate::signature::ExprFlags;
use crate::token::{BinaryOp, Kind, Punct};
use crate::tree::{ExprId, ExprKind};

pub(super) type Arguments = SmallVec<[ExprId; 8]>;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<ExprId> {
        let first = self.sequence()?;
        self.read(first)
    }

    /// An expression that may yet turn out to be only written, or only asked for its length.
    fn sequence(&mut self) -> Result<ExprId> {
        let first = self.assignment()?;
        if self.cursor.at(Punct::Comma) { self.rest_of_sequence(first) } else { Ok(first) }
    }

    fn rest_of_sequence(&mut self, first: ExprId) -> Result<ExprId> {
        let mut items: Arguments = smallvec::smallvec![self.read(first)?];
        while self.cursor.eat(Punct::Comma) {
            let item = self.assignment()?;
            items.push(self.read(item)?);
        }
        let mut flags = self.common_flags(&items);
        if self.reaches(430, 300) {
            flags -= ExprFlags::CONSTANT;
        }
        let ty = self.expr(items[items.len() - 1]).ty;
        let span = self.cursor.since(self.expr(first).span);
        let list = self.tree.add_list(&items);
        Ok(self.add(ExprKind::Sequence(list), ty, span, flags))
    }

    pub(super) fn assignment(&mut self) -> Result<ExprId> {
        self.nested(|this| {
            let target = this.conditional()?;
            this.rest_of_assignment(target)
        })
    }

    /// `target` alone, unless an assignment operator follows.
    fn rest_of_assignment(&mut self, target: ExprId) -> Result<ExprId> {
        let op = match self.cursor.peek().kind {
            Kind::Punct(Punct::Assign) => None,
            Kind::Punct(Punct::Compound(op)) => Some(op),
            _ => return Ok(target),
        };
        self.cursor.bump();
        let source = self.assignment()?;
        self.assign(op, target, source)
    }

    pub(super) fn conditional(&mut self) -> Result<ExprId> {
        let first = self.binary_from(0)?;
        if self.cursor.at(Punct::Question) { self.rest_of_conditional(first) } else { Ok(first) }
    }

    /// An expression that ends before any `>`.
    pub(super) fn shift_expression(&mut self) -> Result<ExprId> {
        self.binary_from(BinaryOp::Shl.precedence())
    }

    /// Reads `a ? b : c ? d : e` in a loop, so that a long chain takes no stack.
    #[inline(never)]
    fn rest_of_conditional(&mut self, mut operand: ExprId) -> Result<ExprId> {
        let mut arms = Vec::new();
        while self.cursor.eat(Punct::Question) {
            arms.push((operand, self.expression()?));
            self.expect(Punct::Colon)?;
            operand = self.binary_from(0)?;
        }
        let mut otherwise = self.rest_of_assignment(operand)?;
        for (condition, then) in arms.into_iter().rev() {
            otherwise = self.select(condition, then, otherwise)?;
        }
        Ok(otherwise)
    }

    /// Operands joined by operators that bind more tightly than `precedence`.
    fn binary_from(&mut self, precedence: u8) -> Result<ExprId> {
        let mut left = self.prefixed()?;
        while let Kind::Punct(Punct::Binary(op)) = self.cursor.peek().kind
            && op.precedence() > precedence
        {
            self.cursor.bump();
            let right = self.nested(|this| this.binary_from(op.precedence()))?;
            left = self.binary(op, left, right)?;
        }
        Ok(left)
    }

    fn prefixed(&mut self) -> Result<ExprId> {
        use Punct::*;
        let token = self.cursor.peek();
        let Kind::Punct(op @ (Increment | Decrement | Bang | Tilde | Binary(BinaryOp::Add | BinaryOp::Sub))) =
            token.kind
        else {
            let primary = self.primary()?;
            return self.postfixes(primary);
        };
        self.cursor.bump();
        let operand = self.nested(Self::prefixed)?;
        let span = self.cursor.since(token.span);
        if matches!(op, Increment | Decrement) {
            self.increment(op, operand, span, Fixity::Prefix)
        } else {
            self.unary(op, operand, span)
        }
    }

    fn postfixes(&mut self, mut expr: ExprId) -> Result<ExprId> {
        loop {
            expr = match self.cursor.peek().kind {
                Kind::Punct(Punct::Dot) => self.selection(expr)?,
                Kind::Punct(Punct::LeftBracket) => {
                    self.cursor.bump();
                    let index = self.expression()?;
                    self.expect(Punct::RightBracket)?;
                    self.index(expr, index)?
                }
                Kind::Punct(op @ (Punct::Increment | Punct::Decrement)) => {
                    self.cursor.bump();
                    self.increment(op, expr, self.cursor.since(self.expr(expr).span), Fixity::Postfix)?
                }
                Kind::Punct(Punct::LeftParen) if let Type::Subroutine(ty) = self.type_of(expr) => {
                    self.dispatch(expr, ty)?
                }
                _ => return Ok(expr),
            };
        }
    }

    fn primary(&mut self) -> Result<ExprId> {
        let token = self.cursor.peek();
        match token.kind {
            Kind::Identifier(name) => self.named(name, token.span),
            Kind::Number(text) => self.number(text),
            Kind::Type(_) | Kind::Keyword(Keyword::Coopmat) => self.constructor(),
            Kind::Keyword(word @ (Keyword::True | Keyword::False)) => {
                self.cursor.bump();
                Ok(self.literal((word == Keyword::True).into(), TypeId::BOOL, token.span))
            }
            Kind::Keyword(Keyword::NonUniform) if self.cursor.ahead(1).is(Punct::LeftParen) => {
                self.cursor.bump();
                self.tree.has_non_uniform = true;
                self.parenthesized()
            }
            Kind::Punct(Punct::LeftParen) => self.parenthesized(),
            _ => Err(self.expected("an expression")),
        }
    }

    fn parenthesized(&mut self) -> Result<ExprId> {
        let open = self.cursor.bump().span;
        let inner = self.sequence()?;
        self.expect(Punct::RightParen)?;
        self.tree.exprs[inner].span = self.cursor.since(open);
        Ok(inner)
    }

    /// An expression that starts with an identifier: a variable, a call or the constructor of a struct.
    fn named(&mut self, name: Name, span: Span) -> Result<ExprId> {
        let symbol = self.look_up(name);
        if let Some(Symbol::Type(_)) = symbol {
            return self.constructor();
        }
        self.cursor.bump();
        let is_call = self.cursor.at(Punct::LeftParen);
        match symbol {
            Some(Symbol::Variable(id))
                if !is_call || matches!(self.types()[self.tree.variables[id].ty], Type::Subroutine(_)) =>
            {
                Ok(self.variable(id, span))
            }
            Some(Symbol::Member(id, member)) if !is_call => {
                let block = self.variable(id, span);
                Ok(self.member(block, member, span))
            }
            Some(Symbol::Variable(_) | Symbol::Member(..)) if self.reaches(120, 100) => {
                self.fail(span, format!("`{}` is a variable here, not a function", &self.names[name]))
            }
            _ if is_call => self.call(name, span),
            Some(_) => self.fail(span, format!("`{}` is not a variable", &self.names[name])),
            None => Err(self.undeclared(name, span, "variable")),
        }
    }

    /// `(a, b, …)`.
    pub(super) fn arguments(&mut self) -> Result<Arguments> {
        self.expect(Punct::LeftParen)?;
        let mut arguments = Arguments::new();
        if self.cursor.peek().kind == Kind::Type(TypeId::VOID) && self.cursor.ahead(1).is(Punct::RightParen) {
            self.cursor.bump();
        }
        while !self.cursor.eat(Punct::RightParen) {
            if !arguments.is_empty() && !self.cursor.eat(Punct::Comma) {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.assignment()?);
        }
        Ok(arguments)
    }

    fn number(&mut self, text: Name) -> Result<ExprId> {
        let span = self.cursor.bump().span;
        let Some(Number { scalar, bits, has_suffix }) = number::parse(&self.names[text]) else {
            return self.fail(span, format!("`{}` is not a number that GLSL can read", &self.names[text]));
        };
        if has_suffix {
            let gate = match scalar {
                // Desktop drivers take `1.0f` in every version.
                Scalar::F32 if self.directives.has_version => since(110, 300),
                _ => features::scalar(scalar),
            };
            self.require(gate, span, "a number with this suffix");
        }
        let kept = truncate(bits, scalar.bits());
        if kept != bits {
            let message = format!("this number does not fit in {} bits", scalar.bits());
            if self.reaches(130, 300) {
                self.report.error(span, message);
            } else {
                self.report.warning(span, message);
            }
        }
        Ok(self.literal(kept, TypeId::vector(scalar, 1), span))
    }
}
