//! Makes a stage draw, under another API, what it draws under its own. `link::conventions` says what that takes.
//!
//! It runs on the IR as the linker left it.

use ir::*;
use link::LinkedStage;
use link::bindings::Bindings;
use link::conventions::{Adjustment, Api, Supplied, Translation, Usage, is_along_y};
use middle::lower::{change_y, io_to_temporaries, replace_builtin};
use strum::VariantArray;

/// No API has more colour attachments.
const MOST_ATTACHMENTS: u32 = 8;

pub fn translate_conventions(
    shader: &mut Shader,
    linked: &LinkedStage,
    translation: Translation,
    bindings: &Bindings,
) -> bool {
    // Only Vulkan has mesh shaders, so the writer for any other API is about to refuse one.
    if translation.from == translation.to || shader.stage == Stage::Mesh {
        return false;
    }
    let usage = Usage::of(linked);
    let adjustments =
        if shader.options.translate_conventions { translation.adjustments(shader, &usage) } else { Vec::new() };
    let mut uniforms = Uniforms { api: translation.to, descriptor: bindings.conventions(), block: None };

    // Each step wraps the loads that the one before made, so the later a step, the sooner it acts.
    if std::mem::take(&mut shader.info.pixel_center_integer) {
        replace_builtin(shader, Builtin::FragCoord, |b, position| {
            let half = float_bits(0.5, 32);
            let to_corner = b.constant(32, &[half, half, 0, 0]);
            b.fsub(position, to_corner)
        });
    }
    for &adjustment in &adjustments {
        adjust(shader, adjustment, &mut uniforms);
    }
    shader.info.origin_upper_left = false;
    let position = Varying::Builtin(Builtin::Position, 0);
    let is_captured = linked.destination.capture.words.iter().any(|word| word.channel.0 == position);
    adjust_position(shader, &adjustments, is_captured && translation.to == Api::Vulkan);
    if usage.broadcasts_color {
        broadcast_color(shader);
    }
    true
}

fn adjust(shader: &mut Shader, adjustment: Adjustment, uniforms: &mut Uniforms) {
    use Adjustment::*;
    match adjustment {
        // These are made together, where the position is stored.
        NegateClipY | HalveClipDepth | DoubleClipDepth => {}
        FlipFragCoord => replace_builtin(shader, Builtin::FragCoord, |b, position| {
            let height = uniforms.load(b, Supplied::FramebufferHeight);
            change_y(b, position, |b, y| b.fsub(height, y))
        }),
        FlipWithinPixel => flip_within_pixel(shader),
        SwapWinding => {
            let swapped = if shader.info.winding == Some(Winding::Cw) { Winding::Ccw } else { Winding::Cw };
            shader.info.winding = Some(swapped);
        }
        AddFirstInstance => combine(shader, Builtin::InstanceIndex, Op::iadd, Supplied::FirstInstance, uniforms),
        SubtractFirstInstance => combine(shader, Builtin::InstanceId, Op::isub, Supplied::FirstInstance, uniforms),
        AddFirstVertex => combine(shader, Builtin::VertexId, Op::iadd, Supplied::FirstVertex, uniforms),
        ReplaceBaseVertex => {
            replace_builtin(shader, Builtin::BaseVertex, |b, _| uniforms.load(b, Supplied::BaseVertex))
        }
    }
}

/// Replaces a built-in by `op` of itself and a number that the application supplies.
fn combine(shader: &mut Shader, builtin: Builtin, op: Op, number: Supplied, uniforms: &mut Uniforms) {
    replace_builtin(shader, builtin, |b, own| {
        let supplied = uniforms.load(b, number);
        b.alu(op, &[own, supplied])
    });
}

fn flip_within_pixel(shader: &mut Shader) {
    replace_builtin(shader, Builtin::SamplePosition, |b, position| {
        change_y(b, position, |b, y| expr!(b, (fsub 1.0 y)))
    });
    rewrite(shader, |b, value| {
        let Inst { op, shape, .. } = b.function()[value];
        if !is_along_y(op) {
            return Action::Keep;
        }
        let mut args = b.function().copy_args(value);
        if op == Op::interp_deref_at_offset {
            args[1] = change_y(b, args[1], |b, y| b.fneg(y));
            return Action::Replace(b.emit(op, shape, Imm::None, &args));
        }
        let derivative = b.emit(op, shape, Imm::None, &args);
        Action::Replace(b.fneg(derivative))
    });
}

