//! What every function of the API begins with: reading the sources, and linking them into one program.

use std::cell::RefCell;

use ir::{DebugLevel, Shader};
use link::bindings::Bindings;
use link::{Linked, LinkedStage};
use middle::pipeline::Observer;
use serde::{Deserialize, Serialize};
use source::{Diagnostic, SourceMap};

use super::parses::{Parse, Parses, Way};
use super::request::resolve_options;
use super::{Compiled, EntryPoint, Env, Includes, Preset, Request, ShownFile, Source, result};
use crate::parts::{FrontEnd, Language, Parts};

/// The linked IR, which is all that the later steps need. Between WebAssembly modules it passes as bytes, whose format
/// is private to one build.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    pub sources: SourceMap,
    /// With their options, before any pass.
    pub stages: Vec<LinkedStage>,
    pub bindings: Bindings,
}

/// What reading and linking gave.
pub struct Linking {
    /// The diagnostics and the layouts. It has no stages yet.
    pub result: Compiled,
    /// `None` if there were errors.
    pub program: Option<Program>,
}

/// Reads the sources of one request. A step gives `Err` for a fault that is not yet among the diagnostics.
pub struct Reader<'a> {
    parts: &'a Parts,
    pub request: &'a Request,
    pub includes: Option<&'a dyn Includes>,
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    pub entry_points: Vec<EntryPoint>,
    pub files: Vec<ShownFile>,
    /// The dialect that the GLSL was read in, once that is known.
    pub env: Option<Env>,
    pub debug_level: DebugLevel,
    parses: Option<&'a RefCell<Parses>>,
}

type LinkOutcome = Result<Option<(Vec<LinkedStage>, Linked)>, Diagnostic>;

/// The stages as the linker leaves them. The error is the diagnostics.
pub fn link_stages(
    request: &Request,
    includes: Option<&dyn Includes>,
) -> Result<Vec<LinkedStage>, Vec<result::Diagnostic>> {
    let Linking { result, program } = Reader::new(&Parts::ALL, request, includes).link(&mut |_| {});
    program.map(|program| program.stages).ok_or(result.diagnostics)
}

impl<'a> Reader<'a> {
    pub fn new(parts: &'a Parts, request: &'a Request, includes: Option<&'a dyn Includes>) -> Self {
        Self {
            parts,
            request,
            includes,
            sources: SourceMap::new(),
            diagnostics: Vec::new(),
            entry_points: Vec::new(),
            files: Vec::new(),
            env: None,
            debug_level: DebugLevel::Off,
            parses: None,
        }
    }

    #[cfg(any(feature = "tools", target_arch = "wasm32"))]
    pub fn at_level(self, debug_level: DebugLevel) -> Self {
        Self { debug_level, ..self }
    }

    /// The request must hold all its files, since what a callback gives may have changed.
    #[cfg(target_arch = "wasm32")]
    pub fn remembering(self, parses: Option<&'a RefCell<Parses>>) -> Self {
        debug_assert!(self.includes.is_none());
        Self { parses, ..self }
    }

    /// One for the same request, which has read nothing yet.
    fn afresh(&self) -> Self {
        Self {
            debug_level: self.debug_level,
            parses: self.parses,
            ..Self::new(self.parts, self.request, self.includes)
        }
    }

    /// Checks each source by itself.
    pub fn check(mut self) -> Compiled {
        for language in self.languages() {
            let checked = self.parts.front_end(language).and_then(|front_end| (front_end.check)(&mut self));
            self.diagnostics.extend(checked.err());
        }
        self.report()
    }

    /// Checks the sources as one program, in the dialect that they themselves suggest.
    pub fn check_linked(mut self) -> Compiled {
        let linked = self.link_as(self.request.env, &mut |_| {});
        self.diagnostics.extend(linked.err());
        self.report()
    }

    pub fn link(mut self, observer: Observer) -> Linking {
        let outcome = self.link_in_best_dialect(observer).unwrap_or_else(|fault| {
            self.diagnostics.push(fault);
            None
        });
        let mut result = self.report();
        let program = outcome.map(|(stages, mut linked)| {
            linked.layout.requirements = self.request.requirements(&stages, &linked);
            result.xfb = Some(linked.xfb);
            result.layout = Some(linked.layout);
            Program { sources: self.sources, stages, bindings: linked.bindings }
        });
        Linking { result, program }
    }

