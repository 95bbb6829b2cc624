//! Links a script's shaders, and compiles them for the engine that the command line chose.

use ir::{Mode, Shader};
use link::LinkedStage;
use link::ports::{Capture, NamedVarying, named_varyings};
use run::Executor;
use run::interpreter::{Interpreter, Settings};
use shaderlens::internal::{Emulator, Parts, Pipeline, Products, Watchers};
use shaderlens::{Env, OptionValue, Preset, Request, Source};

use crate::fault::{Fault, Outcome};

// How to build each program. A doc comment here would become the text of `--help`.
#[derive(clap::Args)]
pub struct Build {
    /// `ir`, or the name of a target
    #[arg(long, default_value = "ir")]
    engine: shaderlens::Engine,
    /// The lanes of a wave, or of the interpreter's subgroups [default: the target's]
    #[arg(long)]
    wave: Option<u32>,
    /// [default: the target's]
    #[arg(long)]
    preset: Option<Preset>,
    /// Set one option over the preset
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_option)]
    set: Vec<(String, OptionValue)>,
}

fn parse_option(text: &str) -> Result<(String, OptionValue), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let value = serde_json::from_str(value).map_err(|_| "a value is true, false or a whole number")?;
    Ok((name.into(), value))
}

/// Owns what a [`Runnable`] borrows.
pub struct Compiled {
    linked: LinkedStage,
    products: Products,
    /// `None` for the interpreter.
    emulator: Option<&'static Emulator>,
    /// Of the interpreter's subgroups.
    lanes: u32,
}

/// A stage that is ready to run.
pub struct Runnable<'a> {
    /// As the linker left it, so that a faulty pass cannot change how the player treats the stage.
    pub shader: &'a Shader,
    pub capture: &'a Capture,
    pub engine: Box<dyn Executor + 'a>,
    /// Without system values, which the engine supplies.
    pub inputs: Vec<NamedVarying>,
    pub outputs: Vec<NamedVarying>,
}

impl Build {
    fn request(&self, sources: Vec<Source>) -> Request {
        let mut request = Request::new(sources);
        request.env = Some(Env::Gl);
        request.target = self.engine.target().unwrap_or_default();
        request.preset = self.preset.unwrap_or(request.target.default_preset());
        request.wave = self.wave;
        request.options = self.set.iter().cloned().collect();
        request
    }

    pub fn link(&self, sources: Vec<Source>) -> Outcome<Vec<LinkedStage>> {
        let request = self.request(sources);
        shaderlens::internal::link_stages(&request, None).map_err(|diagnostics| {
            let messages: Vec<String> = diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect();
            Fault::Failed(messages.join("; "))
        })
    }

    pub fn compile(&self, linked: LinkedStage) -> Outcome<Compiled> {
        let explain = |refusal: source::Diagnostic| refusal.message;
        let mut backend = None;
        let mut emulator = None;
        if let Some(target) = self.engine.target() {
            backend = Some(Parts::ALL.backend(target).map_err(explain)?);
            emulator = Some(Parts::ALL.emulator(target).map_err(explain)?);
        }
        let request = self.request(Vec::new());
        let pipeline = Pipeline {
            makes_final_ir: backend.is_none(),
            backend,
            keeps_hardware_ir: backend.is_some(),
            ..request.pipeline()
        };
        let products = pipeline.run(linked.shader.clone(), &linked.destination, Watchers::default());
        let products = products.complete().map_err(explain)?;
        Ok(Compiled { linked, products, emulator, lanes: pipeline.lanes })
    }
}

impl Compiled {
    pub fn runnable(&self) -> Runnable<'_> {
        let shader = &self.linked.shader;
        let engine = self.engine().expect("the pipeline made what it was asked for");
        let mut inputs = named_varyings(shader, Mode::In);
        inputs.retain(|input| !input.is_system_value);
        let outputs = named_varyings(shader, Mode::Out);
        Runnable { shader, capture: &self.linked.destination.capture, engine, inputs, outputs }
    }

    fn engine(&self) -> Option<Box<dyn Executor + '_>> {
        let destination = &self.linked.destination;
        if let Some(emulator) = self.emulator {
            return self.products.emulated(emulator, destination);
        }
        let final_ir = self.products.final_ir.as_ref()?;
        let settings = Settings { subgroup_size: self.lanes as usize, flushes_denormals: true, ..Settings::default() };
        Some(Box::new(Interpreter::new(final_ir, &destination.capture, settings)))
    }
}
