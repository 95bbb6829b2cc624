//! Parses and checks a unit in one pass, since GLSL declares everything before its use.
//!
//! A method that returns `Err` has reported why, and the enclosing statement or declaration is skipped. A fault that
//! leaves the meaning clear, such as a misplaced qualifier, is reported and parsing goes on. Either way, every
//! expression in the tree is well typed.

mod access;
mod block;
mod branch;
mod builtin_call;
mod builtin_variable;
mod call;
mod construct;
mod conversion;
mod cursor;
mod declaration;
mod expression;
mod function;
mod layout;
mod operator;
mod precision;
mod qualifier;
mod resource;
mod scope;
mod specifier;
mod stage_layout;
mod statement;
mod varying;

use std::fmt::Display;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::scope::Scopes;
use self::stage_layout::Defaults;
pub use self::stage_layout::vertex_count;
use self::statement::Context;
use super::builtins::Overload;
use super::dialect::{Api, Dialect, Gate};
use super::extensions::{Extension, Extensions};
use super::names::{Name, Names};
use super::preprocess::Preprocessed;
use super::report::{Report, Reported, Result};
use super::token::{Kind, Token};
use super::tree::{Expr, ExprId, ExprKind, FunctionId, Traits, Tree, VariableId};
use super::{Settings, emit, features, keywords, limits};
use ir::{Mode, Shader, ShaderInfo, SideTable, StructId, Type, TypeId, Types, sign_extend};
use source::Span;

/// What a unit has added to the tree of its stage.
pub struct Parsed {
    pub info: ShaderInfo,
    pub variables: Range<usize>,
    pub functions: Range<usize>,
}

/// `shader` holds the types, strings and subroutines that the units of a stage have in common.
pub fn unit(
    mut unit: Preprocessed,
    tree: &mut Tree,
    shader: &mut Shader,
    settings: &Settings,
    names: &mut Names,
    report: &mut Report,
) -> Parsed {
    keywords::classify(&mut unit, names, &mut shader.types, report);
    report.is_abandoned = false;
    let dialect = unit.dialect;
    let first_variable = tree.variables.len();
    let first_function = tree.functions.len();
    let info = ShaderInfo {
        version: Some(dialect.version.number.into()),
        es: dialect.version.es,
        compatibility: dialect.is_compatibility(),
        vulkan: dialect.api == Api::Vulkan,
        ..ShaderInfo::default()
    };
    let mut parser = Parser {
        tokens: &unit.tokens,
        position: 0,
        extension_changes: &unit.extension_changes,
        global_pragmas: &unit.global_pragmas,
        dialect,
        has_version: unit.has_version,
        all_invariant: unit.all_invariant,
        has_precisions: false,
        nesting: 0,
        scopes: Scopes::default(),
        functions: FxHashMap::default(),
        signatures: FxHashMap::default(),
        members: FxHashMap::default(),
        builtin_overloads: FxHashMap::default(),
        doubtful: SideTable::default(),
        blocks: Vec::new(),
        specialized_lengths: Vec::new(),
        defaults: Defaults::default(),
        context: Context::default(),
        first_variable,
        first_struct: shader.types.structs.len(),
        info,
        tree,
        shader,
        settings,
        names,
        report,
    };
    if !unit.abandoned {
        parser.translation_unit();
    }
    let draw_buffers = parser.dialect.extensions.contains(Extension::EXT_draw_buffers);
    let info = ShaderInfo { compatibility: parser.dialect.is_compatibility(), draw_buffers, ..parser.info };
    Parsed { info, variables: first_variable..tree.variables.len(), functions: first_function..tree.functions.len() }
}

struct Parser<'a> {
    tokens: &'a [Token],
    position: usize,
    /// Those still to come.
    extension_changes: &'a [(usize, Extensions)],
    global_pragmas: &'a [(usize, Span)],
    dialect: Dialect,
    has_version: bool,
    all_invariant: bool,
    /// Precision qualifiers have a meaning: in GLSL ES, and in Vulkan GLSL that has any but `highp`.
    has_precisions: bool,
    nesting: usize,

    scopes: Scopes,
    functions: FxHashMap<Name, SmallVec<[FunctionId; 2]>>,
    /// The same functions, by name and the types of their parameters.
    signatures: FxHashMap<(Name, SmallVec<[TypeId; 8]>), FunctionId>,
    /// The positions of the members, in each struct that has been selected from.
    members: FxHashMap<(StructId, Name), u32>,
    /// By name and, for a function of images, by the image's type.
    builtin_overloads: FxHashMap<(Name, TypeId), Rc<[Overload]>>,
    /// Names that skipped text may have declared, or that have been reported already.
    doubtful: SideTable<Name, bool>,
    /// The names of the blocks so far, `gl_PerVertex` included, with their interfaces.
    blocks: Vec<(Name, Mode)>,
    /// The array sizes that specialisation constants have given.
    specialized_lengths: Vec<u32>,
    defaults: Defaults,
    context: Context,
    /// Where this unit's entries start, after those of the stage's earlier units.
    first_variable: usize,
    first_struct: usize,
    info: ShaderInfo,

    tree: &'a mut Tree,
    shader: &'a mut Shader,
    settings: &'a Settings<'a>,
    names: &'a mut Names,
    report: &'a mut Report,
}

