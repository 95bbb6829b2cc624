//! Takes a draw's vertices through the stages before the rasteriser, and hands on the primitives that come out.

use std::array::from_fn;

use ir::{Builtin, Stage, Varyings};
use run::engine::{self, Primitive, Vertex};

use crate::assembly::{Assembled, ProvokingVertex, Topology};
use crate::buffers::CAPTURE_BUFFERS;
use crate::command::{Draw, Vertices};
use crate::fault::{Fault, Outcome};
use crate::fragments::Painter;
use crate::player::Player;
use crate::program::Runnable;
use crate::state::Capability;
use crate::tessellator::tessellate;
use crate::{attributes, fixed_function};

/// Primitives, and the vertices that they share.
struct Batch {
    vertices: Vec<Vertex>,
    primitives: Vec<Assembled>,
}

impl Batch {
    /// Each primitive as the next shader takes it.
    fn shader_inputs(&self) -> impl Iterator<Item = Primitive> {
        self.primitives.iter().map(|primitive| Primitive {
            id: primitive.id,
            vertices: primitive.indices.iter().map(|&index| self.vertices[index].outputs.clone()).collect(),
            ..Primitive::default()
        })
    }

    /// The outputs of a primitive's corners, rotated to start at the provoking vertex. That keeps the winding.
    fn provoking_first(&self, primitive: &Assembled, convention: ProvokingVertex) -> Vec<Varyings> {
        let mut indices = primitive.without_adjacency();
        let provoking = primitive.provoking(convention);
        let position = indices.iter().position(|&index| index == provoking).expect("it is a corner");
        indices.rotate_left(position);
        indices.iter().map(|&index| self.vertices[index].outputs.clone()).collect()
    }
}

impl Player<'_> {
    pub fn draw(&mut self, draw: &Draw) -> Outcome {
        let last_vertex_stage = self.stages.iter().rfind(|stage| stage.shader.stage < Stage::Fragment);
        let fragment_stage = self.fragment.expect("a script that draws is given one");
        let mut painter = Painter::new(last_vertex_stage, fragment_stage);
        let capturing_stage = if draw.captures { last_vertex_stage } else { None };
        let mut captured = [0; CAPTURE_BUFFERS];
        for instance in 0..draw.instances {
            for batch in self.run_vertex_stages(draw, instance)? {
                for primitive in &batch.primitives {
                    let indices = primitive.without_adjacency();
                    let corners: Vec<&Vertex> = indices.iter().map(|&index| &batch.vertices[index]).collect();
                    if let Some(stage) = capturing_stage {
                        self.buffers.capture(&mut self.resources, stage.capture, &mut captured, &corners)?;
                    }
                    if corners[0].stream == 0 && !self.state.is_enabled(Capability::RasterizerDiscard) {
                        let vertices = batch.provoking_first(primitive, self.state.provoking_vertex);
                        painter.paint(self, primitive.id, vertices)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn run_vertex_stages(&mut self, draw: &Draw, instance: u32) -> Outcome<Vec<Batch>> {
        let vertices = self.run_vertex(&draw.vertices, instance)?;
        let patch_vertices = match draw.vertices {
            Vertices::Rows { .. } => self.state.patch_vertices as usize,
            Vertices::Rectangle(_) => 4,
        };
        let primitives = draw.topology.assemble(vertices.len(), patch_vertices);
        let assembled = Batch { vertices, primitives };

        let draws_patches = draw.topology == Topology::Patches;
        let batches = match self.stage(Stage::TessEval) {
            Some(evaluation) if draws_patches => {
                assembled.shader_inputs().map(|patch| self.run_patch(evaluation, patch)).collect::<Outcome<_>>()?
            }
            None if !draws_patches => vec![assembled],
            _ => return Err(Fault::Failed("patches and an evaluation shader need each other".into())),
        };

        let Some(geometry) = self.stage(Stage::Geometry) else { return Ok(batches) };
        let inputs = batches.iter().flat_map(Batch::shader_inputs);
        inputs.map(|primitive| self.run_geometry(geometry, &primitive)).collect()
    }

    fn run_vertex(&mut self, vertices: &Vertices, instance: u32) -> Outcome<Vec<Vertex>> {
        let Some(stage) = self.stage(Stage::Vertex) else { return self.run_fixed_function(vertices) };
        let fetched = attributes::fetch(vertices, &stage.inputs, self.script, &self.state)?;
        let base_vertex = match *vertices {
            Vertices::Rows { first, .. } => first,
            Vertices::Rectangle(_) => 0,
        };
        let ids = engine::Draw { base_vertex, instance, base_instance: 0 };
        Ok(stage.engine.shade_vertices(&mut self.resources, ids, &fetched)?)
    }

    fn run_fixed_function(&self, vertices: &Vertices) -> Outcome<Vec<Vertex>> {
        let inputs = fixed_function::attributes();
        let next_inputs = &self.stages[0].inputs;
        let fetched = attributes::fetch(vertices, &inputs, self.script, &self.state)?;
        Ok(fetched.iter().map(|vertex| fixed_function::transform(&self.state, &inputs, vertex, next_inputs)).collect())
    }

    fn run_patch(&mut self, evaluation: &Runnable, mut patch: Primitive) -> Outcome<Batch> {
        if let Some(control) = self.stage(Stage::TessControl) {
            patch = control.engine.control_patch(&mut self.resources, &patch)?;
        } else {
            patch.patch.set_builtin(Builtin::TessLevelOuter, &self.state.outer_levels.map(f32::to_bits));
            patch.patch.set_builtin(Builtin::TessLevelInner, &self.state.inner_levels.map(f32::to_bits));
        }
        let level = |builtin, index: usize| patch.patch.builtin(builtin, index as u32).map_or(0.0, f32::from_bits);
        let outer = from_fn(|index| level(Builtin::TessLevelOuter, index));
        let inner = from_fn(|index| level(Builtin::TessLevelInner, index));
        let mesh = tessellate(&evaluation.shader.info, outer, inner);
        Ok(Batch {
            vertices: evaluation.engine.evaluate_patch(&mut self.resources, &patch, &mesh.points)?,
            primitives: mesh.primitives.into_iter().map(|indices| Assembled::new(patch.id, indices)).collect(),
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
        let mut strip_start = 0;
        for strip in vertices.chunk_by(|_, next| !next.starts_strip) {
            for mut primitive in topology.assemble(strip.len(), 0) {
                primitive.offset_indices(strip_start);
                primitives.push(primitive);
            }
            strip_start += strip.len();
        }
        Ok(Batch { vertices, primitives })
    }
}
