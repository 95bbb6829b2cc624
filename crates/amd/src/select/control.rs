//! Branches, loops and the exec mask.
//!
//! Code never runs with an empty exec mask: whatever removes lanes is followed by a branch to [`Flow::skip`], where
//! other lanes are waiting. Lanes that break need no record, since the loop's exit restores all that entered.

use ir::{Op, RegionId, Value};

use super::Selector;
use super::emit::Recent;
use crate::analysis::{Class, Facts};
use crate::isa::Opcode;
use crate::mir::{BlockId, Operand};
use crate::trips;

const EXEC: Operand = Operand::EXEC;

#[derive(Default)]
pub struct Flow {
    /// Where the wave goes when no lane is active.
    skip: BlockId,
    /// Where it goes when no lane is left at all.
    pub early_exit: BlockId,
    loops: Vec<Loop>,
    /// How many divergent `if`s of the innermost loop are open.
    divergent_depth: u32,
    has_removed_lanes: bool,
}

#[derive(Clone, Copy)]
struct Loop {
    value: Value,
    header: BlockId,
    exit: BlockId,
    /// The lanes that entered, if they can leave at different times.
    entered: Option<Operand>,
    /// The lanes that wait for the next iteration, if some can get there before others.
    waiting: Option<Operand>,
    /// An estimate of how often the body runs, in all the trips of the loops around it.
    runs: f32,
}

/// The `if` that a region belongs to.
#[derive(Clone, Copy)]
struct Branch {
    value: Value,
    end: BlockId,
    is_divergent: bool,
    /// The other region, if it does nothing but yield and so can give some results in advance.
    preset: Option<RegionId>,
}

impl<'a> Selector<'a> {
    pub fn program(&mut self) {
        self.flow.early_exit = self.new_block();
        self.flow.skip = self.flow.early_exit;
        self.enter_whole_quad_mode();
        let body = self.function.body;
        self.plan_loads(body);
        self.plan_stores(body);
        for &value in &self.function.regions[body] {
            self.statement(value);
            self.leave_whole_quad_mode_after(value);
        }
        self.push(Opcode::s_endpgm, &[], &[]);
        if !self.code.blocks[self.flow.early_exit].wave_predecessors.is_empty() {
            self.start(self.flow.early_exit);
            self.origin = Default::default();
            self.export_nothing();
            self.push(Opcode::s_endpgm, &[], &[]);
        }
    }

    fn statement(&mut self, value: Value) {
        self.origin = self.function[value].origin;
        match self.op(value) {
            Op::r#if if self.facts[self.args(value)[0]].class == Class::Divergent => self.divergent_if(value),
            Op::r#if => self.uniform_if(value),
            Op::r#loop => self.repeat(value),
            _ => self.instruction(value),
        }
    }