impl Parser<'_> {
    fn translation_unit(&mut self) {
        self.follow_extensions();
        let stage = self.dialect.stage;
        let span = self.peek().span;
        let gate = features::stage(stage);
        let has_stage = |&(_, extensions): &(usize, Extensions)| Dialect { extensions, ..self.dialect }.allows(gate);
        if !self.extension_changes.iter().any(has_stage) {
            self.require(gate, span, format_args!("a {} shader", stage.description()));
        }
        self.set_default_precisions();
        while self.peek().kind != Kind::End && !self.report.is_full() {
            self.follow_extensions();
            let start = self.position;
            if self.external_declaration().is_err() {
                self.recover(start);
            }
        }
        self.check_fragment_outputs();
    }

    /// Takes up the `#extension` lines that stood before the current token.
    fn follow_extensions(&mut self) {
        while let [(from, extensions), rest @ ..] = self.extension_changes
            && *from <= self.position
        {
            self.dialect.extensions = *extensions;
            self.extension_changes = rest;
            self.builtin_overloads.clear();
        }
    }

    /// Runs `recurse` one level deeper.
    #[inline]
    fn nested<T>(&mut self, recurse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == limits::SYNTAX_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let result = recurse(self);
        self.nesting -= 1;
        result
    }

    #[cold]
    fn too_deep(&mut self) -> Reported {
        let message = format!("this is nested deeper than the limit of {} levels", limits::SYNTAX_NESTING);
        self.report.error(self.peek().span, message);
        self.abandon()
    }

    fn allows(&self, gate: Gate) -> bool {
        self.dialect.allows(gate)
    }

    fn reaches(&self, desktop: u16, es: u16) -> bool {
        self.dialect.version.reaches(desktop, es)
    }

    fn is_es(&self) -> bool {
        self.dialect.version.es
    }

    fn is_vulkan(&self) -> bool {
        self.dialect.api == Api::Vulkan
    }

    /// Reports `what` unless the dialect has it.
    #[inline]
    fn require(&mut self, gate: Gate, span: Span, what: impl Display) {
        if !self.allows(gate) {
            self.refuse(gate, span, &what);
        }
    }

    #[cold]
    fn refuse(&mut self, gate: Gate, span: Span, what: &dyn Display) -> Reported {
        let (refusal, hint) = self.dialect.refusal(gate);
        self.report.error_with_hint(span, format!("{what} {refusal}"), hint)
    }

    /// Reports a fault that parsing can go on from.
    #[inline]
    fn forbid(&mut self, is_wrong: bool, span: Span, message: &str) {
        if is_wrong {
            self.report.error(span, message);
        }
    }

    #[cold]
    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Result<T> {
        Err(self.report.error(span, message))
    }

    fn types(&self) -> &Types {
        &self.shader.types
    }

    fn type_name(&self, ty: TypeId) -> String {
        self.types().name(ty)
    }

    fn expr(&self, id: ExprId) -> Expr {
        self.tree.exprs[id]
    }

    fn type_of(&self, id: ExprId) -> Type {
        self.types()[self.tree.exprs[id].ty]
    }

    fn add(&mut self, kind: ExprKind, ty: TypeId, span: Span, traits: Traits) -> ExprId {
        self.tree.exprs.push(Expr { kind, ty, span, traits })
    }

    fn literal(&mut self, bits: u64, ty: TypeId, span: Span) -> ExprId {
        self.add(ExprKind::Literal(bits), ty, span, Traits::all())
    }

    /// What holds of all these expressions.
    fn common_traits(&self, exprs: &[ExprId]) -> Traits {
        exprs.iter().fold(Traits::all(), |traits, &expr| traits & self.tree.exprs[expr].traits)
    }

    fn is_constant(&self, id: ExprId) -> bool {
        self.tree.exprs[id].traits.contains(Traits::CONSTANT)
    }

    fn is_fixed(&self, id: ExprId) -> bool {
        self.tree.exprs[id].traits.contains(Traits::FIXED)
    }

    /// The scalars of `what`, which must be a constant expression.
    fn evaluate(&mut self, id: ExprId, what: &str) -> Result<Vec<u64>> {
        match self.expr(id).kind {
            _ if !self.is_constant(id) => Err(self.refuse_as_constant(id, what)),
            ExprKind::Literal(bits) => Ok(vec![bits]),
            ExprKind::Variable(variable) => Ok(self.tree.variables[variable].value.clone()),
            _ => emit::evaluate(self.tree, id, self.shader, self.names, self.report),
        }
    }

    #[cold]
    fn refuse_as_constant(&mut self, id: ExprId, what: &str) -> Reported {
        let span = self.expr(id).span;
        // The parts of an expression are the last that were added.
        let mut parts = self.tree.exprs.values().rev().take_while(|part| part.span.start >= span.start);
        let calls_builtin = parts.any(|part| matches!(part.kind, ExprKind::Builtin(..)));
        let hint = (calls_builtin && !self.reaches(120, 100))
            .then(|| "a built-in function in a constant needs `#version 120`".into());
        self.report.error_with_hint(span, format!("{what} must be a constant expression"), hint)
    }

    /// The value of `what`, which must be a constant integer.
    fn integer(&mut self, id: ExprId, what: &str) -> Result<i64> {
        let Expr { ty, span, kind, .. } = self.expr(id);
        let scalar = match self.types()[ty] {
            Type::Vector(scalar, 1) if scalar.is_integer() => scalar,
            _ => return self.fail(span, format!("{what} must be an integer, not `{}`", self.type_name(ty))),
        };
        let bits = if let ExprKind::Literal(bits) = kind { bits } else { self.evaluate(id, what)?[0] };
        Ok(if scalar.is_signed() { sign_extend(bits, scalar.bits()) } else { bits.min(i64::MAX as u64) as i64 })
    }

    /// The variables that this unit has declared or mentioned so far.
    fn own_variables(&self) -> impl Iterator<Item = VariableId> + use<> {
        self.tree.variables.handles().skip(self.first_variable)
    }
}
