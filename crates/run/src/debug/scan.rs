//! Finds the faults of every pixel of a frame, one part at a time.

use ir::Shader;
use serde::Serialize;

use super::faults::{Detector, Fault, FaultKind};
use crate::interpreter::Step;

/// Neighbouring pixels of one row, with the gravest kind of fault that each of them has.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct PixelRun {
    pub kind: FaultKind,
    pub x: u32,
    pub y: u32,
    pub length: u32,
}

/// An operation at which some pixels have their first fault of a kind.
pub struct Source {
    /// As `pixel` has it.
    pub fault: Fault,
    pub pixel: [u32; 2],
    pub pixels: u64,
}

pub struct Scanner {
    detector: Detector,
    /// For each invocation of the part under way: its pixel, and the kinds of fault that it has had.
    pixels: Vec<[u32; 2]>,
    found: Vec<Vec<FaultKind>>,
    pub sources: Vec<Source>,
    pub runs: Vec<PixelRun>,
}

impl Scanner {
    pub fn new(shader: &Shader) -> Self {
        let detector = Detector::new(shader);
        Self { detector, pixels: Vec::new(), found: Vec::new(), sources: Vec::new(), runs: Vec::new() }
    }

    pub fn begin_part(&mut self, pixels: Vec<[u32; 2]>) {
        self.found = vec![Vec::new(); pixels.len()];
        self.pixels = pixels;
    }

    pub fn observe(&mut self, step: &Step) {
        if !self.detector.may_find_fault(step) {
            return;
        }
        let origin = step.shader().function[step.value].origin;
        for &lane in step.lanes.iter().filter(|&&lane| !step.is_helper(lane)) {
            let invocation = step.invocation(lane);
            for cause in self.detector.causes(step, lane) {
                if self.found[invocation].contains(&cause.kind()) {
                    continue;
                }
                self.found[invocation].push(cause.kind());
                let is_same =
                    |known: &&mut Source| known.fault.origin == origin && known.fault.cause.kind() == cause.kind();
                match self.sources.iter_mut().find(is_same) {
                    Some(known) => known.pixels += 1,
                    None => {
                        let fault = Fault::of(cause, step, lane);
                        self.sources.push(Source { fault, pixel: self.pixels[invocation], pixels: 1 });
                    }
                }
            }
        }
    }

    pub fn end_part(&mut self) {
        let gravest = |(&[x, y], found): (&[u32; 2], &Vec<FaultKind>)| Some((y, x, *found.iter().min()?));
        let mut marked: Vec<_> = self.pixels.iter().zip(&self.found).filter_map(gravest).collect();
        marked.sort_unstable();
        // A pixel has several invocations if the shader runs for each sample.
        marked.dedup_by_key(|&mut (y, x, _)| (y, x));
        for (y, x, kind) in marked {
            match self.runs.last_mut() {
                Some(run) if run.kind == kind && run.y == y && run.x + run.length == x => run.length += 1,
                _ => self.runs.push(PixelRun { kind, x, y, length: 1 }),
            }
        }
    }
}
