//! Compiles a script's shaders for an engine.

use ir::{Mode, Shader};
use link::LinkedStage;
use link::ports::{Capture, NamedVarying, named_varyings};
use run::Executor;
use run::interpreter::{Interpreter, Settings};
use shaderlens::internal::{Emulator, Parts, Pipeline, Products, Watchers};
use shaderlens::{Env, OptionValue, Preset, Request, Source};

use crate::Outcome;

#[derive(clap::Args)]
pub struct Build {
    /// `ir`, or the name of a target
    #[arg(long, default_value = "ir")]
    pub engine: shaderlens::Engine,
    /// The lanes of a wave, or of the interpreter's subgroups
    #[arg(long, default_value_t = 32)]
    pub wave: u32,
    #[arg(long, default_value_t)]
    pub preset: Preset,
    /// Set one option over the preset
    #[arg(long, value_name = "NAME=VALUE", value_parser = option)]
    pub set: Vec<(String, OptionValue)>,
}

fn option(text: &str) -> Result<(String, OptionValue), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), serde_json::from_str(value).map_err(|_| "a value is true, false or a whole number")?))
}

pub struct Compiled {
    linked: LinkedStage,
    products: Products,
    /// `None` for the interpreter.
    emulator: Option<&'static Emulator>,
    lanes: u32,
}

/// A stage that is ready to run.
pub struct Runnable<'a> {
    /// As the linker left it, so that no pass has a say in what this program makes of it.
    pub shader: &'a Shader,
    pub capture: &'a Capture,
    pub engine: Box<dyn Executor + 'a>,
    pub inputs: Vec<NamedVarying>,
    pub outputs: Vec<NamedVarying>,
}

impl Build {
    pub fn link(&self, sources: Vec<Source>) -> Outcome<Vec<LinkedStage>> {
        let mut request = Request::new(sources);
        request.preset = self.preset;
        request.env = Some(Env::Gl);
        request.target = self.engine.target().unwrap_or_default();
        request.wave = Some(self.wave);
        request.options = self.set.iter().cloned().collect();
        shaderlens::internal::link_stages(&request, None).map_err(|diagnostics| {
            diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect::<Vec<_>>().join("; ").into()
        })
    }

    pub fn compile(&self, linked: LinkedStage) -> Outcome<Compiled> {
        let explain = |refusal: source::Diagnostic| refusal.message;
        let target = self.engine.target();
        let backend = target.map(|target| Parts::ALL.backend(target)).transpose().map_err(explain)?;
        let emulator = target.map(|target| Parts::ALL.emulator(target)).transpose().map_err(explain)?;
        let pipeline = Pipeline {
            lanes: self.wave,
            skipped: &[],
            makes_final_ir: backend.is_none(),
            backend,
            keeps_hardware_ir: backend.is_some(),
        };
        let products = pipeline.run(linked.shader.clone(), &linked.destination, Watchers::default());
        Ok(Compiled { linked, products: products.complete().map_err(explain)?, emulator, lanes: self.wave })
    }
}

impl Compiled {
    pub fn runnable(&self) -> Runnable<'_> {
        let shader = &self.linked.shader;
        let capture = &self.linked.destination.capture;
        let settings = Settings { subgroup_size: self.lanes as usize, flushes_denormals: true, ..Settings::default() };
        let engine = match self.emulator {
            Some(emulator) => self.products.emulated(emulator, &self.linked.destination),
            None => self
                .products
                .final_ir
                .as_ref()
                .map(|final_ir| Box::new(Interpreter::new(final_ir, capture, settings)) as _),
        };
        let engine = engine.expect("the pipeline made what it was asked for");
        let [mut inputs, outputs] = [Mode::In, Mode::Out].map(|mode| named_varyings(shader, mode));
        inputs.retain(|input| !input.is_system_value);
        Runnable { shader, capture, engine, inputs, outputs }
    }
}