    /// GLSL that is valid in both dialects is read in that of the output, unless the request names one.
    fn link_in_best_dialect(&mut self, observer: Observer) -> LinkOutcome {
        if !self.request.leaves_dialect_open() {
            return self.link_as(self.request.env, observer);
        }
        let prefers_vulkan = self.request.prefers_vulkan();
        if prefers_vulkan && let Some(program) = self.try_as_vulkan(observer) {
            return Ok(Some(program));
        }
        let program = self.link_as(None, observer)?;
        if program.is_none() && !prefers_vulkan {
            return Ok(self.try_as_vulkan(observer));
        }
        Ok(program)
    }

    /// Takes up the reading as Vulkan GLSL if Vulkan would accept the program, and otherwise leaves no trace.
    fn try_as_vulkan(&mut self, observer: Observer) -> Option<(Vec<LinkedStage>, Linked)> {
        let mut trial = self.afresh();
        let Ok(Some((stages, linked))) = trial.link_as(Some(Env::Vulkan), observer) else { return None };
        if !linked.suits_vulkan {
            return None;
        }
        *self = trial;
        Some((stages, linked))
    }

    /// Without an `env`, GLSL is OpenGL's unless it uses a construct that only Vulkan has.
    fn link_as(&mut self, env: Option<Env>, observer: Observer) -> LinkOutcome {
        let request = self.request;
        let options = resolve_options(request.preset, &request.options)?;
        request.checked_lanes()?;
        let front_end = match self.languages()[..] {
            [language] => self.parts.front_end(language)?,
            ref several => {
                let names = several.iter().map(Language::to_string).collect::<Vec<_>>().join(" and ");
                return Err(Diagnostic::error(None, format!("{names} cannot be linked into one program")));
            }
        };
        let Some(mut shaders) = self.parse(front_end, env, observer)? else { return Ok(None) };
        request.check_skipped_passes()?;
        if !options.native_integers {
            shaders.iter().try_for_each(middle::lower::refuse_bit_operations)?;
        }
        let settings = link::Settings {
            xfb_varyings: &request.xfb_varyings,
            xfb_separate: request.xfb_separate,
            xfb_for_webgl2: request.preset == Preset::Webgl2,
        };
        let linked = link::link(&mut shaders, &settings, &self.sources, &mut self.diagnostics);
        for shader in &mut shaders {
            shader.options = options;
        }
        observer("link");
        Ok(linked.map(|linked| (linked.stages(shaders), linked)))
    }

    fn parse(
        &mut self,
        front_end: &FrontEnd,
        env: Option<Env>,
        observer: Observer,
    ) -> Result<Option<Vec<Shader>>, Diagnostic> {
        let Some(parses) = self.parses else { return (front_end.compile)(self, env, observer) };
        let way = Way { env, debug_level: self.debug_level };
        let Parse { sources, diagnostics, entry_points, files, env, shaders } =
            parses.borrow_mut().get(self.request, way, || {
                let mut reader = self.afresh();
                let shaders = (front_end.compile)(&mut reader, env, observer);
                let Self { sources, diagnostics, entry_points, files, env, .. } = reader;
                Parse { sources, diagnostics, entry_points, files, env, shaders }
            });
        *self = Self { sources, diagnostics, entry_points, files, env, ..self.afresh() };
        shaders
    }

    /// A request without sources counts as GLSL, whose front end says that there are none.
    fn languages(&self) -> Vec<Language> {
        let mut languages: Vec<_> = self.request.sources.iter().map(Source::language).collect();
        languages.sort();
        languages.dedup();
        if languages.is_empty() { vec![Language::Glsl] } else { languages }
    }

    fn report(&mut self) -> Compiled {
        let diagnostics = result::locate(std::mem::take(&mut self.diagnostics), &self.sources);
        let entry_points = std::mem::take(&mut self.entry_points);
        let files = std::mem::take(&mut self.files);
        Compiled {
            ok: result::all_pass(&diagnostics),
            diagnostics,
            entry_points,
            files,
            env: self.env,
            ..Compiled::default()
        }
    }
}
