//! Runs one stage of a program on an engine, and names what comes out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::session::Session;

use super::{BufferData, Datum, Diagnostic, Includes, Job, Request, Stage};
use crate::back::amd;
use crate::diagnostic;
use crate::ir::{ImageKind, Mode, Scalar, Shader, Type, Varyings};
use crate::link::LinkedStage;
use crate::link::ports::{Capture, NamedVarying, named_varyings};
use crate::pipeline::Passes;
use crate::run::engine::{Stop, WaveState};
use crate::run::interpreter::{self, Interpreter};
use crate::run::job::{Finished, TextureData};
use crate::run::launch::Launcher;
use crate::run::resources::{Resources, members};
use crate::run::verify;

/// What runs a shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantArray, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// The interpreter, on the final IR.
    #[default]
    Ir,
    /// The emulator, on the machine code.
    Gfx1100,
}

/// The result of [`run`]: what the stage left in memory, and its outputs.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null, hashmap_as_object))]
#[non_exhaustive]
pub struct Ran {
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// Storage blocks, atomic counters, and whatever else the job gave as a buffer.
    pub buffers: BTreeMap<String, BufferData>,
    /// Storage images.
    pub textures: BTreeMap<String, TextureData>,
    /// For each vertex, or each pixel row by row: the scalars of each output. A discarded pixel is `None`, and so is
    /// an undefined scalar.
    pub outputs: Vec<Option<BTreeMap<String, Vec<Option<Datum>>>>>,
    /// A control shader's outputs for the whole patch.
    pub patch: BTreeMap<String, Vec<Option<Datum>>>,
    /// A geometry shader's strips.
    pub strips: Vec<Strip>,
    /// The words of each transform-feedback buffer, one vertex after another. Padding is `None`.
    pub xfb: Vec<Vec<Option<u32>>>,
    /// If the job asked for a pause before the end. There are then no other results.
    pub paused: Option<WaveState>,
}

/// Vertices that a geometry shader emitted without ending the primitive.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Strip {
    pub stream: u32,
    /// Indices into the outputs.
    pub vertices: Vec<u32>,
}

/// Compiles the program, and runs one of its stages on a job.
pub fn run(request: &Request, engine: Engine, job: &Job, includes: Option<&dyn Includes>) -> Ran {
    let mut session = Session::new(request, includes);
    let ran = session.attempt(|session| execute(session, engine, job)).unwrap_or_default();
    let (ok, diagnostics) = session.report();
    Ran { ok, diagnostics, ..ran }
}

/// A small job that gives every input and uniform of a stage a round value, or its initialiser. There is none if the
/// program does not link or lacks the stage.
pub fn sample_job(request: &Request, stage: Stage, includes: Option<&dyn Includes>) -> Option<Job> {
    let stages = Session::new(request, includes).linked_stages().ok()?;
    stages.iter().find(|linked| linked.shader.stage == stage).map(|linked| verify::sample_job(&linked.shader))
}

fn execute(session: &mut Session, engine: Engine, job: &Job) -> Result<Ran, diagnostic::Diagnostic> {
    let (wave, error) = (session.request.wave_size()?, |message: String| diagnostic::Diagnostic::error(None, message));
    let Some((stages, _)) = session.link(&mut |_| {})? else { return Ok(Ran::default()) };
    let chosen = stages.into_iter().find(|stage| job.stage.is_none_or(|wanted| wanted == stage.shader.stage));
    let LinkedStage { shader: linked, destination } =
        chosen.ok_or_else(|| error("the program lacks the stage that the job names".into()))?;
    let capture = &destination.capture;
    let (setup, mut shader) = (job.set_up(&linked).map_err(error)?, linked.clone());
    let mut unobserved = |_| {};
    let mut passes = Passes::new(&mut shader, &mut unobserved).skipping(&session.request.skip);
    passes.make_portable();
    passes.lower_for_hardware();
    if engine == Engine::Ir {
        passes.lower_interface();
    }
    shader.function.check_size()?;
    let finished = match engine {
        Engine::Ir => setup.run(&Interpreter::new(
            &shader,
            capture,
            interpreter::Settings { subgroup_size: wave.lanes(), ..Default::default() },
        )),
        Engine::Gfx1100 => {
            let program = amd::compile(shader.clone(), amd::Target::new(&destination, wave), &mut |_| {})?;
            setup.run(&Launcher { shader: &shader, capture, program: &program })
        }
    };
    let finished = match finished {
        Err(Stop::StepLimit(Some(state))) if job.pause_after.is_some() => {
            return Ok(Ran { paused: Some(*state), ..Ran::default() });
        }
        other => other.map_err(|stop| error(stop.to_string()))?,
    };
    let doubt = finished.resources.doubt.map(|reason| format!("another GPU may give other results: {reason}"));
    session.diagnostics.extend(doubt.map(|message| diagnostic::Diagnostic::warning(None, message)));
    Ok(describe(&linked, capture, job, &finished))
}

