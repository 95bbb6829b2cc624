//! What every function of the API begins with: reading the sources, linking them, and collecting diagnostics.

use super::request::{resolve_options, resolve_passes};
use super::{EntryPoint, Env, Request, result};
use crate::diagnostic::Diagnostic;
use crate::front::glsl::{self, Includes, Unit};
use crate::ir::Shader;
use crate::link::{self, Linked, LinkedStage};
use crate::pipeline::Observer;
use crate::source::SourceMap;

type Program = (Vec<LinkedStage>, Linked);

/// The work on one request. A step gives `Err` for a fault that is not yet among the diagnostics.
pub(super) struct Session<'a> {
    pub request: &'a Request,
    includes: Option<&'a dyn Includes>,
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    pub entry_points: Vec<EntryPoint>,
    /// The dialect that the GLSL was read in, once that is known.
    pub env: Option<Env>,
}

impl<'a> Session<'a> {
    pub fn new(request: &'a Request, includes: Option<&'a dyn Includes>) -> Self {
        Self {
            request,
            includes,
            sources: SourceMap::new(),
            diagnostics: Vec::new(),
            entry_points: Vec::new(),
            env: None,
        }
    }

    /// Runs a step, and keeps its fault.
    pub fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T, Diagnostic>) -> Option<T> {
        step(self).map_err(|fault| self.diagnostics.push(fault)).ok()
    }

    /// Whether no diagnostic is an error, and the diagnostics as a result has them.
    pub fn report(self) -> (bool, Vec<result::Diagnostic>) {
        result::report(self.diagnostics, &self.sources)
    }

    fn units(&mut self) -> Result<Vec<Unit>, Diagnostic> {
        if self.request.sources.is_empty() {
            return Err(Diagnostic::error(None, "there is no source to compile"));
        }
        let units = self.request.sources.iter().filter(|source| !source.is_wgsl()).map(|source| {
            let stage = source.stage().ok_or_else(|| {
                Diagnostic::error(None, format!("the name `{}` does not tell which stage this is", source.name))
                    .with_note(None, "end it in .vert, .tesc, .tese, .geom, .frag, .comp or .wgsl, or give the stage")
            })?;
            Ok(Unit { file: self.sources.add(source.name.as_str(), &source.text), stage })
        });
        let units = units.collect();
        for included in &self.request.includes {
            self.sources.add(included.name.as_str(), &included.text);
        }
        units
    }

    pub fn with_front_end<T>(
        &mut self,
        env: Option<Env>,
        run: fn(&mut SourceMap, &[Unit], &glsl::Settings, &mut Vec<Diagnostic>) -> T,
    ) -> Result<T, Diagnostic> {
        super::features::require(self.request)?;
        let spec_constants = self.request.spec.iter().map(|(id, value)| match id.parse() {
            Ok(id) => Ok((id, value.clone())),
            Err(_) => Err(Diagnostic::error(None, format!("a specialisation constant goes by its number, not `{id}`"))),
        });
        let settings = glsl::Settings {
            env: match env {
                None => glsl::Env::Auto,
                Some(Env::Gl) => glsl::Env::OpenGl,
                Some(Env::Vulkan) => glsl::Env::Vulkan,
            },
            defines: &Vec::from_iter(self.request.defines.clone()),
            spec_constants: &spec_constants.collect::<Result<Vec<_>, _>>()?,
            includes: self.includes,
        };
        let units = self.units()?;
        Ok(run(&mut self.sources, &units, &settings, &mut self.diagnostics))
    }

    fn front_end(&mut self, env: Option<Env>, observer: Observer) -> Result<Option<Vec<Shader>>, Diagnostic> {
        #[cfg(feature = "naga")]
        if self.request.sources.iter().any(|source| source.is_wgsl()) {
            let mut shaders = self.compile_wgsl()?;
            observer("wgsl");
            shaders.iter_mut().flatten().for_each(|shader| shader.info.wgsl = true);
            return Ok(shaders);
        }
        let Some(shaders) = self.with_front_end(env, glsl::compile)? else { return Ok(None) };
        observer("glsl");
        self.env = shaders.first().map(|first| if first.info.vulkan { Env::Vulkan } else { Env::Gl });
        Ok(Some(shaders))
    }

    /// The stages with their options, before any pass. `None` means that there were errors.
    ///
    /// GLSL that is valid in both dialects is read in that of the output, unless the request names one.
    pub fn link(&mut self, observer: Observer) -> Result<Option<Program>, Diagnostic> {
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
    fn try_as_vulkan(&mut self, observer: Observer) -> Option<Program> {
        let mut trial = Self::new(self.request, self.includes);
        let Ok(Some((stages, linked))) = trial.link_as(Some(Env::Vulkan), observer) else { return None };
        if !linked.suits_vulkan {
            return None;
        }
        *self = trial;
        Some((stages, linked))
    }

    /// Without an `env`, GLSL is OpenGL's unless it uses a construct that only Vulkan has.
    pub fn link_as(&mut self, env: Option<Env>, observer: Observer) -> Result<Option<Program>, Diagnostic> {
        let options = resolve_options(self.request.preset, &self.request.options)?;
        let Some(mut shaders) = self.front_end(env, observer)? else { return Ok(None) };
        resolve_passes(&self.request.skip)?;
        shaders.iter().filter(|_| !options.native_integers).try_for_each(crate::lower::refuse_bit_operations)?;
        let settings = link::Settings {
            xfb_varyings: &self.request.xfb_varyings,
            xfb_separate: self.request.xfb_separate,
            xfb_for_webgl2: self.request.preset == crate::options::Preset::Webgl2,
        };
        let linked = link::link(&mut shaders, &settings, &self.sources, &mut self.diagnostics);
        shaders.iter_mut().for_each(|shader| shader.options = options);
        observer("link");
        Ok(linked.map(|linked| (linked.stages(shaders), linked)))
    }

    /// As [`Self::link`], for the stages alone. There are none if there were errors.
    #[cfg(feature = "tools")]
    pub fn linked_stages(&mut self) -> Result<Vec<LinkedStage>, Diagnostic> {
        Ok(self.link(&mut |_| {})?.map(|(stages, _)| stages).unwrap_or_default())
    }
}
