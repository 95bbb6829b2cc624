//! The types of variables. They are interned, so two handles from one [`Types`] are equal when the types are.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::placement::Placements;
use super::{Arena, Decorations, MatrixType, Packing, Shape, handle};

handle! {
    #[derive(Serialize, Deserialize)]
    TypeId
}
handle! {
    #[derive(Serialize, Deserialize)]
    StructId
}
handle! {
    #[derive(Serialize, Deserialize)]
    SubroutineTypeId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, VariantArray, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// The width of a value of this type.
    pub const fn bits(self) -> u8 {
        match self {
            Self::Bool => 1,
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 | Self::F16 => 16,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::F64 => 64,
        }
    }

    /// The size in memory, where a `bool` is a 32-bit word.
    pub const fn bytes(self) -> u32 {
        if matches!(self, Self::Bool) { 4 } else { self.bits() as u32 / 8 }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    pub const fn is_integer(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    /// GLSL's name for the scalar.
    pub const fn name(self) -> &'static str {
        self.spelling().0
    }

    /// What GLSL puts before `vec`, `mat` and `sampler`.
    pub const fn prefix(self) -> &'static str {
        self.spelling().1
    }

    /// The [name](Self::name) and the [prefix](Self::prefix).
    pub const fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::Bool => ("bool", "b"),
            Self::I8 => ("int8_t", "i8"),
            Self::U8 => ("uint8_t", "u8"),
            Self::I16 => ("int16_t", "i16"),
            Self::U16 => ("uint16_t", "u16"),
            Self::I32 => ("int", "i"),
            Self::U32 => ("uint", "u"),
            Self::I64 => ("int64_t", "i64"),
            Self::U64 => ("uint64_t", "u64"),
            Self::F16 => ("float16_t", "f16"),
            Self::F32 => ("float", ""),
            Self::F64 => ("double", "d"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantArray, Serialize, Deserialize)]
pub enum Dim {
    #[strum(serialize = "1D")]
    D1,
    #[strum(serialize = "2D")]
    D2,
    #[strum(serialize = "3D")]
    D3,
    Cube,
    #[strum(serialize = "2DRect")]
    Rect,
    Buffer,
}

/// The families of GLSL's image-like types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "camelCase")]
pub enum ImageKind {
    /// A texture and a sampler in one.
    Sampler,
    Texture,
    /// A storage image.
    Image,
    SubpassInput,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageType {
    pub kind: ImageKind,
    pub dim: Dim,
    pub texel: Scalar,
    pub arrayed: bool,
    pub multisampled: bool,
    pub shadow: bool,
}

impl ImageType {
    /// The components of a sampling coordinate, without the layer. Gradients have as many.
    pub const fn axes(self) -> u8 {
        match self.dim {
            Dim::D1 | Dim::Buffer => 1,
            Dim::D2 | Dim::Rect => 2,
            Dim::D3 | Dim::Cube => 3,
        }
    }

    /// The components of a coordinate. A storage cube array counts layers and faces in one.
    pub fn coordinates(self) -> u8 {
        let is_storage_cube = self.kind == ImageKind::Image && self.dim == Dim::Cube;
        if self.arrayed && !is_storage_cube { self.axes() + 1 } else { self.axes() }
    }

    /// The components that a size query gives.
    pub fn size_components(self) -> u8 {
        let extents = if self.dim == Dim::Cube { 2 } else { self.axes() };
        if self.arrayed { extents + 1 } else { extents }
    }

