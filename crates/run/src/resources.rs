//! The buffers and textures that a shader runs with, under the names that it knows them by.

use std::borrow::Cow;
use std::collections::BTreeMap;

use ir::{
    Channel, Dim, ImageFormat, ImageKind, ImageType, LayoutRules, Mode, Op, Scalar, Shader, Stage, Type, TypeId, Types,
    Variable, Varying,
};
use link::leaves;
use rustc_hash::FxHashSet;

use super::engine::grid;
use super::memory::Memory;
use super::profile::Tally;
use super::scene::Scene;
use super::texture::{self, Filter, Layout, Sampler};

/// The name of the buffer that holds the uniforms outside any block.
pub const DEFAULT_BLOCK: &str = "";
/// The name of the buffer that holds the state slots. Unless it is given, they flip nothing.
pub const DRIVER_STATE: &str = "gl_DriverState";
/// The name of the buffer that holds a mesh shader's payload, in the scalar layout.
pub const TASK_PAYLOAD: &str = "gl_TaskPayload";

#[derive(Clone, Copy, Debug, Default)]
pub struct Buffer {
    pub address: u64,
    pub bytes: u32,
}

/// A texture or a storage image. A buffer texture is one of a single row.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub address: u64,
    pub layout: Layout,
}

/// Two names may stand for the same memory.
#[derive(Clone, Default)]
pub struct Resources {
    pub memory: Memory,
    /// By block name, such as `Lights[1]`; and [`DEFAULT_BLOCK`] and [`counter_buffer`]s.
    pub buffers: BTreeMap<String, Buffer>,
    /// By uniform name, such as `material.maps[1]`. A combined sampler is in both.
    pub images: BTreeMap<String, Image>,
    pub samplers: BTreeMap<String, Sampler>,
    /// For each bindless handle: the name of its image and its sampler, and their type.
    pub handles: BTreeMap<u32, (String, ImageType)>,
    pub scenes: BTreeMap<String, Scene>,
    /// How many more instructions may be executed.
    pub steps_left: u64,
    /// Where an emulator counts its instructions, if they are to be counted.
    pub tally: Option<Tally>,
    /// The one workgroup of a dispatch that is to run, if not all are.
    pub only_workgroup: Option<[u32; 3]>,
    /// The addresses of the words that the interpreter has stored undefined values in.
    pub undefined: FxHashSet<u64>,
    /// Why another correct engine might give quite different results.
    pub unpredictable: Option<&'static str>,
    /// The interpreter has read outside an array. The value may never matter, but machine code can fault there.
    pub has_read_out_of_bounds: bool,
    /// The interpreter has met an access beyond the end of a buffer, where a chip that checks no bounds faults.
    pub has_overrun_a_buffer: bool,
}

pub fn counter_buffer(binding: u32) -> String {
    format!("atomic_counters[{binding}]")
}

/// Its texels may be integers too.
pub const ATTACHMENT_TYPE: ImageType = ImageType {
    kind: ImageKind::SubpassInput,
    dim: Dim::D2,
    texel: Scalar::F32,
    arrayed: false,
    multisampled: false,
    shadow: false,
};

/// The name of the image that holds what a fragment shader finds at a location of the framebuffer.
pub fn attachment(location: u32) -> String {
    format!("gl_LastFragData[{location}]")
}

/// The buffer of a uniform or payload that is in no block, and its offset there.
pub(crate) fn loose_place(
    types: &Types,
    Variable { ty, mode, decorations, .. }: &Variable,
) -> (Cow<'static, str>, u32) {
    let offset = decorations.offset.unwrap_or(0);
    match (decorations.state_slot, types[types.without_arrays(*ty)]) {
        _ if *mode == Mode::TaskPayload => (TASK_PAYLOAD.into(), 0),
        (Some(slot), _) => (DRIVER_STATE.into(), slot.offset()),
        (_, Type::AtomicCounter) => (counter_buffer(decorations.binding.unwrap_or(0)).into(), offset),
        _ => (DEFAULT_BLOCK.into(), offset),
    }
}

pub fn is_resource(variable: &Variable) -> bool {
    matches!(variable.mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::PushConstant)
}

/// The variables whose contents a job gives: the resources, and a mesh shader's payload.
pub fn given_variables(shader: &Shader) -> impl Iterator<Item = &Variable> {
    let is_mesh = shader.stage == Stage::Mesh;
    shader
        .variables
        .values()
        .filter(move |variable| is_resource(variable) || (is_mesh && variable.mode == Mode::TaskPayload))
}

