//! Straight-line scalar IR with some inputs and one output, which the oracle evaluates.

use ir::*;
use options::{Options, Preset};

use crate::oracle::{self, Bits, float};

pub fn empty_shader() -> Shader {
    Shader { options: Options::of(Preset::LowerNone), ..Shader::new("formula", Stage::Compute, Types::default()) }
}

/// The next input, which no pass can see through.
pub fn input(b: &mut Builder, bits: u8) -> Value {
    let local = b.local_like(Shape::scalar(bits));
    b.load(local)
}

pub fn output(b: &mut Builder, value: Value) {
    let local = b.local_like(b.shape(value));
    b.store(local, value);
}

/// Gives what the formula stores. `visit` is shown the result of each op.
pub fn evaluate(shader: &Shader, inputs: &[u64], mut visit: impl FnMut(Op, Bits)) -> Option<u64> {
    let function = &shader.function;
    let mut inputs = inputs.iter().copied();
    let mut values = vec![None; function.insts.len()];
    for &value in &function.regions[function.body] {
        let Inst { op, shape, .. } = function[value];
        let args = function.args(value);
        let known = |index: usize| values[args[index].index()];
        values[value.index()] = match op {
            Op::store_deref => return known(1),
            Op::load_deref => inputs.next(),
            Op::load_const => function.scalar_constant(value),
            Op::deref_var | Op::vec | Op::mov => None,
            Op::bcsel => known(0).and_then(|condition| known(2 - condition as usize)),
            _ => {
                let mut operands = [(0, 0); 4];
                let all = (0..args.len()).try_for_each(|index| {
                    known(index).map(|bits| operands[index] = (bits, function.shape(args[index]).bits))
                });
                all.and_then(|()| oracle::evaluate(op, &operands[..args.len()], shape.bits))
                    .inspect(|&bits| visit(op, (bits, shape.bits)))
            }
        };
    }
    unreachable!("a formula stores its result")
}

/// Whether two floats are within some units in the last place of the larger of the first and `floor`.
pub fn is_close(expected: Bits, actual: u64, ulps: f64, floor: f64) -> bool {
    let ours = float(expected);
    let theirs = float((actual, expected.1));
    let ulp = float((oracle::from_float(1.0, expected.1) + 1, expected.1)) - 1.0;
    expected.0 == actual
        || (ours.is_nan() && theirs.is_nan())
        || (ulps > 0.0 && (ours - theirs).abs() <= ulps * ulp * ours.abs().max(floor))
}

pub fn widths(ty: AluType) -> &'static [u8] {
    let all: &[u8] = &[1, 8, 16, 32, 64];
    match ty.class {
        _ if ty.bits != 0 => std::slice::from_ref(all.iter().find(|&&bits| bits == ty.bits).unwrap()),
        Class::Float => &all[2..],
        Class::Int | Class::Uint => &all[1..],
        _ => all,
    }
}
