//! Declares the variables, and says where each lives.

use ir::*;
use rustc_hash::FxHashMap;
use source::Diagnostic;
use spirv::{Capability, Decoration, Op as Spv, StorageClass};

use super::Writer;
use super::module::Id;
use super::types::{Layout, Member, has_data};

const DEFAULT_BLOCK: LayoutRules = LayoutRules::new(Packing::Std140);

/// What stands for one variable of the IR.
#[derive(Clone, Default)]
pub struct Declared {
    pub data: Option<Data>,
    /// In declaration order.
    pub opaque: Vec<OpaquePart>,
}

/// An image or a sampler, which gets a variable of its own. All the arrays around it make one.
#[derive(Clone, Copy)]
pub struct OpaquePart {
    pub variable: Id,
    pub element_type: Id,
}

#[derive(Clone, Copy)]
pub struct Data {
    pub variable: Id,
    pub class: StorageClass,
    pub layout: Layout,
    /// Which member of the default block this is.
    pub member: Option<u32>,
}

impl Data {
    pub fn plain(variable: Id, class: StorageClass) -> Self {
        Self { variable, class, layout: None, member: None }
    }
}

impl<'a> Writer<'a> {
    pub(super) fn declare_variables(&mut self) {
        let types = &self.shader.types;
        let mut counter_buffers = FxHashMap::default();
        self.default_block();
        for (id, variable) in self.shader.variables.iter() {
            self.declared[id].data = match variable.mode {
                Mode::In | Mode::Out => self.interface_variable(id, variable),
                Mode::Ubo => Some(self.block(variable, StorageClass::Uniform)),
                Mode::Ssbo => Some(self.block(variable, StorageClass::StorageBuffer)),
                Mode::PushConstant => Some(self.block(variable, StorageClass::PushConstant)),
                Mode::Uniform if types[types.without_arrays(variable.ty)] == Type::AtomicCounter => {
                    let known = counter_buffers.entry(variable.decorations.descriptor);
                    let buffer = *known.or_insert_with(|| self.counter_buffer(variable));
                    Some(Data::plain(buffer, StorageClass::StorageBuffer))
                }
                Mode::Uniform => {
                    self.opaque_parts(id, &variable.name, variable.ty, None, &variable.decorations);
                    continue;
                }
                Mode::Temp => Some(self.private_variable(variable, StorageClass::Function)),
                Mode::Shared => Some(self.private_variable(variable, StorageClass::Workgroup)),
                Mode::ShaderRecord => Some(self.block(variable, StorageClass::ShaderRecordBufferKHR)),
                Mode::TaskPayload => Some(self.payload(variable, StorageClass::TaskPayloadWorkgroupEXT)),
                Mode::RayPayload => Some(self.payload(variable, StorageClass::RayPayloadKHR)),
                Mode::RayPayloadIn => Some(self.payload(variable, StorageClass::IncomingRayPayloadKHR)),
                Mode::HitAttribute => Some(self.payload(variable, StorageClass::HitAttributeKHR)),
                Mode::CallableData => Some(self.payload(variable, StorageClass::CallableDataKHR)),
                Mode::CallableDataIn => Some(self.payload(variable, StorageClass::IncomingCallableDataKHR)),
                Mode::Constant | Mode::Global => Some(self.private_variable(variable, StorageClass::Private)),
            };
        }
    }

    pub(super) fn private_variable(&mut self, variable: &Variable, class: StorageClass) -> Data {
        let ty = self.ty(variable.ty, None);
        let bits = &variable.initializer;
        let initializer = (!bits.is_empty()).then(|| self.initializer(variable.ty, &mut &bits[..]));
        Data::plain(self.module.variable(&variable.name, class, ty, initializer), class)
    }

    fn payload(&mut self, variable: &Variable, class: StorageClass) -> Data {
        let data = self.private_variable(variable, class);
        if let Some(location) = variable.decorations.location {
            self.module.decorate(data.variable, None, Decoration::Location, &[location]);
        }
        data
    }

    fn bind(&mut self, id: Id, set: Option<u32>, binding: Option<u32>) {
        self.module.decorate(id, None, Decoration::DescriptorSet, &[set.unwrap_or(0)]);
        self.module.decorate(id, None, Decoration::Binding, &[binding.unwrap_or(0)]);
    }

