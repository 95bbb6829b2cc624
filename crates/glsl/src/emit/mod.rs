//! Turns the checked tree into IR: one function, with every call inlined.
//!
//! The same code evaluates constant expressions for the checker, since the IR builder folds whatever has constant
//! operands. So an operator or built-in means the same in an array's size as it does when the shader runs.

mod arithmetic;
mod call;
mod cooperative_matrix;
mod expression;
mod place;
mod select;
mod statement;

use front::clear::clear_shared;
use front::inline::{self, Frame, Inliner};
use front::limits::{Budget, CONTROL_DEPTH, Exceeded, NESTING};
use front::rvalue::Rvalue;
use ir::{Arena, Builder, Function, Mode, Origin, Shader, SideTable, TypeId, VarId};
use rustc_hash::FxHashMap;
use source::Span;

use self::place::Operand;
use self::statement::Tail;
use crate::builtins::{is_transposed, workgroup_barrier};
use crate::limits;
use crate::names::Names;
use crate::report::{Report, Reported, Result};
use crate::tree::{ExprId, FunctionId, Stmt, Tree, VarFlags, VariableId};

/// Fills `shader` with the interface variables and with `main`.
pub fn shader(tree: &Tree, main: FunctionId, shader: &mut Shader, names: &Names, report: &mut Report) -> Result<()> {
    discard_scratch(shader);
    // Inlining makes more, and they all stay in the arena until it is swept.
    shader.function.insts.reserve(4 * tree.exprs.len());
    shader.function.origins.reserve(2 * tree.exprs.len());
    shader.variables.reserve(tree.variables.len());
    let mut emitter = Emitter::new(tree, shader, names, report);
    emitter.b.reserve(2 * tree.exprs.len());
    emitter.bindings = SideTable::with_len(tree.variables.len());
    for (id, variable) in tree.variables.iter() {
        let is_interface = !matches!(variable.mode, Mode::Temp | Mode::Constant);
        let is_only_a_view =
            variable.flags.contains(VarFlags::VERTEX_ARRAY) || is_transposed(&emitter.b.shader.types, variable);
        if is_interface && variable.merged_into.is_none() && !is_only_a_view {
            emitter.allocate(id);
        }
    }
    front::debug::name_entry_point(&mut emitter.b, "main");
    emitter.clear_shared();
    emitter.prologue()?;
    emitter.body(&tree.functions[main])?;
    drop(emitter);
    // All that a `precise` variable is computed from must be exact: GLSL 4.60 section 4.9.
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
        discard_scratch(scratch);
    }
    let mut emitter = Emitter::new(tree, scratch, names, report);
    emitter.b.undefined_is_zero = true;
    let value = emitter.value(expr)?;
    let scalars = value.scalars(emitter.b.function());
    scalars.ok_or_else(|| emitter.report.error(tree.exprs[expr].span, "this constant expression has no value"))
}

/// Drops the instructions and variables that [`evaluate`] has left in a shader.
fn discard_scratch(shader: &mut Shader) {
    shader.function = Function::default();
    shader.variables = Arena::default();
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
    frame: Frame<&'a [Stmt]>,
    budget: Budget,
}

#[derive(Clone)]
enum Binding {
    Variable(VarId),
    /// A variable that never changes needs no storage of its own.
    Alias(Operand),
}

impl<'a> Inliner<'a> for Emitter<'a> {
    type Error = Reported;
    type Step = &'a [Stmt];

    fn builder(&mut self) -> &mut Builder<'a> {
        &mut self.b
    }

    fn frame(&mut self) -> &mut Frame<Self::Step> {
        &mut self.frame
    }

    fn emit_step(&mut self, step: Self::Step) -> Result<()> {
        self.statements(step, Tail::No)
    }

    fn load_variable(&mut self, variable: VarId) -> Result<Rvalue> {
        let deref = self.b.deref_var(variable);
        self.load(deref)
    }

    fn store_variable(&mut self, variable: VarId, value: &Rvalue) {
        let deref = self.b.deref_var(variable);
        self.store(deref.into(), value);
    }

    fn too_deep(&mut self) -> Reported {
        let message =
            format!("with every call inlined, branches and loops nest deeper than the limit of {CONTROL_DEPTH}");
        self.report.error(self.span(), message)
    }
}

impl<'a> Emitter<'a> {
    fn new(tree: &'a Tree, shader: &'a mut Shader, names: &'a Names, report: &'a mut Report) -> Self {
        Self {
            b: Builder::new(shader),
            tree,
            names,
            report,
            bindings: SideTable::default(),
            tables: FxHashMap::default(),
            frame: Frame::default(),
            budget: Budget::new(limits::INSTRUCTIONS),
        }
    }

    /// Fills the `shared` variables that have an empty initialiser with zeros.
    fn clear_shared(&mut self) {
        let mut needs_barrier = false;
        for (id, variable) in self.tree.variables.iter() {
            if variable.flags.contains(VarFlags::CLEARED)
                && let Some(Binding::Variable(var)) = self.bindings[self.tree.resolve(id)]
            {
                self.at(variable.span);
                let deref = self.b.deref_var(var);
                clear_shared(&mut self.b, deref);
                needs_barrier = true;
            }
        }
        if needs_barrier {
            workgroup_barrier(&mut self.b);
        }
    }

    /// Makes `span` the place that new instructions come from.
    fn at(&mut self, span: Span) {
        self.b.at(Origin { span, caller: self.frame.caller() });
    }

    fn span(&self) -> Span {
        self.b.function().origins[self.b.origin].span
    }

    /// Runs `recurse` one level deeper, within the limits.
    #[inline]
    fn nested<T>(&mut self, span: Span, recurse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if let Err(limit) = self.budget.enter(&self.b) {
            return Err(self.report_limit(limit, span));
        }
        let result = recurse(self);
        self.budget.leave();
        result
    }

    #[cold]
    fn report_limit(&mut self, limit: Exceeded, span: Span) -> Reported {
        let passed = match limit {
            Exceeded::Nesting => format!("nests deeper than the limit of {NESTING} levels"),
            Exceeded::Instructions => format!("grows past the limit of {} instructions", limits::INSTRUCTIONS),
        };
        self.report.error(span, format!("with every call inlined, the shader {passed}"))
    }

    /// Whether a declaration changes how its value is computed or used, and so needs a variable even for a fixed value.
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
            member_spans: variable.member_spans.clone(),
        });
        self.bindings[id] = Some(Binding::Variable(var));
        var
    }

    /// A variable for the result of a call or of a branching expression, unless that is `void`.
    fn result_variable(&mut self, name: &str, ty: TypeId) -> Option<VarId> {
        if ty == TypeId::VOID { None } else { Some(inline::temporary(&mut self.b, name, ty)) }
    }

    /// Tells a debugger of a value that has no variable.
    fn name_value(&mut self, name: &str, ty: TypeId, value: &Rvalue) {
        if let Some(variable) = front::debug::name_value(&mut self.b, name, ty, value) {
            self.store_variable(variable, value);
        }
    }

    fn store_result(&mut self, result: Option<VarId>, value: &Rvalue) {
        if let Some(result) = result {
            self.store_variable(result, value);
        }
    }

    fn load_result(&mut self, result: Option<VarId>) -> Result<Rvalue> {
        match result {
            Some(result) => self.load_variable(result),
            None => Ok(Rvalue::Void),
        }
    }
}
