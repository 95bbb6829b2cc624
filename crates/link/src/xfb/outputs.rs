//! Outputs as transform feedback sees them: their names, their sizes and what OpenGL calls their types.

use ir::{Decorations, LayoutRules, Packing, Scalar, Type, TypeId, Types};
use source::Span;

use crate::declarations::Declaration;
use crate::limits;

/// Components follow one another, each aligned to its own size; for a leaf that is the scalar block layout.
pub const TIGHT: LayoutRules = LayoutRules::new(Packing::Scalar);

/// What can have an `xfb_offset`: a variable, or a member of a block.
pub struct Entity<'a> {
    pub owner: Declaration<'a>,
    pub name: String,
    pub span: Span,
    pub ty: TypeId,
    pub decorations: &'a Decorations,
}

impl Entity<'_> {
    pub fn stream(&self) -> u32 {
        self.decorations.stream.or(self.owner.decorations.stream).unwrap_or(0)
    }
}

/// The members of each element of an output block. A plain variable is one element with one member.
pub fn elements<'a>(owner: Declaration<'a>) -> Vec<Vec<Entity<'a>>> {
    let variable = owner.variable();
    let Some(block) = owner.block() else {
        let name = variable.name.clone();
        let ty = variable.ty;
        let decorations = &variable.decorations;
        return vec![vec![Entity { owner, name, span: variable.span, ty, decorations }]];
    };
    // An application knows members by the block's name, and by that only if the block has an instance name.
    let mut prefixes = vec![block.name.clone()];
    let mut ty = variable.ty;
    while let Type::Array { element, length } = owner.types()[ty] {
        let indexed = prefixes.iter().flat_map(|prefix| (0..length).map(move |index| format!("{prefix}[{index}]")));
        // More elements than this cannot all be outputs.
        prefixes = indexed.take(4 * limits::VARYING_LOCATIONS as usize).collect();
        ty = element;
    }
    let members = |prefix: String| {
        let name = |member: &str| if variable.name.is_empty() { member.into() } else { format!("{prefix}.{member}") };
        let member = |(index, field): (usize, &'a ir::Field)| {
            let span = variable.member_spans.get(index).copied().unwrap_or(variable.span);
            Entity { owner, name: name(&field.name), span, ty: field.ty, decorations: &field.decorations }
        };
        block.fields.iter().enumerate().map(member).collect()
    };
    prefixes.into_iter().map(members).collect()
}

/// The size of the widest component.
pub fn alignment(types: &Types, ty: TypeId) -> u32 {
    types.extent(ty, TIGHT).align
}

pub fn size(types: &Types, leaf: TypeId) -> u32 {
    types.extent(leaf, TIGHT).size
}

/// The enumerant that `glGetTransformFeedbackVarying` gives for an element of a leaf.
pub fn gl_type(types: &Types, leaf: TypeId) -> String {
    let (scalar, shape) = match types[types.without_arrays(leaf)] {
        Type::Vector(scalar, 1) => (scalar, String::new()),
        Type::Vector(scalar, components) => (scalar, format!("_VEC{components}")),
        Type::Matrix { scalar, columns, rows } if columns == rows => (scalar, format!("_MAT{columns}")),
        Type::Matrix { scalar, columns, rows } => (scalar, format!("_MAT{columns}x{rows}")),
        // A buffer reference is captured as its address.
        _ => (Scalar::U64, String::new()),
    };
    let (base, vendor) = match scalar {
        Scalar::Bool => ("BOOL", ""),
        Scalar::I8 => ("INT8", "_NV"),
        Scalar::U8 => ("UNSIGNED_INT8", "_NV"),
        Scalar::I16 => ("INT16", "_NV"),
        Scalar::U16 => ("UNSIGNED_INT16", "_NV"),
        Scalar::I32 => ("INT", ""),
        Scalar::U32 => ("UNSIGNED_INT", ""),
        Scalar::I64 => ("INT64", "_ARB"),
        Scalar::U64 => ("UNSIGNED_INT64", "_ARB"),
        // The matrices are from `GL_AMD_gpu_shader_half_float`.
        Scalar::F16 => ("FLOAT16", if shape.starts_with("_MAT") { "_AMD" } else { "_NV" }),
        Scalar::F32 => ("FLOAT", ""),
        Scalar::F64 => ("DOUBLE", ""),
    };
    format!("GL_{base}{shape}{vendor}")
}
