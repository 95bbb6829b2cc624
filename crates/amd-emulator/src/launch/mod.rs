//! Runs compiled code on the emulator, doing what a driver and the fixed-function hardware would under the ABI.

mod descriptors;
mod session;
mod vertices;

use std::any::Any;

use amd::Program;
use amd::abi::{Argument, RECORD_BYTES, RECORD_FLAGS};
use amd::isa::ExportTarget;
use ir::{Builtin, Channel, SECOND_SOURCE, Shader, Varying, Varyings};
use link::ports::Capture;
use run::engine::{Draw, Executor, Primitive, Quad, Stop, Vertex, grid};
use run::resources::Resources;

use crate::Wave;
use session::Session;

const VERTEX_BUFFERS: u32 = 32;

pub struct Launcher<'a> {
    /// What the program was compiled from, and for.
    pub shader: &'a Shader,
    pub capture: &'a Capture,
    pub program: &'a Program,
}

/// `shader` is the IR that `program` was compiled from.
pub fn launch<'a>(
    program: &'a dyn machine::Program,
    shader: &'a Shader,
    capture: &'a Capture,
) -> Box<dyn Executor + 'a> {
    let program = (program as &dyn Any).downcast_ref().expect("an emulator is registered with its own back end");
    Box::new(Launcher { shader, capture, program })
}

/// The arguments of the stages that work on a patch or a primitive, each alone in its rings.
fn primitive_argument(primitive: &Primitive, wanted: Argument, lane: usize) -> u32 {
    match wanted {
        Argument::PrimitiveId => primitive.id,
        Argument::PatchVertices => primitive.vertices.len() as u32,
        Argument::InvocationId => lane as u32,
        Argument::FirstInput | Argument::FirstOutput => 1,
        _ => 0,
    }
}

