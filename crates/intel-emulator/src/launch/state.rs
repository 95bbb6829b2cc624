//! Fills the binding table and the table of samplers that a program expects.

use intel::abi::{self, Interface, Member, PUSH_CONSTANT_BLOCK_BYTES};
use ir::{Dim, ImageKind, Mode, Shader, Type};
use run::resources::{DEFAULT_BLOCK, DRIVER_STATE, Resources, counter_buffer, members};
use run::texture::{Filter, Sampler, Shape};

use crate::{Bindings, Surface};

pub(super) fn bindings(shader: &Shader, interface: &Interface, resources: &mut Resources) -> Bindings {
    let surface = |&wanted: &abi::Surface| match wanted {
        abi::Surface::RenderTarget(_) => Surface::Null,
        abi::Surface::LooseUniforms => buffer(resources, DEFAULT_BLOCK),
        abi::Surface::DriverState => buffer(resources, DRIVER_STATE),
        abi::Surface::Counters(binding) => buffer(resources, &counter_buffer(binding)),
        abi::Surface::ConstantData => {
            let address = resources.memory.allocate_dwords(&interface.constant_data);
            Surface::Buffer(run::resources::Buffer { address, bytes: 4 * interface.constant_data.len() as u32 })
        }
        abi::Surface::Member(member) => member_surface(shader, member, resources),
    };
    Bindings {
        surfaces: interface.surfaces.iter().map(surface).collect(),
        samplers: interface.samplers.iter().map(|&member| sampler(shader, member, resources)).collect(),
        has_sample_masks: interface.writes_sample_mask,
        has_depth: interface.writes_depth,
    }
}

fn buffer(resources: &Resources, name: &str) -> Surface {
    resources.buffers.get(name).map_or(Surface::Null, |&buffer| Surface::Buffer(buffer))
}

fn name_and_type(shader: &Shader, member: Member) -> Option<(String, Type)> {
    let (name, ty) =
        members(&shader.types, &shader.variables[member.variable]).into_iter().nth(member.index as usize)?;
    Some((name, shader.types[ty]))
}

fn member_surface(shader: &Shader, member: Member, resources: &Resources) -> Surface {
    let Some((name, ty)) = name_and_type(shader, member) else { return Surface::Null };
    match (ty, resources.images.get(&name).copied()) {
        (Type::Image(ty), Some(mut image)) if ty.kind == ImageKind::Image && ty.dim == Dim::Cube => {
            image.layout.shape = Shape::D2;
            Surface::Image { image, is_array: true }
        }
        (Type::Image(ty), Some(image)) => Surface::Image { image, is_array: ty.arrayed },
        (Type::Image(_) | Type::Sampler { .. }, _) => Surface::Null,
        _ => buffer(resources, &name),
    }
}

fn sampler(shader: &Shader, member: Member, resources: &Resources) -> Sampler {
    let given = name_and_type(shader, member).and_then(|(name, ty)| {
        let unnormalized = matches!(ty, Type::Image(image) if image.dim == Dim::Rect);
        Some(Sampler { unnormalized, ..*resources.samplers.get(&name)? })
    });
    given.unwrap_or(Sampler::new(Filter::Nearest))
}

/// Makes a padded copy of the push constants, and gives its address.
pub(super) fn push_constants(shader: &Shader, resources: &mut Resources) -> u64 {
    let block = shader.variables.values().find(|variable| variable.mode == Mode::PushConstant);
    let name = block.and_then(|block| members(&shader.types, block).into_iter().next());
    let mut bytes = name.and_then(|(name, _)| resources.buffer_bytes(&name)).unwrap_or_default().to_vec();
    bytes.resize(bytes.len().max(1).next_multiple_of(PUSH_CONSTANT_BLOCK_BYTES as usize), 0);
    resources.memory.allocate(bytes)
}
