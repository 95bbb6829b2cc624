//! Fills the binding table and the table of samplers that a program expects.

use intel::abi::{self, Interface, Member, PUSH_CONSTANT_BLOCK_BYTES};
use ir::{Dim, ImageKind, Mode, Shader, Type};
use run::driver::scenes;
use run::resources::{
    ATTACHMENT_TYPE, Buffer, DEFAULT_BLOCK, DRIVER_STATE, Resources, attachment, counter_buffer, members,
};
use run::texture::{Filter, Sampler, Shape};

use crate::send::SURFACE_STATE_BYTES;
use crate::{Bindings, SAMPLER_STATES, Surface};

pub(super) fn bindings(shader: &Shader, interface: &Interface, resources: &mut Resources) -> Bindings {
    let samplers = interface.samplers.iter().map(|&member| {
        let (name, ty) = name_and_type(shader, member);
        sampler(resources, &name, ty)
    });
    let mut bindings = Bindings {
        samplers: samplers.collect(),
        has_sample_masks: interface.writes_sample_mask,
        has_depth: interface.writes_depth,
        has_stencil: interface.writes_stencil,
        ..Bindings::default()
    };
    for &wanted in &interface.surfaces {
        let surface = match wanted {
            abi::Surface::RenderTarget(_) => Surface::Null,
            abi::Surface::Attachment(location) => {
                member_surface(resources, &attachment(location), Type::Image(ATTACHMENT_TYPE))
            }
            abi::Surface::LooseUniforms => buffer(resources, DEFAULT_BLOCK),
            abi::Surface::DriverState => buffer(resources, DRIVER_STATE),
            abi::Surface::Counters(binding) => buffer(resources, &counter_buffer(binding)),
            abi::Surface::ConstantData => new_buffer(resources, &interface.constant_data),
            abi::Surface::Member(member) => {
                let (name, ty) = name_and_type(shader, member);
                member_surface(resources, &name, ty)
            }
            abi::Surface::Descriptors(variable) => {
                let mut words = Vec::new();
                for (name, ty) in members(&shader.types, &shader.variables[variable]) {
                    words.extend(descriptor(resources, &name, shader.types[ty], &mut bindings));
                }
                new_buffer(resources, &words)
            }
            abi::Surface::Handles => {
                let words = handle_descriptors(resources, &mut bindings);
                new_buffer(resources, &words)
            }
        };
        bindings.surfaces.push(surface);
    }
    bindings
}

/// Gives what is bindless a surface in the heap and a sampler, and gives the words that point to them.
fn descriptor(resources: &mut Resources, name: &str, ty: Type, bindings: &mut Bindings) -> [u32; 2] {
    // A header can point only to every second sampler.
    bindings.samplers.resize(bindings.samplers.len().next_multiple_of(2), Sampler::new(Filter::Nearest));
    let surface_state = bindings.heap.len() as u32 * SURFACE_STATE_BYTES;
    let sampler_state = SAMPLER_STATES + bindings.samplers.len() as u32 * abi::SAMPLER_STATE_BYTES;
    bindings.heap.push(member_surface(resources, name, ty));
    bindings.samplers.push(sampler(resources, name, ty));
    [surface_state, sampler_state]
}

/// A handle that the job does not give has a null surface.
fn handle_descriptors(resources: &mut Resources, bindings: &mut Bindings) -> Vec<u32> {
    let null = descriptor(resources, "", Type::Sampler { shadow: false }, bindings);
    let mut descriptors = vec![null];
    for (handle, (name, ty)) in resources.handles.clone() {
        descriptors.resize(handle as usize, null);
        descriptors.push(descriptor(resources, &name, Type::Image(ty), bindings));
    }
    descriptors.into_flattened()
}

fn buffer(resources: &Resources, name: &str) -> Surface {
    resources.buffers.get(name).map_or(Surface::Null, |&buffer| Surface::Buffer(buffer))
}

fn new_buffer(resources: &mut Resources, words: &[u32]) -> Surface {
    Surface::Buffer(Buffer { address: resources.memory.allocate_dwords(words), bytes: 4 * words.len() as u32 })
}

fn name_and_type(shader: &Shader, member: Member) -> (String, Type) {
    let (name, ty) = members(&shader.types, &shader.variables[member.variable]).swap_remove(member.index as usize);
    (name, shader.types[ty])
}

fn member_surface(resources: &mut Resources, name: &str, ty: Type) -> Surface {
    if let (Type::AccelerationStructure, Some(scene)) = (ty, resources.scenes.get(name)) {
        let tree = scenes::build(scene, &mut resources.memory);
        return new_buffer(resources, &[tree as u32, (tree >> 32) as u32]);
    }
    match (ty, resources.images.get(name).copied()) {
        (Type::Image(ty), Some(mut image)) if ty.kind == ImageKind::Image && ty.dim == Dim::Cube => {
            image.layout.shape = Shape::D2;
            Surface::Image { image, is_array: true }
        }
        (Type::Image(ty), Some(image)) => Surface::Image { image, is_array: ty.arrayed },
        (Type::Image(_) | Type::Sampler { .. }, _) => Surface::Null,
        _ => buffer(resources, name),
    }
}

fn sampler(resources: &Resources, name: &str, ty: Type) -> Sampler {
    let given = resources.samplers.get(name).copied().unwrap_or(Sampler::new(Filter::Nearest));
    Sampler { unnormalized: matches!(ty, Type::Image(image) if image.dim == Dim::Rect), ..given }
}

/// Makes a padded copy of the push constants, and gives its address.
pub(super) fn push_constants(shader: &Shader, resources: &mut Resources) -> u64 {
    let block = shader.variables.values().find(|variable| variable.mode == Mode::PushConstant);
    let name = block.and_then(|block| members(&shader.types, block).into_iter().next());
    let mut bytes = name.and_then(|(name, _)| resources.buffer_bytes(&name)).unwrap_or_default().to_vec();
    bytes.resize(bytes.len().max(1).next_multiple_of(PUSH_CONSTANT_BLOCK_BYTES as usize), 0);
    resources.memory.allocate(bytes)
}
