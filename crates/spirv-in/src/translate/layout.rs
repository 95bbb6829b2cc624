//! The types of blocks in buffers.
//!
//! SPIR-V gives every offset and stride as a number. The IR has a packing for each block, and offsets for the members
//! that depart from it. So a block gets the packing that has its strides, and as many of its offsets as any.

use ir::{Access, Decorations, Field, LayoutRules, Packing, Scalar, StructId, StructType, TypeId, Types};
use rustc_hash::FxHashMap;
use spirv::Decoration;

use super::Translator;
use super::types::Type;
use crate::binary::Id;
use crate::fault::{Fault, Result, ensure};
use crate::module::Target;

/// What has been made for one block, and the strides that its packing must give.
#[derive(Default)]
struct Contents {
    structs: FxHashMap<Id, TypeId>,
    /// A struct in an array gets a last member that takes it to the array's stride.
    pads_elements: bool,
    strides: Vec<Stride>,
}

struct Stride {
    /// An array, or a matrix.
    ty: TypeId,
    row_major: bool,
    bytes: u32,
}

/// How the matrices of a member lie.
#[derive(Clone, Copy, Default)]
struct Matrices {
    row_major: bool,
    stride: Option<u32>,
}

/// How well a packing suits the offsets of a block, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// Some members lie further on than they need to.
    Aligned,
    Misaligned,
}

/// The rest is kept for what lies after the last offset.
const LAST_OFFSET: u32 = 1 << 30;

const STD140_FIRST: [Packing; 3] = [Packing::Std140, Packing::Std430, Packing::Scalar];
const STD430_FIRST: [Packing; 3] = [Packing::Std430, Packing::Std140, Packing::Scalar];

impl Translator<'_> {
    /// A uniform, storage or push-constant block.
    pub(super) fn block_type(&mut self, ty: Id, name: String, is_uniform: bool) -> Result<TypeId> {
        let block = self.b.shader.types.structs.push(StructType { name, is_block: true, ..StructType::default() });
        self.fill_block(block, ty, if is_uniform { STD140_FIRST } else { STD430_FIRST })?;
        Ok(self.b.shader.types.intern(ir::Type::Struct(block)))
    }

    /// The block that an address of a `pointee` is cast to. Anything but a struct becomes the one member of a block.
    pub(super) fn referenced_block(&mut self, pointee: Id) -> Result<StructId> {
        if let Some(&known) = self.types.references.get(&pointee) {
            return Ok(known);
        }
        let name = self.name(pointee).unwrap_or_else(|| "Pointer".into());
        let name = self.globals.unique_name(name);
        let block = self.b.shader.types.structs.push(StructType { name, is_block: true, ..StructType::default() });
        // It may hold a pointer to its own type.
        self.types.references.insert(pointee, block);
        let filled = self.step(|this| this.fill_block(block, pointee, STD430_FIRST));
        if filled.is_err() {
            // A caller may go on with another layout, and must then meet the fault again, and not an empty block.
            self.types.references.remove(&pointee);
        }
        filled.map(|()| block)
    }

    fn fill_block(&mut self, block: StructId, ty: Id, packings: [Packing; 3]) -> Result<()> {
        // An optimiser may have dropped the last members of a struct, and kept the stride of its array.
        self.fill_with(block, ty, packings, Contents::default())
            .or_else(|_| self.fill_with(block, ty, packings, Contents { pads_elements: true, ..Contents::default() }))
    }

    fn fill_with(&mut self, block: StructId, ty: Id, packings: [Packing; 3], mut contents: Contents) -> Result<()> {
        let fields = match self.types.get(ty)?.clone() {
            Type::Struct(members) => self.placed_fields(ty, &members, &mut contents)?,
            _ => {
                let ty = self.placed_type(ty, Matrices::default(), &mut contents)?;
                vec![Field { name: "value".into(), ty, ..Field::default() }]
            }
        };
        let types = &mut self.b.shader.types;
        types[block].fields = fields;

        let inner = contents.structs.values().filter_map(|&ty| match types[ty] {
            ir::Type::Struct(id) => Some(id),
            _ => None,
        });
        let structs: Vec<StructId> = inner.chain([block]).collect();
        let has_strides = |&packing: &Packing| contents.strides.iter().all(|stride| stride.holds(types, packing));
        let fit = |&packing: &Packing| structs.iter().flat_map(|&id| fits(types, id, packing)).max();
        let packing = packings.into_iter().filter(has_strides).min_by_key(fit).ok_or_else(|| {
            let name = &types[block].name;
            Fault::not_offered(format_args!("a block such as `{name}`, whose strides are those of no one packing,"))
        })?;

        types[block].packing = Some(packing);
        for id in structs {
            for (member, fit) in fits(types, id, packing).into_iter().enumerate() {
                if fit == Fit::Exact {
                    types[id].fields[member].decorations.offset = None;
                }
            }
        }
        Ok(())
    }

    fn placed_fields(&mut self, ty: Id, members: &[Id], contents: &mut Contents) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        for (member, name) in self.member_names(ty, members.len()).into_iter().enumerate() {
            let target = Target::member(ty, member);
            let is_matrix = matches!(self.types.get(self.types.without_arrays(members[member])?)?, Type::Matrix { .. });
            let row_major = is_matrix && self.module.has(target, Decoration::RowMajor);
            let matrices = Matrices { row_major, stride: self.module.number(target, Decoration::MatrixStride) };
            let offset = self.module.number(target, Decoration::Offset);
            ensure(offset.is_some_and(|offset| offset < LAST_OFFSET), "a member of a block has no valid `Offset`")?;
            let decorations = Decorations { offset, row_major, access: self.access(target), ..Decorations::default() };
            let ty = self.step(|this| this.placed_type(members[member], matrices, contents))?;
            fields.push(Field { name, ty, decorations });
        }
        Ok(fields)
    }

    fn placed_type(&mut self, ty: Id, matrices: Matrices, contents: &mut Contents) -> Result<TypeId> {
        let (placed, stride) = match self.types.get(ty)?.clone() {
            Type::Array { element, length } => {
                let element = self.placed_type(element, matrices, contents)?;
                let stride = self.module.number(ty, Decoration::ArrayStride);
                if let Some(stride) = stride.filter(|_| contents.pads_elements) {
                    pad(&mut self.b.shader.types, element, stride);
                }
                (self.b.shader.types.array(element, length), stride)
            }
            Type::Struct(_) if let Some(&known) = contents.structs.get(&ty) => (known, None),
            Type::Struct(members) => {
                let fields = self.placed_fields(ty, &members, contents)?;
                let definition = StructType { name: self.struct_name(ty), fields, ..StructType::default() };
                let placed = self.b.shader.types.add_struct(definition);
                contents.structs.insert(ty, placed);
                (placed, None)
            }
            Type::Matrix { .. } => (self.simple_type(ty)?, matrices.stride),
            Type::RayQuery | Type::CooperativeMatrix { .. } => {
                return Err(Fault::new("only a local can hold this type"));
            }
            _ if self.types.is_opaque(ty)? => return Err(Fault::new("a block cannot hold an image or a sampler")),
            _ => (self.simple_type(ty)?, None),
        };
        if let Some(bytes) = stride {
            contents.strides.push(Stride { ty: placed, row_major: matrices.row_major, bytes });
        }
        Ok(placed)
    }

    pub(super) fn access(&self, target: Target) -> Access {
        let qualifiers = [
            (Decoration::Coherent, Access::COHERENT),
            (Decoration::Volatile, Access::VOLATILE),
            (Decoration::Restrict, Access::RESTRICT),
            (Decoration::NonWritable, Access::READONLY),
            (Decoration::NonReadable, Access::WRITEONLY),
        ];
        let declared = qualifiers.into_iter().filter(|&(decoration, _)| self.module.has(target, decoration));
        declared.map(|(_, access)| access).collect()
    }
}

