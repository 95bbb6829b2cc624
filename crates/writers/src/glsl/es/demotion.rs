//! ES has only the `discard` that ends an invocation, after which its neighbours' derivatives are undefined. So a
//! demoted invocation goes on, and is discarded at the end. It has no memory to write in the meantime.

use ir::*;

use crate::glsl::prepare::observes_helpers;

pub fn defer(shader: &mut Shader) -> bool {
    let function = &shader.function;
    if !observes_helpers(function) || !function.any(|value| function[value].op == Op::demote_if) {
        return false;
    }
    let demoted = shader.variables.push(Variable::new("demoted", TypeId::BOOL, Mode::Temp));
    rewrite(shader, |b, value| {
        if b.function()[value].op != Op::demote_if {
            return Action::Keep;
        }
        let flag = b.deref_var(demoted);
        let is_demoted = expr!(b, (ior {b.load(flag)} {b.function().args(value)[0]}));
        b.store(flag, is_demoted);
        Action::Remove
    });
    let b = &mut Builder::new(shader);
    b.prepend(|b| {
        let flag = b.deref_var(demoted);
        let not_yet = b.bool(false);
        b.store(flag, not_yet);
    });
    let flag = b.deref_var(demoted);
    let is_demoted = b.load(flag);
    b.emit(Op::terminate_if, Shape::NONE, Imm::None, &[is_demoted]);
    true
}
