//! Fits a seeded job to its shader. Random integers index past arrays, count endless loops, and vary where GLSL wants
//! them uniform, and negative floats have no root or logarithm. Such a job shows nothing about the compiler. Only the
//! values that are to blame are restricted.

use ir::{Datum, Shader};
use link::ports::Capture;

use super::Reference;
use super::inputs::{integer_buffers, job as seeded_job};
use crate::job::Job;

/// The most runs that go into one job's integers.
const MAX_ATTEMPTS: usize = 64;
/// A material has hundreds of floats, so they get their signs back in this many groups, and not one by one.
const FLOAT_GROUPS: usize = 8;

/// A list of integers in a job.
enum Entry {
    Input(String),
    Uniform(String),
    Buffer(String),
}

/// What is done to each integer of an entry.
#[derive(Clone, Copy)]
enum Restriction {
    Below(u32),
    Constant(u32),
}

/// The seeded job of this round, as it is or with tamer values.
pub fn fitted_job(linked: &Shader, capture: &Capture, subgroup_size: usize, round: u32) -> Job {
    let run = |job: &Job| Reference::new(linked, linked.clone(), capture, subgroup_size, job);
    let is_conclusive = |job: &Job| run(job).is_ok_and(|run| run.is_conclusive());
    let seeded = seeded_job(linked, round);
    if let Some(fitted) = fit_integers(linked, &seeded, &is_conclusive) {
        return fitted;
    }
    // A float that makes the shader loop for ever is within its domain, and must not be hidden.
    if run(&seeded).is_ok_and(|run| run.finishes()) {
        return fit_floats(linked, &seeded, &is_conclusive).unwrap_or(seeded);
    }
    seeded
}

/// Makes every float a positive fraction, and then gives back as many of them as the shader can take.
fn fit_floats(linked: &Shader, seeded: &Job, is_conclusive: &dyn Fn(&Job) -> bool) -> Option<Job> {
    let mut tame = seeded.clone();
    let originals: Vec<f64> = floats(&mut tame).map(|float| *float).collect();
    for float in floats(&mut tame) {
        *float = 0.0625 + 0.875 * float.abs().fract();
    }
    let mut fitted = fit_integers(linked, &tame, is_conclusive)?;

    let group_size = originals.len().div_ceil(FLOAT_GROUPS).max(1);
    for (index, group) in originals.chunks(group_size).enumerate() {
        let mut more_varied = fitted.clone();
        for (float, &original) in floats(&mut more_varied).skip(index * group_size).zip(group) {
            *float = original;
        }
        if is_conclusive(&more_varied) {
            fitted = more_varied;
        }
    }
    Some(fitted)
}

fn floats(job: &mut Job) -> impl Iterator<Item = &mut f64> {
    let texels = job.textures.values_mut().map(|texture| &mut texture.texels);
    let lists = job.inputs.values_mut().chain(job.uniforms.values_mut()).chain(texels);
    lists.flatten().filter_map(|datum| match datum {
        Datum::Float(float) => Some(float),
        _ => None,
    })
}

/// `None` if no choice of integers makes the job conclusive.
fn fit_integers(linked: &Shader, seeded: &Job, is_conclusive: &dyn Fn(&Job) -> bool) -> Option<Job> {
    if is_conclusive(seeded) {
        return Some(seeded.clone());
    }
    let entries = integer_entries(linked, seeded);
    if entries.is_empty() {
        return None;
    }
    let all_constant = |value| {
        let mut job = seeded.clone();
        for entry in &entries {
            entry.copy(seeded, &mut job, Some(Restriction::Constant(value)));
        }
        job
    };
    // One is the safer divisor, and zero the safer index.
    let mut fitted = [1, 0].into_iter().map(all_constant).find(is_conclusive)?;

    // Each entry gets back as much of its variety as the shader can take.
    let mut attempts = 0;
    for entry in &entries {
        for restriction in [None, Some(Restriction::Below(4)), Some(Restriction::Below(2))] {
            if attempts == MAX_ATTEMPTS {
                return Some(fitted);
            }
            attempts += 1;
            let mut more_varied = fitted.clone();
            entry.copy(seeded, &mut more_varied, restriction);
            if is_conclusive(&more_varied) {
                fitted = more_varied;
                break;
            }
        }
    }
    Some(fitted)
}

fn integer_entries(linked: &Shader, job: &Job) -> Vec<Entry> {
    let has_integers = |(_, data): &(&String, &Vec<Datum>)| data.iter().any(|datum| matches!(datum, Datum::Integer(_)));
    let inputs = job.inputs.iter().filter(has_integers).map(|(name, _)| Entry::Input(name.clone()));
    let uniforms = job.uniforms.iter().filter(has_integers).map(|(name, _)| Entry::Uniform(name.clone()));
    let buffers = integer_buffers(linked).filter(|name| job.buffers.contains_key(name)).map(Entry::Buffer);
    buffers.chain(inputs).chain(uniforms).collect()
}

impl Entry {
    /// Sets this entry of one job from that of another.
    fn copy(&self, from: &Job, to: &mut Job, restriction: Option<Restriction>) {
        let restrict_word = |&word: &u32| restriction.map_or(word, |restriction| restriction.apply(word));
        let restrict_datum = |datum: &Datum| match (restriction, datum) {
            (None, _) => datum.clone(),
            (Some(restriction), &Datum::Integer(integer)) => Datum::Integer(restriction.apply(integer as u32).into()),
            // An integer that is too long for JSON.
            (Some(restriction), _) => Datum::Integer(restriction.apply(0).into()),
        };
        match self {
            Self::Input(name) => {
                to.inputs.insert(name.clone(), from.inputs[name].iter().map(restrict_datum).collect());
            }
            Self::Uniform(name) => {
                to.uniforms.insert(name.clone(), from.uniforms[name].iter().map(restrict_datum).collect());
            }
            Self::Buffer(name) => {
                to.buffers.entry(name.clone()).or_default().words =
                    from.buffers[name].words.iter().map(restrict_word).collect();
            }
        }
    }
}

impl Restriction {
    fn apply(self, integer: u32) -> u32 {
        match self {
            Self::Below(bound) => integer % bound,
            Self::Constant(value) => value,
        }
    }
}
