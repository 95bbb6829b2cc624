//! Withholds from every instruction the floating-point liberties that the options forbid, and all of them from what
//! feeds an `invariant` output.

use ir::{Decorations, Dependence, Flags, Function, Op, Shader, Value, flag_sources, flag_sources_of, float_value};
use options::Options;

pub fn withheld_liberties(options: &Options) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::NO_CONTRACT, options.no_contraction);
    flags.set(Flags::NO_REASSOCIATE, options.no_reassociation);
    flags.set(Flags::KEEP_NAN, options.nan_preserve);
    flags.set(Flags::KEEP_INFINITY, options.inf_preserve);
    flags.set(Flags::KEEP_SIGNED_ZERO, options.signed_zero_preserve);
    flags
}

pub fn float_controls(shader: &mut Shader) -> bool {
    let withheld = withheld_liberties(&shader.options);
    let mut progress = false;
    for inst in shader.function.insts.values_mut().filter(|inst| inst.op.is_alu() || inst.op == Op::fdot) {
        progress |= !inst.flags.contains(withheld);
        inst.flags |= withheld;
    }
    progress
}

/// `isnan(x - x)` asks whether `x` is finite, so what feeds such a test may not assume that it is.
pub fn propagate_class_tests(shader: &mut Shader) -> bool {
    let tests = shader.function.filter(|value| is_class_test(&shader.function, value));
    !tests.is_empty() && flag_sources_of(shader, tests, Flags::KEEP_NAN | Flags::KEEP_INFINITY)
}

/// Whether an instruction is `isnan` or `isinf`, as the front ends write them.
fn is_class_test(function: &Function, value: Value) -> bool {
    match (function[value].op, function.args(value)) {
        (Op::fneu, &[left, right]) => left == right,
        (Op::feq, &[_, right]) => {
            let bits = function.shape(right).bits;
            function.constant(right).is_some_and(|constant| float_value(constant[0], bits).is_infinite())
        }
        _ => false,
    }
}

/// Which liberties can be taken depends on the code around an expression. With none, two shaders that share the
/// expression compute it alike: GLSL 4.60 section 4.8.1.
pub fn propagate_invariant(shader: &mut Shader) -> bool {
    let is_invariant = |decorations: &Decorations| decorations.invariant;
    shader.declares(is_invariant)
        && flag_sources(shader, is_invariant, Dependence::DataAndControl, Flags::EXACT | Flags::INVARIANT)
}
