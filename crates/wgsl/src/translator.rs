//! The state of a translation, its limits, and the inlining of calls.

use front::rvalue::Rvalue;
use ir::*;
use naga::front::Typifier;
use naga::{Handle, Module};
use rustc_hash::FxHashMap;
use source::Diagnostic;
use source::Span;

use super::Unit;
use super::restate::{ELECT, source_name};
use super::statement::{Open, returns_early};

/// Blocks and calls inside one another, with every call inlined.
const NESTING: usize = 400;
/// Of branches and loops. The rest is kept for those that lowering adds.
const DEPTH: usize = MAX_NESTING - 32;
const INSTRUCTIONS: usize = 2 << 20;

pub type Result<T> = std::result::Result<T, Diagnostic>;
pub type Expr = Handle<naga::Expression>;

/// `overrides` has the bits of those that the caller gives a value.
pub fn translate(
    shader: &mut Shader,
    unit: &Unit,
    entry_point: usize,
    overrides: FxHashMap<Handle<naga::Override>, u64>,
) -> Result<()> {
    let entry = &unit.module.entry_points[entry_point];
    let mut translator = Translator {
        b: Builder::new(shader),
        unit,
        module: &unit.module,
        overrides,
        types: Default::default(),
        members: Default::default(),
        globals: Default::default(),
        tables: Default::default(),
        frame: Frame::new(&entry.function.expressions, &unit.typing.entry_points[entry_point], None),
        nesting: 0,
        steps: 0,
    };
    translator.entry_point(entry)
}

pub struct Translator<'a> {
    pub b: Builder<'a>,
    pub unit: &'a Unit,
    pub module: &'a Module,
    /// The bits of those that are known so far.
    pub overrides: FxHashMap<Handle<naga::Override>, u64>,
    /// With how many members each has, at any depth.
    pub types: FxHashMap<Handle<naga::Type>, (TypeId, u32)>,
    /// Which fields of a struct the source's members are. The others are padding.
    pub members: FxHashMap<TypeId, Vec<u32>>,
    /// With whether a block was put around it.
    pub globals: FxHashMap<Handle<naga::GlobalVariable>, (VarId, bool)>,
    /// The constant tables so far, by type and contents.
    pub tables: FxHashMap<(TypeId, Vec<u64>), VarId>,
    pub frame: Frame<'a>,
    nesting: usize,
    /// Inlining can multiply statements without making any instruction.
    steps: usize,
}

/// The function being inlined, or module scope.
pub struct Frame<'a> {
    pub expressions: &'a naga::Arena<naga::Expression>,
    pub types: &'a Typifier,
    pub arguments: Vec<Rvalue>,
    pub locals: Vec<VarId>,
    /// The expressions computed so far.
    pub values: FxHashMap<Expr, Rvalue>,
    pub result: Option<VarId>,
    /// Set once the function has returned, if it can do that before its end.
    pub returned: Option<VarId>,
    /// The IR loops that are open in this function.
    pub open: Vec<Open<'a>>,
    caller: Option<OriginId>,
}

impl<'a> Frame<'a> {
    fn new(expressions: &'a naga::Arena<naga::Expression>, types: &'a Typifier, caller: Option<OriginId>) -> Self {
        Self {
            expressions,
            types,
            arguments: Vec::new(),
            locals: Vec::new(),
            values: FxHashMap::default(),
            result: None,
            returned: None,
            open: Vec::new(),
            caller,
        }
    }
}

impl<'a> Translator<'a> {
    pub fn at(&mut self, span: naga::Span) {
        if let Some(span) = self.unit.text.locate(span) {
            self.b.at(Origin { span, caller: self.frame.caller });
        }
    }

    pub fn span(&self) -> Span {
        self.b.function().origins[self.b.origin].span
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Diagnostic::error(self.b.function().span(self.b.origin), message))
    }

    pub fn unsupported<T>(&self, what: &str) -> Result<T> {
        self.error(format!("{what} is not supported"))
    }

    /// Runs `recurse` one level deeper, within the limits.
    pub fn nested<T>(&mut self, recurse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.steps += 1;
        let passed = if self.nesting == NESTING || self.b.depth() >= DEPTH {
            format!("nests deeper than the limit of {DEPTH} levels")
        } else if self.steps.max(self.b.function().insts.len()) > INSTRUCTIONS {
            format!("grows past the limit of {INSTRUCTIONS} instructions")
        } else {
            self.nesting += 1;
            let result = recurse(self);
            self.nesting -= 1;
            return result;
        };
        self.error(format!("with every call inlined, the shader {passed}"))
    }

    pub fn call(&mut self, callee: Handle<naga::Function>, arguments: &[Expr]) -> Result<Rvalue> {
        let function = &self.module.functions[callee];
        if function.name.as_deref() == Some(ELECT) {
            return Ok(self.b.emit(Op::elect, Shape::BOOL, Imm::None, &[]).into());
        }
        let caller = self.b.origin;
        let mut frame = Frame::new(&function.expressions, &self.unit.typing.functions[callee.index()], Some(caller));
        frame.arguments = arguments.iter().map(|&argument| self.value(argument)).collect::<Result<_>>()?;
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = self.body(function)?;
        self.frame = outer;
        self.b.origin = caller;
        Ok(result)
    }

    /// An expression of module scope.
    pub fn constant(&mut self, expr: Expr) -> Result<Rvalue> {
        let module_scope = Frame::new(&self.module.global_expressions, &self.unit.typing.global, None);
        let outer = std::mem::replace(&mut self.frame, module_scope);
        let value = self.value(expr);
        self.frame = outer;
        value
    }

    /// Emits the frame's function, whose arguments are known.
    pub fn body(&mut self, function: &'a naga::Function) -> Result<Rvalue> {
        for (handle, local) in function.local_variables.iter() {
            self.at(function.local_variables.get_span(handle));
            let ty = self.ty(local.ty)?;
            let variable = self.temporary(source_name(local.name.as_deref().unwrap_or_default()), ty);
            let initial = local.init.map(|init| self.value(init)).transpose()?;
            self.initialize(variable, initial.as_ref());
            self.frame.locals.push(variable);
        }
        if let Some(result) = &function.result {
            let ty = self.ty(result.ty)?;
            self.frame.result = Some(self.temporary("result", ty));
        }
        if returns_early(&function.body, true) {
            self.frame.returned = Some(self.cleared_flag("returned"));
            self.once(Open::Function, |this| this.block(&function.body))?;
        } else {
            self.block(&function.body)?;
        }
        let result = self.frame.result.map(|result| self.b.deref_var(result));
        result.map_or(Ok(Rvalue::Void), |result| self.load(result))
    }
}
