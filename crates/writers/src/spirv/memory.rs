//! Pointers, loads, stores, atomics and barriers. A whole deref chain becomes one access chain where it is used.

use ir::*;
use link::descriptor_count;
use spirv::{Capability, Decoration, MemoryAccess, MemorySemantics, Op as Spv, StorageClass};

use super::Writer;
use super::module::{Id, NO_RESULT};
use super::resources::Data;
use super::types::{Stored, has_data};
use crate::typed::clamp_index;

/// Memory semantics that order nothing.
const RELAXED: u32 = 0;

#[derive(Clone, Copy)]
pub struct Pointer {
    pub id: Id,
    pub pointee: Id,
    class: StorageClass,
    stored: Stored,
    pub is_non_uniform: bool,
}

impl Writer<'_> {
    pub(super) fn pointer(&mut self, deref: Value) -> Pointer {
        let types = &self.shader.types;
        let path = self.shader.deref_path(deref);
        let ty = self.shader.pointee(deref).ty;
        let root = self.shader.root_variable(deref);
        let is_non_uniform = path.iter().any(|&link| self.function[link].flags.contains(Flags::NON_UNIFORM));
        let (data, indices, pointee) = match (types[ty], root) {
            (Type::Image(_) | Type::Sampler { .. } | Type::AccelerationStructure, Some(root)) => {
                let part = self.declared[root].opaque[self.opaque_part(&path)];
                let indices = self.flat_index(&path[1..]).into_iter().collect();
                (Data::plain(part.variable, StorageClass::UniformConstant), indices, part.element_type)
            }
            (Type::AtomicCounter, Some(root)) => {
                let word = self.vector(Scalar::U32, 1);
                let first = self.shader.variables[root].decorations.offset;
                let first = self.word(first.unwrap_or(0) / 4);
                let index = self.flat_index(&path[1..]);
                let index = index.map_or(first, |index| self.module.op(Spv::IAdd, word, &[first, index]));
                (self.data(path[0]), vec![self.word(0), index], word)
            }
            _ => {
                let data = self.data(path[0]);
                (data, self.indices(&path, data), self.ty(ty, data.layout))
            }
        };
        let mut id = data.variable;
        if !indices.is_empty() {
            let pointer = self.module.pointer(data.class, pointee);
            id = self.module.op(Spv::AccessChain, pointer, &[&[id], &indices[..]].concat());
        }
        let is_non_uniform = is_non_uniform && !indices.is_empty() && self.require_non_uniform(types[ty], data.class);
        let pointer =
            Pointer { id, pointee, class: data.class, stored: Stored::of(types[ty], data.layout), is_non_uniform };
        self.inherit_non_uniform(id, &[pointer]);
        pointer
    }

    /// What the first link of a chain points at.
    fn data(&mut self, root: Value) -> Data {
        let pointee = self.shader.pointee(root);
        if self.function[root].op == Op::deref_var {
            return self.declared[pointee.variable()].data.expect("a variable that is used is declared");
        }
        let class = StorageClass::PhysicalStorageBuffer;
        let layout = self.shader.types.block_rules(pointee.ty);
        self.module.require(Capability::PhysicalStorageBufferAddresses);
        self.require_storage(pointee.ty, class);
        let block = self.ty(pointee.ty, layout);
        let address = self.operand(root, 0);
        let ty = self.module.pointer(class, block);
        Data { variable: self.module.op(Spv::ConvertUToPtr, ty, &[address]), class, layout, member: None }
    }

    fn indices(&mut self, path: &[Value], data: Data) -> Vec<Id> {
        let types = &self.shader.types;
        let is_descriptor = matches!(self.shader.pointee(path[0]).mode, Mode::Ubo | Mode::Ssbo);
        let outer = path[1..].iter().take_while(|&&link| is_descriptor && self.function[link].op == Op::deref_array);
        let (outer, inner) = path[1..].split_at(outer.count());
        let mut indices = Vec::new();
        if let Some(member) = data.member {
            indices.push(self.word(member));
        }
        indices.extend(self.flat_index(outer));
        for &link in inner {
            indices.push(match self.function[link].op {
                Op::deref_array => self.index(link),
                _ => {
                    // Opaque members are not in the struct.
                    let member = self.fields_before(link).iter().filter(|field| has_data(types, field.ty)).count();
                    self.word(member as u32)
                }
            });
        }
        indices
    }

    fn fields_before(&self, member: Value) -> &[Field] {
        let parent = self.shader.pointee(self.function.args(member)[0]).ty;
        &self.shader.types.fields(parent)[..self.shader.pointee(member).index as usize]
    }

    fn opaque_part(&self, path: &[Value]) -> usize {
        let members = path.iter().filter(|&&link| self.function[link].op == Op::deref_struct);
        let before = members.flat_map(|&member| self.fields_before(member));
        before.map(|field| descriptor_count(&self.shader.types, field.ty) as usize).sum()
    }

    fn length(&self, element: Value) -> u32 {
        let parent = self.shader.pointee(self.function.args(element)[0]).ty;
        self.shader.types.elements(parent).map_or(0, |(_, length)| length)
    }

    /// A constant index out of range is undefined in the IR, and may make a module invalid.
    fn index(&mut self, element: Value) -> Id {
        match self.function.scalar_constant(self.function.args(element)[1]) {
            Some(index) => self.word(clamp_index(index as u32, self.length(element))),
            None => self.operand(element, 1),
        }
    }

    /// One index for all the arrays that these links go through.
    fn flat_index(&mut self, links: &[Value]) -> Option<Id> {
        let mut flat = None;
        for &link in links.iter().filter(|&&link| self.function[link].op == Op::deref_array) {
            let word = self.vector(Scalar::U32, 1);
            let index = self.index(link);
            flat = Some(flat.map_or(index, |outer| {
                let length = self.word(self.length(link));
                let start = self.module.op(Spv::IMul, word, &[outer, length]);
                self.module.op(Spv::IAdd, word, &[start, index])
            }));
        }
        flat
    }

    /// Tells whether there is such a thing as a non-uniform pointer to this.
    fn require_non_uniform(&mut self, ty: Type, class: StorageClass) -> bool {
        use Capability::*;
        self.module.require(match (ty, class) {
            (Type::Image(image), _) => match (image.kind, image.dim) {
                (ImageKind::SubpassInput, _) => InputAttachmentArrayNonUniformIndexing,
                (ImageKind::Image, Dim::Buffer) => StorageTexelBufferArrayNonUniformIndexing,
                (ImageKind::Image, _) => StorageImageArrayNonUniformIndexing,
                (_, Dim::Buffer) => UniformTexelBufferArrayNonUniformIndexing,
                _ => SampledImageArrayNonUniformIndexing,
            },
            (Type::Sampler { .. }, _) => SampledImageArrayNonUniformIndexing,
            (Type::AccelerationStructure, _) => ShaderNonUniform,
            (_, StorageClass::Uniform) => UniformBufferArrayNonUniformIndexing,
            (_, StorageClass::StorageBuffer) => StorageBufferArrayNonUniformIndexing,
            _ => return false,
        });
        self.module.require(ShaderNonUniform);
        true
    }

    /// Marks what is made from these pointers.
    pub(super) fn inherit_non_uniform(&mut self, id: Id, pointers: &[Pointer]) -> Id {
        if pointers.iter().any(|pointer| pointer.is_non_uniform) {
            self.module.decorate(id, None, Decoration::NonUniform, &[]);
        }
        id
    }

    /// The optional operands of an `access` through `deref`: a mask, and then what its bits need in their order.
    pub(super) fn memory_operands(&mut self, access: Value, deref: Value, pointer: Pointer) -> Vec<u32> {
        let mut mask = MemoryAccess::NONE;
        let mut operands = Vec::new();
        if pointer.class == StorageClass::PhysicalStorageBuffer {
            // An access through a buffer reference must state its alignment.
            mask |= MemoryAccess::ALIGNED;
            operands.push(pointer.stored.scalar.bytes());
        }
        let mode = self.shader.pointee(deref).mode;
        if self.module.has_vulkan_memory_model() && matches!(mode, Mode::Ssbo | Mode::Global | Mode::Shared) {
            let qualifiers = self.shader.memory_place(deref).qualifiers;
            let Inst { op, flags, .. } = self.function[access];
            mask |= MemoryAccess::NON_PRIVATE_POINTER;
            mask.set(MemoryAccess::VOLATILE, qualifiers.contains(Access::VOLATILE));
            if qualifiers.intersects(Access::COHERENT | Access::VOLATILE) || flags.contains(Flags::COHERENT) {
                let is_load = matches!(op, Op::load_deref | Op::cmat_load);
                mask |= if is_load { MemoryAccess::MAKE_POINTER_VISIBLE } else { MemoryAccess::MAKE_POINTER_AVAILABLE };
                operands.push(self.scope(Scope::Device));
            }
        }
        if !mask.is_empty() {
            operands.insert(0, mask.bits());
        }
        operands
    }

    pub(super) fn load(&mut self, value: Value) -> Id {
        if let Some(computed) = self.load_computed_builtin(value) {
            return computed;
        }
        let deref = self.function.args(value)[0];
        let ty = self.result_type(value);
        let pointer = self.pointer(deref);
        let is_counter = self.shader.types[self.shader.pointee(deref).ty] == Type::AtomicCounter;
        if is_counter || self.function[value].flags.contains(Flags::ATOMIC) {
            if self.function.shape(value).bits == 64 && self.typing.scalar(value).is_integer() {
                self.module.require(Capability::Int64Atomics);
            }
            let operands = [pointer.id, self.scope(Scope::Device), self.word(RELAXED)];
            return self.module.op(Spv::AtomicLoad, ty, &operands);
        }
        let access = self.memory_operands(value, deref, pointer);
        let loaded = self.module.op(Spv::Load, pointer.pointee, &[vec![pointer.id], access].concat());
        if pointer.pointee == ty {
            return loaded;
        }
        let zero = self.splat(Scalar::U32, pointer.stored.components, 0);
        self.module.op(Spv::INotEqual, ty, &[loaded, zero])
    }

    pub(super) fn store(&mut self, value: Value, mask: u32) -> Id {
        let pointer = self.pointer(self.function.args(value)[0]);
        let mut source = self.operand(value, 1);
        let Stored { scalar, components } = pointer.stored;
        let access = self.memory_operands(value, self.function.args(value)[0], pointer);
        if self.typing.operand(value, 1) != scalar {
            // A boolean is stored as a word.
            let one = self.splat(scalar, components, 1);
            let zero = self.splat(scalar, components, 0);
            source = self.module.op(Spv::Select, pointer.pointee, &[source, one, zero]);
        }
        if mask.count_ones() == components.into() {
            return self.module.effect(Spv::Store, &[vec![pointer.id, source], access].concat());
        }
        // Other invocations may own the other components.
        let ty = self.vector(scalar, 1);
        for component in (0..components.into()).filter(|component| mask & (1 << component) != 0) {
            let narrow = self.module.pointer(pointer.class, ty);
            let index = self.word(component);
            let target = self.module.op(Spv::AccessChain, narrow, &[pointer.id, index]);
            self.inherit_non_uniform(target, &[pointer]);
            let part = self.module.op(Spv::CompositeExtract, ty, &[source, component]);
            self.module.effect(Spv::Store, &[&[target, part], &access[..]].concat());
        }
        NO_RESULT
    }

    /// `imageAtomicLoad`, which gives the one channel in every component.
    pub(super) fn atomic_texel_load(&mut self, value: Value) -> Id {
        let scalar = self.vector(self.typing.scalar(value), 1);
        let image = self.pointer(self.function.args(value)[0]);
        let place = self.operands(value, 1);
        let pointer = self.module.pointer(StorageClass::Image, scalar);
        let texel = self.module.op(Spv::ImageTexelPointer, pointer, &[image.id, place[0], place[1]]);
        self.inherit_non_uniform(texel, &[image]);
        let operands = [texel, self.scope(Scope::Device), self.word(RELAXED)];
        let channel = self.module.op(Spv::AtomicLoad, scalar, &operands);
        let ty = self.result_type(value);
        self.module.op(Spv::CompositeConstruct, ty, &[channel; 4])
    }

    pub(super) fn array_length(&mut self, value: Value) -> Id {
        let array = self.function.args(value)[0];
        if let Type::Array { length: length @ 1.., .. } = self.shader.types[self.shader.pointee(array).ty] {
            return self.constant(Scalar::I32, &[length.into()]);
        }
        let block = self.pointer(self.function.args(array)[0]);
        let word = self.vector(Scalar::U32, 1);
        let length = self.module.op(Spv::ArrayLength, word, &[block.id, self.shader.pointee(array).index]);
        let ty = self.result_type(value);
        self.module.op(Spv::Bitcast, ty, &[length])
    }

    pub(super) fn atomic(&mut self, value: Value, atomic: Atomic) -> Id {
        let ty = self.result_type(value);
        let scalar = self.typing.scalar(value);
        let pointer = self.pointer(self.function.args(value)[0]);
        let mut data = self.operands(value, 1);
        let mut target = pointer.id;
        if self.function[value].op == Op::image_deref_atomic {
            let texel = self.module.pointer(StorageClass::Image, ty);
            let coordinate = data.remove(0);
            let sample = data.remove(0);
            target = self.module.op(Spv::ImageTexelPointer, texel, &[pointer.id, coordinate, sample]);
            self.inherit_non_uniform(target, &[pointer]);
        }
        if scalar.is_integer() && scalar.bits() == 64 {
            self.module.require(Capability::Int64Atomics);
        }
        let instruction = match atomic.op {
            AtomicOp::Iadd => Spv::AtomicIAdd,
            AtomicOp::Imin => Spv::AtomicSMin,
            AtomicOp::Umin => Spv::AtomicUMin,
            AtomicOp::Imax => Spv::AtomicSMax,
            AtomicOp::Umax => Spv::AtomicUMax,
            AtomicOp::Iand => Spv::AtomicAnd,
            AtomicOp::Ior => Spv::AtomicOr,
            AtomicOp::Ixor => Spv::AtomicXor,
            AtomicOp::Xchg => Spv::AtomicExchange,
            AtomicOp::Cmpxchg => {
                // The semantics of a failed exchange, then the new value before the one to compare with.
                data = vec![self.word(RELAXED), data[1], data[0]];
                Spv::AtomicCompareExchange
            }
            AtomicOp::Fadd => {
                let capability = if scalar == Scalar::F64 {
                    Capability::AtomicFloat64AddEXT
                } else {
                    Capability::AtomicFloat32AddEXT
                };
                self.module.require(capability);
                Spv::AtomicFAddEXT
            }
            AtomicOp::Fmin | AtomicOp::Fmax => {
                let capability = if scalar == Scalar::F64 {
                    Capability::AtomicFloat64MinMaxEXT
                } else {
                    Capability::AtomicFloat32MinMaxEXT
                };
                self.module.require(capability);
                if atomic.op == AtomicOp::Fmin { Spv::AtomicFMinEXT } else { Spv::AtomicFMaxEXT }
            }
        };
        let scope = self.scope(atomic.scope.unwrap_or(Scope::Device));
        let mut operands = vec![target, scope, self.word(RELAXED)];
        operands.extend(data);
        self.module.op(instruction, ty, &operands)
    }

    /// Without Vulkan's own memory model there is no queue family, so the device stands for it.
    pub(super) fn scope(&mut self, scope: Scope) -> Id {
        let scope = match scope {
            Scope::Invocation => spirv::Scope::Invocation,
            Scope::Subgroup => {
                self.module.require(Capability::GroupNonUniform);
                spirv::Scope::Subgroup
            }
            Scope::Workgroup if self.shader.stage.has_workgroups() => spirv::Scope::Workgroup,
            Scope::Workgroup | Scope::QueueFamily | Scope::Device => spirv::Scope::Device,
        };
        self.word(scope as u32)
    }

    pub(super) fn barrier(&mut self, Barrier { execution, memory, storage }: Barrier) -> Id {
        // In this memory model a control barrier orders a control shader's outputs by itself.
        let mut kinds = MemorySemantics::empty();
        kinds.set(MemorySemantics::UNIFORM_MEMORY, storage.intersects(Storage::BUFFER | Storage::ATOMIC_COUNTER));
        kinds.set(MemorySemantics::WORKGROUP_MEMORY, storage.contains(Storage::SHARED));
        kinds.set(MemorySemantics::IMAGE_MEMORY, storage.contains(Storage::IMAGE));
        let memory = memory.filter(|&scope| scope != Scope::Invocation && !kinds.is_empty());
        let memory_scope = self.scope(memory.unwrap_or(Scope::Invocation));
        if self.module.has_vulkan_memory_model() {
            kinds |= MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE;
        }
        let semantics = if memory.is_some() { (kinds | MemorySemantics::ACQUIRE_RELEASE).bits() } else { RELAXED };
        let semantics = self.word(semantics);
        let execution_scope = match execution {
            None | Some(Scope::Invocation) if memory.is_none() => return NO_RESULT,
            None | Some(Scope::Invocation) => {
                return self.module.effect(Spv::MemoryBarrier, &[memory_scope, semantics]);
            }
            Some(Scope::Subgroup) => self.scope(Scope::Subgroup),
            Some(_) => self.word(spirv::Scope::Workgroup as u32),
        };
        self.module.effect(Spv::ControlBarrier, &[execution_scope, memory_scope, semantics])
    }
}
