//! For back ends: folds float arithmetic on undefined values, and on the NaNs that this gives.

use ir::*;

/// Float arithmetic on an undefined value may as well give NaN, which takes no instruction.
pub fn undef_to_nan(shader: &mut Shader) -> bool {
    rewrite_where(shader, |inst| Op::FLOAT_ARITHMETIC.contains(&inst.op), |b, value| not_a_number(b, value).into())
}

fn not_a_number(b: &mut Builder, value: Value) -> Option<Value> {
    let function = b.function();
    let Inst { op, shape, .. } = b.function()[value];
    let is_nan = |&arg: &Value| match function[arg].op {
        Op::load_const => function.scalar_constant(arg).is_some_and(|bits| float_value(bits, shape.bits).is_nan()),
        op => op == Op::undef,
    };
    match (op, function.args(value)) {
        // A minimum or maximum ignores a NaN.
        (Op::fmin | Op::fmax, [x, y]) if is_nan(x) => Some(*y),
        (Op::fmin | Op::fmax, [x, y]) if is_nan(y) => Some(*x),
        (Op::fneg | Op::fadd | Op::fmul | Op::ffma | Op::frcp | Op::frsq | Op::fsqrt | Op::fexp2 | Op::flog2, args)
            if args.iter().any(is_nan) =>
        {
            Some(b.float(shape.bits, f64::NAN))
        }
        _ => None,
    }
}
