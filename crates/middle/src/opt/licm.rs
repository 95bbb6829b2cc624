//! Hoists out of each loop the pure instructions whose operands come from outside it. Those in its branches stay,
//! since they may seldom run.

use ir::*;

pub fn hoist_invariants(shader: &mut Shader) -> bool {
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
            control.params.iter().for_each(|&param| depths[param] = depth + 1);
            control.results.iter().for_each(|&result| depths[result] = depth);
            control
                .regions
                .iter()
                .for_each(|&inner| progress |= visit(shader, inner, depth + u16::from(body.is_some()), depths));
            if let Some(body) = body.filter(|&body| repeats(&shader.function, body)) {
                let mut kept = std::mem::take(&mut shader.function.regions[body]);
                values.extend(kept.extract_if(.., |&mut inner| {
                    let moves = shader.function.args(inner).iter().all(|&arg| depths[arg] <= depth)
                        && can_always_run(shader, inner);
                    depths[inner] -= u16::from(moves);
                    progress |= moves;
                    moves
                }));
                shader.function.regions[body] = kept;
            }
        }
        depths[value] = depth;
        values.push(value);
    }
    shader.function.regions[region] = values;
    progress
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
            shader.is_pure(value) && shader.place(deref, |_, _| 0).steps.is_empty()
        }
        op => op.is_deref() || Op::COMPUTATIONS.contains(&op),
    }
}
