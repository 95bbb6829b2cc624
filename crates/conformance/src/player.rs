//! Builds a script's program, and carries out its commands.

use ir::{Builtin, Mode, Scalar, Shader, Stage};
use link::LinkedStage;
use run::resources::Resources;
use run::texture::{Layout, Shape};
use shaderlens::Source;

use crate::buffers::{self, Buffers};
use crate::command::Command;
use crate::fault::{Fault, Outcome};
use crate::program::{Build, Compiled, Runnable};
use crate::rect::Size;
use crate::script::Script;
use crate::shortcuts::ProbedQuads;
use crate::state::State;
use crate::surface::{Format, Surface};
use crate::textures::Textures;
use crate::uniforms;

/// How many steps the shaders of one command may take, so that an endless loop fails.
const STEP_LIMIT: u64 = 1_000_000_000;

/// Stands in for fixed-function fragment processing, without texturing or fog.
const PLAIN_COLOUR: &str = "#version 110\nvoid main() { gl_FragColor = gl_Color; }";

pub fn play(text: &str, build: &Build) -> Outcome {
    let script = Script::parse(text)?;
    let linked = build.link(script.sources.clone());
    if script.expects_link_error() {
        return match linked {
            Ok(_) => Err(Fault::Failed("the program links".into())),
            Err(_) => Ok(()),
        };
    }
    let linked = linked?;

    let mut stand_in = Vec::new();
    if script.draws() {
        for stage in &linked {
            check_supported(&stage.shader)?;
        }
        if !linked.iter().any(|stage| stage.shader.stage == Stage::Fragment) {
            stand_in = build.link(vec![Source::new("plain.frag", PLAIN_COLOUR)])?;
        }
    }
    let compiled = compile_all(build, linked)?;
    let compiled_stand_in = compile_all(build, stand_in)?;
    let stages: Vec<Runnable> = compiled.iter().map(Compiled::runnable).collect();
    let stand_in: Vec<Runnable> = compiled_stand_in.iter().map(Compiled::runnable).collect();
    let fragment = stages.iter().chain(&stand_in).find(|stage| stage.shader.stage == Stage::Fragment);

    let mut player = Player::new(&script, &stages, fragment);
    for step in &script.steps {
        player.execute(&step.command).map_err(|fault| fault.on_line(step.line_number))?;
    }
    Ok(())
}

fn compile_all(build: &Build, stages: Vec<LinkedStage>) -> Outcome<Vec<Compiled>> {
    stages.into_iter().map(|stage| build.compile(stage)).collect()
}

/// Refuses a shader that reads a built-in which the player does not model.
fn check_supported(shader: &Shader) -> Outcome {
    for name in built_in_uniforms(shader) {
        if State::default().uniform(name).is_none() {
            return Err(Fault::Unsupported(format!("`{name}`")));
        }
    }
    for variable in shader.variables.values() {
        if variable.decorations.builtin == Some(Builtin::PointCoord) {
            return Err(Fault::Unsupported(format!("`{}`", variable.name)));
        }
    }
    Ok(())
}

fn built_in_uniforms(shader: &Shader) -> impl Iterator<Item = &str> {
    let uniforms = shader.variables.values().filter(|variable| variable.mode == Mode::Uniform);
    uniforms.filter(|variable| variable.decorations.builtin.is_some()).map(|variable| variable.name.as_str())
}

/// The OpenGL context of one script. The modules `draw` and `framebuffer` add methods to it.
pub struct Player<'a> {
    pub script: &'a Script,
    /// In pipeline order.
    pub stages: &'a [Runnable<'a>],
    /// The script's fragment shader, or else [`PLAIN_COLOUR`] if the script draws.
    pub fragment: Option<&'a Runnable<'a>>,
    /// The memory and the bindings that shaders see.
    pub resources: Resources,
    pub state: State,
    pub buffers: Buffers,
    textures: Textures,
    pub window: Surface,
    /// The window's depth buffer, row by row.
    pub depths: Vec<f32>,
    /// What is drawn to and probed: the window, or a texture.
    pub target: Surface,
    pub probed_quads: ProbedQuads,
}

