//! Runs compiled code on the emulator, doing what a driver and the fixed-function hardware would under the ABI.

mod code;
mod descriptors;
mod fragments;
mod meshes;
mod submission;
mod vertices;

use amd::Program;
use amd::abi::{Argument, RECORD_BYTES, RECORD_FLAGS, RECORD_VERTEX_COUNT};
use ir::{Channel, Shader, Varying, Varyings};
use link::ports::Capture;
use run::engine::{Draw, Executor, Launch, Mesh, Primitive, Quad, Stop, Vertex};
use run::resources::Resources;

use crate::{Model, Wave};
pub use code::{Code, Conventions};
use submission::{ArgumentWord, Submission};
use vertices::Destinations;

const VERTEX_BUFFERS: u32 = 32;

pub struct Launcher<'a> {
    /// What the program was compiled from, and for.
    pub shader: &'a Shader,
    pub capture: &'a Capture,
    pub program: Code<'a>,
}

/// How many workgroups there are along each axis, and which of them is to run.
#[derive(Clone, Copy)]
struct Workgroups {
    counts: [u32; 3],
    id: [u32; 3],
}

impl Workgroups {
    fn each(resources: &Resources, counts: [u32; 3]) -> impl Iterator<Item = Self> + use<> {
        resources.workgroups(counts).map(move |id| Self { counts, id })
    }
}

/// `shader` is the IR that `program` was compiled from.
pub fn launch<'a>(
    program: &'a dyn machine::Program,
    shader: &'a Shader,
    capture: &'a Capture,
) -> Box<dyn Executor + 'a> {
    let program: &Program = program.downcast();
    Box::new(Launcher { shader, capture, program: program.into() })
}

/// The arguments of the stages that work on a patch or a primitive, each alone in its rings.
fn primitive_argument(primitive: &Primitive, wanted: ArgumentWord) -> u32 {
    match wanted.argument {
        Argument::PrimitiveId => primitive.id,
        Argument::PatchVertices => primitive.vertices.len() as u32,
        Argument::InvocationId => wanted.invocation as u32,
        // Record 0 is the patch's own.
        Argument::FirstInput | Argument::FirstOutput => 1,
        _ => 0,
    }
}

/// Makes a buffer for each attribute location, and gives the address of the table of their descriptors.
fn add_vertex_buffers(submission: &mut Submission, draw: Draw, attributes: &[Varyings]) -> u64 {
    let memory = &mut submission.resources.memory;
    let mut table = Vec::new();
    for location in (0..VERTEX_BUFFERS).map(Varying::Location) {
        let vector =
            |vertex: &Varyings| [0, 1, 2, 3].map(|channel| vertex.get(Channel(location, channel)).unwrap_or(0));
        let words: Vec<u32> = attributes.iter().flat_map(vector).collect();
        // The shader adds the base vertex to its index, and the vertices before that are not stored.
        let start = memory.allocate_dwords(&words) - 16 * u64::from(draw.base_vertex);
        table.extend(descriptors::vectors(start, u32::MAX).pack());
    }
    memory.allocate_dwords(&table)
}

