//! Branches, loops and the exec mask.
//!
//! Code never runs with an empty exec mask: whatever removes lanes is followed by a branch to [`Flow::skip`], where
//! other lanes are waiting. Lanes that break need no record, since the loop's exit restores all that entered.

use ir::{Op, OriginId, RegionId, Value};
use middle::analysis::trips;

use super::Selector;
use super::analysis::{Facts, Uniformity};
use super::boolean::Condition;
use super::emit::Recent;
use crate::isa::Opcode;
use crate::mir::{Block, BlockId, Operand};

const EXEC: Operand = Operand::EXEC;

/// The control flow that is open around the current block.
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
    /// The second side, if it does nothing but yield, so that some results can be given their values before the `if`.
    yield_only_side: Option<RegionId>,
}

/// Which lanes a write of a phi is for. VGPRs are written lane by lane anyway, so only a lane mask needs to know.
#[derive(Clone, Copy, PartialEq)]
enum Lanes {
    All,
    /// Inactive lanes keep what the phi holds for them.
    Active,
}

impl Lanes {
    fn active_if(is_divergent: bool) -> Self {
        if is_divergent { Self::Active } else { Self::All }
    }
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
            self.origin = OriginId::default();
            self.export_nothing();
            self.push(Opcode::s_endpgm, &[], &[]);
        }
    }

    fn statement(&mut self, value: Value) {
        self.origin = self.function[value].origin;
        match self.op(value) {
            Op::r#if if self.facts[self.args(value)[0]].uniformity == Uniformity::Divergent => self.divergent_if(value),
            Op::r#if => self.uniform_if(value),
            Op::r#loop => self.loop_statement(value),
            _ => self.instruction(value),
        }
    }

    /// Tells whether the wave goes on from the region's end.
    fn region(&mut self, region: RegionId, branch: Option<Branch>) -> bool {
        self.plan_loads(region);
        self.plan_stores(region);
        let (&jump, body) = self.function.regions[region].split_last().expect("a jump");
        for &value in body {
            self.statement(value);
        }
        self.origin = self.function[jump].origin;
        match branch {
            Some(branch) if self.op(jump) == Op::r#yield => {
                for (index, (&result, &value)) in self.results(branch.value).iter().zip(self.args(jump)).enumerate() {
                    let is_assigned_early =
                        branch.yield_only_side == Some(region) && self.can_assign_early(region, index);
                    if !is_assigned_early {
                        self.assign(result, self.operands[value], Lanes::active_if(branch.is_divergent));
                    }
                }
                self.code.blocks[branch.end].lane_predecessors.push(self.block);
                true
            }
            _ => {
                self.record_jump(jump);
                // After a side of a divergent `if`, that `if` sees to exec and the wave runs on into the other side.
                let runs_on = branch.is_some_and(|branch| branch.is_divergent);
                if !runs_on {
                    self.take_jump(jump);
                }
                runs_on
            }
        }
    }

    fn uniform_if(&mut self, value: Value) {
        let [then, otherwise] = self.function.branches(value).expect("an if");
        let second = self.new_block();
        let end = self.new_block();
        let branch = Some(Branch { value, end, is_divergent: false, yield_only_side: None });
        self.will_follow(end);
        self.code.blocks[end].follows_exits = self.facts[value].has_jumps;
        self.declare_phis(self.results(value), Lanes::All);
        let is_inverted = self.set_scc(self.args(value)[0]);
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

    /// Both sides run, one after the other, each for its own lanes.
    fn divergent_if(&mut self, value: Value) {
        let [mut first, mut second] = self.function.branches(value).expect("an if");
        let mut condition = self.condition(self.args(value)[0]);
        // An empty side is cheapest last, and a side that jumps is cheapest first.
        if self.only_yields(first) || (self.leaves(second) && !self.leaves(first)) {
            std::mem::swap(&mut first, &mut second);
            condition = condition.opposite();
        }
        let flip = self.new_block();
        let end = self.new_block();
        let branch =
            Branch { value, end, is_divergent: true, yield_only_side: self.only_yields(second).then_some(second) };
        self.declare_results(branch);

        // Lanes that a side loses must stay lost, so exec cannot just be put back.
        let Facts { has_jumps, has_discards, .. } = self.facts[value];
        let loses_lanes = has_jumps || (has_discards && self.discards_remove_lanes());
        let first_is_only_a_jump = self.function.regions[first].len() == 1;
        let first_keeps_exec = !loses_lanes || first_is_only_a_jump;
        // If the first side leaves exec as it finds it, save the whole mask and derive the second side's lanes later.
        // Otherwise save the second side's lanes now.
        let saved =
            if first_keeps_exec { self.narrow_saving_exec(condition) } else { self.narrow_saving_rest(condition) };
        let head = self.block;
        let outer_skip = self.flow.skip;
        self.will_follow(end);
        self.code.blocks[end].follows_exits = has_jumps;
        self.flow.divergent_depth += 1;
        self.side(first, branch, head, flip);

        self.origin = self.function[value].origin;
        let survivors = if loses_lanes && !self.leaves(first) { Some(self.save_exec()) } else { None };
        if first_keeps_exec {
            self.mask_op_to(Opcode::s_and_not1_b32, EXEC, &[saved, EXEC]);
        } else {
            self.set_exec(saved);
        }
        self.side(second, branch, head, end);

        self.origin = self.function[value].origin;
        self.flow.divergent_depth -= 1;
        self.flow.skip = outer_skip;
        if !loses_lanes {
            self.set_exec(saved);
            return;
        }
        if self.leaves(second) {
            self.set_exec(survivors.unwrap_or(Operand::ZERO));
        } else if let Some(survivors) = survivors {
            self.mask_op_to(Opcode::s_or_b32, EXEC, &[EXEC, survivors]);
        }
        self.skip_if_empty();
    }

    /// Makes the results of a divergent `if`, and gives them in advance what an idle side would.
    fn declare_results(&mut self, branch: Branch) {
        let results = self.results(branch.value);
        let Some(idle) = branch.yield_only_side else { return self.declare_phis(results, Lanes::Active) };
        let (&jump, constants) = self.function.regions[idle].split_last().expect("a jump");
        for &constant in constants.iter().rev() {
            self.instruction(constant);
        }
        self.declare_phis(results, Lanes::Active);
        for (index, (&result, &value)) in results.iter().zip(self.args(jump)).enumerate() {
            if self.can_assign_early(idle, index) {
                self.assign(result, self.operands[value], Lanes::All);
            }
        }
    }

    /// Keeps active only the lanes where a condition holds, and gives those that were active before.
    fn narrow_saving_exec(&mut self, condition: Condition) -> Operand {
        let opcode = if condition.is_inverted { Opcode::s_and_not0_saveexec_b32 } else { Opcode::s_and_saveexec_b32 };
        self.mask_op(opcode, &[condition.mask])
    }

    /// Likewise, but gives the lanes that have been switched off.
    fn narrow_saving_rest(&mut self, condition: Condition) -> Operand {
        let rest = self.mask_op(condition.opposite().and_opcode(), &[EXEC, condition.mask]);
        self.mask_op_to(condition.and_opcode(), EXEC, &[EXEC, condition.mask]);
        rest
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

    fn loop_statement(&mut self, value: Value) {
        let control = self.function.control(value).expect("a loop");
        let facts = self.facts[value];
        let is_divergent = facts.has_divergent_break || facts.has_divergent_continue;
        self.declare_phis(&control.params, Lanes::All);
        self.declare_phis(&control.results, Lanes::active_if(is_divergent));
        for (&param, &start) in control.params.iter().zip(self.args(value)) {
            self.assign(param, self.operands[start], Lanes::All);
        }
        let entered = if is_divergent { Some(self.save_exec()) } else { None };
        let waiting = if facts.has_divergent_continue { Some(self.mask_temp()) } else { None };

        let header = self.new_block();
        let latch = self.new_block();
        let exit = self.new_block();
        let outer_skip = self.flow.skip;
        let outer_depth = self.flow.divergent_depth;
        self.flow.divergent_depth = 0;
        if is_divergent {
            self.flow.skip = if waiting.is_some() { latch } else { exit };
        }
        let outer_runs = self.flow.loops.last().map_or(1.0, |outer| outer.runs);
        let expected = self.expected_trips.iter().find(|&&(origin, _)| origin == self.function[value].origin);
        let runs =
            outer_runs * expected.map_or_else(|| trips::estimate(self.function, value), |&(_, trips)| trips as f32);
        self.flow.loops.push(Loop { value, header, exit, entered, waiting, runs });
        self.will_follow(exit);

        self.fall_into(header);
        if let Some(waiting) = waiting {
            self.copy(waiting, Operand::ZERO);
        }
        self.region(control.regions[0], None);

        self.origin = self.function[value].origin;
        if let Some(waiting) = waiting {
            self.start(latch);
            self.set_exec(waiting);
            self.go_to(Opcode::s_cbranch_execnz, header);
            self.code.blocks[exit].wave_predecessors.push(latch);
        }
        self.flow.loops.pop();
        self.flow.skip = outer_skip;
        self.flow.divergent_depth = outer_depth;

        self.start(exit);
        if let Some(entered) = entered {
            self.set_exec(entered);
            if facts.has_discards && self.discards_remove_lanes() {
                self.skip_if_empty();
            }
        }
    }

    /// What a `break` or a `continue` does for its lanes: they pass their values on, and may wait for the next trip.
    fn record_jump(&mut self, jump: Value) {
        let Loop { value, header, exit, entered, waiting, .. } = *self.flow.loops.last().expect("a loop");
        let control = self.function.control(value).expect("a loop");
        if self.op(jump) == Op::r#break {
            self.assign_together(&control.results, self.args(jump), Lanes::active_if(entered.is_some()));
            self.code.blocks[exit].lane_predecessors.push(self.block);
        } else {
            self.assign_together(&control.params, self.args(jump), Lanes::active_if(waiting.is_some()));
            self.code.blocks[header].lane_predecessors.push(self.block);
            if let Some(waiting) = waiting {
                self.mask_op_to(Opcode::s_or_b32, waiting, &[waiting, EXEC]);
            }
        }
    }

    /// Where the wave goes after a `break` or a `continue` that all active lanes take.
    fn take_jump(&mut self, jump: Value) {
        let Loop { header, exit, waiting, .. } = *self.flow.loops.last().expect("a loop");
        if self.flow.divergent_depth > 0 {
            self.set_exec(Operand::ZERO);
        }
        let others_may_wait = self.flow.divergent_depth > 0 || waiting.is_some();
        let target = match self.op(jump) {
            _ if others_may_wait => self.flow.skip,
            Op::r#break => exit,
            _ => header,
        };
        self.go_to(Opcode::s_branch, target);
    }

    /// Ends for good the active lanes where a boolean is true.
    pub fn remove_lanes(&mut self, boolean: Value) {
        self.flow.has_removed_lanes = true;
        // The exits of the loops around must not bring them back.
        let entered: Vec<_> = self.flow.loops.iter().filter_map(|open| open.entered).collect();
        if !entered.is_empty() {
            let ended = self.active_lanes_where(boolean);
            for lanes in entered {
                self.mask_op_to(Opcode::s_and_not1_b32, lanes, &[lanes, ended]);
            }
        }
        let survives = self.condition(boolean).opposite();
        self.mask_op_to(survives.and_opcode(), EXEC, &[EXEC, survives.mask]);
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

    /// Whether a side of an `if` needs no code of its own: it only yields, perhaps constants that it makes.
    fn only_yields(&self, region: RegionId) -> bool {
        let (_, body) = self.function.regions[region].split_last().expect("a jump");
        !self.leaves(region) && body.iter().all(|&value| matches!(self.op(value), Op::load_const | Op::undef))
    }

    /// Whether a side of an `if` ends in a `break` or a `continue`.
    fn leaves(&self, region: RegionId) -> bool {
        self.op(self.function.jump(region)) != Op::r#yield
    }

    /// What is in a VGPR already is better left to share its register with the result.
    fn can_assign_early(&self, region: RegionId, result: usize) -> bool {
        let value = self.args(self.function.jump(region))[result];
        !self.is_vector(self.operands[value])
    }

    /// Makes the temporaries of phis. Masks that are written a few lanes at a time are live from here.
    fn declare_phis(&mut self, phis: &[Value], lanes: Lanes) {
        for &phi in phis {
            self.operands[phi] = self.temp(self.file(phi), self.dwords(phi));
            if lanes == Lanes::Active && self.bits(phi) == 1 {
                self.copy(self.operands[phi], Operand::Off);
            }
        }
    }

    /// Gives a phi a value.
    fn assign(&mut self, phi: Value, from: Operand, lanes: Lanes) {
        let to = self.operands[phi];
        match from {
            _ if from == to => {}
            _ if lanes == Lanes::All || self.bits(phi) != 1 => self.copy(to, from),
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
    fn assign_together(&mut self, phis: &[Value], values: &[Value], lanes: Lanes) {
        // The phis were made together, so their units are one run. A value in that run is copied aside first.
        let lowest = phis.first().and_then(|&phi| self.operands[phi].units().next());
        let highest = phis.last().and_then(|&phi| self.operands[phi].units().last());
        let mut sources = Vec::with_capacity(phis.len());
        for (&phi, &value) in phis.iter().zip(values) {
            let mut source = self.operands[value];
            let is_a_phi = source.units().any(|unit| (lowest..=highest).contains(&Some(unit)));
            if is_a_phi && source != self.operands[phi] {
                let staged = self.temp(self.file(phi), self.dwords(phi));
                self.copy(staged, source);
                source = staged;
            }
            sources.push(source);
        }
        for (&phi, source) in phis.iter().zip(sources) {
            self.assign(phi, source, lanes);
        }
    }

    fn new_block(&mut self) -> BlockId {
        self.code.blocks.push(Block::default())
    }

    /// `end` is the block after the `if` or loop that begins here.
    fn will_follow(&mut self, end: BlockId) {
        self.code.blocks[end].follows = Some(self.block);
    }

    /// Makes `block` the next in the layout, with the edges that it has been given.
    fn start(&mut self, block: BlockId) {
        self.code.blocks[block].loop_depth = self.flow.loops.len() as u16;
        self.code.blocks[block].runs = self.flow.loops.last().map(|innermost| innermost.runs);
        self.code.layout.push(block);
        self.block = block;
        // Another path may lead here, so nothing is known to be in a register.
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
