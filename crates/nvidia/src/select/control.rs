//! Branches, loops and convergence barriers.
//!
//! Threads that take different ways run apart until they meet at a `BSYNC`. So a divergent `if` or loop has a `BSSY` before
//! it and a `BSYNC` after it, with a barrier for each level of nesting. A thread that jumps out of the construct first
//! leaves the barrier with `BREAK`, or the others would wait for it for ever.

use ir::{Attributes, Op, OriginId, RegionId, Shape, Stage, Value};
use machine::facts::Uniformity;
use middle::analysis::trips;
use middle::lower::words::word_count;
use nvidia_isa::{File, Instruction, Opcode, Register, Source};

use super::{Selector, Word};
use crate::mir::{Block, BlockId, Class, Role, ShortBranch, instruction, target};

/// A side with more IR than this is not worth keeping its predicate alive for.
const MAX_SHORT_SIDE: usize = 32;

/// A region that is open.
#[derive(Clone, Copy)]
pub struct Scope {
    depth: u16,
    region: RegionId,
}

/// The control flow that is open around the current block.
#[derive(Default)]
pub struct Flow {
    regions: Vec<RegionId>,
    loops: Vec<Loop>,
    /// How many convergence barriers are in use.
    barriers: u32,
    /// The warp may have split.
    pub is_divergent: bool,
    /// Some threads may have exited.
    pub has_lost_threads: bool,
}

impl Flow {
    pub fn depth(&self) -> u16 {
        self.regions.len() as u16
    }

    pub fn scope(&self) -> Scope {
        Scope { depth: self.depth(), region: *self.regions.last().expect("a region") }
    }

    /// Whether all that was done in a scope so far has been done on the way here.
    pub fn is_within(&self, scope: Scope) -> bool {
        self.regions.get(usize::from(scope.depth) - 1) == Some(&scope.region)
    }
}

#[derive(Clone, Copy)]
struct Loop {
    value: Value,
    on_break: Jump,
    on_continue: Jump,
    /// An estimate of how often the body runs, in all the trips of the loops around it.
    runs: f32,
}

#[derive(Clone, Copy)]
struct Jump {
    to: BlockId,
    /// How many barriers are in use there.
    barriers: u32,
}

/// What comes after a statement, before anything else is done.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sequel {
    Work,
    /// A `BSYNC`, which brings the statement's threads together as well as one of its own would.
    Meeting,
    Exit,
}

/// Where the threads of a construct come together.
#[derive(Clone, Copy)]
struct Join {
    /// What they branch to. If there is a barrier, this block is only its `BSYNC`.
    entry: BlockId,
    after: BlockId,
    barrier: Option<Register>,
}

