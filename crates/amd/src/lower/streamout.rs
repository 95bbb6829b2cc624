//! Transform feedback from a vertex or evaluation shader. The chip has no fixed function for it.
//!
//! The buffers take whole primitives, in the order of the draw. But a group has each vertex once, however many
//! primitives share it, and groups finish in any order. So the vertices leave their words in LDS, the group takes its
//! place from a counter that groups pass in order, and each lane that has a primitive copies that one's vertices out.

use ir::*;

use super::Context;
use super::memory::MAX_LDS_BYTES;
use crate::abi::Argument;
use crate::finish::EventKind;
use crate::generation::OrderedAdd;
use crate::intrinsic::{Access, Intrinsic, Space};
use crate::isa::Atomic;
use crate::subject::Subject;

/// LDS begins with the number of primitives in the groups before this one. A record for each vertex follows.
const EARLIER_PRIMITIVES: u32 = 0;
const RECORDS: u32 = 16;
/// So that four words move at a time.
const RECORD_ALIGNMENT: u32 = 16;
/// The vertices of a group: two waves of 64, or one where their records would take more than half of LDS.
const LARGE_GROUP: u32 = 128;
const SMALL_GROUP: u32 = 64;

/// What a vertex leaves in LDS: the captured words that the shader writes.
struct Record {
    channels: Vec<Channel>,
}

impl Record {
    fn bytes(&self) -> u32 {
        (4 * self.channels.len().max(1) as u32).next_multiple_of(RECORD_ALIGNMENT)
    }

    fn lds_bytes(&self, vertices: u32) -> u32 {
        RECORDS + vertices * self.bytes()
    }

    fn offset(&self, channel: Channel) -> Option<u32> {
        let index = self.channels.iter().position(|&known| known == channel)?;
        Some(RECORDS + 4 * index as u32)
    }
}

