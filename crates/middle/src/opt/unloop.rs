//! Turns a loop that never repeats into branches. A `switch`, an early `return` and unrolling leave such loops.
//!
//! `loop { if c { A; break x } B; break y }` becomes `if c { A; yield x } else { B; yield y }`. It needs each `if`
//! with a `break` in it to end one side in that `break` and have none on the other.

use ir::*;

/// Each exit nests the rest one level deeper. This leaves room for the passes that add a level of their own.
const DEPTH_LIMIT: usize = 48;

pub fn unloop(shader: &mut Shader) -> bool {
    if !shader.function.may_have_loops() {
        return false;
    }
    let body = shader.function.body;
    let mut forwarding = Forwarding::default();
    let progress = region(&mut shader.function, body, 0, &mut forwarding);
    if progress {
        for value in shader.function.filter(|_| true) {
            // A result may stand for a parameter, or for the result of an inner loop.
            while shader.function.args(value).iter().any(|&arg| forwarding.resolve(arg) != arg) {
                forwarding.resolve_args(&mut shader.function, value);
            }
        }
    }
    progress
}

fn region(function: &mut Function, id: RegionId, depth: usize, forwarding: &mut Forwarding) -> bool {
    let old = std::mem::take(&mut function.regions[id]);
    let mut progress = false;
    let mut values = Vec::with_capacity(old.len());
    for value in old {
        for side in 0..function.inner_regions(value).len() {
            let inner = function.inner_regions(value)[side];
            progress |= region(function, inner, depth + 1, forwarding);
        }
        let fits = |&body: &RegionId| nested_depth(function, &function.regions[body], depth).is_some();
        let Some(body) = function.loop_body(value).filter(fits) else {
            values.push(value);
            continue;
        };
        let Control { params, results, .. } = function.control(value).cloned().unwrap_or_default();
        for (&param, &initial) in params.iter().zip(function.args(value)) {
            forwarding.replace(param, initial);
        }
        let body = std::mem::take(&mut function.regions[body]);
        values.extend(nest(function, body, &results, forwarding));
        let exit = values.pop().expect("a region ends in a jump");
        for (&result, &arg) in results.iter().zip(function.args(exit)) {
            forwarding.replace(result, arg);
        }
        progress = true;
    }
    function.regions[id] = values;
    progress
}

fn leaves_iteration(function: &Function, region: RegionId) -> bool {
    let mut found = false;
    function.walk_loop_jumps(region, &mut |_| found = true);
    found
}

fn height(function: &Function, value: Value) -> usize {
    let regions = function.inner_regions(value).iter();
    regions.flat_map(|&inner| &function.regions[inner]).map(|&inner| 1 + height(function, inner)).max().unwrap_or(0)
}

/// How deep the end of these instructions lies once nested, if they can be.
fn nested_depth(function: &Function, values: &[Value], mut depth: usize) -> Option<usize> {
    for &value in values {
        if depth + height(function, value) > DEPTH_LIMIT {
            return None;
        }
        let Some([then, otherwise]) = function.branches(value) else { continue };
        let leaving = match (leaves_iteration(function, then), leaves_iteration(function, otherwise)) {
            (false, false) => continue,
            (true, true) => return None,
            (true, false) => then,
            (false, true) => otherwise,
        };
        depth += 1;
        nested_depth(function, &function.regions[leaving], depth)?;
    }
    (function[*values.last()?].op == Op::r#break).then_some(depth)
}

/// An `if` with one branch that leaves the loop.
struct Exit {
    position: usize,
    leaves: RegionId,
    stays: RegionId,
}

fn first_exit(function: &Function, values: &[Value]) -> Option<Exit> {
    for (position, &value) in values.iter().enumerate() {
        let Some([then, otherwise]) = function.branches(value) else { continue };
        if leaves_iteration(function, then) {
            return Some(Exit { position, leaves: then, stays: otherwise });
        }
        if leaves_iteration(function, otherwise) {
            return Some(Exit { position, leaves: otherwise, stays: then });
        }
    }
    None
}

/// Moves what follows each exit into the branch that stays. The instructions then end in a `yield` of the loop's
/// results.
fn nest(function: &mut Function, mut values: Vec<Value>, results: &[Value], forwarding: &mut Forwarding) -> Vec<Value> {
    let Some(Exit { position, leaves, stays }) = first_exit(function, &values) else {
        function[*values.last().expect("a region ends in a jump")].op = Op::r#yield;
        return values;
    };
    let branch = values[position];
    let rest = values.split_off(position + 1);
    let id = function.control_id(branch).expect("an if");
    let origin = function[branch].origin;
    let old_yield = function.regions[stays].pop().expect("a branch ends in a jump");
    let old_results = function.controls[id].results.iter();
    for (&result, &arg) in old_results.zip(function.args(old_yield)) {
        forwarding.replace(result, arg);
    }
    function.regions[stays].extend(rest);
    for side in [leaves, stays] {
        let inner = std::mem::take(&mut function.regions[side]);
        function.regions[side] = nest(function, inner, results, forwarding);
    }
    let phis: Vec<_> = results.iter().map(|&result| function.create_phi(function.shape(result), origin)).collect();
    function.redefine(old_yield, Op::r#yield, &phis);
    function.controls[id].results = phis;
    values.push(old_yield);
    values
}
