//! Splits inputs and outputs into smaller variables in the same places. Built-ins, structs and blocks stay whole, and
//! so does an output that qualifiers capture.

use ir::*;
use smallvec::SmallVec;

use super::{accessed_variable, load_whole_vector, store_whole_vector};
use crate::lower::io_to_temporaries;

fn is_candidate(shader: &Shader, variable: &Variable) -> bool {
    let Decorations { builtin, xfb_offset, location, driver_location, .. } = variable.decorations;
    let is_plain = shader.types[shader.types.without_arrays(variable.ty)].scalar().is_some();
    matches!(variable.mode, Mode::In | Mode::Out)
        && is_plain
        && location.is_some()
        && builtin.is_none()
        && xfb_offset.is_none()
        && driver_location.is_none()
}

/// The variables that are indexed by something other than a constant in range, vertices and components aside.
fn indirectly_indexed(shader: &Shader) -> SideTable<VarId, bool> {
    let function = &shader.function;
    let mut found = SideTable::default();
    function.walk(function.body, &mut |value| {
        if let (Op::deref_array, &[parent, index]) = (function[value].op, function.args(value))
            && let Some(id) = shader.root_variable(value)
        {
            let outer = shader.pointee(parent).ty;
            let is_vertex = function[parent].op == Op::deref_var && shader.variables[id].decorations.per_vertex;
            let length = shader.types.elements(outer).map_or(0, |(_, length)| length);
            let is_direct = function.scalar_constant(index).is_some_and(|index| index < length.into());
            found[id] |= !is_direct && !is_vertex && shader.types.shape(outer).is_none();
        }
    });
    found
}

/// What one variable has been split into.
struct Split {
    pieces: Vec<VarId>,
    scalars_per_piece: u32,
}

/// Splits each candidate for which `piece_type` gives the type of the pieces. It is given the type for one vertex.
fn split_variables(shader: &mut Shader, piece_type: impl Fn(&Shader, VarId, TypeId) -> Option<TypeId>) -> bool {
    let mut splits = SideTable::<VarId, Option<Split>>::default();
    let mut originals = Vec::new();
    for id in shader.variables.handles() {
        let whole = shader.varying_type(&shader.variables[id]);
        if let Some(ty) = piece_type(shader, id, whole)
            && ty != whole
            && is_candidate(shader, &shader.variables[id])
        {
            splits[id] = Some(Split::declare(shader, id, ty));
            originals.push(id);
        }
    }
    if originals.is_empty() {
        return false;
    }
    rewrite(shader, |b, value| match accessed_variable(b.shader, value).and_then(|id| splits[id].as_ref()) {
        Some(split) => split.redirect(b, value),
        None => Action::Keep,
    });
    crate::opt::dead_code(shader);
    // Only a local can be removed.
    for id in originals {
        shader.variables[id] = Variable::new("", TypeId::BOOL, Mode::Temp);
    }
    crate::opt::dead_variables(shader)
}

impl Split {
    fn declare(shader: &mut Shader, id: VarId, piece_type: TypeId) -> Self {
        let original = shader.variables[id].clone();
        let scalars_per_piece = shader.types.scalar_count(piece_type);
        let ty = match shader.types.elements(original.ty) {
            Some((_, vertices)) if original.decorations.per_vertex => shader.types.array(piece_type, vertices),
            _ => piece_type,
        };
        let mut pieces = Vec::new();
        for scalar in shader.varying_scalars(&original).into_iter().step_by(scalars_per_piece as usize) {
            let Channel(Varying::Location(location), component) = scalar.first else {
                unreachable!("it is no built-in")
            };
            let mut piece = Variable { name: format!("{}_{}", original.name, pieces.len()), ty, ..original.clone() };
            piece.decorations.location = Some(location);
            piece.decorations.component = (component > 0).then_some(component.into());
            pieces.push(shader.variables.push(piece));
        }
        Self { pieces, scalars_per_piece }
    }

