//! The words of a module, section by section.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{AddressingModel, Capability, Decoration, GlslStd450Op, MemoryModel, Op, StorageClass};

pub type Id = u32;

/// No instruction has this id.
pub const NO_RESULT: Id = 0;

const VERSION: u32 = 0x0001_0500;
const LONGEST_NAME: usize = 1024;

#[derive(Default)]
pub struct Section {
    pub words: Vec<u32>,
    /// The length of some instruction did not fit in its 16 bits.
    overflowed: bool,
}

impl Section {
    pub fn push(&mut self, op: Op, parts: &[&[u32]]) {
        let length = 1 + parts.iter().map(|part| part.len()).sum::<usize>();
        self.overflowed |= length > 0xffff;
        self.words.push((length as u32) << 16 | op as u32);
        for part in parts.iter() {
            self.words.extend_from_slice(part);
        }
    }
}

#[derive(Default)]
pub struct Module {
    last_id: Id,
    capabilities: BTreeSet<Capability>,
    extensions: BTreeSet<&'static str>,
    imports: Vec<(&'static str, Id)>,
    /// The entry point and its execution modes.
    pub entry: Section,
    strings: Section,
    names: Section,
    annotations: Section,
    globals: Section,
    /// The start of `main`, up to its last variable.
    pub prologue: Section,
    pub code: Section,
    /// Every variable outside `main`.
    pub interface: Vec<Id>,
    unique: FxHashMap<(Op, SmallVec<[u32; 6]>), Id>,
}

impl Module {
    pub fn new() -> Self {
        Self { capabilities: [Capability::Shader].into(), ..Self::default() }
    }

    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability);
        self.extensions.extend(extension_of(capability));
    }

    pub fn require_extension(&mut self, extension: &'static str) {
        self.extensions.insert(extension);
    }

    pub fn import(&mut self, name: &'static str) -> Id {
        if let Some(&(_, id)) = self.imports.iter().find(|&&(known, _)| known == name) {
            return id;
        }
        let id = self.id();
        self.imports.push((name, id));
        id
    }

    /// A type that its operands identify.
    pub fn ty(&mut self, op: Op, operands: &[u32]) -> Id {
        let key = (op, operands.into());
        if let Some(&id) = self.unique.get(&key) {
            return id;
        }
        let id = self.distinct_type(op, operands);
        self.unique.insert(key, id);
        id
    }

    /// A type that may be decorated.
    pub fn distinct_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.push(op, &[&[id], operands]);
        id
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.ty(Op::TypePointer, &[class as u32, pointee])
    }

    pub fn constant(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let key = (op, operands.iter().copied().chain([ty]).collect());
        if let Some(&id) = self.unique.get(&key) {
            return id;
        }
        let id = self.id();
        self.globals.push(op, &[&[ty, id], operands]);
        self.unique.insert(key, id);
        id
    }

    pub fn variable(&mut self, name: &str, class: StorageClass, pointee: Id, initializer: Option<Id>) -> Id {
        let ty = self.pointer(class, pointee);
        let id = self.id();
        let is_local = class == StorageClass::Function;
        let section = if is_local { &mut self.prologue } else { &mut self.globals };
        section.push(Op::Variable, &[&[ty, id, class as u32], initializer.as_slice()]);
        if !is_local {
            self.interface.push(id);
        }
        self.name(id, None, name);
        id
    }

    pub fn string(&mut self, text: &str) -> Id {
        let id = self.id();
        self.strings.push(Op::String, &[&[id], &string(text)]);
        id
    }

    /// Names an object, or a member of a struct type.
    pub fn name(&mut self, id: Id, member: Option<u32>, name: &str) {
        let op = if member.is_some() { Op::MemberName } else { Op::Name };
        self.names.push(op, &[&[id], member.as_slice(), &string(&name[..name.floor_char_boundary(LONGEST_NAME)])]);
    }

    /// Decorates an object, or a member of a struct type.
    pub fn decorate(&mut self, id: Id, member: Option<u32>, decoration: Decoration, operands: &[u32]) {
        let op = if member.is_some() { Op::MemberDecorate } else { Op::Decorate };
        self.annotations.push(op, &[&[id], member.as_slice(), &[decoration as u32], operands]);
    }

    /// Appends an instruction with a result to `main`.
    pub fn op(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.push(op, &[&[ty, id], operands]);
        id
    }

    /// Appends an instruction without a result to `main`, and gives [`NO_RESULT`].
    pub fn effect(&mut self, op: Op, operands: &[u32]) -> Id {
        self.code.push(op, &[operands]);
        NO_RESULT
    }

    pub fn glsl(&mut self, op: GlslStd450Op, ty: Id, operands: &[u32]) -> Id {
        let set = self.import("GLSL.std.450");
        self.op(Op::ExtInst, ty, &[&[set, op as u32], operands].concat())
    }

    /// Under it each access says how coherent it is, and no variable does.
    pub fn has_vulkan_memory_model(&self) -> bool {
        self.capabilities.contains(&Capability::VulkanMemoryModel)
    }

    pub fn has_overflowed(&self) -> bool {
        [&self.entry, &self.strings, &self.globals, &self.code].iter().any(|section| section.overflowed)
    }

    pub fn finish(self) -> Vec<u32> {
        let mut head = Section { words: vec![spirv::MAGIC_NUMBER, VERSION, 0, self.last_id + 1, 0], overflowed: false };
        for &capability in self.capabilities.iter() {
            head.push(Op::Capability, &[&[capability as u32]]);
        }
        for name in self.extensions.iter() {
            head.push(Op::Extension, &[&string(name)]);
        }
        for &(name, id) in self.imports.iter() {
            head.push(Op::ExtInstImport, &[&[id], &string(name)]);
        }
        let addressing = if self.capabilities.contains(&Capability::PhysicalStorageBufferAddresses) {
            AddressingModel::PhysicalStorageBuffer64
        } else {
            AddressingModel::Logical
        };
        let model = if self.has_vulkan_memory_model() { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        head.push(Op::MemoryModel, &[&[addressing as u32, model as u32]]);
        [head, self.entry, self.strings, self.names, self.annotations, self.globals, self.prologue, self.code]
            .map(|section| section.words)
            .concat()
    }
}