fn describe(shader: &Shader, capture: &Capture, job: &Job, Finished { vertices, patch, resources }: &Finished) -> Ran {
    let (of_patch, of_vertices): (Vec<_>, Vec<_>) =
        named_varyings(shader, Mode::Out).into_iter().partition(|output| output.is_patch);
    let mut ran = Ran { patch: by_name(&of_patch, patch), ..Ran::default() };
    ran.outputs = vertices.iter().map(|vertex| Some(by_name(&of_vertices, &vertex.as_ref()?.outputs))).collect();
    ran.xfb = vec![Vec::new(); capture.strides.iter().rposition(|&stride| stride > 0).map_or(0, |last| last + 1)];
    let mut filled = [0; 4];
    for (vertex, index) in vertices.iter().flatten().zip(0..) {
        if vertex.starts_strip {
            ran.strips.push(Strip { stream: vertex.stream, vertices: Vec::new() });
        }
        if let Some(strip) = ran.strips.iter_mut().rfind(|strip| strip.stream == vertex.stream) {
            strip.vertices.push(index);
        }
        for (buffer, words) in
            ran.xfb.iter_mut().enumerate().filter(|&(buffer, _)| capture.streams[buffer] == vertex.stream)
        {
            let start = filled[buffer];
            filled[buffer] += capture.strides[buffer] as usize;
            words.resize(filled[buffer].div_ceil(4), None);
            let stored = capture.words.iter().zip(&vertex.captured).filter(|(place, _)| place.buffer == buffer);
            for (at, bits) in stored.filter_map(|(place, &bits)| Some((start + place.offset as usize, bits?))) {
                *words[at / 4].get_or_insert(0) |= bits << (8 * (at % 4));
            }
        }
    }
    add_resources(&mut ran, shader, job, resources);
    ran
}

fn by_name(outputs: &[NamedVarying], varyings: &Varyings) -> BTreeMap<String, Vec<Option<Datum>>> {
    let scalars = |output: &NamedVarying| {
        output
            .scalars
            .iter()
            .map(|scalar| Some(Datum::new(scalar.read(|channel| varyings.get(channel))?, scalar.scalar)))
            .collect()
    };
    outputs.iter().map(|output| (output.name.clone(), scalars(output))).collect()
}

fn add_resources(ran: &mut Ran, shader: &Shader, job: &Job, resources: &Resources) {
    let words = |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    let of_mode = |mode| {
        shader
            .variables
            .values()
            .filter(move |variable| variable.mode == mode)
            .flat_map(|variable| members(&shader.types, variable))
    };
    let counters =
        resources.buffers.keys().filter(|name| name.starts_with("atomic_counters[")).chain(job.buffers.keys()).cloned();
    for name in of_mode(Mode::Ssbo).map(|(name, _)| name).chain(counters) {
        ran.buffers
            .insert(name.clone(), BufferData { words: words(resources.buffer_bytes(&name).unwrap_or_default()) });
    }
    for (name, ty) in of_mode(Mode::Uniform) {
        if let (Type::Image(ty), Some(image)) = (shader.types[ty], resources.images.get(&name))
            && ty.kind == ImageKind::Image
        {
            let channels =
                words(resources.memory.bytes(image.address, image.layout.bytes() as usize).unwrap_or_default());
            let scalar = if ty.texel.bits() == 32 { ty.texel } else { Scalar::U32 };
            let texels = channels.into_iter().map(|channel| Datum::new(channel.into(), scalar)).collect();
            ran.textures
                .insert(name.clone(), TextureData { texels, ..job.textures.get(&name).cloned().unwrap_or_default() });
        }
    }
}
