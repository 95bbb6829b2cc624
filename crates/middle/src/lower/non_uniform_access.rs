//! Puts each access through a `nonuniformEXT` index in a loop that serves one resource a time, for chips whose
//! descriptors are the same for a whole subgroup. Results go through locals, for `vars_to_ssa` to clear away.

use ir::*;

pub fn non_uniform_access(shader: &mut Shader) -> bool {
    rewrite(shader, |b, value| {
        let Inst { op, shape, imm, .. } = b.function()[value];
        let mut args = b.function().copy_args(value);
        let is_marked = |b: &Builder, arg: Value| {
            b.function()[arg].op.is_deref() && b.shader.deref_path(arg).iter().any(|&link| varies(b.shader, link))
        };
        if op.is_deref() || !args.iter().any(|&arg| is_marked(b, arg)) {
            return Action::Keep;
        }
        let result = (shape != Shape::NONE).then(|| b.local_like(shape));
        b.begin_loop();
        let mut is_served = b.bool(true);
        for arg in &mut args {
            if is_marked(b, *arg) {
                *arg = with_first_indices(b, *arg, &mut is_served);
            }
        }
        b.begin_if(is_served);
        let done = b.emit(op, shape, imm, &args);
        if let Some(result) = result {
            b.store(result, done);
        }
        b.jump(Op::r#break, &[]);
        b.end_if();
        b.end_loop();
        result.map_or(Action::Remove, |result| Action::Replace(b.load(result)))
    })
}

/// Whether a link picks a resource by a marked index.
fn varies(shader: &Shader, link: Value) -> bool {
    shader.function[link].flags.contains(Flags::NON_UNIFORM) && shader.picks_resource(link)
}

/// Rebuilds a deref chain with the indices of the first active invocation. `is_served` is narrowed to the invocations
/// that have the same.
fn with_first_indices(b: &mut Builder, deref: Value, is_served: &mut Value) -> Value {
    let path = b.shader.deref_path(deref);
    let mut parent = path[0];
    for &link in &path[1..] {
        let Inst { op, shape, imm, .. } = b.function()[link];
        let mut args = b.function().copy_args(link);
        args[0] = parent;
        if varies(b.shader, link) {
            let first = b.emit(Op::read_first_invocation, Shape::WORD, Imm::None, &args[1..]);
            *is_served = expr!(b, (iand {*is_served} (ieq first {args[1]})));
            args[1] = first;
        }
        parent = b.emit(op, shape, imm, &args);
    }
    parent
}
