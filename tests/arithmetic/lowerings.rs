//! Each pass that lowers arithmetic, on every op at every width that it takes.

use fastrand::Rng;
use ir::*;
use middle::lower;
use options::{DoublesOptions, Int64Options, Options, Preset};

use crate::formula::{self, is_close, widths};
use crate::oracle::{self, float};
use crate::samples::{Domain, tuples};

struct Case {
    op: Op,
    operands: Vec<Domain>,
    result: Domain,
}

fn cases() -> impl Iterator<Item = Case> {
    Op::ALL.iter().filter_map(|&op| Some((op, op.alu_types()?))).flat_map(|(op, (types, result))| {
        widths(types[op.sizing_operand()]).iter().flat_map(move |&width| {
            let domain = |ty: &AluType, width| Domain { bits: ty.bits_or(width), is_float: ty.class == Class::Float };
            let results =
                widths(result).iter().filter(move |&&bits| op.is_conversion() || bits == result.bits_or(width));
            results.map(move |&bits| Case {
                op,
                operands: types.iter().map(|ty| domain(ty, width)).collect(),
                result: domain(&result, bits),
            })
        })
    })
}

impl Case {
    /// With the last operand constant, if there is one.
    fn formula(&self, constant: Option<u64>) -> Shader {
        let mut shader = formula::empty_shader();
        let mut builder = Builder::new(&mut shader);
        let b = &mut builder;
        let mut args: Vec<_> = self.operands.iter().map(|domain| formula::input(b, domain.bits)).collect();
        constant.inspect(|&bits| {
            args[self.operands.len() - 1] = b.constant(self.operands[self.operands.len() - 1].bits, &[bits])
        });
        let value = b.emit(self.op, Shape::scalar(self.result.bits), Imm::None, &args);
        formula::output(b, value);
        drop(builder);
        shader
    }

    /// `ulps` is the error allowed; with any, the operands are tame.
    fn check(&self, before: &Shader, ulps: f64, actual: impl Fn(&[u64]) -> Option<u64>) {
        for inputs in tuples(&self.operands, 16, ulps > 0.0, &mut Rng::with_seed(2)) {
            let Some(expected) = formula::evaluate(before, &inputs, |_, _| {}) else { continue };
            let floor =
                f64::from(matches!(self.op, Op::ffma | Op::flrp | Op::fmod | Op::flog2 | Op::fsin | Op::fcos)) * 8.0;
            let actual = actual(&inputs);
            let agrees = actual.is_some_and(|actual| {
                actual == expected
                    || (self.result.is_float && is_close((expected, self.result.bits), actual, ulps, floor))
            });
            assert!(
                agrees,
                "{:?} {:?} to {} bits: {inputs:x?} gives {actual:x?}, not {expected:#x}",
                self.op, self.operands, self.result.bits
            );
        }
    }
}

/// Gives the ops that the pass has changed.
fn check_pass(pass: impl Fn(&mut Shader) -> bool, ulps: impl Fn(&Case) -> f64) -> Vec<Op> {
    let mut changed = Vec::new();
    for case in cases() {
        let before = case.formula(None);
        let mut after = case.formula(None);
        if pass(&mut after) {
            validate(&after).unwrap();
            case.check(&before, ulps(&case), |inputs| formula::evaluate(&after, inputs, |_, _| {}));
            changed.push(case.op);
        }
    }
    changed
}

fn is_transcendental(op: Op) -> bool {
    matches!(op, Op::fexp2 | Op::flog2 | Op::fsin | Op::fcos | Op::fpow)
}

#[test]
fn the_op_table() {
    for case in cases() {
        let width = case.operands[case.op.sizing_operand()].bits;
        let ulps = if is_transcendental(case.op) { 2.0 } else { 0.0 };
        case.check(&case.formula(None), ulps, |inputs| case.op.evaluate(inputs, width, case.result.bits));
    }
}

#[test]
fn int64_bit_by_bit_and_all_together() {
    for options in Int64Options::all().iter().chain([Int64Options::all()]) {
        // A half float is rounded by way of a float.
        let changed = check_pass(
            |shader| lower::int64(shader, options),
            |case| f64::from(case.result == Domain { bits: 16, is_float: true }),
        );
        let covered = Op::ALL.iter().filter(|&&op| lower::int64_op_to_options_mask(op).intersects(options));
        assert!(covered.copied().all(|op| changed.contains(&op)), "{options:?}");
    }
}

#[test]
fn doubles_bit_by_bit_and_in_software() {
    let inexact = [Op::frcp, Op::fsqrt, Op::frsq, Op::fdiv, Op::fmod, Op::ffma];
    for options in DoublesOptions::all().iter() {
        // GLSL has no transcendentals of doubles.
        let pass = |shader: &mut Shader| {
            !shader.function.any(|value| is_transcendental(shader.function[value].op))
                && lower::doubles(shader, options)
        };
        let changed = check_pass(pass, |case| 2.0 * f64::from(inexact.contains(&case.op)));
        let covered = Op::ALL.iter().filter(|&&op| lower::doubles_op_to_options_mask(op).intersects(options));
        assert!(!changed.is_empty() && covered.copied().all(|op| changed.contains(&op)), "{options:?}");
    }
}

