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

/// Resolves one computed index of an instruction. The next sweep takes the next.
fn choose(b: &mut Builder, value: Value) -> Option<Action> {
    let Inst { op, shape, imm, .. } = b.function()[value];
    let args = b.function().copy_args(value);
    if op.is_deref() {
        return None;
    }
    let derefs = args.iter().filter(|&&arg| b.function()[arg].op.is_deref());
    let links: Vec<_> = derefs.flat_map(|&deref| dynamic_links(b.shader, deref)).collect();
    let choices = links.iter().fold(1u32, |product, &(_, length)| product.saturating_mul(length));
    if !(1..=MOST_CHOICES).contains(&choices) {
        return None;
    }
    let &(link, length) = links.first()?;
    let index = b.function().args(link)[1];
    let result = (shape != Shape::NONE).then(|| b.local_like(shape));
    for position in 0..length {
        let position = b.word(position);
        let is_chosen = b.ieq(index, position);
        b.begin_if(is_chosen);
        let args: Vec<_> = args.iter().map(|&arg| with_index(b, arg, index, position)).collect();
        let chosen = b.emit(op, shape, imm, &args);
        if let Some(result) = result {
            b.store(result, chosen);
        }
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
    if op == Op::deref_array && args[1] == index {
        args[1] = known;
    }
    b.emit(op, shape, imm, &args)
}