    pub fn name(self) -> String {
        let mut name = [self.texel.prefix(), self.kind.into()].concat();
        if self.kind != ImageKind::SubpassInput {
            name += self.dim.into();
        }
        if self.multisampled {
            name += "MS";
        }
        if self.arrayed {
            name += "Array";
        }
        if self.shadow {
            name += "Shadow";
        }
        name
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Void,
    /// A scalar, when it has one component.
    Vector(Scalar, u8),
    Matrix {
        scalar: Scalar,
        columns: u8,
        rows: u8,
    },
    /// A `length` of zero is not known yet or, at the end of a storage block, is set when the shader runs.
    Array {
        element: TypeId,
        length: u32,
    },
    /// A struct or an interface block.
    Struct(StructId),
    Image(ImageType),
    /// Vulkan's separate sampler.
    Sampler {
        shadow: bool,
    },
    AtomicCounter,
    /// The 64-bit address of a block.
    Reference(StructId),
    /// Loads as a 32-bit position in [`super::Shader::subroutines`].
    Subroutine(SubroutineTypeId),
    /// A scene that rays can be traced through.
    AccelerationStructure,
    /// The state of one traversal. Only a local, or an element of a local array, can be one.
    RayQuery,
    /// Only a local, or a part of one, can be one.
    CooperativeMatrix(MatrixType),
    /// The 64 bits that stand for a bindless texture or image. `deref_cast` makes them one.
    Handle(ImageType),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StructType {
    pub name: String,
    pub fields: Vec<Field>,
    pub is_block: bool,
    /// How a uniform, storage, push-constant or referenced block is laid out.
    pub packing: Option<Packing>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub ty: TypeId,
    /// What the member declares, with what it inherits from its block filled in.
    pub decorations: Decorations,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Types {
    types: Arena<TypeId, Type>,
    interned: FxHashMap<Type, TypeId>,
    /// Change a definition only by indexing `Types`, which forgets the placements.
    pub structs: Arena<StructId, StructType>,
    pub subroutine_names: Arena<SubroutineTypeId, String>,
    #[serde(skip)]
    pub(super) placements: Placements,
}

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const BOOL: Self = Self::vector(Scalar::Bool, 1);
    pub const INT: Self = Self::vector(Scalar::I32, 1);
    pub const UINT: Self = Self::vector(Scalar::U32, 1);
    pub const FLOAT: Self = Self::vector(Scalar::F32, 1);

    /// Scalars and vectors have the same handle in every [`Types`], so that naming one needs no look-up.
    pub const fn vector(scalar: Scalar, components: u8) -> Self {
        Self(scalar as u32 * 4 + components as u32)
    }
}

/// The types whose handles are the same in every [`Types`].
static FIXED_TYPES: [Type; 1 + 4 * Scalar::VARIANTS.len()] = {
    let mut types = [Type::Void; _];
    let mut index = 1;
    while index < types.len() {
        types[index] = Type::Vector(Scalar::VARIANTS[(index - 1) / 4], (index - 1) as u8 % 4 + 1);
        index += 1;
    }
    types
};

impl Default for Types {
    fn default() -> Self {
        let mut types = Arena::default();
        types.reserve(2 * FIXED_TYPES.len());
        types.extend_from_slice(&FIXED_TYPES);
        Self {
            types,
            interned: FxHashMap::default(),
            structs: Arena::default(),
            subroutine_names: Arena::default(),
            placements: Placements::default(),
        }
    }
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        match ty {
            Type::Void => TypeId::VOID,
            Type::Vector(scalar, components) => TypeId::vector(scalar, components),
            _ => *self.interned.entry(ty).or_insert_with(|| self.types.push(ty)),
        }
    }

    pub fn array(&mut self, element: TypeId, length: u32) -> TypeId {
        self.intern(Type::Array { element, length })
    }

    /// Every declaration makes a new type, whatever its name and members.
    pub fn add_struct(&mut self, definition: StructType) -> TypeId {
        let id = self.structs.push(definition);
        self.intern(Type::Struct(id))
    }

    pub fn as_struct(&self, ty: TypeId) -> Option<&StructType> {
        match self[ty] {
            Type::Struct(id) => Some(&self[id]),
            _ => None,
        }
    }

    /// The definition of a block, or of the blocks in an array.
    pub fn block(&self, ty: TypeId) -> Option<&StructType> {
        self.as_struct(self.without_arrays(ty)).filter(|definition| definition.is_block)
    }

    /// How many blocks a block, or an array of them, is.
    pub fn block_count(&self, ty: TypeId) -> u32 {
        match self[ty] {
            Type::Array { element, length } => self.block_count(element).saturating_mul(length.max(1)),
            _ => 1,
        }
    }

    /// The members of a struct; no other type has any.
    pub fn fields(&self, ty: TypeId) -> &[Field] {
        self.as_struct(ty).map_or(&[], |definition| &definition.fields)
    }

    /// What indexing gives, and how many there are: an array's elements, a matrix's columns, a vector's components.
    pub fn elements(&self, ty: TypeId) -> Option<(TypeId, u32)> {
        match self[ty] {
            Type::Array { element, length } => Some((element, length)),
            Type::Matrix { scalar, columns, rows } => Some((TypeId::vector(scalar, rows), columns.into())),
            Type::Vector(scalar, components @ 2..) => Some((TypeId::vector(scalar, 1), components.into())),
            _ => None,
        }
    }

    /// The types directly inside `ty`, in order: one for each of its [elements](Self::elements) or members.
    pub fn parts(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        let (element, length) = self.elements(ty).unwrap_or((ty, 0));
        let members = self.fields(ty).iter().map(|field| field.ty);
        std::iter::repeat_n(element, length as usize).chain(members)
    }

    pub fn without_arrays(&self, mut ty: TypeId) -> TypeId {
        while let Type::Array { element, .. } = self[ty] {
            ty = element;
        }
        ty
    }

    /// The shape of the value that loading this type gives, if it can be loaded whole.
    pub fn shape(&self, ty: TypeId) -> Option<Shape> {
        match self[ty] {
            Type::Vector(scalar, components) => Some(Shape::new(scalar.bits(), components)),
            Type::Reference(_) | Type::Handle(_) => Some(Shape::scalar(64)),
            Type::Subroutine(_) => Some(Shape::WORD),
            _ => None,
        }
    }

    /// Adds up `weight` over everything inside `ty` that is neither an array nor a struct. The sum saturates.
    #[inline]
    pub fn count(&self, ty: TypeId, weight: &impl Fn(Type) -> u32) -> u32 {
        match self[ty] {
            Type::Array { .. } | Type::Struct(_) => self.count_parts(ty, weight),
            other => weight(other),
        }
    }

    fn count_parts(&self, ty: TypeId, weight: &dyn Fn(Type) -> u32) -> u32 {
        match self[ty] {
            Type::Array { element, length } => self.count_parts(element, weight).saturating_mul(length.max(1)),
            Type::Struct(id) => {
                self[id].fields.iter().fold(0, |sum, field| sum.saturating_add(self.count_parts(field.ty, weight)))
            }
            other => weight(other),
        }
    }

    /// How many scalars an initialiser of this type has.
    pub fn scalar_count(&self, ty: TypeId) -> u32 {
        self.count(ty, &|ty| match ty {
            Type::Vector(_, components) => components.into(),
            Type::Matrix { columns, rows, .. } => u32::from(columns * rows),
            Type::Reference(_) | Type::Handle(_) | Type::Subroutine(_) => 1,
            _ => 0,
        })
    }

    /// How many four-word locations an input or output of this type takes.
    pub fn location_count(&self, ty: TypeId) -> u32 {
        let column = |scalar: Scalar, rows: u8| if scalar.bits() == 64 && rows > 2 { 2 } else { 1 };
        self.count(ty, &|ty| match ty {
            Type::Vector(scalar, components) => column(scalar, components),
            Type::Matrix { scalar, columns, rows } => u32::from(columns) * column(scalar, rows),
            _ => 1,
        })
    }

    pub fn sampler_count(&self, ty: TypeId) -> u32 {
        self.count(ty, &|ty| {
            u32::from(matches!(ty, Type::Image(ImageType { kind: ImageKind::Sampler, .. }) | Type::Sampler { .. }))
        })
    }

    pub fn image_count(&self, ty: TypeId) -> u32 {
        self.count(ty, &|ty| u32::from(matches!(ty, Type::Image(ImageType { kind: ImageKind::Image, .. }))))
    }

    pub fn contains(&self, ty: TypeId, wanted: impl Fn(Type) -> bool) -> bool {
        self.count(ty, &|ty| u32::from(wanted(ty))) > 0
    }

    /// Whether this is an array, or a struct with one somewhere inside.
    pub fn has_array(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Array { .. }) || self.fields(ty).iter().any(|field| self.has_array(field.ty))
    }

