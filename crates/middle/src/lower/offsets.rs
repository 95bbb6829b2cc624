//! The computed part of an offset, from the indices along a deref chain.

use ir::*;

/// How many additions deep an index is searched for constants.
const MAX_DEPTH: u32 = 4;

/// `None` if there are no steps. The constant terms are added last, where an instruction's offset can take them.
pub fn sum_of_steps(b: &mut Builder, steps: &[Step]) -> Option<Value> {
    let mut sum = None;
    let mut constant = 0u32;
    for &Step { index, stride, .. } in steps {
        let index = split_sum(b, index, MAX_DEPTH);
        let term = expr!(b, (imul {index.rest} stride));
        sum = Some(sum.map_or(term, |sum| b.iadd(sum, term)));
        constant = constant.wrapping_add(index.constant.wrapping_mul(stride));
    }
    let sum = sum?;
    Some(if constant == 0 { sum } else { expr!(b, (iadd sum constant)) })
}

/// A value as `rest + constant`.
struct Sum {
    rest: Value,
    constant: u32,
}

fn split_sum(b: &mut Builder, value: Value, depth: u32) -> Sum {
    let whole = Sum { rest: value, constant: 0 };
    if depth == 0 {
        return whole;
    }
    let (Op::iadd, &[x, y]) = (b.function()[value].op, b.function().args(value)) else { return whole };
    let left = split_sum(b, x, depth - 1);
    let right = split_sum(b, y, depth - 1);
    if let Some(constant) = b.function().scalar_constant(x) {
        Sum { rest: right.rest, constant: right.constant.wrapping_add(constant as u32) }
    } else if let Some(constant) = b.function().scalar_constant(y) {
        Sum { rest: left.rest, constant: left.constant.wrapping_add(constant as u32) }
    } else if left.constant == 0 && right.constant == 0 {
        whole
    } else {
        Sum { rest: b.iadd(left.rest, right.rest), constant: left.constant.wrapping_add(right.constant) }
    }
}
