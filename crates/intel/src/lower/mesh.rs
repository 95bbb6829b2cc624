//! Task and mesh shaders run as compute shaders do, and each workgroup has an entry in the URB.
//!
//! The URB has no atomics and no narrow writes, so a task shader keeps its payload in shared memory until it launches.

use ir::*;
use machine::lower::memory::Piece;
use machine::lower::mesh::{self, Records};
use machine::subject::Subject;
use source::Diagnostic;

use super::Context;
use super::urb::{UrbPlace, computed_place};
use crate::abi::{Field, MeshLayout, task_entry};
use crate::intrinsic::{Access, Intrinsic, Space};
use crate::refusal;

/// The dwords of the header that have the handles.
const OWN_ENTRY: u32 = 6;
const TASK_ENTRY: u32 = 7;
const SLOT_BYTES: u32 = 16;
const MAX_ENTRY_BYTES: u32 = 1 << 16;

pub(super) fn layout(shader: &Shader) -> Result<MeshLayout, Diagnostic> {
    let layout = MeshLayout { primitives: Records::of(shader, true), vertices: Records::of(shader, false) };
    let bytes = |records: &Records| u64::from(records.capacity) * u64::from(records.slots() * SLOT_BYTES);
    if bytes(&layout.primitives) + bytes(&layout.vertices) > MAX_ENTRY_BYTES.into() {
        return Err(refusal(None, "a mesh of more than 64 KiB"));
    }
    Ok(layout)
}

impl Context<'_> {
    fn entry(&mut self, b: &mut Builder, header_dword: u32) -> UrbPlace {
        let handle = expr!(b, (iand {self.shared(b, Field::Header, header_dword)} 0xffff));
        UrbPlace { handle, base: b.word(0), slot: 0 }
    }

    /// Where one vertex or primitive begins.
    pub(super) fn mesh_record(&mut self, b: &mut Builder, is_per_primitive: bool, index: Value) -> UrbPlace {
        let (records, slot) = self.lowered.interface.mesh.records(is_per_primitive);
        let base = expr!(b, (imul index {records.slots()}));
        UrbPlace { base, slot, ..self.entry(b, OWN_ENTRY) }
    }

    pub(super) fn set_mesh_size(&mut self, b: &mut Builder, vertices: Value, primitives: Value) {
        self.about(b, Subject::Abi("the size of the mesh"));
        let entry = self.entry(b, OWN_ENTRY);
        self.write_urb(b, entry, None, &[primitives, vertices], false);
    }

    /// The first invocation gives the counts, and all share in copying the payload.
    pub(super) fn launch_meshes(&mut self, b: &mut Builder, counts: &[Value]) {
        self.about(b, Subject::Abi("the mesh workgroups are launched, with a copy of the payload"));
        let entry = self.entry(b, OWN_ENTRY);
        let invocation = self.lane_in_group(b);
        let is_first = expr!(b, (ieq invocation 0));
        b.begin_if(is_first);
        let total = expr!(b, (imul (imul {counts[0]} {counts[1]}) {counts[2]}));
        self.write_urb(b, entry.further(task_entry::COUNTS_SLOT), None, &[&[total], counts].concat(), false);
        b.end_if();

        let Some(payload) = b.shader.task_payload() else { return };
        let start = self.start_of(b, payload);
        mesh::share_out(b, invocation, mesh::payload_bytes(b.shader).div_ceil(SLOT_BYTES), &mut |b, slot| {
            let operands = [b.word(0), expr!(b, (imul slot SLOT_BYTES))];
            let words = [0, 4, 8, 12].map(|offset| {
                let load = Intrinsic::Load(Access { space: Space::Shared, offset: start + offset, bytes: 4 });
                b.flagged(Flags::COHERENT, |b| self.emit(b, Op::target_load, load, Shape::WORD, &operands))
            });
            self.write_urb(b, UrbPlace { base: slot, ..entry }.further(task_entry::PAYLOAD_SLOT), None, &words, false);
        });
    }

    /// A piece of a mesh shader's payload, which lies `computed` bytes further on.
    pub(super) fn read_payload(&mut self, b: &mut Builder, computed: Value, Piece { offset, bytes }: Piece) -> Value {
        let start = self.entry(b, TASK_ENTRY).further(task_entry::PAYLOAD_SLOT);
        let address = expr!(b, (iadd computed offset));
        let dwords = expr!(b, (ushr address 2));
        let (place, channel) = computed_place(b, start, dwords, 0);
        let four = self.read_slot(b, Op::target_value, place);
        let word = b.dynamic_channel(four, channel);
        if bytes == 4 { word } else { expr!(b, (ubfe word (ishl (iand address 3) 3) {8 * bytes})) }
    }
}
