//! The one walk over a type, for block layout and transform feedback alike.
//!
//! A leaf is what OpenGL's program interface queries give an entry of its own (OpenGL 4.6 section 7.3.1.1): a basic
//! type, or an array of one. Structs, blocks, and arrays of those or of arrays are taken apart.

use std::fmt::Write;

use ir::{LayoutRules, Type, TypeId, Types};

use super::layout::Repeat;

/// An array with more leaves than this is shown by its first element. Nothing that large can be an output.
const MOST_LEAVES_LISTED: u32 = 256;

pub struct Leaf {
    /// Such as `track.keys[1].value`.
    pub name: String,
    pub ty: TypeId,
    /// From the start of what is walked, by the rules given.
    pub offset: u32,
    pub rules: LayoutRules,
    /// The enclosing arrays of which only the first element is visited, outermost first.
    pub repeats: Vec<Repeat>,
}

pub fn is_leaf(types: &Types, ty: TypeId) -> bool {
    let element = if let Type::Array { element, .. } = types[ty] { element } else { ty };
    !matches!(types[element], Type::Struct(_) | Type::Array { .. })
}

/// Whether each element of an array has leaves of its own, or the first stands for all.
pub fn lists_elements(types: &Types, array: TypeId) -> bool {
    matches!(types[array], Type::Array { length: 1.., .. }) && count(types, array) <= MOST_LEAVES_LISTED
}

/// Visits the leaves of something called `name` in declaration order. If it has no name, its members have bare ones.
pub fn walk(types: &Types, name: &str, ty: TypeId, rules: LayoutRules, visit: &mut dyn FnMut(&Leaf)) {
    descend(types, &mut Leaf { name: name.into(), ty, offset: 0, rules, repeats: Vec::new() }, visit);
}

fn descend(types: &Types, at: &mut Leaf, visit: &mut dyn FnMut(&Leaf)) {
    let Leaf { ty, offset, rules, .. } = *at;
    if is_leaf(types, ty) {
        return visit(at);
    }
    let stem = at.name.len();
    let repeats = at.repeats.len();
    if let Type::Array { element, length } = types[ty] {
        let stride = types.array_stride(element, rules);
        let listed = lists_elements(types, ty);
        if !listed {
            at.repeats.push(Repeat { length, stride });
        }
        for index in 0..if listed { length } else { 1 } {
            let _ = write!(at.name, "[{index}]");
            at.ty = element;
            at.offset = offset.saturating_add(stride.saturating_mul(index));
            at.rules = rules;
            descend(types, at, visit);
            at.name.truncate(stem);
        }
        at.repeats.truncate(repeats);
    }
    for (field, (field_offset, _)) in types.fields(ty).iter().zip(types.place_fields(ty, rules)) {
        at.name.extend([if stem == 0 { "" } else { "." }, &field.name]);
        at.ty = field.ty;
        at.offset = offset.saturating_add(field_offset);
        at.rules = rules.enter(field);
        descend(types, at, visit);
        at.name.truncate(stem);
    }
}

fn count(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        _ if is_leaf(types, ty) => 1,
        Type::Array { element, length } => count(types, element).saturating_mul(length.max(1)),
        _ => types.fields(ty).iter().fold(0, |sum, field| sum.saturating_add(count(types, field.ty))),
    }
}

/// How many elements an array has over all its dimensions; 1 for anything else.
pub fn element_count(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        Type::Array { element, length } => element_count(types, element).saturating_mul(length),
        _ => 1,
    }
}
