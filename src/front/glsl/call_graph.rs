//! Checks what inlining relies on: no function calls itself, and each that `main` reaches has a body.

use super::names::Names;
use super::report::{Report, Result};
use super::tree::{FunctionId, Tree};
use crate::ir::{Shader, SideTable};
use crate::source::Span;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Unseen,
    Open,
    Done,
}

/// Without a `main`, the stage is not whole yet and only recursion counts.
pub fn check(tree: &Tree, shader: &Shader, main: Option<FunctionId>, names: &Names, report: &mut Report) -> Result<()> {
    let mut states = SideTable::with_len(tree.functions.len());
    let reached =
        main.into_iter().flat_map(|main| tree.prologue_calls.iter().copied().chain([(main, Span::default())]));
    let others = tree.functions.iter().map(|(id, function)| (id, function.span));
    for (root, needs_body) in reached.map(|root| (root, true)).chain(others.map(|root| (root, false))) {
        // A call to follow, or with no span, a function that is finished.
        let mut pending = vec![(root.0, Some(root.1))];
        while let Some((id, call)) = pending.pop() {
            let id = tree.functions[id].defined_by.unwrap_or(id);
            let (function, name) = (&tree.functions[id], &names[tree.functions[id].name]);
            match (states[id], call) {
                (State::Open, Some(span)) => {
                    return Err(
                        report.error(span, format!("this makes `{name}` call itself, and GLSL has no recursion"))
                    );
                }
                (State::Unseen, Some(span)) => {
                    if needs_body && function.body.is_none() && function.subroutine_type.is_none() {
                        return Err(report.conflict(
                            span,
                            format!("`{name}` is called but has no body"),
                            function.span,
                        ));
                    }
                    states[id] = State::Open;
                    pending.push((id, None));
                    pending.extend(function.calls.iter().map(|&(callee, span)| (callee, Some(span))));
                    let candidates = tree.subroutines.iter().zip(&shader.subroutines);
                    let fitting = candidates
                        .filter(|(_, own)| function.subroutine_type.is_some_and(|ty| own.types.contains(&ty)));
                    pending.extend(fitting.map(|(&callee, _)| (callee, call)));
                }
                _ => states[id] = State::Done,
            }
        }
    }
    Ok(())
}
