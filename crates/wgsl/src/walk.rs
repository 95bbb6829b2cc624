//! Walks over naga's statements.

use naga::{Block, Expression, Function, GlobalVariable, Handle, Module, Statement};
use rustc_hash::FxHashSet;

/// The blocks directly inside a statement.
fn blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

pub fn blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => Vec::new(),
    }
}

/// Visits each statement, and then those inside it.
pub fn for_each_statement(block: &Block, visit: &mut impl FnMut(&Statement, naga::Span)) {
    for (statement, &span) in block.span_iter() {
        visit(statement, span);
        for inner in blocks(statement) {
            for_each_statement(inner, visit);
        }
    }
}

pub fn for_each_statement_mut(block: &mut Block, visit: &impl Fn(&mut Statement)) {
    for statement in block.iter_mut() {
        visit(statement);
        for inner in blocks_mut(statement) {
            for_each_statement_mut(inner, visit);
        }
    }
}

/// The variables that an entry point mentions, itself or in the functions that it calls, in the module's order.
pub fn used_globals(module: &Module, entry_point: &Function) -> Vec<Handle<GlobalVariable>> {
    let mut used = FxHashSet::default();
    let mut called = FxHashSet::default();
    let mut pending = vec![entry_point];
    while let Some(function) = pending.pop() {
        for (_, expression) in function.expressions.iter() {
            if let Expression::GlobalVariable(global) = *expression {
                used.insert(global);
            }
        }
        for_each_statement(&function.body, &mut |statement, _| {
            if let Statement::Call { function: callee, .. } = *statement
                && called.insert(callee)
            {
                pending.push(&module.functions[callee]);
            }
        });
    }
    module.global_variables.iter().map(|(global, _)| global).filter(|global| used.contains(global)).collect()
}
