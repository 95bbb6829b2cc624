//! Checks that no function calls itself, which GLSL forbids and inlining relies on.
//!
//! The search is depth-first, with a stack of its own because a chain of calls can be long.

use ir::{Shader, SideTable};

use crate::names::Names;
use crate::report::Report;
use crate::tree::{Call, FunctionId, Tree};

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Unseen,
    /// On the path from the search's root.
    Open,
    Done,
}

enum Step {
    Enter(Call),
    Leave(FunctionId),
}

/// Reports the first call that closes a cycle.
pub fn check(tree: &Tree, shader: &Shader, names: &Names, report: &mut Report) {
    let mut states = SideTable::with_len(tree.functions.len());
    let roots = tree.functions.iter().rev().map(|(callee, function)| Call { callee, span: function.span });
    let mut pending: Vec<_> = roots.map(Step::Enter).collect();
    while let Some(step) = pending.pop() {
        let Call { callee, span } = match step {
            Step::Enter(call) => call,
            Step::Leave(id) => {
                states[id] = State::Done;
                continue;
            }
        };
        let id = tree.definition(callee);
        let function = &tree.functions[id];
        match states[id] {
            State::Done => continue,
            State::Open => {
                let name = &names[function.name];
                report.error(span, format!("this makes `{name}` call itself, and GLSL has no recursion"));
                return;
            }
            State::Unseen => states[id] = State::Open,
        }
        pending.push(Step::Leave(id));
        pending.extend(function.calls.iter().copied().map(Step::Enter));

        // A call through a subroutine uniform may reach any subroutine of its type.
        let Some(ty) = function.subroutine_type else { continue };
        for (&callee, subroutine) in tree.subroutines.iter().zip(&shader.subroutines) {
            if subroutine.types.contains(&ty) {
                pending.push(Step::Enter(Call { callee, span }));
            }
        }
    }
}
