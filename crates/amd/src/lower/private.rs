//! In a workgroup of one invocation, shared memory is private, and so can be kept in registers.

use ir::*;

/// A variable that is indexed by computed values takes a select for each scalar, so a large one stays in LDS.
const MAX_INDEXED_SCALARS: u32 = 8;

pub(super) fn shared_to_locals(shader: &mut Shader) -> bool {
    if shader.info.local_size() != [1; 3] || shader.variables.values().all(|variable| variable.mode != Mode::Shared) {
        return false;
    }
    let function = &shader.function;
    let mut stays = SideTable::<VarId, bool>::default();
    function.walk(function.body, &mut |value| {
        let op = function[value].op;
        let args = function.args(value);
        if let Some(id) = args.first().and_then(|&deref| shader.root_variable(deref)) {
            let is_indexed = op == Op::deref_array && function[args[1]].op != Op::load_const;
            stays[id] |= op == Op::deref_atomic
                || (is_indexed && shader.types.scalar_count(shader.variables[id].ty) > MAX_INDEXED_SCALARS);
        }
    });
    let moved: Vec<_> = shader
        .variables
        .iter()
        .filter(|&(id, variable)| variable.mode == Mode::Shared && !stays[id])
        .map(|(id, _)| id)
        .collect();
    moved.iter().for_each(|&id| shader.variables[id].mode = Mode::Temp);
    fixup_deref_modes(shader);
    !moved.is_empty()
}
