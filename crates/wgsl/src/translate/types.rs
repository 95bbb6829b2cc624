//! Types. WGSL's layout is std430's, once `@align` and `@size` have become padding.

use ir::*;
use naga::proc::TypeResolution;
use naga::{ArraySize, Handle, ImageClass, ImageDimension, Literal, ScalarKind, TypeInner};

use super::{Expr, KnownType, Result, Translator};
use crate::restate::source_name;

const RULES: LayoutRules = LayoutRules::new(Packing::Std430);

const MOST_MEMBERS: u32 = 1 << 14;
const MOST_SCALARS: u32 = 1 << 26;

pub(super) fn scalar(naga::Scalar { kind, width }: naga::Scalar) -> Scalar {
    use Scalar::*;
    let [half, single, double] = match kind {
        ScalarKind::Bool => return Bool,
        ScalarKind::Sint | ScalarKind::AbstractInt => [I16, I32, I64],
        ScalarKind::Uint => [U16, U32, U64],
        ScalarKind::Float | ScalarKind::AbstractFloat => [F16, F32, F64],
    };
    match width {
        2 => half,
        4 => single,
        _ => double,
    }
}

pub(super) fn literal(b: &mut Builder, literal: Literal) -> Value {
    let bits = match literal {
        Literal::Bool(value) => value.into(),
        Literal::F16(value) => value.to_bits().into(),
        Literal::F32(value) => value.to_bits().into(),
        Literal::F64(value) | Literal::AbstractFloat(value) => value.to_bits(),
        Literal::I16(value) => value as u64,
        Literal::I32(value) => value as u64,
        Literal::I64(value) | Literal::AbstractInt(value) => value as u64,
        Literal::U16(value) => value.into(),
        Literal::U32(value) => value.into(),
        Literal::U64(value) => value,
    };
    b.constant(scalar(literal.scalar()).bits(), &[bits])
}

/// IR text and GLSL have only ASCII names.
pub(super) fn identifier(name: &str) -> String {
    let spell = |letter: char| if letter.is_ascii() { letter.into() } else { format!("u{:04x}", u32::from(letter)) };
    name.trim_start_matches("__").chars().map(spell).collect()
}

/// Whether std140 puts everything where WGSL does.
pub(super) fn suits_std140(types: &Types, ty: TypeId) -> bool {
    let std140 = LayoutRules::new(Packing::Std140);
    let offsets = |rules| types.place_fields(ty, rules).map(|(offset, _)| offset);
    match types[ty] {
        Type::Array { element, .. } => {
            types.array_stride(element, std140) == types.array_stride(element, RULES) && suits_std140(types, element)
        }
        Type::Matrix { .. } => types.matrix_stride(ty, std140) == types.matrix_stride(ty, RULES),
        _ => offsets(std140).eq(offsets(RULES)) && types.fields(ty).iter().all(|field| suits_std140(types, field.ty)),
    }
}

