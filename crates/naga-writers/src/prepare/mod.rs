//! Reshapes portable IR until naga has a counterpart for each instruction and variable.

mod buffers;
mod coherence;
mod descriptors;
mod ports;
mod raw;
mod stored;
mod widths;

use ir::*;
use link::LinkedStage;
use middle::lower::words::{self, Unsupported, Widths};
use middle::lower::{self, SubgroupOptions};
use middle::pipeline::Passes;
use options::{DoublesOptions, Int64Options, Options, Preset};
use source::Diagnostic;
use writers::typed::{expand, plain_textures, test_classes_by_bits};

use super::{Bindings, Language, Refusal, Result};

pub fn prepare(
    passes: &mut Passes,
    language: Language,
    program: &[LinkedStage],
    bindings: &Bindings,
    warnings: &mut Vec<Diagnostic>,
) -> Result<()> {
    check(passes.shader)?;
    passes.shader.options = Options::of(Preset::LowerNone);
    if passes.shader.function.any(|value| needs_subgroup_lowering(passes.shader, value)) {
        let options = SubgroupOptions { size: None, ballot_bits: 32, keeps_swizzles: true };
        passes.run("lower_subgroups", |shader| lower::subgroups(shader, options));
    }
    passes.run("plain_textures", plain_textures);
    passes.run("constant_descriptors", descriptors::make_constant);
    let lacking = widths::lacking(passes.shader, language);
    passes.run("split_ports", |shader| ports::split(shader, language, program, warnings));
    passes.run("flag_atomic_accesses", |shader| coherence::flag_atomic_accesses(shader, language, warnings));
    fallibly(passes, "retype_buffers", |shader| buffers::retype(shader, lacking, bindings, warnings))?;
    passes.run("lower_vars_to_ssa", |shader| lower::vars_to_ssa(shader, 0));
    passes.clean_up();
    let has_lacking = passes.shader.function.any(|value| lacking.has(passes.shader.function.shape(value).bits));
    if has_lacking {
        lower_widths(passes, lacking);
    }
    expand(passes);
    let options = Options { lower_mul_high: true, ..Options::of(Preset::LowerNone) };
    passes.run("lower_arithmetic", |shader| lower::arithmetic(shader, &options));
    passes.run("test_classes_by_bits", test_classes_by_bits);
    fallibly(passes, "lower_to_words", |shader| lower_to_words(shader, lacking))?;
    passes.remove_leftovers();
    Ok(())
}

fn lower_to_words(shader: &mut Shader, lacking: Widths) -> Result<()> {
    words::retype_variables(shader, lacking);
    match words::lower(shader, lacking) {
        Ok(_) => Ok(()),
        Err(Unsupported { op, bits, span }) => {
            Err(Refusal { span, what: format!("`{}` on {bits}-bit values", op.name()) })
        }
    }
}

fn fallibly(passes: &mut Passes, name: &'static str, pass: impl FnOnce(&mut Shader) -> Result<()>) -> Result<()> {
    let mut outcome = Ok(());
    passes.run(name, |shader| {
        outcome = pass(shader);
        true
    });
    outcome
}

/// Refuses what the steps that follow would lose or could not handle.
fn check(shader: &Shader) -> Result<()> {
    if !matches!(shader.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
        return Err(Refusal { span: None, what: format!("{} shaders", shader.stage.description()) });
    }
    let function = &shader.function;
    let refusal = function.find_map(|value| {
        let decorations = function[value].variable().map(|id| &shader.variables[id].decorations);
        let what = match function[value].op {
            Op::deref_cast => "buffer references",
            Op::printf => "`debugPrintfEXT`",
            Op::interp_deref_at_centroid | Op::interp_deref_at_sample | Op::interp_deref_at_offset => {
                "`interpolateAt` functions"
            }
            _ if decorations.is_some_and(|found| found.framebuffer_fetch) => "framebuffer fetch",
            _ => return None,
        };
        Some(Refusal { span: function.span(function[value].origin), what: what.into() })
    });
    refusal.map_or(Ok(()), Err)
}

fn needs_subgroup_lowering(shader: &Shader, value: Value) -> bool {
    let inst = &shader.function[value];
    let builtin = inst.variable().and_then(|id| shader.variables[id].decorations.builtin);
    matches!(inst.op, Op::elect | Op::vote_ieq | Op::vote_feq)
        || Op::BALLOT_QUERIES.contains(&inst.op)
        || (inst.op == Op::ballot && inst.shape.bits == 64)
        || builtin.is_some_and(Builtin::is_subgroup_mask)
}

/// Leaves values of the lacking widths as scalars, which are only moved, packed and converted.
fn lower_widths(passes: &mut Passes, lacking: Widths) {
    let lower = |passes: &mut Passes| {
        passes.run("lower_phis_to_scalar", lower::phis_to_scalar);
        passes.run("lower_alu_to_scalar", lower::alu_to_scalar);
        passes.run("lower_pack", lower::pack);
        if lacking.has(64) {
            passes.run("lower_doubles", |shader| lower::doubles(shader, DoublesOptions::all()));
            passes.run("lower_int64", |shader| lower::int64(shader, Int64Options::all()));
        }
        passes.run("lower_bit_size", |shader| lower::bit_size(shader, |_, bits| lacking.has(bits)));
        passes.run("lower_alu_to_scalar", lower::alu_to_scalar);
    };
    expand(passes);
    lower(passes);
    // Simplifying can make new arithmetic of those widths, such as a select for a branch.
    passes.clean_up();
    lower(passes);
}
