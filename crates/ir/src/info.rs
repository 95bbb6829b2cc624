//! The facts about a stage as a whole, most of them from its `layout` declarations.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::TypeSize;
use super::text::properties;

properties! {
    /// What holds for a stage as a whole: its dialect, and its `layout(…) in;` and `layout(…) out;` declarations.
    pub struct ShaderInfo {
        version: Option<u32>,
        es: bool,
        /// The source asks for the compatibility profile.
        compatibility: bool,
        vulkan: bool,
        /// The source is WGSL, whose resources are bound as Vulkan's are.
        wgsl: bool,
        /// The source is SPIR-V, whose inputs and outputs match by location alone.
        spirv: bool,

        local_size_x: Option<u32>,
        local_size_y: Option<u32>,
        local_size_z: Option<u32>,

        /// What a geometry shader reads, or what the tessellator makes.
        input_primitive: Option<Primitive>,
        output_primitive: Option<Primitive>,
        /// A geometry or mesh shader's `max_vertices`, or a control shader's `vertices`.
        output_vertices: Option<u32>,
        /// A mesh shader's `max_primitives`.
        output_primitives: Option<u32>,
        /// How the invocations of a workgroup form quads, if they take derivatives.
        derivative_group: Option<DerivativeGroup>,
        invocations: Option<u32>,
        spacing: Option<Spacing>,
        winding: Option<Winding>,
        point_mode: bool,
        /// The `num_views` of `GL_OVR_multiview`.
        views: Option<u32>,

        early_fragment_tests: bool,
        origin_upper_left: bool,
        pixel_center_integer: bool,
        depth_layout: Option<DepthLayout>,
        /// Helper invocations fill every quad, and take part in subgroup operations.
        full_quads: bool,
        /// Derivatives are defined wherever the control flow is uniform within the quad.
        quad_derivatives: bool,
        interlock: Option<Interlock>,
        /// GLSL ES 1.00 can have several draw buffers, by `GL_EXT_draw_buffers`.
        draw_buffers: bool,

        /// The stage has some `xfb_` qualifier, so the application's list of varyings is ignored.
        has_xfb_qualifiers: bool,
        /// The stride that the source declares for each buffer.
        xfb_strides: [Option<u32>; 4],

        /// This and the counts are set by `assign_var_locations`.
        type_size: Option<TypeSize>,
        num_inputs: u32,
        num_outputs: u32,
        num_uniforms: u32,
        num_ubos: u32,
        first_ubo_is_default_ubo: bool,
        /// The code is right for subgroups of this size alone.
        subgroup_size: Option<u8>,

        /// The binding in set 0 that the linker keeps free for the default block, for APIs that must bind it.
        default_block_descriptor: Option<u32>,
    }
}

impl ShaderInfo {
    pub fn local_size(&self) -> [u32; 3] {
        [self.local_size_x, self.local_size_y, self.local_size_z].map(|size| size.unwrap_or(1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Primitive {
    Points,
    Lines,
    LinesAdjacency,
    LineStrip,
    Triangles,
    TrianglesAdjacency,
    TriangleStrip,
    Quads,
    Isolines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, Serialize, Deserialize)]
pub enum Spacing {
    #[strum(serialize = "equal_spacing")]
    Equal,
    #[strum(serialize = "fractional_even_spacing")]
    FractionalEven,
    #[strum(serialize = "fractional_odd_spacing")]
    FractionalOdd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Winding {
    Cw,
    Ccw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, Serialize, Deserialize)]
pub enum DepthLayout {
    #[strum(serialize = "depth_any")]
    Any,
    #[strum(serialize = "depth_greater")]
    Greater,
    #[strum(serialize = "depth_less")]
    Less,
    #[strum(serialize = "depth_unchanged")]
    Unchanged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum DerivativeGroup {
    /// Squares of two by two local ids.
    Quads,
    /// Runs of four local indices.
    Linear,
}

/// Which fragments a critical section keeps apart, and whether they enter it in the order of their primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, Serialize, Deserialize)]
pub enum Interlock {
    #[strum(serialize = "pixel_interlock_ordered")]
    PixelOrdered,
    #[strum(serialize = "pixel_interlock_unordered")]
    PixelUnordered,
    #[strum(serialize = "sample_interlock_ordered")]
    SampleOrdered,
    #[strum(serialize = "sample_interlock_unordered")]
    SampleUnordered,
}
