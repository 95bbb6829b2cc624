//! In a workgroup of one invocation, shared memory is private, and so can be kept in registers. This turns such
//! variables into locals, for `vars_to_ssa` to finish.

use ir::*;

/// A variable that is indexed by computed values takes a select for each scalar, so a large one stays in memory.
const MAX_INDEXED_SCALARS: u32 = 8;

pub fn shared_to_locals(shader: &mut Shader) -> bool {
    if shader.info.local_size() != [1; 3] || shader.variables.values().all(|variable| variable.mode != Mode::Shared) {
        return false;
    }
    let needs_memory = needs_memory(shader);
    let mut has_changed = false;
    for id in shader.variables.handles() {
        let variable = &mut shader.variables[id];
        if variable.mode == Mode::Shared && !needs_memory[id] {
            variable.mode = Mode::Temp;
            has_changed = true;
        }
    }
    fixup_deref_modes(shader);
    has_changed
}

/// The variables that have atomics, or are large and indexed by computed values.
fn needs_memory(shader: &Shader) -> SideTable<VarId, bool> {
    let function = &shader.function;
    let mut needs_memory = SideTable::default();
    function.walk(function.body, &mut |value| {
        let op = function[value].op;
        let args = function.args(value);
        let Some(id) = args.first().and_then(|&deref| shader.root_variable(deref)) else { return };
        let is_indexed = op == Op::deref_array && function[args[1]].op != Op::load_const;
        let is_large = || shader.types.scalar_count(shader.variables[id].ty) > MAX_INDEXED_SCALARS;
        if op == Op::deref_atomic || (is_indexed && is_large()) {
            needs_memory[id] = true;
        }
    });
    needs_memory
}
