//! The targets, options and passes, described for a user interface.

use std::collections::BTreeMap;

use middle::pipeline::table;
use options::{Group, Kind, OPTIONS, OptionRow, OptionValue, Options, Preset, Side};
use serde::Serialize;
use strum::VariantArray;

use super::TokenRole;
use crate::{Stage, Target};

/// An option that [`Request::options`](super::Request::options) can set.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[non_exhaustive]
pub struct OptionInfo {
    pub name: &'static str,
    pub summary: &'static str,
    pub group: Group,
    pub side: Side,
    /// A fragment shader whose IR (on the export side, whose WGSL) the option changes, under `radv` and `example_options`.
    pub example: String,
    pub example_options: BTreeMap<String, OptionValue>,
    /// The option's value in each preset.
    pub presets: BTreeMap<String, OptionValue>,
    /// For a mask, its bits.
    pub bits: Vec<OptionBit>,
    /// For a number that has only a few values, those.
    pub choices: Vec<u32>,
}

/// One bit of an option that is a mask.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct OptionBit {
    pub name: &'static str,
    pub value: u32,
    /// A fragment shader whose IR the bit alone changes, under `lower-none`. There is none if no GLSL needs the bit.
    pub example: Option<String>,
}

/// A pass, under the name that requests and traces use.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct PassInfo {
    pub name: &'static str,
    pub summary: &'static str,
}

/// A chip that machine code can be made for.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct TargetInfo {
    /// What a request's `target` takes, and the name of its emulator as an engine.
    pub name: Target,
    pub vendor: &'static str,
    pub description: &'static str,
    /// That of the Mesa driver for the chip.
    pub default_preset: Preset,
    /// The numbers of lanes that a wave can have, the default first.
    pub wave_sizes: Vec<u32>,
    /// There is no default: the compiler picks a size for each shader, and some stages may have only one.
    pub chooses_wave_size: bool,
    /// Those that it has machine code for.
    pub stages: Vec<Stage>,
    pub metrics: Vec<MetricInfo>,
    /// The one that limits occupancy first.
    pub register_files: Vec<&'static str>,
    /// How to colour a listing. The first rule that matches wins.
    pub syntax: Vec<SyntaxRule>,
    /// The back end's own passes that a request can skip.
    pub passes: Vec<PassInfo>,
}

/// A figure that a target's machine code can be judged by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct MetricInfo {
    pub name: &'static str,
    /// What follows the number, such as `bytes`.
    pub label: &'static str,
    pub summary: &'static str,
    pub more_is_better: bool,
    /// It is among the few that stand above a listing.
    pub is_headline: bool,
}

/// One kind of token in a listing.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct SyntaxRule {
    /// A JavaScript regular expression that matches at the start of the token.
    pub pattern: &'static str,
    pub role: TokenRole,
}

/// Describes every target, the default first.
pub fn targets() -> Vec<TargetInfo> {
    let metric = |&machine::MetricRow { name, label, summary, more_is_better, is_headline }| MetricInfo {
        name,
        label,
        summary,
        more_is_better,
        is_headline,
    };
    let describe = |&target: &Target| {
        let chip = target.chip();
        TargetInfo {
            name: target,
            vendor: chip.vendor,
            description: chip.description,
            default_preset: chip.default_preset,
            wave_sizes: chip.wave_sizes.into(),
            chooses_wave_size: chip.chooses_wave_size,
            stages: chip.stages.iter().map(|stage| stage.public()).collect(),
            metrics: chip.metrics.iter().map(metric).collect(),
            register_files: chip.register_files.into(),
            syntax: chip.syntax.iter().map(|row| SyntaxRule { pattern: row.pattern, role: row.role }).collect(),
            passes: chip.optional_passes.iter().map(|row| PassInfo { name: row.name, summary: row.summary }).collect(),
        }
    };
    Target::VARIANTS.iter().map(describe).collect()
}

/// Describes every option.
pub fn options() -> Vec<OptionInfo> {
    let describe = |row: &OptionRow| OptionInfo {
        name: row.name,
        summary: row.summary,
        group: row.group,
        side: row.side,
        example: row.example(),
        example_options: row.example_settings.iter().map(|&(name, value)| (name.into(), value)).collect(),
        presets: Preset::VARIANTS.iter().map(|&preset| (preset.to_string(), (row.get)(&Options::of(preset)))).collect(),
        bits: row
            .bits()
            .iter()
            .map(|bit| OptionBit { name: bit.name, value: bit.value, example: bit.example() })
            .collect(),
        choices: if let Kind::Choice(choices) = row.kind { choices.into() } else { Vec::new() },
    };
    OPTIONS.iter().map(describe).collect()
}

/// Describes the passes that a request can skip, and that `lower` and `optimize` can be given.
pub fn passes() -> Vec<PassInfo> {
    table::ALL.iter().map(|pass| PassInfo { name: pass.name, summary: pass.summary }).collect()
}
