//! Regions as structured blocks. The results and parameters of an `if` or a loop become phis.

use ir::*;
use spirv::{Capability, LoopControl, Op as Spv, SelectionControl};

use super::Writer;
use super::module::Id;

/// A block that jumps lead to.
struct JumpTarget<'a> {
    label: Id,
    /// The phis.
    receivers: &'a [Value],
    /// The jumps to it so far.
    arrivals: Vec<Arrival>,
}

struct Arrival {
    block: Id,
    passed: Vec<Id>,
}

struct Loop<'a> {
    exit: JumpTarget<'a>,
    repeat: JumpTarget<'a>,
}

impl<'a> Writer<'a> {
    pub(super) fn main(&mut self) -> Id {
        let void = self.module.ty(Spv::TypeVoid, &[]);
        let signature = self.module.ty(Spv::TypeFunction, &[void]);
        let main = self.module.id();
        self.module.name(main, None, "main");
        self.block = self.module.id();
        let variables = std::mem::take(&mut self.module.prologue);
        self.module.prologue.push(Spv::Function, &[&[void, main, 0, signature]]);
        self.module.prologue.push(Spv::Label, &[&[self.block]]);
        self.module.prologue.words.extend(variables.words);
        if self.region(self.function.body, None, None) {
            self.module.effect(Spv::Return, &[]);
        }
        self.module.effect(Spv::FunctionEnd, &[]);
        main
    }

    /// Tells whether the last block is still open.
    fn region(
        &mut self,
        region: RegionId,
        mut merge: Option<&mut JumpTarget<'a>>,
        mut r#loop: Option<&mut Loop<'a>>,
    ) -> bool {
        for &value in &self.function.regions[region] {
            let is_open = match (self.function[value].op, self.function.control(value)) {
                (Op::r#if, Some(control)) => self.branch(value, control, r#loop.as_deref_mut()),
                (Op::r#loop, Some(control)) => self.repeat(value, control),
                (op, _) if op.is(Attributes::JUMP) => {
                    let target = match op {
                        Op::r#yield => merge.as_deref_mut(),
                        Op::r#break => r#loop.as_deref_mut().map(|r#loop| &mut r#loop.exit),
                        _ => r#loop.as_deref_mut().map(|r#loop| &mut r#loop.repeat),
                    };
                    self.jump(value, target.expect("the validator checks that a jump has a target"));
                    false
                }
                (Op::terminate_if | Op::demote_if, _) => {
                    self.discard(value);
                    true
                }
                // Each of these ends its block.
                (Op::launch_mesh_workgroups | Op::ignore_ray_intersection | Op::terminate_ray, _) => {
                    self.instruction(value);
                    false
                }
                _ => {
                    self.ids[value] = self.instruction(value);
                    self.decorate_precision(value);
                    true
                }
            };
            if !is_open {
                return false;
            }
        }
        true
    }

    fn target(&mut self, receivers: &'a [Value]) -> JumpTarget<'a> {
        JumpTarget { label: self.module.id(), receivers, arrivals: Vec::new() }
    }

    fn begin(&mut self, label: Id) {
        self.block = label;
        self.module.effect(Spv::Label, &[label]);
    }

    fn jump(&mut self, jump: Value, target: &mut JumpTarget) {
        let passed = self.function.args(jump).iter().zip(target.receivers);
        let passed = passed.map(|(&arg, &receiver)| self.value(arg, self.typing.scalar(receiver))).collect();
        target.arrivals.push(Arrival { block: self.block, passed });
        self.module.effect(Spv::Branch, &[target.label]);
    }

    /// Begins a target's block, and defines `ids` as what it receives.
    fn arrive(&mut self, target: &JumpTarget, ids: &[Id]) {
        self.begin(target.label);
        for (position, (&receiver, &id)) in target.receivers.iter().zip(ids).enumerate() {
            let sources: Vec<_> =
                target.arrivals.iter().flat_map(|arrival| [arrival.passed[position], arrival.block]).collect();
            let op = if sources.is_empty() { Spv::Undef } else { Spv::Phi };
            let ty = self.result_type(receiver);
            self.module.code.push(op, &[&[ty, id], &sources]);
        }
    }

    fn number(&mut self, values: &[Value]) -> Vec<Id> {
        let ids: Vec<_> = values.iter().map(|_| self.module.id()).collect();
        for (&value, &id) in values.iter().zip(&ids) {
            self.ids[value] = id;
        }
        ids
    }

    /// Goes on after an `if` or a loop, and tells whether anything gets there.
    fn merge(&mut self, target: &JumpTarget) -> bool {
        if target.arrivals.is_empty() {
            self.begin(target.label);
            self.module.effect(Spv::Unreachable, &[]);
            return false;
        }
        let ids = self.number(target.receivers);
        self.arrive(target, &ids);
        true
    }

    fn branch(&mut self, value: Value, control: &'a Control, mut r#loop: Option<&mut Loop<'a>>) -> bool {
        let condition = self.operand(value, 0);
        let mut merge = self.target(&control.results);
        let labels = [self.module.id(), self.module.id()];
        let hint = self.hint(value, SelectionControl::FLATTEN.bits(), SelectionControl::DONT_FLATTEN.bits());
        self.module.effect(Spv::SelectionMerge, &[merge.label, hint]);
        self.module.effect(Spv::BranchConditional, &[condition, labels[0], labels[1]]);
        for (label, &region) in labels.into_iter().zip(&control.regions) {
            self.begin(label);
            self.region(region, Some(&mut merge), r#loop.as_deref_mut());
        }
        self.merge(&merge)
    }

    fn repeat(&mut self, value: Value, control: &'a Control) -> bool {
        let mut header = self.target(&control.params);
        let mut targets = Loop { exit: self.target(&control.results), repeat: self.target(&control.params) };
        self.jump(value, &mut header);
        // The continue block gathers the values for the next iteration. The header names them before it is written.
        let repeated: Vec<_> = control.params.iter().map(|_| self.module.id()).collect();
        let body = self.module.id();
        header.arrivals.push(Arrival { block: targets.repeat.label, passed: repeated.clone() });
        let params = self.number(&control.params);
        self.arrive(&header, &params);
        let hint = self.hint(value, LoopControl::UNROLL.bits(), LoopControl::DONT_UNROLL.bits());
        self.module.effect(Spv::LoopMerge, &[targets.exit.label, targets.repeat.label, hint]);
        self.module.effect(Spv::Branch, &[body]);
        self.begin(body);
        self.region(control.regions[0], None, Some(&mut targets));
        self.arrive(&targets.repeat, &repeated);
        self.module.effect(Spv::Branch, &[header.label]);
        self.merge(&targets.exit)
    }

    fn hint(&self, value: Value, flatten: u32, keep: u32) -> u32 {
        match self.function[value].flags {
            flags if flags.contains(Flags::DONT_FLATTEN) => keep,
            flags if flags.contains(Flags::FLATTEN) => flatten,
            _ => 0,
        }
    }

    fn discard(&mut self, value: Value) {
        let condition = self.operand(value, 0);
        let then = self.module.id();
        let merge = self.module.id();
        self.module.effect(Spv::SelectionMerge, &[merge, 0]);
        self.module.effect(Spv::BranchConditional, &[condition, then, merge]);
        self.begin(then);
        if self.function[value].op == Op::terminate_if {
            self.module.effect(Spv::Kill, &[]);
        } else {
            self.module.require(Capability::DemoteToHelperInvocation);
            self.module.effect(Spv::DemoteToHelperInvocation, &[]);
            self.module.effect(Spv::Branch, &[merge]);
        }
        self.begin(merge);
    }
}
