//! The one walk over a type, for block layout and transform feedback alike.
//!
//! A leaf is what OpenGL's program interface queries give an entry of its own (OpenGL 4.6 section 7.3.1.1): a basic
//! type, or an array of one. Structs, blocks, and arrays of those or of arrays are taken apart.

use std::fmt::Write;

use ir::{LayoutRules, Type, TypeId, Types};
use serde::Serialize;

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

/// An array of which only the first element is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Repeat {
    /// 0 if the array is sized at run time.
    pub length: u32,
    pub stride: u32,
}

pub(crate) fn is_leaf(types: &Types, ty: TypeId) -> bool {
    let element = if let Type::Array { element, .. } = types[ty] { element } else { ty };
    !matches!(types[element], Type::Struct(_) | Type::Array { .. })
}

/// Whether each element of an array has leaves of its own, or the first stands for all.
pub(crate) fn lists_elements(types: &Types, array: TypeId) -> bool {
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
    // `at` is changed in place for each part, and its name is cut back to this afterwards.
    let stem = at.name.len();
    if let Type::Array { element, length } = types[ty] {
        let stride = types.array_stride(element, rules);
        let outer_repeats = at.repeats.len();
        let mut listed = length;
        if !lists_elements(types, ty) {
            at.repeats.push(Repeat { length, stride });
            listed = 1;
        }
        for index in 0..listed {
            write!(at.name, "[{index}]").expect("a string can be written to");
            at.ty = element;
            at.offset = offset.saturating_add(stride.saturating_mul(index));
            at.rules = rules;
            descend(types, at, visit);
            at.name.truncate(stem);
        }
        at.repeats.truncate(outer_repeats);
    }
    for (field, (field_offset, _)) in types.fields(ty).iter().zip(types.place_fields(ty, rules)) {
        if stem > 0 {
            at.name.push('.');
        }
        at.name.push_str(&field.name);
        at.ty = field.ty;
        at.offset = offset.saturating_add(field_offset);
        at.rules = rules.enter(field);
        descend(types, at, visit);
        at.name.truncate(stem);
    }
}

/// How many leaves a type has.
fn count(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        _ if is_leaf(types, ty) => 1,
        Type::Array { element, length } => count(types, element).saturating_mul(length.max(1)),
        _ => types.fields(ty).iter().map(|field| count(types, field.ty)).fold(0, u32::saturating_add),
    }
}

/// How many elements an array has over all its dimensions; 1 for anything else.
pub fn element_count(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        Type::Array { element, length } => element_count(types, element).saturating_mul(length),
        _ => 1,
    }
}

/// Takes `name[3]` apart.
pub(crate) fn split_subscript(name: &str) -> Option<(&str, u32)> {
    let (array, index) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((array, index.parse().ok()?))
}
