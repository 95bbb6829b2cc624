//! The part of [`super::simplify`] that deals with `if` and `loop`: known conditions, results and parameters that
//! are always one value, loops that run straight through once, and branches small enough to become selects.

use ir::*;

use super::simplify::{Simplifier, Steps};

impl Simplifier {
    #[inline(never)]
    pub(super) fn branch(&mut self, b: &mut Builder, value: Value) {
        let function = &mut b.shader.function;
        let id = function.control_id(value).expect("an if");
        let mut condition = function.args(value)[0];
        if function[condition].op == Op::inot {
            condition = function.args(condition)[0];
            function.set_args(value, &[condition]);
            function.controls[id].regions.swap(0, 1);
        }
        let regions @ [then, otherwise] = function.branches(value).expect("an if");
        if self.steps.contains(Steps::DEAD_CF)
            && let Some(known) = function.scalar_constant(condition)
        {
            let taken = if known != 0 { then } else { otherwise };
            let taken = std::mem::take(&mut function.regions[taken]);
            self.progress = true;
            b.note("opt_dead_cf");
            self.inline(b, id, &taken);
            return;
        }

        // If one side leaves for the loop's start or end, the other may as well follow the `if`.
        let then_leaves = leaves(function, then);
        let mut follower = None;
        if then_leaves || leaves(function, otherwise) {
            let staying = if then_leaves { otherwise } else { then };
            let jump = function.create(Inst::new(Op::r#yield, Shape::NONE, Imm::None), &[]);
            follower = Some(std::mem::replace(&mut function.regions[staying], vec![jump]));
        }
        self.scope(b, then, Some((condition, true)));
        self.scope(b, otherwise, Some((condition, false)));

        if let Some(rest) = follower {
            b.append(value);
            self.assume(b.function(), condition, !then_leaves);
            self.inline(b, id, &rest);
            b.shader.function.controls[id].results.clear();
        } else if leaves(b.function(), then) || leaves(b.function(), otherwise) {
            b.append(value);
        } else if self.steps.contains(Steps::PEEPHOLE_SELECT) && is_worth_flattening(b.shader, value, regions) {
            b.note("opt_peephole_select");
            self.flatten(b, value, regions);
        } else {
            b.append(value);
            if self.steps.contains(Steps::REMOVE_PHIS) {
                self.settle_results(b, value, regions);
            }
        }
    }

    /// Simplifies a nested region. `premise` is a condition, and the value that it has there.
    fn scope(&mut self, b: &mut Builder, region: RegionId, premise: Option<(Value, bool)>) {
        let outer = self.numbers.enter();
        let assumed = self.assumed.len();
        if let Some((condition, holds)) = premise {
            self.assume(b.function(), condition, holds);
        }
        b.rebuild(region, |b, values| self.instructions(b, values));
        for condition in self.assumed.drain(assumed..) {
            self.forwarding.forget(condition);
        }
        self.numbers.leave(outer);
    }

    /// Runs the instructions of a branch in the current region.
    fn inline(&mut self, b: &mut Builder, id: ControlId, values: &[Value]) {
        let (&jump, work) = values.split_last().expect("a branch ends in a jump");
        if b.function()[jump].op != Op::r#yield {
            return self.instructions(b, values);
        }
        self.instructions(b, work);
        self.take_results(b.function(), id, jump);
    }

    fn take_results(&mut self, function: &Function, id: ControlId, jump: Value) {
        for (&result, &arg) in function.controls[id].results.iter().zip(function.args(jump)) {
            self.forwarding.replace(result, self.forwarding.resolve(arg));
        }
    }

    /// Runs both branches, and selects each result. A discard gets the condition of its branch.
    fn flatten(&mut self, b: &mut Builder, value: Value, regions: [RegionId; 2]) {
        let condition = b.function().args(value)[0];
        let jumps = regions.map(|region| b.function().jump(region));
        for (region, is_else) in regions.into_iter().zip([false, true]) {
            let values = std::mem::take(&mut b.shader.function.regions[region]);
            for &inner in &values[..values.len() - 1] {
                if matches!(b.function()[inner].op, Op::terminate_if | Op::demote_if) {
                    b.inherit(inner);
                    let (guarded, built) = b.build_detached(|b| {
                        let taken = if is_else { b.inot(condition) } else { condition };
                        b.iand(taken, b.function().args(inner)[0])
                    });
                    self.instructions(b, &built);
                    b.shader.function.set_args(inner, &[guarded]);
                }
                self.instructions(b, &[inner]);
            }
        }
        let results = b.function().control(value).map(|control| control.results.clone()).unwrap_or_default();
        for (position, result) in results.into_iter().enumerate() {
            let [then, otherwise] = jumps.map(|jump| b.function().args(jump)[position]);
            b.inherit(value);
            self.replace_with(b, result, |b| b.bcsel(condition, then, otherwise));
        }
        self.progress = true;
    }

    /// Replaces the results that do not depend on what the branches compute.
    fn settle_results(&mut self, b: &mut Builder, value: Value, regions: [RegionId; 2]) {
        let condition = b.function().args(value)[0];
        let jumps = regions.map(|region| b.function().jump(region));
        let results = b.function().control(value).map(|control| control.results.clone()).unwrap_or_default();
        for (position, result) in results.into_iter().enumerate() {
            let [then, otherwise] = jumps.map(|jump| b.function().args(jump)[position]);
            let shape = b.shape(result);
            b.inherit(value);
            match [then, otherwise].map(|side| b.function().scalar_constant(side)) {
                _ if then == otherwise => {
                    b.note("opt_remove_phis");
                    self.replace_with(b, result, |_| then);
                }
                [Some(x), Some(y)] if x == y || shape == Shape::BOOL => self.replace_with(b, result, |b| {
                    let x = b.constant(shape.bits, &[x]);
                    let y = b.constant(shape.bits, &[y]);
                    b.bcsel(condition, x, y)
                }),
                _ => {}
            }
        }
    }

    #[inline(never)]
    pub(super) fn r#loop(&mut self, b: &mut Builder, value: Value) {
        let id = b.function().control_id(value).expect("a loop");
        let body = b.function().controls[id].regions[0];
        let repeats = b.function().has_loop_jump(body, Op::r#continue);
        if self.steps.contains(Steps::REMOVE_PHIS) {
            self.settle_params(b, value, id);
        }
        self.scope(b, body, None);

        let mut jumps = 0;
        b.function().walk_loop_jumps(body, &mut |_| jumps += 1);
        let exit = b.function().jump(body);
        let runs_straight_through = !repeats && jumps <= 1 && b.function()[exit].op == Op::r#break;
        if !runs_straight_through || !self.steps.contains(Steps::DEAD_CF | Steps::REMOVE_PHIS) {
            b.append(value);
            return;
        }
        let values = std::mem::take(&mut b.shader.function.regions[body]);
        for &inner in values[..values.len() - 1].iter() {
            b.append(inner);
        }
        self.take_results(b.function(), id, exit);
        self.progress = true;
        b.note("opt_dead_cf");
    }

    /// Replaces the parameters that every iteration hands on as they are, or sets to their initial value.
    fn settle_params(&mut self, b: &mut Builder, value: Value, id: ControlId) {
        let function = b.function();
        let control = &function.controls[id];
        let initial = function.args(value);
        let mut varies = vec![false; initial.len()];
        function.walk_loop_jumps(control.regions[0], &mut |jump| {
            if function[jump].op == Op::r#continue {
                for (position, &arg) in function.args(jump).iter().enumerate() {
                    varies[position] |=
                        arg != control.params[position] && self.forwarding.resolve(arg) != initial[position];
                }
            }
        });
        for position in (0..varies.len()).filter(|&position| !varies[position]) {
            let param = b.function().controls[id].params[position];
            self.forwarding.replace(param, b.function().args(value)[position]);
            self.progress = true;
            b.note("opt_remove_phis");
        }
    }
}

