//! Turns ray queries and cooperative matrices into plain locals, in a back end's own ways.

use ir::Op;
use middle::pipeline::Passes;
use source::Diagnostic;

/// Each lowering runs only if the shader has its objects. The optimiser then gets to see the new locals.
pub fn lower_objects<Intrinsics>(
    passes: &mut Passes,
    intrinsics: &mut Intrinsics,
    lower_queries: impl FnOnce(&mut Passes, &mut Intrinsics),
    lower_matrices: impl FnOnce(&mut Passes, &mut Intrinsics) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let has_queries = passes.census().has_family(Op::RAY_QUERY_OPS);
    let has_matrices = passes.census().has_family(Op::MATRIX_OPS);
    if has_queries {
        lower_queries(passes, intrinsics);
    }
    if has_matrices {
        lower_matrices(passes, intrinsics)?;
    }
    if has_queries || has_matrices {
        passes.optimize();
    }
    Ok(())
}
