//! Types and constants. SPIR-V puts a layout in the type, so one IR type may be declared several times.

use ir::*;
use spirv::{Capability, Decoration, Op as Spv};

use super::Writer;
use super::module::Id;

/// `None` for memory that only the shader sees.
pub type Layout = Option<LayoutRules>;

/// How a member of a struct is laid out.
pub struct Member<'a> {
    pub name: &'a str,
    pub ty: TypeId,
    pub offset: u32,
    pub rules: LayoutRules,
    pub access: Access,
    pub is_relaxed: bool,
}

/// What is left of a type in a block: opaque members live elsewhere.
pub fn has_data(types: &Types, ty: TypeId) -> bool {
    types.contains(ty, |ty| !ty.is_opaque())
}

/// The components that a scalar or vector is stored as.
#[derive(Clone, Copy)]
pub struct Stored {
    pub scalar: Scalar,
    pub components: u8,
}

impl Stored {
    /// Memory with a layout holds no booleans.
    pub fn of(ty: Type, layout: Layout) -> Self {
        match ty {
            Type::Vector(Scalar::Bool, components) if layout.is_some() => Self { scalar: Scalar::U32, components },
            Type::Vector(scalar, components) => Self { scalar, components },
            Type::Reference(_) => Self { scalar: Scalar::U64, components: 1 },
            _ => Self { scalar: Scalar::U32, components: 1 },
        }
    }
}

/// The members of a struct that are in memory.
fn members(types: &Types, ty: TypeId, rules: LayoutRules) -> Vec<Member<'_>> {
    let mut members = Vec::new();
    for (field, (offset, _)) in types.fields(ty).iter().zip(types.place_fields(ty, rules)) {
        if has_data(types, field.ty) {
            members.push(Member {
                name: &field.name,
                ty: field.ty,
                offset,
                rules: rules.enter(field),
                access: field.decorations.access,
                is_relaxed: field.decorations.is_relaxed(),
            });
        }
    }
    members
}

