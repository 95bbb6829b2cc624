//! Finds a type that has a block's bytes in the same places when it is laid out as WGSL does, which is std430.
//!
//! Gaps become members without a name, an array's stride is met by widening its vectors, a matrix that WGSL would lay
//! out otherwise becomes an array of its columns or rows, and a `bool` a `uint`.

use ir::*;
use middle::lower::words::Widths;

const WGSL: LayoutRules = LayoutRules::new(Packing::Std430);

/// Arrays and structs in a uniform buffer lie at multiples of this.
const UNIFORM_ALIGNMENT: u32 = 16;

pub struct Retyper<'a> {
    pub types: &'a mut Types,
    pub lacking: Widths,
    pub is_uniform: bool,
}

impl Retyper<'_> {
    /// `None` if there is no such type.
    pub fn retype(&mut self, ty: TypeId, rules: LayoutRules) -> Option<TypeId> {
        match self.types[ty] {
            Type::Vector(Scalar::Bool, components) => Some(TypeId::vector(Scalar::U32, components)),
            Type::Vector(scalar, _) => (!self.lacking.has(scalar.bits())).then_some(ty),
            Type::Subroutine(_) => Some(TypeId::UINT),
            Type::Matrix { scalar, columns, rows } => {
                let (count, length) = if rules.row_major { (rows, columns) } else { (columns, rows) };
                let vector = self.retype(TypeId::vector(scalar, length), rules)?;
                let stride = self.types.matrix_stride(ty, rules)?;
                let is_same = !rules.row_major && self.types.matrix_stride(ty, WGSL) == Some(stride);
                if is_same { Some(ty) } else { self.array(vector, count.into(), stride) }
            }
            Type::Array { element, length } => {
                let stored = self.retype(element, rules)?;
                let stride = self.types.array_stride(element, rules);
                self.array(stored, length, stride)
            }
            Type::Struct(_) => self.structure(ty, rules),
            _ => None,
        }
    }

    fn array(&mut self, element: TypeId, length: u32, stride: u32) -> Option<TypeId> {
        if self.is_uniform && !stride.is_multiple_of(UNIFORM_ALIGNMENT) {
            return None;
        }
        let has_stride = |element: &TypeId| self.types.array_stride(*element, WGSL) == stride;
        let element = match self.types[element] {
            Type::Vector(scalar, components) => {
                let widths = [components, 4, 2].into_iter().filter(|&wider| wider >= components);
                widths.map(|wider| TypeId::vector(scalar, wider)).find(has_stride)?
            }
            _ if has_stride(&element) => element,
            _ => return None,
        };
        Some(self.types.array(element, length))
    }

    fn structure(&mut self, ty: TypeId, rules: LayoutRules) -> Option<TypeId> {
        let definition = self.types.as_struct(ty)?.clone();
        let offsets = self.types.place_fields(ty, rules).map(|(offset, _)| offset);
        let mut placed: Vec<_> = offsets.zip(&definition.fields).collect();
        placed.retain(|(_, field)| self.types.scalar_count(field.ty) > 0);
        placed.sort_by_key(|&(offset, _)| offset);
        let mut fields = Vec::new();
        let mut end = 0u32;
        let mut align = 1;
        for (offset, field) in placed {
            let stored = self.retype(field.ty, rules.enter(field))?;
            let extent = self.types.extent(stored, WGSL);
            let is_aggregate = matches!(self.types[stored], Type::Array { .. } | Type::Struct(_));
            let needed = if self.is_uniform && is_aggregate { UNIFORM_ALIGNMENT } else { extent.align };
            if offset < end || !offset.is_multiple_of(needed.max(extent.align)) {
                return None;
            }
            if end.next_multiple_of(extent.align) != offset {
                self.pad(&mut fields, end, offset)?;
            }
            fields.push(Field { name: field.name.clone(), ty: stored, ..Field::default() });
            end = offset + extent.size;
            align = align.max(extent.align);
        }
        let size = self.types.extent(ty, rules).size;
        if !definition.is_block && end.next_multiple_of(align) != size {
            self.pad(&mut fields, end, size)?;
        }
        let packing = definition.is_block.then_some(Packing::Std430);
        let stored = self.types.add_struct(StructType { fields, packing, ..definition });
        let fits = definition.is_block || !self.is_uniform || size.is_multiple_of(UNIFORM_ALIGNMENT);
        (fits && !self.types.fields(stored).is_empty()).then_some(stored)
    }

    /// Fills the bytes `from..to` with members that have no name, if that can be done.
    fn pad(&mut self, fields: &mut Vec<Field>, mut from: u32, to: u32) -> Option<()> {
        while from < to {
            let ty = match to - from {
                gap @ 32.. if from.is_multiple_of(16) => self.types.array(TypeId::vector(Scalar::U32, 4), gap / 16),
                4.. if from.is_multiple_of(4) => TypeId::UINT,
                2.. if !self.lacking.has(16) => TypeId::vector(Scalar::F16, 1),
                _ => return None,
            };
            fields.push(Field { ty, ..Field::default() });
            from += self.types.extent(ty, WGSL).size;
        }
        Some(())
    }
}
