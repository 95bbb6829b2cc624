//! IR text in, IR text out.

use middle::pipeline::Passes;
use source::{Diagnostic, FileId, SourceMap};

use super::request::{resolve_options, resolve_passes};
use super::result::locate;
use super::{IrRequest, Rewritten};

/// Runs the lowerings that the options turn on, and nothing else.
pub fn lower(text: &str, request: &IrRequest) -> Rewritten {
    rewrite(text, request, |passes| passes.lower())
}

/// Runs the optimisations.
pub fn optimize(text: &str, request: &IrRequest) -> Rewritten {
    rewrite(text, request, |passes| passes.optimize())
}

fn rewrite(text: &str, request: &IrRequest, usual_passes: fn(&mut Passes)) -> Rewritten {
    let mut sources = SourceMap::new();
    let file = sources.add(request.name.as_str(), text);
    match try_rewrite(&sources, file, request, usual_passes) {
        Ok(text) => Rewritten { ok: true, diagnostics: Vec::new(), ir: Some(text) },
        Err(fault) => Rewritten { ok: false, diagnostics: locate(vec![fault], &sources), ir: None },
    }
}

fn try_rewrite(
    sources: &SourceMap,
    file: FileId,
    request: &IrRequest,
    usual_passes: fn(&mut Passes),
) -> Result<String, Diagnostic> {
    let options = resolve_options(request.preset, &request.options)?;
    let mut shader = ir::parse(sources, file)?;
    shader.options = options;
    if !options.native_integers {
        middle::lower::refuse_bit_operations(&shader)?;
    }
    let mut passes = Passes::new(&mut shader);
    match &request.passes {
        Some(names) => {
            for pass in resolve_passes(names)? {
                passes.run_table_pass(pass);
            }
        }
        None => usual_passes(&mut passes),
    }
    shader.function.check_size()?;
    Ok(ir::print(&shader).text)
}
