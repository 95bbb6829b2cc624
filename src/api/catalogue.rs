//! The options, described for a user interface.

use std::collections::BTreeMap;

use serde::Serialize;
use strum::VariantArray;

use crate::options::{OPTIONS, OptionValue, Options, Preset};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[non_exhaustive]
pub struct OptionInfo {
    pub name: &'static str,
    pub summary: &'static str,
    /// A fragment shader whose IR the option changes.
    pub example: String,
    /// The option's value in each preset.
    pub presets: BTreeMap<String, OptionValue>,
}

/// Describes every option.
pub fn options() -> Vec<OptionInfo> {
    let describe = |row: &crate::options::OptionRow| OptionInfo {
        name: row.name,
        summary: row.summary,
        example: row.example(),
        presets: Preset::VARIANTS.iter().map(|&preset| (preset.to_string(), (row.get)(&Options::of(preset)))).collect(),
    };
    OPTIONS.iter().map(describe).collect()
}
