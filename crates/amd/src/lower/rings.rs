//! Vertices that go to memory rather than to the rasteriser: the rings round the tessellation and geometry stages,
//! and transform feedback.

use ir::*;
use link::ports::CapturedWord;
use middle::lower::words::{Words, word_count};

use super::inputs::Slot;
use super::memory::PlacedWord;
use super::offsets::sum_of_steps;
use super::{Context, NO_CHANNELS};
use crate::abi::{
    Argument, BUFFER_DESCRIPTOR_BYTES, RECORD_BYTES, RECORD_FLAGS, RECORD_VERTEX_COUNT, record_offset, rings,
};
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
        let count = b.shader.variables.push(Variable::new("emitted", TypeId::UINT, Mode::Temp));
        let cuts = b.shader.variables.push(Variable::new("cuts", TypeId::UINT, Mode::Temp));
        b.prepend(|b| {
            let zero = b.word(0);
            set(b, count, zero);
            set(b, cuts, zero);
        });
        Self { count, cuts }
    }

    /// Whether an instruction with these operands accesses one of the locals.
    pub fn owns(self, shader: &Shader, args: &[Value]) -> bool {
        let root = args.first().and_then(|&arg| shader.root_variable(arg));
        root == Some(self.count) || root == Some(self.cuts)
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

/// A place in a buffer.
#[derive(Clone, Copy)]
struct BufferPlace {
    descriptor: Value,
    /// The computed and the constant part of the offset.
    base: Value,
    offset: u32,
}

/// Gives a word of the vertex that is captured, if the shader writes it.
type OutputWord<'f> = &'f dyn Fn(&mut Context, &mut Builder, Channel) -> Option<Value>;

/// A constant index of a vertex below this goes into the constant offset.
const MAX_FOLDED_VERTEX: u64 = 64;

fn accesses_output(b: &Builder, access: Value) -> bool {
    b.shader.pointee(b.function().args(access)[0]).mode == Mode::Out
}

impl Context<'_> {
    pub(super) fn ring(&mut self, b: &mut Builder, place: u32) -> Value {
        self.buffer_descriptor(b, Argument::Rings, place)
    }

    fn offset_in_record(&mut self, b: &mut Builder, at: Value, varying: Varying) -> u32 {
        let Some(offset) = record_offset(varying) else {
            self.unsupported(b, at, "so high a location between these stages");
            return 0;
        };
        offset
    }

    /// Where the load or store `at` begins.
    fn place_in_ring(&mut self, b: &mut Builder, at: Value, slot: &Slot) -> BufferPlace {
        let (ring, first) = if accesses_output(b, at) {
            (rings::OUTPUTS, Argument::FirstOutput)
        } else {
            (rings::INPUTS, Argument::FirstInput)
        };
        let Channel(varying, channel) = slot.at(slot.place.offset);
        let mut offset = self.offset_in_record(b, at, varying) + 4 * u32::from(channel);
        let first = self.argument(b, first);
        let record = match slot.vertex {
            Some(vertex) if let Some(index @ ..MAX_FOLDED_VERTEX) = b.function().scalar_constant(vertex) => {
                offset += index as u32 * RECORD_BYTES;
                first
            }
            Some(vertex) => b.iadd(first, vertex),
            // The patch's own record is the one before its first vertex.
            None => expr!(b, (iadd first {-1})),
        };
        let words = sum_of_steps(b, &slot.place.steps).unwrap_or_else(|| b.word(0));
        let descriptor = self.ring(b, ring);
        let base = expr!(b, (iadd (imul record RECORD_BYTES) (imul words 4)));
        BufferPlace { descriptor, base, offset }
    }

    pub(super) fn load_from_ring(&mut self, b: &mut Builder, load: Value, slot: &Slot) -> Words {
        let BufferPlace { descriptor, base, offset } = self.place_in_ring(b, load, slot);
        // Other invocations of a control shader write its outputs, whereas inputs never change.
        let is_output = accesses_output(b, load);
        let op = if is_output { Op::target_load } else { Op::target_value };
        let mut words = Words::new();
        for word in 0..word_count(b.shape(load)) {
            let access = Access { coherent: is_output, ..Access::words(Space::Buffer, offset + 4 * word) };
            words.push(self.emit(b, op, Intrinsic::Load(access), Shape::WORD, &[descriptor, base]));
        }
        words
    }

    pub(super) fn store_to_ring(&mut self, b: &mut Builder, store: Value, slot: &Slot, words: &[Option<Value>]) {
        let place = self.place_in_ring(b, store, slot);
        self.store_consecutive(b, place, words);
    }

    /// Stores those words that are there.
    fn store_consecutive(&mut self, b: &mut Builder, place: BufferPlace, words: &[Option<Value>]) {
        let placed = PlacedWord::consecutive(place.offset, words);
        self.store_words(b, Access::words(Space::Buffer, 0), place.descriptor, place.base, &placed);
    }

    /// Stores the outputs for the next stage. An error is reported `at` an instruction.
    pub(super) fn store_record(&mut self, b: &mut Builder, at: Value, record: Value) {
        let descriptor = self.ring(b, rings::OUTPUTS);
        let base = expr!(b, (imul record RECORD_BYTES));
        for (varying, words) in self.outputs.clone() {
            let offset = self.offset_in_record(b, at, varying);
            self.about(b, Subject::Output(varying));
            self.store_consecutive(b, BufferPlace { descriptor, base, offset }, &words);
        }
    }

    pub(super) fn capture_descriptor(&mut self, b: &mut Builder, buffer: usize) -> Value {
        self.ring(b, rings::CAPTURES + buffer as u32 * BUFFER_DESCRIPTOR_BYTES)
    }

    /// Stores the outputs that a stream captures, as the buffers' vertex of this number.
    pub(super) fn capture(&mut self, b: &mut Builder, vertex: Value, stream: u32, output: OutputWord) {
        let capture = &self.destination.capture;
        for in_buffer in capture.words.chunk_by(|a, b| a.buffer == b.buffer) {
            let buffer = in_buffer[0].buffer;
            if capture.streams[buffer] != stream {
                continue;
            }
            self.about(b, Subject::Abi("transform feedback: a vertex goes to its buffer"));
            let descriptor = self.capture_descriptor(b, buffer);
            let base = expr!(b, (imul vertex {capture.strides[buffer]}));
            for of_varying in in_buffer.chunk_by(|a, b| a.channel.0 == b.channel.0) {
                self.capture_varying(b, descriptor, base, of_varying, output);
            }
        }
    }

    fn capture_varying(
        &mut self,
        b: &mut Builder,
        descriptor: Value,
        base: Value,
        captured: &[CapturedWord],
        output: OutputWord,
    ) {
        let Channel(varying, _) = captured[0].channel;
        self.about(b, Subject::Output(varying));
        let mut values = NO_CHANNELS;
        for &CapturedWord { channel: channel @ Channel(_, index), .. } in captured {
            values[usize::from(index)] = output(self, b, channel);
        }
        let placed = |captured: &CapturedWord| {
            let Channel(_, channel) = captured.channel;
            Some(PlacedWord { offset: captured.offset, word: values[usize::from(channel)]? })
        };
        let whole: Vec<_> = captured.iter().filter(|captured| captured.bytes() == 4).filter_map(placed).collect();
        self.store_words(b, Access::words(Space::Buffer, 0), descriptor, base, &whole);

        for narrow in captured.iter().filter(|captured| captured.bytes() < 4) {
            let Some(PlacedWord { offset, mut word }) = placed(narrow) else { continue };
            if narrow.scalar == Scalar::F16 {
                word = expr!(b, (u2u (f2f word 16) 32));
            }
            let access = Access { bytes: narrow.bytes() as u8, ..Access::words(Space::Buffer, offset) };
            self.effect(b, Intrinsic::Store(access), &[descriptor, base, word]);
        }
    }

    /// Vertices beyond the declared number all land in the spare record.
    pub(super) fn emit_vertex(&mut self, b: &mut Builder, at: Value, stream: u32) {
        let Some(Strip { count, cuts }) = self.strip else { return };
        self.about(b, Subject::Abi("a vertex goes to the geometry ring"));
        let emitted = get(b, count);
        let zero = b.word(0);
        let record = expr!(b, (iadd {self.argument(b, Argument::FirstOutput)} emitted));
        let flags = expr!(b, (ior {get(b, cuts)} stream));
        self.store_in_record(b, record, RECORD_FLAGS, flags);
        self.store_record(b, at, record);
        // Putting the vertices in the order of their primitives is left to whoever launches the code.
        let captured = expr!(b, (iadd record {self.argument(b, Argument::FirstCaptured)}));
        self.capture(b, captured, stream, &|this, _, channel| this.output_word(channel));
        self.outputs.clear();

        let max_vertices = b.shader.info.output_vertices.unwrap_or(0);
        let next = expr!(b, (umin (iadd emitted 1) max_vertices));
        set(b, count, next);
        set(b, cuts, zero);
    }

    pub(super) fn end_primitive(&mut self, b: &mut Builder, stream: u32) {
        let Some(Strip { cuts, .. }) = self.strip else { return };
        let flag = 1u32 << (2 + stream);
        let with_flag = expr!(b, (ior {get(b, cuts)} flag));
        set(b, cuts, with_flag);
    }

    pub(super) fn end_geometry(&mut self, b: &mut Builder) {
        let Some(Strip { count, .. }) = self.strip else { return };
        self.about(b, Subject::Abi("the number of vertices goes to the geometry ring"));
        let max_vertices = b.shader.info.output_vertices.unwrap_or(0);
        let spare = expr!(b, (iadd {self.argument(b, Argument::FirstOutput)} max_vertices));
        let emitted = get(b, count);
        self.store_in_record(b, spare, RECORD_VERTEX_COUNT, emitted);
    }

    fn store_in_record(&mut self, b: &mut Builder, record: Value, offset: u32, word: Value) {
        let descriptor = self.ring(b, rings::OUTPUTS);
        let base = expr!(b, (imul record RECORD_BYTES));
        self.effect(b, Intrinsic::Store(Access::words(Space::Buffer, offset)), &[descriptor, base, word]);
    }
}
