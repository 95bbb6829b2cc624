//! Replaces a load from memory by what was last stored there, or loaded from there, and drops a store of that.
//!
//! Equal derefs are one value after `opt_cse`. A barrier forgets everything, since others may have written.

use ir::*;

/// How many places are remembered, which keeps the pass linear.
const MEMORY: usize = 64;

struct Known {
    deref: Value,
    value: Value,
    /// How many regions deep it was found.
    depth: u32,
}

pub fn forward_stores(shader: &mut Shader) -> bool {
    if !shader.function.any(|value| shader.function[value].op == Op::load_deref && shader.reads_changing_memory(value))
    {
        return false;
    }
    let mut known = Vec::<Known>::new();
    let mut depth = 0;
    // For each open `if` or loop, how many of its regions have yet to end.
    let mut open = Vec::new();
    rewrite_where(
        shader,
        |inst| !Op::COMPUTATIONS.contains(&inst.op),
        |b, value| {
            let Inst { op, imm, .. } = b.function()[value];
            let args = b.function().args(value);
            match op {
                Op::load_deref if is_trackable(b.shader, value) => {
                    match known.iter().find(|entry| entry.deref == args[0]) {
                        Some(entry) => return Action::Replace(entry.value),
                        None => known.push(Known { deref: args[0], value, depth }),
                    }
                }
                Op::store_deref
                    if b.shader.pointee(args[0]).mode != Mode::Out
                        && known.iter().any(|entry| [entry.deref, entry.value] == args) =>
                {
                    return Action::Remove;
                }
                Op::store_deref | Op::deref_atomic => {
                    known.retain(|entry| !may_alias(b.shader, entry.deref, args[0]));
                    if imm == Imm::Index(b.shape(args[1]).full_mask()) && is_trackable(b.shader, value) {
                        known.push(Known { deref: args[0], value: args[1], depth });
                    }
                }
                Op::r#if | Op::r#loop => {
                    open.push(if op == Op::r#if { 2 } else { 1 });
                    depth += 1;
                    known.retain(|_| op == Op::r#if);
                }
                _ if op.is(Attributes::JUMP) => {
                    known.retain(|entry| entry.depth < depth);
                    open.last_mut().into_iter().for_each(|left| *left -= 1);
                    depth -= u32::from(open.pop_if(|left| *left == 0).is_some());
                }
                _ if op.is(Attributes::EFFECT) => known.clear(),
                _ => {}
            }
            known.drain(..known.len().saturating_sub(MEMORY));
            Action::Keep
        },
    )
}

fn is_trackable(shader: &Shader, access: Value) -> bool {
    let deref = shader.function.args(access)[0];
    match shader.pointee(deref).mode {
        _ if shader.function[access].flags.contains(Flags::ATOMIC) => false,
        Mode::Temp | Mode::Shared | Mode::Out => true,
        // A helper invocation's stores are dropped.
        Mode::Ssbo | Mode::Global => {
            shader.stage != Stage::Fragment
                && !shader.memory_place(deref).qualifiers.intersects(Access::COHERENT | Access::VOLATILE)
        }
        _ => false,
    }
}

/// Buffers may overlap, whatever their names.
fn may_alias(shader: &Shader, a: Value, b: Value) -> bool {
    let is_buffer = |deref| matches!(shader.pointee(deref).mode, Mode::Ssbo | Mode::Global | Mode::Uniform);
    let paths = [a, b].map(|deref| shader.deref_path(deref));
    for (&ours, &theirs) in paths[0].iter().zip(&paths[1]).filter(|(ours, theirs)| ours != theirs) {
        let index = |link| shader.function.scalar_constant(shader.function.args(link)[1]);
        let selects_block = shader.types.block_rules(shader.types.without_arrays(shader.pointee(ours).ty)).is_some();
        let differ = match [ours, theirs].map(|link| shader.function[link].op) {
            [Op::deref_array, Op::deref_array] => index(ours).zip(index(theirs)).is_some_and(|(x, y)| x != y),
            [Op::deref_var, Op::deref_var] | [Op::deref_struct, Op::deref_struct] => {
                shader.pointee(ours).index != shader.pointee(theirs).index
            }
            _ => return is_buffer(a) && is_buffer(b),
        };
        if selects_block && is_buffer(a) && is_buffer(b) {
            return true;
        } else if differ {
            return false;
        }
    }
    true
}
