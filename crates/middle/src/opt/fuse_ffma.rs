//! Joins a multiplication and an addition into an `ffma`, where every use of the product can be joined.
//!
//! It runs late: rules know `fmul` and `fadd` better than `ffma`. It leaves the multiplications for dead code.

use ir::*;

pub fn fuse_ffma(shader: &mut Shader) -> bool {
    let function = &shader.function;
    let may_contract =
        |value: Value, op| function[value].op == op && !function[value].flags.contains(Flags::NO_CONTRACT);
    let unsigned = |value: Value| if function[value].op == Op::fneg { function.args(value)[0] } else { value };
    let mut uses = Arena::<Value, Uses>::with_len(function.insts.len());
    let mut sums = Vec::new();
    function.walk(function.body, &mut |value| {
        let is_sum = may_contract(value, Op::fadd);
        if function[value].op != Op::fneg {
            for &arg in function.args(value) {
                let uses = &mut uses[unsigned(arg)];
                uses.count = uses.count + 1;
                uses.is_needed = uses.is_needed || !is_sum;
            }
        }
        if is_sum {
            sums.push(value);
        }
    });
    let fused = |value: Value| {
        let products = [0, 1].map(|side| unsigned(function.args(value)[side]));
        let can_fuse = |&side: &usize| may_contract(products[side], Op::fmul) && !uses[products[side]].is_needed;
        // Of two products the later is fused, so that a chain of sums keeps one value alive.
        let best = (0..2).filter(can_fuse).min_by_key(|&side| (uses[products[side]].count, side == 0));
        let is_allowed = !(shader.options.lower_ffma32 && function.shape(value).bits == 32);
        Some((value, best.filter(|_| is_allowed && products[0] != products[1])?))
    };
    let mut fused = Vec::from_iter(sums.into_iter().filter_map(fused)).into_iter().peekable();
    let progress = fused.peek().is_some();
    rewrite_where(
        shader,
        |inst| inst.op == Op::fadd,
        |b, value| {
            if let Some((_, side)) = fused.next_if(|&(next, _)| next == value) {
                fuse(b, value, side);
            }
            Action::Keep
        },
    );
    progress
}

/// `side` is the operand of the sum that is the product, or its opposite.
fn fuse(b: &mut Builder, sum: Value, side: usize) {
    let function = b.function();
    let term = function.args(sum)[side];
    let addend = function.args(sum)[1 - side];
    let is_negated = function[term].op == Op::fneg;
    let product = function.args(if is_negated { function.args(term)[0] } else { term });
    let (x, y) =
        if function[product[1]].op == Op::load_const { (product[1], product[0]) } else { (product[0], product[1]) };
    let x = if is_negated { b.fneg(x) } else { x };
    b.shader.function.redefine(sum, Op::ffma, &[x, y, addend]);
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: u32,
    /// Something other than a sum reads it.
    is_needed: bool,
}
