//! Pointers, loads and stores.
//!
//! A pointer is kept as a root and a list of indices, and becomes a chain of derefs only where it is used. That lets it
//! pass through calls and across regions, and lets a member of `gl_PerVertex` be a variable of its own.

use front::rvalue::Rvalue;
use ir::{Access, Flags, Imm, Mode, Shape, Value, VarId};
use smallvec::SmallVec;
use spirv::{BuiltIn, Decoration, MemoryAccess, Op, StorageClass};

use super::image::Handle;
use super::types::Type;
use super::{Item, Operation, Translator, WRONG_TYPE};
use crate::binary::{Id, Instruction};
use crate::fault::{Fault, Result, ensure};
use crate::module::Target;

#[derive(Clone, Copy, PartialEq)]
pub enum Root {
    Local(VarId),
    /// A variable whose only store has been made at compile time.
    Table(VarId),
    /// By its place among the globals.
    Global(usize),
    /// A global that is a block of built-ins.
    Builtins(usize),
    /// A variable that holds an image, a sampler or a pointer. What it holds is followed at compile time.
    Slot(Id),
    /// In a physical buffer.
    Address {
        address: Value,
        pointee: Id,
    },
    /// The acceleration structure at an address.
    Scene(Value),
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Member(u32),
    Element(Value),
    /// Into a cooperative matrix, where no deref leads.
    MatrixElement(Value),
}

#[derive(Clone, PartialEq)]
pub struct Pointer {
    pub root: Root,
    steps: SmallVec<[Step; 4]>,
    /// What it points at.
    pub ty: Id,
    /// It may pick another resource in each invocation.
    pub is_non_uniform: bool,
}

impl Pointer {
    pub fn to(root: Root, ty: Id) -> Self {
        Self { root, steps: SmallVec::new(), ty, is_non_uniform: false }
    }

    fn then(&self, step: Step, ty: Id) -> Self {
        let mut longer = Self { ty, ..self.clone() };
        longer.steps.push(step);
        longer
    }

    /// The cooperative matrix that it points into, and the index, if it does.
    fn split_matrix_element(&self) -> Option<(Self, Value)> {
        let (&Step::MatrixElement(index), steps) = self.steps.split_last()? else { return None };
        Some((Self { steps: steps.into(), ..self.clone() }, index))
    }
}

