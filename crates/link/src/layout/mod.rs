//! Where everything of a linked program is: block members, samplers and images, inputs and outputs.

mod gather;
mod requirements;
mod text;

use ir::{Datum, PublicStage as Stage};
use serde::Serialize;
use source::Location;

pub use self::requirements::{Export, Requirement, RequirementKind, SuppliedUniform, requirements};
pub use crate::leaves::Repeat;

/// The resources and interfaces of a program. It prints as tables.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Layout {
    /// In declaration order, after the default block.
    pub blocks: Vec<Block>,
    /// Samplers, textures, images, subpass inputs and atomic counters.
    pub opaque: Vec<Opaque>,
    /// By stage and location. Built-ins that have no location are left out.
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// What an application must supply or set, for the program to do in another API what it does in its own.
    pub requirements: Vec<Requirement>,
}

/// A block of uniforms, storage or push constants.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Block {
    /// Empty for the default block.
    pub name: String,
    pub kind: BlockKind,
    /// Such as `std140`.
    pub packing: &'static str,
    /// The number of blocks, if this is an array of them; 0 if the application chooses.
    pub array_size: u32,
    /// In bytes, without an array that is sized at run time.
    pub size: u32,
    /// Push constants have none.
    pub slot: Option<Slot>,
    /// The stages that declare it.
    pub stages: Vec<Stage>,
    pub members: Vec<Member>,
    pub declaration: Option<Location>,
}

/// The kind of memory that a block is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BlockKind {
    /// The uniforms outside any block.
    Default,
    Uniform,
    Storage,
    PushConstant,
    /// A ray-tracing stage's data in the shader binding table.
    ShaderRecord,
}

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Slot {
    pub set: u32,
    /// As the source declares it.
    pub binding: Option<u32>,
    /// The binding in `set` that the compiled code uses. In Vulkan GLSL it is the declared one.
    pub descriptor: u32,
}

/// A scalar, vector or matrix in a block, or an array of them. All figures are in bytes.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Member {
    /// Such as `lights[1].colour`.
    pub name: String,
    /// As GLSL writes it.
    pub glsl_type: String,
    pub offset: u32,
    pub size: u32,
    pub array_stride: Option<u32>,
    pub matrix_stride: Option<u32>,
    pub row_major: bool,
    /// The enclosing arrays that are too long to list, outermost first. `name` has index 0 for each.
    pub repeats: Vec<Repeat>,
    /// The scalars of a uniform's initialiser, matrices by column. With `repeats`, those of every element in turn.
    pub initial_value: Option<Vec<Datum>>,
}

/// A uniform that is bound, and holds no numbers of its own.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Opaque {
    /// A member of an array of structs is one array of descriptors, named as in `layers[].mask`.
    pub name: String,
    pub glsl_type: String,
    pub slot: Slot,
    /// Of an atomic counter, in its buffer.
    pub offset: Option<u32>,
    pub stages: Vec<Stage>,
    pub declaration: Option<Location>,
}

/// An input or output of a stage, or one member of a block of them.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Port {
    pub stage: Stage,
    pub name: String,
    pub glsl_type: String,
    pub location: u32,
    /// How many locations it takes.
    pub locations: u32,
    pub component: Option<u32>,
    /// The dual-source blending index.
    pub index: Option<u32>,
    pub declaration: Option<Location>,
}
