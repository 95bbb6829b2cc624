//! The four stages before the rasteriser, and what the stream-out unit makes of their vertices.

use ir::{Channel, Mode, Varyings};
use nvidia::abi::{StreamOut, attribute};
use nvidia_isa::WARP_SIZE;
use run::engine::{Draw, Primitive, Stop, Vertex};

use super::Launcher;
use super::submission::Submission;
use crate::attributes::{Attributes, Space};

pub(super) fn to_space(varyings: &Varyings, address: impl Fn(Channel) -> Option<u32>) -> Space {
    varyings.0.iter().filter_map(|(&channel, &word)| Some((address(channel)?, word))).collect()
}

impl Submission<'_> {
    pub fn input_vertex(&self, vertex: &Varyings) -> Space {
        to_space(vertex, |channel| self.launcher.program.interface.inputs.address(channel))
    }

    /// For a warp whose threads all work on one primitive.
    fn primitive_attributes(&self, primitive: &Primitive, threads: usize) -> Attributes {
        let mut inputs: Vec<Space> = primitive.vertices.iter().map(|vertex| self.input_vertex(vertex)).collect();
        if let Some(first) = inputs.first_mut() {
            first.insert(attribute::PRIMITIVE_ID, primitive.id);
        }
        Attributes { inputs, patch: to_space(&primitive.patch, attribute::patch_address), ..self.attributes(threads) }
    }

    /// Runs a warp whose threads each write a vertex.
    fn run_vertices(&mut self, attributes: Attributes) -> Result<Vec<Vertex>, Stop> {
        let (_, attributes) = self.run_warp(attributes, &[])?;
        Ok(attributes.threads.iter().map(|thread| self.launcher.vertex(&thread.vertex, 0)).collect())
    }

    pub fn shade_vertices(&mut self, draw: Draw, given: &[Varyings]) -> Result<Vec<Vertex>, Stop> {
        let mut vertices = Vec::new();
        for batch in given.chunks(WARP_SIZE) {
            let mut attributes = self.attributes(batch.len());
            for (vertex, index) in batch.iter().zip(vertices.len() as u32..) {
                let mut space = self.input_vertex(vertex);
                space.insert(attribute::VERTEX_ID, draw.base_vertex.wrapping_add(index));
                space.insert(attribute::INSTANCE_ID, draw.instance);
                attributes.inputs.push(space);
            }
            vertices.extend(self.run_vertices(attributes)?);
        }
        Ok(vertices)
    }

    pub fn control_patch(&mut self, patch: &Primitive) -> Result<Primitive, Stop> {
        let threads = self.launcher.program.interface.header.threads_per_primitive() as usize;
        let attributes = Attributes { patch: Space::new(), ..self.primitive_attributes(patch, threads) };
        let (_, attributes) = self.run_warp(attributes, &[])?;
        Ok(Primitive {
            id: patch.id,
            vertices: attributes.threads.iter().map(|thread| self.launcher.vertex(&thread.vertex, 0).outputs).collect(),
            patch: self.launcher.outputs(&attributes.patch, true),
            ..Primitive::default()
        })
    }

    pub fn evaluate_patch(&mut self, patch: &Primitive, at: &[[f32; 2]]) -> Result<Vec<Vertex>, Stop> {
        let mut vertices = Vec::new();
        for batch in at.chunks(WARP_SIZE) {
            let mut attributes = self.primitive_attributes(patch, batch.len());
            for (thread, [u, v]) in attributes.threads.iter_mut().zip(batch) {
                thread.vertex.extend([(attribute::TESS_COORD, u.to_bits()), (attribute::TESS_COORD + 4, v.to_bits())]);
            }
            vertices.extend(self.run_vertices(attributes)?);
        }
        Ok(vertices)
    }

    /// Each thread runs one invocation.
    pub fn shade_primitive(&mut self, primitive: &Primitive) -> Result<Vec<Vertex>, Stop> {
        let threads = self.launcher.program.interface.header.threads_per_primitive() as usize;
        let (_, attributes) = self.run_warp(self.primitive_attributes(primitive, threads), &[])?;
        if !attributes.threads.iter().all(|thread| thread.is_final) {
            return Err(Stop::Fault("a geometry shader must end its output with OUT.FINAL".to_owned()));
        }
        let emitted = attributes.threads.iter().flat_map(|thread| &thread.emitted);
        Ok(emitted
            .map(|each| Vertex { starts_strip: each.starts_strip, ..self.launcher.vertex(&each.vertex, each.stream) })
            .collect())
    }
}

impl Launcher<'_> {
    /// The shader's outputs for a vertex, or else for the patch, that have been written.
    fn outputs(&self, space: &Space, of_patch: bool) -> Varyings {
        let layout = self.program.interface.outputs;
        let variables = self.shader.variables.values();
        let outputs = variables.filter(|variable| variable.mode == Mode::Out && variable.decorations.patch == of_patch);
        let scalars = outputs.flat_map(|variable| self.shader.varying_scalars(variable));
        let written = |channel: Channel| {
            let address = if of_patch { attribute::patch_address(channel) } else { layout.address(channel) };
            Some((channel, *space.get(&address?)?))
        };
        Varyings(scalars.flat_map(|scalar| scalar.channels()).filter_map(written).collect())
    }

    fn vertex(&self, space: &Space, stream: u32) -> Vertex {
        let streamed = |buffer: usize, offset: u32| {
            let map = self.program.interface.stream_out.get(buffer).filter(|map| map.stream == stream)?;
            let attribute =
                *map.attributes.get(offset as usize / 4).filter(|&&attribute| attribute != StreamOut::SKIP)?;
            space.get(&(4 * u32::from(attribute))).copied()
        };
        let captured = self.capture.words.iter().map(|word| streamed(word.buffer, word.offset)).collect();
        Vertex { outputs: self.outputs(space, false), captured, stream, starts_strip: false }
    }
}
