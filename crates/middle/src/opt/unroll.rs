//! Unrolls small innermost loops whose trip count is known.
//!
//! The count is found by running the loop on its constant parameters alone. The copies stay inside the loop, which
//! then never repeats, so that other exits still work; [`super::simplify`] and [`super::unloop`] clear that away.

use ir::*;
use smallvec::SmallVec;

/// A loop may grow to this many operations for each iteration that `max_unroll_iterations` allows.
const OPERATIONS_PER_ITERATION: u32 = 26;
/// How much further a loop may grow if its source asks for it, or if that takes an array out of memory.
const FORCED_GROWTH: u32 = 8;
/// No loop is unrolled in a function that has had this many instructions.
const FUNCTION_LIMIT: usize = 1 << 20;

/// The most that `max_unroll_iterations` can ask for.
const MAX_ITERATIONS: u32 = 1024;
/// How many instructions deep an exit's condition, or a parameter's next value, is evaluated.
const EVALUATION_DEPTH: u32 = 6;

pub fn unroll(shader: &mut Shader) -> bool {
    unroll_until(shader, FUNCTION_LIMIT)
}

/// For code that has not been simplified, and so may be dead: it stops once the function has grown by a quarter.
pub fn unroll_sparingly(shader: &mut Shader) -> bool {
    unroll_until(shader, FUNCTION_LIMIT.min(shader.function.created() / 4 * 5))
}

fn unroll_until(shader: &mut Shader, limit: usize) -> bool {
    if !shader.function.may_have_loops() {
        return false;
    }
    let mut progress = false;
    let mut copies = Forwarding::default();
    for value in shader.function.filter(|value| shader.function[value].op == Op::r#loop) {
        let body = shader.function.loop_body(value).expect("a loop");
        if shader.function.created() <= limit
            && let Some(passes) = passes_if_worthwhile(shader, value, body)
        {
            copy_body(&mut shader.function, value, body, passes, &mut copies);
            progress = true;
        }
    }
    progress
}

/// How many copies of the body to make: one more than the trips, since the last runs up to the exit.
fn passes_if_worthwhile(shader: &Shader, value: Value, body: RegionId) -> Option<u32> {
    let function = &shader.function;
    let flags = function[value].flags;
    if !has_one_latch(function, body) || flags.contains(Flags::DONT_FLATTEN) {
        return None;
    }
    let is_forced = flags.contains(Flags::FLATTEN);
    let most = shader.options.max_unroll_iterations.min(MAX_ITERATIONS);
    let trips = trip_count(function, value, body, if is_forced { most * FORCED_GROWTH } else { most })?;

    let contents = Contents::of(shader, body, trips);
    let growth = if is_forced || contents.walks_array { FORCED_GROWTH } else { 1 };
    let budget = most * OPERATIONS_PER_ITERATION * growth;
    let is_within_budget = u64::from(contents.operations) * u64::from(trips) <= budget.into();
    // Copies of an inner loop gain little, unless they free an array.
    let has_gain = !contents.holds_loop || trips <= 1 || (is_forced && contents.indexes_local);
    (has_gain && is_within_budget).then_some(trips + 1)
}

/// Whether the only `continue` is at the end of the body.
fn has_one_latch(function: &Function, body: RegionId) -> bool {
    let mut continues = 0;
    function.walk_loop_jumps(body, &mut |jump| {
        if function[jump].op == Op::r#continue {
            continues += 1;
        }
    });
    continues == 1 && function[function.jump(body)].op == Op::r#continue
}

/// What a loop's body holds.
#[derive(Default)]
struct Contents {
    /// Without those that usually cost nothing.
    operations: u32,
    holds_loop: bool,
    /// A phi indexes a local, input or output array that has an element for each trip.
    walks_array: bool,
    /// Something other than a constant indexes a local.
    indexes_local: bool,
}

impl Contents {
    fn of(shader: &Shader, body: RegionId, trips: u32) -> Self {
        let function = &shader.function;
        let mut contents = Self::default();
        function.walk(body, &mut |value| match function[value].op {
            Op::load_const | Op::undef | Op::vec | Op::mov | Op::fneg | Op::fabs | Op::deref_var | Op::deref_struct => {
            }
            Op::deref_array => contents.add_index(shader, value, trips),
            Op::r#continue => contents.holds_loop |= value != function.jump(body),
            _ => contents.operations += 1,
        });
        contents
    }

    fn add_index(&mut self, shader: &Shader, deref: Value, trips: u32) {
        let function = &shader.function;
        let array = shader.pointee(function.args(deref)[0]);
        let index = function.args(deref)[1];
        self.indexes_local |= array.mode == Mode::Temp && function[index].op != Op::load_const;

        // WGSL's indices are clamped.
        let unclamped = if function[index].op == Op::umin { function.args(index) } else { &[index] };
        let is_counted = unclamped.iter().any(|&value| function[value].op == Op::phi);
        let is_walked = shader.types.elements(array.ty).is_some_and(|(_, length)| length == trips);
        self.walks_array |= is_walked && is_counted && matches!(array.mode, Mode::Temp | Mode::In | Mode::Out);
    }
}