/// An image or a sampler that a stage is given under a name.
pub struct NamedTexture {
    pub name: String,
    pub ty: Type,
    pub format: Option<ImageFormat>,
}

/// Those that the stage declares, and the attachments that it reads back.
pub fn textures(shader: &Shader) -> Vec<NamedTexture> {
    let mut found = Vec::new();
    for variable in shader.variables.values().filter(|variable| variable.mode == Mode::Uniform) {
        for (name, ty) in members(&shader.types, variable) {
            if let ty @ (Type::Image(_) | Type::Sampler { .. }) = shader.types[ty] {
                found.push(NamedTexture { name, ty, format: variable.decorations.format });
            }
        }
    }
    for variable in shader.variables.values().filter(|variable| variable.decorations.framebuffer_fetch) {
        for scalar in shader.varying_scalars(variable) {
            let Channel(Varying::Location(location), _) = scalar.first else { continue };
            let texel = if scalar.scalar.is_float() { Scalar::F32 } else { Scalar::U32 };
            let image = ImageType { texel, ..ATTACHMENT_TYPE };
            let name = attachment(location);
            if found.iter().all(|known| known.name != name) {
                found.push(NamedTexture { name, ty: Type::Image(image), format: None });
            }
        }
    }
    found
}

/// The types of texture and image that the stage makes from handles.
pub(crate) fn bindless_types(shader: &Shader) -> Vec<ImageType> {
    let mut found = Vec::new();
    for cast in shader.function.filter(|value| shader.function[value].op == Op::deref_cast) {
        if let Type::Image(image) = shader.types[shader.pointee(cast).ty]
            && !found.contains(&image)
        {
            found.push(image);
        }
    }
    found
}

/// The blocks, images, samplers and scenes in a variable, in order, with their names.
pub fn members(types: &Types, variable: &Variable) -> Vec<(String, TypeId)> {
    fn visit(types: &Types, name: String, ty: TypeId, found: &mut Vec<(String, TypeId)>) {
        match types[ty] {
            _ if member_count(types, ty) == 0 => {}
            Type::Array { element, length } => {
                for index in 0..length.max(1) {
                    visit(types, format!("{name}[{index}]"), element, found);
                }
            }
            Type::Struct(id) if !types[id].is_block => {
                for field in types[id].fields.iter() {
                    visit(types, format!("{name}.{}", field.name), field.ty, found);
                }
            }
            _ => found.push((name, ty)),
        }
    }
    let block = types.block(variable.ty);
    let mut found = Vec::new();
    visit(types, block.map_or(&variable.name, |block| &block.name).clone(), variable.ty, &mut found);
    found
}

/// How many [`members`] a type has.
pub(crate) fn member_count(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        Type::Array { element, length } => member_count(types, element).saturating_mul(length.max(1)),
        Type::Struct(id) if !types[id].is_block => {
            types[id].fields.iter().map(|field| member_count(types, field.ty)).sum()
        }
        Type::Struct(_) | Type::Image(_) | Type::Sampler { .. } | Type::AccelerationStructure => 1,
        _ => 0,
    }
}

/// The smallest layout that suits a type of image.
pub(crate) fn layout_for(image: ImageType, size: [u32; 3]) -> Layout {
    let shape = match image.dim {
        Dim::D1 | Dim::Buffer => texture::Shape::D1,
        Dim::D2 | Dim::Rect => texture::Shape::D2,
        Dim::D3 => texture::Shape::D3,
        Dim::Cube => texture::Shape::Cube,
    };
    let extents = std::array::from_fn(|axis| if axis < shape.axes() { size[axis] } else { 1 });
    let mut layout = Layout::new(shape, extents);
    if image.arrayed {
        layout.layers *= size[shape.axes().min(2)];
    }
    if image.multisampled {
        layout.samples = 2;
    }
    layout.is_integer = image.texel.is_integer();
    layout
}

/// A scalar, vector or matrix in a buffer, or an array of them.
#[derive(Clone, Debug)]
pub struct Uniform {
    pub name: String,
    pub buffer: String,
    pub ty: TypeId,
    pub scalar: Scalar,
    /// Of each scalar, matrices by column.
    pub offsets: Vec<u32>,
}

