//! Gives locals, constant tables and shared variables types that are made of words. The other variables have a layout
//! that the application sees, and are the caller's to deal with.

use ir::*;

use super::Widths;

/// Leaves loads and stores with their old shapes, so the IR is not valid until [`super::lower`] has run too.
pub fn retype_variables(shader: &mut Shader, widths: Widths) {
    for id in shader.variables.handles() {
        let variable = &mut shader.variables[id];
        if !is_internal(variable.mode) {
            continue;
        }
        if !variable.initializer.is_empty() {
            let mut scalars = std::mem::take(&mut variable.initializer).into_iter();
            split_initializer(&shader.types, variable.ty, widths, &mut scalars, &mut variable.initializer);
        }
        variable.ty = in_words(&mut shader.types, variable.ty, widths);
    }
    // A deref holds the type that it points at, so each is built again.
    rewrite(shader, |b, value| match b.function()[value].imm {
        Imm::Deref(link) if is_internal(link.mode) => Action::Replace(match *b.function().args(value) {
            [] => b.deref_var(link.variable()),
            [parent] => b.deref_struct(parent, link.index),
            [parent, index, ..] => b.deref_array(parent, index),
        }),
        _ => Action::Keep,
    });
}

fn is_internal(mode: Mode) -> bool {
    matches!(mode, Mode::Temp | Mode::Constant | Mode::Shared)
}

/// A 64-bit scalar becomes a `uvec2`, and so a vector of them an array.
fn in_words(types: &mut Types, ty: TypeId, widths: Widths) -> TypeId {
    if !types.contains(ty, |ty| ty.scalar().is_some_and(|scalar| widths.has(scalar.bits()))) {
        return ty;
    }
    match types[ty] {
        Type::Vector(scalar, components) if scalar.bits() < 32 => TypeId::vector(Scalar::U32, components),
        Type::Vector(_, 1) => TypeId::vector(Scalar::U32, 2),
        Type::Struct(id) => {
            let mut definition = types[id].clone();
            for field in &mut definition.fields {
                field.ty = in_words(types, field.ty, widths);
            }
            types.add_struct(definition)
        }
        _ => {
            let (element, length) = types.elements(ty).expect("whatever else holds numbers can be indexed");
            let element = in_words(types, element, widths);
            types.array(element, length)
        }
    }
}

/// Takes the scalars of a `ty` from `scalars`, and appends them to `split`: as two words if they must be.
fn split_initializer(
    types: &Types,
    ty: TypeId,
    widths: Widths,
    scalars: &mut impl Iterator<Item = u64>,
    split: &mut Vec<u64>,
) {
    if let Type::Vector(scalar, 1) = types[ty] {
        let bits = scalars.next().unwrap_or(0);
        if scalar.bits() == 64 && widths.has(64) {
            split.extend([truncate(bits, 32), bits >> 32]);
        } else {
            split.push(bits);
        }
        return;
    }
    for part in types.parts(ty) {
        split_initializer(types, part, widths, scalars, split);
    }
}
