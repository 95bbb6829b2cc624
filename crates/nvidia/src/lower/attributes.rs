//! Loads of inputs and stores to outputs. Before the rasteriser they are accesses of [`attribute`]s, which the shader
//! header must announce.

use ir::*;
use machine::subject::Subject;
use middle::lower::offsets::sum_of_steps;
use middle::lower::varyings::{Slot, choose, stored_words};
use middle::lower::words::{Words, from_words, word_count};
use nvidia_isa::{Output, Special};

use super::Context;
use crate::abi::attribute;
use crate::intrinsic::{Access, Addressing, Intrinsic, Space};

/// Of a stage's inputs or its outputs.
pub(super) fn layout(shader: &Shader, mode: Mode) -> attribute::Layout {
    let is_clip =
        |variable: &&Variable| variable.mode == mode && variable.decorations.builtin == Some(Builtin::ClipDistance);
    let distances = shader.variables.values().find(is_clip);
    attribute::Layout {
        clip_distances: distances.map_or(0, |found| shader.types.scalar_count(shader.varying_type(found))),
    }
}

fn is_of_patch(slot: &Slot) -> bool {
    slot.decorations.patch
        || matches!(slot.decorations.builtin, Some(Builtin::TessLevelOuter | Builtin::TessLevelInner))
}

fn attribute_access(addressing: Addressing, mode: Mode, offset: u32) -> Access {
    Access::word(Space::Attribute { addressing, is_output: mode == Mode::Out }, offset)
}

impl Context {
    /// A load of an input or an output, or an `interp_deref_*`.
    pub(super) fn input(&mut self, b: &mut Builder, value: Value) -> Value {
        let shape = b.shape(value);
        let deref = b.function().args(value)[0];
        let slot = Slot::of(b.shader, deref);
        let is_fragment = b.shader.stage == Stage::Fragment;
        let is_system_value =
            b.shader.is_system_value(&b.shader.variables[b.shader.root_variable(deref).expect("an input")]);
        let words: Words = if is_fragment || is_system_value {
            let mut load_word = |b: &mut Builder, word: u32| self.word_by_itself(b, value, &slot, word);
            let Place { steps, offset, .. } = &slot.place;
            (0..word_count(shape)).map(|word| choose(b, steps, offset + word, &mut load_word)).collect()
        } else {
            self.load_attributes(b, &slot, b.shader.pointee(deref).mode, word_count(shape))
        };
        if slot.scalar == Scalar::F16 {
            let floats = b.vec(&words);
            return b.f2f(floats, 16);
        }
        from_words(b, shape, &words)
    }

    /// One word of an input that no instruction can index.
    fn word_by_itself(&mut self, b: &mut Builder, access: Value, slot: &Slot, word: u32) -> Value {
        if let (true, Channel(Varying::Location(location), channel)) =
            (slot.decorations.framebuffer_fetch, slot.at(word))
        {
            let colour = self.attachment(b, location);
            return b.channel(colour, channel);
        }
        if let Some(value) = self.system_value(b, &slot.decorations, word) {
            return value;
        }
        match self.interface.inputs.address(slot.at(word)) {
            Some(address) if b.shader.stage == Stage::Fragment => self.interpolate(b, access, slot, address),
            _ => {
                self.refuse_channel(b, slot.at(word));
                b.undef(Shape::WORD)
            }
        }
    }

    fn load_attributes(&mut self, b: &mut Builder, slot: &Slot, mode: Mode, words: u32) -> Words {
        let zero = b.word(0);
        let vertex = match (slot.vertex, mode) {
            _ if b.shader.stage == Stage::Mesh => zero,
            (None, _) => zero,
            (Some(index), Mode::In) => self.input_vertex(b, index),
            (Some(index), _) => {
                let first_lane =
                    expr!(b, (isub {self.special(b, Special::LaneId)} {self.special(b, Special::InvocationId)}));
                b.iadd(first_lane, index)
            }
        };
        // Other threads of a control or mesh shader write its outputs, whereas inputs never change.
        let op = if mode == Mode::Out { Op::target_load } else { Op::target_value };
        let load = |word: u32| {
            let (access, computed) = self.locate(b, slot, mode, word);
            self.emit(b, op, Intrinsic::Load(access), Shape::WORD, &[vertex, zero, computed])
        };
        (0..words).map(load).collect()
    }

    /// A store to an output. Unless threads share them, that is by now just before the vertex or fragment is sent on.
    pub(super) fn output(&mut self, b: &mut Builder, store: Value) {
        let slot = Slot::of(b.shader, b.function().args(store)[0]);
        let words = stored_words(b, store, slot.scalar);
        let zero = b.word(0);
        let vertex = self.next_vertex(b).unwrap_or(zero);
        for (word, index) in words.into_iter().zip(0..) {
            let Some(word) = word else { continue };
            if b.shader.stage == Stage::Fragment {
                let Channel(varying, channel) = slot.at(slot.place.offset + index);
                self.results.entry(varying).or_default()[usize::from(channel)] = Some(word);
            } else {
                let (access, computed) = self.locate(b, &slot, Mode::Out, index);
                self.effect(b, Intrinsic::Store(access), &[vertex, zero, computed, word]);
            }
        }
    }