/// What is in the default block and in the other blocks, in declaration order. A member of a block that has an
/// instance name is called `Block.member`.
pub fn uniforms(shader: &Shader, variable: &Variable) -> Vec<Uniform> {
    let types = &shader.types;
    let mut found = Vec::new();
    let mut visit = |buffer: &str, name: &str, ty: TypeId, start: u32| {
        let rules = types.block_rules(ty).unwrap_or(variable.mode.loose_rules());
        leaves::walk(types, name, ty, rules, &mut |leaf| {
            let scalar = match types[types.without_arrays(leaf.ty)] {
                base if base.is_opaque() => return,
                Type::Reference(_) | Type::Handle(_) => Scalar::U64,
                base => base.scalar().unwrap_or(Scalar::U32),
            };
            let mut offsets = Vec::new();
            place_scalars(types, leaf.ty, leaf.rules, start + leaf.offset, &mut offsets);
            found.push(Uniform { name: leaf.name.clone(), buffer: buffer.into(), ty: leaf.ty, scalar, offsets });
        });
    };
    if matches!(variable.mode, Mode::Uniform | Mode::TaskPayload) {
        let (buffer, offset) = loose_place(types, variable);
        visit(&buffer, &variable.name, variable.ty, offset);
    } else if is_resource(variable) {
        for (block, ty) in members(types, variable) {
            let prefix = if variable.name.is_empty() { "" } else { &block };
            visit(&block, prefix, ty, 0);
        }
    }
    found
}

/// Appends the offset of each scalar of a type that has no struct in it, and that begins at `start`.
pub(crate) fn place_scalars(types: &Types, ty: TypeId, rules: LayoutRules, start: u32, offsets: &mut Vec<u32>) {
    match types[ty] {
        Type::Array { element, length } => {
            let stride = types.array_stride(element, rules);
            for index in 0..length {
                place_scalars(types, element, rules, start + index * stride, offsets);
            }
        }
        Type::Matrix { scalar, columns, rows } => {
            let matrix_stride = types.matrix_stride(ty, rules).unwrap_or(0);
            let column_stride = if rules.row_major { scalar.bytes() } else { matrix_stride };
            let row_stride = if rules.row_major { matrix_stride } else { scalar.bytes() };
            for column in 0..u32::from(columns) {
                offsets.extend((0..u32::from(rows)).map(|row| start + column * column_stride + row * row_stride));
            }
        }
        other => {
            let stride = other.scalar().map_or(0, Scalar::bytes);
            offsets.extend((0..types.scalar_count(ty)).map(|index| start + index * stride));
        }
    }
}

/// What decides whether two names stand for one buffer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum BufferKey {
    /// In Vulkan. What is in no block has no binding.
    Binding(Option<Binding>),
    Name(String),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Binding {
    set: Option<u32>,
    descriptor: Option<u32>,
    element: usize,
}

#[derive(Default)]
struct NeededBuffer {
    names: Vec<String>,
    bytes: u32,
}

impl Resources {
    /// The ids of the workgroups to run, of a dispatch of this size.
    pub fn workgroups(&self, groups: [u32; 3]) -> impl Iterator<Item = [u32; 3]> + use<> {
        let all = if self.only_workgroup.is_some() { [0; 3] } else { groups };
        grid(all).chain(self.only_workgroup)
    }

    pub fn add_buffer(&mut self, name: &str, bytes: Vec<u8>) {
        let length = bytes.len() as u32;
        let address = self.memory.allocate(bytes);
        self.buffers.insert(name.into(), Buffer { address, bytes: length });
    }

    /// Texels that are not given are zero.
    pub fn add_image(&mut self, name: &str, layout: Layout, mut texels: Vec<u8>) {
        texels.resize(layout.bytes() as usize, 0);
        if let Some(format) = layout.format {
            for (index, bytes) in texels.as_chunks_mut().0.iter_mut().enumerate() {
                *bytes = texture::stored_channel(format, index % 4, u32::from_le_bytes(*bytes)).to_le_bytes();
            }
        }
        self.images.insert(name.into(), Image { address: self.memory.allocate(texels), layout });
    }

    pub fn buffer_bytes(&self, name: &str) -> Option<&[u8]> {
        self.buffers.get(name).and_then(|buffer| self.memory.bytes(buffer.address, buffer.bytes as usize).ok())
    }

    /// The images that the stage can write, bindless ones included.
    pub(crate) fn storage_images(&self, shader: &Shader) -> Vec<(String, ImageType)> {
        let declared = textures(shader).into_iter().filter_map(|texture| match texture.ty {
            Type::Image(image) => Some((texture.name, image)),
            _ => None,
        });
        declared.chain(self.handles.values().cloned()).filter(|(_, image)| image.kind == ImageKind::Image).collect()
    }

