//! What keeps a float computation's meaning where the next compiler assumes more than the source's language allows.

use ir::*;
use link::conventions::Api;
use source::Diagnostic;

use super::split;

/// Whether a value is computed from floats, and withholds a liberty.
pub fn is_precise(inst: &Inst) -> bool {
    let reads_floats = inst.op.alu_types().map_or(inst.op == Op::fdot, |(args, _)| args[0].class == Class::Float);
    reads_floats && inst.flags.intersects(Flags::EXACT)
}

/// Warns of the `precise` and `invariant` that an API's language cannot say. `shader` is as the linker left it.
pub fn unhonoured_qualifiers(shader: &Shader, api: Api) -> Vec<Diagnostic> {
    let language = match api {
        Api::WebGpu => "WGSL",
        Api::WebGl => "GLSL ES 3.00",
        _ => return Vec::new(),
    };
    let mut warnings = Vec::new();
    let asks_for_order = shader.options.no_contraction || shader.options.no_reassociation;
    if asks_for_order || shader.declares(|decorations| decorations.precise) {
        let variable = shader.variables.values().find(|variable| variable.decorations.precise);
        let message =
            format!("{language} has no `precise`: the order is kept as written, but a driver may fuse or reorder it");
        warnings.push(Diagnostic::warning(variable.map(|variable| variable.span), message));
    }
    let is_invariant_varying = |variable: &&Variable| {
        let members = shader.types.fields(variable.ty).iter().map(|field| &field.decorations);
        let is_invariant = members.chain([&variable.decorations]).any(|decorations| decorations.invariant);
        is_invariant && variable.mode == Mode::Out && variable.decorations.unlocated_builtin().is_none()
    };
    if api == Api::WebGpu
        && let Some(variable) = shader.variables.values().find(is_invariant_varying)
    {
        warnings.push(Diagnostic::warning(variable.span, "in WGSL only the position can be invariant"));
    }
    warnings
}

/// Tests for NaN and infinity with integers. Browsers, Metal and Direct3D may assume that no float is either.
pub fn test_classes_by_bits(shader: &mut Shader) -> bool {
    rewrite(shader, |b, value| class_test(b, value).into())
}

fn class_test(b: &mut Builder, value: Value) -> Option<Value> {
    const INFINITY: u32 = 0x7f80_0000;
    let op = b.function()[value].op;
    let &[x, y] = b.function().args(value) else { return None };
    if !Op::FLOAT_COMPARISONS.contains(&op) || b.shape(x).bits > 32 {
        return None;
    }
    let is_infinity = |arg: Value| {
        let shape = b.shape(arg);
        let is_positive_infinity = |&bits: &u64| float_value(bits, shape.bits) == f64::INFINITY;
        b.function()
            .constant(arg)
            .is_some_and(|parts| parts[..shape.components.into()].iter().all(is_positive_infinity))
    };
    let is_magnitude = |arg: Value| b.function()[arg].op == Op::fabs;
    // The operand to test, and how the bits of infinity must compare with those of its magnitude.
    let (position, comparison) = match op {
        Op::fneu if x == y => (0, Op::ult),
        Op::feq | Op::fge if x == y => (0, Op::uge),
        Op::feq if is_magnitude(x) && is_infinity(y) => (0, Op::ieq),
        Op::feq if is_magnitude(y) && is_infinity(x) => (1, Op::ieq),
        _ => return None,
    };
    Some(split(b, value, |b, args| {
        let tested = args[position];
        let signed = if b.function()[tested].op == Op::fabs { b.function().args(tested)[0] } else { tested };
        let magnitude = expr!(b, (iand (f2f signed 32) 0x7fff_ffff));
        let infinity = b.word(INFINITY);
        b.alu(comparison, &[infinity, magnitude])
    }))
}
