//! The checked program of one stage: names resolved, every expression typed, every conversion explicit.

use bitflags::bitflags;
use ir::{Arena, Decorations, Flags, Mode, StructId, SubroutineTypeId, TypeId, handle};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use source::Span;

use super::builtins::Builtin;
use super::names::Name;
use super::token::BinaryOp;

handle!(ExprId);
handle!(VariableId);
handle!(FunctionId);

#[derive(Default)]
pub struct Tree {
    /// Those of the specialisation constants.
    pub constant_ids: Vec<u32>,
    pub exprs: Arena<ExprId, Expr>,
    lists: Vec<ExprId>,
    pub variables: Arena<VariableId, Variable>,
    pub functions: Arena<FunctionId, Function>,
    /// The initialisers of global variables, which run before `main`.
    pub prologue: Vec<Stmt>,

    /// [`Variable::used_length`], for the members of blocks.
    pub member_lengths: FxHashMap<(StructId, u32), u32>,
    /// The functions that subroutine uniforms choose from, as [`ir::Shader::subroutines`] lists them.
    pub subroutines: Vec<FunctionId>,
    /// `nonuniformEXT` appears somewhere, so any index into an array of resources may be meant by it.
    pub has_non_uniform: bool,
    /// Some float or sampler is `mediump` or `lowp`.
    pub has_relaxed_precision: bool,
}

impl Tree {
    pub fn add_list(&mut self, items: &[ExprId]) -> List {
        self.lists.extend_from_slice(items);
        List { start: (self.lists.len() - items.len()) as u32, length: items.len() as u32 }
    }