/// The extension that a capability comes with.
fn extension_of(capability: Capability) -> Option<&'static str> {
    use Capability::*;
    Some(match capability {
        AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => "SPV_EXT_shader_atomic_float_min_max",
        // The same capabilities, under the name that more drivers know.
        ComputeDerivativeGroupQuadsKHR | ComputeDerivativeGroupLinearKHR => "SPV_NV_compute_shader_derivatives",
        CooperativeMatrixKHR => "SPV_KHR_cooperative_matrix",
        FragmentBarycentricKHR => "SPV_KHR_fragment_shader_barycentric",
        FragmentDensityEXT => "SPV_EXT_fragment_invocation_density",
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => "SPV_EXT_fragment_shader_interlock",
        FragmentShadingRateKHR => "SPV_KHR_fragment_shading_rate",
        MeshShadingEXT => "SPV_EXT_mesh_shader",
        QuadControlKHR => "SPV_KHR_quad_control",
        RayCullMaskKHR => "SPV_KHR_ray_cull_mask",
        RayQueryKHR => "SPV_KHR_ray_query",
        RayQueryPositionFetchKHR | RayTracingPositionFetchKHR => "SPV_KHR_ray_tracing_position_fetch",
        RayTracingKHR => "SPV_KHR_ray_tracing",
        ShaderClockKHR => "SPV_KHR_shader_clock",
        StencilExportEXT => "SPV_EXT_shader_stencil_export",
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => "SPV_EXT_shader_atomic_float_add",
        DemoteToHelperInvocation => "SPV_EXT_demote_to_helper_invocation",
        _ => return None,
    })
}

/// UTF-8, ended and padded by zeros.
pub fn string(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    for (at, byte) in text.bytes().enumerate() {
        words[at / 4] |= u32::from(byte) << (at % 4 * 8);
    }
    words
}
