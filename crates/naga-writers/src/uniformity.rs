//! Which instructions all invocations of a workgroup reach together, by the rules that WGSL checks barriers with
//! (WGSL section 15.2).
//!
//! Those rules cannot prove a value uniform if it is loaded from memory that can be written. GLSL asks only that a
//! barrier's condition is in fact uniform. So such a condition is *agreed*: it is passed through a workgroup variable
//! and `workgroupUniformLoad`, whose result WGSL takes as uniform.

use ir::*;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    #[default]
    Uniform,
    /// The same in all invocations, by more than WGSL looks at: from writable memory at one address, for example.
    Unprovable,
    /// From something that is each invocation's own.
    Divergent,
}

#[derive(Default)]
pub struct Uniformity {
    values: SideTable<Value, Level>,
    locals: SideTable<VarId, Level>,
    /// Of the conditions that lead to each barrier and `if`; for a loop, of those that lead to its jumps.
    control: SideTable<Value, Level>,
    is_agreed: SideTable<Value, bool>,
    /// What the fences that cannot be barriers would have ordered.
    pub omitted_fences: Storage,
    /// A loop may spin on another invocation's store, so an added barrier could deadlock.
    may_spin: bool,
    has_changed: bool,
}

/// Where the jumps of a region lead.
#[derive(Clone, Copy, Default)]
struct Targets<'a> {
    yields: &'a [Value],
    innermost_loop: Option<&'a Control>,
}

impl Uniformity {
    pub fn of(shader: &Shader) -> Self {
        let function = &shader.function;
        if !function.any(|value| function[value].op == Op::barrier) {
            return Self::default();
        }
        // The first analysis finds the conditions to agree on, and the second takes those for uniform.
        let mut first = Self::default();
        first.settle(shader);
        first.choose_agreed(function, function.body, false);
        let mut second = Self { is_agreed: first.is_agreed, ..Self::default() };
        second.settle(shader);
        second.may_spin = function.any(|value| second.control[value] != Level::Uniform && polls_memory(shader, value));
        function.walk(function.body, &mut |value| {
            if let Imm::Barrier(barrier) = function[value].imm
                && !waits(function, value)
                && !second.can_wait_at(value)
            {
                second.omitted_fences |= barrier.storage;
            }
        });
        second
    }

    /// `value` is a barrier or an `if`.
    pub fn is_reached_by_all(&self, value: Value) -> bool {
        self.control[value] == Level::Uniform
    }

    /// Whether a fence can be written as a barrier, with no risk of a hang.
    pub fn can_wait_at(&self, fence: Value) -> bool {
        self.is_reached_by_all(fence) && !self.may_spin
    }

    pub fn must_be_agreed(&self, branch: Value) -> bool {
        self.is_agreed[branch]
    }

    fn settle(&mut self, shader: &Shader) {
        self.has_changed = true;
        while std::mem::take(&mut self.has_changed) {
            self.region(shader, shader.function.body, Level::Uniform, Targets::default());
        }
    }

