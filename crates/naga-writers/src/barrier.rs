//! Barriers, and the fences that order memory without waiting for anyone.

use ir::*;
use naga::{AddressSpace, BinaryOperator, Expression, Statement, TypeInner};

use super::variables::Usage;
use super::{Expr, Language, Result, Writer};

const UNEVEN_BARRIER: &str = "barrier that some invocations of a workgroup might not reach";

impl Writer<'_> {
    pub(super) fn barrier(&mut self, value: Value, barrier: Barrier) -> Result<()> {
        if barrier.execution.max(barrier.memory).is_none_or(|scope| scope == Scope::Invocation) {
            return Ok(());
        }
        if self.shader.stage != Stage::Compute {
            return self.refuse("barriers outside compute shaders");
        }
        let mut storage = barrier.storage;
        if let Some(uniformity) = &self.uniformity {
            if barrier.execution >= Some(Scope::Workgroup) && !uniformity.is_reached_by_all(value) {
                return self.refuse(UNEVEN_BARRIER);
            }
            let is_omitted = !waits(barrier) && !uniformity.can_wait_at(value);
            storage |= uniformity.omitted_fences;
            if is_omitted {
                let reason = "WGSL has no memory fence but a barrier, which could hang here";
                self.warn(format!("{reason}: this one is left out, and the next barrier orders its memory"));
            }
            self.warn_if_between_workgroups(barrier);
            if is_omitted {
                return Ok(());
            }
        }
        let mut kinds = self.kinds(storage);
        match barrier.execution {
            Some(Scope::Subgroup) => {
                if !self.language.capabilities().contains(naga::valid::Capabilities::SUBGROUP_BARRIER) {
                    return self.refuse("subgroup barriers");
                }
                self.fence(barrier, kinds);
                kinds = naga::Barrier::SUB_GROUP;
            }
            _ if waits(barrier) => {
                // Metal's barrier orders memory for its own workgroup alone.
                if self.language == Language::Msl && barrier.memory > Some(Scope::Workgroup) {
                    self.fence(barrier, kinds);
                }
                kinds |= naga::Barrier::WORK_GROUP;
            }
            _ => {
                self.fence(barrier, kinds);
                return Ok(());
            }
        }
        self.statement(Statement::ControlBarrier(kinds));
        Ok(())
    }

    fn kinds(&self, storage: Storage) -> naga::Barrier {
        let has_images = self.usage.values().any(|usage| usage.contains(Usage::READ | Usage::WRITTEN));
        let mut kinds = naga::Barrier::empty();
        kinds.set(naga::Barrier::STORAGE, storage.intersects(Storage::BUFFER | Storage::ATOMIC_COUNTER));
        kinds.set(naga::Barrier::WORK_GROUP, storage.contains(Storage::SHARED));
        kinds.set(naga::Barrier::TEXTURE, storage.contains(Storage::IMAGE) && has_images);
        kinds
    }

    /// In WGSL this is a barrier too, so all invocations must reach it.
    fn fence(&mut self, barrier: Barrier, kinds: naga::Barrier) {
        if kinds.is_empty() {
            return;
        }
        let statement = match self.language {
            Language::Msl => {
                let scope = barrier.memory.unwrap_or(Scope::Workgroup);
                let function = self.retouches.metal_fence(&mut self.module, scope);
                Statement::Call { function, arguments: Vec::new(), result: None }
            }
            _ => Statement::MemoryBarrier(kinds),
        };
        self.statement(statement);
    }

    /// WGSL orders memory only within a workgroup.
    fn warn_if_between_workgroups(&mut self, barrier: Barrier) {
        let is_coherent = |variable: &Variable| variable.decorations.access.contains(Access::COHERENT);
        let reaches_other_groups = barrier.memory > Some(Scope::Workgroup)
            && barrier.storage != Storage::SHARED
            && self.shader.variables.values().any(is_coherent);
        if reaches_other_groups {
            self.warn(
                "WGSL has no memory fence between workgroups: another may see the stores around this one in any order"
                    .into(),
            );
        }
    }

    /// Passes a condition that is the same in all invocations through `workgroupUniformLoad`, which tells WGSL so.
    pub(super) fn agree_on(&mut self, branch: Value, condition: Expr) -> Result<Expr> {
        if !self.uniformity.as_ref().is_some_and(|uniformity| uniformity.is_reached_by_all(branch)) {
            return self.refuse(UNEVEN_BARRIER);
        }
        let pointer = self.agreed.unwrap_or_else(|| {
            let ty = self.add_type(None, TypeInner::Atomic(naga::Scalar::U32));
            self.global("uniform_condition", ty, AddressSpace::WorkGroup, None, None)
        });
        self.agreed = Some(pointer);
        let value = self.emit(Expression::As { expr: condition, target: naga::Scalar::U32 });
        self.statement(Statement::Store { pointer, value });
        let ty = self.vector_type(Scalar::U32, 1)?;
        let result = self.declare(Expression::WorkGroupUniformLoadResult { ty });
        self.statement(Statement::WorkGroupUniformLoad { pointer, result });
        let zero = self.word(0);
        Ok(self.binary(BinaryOperator::NotEqual, result, zero))
    }
}

fn waits(barrier: Barrier) -> bool {
    barrier.execution > Some(Scope::Invocation)
}