    pub fn list(&self, list: List) -> &[ExprId] {
        &self.lists[list.start as usize..][..list.length as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct List {
    start: u32,
    length: u32,
}

#[derive(Clone, Copy)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub span: Span,
    pub traits: Traits,
}

bitflags! {
    /// What holds of an expression if it holds of the operation and of all its operands.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// A constant expression: GLSL 4.60 section 4.3.3.
        const CONSTANT = 1;
        /// It changes nothing.
        const PURE = 2;
        /// Cheap and safe enough to evaluate even where `&&`, `||` or `?:` would skip it.
        const EAGER = 4;
        /// No specialisation constant has a part in its value.
        const FIXED = 8;
    }
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    /// The bits of a scalar.
    Literal(u64),
    Variable(VariableId),
    Member(ExprId, u32),
    Index(ExprId, ExprId),
    Swizzle(ExprId, Swizzle),
    /// The length of an array that is not sized yet, or not until the shader runs.
    Length(ExprId),
    /// A constructor, an initialiser list or an implicit conversion.
    Construct(List),
    Negate(ExprId),
    /// `!` or `~`.
    Not(ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Assign(Option<BinaryOp>, ExprId, ExprId),
    /// `x++` or `x--`, as the compound assignment that it performs after giving the old value.
    Postfix(BinaryOp, ExprId, ExprId),
    Select(ExprId, ExprId, ExprId),
    Sequence(List),
    Call(FunctionId, List),
    /// A call through a subroutine uniform; the function is the subroutine type's prototype.
    Dispatch(ExprId, FunctionId, List),
    Builtin(Builtin, List),
    /// `debugPrintfEXT`, with the number of its format string.
    Print(u32, List),
}

#[derive(Clone, Copy, Debug)]
pub struct Swizzle {
    picks: [u8; 4],
    length: u8,
}

impl Swizzle {
    pub fn picks(&self) -> &[u8] {
        &self.picks[..self.length.into()]
    }
}

impl FromIterator<u8> for Swizzle {
    fn from_iter<I: IntoIterator<Item = u8>>(picks: I) -> Self {
        let mut swizzle = Self { picks: [0; 4], length: 0 };
        for pick in picks {
            swizzle.picks[usize::from(swizzle.length)] = pick;
            swizzle.length += 1;
        }
        swizzle
    }
}

#[derive(Clone, Default)]
pub struct Variable {
    /// Empty for a block without an instance name.
    pub name: Name,
    /// An array's length is zero until a redeclaration, a layout or the end of the stage settles it.
    pub ty: TypeId,
    /// [`Mode::Constant`] for a constant expression, which [`Self::value`] then holds.
    pub mode: Mode,
    pub decorations: Decorations,
    /// The scalars of a constant or of a uniform's initialiser.
    pub value: Vec<u64>,
    pub span: Span,
    pub facts: Facts,
    /// One more than the largest constant index used while the array had no length.
    pub used_length: u32,
    /// The variable of an earlier unit that this one is.
    pub merged_into: Option<VariableId>,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Facts: u16 {
        const GLOBAL = 1;
        /// Declared `const`.
        const READ_ONLY = 1 << 1;
        const USED = 1 << 2;
        /// Assigned to, other than by its initialiser.
        const WRITTEN = 1 << 3;
        const BUILT_IN = 1 << 4;
        /// A built-in that the source declares again.
        const REDECLARED = 1 << 5;
        /// `gl_in` or `gl_out`, whose members are variables of their own.
        const VERTEX_ARRAY = 1 << 6;
        /// A member of `gl_PerVertex`.
        const VERTEX_MEMBER = 1 << 7;
        /// One that a redeclaration of that block lists.
        const IN_REDECLARED_BLOCK = 1 << 8;
        /// An array of resources whose length the application chooses.
        const RUNTIME_SIZED = 1 << 9;
        /// A specialisation constant, or a constant computed from one.
        const SPECIALIZED = 1 << 10;
        /// A `shared` variable with an empty initialiser.
        const CLEARED = 1 << 11;
    }
}

/// How an argument reaches a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    In,
    Out,
    InOut,
    /// For built-ins: the argument must be a constant expression.
    Constant,
    /// For built-ins: the argument is a place in a buffer or in shared memory.
    Memory,
    /// For built-ins: the argument is a fragment input.
    Interpolant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub ty: TypeId,
    pub passing: Passing,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    pub result: TypeId,
    pub parameters: SmallVec<[Parameter; 4]>,
}

impl Signature {
    /// Whether the two are one overload, which the parameters' types alone decide.
    pub fn takes_same_types(&self, other: &Self) -> bool {
        self.parameters.iter().map(|parameter| parameter.ty).eq(other.parameters.iter().map(|parameter| parameter.ty))
    }
}

#[derive(Default)]
pub struct Function {
    pub name: Name,
    pub signature: Signature,
    pub parameters: Vec<VariableId>,
    /// What qualifies the result.
    pub decorations: Decorations,
    pub span: Span,
    pub body: Option<Body>,
    /// For a prototype: the function of another unit that has the body.
    pub defined_by: Option<FunctionId>,
    /// The functions that the body may call, and where.
    pub calls: Vec<(FunctionId, Span)>,
    /// For the prototype of a subroutine type: that type.
    pub subroutine_type: Option<SubroutineTypeId>,
}

pub struct Body {
    pub statements: Vec<Stmt>,
    pub returns: Returns,
}

/// How a function's `return` statements are turned into structured control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    /// There is at most one, the last statement.
    AtEnd,
    /// Nothing follows any of them.
    InTails,
    /// What follows one is guarded by a flag.
    Flagged,
    /// There are too many for guards to nest, so they break from a loop that runs once.
    FromLoop,
}

/// Blocks do not appear: once names are resolved, their statements can join those around them.
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
    pub exits: Exits,
}

bitflags! {
    /// The ways in which control can leave a statement.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Exits: u8 {
        const NEXT = 1;
        const BREAK = 2;
        const CONTINUE = 4;
        const RETURN = 8;
    }
}

pub enum StmtKind {
    Expr(ExprId),
    Declare(VariableId, Option<ExprId>),
    If { condition: ExprId, branches: [Vec<Stmt>; 2], hints: Flags },
    Loop(Box<Loop>),
    Switch(ExprId, Vec<Case>),
    Break,
    Continue,
    Return(Option<ExprId>),
    Discard,
    Demote,
}

/// `for` and `while` test at the top, `do` at the end of `step`.
pub struct Loop {
    /// Runs first in each iteration.
    pub test: Vec<Stmt>,
    pub body: Vec<Stmt>,
    /// Runs after the body and at each `continue`.
    pub step: Vec<Stmt>,
    pub hints: Flags,
}

/// A run of labels and the statements after them.
#[derive(Default)]
pub struct Case {
    pub labels: Vec<u64>,
    pub is_default: bool,
    /// Without a closing `break`.
    pub body: Vec<Stmt>,
    /// It had no closing `break`, so its end runs into the next case.
    pub falls_through: bool,
}