/// Whether a branch ends in a `break` or a `continue`.
fn leaves(function: &Function, branch: RegionId) -> bool {
    function[function.jump(branch)].op != Op::r#yield
}

fn is_worth_flattening(shader: &Shader, value: Value, regions: [RegionId; 2]) -> bool {
    let function = &shader.function;
    let instructions = regions.iter().flat_map(|&region| &function.regions[region]);
    let total: Option<u32> = instructions.map(|&inner| speculation_cost(shader, inner)).sum();
    let Some(total) = total else { return false };
    let flags = function[value].flags;
    let limit = if flags.contains(Flags::DONT_FLATTEN) { 0 } else { shader.options.peephole_select_limit };
    flags.contains(Flags::FLATTEN) || total <= limit
}

/// What it costs to run an instruction where its branch is not taken, or `None` if that must not be done.
fn speculation_cost(shader: &Shader, value: Value) -> Option<u32> {
    let function = &shader.function;
    let args = function.args(value);
    match function[value].op {
        Op::r#yield | Op::load_const | Op::undef | Op::vec | Op::mov | Op::fneg | Op::fabs | Op::fsat => Some(0),
        Op::deref_var | Op::deref_struct | Op::terminate_if | Op::demote_if => Some(0),
        // The branch may be what keeps a computed index in range.
        Op::deref_array if function.scalar_constant(args[1]).is_some() => Some(0),
        Op::load_deref if shader.is_pure(value) && shader.has_constant_indices(args[0]) => Some(0),
        Op::load_input | Op::load_uniform | Op::load_ubo
            if args.iter().all(|&arg| function[arg].op == Op::load_const) =>
        {
            Some(0)
        }
        Op::idiv | Op::irem | Op::udiv | Op::umod => None,
        Op::fpow | Op::fmod | Op::fdot => Some(3),
        op if op.is_alu() => Some(function[value].shape.components.into()),
        _ => None,
    }
}
