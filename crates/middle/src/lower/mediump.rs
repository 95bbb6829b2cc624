//! Finds the float arithmetic that GLSL allows less precision: where no operand is `highp`, and some operand has a
//! precision (GLSL ES 3.20 section 4.7.3). It reads precisions from variables, so it runs before they become values.

use ir::*;
use smallvec::SmallVec;

/// Does that arithmetic in 16 bits.
pub fn mediump(shader: &mut Shader) -> bool {
    if shader.info.spirv {
        // SPIR-V gives the precision of each instruction.
        let is_relaxed = |inst: &Inst| inst.flags.contains(Flags::RELAXED_PRECISION);
        return rewrite_where(shader, is_relaxed, |b, value| narrow(b, value).into());
    }
    shader.info.es && rewrite_relaxed(shader, narrow)
}

/// Flags it, and lookups in such textures, for a later compiler to decide on.
pub fn flag_relaxed_precision(shader: &mut Shader) -> bool {
    if shader.info.spirv || !shader.declares(Decorations::is_relaxed) {
        return false;
    }
    let mut progress = false;
    rewrite_relaxed(shader, |b, value| {
        let inst = &mut b.shader.function[value];
        let gives_floats =
            is_float_op(inst.op) || Op::TEXTURE_LOOKUPS.contains(&inst.op) || Op::DERIVATIVES.contains(&inst.op);
        if gives_floats && !inst.flags.intersects(Flags::EXACT) {
            inst.flags |= Flags::RELAXED_PRECISION;
            progress = true;
        }
        None
    });
    progress
}

fn is_float_op(op: Op) -> bool {
    Op::FLOAT_ARITHMETIC.contains(&op) || Op::FLOAT_COMPARISONS.contains(&op) || op == Op::fdot
}

/// Offers `relax` each instruction whose precision is below `highp`, to replace if it will.
fn rewrite_relaxed(shader: &mut Shader, mut relax: impl FnMut(&mut Builder, Value) -> Option<Value>) -> bool {
    let mut precisions = SideTable::<Value, Option<Precision>>::default();
    // A temporary of the compiler's own has the precision of what is stored in it.
    let mut stored = SideTable::<VarId, Option<Precision>>::default();
    rewrite(shader, |b, value| {
        let Inst { op, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        let highest = args.iter().filter(|&&arg| b.shape(arg).bits > 1).filter_map(|&arg| precisions[arg]).max();
        let precision = match (op, imm) {
            (Op::deref_var, Imm::Deref(root)) => {
                let variable = &b.shader.variables[root.variable()];
                let is_unqualified = matches!(variable.mode, Mode::Temp | Mode::Constant);
                let implied = if is_unqualified { stored[root.variable()] } else { Some(Precision::Highp) };
                variable.decorations.precision.or(implied)
            }
            (Op::deref_struct, _) => b.shader.member(value).decorations.precision.or(Some(Precision::Highp)),
            (Op::store_deref, _) => {
                if let Some(local) = b.shader.root_variable(args[0]) {
                    stored[local] = stored[local].max(precisions[args[1]]);
                }
                None
            }
            (_, Imm::Tex(Tex { residency: true, .. })) => Some(Precision::Highp),
            (Op::deref_array | Op::load_deref, _) | (_, Imm::Tex(_)) => precisions[args[0]],
            (Op::pack | Op::unpack, _) => Some(Precision::Highp),
            _ if Op::COMPUTATIONS.contains(&op) || op.is(Attributes::QUAD) => highest,
            _ => Some(Precision::Highp),
        };
        let is_relaxed = precision.is_some_and(|precision| precision < Precision::Highp);
        let narrowed = if is_relaxed { relax(b, value) } else { None };
        precisions[narrowed.unwrap_or(value)] = precision;
        narrowed.into()
    })
}

/// Whether a 32-bit constant is zero, or within the range of normal 16-bit floats.
fn fits_half(bits: u64) -> bool {
    let magnitude = float_value(bits, 32).abs();
    magnitude == 0.0 || (6.2e-5..65504.0).contains(&magnitude)
}

fn narrow(b: &mut Builder, value: Value) -> Option<Value> {
    let Inst { op, shape, flags, .. } = b.function()[value];
    let args = b.function().copy_args(value);

    let is_narrowable = |&arg: &Value| {
        b.shape(arg).bits == 32 && b.function().constant(arg).is_none_or(|parts| parts.into_iter().all(fits_half))
    };
    if !is_float_op(op) || flags.intersects(Flags::EXACT) || !args.iter().all(is_narrowable) {
        return None;
    }
    // The flag tells a back end that it may round these in any way, or not at all.
    let convert = |b: &mut Builder, value, bits| b.flagged(Flags::RELAXED_PRECISION, |b| b.f2f(value, bits));
    let halves: SmallVec<[Value; 3]> = args.iter().map(|&arg| convert(b, arg, 16)).collect();
    let result = if op == Op::fdot { b.fdot(halves[0], halves[1]) } else { b.alu(op, &halves) };
    Some(if shape.bits == 1 { result } else { convert(b, result, 32) })
}
