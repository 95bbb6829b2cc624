//! Sizes, offsets and strides in memory: OpenGL 4.6 section 7.6.2.2, and `GL_EXT_scalar_block_layout`.
//!
//! Types carry no layout, since one struct may stand in blocks of several packings. Whoever walks a type carries
//! the [`LayoutRules`] along. All arithmetic saturates, so an absurd type is reported as too large.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::{Field, Scalar, Type, TypeId, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
    /// Left to the implementation, like `Packed`. Both are laid out as `Std140`.
    Shared,
    Packed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LayoutRules {
    pub packing: Packing,
    pub row_major: bool,
}

impl LayoutRules {
    pub const fn new(packing: Packing) -> Self {
        Self { packing, row_major: false }
    }

    /// The rules inside a member.
    pub fn enter(self, field: &Field) -> Self {
        Self { row_major: self.row_major || field.decorations.row_major, ..self }
    }

    /// The alignment of an array or struct whose contents are aligned to `align`.
    fn aggregate_align(self, align: u32) -> u32 {
        if matches!(self.packing, Packing::Std430 | Packing::Scalar) { align } else { align.max(16) }
    }

    fn vector(self, scalar: Scalar, components: u8) -> Extent {
        let aligned_components = if self.packing == Packing::Scalar { 1 } else { components.next_power_of_two() };
        Extent { size: scalar.bytes() * u32::from(components), align: scalar.bytes() * u32::from(aligned_components) }
    }

    /// An array element with its padding, so that its size is the stride.
    fn padded(self, element: Extent) -> Extent {
        let align = self.aggregate_align(element.align);
        Extent { size: round_up(element.size, align), align }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub size: u32,
    pub align: u32,
}

impl Extent {
    fn times(self, count: u32) -> Self {
        Self { size: self.size.saturating_mul(count), ..self }
    }
}

fn round_up(offset: u32, align: u32) -> u32 {
    offset.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

impl Types {
    /// The rules that a block, or an array of blocks, is laid out by.
    pub fn block_rules(&self, ty: TypeId) -> Option<LayoutRules> {
        self.as_struct(self.without_arrays(ty))?.packing.map(LayoutRules::new)
    }

    /// Size and alignment. Opaque types and arrays sized at run time take no room.
    pub fn extent(&self, ty: TypeId, rules: LayoutRules) -> Extent {
        match self[ty] {
            Type::Vector(scalar, components) => rules.vector(scalar, components),
            Type::Matrix { scalar, columns, rows } => {
                let (vectors, length) = if rules.row_major { (rows, columns) } else { (columns, rows) };
                rules.padded(rules.vector(scalar, length)).times(vectors.into())
            }
            Type::Array { element, length } => rules.padded(self.extent(element, rules)).times(length),
            Type::Struct(_) => {
                let whole = self.placed_in_bytes(ty, rules).whole;
                if rules.packing == Packing::Scalar { whole } else { rules.padded(whole) }
            }
            Type::Reference(_) | Type::Handle(_) => rules.vector(Scalar::U64, 1),
            Type::Subroutine(_) => rules.vector(Scalar::U32, 1),
            Type::Void
            | Type::Image(_)
            | Type::Sampler { .. }
            | Type::AtomicCounter
            | Type::AccelerationStructure
            | Type::RayQuery
            | Type::CooperativeMatrix(_) => Extent { size: 0, align: 1 },
        }
    }

    /// The offset and extent of each member of a struct, honouring `offset` and `align` qualifiers.
    pub fn place_fields(&self, ty: TypeId, rules: LayoutRules) -> impl Iterator<Item = (u32, Extent)> {
        self.fields(ty).iter().scan(0, move |next, field| {
            let mut extent = self.extent(field.ty, rules.enter(field));
            extent.align = extent.align.max(field.decorations.align.unwrap_or(1));
            let offset = match field.decorations.offset {
                Some(offset) if field.decorations.align.is_none() => offset,
                Some(offset) => round_up(offset, extent.align),
                None => round_up(*next, extent.align),
            };
            *next = offset.saturating_add(extent.size);
            Some((offset, extent))
        })
    }

    pub fn array_stride(&self, element: TypeId, rules: LayoutRules) -> u32 {
        rules.padded(self.extent(element, rules)).size
    }

    /// The distance between the columns of a matrix, or between its rows if it is row-major.
    pub fn matrix_stride(&self, ty: TypeId, rules: LayoutRules) -> Option<u32> {
        let Type::Matrix { scalar, columns, rows } = self[self.without_arrays(ty)] else { return None };
        let length = if rules.row_major { columns } else { rows };
        Some(rules.padded(rules.vector(scalar, length)).size)
    }
}