impl Writer<'_> {
    pub(super) fn vector(&mut self, scalar: Scalar, components: u8) -> Id {
        self.module.require(match scalar {
            Scalar::I8 | Scalar::U8 => Capability::Int8,
            Scalar::I16 | Scalar::U16 => Capability::Int16,
            Scalar::I64 | Scalar::U64 => Capability::Int64,
            Scalar::F16 => Capability::Float16,
            Scalar::F64 => Capability::Float64,
            _ => Capability::Shader,
        });
        let component = match scalar {
            Scalar::Bool => self.module.ty(Spv::TypeBool, &[]),
            _ if scalar.is_float() => self.module.ty(Spv::TypeFloat, &[scalar.bits().into()]),
            _ => self.module.ty(Spv::TypeInt, &[scalar.bits().into(), scalar.is_signed().into()]),
        };
        if components == 1 { component } else { self.module.ty(Spv::TypeVector, &[component, components.into()]) }
    }

    pub(super) fn ty(&mut self, ty: TypeId, layout: Layout) -> Id {
        if let Some(&id) = self.aggregates.get(&(ty, layout)) {
            return id;
        }
        let types = &self.shader.types;
        let id = match types[ty] {
            Type::Matrix { scalar, columns, rows } => {
                let column = self.vector(scalar, rows);
                self.module.ty(Spv::TypeMatrix, &[column, columns.into()])
            }
            Type::Array { element, length } => {
                let inner = self.ty(element, layout);
                self.array(inner, length, layout.map(|rules| types.array_stride(element, rules)))
            }
            Type::Struct(id) => match layout {
                Some(rules) => {
                    let decoration = types[id].is_block.then_some(Decoration::Block);
                    self.laid_out_struct(&types[id].name, &members(types, ty, rules), decoration)
                }
                None => self.plain_struct(&types[id]),
            },
            Type::Image(image) if image.kind == ImageKind::Sampler => self.sampled_image_type(image),
            Type::Image(image) => self.image_type(image, None),
            Type::Sampler { .. } => self.module.ty(Spv::TypeSampler, &[]),
            Type::AccelerationStructure => self.scene_type(),
            Type::CooperativeMatrix(matrix) => self.matrix_type(matrix),
            Type::RayQuery => {
                self.module.require(Capability::RayQueryKHR);
                self.module.ty(Spv::TypeRayQueryKHR, &[])
            }
            leaf => {
                let Stored { scalar, components } = Stored::of(leaf, layout);
                return self.vector(scalar, components);
            }
        };
        self.aggregates.insert((ty, layout), id);
        id
    }

    /// A `length` of zero is set when the shader runs.
    pub(super) fn array(&mut self, element: Id, length: u32, stride: Option<u32>) -> Id {
        let (op, operands) = match length {
            0 => (Spv::TypeRuntimeArray, vec![element]),
            _ => (Spv::TypeArray, vec![element, self.word(length)]),
        };
        let Some(stride) = stride else { return self.module.ty(op, &operands) };
        let id = self.module.distinct_type(op, &operands);
        self.module.decorate(id, None, Decoration::ArrayStride, &[stride]);
        id
    }

    pub(super) fn plain_struct(&mut self, definition: &StructType) -> Id {
        let members: Vec<_> = definition.fields.iter().map(|field| self.ty(field.ty, None)).collect();
        let id = self.module.distinct_type(Spv::TypeStruct, &members);
        self.module.name(id, None, &definition.name);
        for (index, field) in (0..).zip(&definition.fields) {
            self.module.name(id, Some(index), &field.name);
        }
        id
    }

    pub(super) fn laid_out_struct(&mut self, name: &str, members: &[Member], decoration: Option<Decoration>) -> Id {
        let ids: Vec<_> = members.iter().map(|member| self.ty(member.ty, Some(member.rules))).collect();
        let id = self.module.distinct_type(Spv::TypeStruct, &ids);
        self.module.name(id, None, name);
        if let Some(decoration) = decoration {
            self.module.decorate(id, None, decoration, &[]);
        }
        for (index, member) in (0..).map(Some).zip(members) {
            self.module.name(id, index, member.name);
            self.module.decorate(id, index, Decoration::Offset, &[member.offset]);
            if member.is_relaxed {
                self.module.decorate(id, index, Decoration::RelaxedPrecision, &[]);
            }
            if let Some(stride) = self.shader.types.matrix_stride(member.ty, member.rules) {
                let order = if member.rules.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
                self.module.decorate(id, index, order, &[]);
                self.module.decorate(id, index, Decoration::MatrixStride, &[stride]);
            }
            self.decorate_access(id, index, member.access - Access::RESTRICT);
        }
        id
    }

    pub(super) fn decorate_access(&mut self, id: Id, member: Option<u32>, mut access: Access) {
        if self.module.has_vulkan_memory_model() {
            access -= Access::COHERENT | Access::VOLATILE;
        }
        let decorations = [
            (Access::COHERENT | Access::VOLATILE, Decoration::Coherent),
            (Access::VOLATILE, Decoration::Volatile),
            (Access::RESTRICT, Decoration::Restrict),
            (Access::READONLY, Decoration::NonWritable),
            (Access::WRITEONLY, Decoration::NonReadable),
        ];
        for (implying, decoration) in decorations {
            if access.intersects(implying) {
                self.module.decorate(id, member, decoration, &[]);
            }
        }
    }

    pub(super) fn word(&mut self, value: u32) -> Id {
        self.constant(Scalar::U32, &[value.into()])
    }

    pub(super) fn splat(&mut self, scalar: Scalar, components: u8, bits: u64) -> Id {
        self.constant(scalar, &[bits; 4][..components.into()])
    }

    pub(super) fn constant(&mut self, scalar: Scalar, components: &[u64]) -> Id {
        let ty = self.vector(scalar, components.len() as u8);
        let [bits] = *components else {
            let parts: Vec<_> = components.iter().map(|&bits| self.constant(scalar, &[bits])).collect();
            return self.module.constant(Spv::ConstantComposite, ty, &parts);
        };
        let bits = if scalar.is_signed() { sign_extend(bits, scalar.bits()) as u64 } else { bits };
        match scalar.bits() {
            1 => self.module.constant(if bits == 0 { Spv::ConstantFalse } else { Spv::ConstantTrue }, ty, &[]),
            64 => self.module.constant(Spv::Constant, ty, &[bits as u32, (bits >> 32) as u32]),
            _ => self.module.constant(Spv::Constant, ty, &[bits as u32]),
        }
    }

    /// A constant of any type, which takes its scalars from the front of `scalars`.
    pub(super) fn initializer(&mut self, ty: TypeId, scalars: &mut &[u64]) -> Id {
        let types = &self.shader.types;
        if let Type::Vector(scalar, components) = types[ty] {
            let bits = scalars.split_off(..components.into()).expect("an initialiser fills its type");
            return self.constant(scalar, bits);
        }
        let parts: Vec<_> = types.parts(ty).map(|part| self.initializer(part, scalars)).collect();
        let ty = self.ty(ty, None);
        self.module.constant(Spv::ConstantComposite, ty, &parts)
    }
}
