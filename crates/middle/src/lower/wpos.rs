//! Lets a driver turn the window upside down without compiling again: y becomes `y * scale + offset`, with both from
//! a hidden uniform. The uniform's state slot tells engines and back ends where to find it.

use ir::*;

/// Makes the uniform when it is first needed.
struct Transform(StateSlot, Option<VarId>);

impl Transform {
    fn scale_and_offset(&mut self, b: &mut Builder) -> [Value; 2] {
        let id = *self.1.get_or_insert_with(|| {
            let mut variable = Variable::new(self.0.variable_name(), TypeId::vector(Scalar::F32, 2), Mode::Uniform);
            variable.decorations.state_slot = Some(self.0);
            b.shader.variables.push(variable)
        });
        let deref = b.deref_var(id);
        let pair = b.load(deref);
        [0, 1].map(|component| b.channel(pair, component))
    }
}

fn is_applicable(shader: &Shader, slot: StateSlot) -> bool {
    shader.stage == Stage::Fragment
        && shader.variables.values().all(|variable| variable.decorations.state_slot != Some(slot))
}

fn loaded_builtin(shader: &Shader, value: Value) -> Option<Builtin> {
    let deref = *shader.function.args(value).first().filter(|_| shader.function[value].op == Op::load_deref)?;
    shader.variables[shader.root_variable(deref)?].decorations.builtin
}

pub fn change_y(b: &mut Builder, vector: Value, change: impl FnOnce(&mut Builder, Value) -> Value) -> Value {
    let mut channels = b.channels(vector);
    channels[1] = change(b, channels[1]);
    b.vec(&channels)
}

fn reload(b: &mut Builder, load: Value, change: impl FnOnce(&mut Builder, Value) -> Value) -> Value {
    super::io::load_whole_vector(b, b.function().args(load)[0], |b, deref| {
        let vector = b.load(deref);
        change_y(b, vector, change)
    })
}

/// Gives `change` each load of a built-in input, as a whole scalar or vector, and puts its result in the load's place.
pub fn replace_builtin(shader: &mut Shader, builtin: Builtin, mut change: impl FnMut(&mut Builder, Value) -> Value) {
    rewrite(shader, |b, value| {
        if loaded_builtin(b.shader, value) != Some(builtin) {
            return Action::Keep;
        }
        Action::Replace(super::io::load_whole_vector(b, b.function().args(value)[0], |b, deref| {
            let whole = b.load(deref);
            change(b, whole)
        }))
    });
}

pub fn wpos_ytransform(shader: &mut Shader) -> bool {
    let mut transform = Transform(StateSlot::WposYTransform, None);
    is_applicable(shader, transform.0)
        && rewrite(shader, |b, value| {
            let Inst { op, shape, .. } = b.function()[value];
            let builtin = loaded_builtin(b.shader, value);
            let is_affected = matches!(op, Op::ddy | Op::ddy_fine | Op::ddy_coarse | Op::interp_deref_at_offset);
            if !is_affected && !matches!(builtin, Some(Builtin::FragCoord | Builtin::SamplePosition)) {
                return Action::Keep;
            }
            let [scale, offset] = transform.scale_and_offset(b);
            let mut args = b.function().copy_args(value);
            Action::Replace(match builtin {
                Some(Builtin::FragCoord) => reload(b, value, |b, y| expr!(b, (fadd (fmul y scale) offset))),
                Some(_) => reload(b, value, |b, y| expr!(b, (fadd (fmul y scale) (fmax (fneg scale) 0.0)))),
                None => {
                    let last = args.last_mut().expect("an operand");
                    let scaled = |b: &mut Builder, y: Value| expr!(b, (fmul y (f2f scale {b.shape(y).bits})));
                    *last =
                        if op == Op::interp_deref_at_offset { change_y(b, *last, scaled) } else { scaled(b, *last) };
                    b.emit(op, shape, Imm::None, &args)
                }
            })
        })
}

pub fn wpos_pntc(shader: &mut Shader) -> bool {
    let mut transform = Transform(StateSlot::PointCoordYTransform, None);
    is_applicable(shader, transform.0)
        && rewrite(shader, |b, value| {
            let is_point_coord = loaded_builtin(b.shader, value) == Some(Builtin::PointCoord);
            let flip = |b: &mut Builder, y: Value| {
                let [scale, offset] = transform.scale_and_offset(b);
                expr!(b, (fadd (fmul y scale) offset))
            };
            is_point_coord.then(|| reload(b, value, flip)).into()
        })
}
