//! What the passes did to a stage, and which options made no difference to it.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use web_time::Instant;

use crate::ir::{self, Shader};
use crate::options::{OPTIONS, OptionRow, Options, Side};
use crate::pipeline::Passes;

/// What the passes did to a stage. It prints as IR text with comments.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Trace {
    /// The IR that the front end made, under the name `input`, and then each pass that changed it.
    pub passes: Vec<TracedPass>,
    /// The enabled options without which the final IR would be the same.
    pub idle_options: Vec<IdleOption>,
}

/// The IR after one pass.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[non_exhaustive]
pub struct TracedPass {
    pub name: &'static str,
    /// A value has one name in all the passes of a trace.
    pub ir: String,
    /// How often each rule fired.
    pub rules: BTreeMap<String, u32>,
    pub milliseconds: f64,
}

/// An enabled option that changed nothing.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct IdleOption {
    pub name: &'static str,
    /// Another option, if turning that one the other way would give this one something to do.
    pub masked_by: Option<&'static str>,
}

impl Trace {
    pub(super) fn of(linked: &Shader, skipped: &[String]) -> Self {
        Self { passes: passes(linked, skipped), idle_options: idle_options(linked, skipped) }
    }
}

fn passes(linked: &Shader, skipped: &[String]) -> Vec<TracedPass> {
    let snapshot = |name, shader: &Shader, milliseconds| {
        let mut rules = BTreeMap::new();
        shader.journal.iter().flatten().for_each(|&rule| *rules.entry(rule.into()).or_default() += 1);
        TracedPass { name, ir: ir::print_with_stable_names(shader).text, rules, milliseconds }
    };
    let (mut traced, mut shader) = (vec![snapshot("input", linked, 0.0)], linked.clone());
    let (start, taken) = (std::cell::Cell::new(Instant::now()), std::cell::Cell::new(0.0));
    let mut time = |_| taken.set(start.replace(Instant::now()).elapsed().as_secs_f64() * 1e3);
    let mut record = |name, shader: &Shader| {
        let pass = snapshot(name, shader, taken.get());
        traced.extend(Some(pass).filter(|pass| traced.last().is_none_or(|last| last.ir != pass.ir)));
        start.set(Instant::now());
    };
    Passes::new(&mut shader, &mut time).skipping(skipped).inspected(&mut record).make_final();
    traced
}

fn idle_options(linked: &Shader, skipped: &[String]) -> Vec<IdleOption> {
    let compile = |options: Options| {
        let mut shader = Shader { options, ..linked.clone() };
        Passes::new(&mut shader, &mut |_| {}).skipping(skipped).make_final();
        ir::print(&shader).text
    };
    let (options, usual) = (linked.options, compile(linked.options));
    let idle = |row: &OptionRow| {
        let unmasks =
            |other: &&OptionRow| compile(other.flipped(options)) != compile(row.flipped(other.flipped(options)));
        IdleOption {
            name: row.name,
            masked_by: OPTIONS
                .iter()
                .filter(|other| row.related.contains(&other.name))
                .find(unmasks)
                .map(|other| other.name),
        }
    };
    let enabled = OPTIONS.iter().filter(|row| row.side != Side::Export && row.is_enabled(&options));
    enabled.filter(|row| compile(row.flipped(options)) == usual).map(idle).collect()
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for TracedPass { name, ir, rules, milliseconds } in &self.passes {
            writeln!(f, "// {name}: {milliseconds:.3} ms")?;
            rules.iter().try_for_each(|(rule, count)| writeln!(f, "//   {count} x {rule}"))?;
            writeln!(f, "{ir}")?;
        }
        self.idle_options.iter().try_for_each(|IdleOption { name, masked_by }| {
            writeln!(
                f,
                "// {name} changed nothing{}",
                masked_by.map(|other| format!(", because of {other}")).unwrap_or_default()
            )
        })
    }
}
