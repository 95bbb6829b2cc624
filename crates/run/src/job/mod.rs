//! A run of one stage, with its inputs and results under their GLSL names.

mod execute;
mod json;
mod part;
mod rectangle;
mod scene;
mod set_up;

use std::collections::BTreeMap;

use ir::{Datum, PublicStage};
use serde::{Deserialize, Serialize};

pub use execute::{Finished, Setup};
use json::{whole, whole_array, whole_list};
pub use part::{Located, Part};
pub use scene::{GeometryData, InstanceData, SceneData};
pub(crate) use set_up::stage_inputs;

/// What to run a stage on. Whatever is left out is zero.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Job {
    /// The program's first, if this is left out.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Stage | null"))]
    pub stage: Option<PublicStage>,
    /// Compute, task and mesh: the number of workgroups along each axis; one, if left out.
    #[serde(deserialize_with = "whole_array")]
    pub groups: Option<[u32; 3]>,
    /// The number of input vertices; if left out, as many as `inputs` has values for.
    #[serde(deserialize_with = "whole")]
    pub vertices: Option<u32>,
    /// Vertex: how often to run, each time on what transform feedback captured the time before; once, if left out.
    #[serde(deserialize_with = "whole", skip_serializing_if = "Option::is_none")]
    pub steps: Option<u32>,
    /// Vertex: for an input, the captured varying that feeds it, or `""` for none. Others are paired by their names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub feedback: BTreeMap<String, String>,
    /// Fragment: the width and height of a rectangle of pixels; one pixel, if left out.
    #[serde(deserialize_with = "whole_array")]
    pub size: Option<[u32; 2]>,
    /// Fragment: what `gl_ShadingRateEXT` is. It gives `gl_FragSizeEXT` too.
    #[serde(deserialize_with = "whole", skip_serializing_if = "Option::is_none")]
    pub shading_rate: Option<u32>,
    /// Fragment: how many samples each pixel has, at Vulkan's standard positions; one, if left out.
    #[serde(deserialize_with = "whole", skip_serializing_if = "Option::is_none")]
    pub samples: Option<u32>,
    /// Fragment: a mask of the covered samples of each pixel, row by row, repeated if they run out; all, if left out.
    #[serde(deserialize_with = "whole_list", skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<u32>,
    /// Tessellation evaluation: the first two components of each `gl_TessCoord`.
    pub tess_coords: Vec<[f32; 2]>,
    /// The scalars of one vertex after another, repeated if they run out. A fragment shader has three vertices: at
    /// the rectangle's origin, and at the ends of its two edges from there.
    pub inputs: BTreeMap<String, Vec<Datum>>,
    /// Uniforms, members of blocks and push constants, under the names that the layout lists. Matrices by column.
    /// A mesh shader's payload is here too.
    pub uniforms: BTreeMap<String, Vec<Datum>>,
    /// By block name, or as `atomic_counters[binding]`.
    pub buffers: BTreeMap<String, BufferData>,
    /// Textures and images, by uniform name. A bindless one is named by its type and its handle, as in `sampler2D(1)`,
    /// and what the framebuffer holds as `gl_LastFragData[location]`.
    pub textures: BTreeMap<String, TextureData>,
    /// Acceleration structures, by uniform name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scenes: BTreeMap<String, SceneData>,
    /// The most instructions to execute; ten million, if left out.
    #[serde(deserialize_with = "whole")]
    pub step_limit: Option<u32>,
    /// On the emulator: stop after this many instructions, and give the registers instead of the results.
    #[serde(deserialize_with = "whole")]
    pub pause_after: Option<u32>,
}

/// The contents of a buffer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BufferData {
    #[serde(deserialize_with = "whole_list")]
    pub words: Vec<u32>,
}

/// The contents of a texture or image, and how it is sampled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TextureData {
    /// As `textureSize` gives it.
    #[serde(deserialize_with = "whole_list")]
    pub size: Vec<u32>,
    /// One, if left out.
    #[serde(deserialize_with = "whole")]
    pub levels: Option<u32>,
    /// Of a sparse texture: how many levels, from the first, are not resident.
    #[serde(deserialize_with = "whole", skip_serializing_if = "Option::is_none")]
    pub missing_levels: Option<u32>,
    /// Four channels a texel; by level, layer or face, z, y and x.
    pub texels: Vec<Datum>,
    /// Instead of filtering linearly.
    pub nearest: bool,
    /// Instead of repeating.
    pub clamp: bool,
}