/// How many times the loop repeats at most, if that is known and within `limit`.
fn trip_count(function: &Function, value: Value, body: RegionId, limit: u32) -> Option<u32> {
    let exits: SmallVec<[Exit; 4]> =
        function.regions[body].iter().filter_map(|&inner| Exit::of(function, inner)).collect();
    let mut iteration = Iteration {
        function,
        params: &function.control(value)?.params,
        known: function.args(value).iter().map(|&initial| function.scalar_constant(initial)).collect(),
    };
    for trips in 0..=limit {
        if exits.iter().any(|exit| iteration.takes(exit) == Some(true)) {
            return Some(trips);
        }
        if trips > 0 && exits.iter().all(|exit| iteration.takes(exit).is_none()) {
            break;
        }
        let next_values = function.args(function.jump(body));
        iteration.known = next_values.iter().map(|&next| iteration.evaluate(next, EVALUATION_DEPTH)).collect();
    }
    None
}

/// An `if` directly in a loop's body, one branch of which ends in a `break`.
struct Exit {
    condition: Value,
    /// The value of the condition that takes that branch.
    leaves_on: bool,
    /// Stands in for the condition's second operand.
    upper_bound: Option<u64>,
}

impl Exit {
    fn of(function: &Function, value: Value) -> Option<Self> {
        let side =
            function.branches(value)?.iter().position(|&side| function[function.jump(side)].op == Op::r#break)?;
        let condition = function.args(value)[0];
        let leaves_on = side == 0;
        Some(Self { condition, leaves_on, upper_bound: upper_bound(function, condition, leaves_on) })
    }
}

/// A loop that counts up to the lesser of a constant and something else stops at the constant, if not before.
fn upper_bound(function: &Function, condition: Value, leaves_on: bool) -> Option<u64> {
    let &[_, limit] = function.args(condition) else { return None };
    match (function[condition].op, leaves_on, function[limit].op) {
        (Op::uge, true, Op::umin)
        | (Op::ult, false, Op::umin)
        | (Op::ige, true, Op::imin)
        | (Op::ilt, false, Op::imin) => function.args(limit).iter().find_map(|&arg| function.scalar_constant(arg)),
        _ => None,
    }
}

/// One iteration, as far as constants decide it.
struct Iteration<'a> {
    function: &'a Function,
    params: &'a [Value],
    /// The value of each parameter.
    known: Vec<Option<u64>>,
}

impl Iteration<'_> {
    fn takes(&self, exit: &Exit) -> Option<bool> {
        let function = self.function;
        let condition = match exit.upper_bound {
            None => self.evaluate(exit.condition, EVALUATION_DEPTH)?,
            Some(bound) => {
                let counter = function.args(exit.condition)[0];
                let operands = [self.evaluate(counter, EVALUATION_DEPTH)?, bound];
                function[exit.condition].op.evaluate(&operands, function.shape(counter).bits, 1)?
            }
        };
        Some((condition != 0) == exit.leaves_on)
    }

    fn evaluate(&self, value: Value, depth: u32) -> Option<u64> {
        let function = self.function;
        let Inst { op, shape, .. } = function[value];
        let args = function.args(value);
        match op {
            Op::load_const => function.scalar_constant(value),
            Op::phi => self.known[self.params.iter().position(|&param| param == value)?],
            _ if op.is_alu() && shape.components == 1 && depth > 0 => {
                let operands: SmallVec<[u64; 4]> =
                    args.iter().map(|&arg| self.evaluate(arg, depth - 1)).collect::<Option<_>>()?;
                op.evaluate(&operands, function.shape(args[op.sizing_operand()]).bits, shape.bits)
            }
            _ => None,
        }
    }
}

/// Runs the body `passes` times over. The last pass is known to leave, so the `break` that ends it is never reached.
fn copy_body(function: &mut Function, value: Value, body: RegionId, passes: u32, copies: &mut Forwarding) {
    let Control { params, results, .. } = function.control(value).cloned().unwrap_or_default();
    let mut original = std::mem::take(&mut function.regions[body]);
    let latch = original.pop().expect("a loop's body ends in a jump");
    let mut unrolled = Vec::new();
    let mut current = function.args(value).to_vec();
    for _ in 0..passes {
        for (&param, value) in params.iter().zip(current) {
            copies.replace(param, value);
        }
        unrolled.extend(original.iter().map(|&inner| copy(function, inner, copies)));
        current = function.args(latch).iter().map(|&arg| copies.resolve(arg)).collect();
    }
    let undefined = |&result: &Value| function.create(Inst::new(Op::undef, function.shape(result), Imm::None), &[]);
    let unreached: Vec<_> = results.iter().map(undefined).collect();
    function.redefine(latch, Op::r#break, &unreached);
    unrolled.extend(unreached);
    unrolled.push(latch);
    function.regions[body] = unrolled;
}

fn copy(function: &mut Function, value: Value, copies: &mut Forwarding) -> Value {
    let mut inst = function[value];
    if let Some(mut control) = function.control(value).cloned() {
        for phi in control.params.iter_mut().chain(&mut control.results) {
            *phi = copy(function, *phi, copies);
        }
        for region in &mut control.regions {
            let values = function.regions[*region].clone();
            let values = values.into_iter().map(|inner| copy(function, inner, copies)).collect();
            *region = function.regions.push(values);
        }
        inst.imm = Imm::Control(function.controls.push(control));
    }
    let copy = function.create(inst, &function.copy_args(value));
    copies.resolve_args(function, copy);
    copies.replace(value, copy);
    copy
}
