//! GLSL in, IR out.
//!
//! A program passes through these modules in turn:
//!
//! 1. `prepare` settles each unit's dialect, and has `lexer` and `preprocess` turn its text into tokens.
//! 2. `classify` tells keywords and type names from identifiers.
//! 3. `parse` checks the tokens in one pass, and builds the typed `tree` of their stage. `flow` reshapes its jumps.
//! 4. `merge` joins the units of a stage, and `call_graph` refuses recursion.
//! 5. `emit` inlines all that `main` reaches into one IR function.
//!
//! The rest is tables. `dialect` defines the gates that say which versions, stages and `extensions` have a feature.
//! `features`, `keyword`, `reserved`, `type_names` and `builtins` list the language, each entry with its gate.

mod builtins;
mod call_graph;
mod classify;
mod dialect;
mod emit;
mod extensions;
mod features;
mod flow;
mod hints;
mod keyword;
mod lexer;
mod limits;
mod merge;
mod names;
mod number;
mod parse;
mod prepare;
mod preprocess;
mod report;
mod reserved;
mod settings;
mod signature;
mod token;
mod tree;
mod type_names;

use ir::{Mode, Shader, Stage, Types};
use source::{Diagnostic, SourceMap, has_errors};
use strum::VariantArray;

pub use self::builtins::declarations as builtin_declarations;
use self::merge::VertexBlock;
use self::names::Names;
use self::preprocess::Preprocessed;
use self::report::{Report, Reported, Result};
pub use self::settings::{Env, Includes, Settings, Unit};
use self::tree::Tree;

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
    let mut previous_output = None::<VertexBlock>;
    let mut spec_constants = Vec::new();
    for &stage in Stage::VARIANTS {
        let Some(first) = units.iter().find(|unit| unit.stage == stage) else { continue };
        let stage_units = prepared.extract_if(.., |unit| unit.dialect.stage == stage).collect();
        let mut shader = Shader::new(sources.name(first.file), stage, Types::default());
        let mut tree = Tree::default();
        if compile_stage(stage_units, &mut tree, &mut shader, settings, &mut names, &mut report).is_err() {
            continue;
        }
        if !shader.info.vulkan
            && let Some(output) = &previous_output
            && let Some(input) = VertexBlock::of(&tree, Mode::In)
        {
            output.check_feeds(&input, &mut report);
        }
        previous_output = VertexBlock::of(&tree, Mode::Out);
        shaders.push(shader);
        spec_constants.append(&mut tree.spec_constants);
    }

    let has_failed = report.errors > 0;
    diagnostics.append(&mut report.finish());
    if has_failed {
        return None;
    }
    if let Some(error) = unknown_constant(settings, spec_constants) {
        diagnostics.push(error);
        return None;
    }
    Some(shaders)
}

/// Checks each unit by itself, as `glCompileShader` does.
pub fn check(sources: &mut SourceMap, units: &[Unit], settings: &Settings, diagnostics: &mut Vec<Diagnostic>) {
    let mut spec_constants = Vec::new();
    for unit in units {
        let mut names = Names::new();
        let mut report = Report::default();
        let mut tree = Tree::default();
        let mut shader = Shader::new("", unit.stage, Types::default());
        for tokens in prepare::prepare(sources, &[*unit], settings, &mut names, &mut report) {
            parse::unit(tokens, &mut tree, &mut shader, settings, &mut names, &mut report);
        }
        call_graph::check(&tree, &shader, &names, &mut report);
        diagnostics.append(&mut report.finish());
        spec_constants.append(&mut tree.spec_constants);
    }
    if !has_errors(diagnostics)
        && let Some(error) = unknown_constant(settings, spec_constants)
    {
        diagnostics.push(error);
    }
}

fn compile_stage(
    units: Vec<Preprocessed>,
    tree: &mut Tree,
    shader: &mut Shader,
    settings: &Settings,
    names: &mut Names,
    report: &mut Report,
) -> Result<()> {
    let mut parsed = Vec::with_capacity(units.len());
    for unit in units {
        parsed.push(parse::unit(unit, tree, shader, settings, names, report));
    }
    stop_at_errors(report)?;

    merge::merge(&parsed, tree, shader, names, report);
    stop_at_errors(report)?;

    let main = tree.functions.iter().find(|(_, function)| function.name == Names::MAIN && function.body.is_some());
    let Some((main, _)) = main else {
        return Err(report.error(None, format!("the {} shader has no `main`", shader.stage.description())));
    };
    call_graph::check(tree, shader, names, report);
    stop_at_errors(report)?;

    shader.debug_info.level = settings.debug_level;
    emit::shader(tree, main, shader, names, report)
}

fn stop_at_errors(report: &Report) -> Result<()> {
    if report.errors > 0 { Err(Reported) } else { Ok(()) }
}

/// A value for a constant that no unit declares is a mistake, which would otherwise go unseen.
fn unknown_constant(settings: &Settings, mut declared: Vec<settings::SpecConstant>) -> Option<Diagnostic> {
    let is_declared = |key: &str| declared.iter().any(|constant| constant.goes_by(key));
    let (id, _) = settings.spec_constants.iter().find(|(key, _)| !is_declared(key))?;
    declared.sort();
    declared.dedup();
    let describe = |constant: &settings::SpecConstant| match &constant.name {
        Some(name) => format!("{} (`{name}`)", constant.id),
        None => constant.id.to_string(),
    };
    let ids: Vec<_> = declared.iter().map(describe).collect();
    let list = if ids.is_empty() { "none".into() } else { ids.join(", ") };
    let error = Diagnostic::error(None, format!("there is no specialisation constant {id}"));
    Some(error.with_note(None, format!("the source declares {list}")))
}
