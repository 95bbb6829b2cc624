//! In SPIR-V a value can be used wherever its definition dominates: after the loop that makes it, for one. In the IR it
//! leaves its region only through a variable. This gives each value that needs one a local. A constant, and the deref
//! that stands for a cooperative matrix, are made again instead.

use ir::{Action, Inst, Op, RegionId, Shader, SideTable, Value, VarId, Variable, rewrite};

pub fn repair(shader: &mut Shader) {
    let mut strays = Strays::default();
    strays.region(shader, shader.function.body);
    if strays.values.is_empty() {
        return;
    }

    let mut locals = SideTable::<Value, Option<VarId>>::default();
    for value in strays.values {
        if locals[value].is_none() && !matches!(shader.function[value].op, Op::load_const | Op::deref_var) {
            let ty = shader.function.shape(value).unsigned_type();
            locals[value] = Some(shader.variables.push(Variable::new("", ty, ir::Mode::Temp)));
        }
    }
    rewrite(shader, |b, value| {
        for &position in &strays.operands[value] {
            let stray = b.function().args(value)[position];
            let copy = match locals[stray] {
                Some(local) => {
                    let deref = b.deref_var(local);
                    b.load(deref)
                }
                None => {
                    let Inst { op, shape, imm, .. } = b.function()[stray];
                    b.emit(op, shape, imm, &[])
                }
            };
            b.shader.function.args_mut(value)[position] = copy;
        }
        let Some(local) = locals[value] else { return Action::Keep };
        b.append(value);
        let deref = b.deref_var(local);
        b.store(deref, value);
        Action::Remove
    });
}

#[derive(Default)]
struct Strays {
    is_visible: SideTable<Value, bool>,
    /// The values that are used outside their regions.
    values: Vec<Value>,
    /// For each instruction, the positions of such operands.
    operands: SideTable<Value, Vec<usize>>,
}

impl Strays {
    fn region(&mut self, shader: &Shader, region: RegionId) {
        let function = &shader.function;
        for &value in &function.regions[region] {
            for (position, &arg) in function.args(value).iter().enumerate() {
                if !self.is_visible[arg] {
                    self.values.push(arg);
                    self.operands[value].push(position);
                }
            }
            for &inner in function.inner_regions(value) {
                self.region(shader, inner);
            }
            self.is_visible[value] = true;
        }
        for &value in &function.regions[region] {
            self.is_visible[value] = false;
        }
    }
}
