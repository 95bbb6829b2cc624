//! Rewrites what Vulkan cannot say.

use crate::back::typed::{allow_reads, expand, expand_signed_remainders, plain_textures};
use crate::pipeline::Passes;

pub fn prepare(passes: &mut Passes) {
    passes.run("allow_reads", allow_reads);
    expand(passes);
    passes.run("expand_signed_remainders", expand_signed_remainders);
    passes.run("plain_textures", plain_textures);
}
