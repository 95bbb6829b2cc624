//! Writes the descriptor sets that a program expects.

use std::collections::BTreeMap;

use amd::abi::{self, Binding, HANDLE_BYTES, IMAGE_DESCRIPTOR_BYTES, Resource};
use amd::isa::{BufferFormat, Numeric};
use ir::{Dim, Mode, Shader, Type, TypeId, Types, VarId};
use run::driver::scenes;
use run::resources::{
    Buffer, DEFAULT_BLOCK, DRIVER_STATE, Image, Resources, attachment, counter_buffer, members, textures,
};
use run::texture::{Sampler, TEXEL_BYTES};

use super::Code;
use crate::access::format;
use crate::descriptor::{join, split};
use crate::{BufferDescriptor, ImageDescriptor, Model, sampler_descriptor};

const IMAGE_WORDS: usize = IMAGE_DESCRIPTOR_BYTES as usize / 4;

/// Four words a record, which pass through as they are.
pub fn vectors(address: u64, count: u32) -> BufferDescriptor {
    let format = Some(BufferFormat { channels: &[32; 4], numeric: Numeric::Uint });
    BufferDescriptor { format, ..BufferDescriptor::structured(address, TEXEL_BYTES as u32, count) }
}

fn buffer(resources: &Resources, name: &str) -> Vec<u32> {
    let Buffer { address, bytes } = resources.buffers.get(name).copied().unwrap_or_default();
    BufferDescriptor::raw(address, bytes).pack().into()
}

/// The descriptors of one block or opaque value.
fn member(resources: &mut Resources, name: &str, ty: Type, model: &Model) -> Vec<u32> {
    if let (Type::AccelerationStructure, Some(scene)) = (ty, resources.scenes.get(name)) {
        let address = scenes::build(scene, &mut resources.memory);
        return vec![address as u32, (address >> 32) as u32];
    }
    let sampler = |unnormalized| match resources.samplers.get(name) {
        Some(&sampler) => sampler_descriptor(&Sampler { unnormalized, ..sampler }),
        None => [0; 4],
    };
    match (ty, resources.images.get(name)) {
        (Type::Image(ty), Some(image)) if ty.dim == Dim::Buffer => {
            let plain = vectors(image.address, image.layout.size[0]);
            BufferDescriptor { format: image.layout.format.map(format::of_image).or(plain.format), ..plain }
                .pack()
                .into()
        }
        (Type::Image(ty), Some(image)) => {
            [&ImageDescriptor::new(image.address, image.layout).pack(model)[..], &sampler(ty.dim == Dim::Rect)].concat()
        }
        (Type::Sampler { .. }, _) => sampler(false).into(),
        _ => buffer(resources, name),
    }
}

/// Writes words at a byte offset in a set.
fn write(set: &mut Vec<u32>, offset: u32, words: &[u32]) {
    let start = offset as usize / 4;
    set.resize(set.len().max(start + words.len()), 0);
    set[start..][..words.len()].copy_from_slice(words);
}

/// Writes the descriptors of each member in turn, each padded to the room that the ABI gives it.
fn write_variable(
    set: &mut Vec<u32>,
    binding: &Binding,
    shader: &Shader,
    id: VarId,
    resources: &mut Resources,
    code: &Code,
) {
    let mut offset = binding.offset;
    for (name, ty) in members(&shader.types, &shader.variables[id]) {
        let room = |measure: fn(&Types, TypeId) -> u32| measure(&shader.types, ty).min(2 * IMAGE_DESCRIPTOR_BYTES);
        let mut words = member(resources, &name, shader.types[ty], Model::of(code.family));
        if words.len() > IMAGE_WORDS {
            let sampler = words.split_off(IMAGE_WORDS);
            words.resize(code.conventions.sampler_offset as usize / 4, 0);
            words.extend(sampler);
        }
        words.resize(room(abi::descriptor_bytes) as usize / 4, 0);
        write(set, offset, &words);
        offset += room(binding.measure());
    }
}

/// The words of each set. Scenes are built on the way.
pub fn sets(shader: &Shader, code: &Code, resources: &mut Resources, model: &Model) -> BTreeMap<u32, Vec<u32>> {
    let mut sets = BTreeMap::<u32, Vec<u32>>::new();
    for binding in &code.interface.bindings {
        let set = sets.entry(binding.set).or_default();
        let words = match binding.resource {
            Resource::LooseUniforms => buffer(resources, DEFAULT_BLOCK),
            Resource::DriverState => buffer(resources, DRIVER_STATE),
            Resource::Counters(binding) => buffer(resources, &counter_buffer(binding)),
            Resource::Variable(id) => {
                write_variable(set, binding, shader, id, resources, code);
                continue;
            }
            Resource::Attachment(location) => {
                let image = resources.images.get(&attachment(location));
                image.map_or([0; 8], |image| ImageDescriptor::new(image.address, image.layout).pack(model)).into()
            }
        };
        write(set, binding.offset, &words);
    }
    sets
}

/// The table of descriptors that bindless handles index.
pub fn handles(resources: &mut Resources, model: &Model) -> Vec<u32> {
    let entry_words = HANDLE_BYTES as usize / 4;
    let mut words = Vec::new();
    for (handle, (name, ty)) in resources.handles.clone() {
        words.resize(handle as usize * entry_words, 0);
        words.extend(member(resources, &name, Type::Image(ty), model));
    }
    words.resize(words.len().next_multiple_of(entry_words), 0);
    words
}

/// Buffer instructions read an element in its format, where a job's texel buffers have four words. `convert` is given
/// the format and the room of each element that has one.
pub fn convert_texel_buffers(shader: &Shader, resources: &mut Resources, convert: fn(BufferFormat, u128) -> u128) {
    for texture in textures(shader) {
        if let Type::Image(ty) = texture.ty
            && ty.dim == Dim::Buffer
            && let Some(&Image { address, layout }) = resources.images.get(&texture.name)
            && let Some(element) = layout.format.map(format::of_image)
            && let Ok(bytes) = resources.memory.bytes_mut(address, layout.bytes() as usize)
        {
            for room in bytes.as_chunks_mut().0 {
                *room = convert(element, u128::from_le_bytes(*room)).to_le_bytes();
            }
        }
    }
}

pub fn pack_element(element: BufferFormat, words: u128) -> u128 {
    format::pack(element, split(words))
}

pub fn unpack_element(element: BufferFormat, packed: u128) -> u128 {
    join(&format::unpack(element, packed))
}

pub fn push_constants(shader: &Shader, resources: &Resources) -> Option<Buffer> {
    let block = shader.variables.values().find(|variable| variable.mode == Mode::PushConstant)?;
    let (name, _) = members(&shader.types, block).into_iter().next()?;
    resources.buffers.get(&name).copied()
}
