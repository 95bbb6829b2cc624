//! Rewrites what Vulkan cannot say.

use ir::{Access, Mode, Shader, Variable};
use middle::pipeline::Passes;
use source::Diagnostic;

use crate::typed::{allow_reads, expand, expand_signed_remainders, plain_textures};

pub fn prepare(passes: &mut Passes) {
    passes.run("allow_reads", allow_reads);
    expand(passes);
    passes.run("expand_signed_remainders", expand_signed_remainders);
    passes.run("plain_textures", plain_textures);
}

/// Vulkan asks for it in a shader with cooperative matrices.
pub fn needs_vulkan_memory_model(shader: &Shader) -> bool {
    shader.variables.values().any(|variable| shader.types.contains_cooperative_matrix(variable.ty))
}

/// What no rewriting helps with.
pub fn refusal(shader: &Shader) -> Option<Diagnostic> {
    if let Some(span) = shader.first_handle() {
        return Some(Diagnostic::error(
            span,
            "bindless textures are not offered in SPIR-V, since Vulkan has no handles",
        ));
    }
    let is_coherent_image = |variable: &&Variable| {
        variable.mode == Mode::Uniform && variable.decorations.access.intersects(Access::COHERENT | Access::VOLATILE)
    };
    let image = shader.variables.values().find(is_coherent_image).filter(|_| needs_vulkan_memory_model(shader))?;
    Some(Diagnostic::error(image.span, "a coherent image beside cooperative matrices is not offered in SPIR-V"))
}
