//! Translates one entry point of naga's module to a shader, with every call inlined.
//!
//! It needs a module that has been validated, and leaves a shader like one from Vulkan GLSL. This file has the state
//! and calls. [`interface`] is where the walk starts; [`statement`], [`effect`], [`expression`], [`builtins`] and
//! [`image`] are the code; [`types`], [`memory`], [`overrides`] and [`bounds`] serve them.

mod bounds;
mod builtins;
mod debug;
mod effect;
mod expression;
mod image;
mod interface;
mod memory;
mod overrides;
mod statement;
mod types;

use std::collections::BTreeMap;
use std::mem;

use front::inline::{Frame, Inliner, Returns};
use front::limits::{Budget, CONTROL_DEPTH, Exceeded, NESTING};
use front::rvalue::Rvalue;
use ir::{Builder, Imm, Op, Origin, OriginId, Shader, Shape, TypeId, VarId};
use naga::front::Typifier;
use naga::{Handle, Module};
use rustc_hash::FxHashMap;
use source::{Diagnostic, Span};

use self::statement::{Continuing, returns_early};
use crate::restate::{ELECT, source_name};
use crate::unit::Unit;

const MOST_INSTRUCTIONS: usize = 2 << 20;

type Result<T> = std::result::Result<T, Diagnostic>;
type Expr = Handle<naga::Expression>;

/// Translates the entry point at an index. `overrides` are literals, by name or `@id`.
pub fn translate(
    shader: &mut Shader,
    unit: &Unit,
    entry_point: usize,
    overrides: &BTreeMap<String, String>,
) -> Result<()> {
    let entry = &unit.module.entry_points[entry_point];
    let mut translator = Translator {
        overrides: overrides::given_values(unit, overrides)?,
        b: Builder::new(shader),
        unit,
        module: &unit.module,
        types: FxHashMap::default(),
        members: FxHashMap::default(),
        globals: FxHashMap::default(),
        tables: FxHashMap::default(),
        scope: Scope::new(&entry.function.expressions, &unit.typing.entry_points[entry_point]),
        frame: Frame::default(),
        budget: Budget::new(MOST_INSTRUCTIONS),
    };
    front::debug::name_entry_point(&mut translator.b, source_name(&entry.name));
    translator.entry_point(entry)
}

struct Translator<'a> {
    b: Builder<'a>,
    unit: &'a Unit,
    module: &'a Module,
    /// The bits of the overrides that are known so far.
    overrides: FxHashMap<Handle<naga::Override>, u64>,
    types: FxHashMap<Handle<naga::Type>, KnownType>,
    /// Which fields of a struct the source's members are. The others are padding.
    members: FxHashMap<TypeId, Vec<u32>>,
    globals: FxHashMap<Handle<naga::GlobalVariable>, Global>,
    /// The constant tables so far, by type and contents.
    tables: FxHashMap<(TypeId, Vec<u64>), VarId>,
    scope: Scope<'a>,
    frame: Frame<Continuing<'a>>,
    budget: Budget,
}

#[derive(Clone, Copy)]
struct KnownType {
    ty: TypeId,
    /// At any depth, with each array counted once.
    member_count: u32,
}

#[derive(Clone, Copy)]
struct Global {
    variable: VarId,
    /// It is a buffer of something other than a struct, and so the one member of a block.
    is_wrapped: bool,
}

/// What naga's handles refer to: the function being inlined, or module scope.
struct Scope<'a> {
    expressions: &'a naga::Arena<naga::Expression>,
    types: &'a Typifier,
    /// Once its body has begun.
    function: Option<&'a naga::Function>,
    arguments: Vec<Rvalue>,
    locals: Vec<VarId>,
    /// The expressions computed so far.
    values: FxHashMap<Expr, Rvalue>,
}

impl<'a> Scope<'a> {
    fn new(expressions: &'a naga::Arena<naga::Expression>, types: &'a Typifier) -> Self {
        Self {
            expressions,
            types,
            function: None,
            arguments: Vec::new(),
            locals: Vec::new(),
            values: FxHashMap::default(),
        }
    }
}

