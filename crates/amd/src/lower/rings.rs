//! Vertices that go to memory rather than to the rasteriser: the rings round the tessellation and geometry stages,
//! and transform feedback.

use ir::*;

use super::inputs::Slot;
use super::{Context, Words, sum_of_steps, word_count};
use crate::abi::{Argument, BUFFER_DESCRIPTOR_BYTES, RECORD_BYTES, RECORD_FLAGS, record_offset, rings};
use crate::intrinsic::{Access, Intrinsic, Space};
use crate::subject::Subject;

/// A geometry shader's locals: how many vertices it has emitted, and the flags of the strips that it has ended since.
#[derive(Clone, Copy)]
pub struct Strip {
    count: VarId,
    cuts: VarId,
}

impl Strip {
    pub fn begin(b: &mut Builder) -> Self {
        let [count, cuts] =
            ["emitted", "cuts"].map(|name| b.shader.variables.push(Variable::new(name, TypeId::UINT, Mode::Temp)));
        b.prepend(|b| {
            let zero = b.word(0);
            [count, cuts].into_iter().for_each(|local| set(b, local, zero));
        });
        Self { count, cuts }
    }

    /// Whether an instruction with these operands accesses one of the locals.
    pub fn owns(self, shader: &Shader, args: &[Value]) -> bool {
        args.first()
            .and_then(|&arg| shader.root_variable(arg))
            .is_some_and(|root| [self.count, self.cuts].contains(&root))
    }
}

fn get(b: &mut Builder, local: VarId) -> Value {
    let deref = b.deref_var(local);
    b.load(deref)
}

fn set(b: &mut Builder, local: VarId, value: Value) {
    let deref = b.deref_var(local);
    b.store(deref, value);
}

fn access(offset: u32, coherent: bool) -> Access {
    Access { space: Space::Buffer, offset, bytes: 4, coherent }
}

