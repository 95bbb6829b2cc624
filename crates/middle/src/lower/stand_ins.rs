//! Plain locals that take the place of cooperative matrices and ray queries, once a target has chosen what those hold.

use ir::*;
use rustc_hash::FxHashMap;

/// For each variable and each part of the objects in it, a local with that part of every object.
#[derive(Default)]
pub struct StandIns(FxHashMap<(VarId, u32), VarId>);

impl StandIns {
    /// Points at one part of the object at `deref`. Each `part` must always have the same type.
    pub fn part(&mut self, b: &mut Builder, deref: Value, part: u32, ty: TypeId) -> Value {
        let owner = b.shader.root_variable(deref).expect("an object is in a local");
        let count = b.shader.types.object_count(b.shader.variables[owner].ty);
        let local = *self.0.entry((owner, part)).or_insert_with(|| {
            let ty = b.shader.types.array(ty, count);
            let Variable { name, span, .. } = &b.shader.variables[owner];
            b.shader.variables.push(Variable { span: *span, ..Variable::new(name, ty, Mode::Temp) })
        });
        let place = b.shader.place(deref, Types::object_count);
        let mut index = b.word(place.offset);
        for step in place.steps {
            index = expr!(b, (iadd (imul {step.index} {step.stride}) index));
        }
        let all = b.deref_var(local);
        b.deref_array(all, index)
    }
}
