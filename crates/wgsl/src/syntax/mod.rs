//! The syntax tree of a WGSL file. Names are not resolved, and nothing has a type.

mod behaviour;
mod lexer;
mod parser;

use std::ops::Range;

use rustc_hash::FxHashMap;
use source::Span;

pub use self::behaviour::Behaviour;
pub use self::parser::parse;

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub struct File<'a> {
    pub directives: Vec<Directive<'a>>,
    pub declarations: Vec<Declaration<'a>>,
    /// Operands come before what uses them, and those of one statement or declaration are together.
    pub expressions: Vec<Expression<'a>>,
}

pub enum Directive<'a> {
    Enable(Word<'a>),
    Requires(Word<'a>),
    Diagnostic(Attribute<'a>),
}

pub struct Attribute<'a> {
    pub name: Word<'a>,
    pub arguments: Vec<ExprId>,
    pub span: Span,
}

/// An index into [`File::expressions`].
pub type ExprId = usize;

/// A type is an expression too.
pub struct Expression<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    /// The longest path down to a leaf.
    height: u32,
}

pub enum ExprKind<'a> {
    Literal(&'a str),
    Name { name: Word<'a>, template: Vec<ExprId> },
    Call { callee: ExprId, arguments: Vec<ExprId> },
    Parentheses(ExprId),
    Unary { operator: &'static str, operand: ExprId },
    Binary { operator: &'static str, left: ExprId, right: ExprId },
    Index { base: ExprId, index: ExprId },
    Member { base: ExprId, member: Word<'a> },
}

pub struct Declaration<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub kind: DeclarationKind<'a>,
    pub span: Span,
    pub expressions: Range<ExprId>,
}

pub enum DeclarationKind<'a> {
    Variable(Variable<'a>),
    Alias { name: Word<'a>, ty: ExprId },
    Struct { name: Word<'a>, members: Vec<Field<'a>> },
    Function(Function<'a>),
    Assertion(ExprId),
}

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Keyword {
    Const,
    Override,
    Let,
    Var,
}

pub struct Variable<'a> {
    pub keyword: Keyword,
    /// The address space and the access mode.
    pub template: Vec<ExprId>,
    pub name: Word<'a>,
    pub ty: Option<ExprId>,
    pub initializer: Option<ExprId>,
}

/// A member of a struct, or a parameter.
pub struct Field<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub name: Word<'a>,
    pub ty: ExprId,
}

pub struct Function<'a> {
    pub name: Word<'a>,
    pub parameters: Vec<Field<'a>>,
    pub result_attributes: Vec<Attribute<'a>>,
    pub result: Option<ExprId>,
    pub body: Block<'a>,
}

pub struct Block<'a> {
    pub statements: Vec<Statement<'a>>,
    pub span: Span,
}

pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
    pub expressions: Range<ExprId>,
    pub behaviour: Behaviour,
}

pub enum StatementKind<'a> {
    Block(Block<'a>),
    Variable(Variable<'a>),
    /// `++` and `--` have no value.
    Assignment {
        target: ExprId,
        operator: &'static str,
        value: Option<ExprId>,
    },
    /// `_ = value`.
    Phony(ExprId),
    Call(ExprId),
    Assertion(ExprId),
    /// The first arm is the `if`, and the others are `else if`.
    If {
        arms: Vec<Arm<'a>>,
        otherwise: Option<Block<'a>>,
    },
    Switch {
        selector: ExprId,
        clauses: Vec<Clause<'a>>,
    },
    Loop {
        body: Block<'a>,
        continuing: Option<Block<'a>>,
        break_if: Option<ExprId>,
    },
    /// Also `while`.
    For(Box<For<'a>>),
    Break,
    Continue,
    Discard,
    Return(Option<ExprId>),
}

pub struct Arm<'a> {
    pub condition: ExprId,
    pub body: Block<'a>,
}

pub struct Clause<'a> {
    /// `None` is `default`.
    pub labels: Vec<Option<ExprId>>,
    pub body: Block<'a>,
}

pub struct For<'a> {
    pub initializer: Option<Statement<'a>>,
    pub condition: Option<ExprId>,
    pub update: Option<Statement<'a>>,
    pub body: Block<'a>,
}

impl<'a> Declaration<'a> {
    pub fn name(&self) -> Option<Word<'a>> {
        match self.kind {
            DeclarationKind::Variable(Variable { name, .. })
            | DeclarationKind::Alias { name, .. }
            | DeclarationKind::Struct { name, .. }
            | DeclarationKind::Function(Function { name, .. }) => Some(name),
            DeclarationKind::Assertion(_) => None,
        }
    }
}

impl<'a> File<'a> {
    /// The names that some expressions mention, whatever they stand for.
    pub fn names(&self, expressions: Range<ExprId>) -> impl Iterator<Item = (ExprId, &'a str)> {
        expressions.filter_map(|id| match self.expressions[id].kind {
            ExprKind::Name { name, .. } => Some((id, name.text)),
            _ => None,
        })
    }

    pub fn member_names(&self) -> impl Iterator<Item = &'a str> {
        let members = self.declarations.iter().flat_map(|declaration| match &declaration.kind {
            DeclarationKind::Struct { members, .. } => &members[..],
            _ => &[],
        });
        members.map(|member| member.name.text)
    }

    /// For each name, the last of these expressions that mentions it.
    pub fn last_mentions(&self, expressions: Range<ExprId>) -> FxHashMap<&'a str, ExprId> {
        self.names(expressions).map(|(id, name)| (name, id)).collect()
    }

    pub fn without_parentheses(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Parentheses(inner) = self.expressions[id].kind {
            id = inner;
        }
        id
    }

    /// The name that an expression consists of, and its template list.
    pub fn as_name(&self, id: ExprId) -> Option<(&'a str, &[ExprId])> {
        match &self.expressions[id].kind {
            ExprKind::Name { name, template } => Some((name.text, template)),
            _ => None,
        }
    }
}

/// The components that a member of a vector picks, such as `zyx` or `rg`.
pub fn swizzle(letters: &str) -> Option<Vec<usize>> {
    let picks = |alphabet: &str| letters.chars().map(|letter| alphabet.find(letter)).collect::<Option<Vec<_>>>();
    picks("xyzw").or_else(|| picks("rgba")).filter(|picks| picks.len() <= 4)
}
