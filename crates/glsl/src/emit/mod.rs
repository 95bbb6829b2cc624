//! Turns the checked tree into IR: one function, with every call inlined.
//!
//! The same code evaluates constant expressions for the checker, since the IR builder folds whatever has constant
//! operands. So an operator or built-in means the same in an array's size as it does when the shader runs.

mod arithmetic;
mod call;
mod expression;
mod place;
mod select;
mod statement;

use front::clear::clear_shared;
use rustc_hash::FxHashMap;

use self::place::Operand;
use self::statement::Frame;
use super::builtins::workgroup_barrier;
use super::limits;
use super::names::Names;
use super::report::{Report, Result};
use super::tree::{ExprId, Facts, FunctionId, Tree, VariableId};
pub use front::rvalue::Rvalue;
use ir::{Arena, Builder, Function, Mode, Origin, Shader, SideTable, TypeId, VarId};
use source::Span;

/// Fills `shader` with the interface variables and with `main`.
pub fn shader(tree: &Tree, main: FunctionId, shader: &mut Shader, names: &Names, report: &mut Report) -> Result<()> {
    (shader.function, shader.variables) = Default::default();
    // Inlining makes more, and they all stay in the arena until it is swept.
    shader.function.insts.reserve(4 * tree.exprs.len());
    shader.function.origins.reserve(2 * tree.exprs.len());
    shader.variables.reserve(tree.variables.len());
    let mut emitter = Emitter::new(tree, shader, names, report);
    for (id, variable) in tree.variables.iter() {
        let is_interface = !matches!(variable.mode, Mode::Temp | Mode::Constant);
        if is_interface && variable.merged_into.is_none() && !variable.facts.contains(Facts::VERTEX_ARRAY) {
            emitter.allocate(id);
        }
    }
    emitter.clear_shared();
    emitter.prologue()?;
    emitter.inline(main, None)?;
    drop(emitter);
    // GLSL 4.60 section 4.9.
    let is_precise = |decorations: &ir::Decorations| decorations.precise;
    if shader.declares(is_precise) {
        ir::flag_sources(shader, is_precise, ir::Dependence::Data, ir::Flags::EXACT);
    }
    Ok(())
}

/// The scalars of a constant expression. `scratch` gives the types, and its instructions and variables are spoiled.
pub fn evaluate(
    tree: &Tree,
    expr: ExprId,
    scratch: &mut Shader,
    names: &Names,
    report: &mut Report,
) -> Result<Vec<u64>> {
    if scratch.function.insts.len() > limits::VALUE_SCALARS as usize || !scratch.variables.is_empty() {
        scratch.function = Function::default();
        scratch.variables = Arena::default();
    }
    let mut emitter = Emitter::new(tree, scratch, names, report);
    emitter.b.undefined_is_zero = true;
    let value = emitter.value(expr)?;
    let scalars = value.scalars(emitter.b.function());
    scalars.ok_or_else(|| emitter.report.error(tree.exprs[expr].span, "this constant expression has no value"))
}

struct Emitter<'a> {
    b: Builder<'a>,
    tree: &'a Tree,
    names: &'a Names,
    report: &'a mut Report,
    /// What each variable stands for now. There is no recursion, so a variable has one meaning at a time.
    bindings: SideTable<VariableId, Option<Binding>>,
    /// The constant tables so far, by type and contents.
    tables: FxHashMap<(TypeId, Vec<u64>), VarId>,
    /// The function being inlined.
    frame: Frame<'a>,
    nesting: usize,
    /// Statements and expressions visited. Inlining can multiply them without making any instruction.
    steps: usize,
}

#[derive(Clone)]
enum Binding {
    Variable(VarId),
    /// A variable that never changes needs no storage of its own.
    Alias(Operand),
}

impl<'a> Emitter<'a> {
    fn new(tree: &'a Tree, shader: &'a mut Shader, names: &'a Names, report: &'a mut Report) -> Self {
        let (bindings, tables, frame) = Default::default();
        Self { b: Builder::new(shader), tree, names, report, bindings, tables, frame, nesting: 0, steps: 0 }
    }

    fn clear_shared(&mut self) {
        let mut is_needed = false;
        for (id, variable) in self.tree.variables.iter().filter(|(_, variable)| variable.facts.contains(Facts::CLEARED))
        {
            let Some(Binding::Variable(var)) = self.bindings[variable.merged_into.unwrap_or(id)] else { continue };
            self.at(variable.span);
            let deref = self.b.deref_var(var);
            clear_shared(&mut self.b, deref);
            is_needed = true;
        }
        if is_needed {
            workgroup_barrier(&mut self.b);
        }
    }

    /// Makes `span` the place that new instructions come from.
    fn at(&mut self, span: Span) {
        self.b.at(Origin { span, caller: self.frame.caller });
    }

    fn span(&self) -> Span {
        self.b.function().origins[self.b.origin].span
    }

    /// Runs `recurse` one level deeper, within the limits.
    #[inline]
    fn nested<T>(&mut self, span: Span, recurse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.steps += 1;
        if self.nesting == limits::INLINED_NESTING
            || self.steps.max(self.b.function().insts.len()) > limits::INSTRUCTIONS
        {
            return Err(self.report_limit(span));
        }
        self.nesting += 1;
        let result = recurse(self);
        self.nesting -= 1;
        result
    }

    #[cold]
    fn report_limit(&mut self, span: Span) -> super::report::Reported {
        let passed = match self.nesting {
            limits::INLINED_NESTING => format!("nests deeper than the limit of {} levels", limits::INLINED_NESTING),
            _ => format!("grows past the limit of {} instructions", limits::INSTRUCTIONS),
        };
        self.report.error(span, format!("with every call inlined, the shader {passed}"))
    }

    /// Whether a declaration changes how its value is computed or used, and so needs a variable even if it never changes.
    fn qualifies_arithmetic(&self, decorations: &ir::Decorations) -> bool {
        decorations.precise || (decorations.precision.is_some() && self.tree.has_relaxed_precision)
    }

    /// Gives a variable fresh storage.
    fn allocate(&mut self, id: VariableId) -> VarId {
        let variable = &self.tree.variables[id];
        let var = self.b.shader.variables.push(ir::Variable {
            name: self.names[variable.name].into(),
            ty: variable.ty,
            mode: variable.mode,
            decorations: variable.decorations.clone(),
            initializer: variable.value.clone(),
            span: variable.span,
        });
        self.bindings[id] = Some(Binding::Variable(var));
        var
    }

    fn temporary(&mut self, name: &str, ty: TypeId) -> VarId {
        let span = self.span();
        self.b.shader.variables.push(ir::Variable { span, ..ir::Variable::new(name, ty, Mode::Temp) })
    }
}
