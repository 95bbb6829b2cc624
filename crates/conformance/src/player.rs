//! Carries out a script's commands.

use ir::{Builtin, Mode, Scalar, Shader, Stage};
use link::LinkedStage;
use run::resources::Resources;
use run::texture::{Layout, Shape};
use shaderlens::Source;

use crate::buffers::{self, Buffers};
use crate::command::Command;
use crate::fragments::Watched;
use crate::program::{Build, Compiled, Runnable};
use crate::script::Script;
use crate::state::State;
use crate::surface::{Format, Surface};
use crate::textures::Textures;
use crate::{Fault, Outcome, uniforms};

/// For one command.
const STEP_LIMIT: u64 = 1_000_000_000;

/// Stands in for fixed-function fragment processing, without texturing or fog.
const PLAIN_COLOUR: &str = "#version 110\nvoid main() { gl_FragColor = gl_Color; }";

pub struct Player<'a> {
    pub script: &'a Script,
    /// In pipeline order.
    pub stages: &'a [Runnable<'a>],
    /// The script's, or else one of [`PLAIN_COLOUR`].
    pub fragment: Option<&'a Runnable<'a>>,
    pub resources: Resources,
    pub state: State,
    pub buffers: Buffers,
    textures: Textures,
    pub window: Surface,
    /// Of the window. A texture that is drawn to has none.
    pub depths: Vec<f32>,
    pub target: Surface,
    pub watched: Watched,
}

pub fn play(text: &str, build: &Build) -> Outcome {
    let script = Script::parse(text)?;
    let has = |wanted: fn(&Command) -> bool| script.commands.iter().any(|(_, command)| wanted(command));
    let linked = match (build.link(script.sources.clone()), has(|command| matches!(command, Command::Link(false)))) {
        (Err(_), true) => return Ok(()),
        (Ok(_), true) => return Err(Fault::Failed("the program links".into())),
        (linked, false) => linked?,
    };
    let draws = has(|command| matches!(command, Command::Draw(_)));
    if draws {
        linked.iter().try_for_each(|stage| check_features(&stage.shader))?;
    }
    let lacks_fragment = draws && linked.iter().all(|stage| stage.shader.stage != Stage::Fragment);
    let plain = if lacks_fragment { build.link(vec![Source::new("plain.frag", PLAIN_COLOUR)])? } else { Vec::new() };
    let compile = |all: Vec<LinkedStage>| all.into_iter().map(|one| build.compile(one)).collect::<Outcome<Vec<_>>>();
    let compiled = [compile(linked)?, compile(plain)?];
    let [stages, plain] = compiled.each_ref().map(|stages| stages.iter().map(Compiled::runnable).collect::<Vec<_>>());
    let fragment = stages.iter().chain(&plain).find(|stage| stage.shader.stage == Stage::Fragment);
    let mut player = Player::new(&script, &stages, fragment);
    script.commands.iter().try_for_each(|(line, command)| player.execute(command).map_err(|fault| fault.on_line(*line)))
}

fn built_in_uniforms(shader: &Shader) -> impl Iterator<Item = &str> {
    let built_in = shader.variables.values().filter(|variable| variable.decorations.builtin.is_some());
    built_in.filter(|variable| variable.mode == Mode::Uniform).map(|variable| variable.name.as_str())
}

fn check_features(shader: &Shader) -> Outcome {
    let unknown = built_in_uniforms(shader).find(|name| State::default().uniform(name).is_none());
    let sprite = shader.variables.values().find(|variable| variable.decorations.builtin == Some(Builtin::PointCoord));
    unknown
        .or(sprite.map(|variable| variable.name.as_str()))
        .map_or(Ok(()), |name| Err(Fault::Lacks(format!("`{name}`"))))
}