fn adjust_position(shader: &mut Shader, adjustments: &[Adjustment], is_captured: bool) {
    let has = |adjustment| adjustments.contains(&adjustment);
    if !(has(Adjustment::NegateClipY) || has(Adjustment::HalveClipDepth) || has(Adjustment::DoubleClipDepth)) {
        return;
    }
    let Some(position) = output(shader, Builtin::Position) else { return };
    let captured = if is_captured { Some(capture_apart(shader, position)) } else { None };
    replace_final_stores(shader, position, |b, written| {
        if let Some(captured) = captured {
            let deref = b.deref_var(captured);
            b.store(deref, written);
        }
        let [x, mut y, mut z, w] = [0, 1, 2, 3].map(|component| b.channel(written, component));
        if has(Adjustment::NegateClipY) {
            y = b.fneg(y);
        }
        if has(Adjustment::HalveClipDepth) {
            z = expr!(b, (fmul (fadd z w) 0.5));
        }
        if has(Adjustment::DoubleClipDepth) {
            z = expr!(b, (fsub (fmul z 2.0) w));
        }
        b.vec(&[x, y, z, w])
    });
}

/// Transform feedback must get the position that the source wrote. So an ordinary output takes over its name, by which
/// the layout knows it.
fn capture_apart(shader: &mut Shader, position: VarId) -> VarId {
    let outputs = shader.variables.values().filter(|variable| variable.mode == Mode::Out);
    let mut free_location = 0;
    for scalar in outputs.flat_map(|variable| shader.varying_scalars(variable)) {
        if let Channel(Varying::Location(location), _) = scalar.first {
            free_location = free_location.max(location + 1);
        }
    }
    let mut captured = shader.variables[position].clone();
    captured.decorations.builtin = None;
    captured.decorations.location = Some(free_location);
    shader.variables[position].name = "clip_position".into();
    shader.variables.push(captured)
}

fn broadcast_color(shader: &mut Shader) {
    let Some(color) = output(shader, Builtin::FragColor) else { return };
    let Variable { ty, span, .. } = shader.variables[color];
    let mut copies = Vec::new();
    for location in 1..shader.options.frag_color_attachments.min(MOST_ATTACHMENTS) {
        let mut copy = Variable { span, ..Variable::new(format!("FragColor{location}_copy"), ty, Mode::Out) };
        copy.decorations.location = Some(location);
        copy.decorations.explicit_location = true;
        copies.push(shader.variables.push(copy));
    }
    replace_final_stores(shader, color, |b, written| {
        for &copy in &copies {
            let deref = b.deref_var(copy);
            b.store(deref, written);
        }
        written
    });
}

fn output(shader: &Shader, builtin: Builtin) -> Option<VarId> {
    let is_it = |variable: &Variable| variable.mode == Mode::Out && variable.decorations.builtin == Some(builtin);
    shader.variables.iter().find(|(_, variable)| is_it(variable)).map(|(id, _)| id)
}

/// Gives `change` what a built-in vector holds when the vertex or fragment is sent on, and sends on its result.
fn replace_final_stores(shader: &mut Shader, output: VarId, mut change: impl FnMut(&mut Builder, Value) -> Value) {
    let builtin = shader.variables[output].decorations.builtin;
    io_to_temporaries(shader, |variable| variable.mode == Mode::Out && variable.decorations.builtin == builtin);
    rewrite(shader, |b, value| match (b.function()[value].op, b.function().args(value)) {
        (Op::store_deref, &[deref, written]) if b.shader.root_variable(deref) == Some(output) => {
            let changed = change(b, written);
            b.store(deref, changed);
            Action::Remove
        }
        _ => Action::Keep,
    });
}

/// Declares what the application supplies when it is first needed.
struct Uniforms {
    api: Api,
    descriptor: u32,
    block: Option<VarId>,
}

impl Uniforms {
    fn load(&mut self, b: &mut Builder, number: Supplied) -> Value {
        let deref = if self.api == Api::WebGl {
            let uniform = loose_uniform(b.shader, number);
            b.deref_var(uniform)
        } else {
            let block = *self.block.get_or_insert_with(|| declare_block(b.shader, self.descriptor));
            let block = b.deref_var(block);
            b.deref_struct(block, number as u32)
        };
        b.load(deref)
    }
}

fn loose_uniform(shader: &mut Shader, number: Supplied) -> VarId {
    let name = number.uniform_name();
    let known = shader.variables.iter().find(|(_, variable)| variable.mode == Mode::Uniform && variable.name == name);
    match known {
        Some((id, _)) => id,
        None => shader.variables.push(Variable::new(name, number.ty(), Mode::Uniform)),
    }
}

fn declare_block(shader: &mut Shader, descriptor: u32) -> VarId {
    let field = |&number: &Supplied| Field { name: <&str>::from(number).into(), ty: number.ty(), ..Field::default() };
    let ty = shader.types.add_struct(StructType {
        name: Supplied::BLOCK.into(),
        fields: Supplied::VARIANTS.iter().map(field).collect(),
        is_block: true,
        packing: Some(Packing::Std140),
    });
    let decorations = Decorations { set: Some(0), descriptor: Some(descriptor), ..Decorations::default() };
    shader.variables.push(Variable { decorations, ..Variable::new("conventions", ty, Mode::Ubo) })
}
