//! Gives inputs and outputs local copies. Inputs are then read once at the start and outputs written once at the end,
//! or before each `emit_vertex`, always with constant indices. The copies are left for `vars_to_ssa`.

use ir::*;

/// Takes the inputs and outputs that are `chosen` and used. An input that is interpolated by hand stays as it is.
pub fn io_to_temporaries(shader: &mut Shader, chosen: impl Fn(&Variable) -> bool) -> bool {
    let mut copies = Copies::default();
    for id in taken_variables(shader, chosen) {
        let Variable { ref name, ty, mode, span, .. } = shader.variables[id];
        let local = shader.variables.push(Variable { span, ..Variable::new(format!("{name}_temp"), ty, Mode::Temp) });
        copies.locals[id] = Some(local);
        if mode == Mode::Out && !only_reads_framebuffer(shader, id) {
            copies.outputs.push(id);
        }
        if mode == Mode::In || shader.variables[id].decorations.framebuffer_fetch {
            copies.inputs.push(id);
        }
    }
    if copies.inputs.is_empty() && copies.outputs.is_empty() {
        return false;
    }
    rewrite_where(shader, |inst| !Op::COMPUTATIONS.contains(&inst.op), |b, value| copies.redirect(b, value));
    let mut b = Builder::new(shader);
    b.prepend(|b| copies.read_inputs(b));
    if b.shader.stage != Stage::Geometry {
        copies.write_outputs(&mut b);
    }
    true
}

/// Writing such a variable back could overwrite another at its location, as `gl_LastFragData` would `gl_FragData`.
fn only_reads_framebuffer(shader: &Shader, id: VarId) -> bool {
    let function = &shader.function;
    let stores_to_it = |value: Value| {
        function[value].op == Op::store_deref && shader.root_variable(function.args(value)[0]) == Some(id)
    };
    shader.variables[id].decorations.framebuffer_fetch && !function.any(stores_to_it)
}

fn taken_variables(shader: &Shader, chosen: impl Fn(&Variable) -> bool) -> Vec<VarId> {
    let function = &shader.function;
    let mut is_used = Arena::<VarId, bool>::with_len(shader.variables.len());
    let mut is_interpolated = SideTable::<VarId, bool>::default();
    function.walk(function.body, &mut |value| {
        let op = function[value].op;
        if op == Op::deref_var {
            is_used[shader.pointee(value).variable()] = true;
        } else if Op::INTERPOLATIONS.contains(&op) {
            let input = shader.root_variable(function.args(value)[0]).expect("an input");
            is_interpolated[input] = true;
        }
    });
    let is_taken = |&id: &VarId| {
        let variable = &shader.variables[id];
        is_used[id] && !is_interpolated[id] && matches!(variable.mode, Mode::In | Mode::Out) && chosen(variable)
    };
    shader.variables.handles().filter(is_taken).collect()
}

/// The tables are indexed by the input or output.
#[derive(Default)]
struct Copies {
    inputs: Vec<VarId>,
    outputs: Vec<VarId>,
    locals: SideTable<VarId, Option<VarId>>,
    /// The place in the source of the first access, which the copying is attributed to.
    origins: SideTable<VarId, OriginId>,
}

impl Copies {
    fn redirect(&mut self, b: &mut Builder, value: Value) -> Action {
        let Inst { op, imm, origin, .. } = b.function()[value];
        match (op, imm) {
            (Op::emit_vertex, _) => self.write_outputs(b),
            (Op::deref_var, Imm::Deref(root)) => {
                let id = root.variable();
                if let Some(local) = self.locals[id] {
                    if self.origins[id] == OriginId::default() {
                        self.origins[id] = origin;
                    }
                    return Action::Replace(b.deref_var(local));
                }
            }
            (Op::deref_array | Op::deref_struct, Imm::Deref(link)) => {
                let mode = b.shader.pointee(b.function().args(value)[0]).mode;
                b.shader.function[value].imm = Imm::Deref(Deref { mode, ..link });
            }
            _ => {}
        }
        Action::Keep
    }

    fn read_inputs(&self, b: &mut Builder) {
        for &input in &self.inputs {
            b.origin = self.origins[input];
            b.copy_variable(input, self.locals[input].expect("a copy"));
        }
    }

    fn write_outputs(&self, b: &mut Builder) {
        for &output in &self.outputs {
            b.origin = self.origins[output];
            b.copy_variable(self.locals[output].expect("a copy"), output);
        }
    }
}