    pub fn contains_handle(&self, ty: TypeId) -> bool {
        self.contains(ty, |ty| matches!(ty, Type::Handle(_)))
    }

    pub fn contains_opaque(&self, ty: TypeId) -> bool {
        self.contains(ty, Type::is_opaque)
    }

    /// The type as GLSL writes it, such as `vec3[4][2]`.
    pub fn name(&self, ty: TypeId) -> String {
        self.name_with(ty, &|id| self[id].name.clone())
    }

    /// As [`Self::name`], for a writer that has its own names for structs.
    pub fn name_with(&self, mut ty: TypeId, struct_name: &dyn Fn(StructId) -> String) -> String {
        let mut dimensions = String::new();
        while let Type::Array { element, length } = self[ty] {
            match length {
                0 => dimensions += "[]",
                _ => dimensions += &format!("[{length}]"),
            }
            ty = element;
        }
        let base = match self[ty] {
            Type::Void => "void".into(),
            Type::Vector(scalar, 1) => scalar.name().into(),
            Type::Vector(scalar, components) => {
                [scalar.prefix(), ["vec2", "vec3", "vec4"][usize::from(components) - 2]].concat()
            }
            Type::Matrix { scalar, columns, rows } if columns == rows => format!("{}mat{columns}", scalar.prefix()),
            Type::Matrix { scalar, columns, rows } => format!("{}mat{columns}x{rows}", scalar.prefix()),
            Type::Struct(id) | Type::Reference(id) => struct_name(id),
            Type::Image(image) | Type::Handle(image) => image.name(),
            Type::CooperativeMatrix(matrix) => matrix.name(),
            Type::Sampler { shadow: false } => "sampler".into(),
            Type::Sampler { shadow: true } => "samplerShadow".into(),
            Type::AtomicCounter => "atomic_uint".into(),
            Type::AccelerationStructure => "accelerationStructureEXT".into(),
            Type::RayQuery => "rayQueryEXT".into(),
            Type::Subroutine(id) => self.subroutine_names[id].clone(),
            Type::Array { .. } => unreachable!("the loop has taken all arrays off"),
        };
        base + &dimensions
    }
}

impl Type {
    pub const fn is_opaque(self) -> bool {
        matches!(
            self,
            Self::Image(_) | Self::Sampler { .. } | Self::AtomicCounter | Self::AccelerationStructure | Self::RayQuery
        )
    }

    /// The component type of a scalar, vector or matrix.
    pub const fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Vector(scalar, _) | Self::Matrix { scalar, .. } => Some(scalar),
            _ => None,
        }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        &self.types[ty]
    }
}

impl Index<StructId> for Types {
    type Output = StructType;

    fn index(&self, id: StructId) -> &StructType {
        &self.structs[id]
    }
}

impl IndexMut<StructId> for Types {
    fn index_mut(&mut self, id: StructId) -> &mut StructType {
        self.placements = Placements::default();
        &mut self.structs[id]
    }
}

impl Shape {
    /// A type for a variable that holds values of this shape, whatever their bits mean.
    pub fn unsigned_type(self) -> TypeId {
        let scalar = match self.bits {
            1 => Scalar::Bool,
            8 => Scalar::U8,
            16 => Scalar::U16,
            32 => Scalar::U32,
            _ => Scalar::U64,
        };
        TypeId::vector(scalar, self.components)
    }
}
