//! The buffers and textures that a shader runs with, under the names that it knows them by.

use std::borrow::Cow;
use std::collections::BTreeMap;

use ir::{Dim, ImageType, LayoutRules, Mode, Scalar, Shader, Stage, Type, TypeId, Types, Variable};
use link::leaves;
use rustc_hash::FxHashSet;

use super::memory::Memory;
use super::texture::{self, Filter, Layout, Sampler};

/// The name of the buffer that holds the uniforms outside any block.
pub const DEFAULT_BLOCK: &str = "";
/// The name of the buffer that holds the state slots. Unless it is given, they flip nothing.
pub const DRIVER_STATE: &str = "gl_DriverState";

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
    /// How many more instructions may be executed.
    pub steps_left: u64,
    /// The addresses of the words that the interpreter has stored undefined values in.
    pub undefined: FxHashSet<u64>,
    /// Why another correct engine might give quite different results.
    pub unpredictable: Option<&'static str>,
    /// The interpreter has read outside an array. The value may never matter, but machine code can fault there.
    pub has_strayed: bool,
}

pub fn counter_buffer(binding: u32) -> String {
    format!("atomic_counters[{binding}]")
}

/// The buffer of a uniform that is in no block, and its offset there.
pub fn loose_place(types: &Types, Variable { ty, decorations, .. }: &Variable) -> (Cow<'static, str>, u32) {
    let offset = decorations.offset.unwrap_or(0);
    match (decorations.state_slot, types[types.without_arrays(*ty)]) {
        (Some(slot), _) => (DRIVER_STATE.into(), slot.offset()),
        (_, Type::AtomicCounter) => (counter_buffer(decorations.binding.unwrap_or(0)).into(), offset),
        _ => (DEFAULT_BLOCK.into(), offset),
    }
}

pub fn is_resource(variable: &Variable) -> bool {
    matches!(variable.mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::PushConstant)
}

/// The blocks, images and samplers in a variable, in order, with their names.
pub fn members(types: &Types, variable: &Variable) -> Vec<(String, TypeId)> {
    fn visit(types: &Types, name: String, ty: TypeId, found: &mut Vec<(String, TypeId)>) {
        match types[ty] {
            _ if member_count(types, ty) == 0 => {}
            Type::Array { element, length } => {
                (0..length.max(1)).for_each(|index| visit(types, format!("{name}[{index}]"), element, found))
            }
            Type::Struct(id) if !types[id].is_block => types[id]
                .fields
                .iter()
                .for_each(|field| visit(types, format!("{name}.{}", field.name), field.ty, found)),
            _ => found.push((name, ty)),
        }
    }
    let block = types.block(variable.ty);
    let mut found = Vec::new();
    visit(types, block.map_or(&variable.name, |block| &block.name).clone(), variable.ty, &mut found);
    found
}

pub fn member_count(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        Type::Array { element, length } => member_count(types, element).saturating_mul(length.max(1)),
        Type::Struct(id) if !types[id].is_block => {
            types[id].fields.iter().map(|field| member_count(types, field.ty)).sum()
        }
        Type::Struct(_) | Type::Image(_) | Type::Sampler { .. } => 1,
        _ => 0,
    }
}

/// The smallest layout that suits a type of image.
pub fn layout_for(image: ImageType, size: [u32; 3]) -> Layout {
    let shape = match image.dim {
        Dim::D1 | Dim::Buffer => texture::Shape::D1,
        Dim::D2 | Dim::Rect => texture::Shape::D2,
        Dim::D3 => texture::Shape::D3,
        Dim::Cube => texture::Shape::Cube,
    };
    let plain = Layout::new(shape, std::array::from_fn(|axis| if axis < shape.axes() { size[axis] } else { 1 }));
    let layers = plain.layers * if image.arrayed { size[shape.axes().min(2)] } else { 1 };
    Layout { layers, samples: if image.multisampled { 2 } else { 1 }, is_integer: image.texel.is_integer(), ..plain }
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
    fn place(types: &Types, ty: TypeId, rules: LayoutRules, at: u32, offsets: &mut Vec<u32>) {
        match types[ty] {
            Type::Array { element, length } => (0..length).for_each(|index| {
                place(types, element, rules, at + index * types.array_stride(element, rules), offsets)
            }),
            Type::Matrix { scalar, columns, rows } => {
                let strides = [types.matrix_stride(ty, rules).unwrap_or(0), scalar.bytes()];
                let across = strides[usize::from(rules.row_major)];
                let down = strides[usize::from(!rules.row_major)];
                offsets.extend(
                    (0..u32::from(columns))
                        .flat_map(|column| (0..u32::from(rows)).map(move |row| at + column * across + row * down)),
                );
            }
            other => offsets
                .extend((0..types.scalar_count(ty)).map(|index| at + index * other.scalar().map_or(0, Scalar::bytes))),
        }
    }
    let types = &shader.types;
    let mut found = Vec::new();
    let mut visit = |buffer: &str, name: &str, ty: TypeId, start: u32| {
        leaves::walk(types, name, ty, types.block_rules(ty).unwrap_or(variable.mode.loose_rules()), &mut |leaf| {
            let mut offsets = Vec::new();
            let base = types[types.without_arrays(leaf.ty)];
            place(types, leaf.ty, leaf.rules, start + leaf.offset, &mut offsets);
            let scalar =
                base.scalar().unwrap_or(if matches!(base, Type::Reference(_)) { Scalar::U64 } else { Scalar::U32 });

            found.extend((!base.is_opaque()).then(|| Uniform {
                name: leaf.name.clone(),
                buffer: buffer.into(),
                ty: leaf.ty,
                scalar,
                offsets,
            }));
        });
    };
    if variable.mode == Mode::Uniform {
        let (buffer, offset) = loose_place(types, variable);
        visit(&buffer, &variable.name, variable.ty, offset);
    } else if is_resource(variable) {
        members(types, variable)
            .iter()
            .for_each(|(block, ty)| visit(block, if variable.name.is_empty() { "" } else { block }, *ty, 0));
    }
    found
}

