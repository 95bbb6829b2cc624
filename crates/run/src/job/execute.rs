//! Runs a job that has been set up, on any executor.

use ir::{Stage, Varyings};

use super::rectangle::Rectangle;
use crate::engine::{Draw, Executor, Launch, Mesh, Primitive, Stop, Vertex};
use crate::resources::Resources;

/// What a stage has given, still as words.
pub struct Finished {
    /// `None` for a discarded fragment.
    pub vertices: Vec<Option<Vertex>>,
    pub patch: Varyings,
    /// One for each workgroup of a task shader, and of a mesh shader.
    pub launches: Vec<Launch>,
    pub meshes: Vec<Mesh>,
    pub resources: Resources,
}

/// A job with its names resolved.
#[derive(Clone)]
pub struct Setup {
    pub resources: Resources,
    pub(super) stage: Stage,
    pub(super) primitive: Primitive,
    pub(super) groups: [u32; 3],
    pub(super) rectangle: Rectangle,
    pub(super) tess_coords: Vec<[f32; 2]>,
}

impl Setup {
    pub fn run(self, engine: &dyn Executor) -> Result<Finished, Stop> {
        let Self { mut resources, stage, primitive, groups, rectangle, tess_coords } = self;
        let plain = |outputs| Vertex { outputs, ..Vertex::default() };
        let mut patch = Varyings::default();
        let mut launches = Vec::new();
        let mut meshes = Vec::new();
        let state = &mut resources;
        let vertices = match stage {
            Stage::Compute => {
                engine.dispatch(state, groups)?;
                Vec::new()
            }
            Stage::Task => {
                launches = engine.run_tasks(state, groups)?;
                Vec::new()
            }
            Stage::Mesh => {
                meshes = engine.shade_meshes(state, groups)?;
                Vec::new()
            }
            Stage::RayGeneration
            | Stage::Intersection
            | Stage::AnyHit
            | Stage::ClosestHit
            | Stage::Miss
            | Stage::Callable => {
                unreachable!("no job is set up for a ray-tracing stage")
            }
            Stage::Vertex => engine.shade_vertices(state, Draw::default(), &primitive.vertices)?,
            Stage::TessEval => engine.evaluate_patch(state, &primitive, &tess_coords)?,
            Stage::Geometry => engine.shade_primitive(state, &primitive)?,
            Stage::TessControl => {
                let output = engine.control_patch(state, &primitive)?;
                patch = output.patch;
                output.vertices.into_iter().map(plain).collect()
            }
            Stage::Fragment => {
                let quads = rectangle.quads();
                let shaded = quads.as_flattened().iter().zip(engine.shade_quads(state, &primitive, &quads)?);
                let mut pixels: Vec<_> = shaded.filter(|(pixel, _)| pixel.is_covered).collect();
                // From the order of quads to that of rows.
                pixels.sort_by_key(|(pixel, _)| {
                    (pixel.position[1] as u32, pixel.position[0] as u32, pixel.shaded_sample())
                });
                let vertices = pixels.into_iter().map(|(_, outputs)| outputs.map(plain)).collect();
                return Ok(Finished { vertices, patch, launches, meshes, resources });
            }
        };
        Ok(Finished { vertices: vertices.into_iter().map(Some).collect(), patch, launches, meshes, resources })
    }
}
