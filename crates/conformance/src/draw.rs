//! Takes a draw's vertices through the stages before the rasteriser.

use ir::{Builtin, Stage};
use run::engine::{self, Primitive, Vertex};

use crate::assembly::{Assembled, Topology};
use crate::attributes;
use crate::command::{Draw, Vertices};
use crate::fragments::Painter;
use crate::player::Player;
use crate::program::Runnable;
use crate::state::Capability;
use crate::tessellator::tessellate;
use crate::{Outcome, fixed_function};

/// Primitives, and the vertices that they share.
struct Batch {
    vertices: Vec<Vertex>,
    primitives: Vec<Assembled>,
}

impl Batch {
    fn inputs(&self) -> impl Iterator<Item = Primitive> {
        self.primitives.iter().map(|Assembled { id, indices, .. }| Primitive {
            id: *id,
            vertices: indices.iter().map(|&index| self.vertices[index].outputs.clone()).collect(),
            ..Primitive::default()
        })
    }
}

impl Player<'_> {
    pub fn draw(&mut self, draw: &Draw) -> Outcome {
        let last = self.stages.iter().rfind(|stage| stage.shader.stage < Stage::Fragment);
        let mut painter = Painter::new(last, self.fragment.expect("a script that draws is given one"));
        let mut captured = [0; 4];
        for instance in 0..draw.instances {
            for Batch { vertices, primitives } in self.run_vertex_stages(draw, instance)? {
                for primitive in primitives {
                    let indices = primitive.without_adjacency();
                    let corners: Vec<_> = indices.iter().map(|&index| &vertices[index]).collect();
                    if let Some(last) = last.filter(|_| draw.captures) {
                        self.buffers.capture(&mut self.resources, last.capture, &mut captured, &corners)?;
                    }
                    if corners[0].stream == 0 && !self.state.is_enabled(Capability::RasterizerDiscard) {
                        let provoking = primitive.provoking[usize::from(!self.state.first_provokes)];
                        let first = indices.iter().position(|&index| index == provoking).expect("it is a corner");
                        // Turning a triangle keeps its winding.
                        let turned = corners.iter().cycle().skip(first).take(corners.len());
                        painter.paint(self, primitive.id, turned.map(|vertex| vertex.outputs.clone()).collect())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn run_vertex_stages(&mut self, draw: &Draw, instance: u32) -> Outcome<Vec<Batch>> {
        let (base_vertex, patch_vertices) = match draw.vertices {
            Vertices::Rows { first, .. } => (first, self.state.patch_vertices),
            Vertices::Rectangle { .. } => (0, 4),
        };
        let fetch = |inputs| {
            attributes::fetch(&draw.vertices, &self.script.vertex_data, inputs, &self.state, self.script.window)
        };
        let vertices = match self.stage(Stage::Vertex) {
            Some(Runnable { engine, inputs, .. }) => {
                let attributes = fetch(inputs)?;
                let ids = engine::Draw { base_vertex, instance, base_instance: 0 };
                engine.shade_vertices(&mut self.resources, ids, &attributes)?
            }
            None => {
                let inputs = fixed_function::attributes();
                let next = &self.stages[0].inputs;
                let transform = |vertex| fixed_function::transform(&self.state, &inputs, vertex, next);
                fetch(&inputs)?.iter().map(transform).collect()
            }
        };
        let primitives = draw.topology.assemble(vertices.len(), patch_vertices as usize);
        let mut batches = vec![Batch { vertices, primitives }];
        match (self.stage(Stage::TessEval), draw.topology == Topology::Patches) {
            (Some(stage), true) => {
                batches = batches[0].inputs().map(|patch| self.run_patch(stage, patch)).collect::<Outcome<_>>()?;
            }
            (None, false) => {}
            _ => return Err(String::from("patches and an evaluation shader need each other").into()),
        }
        let Some(stage) = self.stage(Stage::Geometry) else { return Ok(batches) };
        batches.iter().flat_map(Batch::inputs).map(|primitive| self.run_geometry(stage, &primitive)).collect()
    }

    fn run_patch(&mut self, evaluation: &Runnable, mut patch: Primitive) -> Outcome<Batch> {
        match self.stage(Stage::TessControl) {
            Some(control) => patch = control.engine.control_patch(&mut self.resources, &patch)?,
            None => {
                patch.patch.set_builtin(Builtin::TessLevelOuter, &self.state.outer_levels.map(f32::to_bits));
                patch.patch.set_builtin(Builtin::TessLevelInner, &self.state.inner_levels.map(f32::to_bits));
            }
        }
        let level = |builtin, index| patch.patch.builtin(builtin, index).map_or(0.0, f32::from_bits);
        let outer = [0, 1, 2, 3].map(|index| level(Builtin::TessLevelOuter, index));
        let inner = [0, 1].map(|index| level(Builtin::TessLevelInner, index));
        let mesh = tessellate(&evaluation.shader.info, outer, inner);
        Ok(Batch {
            vertices: evaluation.engine.evaluate_patch(&mut self.resources, &patch, &mesh.points)?,
            primitives: mesh.primitives.into_iter().map(|indices| Assembled::new(patch.id as usize, indices)).collect(),
        })
    }

    fn run_geometry(&mut self, geometry: &Runnable, input: &Primitive) -> Outcome<Batch> {
        let mut vertices = geometry.engine.shade_primitive(&mut self.resources, input)?;
        vertices.sort_by_key(|vertex| vertex.stream);
        let topology = match geometry.shader.info.output_primitive {
            Some(ir::Primitive::TriangleStrip) => Topology::TriangleStrip,
            Some(ir::Primitive::LineStrip) => Topology::LineStrip,
            _ => Topology::Points,
        };
        let mut primitives = Vec::new();
        let mut start = 0;
        for strip in vertices.chunk_by(|_, next| !next.starts_strip) {
            for mut primitive in topology.assemble(strip.len(), 0) {
                primitive.indices.iter_mut().chain(&mut primitive.provoking).for_each(|index| *index += start);
                primitives.push(primitive);
            }
            start += strip.len();
        }
        Ok(Batch { vertices, primitives })
    }
}
