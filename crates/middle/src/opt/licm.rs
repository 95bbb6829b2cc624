//! Hoists out of each loop the pure instructions whose operands come from outside it. Those in its branches stay,
//! since they may seldom run.

use ir::*;

pub fn hoist_invariants(shader: &mut Shader) -> bool {
    if !shader.function.may_have_loops() {
        return false;
    }
    let mut depths = SideTable::with_len(shader.function.insts.len());
    visit(shader, shader.function.body, 0, &mut depths)
}

/// `depths` has the number of loops around each value.
fn visit(shader: &mut Shader, region: RegionId, depth: u16, depths: &mut SideTable<Value, u16>) -> bool {
    let old = std::mem::take(&mut shader.function.regions[region]);
    let mut progress = false;
    let mut values = Vec::with_capacity(old.len());
    for value in old {
        if let Some(control) = shader.function.control(value).cloned() {
            let body = shader.function.loop_body(value);
            for &param in control.params.iter() {
                depths[param] = depth + 1;
            }
            for &result in control.results.iter() {
                depths[result] = depth;
            }
            let inner_depth = if body.is_some() { depth + 1 } else { depth };
            for &inner in &control.regions {
                progress |= visit(shader, inner, inner_depth, depths);
            }
            if let Some(body) = body
                && repeats(&shader.function, body)
            {
                progress |= hoist(shader, body, depth, depths, &mut values);
            }
        }
        depths[value] = depth;
        values.push(value);
    }
    shader.function.regions[region] = values;
    progress
}

/// Moves what it can from the body of a loop at `depth` to the end of `before`.
fn hoist(
    shader: &mut Shader,
    body: RegionId,
    depth: u16,
    depths: &mut SideTable<Value, u16>,
    before: &mut Vec<Value>,
) -> bool {
    let old_len = before.len();
    let mut kept = std::mem::take(&mut shader.function.regions[body]);
    kept.retain(|&value| {
        let is_invariant = shader.function.args(value).iter().all(|&arg| depths[arg] <= depth);
        let moves = is_invariant && can_always_run(shader, value);
        if moves {
            depths[value] = depth;
            before.push(value);
        }
        !moves
    });
    shader.function.regions[body] = kept;
    before.len() > old_len
}

/// A loop that is there only to be left early has nothing to gain, and would have all its values live at once.
fn repeats(function: &Function, body: RegionId) -> bool {
    function.has_loop_jump(body, Op::r#continue)
}

/// The loop's own test may be what keeps an index in range.
fn can_always_run(shader: &Shader, value: Value) -> bool {
    match shader.function[value].op {
        Op::load_deref => {
            let deref = shader.function.args(value)[0];
            shader.is_pure(value) && shader.has_constant_indices(deref)
        }
        op => op.is_deref() || Op::COMPUTATIONS.contains(&op),
    }
}
