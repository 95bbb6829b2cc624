//! Sums the counts of machine instructions by line and by function, and scales them from the sample to the whole job.

use std::collections::BTreeMap;

use ir::OriginId;
use machine::InstructionPlace;
use run::job::Part;
use run::profile::trips::{TripCounter, Trips};
use run::profile::{Count, Sampling, Tally};
use serde::Serialize;
use source::SourceMap;

use crate::api::inspection::Origins;
use crate::{Diagnostic, Location, Stage, Target};

/// JavaScript's numbers hold whole numbers up to here.
const MAX_COUNT: u64 = (1 << 53) - 1;

/// The result of [`profile`](crate::profile). Its counts are of the whole job: exact for the emulator if `sampled` is
/// `parts`, and otherwise scaled up from the sample. They are instructions, and not time.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Profile {
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
    pub stage: Option<Stage>,
    pub target: Target,
    /// How many lanes a wave has.
    pub wave: u32,
    /// How many waves of pixels, or workgroups, the job has. Any other stage's job is one part.
    pub parts: u64,
    /// How many of them were run.
    pub sampled: u32,
    pub waves: u64,
    /// Machine instructions issued. Those that the ABI adds belong to no line.
    pub executed: u64,
    /// The share of lanes, from 0 to 1, that divergent control flow had switched off when an instruction was issued.
    pub idle: f64,
    /// By file and line.
    pub lines: Vec<LineProfile>,
    pub loops: Vec<LoopProfile>,
    /// A tree: the entry point comes first, and each function is followed by those that it calls, the dearest first.
    pub functions: Vec<FunctionProfile>,
    /// Of a fragment shader.
    pub heat: Option<HeatMap>,
}

/// What a line has executed, in all the places that it is inlined at.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct LineProfile {
    pub file: String,
    pub line: u32,
    pub executed: u64,
    /// With the functions that it calls.
    pub with_calls: u64,
    /// As [`Profile::idle`], over `with_calls`.
    pub idle: f64,
}

/// How often the body of a loop of the source begins, each time that an invocation comes to the loop.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct LoopProfile {
    pub file: String,
    pub line: u32,
    /// How many times an invocation comes to it.
    pub entries: u64,
    /// The mean, and the least and the greatest in the sample.
    pub trips: f64,
    pub fewest_trips: u64,
    pub most_trips: u64,
}

/// A function, for all the calls that one caller makes of it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct FunctionProfile {
    pub name: String,
    /// The entry point's is zero.
    pub depth: u32,
    /// One of the calls.
    pub call: Option<Location>,
    pub executed: u64,
    /// With the functions that it calls.
    pub with_calls: u64,
    /// As [`Profile::idle`], over `with_calls`.
    pub idle: f64,
}

/// A grid over the frame.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct HeatMap {
    pub columns: u32,
    pub rows: u32,
    /// Row by row from that of pixel (0, 0): the instructions of the wave at the centre of each cell, if it was run.
    pub cells: Vec<Option<u64>>,
}

#[derive(Default)]
struct Sums {
    own: Count,
    with_calls: Count,
}

#[derive(Default)]
struct Node<'a> {
    call: OriginId,
    sums: Sums,
    callees: BTreeMap<&'a str, Node<'a>>,
}

pub(super) struct Measurements<'a> {
    target: Target,
    code: &'a dyn machine::Program,
    instructions: Vec<InstructionPlace>,
    origins: Origins<'a>,
    sampling: &'a Sampling,
    /// The instructions that each sample so far has issued.
    pub costs: Vec<u64>,
}

impl<'a> Measurements<'a> {
    pub fn new(target: Target, code: &'a dyn machine::Program, sources: &'a SourceMap, sampling: &'a Sampling) -> Self {
        let instructions = code.assembly(sources).instructions;
        Self { target, code, instructions, origins: Origins::new(code.shader(), sources), sampling, costs: Vec::new() }
    }