#[test]
fn refined_doubles_keep_their_range_and_special_values() {
    let domain = Domain { bits: 64, is_float: true };
    let mut random = Rng::with_seed(3);
    for op in [Op::frcp, Op::fsqrt, Op::frsq] {
        let mut shader = Case { op, operands: vec![domain], result: domain }.formula(None);
        assert!(lower::doubles(&mut shader, DoublesOptions::DRCP | DoublesOptions::DSQRT | DoublesOptions::DRSQ));
        for inputs in tuples(&[domain], 0, false, &mut random) {
            let expected = oracle::evaluate(op, &[(inputs[0], 64)], 64).unwrap();
            let actual = formula::evaluate(&shader, &inputs, |_, _| {}).unwrap();
            assert!(is_close((expected, 64), actual, 2.0, f64::MIN_POSITIVE), "{op:?} of {}", float((inputs[0], 64)));
        }
    }
}

#[test]
fn narrow_arithmetic_in_32_bits() {
    let is_rounded_twice = |op| is_transcendental(op) || matches!(op, Op::frsq | Op::ffma | Op::flrp | Op::fmod);
    // A half float's quotient can round up to a whole number where a float's does not.
    let changed = check_pass(
        |shader| lower::bit_size(shader, |op, _| op != Op::fmod),
        |case| 2.0 * f64::from(is_rounded_twice(case.op)),
    );
    assert!(changed.len() > 100);
}

#[test]
fn the_bit_operations_that_are_no_rules() {
    let options = Options {
        lower_mul_high: true,
        lower_bit_count: true,
        lower_bitfield_reverse: true,
        ..Options::of(Preset::LowerNone)
    };
    assert_eq!(
        check_pass(|shader| lower::arithmetic(shader, &options), |_| 0.0),
        [Op::imul_high, Op::umul_high, Op::bit_count, Op::bitfield_reverse]
    );
}

#[test]
fn division_by_anything_and_by_constants() {
    assert_eq!(check_pass(lower::idiv, |_| 0.0), [Op::idiv, Op::irem, Op::udiv, Op::umod]);
    let word = Domain { bits: 32, is_float: false };
    let mut random = Rng::with_seed(4);
    let divisors = (1..=20)
        .chain(word.edges())
        .chain((0..20).map(|_| word.random(&mut random, false)))
        .filter(|&divisor| divisor != 0);
    for (divisor, op) in divisors.flat_map(|divisor| [Op::idiv, Op::irem, Op::udiv, Op::umod].map(|op| (divisor, op))) {
        let case = Case { op, operands: vec![word; 2], result: word };
        let mut after = case.formula(Some(divisor));
        assert!(lower::idiv_by_constants(&mut after));
        case.check(&case.formula(Some(divisor)), 0.0, |inputs| formula::evaluate(&after, inputs, |_, _| {}));
    }
}

#[test]
fn small_integers_as_floats() {
    let cases = cases().filter(|case| {
        (Op::ineg..=Op::uge).contains(&case.op) && lower::refuse_bit_operations(&case.formula(None)).is_ok()
    });
    let mut count = 0;
    for case in cases.filter(|case| case.operands[0].bits == 32) {
        let before = case.formula(None);
        let mut after = case.formula(None);
        assert!(lower::int_to_float(&mut after));
        lower::arithmetic(&mut after, &Options::of(Preset::Radv));
        let least = if case.op.alu_types().unwrap().0[0].class == Class::Uint { 0 } else { -60 };
        for inputs in
            (least..60).flat_map(|a: i32| (least..60).map(move |b| [a * 7, b].map(|int| u64::from(int as u32))))
        {
            let expected = formula::evaluate(&before, &inputs, |_, _| {});
            assert!(
                expected.is_none() || expected == formula::evaluate(&after, &inputs, |_, _| {}),
                "{:?} {inputs:x?}",
                case.op
            );
        }
        count += 1;
    }
    assert_eq!(count, 20);
}

#[test]
fn packing_by_split_forms() {
    for (whole, part) in [(16, 8), (32, 8), (32, 16), (64, 16), (64, 32)] {
        let mut shader = formula::empty_shader();
        let mut b = Builder::new(&mut shader);
        let input = formula::input(&mut b, whole);
        let parts = b.unpack(input, part);
        let rotated = b.swizzle(parts, &(1..=whole / part).map(|index| index % (whole / part)).collect::<Vec<_>>());
        let packed = b.pack(rotated);
        formula::output(&mut b, packed);
        drop(b);
        assert!(lower::pack(&mut shader));
        middle::opt::simplify(&mut shader, middle::opt::Steps::COPY_PROP);
        let bits = 0x0123_4567_89ab_cdef_u64 >> (64 - whole);
        assert_eq!(
            formula::evaluate(&shader, &[bits], |_, _| {}),
            Some(bits >> part | (bits % (1 << part)) << (whole - part))
        );
    }
}