impl<'a> Player<'a> {
    fn new(script: &'a Script, stages: &'a [Runnable<'a>], fragment: Option<&'a Runnable<'a>>) -> Self {
        let mut resources = Resources::default();
        let mut textures = Textures::default();
        resources.complete(stages.iter().map(|stage| stage.shader));
        for stage in stages {
            uniforms::reset_subroutines(stage.shader, &mut resources);
            textures.declare(stage.shader);
        }
        let [width, height] = script.window;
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
            watched: Watched::new(script),
        }
    }

    pub fn stage(&self, wanted: Stage) -> Option<&'a Runnable<'a>> {
        self.stages.iter().find(|stage| stage.shader.stage == wanted)
    }

    fn required_stage(&self, wanted: Stage) -> Outcome<&'a Runnable<'a>> {
        self.stage(wanted).ok_or_else(|| format!("there is no {} shader", wanted.description()).into())
    }

    pub fn draws_to_window(&self) -> bool {
        self.target.image.address == self.window.image.address
    }

    fn execute(&mut self, command: &Command) -> Outcome {
        match command {
            Command::Link(_) | Command::Barrier => {}
            Command::Set(setting) => self.state.set(setting.clone(), self.script.window),
            Command::Uniform { name, scalar, values } => self.set_uniform(name, *scalar, values)?,
            Command::Subroutine { stage, uniform, function } => {
                uniforms::set_subroutine(self.required_stage(*stage)?.shader, &mut self.resources, uniform, function)?;
            }
            &Command::Buffer(binding, bytes) => {
                self.buffers.create(&mut self.resources, self.stages.iter().map(|stage| stage.shader), binding, bytes);
            }
            Command::Write { buffer, offset, bytes } => {
                buffers::write(&mut self.resources, self.buffers.get(*buffer)?, *offset, bytes)?;
            }
            Command::Texture(unit, picture) => self.textures.add(*unit, picture.create(&mut self.resources)),
            Command::TextureParameter(parameter) => self.textures.set(parameter),
            &Command::Image(unit, format) => self.textures.bind_image(unit, format)?,
            Command::Framebuffer(unit) => {
                self.target = unit.map_or(Ok(self.window), |unit| self.textures.surface(unit))?;
            }
            Command::Clear => self.clear(),
            Command::Draw(draw) => self.run_shaders(|player| player.draw(draw))?,
            &Command::Compute(groups) => self.run_shaders(|player| {
                Ok(player.required_stage(Stage::Compute)?.engine.dispatch(&mut player.resources, groups)?)
            })?,
            Command::Probe(probe) => probe.check(self)?,
            Command::Query(query) => query.check(self.stages)?,
        }
        Ok(())
    }

    fn set_uniform(&mut self, name: &str, scalar: Scalar, values: &[u64]) -> Outcome {
        if scalar == Scalar::I32 && self.textures.point(name, values[0] as u32) {
            return Ok(());
        }
        let place = self.stages.iter().find_map(|stage| uniforms::find(stage.shader, name, self.state.block_index));
        place.ok_or_else(|| format!("no uniform is `{name}`"))?.write(&mut self.resources, scalar, values)
    }

    fn clear(&mut self) {
        if let Some(colour) = self.state.clear_colour {
            self.target.texels_mut(&mut self.resources).fill(self.target.format.encode(colour.map(Some)));
        }
        if let Some(depth) = self.state.clear_depth.filter(|_| self.draws_to_window()) {
            self.depths.fill(depth);
        }
    }

    fn run_shaders(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        for name in self.stages.iter().flat_map(|stage| built_in_uniforms(stage.shader)) {
            for (part, floats) in self.state.uniform(name).unwrap_or_default() {
                self.set_uniform(
                    &part,
                    Scalar::F32,
                    &floats.iter().map(|x| u64::from(x.to_bits())).collect::<Vec<_>>(),
                )?;
            }
        }
        self.textures.bind(&mut self.resources);
        self.resources.steps_left = STEP_LIMIT;
        run(self)?;
        self.textures.settle_images(&mut self.resources);
        Ok(())
    }
}
