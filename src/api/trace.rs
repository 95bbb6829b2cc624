//! What the passes did to a stage, and which options made no difference to it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;

use ir::Shader;
use link::LinkedStage;
use middle::pipeline::Snapshot;
use options::{OPTIONS, OptionRow, Options, Side};
use serde::Serialize;
use web_time::Instant;

use crate::pipeline::{Phase, Pipeline, Watchers};

/// What the passes did to a stage. It prints as IR text with comments.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Trace {
    /// The IR that the front end made, under the name `input`, and then each pass that changed it, down to the
    /// machine code.
    pub passes: Vec<TracedPass>,
    /// The enabled options without which the final IR would be the same.
    pub idle_options: Vec<IdleOption>,
}

/// The code after one pass.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[non_exhaustive]
pub struct TracedPass {
    pub name: &'static str,
    pub phase: Phase,
    /// The index of the entry that it started from. That is the one before it, except where a phase begins.
    pub base: Option<u32>,
    /// The code, in which a value has one name in all the passes of a trace.
    pub ir: String,
    /// Instructions have been selected, so `ir` is in the target's syntax.
    pub is_machine_code: bool,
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
    pub(super) fn of(stage: &LinkedStage, pipeline: Pipeline) -> Self {
        let pipeline = Pipeline { makes_final_ir: true, ..pipeline };
        Self {
            passes: passes(stage, pipeline),
            idle_options: idle_options(stage, Pipeline { backend: None, ..pipeline }),
        }
    }
}

impl TracedPass {
    fn new(name: &'static str, phase: Phase, snapshot: Snapshot) -> Self {
        let mut rules = BTreeMap::new();
        let text = match snapshot {
            Snapshot::Ir(shader) => {
                for &rule in shader.journal.iter().flatten() {
                    *rules.entry(rule.into()).or_default() += 1;
                }
                ir::print_with_stable_names(shader).text
            }
            Snapshot::Machine(print) => print(),
        };
        let is_machine_code = matches!(snapshot, Snapshot::Machine(_));
        Self { name, phase, base: None, ir: text, is_machine_code, rules, milliseconds: 0.0 }
    }
}

fn passes(stage: &LinkedStage, pipeline: Pipeline) -> Vec<TracedPass> {
    let mut traced = vec![TracedPass::new("input", Phase::Common, Snapshot::Ir(&stage.shader))];
    let start = Cell::new(Instant::now());
    let milliseconds = Cell::new(0.0);
    let mut time = |_| milliseconds.set(start.replace(Instant::now()).elapsed().as_secs_f64() * 1e3);
    let mut record = |phase, name, snapshot: Snapshot| {
        let pass = TracedPass::new(name, phase, snapshot);
        let base = traced.iter().rposition(|earlier| [Phase::Common, phase].contains(&earlier.phase)).unwrap_or(0);
        if traced[base].ir != pass.ir {
            traced.push(TracedPass { base: Some(base as u32), milliseconds: milliseconds.get(), ..pass });
        }
        // Printing is no part of the next pass's time.
        start.set(Instant::now());
    };
    let watchers = Watchers { observer: Some(&mut time), inspector: Some(&mut record) };
    pipeline.run(stage.shader.clone(), &stage.destination, watchers);
    traced
}

fn idle_options(stage: &LinkedStage, pipeline: Pipeline) -> Vec<IdleOption> {
    let compile = |options: Options| {
        let shader = Shader { options, ..stage.shader.clone() };
        let products = pipeline.run(shader, &stage.destination, Watchers::default());
        products.final_ir.map(|final_ir| ir::print(&final_ir).text)
    };
    let options = stage.shader.options;
    let usual = compile(options);
    let idle = |row: &OptionRow| {
        let unmasks =
            |other: &&OptionRow| compile(other.flipped(options)) != compile(row.flipped(other.flipped(options)));
        IdleOption {
            name: row.name,
            masked_by: OPTIONS
                .iter()
                .filter(|other| row.masked_by.contains(&other.name))
                .find(unmasks)
                .map(|other| other.name),
        }
    };
    let enabled = OPTIONS.iter().filter(|row| row.side != Side::Export && row.is_enabled(&options));
    enabled.filter(|row| compile(row.flipped(options)) == usual).map(idle).collect()
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for TracedPass { name, ir, rules, milliseconds, .. } in &self.passes {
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
