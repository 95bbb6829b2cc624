//! SPIR-V's types, and the IR's types for those that have no layout in memory.

use std::rc::Rc;

use front::rvalue::Rvalue;
use ir::{
    Dim, Field, ImageFormat, ImageKind, ImageType, MatrixOp, MatrixType, Scalar, Shape, StructId, StructType, TypeId,
};
use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};
use strum::VariantArray;

use super::{Translator, WRONG_TYPE};
use crate::binary::{Id, Instruction};
use crate::fault::{Fault, Result, ensure};

const DEEPEST: u32 = 32;
const MOST_MEMBERS: u32 = 1 << 14;
const MOST_SCALARS: u32 = 1 << 26;
/// Of a value that is copied or built whole.
const MOST_VALUE_SCALARS: u32 = 1 << 17;

#[derive(Clone)]
pub enum Type {
    Void,
    /// With one component it is a scalar, and its own `component`.
    Vector {
        component: Id,
        scalar: Scalar,
        count: u8,
    },
    Matrix {
        column: Id,
        count: u8,
    },
    /// A length of zero is set when the shader runs.
    Array {
        element: Id,
        length: u32,
    },
    Struct(Rc<[Id]>),
    /// Its kind is `Sampler` if it is an `OpTypeSampledImage`.
    Image {
        image: ImageType,
        format: Option<ImageFormat>,
    },
    Sampler,
    /// An acceleration structure.
    Scene,
    RayQuery,
    CooperativeMatrix {
        component: Id,
        matrix: MatrixType,
    },
    Pointer {
        class: StorageClass,
        pointee: Id,
    },
    Function,
}

/// How large a type is, with all that is inside it.
#[derive(Clone, Copy)]
struct Size {
    depth: u32,
    members: u32,
    scalars: u32,
}

#[derive(Default)]
pub struct TypeTable {
    declared: FxHashMap<Id, (Type, Size)>,
    plain: FxHashMap<Id, TypeId>,
    /// The block that a pointer to each type in a physical buffer refers to.
    pub references: FxHashMap<Id, StructId>,
    pub has_cooperative_matrices: bool,
}

impl TypeTable {
    pub fn get(&self, ty: Id) -> Result<&Type> {
        Ok(&self.entry(ty)?.0)
    }

    fn entry(&self, ty: Id) -> Result<&(Type, Size)> {
        self.declared.get(&ty).ok_or_else(|| Fault::new(format!("%{ty} is no type")))
    }

    /// The scalar and the number of components.
    pub fn vector(&self, ty: Id) -> Result<(Scalar, u8)> {
        match *self.get(ty)? {
            Type::Vector { scalar, count, .. } => Ok((scalar, count)),
            _ => Err(Fault::new(WRONG_TYPE)),
        }
    }

    pub fn matrix(&self, ty: Id) -> Option<MatrixType> {
        if let Ok(&Type::CooperativeMatrix { matrix, .. }) = self.get(ty) { Some(matrix) } else { None }
    }

    /// `None` unless one IR value holds it.
    pub fn leaf_shape(&self, ty: Id) -> Result<Option<Shape>> {
        Ok(match *self.get(ty)? {
            Type::Vector { scalar, count, .. } => Some(Shape::new(scalar.bits(), count)),
            Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => Some(Shape::scalar(64)),
            _ => None,
        })
    }

    pub fn shape(&self, ty: Id) -> Result<Shape> {
        self.leaf_shape(ty)?.ok_or_else(|| Fault::new(WRONG_TYPE))
    }

    pub fn pointee(&self, pointer: Id) -> Result<(StorageClass, Id)> {
        match *self.get(pointer)? {
            Type::Pointer { class, pointee } => Ok((class, pointee)),
            _ => Err(Fault::new(WRONG_TYPE)),
        }
    }

    /// Whether it is an image, a sampler, a scene or a logical pointer, none of which the IR has values for.
    pub fn is_opaque(&self, ty: Id) -> Result<bool> {
        Ok(match self.get(ty)? {
            Type::Pointer { class, .. } => *class != StorageClass::PhysicalStorageBuffer,
            other => matches!(other, Type::Image { .. } | Type::Sampler | Type::Scene),
        })
    }