    /// Tells whether the wave goes on from the region's end.
    fn region(&mut self, region: RegionId, branch: Option<Branch>) -> bool {
        self.plan_loads(region);
        self.plan_stores(region);
        let (&jump, body) = self.function.regions[region].split_last().expect("a jump");
        body.iter().for_each(|&value| self.statement(value));
        self.origin = self.function[jump].origin;
        match branch {
            Some(branch) if self.op(jump) == Op::r#yield => {
                for (index, (&result, &value)) in self.results(branch.value).iter().zip(self.args(jump)).enumerate() {
                    if branch.preset != Some(region) || !self.can_preset(region, index) {
                        self.assign(result, self.operands[value], branch.is_divergent);
                    }
                }
                self.code.blocks[branch.end].lane_predecessors.push(self.block);
                true
            }
            _ => self.jump(jump, branch.is_some_and(|branch| branch.is_divergent)),
        }
    }

    fn uniform_if(&mut self, value: Value) {
        let [then, otherwise] = self.function.branches(value).expect("an if");
        let second = self.new_block();
        let end = self.new_block();
        let branch = Some(Branch { value, end, is_divergent: false, preset: None });
        self.will_follow(end, self.facts[value].has_jumps);
        self.declare(self.results(value), false);
        let is_inverted = self.test(self.args(value)[0]);
        self.code.blocks[second].lane_predecessors.push(self.block);
        self.branch(if is_inverted { Opcode::s_cbranch_scc1 } else { Opcode::s_cbranch_scc0 }, second);
        if self.region(then, branch) {
            self.go_to(Opcode::s_branch, end);
        }
        self.start(second);
        if self.region(otherwise, branch) {
            self.code.blocks[end].wave_predecessors.push(self.block);
        }
        self.start(end);
    }

    fn divergent_if(&mut self, value: Value) {
        let [mut first, mut second] = self.function.branches(value).expect("an if");
        let (condition, mut is_inverted) = self.condition(self.args(value)[0]);
        if self.is_idle(first) || (self.leaves(second) && !self.leaves(first)) {
            (first, second, is_inverted) = (second, first, !is_inverted);
        }
        let flip = self.new_block();
        let end = self.new_block();
        let branch = Branch { value, end, is_divergent: true, preset: self.is_idle(second).then_some(second) };
        if branch.preset.is_some() {
            self.function.regions[second].iter().rev().skip(1).for_each(|&constant| self.instruction(constant));
        }
        self.declare(self.results(value), true);
        for (index, &result) in self.results(value).iter().enumerate() {
            if branch.preset.is_some() && self.can_preset(second, index) {
                self.assign(result, self.operands[self.args(self.function.jump(second))[index]], false);
            }
        }

        // Lanes that a side loses must stay lost, so exec cannot just be put back.
        let Facts { has_jumps, has_discards, .. } = self.facts[value];
        let loses_lanes = has_jumps || (has_discards && self.discards_remove_lanes());
        let keeps_exec = !loses_lanes || self.function.regions[first].len() == 1;
        let [chosen, others] = if is_inverted {
            [Opcode::s_and_not1_b32, Opcode::s_and_b32]
        } else {
            [Opcode::s_and_b32, Opcode::s_and_not1_b32]
        };
        let saved = if keeps_exec {
            self.mask_op(
                if is_inverted { Opcode::s_and_not0_saveexec_b32 } else { Opcode::s_and_saveexec_b32 },
                &[condition],
            )
        } else {
            let others = self.mask_op(others, &[EXEC, condition]);
            self.mask_op_to(chosen, EXEC, &[EXEC, condition]);
            others
        };
        let head = self.block;
        let outer_skip = self.flow.skip;
        self.will_follow(end, has_jumps);
        self.flow.divergent_depth += 1;
        self.side(first, branch, head, flip);

        self.origin = self.function[value].origin;
        let survivors = (loses_lanes && !self.leaves(first)).then(|| self.mask_op(Opcode::s_mov_b32, &[EXEC]));
        if keeps_exec {
            self.mask_op_to(Opcode::s_and_not1_b32, EXEC, &[saved, EXEC]);
        } else {
            self.mask_op_to(Opcode::s_mov_b32, EXEC, &[saved]);
        }
        self.side(second, branch, head, end);

        self.origin = self.function[value].origin;
        self.flow.divergent_depth -= 1;
        self.flow.skip = outer_skip;
        match survivors {
            _ if !loses_lanes => return self.mask_op_to(Opcode::s_mov_b32, EXEC, &[saved]),
            _ if self.leaves(second) => self.mask_op_to(Opcode::s_mov_b32, EXEC, &[survivors.unwrap_or(Operand::ZERO)]),
            Some(survivors) => self.mask_op_to(Opcode::s_or_b32, EXEC, &[EXEC, survivors]),
            None => {}
        }
        self.skip_if_empty();
    }

    /// One side of a divergent `if`, whose lanes come from `head`, and after which the wave is at `next`.
    fn side(&mut self, region: RegionId, branch: Branch, head: BlockId, next: BlockId) {
        self.flow.skip = next;
        self.branch(Opcode::s_cbranch_execz, next);
        self.code.blocks[self.block].lane_predecessors[0] = head;
        if self.region(region, Some(branch)) {
            self.code.blocks[next].wave_predecessors.push(self.block);
        }
        self.start(next);
    }

    fn repeat(&mut self, value: Value) {
        let control = self.function.control(value).expect("a loop");
        let facts = self.facts[value];
        let is_divergent = facts.has_divergent_break || facts.has_divergent_continue;
        self.declare(&control.params, false);
        self.declare(&control.results, is_divergent);
        for (&param, &start) in control.params.iter().zip(self.args(value)) {
            self.assign(param, self.operands[start], false);
        }
        let entered = is_divergent.then(|| self.mask_op(Opcode::s_mov_b32, &[EXEC]));
        let waiting = facts.has_divergent_continue.then(|| self.mask_temp());
        let [header, latch, exit] = [(); 3].map(|()| self.new_block());
        let outer = (self.flow.skip, std::mem::take(&mut self.flow.divergent_depth));
        if is_divergent {
            self.flow.skip = if waiting.is_some() { latch } else { exit };
        }
        let runs = self.flow.loops.last().map_or(1.0, |outer| outer.runs) * trips::estimate(self.function, value);
        self.flow.loops.push(Loop { value, header, exit, entered, waiting, runs });
        self.will_follow(exit, false);
        self.fall_into(header);
        waiting.inspect(|&waiting| self.copy(waiting, Operand::ZERO));
        self.region(control.regions[0], None);

        self.origin = self.function[value].origin;
        if let Some(waiting) = waiting {
            self.start(latch);
            self.mask_op_to(Opcode::s_mov_b32, EXEC, &[waiting]);
            self.go_to(Opcode::s_cbranch_execnz, header);
            self.code.blocks[exit].wave_predecessors.push(latch);
        }
        self.flow.loops.pop();
        (self.flow.skip, self.flow.divergent_depth) = outer;
        self.start(exit);
        if let Some(entered) = entered {
            self.mask_op_to(Opcode::s_mov_b32, EXEC, &[entered]);
            if facts.has_discards && self.discards_remove_lanes() {
                self.skip_if_empty();
            }
        }
    }

    /// A `break` or a `continue`. One that ends a side of a divergent `if` leaves exec to that `if`.
    fn jump(&mut self, jump: Value, ends_side: bool) -> bool {
        let Loop { value, header, exit, entered, waiting, .. } = *self.flow.loops.last().expect("a loop");
        let control = self.function.control(value).expect("a loop");
        let is_break = self.op(jump) == Op::r#break;
        let (phis, target, is_partial) = if is_break {
            (&control.results, exit, entered.is_some())
        } else {
            (&control.params, header, waiting.is_some())
        };
        self.assign_together(phis, self.args(jump), is_partial);
        self.code.blocks[target].lane_predecessors.push(self.block);
        if let Some(waiting) = waiting.filter(|_| !is_break) {
            self.mask_op_to(Opcode::s_or_b32, waiting, &[waiting, EXEC]);
        }
        match (self.flow.divergent_depth, waiting) {
            _ if ends_side => return true,
            (0, None) => self.go_to(Opcode::s_branch, target),
            (0, Some(_)) => self.go_to(Opcode::s_branch, self.flow.skip),
            _ => {
                self.mask_op_to(Opcode::s_mov_b32, EXEC, &[Operand::ZERO]);
                self.go_to(Opcode::s_branch, self.flow.skip);
            }
        }
        false
    }

    /// Ends some active lanes for good.
    pub fn remove_lanes(&mut self, condition: Value) {
        let (mask, is_inverted) = self.condition(condition);
        self.flow.has_removed_lanes = true;
        let entered: Vec<_> = self.flow.loops.iter().filter_map(|open| open.entered).collect();
        if !entered.is_empty() {
            let ended = self.active_lanes_where(condition);
            entered.into_iter().for_each(|lanes| self.mask_op_to(Opcode::s_and_not1_b32, lanes, &[lanes, ended]));
        }
        self.mask_op_to(if is_inverted { Opcode::s_and_b32 } else { Opcode::s_and_not1_b32 }, EXEC, &[EXEC, mask]);
        self.skip_if_empty();
    }

    /// Whether every lane that the wave began with is sure to be active.
    pub fn has_all_lanes(&self) -> bool {
        self.flow.loops.is_empty() && self.flow.divergent_depth == 0 && !self.flow.has_removed_lanes
    }

    fn skip_if_empty(&mut self) {
        let before = self.block;
        self.branch(Opcode::s_cbranch_execz, self.flow.skip);
        self.code.blocks[self.block].follows = Some(before);
    }

    fn results(&self, value: Value) -> &'a [Value] {
        self.function.control(value).map_or(&[], |control| &control.results)
    }

    fn is_idle(&self, region: RegionId) -> bool {
        !self.leaves(region)
            && self.function.regions[region]
                .iter()
                .rev()
                .skip(1)
                .all(|&value| matches!(self.op(value), Op::load_const | Op::undef))
    }

    fn leaves(&self, region: RegionId) -> bool {
        self.op(self.function.jump(region)) != Op::r#yield
    }

    /// What is in a VGPR already is better left to share its register with the result.
    fn can_preset(&self, region: RegionId, result: usize) -> bool {
        let value = self.args(self.function.jump(region))[result];
        !self.is_vector(self.operands[value])
    }

    /// Makes the temporaries of phis. Masks that are written a few lanes at a time are live from here.
    fn declare(&mut self, phis: &[Value], is_partial: bool) {
        for &phi in phis {
            self.operands[phi] = self.temp(self.file(phi), self.dwords(phi));
            if is_partial && self.bits(phi) == 1 {
                self.copy(self.operands[phi], Operand::Off);
            }
        }
    }

    /// If `is_partial`, inactive lanes keep what the phi holds for them. Only a mask needs work for that.
    fn assign(&mut self, phi: Value, from: Operand, is_partial: bool) {
        let to = self.operands[phi];
        match from {
            _ if from == to => {}
            _ if !is_partial || self.bits(phi) != 1 => self.copy(to, from),
            Operand::Off => {}
            Operand::ZERO => self.mask_op_to(Opcode::s_and_not1_b32, to, &[to, EXEC]),
            Operand::Const(_) => self.mask_op_to(Opcode::s_or_b32, to, &[to, EXEC]),
            _ => {
                let kept = self.mask_op(Opcode::s_and_not1_b32, &[to, EXEC]);
                let new = self.mask_op(Opcode::s_and_b32, &[from, EXEC]);
                self.mask_op_to(Opcode::s_or_b32, to, &[kept, new]);
            }
        }
    }

    /// A loop's parameters may be given each other's values.
    fn assign_together(&mut self, phis: &[Value], values: &[Value], is_partial: bool) {
        let first_unit = |phi: &Value| self.operands[*phi].units().next();
        let lowest = phis.first().and_then(first_unit);
        let highest = phis.last().and_then(|&phi| self.operands[phi].units().last());
        let stage = |(&phi, &value): (&Value, &Value)| {
            let from = self.operands[value];
            if from == self.operands[phi] || !from.units().any(|unit| (lowest..=highest).contains(&Some(unit))) {
                return from;
            }
            let staged = self.temp(self.file(phi), self.dwords(phi));
            self.copy(staged, from);
            staged
        };
        let staged: Vec<_> = phis.iter().zip(values).map(stage).collect();
        phis.iter().zip(staged).for_each(|(&phi, from)| self.assign(phi, from, is_partial));
    }

    fn new_block(&mut self) -> BlockId {
        self.code.blocks.push(Default::default())
    }

    /// `end` is the block after the `if` or loop that begins here.
    fn will_follow(&mut self, end: BlockId, has_exits: bool) {
        let end = &mut self.code.blocks[end];
        end.follows = Some(self.block);
        end.follows_exits = has_exits;
    }

    /// Makes `block` the next in the layout, with the edges that it has been given.
    fn start(&mut self, block: BlockId) {
        self.code.blocks[block].loop_depth = self.flow.loops.len() as u16;
        self.code.blocks[block].runs = self.flow.loops.last().map(|innermost| innermost.runs);
        self.code.layout.push(block);
        self.block = block;
        self.recent = Recent::default();
    }

    fn fall_into(&mut self, block: BlockId) {
        self.code.blocks[block].wave_predecessors.push(self.block);
        self.code.blocks[block].lane_predecessors.push(self.block);
        self.start(block);
    }

    fn go_to(&mut self, opcode: Opcode, target: BlockId) {
        self.push(opcode, &[], &[]).target = Some(target);
        self.code.blocks[target].wave_predecessors.push(self.block);
    }

    /// A conditional branch, and the block after it.
    pub fn branch(&mut self, opcode: Opcode, target: BlockId) {
        self.go_to(opcode, target);
        let next = self.new_block();
        self.fall_into(next);
    }
}