impl<'a> Inliner<'a> for Translator<'a> {
    type Error = Diagnostic;
    type Step = Continuing<'a>;

    fn builder(&mut self) -> &mut Builder<'a> {
        &mut self.b
    }

    fn frame(&mut self) -> &mut Frame<Self::Step> {
        &mut self.frame
    }

    fn emit_step(&mut self, continuing: Self::Step) -> Result<()> {
        self.continuing(continuing)
    }

    fn load_variable(&mut self, variable: VarId) -> Result<Rvalue> {
        let deref = self.b.deref_var(variable);
        self.load(deref)
    }

    fn store_variable(&mut self, variable: VarId, value: &Rvalue) {
        self.initialize(variable, Some(value));
    }

    fn too_deep(&mut self) -> Diagnostic {
        self.diagnostic(format!(
            "with every call inlined, branches and loops nest deeper than the limit of {CONTROL_DEPTH} levels"
        ))
    }
}

impl<'a> Translator<'a> {
    /// Makes `span` the place that new instructions come from.
    fn at(&mut self, span: naga::Span) {
        if let Some(span) = self.unit.text.locate(span) {
            self.b.at(Origin { span, caller: self.frame.caller() });
        }
    }

    fn span(&self) -> Span {
        self.b.function().origins[self.b.origin].span
    }

    fn diagnostic(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.b.function().span(self.b.origin), message)
    }

    fn error<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(self.diagnostic(message))
    }

    fn unsupported<T>(&self, what: &str) -> Result<T> {
        self.error(format!("{what} is not supported"))
    }

    /// Runs `recurse` one level deeper, within the limits.
    fn nested<T>(&mut self, recurse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.b.depth() >= CONTROL_DEPTH {
            return Err(self.too_deep());
        }
        match self.budget.enter(&self.b) {
            Ok(()) => {}
            Err(Exceeded::Nesting) => {
                return self.error(format!(
                    "with every call inlined, the shader nests deeper than the limit of {NESTING} levels"
                ));
            }
            Err(Exceeded::Instructions) => {
                let passed = format!("grows past the limit of {MOST_INSTRUCTIONS} instructions");
                return self.error(format!("with every call inlined, the shader {passed}"));
            }
        }
        let result = recurse(self);
        self.budget.leave();
        result
    }

    fn in_scope<T>(&mut self, scope: Scope<'a>, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.scope, scope);
        let result = inside(self);
        self.scope = outer;
        result
    }

    fn call(&mut self, callee: Handle<naga::Function>, arguments: &[Expr]) -> Result<Rvalue> {
        let function = &self.module.functions[callee];
        if function.name.as_deref() == Some(ELECT) {
            return Ok(self.b.emit(Op::elect, Shape::BOOL, Imm::None, &[]).into());
        }
        let mut scope = Scope::new(&function.expressions, &self.unit.typing.functions[callee.index()]);
        for &argument in arguments {
            scope.arguments.push(self.value(argument)?);
        }
        front::debug::name_call(&mut self.b, source_name(function.name.as_deref().unwrap_or_default()));
        self.in_scope(scope, |this| this.inline_call(|this| this.body(function)))
    }

    /// An expression of module scope.
    fn constant(&mut self, expr: Expr) -> Result<Rvalue> {
        let module_scope = Scope::new(&self.module.global_expressions, &self.unit.typing.global);
        self.in_scope(module_scope, |this| this.value(expr))
    }

    /// Emits the scope's function, whose arguments are known.
    fn body(&mut self, function: &'a naga::Function) -> Result<Rvalue> {
        self.scope.function = Some(function);
        self.name_arguments(function);
        for (handle, local) in function.local_variables.iter() {
            self.at(function.local_variables.get_span(handle));
            let ty = self.ty(local.ty)?;
            let variable = self.local(local.name.as_deref().unwrap_or_default(), ty);
            let initial = local.init.map(|init| self.value(init)).transpose()?;
            // Naga clears a `var` here even if its declaration goes on to compute a value, which is no step of the source.
            let declaration = self.b.origin;
            if initial.is_none() && self.b.shader.keeps_values() {
                self.b.origin = OriginId::default();
            }
            self.initialize(variable, initial.as_ref());
            self.b.origin = declaration;
            self.scope.locals.push(variable);
        }
        let mut result = None;
        if let Some(declared) = &function.result {
            let ty = self.ty(declared.ty)?;
            result = Some(self.temporary("result", ty));
        }
        let returns = if returns_early(&function.body) { Returns::FromLoop } else { Returns::InTails };
        self.function_body(result, returns, |this| this.block(&function.body))
    }
}
