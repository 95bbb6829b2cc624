//! Rewrites what GLSL alone cannot say.

use ir::*;
use middle::pipeline::Passes;

use crate::typed::{allow_reads, expand, expand_signed_remainders, split};

pub fn prepare(passes: &mut Passes) {
    passes.run("allow_reads", allow_reads);
    expand(passes);
    passes.run("expand_signed_remainders", expand_signed_remainders);
    if passes.shader.info.wgsl {
        passes.run("plain_atomic_loads", plain_atomic_loads);
    }
    if passes.run("prepare_glsl", |shader| rewrite(shader, instruction)) {
        passes.remove_leftovers();
    }
}

/// Whether anything could tell a demoted invocation from one that has ended.
pub fn observes_helpers(function: &Function) -> bool {
    function
        .any(|value| function[value].op.is(Attributes::CONVERGENT) || function[value].op == Op::is_helper_invocation)
}

/// Few drivers have `atomicLoad`, so a source that did not call it gets what core GLSL has: a load from a `volatile`
/// block or, since shared memory takes no qualifiers, an atomic that changes nothing.
fn plain_atomic_loads(shader: &mut Shader) -> bool {
    rewrite(shader, |b, value| {
        let Inst { op, shape, flags, .. } = b.function()[value];
        if op != Op::load_deref || !flags.contains(Flags::ATOMIC) {
            return Action::Keep;
        }
        let deref = b.function().args(value)[0];
        b.flags = Flags::empty();
        if b.shader.pointee(deref).mode == Mode::Ssbo
            && let Some(block) = b.shader.root_variable(deref)
            && let Type::Struct(id) = b.shader.types[b.shader.variables[block].ty]
        {
            let member = b.shader.pointee(b.shader.deref_path(deref)[1]).index as usize;
            b.shader.types[id].fields[member].decorations.access |= Access::COHERENT | Access::VOLATILE;
            return Action::Replace(b.load(deref));
        }
        let nothing = b.int(shape.bits, 0);
        let or = Imm::Atomic(Atomic { op: AtomicOp::Ior, scope: None });
        Action::Replace(b.emit(Op::deref_atomic, shape, or, &[deref, nothing]))
    })
}

fn instruction(b: &mut Builder, value: Value) -> Action {
    match b.function()[value] {
        // `&&` and `||` take no vectors.
        Inst { op: op @ (Op::iand | Op::ior), shape: Shape { bits: 1, components: 2.. }, .. } => {
            Action::Replace(split(b, value, |b, args| b.alu(op, args)))
        }
        Inst { op: Op::load_deref | Op::store_deref, .. } => index_by_constants(b, value).unwrap_or(Action::Keep),
        _ => Action::Keep,
    }
}

/// The arrays inside `gl_in` and `gl_out` take only constant indices unless the block is redeclared, and a
/// redeclaration would have to be the same in the neighbouring stage. So each element is tried in turn.
fn index_by_constants(b: &mut Builder, access: Value) -> Option<Action> {
    let Inst { op, shape, imm, .. } = b.function()[access];
    let mut args = b.function().copy_args(access);
    let decorations = &b.shader.variables[b.shader.root_variable(args[0])?].decorations;
    if decorations.builtin.is_none() || !decorations.per_vertex {
        return None;
    }
    let path = b.shader.deref_path(args[0]);
    let [_, array, element, ref inner @ ..] = path[..] else { return None };
    let Type::Array { length, .. } = b.shader.types[b.shader.pointee(array).ty] else { return None };
    let index = b.function().args(element)[1];
    if b.function().constant(index).is_some() {
        return None;
    }
    let mut loaded = Vec::new();
    for position in 0..length {
        let position = b.word(position);
        args[0] = b.deref_array(array, position);
        for &link in inner {
            args[0] = b.deref_array(args[0], b.function().args(link)[1]);
        }
        if op == Op::load_deref {
            loaded.push(b.load(args[0]));
        } else {
            let is_chosen = b.ieq(index, position);
            b.begin_if(is_chosen);
            b.emit(op, shape, imm, &args);
            b.end_if();
        }
    }
    if loaded.is_empty() {
        return Some(Action::Remove);
    }
    Some(Action::Replace(b.select(&loaded, index)))
}
