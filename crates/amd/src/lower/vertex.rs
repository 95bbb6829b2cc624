//! A vertex or evaluation shader as a primitive shader that passes its primitives through: attributes are fetched by
//! the shader, positions are exported, and other outputs become [`parameters`](super::parameters).

use ir::*;

use super::inputs::Slot;
use super::parameters::is_parameter;
use super::{Channels, Context, NO_CHANNELS, inherit_first};
use crate::abi::{Argument, BUFFER_DESCRIPTOR_BYTES};
use crate::generation::ShadingRate;
use crate::intrinsic::Intrinsic;
use crate::isa::{ExportTarget, Opcode, message};
use crate::subject::Subject;

const PRIMITIVE_ID: Varying = Varying::Builtin(Builtin::PrimitiveId, 0);
/// The hardware takes this many clip and cull distances in all.
const MAX_DISTANCES: usize = 8;

impl Context<'_> {
    pub(super) fn fetch_attribute(&mut self, b: &mut Builder, slot: &Slot, word: u32) -> Value {
        let Channel(Varying::Location(location), channel) = slot.at(word) else { return b.word(0) };
        let descriptor = self.buffer_descriptor(b, Argument::VertexBuffers, location * BUFFER_DESCRIPTOR_BYTES);
        let index = self.vertex_id(b);
        let fetch = Intrinsic::Element { opcode: Opcode::buffer_load_format_xyzw, offset: 0 };
        let zero = b.word(0);
        let attribute = self.emit(b, Op::target_value, fetch, Shape::new(32, 4), &[descriptor, index, zero]);
        b.channel(attribute, channel)
    }

    pub(super) fn wrap_vertex_shader(&mut self, b: &mut Builder) {
        if self.destination.is_rasterized {
            self.choose_parameters(b);
        }
        if self.streams_out(b.shader.stage) {
            self.wrap_in_streamout(b);
            // A wave may have primitives and no vertex, and so never come to the wait before the last position.
            if self.lowered.interface.parameters.is_empty() {
                self.wait_for_stores(b);
            }
            self.pass_primitives_on(b);
        } else {
            b.prepend(|b| self.pass_primitives_on(b));
        }
        self.send_outputs(b);
    }

    fn send_outputs(&mut self, b: &mut Builder) {
        self.about(b, Subject::Abi("where this vertex's outputs go"));
        let index = self.index_in_group(b);
        if !self.destination.is_rasterized {
            self.store_record(b, index, index);
        } else if self.exports_parameters() {
            // The rasteriser can start on the positions.
            self.export_positions(b, None);
            self.send_parameters(b, index);
        } else {
            self.send_parameters(b, index);
            self.export_positions(b, None);
        }
    }

    /// The group's first wave asks for room to export so many vertices and primitives.
    pub(super) fn request_room(
        &mut self,
        b: &mut Builder,
        wave: Value,
        counts: impl FnOnce(&mut Self, &mut Builder) -> [Value; 2],
    ) {
        let is_first_wave = expr!(b, (ieq wave 0));
        b.begin_if(is_first_wave);
        let [vertices, primitives] = counts(self, b);
        let counts = expr!(b, (ior (ishl primitives 12) vertices));
        self.effect(b, Intrinsic::Message(message::GS_ALLOC_REQ), &[counts]);
        b.end_if();
    }

    /// A primitive's shading rate, in the low four bits.
    pub(super) fn exported_shading_rate(&self, b: &mut Builder) -> Option<Value> {
        let rate = self.first_word_of(Builtin::PrimitiveShadingRate)?;
        Some(match self.generation.stage_io.shading_rate {
            ShadingRate::AsInVulkan => rate,
            ShadingRate::ByAxis => expr!(b, (ior (umin (iand rate 12) 1) (ishl (umin (iand rate 3) 1) 2))),
        })
    }

    /// Of the lane's vertex, and of its primitive.
    pub(super) fn index_in_group(&mut self, b: &mut Builder) -> Value {
        let wave_in_group = self.argument_bits(b, Argument::WaveInfo, 24, 4);
        let first = expr!(b, (imul wave_in_group {self.wave.lanes() as u32}));
        self.lane(b, first)
    }

    /// An evaluation shader's vertices know their patch. A vertex shader's are shared by primitives, so there the
    /// primitive's number is a parameter of the primitive, and comes after those of the vertices.
    fn choose_parameters(&mut self, b: &mut Builder) {
        let is_per_primitive = self.destination.passes_primitive_id && b.shader.stage == Stage::Vertex;
        if self.destination.passes_primitive_id && !is_per_primitive {
            let patch = self.argument(b, Argument::PrimitiveId);
            self.outputs.insert(PRIMITIVE_ID, [Some(patch), None, None, None]);
        }
        let mut parameters: Vec<_> = self.outputs.keys().copied().filter(|&varying| is_parameter(varying)).collect();
        if is_per_primitive {
            parameters.push(PRIMITIVE_ID);
        }
        self.lowered.interface.parameters = parameters;
    }

    /// Also ends the lanes that have no vertex.
    fn pass_primitives_on(&mut self, b: &mut Builder) {
        self.about(b, Subject::Abi("the primitives are passed on"));
        let zero = b.word(0);
        let lane = self.lane(b, zero);
        if self.destination.is_rasterized {
            if self.generation.stage_io.always_requests_room {
                let wave = self.argument_bits(b, Argument::WaveInfo, 24, 4);
                self.request_room(b, wave, |this, b| {
                    [12, 22].map(|offset| this.argument_bits(b, Argument::GroupCounts, offset, 9))
                });
            }
            let primitive_count = self.argument_bits(b, Argument::WaveInfo, 8, 8);
            let has_primitive = expr!(b, (ult lane primitive_count));
            b.begin_if(has_primitive);
            if self.destination.passes_primitive_id && b.shader.stage == Stage::Vertex {
                self.send_primitive_id(b);
            }
            let primitive = self.argument(b, Argument::Primitive);
            self.export(b, ExportTarget::PRIMITIVE, true, [Some(primitive), None, None, None], None);
            b.end_if();
        }
        let lacks_vertex = expr!(b, (uge lane {self.vertices_in_wave(b)}));
        b.emit(Op::terminate_if, Shape::NONE, Imm::None, &[lacks_vertex]);
    }

    pub(super) fn vertices_in_wave(&mut self, b: &mut Builder) -> Value {
        self.argument_bits(b, Argument::WaveInfo, 0, 8)
    }

    fn send_primitive_id(&mut self, b: &mut Builder) {
        let index = self.index_in_group(b);
        let id = self.argument(b, Argument::PrimitiveId);
        let recipient = self.recipient(b, index);
        let slot = self.lowered.interface.parameters.len() - 1;
        self.about(b, Subject::Output(PRIMITIVE_ID));
        self.send_parameter(b, recipient, slot, [Some(id), None, None, None]);
        self.about(b, Subject::Abi("the primitives are passed on"));
        // A wave may have primitives and no vertex, and so never come to the wait before the last position.
        if self.must_await_stores() {
            self.wait_for_stores(b);
        }
    }

    pub(super) fn export_positions(&mut self, b: &mut Builder, row: Option<Value>) {
        let exports = self.position_exports(b);
        for (index, &(varying, words)) in exports.iter().enumerate() {
            inherit_first(b, words);
            self.about(b, Subject::Output(varying));
            let is_last = index + 1 == exports.len();
            // A mesh shader has waited already.
            if is_last && self.must_await_stores() && b.shader.stage != Stage::Mesh {
                self.wait_for_stores(b);
            }
            self.export(b, ExportTarget::position(index as u8), is_last, words, row);
            self.lowered.interface.positions.push(varying);
        }
    }

    /// The position, then the point size with the shading rate, the layer and the viewport, then the distances.
    fn position_exports(&self, b: &mut Builder) -> Vec<(Varying, Channels)> {
        let output = |builtin| self.outputs.get(&Varying::Builtin(builtin, 0)).copied().unwrap_or(NO_CHANNELS);
        let mut position = output(Builtin::Position);
        for (word, default) in position.iter_mut().zip([0.0, 0.0, 0.0, 1.0]) {
            if word.is_none() {
                *word = Some(b.float(32, default));
            }
        }
        let mut exports = vec![(Varying::Builtin(Builtin::Position, 0), position)];

        let viewport = output(Builtin::ViewportIndex)[0].map(|index| expr!(b, (ishl index 16)));
        let layer_and_viewport = match (output(Builtin::Layer)[0], viewport) {
            (Some(layer), Some(viewport)) => Some(b.ior(layer, viewport)),
            (layer, viewport) => layer.or(viewport),
        };
        let rate = self.exported_shading_rate(b).map(|rate| expr!(b, (ishl rate 2)));
        let miscellany = [output(Builtin::PointSize)[0], rate, layer_and_viewport, None];
        if miscellany != NO_CHANNELS {
            exports.push((Varying::Builtin(Builtin::PointSize, 0), miscellany));
        }

        for (distances, index) in self.distances(b.shader).chunks(4).zip(0..) {
            let mut words = NO_CHANNELS;
            words[..distances.len()].copy_from_slice(distances);
            if words != NO_CHANNELS {
                exports.push((Varying::Builtin(Builtin::ClipDistance, index), words));
            }
        }
        exports
    }

    /// The clip distances that are declared, then the cull distances.
    fn distances(&self, shader: &Shader) -> Vec<Option<Value>> {
        let mut distances = Vec::new();
        for builtin in [Builtin::ClipDistance, Builtin::CullDistance] {
            let is_wanted =
                |variable: &&Variable| variable.mode == Mode::Out && variable.decorations.builtin == Some(builtin);
            let Some(declared) = shader.variables.values().find(is_wanted) else { continue };
            for index in 0..shader.types.scalar_count(shader.varying_type(declared)) {
                let words = self.outputs.get(&Varying::Builtin(builtin, index / 4));
                distances.push(words.and_then(|words| words[index as usize % 4]));
            }
        }
        distances.truncate(MAX_DISTANCES);
        distances
    }
}
