//! Compiles a script's shaders for an engine.

use shaderlens::back::amd::{self, Target, isa::WaveSize};
use shaderlens::ir::{Mode, Shader};
use shaderlens::link::LinkedStage;
use shaderlens::link::ports::{Capture, NamedVarying, named_varyings};
use shaderlens::pipeline::Passes;
use shaderlens::run::Engine;
use shaderlens::run::interpreter::{Interpreter, Settings};
use shaderlens::run::launch::Launcher;
use shaderlens::{Env, OptionValue, Preset, Request, Source};

use crate::Outcome;

#[derive(clap::Args)]
pub struct Build {
    /// `ir` or `gfx1100`
    #[arg(long, default_value = "ir")]
    pub engine: shaderlens::Engine,
    /// The lanes of a wave, or of the interpreter's subgroups
    #[arg(long, default_value = "32", value_parser = wave_size)]
    pub wave: WaveSize,
    #[arg(long, default_value_t)]
    pub preset: Preset,
    /// Set one option over the preset
    #[arg(long, value_name = "NAME=VALUE", value_parser = option)]
    pub set: Vec<(String, OptionValue)>,
}

fn wave_size(text: &str) -> Result<WaveSize, &'static str> {
    let sizes = [WaveSize::Wave32, WaveSize::Wave64];
    sizes.into_iter().find(|size| text.parse() == Ok(size.lanes())).ok_or("a wave has 32 or 64 lanes")
}

fn option(text: &str) -> Result<(String, OptionValue), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), serde_json::from_str(value).map_err(|_| "a value is true, false or a whole number")?))
}

pub struct Compiled {
    linked: LinkedStage,
    last: Shader,
    code: Option<amd::Program>,
    wave: WaveSize,
}

/// A stage that is ready to run.
pub struct Runnable<'a> {
    /// As the linker left it, so that no pass has a say in what this program makes of it.
    pub shader: &'a Shader,
    pub capture: &'a Capture,
    pub engine: Box<dyn Engine + 'a>,
    pub inputs: Vec<NamedVarying>,
    pub outputs: Vec<NamedVarying>,
}

impl Build {
    pub fn link(&self, sources: Vec<Source>) -> Outcome<Vec<LinkedStage>> {
        let mut request = Request::new(sources);
        (request.preset, request.env) = (self.preset, Some(Env::Gl));
        request.options = self.set.iter().cloned().collect();
        shaderlens::link_stages(&request, None).map_err(|diagnostics| {
            Vec::from_iter(diagnostics.into_iter().map(|diagnostic| diagnostic.message)).join("; ").into()
        })
    }

    pub fn compile(&self, linked: LinkedStage) -> Outcome<Compiled> {
        let (mut last, mut code) = (linked.shader.clone(), None);
        Passes::new(&mut last, &mut |_| {}).make_portable();
        Passes::new(&mut last, &mut |_| {}).lower_for_hardware();
        if self.engine == shaderlens::Engine::Ir {
            Passes::new(&mut last, &mut |_| {}).lower_interface();
        } else {
            let target = Target::new(&linked.destination, self.wave);
            code = Some(amd::compile(last.clone(), target, &mut |_| {}).map_err(|refusal| refusal.message)?);
        }
        Ok(Compiled { linked, last, code, wave: self.wave })
    }
}

impl Compiled {
    pub fn runnable(&self) -> Runnable<'_> {
        let (shader, capture) = (&self.linked.shader, &self.linked.destination.capture);
        let settings = Settings { subgroup_size: self.wave.lanes(), flushes_denormals: true, ..Settings::default() };
        let engine: Box<dyn Engine> = match &self.code {
            Some(program) => Box::new(Launcher { shader: &self.last, capture, program }),
            None => Box::new(Interpreter::new(&self.last, capture, settings)),
        };
        let [mut inputs, outputs] = [Mode::In, Mode::Out].map(|mode| named_varyings(shader, mode));
        inputs.retain(|input| !input.is_system_value);
        Runnable { shader, capture, engine, inputs, outputs }
    }
}
