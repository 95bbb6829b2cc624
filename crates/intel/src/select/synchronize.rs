//! Barriers, fences, the clock, and the end of a thread that has no output.

use intel_isa::message::{Fence, FenceScope, Flush, Memory, Message, Urb, UrbOperation};
use intel_isa::{Opcode, Type};
use ir::{Barrier, OriginId, Scope, Stage, Storage, Value};
use smallvec::SmallVec;

use super::Selector;
use super::emit::Word;
use super::message::{Request, Run};
use crate::mir::{Effect, Inst, Op, Operand};

/// The byte of `r0` that has the number of threads, and the first of the two in a barrier's message that repeat it.
const THREAD_COUNT_BYTE: u16 = 11;
const BARRIER_COUNTS_BYTE: u16 = 10;

impl Selector<'_> {
    /// The lanes of one thread run in step and its messages stay in order, so only other threads need anything.
    pub(super) fn barrier(&mut self, barrier: Barrier) {
        let info = &self.shader.info;
        let invocations = match self.shader.stage {
            stage if stage.has_workgroups() => info.local_size().iter().product(),
            Stage::TessControl => info.output_vertices.unwrap_or(1),
            _ => 1,
        };
        let has_other_threads = invocations > self.code.lanes.into();
        let scope_of_thread = if has_other_threads { Scope::Subgroup } else { Scope::Workgroup };
        if barrier.memory > Some(scope_of_thread) {
            self.fences(barrier, has_other_threads);
        }
        if barrier.execution > Some(scope_of_thread) && has_other_threads {
            self.await_threads();
        }
    }

    fn fences(&mut self, barrier: Barrier, has_other_threads: bool) {
        let orders = |storage: Storage| barrier.storage.intersects(storage);
        let is_beyond_group = barrier.memory > Some(Scope::Workgroup);
        let wanted = [
            (Memory::Shared, orders(Storage::SHARED) && has_other_threads && self.interface.shared_bytes > 0),
            (Memory::Global, orders(Storage::BUFFER | Storage::ATOMIC_COUNTER) && self.analysis.uses_buffers),
            (Memory::Typed, orders(Storage::IMAGE) && self.analysis.uses_images),
        ];
        // A workgroup's threads share their L1 cache. Others see only what has left it.
        let fence = |memory: Memory| match memory {
            Memory::Global | Memory::Typed if is_beyond_group => {
                Fence { memory, scope: FenceScope::Tile, flush: Flush::Evict }
            }
            _ => Fence { memory, scope: FenceScope::Group, flush: Flush::None },
        };
        let fences =
            wanted.into_iter().filter(|&(_, is_wanted)| is_wanted).map(|(memory, _)| Message::Fence(fence(memory)));
        self.await_fences(fences, false);
    }

    /// A critical section begins with fences that wait for the earlier threads of the same pixels to end.
    pub(super) fn interlock(&mut self, op: ir::Op) {
        let fence = |memory: Memory| Message::Fence(Fence { memory, scope: FenceScope::Tile, flush: Flush::Evict });
        self.await_fences([Memory::Global, Memory::Typed].map(fence), op == ir::Op::begin_invocation_interlock);
    }

    fn await_fences(&mut self, fences: impl IntoIterator<Item = Message>, is_in_pixel_order: bool) {
        let mut responses = SmallVec::<[Operand; 3]>::new();
        for fence in fences {
            if responses.is_empty() {
                self.unmasked(Opcode::SyncAllWr, 1, Operand::NULL, &[]);
            }
            let response = Run::shared(self.code.block(8), 1);
            let header = Run::shared(self.code.header_dword(0), 1);
            self.send(Request { response, is_in_pixel_order, ..Request::new(1, header, Effect::Writes) }, |_| fence);
            responses.push(response.start);
        }
        for response in responses {
            self.push(Op::Await, Operand::NULL, &[response]);
        }
    }

    pub(super) fn clock(&mut self, value: Value) {
        let time = self.code.block(2);
        let read = self.push(Op::ReadClock, time, &[]);
        *read = Inst { lanes: 2, no_mask: true, ..*read };
        self.define_words(value, [0, 1].map(|dword| Word::at(time.element(dword))));
    }

    fn await_threads(&mut self) {
        if matches!(self.shader.stage, Stage::TessControl | Stage::Mesh) {
            // The URB has no cache, so it is enough that the writes have arrived.
            self.unmasked(Opcode::SyncAllWr, 1, Operand::NULL, &[]);
        }
        let payload = self.barrier_payload.unwrap_or_else(|| self.in_prologue(Self::make_barrier_payload));
        self.barrier_payload = Some(payload);
        self.send(Request::new(1, Run::shared(payload, 1), Effect::Writes), |_| Message::Barrier);
        self.unmasked(Opcode::SyncBar, 1, Operand::NULL, &[]);
    }

    fn make_barrier_payload(&mut self) -> Operand {
        let payload = self.code.block(8);
        let thread_count = self.code.header_dword(0).part(Type::UB, THREAD_COUNT_BYTE);
        let counts = Operand { ty: Type::UB, ..payload.displaced(BARRIER_COUNTS_BYTE) };
        self.unmasked(Opcode::Mov, 8, payload, &[Operand::dword(0)]);
        self.unmasked(Opcode::Mov, 2, counts, &[thread_count]).merges = true;
        payload
    }

    pub(super) fn end_thread(&mut self) {
        self.origin = OriginId::default();
        self.resume_halted();
        if self.shader.stage != Stage::Compute {
            // The next unit reads the entry as soon as the last thread has ended.
            let fence = Urb { operation: UrbOperation::Fence, offset: 0, has_channel_offsets: false, has_masks: false };
            self.await_fences([Message::Urb(fence)], false);
        }
        let payload = self.code.block(8);
        let header = self.code.header_dword(0).with_region(payload.region);
        self.unmasked(Opcode::Mov, 8, payload, &[header]);
        let request = Request { ends_thread: true, ..Request::new(1, Run::shared(payload, 1), Effect::Writes) };
        self.send(request, |_| Message::EndOfThread);
    }
}
