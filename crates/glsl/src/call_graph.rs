//! Checks that no function calls itself, which GLSL forbids and inlining relies on.

use ir::{Shader, SideTable};

use super::names::Names;
use super::report::{Report, Result};
use super::tree::Tree;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Unseen,
    Open,
    Done,
}

pub fn check(tree: &Tree, shader: &Shader, names: &Names, report: &mut Report) -> Result<()> {
    let mut states = SideTable::with_len(tree.functions.len());
    // A call to follow or, with no span, a function that is finished.
    let mut pending: Vec<_> = tree.functions.iter().rev().map(|(id, function)| (id, Some(function.span))).collect();
    while let Some((id, call)) = pending.pop() {
        let id = tree.functions[id].defined_by.unwrap_or(id);
        let function = &tree.functions[id];
        match (states[id], call) {
            (State::Open, Some(span)) => {
                let name = &names[function.name];
                return Err(report.error(span, format!("this makes `{name}` call itself, and GLSL has no recursion")));
            }
            (State::Unseen, Some(_)) => {
                states[id] = State::Open;
                pending.push((id, None));
                pending.extend(function.calls.iter().map(|&(callee, span)| (callee, Some(span))));
                if let Some(ty) = function.subroutine_type {
                    let candidates = tree.subroutines.iter().zip(&shader.subroutines);
                    pending.extend(
                        candidates.filter(|(_, own)| own.types.contains(&ty)).map(|(&callee, _)| (callee, call)),
                    );
                }
            }
            _ => states[id] = State::Done,
        }
    }
    Ok(())
}
