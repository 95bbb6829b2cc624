//! What sets GLSL ES 3.00 apart: it has 32-bit numbers only, fewer functions and fewer qualifiers.
//!
//! Whatever has a lowering is lowered, whether or not the options ask for it. The rest is refused by name.

mod demotion;
mod interface;
mod variables;
mod varyings;

use ir::*;
use middle::lower;
use middle::lower::words::{self, Widths};
use middle::opt::{self, Steps};
use middle::pipeline::Passes;
use options::{DoublesOptions, Int64Options, Options, Preset};
use source::Diagnostic;

use crate::typed::test_classes_by_bits;

pub use interface::precisions;
pub use varyings::share_varying_names;

pub fn lacks(span: impl Into<Option<source::Span>>, what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(span.into(), format!("GLSL ES 3.00 has no {what}"))
}

/// Leaves scalar arithmetic of the kinds that ES has, on 32-bit values.
pub fn legalize(passes: &mut Passes, diagnostics: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
    refuse_instructions(passes.shader)?;
    if passes.run("defer_demotion", demotion::defer) {
        passes.run("lower_vars_to_ssa", |shader| lower::vars_to_ssa(shader, 0));
        passes.clean_up();
        passes.run_unless_skipped("remove_dead_variables", opt::dead_variables);
    }
    interface::adapt(passes.shader, diagnostics)?;
    let options = Options::of(Preset::Webgl2);
    passes.shader.options = options;
    passes.run("flatten_variables", variables::flatten);
    interface::qualify_flat(passes.shader)?;
    lower_widths(passes, &options)?;
    passes.run("lower_arithmetic", |shader| lower::arithmetic(shader, &options));
    passes.run("test_classes_by_bits", test_classes_by_bits);
    passes.run("lower_es_functions", |shader| rewrite(shader, |b, value| lower_function(b, value).into()));
    let function = &passes.shader.function;
    if function.count(|value| short_circuits(&function[value])) > MOST_SHORT_CIRCUITS {
        passes.run("lower_selects", |shader| rewrite(shader, |b, value| with_masks(b, value).into()));
    }
    Ok(())
}

/// Leaves only booleans and 32-bit values.
fn lower_widths(passes: &mut Passes, options: &Options) -> Result<(), Diagnostic> {
    split_vectors(passes);
    passes.run("lower_pack", lower::pack);
    passes.run("lower_arithmetic", |shader| lower::arithmetic(shader, options));
    passes.run("lower_doubles", |shader| lower::doubles(shader, DoublesOptions::all()));
    passes.run("lower_int64", |shader| lower::int64(shader, Int64Options::all()));
    passes.run("lower_bit_size", |shader| lower::bit_size(shader, |_, _| true));
    // The algebraic rules could make wide arithmetic again.
    passes.run("fold_packing", |shader| opt::simplify(shader, Steps::COPY_PROP | Steps::CONSTANT_FOLDING));
    passes.remove_leftovers();
    refuse_other_widths(&passes.shader.function)?;
    if passes.run("lower_to_words", |shader| words::lower(shader, Widths::ALL).expect("the rest has been refused")) {
        split_vectors(passes);
        passes.clean_up();
    }
    Ok(())
}

fn split_vectors(passes: &mut Passes) {
    passes.run("lower_phis_to_scalar", lower::phis_to_scalar);
    passes.run("lower_alu_to_scalar", lower::alu_to_scalar);
}

/// Browsers make a branch of each `?:`, `&&` and `||`. SwiftShader takes minutes over the hundreds in software doubles.
const MOST_SHORT_CIRCUITS: usize = 64;

fn short_circuits(inst: &Inst) -> bool {
    inst.op == Op::bcsel || (matches!(inst.op, Op::iand | Op::ior) && inst.shape.bits == 1)
}

/// Does a select, or logic on booleans, with bit operations on words.
fn with_masks(b: &mut Builder, value: Value) -> Option<Value> {
    let inst @ Inst { op, shape, .. } = b.function()[value];
    if !short_circuits(&inst) {
        return None;
    }
    let args = b.function().copy_args(value);
    let words: Vec<_> = args.iter().map(|&arg| if b.shape(arg).bits == 1 { b.b2i(arg, 32) } else { arg }).collect();
    let word = match words[..] {
        [condition, then, otherwise] => expr!(b, (ixor otherwise (iand (ixor then otherwise) (ineg condition)))),
        _ => b.alu(op, &words),
    };
    Some(if shape.bits == 1 { expr!(b, (ine word 0)) } else { word })
}

