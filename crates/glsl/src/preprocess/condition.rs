//! The integer expressions of `#if`, `#elif` and `#line`.

use source::Span;

use super::Preprocessor;
use crate::names::Names;
use crate::number;
use crate::report::{Reported, Result};
use crate::token::{BinaryOp, Kind, Punct, Token};

/// The expanded tokens of a line, the next one last.
pub(super) struct Line {
    tokens: Vec<Token>,
    directive: Span,
}

impl Line {
    pub(super) fn peek(&self) -> Token {
        self.tokens.last().copied().unwrap_or(Token { kind: Kind::End, span: self.directive })
    }

    pub(super) fn next(&mut self) -> Token {
        let token = self.peek();
        self.tokens.pop();
        token
    }
}

impl Preprocessor<'_> {
    /// Reads the rest of the line and expands it. `defined` is answered on the way, even where a macro produces it.
    pub(super) fn expanded_line(&mut self, directive: Span) -> Result<Line> {
        let mut tokens = self.line_tokens();
        self.push_input(&tokens, directive);
        tokens.clear();
        loop {
            let token = self.expanded()?;
            match token.kind {
                Kind::End => break,
                Kind::Identifier(Names::DEFINED) => tokens.push(Token { kind: self.defined(token.span)?, ..token }),
                _ => tokens.push(token),
            }
        }
        tokens.reverse();
        Ok(Line { tokens, directive })
    }

    /// Reads the operand of the `defined` at `span`, and gives the number that replaces both.
    fn defined(&mut self, span: Span) -> Result<Kind> {
        let mut operand = self.unexpanded()?;
        let has_parentheses = operand.is(Punct::LeftParen);
        if has_parentheses {
            operand = self.unexpanded()?;
        }
        if let Kind::Identifier(name) | Kind::Painted(name) = operand.kind
            && (!has_parentheses || self.unexpanded()?.is(Punct::RightParen))
        {
            let is_defined = self.is_defined(name);
            return Ok(self.number(is_defined.into()));
        }
        Err(self.report.error(span, "`defined` needs the name of a macro, as in `defined(NAME)`"))
    }

    pub(super) fn condition(&mut self, directive: Span) -> Result<bool> {
        let mut line = self.expanded_line(directive)?;
        let value = self.integer(&mut line)?;
        self.expect_end(&line)?;
        Ok(value != 0)
    }

    pub(super) fn expect_end(&mut self, line: &Line) -> Result<()> {
        if line.tokens.is_empty() { Ok(()) } else { Err(self.unexpected(line.peek())) }
    }

    pub(super) fn integer(&mut self, line: &mut Line) -> Result<i64> {
        self.binary(line, 0, true)
    }

    fn unexpected(&mut self, token: Token) -> Reported {
        let message = match token.kind {
            Kind::End => "this directive's expression is incomplete".into(),
            kind => format!("`{}` does not belong in this directive's integer expression", kind.text(self.names)),
        };
        self.report.error(token.span, message)
    }

    /// Reads operators that bind more tightly than `precedence`. Where `live` is false, `&&` or `||` has already
    /// decided, so that a division by zero is no error.
    fn binary(&mut self, line: &mut Line, precedence: u8, live: bool) -> Result<i64> {
        let mut left = self.unary(line, live)?;
        while let Token { kind: Kind::Punct(Punct::Binary(op)), span } = line.peek()
            && op.precedence() > precedence
        {
            line.next();
            let decided = (op == BinaryOp::And && left == 0) || (op == BinaryOp::Or && left != 0);
            let right = self.binary(line, op.precedence(), live && !decided)?;
            left = match apply(op, left, right) {
                None if live => return Err(self.report.error(span, "this divides by zero")),
                result => result.unwrap_or(0),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, line: &mut Line, live: bool) -> Result<i64> {
        let token = line.next();
        let mut operand = |this: &mut Self| this.nested(token.span, |this| this.unary(line, live));
        match token.kind {
            Kind::Punct(Punct::Binary(BinaryOp::Add)) => operand(self),
            Kind::Punct(Punct::Binary(BinaryOp::Sub)) => Ok(operand(self)?.wrapping_neg()),
            Kind::Punct(Punct::Tilde) => Ok(!operand(self)?),
            Kind::Punct(Punct::Bang) => Ok((operand(self)? == 0).into()),
            Kind::Punct(Punct::LeftParen) => {
                let value = self.nested(token.span, |this| this.binary(line, 0, live))?;
                let close = line.next();
                if close.is(Punct::RightParen) { Ok(value) } else { Err(self.unexpected(close)) }
            }
            Kind::Number(text) => match number::parse(&self.names[text]) {
                Some(number) if number.scalar.is_integer() => Ok(number.bits as i64),
                _ => Err(self.unexpected(token)),
            },
            Kind::Identifier(name) | Kind::Painted(name) => {
                if live && self.output.dialect.version.es {
                    let message = format!("`{}` is not a macro, and GLSL ES does not read it as 0", &self.names[name]);
                    let hint = format!("test it with `defined({})`", &self.names[name]);
                    self.report.error_with_hint(token.span, message, Some(hint));
                }
                Ok(0)
            }
            _ => Err(self.unexpected(token)),
        }
    }
}

/// `None` for a division by zero.
fn apply(op: BinaryOp, left: i64, right: i64) -> Option<i64> {
    Some(match op {
        BinaryOp::Div | BinaryOp::Rem if right == 0 => return None,
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::Div => left.wrapping_div(right),
        BinaryOp::Rem => left.wrapping_rem(right),
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::Shl => left.wrapping_shl(right as u32),
        BinaryOp::Shr => left.wrapping_shr(right as u32),
        BinaryOp::Less => (left < right).into(),
        BinaryOp::Greater => (left > right).into(),
        BinaryOp::LessEqual => (left <= right).into(),
        BinaryOp::GreaterEqual => (left >= right).into(),
        BinaryOp::Equal => (left == right).into(),
        BinaryOp::NotEqual => (left != right).into(),
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::BitOr => left | right,
        BinaryOp::And => (left != 0 && right != 0).into(),
        BinaryOp::Xor => ((left != 0) != (right != 0)).into(),
        BinaryOp::Or => (left != 0 || right != 0).into(),
    })
}
