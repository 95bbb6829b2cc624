//! Loads of inputs and stores to outputs: finds the varying that a deref names, and takes system values from the
//! payload.

use ir::*;
use machine::lower::{support, workgroup};
use middle::lower::varyings::{Slot, choose, stored_words};
use middle::lower::words::{Words, from_words, word_count};

use super::Context;
use crate::abi::{Field, PushSource, driver_values};
use crate::intrinsic::Intrinsic;

impl Context<'_> {
    /// A load of an input or an output, or an `interp_deref_*`.
    pub(super) fn input(&mut self, b: &mut Builder, value: Value) -> Value {
        let shape = b.shape(value);
        let slot = Slot::of(b.shader, b.function().args(value)[0]);
        let is_tess_level = matches!(slot.decorations.builtin, Some(Builtin::TessLevelOuter | Builtin::TessLevelInner));
        let is_in_urb = slot.vertex.is_some() || slot.decorations.patch || is_tess_level;
        let words: Words = if is_in_urb && b.shader.stage == Stage::Fragment {
            return self.unsupported(b, value, "a fragment shader's inputs for each vertex");
        } else if is_in_urb {
            self.read_in_place(b, value, &slot)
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

    /// One word of an input that is in the payload.
    fn input_word(&mut self, b: &mut Builder, access: Value, slot: &Slot, word: u32) -> Value {
        use Builtin::*;
        if let (true, Channel(Varying::Location(location), channel)) =
            (slot.decorations.framebuffer_fetch, slot.at(word))
        {
            let colour = self.attachment(b, location);
            return b.channel(colour, channel);
        }
        match slot.decorations.unlocated_builtin() {
            Some(builtin) if let Some(value) = self.system_value(b, builtin, word) => value,
            None if b.shader.stage == Stage::Vertex => self.per_lane(b, Field::Attribute(slot.at(word))),
            // The payload has the layer too, but only eleven bits of it, and OpenGL wants whatever was written.
            None | Some(ClipDistance | CullDistance | PointCoord | Layer | ViewportIndex | PrimitiveId) => {
                self.interpolate(b, access, slot, word)
            }
            Some(builtin) => {
                self.refuse_builtin(b, builtin);
                b.undef(Shape::WORD)
            }
        }
    }

    pub(super) fn refuse_builtin(&mut self, b: &Builder, builtin: Builtin) {
        self.refuse(b, &support::quoted_builtin(b.shader, builtin));
    }

    /// A store to an output. Unless invocations share them, that is by now just before the vertex or fragment is sent on.
    pub(super) fn output(&mut self, b: &mut Builder, store: Value) {
        let slot = Slot::of(b.shader, b.function().args(store)[0]);
        let mut words = stored_words(b, store, slot.scalar);
        if slot.decorations.builtin == Some(Builtin::PrimitiveShadingRate) {
            words[0] = words[0].map(|rate| fragment_size_as_halves(b, rate));
        }
        if matches!(b.shader.stage, Stage::TessControl | Stage::Mesh) {
            return self.write_in_place(b, &slot, &words);
        }
        for (word, place) in words.into_iter().zip(slot.place.offset..) {
            if word.is_some() {
                let Channel(varying, channel) = slot.at(place);
                self.outputs.entry(varying).or_default()[usize::from(channel)] = word;
            }
        }
    }

    pub(super) fn driver_value(&mut self, b: &mut Builder, offset: u32) -> Value {
        self.shared(b, Field::Pushed { source: PushSource::DriverValues, offset: 0 }, offset / 4)
    }

    /// One word of a built-in input, unless it arrives as a varying.
    pub(super) fn system_value(&mut self, b: &mut Builder, builtin: Builtin, word: u32) -> Option<Value> {
        let stage = b.shader.stage;
        Some(match builtin {
            Builtin::VertexId => {
                expr!(b, (iadd {self.per_lane(b, Field::VertexId)} {self.per_lane(b, Field::BaseVertex)}))
            }
            Builtin::InstanceId => self.per_lane(b, Field::InstanceId),
            Builtin::InstanceIndex => {
                expr!(b, (iadd {self.per_lane(b, Field::InstanceId)} {self.per_lane(b, Field::BaseInstance)}))
            }
            Builtin::BaseVertex => self.per_lane(b, Field::BaseVertex),
            Builtin::BaseInstance => self.per_lane(b, Field::BaseInstance),
            Builtin::DrawId if stage == Stage::Vertex => self.per_lane(b, Field::DrawId),
            Builtin::ViewIndex => self.driver_value(b, driver_values::VIEW_INDEX),

            Builtin::PrimitiveId if stage == Stage::Geometry => self.per_lane(b, Field::PrimitiveIds),
            Builtin::PrimitiveId if stage != Stage::Fragment => self.shared(b, Field::Header, 1),
            Builtin::InvocationId if stage == Stage::Geometry => {
                expr!(b, (ushr {self.per_lane(b, Field::OutputHandles)} 27))
            }
            Builtin::InvocationId => self.lane_in_group(b),
            Builtin::PatchVerticesIn => self.driver_value(b, driver_values::PATCH_VERTICES),
            Builtin::TessCoord => self.per_lane(b, Field::TessCoord(word as u8)),

            Builtin::SubgroupSize => b.word(self.lanes),
            Builtin::SubgroupInvocationId => self.word(b, Intrinsic::Lane, &[]),
            _ if stage == Stage::Fragment => return self.fragment_value(b, builtin, word),
            _ => return self.workgroup_value(b, builtin, word),
        })
    }

    fn workgroup_value(&mut self, b: &mut Builder, builtin: Builtin, word: u32) -> Option<Value> {
        let size = b.shader.info.local_size();
        Some(match builtin {
            Builtin::NumWorkgroups => self.shared(b, Field::InlineData, 2 + word),
            Builtin::DrawId => self.shared(b, Field::InlineData, 5),
            Builtin::WorkgroupId => self.workgroup_id(b, word),
            Builtin::LocalInvocationId => self.local_id(b, word),
            Builtin::GlobalInvocationId => {
                expr!(b, (iadd (imul {self.workgroup_id(b, word)} {size[word as usize]}) {self.local_id(b, word)}))
            }
            Builtin::LocalInvocationIndex if size[1] * size[2] == 1 => self.local_id(b, 0),
            Builtin::LocalInvocationIndex if workgroup::is_in_quads(b.shader) => {
                let id = [0, 1, 2].map(|axis| self.local_id(b, axis));
                workgroup::local_index(b, id)
            }
            Builtin::LocalInvocationIndex => self.lane_in_group(b),
            Builtin::NumSubgroups => b.word(size.iter().product::<u32>().div_ceil(self.lanes)),
            Builtin::SubgroupId => self.thread_in_group(b),
            _ => return None,
        })
    }

    fn workgroup_id(&mut self, b: &mut Builder, axis: u32) -> Value {
        if b.shader.stage == Stage::Compute {
            return self.shared(b, Field::Header, [1, 6, 7][axis as usize]);
        }
        let index = self.shared(b, Field::Header, 1);
        let counts = [2, 3].map(|dword| self.shared(b, Field::InlineData, dword));
        workgroup::group_id(b, index, counts, axis)
    }

    fn thread_in_group(&mut self, b: &mut Builder) -> Value {
        expr!(b, (iand {self.shared(b, Field::Header, 2)} 0xff))
    }

    /// The number of the invocation in its workgroup or its patch.
    pub(super) fn lane_in_group(&mut self, b: &mut Builder) -> Value {
        let first = expr!(b, (imul {self.thread_in_group(b)} {self.word(b, Intrinsic::LaneCount, &[])}));
        expr!(b, (iadd first {self.word(b, Intrinsic::Lane, &[])}))
    }

    /// The hardware makes the ids only for a compute shader, and only where the sizes in x and y are powers of two.
    fn local_id(&mut self, b: &mut Builder, axis: u32) -> Value {
        let size @ [width, height, _] = b.shader.info.local_size();
        if size[axis as usize] == 1 {
            return b.word(0);
        }
        let has_plain_rows = width.is_power_of_two() && height.is_power_of_two() && !workgroup::is_in_quads(b.shader);
        if has_plain_rows && b.shader.stage == Stage::Compute {
            return self.per_lane(b, Field::LocalIds(axis as u8));
        }
        let lane = self.lane_in_group(b);
        workgroup::local_id(b, lane, axis)
    }
}

/// A shading rate has the logarithms of the two sizes, which are what their exponents add to that of 1.0.
fn fragment_size_as_halves(b: &mut Builder, rate: Value) -> Value {
    expr!(b, (iadd (ior (ishl (iand rate 0b1100) 8) (ishl (iand rate 0b11) 26)) 0x3c00_3c00))
}
