//! The hardware runs a task or a mesh workgroup as one warp. For a larger one, each thread plays one invocation of every
//! 32: the code between two barriers is there once for each warp that the workgroup would have had.
//!
//! Such a stretch of code is a *segment*. Each warp's copy of it runs under that warp's flag, which says whether the
//! invocation has got there. The branches and loops around barriers are *common*, and work on those flags. Values pass from one
//! segment to another through locals, for `vars_to_ssa` to clear away.

use ir::*;
use nvidia_isa::WARP_SIZE;
use rustc_hash::FxHashMap;

/// That makes eight copies of the code.
pub(super) const MAX_INVOCATIONS: u32 = 256;

/// Which warp reads a system value. It is in a decoration that no built-in input has a use for.
pub(super) fn warp_of(decorations: &Decorations) -> u32 {
    decorations.index.unwrap_or(0)
}

pub(super) fn fold(shader: &mut Shader) -> bool {
    let invocations: u32 = shader.info.local_size().iter().product();
    if invocations <= WARP_SIZE as u32 {
        return false;
    }
    let source = shader.function.clone();
    let b = &mut Builder::new(shader);
    let statements = b.take_instructions();

    let lane = b.shader.system_value(Builtin::SubgroupInvocationId, "gl_SubgroupInvocationID", TypeId::UINT);
    let lane = read(b, lane);
    let mut warps = Vec::new();
    for (number, first) in (0..).zip((0..invocations).step_by(WARP_SIZE)) {
        let threads = invocations - first;
        let exists = if threads < WARP_SIZE as u32 { expr!(b, (ult lane threads)) } else { b.bool(true) };
        warps.push(Warp::new(b, &source, number, exists));
    }
    Workgroup { source: &source, warps }.common_region(b, &statements, None);
    true
}

struct Workgroup<'a> {
    source: &'a Function,
    warps: Vec<Warp<'a>>,
}

impl Workgroup<'_> {
    /// `in_loop` is the innermost common loop.
    fn common_region(&mut self, b: &mut Builder, statements: &[Value], in_loop: Option<Value>) {
        let source = self.source;
        let is_common = |&value: &Value| is_common(source, value, in_loop.is_some());
        for run in statements.split_inclusive(is_common) {
            let common = run.last().copied().filter(is_common);
            let segment = &run[..run.len() - usize::from(common.is_some())];
            for warp in &mut self.warps {
                warp.segment(b, segment);
            }
            if let Some(common) = common {
                b.inherit(common);
                self.common_statement(b, common, in_loop);
            }
        }
    }

    fn common_statement(&mut self, b: &mut Builder, value: Value, in_loop: Option<Value>) {
        let Inst { op, imm, .. } = self.source[value];
        match op {
            Op::r#if => self.common_if(b, value, in_loop),
            Op::r#loop => self.common_loop(b, value),
            Op::terminate_if => self.each_warp(|warp| _ = warp.split_off(b, value)),
            Op::barrier => _ = b.emit(op, Shape::NONE, imm, &[]),
            _ => self.each_warp(|warp| warp.leave_body(b, value, in_loop.expect("a jump is in a loop"))),
        }
    }

    fn common_if(&mut self, b: &mut Builder, branch: Value, in_loop: Option<Value>) {
        let [first, second] = self.source.branches(branch).expect("an if");
        let take_first: Vec<Value> = self.warps.iter_mut().map(|warp| warp.split_off(b, branch)).collect();
        self.common_branch(b, branch, second, in_loop);
        let mut left_second = Vec::new();
        for (warp, takes_first) in self.warps.iter().zip(take_first) {
            left_second.push(read(b, warp.is_active));
            write(b, warp.is_active, takes_first);
        }
        self.common_branch(b, branch, first, in_loop);
        for (warp, has_left_second) in self.warps.iter().zip(left_second) {
            let has_left_either = expr!(b, (ior {read(b, warp.is_active)} has_left_second));
            write(b, warp.is_active, has_left_either);
        }
    }

    fn common_branch(&mut self, b: &mut Builder, branch: Value, region: RegionId, in_loop: Option<Value>) {
        let source = self.source;
        let statements = &source.regions[region];
        let Some((&end, rest)) = statements.split_last().filter(|&(&end, _)| source[end].op == Op::r#yield) else {
            return self.common_region(b, statements, in_loop);
        };
        self.common_region(b, rest, in_loop);
        self.each_warp(|warp| warp.if_active(b, |warp, b| warp.pass_on(b, end, &control(source, branch).results)));
    }

    /// A thread goes round while any of its invocations does.
    fn common_loop(&mut self, b: &mut Builder, repeated: Value) {
        let source = self.source;
        let no = b.bool(false);
        for warp in &mut self.warps {
            warp.if_active(b, |warp, b| warp.pass_on(b, repeated, &control(source, repeated).params));
            let exits = Exits { has_broken: new_local(b, Shape::BOOL), has_continued: new_local(b, Shape::BOOL) };
            write(b, exits.has_broken, no);
            warp.exits.insert(repeated, exits);
        }

        b.begin_loop();
        self.each_warp(|warp| write(b, warp.exits[&repeated].has_continued, no));
        self.common_region(b, &source.regions[source.loop_body(repeated).expect("a loop")], Some(repeated));
        let mut goes_on = no;
        for warp in &self.warps {
            let has_continued = read(b, warp.exits[&repeated].has_continued);
            write(b, warp.is_active, has_continued);
            goes_on = b.ior(goes_on, has_continued);
        }
        let is_finished = b.inot(goes_on);
        b.break_if(is_finished);
        b.end_loop();

        for warp in &self.warps {
            let has_broken = read(b, warp.exits[&repeated].has_broken);
            write(b, warp.is_active, has_broken);
        }
    }

    fn each_warp(&mut self, visit: impl FnMut(&mut Warp)) {
        self.warps.iter_mut().for_each(visit);
    }
}