    /// Gives the level of the conditions that lead to the region's `break`s and `continue`s.
    fn region(&mut self, shader: &Shader, region: RegionId, mut control: Level, targets: Targets) -> Level {
        let function = &shader.function;
        let mut jumps = Level::Uniform;
        for &value in &function.regions[region] {
            let args = function.args(value);
            let operands = args.iter().map(|&arg| self.values[arg]).max().unwrap_or_default();
            match (function[value].op, function.control(value), targets.innermost_loop) {
                (Op::r#if, Some(branch), _) => {
                    self.control[value] = control;
                    let inner = if self.is_agreed[value] { control } else { control.max(operands) };
                    let targets = Targets { yields: &branch.results, ..targets };
                    for &side in &branch.regions {
                        jumps = jumps.max(self.region(shader, side, inner, targets));
                    }
                    control = control.max(jumps);
                }
                (Op::r#loop, Some(repeated), _) => {
                    self.assign(&repeated.params, args, control);
                    let body = repeated.regions[0];
                    let inner = control.max(self.control[value]);
                    let exits =
                        self.region(shader, body, inner, Targets { yields: &[], innermost_loop: Some(repeated) });
                    if exits > self.control[value] && function.has_loop_jump(body, Op::r#continue) {
                        self.control[value] = exits;
                        self.has_changed = true;
                    }
                }
                (Op::r#yield, ..) => self.assign(targets.yields, args, control),
                (op @ (Op::r#break | Op::r#continue), _, Some(enclosing)) => {
                    let phis = if op == Op::r#break { &enclosing.results } else { &enclosing.params };
                    self.assign(phis, args, control);
                    jumps = control;
                }
                (Op::barrier, ..) => self.control[value] = control,
                (Op::store_deref, ..) => {
                    if let Some(local) = shader.root_variable(args[0])
                        && shader.variables[local].mode == Mode::Temp
                    {
                        self.has_changed |= raise(&mut self.locals[local], operands.max(control));
                    }
                }
                _ if is_workgroup_uniform_id(shader, value) => self.values[value] = Level::Unprovable,
                _ => self.values[value] = operands.max(self.own_level(shader, value)),
            }
        }
        jumps
    }

    fn assign(&mut self, phis: &[Value], values: &[Value], control: Level) {
        for (&phi, &value) in phis.iter().zip(values) {
            let level = control.max(self.values[value]);
            self.has_changed |= raise(&mut self.values[phi], level);
        }
    }

    /// What an instruction adds to the level of its operands.
    fn own_level(&self, shader: &Shader, value: Value) -> Level {
        use Builtin::*;
        let op = shader.function[value].op;
        if op.is(Attributes::DIVERGENT) || Op::SUBGROUP_OPS.contains(&op) {
            return Level::Divergent;
        }
        if !matches!(op, Op::load_deref | Op::image_deref_load) {
            return Level::Uniform;
        }
        let Some(id) = shader.root_variable(shader.function.args(value)[0]) else { return Level::Uniform };
        let Variable { mode, decorations, .. } = &shader.variables[id];
        match mode {
            _ if op == Op::image_deref_load => Level::Unprovable,
            Mode::In
                if matches!(decorations.builtin, Some(WorkgroupId | NumWorkgroups | SubgroupSize | NumSubgroups)) =>
            {
                Level::Uniform
            }
            Mode::In => Level::Divergent,
            Mode::Temp => self.locals[id],
            Mode::Ssbo if decorations.access.contains(Access::READONLY) => Level::Uniform,
            // A constant table is written as a private variable.
            Mode::Ssbo | Mode::Shared | Mode::Constant => Level::Unprovable,
            _ => Level::Uniform,
        }
    }

    /// Marks the unprovable branches that decide whether a barrier is reached, and tells whether the region has a
    /// barrier or a jump that passes one by.
    fn choose_agreed(&mut self, function: &Function, region: RegionId, loop_waits: bool) -> bool {
        let mut decides = false;
        for &value in &function.regions[region] {
            decides |= match function[value].op {
                Op::r#break | Op::r#continue => loop_waits,
                Op::r#loop => {
                    let body = function.inner_regions(value)[0];
                    let mut has_barrier = false;
                    function.walk(body, &mut |inner| has_barrier |= waits(function, inner));
                    has_barrier && self.choose_agreed(function, body, true)
                }
                Op::r#if => {
                    let mut guards = false;
                    for &side in function.inner_regions(value) {
                        guards |= self.choose_agreed(function, side, loop_waits);
                    }
                    self.is_agreed[value] = guards && self.values[function.args(value)[0]] == Level::Unprovable;
                    guards
                }
                _ => waits(function, value),
            };
        }
        decides
    }
}

/// Whether a value that is made from an invocation's number is the same throughout its workgroup: the number along an
/// axis of size 1, or its quotient by a multiple of the size.
fn is_workgroup_uniform_id(shader: &Shader, value: Value) -> bool {
    let function = &shader.function;
    let (number, divisor) = match (function[value].op, function.args(value)) {
        (Op::udiv, &[number, divisor]) => (number, function.scalar_constant(divisor)),
        (Op::ushr, &[number, shift]) => (number, function.scalar_constant(shift).map(|shift| 1 << (shift % 32))),
        _ => (value, Some(1)),
    };
    let Some(divisor) = divisor else { return false };
    invocation_axis(shader, number).is_some_and(|axis| divisor.is_multiple_of(shader.info.local_size()[axis].into()))
}

/// The axis, if the value is one component of `gl_GlobalInvocationID` or `gl_LocalInvocationID`.
fn invocation_axis(shader: &Shader, value: Value) -> Option<usize> {
    let function = &shader.function;
    let Imm::Swizzle(swizzle) = function[value].imm else { return None };
    let load = function.args(value)[0];
    if function.shape(value).components != 1 || function[load].op != Op::load_deref {
        return None;
    }
    let variable = function[function.args(load)[0]].variable()?;
    let builtin = shader.variables[variable].decorations.builtin?;
    matches!(builtin, Builtin::GlobalInvocationId | Builtin::LocalInvocationId).then_some(swizzle[0].into())
}

fn waits(function: &Function, value: Value) -> bool {
    matches!(function[value].imm, Imm::Barrier(barrier) if barrier.execution >= Some(Scope::Workgroup))
}

/// Whether an instruction is a loop that reads what other invocations store.
fn polls_memory(shader: &Shader, value: Value) -> bool {
    let function = &shader.function;
    let Some(body) = function.loop_body(value) else { return false };
    let mut polls = false;
    function.walk(body, &mut |inner| {
        polls |= function[inner].op == Op::deref_atomic || shader.load_access(inner).contains(Access::VOLATILE);
    });
    polls
}

/// Tells whether that changed it.
fn raise(level: &mut Level, to: Level) -> bool {
    let is_higher = to > *level;
    *level = to.max(*level);
    is_higher
}