    pub fn without_arrays(&self, mut ty: Id) -> Result<Id> {
        while let Type::Array { element, .. } = self.get(ty)? {
            ty = *element;
        }
        Ok(ty)
    }

    /// The types of the columns, elements or members of a value.
    pub fn parts(&self, ty: Id) -> Result<Vec<Id>> {
        let (declared, size) = self.entry(ty)?;
        if size.scalars > MOST_VALUE_SCALARS {
            return Err(Fault::new(format!("a value has more than the limit of {MOST_VALUE_SCALARS} scalars")));
        }
        match *declared {
            Type::Matrix { column, count } => Ok(vec![column; count.into()]),
            Type::Array { element, length: length @ 1.. } => Ok(vec![element; length as usize]),
            Type::Struct(ref members) => Ok(members.to_vec()),
            _ => Err(Fault::not_offered("a value of this type")),
        }
    }

    fn size_of(&self, ty: &Type) -> Result<Size> {
        let repeated = |inner: Id, count: u32| {
            let Size { depth, members, scalars } = self.entry(inner)?.1;
            Ok(Size { depth: depth + 1, members, scalars: scalars.saturating_mul(count.max(1)) })
        };
        match *ty {
            Type::Vector { count, .. } => Ok(Size { depth: 0, members: 0, scalars: count.into() }),
            Type::Matrix { column, count } => repeated(column, count.into()),
            Type::Array { element, length } => repeated(element, length),
            Type::Struct(ref members) => {
                // An empty struct counts as a scalar, so that an array of them has a size.
                let mut size = Size { depth: 1, members: 0, scalars: u32::from(members.is_empty()) };
                for &member in members.iter() {
                    let inner = self.entry(member)?.1;
                    size.depth = size.depth.max(inner.depth + 1);
                    size.members = size.members.saturating_add(inner.members + 1);
                    size.scalars = size.scalars.saturating_add(inner.scalars);
                }
                Ok(size)
            }
            _ => Ok(Size { depth: 0, members: 0, scalars: 1 }),
        }
    }
}

