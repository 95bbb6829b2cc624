//! Drops the locals and constant tables that no instruction names. Interface variables stay, used or not.

use ir::*;

pub fn dead_variables(shader: &mut Shader) -> bool {
    let function = &mut shader.function;
    let mut users = Vec::new();
    let mut is_used = SideTable::<VarId, bool>::with_len(shader.variables.len());
    function.walk(function.body, &mut |value| {
        if let Some(variable) = function[value].variable() {
            users.push(value);
            is_used[variable] = true;
        }
    });
    let is_kept = |id: VarId, variable: &Variable| is_used[id] || !matches!(variable.mode, Mode::Temp | Mode::Constant);
    if shader.variables.iter().all(|(id, variable)| is_kept(id, variable)) {
        return false;
    }
    let mut old = std::mem::take(&mut shader.variables);
    shader.variables.reserve(old.len());
    let mut renamed = SideTable::<VarId, VarId>::with_len(old.len());
    for id in old.handles() {
        if is_kept(id, &old[id]) {
            renamed[id] = shader.variables.push(std::mem::take(&mut old[id]));
        }
    }
    for value in users {
        match &mut function[value].imm {
            Imm::Deref(deref) => deref.index = renamed[deref.variable()].index() as u32,
            Imm::Io(Io { var, .. }) => *var = renamed[*var],
            _ => {}
        }
    }
    true
}
