//! Transform feedback over time: what one step of a vertex shader captures is the input of the next.

use std::collections::BTreeMap;

use ir::{Datum, Scalar, Shader, Stage};
use link::ports::{Capture, NamedVarying};

use crate::Executor;
use crate::job::{Job, stage_inputs};
use crate::results::{Outputs, Results};

const MOST_STEPS: u32 = 10_000;
/// Over all steps. The result holds every one.
const MOST_SCALARS: usize = 1 << 22;

/// The words by which the name of an output usually differs from that of the input that it feeds.
const ROLE_WORDS: [&str; 14] =
    ["a", "cur", "current", "i", "in", "last", "new", "next", "o", "old", "out", "prev", "tf", "v"];

/// A run that has come to its last step.
pub struct History {
    /// For each input that is fed, the captured varying that feeds it.
    pub feedback: BTreeMap<String, String>,
    /// For each step so far: the scalars of each captured varying, one vertex after another.
    pub captured: Vec<Outputs>,
    /// The job of the last step, if that is not also the first.
    pub next_job: Option<Job>,
    /// An undefined scalar has been fed back, as zero.
    pub has_fed_undefined: bool,
}

/// A captured varying, and where its scalars are in a vertex of its buffer.
struct Varying<'a> {
    name: &'a str,
    buffer: usize,
    scalars: Vec<(u32, Scalar)>,
}

impl History {
    /// Runs all of a job's steps but the last. `shader` is the stage as the linker left it.
    pub fn until_last_step(
        job: &Job,
        shader: &Shader,
        capture: &Capture,
        executor: &dyn Executor,
    ) -> Result<Self, String> {
        let steps = job.steps.unwrap_or(1);
        if !(1..=MOST_STEPS).contains(&steps) {
            return Err(format!("`steps` is from 1 to {MOST_STEPS}"));
        }
        let inputs = stage_inputs(shader);
        let varyings = varyings(capture);
        let feedback = if shader.stage == Stage::Vertex { pairs(job, &inputs, &varyings)? } else { BTreeMap::new() };
        let mut history = Self { feedback, captured: Vec::new(), next_job: None, has_fed_undefined: false };
        if steps > 1 && (shader.stage != Stage::Vertex || varyings.is_empty()) {
            return Err("`steps` needs a vertex shader whose outputs are captured".into());
        }
        if steps > 1 && job.pause_after.is_some() {
            return Err("`pause_after` works with only one step".into());
        }
        for step in 1..steps {
            let mut job = history.next_job.take().unwrap_or_else(|| job.clone());
            let finished = job.set_up(shader)?.run(executor).map_err(|stop| format!("in step {step}, {stop}"))?;
            let results = Results::of(shader, capture, &job, &finished);
            history.record(capture, &results.xfb);
            let scalars: usize = history.captured[0].values().map(Vec::len).sum();
            if scalars.saturating_mul(steps as usize) > MOST_SCALARS {
                return Err(format!("{steps} steps of {scalars} scalars pass the limit of 4 Mi captured scalars"));
            }
            job.vertices = Some(results.outputs.len() as u32);
            job.buffers.extend(results.buffers);
            job.textures.extend(results.textures);
            history.feed(&mut job, &inputs, results.outputs.len());
            history.next_job = Some(job);
        }
        Ok(history)
    }

    /// Adds a step, from the words of its buffers, if anything is captured.
    pub fn record(&mut self, capture: &Capture, buffers: &[Vec<Option<u32>>]) {
        if capture.varyings.is_empty() {
            return;
        }
        let read = |varying: &Varying| {
            let words = buffers.get(varying.buffer).map_or(&[][..], Vec::as_slice);
            let vertices = words.chunks((capture.strides[varying.buffer] as usize / 4).max(1));
            let data = vertices
                .flat_map(|vertex| varying.scalars.iter().map(move |&(offset, scalar)| datum(vertex, offset, scalar)));
            (varying.name.to_string(), data.collect())
        };
        self.captured.push(varyings(capture).iter().map(read).collect());
    }

