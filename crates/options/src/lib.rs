//! Compiler options and presets.
//!
//! `table` is the one list of options: it defines the struct [`Options`], which passes read, and the rows
//! [`OPTIONS`], which the API, `--help` and the page read. All that is special about an option is in its row.
//! `masks` names the bits of the options that are masks, and `example` makes whole shaders of the rows' examples.

mod example;
mod masks;
mod table;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use example::Dialect;
pub use masks::{Bit, DoublesOptions, Int64Options};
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
    /// Only what GLSL ES 3.00 has, which is then the version that is written.
    Webgl2,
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

impl From<bool> for OptionValue {
    fn from(on: bool) -> Self {
        Self::Switch(on)
    }
}

impl From<u32> for OptionValue {
    fn from(number: u32) -> Self {
        Self::Number(number)
    }
}

impl From<OptionValue> for bool {
    fn from(value: OptionValue) -> Self {
        match value {
            OptionValue::Switch(on) => on,
            OptionValue::Number(number) => number != 0,
        }
    }
}

impl From<OptionValue> for u32 {
    fn from(value: OptionValue) -> Self {
        match value {
            OptionValue::Switch(on) => on.into(),
            OptionValue::Number(number) => number,
        }
    }
}

/// The family that an option is listed under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub enum Group {
    Integers,
    Floats,
    Bits,
    Optimisations,
    Shape,
    Interface,
    Textures,
    Subgroups,
    Translation,
}

/// Where in the pipeline an option acts, and so which outputs show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Side {
    /// The final IR and the machine code. The other languages too, if the request sets it or under `lower-all` or `webgl2`.
    Portable,
    /// The final IR and the machine code, but not the other languages.
    Hardware,
    /// The final IR alone: the back ends lay out the interface and the locals in their own ways.
    Final,
    /// The other languages alone.
    Export,
}

/// The values that an option takes.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Asks for work when it is on.
    Switch,
    /// A switch that says what the chip can do, so that there is work to do when it is off.
    Ability,
    /// Any number, with 0 for "off".
    Count,
    /// One of these numbers. If 0 is among them, it means "off".
    Choice(&'static [u32]),
    /// `true` stands for all its bits.
    Mask(&'static [Bit]),
}

/// One row of the table.
pub struct OptionRow {
    pub name: &'static str,
    pub summary: &'static str,
    pub group: Group,
    pub side: Side,
    pub kind: Kind,
    /// The body of a fragment shader that the option changes.
    example: &'static str,
    example_dialect: Dialect,
    /// What else must be set for the example to show the option.
    pub example_settings: &'static [(&'static str, OptionValue)],
    /// The options that can leave this one nothing to do.
    pub masked_by: &'static [&'static str],
    pub get: fn(&Options) -> OptionValue,
    put: fn(&mut Options, OptionValue),
}

impl OptionRow {
    pub fn bits(&self) -> &'static [Bit] {
        if let Kind::Mask(bits) = self.kind { bits } else { &[] }
    }

    fn all_bits(&self) -> u32 {
        self.bits().iter().map(|bit| bit.value).sum()
    }

    /// Whether it asks for something to be done.
    pub fn is_enabled(&self, options: &Options) -> bool {
        let is_on = bool::from((self.get)(options));
        match self.kind {
            Kind::Ability => !is_on,
            // A choice that cannot be off only tunes the work of another option.
            Kind::Choice(choices) if !choices.contains(&0) => false,
            _ => is_on,
        }
    }

    /// The options with this one turned the other way.
    pub fn flipped(&self, mut options: Options) -> Options {
        let value = u32::from((self.get)(&options));
        let other = match self.kind {
            Kind::Choice(choices) if value == choices[0] => choices[1],
            Kind::Choice(choices) => choices[0],
            _ if value != 0 => 0,
            Kind::Mask(_) => self.all_bits(),
            Kind::Switch | Kind::Ability | Kind::Count => u32::from((self.get)(&Options::default())).max(1),
        };
        (self.put)(&mut options, other.into());
        options
    }
}

impl Options {
    /// Sets an option by Mesa's name for it, or says why that cannot be done.
    pub fn set(&mut self, name: &str, value: OptionValue) -> Result<(), String> {
        let Some(row) = OPTIONS.iter().find(|row| row.name == name) else {
            let names: Vec<_> = OPTIONS.iter().map(|row| row.name).collect();
            return Err(format!("there is no option `{name}`; the options are {}", names.join(", ")));
        };
        let refuse = |wanted: String| Err(format!("the option `{name}` is {wanted}, not {value}"));
        let value = match (row.kind, value) {
            (Kind::Switch | Kind::Ability, OptionValue::Number(_)) => return refuse("true or false".into()),
            (Kind::Count, OptionValue::Switch(_)) => return refuse("a number".into()),
            (Kind::Choice(choices), _) if !choices.iter().any(|&choice| value == choice.into()) => {
                return refuse(format!("one of {choices:?}"));
            }
            (Kind::Mask(_), OptionValue::Switch(true)) => OptionValue::Number(row.all_bits()),
            (Kind::Mask(_), OptionValue::Switch(false)) => OptionValue::Number(0),
            (Kind::Mask(_), OptionValue::Number(mask)) if mask & !row.all_bits() != 0 => {
                return refuse(format!("a mask within {:#x}", row.all_bits()));
            }
            _ => value,
        };
        (row.put)(self, value);
        Ok(())
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::of(Preset::default())
    }
}
