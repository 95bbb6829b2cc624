//! Whether a program that uses none of Vulkan's own keywords is still one that a Vulkan application could use.

use ir::{Builtin, Dim, ImageKind, Mode, Packing, Shader, Type, Variable};
use rustc_hash::FxHashMap;

/// What a binding holds. OpenGL numbers each of these apart, and Vulkan all together.
#[derive(Clone, Copy, PartialEq)]
enum ResourceKind {
    UniformBlock,
    StorageBlock,
    Image(ImageKind),
    AccelerationStructure,
}

/// Tells by the rules of `GL_KHR_vulkan_glsl`. `shaders` are as the front end left them.
pub fn suits_vulkan(shaders: &[Shader]) -> bool {
    shaders.iter().all(stage_suits_vulkan) && !kinds_share_a_binding(shaders)
}

fn stage_suits_vulkan(shader: &Shader) -> bool {
    let info = &shader.info;
    let version = info.version.unwrap_or(0);
    // Vulkan takes desktop GLSL from 1.40, but nobody writes for it in a version that cannot give a binding.
    let has_bindings = shader.variables.values().any(|variable| variable.decorations.binding.is_some());
    let is_recent = if info.es { version >= 310 } else { version >= 420 || (version >= 140 && has_bindings) };
    let has_opengl_layout = info.compatibility || info.pixel_center_integer || info.views.is_some();
    is_recent && !has_opengl_layout && shader.variables.values().all(|variable| variable_suits_vulkan(shader, variable))
}

fn variable_suits_vulkan(shader: &Shader, variable: &Variable) -> bool {
    let decorations = &variable.decorations;
    let block = shader.types.block(variable.ty);
    match (decorations.builtin, variable.mode) {
        _ if decorations.framebuffer_fetch || shader.types.contains_handle(variable.ty) => false,
        (Some(Builtin::VertexId), _) => variable.name != "gl_VertexID",
        (Some(Builtin::InstanceId | Builtin::ClipVertex | Builtin::FixedFunction), _) => false,
        (Some(Builtin::FragColor | Builtin::FragData), _) => false,
        (Some(_), _) => true,
        (None, Mode::In | Mode::Out) => {
            let places_members =
                block.is_some_and(|block| block.fields.iter().all(|field| field.decorations.location.is_some()));
            decorations.location.is_some() || places_members
        }
        (None, Mode::Uniform | Mode::Ubo | Mode::Ssbo) => {
            // OpenGL's reading gives `shared` to a uniform block that names no packing.
            let has_opengl_packing = match block.and_then(|block| block.packing) {
                Some(Packing::Shared) => shader.info.vulkan || variable.mode != Mode::Ubo,
                packing => packing == Some(Packing::Packed),
            };
            decorations.binding.is_some() && resource_kind(shader, variable).is_some() && !has_opengl_packing
        }
        _ => true,
    }
}

/// `None` for what Vulkan cannot bind, such as a loose uniform or an atomic counter.
fn resource_kind(shader: &Shader, variable: &Variable) -> Option<ResourceKind> {
    match (variable.mode, shader.types[shader.types.without_arrays(variable.ty)]) {
        (Mode::Ubo, _) => Some(ResourceKind::UniformBlock),
        (Mode::Ssbo, _) => Some(ResourceKind::StorageBlock),
        (Mode::Uniform, Type::AccelerationStructure) => Some(ResourceKind::AccelerationStructure),
        (Mode::Uniform, Type::Image(image)) if image.dim != Dim::Rect => Some(ResourceKind::Image(image.kind)),
        _ => None,
    }
}

fn kinds_share_a_binding(shaders: &[Shader]) -> bool {
    let mut kinds = FxHashMap::default();
    for shader in shaders {
        for variable in shader.variables.values() {
            let Some(kind) = resource_kind(shader, variable) else { continue };
            let place = (variable.decorations.set.unwrap_or(0), variable.decorations.binding);
            if *kinds.entry(place).or_insert(kind) != kind {
                return true;
            }
        }
    }
    false
}
