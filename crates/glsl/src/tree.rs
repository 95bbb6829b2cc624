//! The checked program of one stage: names resolved, every expression typed, every conversion explicit.

use bitflags::bitflags;
use front::inline::{Exits, Returns};
use ir::{Arena, Decorations, Flags, Mode, StructId, SubroutineTypeId, TypeId, handle};
use rustc_hash::FxHashMap;
use source::Span;

use crate::builtins::Builtin;
use crate::names::Name;
use crate::settings::SpecConstant;
use crate::signature::{ExprFlags, Signature};
use crate::token::BinaryOp;

handle!(ExprId);
handle!(VariableId);
handle!(FunctionId);

#[derive(Default)]
pub struct Tree {
    pub spec_constants: Vec<SpecConstant>,
    pub exprs: Arena<ExprId, Expr>,
    /// The items of every [`List`].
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
    /// Makes room for what so many tokens seldom outgrow.
    pub fn reserve_for(&mut self, tokens: usize) {
        self.exprs.reserve(tokens / 2);
        self.lists.reserve(tokens / 6);
        self.variables.reserve(tokens / 16);
        self.functions.reserve(tokens / 64);
    }

    pub fn add_list(&mut self, items: &[ExprId]) -> List {
        let list = List { start: self.lists.len() as u32, length: items.len() as u32 };
        self.lists.extend_from_slice(items);
        list
    }

    /// The function that has the body for `id`, which may be a prototype of another unit.
    pub fn definition(&self, id: FunctionId) -> FunctionId {
        self.functions[id].defined_by.unwrap_or(id)
    }

    /// The variable that stands for `id` once the units are merged.
    pub fn resolve(&self, id: VariableId) -> VariableId {
        self.variables[id].merged_into.unwrap_or(id)
    }

    pub fn list(&self, list: List) -> &[ExprId] {
        &self.lists[list.start as usize..][..list.length as usize]
    }
}

/// A run of expressions, such as the arguments of a call.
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
    pub flags: ExprFlags,
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    /// The bits of a scalar.
    Literal(u64),
    Variable(VariableId),
    /// A struct or block, and the position of the member.
    Member(ExprId, u32),
    /// An array, matrix or vector, and the index.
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
    /// The operator of a compound assignment, the target and the source.
    Assign(Option<BinaryOp>, ExprId, ExprId),
    /// `x++` or `x--`, as the compound assignment that it performs after giving the old value.
    Postfix(BinaryOp, ExprId, ExprId),
    /// `condition ? then : otherwise`.
    Select(ExprId, ExprId, ExprId),
    /// The comma operator.
    Sequence(List),
    Call(FunctionId, List),
    /// A call through a subroutine uniform; the function is the subroutine type's prototype.
    Dispatch(ExprId, FunctionId, List),
    Builtin(Builtin, List),
    /// `debugPrintfEXT`, with the number of its format string.
    Print(u32, List),
    /// `coopMatLoad`, `coopMatStore` or `coopMatMulAdd`, by its op. The constant last argument is in the flag: whether
    /// memory holds columns, or whether the sum saturates.
    MatrixCall(ir::Op, bool, List),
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

    pub fn repeats_component(&self) -> bool {
        let picks = self.picks();
        (1..picks.len()).any(|position| picks[..position].contains(&picks[position]))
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
    /// Of an output block, as in [`ir::Variable`].
    pub member_spans: Vec<Span>,
    pub flags: VarFlags,
    /// One more than the largest constant index used while the array had no length.
    pub used_length: u32,
    /// The variable of an earlier unit that this one is.
    pub merged_into: Option<VariableId>,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct VarFlags: u16 {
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
    /// The calls in the body.
    pub calls: Vec<Call>,
    /// For the prototype of a subroutine type: that type.
    pub subroutine_type: Option<SubroutineTypeId>,
}

#[derive(Clone, Copy)]
pub struct Call {
    pub callee: FunctionId,
    pub span: Span,
}

pub struct Body {
    pub statements: Vec<Stmt>,
    pub returns: Returns,
}

/// Blocks do not appear: once names are resolved, their statements can join those around them.
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
    pub exits: Exits,
}

pub enum StmtKind {
    Expr(ExprId),
    Declare(VariableId, Option<ExprId>),
    If {
        condition: ExprId,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
        hints: Flags,
    },
    Loop(Box<Loop>),
    Switch(ExprId, Vec<Case>),
    Break,
    Continue,
    Return(Option<ExprId>),
    Discard,
    Demote,
    /// `ignoreIntersectionEXT` or `terminateRayEXT`, by its op.
    EndHit(ir::Op),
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