impl Translator<'_> {
    pub(super) fn declare_type(&mut self, instruction: Instruction) -> Result<()> {
        let id = instruction.get(0)?;
        let ty = self.read_type(id, instruction)?;
        let is_pointer = |ty: &Type| matches!(ty, Type::Pointer { .. });
        let is_free = self.types.get(id).ok().is_none_or(|forward| is_pointer(forward) && is_pointer(&ty));
        ensure(is_free, "a type is declared twice")?;
        let size = self.types.size_of(&ty)?;
        if size.depth > DEEPEST || size.members > MOST_MEMBERS || size.scalars > MOST_SCALARS {
            let limits = format!("{DEEPEST} levels, {MOST_MEMBERS} members and {MOST_SCALARS} scalars");
            return Err(Fault::new(format!("a type is past the limits of {limits}")));
        }
        self.types.declared.insert(id, (ty, size));
        Ok(())
    }

    fn read_type(&mut self, id: Id, instruction: Instruction) -> Result<Type> {
        let scalar = |scalar| Type::Vector { component: id, scalar, count: 1 };
        let class = || instruction.enumerant(1, "storage class", StorageClass::from_u32);
        Ok(match (instruction.op, instruction.from(1)) {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => scalar(Scalar::Bool),
            (Op::TypeInt, &[bits, signed]) => {
                scalar(scalar_of(bits, if signed == 0 { Scalar::is_unsigned } else { Scalar::is_signed })?)
            }
            (Op::TypeFloat, &[bits]) => scalar(scalar_of(bits, Scalar::is_float)?),
            (Op::TypeVector, &[component, count @ 2..=4]) => {
                let (scalar, components) = self.types.vector(component)?;
                ensure(components == 1, WRONG_TYPE)?;
                Type::Vector { component, scalar, count: count as u8 }
            }
            (Op::TypeMatrix, &[column, count @ 2..=4]) => {
                let (scalar, rows) = self.types.vector(column)?;
                if !scalar.is_float() || rows == 1 {
                    return Err(Fault::new("a matrix must have vectors of floats as columns"));
                }
                Type::Matrix { column, count: count as u8 }
            }
            (Op::TypeArray, &[element, length]) => {
                // A length that is specialised to nothing is taken as 1, as in GLSL.
                Type::Array { element, length: (self.known(length)? as i32).max(1) as u32 }
            }
            (Op::TypeRuntimeArray, &[element]) => Type::Array { element, length: 0 },
            (Op::TypeStruct, members) => Type::Struct(members.into()),
            (Op::TypeImage, _) => self.image_type(instruction)?,
            (Op::TypeSampledImage, &[image]) => match *self.types.get(image)? {
                Type::Image { image, .. } if image.kind == ImageKind::Texture => {
                    Type::Image { image: ImageType { kind: ImageKind::Sampler, ..image }, format: None }
                }
                _ => return Err(Fault::new(WRONG_TYPE)),
            },
            (Op::TypeSampler, _) => Type::Sampler,
            (Op::TypeAccelerationStructureKHR, _) => Type::Scene,
            (Op::TypeRayQueryKHR, _) => Type::RayQuery,
            (Op::TypeCooperativeMatrixKHR, _) => self.matrix_type(instruction)?,
            (Op::TypePointer, &[_, pointee]) => Type::Pointer { class: class()?, pointee },
            (Op::TypeForwardPointer, _) => Type::Pointer { class: class()?, pointee: 0 },
            (Op::TypeFunction, _) => Type::Function,
            _ => return Err(Fault::not_offered("this type")),
        })
    }

    fn image_type(&self, instruction: Instruction) -> Result<Type> {
        /// The `Sampled` operand of an image that is read and written without a sampler.
        const STORAGE: u32 = 2;
        let [_, texel, _, depth, arrayed, multisampled, sampled, format] = instruction.take()?;
        let (texel, _) = self.types.vector(texel)?;
        if texel.bits() != 32 {
            return Err(Fault::not_offered(format_args!("an image of `{}`", texel.name())));
        }
        let mut kind = if sampled == STORAGE { ImageKind::Image } else { ImageKind::Texture };
        let dim = match instruction.enumerant(2, "dimension", spirv::Dim::from_u32)? {
            spirv::Dim::Dim1D => Dim::D1,
            spirv::Dim::Dim2D => Dim::D2,
            spirv::Dim::Dim3D => Dim::D3,
            spirv::Dim::DimCube => Dim::Cube,
            spirv::Dim::DimRect => Dim::Rect,
            spirv::Dim::DimBuffer => Dim::Buffer,
            spirv::Dim::DimSubpassData => {
                kind = ImageKind::SubpassInput;
                Dim::D2
            }
            other => return Err(Fault::not_offered(format_args!("an image of `{other:?}`"))),
        };
        let image =
            ImageType { kind, dim, texel, arrayed: arrayed != 0, multisampled: multisampled != 0, shadow: depth == 1 };
        let can_have_layers = matches!(dim, Dim::D1 | Dim::D2 | Dim::Cube) && kind != ImageKind::SubpassInput;
        ensure(can_have_layers || !image.arrayed, "an image of this kind has no layers")?;
        ensure(dim == Dim::D2 || !image.multisampled, "an image of this kind has no samples")?;
        let format = match format.checked_sub(1).filter(|_| kind == ImageKind::Image) {
            Some(place) => {
                Some(*ImageFormat::VARIANTS.get(place as usize).ok_or_else(|| Fault::not_offered("this format"))?)
            }
            None => None,
        };
        Ok(Type::Image { image, format })
    }

    /// The type of a variable that is in no buffer.
    pub(super) fn plain_type(&mut self, ty: Id) -> Result<TypeId> {
        if let Some(&known) = self.types.plain.get(&ty) {
            return Ok(known);
        }
        let plain = match self.types.get(ty)?.clone() {
            Type::Array { length: 0, .. } => return Err(Fault::new("an array here must have a length")),
            Type::Array { element, length } => {
                let element = self.plain_type(element)?;
                self.b.shader.types.array(element, length)
            }
            Type::Struct(members) => {
                let mut fields = Vec::new();
                for (name, &member) in self.member_names(ty, members.len()).into_iter().zip(members.iter()) {
                    fields.push(Field { name, ty: self.plain_type(member)?, ..Field::default() });
                }
                let name = self.struct_name(ty);
                self.b.shader.types.add_struct(StructType { name, fields, ..StructType::default() })
            }
            _ => self.simple_type(ty)?,
        };
        self.types.plain.insert(ty, plain);
        Ok(plain)
    }

    /// A type that is neither an array nor a struct.
    pub(super) fn simple_type(&mut self, ty: Id) -> Result<TypeId> {
        let simple = match *self.types.get(ty)? {
            Type::Vector { scalar, count, .. } => ir::Type::Vector(scalar, count),
            Type::Matrix { column, count } => {
                let (scalar, rows) = self.types.vector(column)?;
                ir::Type::Matrix { scalar, columns: count, rows }
            }
            // Only a combined sampler can be a shadow type.
            Type::Image { image, .. } => {
                ir::Type::Image(ImageType { shadow: image.shadow && image.kind == ImageKind::Sampler, ..image })
            }
            Type::Sampler => ir::Type::Sampler { shadow: false },
            Type::Scene => ir::Type::AccelerationStructure,
            Type::RayQuery => ir::Type::RayQuery,
            Type::CooperativeMatrix { matrix, .. } => ir::Type::CooperativeMatrix(matrix),
            Type::Pointer { class: StorageClass::PhysicalStorageBuffer, pointee } => {
                ir::Type::Reference(self.referenced_block(pointee)?)
            }
            _ => return Err(Fault::not_offered("a variable that holds this type")),
        };
        Ok(self.b.shader.types.intern(simple))
    }

    /// Whatever an id stands for has been checked against its type, so its users need look only at that.
    pub(super) fn check_value(&mut self, ty: Id, value: &Rvalue) -> Result<()> {
        const MISMATCH: &str = "the result does not have the type that is declared for it";
        match (self.types.leaf_shape(ty)?, value) {
            (_, &Rvalue::Leaf(leaf)) if let Some(matrix) = self.b.shader.matrix_at(leaf) => {
                ensure(self.types.matrix(ty) == Some(matrix), MISMATCH)
            }
            (Some(shape), &Rvalue::Leaf(leaf)) => ensure(self.b.shape(leaf) == shape, MISMATCH),
            (None, Rvalue::Parts(parts)) => {
                let types = self.types.parts(ty)?;
                ensure(types.len() == parts.len(), MISMATCH)?;
                let mut pairs = types.into_iter().zip(parts.iter());
                pairs.try_for_each(|(ty, part)| self.step(|this| this.check_value(ty, part)))
            }
            _ => Err(Fault::new(MISMATCH)),
        }
    }

    /// A value whose scalars and vectors come from `leaf`.
    pub(super) fn filled(&mut self, ty: Id, leaf: fn(&mut ir::Builder, Shape) -> ir::Value) -> Result<Rvalue> {
        if let Some(shape) = self.types.leaf_shape(ty)? {
            return Ok(leaf(&mut self.b, shape).into());
        }
        if let Some(matrix) = self.types.matrix(ty) {
            let element = leaf(&mut self.b, Shape::scalar(matrix.scalar.bits()));
            return Ok(self.b.matrix_result(ir::Op::cmat_construct, matrix, MatrixOp::default(), &[element]).into());
        }
        self.types.parts(ty)?.into_iter().map(|part| self.step(|this| this.filled(part, leaf))).collect()
    }

    pub(super) fn undefined(&mut self, ty: Id) -> Result<Rvalue> {
        self.filled(ty, |b, shape| b.undef(shape))
    }
}

pub fn scalar_of(bits: u32, is_of_class: fn(Scalar) -> bool) -> Result<Scalar> {
    let found = Scalar::VARIANTS.iter().find(|&&scalar| is_of_class(scalar) && u32::from(scalar.bits()) == bits);
    found.copied().ok_or_else(|| Fault::not_offered(format_args!("a number of {bits} bits")))
}
