//! Parses and checks a unit in one pass, since GLSL declares everything before its use.
//!
//! A method that returns `Err` has reported why, and the enclosing statement or declaration is skipped. A fault that
//! leaves the meaning clear, such as a misplaced qualifier, is reported and parsing goes on. Either way, every
//! expression in the tree is well typed.
//!
//! The parser's state is in parts, each with a file and methods of its own: [`cursor`], [`directives`], [`scope`],
//! [`precision`], [`function_table`], [`type_table`], [`function_state`] and [`interface`]. The other files are the
//! grammar and its rules:
//!
//! - declarations: [`declaration`], [`qualifier`], [`layout`], [`specifier`], [`function`], [`block`], [`varying`],
//!   [`resource`], [`payload`], [`stage_layout`] and [`builtin_variable`];
//! - the types of two extensions, wherever they stand: [`bindless`] and [`cooperative_matrix`];
//! - statements: [`statement`] and [`branch`];
//! - expressions: [`expression`], [`operator`], [`conversion`], [`access`], [`construct`], [`call`], [`builtin_call`]
//!   and [`constant`].

mod access;
mod bindless;
mod block;
mod branch;
mod builtin_call;
mod builtin_variable;
mod call;
mod constant;
mod construct;
mod conversion;
mod cooperative_matrix;
mod cursor;
mod declaration;
mod directives;
mod expression;
mod function;
mod function_state;
mod function_table;
mod interface;
mod layout;
mod operator;
mod payload;
mod precision;
mod qualifier;
mod resource;
mod scope;
mod specifier;
mod stage_layout;
mod statement;
mod type_table;
mod varying;

use std::fmt::Display;
use std::ops::Range;

use ir::{Shader, ShaderInfo, Type, TypeId, Types};
use source::Span;

use self::cursor::Cursor;
use self::directives::Directives;
use self::function_state::FunctionState;
use self::function_table::FunctionTable;
pub use self::interface::array_length;
use self::interface::{CriticalSection, Interface};
use self::precision::Precisions;
use self::scope::Scopes;
use self::type_table::TypeTable;
use crate::classify::classify;
use crate::dialect::{Api, Dialect, Gate, Refusal};
use crate::names::Names;
use crate::preprocess::Preprocessed;
use crate::report::{Report, Reported, Result};
use crate::settings::Settings;
use crate::signature::ExprFlags;
use crate::tree::{Expr, ExprId, ExprKind, Tree};
use crate::{features, limits};

/// What a unit has added to the tree of its stage.
pub struct Parsed {
    pub info: ShaderInfo,
    pub bindless: bindless::Bindless,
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
    classify(&mut unit, names, &mut shader.types, report);
    report.is_abandoned = false;
    tree.reserve_for(unit.tokens.len());
    let first_variable = tree.variables.len();
    let first_function = tree.functions.len();
    let mut parser = Parser {
        cursor: Cursor::new(&unit.tokens),
        directives: Directives::of(&unit),
        dialect: unit.dialect,
        nesting: 0,
        scopes: Scopes::new(names.count()),
        precisions: Precisions::default(),
        functions: FunctionTable::default(),
        type_table: TypeTable::new(&shader.types),
        current: FunctionState::default(),
        interface: Interface::new(&unit.dialect, first_variable),
        tree,
        shader,
        settings,
        names,
        report,
    };
    if !unit.abandoned {
        parser.precisions = Precisions::initial(&unit.dialect, &unit.tokens, &mut parser.shader.types);
        parser.translation_unit();
    }
    let bindless = parser.interface.defaults.bindless;
    let info = parser.interface.finish(&parser.dialect);
    Parsed {
        info,
        bindless,
        variables: first_variable..tree.variables.len(),
        functions: first_function..tree.functions.len(),
    }
}

struct Parser<'a> {
    // Where the parser is in the unit.
    cursor: Cursor<'a>,
    directives: Directives<'a>,
    /// With the extensions that are enabled at the cursor.
    dialect: Dialect,
    /// How many statements and expressions are open.
    nesting: usize,
    current: FunctionState,

    // What the unit has declared.
    scopes: Scopes,
    precisions: Precisions,
    functions: FunctionTable,
    type_table: TypeTable,
    interface: Interface,

    // What it has in common with the other units of its stage.
    tree: &'a mut Tree,
    shader: &'a mut Shader,
    settings: &'a Settings<'a>,
    names: &'a mut Names,
    report: &'a mut Report,
}

/// The top of the grammar.
impl Parser<'_> {
    fn translation_unit(&mut self) {
        self.follow_extensions();
        let stage = self.dialect.stage;
        let gate = features::stage(stage);
        if !self.directives.will_allow(gate, self.dialect) {
            self.require(gate, self.cursor.peek().span, format_args!("a {} shader", stage.description()));
        }
        while !self.cursor.at_end() && !self.report.is_full() {
            self.follow_extensions();
            let start = self.cursor.position();
            if self.external_declaration().is_err() {
                self.recover(start);
            }
        }
        self.check_fragment_outputs();
        if let CriticalSection::Begun(span) = self.interface.critical_section {
            self.report.error(span, "this interlock never ends");
        }
    }

    /// Takes up the `#extension` lines that stood before the current token.
    fn follow_extensions(&mut self) {
        if let Some(enabled) = self.directives.take_extensions(self.cursor.position()) {
            self.dialect.extensions = enabled;
            self.functions.forget_builtins();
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
        self.report.error(self.cursor.peek().span, message);
        self.abandon()
    }
}

/// The dialect, and errors.
impl Parser<'_> {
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
        let Refusal { reason, hint } = self.dialect.refusal(gate);
        self.report.error_with_hint(span, format!("{what} {reason}"), hint)
    }

    /// Reports a fault that parsing can go on from.
    #[inline]
    fn error_if(&mut self, is_wrong: bool, span: Span, message: &str) {
        if is_wrong {
            self.report.error(span, message);
        }
    }

    /// Reports a fault that ends the statement or declaration at hand.
    #[cold]
    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Result<T> {
        Err(self.report.error(span, message))
    }
}

/// Types and the tree.
impl Parser<'_> {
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

    fn add(&mut self, kind: ExprKind, ty: TypeId, span: Span, flags: ExprFlags) -> ExprId {
        self.tree.exprs.push(Expr { kind, ty, span, flags })
    }

    fn literal(&mut self, bits: u64, ty: TypeId, span: Span) -> ExprId {
        self.add(ExprKind::Literal(bits), ty, span, ExprFlags::all())
    }

    /// What holds of all these expressions.
    fn common_flags(&self, exprs: &[ExprId]) -> ExprFlags {
        exprs.iter().fold(ExprFlags::all(), |flags, &expr| flags & self.tree.exprs[expr].flags)
    }
}
