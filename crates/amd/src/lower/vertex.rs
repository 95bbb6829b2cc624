//! A vertex or evaluation shader as a primitive shader that passes its primitives through: attributes are fetched by
//! the shader, positions are exported, and other outputs go to the attribute ring in memory.

use ir::*;

use super::inputs::Slot;
use super::{Channels, Context, NO_CHANNELS, inherit_first, or_undef};
use crate::abi::{Argument, BUFFER_DESCRIPTOR_BYTES, rings};
use crate::intrinsic::Intrinsic;
use crate::isa::{ExportTarget, Opcode};
use crate::subject::Subject;

const PRIMITIVE_ID: Varying = Varying::Builtin(Builtin::PrimitiveId, 0);
/// The hardware takes this many clip and cull distances in all.
const MAX_DISTANCES: usize = 8;

/// The group's part of the attribute ring.
#[derive(Clone, Copy)]
struct AttributeRing {
    descriptor: Value,
    base: Value,
}

/// Whether an output goes to the attribute ring. The others are for the rasteriser alone.
pub(super) fn is_parameter(varying: Varying) -> bool {
    use Builtin::*;
    !matches!(varying, Varying::Builtin(Position | PointSize | PrimitiveIndices | CullPrimitive, _))
}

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
        b.prepend(|b| self.primitive_prologue(b));
        self.about(b, Subject::Abi("where this vertex's outputs go"));
        let index = self.index_in_group(b);
        self.capture(b, index, 0);
        if self.destination.is_rasterized {
            self.store_parameters(b, index);
            self.export_positions(b, None);
        } else {
            self.store_record(b, index, index);
        }
    }

    /// Of the lane's vertex, and of its primitive.
    fn index_in_group(&mut self, b: &mut Builder) -> Value {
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

    /// Passes the primitives on, and ends the lanes that have no vertex.
    fn primitive_prologue(&mut self, b: &mut Builder) {
        self.about(b, Subject::Abi("primitive-shader prologue"));
        let zero = b.word(0);
        let lane = self.lane(b, zero);
        if self.destination.is_rasterized {
            let primitive_count = self.argument_bits(b, Argument::WaveInfo, 8, 8);
            let has_primitive = expr!(b, (ult lane primitive_count));
            b.begin_if(has_primitive);
            if self.destination.passes_primitive_id && b.shader.stage == Stage::Vertex {
                self.store_primitive_id(b);
            }
            let primitive = self.argument(b, Argument::Primitive);
            self.export(b, ExportTarget::PRIMITIVE, true, [Some(primitive), None, None, None], None);
            b.end_if();
        }
        let vertex_count = self.argument_bits(b, Argument::WaveInfo, 0, 8);
        let lacks_vertex = expr!(b, (uge lane vertex_count));
        b.emit(Op::terminate_if, Shape::NONE, Imm::None, &[lacks_vertex]);
    }

    fn store_primitive_id(&mut self, b: &mut Builder) {
        let index = self.index_in_group(b);
        let id = self.argument(b, Argument::PrimitiveId);
        let ring = self.attribute_ring(b);
        let slot = self.lowered.interface.parameters.len() - 1;
        self.about(b, Subject::Output(PRIMITIVE_ID));
        self.store_parameter(b, ring, index, slot, [Some(id), None, None, None]);
        self.about(b, Subject::Abi("primitive-shader prologue"));
        // A wave may have primitives and no vertex, and so never come to the wait before the last position.
        self.wait_for_stores(b);
    }

    pub(super) fn store_parameters(&mut self, b: &mut Builder, index: Value) {
        let ring = self.attribute_ring(b);
        for (slot, varying) in self.lowered.interface.parameters.clone().into_iter().enumerate() {
            let Some(&words) = self.outputs.get(&varying) else { continue };
            inherit_first(b, words);
            self.about(b, Subject::Output(varying));
            self.store_parameter(b, ring, index, slot, words);
        }
    }

    fn attribute_ring(&mut self, b: &mut Builder) -> AttributeRing {
        let descriptor = self.buffer_descriptor(b, Argument::Rings, rings::ATTRIBUTES);
        let in_units_of_512 = self.argument_bits(b, Argument::AttributeOffset, 0, 15);
        AttributeRing { descriptor, base: expr!(b, (ishl in_units_of_512 9)) }
    }

    fn store_parameter(&mut self, b: &mut Builder, ring: AttributeRing, index: Value, slot: usize, words: Channels) {
        let [x, y, z, w] = or_undef(b, words);
        let store = Intrinsic::Element { opcode: Opcode::buffer_store_b128, offset: 16 * slot as u32 };
        self.effect(b, store, &[ring.descriptor, index, ring.base, x, y, z, w]);
    }

    pub(super) fn export_positions(&mut self, b: &mut Builder, row: Option<Value>) {
        let exports = self.position_exports(b);
        for (index, &(varying, words)) in exports.iter().enumerate() {
            inherit_first(b, words);
            self.about(b, Subject::Output(varying));
            let is_last = index + 1 == exports.len();
            // The last export lets fragment shaders start, and read the ring. A mesh shader has waited already.
            if is_last && b.shader.stage != Stage::Mesh {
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
        let rate = output(Builtin::PrimitiveShadingRate)[0].map(|rate| expr!(b, (ishl rate 2)));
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
