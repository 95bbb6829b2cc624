//! Remembers what the front ends made of the last sources. They read neither the options nor the target, so a page
//! that changes only those need not parse again.

use std::collections::BTreeMap;

use ir::{DebugLevel, Shader};
use source::{Diagnostic, SourceMap};

use super::{EntryPoint, Env, Request, ShownFile, Source};

/// All that a front end reads of a request.
#[derive(Default, PartialEq)]
struct Input {
    sources: Vec<Source>,
    includes: Vec<Source>,
    entry_point: Option<String>,
    defines: BTreeMap<String, String>,
    spec: BTreeMap<String, String>,
    xfb_varyings: Vec<String>,
}

impl Input {
    fn of(request: &Request) -> Self {
        // Every field is named, so that whoever adds one must say which side it is on.
        let Request {
            sources,
            includes,
            entry_point,
            defines,
            spec,
            xfb_varyings,
            env: _,
            preset: _,
            options: _,
            emit: _,
            target: _,
            wave: _,
            xfb_separate: _,
            skip: _,
        } = request.clone();
        Self { sources, includes, entry_point, defines, spec, xfb_varyings }
    }
}

/// One input may be read in several ways.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Way {
    pub env: Option<Env>,
    pub debug_level: DebugLevel,
}

/// What a front end leaves in a reader, and what it gives.
#[derive(Clone)]
pub(super) struct Parse {
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    pub entry_points: Vec<EntryPoint>,
    pub files: Vec<ShownFile>,
    pub env: Option<Env>,
    pub shaders: Result<Option<Vec<Shader>>, Diagnostic>,
}

#[derive(Default)]
pub struct Parses {
    input: Input,
    by_way: Vec<(Way, Parse)>,
}

impl Parses {
    /// Calls `parse` only if the same input has not just been read in this way.
    pub(super) fn get(&mut self, request: &Request, way: Way, parse: impl FnOnce() -> Parse) -> Parse {
        let input = Input::of(request);
        if input != self.input {
            *self = Self { input, by_way: Vec::new() };
        }
        if let Some((_, known)) = self.by_way.iter().find(|(other, _)| *other == way) {
            return known.clone();
        }
        let fresh = parse();
        self.by_way.push((way, fresh.clone()));
        fresh
    }
}