impl Translator<'_> {
    pub(super) fn pointer(&mut self, id: Id) -> Result<Pointer> {
        let defined = self.defined(id)?;
        match (&defined.item, self.types.pointee(defined.ty)?) {
            (Item::Pointer(pointer), _) => Ok(pointer.clone()),
            (&Item::Value(Rvalue::Leaf(address)), (StorageClass::PhysicalStorageBuffer, pointee)) => {
                Ok(Pointer::to(Root::Address { address, pointee }, pointee))
            }
            _ => Err(Fault::new(WRONG_TYPE)),
        }
    }

    pub(super) fn access_chain(&mut self, operation: Operation) -> Result<Item> {
        let base = operation.get(0)?;
        let mut pointer = self.pointer(base)?;
        let mut indices = operation.from(1);
        if matches!(operation.op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            pointer = self.neighbour(pointer, self.defined(base)?.ty, operation.get(1)?)?;
            indices = operation.from(2);
        }
        for &index in indices {
            pointer = match self.types.get(pointer.ty)?.clone() {
                Type::Struct(members) => {
                    let member = self.known(index)?;
                    let &ty = members.get(member as usize).ok_or_else(|| Fault::new("a struct has no such member"))?;
                    pointer.then(Step::Member(member), ty)
                }
                Type::Array { element, .. }
                | Type::Matrix { column: element, .. }
                | Type::Vector { component: element, count: 2.., .. } => {
                    pointer.is_non_uniform |= self.module.has(index, Decoration::NonUniform);
                    pointer.then(Step::Element(self.word(index)?), element)
                }
                Type::CooperativeMatrix { component, .. } => {
                    pointer.then(Step::MatrixElement(self.word(index)?), component)
                }
                _ => return Err(Fault::new("there are more indices than the type has levels")),
            };
        }
        Ok(Item::Pointer(pointer))
    }

    /// Takes `pointer` to point at one element of an array, and moves it on by `count` of them.
    fn neighbour(&mut self, mut pointer: Pointer, pointer_type: Id, count: Id) -> Result<Pointer> {
        if let Root::Address { .. } = pointer.root {
            let stride = self.module.number(pointer_type, Decoration::ArrayStride);
            let stride = stride.ok_or_else(|| Fault::new("the type of the pointer has no `ArrayStride`"))?;
            let base = self.address(&pointer)?;
            let count = self.leaf(count)?;
            ensure(self.b.shape(count).components == 1 && self.b.shape(count).bits >= 8, WRONG_TYPE)?;
            let address = self.add_scaled(base, count, stride);
            return Ok(Pointer::to(Root::Address { address, pointee: pointer.ty }, pointer.ty));
        }
        let count = self.word(count)?;
        match pointer.steps.last_mut() {
            Some(Step::Element(index)) => *index = self.b.iadd(*index, count),
            _ => {
                ensure(self.b.function().scalar_constant(count) == Some(0), "the pointer is at no element of an array")?
            }
        }
        Ok(pointer)
    }

    fn add_scaled(&mut self, address: Value, index: Value, stride: u32) -> Value {
        let offset = if self.b.shape(index).bits == 64 {
            let stride = self.b.int(64, stride.into());
            self.b.imul(index, stride)
        } else {
            let index = self.b.convert(ir::Op::i2i, index, 32);
            let stride = self.b.word(stride);
            self.b.imul_2x32_64(index, stride)
        };
        self.b.iadd(address, offset)
    }

    /// A pointer into a physical buffer, as a number.
    pub(super) fn address(&mut self, pointer: &Pointer) -> Result<Value> {
        let Root::Address { mut address, pointee: mut ty } = pointer.root else {
            return Err(Fault::not_offered("using a logical pointer as a value"));
        };
        for &step in &pointer.steps {
            let (index, stride, inner) = match (step, self.types.get(ty)?) {
                (Step::Member(member), Type::Struct(members)) => {
                    let offset = self.module.number(Target::member(ty, member as usize), Decoration::Offset);
                    (None, offset, members[member as usize])
                }
                (Step::Element(index), &Type::Array { element, .. }) => {
                    (Some(index), self.module.number(ty, Decoration::ArrayStride), element)
                }
                (Step::Element(index), &Type::Vector { component, scalar, .. }) => {
                    (Some(index), Some(scalar.bytes()), component)
                }
                _ => return Err(Fault::not_offered("taking an address inside a matrix")),
            };
            let stride = stride.ok_or_else(|| Fault::new("a type in a buffer has no `Offset` or `ArrayStride`"))?;
            let index = index.unwrap_or_else(|| self.b.word(1));
            address = self.add_scaled(address, index, stride);
            ty = inner;
        }
        Ok(address)
    }

    /// One of two logical pointers, which must differ only in their indices.
    pub(super) fn choose_pointer(&mut self, condition: Value, mut first: Pointer, second: &Pointer) -> Result<Pointer> {
        let different = || Fault::not_offered("choosing between pointers into different variables or members");
        if first.root != second.root || first.steps.len() != second.steps.len() {
            return Err(different());
        }
        for (step, &other) in first.steps.iter_mut().zip(&second.steps) {
            match (*step, other) {
                _ if *step == other => {}
                (Step::Element(this), Step::Element(that)) => {
                    *step = Step::Element(self.b.bcsel(condition, this, that))
                }
                _ => return Err(different()),
            }
        }
        first.is_non_uniform = true;
        Ok(first)
    }

    pub(super) fn deref(&mut self, pointer: &Pointer) -> Result<Value> {
        let mut steps = pointer.steps.clone();
        let mut deref = match pointer.root {
            Root::Local(variable) | Root::Table(variable) => self.b.deref_var(variable),
            Root::Global(place) => {
                let variable = self.declared_variable(place, None)?;
                self.b.deref_var(variable)
            }
            Root::Builtins(place) => {
                let position = steps.iter().position(|step| matches!(step, Step::Member(_)));
                let Some(Step::Member(member)) = position.map(|position| steps.remove(position)) else {
                    return Err(Fault::not_offered("using a block of built-ins whole in this way"));
                };
                let variable = self.declared_variable(place, Some(member as usize))?;
                self.b.deref_var(variable)
            }
            Root::Address { address, pointee } => {
                let block = self.referenced_block(pointee)?;
                let block = self.b.shader.types.intern(ir::Type::Struct(block));
                let whole = self.b.deref_cast(address, block);
                if matches!(self.types.get(pointee)?, Type::Struct(_)) { whole } else { self.b.deref_struct(whole, 0) }
            }
            Root::Scene(address) => {
                let ty = self.b.shader.types.intern(ir::Type::AccelerationStructure);
                self.b.deref_cast(address, ty)
            }
            Root::Slot(_) => return Err(Fault::new(WRONG_TYPE)),
        };
        for step in steps {
            deref = match step {
                Step::Member(member) => self.b.deref_struct(deref, member),
                Step::Element(index) => self.b.deref_array(deref, index),
                Step::MatrixElement(_) => return Err(Fault::new(WRONG_TYPE)),
            };
            if pointer.is_non_uniform && self.b.shader.picks_resource(deref) {
                self.b.shader.function[deref].flags |= Flags::NON_UNIFORM;
            }
        }
        Ok(deref)
    }

    /// The pointers to the columns, elements or members of what `pointer` points at.
    fn pointers_to_parts(&mut self, pointer: &Pointer) -> Result<Vec<Pointer>> {
        let is_struct = matches!(self.types.get(pointer.ty)?, Type::Struct(_));
        let mut pointers = Vec::new();
        for (index, ty) in (0..).zip(self.types.parts(pointer.ty)?) {
            let step = if is_struct { Step::Member(index) } else { Step::Element(self.b.word(index)) };
            pointers.push(pointer.then(step, ty));
        }
        Ok(pointers)
    }

    pub(super) fn read(&mut self, pointer: &Pointer) -> Result<Rvalue> {
        if let Some((matrix, index)) = pointer.split_matrix_element() {
            let matrix = self.deref(&matrix)?;
            return Ok(self.b.matrix_element(matrix, index).into());
        }
        if self.types.matrix(pointer.ty).is_some() {
            let matrix = self.deref(pointer)?;
            return Ok(self.copy_of_matrix(matrix).into());
        }
        if self.types.leaf_shape(pointer.ty)?.is_some() {
            let deref = self.deref(pointer)?;
            return Ok(self.b.load(deref).into());
        }
        self.pointers_to_parts(pointer)?.iter().map(|part| self.step(|this| this.read(part))).collect()
    }

    pub(super) fn write(&mut self, pointer: &Pointer, value: &Rvalue) -> Result<()> {
        match (self.types.leaf_shape(pointer.ty)?, value) {
            (_, &Rvalue::Leaf(element)) if let Some((matrix, index)) = pointer.split_matrix_element() => {
                let matrix = self.deref(&matrix)?;
                self.set_matrix_element(matrix, index, element);
                Ok(())
            }
            (None, &Rvalue::Leaf(value)) if self.types.matrix(pointer.ty).is_some() => {
                let matrix = self.deref(pointer)?;
                self.assign_matrix(matrix, value)
            }
            (Some(shape), &Rvalue::Leaf(leaf)) if shape == self.b.shape(leaf) => {
                let deref = self.deref(pointer)?;
                let mode = self.b.shader.pointee(deref).mode;
                let is_given_payload = mode == Mode::TaskPayload && self.entry.stage == ir::Stage::Mesh;
                ensure(!mode.is_read_only() && !is_given_payload, "this cannot be written")?;
                self.b.store(deref, leaf);
                Ok(())
            }
            (None, Rvalue::Parts(parts)) => {
                let pointers = self.pointers_to_parts(pointer)?;
                ensure(pointers.len() == parts.len(), WRONG_TYPE)?;
                let mut pairs = pointers.iter().zip(parts.iter());
                pairs.try_for_each(|(pointer, part)| self.step(|this| this.write(pointer, part)))
            }
            _ => Err(Fault::new(WRONG_TYPE)),
        }
    }

    pub(super) fn load(&mut self, operation: Operation) -> Result<Item> {
        let pointer = self.pointer(operation.get(0)?)?;
        if let Root::Slot(variable) = pointer.root {
            let held = self.globals.slots.get(&variable).cloned();
            return held.ok_or_else(|| Fault::new("a variable is read before it is given an image or a pointer"));
        }
        match self.types.get(pointer.ty)? {
            Type::Image { .. } | Type::Scene => Ok(Item::Handle(Handle { image: Some(pointer), sampler: None })),
            Type::Sampler => Ok(Item::Handle(Handle { image: None, sampler: Some(pointer) })),
            _ if self.asks_if_demoted(&pointer, operation)? => {
                Ok(Item::Value(self.b.emit(ir::Op::is_helper_invocation, Shape::BOOL, Imm::None, &[]).into()))
            }
            _ => {
                self.honour_memory_operands(&pointer, operation.args.get(1))?;
                self.read(&pointer).map(Item::Value)
            }
        }
    }

    /// A volatile load of `HelperInvocation` sees a demotion.
    fn asks_if_demoted(&self, pointer: &Pointer, load: Operation) -> Result<bool> {
        let variable = load.get(0)?;
        let mask = MemoryAccess::from_bits_truncate(load.args.get(1).copied().unwrap_or(0));
        let is_volatile = mask.contains(MemoryAccess::VOLATILE) || self.module.has(variable, Decoration::Volatile);
        let builtin = self.module.number(variable, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        let is_global = matches!(pointer.root, Root::Global(_)) && self.entry.stage == ir::Stage::Fragment;
        Ok(is_global && is_volatile && builtin == Some(BuiltIn::HelperInvocation))
    }

    pub(super) fn store(&mut self, instruction: Instruction) -> Result<()> {
        let [pointer, value] = instruction.take()?;
        let pointer = self.pointer(pointer)?;
        match pointer.root {
            Root::Table(_) => Ok(()),
            Root::Slot(variable) => {
                let item = self.defined(value)?.item.clone();
                if self.globals.slots.insert(variable, item).is_some() {
                    return Err(Fault::not_offered("a variable that is given more than one image, sampler or pointer"));
                }
                Ok(())
            }
            _ => {
                self.honour_memory_operands(&pointer, instruction.operands.get(2))?;
                let value = self.value(value)?;
                self.write(&pointer, &value)
            }
        }
    }

    pub(super) fn copy_memory(&mut self, instruction: Instruction) -> Result<()> {
        let [to, from] = instruction.take()?;
        let to = self.pointer(to)?;
        let from = self.pointer(from)?;
        // A second mask, for the source alone, can follow the operands of the first. Both get all that either says.
        for mask in instruction.from(2) {
            self.honour_memory_operands(&to, Some(mask))?;
            self.honour_memory_operands(&from, Some(mask))?;
        }
        let value = self.read(&from)?;
        self.write(&to, &value)
    }

    /// Vulkan's memory model says for each access what the IR says for a whole variable.
    pub(super) fn honour_memory_operands(&mut self, pointer: &Pointer, mask: Option<&u32>) -> Result<()> {
        let mask = MemoryAccess::from_bits_truncate(mask.copied().unwrap_or(0));
        let mut access = Access::empty();
        let shares = MemoryAccess::MAKE_POINTER_AVAILABLE
            | MemoryAccess::MAKE_POINTER_VISIBLE
            | MemoryAccess::NON_PRIVATE_POINTER;
        access.set(Access::COHERENT, mask.intersects(shares));
        access.set(Access::VOLATILE, mask.contains(MemoryAccess::VOLATILE));
        self.qualify(pointer, access)
    }

    /// Adds memory qualifiers to the buffer or image that `pointer` leads into.
    pub(super) fn qualify(&mut self, pointer: &Pointer, access: Access) -> Result<()> {
        match pointer.root {
            _ if access.is_empty() => {}
            Root::Global(place) => {
                let variable = self.declared_variable(place, None)?;
                let variable = &mut self.b.shader.variables[variable];
                if matches!(variable.mode, Mode::Ssbo | Mode::Uniform) {
                    variable.decorations.access |= access;
                }
            }
            Root::Address { pointee, .. } => {
                let block = self.referenced_block(pointee)?;
                for field in &mut self.b.shader.types[block].fields {
                    field.decorations.access |= access;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn array_length(&mut self, operation: Operation) -> Result<Value> {
        let [block, member] = operation.take()?;
        let block = self.pointer(block)?;
        let block = self.deref(&block)?;
        let pointee = self.b.shader.pointee(block);
        let field = self.b.shader.types.fields(pointee.ty).get(member as usize);
        let is_open =
            field.is_some_and(|field| matches!(self.b.shader.types[field.ty], ir::Type::Array { length: 0, .. }));
        ensure(is_open && pointee.mode == Mode::Ssbo, "this is not the last array of a storage buffer")?;
        let array = self.b.deref_struct(block, member);
        Ok(self.b.emit(ir::Op::deref_buffer_array_length, Shape::WORD, Imm::None, &[array]))
    }
}
