//! A barrier becomes waits for this wave's accesses, then `s_barrier`, then invalidations of the caches that may hold
//! stale data. Lanes of one wave run in step, so each part is needed only if other waves are involved.

use ir::*;

use super::Context;
use crate::finish::EventKind;
use crate::isa::{Modifiers, Opcode};

impl Context<'_> {
    /// The barrier `at` an instruction of the shader as it came.
    pub(super) fn barrier_of_shader(&mut self, b: &mut Builder, at: Value, barrier: Barrier) {
        let waves = self.waves_in_workgroup(b.shader);
        // Waves that are launched only to export would have to come to each barrier too.
        if waves > 1 && waves < self.launched_waves(b.shader) && barrier.execution > Some(Scope::Subgroup) {
            let what = "a barrier between waves in a mesh shader with more vertices or primitives than lanes";
            self.unsupported(b, at, what);
        }
        self.barrier(b, barrier, waves);
    }

    /// `waves` is how many the workgroup has, if the stage has one.
    pub(super) fn barrier(&mut self, b: &mut Builder, mut barrier: Barrier, waves: u32) {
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
        let is_one_wave = b.shader.stage.has_workgroups() && waves == 1;
        let scope_of_wave = if is_one_wave { Scope::Workgroup } else { Scope::Subgroup };
        let orders_memory = barrier.memory > Some(scope_of_wave);
        let orders_buffers = orders_memory && barrier.storage.intersects(!(Storage::SHARED | Storage::OUTPUT));
        let orders_shared = orders_memory && !is_one_wave && barrier.storage.contains(Storage::SHARED);

        if orders_buffers {
            self.wait_for(b, &[EventKind::VectorLoad, EventKind::VectorStore, EventKind::Lds]);
        } else if orders_shared {
            self.wait_for(b, &[EventKind::Lds]);
        }
        if barrier.execution > Some(scope_of_wave) {
            self.wait_for_other_waves(b);
        }
        if orders_buffers {
            self.invalidate_caches(b, barrier.memory);
        }
    }

    pub(super) fn wait_for_other_waves(&mut self, b: &mut Builder) {
        if self.isa.has(Opcode::s_barrier) {
            self.control(b, Opcode::s_barrier, 0);
        } else {
            self.control(b, Opcode::s_barrier_signal, Modifiers::SIGNAL_WORKGROUP);
            self.control(b, Opcode::s_barrier_wait, Modifiers::AWAIT_WORKGROUP);
        }
    }

    fn invalidate_caches(&mut self, b: &mut Builder, scope: Option<Scope>) {
        if self.isa.has(Opcode::global_inv) {
            return self.control(b, Opcode::global_inv, 0);
        }
        // The waves of a workgroup share their L1 cache.
        if scope > Some(Scope::Workgroup) {
            self.control(b, Opcode::buffer_gl1_inv, 0);
        }
        self.control(b, Opcode::buffer_gl0_inv, 0);
    }

    /// Goes on once the vector stores of every wave in the workgroup have finished.
    pub(super) fn wait_for_workgroups_stores(&mut self, b: &mut Builder) {
        self.wait_for_stores(b);
        if self.launched_waves(b.shader) > 1 {
            self.wait_for_other_waves(b);
        }
    }
}
