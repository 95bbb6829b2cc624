//! Where the stages before the rasteriser find their vertices, and where they leave them.

use amd::abi::{Argument, BUFFER_DESCRIPTOR_BYTES, RECORD_BYTES, record_offset, rings};
use amd::isa::{ExportTarget, message};
use ir::{Channel, Mode, Varying, Varyings};
use run::engine::{Primitive, Stop, Vertex};

use super::Launcher;
use super::submission::{ArgumentWord, Submission, UNWRITTEN};
use crate::{BufferDescriptor, Export, Message, Swizzle, Wave};

const RECORD_WORDS: usize = RECORD_BYTES as usize / 4;
/// The attribute ring interleaves this many vertices, a slot at a time.
const INTERLEAVE: u32 = 32;
const SLOT_BYTES: u32 = 16;
/// Vertices are drawn as points. A point has these bits where other vertices would be, and must pass them on.
const OTHER_CORNERS: u32 = 0x0020_0400;

/// The addresses of the output ring and of the transform-feedback buffers.
pub struct Destinations {
    pub ring: u64,
    captures: [u64; 4],
}

impl Launcher<'_> {
    /// Puts the patch's own record first, so that the first vertex is record 1.
    pub(super) fn add_inputs(&self, submission: &mut Submission, primitive: &Primitive) -> Result<(), Stop> {
        let mut words = vec![0; RECORD_WORDS * (primitive.vertices.len() + 1)];
        let contents = std::iter::once(&primitive.patch).chain(&primitive.vertices);
        for (record, varyings) in words.chunks_mut(RECORD_WORDS).zip(contents) {
            for (&Channel(varying, channel), &word) in &varyings.0 {
                if let Some(offset) = record_offset(varying) {
                    record[offset as usize / 4 + usize::from(channel)] = word;
                }
            }
        }
        submission.add_ring(rings::INPUTS, &words, BufferDescriptor::raw)?;
        Ok(())
    }

    pub(super) fn add_destinations(&self, submission: &mut Submission, records: usize) -> Result<Destinations, Stop> {
        let mut captures = [0; 4];
        for (buffer, stride) in self.capture.strides.into_iter().enumerate().filter(|&(_, stride)| stride > 0) {
            let place = rings::CAPTURES + buffer as u32 * BUFFER_DESCRIPTOR_BYTES;
            let words = vec![UNWRITTEN; (records * stride as usize).div_ceil(4)];
            captures[buffer] = submission.add_ring(place, &words, BufferDescriptor::raw)?;
        }
        let ring = if !self.is_rasterized() {
            submission.add_ring(rings::OUTPUTS, &vec![UNWRITTEN; records * RECORD_WORDS], BufferDescriptor::raw)?
        } else {
            let stride = SLOT_BYTES * self.program.interface.parameters.len().max(1) as u32;
            let swizzle = Some(Swizzle { element_bytes: SLOT_BYTES, index_stride: INTERLEAVE });
            let words = vec![UNWRITTEN; records.next_multiple_of(INTERLEAVE as usize) * stride as usize / 4];
            submission.add_ring(rings::ATTRIBUTES, &words, |address, _| BufferDescriptor {
                swizzle,
                ..BufferDescriptor::structured(address, stride, u32::MAX)
            })?
        };
        Ok(Destinations { ring, captures })
    }

    /// Otherwise the outputs go to a ring of records, for another stage.
    fn is_rasterized(&self) -> bool {
        !self.program.interface.positions.is_empty()
    }

    fn output_channels(&self) -> impl Iterator<Item = Channel> {
        let outputs = self.shader.variables.values().filter(|variable| variable.mode == Mode::Out);
        outputs.flat_map(|variable| self.shader.varying_scalars(variable)).flat_map(|scalar| scalar.channels())
    }

    /// The vertex at `index`: its outputs, whose words come from `word`, and what has been captured of it.
    fn vertex(
        &self,
        submission: &Submission,
        to: &Destinations,
        index: usize,
        word: impl Fn(Channel) -> Option<u32>,
    ) -> Vertex {
        let outputs = Varyings(self.output_channels().filter_map(|channel| Some((channel, word(channel)?))).collect());
        let start = |buffer: usize| to.captures[buffer] + index as u64 * u64::from(self.capture.strides[buffer]);
        let captured = self.capture.words.iter().map(|word| {
            let address = start(word.buffer) + u64::from(word.offset);
            let aligned_word = submission.word(address & !3)?;
            let mask = u32::MAX >> (32 - 8 * word.bytes());
            Some(aligned_word >> (8 * (address & 3)) & mask)
        });
        let captured = captured.collect();
        Vertex { outputs, captured, ..Vertex::default() }
    }

    pub(super) fn record(&self, submission: &Submission, to: &Destinations, index: usize) -> Vertex {
        let start = to.ring + index as u64 * u64::from(RECORD_BYTES);
        self.vertex(submission, to, index, |Channel(varying, channel)| {
            submission.word(start + u64::from(record_offset(varying)? + 4 * u32::from(channel)))
        })
    }

    /// Runs a vertex or evaluation shader on at most one wave of vertices, as a draw of its own.
    pub(super) fn run_vertices(
        &self,
        submission: &mut Submission,
        count: usize,
        argument: impl Fn(ArgumentWord) -> u32,
    ) -> Result<Vec<Vertex>, Stop> {
        let to = self.add_destinations(submission, count)?;
        let counter = submission.resources.memory.allocate_dwords(&[0, 0]);
        let vertices = count as u32;
        // Unless all must be captured, only the first is drawn, so that code which mixes up the two counts fails.
        let points = if self.capture.words.is_empty() { 1 } else { vertices };
        let argument = |wanted: ArgumentWord| match wanted.argument {
            Argument::Primitive => OTHER_CORNERS | wanted.invocation as u32,
            Argument::PrimitiveVertices => 1,
            Argument::WaveInfo => vertices | points << 8,
            Argument::GroupCounts => vertices << 12 | points << 22,
            Argument::CaptureRoom => points,
            Argument::CaptureCounter => counter as u32,
            _ => argument(wanted),
        };
        let waves = submission.run(count, argument, |_| Ok(()))?;
        if !self.is_rasterized() {
            return Ok((0..count).map(|index| self.record(submission, &to, index)).collect());
        }
        self.check_exports(&waves[0], vertices, points).map_err(|rule| Stop::Fault(rule.into()))?;
        let word = |lane, channel| {
            self.attribute(submission, &to, lane, channel).or_else(|| self.exported(&waves[0], lane, channel))
        };
        Ok((0..count).map(|lane| self.vertex(submission, &to, lane, |channel| word(lane, channel))).collect())
    }

    fn check_exports(&self, wave: &Wave, vertices: u32, points: u32) -> Result<(), &'static str> {
        let model = self.model();
        let request = Message { id: message::GS_ALLOC_REQ, m0: vertices | points << 12 };
        if model.exports_parameters && wave.messages != [request] {
            return Err("room must be requested for the vertices and the primitives");
        }
        let primitives: Vec<_> =
            wave.exports.iter().filter(|export| export.target == ExportTarget::PRIMITIVE).collect();
        let lanes = u64::MAX >> (64 - points);
        let are_as_given = |indices: &[u32]| (0..points).all(|lane| indices[lane as usize] == OTHER_CORNERS | lane);
        match primitives[..] {
            [Export { done: true, exec, channels: [Some(indices), ..], .. }]
                if *exec == lanes && are_as_given(indices) => {}
            _ => return Err("each lane that has a primitive must export it once, marked done"),
        }
        // Without parameters to wait for, fragment shaders can start as soon as the positions have left.
        let has_parameters = !self.program.interface.parameters.is_empty();
        match wave.exports.iter().rfind(|export| export.target.is_position()) {
            Some(last) if (last.stores_pending || wave.checker.has_pending_stores()) && !has_parameters => {
                Err("without parameters, the last position export must follow every store")
            }
            Some(last) if last.stores_pending && model.overtakes_attribute_stores => {
                Err("the last position export must follow the attribute stores")
            }
            Some(last) if last.done => Ok(()),
            _ => Err("the last position export must be marked done"),
        }
    }

    pub(super) fn parameter_target(&self, varying: Varying) -> Option<ExportTarget> {
        let slot = self.program.interface.parameters.iter().position(|&known| known == varying)?;
        Some(ExportTarget::parameter(slot as u8))
    }

    /// A word that a vertex has left in the attribute ring.
    pub(super) fn attribute(
        &self,
        submission: &Submission,
        to: &Destinations,
        lane: usize,
        Channel(varying, channel): Channel,
    ) -> Option<u32> {
        let parameters = &self.program.interface.parameters;
        let slot = parameters.iter().position(|&known| known == varying)? as u32;
        let lane = lane as u32;
        let place = (lane / INTERLEAVE * parameters.len() as u32 + slot) * INTERLEAVE + lane % INTERLEAVE;
        let word = submission.word(to.ring + u64::from(place * SLOT_BYTES + 4 * u32::from(channel)))?;
        let is_half = self.program.interface.half_parameters.contains(&Channel(varying, channel));
        Some(if is_half { half::f16::from_bits(word as u16).to_f32().to_bits() } else { word })
    }

    /// A word that a vertex has exported, as a parameter or as part of a position.
    fn exported(&self, wave: &Wave, lane: usize, Channel(varying, channel): Channel) -> Option<u32> {
        let position = self.program.interface.positions.iter().position(|&known| known == varying);
        let parameter = self.parameter_target(varying).filter(|_| self.model().exports_parameters);
        let target = parameter.or(position.map(|index| ExportTarget::position(index as u8)))?;
        let export = wave.exports.iter().find(|export| export.target == target && export.exec >> lane & 1 != 0)?;
        let lanes = export.channels[usize::from(channel)].as_ref()?;
        Some(lanes[lane])
    }
}
