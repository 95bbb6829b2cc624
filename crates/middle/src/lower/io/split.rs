//! Splits inputs and outputs into smaller variables in the same places. Built-ins, structs and blocks stay whole, and
//! so does an output that qualifiers capture.

use ir::*;
use smallvec::SmallVec;

use super::{is_access, load_whole_vector, store_whole_vector};
use crate::lower::io_to_temporaries;

fn is_candidate(shader: &Shader, variable: &Variable) -> bool {
    let Decorations { builtin, xfb_offset, location, driver_location, .. } = variable.decorations;
    let is_plain = shader.types[shader.types.without_arrays(variable.ty)].scalar().is_some();
    matches!(variable.mode, Mode::In | Mode::Out)
        && is_plain
        && location.is_some()
        && builtin.is_none()
        && xfb_offset.or(driver_location).is_none()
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
            let is_direct = function
                .scalar_constant(index)
                .zip(shader.types.elements(outer))
                .is_some_and(|(index, (_, length))| index < length.into());
            found[id] |= !is_direct && !is_vertex && shader.types.shape(outer).is_none();
        }
    });
    found
}

/// The new variables for each that is split, and the number of scalars in each of them.
struct Pieces(SideTable<VarId, (Vec<VarId>, u32)>);

impl Pieces {
    /// Splits each variable for which `piece` gives the type of the pieces. The original becomes an unused local.
    fn split(shader: &mut Shader, piece: impl Fn(&Shader, VarId, TypeId) -> Option<TypeId>) -> Option<Self> {
        let mut pieces = SideTable::default();
        let mut progress = false;
        for id in shader.variables.handles() {
            let variable = shader.variables[id].clone();
            let whole = shader.varying_type(&shader.variables[id]);
            let Some(ty) = piece(shader, id, whole).filter(|&ty| ty != whole && is_candidate(shader, &variable)) else {
                continue;
            };
            let scalars = shader.varying_scalars(&variable);
            let size = shader.types.scalar_count(ty);
            let vertices = shader.types.elements(variable.ty).filter(|_| variable.decorations.per_vertex);
            let declared = vertices.map_or(ty, |(_, count)| shader.types.array(ty, count));
            let declare = |(first, index): (&VaryingScalar, u32)| {
                let Channel(Varying::Location(location), component) = first.first else {
                    unreachable!("it is no built-in")
                };
                let decorations = Decorations {
                    location: Some(location),
                    component: (component > 0).then_some(component.into()),
                    ..variable.decorations.clone()
                };
                shader.variables.push(Variable {
                    name: format!("{}_{index}", variable.name),
                    ty: declared,
                    decorations,
                    ..variable.clone()
                })
            };
            pieces[id] = (scalars.iter().step_by(size as usize).zip(0..).map(declare).collect(), size);
            progress = true;
        }
        progress.then_some(Self(pieces))
    }

    /// The deref of the piece that is `skip` scalars into the vector at `deref`.
    fn deref(&self, b: &mut Builder, deref: Value, skip: u32) -> Value {
        let path = b.shader.deref_path(deref);
        let id = b.shader.root_variable(deref).expect("a variable");
        let (pieces, size) = &self.0[id];
        let offset = b.shader.place(deref, Types::scalar_count).offset;
        let piece = b.deref_var(pieces[((offset + skip) / size) as usize % pieces.len()]);
        if b.shader.variables[id].decorations.per_vertex {
            b.deref_array(piece, b.function().args(path[1])[1])
        } else {
            piece
        }
    }

    fn redirect(&self, shader: &mut Shader) -> bool {
        rewrite(shader, |b, value| {
            let op = b.function()[value].op;
            let mut args = b.function().copy_args(value);
            let root = args.first().filter(|_| is_access(op)).and_then(|&deref| b.shader.root_variable(deref));
            let Some(size) = root.map(|id| self.0[id].1).filter(|&size| size > 0) else {
                return Action::Keep;
            };
            if op == Op::store_deref {
                store_whole_vector(b, value, &mut |b, deref, vector, mask| self.store(b, deref, vector, mask, size));
                return Action::Remove;
            }
            Action::Replace(load_whole_vector(b, args[0], |b, deref| {
                let whole = b.shader.types.shape(b.shader.pointee(deref).ty).expect("a vector");
                let load = |skip| {
                    args[0] = self.deref(b, deref, skip);
                    b.emit(op, Shape::new(whole.bits, size as u8), Imm::None, &args)
                };
                let parts: SmallVec<[Value; 4]> =
                    (0..whole.components.into()).step_by(size as usize).map(load).collect();
                b.vec(&parts)
            }))
        });
        crate::opt::dead_code(shader);
        shader
            .variables
            .handles()
            .filter(|&id| self.0[id].1 > 0)
            .for_each(|id| shader.variables[id] = Variable::new("", TypeId::BOOL, Mode::Temp));
        crate::opt::dead_variables(shader)
    }

    fn store(&self, b: &mut Builder, deref: Value, vector: Value, mask: u32, size: u32) {
        if size > 1 {
            let piece = self.deref(b, deref, 0);
            return b.store_masked(piece, vector, mask);
        }
        for (component, skip) in b.channels(vector).into_iter().zip(0..).filter(|(_, skip)| mask >> skip & 1 != 0) {
            let piece = self.deref(b, deref, skip);
            b.store(piece, component);
        }
    }
}

/// Arrays and matrices become their vectors, unless they are indexed indirectly.
pub fn arrays_to_elements(shader: &mut Shader) -> bool {
    let is_indirect = indirectly_indexed(shader);
    let vector = |shader: &Shader, id: VarId, whole: TypeId| {
        let mut nested =
            std::iter::successors(Some(whole), |&ty| shader.types.elements(ty).map(|(element, _)| element));
        nested
            .find(|&ty| shader.types.shape(ty).is_some())
            .filter(|_| !is_indirect[id] && shader.types.scalar_count(whole) > 0)
    };
    Pieces::split(shader, vector).is_some_and(|pieces| pieces.redirect(shader))
}

/// First moves the indirect accesses to local copies. A control shader's outputs, which all invocations share, can
/// have none.
pub fn arrays_to_elements_no_indirects(shader: &mut Shader) -> bool {
    let is_indirect = indirectly_indexed(shader);
    let is_private = |variable: &Variable| shader.stage != Stage::TessControl || variable.mode == Mode::In;
    let wanted = shader
        .variables
        .iter()
        .filter(|&(id, variable)| is_indirect[id] && is_private(variable) && is_candidate(shader, variable));
    let places: Vec<_> = wanted.map(|(_, variable)| (variable.mode, variable.name.clone())).collect();
    io_to_temporaries(shader, |variable| {
        places.iter().any(|(mode, name)| (*mode, name) == (variable.mode, &variable.name))
    }) | arrays_to_elements(shader)
}

/// Vectors become their components. Attributes and colours stay whole, since a format covers all their components.
pub fn to_scalar_early(shader: &mut Shader) -> bool {
    let scalar = |shader: &Shader, id: VarId, whole: TypeId| match (
        shader.stage,
        shader.variables[id].mode,
        shader.types[whole],
    ) {
        (Stage::Vertex, Mode::In, _) | (Stage::Fragment, Mode::Out, _) => None,
        (.., Type::Vector(scalar, _)) => Some(TypeId::vector(scalar, 1)),
        _ => None,
    };
    Pieces::split(shader, scalar).is_some_and(|pieces| pieces.redirect(shader))
}
