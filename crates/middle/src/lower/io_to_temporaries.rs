//! Gives inputs and outputs local twins. Inputs are then read once at the start and outputs written once at the end,
//! or before each `emit_vertex`, always with constant indices.

use ir::*;

/// Takes the inputs and outputs that are `chosen` and used. An input that is interpolated by hand stays as it is.
pub fn io_to_temporaries(shader: &mut Shader, chosen: impl Fn(&Variable) -> bool) -> bool {
    let function = &shader.function;
    let mut is_taken = SideTable::<VarId, Option<bool>>::with_len(shader.variables.len());
    function.walk(function.body, &mut |value| match function[value].op {
        Op::deref_var => {
            let id = shader.pointee(value).variable();
            let variable = &shader.variables[id];
            is_taken[id].get_or_insert_with(|| matches!(variable.mode, Mode::In | Mode::Out) && chosen(variable));
        }
        Op::interp_deref_at_centroid | Op::interp_deref_at_sample | Op::interp_deref_at_offset => {
            is_taken[shader.root_variable(function.args(value)[0]).expect("an input")] = Some(false);
        }
        _ => {}
    });
    let mut twins = SideTable::<VarId, Option<VarId>>::default();
    let mut inputs = Vec::new();
    let mut outputs = Vec::new();
    for id in shader.variables.handles().filter(|&id| is_taken[id] == Some(true)) {
        let Variable { ref name, ty, mode, span, .. } = shader.variables[id];
        let twin = shader.variables.push(Variable { span, ..Variable::new(format!("{name}_temp"), ty, Mode::Temp) });
        twins[id] = Some(twin);
        if mode == Mode::Out {
            outputs.push([twin, id]);
        }
        if mode == Mode::In || shader.variables[id].decorations.framebuffer_fetch {
            inputs.push([id, twin]);
        }
    }
    if inputs.is_empty() && outputs.is_empty() {
        return false;
    }

    // The copies take the place in the source of the first access to their variable.
    let mut origins = SideTable::<VarId, OriginId>::default();
    rewrite_where(
        shader,
        |inst| !Op::COMPUTATIONS.contains(&inst.op),
        |b, value| {
            let Inst { op, imm, origin, .. } = b.function()[value];
            match (op, imm) {
                (Op::emit_vertex, _) => copy(b, &outputs, &origins),
                (Op::deref_var, Imm::Deref(root)) => {
                    if let Some(twin) = twins[root.variable()] {
                        origins[twin] = if origins[twin] == OriginId::default() { origin } else { origins[twin] };
                        return Action::Replace(b.deref_var(twin));
                    }
                }
                (Op::deref_array | Op::deref_struct, Imm::Deref(link)) => {
                    let mode = b.shader.pointee(b.function().args(value)[0]).mode;
                    b.shader.function[value].imm = Imm::Deref(Deref { mode, ..link });
                }
                _ => {}
            }
            Action::Keep
        },
    );
    let mut b = Builder::new(shader);
    b.prepend(|b| copy(b, &inputs, &origins));
    if b.shader.stage != Stage::Geometry {
        copy(&mut b, &outputs, &origins);
    }
    true
}

fn copy(b: &mut Builder, pairs: &[[VarId; 2]], origins: &SideTable<VarId, OriginId>) {
    for &[from, to] in pairs {
        // The twin is the later of the two.
        b.origin = origins[from.max(to)];
        b.copy_variable(from, to);
    }
}