    pub fn report(&self, tally: &Tally, counter: Option<&TripCounter>) -> Profile {
        let mut by_origin = BTreeMap::<OriginId, Count>::new();
        for instruction in &self.instructions {
            *by_origin.entry(instruction.origin).or_default() += tally.at(instruction.offset as usize);
        }
        Profile {
            ok: true,
            diagnostics: Vec::new(),
            stage: Some(self.code.shader().stage.public()),
            target: self.target,
            wave: self.code.lanes(),
            parts: self.sampling.parts.min(MAX_COUNT),
            sampled: self.costs.len() as u32,
            waves: self.scaled(tally.waves),
            executed: self.scaled(tally.total.issued),
            idle: tally.total.idle_share(),
            lines: self.lines(&by_origin),
            loops: counter.map(|counter| self.loops(counter)).unwrap_or_default(),
            functions: self.functions(&by_origin),
            heat: self.heat(),
        }
    }

    fn scaled(&self, count: u64) -> u64 {
        let sampled = self.costs.len().max(1) as u128;
        let whole = (u128::from(count) * u128::from(self.sampling.parts) + sampled / 2) / sampled;
        whole.min(MAX_COUNT.into()) as u64
    }

    fn lines(&self, by_origin: &BTreeMap<OriginId, Count>) -> Vec<LineProfile> {
        let mut by_line = BTreeMap::<(String, u32), Sums>::new();
        for (&origin, &count) in by_origin {
            let own_line = self.origins.line(origin);
            by_line.entry(own_line.clone()).or_default().own += count;
            // Several calls of a chain may be on one line.
            let mut lines: Vec<_> = self.origins.calls(origin).map(|call| self.origins.line(call)).collect();
            lines.push(own_line);
            lines.sort();
            lines.dedup();
            for line in lines {
                by_line.entry(line).or_default().with_calls += count;
            }
        }
        let in_source = by_line.into_iter().filter(|((_, line), _)| *line > 0);
        let describe = |((file, line), Sums { own, with_calls })| LineProfile {
            file,
            line,
            executed: self.scaled(own.issued),
            with_calls: self.scaled(with_calls.issued),
            idle: with_calls.idle_share(),
        };
        in_source.map(describe).collect()
    }

    fn loops(&self, counter: &TripCounter) -> Vec<LoopProfile> {
        // Two loops on one line stay apart.
        let mut by_place = BTreeMap::<(String, u32, u32), Trips>::new();
        for counted in counter.loops.iter().filter(|counted| counted.trips.entries > 0) {
            if let Some(Location { file, line, column, .. }) = self.origins.location(counted.origin) {
                by_place.entry((file, line, column)).or_default().add(counted.trips);
            }
        }
        let describe = |((file, line, _), trips): (_, Trips)| LoopProfile {
            file,
            line,
            entries: self.scaled(trips.entries),
            trips: trips.total as f64 / trips.entries as f64,
            fewest_trips: trips.fewest,
            most_trips: trips.most,
        };
        by_place.into_iter().map(describe).collect()
    }

    fn functions(&self, by_origin: &BTreeMap<OriginId, Count>) -> Vec<FunctionProfile> {
        let mut root = Node::default();
        for (&origin, &count) in by_origin {
            let mut node = &mut root;
            node.sums.with_calls += count;
            for call in self.origins.calls(origin).collect::<Vec<_>>().into_iter().rev() {
                node =
                    node.callees.entry(self.origins.callee(call)).or_insert_with(|| Node { call, ..Node::default() });
                node.sums.with_calls += count;
            }
            node.sums.own += count;
        }
        let mut functions = Vec::new();
        self.list(&root, 0, &mut functions);
        functions
    }

    fn list(&self, node: &Node, depth: u32, functions: &mut Vec<FunctionProfile>) {
        functions.push(FunctionProfile {
            name: self.origins.callee(node.call).into(),
            depth,
            call: self.origins.location(node.call),
            executed: self.scaled(node.sums.own.issued),
            with_calls: self.scaled(node.sums.with_calls.issued),
            idle: node.sums.with_calls.idle_share(),
        });
        let mut callees: Vec<_> = node.callees.values().collect();
        callees.sort_by_key(|callee| std::cmp::Reverse(callee.sums.with_calls.issued));
        for callee in callees {
            self.list(callee, depth + 1, functions);
        }
    }

    fn heat(&self) -> Option<HeatMap> {
        let Sampling { columns, rows, ref samples, .. } = *self.sampling;
        let Part::Pixels { .. } = samples.first()?.part else { return None };
        let mut cells = vec![None; samples.len()];
        for (sample, &cost) in samples.iter().zip(&self.costs) {
            cells[sample.cell] = Some(cost);
        }
        Some(HeatMap { columns, rows, cells })
    }
}
