//! Runs a job that has been set up, on any executor.

use ir::{Stage, Varyings};

use crate::engine::{Draw, Executor, Launch, Mesh, Pixel, Primitive, Quad, Stop, Vertex};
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
    pub(super) size: [u32; 2],
    pub(super) tess_coords: Vec<[f32; 2]>,
}

impl Setup {
    pub fn run(self, engine: &dyn Executor) -> Result<Finished, Stop> {
        let Self { mut resources, stage, primitive, groups, size, tess_coords } = self;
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
                let quads = rectangle(size);
                let shaded = quads.as_flattened().iter().zip(engine.shade_quads(state, &primitive, &quads)?);
                let mut pixels: Vec<_> = shaded.filter(|(pixel, _)| pixel.is_covered).collect();
                // From the order of quads to that of rows.
                pixels.sort_by_key(|(Pixel { position: [x, y, ..], .. }, _)| (*y as u32, *x as u32));
                let vertices = pixels.into_iter().map(|(_, outputs)| outputs.map(plain)).collect();
                return Ok(Finished { vertices, patch, launches, meshes, resources });
            }
        };
        Ok(Finished { vertices: vertices.into_iter().map(Some).collect(), patch, launches, meshes, resources })
    }
}

/// The quads that cover a rectangle. The triangle has its corners at the origin and at the ends of the two edges.
fn rectangle([width, height]: [u32; 2]) -> Vec<Quad> {
    let pixel = |x: u32, y: u32| {
        let centre = [x as f32 + 0.5, y as f32 + 0.5];
        let weights = [centre[0] / width as f32, centre[1] / height as f32];
        Pixel {
            position: [centre[0], centre[1], 0.5, 1.0],
            is_covered: x < width && y < height,
            perspective: weights,
            linear: weights,
        }
    };
    let row = |y: u32| {
        (0..width).step_by(2).map(move |x| [pixel(x, y), pixel(x + 1, y), pixel(x, y + 1), pixel(x + 1, y + 1)])
    };
    (0..height).step_by(2).flat_map(row).collect()
}
