//! Where the graphics APIs differ, and what a stage needs so as to draw the same picture under another one.
//!
//! The picture stays the right way up on the screen, so front faces stay front faces.

use ir::{Builtin, Mode, Op, Shader, Stage, TypeId};
use strum::{IntoStaticStr, VariantArray};

use crate::linked_stage::LinkedStage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    OpenGl,
    WebGl,
    Vulkan,
    WebGpu,
    Metal,
    Direct3d,
}

impl Api {
    /// The API that a shader was written for.
    pub fn of(shader: &Shader) -> Self {
        if shader.info.wgsl {
            Self::WebGpu
        } else if shader.info.vulkan {
            Self::Vulkan
        } else {
            Self::OpenGl
        }
    }

    /// Such an API has its near plane at z = -w and not 0, counts rows from the bottom, and gives a flat varying the
    /// value of a primitive's last vertex and not its first.
    pub fn is_opengl(self) -> bool {
        matches!(self, Self::OpenGl | Self::WebGl)
    }

    fn clip_y_points_down(self) -> bool {
        self == Self::Vulkan
    }

    /// Whether its one built-in instance number starts at the draw's first instance. `None` if it has both kinds.
    fn counts_from_first_instance(self) -> Option<bool> {
        match self {
            Self::WebGpu | Self::Metal => Some(true),
            Self::WebGl | Self::Direct3d => Some(false),
            Self::OpenGl | Self::Vulkan => None,
        }
    }
}

/// A number that the application gives a translated shader. They are the members of one block, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Supplied {
    FramebufferHeight,
    FirstInstance,
    FirstVertex,
    BaseVertex,
}

impl Supplied {
    pub const BLOCK: &str = "Conventions";

    pub fn ty(self) -> TypeId {
        if self == Self::FramebufferHeight { TypeId::FLOAT } else { TypeId::INT }
    }

    /// In bytes.
    pub fn offset(self) -> u32 {
        4 * self as u32
    }

    /// WebGL sets a uniform by its name, and needs no block.
    pub fn uniform_name(self) -> String {
        format!("conventions_{}", <&str>::from(self))
    }
}

/// One change to a stage's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adjustment {
    NegateClipY,
    /// From -w..w to 0..w.
    HalveClipDepth,
    /// From 0..w to -w..w.
    DoubleClipDepth,
    /// `gl_FragCoord.y` counts from the other edge.
    FlipFragCoord,
    /// Derivatives, offsets and sample positions have y the other way.
    FlipWithinPixel,
    /// The tessellator's domain has its origin in the other corner.
    SwapWinding,
    AddFirstInstance,
    SubtractFirstInstance,
    AddFirstVertex,
    /// OpenGL's `gl_BaseVertex` is 0 in a draw without indices, where Vulkan's is the first vertex.
    ReplaceBaseVertex,
}

impl Adjustment {
    pub fn needs(self) -> Option<Supplied> {
        match self {
            Self::FlipFragCoord => Some(Supplied::FramebufferHeight),
            Self::AddFirstInstance | Self::SubtractFirstInstance => Some(Supplied::FirstInstance),
            Self::AddFirstVertex => Some(Supplied::FirstVertex),
            Self::ReplaceBaseVertex => Some(Supplied::BaseVertex),
            _ => None,
        }
    }
}

/// What a stage mentions, of all that the APIs differ in.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    inputs: Vec<Builtin>,
    /// It writes the position that is rasterised.
    places_vertices: bool,
    /// It has an op that [`is_along_y`].
    looks_along_y: bool,
    /// `gl_FragColor` is meant for every colour attachment.
    pub broadcasts_color: bool,
}

impl Usage {
    pub fn of(LinkedStage { shader, destination }: &LinkedStage) -> Self {
        let mut usage = Self::default();
        let function = &shader.function;
        function.walk(function.body, &mut |value| {
            let inst = &function[value];
            if Op::COMPUTATIONS.contains(&inst.op) {
                return;
            }
            usage.looks_along_y |= is_along_y(inst.op);
            let Some(variable) = inst.variable().map(|id| &shader.variables[id]) else { return };
            match (variable.mode, variable.decorations.builtin) {
                (Mode::In, Some(builtin)) if !usage.inputs.contains(&builtin) => usage.inputs.push(builtin),
                (Mode::Out, Some(Builtin::Position)) => {
                    usage.places_vertices = destination.is_rasterized && shader.stage != Stage::TessControl;
                }
                (Mode::Out, Some(Builtin::FragColor)) => {
                    usage.broadcasts_color = !shader.info.es || shader.info.draw_buffers;
                }
                _ => {}
            }
        });
        usage
    }

    fn reads(&self, builtin: Builtin) -> bool {
        self.inputs.contains(&builtin)
    }
}

/// Whether an op takes or gives a distance along the window's y axis.
pub fn is_along_y(op: Op) -> bool {
    matches!(op, Op::ddy | Op::ddy_fine | Op::ddy_coarse | Op::interp_deref_at_offset)
}

/// The API that a program was written for, and the one that it is to run under.
#[derive(Clone, Copy, Debug)]
pub struct Translation {
    pub from: Api,
    pub to: Api,
}

impl Translation {
    /// Whether the two APIs number a framebuffer's rows from opposite edges.
    pub fn flips_window(self) -> bool {
        self.from.is_opengl() != self.to.is_opengl()
    }

    /// The changes that make a stage draw the same picture.
    pub fn adjustments(self, shader: &Shader, usage: &Usage) -> Vec<Adjustment> {
        use Adjustment::*;
        let Self { from, to } = self;
        if from == to {
            return Vec::new();
        }
        let counts_rows_upwards = from.is_opengl() && !shader.info.origin_upper_left;
        let counts_from_first = to.counts_from_first_instance();
        let is_opengl_on_vulkan = from.is_opengl() && to == Api::Vulkan;
        let candidates = [
            (NegateClipY, usage.places_vertices && from.clip_y_points_down() != to.clip_y_points_down()),
            (HalveClipDepth, usage.places_vertices && from.is_opengl() && !to.is_opengl()),
            (DoubleClipDepth, usage.places_vertices && !from.is_opengl() && to.is_opengl()),
            (FlipFragCoord, usage.reads(Builtin::FragCoord) && counts_rows_upwards != to.is_opengl()),
            (FlipWithinPixel, (usage.looks_along_y || usage.reads(Builtin::SamplePosition)) && self.flips_window()),
            (SwapWinding, shader.stage == Stage::TessEval && is_opengl_on_vulkan),
            (AddFirstInstance, usage.reads(Builtin::InstanceIndex) && counts_from_first == Some(false)),
            (SubtractFirstInstance, usage.reads(Builtin::InstanceId) && counts_from_first == Some(true)),
            (AddFirstVertex, usage.reads(Builtin::VertexId) && to == Api::Direct3d),
            (ReplaceBaseVertex, usage.reads(Builtin::BaseVertex) && is_opengl_on_vulkan),
        ];
        candidates.into_iter().filter(|&(_, applies)| applies).map(|(adjustment, _)| adjustment).collect()
    }
}