impl Executor for Launcher<'_> {
    fn dispatch(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<(), Stop> {
        let mut submission = Submission::new(self, resources);
        for at in Workgroups::each(submission.resources, groups) {
            self.run_workgroup(&mut submission, at, self.workgroup_size())?;
        }
        Ok(())
    }

    fn run_tasks(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<Vec<Launch>, Stop> {
        let mut submission = Submission::new(self, resources);
        Workgroups::each(submission.resources, groups).map(|at| self.run_task(&mut submission, at)).collect()
    }

    fn shade_meshes(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<Vec<Mesh>, Stop> {
        let mut submission = Submission::new(self, resources);
        self.add_payload(&mut submission)?;
        Workgroups::each(submission.resources, groups).map(|at| self.run_mesh(&mut submission, at)).collect()
    }

    fn shade_vertices(
        &self,
        resources: &mut Resources,
        draw: Draw,
        attributes: &[Varyings],
    ) -> Result<Vec<Vertex>, Stop> {
        let mut submission = Submission::new(self, resources);
        let table = add_vertex_buffers(&mut submission, draw, attributes);
        let mut vertices = Vec::new();
        for batch in attributes.chunks(self.program.wave.lanes()) {
            let first = vertices.len();
            let argument = |wanted: ArgumentWord| match wanted.argument {
                Argument::VertexBuffers => table as u32,
                Argument::VertexId => (first + wanted.invocation) as u32,
                Argument::BaseVertex => draw.base_vertex,
                Argument::InstanceId => draw.instance,
                Argument::BaseInstance => draw.base_instance,
                _ => 0,
            };
            vertices.extend(self.run_vertices(&mut submission, batch.len(), argument)?);
        }
        Ok(vertices)
    }

    fn control_patch(&self, resources: &mut Resources, patch: &Primitive) -> Result<Primitive, Stop> {
        let mut submission = Submission::new(self, resources);
        let count = self.shader.info.output_vertices.unwrap_or(1) as usize;
        self.add_inputs(&mut submission, patch)?;
        let to = self.add_destinations(&mut submission, count + 1)?;
        submission.run(count, |wanted| primitive_argument(patch, wanted), |_| Ok(()))?;
        let record = |index| self.record(&submission, &to, index).outputs;
        Ok(Primitive {
            id: patch.id,
            vertices: (1..=count).map(record).collect(),
            patch: record(0),
            ..Primitive::default()
        })
    }

    fn evaluate_patch(
        &self,
        resources: &mut Resources,
        patch: &Primitive,
        at: &[[f32; 2]],
    ) -> Result<Vec<Vertex>, Stop> {
        let mut submission = Submission::new(self, resources);
        let mut vertices = Vec::new();
        self.add_inputs(&mut submission, patch)?;
        for batch in at.chunks(self.program.wave.lanes()) {
            let argument = |wanted: ArgumentWord| match wanted.argument {
                Argument::TessCoord(axis) => {
                    batch.get(wanted.invocation).map_or(0, |at| at[usize::from(axis)].to_bits())
                }
                _ => primitive_argument(patch, wanted),
            };
            vertices.extend(self.run_vertices(&mut submission, batch.len(), argument)?);
        }
        Ok(vertices)
    }

    fn shade_primitive(&self, resources: &mut Resources, primitive: &Primitive) -> Result<Vec<Vertex>, Stop> {
        let mut submission = Submission::new(self, resources);
        let info = &self.shader.info;
        let invocations = info.invocations.unwrap_or(1) as usize;
        // Each invocation has a record for every vertex that it may emit, and a spare one.
        let records_each = info.output_vertices.unwrap_or(0) as usize + 1;
        self.add_inputs(&mut submission, primitive)?;
        let to = self.add_destinations(&mut submission, invocations * records_each)?;
        let argument = |wanted: ArgumentWord| match wanted.argument {
            Argument::FirstOutput => (wanted.invocation * records_each) as u32,
            _ => primitive_argument(primitive, wanted),
        };
        submission.run(invocations, argument, |_| Ok(()))?;

        let mut vertices = Vec::new();
        for first in (0..invocations).map(|invocation| invocation * records_each) {
            vertices.extend(self.emitted_vertices(&submission, &to, first, first + records_each - 1));
        }
        Ok(vertices)
    }

    fn shade_quads(
        &self,
        resources: &mut Resources,
        triangle: &Primitive,
        quads: &[Quad],
    ) -> Result<Vec<Option<Varyings>>, Stop> {
        let mut submission = Submission::new(self, resources);
        submission.set_sample_positions(triangle.pattern)?;
        let mut fragments = Vec::new();
        for pixels in quads.as_flattened().chunks(self.program.wave.lanes()) {
            fragments.extend(self.run_pixels(&mut submission, triangle, pixels)?);
        }
        Ok(fragments)
    }
}

impl Launcher<'_> {
    fn model(&self) -> &'static Model {
        Model::of(self.program.family)
    }

    fn workgroup_size(&self) -> usize {
        self.shader.info.local_size().iter().product::<u32>() as usize
    }

    /// Starts so many lanes, which may be more than the workgroup has invocations.
    fn run_workgroup(&self, submission: &mut Submission, at: Workgroups, lanes: usize) -> Result<Vec<Wave>, Stop> {
        let [width, height, _] = self.shader.info.local_size();
        let argument = |ArgumentWord { argument, invocation, .. }| {
            let index = invocation as u32;
            let local = [index % width, index / width % height, index / (width * height)];
            match argument {
                Argument::WorkgroupCount(axis) => at.counts[usize::from(axis)],
                Argument::WorkgroupId(axis) => at.id[usize::from(axis)],
                Argument::WorkgroupIdsYz => at.id[1] | at.id[2] << 16,
                Argument::GroupInfo => (index / self.program.wave.lanes() as u32) << self.model().wave_number_shift,
                Argument::LocalIds => local[0] | local[1] << 10 | local[2] << 20,
                Argument::LocalId(axis) => local[usize::from(axis)],
                _ => 0,
            }
        };
        submission.run(lanes, argument, |_| Ok(()))
    }

    /// What one invocation of a geometry shader has left in its records, from the first to the spare one.
    fn emitted_vertices(&self, submission: &Submission, to: &Destinations, first: usize, spare: usize) -> Vec<Vertex> {
        let field = |record: usize, offset: u32| {
            submission.word(to.ring + u64::from(record as u32 * RECORD_BYTES + offset)).unwrap_or(0)
        };
        let count = field(spare, RECORD_VERTEX_COUNT) as usize;
        // A bit for each stream whose next vertex starts a strip.
        let mut ended = 0xf;
        let mut vertices = Vec::new();
        for record in first..first + count {
            let flags = field(record, RECORD_FLAGS);
            let stream = flags & 3;
            ended |= flags >> 2;
            let starts_strip = ended >> stream & 1 != 0;
            ended &= !(1 << stream);
            vertices.push(Vertex { stream, starts_strip, ..self.record(submission, to, record) });
        }
        vertices
    }
}