impl Context<'_> {
    fn ring(&mut self, b: &mut Builder, place: u32) -> Value {
        self.descriptor(b, Argument::Rings, place, None, BUFFER_DESCRIPTOR_BYTES)
    }

    fn offset_in_record(&mut self, b: &mut Builder, at: Value, varying: Varying) -> u32 {
        record_offset(varying).unwrap_or_else(|| {
            self.unsupported(b, at, "so high a location between these stages");
            0
        })
    }

    /// The descriptor, the computed offset and the constant offset of what a load or store names.
    fn place_in_ring(&mut self, b: &mut Builder, at: Value, slot: &Slot) -> (Value, Value, u32) {
        let is_output = b.shader.pointee(b.function().args(at)[0]).mode == Mode::Out;
        let (ring, first) =
            if is_output { (rings::OUTPUTS, Argument::FirstOutput) } else { (rings::INPUTS, Argument::FirstInput) };
        let Channel(varying, channel) = slot.at(slot.place.offset);
        let mut offset = self.offset_in_record(b, at, varying) + 4 * u32::from(channel);
        let first = self.argument(b, first);
        let record = match slot.vertex.map(|vertex| (vertex, b.function().scalar_constant(vertex))) {
            Some((_, Some(vertex @ ..64))) => {
                offset += vertex as u32 * RECORD_BYTES;
                first
            }
            Some((vertex, _)) => b.iadd(first, vertex),
            None => expr!(b, (iadd first {-1})),
        };
        let words = sum_of_steps(b, &slot.place.steps).unwrap_or_else(|| b.word(0));
        (self.ring(b, ring), expr!(b, (iadd (imul record RECORD_BYTES) (imul words 4))), offset)
    }

    pub(super) fn load_from_ring(&mut self, b: &mut Builder, load: Value, slot: &Slot) -> Words {
        let (ring, base, offset) = self.place_in_ring(b, load, slot);
        let is_output = b.shader.pointee(b.function().args(load)[0]).mode == Mode::Out;
        let op = if is_output { Op::target_load } else { Op::target_value };
        let count = word_count(b.shape(load));
        (0..count)
            .map(|word| {
                self.emit(b, op, Intrinsic::Load(access(offset + 4 * word, is_output)), Shape::WORD, &[ring, base])
            })
            .collect()
    }

    pub(super) fn store_to_ring(&mut self, b: &mut Builder, store: Value, slot: &Slot, words: &[Option<Value>]) {
        let (ring, base, offset) = self.place_in_ring(b, store, slot);
        self.store_words(b, ring, base, (offset..).step_by(4).zip(words.iter().copied()));
    }

    /// Stores those words that are there, in as few instructions as their offsets allow.
    fn store_words(
        &mut self,
        b: &mut Builder,
        buffer: Value,
        base: Value,
        words: impl Iterator<Item = (u32, Option<Value>)>,
    ) {
        let words: Vec<_> = words.filter_map(|(offset, word)| Some((offset, word?))).collect();
        for run in words.chunk_by(|a, next| a.0 + 4 == next.0).flat_map(|run| run.chunks(4)) {
            let operands: Words = [buffer, base].into_iter().chain(run.iter().map(|&(_, word)| word)).collect();
            self.effect(b, Intrinsic::Store(access(run[0].0, false)), &operands);
        }
    }

    /// Stores the outputs for the next stage. A fault is reported `at` an instruction.
    pub(super) fn store_record(&mut self, b: &mut Builder, at: Value, record: Value) {
        let ring = self.ring(b, rings::OUTPUTS);
        let base = expr!(b, (imul record RECORD_BYTES));
        for (varying, words) in self.outputs.clone() {
            let offset = self.offset_in_record(b, at, varying);
            self.about(b, Subject::Output(varying));
            self.store_words(b, ring, base, (offset..).step_by(4).zip(words));
        }
    }

    /// Stores the outputs that a stream captures, at the vertex's own place. Putting vertices in the order of their
    /// primitives is left to whoever launches the code.
    pub(super) fn capture(&mut self, b: &mut Builder, vertex: Value, stream: u32) {
        let capture = self.target.capture;
        for words in capture
            .words
            .chunk_by(|a, b| a.buffer == b.buffer)
            .filter(|words| capture.streams[words[0].buffer] == stream)
        {
            self.about(b, Subject::Abi("transform feedback, in vertex order"));
            let buffer = self.ring(b, rings::CAPTURES + words[0].buffer as u32 * BUFFER_DESCRIPTOR_BYTES);
            let base = expr!(b, (imul (iadd vertex {self.argument(b, Argument::FirstCaptured)}) {capture.strides[words[0].buffer]}));
            for words in words.chunk_by(|a, b| a.channel.0 == b.channel.0) {
                let values = self.outputs.get(&words[0].channel.0).copied().unwrap_or_default();
                self.about(b, Subject::Output(words[0].channel.0));
                let whole = words.iter().filter(|word| word.bytes() == 4);
                self.store_words(b, buffer, base, whole.map(|word| (word.offset, values[usize::from(word.channel.1)])));
                for word in words.iter().filter(|word| word.bytes() < 4) {
                    let Some(mut value) = values[usize::from(word.channel.1)] else { continue };
                    if word.scalar == Scalar::F16 {
                        value = expr!(b, (u2u (f2f value 16) 32));
                    }
                    let narrow = Access { bytes: word.bytes() as u8, ..access(word.offset, false) };
                    self.effect(b, Intrinsic::Store(narrow), &[buffer, base, value]);
                }
            }
        }
    }

    /// Vertices beyond the declared number all land in the spare record.
    pub(super) fn emit_vertex(&mut self, b: &mut Builder, at: Value, stream: u32) -> Option<Value> {
        let Strip { count, cuts } = self.strip?;
        self.about(b, Subject::Abi("a vertex goes to the geometry ring"));
        let emitted = get(b, count);
        let zero = b.word(0);
        let record = expr!(b, (iadd {self.argument(b, Argument::FirstOutput)} emitted));
        let flags = expr!(b, (ior {get(b, cuts)} stream));
        self.store_flag(b, record, RECORD_FLAGS, flags);
        self.store_record(b, at, record);
        self.capture(b, record, stream);
        self.outputs.clear();
        let next = expr!(b, (umin (iadd emitted 1) {b.shader.info.output_vertices.unwrap_or(0)}));
        set(b, count, next);
        set(b, cuts, zero);
        None
    }

    pub(super) fn end_primitive(&mut self, b: &mut Builder, stream: u32) -> Option<Value> {
        let cuts = self.strip?.cuts;
        let more = expr!(b, (ior {get(b, cuts)} {4u32 << stream}));
        set(b, cuts, more);
        None
    }

    pub(super) fn end_geometry(&mut self, b: &mut Builder) {
        let Some(Strip { count, .. }) = self.strip else { return };
        self.about(b, Subject::Abi("the number of vertices goes to the geometry ring"));
        let spare =
            expr!(b, (iadd {self.argument(b, Argument::FirstOutput)} {b.shader.info.output_vertices.unwrap_or(0)}));
        let emitted = get(b, count);
        self.store_flag(b, spare, RECORD_FLAGS + 4, emitted);
    }

    fn store_flag(&mut self, b: &mut Builder, record: Value, offset: u32, word: Value) {
        let operands = [self.ring(b, rings::OUTPUTS), expr!(b, (imul record RECORD_BYTES)), word];
        self.effect(b, Intrinsic::Store(access(offset, false)), &operands);
    }
}
