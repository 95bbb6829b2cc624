//! Joins a multiplication and an addition into an `ffma`, where every use of the product can be joined.
//!
//! It runs late: rules know `fmul` and `fadd` better than `ffma`. It leaves the multiplications for dead code.

use crate::ir::*;

pub fn fuse_ffma(shader: &mut Shader) -> bool {
    let function = &shader.function;
    let may_contract =
        |value: Value, op| function[value].op == op && !function[value].flags.contains(Flags::NO_CONTRACT);
    let unsigned = |value: Value| if function[value].op == Op::fneg { function.args(value)[0] } else { value };
    let mut uses = SideTable::<Value, Uses>::with_len(function.insts.len());
    function.walk(function.body, &mut |value| {
        if function[value].op != Op::fneg {
            for &arg in function.args(value) {
                uses[unsigned(arg)].count += 1;
                uses[unsigned(arg)].is_needed |= !may_contract(value, Op::fadd);
            }
        }
    });
    let mut fused = SideTable::<Value, Option<usize>>::with_len(function.insts.len());
    function.walk(function.body, &mut |value| {
        if may_contract(value, Op::fadd) && !(shader.options.lower_ffma32 && function.shape(value).bits == 32) {
            let products = [0, 1].map(|side| unsigned(function.args(value)[side]));
            let can_fuse = |&side: &usize| may_contract(products[side], Op::fmul) && !uses[products[side]].is_needed;
            // Of two products the later is fused, so that a chain of sums keeps one value alive.
            let best = (0..2).filter(can_fuse).min_by_key(|&side| (uses[products[side]].count, side == 0));
            fused[value] = best.filter(|_| products[0] != products[1]);
        }
    });
    rewrite(shader, |b, value| {
        let Some(side) = fused[value] else { return Action::Keep };
        let function = b.function();
        let (term, addend) = (function.args(value)[side], function.args(value)[1 - side]);
        let is_negated = function[term].op == Op::fneg;
        let product = function.copy_args(if is_negated { function.args(term)[0] } else { term });
        let (x, y) =
            if function.constant(product[1]).is_some() { (product[1], product[0]) } else { (product[0], product[1]) };
        let x = if is_negated { b.fneg(x) } else { x };
        Action::Replace(b.ffma(x, y, addend))
    })
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: u32,
    /// Something other than a sum reads it.
    is_needed: bool,
}
