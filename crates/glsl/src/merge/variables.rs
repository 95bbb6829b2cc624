//! Makes one variable of a global's declarations in several units, which must agree.

use ir::{Decorations, Mode, Type, TypeId, Types};
use rustc_hash::FxHashMap;

use super::Merger;
use crate::emit;
use crate::names::Names;
use crate::signature::ExprFlags;
use crate::tree::{ExprId, StmtKind, VarFlags, Variable, VariableId};

/// What two declarations disagree about, as a noun.
type Disagreement = &'static str;

enum Initializer {
    None,
    Constant(Vec<u64>),
    Computed,
}

impl Initializer {
    /// Several units may give an initialiser only if all give the same constant.
    fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, _) | (_, Self::None) => true,
            (Self::Constant(one), Self::Constant(other)) => one == other,
            _ => false,
        }
    }
}

impl Merger<'_> {
    pub(super) fn merge_variables(&mut self) {
        let mut firsts = FxHashMap::default();
        for id in self.tree.variables.handles() {
            let variable = &self.tree.variables[id];
            if !variable.flags.contains(VarFlags::GLOBAL) {
                continue;
            }
            let block = self.shader.types.block(variable.ty);
            let name = block.map_or(&self.names[variable.name], |block| &block.name).to_owned();
            // A block or a built-in can have one name as an input and as an output.
            let interface = (block.is_some() || variable.flags.contains(VarFlags::BUILT_IN)).then_some(variable.mode);
            let first = *firsts.entry((name.clone(), interface)).or_insert(id);
            if first != id
                && let Err(what) = self.merge_variable(first, id)
            {
                let message = format!("two units of this stage disagree about the {what} of `{name}`");
                self.report.conflict(self.tree.variables[id].span, message, self.tree.variables[first].span);
            }
        }
    }

    fn merge_variable(&mut self, first: VariableId, later: VariableId) -> Result<(), Disagreement> {
        let first_initializer = self.initializer(first);
        let later_initializer = self.initializer(later);
        self.tree.variables[later].merged_into = Some(first);
        ensure(first_initializer.agrees_with(&later_initializer), "initialiser")?;
        let later = self.tree.variables[later].clone();
        join_variables(&mut self.tree.variables[first], &later, &mut self.shader.types)
    }

    fn initializer(&mut self, id: VariableId) -> Initializer {
        match self.initializer_in_prologue(id) {
            Some(expr) if self.tree.exprs[expr].flags.contains(ExprFlags::CONSTANT) => {
                let value = emit::evaluate(self.tree, expr, self.shader, self.names, self.report);
                value.map_or(Initializer::None, Initializer::Constant)
            }
            Some(_) => Initializer::Computed,
            None if self.tree.variables[id].value.is_empty() => Initializer::None,
            None => Initializer::Constant(self.tree.variables[id].value.clone()),
        }
    }

    fn initializer_in_prologue(&self, id: VariableId) -> Option<ExprId> {
        self.tree.prologue.iter().find_map(|statement| match statement.kind {
            StmtKind::Declare(variable, initial) if self.tree.resolve(variable) == id => initial,
            _ => None,
        })
    }
}

fn ensure(agrees: bool, what: Disagreement) -> Result<(), Disagreement> {
    if agrees { Ok(()) } else { Err(what) }
}

/// Adds what a later declaration says to the first.
fn join_variables(first: &mut Variable, later: &Variable, types: &mut Types) -> Result<(), Disagreement> {
    ensure(first.mode == later.mode, "storage")?;

    first.ty = common_type(types, first.ty, later.ty).ok_or("type")?;
    first.used_length = first.used_length.max(later.used_length);
    if let Type::Array { length: length @ 1.., .. } = types[first.ty] {
        ensure(first.used_length <= length || first.decorations.per_vertex, "size")?;
    }

    let names_agree = match first.mode {
        Mode::In | Mode::Out => first.name == later.name,
        _ => (first.name == Names::EMPTY) == (later.name == Names::EMPTY),
    };
    ensure(names_agree, "instance name")?;

    if first.value.is_empty() {
        first.value.clone_from(&later.value);
    }

    let are_both_redeclared = (first.flags & later.flags).contains(VarFlags::REDECLARED);
    if first.flags.contains(VarFlags::BUILT_IN) && !are_both_redeclared {
        let invariant = first.decorations.invariant || later.decorations.invariant;
        let precise = first.decorations.precise || later.decorations.precise;
        let declared = if later.flags.contains(VarFlags::REDECLARED) { &later.decorations } else { &first.decorations };
        first.decorations = Decorations { invariant, precise, ..declared.clone() };
    } else {
        join_decorations(&mut first.decorations, &later.decorations)?;
    }
    first.flags |= later.flags;
    Ok(())
}

/// One unit may leave out a location, a binding or `precise` that another gives. All else must be the same.
fn join_decorations(first: &mut Decorations, later: &Decorations) -> Result<(), Disagreement> {
    first.location = first.location.or(later.location);
    first.binding = first.binding.or(later.binding);
    first.explicit_location |= later.explicit_location;
    first.precise |= later.precise;
    let completed = Decorations {
        location: later.location.or(first.location),
        binding: later.binding.or(first.binding),
        explicit_location: first.explicit_location,
        precise: first.precise,
        ..later.clone()
    };
    ensure(*first == completed, "qualifiers")
}

/// The type that has every size that either has, if they differ in nothing else.
fn common_type(types: &mut Types, one: TypeId, other: TypeId) -> Option<TypeId> {
    if one == other {
        return Some(one);
    }
    let Type::Array { element, length } = types[one] else { return None };
    let Type::Array { element: other_element, length: other_length } = types[other] else { return None };
    if length != other_length && length != 0 && other_length != 0 {
        return None;
    }
    let element = common_type(types, element, other_element)?;
    Some(types.array(element, length.max(other_length)))
}
