//! Reads what `stats --json` printed, and finds the earlier line for a shader.

use std::collections::BTreeMap;
use std::path::{Component, PathBuf};

use serde::{Deserialize, Serialize};
use shaderlens::{Request, Stage, Target};

use crate::metric::Metric;

/// The version of the lines that `stats --json` prints. Adding a field does not change it.
pub const FORMAT: u32 = 1;

/// Which permutation of a file was compiled. Options and skipped passes are left out, as a baseline is there to
/// measure their effect.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permutation {
    pub target: String,
    pub wave: u32,
    /// The compiler chose `wave`, which is then a result and not a setting.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wave_is_chosen: bool,
    pub preset: String,
    /// Only if `--stage` gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    pub defines: BTreeMap<String, String>,
    pub constants: BTreeMap<String, String>,
}

impl Permutation {
    /// `stage` is what `--stage` gave.
    pub fn of(request: &Request, stage: Option<Stage>) -> Self {
        Self {
            target: request.target.to_string(),
            wave: request.lanes(),
            wave_is_chosen: request.leaves_wave_open(),
            preset: request.preset.to_string(),
            stage: stage.map(|stage| stage.to_string()),
            defines: request.defines.clone(),
            constants: request.spec.clone(),
        }
    }

    fn settings(&self) -> Self {
        Self { wave: if self.wave_is_chosen { 0 } else { self.wave }, ..self.clone() }
    }
}

/// A line of `stats --json`.
#[derive(Deserialize)]
pub struct Record {
    format: u32,
    file: String,
    entry_point: Option<String>,
    error: Option<String>,
    /// Release 0.1.0 did not record it.
    #[serde(flatten)]
    permutation: Option<Permutation>,
    #[serde(flatten)]
    figures: BTreeMap<String, serde_json::Value>,
}

pub fn label(file: &str, entry_point: Option<&str>) -> String {
    entry_point.map_or(file.into(), |name| format!("{file} ({name})"))
}

impl Record {
    pub fn parse_all(text: &str) -> Result<Vec<Self>, String> {
        let check = |record: serde_json::Result<Self>| {
            let record = record.map_err(|error| error.to_string())?;
            if record.format != FORMAT {
                return Err(format!("its format is {}, and this version reads {FORMAT}", record.format));
            }
            if record.compiled() && record.figure("instructions").is_none() {
                return Err(format!("{} has no figures", record.file));
            }
            Ok(record)
        };
        serde_json::Deserializer::from_str(text).into_iter().map(check).collect()
    }

    pub fn compiled(&self) -> bool {
        self.error.is_none()
    }

    pub fn figure(&self, metric: &str) -> Option<u64> {
        self.figures.get(metric)?.as_u64()
    }

    fn has_figures_of(&self, other: &Self) -> bool {
        Metric::all().iter().all(|metric| self.figure(metric.name()) == other.figure(metric.name()))
    }

    fn key(&self) -> Key {
        // Without the file system, since the file of a baseline's line may be gone.
        let absolute = std::path::absolute(&self.file).unwrap_or_else(|_| self.file.clone().into());
        let mut path = PathBuf::new();
        for component in absolute.components() {
            match component {
                Component::ParentDir => _ = path.pop(),
                _ => path.push(component),
            }
        }
        Key { path, entry_point: self.entry_point.clone() }
    }
}

/// The same for every spelling of a file's name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    path: PathBuf,
    entry_point: Option<String>,
}

pub struct Baseline(BTreeMap<Key, Vec<Record>>);

pub enum Match<'a> {
    One(&'a Record),
    None,
    /// The file is there, with other defines, constants, preset, stage, target or wave size.
    OtherPermutation,
    /// So many lines fit, and their figures differ.
    Several(usize),
}

impl Baseline {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut shaders = BTreeMap::<_, Vec<_>>::new();
        for record in Record::parse_all(text)? {
            shaders.entry(record.key()).or_default().push(record);
        }
        Ok(Self(shaders))
    }

    pub fn find(&self, new: &Record) -> Match<'_> {
        let Some(records) = self.0.get(&new.key()) else { return Match::None };
        let settings = |record: &Record| record.permutation.as_ref().map(Permutation::settings);
        let mut fitting: Vec<_> = records.iter().filter(|old| settings(old) == settings(new)).collect();
        if fitting.is_empty() {
            // A line without settings is from the release that had only the default target.
            let is_default_target =
                new.permutation.as_ref().is_none_or(|new| new.target == Target::default().to_string());
            fitting.extend(records.iter().filter(|old| old.permutation.is_none() && is_default_target));
        }
        match fitting[..] {
            [] => Match::OtherPermutation,
            [first, ..] if fitting.iter().all(|other| other.has_figures_of(first)) => Match::One(first),
            _ => Match::Several(fitting.len()),
        }
    }
}