impl Selector<'_> {
    pub fn program(&mut self) {
        self.enter(self.function.body);
        self.statements(&self.function.regions[self.function.body], Sequel::Exit);
        // A fragment shader has ended with its results.
        if self.shader.stage != Stage::Fragment {
            self.origin = OriginId::default();
            self.push(Instruction::new(Opcode::Exit), Role::Control);
        }
    }

    fn enter(&mut self, region: RegionId) {
        self.flow.regions.push(region);
        self.plan_accesses(region);
    }

    fn statements(&mut self, values: &[Value], sequel: Sequel) {
        let is_work = |&value: &Value| !matches!(self.op(value), Op::load_const | Op::undef);
        let last = values.iter().rposition(is_work);
        for (index, &value) in values.iter().enumerate() {
            self.current = value;
            self.origin = self.function[value].origin;
            match self.op(value) {
                Op::r#if => self.if_statement(value, if Some(index) == last { sequel } else { Sequel::Work }),
                Op::r#loop => self.loop_statement(value),
                _ => self.instruction(value),
            }
        }
    }

    /// A region with its jump. `results` are the phis that a `yield` writes, and `sequel` comes after the `yield`.
    fn region(&mut self, region: RegionId, results: &[Value], sequel: Sequel) {
        let (&jump, body) = self.function.regions[region].split_last().expect("a jump");
        self.enter(region);
        self.statements(body, if self.yields(region) { sequel } else { Sequel::Work });
        self.origin = self.function[jump].origin;
        let innermost = || self.function.control(self.flow.loops.last().expect("a loop").value).expect("a loop");
        let phis = match self.op(jump) {
            Op::r#break => &innermost().results,
            Op::r#continue => &innermost().params,
            _ => results,
        };
        self.assign(phis, self.args(jump));
        self.flow.regions.pop();
    }

    /// Goes where the jump at the end of a region says. A `yield` goes to `end`.
    fn leave(&mut self, region: RegionId, end: BlockId) {
        let Jump { to, barriers } = match (self.op(self.function.jump(region)), self.flow.loops.last()) {
            (Op::r#break, Some(innermost)) => innermost.on_break,
            (Op::r#continue, Some(innermost)) => innermost.on_continue,
            _ => Jump { to: end, barriers: self.flow.barriers },
        };
        for number in (barriers..self.flow.barriers).rev() {
            self.push(instruction(Opcode::Break, &[Register::new(File::Barrier, number).into()]), Role::Control);
        }
        self.branch(Source::TRUE, to);
    }

    fn if_statement(&mut self, value: Value, sequel: Sequel) {
        let [mut first, mut second] = self.function.branches(value).expect("an if");
        let mut condition = self.get(self.args(value)[0]);
        // An empty side is cheapest last, and a side that jumps is cheapest first.
        if self.is_empty(first) || (self.yields(first) && !self.yields(second)) {
            std::mem::swap(&mut first, &mut second);
            condition = condition.negated();
        }
        let results = &self.function.control(value).expect("an if").results;
        if sequel == Sequel::Exit && self.is_empty(second) && results.is_empty() {
            self.push(Instruction::new(Opcode::Exit).guarded(condition.negated()), Role::Control);
            self.flow.has_lost_threads = true;
            return self.region(first, results, sequel);
        }

        self.declare_phis(results);
        let splits = self.facts[self.args(value)[0]].uniformity == Uniformity::Divergent;
        let is_short = self.is_short(first) && (!self.yields(first) || self.is_short(second));
        // A uniform instruction can have no guard from the threads' predicates.
        self.hoisting_uniforms(splits || (is_short && self.yields(first)), |this| {
            this.two_sides(value, condition, [first, second], sequel, is_short);
        });
    }

    /// The first side runs where the condition holds.
    fn two_sides(
        &mut self,
        value: Value,
        condition: Source,
        [first, second]: [RegionId; 2],
        sequel: Sequel,
        is_short: bool,
    ) {
        let results = &self.function.control(value).expect("an if").results;
        let splits = self.facts[self.args(value)[0]].uniformity == Uniformity::Divergent;
        let both_yield = self.yields(first) && self.yields(second);
        let head = self.block;
        let join = self.begin_join(splits && both_yield && sequel == Sequel::Work);
        self.code.blocks[join.entry].follows_exits = self.facts[value].has_jumps;
        let sequel = if join.barrier.is_some() { Sequel::Meeting } else { sequel };

        let blocks = [self.new_block(), self.new_block()];
        self.branch(condition.negated(), blocks[1]);
        self.code.blocks[blocks[0]].lane_predecessors.push(head);
        let was_divergent = self.flow.is_divergent;
        self.flow.is_divergent |= splits;
        for (region, block) in [first, second].into_iter().zip(blocks) {
            self.start(block);
            self.region(region, results, sequel);
            if is_short && (region == first || both_yield) {
                self.push(instruction(Opcode::Nop, &[condition]), Role::KeepAlive);
            }
            self.leave(region, join.entry);
        }
        if is_short {
            let meeting = join.barrier.map(|_| join.entry);
            self.code.short_branches.push(ShortBranch {
                head,
                first: blocks[0],
                second: both_yield.then_some(blocks[1]),
                meeting,
            });
        }
        self.origin = self.function[value].origin;
        self.end_join(join);
        self.flow.is_divergent = was_divergent;
    }

    fn loop_statement(&mut self, value: Value) {
        let control = self.function.control(value).expect("a loop");
        self.declare_phis(&control.params);
        self.declare_phis(&control.results);
        self.assign(&control.params, self.args(value));
        let splits = self.facts[value].has_divergent_break || self.facts[value].has_divergent_continue;
        self.hoisting_uniforms(splits, |this| this.trips(value));
    }

    fn trips(&mut self, value: Value) {
        let facts = self.facts[value];
        let body = self.function.loop_body(value).expect("a loop");
        let exit = self.begin_join(facts.has_divergent_break);
        let header = self.new_block();
        let on_break = Jump { to: exit.entry, barriers: self.flow.barriers };
        let outer_runs = self.flow.loops.last().map_or(1.0, |outer| outer.runs);
        let runs = (outer_runs * trips::estimate(self.function, value)).min(1e15);
        self.flow.loops.push(Loop { value, on_break, on_continue: Jump { to: header, ..on_break }, runs });
        let was_divergent = self.flow.is_divergent;
        self.flow.is_divergent |= facts.has_divergent_break || facts.has_divergent_continue;
        self.code.blocks[header].lane_predecessors.push(self.block);
        self.start(header);

        // Threads that reach a loop's only `continue`, at its end, are together already. From any other they must wait,
        // or their next trip would set the barriers that the rest are still using.
        let mut has_early_continue = false;
        self.function.walk_loop_jumps(body, &mut |jump| {
            has_early_continue |= self.op(jump) == Op::r#continue && jump != self.function.jump(body);
        });
        let latch = (facts.has_divergent_continue && has_early_continue).then(|| self.begin_join(true));
        if let Some(latch) = latch {
            self.code.blocks[latch.entry].follows_exits = true;
            self.flow.loops.last_mut().expect("a loop").on_continue =
                Jump { to: latch.entry, barriers: self.flow.barriers };
        }
        self.region(body, &[], Sequel::Work);
        self.leave(body, header);
        self.origin = self.function[value].origin;
        if let Some(latch) = latch {
            self.end_join(latch);
            self.branch(Source::TRUE, header);
        }
        self.flow.loops.pop();
        self.end_join(exit);
        self.flow.is_divergent = was_divergent;
    }

    fn begin_join(&mut self, needs_barrier: bool) -> Join {
        let entry = self.new_block();
        self.code.blocks[entry].follows = Some(self.block);
        let has_barrier_left = self.flow.barriers < File::Barrier.size();
        if needs_barrier && !has_barrier_left && self.function.any(|value| self.op(value).is(Attributes::CONVERGENT)) {
            self.refuse("more than 16 levels of divergent branches and loops, in a shader whose threads work together");
        }
        if !needs_barrier || !has_barrier_left {
            return Join { entry, after: entry, barrier: None };
        }
        let barrier = Register::new(File::Barrier, self.flow.barriers);
        self.flow.barriers += 1;
        let after = self.new_block();
        self.push(instruction(Opcode::Bssy, &[target(after)]).writing(0, barrier), Role::Control);
        Join { entry, after, barrier: Some(barrier) }
    }

    fn end_join(&mut self, Join { entry, after, barrier }: Join) {
        self.start(entry);
        let Some(barrier) = barrier else { return };
        self.push(instruction(Opcode::Bsync, &[barrier.into()]), Role::Control);
        self.flow.barriers -= 1;
        self.code.blocks[after].lane_predecessors.push(entry);
        self.code.blocks[after].follows = Some(entry);
        self.start(after);
    }

    fn new_block(&mut self) -> BlockId {
        self.code.blocks.push(Block::default())
    }

    fn start(&mut self, id: BlockId) {
        let block = &mut self.code.blocks[id];
        block.loop_depth = self.flow.loops.len() as u16;
        block.runs = self.flow.loops.last().map(|innermost| innermost.runs);
        self.code.layout.push(id);
        self.block = id;
    }

    fn branch(&mut self, guard: Source, to: BlockId) {
        self.push(instruction(Opcode::Bra, &[target(to)]).guarded(guard), Role::Control);
        self.code.blocks[to].lane_predecessors.push(self.block);
    }

    /// The units of one construct's phis have consecutive numbers.
    fn declare_phis(&mut self, phis: &[Value]) {
        for &phi in phis {
            let shape = self.function.shape(phi);
            let class = if shape == Shape::BOOL { Class::Predicate } else { Class::General };
            let first = self.code.temporary(class, word_count(shape) as u8);
            self.define_run(phi, first.into());
        }
    }

    /// Writes all the phis as if at once.
    fn assign(&mut self, phis: &[Value], values: &[Value]) {
        let destinations =
            phis.iter().flat_map(|&phi| self.words_of(phi)).filter_map(|word| word.and_then(Source::register));
        let sources = values.iter().flat_map(|&value| self.words_of(value)).copied();
        let mut moves: Vec<(Register, Word)> = destinations.zip(sources).collect();
        let Some(&(first, _)) = moves.first() else { return };
        moves.retain(|&(to, word)| word != Some(to.into()));
        for (to, word) in &mut moves {
            let is_overwritten_first = |from: Register| (first.number..to.number).contains(&from.number);
            if let Some(from) = word.and_then(Source::register).filter(|&from| is_overwritten_first(from)) {
                let saved = self
                    .code
                    .temporary(if from.file == File::Predicate { Class::Predicate } else { Class::General }, 1);
                self.copy(saved, *word);
                *word = Some(saved.into());
            }
        }
        for (to, word) in moves {
            self.copy(to, word);
        }
    }

    fn yields(&self, region: RegionId) -> bool {
        self.op(self.function.jump(region)) == Op::r#yield
    }

    fn is_empty(&self, region: RegionId) -> bool {
        self.function.regions[region].len() == 1 && self.yields(region)
    }

    fn is_short(&self, region: RegionId) -> bool {
        let values = &self.function.regions[region];
        values.len() <= MAX_SHORT_SIDE && values.iter().all(|&value| self.function.control(value).is_none())
    }
}
