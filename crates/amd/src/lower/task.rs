//! A task shader runs as a compute shader does. Each workgroup has an entry in two rings: one for its payload, and one
//! for the size of the grid that it launches.

use ir::*;

use super::Context;
use super::memory::PlacedWord;
use crate::abi::{Argument, LAUNCH_BYTES, PAYLOAD_BYTES, rings};
use crate::intrinsic::{Access, Space};
use crate::subject::Subject;

impl Context<'_> {
    /// The descriptor of the payload ring, and the step to this workgroup's entry. `access` is to the `payload`.
    pub(super) fn payload_entry(&mut self, b: &mut Builder, access: Value, payload: VarId) -> (Value, Step) {
        let ty = b.shader.variables[payload].ty;
        if b.shader.types.extent(ty, Mode::TaskPayload.loose_rules()).size > PAYLOAD_BYTES {
            self.unsupported(b, access, "a task payload of more than 16 KiB");
        }
        let ring = if b.shader.stage == Stage::Task { rings::OUTPUTS } else { rings::INPUTS };
        let index = self.argument(b, Argument::TaskEntry);
        (self.ring(b, ring), Step { index, stride: PAYLOAD_BYTES, length: 0 })
    }

    pub(super) fn launch_meshes(&mut self, b: &mut Builder, launch: Value) {
        self.about(b, Subject::Abi("the mesh workgroups are launched, once the payload is complete"));
        self.wait_for_workgroups_stores(b);
        self.begin_first_invocation(b);
        let ring = self.ring(b, rings::LAUNCHES);
        let entry = expr!(b, (imul {self.argument(b, Argument::TaskEntry)} LAUNCH_BYTES));
        let counts =
            [0, 1, 2].map(|axis| PlacedWord { offset: 4 * axis as u32, word: b.function().args(launch)[axis] });
        self.store_words(b, Access::words(Space::Buffer, 0), ring, entry, &counts);
        b.end_if();

        if self.last_statement != Some(launch) {
            let always = b.bool(true);
            b.emit(Op::terminate_if, Shape::NONE, Imm::None, &[always]);
        }
    }

    /// Opens an `if` that only the workgroup's first invocation enters.
    pub(super) fn begin_first_invocation(&mut self, b: &mut Builder) {
        let is_first = expr!(b, (ieq {self.lane_in_workgroup(b)} 0));
        b.begin_if(is_first);
    }
}
