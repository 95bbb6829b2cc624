//! GLSL in, IR out.
//!
//! [`prepare`] preprocesses each unit into tokens. [`parse`] checks them and builds the typed [`tree`] of their stage,
//! [`merge`] joins the stage's units, and [`emit`] inlines everything that `main` reaches into one IR function.

mod builtins;
mod call_graph;
mod dialect;
mod emit;
mod extensions;
mod features;
mod flow;
mod keywords;
mod lexer;
mod limits;
mod merge;
mod names;
mod number;
mod parse;
mod prepare;
mod preprocess;
mod report;
mod token;
mod tree;

use strum::VariantArray;

pub use self::builtins::declarations as builtin_declarations;
use self::merge::{Merger, VertexBlock};
use self::names::Names;
use self::preprocess::Preprocessed;
use self::report::{Report, Reported, Result};
use self::tree::Tree;
use ir::{Mode, Shader, Stage, Types};
use source::{Diagnostic, has_errors};
use source::{FileId, SourceMap};

/// One compilation unit: what OpenGL calls a shader object.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub file: FileId,
    pub stage: Stage,
}

/// The API that a source is written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Env {
    /// Vulkan if a source uses a construct that only Vulkan GLSL has, OpenGL otherwise.
    #[default]
    Auto,
    OpenGl,
    Vulkan,
}

/// Finds the files that `#include` names. The compiler itself reads no files.
pub trait Includes {
    /// The full name and the text of `name`, as included from the file called `includer`.
    fn resolve(&self, name: &str, includer: &str) -> Option<(String, String)>;
}

#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    pub env: Env,
    /// Macros defined before the first line, as name and replacement.
    pub defines: &'a [(String, String)],
    /// Values for specialisation constants, as `constant_id` and a literal such as `3`, `-0.5` or `true`.
    pub spec_constants: &'a [(u32, String)],
    /// Asked for an included file that is not already in the source map.
    pub includes: Option<&'a dyn Includes>,
}

/// Checks each unit by itself, as `glCompileShader` does.
pub fn check(sources: &mut SourceMap, units: &[Unit], settings: &Settings, diagnostics: &mut Vec<Diagnostic>) {
    let mut constant_ids = Vec::new();
    for unit in units {
        let mut names = Names::new();
        let mut report = Report::default();
        let mut tree = Tree::default();
        let mut shader = Shader::new("", unit.stage, Types::default());
        for tokens in prepare::prepare(sources, &[*unit], settings, &mut names, &mut report) {
            parse::unit(tokens, &mut tree, &mut shader, settings, &mut names, &mut report);
        }
        _ = call_graph::check(&tree, &shader, &names, &mut report);
        diagnostics.append(&mut report.finish());
        constant_ids.append(&mut tree.constant_ids);
    }
    if !has_errors(diagnostics) {
        diagnostics.extend(unknown_constant(settings, constant_ids));
    }
}

/// A value for a constant that no unit declares is a mistake, which would otherwise go unseen.
fn unknown_constant(settings: &Settings, mut declared: Vec<u32>) -> Option<Diagnostic> {
    let (id, _) = settings.spec_constants.iter().find(|(id, _)| !declared.contains(id))?;
    declared.sort();
    declared.dedup();
    let ids = Vec::from_iter(declared.iter().map(u32::to_string)).join(", ");
    let note = if ids.is_empty() { "the source declares none".into() } else { format!("the source declares {ids}") };
    Some(Diagnostic::error(None, format!("there is no specialisation constant {id}")).with_note(None, note))
}

/// Compiles the units of a program to one shader a stage, in pipeline order. `None` means that there were errors.
pub fn compile(
    sources: &mut SourceMap,
    units: &[Unit],
    settings: &Settings,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Vec<Shader>> {
    let mut names = Names::new();
    let mut report = Report::default();
    let mut prepared = prepare::prepare(sources, units, settings, &mut names, &mut report);
    let mut shaders = Vec::new();
    let mut fed = None::<VertexBlock>;
    let mut constant_ids = Vec::new();
    for &stage in Stage::VARIANTS {
        let Some(first) = units.iter().find(|unit| unit.stage == stage) else { continue };
        let own = prepared.extract_if(.., |unit| unit.dialect.stage == stage).collect();
        let shader = Shader::new(sources.name(first.file), stage, Types::default());
        let mut tree = Tree::default();
        let Ok(shader) = compile_stage(own, &mut tree, shader, settings, &mut names, &mut report) else { continue };
        if let (Some(output), Some(input), false) = (fed, VertexBlock::of(&tree, Mode::In), shader.info.vulkan) {
            output.check_feeds(&input, &mut report);
        }
        fed = VertexBlock::of(&tree, Mode::Out);
        shaders.push(shader);
        constant_ids.append(&mut tree.constant_ids);
    }
    let is_sound = report.errors == 0;
    diagnostics.append(&mut report.finish());
    if is_sound && let Some(unknown) = unknown_constant(settings, constant_ids) {
        diagnostics.push(unknown);
        return None;
    }
    is_sound.then_some(shaders)
}

fn compile_stage(
    units: Vec<Preprocessed>,
    tree: &mut Tree,
    mut shader: Shader,
    settings: &Settings,
    names: &mut Names,
    report: &mut Report,
) -> Result<Shader> {
    let units = units.into_iter().map(|unit| parse::unit(unit, tree, &mut shader, settings, names, report));
    let units: Vec<_> = units.collect();
    if report.errors == 0 {
        Merger { tree, shader: &mut shader, names, report }.merge(&units);
    }
    if report.errors > 0 {
        return Err(Reported);
    }
    let main = tree.functions.iter().find(|(_, function)| function.name == Names::MAIN && function.body.is_some());
    let Some((main, _)) = main else {
        return Err(report.error(None, format!("the {} shader has no `main`", shader.stage.description())));
    };
    call_graph::check(tree, &shader, names, report)?;
    emit::shader(tree, main, &mut shader, names, report)?;
    Ok(shader)
}
