//! Writes the descriptor sets that a program expects.

use std::collections::BTreeMap;

use amd::abi::{self, Binding, IMAGE_DESCRIPTOR_BYTES, Resource};
use amd::isa::{BufferFormat, Numeric};
use ir::{Dim, Mode, Shader, Type, Variable};
use run::resources::{Buffer, DEFAULT_BLOCK, DRIVER_STATE, Resources, counter_buffer, members};
use run::texture::{Sampler, TEXEL_BYTES};

use crate::{BufferDescriptor, ImageDescriptor, sampler_descriptor};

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
fn member(resources: &Resources, name: &str, ty: Type) -> Vec<u32> {
    let sampler = |unnormalized| match resources.samplers.get(name) {
        Some(&sampler) => sampler_descriptor(&Sampler { unnormalized, ..sampler }),
        None => [0; 4],
    };
    match (ty, resources.images.get(name)) {
        (Type::Image(ty), Some(image)) if ty.dim == Dim::Buffer => {
            vectors(image.address, image.layout.size[0]).pack().into()
        }
        (Type::Image(ty), Some(image)) => {
            [&ImageDescriptor::new(image.address, image.layout).pack()[..], &sampler(ty.dim == Dim::Rect)].concat()
        }
        (Type::Sampler { .. }, _) => sampler(false).into(),
        _ => buffer(resources, name),
    }
}

/// The descriptors of each member in turn, each padded to the room that the ABI gives it.
fn variable(shader: &Shader, variable: &Variable, resources: &Resources) -> Vec<u32> {
    let mut words = Vec::new();
    for (name, ty) in members(&shader.types, variable) {
        let bytes = abi::descriptor_bytes(&shader.types, ty).min(2 * IMAGE_DESCRIPTOR_BYTES);
        let end = words.len() + bytes as usize / 4;
        words.extend(member(resources, &name, shader.types[ty]));
        words.resize(end, 0);
    }
    words
}

/// The words of each set.
pub fn sets(shader: &Shader, bindings: &[Binding], resources: &Resources) -> BTreeMap<u32, Vec<u32>> {
    let mut sets = BTreeMap::<u32, Vec<u32>>::new();
    for &Binding { resource, set, offset } in bindings {
        let words = match resource {
            Resource::LooseUniforms => buffer(resources, DEFAULT_BLOCK),
            Resource::DriverState => buffer(resources, DRIVER_STATE),
            Resource::Counters(binding) => buffer(resources, &counter_buffer(binding)),
            Resource::Variable(id) => variable(shader, &shader.variables[id], resources),
        };
        let set = sets.entry(set).or_default();
        let start = offset as usize / 4;
        set.resize(set.len().max(start + words.len()), 0);
        set[start..][..words.len()].copy_from_slice(&words);
    }
    sets
}

pub fn push_constants(shader: &Shader, resources: &Resources) -> Option<Buffer> {
    let block = shader.variables.values().find(|variable| variable.mode == Mode::PushConstant)?;
    let (name, _) = members(&shader.types, block).into_iter().next()?;
    resources.buffers.get(&name).copied()
}