    /// The deref of the piece that is `skip` scalars into the vector at `deref`.
    fn deref(&self, b: &mut Builder, deref: Value, skip: u32) -> Value {
        let path = b.shader.deref_path(deref);
        let id = b.shader.root_variable(deref).expect("a variable");
        let offset = b.shader.place(deref, Types::scalar_count).offset;
        let index = ((offset + skip) / self.scalars_per_piece) as usize;
        let piece = b.deref_var(self.pieces[index % self.pieces.len()]);
        if b.shader.variables[id].decorations.per_vertex {
            b.deref_array(piece, b.function().args(path[1])[1])
        } else {
            piece
        }
    }

    fn redirect(&self, b: &mut Builder, access: Value) -> Action {
        if b.function()[access].op == Op::store_deref {
            store_whole_vector(b, access, &mut |b, deref, vector, mask| self.store(b, deref, vector, mask));
            return Action::Remove;
        }
        let deref = b.function().args(access)[0];
        Action::Replace(load_whole_vector(b, deref, |b, deref| self.load(b, access, deref)))
    }

    /// Repeats a load or an interpolation for each piece of the vector at `deref`.
    fn load(&self, b: &mut Builder, access: Value, deref: Value) -> Value {
        let op = b.function()[access].op;
        let mut args = b.function().copy_args(access);
        let whole = b.shader.types.shape(b.shader.pointee(deref).ty).expect("a vector");
        let piece_shape = Shape::new(whole.bits, self.scalars_per_piece as u8);
        let mut parts = SmallVec::<[Value; 4]>::new();
        for skip in (0..whole.components.into()).step_by(self.scalars_per_piece as usize) {
            args[0] = self.deref(b, deref, skip);
            parts.push(b.emit(op, piece_shape, Imm::None, &args));
        }
        b.vec(&parts)
    }

    fn store(&self, b: &mut Builder, deref: Value, vector: Value, mask: u32) {
        if self.scalars_per_piece > 1 {
            let piece = self.deref(b, deref, 0);
            b.store_masked(piece, vector, mask);
            return;
        }
        for (skip, component) in (0..).zip(b.channels(vector)) {
            if mask & (1 << skip) != 0 {
                let piece = self.deref(b, deref, skip);
                b.store(piece, component);
            }
        }
    }
}

/// Arrays and matrices become their vectors, unless they are indexed indirectly.
pub fn arrays_to_elements(shader: &mut Shader) -> bool {
    let is_indirect = indirectly_indexed(shader);
    split_variables(shader, |shader, id, mut ty| {
        if is_indirect[id] || shader.types.scalar_count(ty) == 0 {
            return None;
        }
        while shader.types.shape(ty).is_none() {
            (ty, _) = shader.types.elements(ty)?;
        }
        Some(ty)
    })
}

/// First moves the indirect accesses to local copies. Outputs that several invocations share can have none.
pub fn arrays_to_elements_no_indirects(shader: &mut Shader) -> bool {
    let is_indirect = indirectly_indexed(shader);
    let is_private = |variable: &Variable| !shader.stage.shares_outputs() || variable.mode == Mode::In;
    let wanted = shader
        .variables
        .iter()
        .filter(|&(id, variable)| is_indirect[id] && is_private(variable) && is_candidate(shader, variable));
    let wanted: Vec<Variable> = wanted.map(|(_, variable)| variable.clone()).collect();
    let is_wanted =
        |variable: &Variable| wanted.iter().any(|other| other.mode == variable.mode && other.name == variable.name);
    let has_copied = io_to_temporaries(shader, is_wanted);
    let has_split = arrays_to_elements(shader);
    has_copied || has_split
}

/// Vectors become their components. Attributes and colours stay whole, since a format covers all their components.
pub fn to_scalar_early(shader: &mut Shader) -> bool {
    split_variables(shader, |shader, id, whole| {
        let has_format = matches!(
            (shader.stage, shader.variables[id].mode),
            (Stage::Vertex, Mode::In) | (Stage::Fragment, Mode::Out)
        );
        match shader.types[whole] {
            Type::Vector(scalar, _) if !has_format => Some(TypeId::vector(scalar, 1)),
            _ => None,
        }
    })
}
