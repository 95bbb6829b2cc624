//! Compiler options and presets. [`table`] is the one list of them; the API, `--help` and the page all read it.

mod example;
mod masks;
mod table;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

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

macro_rules! conversions {
    ($($variant:ident($ty:ty) from $other:ident |$value:ident| $converted:expr;)+) => {$(
        impl From<$ty> for OptionValue {
            fn from(value: $ty) -> Self {
                Self::$variant(value)
            }
        }

        impl From<OptionValue> for $ty {
            fn from(value: OptionValue) -> Self {
                match value {
                    OptionValue::$variant(own) => own,
                    OptionValue::$other($value) => $converted,
                }
            }
        }
    )+};
}

conversions! {
    Switch(bool) from Number |number| number != 0;
    Number(u32) from Switch |on| on.into();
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
    /// All of them; but the other languages only if it is set, or the preset is not a driver's.
    Portable,
    /// The final IR and the machine code, but not the other languages.
    Hardware,
    /// The final IR alone: the back ends lay out the interface and the locals in their own ways.
    Final,
    /// The other languages alone.
    Export,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Switch,
    /// A switch that says what the chip can do, so that there is work to do when it is off.
    Ability,
    Count,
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
    example: &'static str,
    pub example_settings: &'static [(&'static str, OptionValue)],
    /// The options that can leave this one nothing to do.
    pub related: &'static [&'static str],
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
            // A choice among sizes has no value that means "off".
            Kind::Choice(choices) if choices[0] != 0 => false,
            _ => is_on,
        }
    }

    /// The options with this one turned the other way.
    pub fn flipped(&self, mut options: Options) -> Options {
        let value = u32::from((self.get)(&options));
        let other = match self.kind {
            Kind::Choice(choices) => choices[usize::from(value == choices[0])],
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
        let row = OPTIONS.iter().find(|row| row.name == name).ok_or_else(|| {
            let names: Vec<_> = OPTIONS.iter().map(|row| row.name).collect();
            format!("there is no option `{name}`; the options are {}", names.join(", "))
        })?;
        let refuse = |wanted: String| Err(format!("the option `{name}` is {wanted}, not {value}"));
        let value = match (row.kind, value) {
            (Kind::Switch | Kind::Ability, OptionValue::Number(_)) => return refuse("true or false".into()),
            (Kind::Count, OptionValue::Switch(_)) => return refuse("a number".into()),
            (Kind::Choice(choices), _) if !choices.iter().any(|&choice| value == choice.into()) => {
                return refuse(format!("one of {choices:?}"));
            }
            (Kind::Mask(_), OptionValue::Switch(on)) => (row.all_bits() * u32::from(on)).into(),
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
