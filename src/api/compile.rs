//! Makes the outputs that a request asks for.

use link::LinkedStage;
use machine::Chip;
use middle::pipeline::{Observer, PassManager};
use source::{Diagnostic, SourceMap};

use super::export::LANGUAGES;
use super::program::{Linking, Program, Reader};
use super::result::{Locations, all_pass, locate};
use super::{Compiled, Emit, Includes, Metric, RegisterPressure, Request, StageOutput, Trace};
use crate::amd_fields;
use crate::parts::Parts;
use crate::pipeline::{Pipeline, Watchers};

/// Links the sources into one program and compiles each stage.
pub fn compile(request: &Request) -> Compiled {
    compile_with(request, None, &mut |_| {})
}

/// As [`compile`]. `includes` is asked for files that the request does not hold, and `observer` is told the name of
/// each phase as it ends: the compiler reads no files and no clock itself.
pub fn compile_with(request: &Request, includes: Option<&dyn Includes>, observer: Observer) -> Compiled {
    let linking = Reader::new(&Parts::ALL, request, includes).link(observer);
    compile_linking(&Parts::ALL, request, linking, observer)
}

/// Checks each source by itself, as `glCompileShader` does. The result has diagnostics only.
pub fn check(request: &Request, includes: Option<&dyn Includes>) -> Compiled {
    Reader::new(&Parts::ALL, request, includes).check()
}

/// Checks the sources as one program, as `glLinkProgram` does. The result has diagnostics only.
pub fn check_linked(request: &Request, includes: Option<&dyn Includes>) -> Compiled {
    Reader::new(&Parts::ALL, request, includes).check_linked()
}

/// Adds the stages to what linking gave.
pub fn compile_linking(parts: &Parts, request: &Request, linking: Linking, observer: Observer) -> Compiled {
    let Linking { mut result, program } = linking;
    if let Some(program) = program {
        let compiled = compile_program(parts, request, program, observer);
        result.ok &= compiled.ok;
        result.diagnostics.extend(compiled.diagnostics);
        result.stages = compiled.stages;
    }
    result
}

/// The result has the stages, and their own diagnostics.
pub fn compile_program(parts: &Parts, request: &Request, program: Program, observer: Observer) -> Compiled {
    let mut outputs: Vec<_> =
        program.stages.iter().map(|stage| StageOutput::new(stage.shader.stage.public())).collect();
    let mut diagnostics = Vec::new();

    let mut manager = PassManager { observer: Some(&mut *observer), inspector: None, skipped: &request.skip };
    for language in LANGUAGES.into_iter().filter(|&language| request.wants(language)) {
        match parts.writer(language) {
            Ok(writer) => diagnostics.extend((writer.write)(request, &program, &mut outputs, &mut manager)),
            Err(missing) => diagnostics.push(missing),
        }
    }

    for (stage, output) in program.stages.into_iter().zip(&mut outputs) {
        match compile_stage(parts, request, stage, &program.sources, output, observer) {
            Ok(faults) => diagnostics.extend(faults),
            Err(missing) => diagnostics.push(missing),
        }
    }
    let diagnostics = locate(diagnostics, &program.sources);
    Compiled { ok: all_pass(&diagnostics), diagnostics, stages: outputs, ..Compiled::default() }
}

/// Makes the trace, the final IR and the machine code. A fault in one of them leaves the others.
fn compile_stage(
    parts: &Parts,
    request: &Request,
    stage: LinkedStage,
    sources: &SourceMap,
    output: &mut StageOutput,
    observer: Observer,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let pipeline = request.pipeline();
    if request.wants(Emit::Trace) {
        output.trace = Some(Trace::of(&stage, Pipeline { backend: Some(parts.backend(request.target)?), ..pipeline }));
    }
    let makes_final_ir = request.wants(Emit::Ir);
    // No target compiles a ray-tracing stage, which is an error only if its code was asked for by name.
    let lacks_default_code = request.emit.is_none() && stage.shader.stage.is_ray_tracing();
    let makes_code = (request.wants(Emit::Asm) || request.wants(Emit::Bin)) && !lacks_default_code;
    if !makes_final_ir && !makes_code {
        return Ok(Vec::new());
    }
    let backend = if makes_code { Some(parts.backend(request.target)?) } else { None };
    let watchers = Watchers { observer: Some(&mut *observer), inspector: None };
    let products = Pipeline { makes_final_ir, backend, ..pipeline }.run(stage.shader, &stage.destination, watchers);

    let mut locations = Locations::new(sources);
    if let Some(final_ir) = &products.final_ir {
        let listing = machine::divergence::print_with_divergence(final_ir);
        output.ir_lines = locations.of_lines(&listing);
        output.ir = Some(listing.text);
        observer("print_ir");
    }
    if let Some(program) = products.program.as_deref() {
        output.target = Some(request.target);
        add_figures(output, program);
        if request.wants(Emit::Bin) {
            output.bin = Some(program.code().to_vec());
        }
        if request.wants(Emit::Asm) {
            add_assembly(output, program.assembly(sources), request.target.chip(), &mut locations);
            observer("print_asm");
        }
    }
    output.locations = locations.list;
    Ok(products.faults)
}

fn add_figures(output: &mut StageOutput, program: &dyn machine::Program) {
    for (row, value) in program.metrics() {
        output.metrics.push(Metric { name: row.name, value, more_is_better: row.more_is_better });
    }
    output.wave = Some(program.lanes());
    output.summary = Some(program.summary());
    output.details = Some(program.details());
    output.stats = amd_fields::stats(program);
}

fn add_assembly(output: &mut StageOutput, assembly: machine::Assembly, chip: &Chip, locations: &mut Locations) {
    let files = chip.register_files.iter().zip(assembly.live_registers);
    output.pressure = files.map(|(file, live)| RegisterPressure { file, live }).collect();
    output.asm_instructions = amd_fields::asm_instructions(&assembly.instructions, &output.pressure);
    output.asm_lines = locations.of_lines(&assembly.listing);
    output.asm = Some(assembly.listing.text);
}
