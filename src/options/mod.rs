//! Compiler options and presets. [`table`] is the one list of them; the API, `--help` and the page all read it.

mod table;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

pub use table::{OPTIONS, Options};

/// A set of option values. A driver's preset sets options only: the assembly is still the chosen target's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantArray, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Preset {
    #[default]
    Radv,
    Intel,
    Nak,
    V3d,
    Panfrost,
    Freedreno,
    Asahi,
    /// Every arithmetic lowering on.
    LowerAll,
    /// Every arithmetic lowering off.
    LowerNone,
}

/// The value of an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged)]
#[non_exhaustive]
pub enum OptionValue {
    Switch(bool),
    Number(u32),
}

impl std::fmt::Display for OptionValue {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Switch(on) => on.fmt(f),
            Self::Number(number) => number.fmt(f),
        }
    }
}

/// One row of the table.
pub struct OptionRow {
    pub name: &'static str,
    pub summary: &'static str,
    /// Statements that the option changes the IR of, for [`Self::example`].
    statements: &'static str,
    pub get: fn(&Options) -> OptionValue,
    set: fn(&mut Options, OptionValue) -> Option<()>,
}

impl OptionRow {
    /// A fragment shader whose IR the option changes.
    pub fn example(&self) -> String {
        let needs_intel = ["average", "Saturate"].iter().any(|function| self.statements.contains(function));
        let extension = if needs_intel { "#extension GL_INTEL_shader_integer_functions2 : require\n" } else { "" };
        let statements: String = self.statements.lines().map(|line| format!("    {line}\n")).collect();
        format!("#version 450\n{extension}\nflat in uvec2 a, b;\nout uvec2 result;\n\nvoid main() {{\n{statements}}}\n")
    }
}

impl Options {
    /// Sets an option by Mesa's name for it, or says why that cannot be done.
    pub fn set(&mut self, name: &str, value: OptionValue) -> Result<(), String> {
        let row = OPTIONS.iter().find(|row| row.name == name).ok_or_else(|| {
            let names: Vec<_> = OPTIONS.iter().map(|row| row.name).collect();
            format!("there is no option `{name}`; the options are {}", names.join(", "))
        })?;
        (row.set)(self, value).ok_or_else(|| match (row.get)(self) {
            OptionValue::Switch(_) => format!("the option `{name}` is true or false, not {value}"),
            OptionValue::Number(_) => format!("the option `{name}` is a number, not {value}"),
        })
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::of(Preset::default())
    }
}
