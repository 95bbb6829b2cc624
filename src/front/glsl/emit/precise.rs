//! Marks as exact every operation that feeds a `precise` variable: GLSL 4.60 section 4.9.
//!
//! It runs while locals are still variables, and takes every store to one as feeding every load of it.

use crate::ir::{Flags, Mode, Op, Shader, SideTable, Value, VarId};

pub(super) fn propagate(shader: &mut Shader) {
    let has_precise_member = shader.types.structs.values().flat_map(|s| &s.fields).any(|f| f.decorations.precise);
    if !has_precise_member && !shader.variables.values().any(|variable| variable.decorations.precise) {
        return;
    }
    let function = &shader.function;
    let mut stored = SideTable::<VarId, Vec<Value>>::default();
    let mut pending = Vec::new();
    function.walk(function.body, &mut |value| {
        if let (Op::store_deref, &[deref, source]) = (function[value].op, function.args(value)) {
            if is_precise(shader, deref) {
                pending.push(source);
            } else if let Some(variable) = shader.root_variable(deref) {
                stored[variable].push(source);
            }
        }
    });
    let mut seen = SideTable::<Value, bool>::with_len(function.insts.len());
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut seen[value], true) {
            continue;
        }
        let op = shader.function[value].op;
        if op == Op::deref_var && matches!(shader.pointee(value).mode, Mode::Temp | Mode::Out) {
            pending.append(&mut stored[shader.pointee(value).variable()]);
        } else if op.is_alu() || op == Op::fdot {
            shader.function[value].flags |= Flags::EXACT;
        }
        pending.extend_from_slice(shader.function.args(value));
    }
}

fn is_precise(shader: &Shader, deref: Value) -> bool {
    shader.deref_path(deref).into_iter().any(|link| match shader.function[link].op {
        Op::deref_var => shader.variables[shader.pointee(link).variable()].decorations.precise,
        Op::deref_struct => {
            let parent = shader.pointee(shader.function.args(link)[0]).ty;
            shader.types.fields(parent)[shader.pointee(link).index as usize].decorations.precise
        }
        _ => false,
    })
}
