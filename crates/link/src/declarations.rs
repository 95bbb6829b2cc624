//! What every step asks about a variable: what it is called, whether it is used, and whether another stage's
//! declaration agrees with it.

use ir::{Builtin, Decorations, Mode, Op, Shader, SideTable, StructType, Type, TypeId, Types, VarId, Variable};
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
        self.types().block(self.ty)
    }

    /// The name that other stages and the application know: a block's own, not that of its instance.
    pub fn external_name(self) -> &'a str {
        self.block().map_or(&self.variable().name, |block| &block.name)
    }

    pub fn stage_type(self, ty: TypeId) -> StageType<'a> {
        StageType { types: self.types(), id: ty }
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
                if op == Op::store_deref {
                    uses[variable].written = true;
                } else {
                    uses[variable].read = true;
                }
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

/// A type, with the stage's table that gives it a meaning.
#[derive(Clone, Copy)]
pub struct StageType<'a> {
    types: &'a Types,
    id: TypeId,
}

impl StageType<'_> {
    pub fn get(self) -> Type {
        self.types[self.id]
    }

    fn name(self) -> String {
        self.types.name(self.id)
    }
}

/// How two stages' types differ, in words. Structs are the same if their names and members are.
pub fn type_difference(a: StageType, b: StageType, matched: Matched, qualifiers: QualifierCheck) -> Option<String> {
    let differ = || Some(format!("`{}` is not `{}`", a.name(), b.name()));
    let mut left = a.get();
    let mut right = b.get();
    while let (Type::Array { element, length }, Type::Array { element: other, length: other_length }) = (left, right) {
        if length != other_length {
            return differ();
        }
        left = a.types[element];
        right = b.types[other];
    }
    let (left, right) = match (left, right) {
        (Type::Struct(left), Type::Struct(right)) => (&a.types[left], &b.types[right]),
        (Type::Reference(left), Type::Reference(right)) if a.types[left].name == b.types[right].name => return None,
        _ if left == right => return None,
        _ => return differ(),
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
    for (left, right) in left.fields.iter().zip(&right.fields) {
        let name = &left.name;
        if *name != right.name {
            return Some(format!("the member `{name}` stands where `{}` does", right.name));
        }
        let left_type = StageType { id: left.ty, ..a };
        let right_type = StageType { id: right.ty, ..b };
        if let Some(difference) = type_difference(left_type, right_type, matched, qualifiers) {
            return Some(format!("in the member `{name}`, {difference}"));
        }
        if let Some(qualifier) = qualifiers(&left.decorations, &right.decorations) {
            return Some(format!("in the member `{name}`, {qualifier} differs"));
        }
    }
    None
}

/// The label of the first row that holds.
pub fn first_of<const N: usize>(rows: [(bool, &'static str); N]) -> Option<&'static str> {
    rows.into_iter().find_map(|(holds, label)| holds.then_some(label))
}