    /// Writes as many of a uniform's scalars as there are values for, from the `first`.
    pub fn write(&mut self, uniform: &Uniform, first: usize, values: impl IntoIterator<Item = u64>) {
        let Some(&buffer) = self.buffers.get(&uniform.buffer) else { return };
        let size = uniform.scalar.bytes() as usize;
        for (&offset, bits) in uniform.offsets.iter().skip(first).zip(values) {
            if let Ok(bytes) = self.memory.bytes_mut(buffer.address + u64::from(offset), size) {
                bytes.copy_from_slice(&bits.to_le_bytes()[..size]);
            }
        }
    }

    /// Gives everything that the stages declare, and that has no resource yet, one of zeros or of its initialiser.
    /// Blocks with one binding share a buffer.
    pub fn complete<'a>(&mut self, shaders: impl IntoIterator<Item = &'a Shader> + Clone) {
        let has_fragment_stage = shaders.clone().into_iter().any(|shader| shader.stage == Stage::Fragment);
        if has_fragment_stage && !self.buffers.contains_key(DRIVER_STATE) {
            self.add_buffer(DRIVER_STATE, [1f32, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat());
        }
        let mut declared = Vec::new();
        for shader in shaders {
            declared.extend(given_variables(shader).map(|variable| (shader, variable)));
            for texture in textures(shader) {
                self.complete_texture(texture);
            }
        }

        let mut needed = BTreeMap::new();
        for &(shader, variable) in &declared {
            self.complete_variable(shader, variable, &mut needed);
        }
        let is_default_block_given = self.buffers.contains_key(DEFAULT_BLOCK);
        for NeededBuffer { names, bytes } in needed.into_values() {
            let buffer = match names.iter().find_map(|name| self.buffers.get(name)) {
                Some(&given) => given,
                None => Buffer { address: self.memory.allocate(vec![0; bytes.next_multiple_of(4) as usize]), bytes },
            };
            self.buffers.extend(names.into_iter().map(|name| (name, buffer)));
        }
        if !is_default_block_given {
            for (shader, variable) in declared {
                self.write_initializer(shader, variable);
            }
        }
    }

    /// Makes the scenes that a variable lacks, and adds its buffers to `needed`.
    fn complete_variable(
        &mut self,
        shader: &Shader,
        variable: &Variable,
        needed: &mut BTreeMap<BufferKey, NeededBuffer>,
    ) {
        let types = &shader.types;
        let decorations = &variable.decorations;
        let is_bound = shader.info.vulkan && !matches!(variable.mode, Mode::PushConstant | Mode::TaskPayload);
        let mut need = |binding, name: String, bytes: u32| {
            let key = if is_bound { BufferKey::Binding(binding) } else { BufferKey::Name(name.clone()) };
            let buffer = needed.entry(key).or_default();
            buffer.names.push(name);
            buffer.bytes = buffer.bytes.max(bytes);
        };
        let start = decorations.offset.unwrap_or(0);
        if types[types.without_arrays(variable.ty)] == Type::AtomicCounter {
            need(None, counter_buffer(decorations.binding.unwrap_or(0)), start + types.count(variable.ty, &|_| 4));
        } else if matches!(variable.mode, Mode::Uniform | Mode::TaskPayload) && types.scalar_count(variable.ty) > 0 {
            let buffer = if variable.mode == Mode::Uniform { DEFAULT_BLOCK } else { TASK_PAYLOAD };
            need(None, buffer.into(), start + types.extent(variable.ty, variable.mode.loose_rules()).size);
        }
        for (element, (name, ty)) in members(types, variable).into_iter().enumerate() {
            if let Some(rules) = types.block_rules(ty) {
                let binding = Binding { set: decorations.set, descriptor: decorations.descriptor, element };
                need(Some(binding), name, types.extent(ty, rules).size);
            } else if types[ty] == Type::AccelerationStructure {
                self.scenes.entry(name).or_default();
            }
        }
    }

    fn write_initializer(&mut self, shader: &Shader, variable: &Variable) {
        if variable.initializer.is_empty() {
            return;
        }
        let mut values = variable.initializer.iter().copied();
        for uniform in uniforms(shader, variable) {
            self.write(&uniform, 0, values.by_ref());
        }
    }

    fn complete_texture(&mut self, NamedTexture { name, ty, format }: NamedTexture) {
        if let Type::Image(image) = ty
            && !self.images.contains_key(&name)
        {
            self.add_image(&name, Layout { format, ..layout_for(image, [1; 3]) }, Vec::new());
        }
        self.samplers.entry(name).or_insert(Sampler::new(Filter::Linear));
    }
}
