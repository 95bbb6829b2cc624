//! The SPIR-V front end: a module for Vulkan or OpenGL in, one inlined IR function for each entry point out.
//!
//! | Step | Where |
//! | --- | --- |
//! | Cut the words into instructions | `binary` |
//! | Index names, decorations, entry points and blocks | `module`, `capabilities` |
//! | Give each instruction a place in the embedded source, or else in a disassembly | `lines`, `disassemble` |
//! | Turn each function's graph of blocks into a tree | `structure` |
//! | Emit the IR | `translate` |
//!
//! No validator has seen the module, so every operand is checked where it is used. A damaged module is a diagnostic
//! that names the word.

mod binary;
mod capabilities;
mod disassemble;
mod fault;
mod lines;
mod module;
mod structure;
mod translate;

use std::collections::BTreeMap;

use ir::{Shader, Stage};
use source::{Diagnostic, FileId, SourceMap};

use self::lines::Lines;
use self::module::Module;

/// A module that has been indexed, and whose source or disassembly is in the source map.
pub struct Unit {
    name: String,
    module: Module,
    lines: Lines,
}

pub struct EntryPoint<'a> {
    pub name: &'a str,
    pub stage: Stage,
    unit: &'a Unit,
    index: usize,
}

/// What the application decides.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub is_for_opengl: bool,
    /// Literals, by `SpecId`. Those that the module lacks may be another module's.
    pub spec_constants: &'a BTreeMap<u32, String>,
    pub debug_level: ir::DebugLevel,
}

pub fn parse(name: &str, bytes: &[u8], sources: &mut SourceMap) -> Result<Unit, Diagnostic> {
    let module = Module::parse(bytes).map_err(|fault| fault.report(name, None))?;
    let lines = Lines::of(&module, name, sources);
    Ok(Unit { name: name.into(), module, lines })
}

impl Unit {
    pub fn entry_points(&self) -> impl Iterator<Item = EntryPoint<'_>> {
        let entries = self.module.entry_points.iter().enumerate();
        entries.map(|(index, entry)| EntryPoint { name: &entry.name, stage: entry.stage, unit: self, index })
    }

    /// The embedded sources, or the disassembly: the files that the shader's spans are in.
    pub fn files(&self) -> &[FileId] {
        &self.lines.files
    }

    /// Whether it uses something that Vulkan lacks. Nothing else tells the two kinds of module apart.
    pub fn needs_opengl(&self) -> bool {
        self.module.needs_opengl
    }

    /// The number of the specialisation constant that has this name or number.
    pub fn spec_id(&self, key: &str) -> Option<u32> {
        self.module.spec_id(key)
    }
}

impl EntryPoint<'_> {
    pub fn translate(&self, settings: Settings) -> Result<Shader, Diagnostic> {
        let Unit { name, module, lines } = self.unit;
        let entry = &module.entry_points[self.index];
        translate::translate(name, module, lines, entry, settings).map_err(|fault| {
            let span = fault.word.map(|word| lines.span_at_word(module, word));
            fault.report(name, span)
        })
    }
}

/// Either tessellation stage may describe the tessellator. The IR has that in the evaluation shader, as GLSL does.
pub fn join_tessellation_stages(shaders: &mut [Shader]) {
    let Some(first) = shaders.iter().position(|shader| shader.stage == Stage::TessControl) else { return };
    let [control, evaluation, ..] = &mut shaders[first..] else { return };
    if evaluation.stage == Stage::TessEval {
        let from = &mut control.info;
        let to = &mut evaluation.info;
        to.input_primitive = to.input_primitive.or(from.input_primitive.take());
        to.spacing = to.spacing.or(from.spacing.take());
        to.winding = to.winding.or(from.winding.take());
        to.point_mode |= std::mem::take(&mut from.point_mode);
    }
}
