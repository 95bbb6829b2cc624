//! Transform feedback from a vertex or evaluation shader. The chip has no fixed function for it.
//!
//! The buffers take whole primitives, in the order of the draw. But a group has each vertex once, however many
//! primitives share it, and groups finish in any order. So the vertices leave their words in LDS, the group takes its
//! place from a counter that groups pass in order, and each lane that has a primitive copies that one's vertices out.

use ir::*;

use super::{Context, break_if};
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
/// A group has this many vertices, or as many as fit its share of LDS.
const MAX_VERTICES: u32 = 128;
const MAX_RECORDS_BYTES: u32 = 32 << 10;

/// What a vertex leaves in LDS: the captured words that the shader writes.
pub(super) struct Record {
    channels: Vec<Channel>,
}

impl Record {
    fn bytes(&self) -> u32 {
        (4 * self.channels.len().max(1) as u32).next_multiple_of(RECORD_ALIGNMENT)
    }
}

impl Context<'_> {
    pub(super) fn streams_out(&self, stage: Stage) -> bool {
        matches!(stage, Stage::Vertex | Stage::TessEval) && !self.destination.capture.words.is_empty()
    }

    /// The group's first lane counts its primitives in, and tells the others how many came before.
    pub(super) fn reserve_primitives(&mut self, b: &mut Builder, index: Value) {
        self.about(b, Subject::Abi("transform feedback: the group takes its place"));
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
        // Its counter is that of LDS, with which it does not keep order.
        self.wait_for(b, &[EventKind::Lds]);
        earlier
    }

    /// The atomic does not wait for the group's turn, but says whose it was.
    fn add_in_memory(&mut self, b: &mut Builder, turn: Value, count: Value) -> Value {
        let counter = self.pointer(b, Argument::CaptureCounter);
        let zero = b.word(0);
        let earlier = b.local_like(Shape::WORD);
        b.begin_loop();
        let add = Intrinsic::Atomic(Access::words(Space::Global, 0), Atomic::OrderedAdd);
        let old = self.emit(b, Op::target_atomic, add, Shape::scalar(64), &[counter, zero, turn, count]);
        let sum = expr!(b, (unpack_64_2x32_split_y old));
        b.store(earlier, sum);
        let was_in_turn = expr!(b, (ieq (unpack_64_2x32_split_x old) turn));
        break_if(b, was_in_turn);
        b.end_loop();
        b.load(earlier)
    }

    /// Stores the captured outputs of the group's vertex at `index`, and sizes the group by them.
    pub(super) fn store_for_streamout(&mut self, b: &mut Builder, index: Value) -> Record {
        let output = |Channel(varying, channel): Channel| self.outputs.get(&varying)?[usize::from(channel)];
        let captured = self.destination.capture.words.iter().map(|word| word.channel);
        let record = Record { channels: captured.filter(|&channel| output(channel).is_some()).collect() };
        let words: Vec<_> = record.channels.iter().copied().map(output).collect();

        let interface = &mut self.lowered.interface;
        interface.group_vertices = MAX_VERTICES.min(MAX_RECORDS_BYTES / record.bytes());
        interface.lds_bytes = RECORDS + interface.group_vertices * record.bytes();

        self.about(b, Subject::Abi("transform feedback: the vertex goes to LDS"));
        let address = expr!(b, (imul index {record.bytes()}));
        self.store_shared(b, address, RECORDS, &words);
        record
    }

    /// Writes the group's primitive at `index`, if there is one and all of it fits.
    pub(super) fn stream_out(&mut self, b: &mut Builder, index: Value, record: &Record) {
        self.about(b, Subject::Abi("transform feedback: each lane takes a primitive"));
        let scope = Some(Scope::Workgroup);
        let waves = self.lowered.interface.group_vertices.div_ceil(self.wave.lanes() as u32);
        self.barrier(b, Barrier { execution: scope, memory: scope, storage: Storage::SHARED }, waves);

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

        b.begin_loop();
        let corner = b.load(next_corner);
        self.load_corner(b, corner, record);
        let vertex = b.iadd(first_vertex, corner);
        self.capture(b, vertex, 0);
        self.about(b, Subject::Abi("transform feedback: on to the primitive's next vertex"));
        let later = expr!(b, (iadd corner 1));
        b.store(next_corner, later);
        let was_last = b.uge(later, corners);
        break_if(b, was_last);
        b.end_loop();
        b.end_if();
    }

    /// Puts the record of one of the primitive's vertices in [`Self::outputs`].
    fn load_corner(&mut self, b: &mut Builder, corner: Value, record: &Record) {
        let primitive = self.argument(b, Argument::Primitive);
        let vertex = expr!(b, (ubfe primitive (imul corner {self.generation.stage_io.index_stride}) 8));
        let address = expr!(b, (imul vertex {record.bytes()}));
        self.outputs.clear();
        for (&Channel(varying, channel), offset) in record.channels.iter().zip((RECORDS..).step_by(4)) {
            let word = self.load_shared(b, address, offset);
            self.outputs.entry(varying).or_default()[usize::from(channel)] = Some(word);
        }
    }
}
