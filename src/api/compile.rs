//! Drives a request through the front end, the linker, the passes and the back ends.

use super::request::{resolve_options, resolve_passes};
use super::result::{Locations, report};
use super::{Compiled, Emit, EntryPoint, Env, Request, StageOutput, Trace, Xfb};
use crate::back::amd;
use crate::diagnostic::Diagnostic;
pub use crate::front::glsl::Includes;
use crate::front::glsl::{self, Unit};
use crate::ir::{self, Shader};
use crate::link::{self, Linked, LinkedStage};
use crate::pipeline::{Observer, Passes};
use crate::source::SourceMap;

/// Links the sources into one program and compiles each stage.
pub fn compile(request: &Request) -> Compiled {
    compile_with(request, None, &mut |_| {})
}

/// As [`compile`]. `includes` is asked for files that the request does not hold, and `observer` is told the name of
/// each phase as it ends: the compiler reads no files and no clock itself.
pub fn compile_with(request: &Request, includes: Option<&dyn Includes>, observer: Observer) -> Compiled {
    let mut session = Session::new(request, includes);
    let mut compiled = Compiled::default();
    if let Err(fault) = session.compile(&mut compiled, observer) {
        session.diagnostics.push(fault);
    }
    session.finish(compiled)
}

/// Checks each source by itself, as `glCompileShader` does. The result has diagnostics only.
pub fn check(request: &Request, includes: Option<&dyn Includes>) -> Compiled {
    let mut session = Session::new(request, includes);
    if let Err(fault) = session.with_front_end(glsl::check) {
        session.diagnostics.push(fault);
    }
    #[cfg(feature = "naga")]
    session.parse_wgsl();
    session.finish(Compiled::default())
}

/// The stages as the linker leaves them, for the project's own tools. The error is the diagnostics.
#[doc(hidden)]
pub fn link_stages(
    request: &Request,
    includes: Option<&dyn Includes>,
) -> Result<Vec<LinkedStage>, Vec<super::Diagnostic>> {
    let mut session = Session::new(request, includes);
    let linked = session.link(&mut |_| {}).map_err(|fault| session.diagnostics.push(fault));
    linked.ok().flatten().map(|(stages, _)| stages).ok_or_else(|| report(session.diagnostics, &session.sources).1)
}

pub(super) struct Session<'a> {
    pub request: &'a Request,
    includes: Option<&'a dyn Includes>,
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    pub entry_points: Vec<EntryPoint>,
    #[cfg(feature = "naga")]
    pub bindings: crate::back::naga::Bindings,
}

impl<'a> Session<'a> {
    pub fn new(request: &'a Request, includes: Option<&'a dyn Includes>) -> Self {
        Self {
            request,
            includes,
            sources: SourceMap::new(),
            diagnostics: Vec::new(),
            entry_points: Vec::new(),
            #[cfg(feature = "naga")]
            bindings: Default::default(),
        }
    }