/// The functions that came with ES 3.10 and have no option of their own.
fn lower_function(b: &mut Builder, value: Value) -> Option<Value> {
    let args = b.function().copy_args(value);
    let &x = args.first()?;
    let &y = args.last()?;
    Some(match b.function()[value].op {
        // With the bit below the highest cleared, the conversion cannot round up to the next exponent.
        Op::uclz => expr!(b, (umin (isub 158 (ushr (u2f (iand x (inot (ushr x 1))) 32) 23)) 32)),
        // The exponent's range is twice that of one factor.
        Op::ldexp => {
            let exponent = expr!(b, (imin (imax y {-252}) 254));
            let half = expr!(b, (ishr exponent 1));
            expr!(b, (fmul (fmul x (ishl (iadd half 127) 23)) (ishl (iadd (isub exponent half) 127) 23)))
        }
        Op::frexp_sig => expr!(b, (bcsel (feq x 0.0) x (ior (iand x 0x807f_ffff_u32) 0x3f00_0000))),
        Op::frexp_exp => expr!(b, (bcsel (feq x 0.0) 0 (isub (iand (ushr x 23) 0xff) 126))),
        _ => return None,
    })
}

fn refuse_instructions(shader: &Shader) -> Result<(), Diagnostic> {
    use Op::*;
    if !matches!(shader.stage, Stage::Vertex | Stage::Fragment) {
        return Err(lacks(None, format_args!("{} shaders", shader.stage.description())));
    }
    if let Some(span) = shader.first_handle() {
        return Err(lacks(Some(span), "bindless textures"));
    }
    let function = &shader.function;
    let refusal = function.find_map(|value| {
        let Inst { op, shape, origin, .. } = function[value];
        let has = |source| function.tex_source(value, source).is_some();
        let lacking = match op {
            tg4 => "texture gathers",
            lod | query_levels | texture_samples => "query of a texture's levels or samples",
            tex | txb | txl | txd if has(TexSrc::MinLod) => "clamp on the level of a lookup",
            tex | txb | txl | txd if has(TexSrc::Comparator) && shape.components == 4 => "`shadow2D` or its kin",
            ddx_fine | ddy_fine | ddx_coarse | ddy_coarse => "fine or coarse derivatives",
            interp_deref_at_centroid | interp_deref_at_sample | interp_deref_at_offset => "`interpolateAt` functions",
            barrier => "barriers",
            deref_cast => "buffer references",
            deref_array if takes_constant_index(shader, value) => {
                "computed index into an array of samplers, blocks or fragment outputs"
            }
            _ if Op::MATRIX_OPS.contains(&op) => "cooperative matrices",
            _ if Op::RAY_QUERY_OPS.contains(&op) => "ray queries",
            _ if Op::SUBGROUP_OPS.contains(&op) => "subgroup operations",
            _ => return None,
        };
        Some(lacks(function.span(origin), lacking))
    });
    refusal.map_or(Ok(()), Err)
}

/// Whether a `deref_array` has a computed index where ES wants a constant one.
fn takes_constant_index(shader: &Shader, deref: Value) -> bool {
    let types = &shader.types;
    let args = shader.function.args(deref);
    let Deref { ty, mode, .. } = shader.pointee(deref);
    let parent = shader.pointee(args[0]).ty;
    let is_restricted = types.contains_opaque(ty)
        || types.as_struct(ty).is_some_and(|block| block.is_block)
        || ((shader.stage, mode) == (Stage::Fragment, Mode::Out) && types.has_array(parent));
    is_restricted && shader.function.constant(args[1]).is_none()
}

/// Values of other widths than 32 may be left only as scalars that are joined, split, converted and passed on.
fn refuse_other_widths(function: &Function) -> Result<(), Diagnostic> {
    let unsupported_width = |value: Value| {
        let op = function[value].op;
        let only_moves_bits = op.is(Attributes::JUMP)
            || matches!(op, Op::r#loop | Op::load_const | Op::undef | Op::f2f | Op::i2i | Op::u2u)
            || Op::SPLIT_PACKING.contains(&op);
        let mut shapes = function.args(value).iter().chain([&value]).map(|&each| function.shape(each));
        let shape = shapes.find(|shape| Widths::ALL.has(shape.bits) && (!only_moves_bits || shape.components > 1))?;
        let span = function.span(function[value].origin);
        Some(lacks(span, format_args!("{}-bit `{}`", shape.bits, op.name())))
    };
    function.find_map(unsupported_width).map_or(Ok(()), Err)
}