impl Resources {
    pub fn add_buffer(&mut self, name: &str, bytes: Vec<u8>) {
        self.buffers.insert(name.into(), Buffer { bytes: bytes.len() as u32, address: self.memory.allocate(bytes) });
    }

    /// Texels that are not given are zero.
    pub fn add_image(&mut self, name: &str, layout: Layout, mut texels: Vec<u8>) {
        texels.resize(layout.bytes() as usize, 0);
        self.images.insert(name.into(), Image { address: self.memory.allocate(texels), layout });
    }

    pub fn buffer_bytes(&self, name: &str) -> Option<&[u8]> {
        self.buffers.get(name).and_then(|buffer| self.memory.bytes(buffer.address, buffer.bytes as usize).ok())
    }

    /// Writes as many of a uniform's scalars as there are values for, from the `first`.
    pub fn write(&mut self, uniform: &Uniform, first: usize, values: impl IntoIterator<Item = u64>) {
        let (Some(&buffer), size) = (self.buffers.get(&uniform.buffer), uniform.scalar.bytes() as usize) else {
            return;
        };
        for (&offset, bits) in uniform.offsets.iter().skip(first).zip(values) {
            if let Ok(bytes) = self.memory.bytes_mut(buffer.address + u64::from(offset), size) {
                bytes.copy_from_slice(&bits.to_le_bytes()[..size]);
            }
        }
    }

    /// Gives everything that the stages declare, and that has no resource yet, one of zeros or of its initialiser.
    /// Blocks with one binding share a buffer.
    pub fn complete<'a>(&mut self, shaders: impl IntoIterator<Item = &'a Shader> + Clone) {
        let variables = || {
            shaders.clone().into_iter().flat_map(|shader| {
                shader
                    .variables
                    .values()
                    .filter(|variable| is_resource(variable))
                    .map(move |variable| (shader, variable))
            })
        };
        if !self.buffers.contains_key(DRIVER_STATE)
            && shaders.clone().into_iter().any(|shader| shader.stage == Stage::Fragment)
        {
            self.add_buffer(DRIVER_STATE, [1f32, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat());
        }
        // The names that share each buffer, and its size.
        let mut wanted = BTreeMap::<_, (Vec<String>, u32)>::new();
        for (shader, variable) in variables() {
            let types = &shader.types;
            let decorations = &variable.decorations;
            let mut want = |slot, name: String, size: u32| {
                let (names, most) = wanted
                    .entry(if shader.info.vulkan && variable.mode != Mode::PushConstant {
                        Ok(slot)
                    } else {
                        Err(name.clone())
                    })
                    .or_default();
                names.push(name);
                *most = size.max(*most);
            };
            let start = decorations.offset.unwrap_or(0);
            if types[types.without_arrays(variable.ty)] == Type::AtomicCounter {
                want(None, counter_buffer(decorations.binding.unwrap_or(0)), start + types.count(variable.ty, &|_| 4));
            } else if variable.mode == Mode::Uniform && types.scalar_count(variable.ty) > 0 {
                want(None, DEFAULT_BLOCK.into(), start + types.extent(variable.ty, variable.mode.loose_rules()).size);
            }
            for (index, (name, ty)) in members(types, variable).into_iter().enumerate() {
                if let Some(rules) = types.block_rules(ty) {
                    want(Some((decorations.set, decorations.descriptor, index)), name, types.extent(ty, rules).size);
                } else {
                    self.complete_opaque(name, types[ty]);
                }
            }
        }
        let is_new = !self.buffers.contains_key(DEFAULT_BLOCK);
        for (names, size) in wanted.into_values() {
            let given = names.iter().find_map(|name| self.buffers.get(name)).copied();
            let buffer = given.unwrap_or_else(|| Buffer {
                bytes: size,
                address: self.memory.allocate(vec![0; size.next_multiple_of(4) as usize]),
            });
            self.buffers.extend(names.into_iter().map(|name| (name, buffer)));
        }
        for (shader, variable) in variables().filter(|(_, variable)| is_new && !variable.initializer.is_empty()) {
            let mut values = variable.initializer.iter().copied();
            uniforms(shader, variable).iter().for_each(|uniform| self.write(uniform, 0, values.by_ref()));
        }
    }

    fn complete_opaque(&mut self, name: String, ty: Type) {
        if let Type::Image(image) = ty
            && !self.images.contains_key(&name)
        {
            self.add_image(&name, layout_for(image, [1; 3]), Vec::new());
        }
        self.samplers.entry(name).or_insert(Sampler::new(Filter::Linear));
    }
}
