//! Lets a driver turn the window upside down without compiling again: y becomes `y * scale + offset`, with both from
//! a hidden uniform. The uniform's state slot tells engines and back ends where to find it.

use ir::*;

/// Makes the uniform when it is first needed.
struct Transform {
    slot: StateSlot,
    uniform: Option<VarId>,
}

impl Transform {
    fn scale_and_offset(&mut self, b: &mut Builder) -> [Value; 2] {
        let id = *self.uniform.get_or_insert_with(|| {
            let mut variable = Variable::new(self.slot.variable_name(), TypeId::vector(Scalar::F32, 2), Mode::Uniform);
            variable.decorations.state_slot = Some(self.slot);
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
    if shader.function[value].op != Op::load_deref {
        return None;
    }
    let deref = shader.function.args(value)[0];
    shader.variables[shader.root_variable(deref)?].decorations.builtin
}

pub fn change_y(b: &mut Builder, vector: Value, change: impl FnOnce(&mut Builder, Value) -> Value) -> Value {
    let mut channels = b.channels(vector);
    channels[1] = change(b, channels[1]);
    b.vec(&channels)
}

/// Loads again, and changes the y of what it gets.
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
    let mut transform = Transform { slot: StateSlot::WposYTransform, uniform: None };
    is_applicable(shader, transform.slot) && rewrite(shader, |b, value| flip_window(b, value, &mut transform).into())
}

fn flip_window(b: &mut Builder, value: Value, transform: &mut Transform) -> Option<Value> {
    let Inst { op, shape, .. } = b.function()[value];
    let builtin = loaded_builtin(b.shader, value);
    let has_direction = matches!(op, Op::ddy | Op::ddy_fine | Op::ddy_coarse | Op::interp_deref_at_offset);
    if !has_direction && !matches!(builtin, Some(Builtin::FragCoord | Builtin::SamplePosition)) {
        return None;
    }
    let [scale, offset] = transform.scale_and_offset(b);
    if builtin == Some(Builtin::FragCoord) {
        return Some(reload(b, value, |b, y| expr!(b, (fadd (fmul y scale) offset))));
    }
    if builtin == Some(Builtin::SamplePosition) {
        // The scale is 1 or -1, so this is y or 1 - y.
        return Some(reload(b, value, |b, y| expr!(b, (fadd (fmul y scale) (fmax (fneg scale) 0.0)))));
    }
    let scaled = |b: &mut Builder, y: Value| expr!(b, (fmul y (f2f scale {b.shape(y).bits})));
    let mut args = b.function().copy_args(value);
    if op == Op::interp_deref_at_offset {
        args[1] = change_y(b, args[1], scaled);
    } else {
        args[0] = scaled(b, args[0]);
    }
    Some(b.emit(op, shape, Imm::None, &args))
}

pub fn wpos_pntc(shader: &mut Shader) -> bool {
    let mut transform = Transform { slot: StateSlot::PointCoordYTransform, uniform: None };
    if !is_applicable(shader, transform.slot) {
        return false;
    }
    rewrite(shader, |b, value| {
        if loaded_builtin(b.shader, value) != Some(Builtin::PointCoord) {
            return Action::Keep;
        }
        Action::Replace(reload(b, value, |b, y| {
            let [scale, offset] = transform.scale_and_offset(b);
            expr!(b, (fadd (fmul y scale) offset))
        }))
    })
}
