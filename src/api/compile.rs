//! Takes each linked stage through the passes and the back ends.

use super::result::Locations;
use super::session::Session;
use super::{Compiled, Emit, Includes, Request, StageOutput, Trace};
use crate::back::amd;
use crate::diagnostic::Diagnostic;
use crate::front::glsl;
use crate::ir::{self, Shader};
use crate::link::LinkedStage;
use crate::pipeline::{Observer, Passes};

/// Links the sources into one program and compiles each stage.
pub fn compile(request: &Request) -> Compiled {
    compile_with(request, None, &mut |_| {})
}

/// As [`compile`]. `includes` is asked for files that the request does not hold, and `observer` is told the name of
/// each phase as it ends: the compiler reads no files and no clock itself.
pub fn compile_with(request: &Request, includes: Option<&dyn Includes>, observer: Observer) -> Compiled {
    let mut session = Session::new(request, includes);
    let mut compiled = Compiled::default();
    session.attempt(|session| session.compile(&mut compiled, observer));
    session.finish(compiled)
}

/// Checks each source by itself, as `glCompileShader` does. The result has diagnostics only.
pub fn check(request: &Request, includes: Option<&dyn Includes>) -> Compiled {
    let mut session = Session::new(request, includes);
    session.attempt(Session::check);
    session.finish(Compiled::default())
}

/// Checks the sources as one program, as `glLinkProgram` does. The result has diagnostics only.
pub fn check_linked(request: &Request, includes: Option<&dyn Includes>) -> Compiled {
    let mut session = Session::new(request, includes);
    session.attempt(|session| session.link_as(request.env, &mut |_| {}));
    session.finish(Compiled::default())
}

/// The stages as the linker leaves them, for the project's own tools. The error is the diagnostics.
#[doc(hidden)]
pub fn link_stages(
    request: &Request,
    includes: Option<&dyn Includes>,
) -> Result<Vec<LinkedStage>, Vec<super::Diagnostic>> {
    let mut session = Session::new(request, includes);
    session
        .attempt(|session| session.link(&mut |_| {}))
        .flatten()
        .map(|(stages, _)| stages)
        .ok_or_else(|| session.report().1)
}

impl Session<'_> {
    fn check(&mut self) -> Result<(), Diagnostic> {
        // Overrides go by names, which GLSL would refuse.
        #[cfg(feature = "naga")]
        if self.request.sources.iter().any(|source| source.is_wgsl()) {
            if !self.request.sources.iter().all(|source| source.is_wgsl()) {
                self.with_front_end(self.request.env, glsl::check)?;
            }
            return self.check_wgsl();
        }
        self.with_front_end(self.request.env, glsl::check)
    }

    fn finish(mut self, compiled: Compiled) -> Compiled {
        let entry_points = std::mem::take(&mut self.entry_points);
        let env = self.env;
        let (ok, diagnostics) = self.report();
        Compiled { ok, diagnostics, entry_points, env, ..compiled }
    }

    fn compile(&mut self, compiled: &mut Compiled, observer: Observer) -> Result<(), Diagnostic> {
        let wave = self.request.wave_size()?;
        let Some((stages, mut linked)) = self.link(observer)? else { return Ok(()) };
        linked.layout.requirements = self.request.requirements(&stages, &linked);
        compiled.stages = stages.iter().map(|stage| StageOutput::new(stage.shader.stage)).collect();
        #[cfg(feature = "tools")]
        self.write(&stages, &linked, &mut compiled.stages, observer)?;
        for (LinkedStage { shader, destination }, output) in stages.into_iter().zip(&mut compiled.stages) {
            self.stage(shader, amd::Target::new(&destination, wave), output, observer);
        }
        (compiled.xfb, compiled.layout) = (Some(linked.xfb), Some(linked.layout));
        Ok(())
    }

    /// Makes the trace, the final IR and the machine code.
    fn stage(&mut self, mut shader: Shader, target: amd::Target, output: &mut StageOutput, observer: Observer) {
        let wants = |emit| self.request.wants(emit);
        let skipped = &self.request.skip;
        output.trace = wants(Emit::Trace).then(|| Trace::of(&shader, skipped));
        if ![Emit::Ir, Emit::Asm, Emit::Bin].into_iter().any(wants) {
            return;
        }
        let mut locations = Locations::default();
        Passes::new(&mut shader, observer).skipping(skipped).make_portable();
        if let Err(too_large) = shader.function.check_size() {
            self.diagnostics.push(too_large);
            return;
        }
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
        output.locations = locations.list;
    }
}
