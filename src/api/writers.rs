//! The outputs in other languages. Another compiler reads them, so they carry no lowering that is for a chip.

use super::export::LANGUAGES;
use super::request::resolve_options;
use super::session::Session;
use super::{Emit, OptionValue, Preset, Request, StageOutput};
use crate::back::typed::{Written, translate_conventions, unhonoured_qualifiers};
use crate::back::{glsl, spirv};
use crate::diagnostic::Diagnostic;
use crate::ir::{Flags, Shader};
use crate::link::conventions::Api;
use crate::link::{Linked, LinkedStage};
use crate::lower;
use crate::options::Options;
use crate::pipeline::{Observer, Passes};

impl Session<'_> {
    /// `outputs` has a place for each stage.
    pub fn write(
        &mut self,
        stages: &[LinkedStage],
        linked: &Linked,
        outputs: &mut [StageOutput],
        observer: Observer,
    ) -> Result<(), Diagnostic> {
        for language in LANGUAGES.into_iter().filter(|&language| self.request.wants(language)) {
            for (stage, output) in stages.iter().zip(&mut *outputs) {
                let shader = self.portable(stage, linked, language, observer)?;
                match language {
                    Emit::Spirv => {
                        let xfb = stage.destination.is_rasterized.then_some(&linked.xfb);
                        output.spirv = self.accept(spirv::write(shader, xfb, observer));
                    }
                    Emit::Glsl => {
                        let is_es = self.request.preset == Preset::Webgl2;
                        let version = if is_es { glsl::Version::Es300 } else { glsl::Version::Desktop450 };
                        output.glsl = self.accept(glsl::write(shader, version, observer));
                    }
                    #[cfg(feature = "naga")]
                    _ => {
                        use crate::back::naga::{self, Language};
                        let (language, text) = match language {
                            Emit::Wgsl => (Language::Wgsl, &mut output.wgsl),
                            Emit::Msl => (Language::Msl, &mut output.msl),
                            _ => (Language::Hlsl, &mut output.hlsl),
                        };
                        *text = self.accept(naga::write(shader, language, stages, &linked.bindings, observer));
                    }
                    #[cfg(not(feature = "naga"))]
                    _ => unreachable!("a request for what this build lacks has been refused"),
                }
            }
        }
        Ok(())
    }

    /// The stage as optimised IR, with the conventions of the language's API.
    fn portable(
        &mut self,
        stage: &LinkedStage,
        linked: &Linked,
        language: Emit,
        observer: Observer,
    ) -> Result<Shader, Diagnostic> {
        let mut shader = stage.shader.clone();
        let translation = self.request.translation(Api::of(&shader), language);
        shader.options = export_options(self.request, translation.to, &shader.options)?;
        shader.reserved_liberties = reserved_liberties(self.request);
        self.diagnostics.extend(unhonoured_qualifiers(&shader, translation.to));
        let mut passes = Passes::new(&mut shader, observer).skipping(&self.request.skip);
        if language == Emit::Spirv {
            passes.run("flag_relaxed_precision", lower::flag_relaxed_precision);
        }
        passes
            .run("translate_conventions", |shader| translate_conventions(shader, stage, translation, &linked.bindings));
        passes.make_portable();
        shader.function.check_size()?;
        Ok(shader)
    }

    fn accept<T>(&mut self, written: Written<T>) -> Option<T> {
        self.diagnostics.extend(written.diagnostics);
        written.output
    }
}

/// The options that the request sets itself, over a preset that describes no chip.
fn export_options(request: &Request, api: Api, for_hardware: &Options) -> Result<Options, Diagnostic> {
    let preset = match request.preset {
        Preset::LowerAll => Preset::LowerAll,
        _ if api == Api::WebGl => Preset::Webgl2,
        _ => Preset::LowerNone,
    };
    let mut options = resolve_options(preset, &request.options)?;
    options.opt_idiv_const &= preset != Preset::Webgl2 || request.options.contains_key("opt_idiv_const");
    options.frag_color_attachments = for_hardware.frag_color_attachments;
    Ok(options)
}

/// All but those that the request grants, by turning off the option that withholds one.
fn reserved_liberties(request: &Request) -> Flags {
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
