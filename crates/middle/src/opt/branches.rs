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
        let regions = function.branches(value).expect("an if");
        if let Some(known) = function.scalar_constant(condition).filter(|_| self.steps.contains(Steps::DEAD_CF)) {
            let taken = std::mem::take(&mut function.regions[regions[usize::from(known == 0)]]);
            self.progress = true;
            b.note("opt_dead_cf");
            return self.inline(b, id, &taken);
        }

        // If one side leaves for the loop's start or end, the other may as well follow the `if`.
        let leaves = regions.map(|region| function[function.jump(region)].op != Op::r#yield);
        let follower = leaves.contains(&true).then(|| {
            let other = regions[usize::from(leaves[0])];
            let jump = function.create(Inst::new(Op::r#yield, Shape::NONE, Imm::None), &[]);
            std::mem::replace(&mut function.regions[other], vec![jump])
        });
        for (region, holds) in regions.into_iter().zip([true, false]) {
            self.scope(b, region, Some((condition, holds)));
        }

        if let Some(rest) = follower {
            b.append(value);
            self.assume(b.function(), condition, !leaves[0]);
            self.inline(b, id, &rest);
            b.shader.function.controls[id].results.clear();
        } else if regions.iter().any(|&region| b.function()[b.function().jump(region)].op != Op::r#yield) {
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

    fn scope(&mut self, b: &mut Builder, region: RegionId, premise: Option<(Value, bool)>) {
        let outer = self.numbers.enter();
        let assumed = self.assumed.len();
        premise.inspect(|&(condition, holds)| self.assume(b.function(), condition, holds));
        b.rebuild(region, |b, values| self.instructions(b, values));
        self.assumed.drain(assumed..).for_each(|condition| self.forwarding.forget(condition));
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

    fn flatten(&mut self, b: &mut Builder, value: Value, regions: [RegionId; 2]) {
        let condition = b.function().args(value)[0];
        let jumps = regions.map(|region| b.function().jump(region));
        for (region, is_else) in regions.into_iter().zip([false, true]) {
            let values = std::mem::take(&mut b.shader.function.regions[region]);
            for &inner in &values[..values.len() - 1] {
                if matches!(b.function()[inner].op, Op::terminate_if | Op::demote_if) {
                    b.inherit(inner);
                    let (guarded, built) = b.aside(|b| {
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
        let function = b.function();
        let id = function.control_id(value).expect("a loop");
        let control = &function.controls[id];
        let initial = function.args(value);
        let body = control.regions[0];
        let mut varies = vec![!self.steps.contains(Steps::REMOVE_PHIS); initial.len()];
        let mut repeats = false;
        function.walk_loop_jumps(body, &mut |jump| {
            if function[jump].op == Op::r#continue {
                repeats = true;
                for (position, &arg) in function.args(jump).iter().enumerate() {
                    varies[position] |=
                        arg != control.params[position] && self.forwarding.resolve(arg) != initial[position];
                }
            }
        });
        for position in (0..initial.len()).filter(|&position| !varies[position]) {
            self.forwarding.replace(control.params[position], initial[position]);
            self.progress = true;
        }
        varies.iter().filter(|&&varies| !varies).for_each(|_| b.note("opt_remove_phis"));
        self.scope(b, body, None);
        let mut jumps = 0;
        b.function().walk_loop_jumps(body, &mut |_| jumps += 1);
        let exit = b.function().jump(body);
        if repeats
            || jumps > 1
            || b.function()[exit].op != Op::r#break
            || !self.steps.contains(Steps::DEAD_CF | Steps::REMOVE_PHIS)
        {
            return b.append(value);
        }
        // It runs once, from start to end.
        let values = std::mem::take(&mut b.shader.function.regions[body]);
        values[..values.len() - 1].iter().for_each(|&inner| b.append(inner));
        self.take_results(b.function(), id, exit);
        self.progress = true;
        b.note("opt_dead_cf");
    }
}

fn is_worth_flattening(shader: &Shader, value: Value, regions: [RegionId; 2]) -> bool {
    let function = &shader.function;
    let cost = |&inner: &Value| match function[inner].op {
        Op::r#yield | Op::load_const | Op::undef | Op::vec | Op::mov | Op::fneg | Op::fabs | Op::fsat => Some(0),
        Op::deref_var | Op::deref_struct | Op::terminate_if | Op::demote_if => Some(0),
        // The branch may be what keeps another index in range.
        Op::deref_array => function.scalar_constant(function.args(inner)[1]).map(|_| 0),
        Op::load_deref if shader.is_pure(inner) => {
            shader.place(function.args(inner)[0], |_, _| 0).steps.is_empty().then_some(0)
        }
        Op::load_input | Op::load_uniform | Op::load_ubo => {
            function.args(inner).iter().all(|&arg| function[arg].op == Op::load_const).then_some(0)
        }
        Op::idiv | Op::irem | Op::udiv | Op::umod => None,
        Op::fpow | Op::fmod | Op::fdot => Some(3),
        op => op.is_alu().then_some(function[inner].shape.components.into()),
    };
    let total: Option<usize> = regions.iter().flat_map(|&region| &function.regions[region]).map(cost).sum();
    let flags = function[value].flags;
    total.is_some_and(|total| {
        flags.contains(Flags::FLATTEN)
            || total
                <= if flags.contains(Flags::DONT_FLATTEN) { 0 } else { shader.options.peephole_select_limit as usize }
    })
}
