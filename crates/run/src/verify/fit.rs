//! Fits a seeded job to its shader. Random integers index past arrays, count endless loops, and vary where GLSL wants
//! them uniform, and such a job shows nothing about the compiler. Only the integers that are to blame are made tame.

use ir::{Datum, Shader};
use link::ports::Capture;

use super::Reference;
use super::inputs::{integer_buffers, job as seeded_job};
use crate::job::Job;

/// The most runs that go into one job.
const MAX_ATTEMPTS: usize = 64;

/// A list of integers in a job.
enum Entry {
    Input(String),
    Uniform(String),
    Buffer(String),
}

/// What is done to each integer of an entry.
#[derive(Clone, Copy)]
enum Taming {
    Below(u32),
    Constant(u32),
}

/// The seeded job of this round, as it is or with tamer integers.
pub fn fitted_job(linked: &Shader, capture: &Capture, subgroup_size: usize, round: u32) -> Job {
    let is_telling = |job: &Job| {
        Reference::new(linked, linked.clone(), capture, subgroup_size, job).is_ok_and(|run| run.is_telling())
    };
    let seeded = seeded_job(linked, round);
    let entries = integer_entries(linked, &seeded);
    if entries.is_empty() || is_telling(&seeded) {
        return seeded;
    }
    let all_constant = |value| {
        let mut job = seeded.clone();
        for entry in &entries {
            entry.copy(&seeded, &mut job, Some(Taming::Constant(value)));
        }
        job
    };
    // One is the safer divisor, and zero the safer index.
    let Some(mut fitted) = [1, 0].into_iter().map(all_constant).find(is_telling) else { return seeded };

    // Each entry gets back as much of its variety as the shader can take.
    let mut attempts = 0..MAX_ATTEMPTS;
    for entry in &entries {
        for taming in [None, Some(Taming::Below(4)), Some(Taming::Below(2))] {
            if attempts.next().is_none() {
                return fitted;
            }
            let mut wilder = fitted.clone();
            entry.copy(&seeded, &mut wilder, taming);
            if is_telling(&wilder) {
                fitted = wilder;
                break;
            }
        }
    }
    fitted
}

fn integer_entries(linked: &Shader, job: &Job) -> Vec<Entry> {
    let has_integers = |(_, data): &(&String, &Vec<Datum>)| data.iter().any(|datum| matches!(datum, Datum::Integer(_)));
    let inputs = job.inputs.iter().filter(has_integers).map(|(name, _)| Entry::Input(name.clone()));
    let uniforms = job.uniforms.iter().filter(has_integers).map(|(name, _)| Entry::Uniform(name.clone()));
    let buffers = integer_buffers(linked).filter(|name| job.buffers.contains_key(name)).map(Entry::Buffer);
    buffers.chain(inputs).chain(uniforms).collect()
}

impl Entry {
    fn copy(&self, from: &Job, to: &mut Job, taming: Option<Taming>) {
        let tame_word = |&word: &u32| taming.map_or(word, |taming| taming.apply(word));
        let tame_datum = |datum: &Datum| match (taming, datum) {
            (None, _) => datum.clone(),
            (Some(taming), &Datum::Integer(integer)) => Datum::Integer(taming.apply(integer as u32).into()),
            // An integer that is too long for JSON.
            (Some(taming), _) => Datum::Integer(taming.apply(0).into()),
        };
        match self {
            Self::Input(name) => {
                to.inputs.insert(name.clone(), from.inputs[name].iter().map(tame_datum).collect());
            }
            Self::Uniform(name) => {
                to.uniforms.insert(name.clone(), from.uniforms[name].iter().map(tame_datum).collect());
            }
            Self::Buffer(name) => {
                to.buffers.entry(name.clone()).or_default().words =
                    from.buffers[name].words.iter().map(tame_word).collect();
            }
        }
    }
}

impl Taming {
    fn apply(self, integer: u32) -> u32 {
        match self {
            Self::Below(bound) => integer % bound,
            Self::Constant(value) => value,
        }
    }
}