impl<'a> Translator<'a> {
    /// naga's type for an expression.
    pub(super) fn inner(&self, expr: Expr) -> &'a TypeInner {
        self.scope.types.get(expr, &self.module.types)
    }

    /// The component type of a scalar, vector or matrix.
    pub(super) fn scalar_of(&self, expr: Expr) -> Scalar {
        self.inner(expr).scalar().map_or(Scalar::U32, scalar)
    }

    pub(super) fn type_of(&mut self, expr: Expr) -> Result<TypeId> {
        match &self.scope.types[expr] {
            TypeResolution::Handle(handle) => self.ty(*handle),
            TypeResolution::Value(inner) => self.convert(inner, ""),
        }
    }

    pub(super) fn ty(&mut self, handle: Handle<naga::Type>) -> Result<TypeId> {
        if let Some(known) = self.types.get(&handle) {
            return Ok(known.ty);
        }
        let naga::Type { name, inner } = &self.module.types[handle];
        let ty = self.nested(|this| this.convert(inner, source_name(name.as_deref().unwrap_or_default())))?;
        let member_count = match inner {
            TypeInner::Struct { members, .. } => {
                members.iter().map(|member| 1 + self.types[&member.ty].member_count).sum()
            }
            TypeInner::Array { base, .. } => self.types[base].member_count,
            _ => 0,
        };
        if member_count > MOST_MEMBERS || self.b.shader.types.scalar_count(ty) > MOST_SCALARS {
            return self.error(format!("a type has at most {MOST_MEMBERS} members and {MOST_SCALARS} scalars"));
        }
        self.types.insert(handle, KnownType { ty, member_count });
        Ok(ty)
    }

    fn convert(&mut self, inner: &TypeInner, name: &str) -> Result<TypeId> {
        let ty = match *inner {
            TypeInner::Scalar(one) | TypeInner::Atomic(one) => Type::Vector(scalar(one), 1),
            TypeInner::Vector { size, scalar: one } => Type::Vector(scalar(one), size.into()),
            TypeInner::Matrix { columns, rows, scalar: one } => {
                Type::Matrix { scalar: scalar(one), columns: columns.into(), rows: rows.into() }
            }
            TypeInner::Array { base, size, .. } => Type::Array { element: self.ty(base)?, length: self.length(size)? },
            TypeInner::Struct { ref members, span } => return self.structure(name, members, span),
            TypeInner::Image { dim, arrayed, class } => Type::Image(self.image_type(dim, arrayed, class)?),
            TypeInner::Sampler { comparison } => Type::Sampler { shadow: comparison },
            _ => return self.unsupported("a variable of this type"),
        };
        Ok(self.b.shader.types.intern(ty))
    }

    fn length(&mut self, size: ArraySize) -> Result<u32> {
        match size {
            ArraySize::Constant(length) => Ok(length.get()),
            ArraySize::Pending(length) => {
                let length = self.override_value(length)?;
                self.extent(length)
            }
            ArraySize::Dynamic => Ok(0),
        }
    }

    fn image_type(&self, dim: ImageDimension, arrayed: bool, class: ImageClass) -> Result<ImageType> {
        let (kind, texel, multisampled) = match class {
            ImageClass::Sampled { kind, multi } => (ImageKind::Texture, scalar(naga::Scalar { kind, width: 4 }), multi),
            ImageClass::Depth { multi } => (ImageKind::Texture, Scalar::F32, multi),
            ImageClass::Storage { format, .. } => (ImageKind::Image, scalar(format.into()), false),
            ImageClass::External => return self.unsupported("`texture_external`"),
        };
        let dim = match dim {
            ImageDimension::D1 => Dim::D1,
            ImageDimension::D2 => Dim::D2,
            ImageDimension::D3 => Dim::D3,
            ImageDimension::Cube => Dim::Cube,
        };
        Ok(ImageType { kind, dim, texel, arrayed, multisampled, shadow: false })
    }

    /// Pads a struct so that std430 gives its members naga's offsets, and the whole its `size`.
    fn structure(&mut self, name: &str, members: &[naga::StructMember], size: u32) -> Result<TypeId> {
        let mut fields = Vec::new();
        let mut positions = Vec::new();
        let mut end = 0u32;
        let mut align = 1;
        for member in members {
            let ty = self.ty(member.ty)?;
            let extent = self.b.shader.types.extent(ty, RULES);
            if end.next_multiple_of(extent.align) < member.offset {
                self.pad(&mut fields, end, member.offset);
            }
            positions.push(fields.len() as u32);
            fields.push(Field { name: identifier(member.name.as_deref().unwrap_or("member")), ty, ..Field::default() });
            end = member.offset.saturating_add(extent.size);
            align = align.max(extent.align);
        }
        let is_open =
            fields.last().is_some_and(|last| matches!(self.b.shader.types[last.ty], Type::Array { length: 0, .. }));
        if !is_open && end.next_multiple_of(align) < size {
            self.pad(&mut fields, end, size);
        }
        let ty = self.b.shader.types.add_struct(StructType { name: identifier(name), fields, ..StructType::default() });
        self.members.insert(ty, positions);
        Ok(ty)
    }

    /// Adds fields that fill the bytes `from..to`: an array for a long gap, and else words or halves.
    fn pad(&mut self, fields: &mut Vec<Field>, mut from: u32, to: u32) {
        while from < to {
            let types = &mut self.b.shader.types;
            let ty = match to - from {
                gap @ 64.. if from.is_multiple_of(4) => types.array(TypeId::UINT, gap / 4),
                4.. if from.is_multiple_of(4) && to.is_multiple_of(4) => TypeId::UINT,
                _ => TypeId::vector(Scalar::F16, 1),
            };
            fields.push(Field { name: format!("padding_at_{from}"), ty, ..Field::default() });
            from += types.extent(ty, RULES).size;
        }
    }
}