/// Whether a statement has a barrier in it, or a way out of a common loop or of the shader.
fn is_common(function: &Function, statement: Value, is_in_common_loop: bool) -> bool {
    match function[statement] {
        Inst { imm: Imm::Barrier(barrier), .. } => barrier.execution > Some(Scope::Subgroup),
        Inst { op: Op::terminate_if, .. } => true,
        Inst { op: Op::r#break | Op::r#continue, .. } => is_in_common_loop,
        Inst { op, .. } => {
            let mut inner = function.inner_regions(statement).iter().flat_map(|&region| &function.regions[region]);
            inner.any(|&value| is_common(function, value, is_in_common_loop && op == Op::r#if))
        }
    }
}

/// The flags that say how an invocation has left the body of a common loop.
#[derive(Clone, Copy)]
struct Exits {
    has_broken: VarId,
    has_continued: VarId,
}

/// Copies the code for one warp.
struct Warp<'a> {
    source: &'a Function,
    number: u32,
    is_active: VarId,
    exits: FxHashMap<Value, Exits>,
    /// Its own locals and system values.
    variables: SideTable<VarId, Option<VarId>>,
    /// The values of the segment that is being copied.
    copies: FxHashMap<Value, Value>,
    /// Where the others are, and all phis.
    locals: SideTable<Value, Option<VarId>>,
    uses_left: SideTable<Value, u32>,
}

impl<'a> Warp<'a> {
    fn new(b: &mut Builder, source: &'a Function, number: u32, exists: Value) -> Self {
        let is_active = new_local(b, Shape::BOOL);
        write(b, is_active, exists);
        Self {
            source,
            number,
            is_active,
            exits: FxHashMap::default(),
            variables: SideTable::default(),
            copies: FxHashMap::default(),
            locals: SideTable::default(),
            uses_left: source.use_counts(),
        }
    }

    fn if_active(&mut self, b: &mut Builder, build: impl FnOnce(&mut Self, &mut Builder)) {
        let is_active = read(b, self.is_active);
        b.begin_if(is_active);
        build(self, b);
        b.end_if();
    }

    fn segment(&mut self, b: &mut Builder, statements: &[Value]) {
        self.if_active(b, |warp, b| {
            for &statement in statements {
                warp.copy(b, statement, [None; 2]);
            }
            for statement in statements {
                if let Some(&copy) = warp.copies.get(statement).filter(|_| warp.uses_left[*statement] > 0) {
                    let local = warp.local(b, *statement);
                    write(b, local, copy);
                }
            }
        });
        self.copies.clear();
    }

    /// Makes the invocation inactive if the condition of a statement holds for it, and tells whether it has done so.
    fn split_off(&mut self, b: &mut Builder, statement: Value) -> Value {
        let condition = self.operand(b, self.source.args(statement)[0]);
        let was_active = read(b, self.is_active);
        let stays = expr!(b, (iand was_active (inot condition)));
        write(b, self.is_active, stays);
        b.iand(was_active, condition)
    }

    /// A `break` or a `continue` of a common loop.
    fn leave_body(&mut self, b: &mut Builder, jump: Value, repeated: Value) {
        let Control { params, results, .. } = control(self.source, repeated);
        let Exits { has_broken, has_continued } = self.exits[&repeated];
        let (phis, exit) =
            if self.source[jump].op == Op::r#break { (results, has_broken) } else { (params, has_continued) };
        self.if_active(b, |warp, b| {
            warp.pass_on(b, jump, phis);
            let yes = b.bool(true);
            write(b, exit, yes);
        });
        let no = b.bool(false);
        write(b, self.is_active, no);
    }

    /// Gives the operands of a jump or a loop to some phis.
    fn pass_on(&mut self, b: &mut Builder, from: Value, phis: &[Value]) {
        let operands = self.operands(b, from);
        for (&phi, operand) in phis.iter().zip(operands) {
            let local = self.local(b, phi);
            write(b, local, operand);
        }
    }

    /// `around` are the innermost `if` and the innermost loop within the segment.
    fn copy(&mut self, b: &mut Builder, value: Value, [in_if, in_loop]: [Option<Value>; 2]) {
        let source = self.source;
        let phis_of = |construct: Option<Value>| control(source, construct.expect("a jump has its target"));
        let copy_region = |warp: &mut Self, b: &mut Builder, region: RegionId, around| {
            source.regions[region].iter().for_each(|&inner| warp.copy(b, inner, around));
        };
        b.inherit(value);
        match source[value].op {
            op if is_made_at_each_use(op) => {}
            Op::r#if => {
                let [first, second] = source.branches(value).expect("an if");
                let condition = self.operand(b, source.args(value)[0]);
                b.begin_if(condition);
                copy_region(self, b, first, [Some(value), in_loop]);
                b.begin_else();
                copy_region(self, b, second, [Some(value), in_loop]);
                b.end_if();
            }
            Op::r#loop => {
                self.pass_on(b, value, &control(source, value).params);
                b.begin_loop();
                copy_region(self, b, source.loop_body(value).expect("a loop"), [in_if, Some(value)]);
                b.end_loop();
            }
            Op::r#yield => self.pass_on(b, value, &phis_of(in_if).results),
            op @ (Op::r#break | Op::r#continue) => {
                let Control { params, results, .. } = phis_of(in_loop);
                self.pass_on(b, value, if op == Op::r#break { results } else { params });
                b.jump(op, &[]);
            }
            _ => {
                let operands = self.operands(b, value);
                let copy = self.again(b, value, &operands);
                self.copies.insert(value, copy);
            }
        }
    }

    fn again(&mut self, b: &mut Builder, value: Value, operands: &[Value]) -> Value {
        let inst = self.source[value];
        if let Some(variable) = inst.variable() {
            let own = self.variable(b, variable);
            return b.deref_var(own);
        }
        let copy = b.shader.function.create(inst, operands);
        b.append(copy);
        copy
    }

    fn operands(&mut self, b: &mut Builder, user: Value) -> Vec<Value> {
        let source = self.source;
        let operand = |&arg: &Value| {
            // A deref may be made again in any later segment, and need its index there.
            if !source[user].op.is_deref() {
                self.uses_left[arg] -= 1;
            }
            self.operand(b, arg)
        };
        source.args(user).iter().map(operand).collect()
    }

    fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
        if is_made_at_each_use(self.source[value].op) {
            let operands = self.operands(b, value);
            return self.again(b, value, &operands);
        }
        self.copies.get(&value).copied().unwrap_or_else(|| {
            let local = self.local(b, value);
            read(b, local)
        })
    }

    fn local(&mut self, b: &mut Builder, value: Value) -> VarId {
        *self.locals[value].get_or_insert_with(|| new_local(b, self.source.shape(value)))
    }

    fn variable(&mut self, b: &mut Builder, id: VarId) -> VarId {
        if !matches!(b.shader.variables[id].mode, Mode::Temp | Mode::In) {
            return id;
        }
        *self.variables[id].get_or_insert_with(|| {
            let mut own = b.shader.variables[id].clone();
            if own.mode == Mode::In {
                own.decorations.index = Some(self.number);
            }
            b.shader.variables.push(own)
        })
    }
}

/// A deref cannot be kept in a local, and a constant need not be.
fn is_made_at_each_use(op: Op) -> bool {
    op.is_deref() || matches!(op, Op::load_const | Op::undef)
}

fn control(function: &Function, construct: Value) -> &Control {
    function.control(construct).expect("an if or a loop")
}

fn new_local(b: &mut Builder, shape: Shape) -> VarId {
    let deref = b.local_like(shape);
    b.shader.pointee(deref).variable()
}

fn read(b: &mut Builder, variable: VarId) -> Value {
    let deref = b.deref_var(variable);
    b.load(deref)
}

fn write(b: &mut Builder, variable: VarId, value: Value) {
    let deref = b.deref_var(variable);
    b.store(deref, value);
}
