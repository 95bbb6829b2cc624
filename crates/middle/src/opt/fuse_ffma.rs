//! Joins a multiplication and an addition into an `ffma`, where every use of the product can be joined.
//!
//! It runs late: rules know `fmul` and `fadd` better than `ffma`. It leaves the multiplications for dead code.

use ir::*;

pub fn fuse_ffma(shader: &mut Shader) -> bool {
    let fusions = find_fusions(shader);
    if fusions.is_empty() {
        return false;
    }
    let mut fusions = fusions.into_iter().peekable();
    rewrite_where(
        shader,
        |inst| inst.op == Op::fadd,
        |b, value| {
            if let Some(fusion) = fusions.next_if(|fusion| fusion.sum == value) {
                fuse(b, fusion);
            }
            Action::Keep
        },
    );
    true
}

struct Fusion {
    sum: Value,
    /// Which operand of the sum is the product, or its negation.
    side: usize,
}

fn may_contract(function: &Function, value: Value, op: Op) -> bool {
    function[value].op == op && !function[value].flags.contains(Flags::NO_CONTRACT)
}

fn without_fneg(function: &Function, value: Value) -> Value {
    if function[value].op == Op::fneg { function.first_arg(value) } else { value }
}

/// In program order.
fn find_fusions(shader: &Shader) -> Vec<Fusion> {
    let function = &shader.function;
    // The uses of a negation count as uses of its operand.
    let mut uses = Arena::<Value, Uses>::with_len(function.insts.len());
    let mut sums = Vec::with_capacity(function.placed() / 2);
    function.walk(function.body, &mut |value| {
        let is_sum = may_contract(function, value, Op::fadd);
        if function[value].op != Op::fneg {
            function.for_each_slot(value, |arg| {
                let uses = &mut uses[without_fneg(function, arg)];
                uses.count += 1;
                uses.is_needed |= !is_sum;
            });
        }
        if is_sum {
            sums.push(value);
        }
    });

    let mut fusions = Vec::with_capacity(sums.len());
    for sum in sums {
        let terms = [0, 1].map(|side| without_fneg(function, function.args(sum)[side]));
        let would_be_lowered = shader.options.lower_ffma32 && function.shape(sum).bits == 32;
        if would_be_lowered || terms[0] == terms[1] {
            continue;
        }
        let can_fuse = |&side: &usize| may_contract(function, terms[side], Op::fmul) && !uses[terms[side]].is_needed;
        // On a tie the second is fused, so that a chain of sums keeps one value alive.
        if let Some(side) = [1, 0].into_iter().filter(can_fuse).min_by_key(|&side| uses[terms[side]].count) {
            fusions.push(Fusion { sum, side });
        }
    }
    fusions
}

fn fuse(b: &mut Builder, Fusion { sum, side }: Fusion) {
    let function = b.function();
    let term = function.args(sum)[side];
    let addend = function.args(sum)[1 - side];
    let product = without_fneg(function, term);
    let mut x = function.args(product)[0];
    let mut y = function.args(product)[1];
    // A constant goes first, where a negation folds into it.
    if function[y].op == Op::load_const {
        std::mem::swap(&mut x, &mut y);
    }
    if term != product {
        x = b.fneg(x);
    }
    b.shader.function.redefine(sum, Op::ffma, &[x, y, addend]);
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: u32,
    /// Something other than a sum reads it.
    is_needed: bool,
}
