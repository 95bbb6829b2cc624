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

pub fn unroll(shader: &mut Shader) -> bool {
    unroll_until(shader, FUNCTION_LIMIT)
}

/// For code that has not been simplified, and so may be dead: it stops once the function has grown by a quarter.
pub fn unroll_sparingly(shader: &mut Shader) -> bool {
    unroll_until(shader, FUNCTION_LIMIT.min(shader.function.created() / 4 * 5))
}

fn unroll_until(shader: &mut Shader, limit: usize) -> bool {
    let mut loops = Vec::new();
    shader
        .function
        .walk(shader.function.body, &mut |value| loops.extend(shader.function.loop_body(value).zip(Some(value))));
    let mut progress = false;
    let mut copies = Forwarding::default();
    for (body, value) in loops {
        if shader.function.created() <= limit
            && let Some(passes) = passes_if_worthwhile(shader, value, body)
        {
            copy_body(&mut shader.function, value, body, passes, &mut copies);
            progress = true;
        }
    }
    progress
}

fn passes_if_worthwhile(shader: &Shader, value: Value, body: RegionId) -> Option<u32> {
    let function = &shader.function;
    let flags = shader.function[value].flags;
    let mut operations = 0u32;
    let mut continues = 0;
    let is_forced = flags.contains(Flags::FLATTEN);
    function.walk_loop_jumps(body, &mut |jump| continues += u32::from(function[jump].op == Op::r#continue));
    let has_one_latch = continues == 1 && function[function.jump(body)].op == Op::r#continue;
    if !has_one_latch || flags.contains(Flags::DONT_FLATTEN) {
        return None;
    }
    let most = shader.options.max_unroll_iterations.min(1024);
    let trips = trip_count(function, value, body, if is_forced { most * FORCED_GROWTH } else { most })?;
    let mut holds_loop = false;
    let mut walks_array = false;
    let mut indexes_local = false;
    function.walk(body, &mut |inner| match function[inner].op {
        Op::load_const | Op::undef | Op::vec | Op::mov | Op::fneg | Op::fabs | Op::deref_var | Op::deref_struct => {}
        Op::deref_array => {
            let array = shader.pointee(function.args(inner)[0]);
            let index = function.args(inner)[1];
            let is_walked = shader.types.elements(array.ty).is_some_and(|(_, length)| length == trips);
            indexes_local |= array.mode == Mode::Temp && function[index].op != Op::load_const;
            // WGSL's indices are clamped.
            let counter = if function[index].op == Op::umin { function.args(index) } else { &[index] };
            let is_counted = counter.iter().any(|&value| function[value].op == Op::phi);
            walks_array |= is_walked && is_counted && matches!(array.mode, Mode::Temp | Mode::In | Mode::Out);
        }
        Op::r#continue => holds_loop |= inner != function.jump(body),
        _ => operations += 1,
    });
    let budget = most * OPERATIONS_PER_ITERATION * if is_forced || walks_array { FORCED_GROWTH } else { 1 };
    // Copies of an inner loop gain little, unless they free an array.
    let has_gain = !holds_loop || trips <= 1 || (is_forced && indexes_local);
    (has_gain && u64::from(operations) * u64::from(trips) <= budget.into()).then_some(trips + 1)
}

/// How many times the loop repeats at most, if that is known and within `limit`.
fn trip_count(function: &Function, value: Value, body: RegionId, limit: u32) -> Option<u32> {
    let params = &function.control(value)?.params;
    let exits = function.regions[body].iter().filter_map(|&inner| {
        let side =
            function.branches(inner)?.iter().position(|&side| function[function.jump(side)].op == Op::r#break)?;
        let condition = function.args(inner)[0];
        let leaves_on = u64::from(side == 0);
        Some((condition, upper_bound(function, condition, leaves_on), leaves_on))
    });
    let exits: SmallVec<[_; 4]> = exits.collect();
    let mut known: Vec<_> = function.args(value).iter().map(|&initial| function.scalar_constant(initial)).collect();
    for trips in 0..=limit {
        let evaluate = |value| evaluate(function, params, &known, value, 6);
        let test = |condition, bound: Option<u64>| {
            let Some(bound) = bound else { return evaluate(condition) };
            let counter = function.args(condition)[0];
            function[condition].op.evaluate(&[evaluate(counter)?, bound], function.shape(counter).bits, 1)
        };
        if exits.iter().any(|&(condition, bound, leaves_on)| test(condition, bound) == Some(leaves_on)) {
            return Some(trips);
        }
        if trips > 0 && exits.iter().all(|&(condition, bound, _)| test(condition, bound).is_none()) {
            break;
        }
        known = function.args(function.jump(body)).iter().map(|&next| evaluate(next)).collect();
    }
    None
}

/// A loop that counts up to the lesser of a constant and something else stops at the constant, if not before.
fn upper_bound(function: &Function, condition: Value, leaves_on: u64) -> Option<u64> {
    let &[_, limit] = function.args(condition) else { return None };
    match (function[condition].op, leaves_on, function[limit].op) {
        (Op::uge, 1, Op::umin) | (Op::ult, 0, Op::umin) | (Op::ige, 1, Op::imin) | (Op::ilt, 0, Op::imin) => {
            function.args(limit).iter().find_map(|&arg| function.scalar_constant(arg))
        }
        _ => None,
    }
}

fn evaluate(function: &Function, params: &[Value], known: &[Option<u64>], value: Value, depth: u32) -> Option<u64> {
    let Inst { op, shape, .. } = function[value];
    let args = function.args(value);
    match op {
        Op::load_const => function.scalar_constant(value),
        Op::phi => known[params.iter().position(|&param| param == value)?],
        _ if op.is_alu() && shape.components == 1 && depth > 0 => {
            let operands = args.iter().map(|&arg| evaluate(function, params, known, arg, depth - 1));
            let operands: SmallVec<[u64; 4]> = operands.collect::<Option<_>>()?;
            op.evaluate(&operands, function.shape(args[op.sizing_operand()]).bits, shape.bits)
        }
        _ => None,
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
        params.iter().zip(current).for_each(|(&param, value)| copies.replace(param, value));
        unrolled.extend(original.iter().map(|&inner| copy(function, inner, copies)));
        current = function.args(latch).iter().map(|&arg| copies.resolve(arg)).collect();
    }
    let undefined = |&result: &Value| function.create(Inst::new(Op::undef, function.shape(result), Imm::None), &[]);
    let unreached: Vec<_> = results.iter().map(undefined).collect();
    function.redefine(latch, Op::r#break, &unreached);
    unrolled.extend(unreached.into_iter().chain([latch]));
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
