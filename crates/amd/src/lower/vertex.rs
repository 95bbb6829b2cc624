//! A vertex or evaluation shader as a primitive shader that passes its primitives through: attributes are fetched by
//! the shader, positions are exported, and other outputs go to the attribute ring in memory.

use ir::*;

use super::Context;
use super::inputs::Slot;
use crate::abi::{Argument, BUFFER_DESCRIPTOR_BYTES, rings};
use crate::intrinsic::Intrinsic;
use crate::isa::{ExportTarget, Opcode};
use crate::subject::Subject;

const PRIMITIVE_ID: Varying = Varying::Builtin(Builtin::PrimitiveId, 0);

impl Context<'_> {
    pub(super) fn fetch_attribute(&mut self, b: &mut Builder, slot: &Slot, word: u32) -> Value {
        let Channel(Varying::Location(location), channel) = slot.at(word) else { return b.word(0) };
        let descriptor = self.descriptor(
            b,
            Argument::VertexBuffers,
            location * BUFFER_DESCRIPTOR_BYTES,
            None,
            BUFFER_DESCRIPTOR_BYTES,
        );
        let index = expr!(b, (iadd {self.argument(b, Argument::VertexId)} {self.argument(b, Argument::BaseVertex)}));
        let fetch = Intrinsic::Element { opcode: Opcode::buffer_load_format_xyzw, offset: 0 };
        let zero = b.word(0);
        let attribute = self.emit(b, Op::target_value, fetch, Shape::new(32, 4), &[descriptor, index, zero]);
        b.channel(attribute, channel)
    }

    pub(super) fn wrap_vertex_shader(&mut self, b: &mut Builder) {
        if self.target.is_rasterized {
            self.choose_parameters(b);
        }
        b.prepend(|b| self.primitive_prologue(b));
        self.about(b, Subject::Abi("where this vertex's outputs go"));
        let index = self.index_in_group(b);
        self.capture(b, index, 0);
        if self.target.is_rasterized {
            self.store_parameters(b, index);
            self.export_positions(b);
        } else {
            self.store_record(b, index, index);
        }
    }

    /// Of the lane's vertex, and of its primitive.
    fn index_in_group(&mut self, b: &mut Builder) -> Value {
        let first = expr!(b, (imul {self.argument_bits(b, Argument::WaveInfo, 24, 4)} {self.wave.lanes() as u32}));
        self.lane(b, first)
    }

    /// An evaluation shader's vertices know their patch. A vertex shader's are shared by primitives, so there the
    /// primitive's number is a parameter of the primitive, and comes after those of the vertices.
    fn choose_parameters(&mut self, b: &mut Builder) {
        let is_per_primitive = self.target.passes_primitive_id && b.shader.stage == Stage::Vertex;
        if self.target.passes_primitive_id && !is_per_primitive {
            let patch = self.argument(b, Argument::PrimitiveId);
            self.outputs.insert(PRIMITIVE_ID, [Some(patch), None, None, None]);
        }
        let is_read_later =
            |varying: &Varying| !matches!(varying, Varying::Builtin(Builtin::Position | Builtin::PointSize, _));
        let per_vertex = self.outputs.keys().copied().filter(is_read_later);
        self.lowered.interface.parameters = per_vertex.chain(is_per_primitive.then_some(PRIMITIVE_ID)).collect();
    }

    /// Passes the primitives on, and ends the lanes that have no vertex.
    fn primitive_prologue(&mut self, b: &mut Builder) {
        self.about(b, Subject::Abi("primitive-shader prologue"));
        let zero = b.word(0);
        let lane = self.lane(b, zero);
        if self.target.is_rasterized {
            let has_primitive = expr!(b, (ult lane {self.argument_bits(b, Argument::WaveInfo, 8, 8)}));
            b.begin_if(has_primitive);
            if self.target.passes_primitive_id && b.shader.stage == Stage::Vertex {
                self.store_primitive_id(b);
            }
            let primitive = self.argument(b, Argument::Primitive);
            self.export(b, ExportTarget::PRIMITIVE, true, [Some(primitive), None, None, None]);
            b.end_if();
        }
        let lacks_vertex = expr!(b, (uge lane {self.argument_bits(b, Argument::WaveInfo, 0, 8)}));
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
        self.effect(b, Intrinsic::Control(Opcode::s_waitcnt_vscnt, 0), &[]);
    }

    fn store_parameters(&mut self, b: &mut Builder, index: Value) {
        let ring = self.attribute_ring(b);
        for (slot, varying) in self.lowered.interface.parameters.clone().into_iter().enumerate() {
            let Some(&words) = self.outputs.get(&varying) else { continue };
            words.into_iter().flatten().take(1).for_each(|word| b.inherit(word));
            self.about(b, Subject::Output(varying));
            self.store_parameter(b, ring, index, slot, words);
        }
    }

    /// The descriptor, and the offset of the group's part.
    fn attribute_ring(&mut self, b: &mut Builder) -> [Value; 2] {
        let descriptor = self.descriptor(b, Argument::Rings, rings::ATTRIBUTES, None, BUFFER_DESCRIPTOR_BYTES);
        [descriptor, expr!(b, (ishl {self.argument_bits(b, Argument::AttributeOffset, 0, 15)} 9))]
    }

    fn store_parameter(
        &mut self,
        b: &mut Builder,
        ring: [Value; 2],
        index: Value,
        slot: usize,
        words: [Option<Value>; 4],
    ) {
        let [descriptor, base] = ring;
        let [x, y, z, w] = words.map(|word| word.unwrap_or_else(|| b.undef(Shape::WORD)));
        let store = Intrinsic::Element { opcode: Opcode::buffer_store_b128, offset: 16 * slot as u32 };
        self.effect(b, store, &[descriptor, index, base, x, y, z, w]);
    }

    fn export_positions(&mut self, b: &mut Builder) {
        let output = |builtin| self.outputs.get(&Varying::Builtin(builtin, 0)).copied().unwrap_or_default();
        let mut position = output(Builtin::Position);
        for (word, default) in position.iter_mut().zip([0.0, 0.0, 0.0, 1.0]) {
            word.get_or_insert_with(|| b.float(32, default));
        }
        let viewport = output(Builtin::ViewportIndex)[0].map(|index| expr!(b, (ishl index 16)));
        let target =
            output(Builtin::Layer)[0].into_iter().chain(viewport).reduce(|layer, viewport| b.ior(layer, viewport));
        let miscellany = [output(Builtin::PointSize)[0], None, target, None];
        let mut exports = vec![(Varying::Builtin(Builtin::Position, 0), position)];
        exports.extend((miscellany != [None; 4]).then_some((Varying::Builtin(Builtin::PointSize, 0), miscellany)));
        exports.extend(self.distances(b.shader));
        for (index, &(varying, words)) in exports.iter().enumerate() {
            b.inherit(words.into_iter().flatten().next().expect("a word"));
            self.about(b, Subject::Output(varying));
            let is_last = index + 1 == exports.len();
            // The last export lets fragment shaders start, and read the ring.
            if is_last {
                self.effect(b, Intrinsic::Control(Opcode::s_waitcnt_vscnt, 0), &[]);
            }
            self.export(b, ExportTarget::position(index as u8), is_last, words);
            self.lowered.interface.positions.push(varying);
        }
    }

    /// The clip distances, then the cull distances, four to an export.
    fn distances(&self, shader: &Shader) -> Vec<(Varying, [Option<Value>; 4])> {
        let words = [Builtin::ClipDistance, Builtin::CullDistance].into_iter().flat_map(|builtin| {
            let declared = shader.variables.values().find(|variable| variable.decorations.builtin == Some(builtin));
            let word = move |word: u32| self.outputs.get(&Varying::Builtin(builtin, word / 4))?[word as usize % 4];
            (0..declared.map_or(0, |variable| shader.types.scalar_count(variable.ty))).map(word)
        });
        let words: Vec<_> = words.take(8).collect();
        let four = |(words, index): (&[Option<Value>], u32)| {
            (Varying::Builtin(Builtin::ClipDistance, index), std::array::from_fn(|channel| *words.get(channel)?))
        };
        words.chunks(4).zip(0..).map(four).filter(|(_, words)| *words != [None; 4]).collect()
    }

    pub(super) fn export(&mut self, b: &mut Builder, target: ExportTarget, done: bool, words: [Option<Value>; 4]) {
        let args = words.map(|word| word.unwrap_or_else(|| b.undef(Shape::WORD)));
        self.effect(b, Intrinsic::Export { target, done }, &args);
    }
}