    /// A varying that has more components than its input gives the first of them.
    fn feed(&mut self, job: &mut Job, inputs: &[NamedVarying], vertices: usize) {
        let Some(captured) = self.captured.last() else { return };
        for input in inputs {
            let Some(data) = self.feedback.get(&input.name).and_then(|varying| captured.get(varying)) else { continue };
            let mut fed = Vec::new();
            for vertex in data.chunks((data.len() / vertices.max(1)).max(1)) {
                for datum in vertex.iter().take(input.scalars.len()) {
                    self.has_fed_undefined |= datum.is_none();
                    fed.push(datum.clone().unwrap_or(Datum::Integer(0)));
                }
            }
            job.inputs.insert(input.name.clone(), fed);
        }
    }
}

fn datum(vertex: &[Option<u32>], offset: u32, scalar: Scalar) -> Option<Datum> {
    let word = |offset: u32| vertex.get(offset as usize / 4).copied().flatten().map(u64::from);
    let bits = if scalar.bytes() == 8 {
        word(offset)? | word(offset + 4)? << 32
    } else {
        word(offset)? >> (8 * (offset % 4)) & (u64::MAX >> (64 - 8 * scalar.bytes()))
    };
    Some(Datum::new(bits, scalar))
}

fn varyings(capture: &Capture) -> Vec<Varying<'_>> {
    let mut all = Vec::new();
    for (index, varying) in capture.varyings.iter().enumerate() {
        let buffer = varying.buffer as usize;
        let next = capture.varyings.get(index + 1).filter(|next| next.buffer == varying.buffer);
        let bytes = varying.offset..next.map_or(u32::MAX, |next| next.offset);
        let mut scalars = Vec::new();
        let mut end = 0;
        for word in capture.words.iter().filter(|word| word.buffer == buffer && bytes.contains(&word.offset)) {
            // A 64-bit scalar has two words.
            if word.offset >= end {
                scalars.push((word.offset, word.scalar));
                end = word.offset + word.scalar.bytes();
            }
        }
        all.push(Varying { name: &varying.name, buffer, scalars });
    }
    all
}

/// `nextPosition`, `a_position` and `Particle.position` are all `position`.
fn subject(name: &str) -> Vec<String> {
    let member = name.rsplit('.').next().unwrap_or(name);
    let mut spaced = String::new();
    let mut follows_lowercase = false;
    for letter in member.chars() {
        if letter.is_ascii_uppercase() && follows_lowercase {
            spaced.push('_');
        }
        follows_lowercase = letter.is_ascii_lowercase();
        spaced.push(letter.to_ascii_lowercase());
    }
    let words: Vec<_> = spaced.split('_').filter(|word| !word.is_empty()).map(String::from).collect();
    let telling: Vec<_> = words.iter().filter(|word| !ROLE_WORDS.contains(&word.as_str())).cloned().collect();
    // In `nextV`, the `v` is no prefix.
    if telling.is_empty() { words.last().cloned().into_iter().collect() } else { telling }
}

fn can_feed(varying: &Varying, input: &NamedVarying) -> bool {
    let types_agree = input.scalars.iter().zip(&varying.scalars).all(|(wanted, &(_, given))| wanted.scalar == given);
    types_agree && varying.scalars.len() >= input.scalars.len()
}

/// The job's own pairs, and for each other input the varying of its name and type.
fn pairs(job: &Job, inputs: &[NamedVarying], varyings: &[Varying]) -> Result<BTreeMap<String, String>, String> {
    if let Some(unknown) = job.feedback.keys().find(|&name| inputs.iter().all(|input| input.name != *name)) {
        return Err(format!("in `feedback`, the stage has no input `{unknown}`"));
    }
    let mut pairs = BTreeMap::new();
    for input in inputs {
        let feeding = match job.feedback.get(&input.name).map(String::as_str) {
            Some("") => None,
            Some(name) => {
                let varying = varyings.iter().find(|varying| varying.name == name);
                let varying = varying.ok_or_else(|| format!("in `feedback`, `{name}` is not captured"))?;
                if !can_feed(varying, input) {
                    return Err(format!("in `feedback`, the type of `{name}` does not fit `{}`", input.name));
                }
                Some(varying)
            }
            None => {
                let wanted = subject(&input.name);
                varyings.iter().find(|varying| subject(varying.name) == wanted && can_feed(varying, input))
            }
        };
        pairs.extend(feeding.map(|varying| (input.name.clone(), varying.name.to_string())));
    }
    Ok(pairs)
}
