//! What it means to run each stage, whoever does it.

use std::fmt;

use ir::Varyings;

use super::memory::Unmapped;
use super::multisample::{Pattern, Point, Samples, Weights};
use super::resources::Resources;

/// One stage of a program, ready to run. Only the method for that stage may be called.
pub trait Executor {
    fn dispatch(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<(), Stop>;

    /// Gives what each workgroup of a task shader launches.
    fn run_tasks(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<Vec<Launch>, Stop>;

    /// Gives the mesh of each workgroup. They all get the same payload.
    fn shade_meshes(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<Vec<Mesh>, Stop>;

    /// Each of `attributes` is one vertex.
    fn shade_vertices(
        &self,
        resources: &mut Resources,
        draw: Draw,
        attributes: &[Varyings],
    ) -> Result<Vec<Vertex>, Stop>;

    /// Gives the output patch.
    fn control_patch(&self, resources: &mut Resources, patch: &Primitive) -> Result<Primitive, Stop>;

    fn evaluate_patch(
        &self,
        resources: &mut Resources,
        patch: &Primitive,
        at: &[[f32; 2]],
    ) -> Result<Vec<Vertex>, Stop>;

    /// Gives the vertices of all invocations, in order.
    fn shade_primitive(&self, resources: &mut Resources, primitive: &Primitive) -> Result<Vec<Vertex>, Stop>;

    /// The primitive has three vertices, of which the first provokes. Gives the outputs of each pixel of each quad,
    /// unless it is uncovered or discarded.
    fn shade_quads(
        &self,
        resources: &mut Resources,
        triangle: &Primitive,
        quads: &[Quad],
    ) -> Result<Vec<Option<Varyings>>, Stop>;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Draw {
    /// The id of the first vertex.
    pub base_vertex: u32,
    /// Without the base instance.
    pub instance: u32,
    pub base_instance: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Primitive {
    pub id: u32,
    pub vertices: Vec<Varyings>,
    /// What a patch has one of.
    pub patch: Varyings,
    pub is_back_facing: bool,
    pub layer: u32,
    /// As `gl_ShadingRateEXT`.
    pub shading_rate: u32,
    pub pattern: Pattern,
}

/// What a task shader's workgroup asks for.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// How many mesh workgroups, along each axis.
    pub groups: [u32; 3],
    /// The bits of each scalar, in declaration order. `None` is undefined.
    pub payload: Vec<Option<u64>>,
}

/// The outputs of a mesh shader's workgroup. A mesh without primitives has no vertices either.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Varyings>,
    pub primitives: Vec<Varyings>,
}

#[derive(Clone, Debug, Default)]
pub struct Vertex {
    pub outputs: Varyings,
    /// What was stored for each word of the stage's capture. Words of other streams are `None`.
    pub captured: Vec<Option<u32>>,
    pub stream: u32,
    /// A geometry shader has ended a strip since the stream's last vertex, or this is an invocation's first.
    pub starts_strip: bool,
}

/// Lower left, lower right, upper left, upper right.
pub type Quad = [Pixel; 4];

/// What one invocation of a fragment shader is for: a pixel, or one sample of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pixel {
    /// As `gl_FragCoord`, but with w instead of its reciprocal.
    pub position: [f32; 4],
    /// Otherwise the invocation is a helper.
    pub is_covered: bool,
    /// The weights of the second and the third vertex, at the centre.
    pub perspective: [f32; 2],
    pub linear: [f32; 2],
    /// `None` if it has one, at its centre.
    pub samples: Option<Samples>,
}

impl Pixel {
    pub fn weights(&self, at: Point) -> Weights {
        match (at, self.samples) {
            (Point::Centroid, Some(samples)) => samples.at_centroid,
            (Point::Sample, Some(samples)) => samples.at_sample,
            _ => Weights { perspective: self.perspective, linear: self.linear },
        }
    }

    /// A bit for each covered sample of the whole pixel.
    pub fn coverage(&self) -> u32 {
        self.samples.map_or(self.is_covered.into(), |samples| samples.coverage)
    }

    /// `None` if the invocation is for the whole pixel.
    pub fn shaded_sample(&self) -> Option<u32> {
        self.samples?.shaded
    }
}

/// The wave that an emulator would advance next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PausedWave {
    /// Its number in its workgroup.
    pub wave: u32,
    /// Of the next instruction, in bytes.
    pub offset: u32,
    pub instruction: String,
    /// The first is that of the active lanes.
    pub masks: Vec<LaneMask>,
    pub registers: Vec<Register>,
}

/// A register that has one bit for each lane.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct LaneMask {
    pub name: &'static str,
    pub lanes: Vec<bool>,
}

/// A register of a paused wave.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Register {
    /// One of the target's register files, or `special`.
    pub file: &'static str,
    /// As the listing spells it.
    pub name: String,
    /// One word if the wave shares it, and otherwise one for each lane. Where registers have no lanes, all its words.
    pub words: Vec<u32>,
}

impl LaneMask {
    #[doc(hidden)]
    pub fn new(name: &'static str, lanes: Vec<bool>) -> Self {
        Self { name, lanes }
    }
}

impl Register {
    #[doc(hidden)]
    pub fn new(file: &'static str, name: String, words: Vec<u32>) -> Self {
        Self { file, name, words }
    }
}

/// Why a run did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// With the emulator's state.
    StepLimit(Option<Box<PausedWave>>),
    /// The shader's own doing.
    Unmapped(u64),
    /// Something that the engine does not model, or a rule of the hardware that the code breaks.
    Fault(String),
}

impl From<Unmapped> for Stop {
    fn from(Unmapped(address): Unmapped) -> Self {
        Self::Unmapped(address)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::StepLimit(_) => f.write_str("the shader did not finish within the step limit"),
            Self::Unmapped(address) => write!(f, "the shader accesses address {address:#x}, which is in no buffer"),
            Self::Fault(message) => f.write_str(message),
        }
    }
}

/// Every point of a box, x fastest.
pub fn grid([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    // An empty box may still be very deep.
    let depth = if width == 0 || height == 0 { 0 } else { depth };
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