impl Executor for Launcher<'_> {
    fn dispatch(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<(), Stop> {
        let mut session = Session::new(self, resources);
        let locals = Vec::from_iter(grid(self.shader.info.local_size()));
        for group in grid(groups) {
            let argument = |wanted, lane: usize, _| match wanted {
                Argument::WorkgroupCount(axis) => groups[usize::from(axis)],
                Argument::WorkgroupId(axis) => group[usize::from(axis)],
                Argument::GroupInfo => ((lane / self.program.wave.lanes()) << 20) as u32,
                _ => locals[lane].iter().rev().fold(0, |ids, id| ids << 10 | id),
            };
            session.run(locals.len(), argument, |_| Ok(()))?;
        }
        Ok(())
    }

    fn shade_vertices(
        &self,
        resources: &mut Resources,
        draw: Draw,
        attributes: &[Varyings],
    ) -> Result<Vec<Vertex>, Stop> {
        let mut session = Session::new(self, resources);
        let lanes = self.program.wave.lanes();
        let buffer = |location| {
            let vector = |vertex: &Varyings| {
                [0, 1, 2, 3].map(|channel| vertex.get(Channel(Varying::Location(location), channel)).unwrap_or(0))
            };
            let address = session.resources.memory.allocate_dwords(&Vec::from_iter(attributes.iter().flat_map(vector)));
            descriptors::vectors(address - 16 * u64::from(draw.base_vertex), u32::MAX).pack()
        };
        let table: Vec<_> = (0..VERTEX_BUFFERS).flat_map(buffer).collect();
        let table = session.resources.memory.allocate_dwords(&table);
        let mut vertices = Vec::new();
        for batch in attributes.chunks(lanes) {
            let first = vertices.len();
            vertices.extend(self.run_vertices(&mut session, batch.len(), |wanted, lane| match wanted {
                Argument::VertexBuffers => table as u32,
                Argument::VertexId => (first + lane) as u32,
                Argument::BaseVertex => draw.base_vertex,
                Argument::InstanceId => draw.instance,
                Argument::BaseInstance => draw.base_instance,
                _ => 0,
            })?);
        }
        Ok(vertices)
    }

    fn control_patch(&self, resources: &mut Resources, patch: &Primitive) -> Result<Primitive, Stop> {
        let mut session = Session::new(self, resources);
        let count = self.shader.info.output_vertices.unwrap_or(1) as usize;
        self.add_inputs(&mut session, patch)?;
        let to = self.add_destinations(&mut session, count + 1)?;
        session.run(count, |wanted, lane, _| primitive_argument(patch, wanted, lane), |_| Ok(()))?;
        let record = |index| self.record(&session, &to, index).outputs;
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
        let mut session = Session::new(self, resources);
        let mut vertices = Vec::new();
        self.add_inputs(&mut session, patch)?;
        for batch in at.chunks(self.program.wave.lanes()) {
            vertices.extend(self.run_vertices(&mut session, batch.len(), |wanted, lane| match wanted {
                Argument::TessCoord(axis) => batch.get(lane).map_or(0, |at| at[usize::from(axis)].to_bits()),
                _ => primitive_argument(patch, wanted, lane),
            })?);
        }
        Ok(vertices)
    }

    fn shade_primitive(&self, resources: &mut Resources, primitive: &Primitive) -> Result<Vec<Vertex>, Stop> {
        let mut session = Session::new(self, resources);
        let info = &self.shader.info;
        let invocations = info.invocations.unwrap_or(1) as usize;
        let room = info.output_vertices.unwrap_or(0) as usize + 1;
        self.add_inputs(&mut session, primitive)?;
        let to = self.add_destinations(&mut session, invocations * room)?;
        let argument = |wanted, lane, _| {
            if wanted == Argument::FirstOutput {
                (lane * room) as u32
            } else {
                primitive_argument(primitive, wanted, lane)
            }
        };
        session.run(invocations, argument, |_| Ok(()))?;
        let flags = |record: usize, word: u32| {
            session.word(to.ring + u64::from(record as u32 * RECORD_BYTES + RECORD_FLAGS + 4 * word)).unwrap_or(0)
        };
        let mut vertices = Vec::new();
        for first in (0..invocations).map(|invocation| invocation * room) {
            let mut ended = 0xf;
            for record in first..first + flags(first + room - 1, 1) as usize {
                let stream = flags(record, 0) & 3;
                ended |= flags(record, 0) >> 2;
                vertices.push(Vertex {
                    stream,
                    starts_strip: ended >> stream & 1 != 0,
                    ..self.record(&session, &to, record)
                });
                ended &= !(1 << stream);
            }
        }
        Ok(vertices)
    }

    fn shade_quads(
        &self,
        resources: &mut Resources,
        triangle: &Primitive,
        quads: &[Quad],
    ) -> Result<Vec<Option<Varyings>>, Stop> {
        let mut session = Session::new(self, resources);
        let mut fragments = Vec::new();
        for pixels in quads.as_flattened().chunks(self.program.wave.lanes()) {
            let argument = |wanted, lane: usize, word: usize| match wanted {
                Argument::Barycentric { is_linear: true, .. } => pixels[lane].linear[word].to_bits(),
                Argument::Barycentric { .. } => pixels[lane].perspective[word].to_bits(),
                Argument::Position(axis) => pixels[lane].position[usize::from(axis)].to_bits(),
                Argument::FrontFace => f32::to_bits(if triangle.is_back_facing { -1.0 } else { 1.0 }),
                Argument::Coverage => pixels[lane].is_covered.into(),
                _ => 0,
            };
            let waves = session.run(pixels.len(), argument, |group| {
                group.waves[0]
                    .set_exec(pixels.iter().rev().fold(0, |mask, pixel| mask << 1 | u64::from(pixel.is_covered)));
                for (&varying, attribute) in self.program.interface.parameters.iter().zip(0..) {
                    for channel in 0..4 {
                        let [origin, second, third] = [0, 1, 2].map(|vertex| match varying {
                            Varying::Builtin(Builtin::Layer, _) => triangle.layer,
                            _ => triangle.vertices[vertex].get(Channel(varying, channel)).unwrap_or(0),
                        });
                        let [along, across] =
                            [second, third].map(|word| (f32::from_bits(word) - f32::from_bits(origin)).to_bits());
                        group.set_parameter(0, 0, attribute, channel, [origin, along, across])?;
                    }
                }
                Ok(())
            })?;
            let survivors = match waves[0].exports.last() {
                Some(export) if !export.done => return Err(Stop::Fault("the last export must be marked done".into())),
                last => last.map_or(u64::MAX, |export| export.exec),
            };
            fragments.extend((0..pixels.len()).map(|lane| {
                (survivors >> lane & 1 != 0 && pixels[lane].is_covered).then(|| self.fragment(&waves[0], lane))
            }));
        }
        Ok(fragments)
    }
}

impl Launcher<'_> {
    fn fragment(&self, wave: &Wave, lane: usize) -> Varyings {
        let has_frag_color =
            self.shader.variables.values().any(|variable| variable.decorations.builtin == Some(Builtin::FragColor));
        let mut outputs = Varyings::default();
        for export in &wave.exports {
            for (lanes, channel) in export.channels.iter().zip(0..) {
                let channel = match export.target {
                    target if target == ExportTarget::dual_source(!lane as u8 & 1) => continue,
                    target if target == ExportTarget::dual_source(lane as u8 & 1) => {
                        let [first, second] = [lane & !1, lane | 1].map(|lane| lanes.as_ref().map(|lanes| lanes[lane]));
                        outputs.set(Channel::at(None, channel), first);
                        outputs.set(Channel::at(None, 4 * SECOND_SOURCE + channel), second);
                        continue;
                    }
                    ExportTarget::MRTZ => {
                        Channel::at(Some(if channel == 0 { Builtin::FragDepth } else { Builtin::SampleMask }), 0)
                    }
                    _ if has_frag_color => Channel::at(Some(Builtin::FragColor), channel),
                    target => Channel::at(None, 4 * u32::from(target.0) + channel),
                };
                lanes.as_ref().inspect(|lanes| outputs.set(channel, Some(lanes[lane])));
            }
        }
        outputs
    }
}
