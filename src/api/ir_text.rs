//! IR text in, IR text out.

use super::request::{resolve_options, resolve_passes};
use super::result::report;
use super::{IrRequest, Rewritten};
use crate::ir;
use crate::pipeline::Passes;
use crate::source::SourceMap;

/// Runs the lowerings that the options turn on, and nothing else.
pub fn lower(text: &str, request: &IrRequest) -> Rewritten {
    rewrite(text, request, |passes| passes.lower())
}

/// Runs the optimisations.
pub fn optimize(text: &str, request: &IrRequest) -> Rewritten {
    rewrite(text, request, |passes| passes.optimize())
}

fn rewrite(text: &str, request: &IrRequest, run: fn(&mut Passes)) -> Rewritten {
    let mut sources = SourceMap::new();
    let file = sources.add(request.name.as_str(), text);
    let printed = resolve_options(request.preset, &request.options).and_then(|options| {
        let mut shader = ir::parse(&sources, file)?;
        shader.options = options;
        if !options.native_integers {
            crate::lower::refuse_bit_operations(&shader)?;
        }
        match request.passes.as_deref().map(resolve_passes).transpose()? {
            Some(listed) => listed.into_iter().for_each(|pass| _ = Passes::new(&mut shader, &mut |_| {}).force(pass)),
            None => run(&mut Passes::new(&mut shader, &mut |_| {})),
        }
        shader.function.check_size()?;
        Ok(ir::print(&shader).text)
    });
    let (ok, diagnostics) = report(printed.as_ref().err().into_iter().cloned().collect(), &sources);
    Rewritten { ok, diagnostics, ir: printed.ok() }
}
