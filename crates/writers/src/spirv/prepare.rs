//! Rewrites what Vulkan cannot say.

use middle::pipeline::Passes;

use crate::typed::{allow_reads, expand, expand_signed_remainders, plain_textures};

pub fn prepare(passes: &mut Passes) {
    passes.run("allow_reads", allow_reads);
    expand(passes);
    passes.run("expand_signed_remainders", expand_signed_remainders);
    passes.run("plain_textures", plain_textures);
}
