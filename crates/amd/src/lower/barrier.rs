//! A barrier becomes waits for this wave's accesses, then `s_barrier`, then invalidations of the caches that may hold
//! stale data. Lanes of one wave run in step, so each part is needed only if other waves are involved.

use ir::*;

use super::Context;
use crate::isa::{Opcode, Waitcnt};

impl Context<'_> {
    pub(super) fn barrier(&mut self, b: &mut Builder, mut barrier: Barrier) {
        // A patch is within one wave, whose accesses to the ring need only be in order.
        if b.shader.stage == Stage::TessControl && barrier.execution.is_some() {
            self.wait_for_stores(b);
            return;
        }
        // A mesh is gathered in LDS, and a payload is in a ring.
        match b.shader.stage {
            Stage::Mesh if barrier.storage.contains(Storage::OUTPUT) => barrier.storage |= Storage::SHARED,
            Stage::Task if barrier.storage.contains(Storage::SHARED) && b.shader.task_payload().is_some() => {
                barrier.storage |= Storage::BUFFER;
            }
            _ => {}
        }
        let is_one_wave = b.shader.stage.has_workgroups() && self.waves_in_workgroup(b.shader) == 1;
        let scope_of_wave = if is_one_wave { Scope::Workgroup } else { Scope::Subgroup };
        let orders_memory = barrier.memory > Some(scope_of_wave);
        let orders_buffers = orders_memory && barrier.storage.intersects(!(Storage::SHARED | Storage::OUTPUT));
        let orders_shared = orders_memory && !is_one_wave && barrier.storage.contains(Storage::SHARED);

        if orders_buffers {
            self.control(b, Opcode::s_waitcnt, Waitcnt { vm: 0, lgkm: 0, ..Waitcnt::NONE }.pack());
            self.wait_for_stores(b);
        } else if orders_shared {
            self.control(b, Opcode::s_waitcnt, Waitcnt { lgkm: 0, ..Waitcnt::NONE }.pack());
        }
        if barrier.execution > Some(scope_of_wave) {
            self.control(b, Opcode::s_barrier, 0);
        }
        if orders_buffers {
            // The waves of a workgroup share their L1 cache.
            if barrier.memory > Some(Scope::Workgroup) {
                self.control(b, Opcode::buffer_gl1_inv, 0);
            }
            self.control(b, Opcode::buffer_gl0_inv, 0);
        }
    }

    pub(super) fn wait_for_vector_memory(&mut self, b: &mut Builder) {
        self.control(b, Opcode::s_waitcnt, Waitcnt { vm: 0, ..Waitcnt::NONE }.pack());
        self.wait_for_stores(b);
    }

    /// Goes on once the vector stores of every wave in the workgroup have finished.
    pub(super) fn wait_for_workgroups_stores(&mut self, b: &mut Builder) {
        self.wait_for_stores(b);
        if self.waves_in_workgroup(b.shader) > 1 {
            self.control(b, Opcode::s_barrier, 0);
        }
    }
}