impl Context<'_> {
    pub(super) fn streams_out(&self, stage: Stage) -> bool {
        matches!(stage, Stage::Vertex | Stage::TessEval) && !self.destination.capture.words.is_empty()
    }

    /// Every lane goes on to the end of this, since one without a vertex may have a primitive.
    pub(super) fn wrap_in_streamout(&mut self, b: &mut Builder) {
        let body = b.take_instructions();
        self.about(b, Subject::Abi("transform feedback: the group takes its place"));
        let index = self.index_in_group(b);
        self.reserve_primitives(b, index);

        self.about(b, Subject::Abi("the lanes that have a vertex"));
        let zero = b.word(0);
        let has_vertex = expr!(b, (ult {self.lane(b, zero)} {self.vertices_in_wave(b)}));
        let mut locals = Vec::new();
        for _ in self.outputs.values().flatten().flatten() {
            locals.push(b.local_like(Shape::WORD));
        }
        b.begin_if(has_vertex);
        for statement in body {
            b.append(statement);
        }
        let record = self.store_record_in_lds(b, index);
        let mut outputs = std::mem::take(&mut self.outputs);
        for (&word, &local) in outputs.values().flatten().flatten().zip(&locals) {
            b.store(local, word);
        }
        b.end_if();

        self.stream_out(b, index, &record);
        for (word, &local) in outputs.values_mut().flatten().flatten().zip(&locals) {
            *word = b.load(local);
        }
        self.outputs = outputs;
    }

    /// The group's first lane counts its primitives in, and tells the others how many came before.
    fn reserve_primitives(&mut self, b: &mut Builder, index: Value) {
        let is_first = expr!(b, (ieq index 0));
        b.begin_if(is_first);
        let turn = self.argument_bits(b, Argument::GroupCounts, 0, 12);
        let count = self.argument_bits(b, Argument::GroupCounts, 22, 9);
        let earlier = match self.generation.stage_io.ordered_add {
            OrderedAdd::Gds { control } => self.add_in_gds(b, control, turn, count),
            OrderedAdd::Memory => self.add_in_memory(b, turn, count),
        };
        let zero = b.word(0);
        self.store_shared(b, zero, EARLIER_PRIMITIVES, &[Some(earlier)]);
        b.end_if();
    }

    fn add_in_gds(&mut self, b: &mut Builder, control: u16, turn: Value, count: Value) -> Value {
        let earlier = self.emit(b, Op::target_atomic, Intrinsic::OrderedCount { control }, Shape::WORD, &[turn, count]);
        // GDS and LDS share a wait counter, and finish out of order, so no access to LDS may follow until this ends.
        self.wait_for(b, &[EventKind::Lds]);
        earlier
    }

    /// The atomic does not wait for the group's turn, but says whose it was.
    fn add_in_memory(&mut self, b: &mut Builder, turn: Value, count: Value) -> Value {
        let counter = self.pointer(b, Argument::CaptureCounter);
        let zero = b.word(0);
        let earlier = b.local_like(Shape::WORD);
        self.begin_loop(b, "transform feedback: the group waits for its turn", 1);
        let add = Intrinsic::Atomic(Access::words(Space::Global, 0), Atomic::OrderedAdd);
        let old = self.emit(b, Op::target_atomic, add, Shape::scalar(64), &[counter, zero, turn, count]);
        let sum = expr!(b, (unpack_64_2x32_split_y old));
        b.store(earlier, sum);
        let was_in_turn = expr!(b, (ieq (unpack_64_2x32_split_x old) turn));
        b.break_if(was_in_turn);
        b.end_loop();
        b.load(earlier)
    }

    /// Stores the captured outputs of the group's vertex at `index`, and sizes the group by them.
    fn store_record_in_lds(&mut self, b: &mut Builder, index: Value) -> Record {
        let output = |channel: Channel| self.output_word(channel);
        let captured = self.destination.capture.words.iter().map(|word| word.channel);
        let record = Record { channels: captured.filter(|&channel| output(channel).is_some()).collect() };
        let words: Vec<_> = record.channels.iter().copied().map(output).collect();

        let interface = &mut self.lowered.interface;
        let is_small = record.lds_bytes(LARGE_GROUP) > MAX_LDS_BYTES / 2;
        interface.group_vertices = if is_small { SMALL_GROUP } else { LARGE_GROUP };
        interface.lds_bytes = record.lds_bytes(interface.group_vertices);
        if interface.lds_bytes > MAX_LDS_BYTES {
            self.unsupported(b, index, "so many captured outputs");
        }

        self.about(b, Subject::Abi("transform feedback: the vertex goes to LDS"));
        let address = expr!(b, (imul index {record.bytes()}));
        self.store_shared(b, address, RECORDS, &words);
        record
    }

    /// Writes the group's primitive at `index`, if there is one and all of it fits.
    fn stream_out(&mut self, b: &mut Builder, index: Value, record: &Record) {
        self.about(b, Subject::Abi("transform feedback: each lane takes a primitive"));
        self.wait_for(b, &[EventKind::Lds]);
        self.wait_for_other_waves(b);

        let zero = b.word(0);
        let place = expr!(b, (iadd {self.load_shared(b, zero, EARLIER_PRIMITIVES)} index));
        let count = self.argument_bits(b, Argument::GroupCounts, 22, 9);
        let room = self.argument(b, Argument::CaptureRoom);
        let is_written = expr!(b, (iand (ult index count) (ult place room)));
        b.begin_if(is_written);
        let corners = self.argument(b, Argument::PrimitiveVertices);
        let first_vertex = b.imul(place, corners);
        let next_corner = b.local_like(Shape::WORD);
        b.store(next_corner, zero);
        // Loaded here, the descriptors serve every turn of the loop.
        for in_buffer in self.destination.capture.words.chunk_by(|a, b| a.buffer == b.buffer) {
            self.capture_descriptor(b, in_buffer[0].buffer);
        }

        self.begin_loop(b, "transform feedback: each vertex of the primitive", 3);
        let corner = b.load(next_corner);
        let primitive = self.argument(b, Argument::Primitive);
        let in_group = expr!(b, (ubfe primitive (imul corner {self.generation.stage_io.index_stride}) 8));
        let address = expr!(b, (imul in_group {record.bytes()}));
        let in_buffers = b.iadd(first_vertex, corner);
        self.capture(b, in_buffers, 0, &|this, b, channel| Some(this.load_shared(b, address, record.offset(channel)?)));
        self.about(b, Subject::Abi("transform feedback: on to the primitive's next vertex"));
        let later = expr!(b, (iadd corner 1));
        b.store(next_corner, later);
        let was_last = b.uge(later, corners);
        b.break_if(was_last);
        b.end_loop();
        b.end_if();
    }

    /// For a loop whose trips the estimate of cost could not tell from its code.
    fn begin_loop(&mut self, b: &mut Builder, purpose: &'static str, trips: u32) {
        self.about(b, Subject::Abi(purpose));
        self.lowered.expected_trips.push((b.origin, trips));
        b.begin_loop();
    }
}
