//! Tokens, from the lexer through the preprocessor to the parser.

use ir::TypeId;
use source::Span;

use crate::keyword::Keyword;
use crate::names::{Name, Names};

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// For a token from a macro's body, the place where the macro was used.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Identifier(Name),
    /// Anything that starts like a number. The checker reads it, since `##` may yet make something else of it.
    Number(Name),
    /// With its quotes.
    String(Name),
    Punct(Punct),
    /// A character that GLSL has no use for, which is an error only if it reaches the parser.
    Stray(char),
    Newline,
    End,

    /// In the preprocessor: a macro's name met inside that macro, and so never to be expanded.
    Painted(Name),
    /// In the preprocessor: a parameter in a macro's body.
    Parameter(u32),
    /// In the preprocessor: where this macro's expansion ends.
    MacroEnd(Name),

    /// What [`crate::classify`] makes of an identifier.
    Keyword(Keyword),
    Type(TypeId),
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Punct {
    LeftParen, RightParen, LeftBracket, RightBracket, LeftBrace, RightBrace,
    Dot, Comma, Colon, Semicolon, Question, Hash, Paste, Bang, Tilde, Increment, Decrement, Assign,
    Binary(BinaryOp),
    /// A binary operator followed by `=`.
    Compound(BinaryOp),
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Mul, Div, Rem, Add, Sub, Shl, Shr, Less, Greater, LessEqual, GreaterEqual, Equal, NotEqual,
    BitAnd, BitXor, BitOr, And, Xor, Or,
}

impl BinaryOp {
    pub const fn text(self) -> &'static str {
        match self {
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "%",
            Self::Add => "+",
            Self::Sub => "-",
            Self::Shl => "<<",
            Self::Shr => ">>",
            Self::Less => "<",
            Self::Greater => ">",
            Self::LessEqual => "<=",
            Self::GreaterEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::BitAnd => "&",
            Self::BitXor => "^",
            Self::BitOr => "|",
            Self::And => "&&",
            Self::Xor => "^^",
            Self::Or => "||",
        }
    }

    /// How tightly the operator binds: GLSL 4.60 section 5.1.
    pub const fn precedence(self) -> u8 {
        match self {
            Self::Mul | Self::Div | Self::Rem => 11,
            Self::Add | Self::Sub => 10,
            Self::Shl | Self::Shr => 9,
            Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual => 8,
            Self::Equal | Self::NotEqual => 7,
            Self::BitAnd => 6,
            Self::BitXor => 5,
            Self::BitOr => 4,
            Self::And => 3,
            Self::Xor => 2,
            Self::Or => 1,
        }
    }
}

impl Punct {
    pub fn text(self) -> String {
        let text = match self {
            Self::LeftParen => "(",
            Self::RightParen => ")",
            Self::LeftBracket => "[",
            Self::RightBracket => "]",
            Self::LeftBrace => "{",
            Self::RightBrace => "}",
            Self::Dot => ".",
            Self::Comma => ",",
            Self::Colon => ":",
            Self::Semicolon => ";",
            Self::Question => "?",
            Self::Hash => "#",
            Self::Paste => "##",
            Self::Bang => "!",
            Self::Tilde => "~",
            Self::Increment => "++",
            Self::Decrement => "--",
            Self::Assign => "=",
            Self::Binary(op) => op.text(),
            Self::Compound(op) => return format!("{}=", op.text()),
        };
        text.into()
    }
}

impl Kind {
    /// How the source spells a token of the preprocessor.
    pub fn text(self, names: &Names) -> String {
        match self {
            Self::Identifier(name) | Self::Painted(name) | Self::Number(name) | Self::String(name) => {
                names[name].into()
            }
            Self::Punct(punct) => punct.text(),
            Self::Stray(character) => character.into(),
            Self::Keyword(keyword) => <&str>::from(keyword).into(),
            Self::Newline | Self::End | Self::Parameter(_) | Self::MacroEnd(_) | Self::Type(_) => String::new(),
        }
    }
}

impl Token {
    #[inline]
    pub fn is(self, punct: Punct) -> bool {
        matches!(self.kind, Kind::Punct(own) if own == punct)
    }

    pub fn ends_line(self) -> bool {
        matches!(self.kind, Kind::Newline | Kind::End)
    }
}