    /// The constant and the computed part of where one word of a slot is.
    fn locate(&mut self, b: &mut Builder, slot: &Slot, mode: Mode, word: u32) -> (Access, Value) {
        if b.shader.stage == Stage::Mesh {
            return self.locate_in_mesh(b, slot, word);
        }
        let first = slot.place.offset + word;
        let address = self.announce(b, slot, mode, first);
        let reach: u32 = slot.place.steps.iter().map(|step| step.length.saturating_sub(1) * step.stride).sum();
        for further in 1..=reach.min(attribute::END / 4) {
            self.announce(b, slot, mode, first + further);
        }

        let computed = sum_of_steps(b, &slot.place.steps).map(|words| expr!(b, (ishl words 2)));
        match computed {
            _ if is_of_patch(slot) => {
                (attribute_access(Addressing::Patch, mode, address), computed.unwrap_or_else(|| b.word(0)))
            }
            None => (attribute_access(Addressing::Vertex, mode, address), b.word(0)),
            Some(bytes) => {
                let physical =
                    self.word(b, Intrinsic::PhysicalAddress { address, is_output: mode == Mode::Out }, &[bytes]);
                (attribute_access(Addressing::Physical, mode, 0), physical)
            }
        }
    }

    /// Notes in the header that a word may be accessed, and gives its address.
    fn announce(&mut self, b: &Builder, slot: &Slot, mode: Mode, word: u32) -> u32 {
        let channel = slot.at(word);
        let interface = &mut self.interface;
        let address = match mode {
            _ if is_of_patch(slot) => attribute::patch_address(channel),
            Mode::In => interface.inputs.address(channel),
            _ => interface.outputs.address(channel),
        };
        let Some(address) = address else {
            self.refuse_channel(b, channel);
            return 0;
        };
        match (mode, is_of_patch(slot)) {
            (Mode::In, true) => {}
            (Mode::In, false) => interface.header.add_input(address),
            (_, true) => interface.header.add_patch_output(address),
            (_, false) => interface.header.add_output(address),
        }
        address
    }

    pub(super) fn refuse_channel(&mut self, b: &Builder, Channel(varying, _): Channel) {
        match varying {
            Varying::Builtin(Builtin::ClipDistance | Builtin::CullDistance, _) => {
                self.refuse(b, "more than eight clip and cull distances")
            }
            Varying::Builtin(builtin, _) => self.refuse_builtin(b, builtin),
            Varying::Location(_) => self.refuse(b, "more than 32 locations of inputs or outputs"),
        }
    }

    /// The handle of a vertex of the thread's primitive or patch.
    pub(super) fn input_vertex(&mut self, b: &mut Builder, index: Value) -> Value {
        let info = self.special(b, Special::InvocationInfo);
        let number = expr!(b, (iadd (imul (ubfe info 0 8) (ubfe info 16 8)) index));
        self.word(b, Intrinsic::VertexHandle, &[number])
    }

    /// A word that the hardware has put among a vertex's attributes.
    pub(super) fn system_attribute(&mut self, b: &mut Builder, mode: Mode, vertex: Value, address: u32) -> Value {
        if mode == Mode::In {
            self.interface.header.add_input(address);
        } else {
            self.interface.header.add_output(address);
        }
        let zero = b.word(0);
        self.word(b, Intrinsic::Load(attribute_access(Addressing::Vertex, mode, address)), &[vertex, zero, zero])
    }

    pub(super) fn begin_geometry(&mut self, b: &mut Builder) {
        let local = b.shader.variables.push(Variable::new("vertex_handle", TypeId::UINT, Mode::Temp));
        self.vertex_handle = Some(local);
        b.prepend(|b| {
            let deref = b.deref_var(local);
            let zero = b.word(0);
            b.store(deref, zero);
        });
    }

    /// In a geometry shader.
    fn next_vertex(&self, b: &mut Builder) -> Option<Value> {
        let deref = b.deref_var(self.vertex_handle?);
        Some(b.load(deref))
    }

    pub(super) fn out(&mut self, b: &mut Builder, output: Output, stream: u32) {
        match output {
            Output::Final => self.about(b, Subject::Abi("the end of the thread's output")),
            _ => self.interface.header.add_stream(stream),
        }
        let Some(local) = self.vertex_handle else { return };
        let deref = b.deref_var(local);
        let handle = b.load(deref);
        let next = self.emit(b, Op::target_atomic, Intrinsic::Out { output, stream }, Shape::WORD, &[handle]);
        b.store(deref, next);
    }
}
