//! The figures that a shader can be judged by: those of any target.

use std::fmt;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use shaderlens::MetricInfo;

/// The metrics that every target has.
const COMMON: [&str; 5] = ["cost", "instructions", "code_size", "registers", "spills"];

/// Each is the field of `stats --json` that has its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Metric(MetricInfo);

impl Metric {
    pub fn all() -> Vec<Self> {
        let mut all = Vec::<Self>::new();
        for metric in shaderlens::targets().into_iter().flat_map(|target| target.metrics) {
            if !all.iter().any(|known| known.name() == metric.name) {
                all.push(Self(metric));
            }
        }
        all
    }

    pub fn parser() -> impl TypedValueParser<Value = Self> {
        let values = Self::all()
            .into_iter()
            .map(|metric| PossibleValue::new(metric.name()).aliases(metric.alias()).help(metric.0.summary));
        PossibleValuesParser::new(values).try_map(|name| Self::named(&name).ok_or("there is no such metric"))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|metric| metric.name() == name || metric.alias() == Some(name))
    }

    /// The tables head the cost with this word, so it is what a reader of one will type.
    fn alias(self) -> Option<&'static str> {
        (self.name() == "cost").then_some("cycles")
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// What follows the number.
    pub fn label(self) -> &'static str {
        self.0.label
    }

    pub fn more_is_better(self) -> bool {
        self.0.more_is_better
    }

    /// Whether a report has its total even when shaders are judged by another. Only occupancy and width are better for being more.
    pub fn is_always_shown(self) -> bool {
        COMMON.contains(&self.name()) || self.more_is_better()
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A change that is too small to count.
#[derive(Clone, Copy)]
pub struct Threshold {
    /// Without one, it is for every metric that has no threshold of its own.
    pub metric: Option<Metric>,
    pub percent: f64,
}

impl Threshold {
    /// `2`, `2%` or `cost=2`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, number) = text.split_once('=').map_or((None, text), |(name, number)| (Some(name), number));
        let metric = name.map(|name| Metric::named(name).ok_or(format!("there is no metric `{name}`"))).transpose()?;
        let percent =
            number.trim_end_matches('%').parse().ok().filter(|percent| (0.0..f64::INFINITY).contains(percent));
        Ok(Self { metric, percent: percent.ok_or("expected a percentage, such as 2 or cost=2")? })
    }
}
