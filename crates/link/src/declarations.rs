//! What every step asks about a variable: what it is called, whether it is used, and whether another stage's
//! declaration agrees with it.

use ir::{Builtin, Decorations, Field, Mode, Op, Shader, SideTable, StructType, Type, TypeId, Types, VarId, Variable};
use source::Diagnostic;

/// A variable, with the stage that gives its type a meaning.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub shader: &'a Shader,
    pub id: VarId,
}

impl std::ops::Deref for Declaration<'_> {
    type Target = Variable;

    fn deref(&self) -> &Variable {
        self.variable()
    }
}

pub fn declarations(shader: &Shader, mode: Mode) -> impl Iterator<Item = Declaration<'_>> {
    shader.variables.handles().map(move |id| Declaration { shader, id }).filter(move |found| found.mode == mode)
}

/// The inputs or outputs that have locations.
pub fn interface(shader: &Shader, mode: Mode) -> impl Iterator<Item = Declaration<'_>> {
    declarations(shader, mode).filter(|found| matches!(found.decorations.builtin, None | Some(Builtin::FixedFunction)))
}

pub fn builtin(shader: &Shader, mode: Mode, builtin: Builtin) -> Option<Declaration<'_>> {
    declarations(shader, mode).find(|found| found.decorations.builtin == Some(builtin))
}

impl<'a> Declaration<'a> {
    pub fn variable(self) -> &'a Variable {
        &self.shader.variables[self.id]
    }

    pub fn types(self) -> &'a Types {
        &self.shader.types
    }

    pub fn block(self) -> Option<&'a StructType> {
        self.types().as_struct(self.types().without_arrays(self.ty)).filter(|definition| definition.is_block)
    }

    /// The name that other stages and the application know: a block's own, not that of its instance.
    pub fn external_name(self) -> &'a str {
        self.block().map_or(&self.variable().name, |block| &block.name)
    }

    /// The type without the array that runs over the vertices of a primitive.
    pub fn vertex_type(self) -> TypeId {
        match self.types()[self.ty] {
            Type::Array { element, .. } if self.decorations.per_vertex => element,
            _ => self.ty,
        }
    }

    /// An error at this declaration that also points at the one it conflicts with.
    pub fn conflict(self, other: Self, message: String) -> Diagnostic {
        let stage = other.shader.stage.description();
        let name = other.external_name();
        Diagnostic::error(self.span, message)
            .with_note(other.span, format!("the {stage} shader declares `{name}` here"))
    }

    /// The error for two declarations that must agree.
    pub fn mismatch(self, other: Self, difference: &str) -> Diagnostic {
        let name = self.external_name();
        let here = self.shader.stage;
        let there = other.shader.stage;
        let stages = format!("the {} and {} shaders", there.description(), here.description());
        self.conflict(other, format!("{stages} disagree about `{name}`: {difference}"))
    }
}

/// The static uses of a stage's variables.
pub struct Uses(SideTable<VarId, Use>);

#[derive(Clone, Copy, Default)]
pub struct Use {
    pub read: bool,
    pub written: bool,
    /// By transform feedback.
    pub captured: bool,
}

impl Uses {
    pub fn of(shader: &Shader) -> Self {
        let mut uses = SideTable::<VarId, Use>::with_len(shader.variables.len());
        let function = &shader.function;
        function.walk(function.body, &mut |value| {
            let op = function[value].op;
            if Op::COMPUTATIONS.contains(&op) || matches!(op, Op::deref_array | Op::deref_struct) {
                return;
            }
            for variable in function.args(value).iter().filter_map(|&arg| shader.root_variable(arg)) {
                let found = &mut uses[variable];
                *if op == Op::store_deref { &mut found.written } else { &mut found.read } = true;
            }
        });
        Self(uses)
    }

    pub fn get(&self, variable: VarId) -> Use {
        self.0[variable]
    }

    pub fn is_used(&self, variable: VarId) -> bool {
        let Use { read, written, captured } = self.0[variable];
        read || written || captured
    }

    pub fn capture(&mut self, variable: VarId) {
        self.0[variable].captured = true;
    }
}

/// Names the first qualifier that must agree between two members and does not.
pub type QualifierCheck<'a> = &'a dyn Fn(&Decorations, &Decorations) -> Option<&'static str>;

/// What pairs two declarations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matched {
    ByName,
    /// Then structs and blocks may have different names.
    ByLocation,
}

/// How two stages' types differ, in words. Structs are the same if their names and members are.
pub fn type_difference(
    a: (&Types, TypeId),
    b: (&Types, TypeId),
    matched: Matched,
    qualifiers: QualifierCheck,
) -> Option<String> {
    let differ = || Some(format!("`{}` is not `{}`", a.0.name(a.1), b.0.name(b.1)));
    let mut left = a.0[a.1];
    let mut right = b.0[b.1];
    while let (Type::Array { element, length }, Type::Array { element: other, length: other_length }) = (left, right) {
        if length != other_length {
            return differ();
        }
        left = a.0[element];
        right = b.0[other];
    }
    let (left, right) = match (left, right) {
        (Type::Struct(left), Type::Struct(right)) => (&a.0[left], &b.0[right]),
        (Type::Reference(left), Type::Reference(right)) if a.0[left].name == b.0[right].name => return None,
        _ => return if left == right { None } else { differ() },
    };
    if (matched == Matched::ByName && left.name != right.name) || left.is_block != right.is_block {
        return differ();
    }
    if left.fields.len() != right.fields.len() {
        return Some(format!("`{}` has {} members and then {}", left.name, left.fields.len(), right.fields.len()));
    }
    if left.packing != right.packing {
        return Some("the memory layouts differ".into());
    }
    let member = |(left, right): (&Field, &Field)| {
        if left.name != right.name {
            return Some(format!("the member `{}` stands where `{}` does", left.name, right.name));
        }
        let qualifier = || qualifiers(&left.decorations, &right.decorations).map(|name| format!("{name} differs"));
        let difference = type_difference((a.0, left.ty), (b.0, right.ty), matched, qualifiers).or_else(qualifier)?;
        Some(format!("in the member `{}`, {difference}", left.name))
    };
    left.fields.iter().zip(&right.fields).find_map(member)
}

/// The label of the first row that holds.
pub fn first_of<const N: usize>(rows: [(bool, &'static str); N]) -> Option<&'static str> {
    rows.into_iter().find_map(|(holds, label)| holds.then_some(label))
}