    fn finish(self, compiled: Compiled) -> Compiled {
        let (ok, diagnostics) = report(self.diagnostics, &self.sources);
        Compiled { ok, diagnostics, entry_points: self.entry_points, ..compiled }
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

    fn with_front_end<T>(
        &mut self,
        run: fn(&mut SourceMap, &[Unit], &glsl::Settings, &mut Vec<Diagnostic>) -> T,
    ) -> Result<T, Diagnostic> {
        super::features::require(self.request)?;
        let spec_constants = self.request.spec.iter().map(|(id, value)| match id.parse() {
            Ok(id) => Ok((id, value.clone())),
            Err(_) => Err(Diagnostic::error(None, format!("a specialisation constant goes by its number, not `{id}`"))),
        });
        let settings = glsl::Settings {
            env: match self.request.env {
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

    fn front_end(&mut self, observer: Observer) -> Result<Option<Vec<Shader>>, Diagnostic> {
        #[cfg(feature = "naga")]
        if self.request.sources.iter().any(|source| source.is_wgsl()) {
            return self.compile_wgsl().inspect(|_| observer("wgsl"));
        }
        Ok(self.with_front_end(glsl::compile)?.inspect(|_| observer("glsl")))
    }

    /// The stages with their options, before any pass. `None` means that there were errors.
    pub fn link(&mut self, observer: Observer) -> Result<Option<(Vec<LinkedStage>, Linked)>, Diagnostic> {
        let options = resolve_options(self.request.preset, &self.request.options)?;
        let Some(mut shaders) = self.front_end(observer)? else { return Ok(None) };
        resolve_passes(&self.request.skip)?;
        shaders.iter().filter(|_| !options.native_integers).try_for_each(crate::lower::refuse_bit_operations)?;
        let settings =
            link::Settings { xfb_varyings: &self.request.xfb_varyings, xfb_separate: self.request.xfb_separate };
        let linked = link::link(&mut shaders, &settings, &self.sources, &mut self.diagnostics);
        shaders.iter_mut().for_each(|shader| shader.options = options);
        observer("link");
        Ok(linked.map(|linked| (linked.stages(shaders), linked)))
    }

    fn compile(&mut self, compiled: &mut Compiled, observer: Observer) -> Result<(), Diagnostic> {
        let wave = self.request.wave_size()?;
        let Some((stages, linked)) = self.link(observer)? else { return Ok(()) };
        #[cfg(feature = "naga")]
        self.bindings.assign(stages.iter().map(|stage| &stage.shader));
        for LinkedStage { shader, destination } in stages {
            let xfb = destination.is_rasterized.then_some(&linked.xfb);
            compiled.stages.push(self.stage(shader, amd::Target::new(&destination, wave), xfb, observer));
        }
        (compiled.xfb, compiled.layout) = (Some(linked.xfb), Some(linked.layout));
        Ok(())
    }

    #[cfg_attr(not(feature = "tools"), expect(unused_variables))]
    fn stage(&mut self, mut shader: Shader, target: amd::Target, xfb: Option<&Xfb>, observer: Observer) -> StageOutput {
        let wants = |emit| self.request.wants(emit);
        let (mut output, mut locations) = (StageOutput::new(shader.stage), Locations::default());
        if self.request.emit.as_ref().is_some_and(Vec::is_empty) {
            return output;
        }
        let skipped = &self.request.skip;
        output.trace = wants(Emit::Trace).then(|| Trace::of(&shader, skipped));
        Passes::new(&mut shader, observer).skipping(skipped).make_portable();
        if let Err(too_large) = shader.function.check_size() {
            self.diagnostics.push(too_large);
            return output;
        }
        #[cfg(feature = "tools")]
        self.write(&shader, xfb, &mut output, observer);
        Passes::new(&mut shader, observer).skipping(skipped).lower_for_hardware();
        if wants(Emit::Ir) {
            let mut last = shader.clone();
            Passes::new(&mut last, observer).skipping(skipped).lower_interface();
            match last.function.check_size() {
                Ok(()) => (output.ir, output.ir_lines) = locations.split(ir::print(&last), &self.sources),
                Err(too_large) => self.diagnostics.push(too_large),
            }
            observer("print_ir");
        }
        if wants(Emit::Asm) || wants(Emit::Bin) {
            match amd::compile(shader, target, observer) {
                Ok(program) => {
                    if wants(Emit::Asm) {
                        let (listing, instructions) = program.listing(&self.sources);
                        (output.asm, output.asm_lines) = locations.split(listing, &self.sources);
                        output.asm_instructions = instructions;
                        observer("print_asm");
                    }
                    output.stats = Some(program.stats);
                    output.bin = wants(Emit::Bin).then_some(program.code);
                }
                Err(unsupported) => self.diagnostics.push(unsupported),
            }
        }
        StageOutput { locations: locations.list, ..output }
    }
}
