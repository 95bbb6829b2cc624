//! The options and passes, described for a user interface.

use std::collections::BTreeMap;

use serde::Serialize;
use strum::VariantArray;

use crate::options::{Group, Kind, OPTIONS, OptionRow, OptionValue, Options, Preset, Side};
use crate::pipeline::table;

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
