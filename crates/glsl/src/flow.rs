//! Reshapes statements so that most `return`s and `continue`s need neither a jump nor a flag.
//!
//! In `if (c) return a; rest`, moving `rest` into the `else` leaves nothing after the `return`. The IR has no
//! `return`, and a loop with a single `continue` is easier to unroll and to run in lockstep.

use source::Span;

use super::tree::{Body, Case, Exits, Returns, Stmt, StmtKind};

/// How many early exits may each add a level of nesting.
const MAX_NESTED_EXITS: usize = 24;

impl Stmt {
    pub fn new(kind: StmtKind, span: Span) -> Self {
        let exits = match &kind {
            StmtKind::Break => Exits::BREAK,
            StmtKind::Continue => Exits::CONTINUE,
            StmtKind::Return(_) => Exits::RETURN,
            StmtKind::If { branches: [then, otherwise], .. } => exits(then) | exits(otherwise),
            StmtKind::Loop(repeated) => Exits::NEXT | exits(&repeated.body) & Exits::RETURN,
            StmtKind::Switch(_, cases) => {
                cases.iter().fold(Exits::NEXT, |all, case| all | exits(&case.body)) - Exits::BREAK
            }
            StmtKind::Expr(_) | StmtKind::Declare(..) | StmtKind::Discard | StmtKind::Demote => Exits::NEXT,
        };
        Self { kind, span, exits }
    }
}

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
    cases.iter().all(|case| !exits(&case.body).contains(Exits::BREAK))
        && cases.iter().rev().skip(1).all(|case| !case.falls_through)
}

pub fn loop_body(mut statements: Vec<Stmt>) -> Vec<Stmt> {
    if count(&statements, Exits::CONTINUE) <= MAX_NESTED_EXITS {
        move_into_branches(&mut statements, Exits::CONTINUE);
    }
    statements
}

pub fn function_body(mut statements: Vec<Stmt>) -> Body {
    let ends_in_return = matches!(statements.last(), Some(Stmt { kind: StmtKind::Return(_), .. }));
    let returns = match count(&statements, Exits::RETURN) {
        count if count == usize::from(ends_in_return) => Returns::AtEnd,
        count if count > MAX_NESTED_EXITS => Returns::FromLoop,
        _ => {
            move_into_branches(&mut statements, Exits::RETURN);
            if returns_only_in_tails(&statements) { Returns::InTails } else { Returns::Flagged }
        }
    };
    Body { statements, returns }
}

/// How many jumps leave these statements by `exit`.
fn count(statements: &[Stmt], exit: Exits) -> usize {
    let within = |statement: &Stmt| match &statement.kind {
        StmtKind::If { branches, .. } => branches.iter().map(|branch| count(branch, exit)).sum(),
        StmtKind::Loop(repeated) => count(&repeated.body, exit),
        StmtKind::Switch(_, cases) => cases.iter().map(|case| count(&case.body, exit)).sum(),
        _ => 1,
    };
    statements.iter().filter(|statement| statement.exits.contains(exit)).map(within).sum()
}

/// Where one branch of an `if` always leaves and may do so by `exit`, moves what follows into the other.
fn move_into_branches(statements: &mut Vec<Stmt>, exit: Exits) {
    let mut position = 0;
    while position < statements.len() {
        if statements[position].exits.contains(exit)
            && let StmtKind::If { branches, .. } = &statements[position].kind
        {
            let leaves = |branch: &Vec<Stmt>| exits(branch) & (exit | Exits::NEXT) == exit;
            let leaving = branches.iter().position(leaves);
            let rest = leaving.map_or(Vec::new(), |_| statements.split_off(position + 1));
            let statement = &mut statements[position];
            let StmtKind::If { branches, .. } = &mut statement.kind else { unreachable!("matched above") };
            rest.into_iter().for_each(|moved| append(&mut branches[usize::from(leaving == Some(0))], moved));
            branches.iter_mut().for_each(|branch| move_into_branches(branch, exit));
            statement.exits = exits(&branches[0]) | exits(&branches[1]);
        }
        position += 1;
    }
}

fn returns_only_in_tails(statements: &[Stmt]) -> bool {
    let Some((last, before)) = statements.split_last() else { return true };
    !exits(before).contains(Exits::RETURN)
        && match &last.kind {
            _ if !last.exits.contains(Exits::RETURN) => true,
            StmtKind::If { branches, .. } => branches.iter().all(|branch| returns_only_in_tails(branch)),
            StmtKind::Switch(_, cases) => {
                cases_are_exclusive(cases) && cases.iter().all(|case| returns_only_in_tails(&case.body))
            }
            kind => matches!(kind, StmtKind::Return(_)),
        }
}
