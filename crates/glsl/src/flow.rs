//! Reshapes statements so that most `return`s and `continue`s need neither a jump nor a flag.
//!
//! In `if (c) return a; rest`, moving `rest` into the `else` leaves nothing after the `return`. The IR has no
//! `return`, and a loop with a single `continue` is easier to unroll and to run in lockstep.

use front::inline::{Exits, Returns};
use source::Span;

use crate::tree::{Body, Case, Stmt, StmtKind};

/// How many early exits may each add a level of nesting.
const MAX_NESTED_EXITS: usize = 24;

impl Stmt {
    pub fn new(kind: StmtKind, span: Span) -> Self {
        let exits = match &kind {
            StmtKind::Break => Exits::BREAK,
            StmtKind::Continue => Exits::CONTINUE,
            StmtKind::Return(_) => Exits::RETURN,
            StmtKind::If { then, otherwise, .. } => exits(then) | exits(otherwise),
            StmtKind::Loop(repeated) => Exits::NEXT | (exits(&repeated.body) & Exits::RETURN),
            StmtKind::Switch(_, cases) => {
                cases.iter().fold(Exits::NEXT, |all, case| all | exits(&case.body)) - Exits::BREAK
            }
            StmtKind::Expr(_) | StmtKind::Declare(..) | StmtKind::Discard | StmtKind::Demote | StmtKind::EndHit(_) => {
                Exits::NEXT
            }
        };
        Self { kind, span, exits }
    }
}

/// The ways in which control can leave a list of statements.
pub fn exits(statements: &[Stmt]) -> Exits {
    statements.iter().fold(Exits::NEXT, |before, statement| (before - Exits::NEXT) | statement.exits)
}

/// Appends a statement, unless control cannot reach it.
pub fn append(statements: &mut Vec<Stmt>, statement: Stmt) {
    if statements.last().is_none_or(|last| last.exits.contains(Exits::NEXT)) {
        statements.push(statement);
    }
}

/// Takes the closing `break` off a case.
pub fn close_case(case: &mut Case) {
    let broke = case.body.pop_if(|last| matches!(last.kind, StmtKind::Break)).is_some();
    case.falls_through = !broke && exits(&case.body).contains(Exits::NEXT);
}

/// Whether a `switch` can be a chain of `if`s, with no loop around it to break from.
pub fn cases_are_exclusive(cases: &[Case]) -> bool {
    let breaks = cases.iter().any(|case| exits(&case.body).contains(Exits::BREAK));
    // The last case has nothing to fall into.
    let falls_through = cases.iter().rev().skip(1).any(|case| case.falls_through);
    !breaks && !falls_through
}

/// Moves the `continue`s of a loop's body into tails, as far as possible.
pub fn reshape_loop_body(statements: &mut Vec<Stmt>) {
    if count(statements, Exits::CONTINUE) <= MAX_NESTED_EXITS {
        move_into_branches(statements, Exits::CONTINUE);
    }
}

/// Moves the `return`s of a function into tails, as far as possible, and chooses how the rest will be emitted.
pub fn function_body(mut statements: Vec<Stmt>) -> Body {
    // Guards for so many would nest too deep.
    if count(&statements, Exits::RETURN) > MAX_NESTED_EXITS {
        return Body { statements, returns: Returns::FromLoop };
    }
    move_into_branches(&mut statements, Exits::RETURN);
    let returns = if returns_only_in_tails(&statements) { Returns::InTails } else { Returns::Guarded };
    Body { statements, returns }
}

/// How many jumps leave these statements by `exit`.
fn count(statements: &[Stmt], exit: Exits) -> usize {
    let within = |statement: &Stmt| match &statement.kind {
        StmtKind::If { then, otherwise, .. } => count(then, exit) + count(otherwise, exit),
        StmtKind::Loop(repeated) => count(&repeated.body, exit),
        StmtKind::Switch(_, cases) => cases.iter().map(|case| count(&case.body, exit)).sum(),
        _ => 1,
    };
    statements.iter().filter(|statement| statement.exits.contains(exit)).map(within).sum()
}

/// Where one branch of an `if` always leaves and may do so by `exit`, moves what follows into the other.
fn move_into_branches(statements: &mut Vec<Stmt>, exit: Exits) {
    let always_leaves = |branch: &[Stmt]| exits(branch) & (exit | Exits::NEXT) == exit;
    let mut position = 0;
    while position < statements.len() {
        let statement = &statements[position];
        if statement.exits.contains(exit)
            && let StmtKind::If { then, otherwise, .. } = &statement.kind
        {
            let then_leaves = always_leaves(then);
            let either_leaves = then_leaves || always_leaves(otherwise);
            let rest = if either_leaves { statements.split_off(position + 1) } else { Vec::new() };

            let statement = &mut statements[position];
            let StmtKind::If { then, otherwise, .. } = &mut statement.kind else { unreachable!("matched above") };
            let staying = if then_leaves { &mut *otherwise } else { &mut *then };
            for moved in rest {
                append(staying, moved);
            }
            move_into_branches(then, exit);
            move_into_branches(otherwise, exit);
            statement.exits = exits(then) | exits(otherwise);
        }
        position += 1;
    }
}

/// Whether nothing follows any `return`, and none is in what will be a loop.
fn returns_only_in_tails(statements: &[Stmt]) -> bool {
    let Some((last, before)) = statements.split_last() else { return true };
    if exits(before).contains(Exits::RETURN) {
        return false;
    }
    if !last.exits.contains(Exits::RETURN) {
        return true;
    }
    match &last.kind {
        StmtKind::Return(_) => true,
        StmtKind::If { then, otherwise, .. } => returns_only_in_tails(then) && returns_only_in_tails(otherwise),
        StmtKind::Switch(_, cases) => {
            cases_are_exclusive(cases) && cases.iter().all(|case| returns_only_in_tails(&case.body))
        }
        _ => false,
    }
}