impl Stride {
    fn holds(&self, types: &Types, packing: Packing) -> bool {
        let rules = LayoutRules { packing, row_major: self.row_major };
        match types[self.ty] {
            ir::Type::Array { element, .. } => types.array_stride(element, rules) == self.bytes,
            _ => types.matrix_stride(self.ty, rules) == Some(self.bytes),
        }
    }
}

/// Gives a struct a word that ends at `stride`, if its members leave room for one under every packing.
fn pad(types: &mut Types, element: TypeId, stride: u32) {
    let ir::Type::Struct(id) = types[element] else { return };
    let end_of = |field: &Field| {
        let size = types.extent(field.ty, LayoutRules::new(Packing::Std140).enter(field)).size;
        field.decorations.offset.unwrap_or(0).saturating_add(size)
    };
    let end = types[id].fields.iter().map(end_of).max().unwrap_or(0);
    let Some(offset) = stride.checked_sub(4).filter(|&offset| offset >= end && offset < LAST_OFFSET) else { return };
    let decorations = Decorations { offset: Some(offset), ..Decorations::default() };
    types[id].fields.push(Field { name: "padding_".into(), ty: TypeId::vector(Scalar::U32, 1), decorations });
}

/// For each member of a struct, how its offset stands to the one that `packing` would give it.
fn fits(types: &Types, id: StructId, packing: Packing) -> Vec<Fit> {
    let mut end = 0_u32;
    let fit = |field: &Field| {
        let extent = types.extent(field.ty, LayoutRules::new(packing).enter(field));
        let natural = end.checked_next_multiple_of(extent.align).unwrap_or(u32::MAX);
        let offset = field.decorations.offset.unwrap_or(natural);
        end = offset.saturating_add(extent.size);
        if offset == natural {
            Fit::Exact
        } else if offset.is_multiple_of(extent.align) {
            Fit::Aligned
        } else {
            Fit::Misaligned
        }
    };
    types[id].fields.iter().map(fit).collect()
}
