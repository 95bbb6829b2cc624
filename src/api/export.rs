//! The API that each output is for.

use link::conventions::{Api, Translation};
use link::layout::{Export, Requirement, requirements};
use link::{Linked, LinkedStage};

use super::{Emit, Preset, Request};

pub(super) const LANGUAGES: [Emit; 5] = [Emit::Spirv, Emit::Glsl, Emit::Wgsl, Emit::Msl, Emit::Hlsl];

impl Request {
    pub(super) fn translation(&self, from: Api, language: Emit) -> Translation {
        let to = match language {
            Emit::Wgsl => Api::WebGpu,
            Emit::Msl => Api::Metal,
            Emit::Hlsl => Api::Direct3d,
            Emit::Glsl if self.preset == Preset::Webgl2 => Api::WebGl,
            Emit::Glsl if from == Api::OpenGl => Api::OpenGl,
            _ => Api::Vulkan,
        };
        Translation { from, to }
    }

    /// For every language, whether or not it was asked for.
    pub(super) fn requirements(&self, stages: &[LinkedStage], linked: &Linked) -> Vec<Requirement> {
        let Some(first) = stages.first() else { return Vec::new() };
        let exports = LANGUAGES.map(|language| {
            // Asked for this language, the compiler would have read the source in the other dialect.
            let is_vulkan = language.prefers_vulkan() && self.leaves_dialect_open() && linked.suits_vulkan;
            let from = if is_vulkan { Api::Vulkan } else { Api::of(&first.shader) };
            Export { name: language.into(), translation: self.translation(from, language) }
        });
        requirements(stages, &linked.bindings, &exports)
    }
}
