//! Makes every index into an array of textures, samplers or blocks constant, by trying each element in turn.

use ir::*;

/// The most elements that one instruction may choose among.
const MOST_CHOICES: u32 = 64;

pub fn make_constant(shader: &mut Shader) -> bool {
    let mut progress = false;
    while rewrite(shader, |b, value| choose(b, value).unwrap_or(Action::Keep)) {
        progress = true;
    }
    progress
}

/// The links of a chain that pick a descriptor at run time, with the lengths of their arrays.
fn dynamic_links(shader: &Shader, deref: Value) -> impl Iterator<Item = (Value, u32)> {
    let is_opaque = matches!(shader.types[shader.pointee(deref).ty], Type::Image(_) | Type::Sampler { .. });
    let is_bound = matches!(shader.pointee(deref).mode, Mode::Ubo | Mode::Ssbo);
    shader.deref_path(deref).into_iter().filter_map(move |link| {
        let &[parent, index] = shader.function.args(link) else { return None };
        let (element, length) = shader.types.elements(shader.pointee(parent).ty)?;
        let picks = is_opaque || (is_bound && shader.types.block(element).is_some());
        (picks && shader.function.constant(index).is_none()).then_some((link, length))
    })
}

fn choose(b: &mut Builder, value: Value) -> Option<Action> {
    let Inst { op, shape, imm, .. } = b.function()[value];
    let args = b.function().copy_args(value);
    let derefs = args.iter().filter(|&&arg| !op.is_deref() && b.function()[arg].op.is_deref());
    let links = Vec::from_iter(derefs.flat_map(|&deref| dynamic_links(b.shader, deref)));
    let choices = links.iter().fold(1u32, |product, &(_, length)| product.saturating_mul(length));
    let &(link, length) = links.first().filter(|_| (1..=MOST_CHOICES).contains(&choices))?;
    let index = b.function().args(link)[1];
    let result = (shape != Shape::NONE).then(|| b.local_like(shape));
    for position in 0..length {
        let position = b.word(position);
        let is_chosen = b.ieq(index, position);
        b.begin_if(is_chosen);
        let args = Vec::from_iter(args.iter().map(|&arg| with_index(b, arg, index, position)));
        let chosen = b.emit(op, shape, imm, &args);
        result.inspect(|&result| b.store(result, chosen));
        b.end_if();
    }
    Some(result.map_or(Action::Remove, |result| Action::Replace(b.load(result))))
}

/// A deref chain with `known` wherever it had `index`. Any other value stays as it is.
fn with_index(b: &mut Builder, value: Value, index: Value, known: Value) -> Value {
    let Inst { op, shape, imm, .. } = b.function()[value];
    let mut args = b.function().copy_args(value);
    if !matches!(op, Op::deref_array | Op::deref_struct) {
        return value;
    }
    args[0] = with_index(b, args[0], index, known);
    args[1..].iter_mut().filter(|arg| **arg == index).for_each(|arg| *arg = known);
    b.emit(op, shape, imm, &args)
}