impl<'a> Player<'a> {
    fn new(script: &'a Script, stages: &'a [Runnable<'a>], fragment: Option<&'a Runnable<'a>>) -> Self {
        let mut resources = Resources::default();
        resources.complete(stages.iter().map(|stage| stage.shader));
        let mut textures = Textures::new(script.glsl_version);
        for stage in stages {
            uniforms::reset_subroutines(stage.shader, &mut resources);
            textures.declare_uniforms(stage.shader, &mut resources);
        }
        let Size { width, height } = script.window;
        let window = Surface::new(&mut resources, Layout::new(Shape::D2, [width, height, 1]), Format::Rgba8);
        Self {
            script,
            stages,
            fragment,
            resources,
            state: State::default(),
            buffers: Buffers::default(),
            textures,
            window,
            depths: vec![1.0; (width * height) as usize],
            target: window,
            probed_quads: ProbedQuads::new(script),
        }
    }

    pub fn stage(&self, wanted: Stage) -> Option<&'a Runnable<'a>> {
        self.stages.iter().find(|stage| stage.shader.stage == wanted)
    }

    fn required_stage(&self, wanted: Stage) -> Outcome<&'a Runnable<'a>> {
        self.stage(wanted).ok_or_else(|| format!("there is no {} shader", wanted.description()).into())
    }

    fn execute(&mut self, command: &Command) -> Outcome {
        match command {
            Command::ExpectLinkSuccess | Command::ExpectLinkError | Command::Barrier => {}
            Command::Set(setting) => self.state.set(setting.clone(), self.script.window),
            Command::Uniform { name, scalar, values } => self.set_uniform(name, *scalar, values)?,
            Command::Subroutine { stage, uniform, function } => {
                let shader = self.required_stage(*stage)?.shader;
                uniforms::set_subroutine(shader, &mut self.resources, uniform, function)?;
            }
            Command::CreateBuffer { binding, bytes } => {
                let shaders = self.stages.iter().map(|stage| stage.shader);
                self.buffers.create(&mut self.resources, shaders, *binding, *bytes);
            }
            Command::WriteBuffer { binding, offset, bytes } => {
                let buffer = self.buffers.get(*binding)?;
                buffers::write(&mut self.resources, buffer, *offset, bytes)?;
            }
            Command::CreateTexture { unit, picture } => {
                let surface = picture.create(&mut self.resources);
                self.textures.add(*unit, surface);
            }
            Command::TextureParameter(parameter) => self.textures.set_parameter(parameter),
            Command::BindImage { unit, format } => self.textures.bind_image(*unit, *format)?,
            Command::MakeResident { unit, format } => {
                self.textures.make_resident(&mut self.resources, *unit, *format)?
            }
            Command::TargetTexture { unit } => self.target = self.textures.surface(*unit)?,
            Command::TargetWindow => self.target = self.window,
            Command::Clear => self.clear(),
            Command::Draw(draw) => self.run_shaders(|player| player.draw(draw))?,
            Command::Compute { groups } => self.run_shaders(|player| player.dispatch(*groups))?,
            Command::Probe(probe) => probe.check(self)?,
            Command::Query(query) => query.check(self.stages)?,
        }
        Ok(())
    }

    fn set_uniform(&mut self, name: &str, scalar: Scalar, values: &[u64]) -> Outcome {
        // An `int` that is given to a sampler or an image chooses its unit.
        if scalar == Scalar::I32
            && let Some(uniform) = self.textures.uniform_mut(name)
        {
            uniform.unit = values[0] as u32;
            return Ok(());
        }
        let place = self.stages.iter().find_map(|stage| uniforms::find(stage.shader, name, self.state.block_index));
        let place = place.ok_or_else(|| format!("no uniform is `{name}`"))?;
        place.write(&mut self.resources, scalar, values)
    }

    fn dispatch(&mut self, groups: [u32; 3]) -> Outcome {
        let stage = self.required_stage(Stage::Compute)?;
        Ok(stage.engine.dispatch(&mut self.resources, groups)?)
    }

    /// Surrounds a draw or a dispatch with what both need.
    fn run_shaders(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.update_built_in_uniforms()?;
        self.textures.bind(&mut self.resources);
        self.resources.steps_left = STEP_LIMIT;
        run(self)?;
        self.textures.quantise_images(&mut self.resources);
        Ok(())
    }

    fn update_built_in_uniforms(&mut self) -> Outcome {
        for name in self.stages.iter().flat_map(|stage| built_in_uniforms(stage.shader)) {
            for part in self.state.uniform(name).unwrap_or_default() {
                let bits: Vec<u64> = part.values.iter().map(|value| value.to_bits().into()).collect();
                self.set_uniform(&part.name, Scalar::F32, &bits)?;
            }
        }
        Ok(())
    }
}
