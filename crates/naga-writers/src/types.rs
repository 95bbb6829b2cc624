//! Types and literals. Every type is laid out as WGSL would, since naga prints no offsets.

use std::num::NonZeroU32;

use ir::*;
use naga::{ArraySize, Handle, Literal, StructMember, TypeInner, VectorSize};

use super::variables::{Part, Usage};
use super::{Result, Writer};

pub type NagaType = Handle<naga::Type>;

pub fn vector_size(components: u8) -> VectorSize {
    match components {
        2 => VectorSize::Bi,
        3 => VectorSize::Tri,
        4 => VectorSize::Quad,
        _ => unreachable!("a vector has two to four components"),
    }
}

/// `None` for the floats that no literal can give. naga prints the greatest with digits that round past it.
pub fn literal(scalar: Scalar, bits: u64) -> Option<Literal> {
    Some(match scalar {
        Scalar::Bool => Literal::Bool(bits != 0),
        Scalar::I32 => Literal::I32(bits as i32),
        Scalar::U32 => Literal::U32(bits as u32),
        Scalar::I64 => Literal::I64(bits as i64),
        Scalar::U64 => Literal::U64(bits),
        Scalar::F16 if float_value(bits, 16).is_finite() => Literal::F16(half::f16::from_bits(bits as u16)),
        Scalar::F32 if f32::from_bits(bits as u32).abs() < f32::MAX => Literal::F32(f32::from_bits(bits as u32)),
        _ => return None,
    })
}

impl Writer<'_> {
    pub(super) fn scalar(&self, scalar: Scalar) -> Result<naga::Scalar> {
        Ok(match scalar {
            Scalar::Bool => naga::Scalar::BOOL,
            Scalar::I32 => naga::Scalar::I32,
            Scalar::U32 => naga::Scalar::U32,
            Scalar::I64 => naga::Scalar::I64,
            Scalar::U64 => naga::Scalar::U64,
            Scalar::F16 => naga::Scalar::F16,
            Scalar::F32 => naga::Scalar::F32,
            other => return self.refuse(format!("`{}` type", other.name())),
        })
    }

    pub(super) fn add_type(&mut self, name: Option<&str>, inner: TypeInner) -> NagaType {
        let span = self.naga_span();
        self.module.types.insert(naga::Type { name: name.map(Into::into), inner }, span)
    }

    pub(super) fn vector_type(&mut self, scalar: Scalar, components: u8) -> Result<NagaType> {
        let scalar = self.scalar(scalar)?;
        let inner =
            if components == 1 { scalar.to_inner_scalar() } else { scalar.to_inner_vector(vector_size(components)) };
        Ok(self.add_type(None, inner))
    }

    fn layout(&mut self, ty: NagaType) -> Result<naga::proc::TypeLayout> {
        match self.layouter.update(self.module.to_ctx()) {
            Ok(()) => Ok(self.layouter[ty]),
            Err(_) => self.refuse("room for a variable this large"),
        }
    }

    /// Gives the members their offsets.
    pub(super) fn struct_type(&mut self, name: &str, mut members: Vec<StructMember>) -> Result<NagaType> {
        let mut end = 0u32;
        let mut alignment = naga::proc::Alignment::ONE;
        for member in &mut members {
            let layout = self.layout(member.ty)?;
            member.offset = layout.alignment.round_up(end);
            end = member.offset + layout.size;
            alignment = alignment.max(layout.alignment);
            if end > i32::MAX as u32 {
                return self.refuse("room for a variable this large");
            }
        }
        Ok(self.add_type(Some(name), TypeInner::Struct { members, span: alignment.round_up(end) }))
    }

    /// The type of a part of a variable, which is atomic if it is used so.
    pub(super) fn ty(&mut self, ty: TypeId, part: &mut Part) -> Result<NagaType> {
        let types = &self.shader.types;
        let inner = match types[ty] {
            Type::Vector(scalar, 1) if self.usage_of(part).contains(Usage::ATOMIC) => {
                TypeInner::Atomic(self.scalar(scalar)?)
            }
            Type::Vector(scalar, components) => return self.vector_type(scalar, components),
            Type::Subroutine(_) => return self.vector_type(Scalar::U32, 1),
            Type::Matrix { scalar, columns, rows } => TypeInner::Matrix {
                columns: vector_size(columns),
                rows: vector_size(rows),
                scalar: self.scalar(scalar)?,
            },
            Type::Array { element, length } => {
                let base = self.ty(element, part)?;
                let size = NonZeroU32::new(length);
                let stride = self.layout(base)?.to_stride();
                TypeInner::Array { base, size: size.map_or(ArraySize::Dynamic, ArraySize::Constant), stride }
            }
            Type::Struct(id) => {
                let mut members = Vec::new();
                for (index, field) in (0..).zip(&types[id].fields) {
                    part.members.push(index);
                    let name = Some(if field.name.is_empty() { "padding" } else { &field.name }.into());
                    members.push(StructMember { name, ty: self.ty(field.ty, part)?, binding: None, offset: 0 });
                    part.members.pop();
                }
                return self.struct_type(&types[id].name, members);
            }
            _ => return self.refuse(format!("variables of type `{}`", types.name(ty))),
        };
        Ok(self.add_type(None, inner))
    }
}
