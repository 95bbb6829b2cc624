//! Runs compiled code on the emulator, doing what a driver and the fixed-function units would under the ABI.

mod compute;
mod entries;
mod fragments;
mod geometry;
mod state;
mod submission;

use intel::Program;
use ir::{Shader, Varyings};
use link::ports::Capture;
use run::engine::{Draw, Executor, Launch, Mesh, Primitive, Quad, Stop, Vertex};
use run::resources::Resources;

use crate::Code;
use submission::Submission;

struct Launcher<'a> {
    /// What the program was compiled from, and for.
    shader: &'a Shader,
    capture: &'a Capture,
    program: &'a Program,
    code: Code,
}

/// `shader` is the IR that `program` was compiled from.
pub fn launch<'a>(
    program: &'a dyn machine::Program,
    shader: &'a Shader,
    capture: &'a Capture,
) -> Box<dyn Executor + 'a> {
    let program: &Program = program.downcast();
    Box::new(Launcher { shader, capture, program, code: Code::decode(&program.code) })
}

impl Executor for Launcher<'_> {
    fn dispatch(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<(), Stop> {
        Submission::new(self, resources).dispatch(groups)
    }

    fn run_tasks(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<Vec<Launch>, Stop> {
        Submission::new(self, resources).run_tasks(groups)
    }

    fn shade_meshes(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<Vec<Mesh>, Stop> {
        Submission::new(self, resources).shade_meshes(groups)
    }

    fn shade_vertices(
        &self,
        resources: &mut Resources,
        draw: Draw,
        attributes: &[Varyings],
    ) -> Result<Vec<Vertex>, Stop> {
        Submission::new(self, resources).shade_vertices(draw, attributes)
    }

    fn control_patch(&self, resources: &mut Resources, patch: &Primitive) -> Result<Primitive, Stop> {
        Submission::new(self, resources).control_patch(patch)
    }

    fn evaluate_patch(
        &self,
        resources: &mut Resources,
        patch: &Primitive,
        at: &[[f32; 2]],
    ) -> Result<Vec<Vertex>, Stop> {
        Submission::new(self, resources).evaluate_patch(patch, at)
    }

    fn shade_primitive(&self, resources: &mut Resources, primitive: &Primitive) -> Result<Vec<Vertex>, Stop> {
        Submission::new(self, resources).shade_primitive(primitive)
    }

    fn shade_quads(
        &self,
        resources: &mut Resources,
        triangle: &Primitive,
        quads: &[Quad],
    ) -> Result<Vec<Option<Varyings>>, Stop> {
        Submission::new(self, resources).shade_pixels(triangle, quads.as_flattened())
    }
}
