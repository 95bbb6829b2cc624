//! The outputs in other languages. Another compiler reads them, so they carry no lowering that is for a chip.

use ir::{Flags, Shader};
use link::LinkedStage;
use link::conventions::Api;
use middle::lower;
use middle::pipeline::PassManager;
#[cfg(feature = "naga")]
use naga_writers::Language;
use options::Options;
use source::Diagnostic;
use writers::typed::{Written, translate_conventions, unhonoured_qualifiers};

use super::program::Program;
use super::request::resolve_options;
use super::{Emit, OptionValue, Preset, Request, StageOutput};
use crate::parts::Writer;

pub const SPIRV_WRITER: Writer = Writer {
    language: Emit::Spirv,
    write: |request, program, outputs, manager| {
        write_stages(request, program, Emit::Spirv, outputs, manager, |shader, stage, output, manager| {
            keep(writers::spirv::write(shader, &stage.destination.capture, manager), &mut output.spirv)
        })
    },
};

pub const GLSL_WRITER: Writer = Writer {
    language: Emit::Glsl,
    write: |request, program, outputs, manager| {
        use writers::glsl::Version;
        let version = if request.preset == Preset::Webgl2 { Version::Es300 } else { Version::Desktop450 };
        write_stages(request, program, Emit::Glsl, outputs, manager, |mut shader, _, output, manager| {
            if version == Version::Es300 {
                writers::glsl::share_varying_names(&mut shader, &program.stages);
            }
            keep(writers::glsl::write(shader, version, manager), &mut output.glsl)
        })
    },
};

#[cfg(feature = "naga")]
macro_rules! naga_writer {
    ($language:ident, $field:ident) => {
        Writer {
            language: Emit::$language,
            write: |request, program, outputs, manager| {
                write_stages(request, program, Emit::$language, outputs, manager, |shader, _, output, manager| {
                    let Program { stages, bindings, .. } = program;
                    let written = naga_writers::write(shader, Language::$language, stages, bindings, manager);
                    keep(written, &mut output.$field)
                })
            },
        }
    };
}

#[cfg(feature = "naga")]
pub const WGSL_WRITER: Writer = naga_writer!(Wgsl, wgsl);
#[cfg(feature = "naga")]
pub const MSL_WRITER: Writer = naga_writer!(Msl, msl);
#[cfg(feature = "naga")]
pub const HLSL_WRITER: Writer = naga_writer!(Hlsl, hlsl);

/// Gives `write` each stage as optimised IR, with the conventions of the language's API.
fn write_stages(
    request: &Request,
    program: &Program,
    language: Emit,
    outputs: &mut [StageOutput],
    manager: &mut PassManager,
    write: impl Fn(Shader, &LinkedStage, &mut StageOutput, &mut PassManager) -> Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (stage, output) in program.stages.iter().zip(outputs) {
        match portable(request, program, stage, language, manager, &mut diagnostics) {
            Ok(shader) => diagnostics.extend(write(shader, stage, output, manager)),
            Err(fault) => diagnostics.push(fault),
        }
    }
    diagnostics
}

fn portable(
    request: &Request,
    program: &Program,
    stage: &LinkedStage,
    language: Emit,
    manager: &mut PassManager,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Shader, Diagnostic> {
    let mut shader = stage.shader.clone();
    let translation = request.translation(Api::of(&shader), language);
    shader.options = export_options(request, translation.to, &shader.options)?;
    shader.forbidden_liberties = forbidden_liberties(request);
    warnings.extend(unhonoured_qualifiers(&shader, translation.to));
    let mut passes = manager.over(&mut shader);
    if language == Emit::Spirv {
        passes.run("flag_relaxed_precision", lower::flag_relaxed_precision);
    }
    passes.run("translate_conventions", |shader| translate_conventions(shader, stage, translation, &program.bindings));
    passes.optimize_and_lower_alu();
    shader.function.check_size()?;
    Ok(shader)
}

fn keep<T>(written: Written<T>, place: &mut Option<T>) -> Vec<Diagnostic> {
    *place = written.output;
    written.diagnostics
}

/// The options that the request sets itself, over a preset that describes no chip.
fn export_options(request: &Request, api: Api, for_hardware: &Options) -> Result<Options, Diagnostic> {
    let preset = match request.preset {
        Preset::LowerAll => Preset::LowerAll,
        _ if api == Api::WebGl => Preset::Webgl2,
        _ => Preset::LowerNone,
    };
    let mut options = resolve_options(preset, &request.options)?;
    // The preset has this for the machine code. Exported GLSL ES leaves division by a constant to the next compiler.
    if preset == Preset::Webgl2 && !request.options.contains_key("opt_idiv_const") {
        options.opt_idiv_const = false;
    }
    options.frag_color_attachments = for_hardware.frag_color_attachments;
    Ok(options)
}

/// All but those that the request grants, by turning off the option that withholds one.
fn forbidden_liberties(request: &Request) -> Flags {
    let liberties = [
        ("no_contraction", Flags::NO_CONTRACT),
        ("no_reassociation", Flags::NO_REASSOCIATE),
        ("nan_preserve", Flags::KEEP_NAN),
        ("inf_preserve", Flags::KEEP_INFINITY),
        ("signed_zero_preserve", Flags::KEEP_SIGNED_ZERO),
    ];
    let is_granted = |option: &str| request.options.get(option) == Some(&OptionValue::Switch(false));
    liberties.into_iter().filter(|&(option, _)| !is_granted(option)).map(|(_, liberty)| liberty).collect()
}
