//! The combinations of values that `stats` compiles a shader under.

use std::collections::HashSet;

use shaderlens::Request;

/// More are likelier a mistake than a wish.
const MOST_VARIANTS: usize = 4096;

/// A define or a constant, with the values to try. `None` leaves it as the source has it.
#[derive(Clone)]
pub struct Axis {
    name: String,
    values: Vec<Option<String>>,
}

/// One value of each axis.
#[derive(Clone, Default)]
pub struct Variant {
    defines: Vec<(String, Option<String>)>,
    constants: Vec<(String, Option<String>)>,
}

impl Axis {
    /// `NAME=A,B`, where a comma inside brackets separates nothing. A bare `NAME` is unset, and then 1.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (name, list) = text.split_once('=').unwrap_or((text, ",1"));
        let name = name.trim();
        // A macro's parameters may have commas and spaces.
        let word = name.split('(').next().unwrap_or(name);
        if word.is_empty() || word.contains([' ', ',']) {
            return Err("expected NAME=A,B, with a flag for each name");
        }
        let mut depth = 0;
        let separates = |letter: char| {
            depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
            letter == ',' && depth == 0
        };
        let values =
            list.split(separates).map(|value| Some(value.trim().to_string()).filter(|value| !value.is_empty()));
        Ok(Self { name: name.into(), values: values.collect() })
    }
}

fn repeated_name(axes: &[Axis]) -> Option<&str> {
    let mut seen = HashSet::new();
    axes.iter().map(|axis| axis.name.as_str()).find(|&name| !seen.insert(name))
}

impl Variant {
    /// The last axis changes fastest. With no axis there is one variant, which changes nothing.
    pub fn all(defines: &[Axis], constants: &[Axis]) -> Result<Vec<Self>, String> {
        if let Some(name) = repeated_name(defines).or(repeated_name(constants)) {
            return Err(format!("{name} has two lists of values"));
        }
        let count = defines.iter().chain(constants).fold(1usize, |count, axis| count.saturating_mul(axis.values.len()));
        if count > MOST_VARIANTS {
            return Err(format!("these lists make more variants than the limit of {MOST_VARIANTS}"));
        }
        let mut variants = vec![Self::default()];
        for (index, axis) in defines.iter().chain(constants).enumerate() {
            let mut longer = Vec::new();
            for variant in &variants {
                for value in &axis.values {
                    let mut variant = variant.clone();
                    let list = if index < defines.len() { &mut variant.defines } else { &mut variant.constants };
                    list.push((axis.name.clone(), value.clone()));
                    longer.push(variant);
                }
            }
            variants = longer;
        }
        Ok(variants)
    }

    pub fn apply_to(&self, request: &mut Request) {
        for (chosen, settings) in [(&self.defines, &mut request.defines), (&self.constants, &mut request.spec)] {
            for (name, value) in chosen {
                match value {
                    Some(value) => settings.insert(name.clone(), value.clone()),
                    None => settings.remove(name),
                };
            }
        }
    }

    /// As in `LIGHTS=4 FOG unset`.
    pub fn label(&self) -> String {
        let show = |(name, value): &(String, Option<String>)| match value {
            Some(value) => format!("{name}={value}"),
            None => format!("{name} unset"),
        };
        self.defines.iter().chain(&self.constants).map(show).collect::<Vec<_>>().join(" ")
    }
}