    fn default_block(&mut self) {
        let types = &self.shader.types;
        let class = StorageClass::Uniform;
        let is_loose = |(_, variable): &(_, &Variable)| variable.mode == Mode::Uniform && has_data(types, variable.ty);
        let mut uniforms: Vec<_> = self.shader.variables.iter().filter(is_loose).collect();
        if uniforms.is_empty() {
            return;
        }
        uniforms.sort_by_key(|(_, variable)| variable.decorations.offset);
        let members = uniforms.iter().map(|(_, Variable { name, ty, decorations, .. })| Member {
            name,
            ty: *ty,
            offset: decorations.offset.unwrap_or(0),
            rules: DEFAULT_BLOCK,
            access: Access::empty(),
            is_relaxed: decorations.is_relaxed(),
        });
        let members: Vec<_> = members.collect();
        let ty = self.laid_out_struct("DefaultUniforms", &members, Some(Decoration::Block));
        let block = self.module.variable("", class, ty, None);
        self.bind(block, None, self.shader.info.default_block_descriptor);
        for (member, (id, variable)) in (0..).zip(uniforms) {
            self.require_storage(variable.ty, class);
            self.declared[id].data =
                Some(Data { variable: block, class, layout: Some(DEFAULT_BLOCK), member: Some(member) });
            if !variable.initializer.is_empty() {
                let message = format!("SPIR-V cannot initialise `{}`: the application must set it", variable.name);
                self.diagnostics.push(Diagnostic::warning(variable.span, message));
            }
        }
    }

    fn block(&mut self, variable: &Variable, class: StorageClass) -> Data {
        let types = &self.shader.types;
        let decorations = &variable.decorations;
        let layout = types.block_rules(variable.ty);
        let element = self.ty(types.without_arrays(variable.ty), layout);
        let ty = self.descriptor_array(element, flat_length(types, variable.ty, None));
        let id = self.module.variable(&variable.name, class, ty, None);
        if matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer) {
            self.bind(id, decorations.set, decorations.descriptor);
        }
        self.decorate_access(id, None, decorations.access & Access::RESTRICT);
        self.require_storage(variable.ty, class);
        Data { variable: id, class, layout, member: None }
    }

    fn counter_buffer(&mut self, counter: &Variable) -> Id {
        let word = self.vector(Scalar::U32, 1);
        let words = self.array(word, 0, Some(4));
        let ty = self.module.distinct_type(Spv::TypeStruct, &[words]);
        self.module.name(ty, None, "AtomicCounters");
        self.module.decorate(ty, None, Decoration::Block, &[]);
        self.module.decorate(ty, Some(0), Decoration::Offset, &[0]);
        let id = self.module.variable("", StorageClass::StorageBuffer, ty, None);
        self.bind(id, counter.decorations.set, counter.decorations.descriptor);
        id
    }

    fn opaque_parts(&mut self, owner: VarId, name: &str, ty: TypeId, outer: Option<u32>, decorations: &Decorations) {
        let types = &self.shader.types;
        let length = flat_length(types, ty, outer);
        let part = types.without_arrays(ty);
        for field in types.fields(part).iter().filter(|field| types.contains_opaque(field.ty)) {
            self.opaque_parts(owner, &format!("{name}.{}", field.name), field.ty, length, &field.decorations);
        }
        let element = match types[part] {
            Type::Image(image) if image.kind == ImageKind::Image => self.image_type(image, decorations.format),
            Type::Image(_) | Type::Sampler { .. } | Type::AccelerationStructure => self.ty(part, None),
            _ => return,
        };
        let ty = self.descriptor_array(element, length);
        let id = self.module.variable(name, StorageClass::UniformConstant, ty, None);
        let Decorations { set, descriptor, .. } = self.shader.variables[owner].decorations;
        self.bind(id, set, descriptor.map(|first| first + self.declared[owner].opaque.len() as u32));
        self.decorate_access(id, None, decorations.access);
        if decorations.is_relaxed() {
            self.module.decorate(id, None, Decoration::RelaxedPrecision, &[]);
        }
        if let Some(index) = decorations.input_attachment_index {
            self.module.decorate(id, None, Decoration::InputAttachmentIndex, &[index]);
        }
        self.declared[owner].opaque.push(OpaquePart { variable: id, element_type: element });
    }

    fn descriptor_array(&mut self, element: Id, length: Option<u32>) -> Id {
        if length == Some(0) {
            self.module.require(Capability::RuntimeDescriptorArray);
        }
        length.map_or(element, |length| self.array(element, length, None))
    }

    /// The capabilities for keeping narrow scalars in a storage class.
    pub(super) fn require_storage(&mut self, ty: TypeId, class: StorageClass) {
        use Capability::*;
        let capabilities = match class {
            StorageClass::Uniform => [UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess],
            StorageClass::PushConstant => [StoragePushConstant8, StoragePushConstant16],
            StorageClass::Input | StorageClass::Output => [Int8, StorageInputOutput16],
            _ => [StorageBuffer8BitAccess, StorageBuffer16BitAccess],
        };
        for (bits, capability) in [8, 16].into_iter().zip(capabilities) {
            if self.shader.types.contains(ty, |ty| ty.scalar().is_some_and(|scalar| scalar.bits() == bits)) {
                self.module.require(capability);
            }
        }
    }
}

/// The number of elements over all dimensions, times that of the arrays outside. `None` if there is no array.
fn flat_length(types: &Types, ty: TypeId, outer: Option<u32>) -> Option<u32> {
    match types[ty] {
        Type::Array { element, length } => flat_length(types, element, Some(outer.unwrap_or(1).saturating_mul(length))),
        _ => outer,
    }
}
