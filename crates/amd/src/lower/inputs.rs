//! Loads of inputs and stores to outputs: finds the varying that a deref names, and turns system values into
//! arguments.

use ir::*;
use machine::lower::workgroup;
pub(super) use middle::lower::varyings::Slot;
use middle::lower::varyings::{choose, stored_words};
use middle::lower::words::{Words, from_words, word_count};

use super::Context;
use crate::abi::Argument;
use crate::generation::BitField;
use crate::intrinsic::Intrinsic;

impl Context<'_> {
    /// A load of an input or an output, or an `interp_deref_*`.
    pub(super) fn input(&mut self, b: &mut Builder, value: Value) -> Value {
        let shape = b.shape(value);
        let slot = Slot::of(b.shader, b.function().args(value)[0]);
        let is_tess_level = matches!(slot.decorations.builtin, Some(Builtin::TessLevelOuter | Builtin::TessLevelInner));
        let is_in_memory = slot.vertex.is_some() || slot.decorations.patch || is_tess_level;
        let words: Words = if is_in_memory && b.shader.stage == Stage::Mesh {
            self.load_from_mesh(b, value, &slot)
        } else if is_in_memory && b.shader.stage != Stage::Fragment {
            self.load_from_ring(b, value, &slot)
        } else {
            let mut load_word = |b: &mut Builder, word: u32| self.input_word(b, value, &slot, word);
            let Place { steps, offset, .. } = &slot.place;
            (0..word_count(shape)).map(|word| choose(b, steps, offset + word, &mut load_word)).collect()
        };
        if slot.scalar == Scalar::F16 {
            let floats = b.vec(&words);
            return b.f2f(floats, 16);
        }
        from_words(b, shape, &words)
    }

    /// One word of an input that is in no ring.
    fn input_word(&mut self, b: &mut Builder, access: Value, slot: &Slot, word: u32) -> Value {
        if let (true, Channel(Varying::Location(location), channel)) =
            (slot.decorations.framebuffer_fetch, slot.at(word))
        {
            let colour = self.fetch_attachment(b, location);
            b.channel(colour, channel)
        } else if matches!(slot.decorations.builtin, Some(Builtin::BaryCoord | Builtin::BaryCoordNoPersp)) {
            self.vertex_weight(b, access, slot, word)
        } else if let Some(builtin) = slot.decorations.builtin
            && let Some(value) = self.system_value(b, builtin, word)
        {
            value
        } else if b.shader.stage == Stage::Vertex {
            self.fetch_attribute(b, slot, word)
        } else {
            self.interpolate(b, access, slot, word)
        }
    }

    /// A store to an output. Unless invocations share them, that is by now just before the vertex or fragment is sent on.
    pub(super) fn output(&mut self, b: &mut Builder, store: Value) {
        let slot = Slot::of(b.shader, b.function().args(store)[0]);
        let words = stored_words(b, store, slot.scalar);
        let is_integer = slot.decorations.builtin.is_none() && !matches!(slot.scalar, Scalar::F16 | Scalar::F32);
        self.lowered.has_integer_outputs |= is_integer;
        match b.shader.stage {
            Stage::TessControl => return self.store_to_ring(b, store, &slot, &words),
            Stage::Mesh => return self.store_to_mesh(b, &slot, &words),
            _ => {}
        }
        for (word, place) in words.into_iter().zip(slot.place.offset..) {
            if word.is_some() {
                let Channel(varying, channel) = slot.at(place);
                self.outputs.entry(varying).or_default()[usize::from(channel)] = word;
            }
        }
    }

    /// The number of the lane in its wave, plus `base`.
    pub(super) fn lane(&mut self, b: &mut Builder, base: Value) -> Value {
        self.emit(b, Op::target_value, Intrinsic::Lane, Shape::WORD, &[base])
    }

    pub(super) fn waves_in_workgroup(&self, shader: &Shader) -> u32 {
        shader.info.local_size().iter().product::<u32>().div_ceil(self.wave.lanes() as u32)
    }

    /// With those that a mesh shader has only for its exports.
    pub(super) fn launched_waves(&self, shader: &Shader) -> u32 {
        self.waves_in_workgroup(shader).max(self.lowered.interface.mesh_waves)
    }

    pub(super) fn wave_in_workgroup(&mut self, b: &mut Builder) -> Value {
        if self.launched_waves(b.shader) == 1 {
            return b.word(0);
        }
        let BitField { offset, width } = self.generation.stage_io.wave_number;
        self.argument_bits(b, Argument::GroupInfo, offset, width)
    }

    fn workgroup_id(&mut self, b: &mut Builder, axis: u8) -> Value {
        if axis > 0 && self.generation.stage_io.packs_workgroup_ids {
            return self.argument_bits(b, Argument::WorkgroupIdsYz, 16 * u32::from(axis - 1), 16);
        }
        self.argument(b, Argument::WorkgroupId(axis))
    }

    fn local_id(&mut self, b: &mut Builder, axis: u8) -> Value {
        let size = b.shader.info.local_size();
        let length = size[usize::from(axis)];
        let is_packed = self.generation.stage_io.packs_local_ids;
        if length == 1 {
            b.word(0)
        } else if is_packed && axis == 0 && length == size.iter().product::<u32>() {
            // With only one axis, the other fields are zero.
            self.argument(b, Argument::LocalIds)
        } else if is_packed {
            self.argument_bits(b, Argument::LocalIds, 10 * u32::from(axis), length.next_power_of_two().ilog2())
        } else if b.shader.stage == Stage::Mesh {
            // Such a primitive shader knows only the place of its lane.
            let stride: u32 = size[..axis.into()].iter().product();
            expr!(b, (umod (udiv {self.lane_in_workgroup(b)} stride) length))
        } else {
            self.argument(b, Argument::LocalId(axis))
        }
    }

    pub(super) fn lane_in_workgroup(&mut self, b: &mut Builder) -> Value {
        let first = expr!(b, (imul {self.wave_in_workgroup(b)} {self.wave.lanes() as u32}));
        self.lane(b, first)
    }

    /// With the base vertex.
    pub(super) fn vertex_id(&mut self, b: &mut Builder) -> Value {
        expr!(b, (iadd {self.argument(b, Argument::VertexId)} {self.argument(b, Argument::BaseVertex)}))
    }

    /// One word of a built-in input, unless it arrives as a varying.
    fn system_value(&mut self, b: &mut Builder, builtin: Builtin, word: u32) -> Option<Value> {
        let axis = word as u8;
        let lanes = self.wave.lanes() as u32;
        let waves = self.waves_in_workgroup(b.shader);
        let size = b.shader.info.local_size();
        let is_in_quads = workgroup::is_in_quads(b.shader);
        let mut get = |b: &mut Builder, builtin, word| self.system_value(b, builtin, word).expect("a system value");
        Some(match builtin {
            Builtin::VertexId => self.vertex_id(b),
            Builtin::InstanceId => self.argument(b, Argument::InstanceId),
            Builtin::InstanceIndex => {
                expr!(b, (iadd {get(b, Builtin::InstanceId, 0)} {get(b, Builtin::BaseInstance, 0)}))
            }
            Builtin::BaseVertex => self.argument(b, Argument::BaseVertex),
            Builtin::BaseInstance => self.argument(b, Argument::BaseInstance),
            Builtin::DrawId => self.argument(b, Argument::DrawId),
            Builtin::ViewIndex => self.argument(b, Argument::ViewIndex),
            Builtin::PrimitiveId if b.shader.stage != Stage::Fragment => self.argument(b, Argument::PrimitiveId),
            Builtin::InvocationId => self.argument(b, Argument::InvocationId),
            Builtin::PatchVerticesIn => self.argument(b, Argument::PatchVertices),
            Builtin::TessCoord if axis < 2 => self.argument(b, Argument::TessCoord(axis)),
            Builtin::TessCoord if b.shader.info.input_primitive != Some(Primitive::Triangles) => b.word(0),
            Builtin::TessCoord => b.exactly(|b| expr!(b, (fsub (fsub 1.0 {get(b, builtin, 0)}) {get(b, builtin, 1)}))),

            Builtin::FragCoord => match (axis, self.argument(b, Argument::Position(axis))) {
                (3, w) => b.frcp(w),
                (0 | 1, position) if b.shader.info.pixel_center_integer => expr!(b, (fadd position {-0.5})),
                (_, position) => position,
            },
            Builtin::FrontFacing => expr!(b, (b2i (flt 0.0 {self.argument(b, Argument::FrontFace)}) 32)),
            Builtin::SampleId => self.argument_bits(b, Argument::Ancillary, 8, 4),
            Builtin::SamplePosition => expr!(b, (ffract {self.argument(b, Argument::Position(axis))})),
            // The hardware gives the coverage of the whole pixel.
            Builtin::SampleMaskIn if b.shader.runs_per_sample() => {
                let sample = get(b, Builtin::SampleId, 0);
                expr!(b, (iand {self.argument(b, Argument::Coverage)} (ishl 1 sample)))
            }
            Builtin::SampleMaskIn => self.argument(b, Argument::Coverage),
            Builtin::ShadingRate => {
                let across = self.argument_bits(b, Argument::Ancillary, 2, 2);
                expr!(b, (ior (ishl across 2) {self.argument_bits(b, Argument::Ancillary, 4, 2)}))
            }
            Builtin::FragSize => expr!(b, (ishl 1 {self.argument_bits(b, Argument::Ancillary, 2 + 2 * word, 2)})),
            Builtin::FragInvocationCount => b.word(1),
            Builtin::HelperInvocation => {
                expr!(b, (b2i {b.emit(Op::is_helper_invocation, Shape::BOOL, Imm::None, &[])} 32))
            }

            Builtin::NumWorkgroups => self.argument(b, Argument::WorkgroupCount(axis)),
            Builtin::WorkgroupId => self.workgroup_id(b, axis),
            Builtin::LocalInvocationId if is_in_quads => {
                let lane = self.lane_in_workgroup(b);
                workgroup::local_id_in_quads(b, lane, word)
            }
            Builtin::LocalInvocationId => self.local_id(b, axis),
            Builtin::GlobalInvocationId => {
                let group = get(b, Builtin::WorkgroupId, word);
                let local = get(b, Builtin::LocalInvocationId, word);
                expr!(b, (iadd (imul group {size[word as usize]}) local))
            }
            Builtin::LocalInvocationIndex if size[1] * size[2] == 1 => get(b, Builtin::LocalInvocationId, 0),
            Builtin::LocalInvocationIndex if is_in_quads => {
                let id = [0, 1, 2].map(|axis| get(b, Builtin::LocalInvocationId, axis));
                workgroup::local_index(b, id)
            }
            Builtin::LocalInvocationIndex => self.lane_in_workgroup(b),

            Builtin::SubgroupSize => b.word(lanes),
            Builtin::NumSubgroups => b.word(waves),
            Builtin::SubgroupId => self.wave_in_workgroup(b),
            Builtin::SubgroupInvocationId => {
                let zero = b.word(0);
                self.lane(b, zero)
            }
            _ => return None,
        })
    }
}
