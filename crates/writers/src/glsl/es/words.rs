//! Holds every value in 32-bit words: a 64-bit one in two, and a narrow one in the low bits of one, with zeros above.
//!
//! It needs all arithmetic to be 32-bit already, so that other widths are only joined, split, converted and passed on.

use ir::*;
use source::Diagnostic;

use super::lacks;

fn is_word(shape: Shape) -> bool {
    matches!(shape.bits, 0 | 1 | 32)
}

fn in_words(shape: Shape) -> Shape {
    if is_word(shape) { shape } else { Shape::new(32, shape.bits.div_ceil(32)) }
}

pub fn refuse_leftovers(shader: &Shader) -> Result<(), Diagnostic> {
    use Op::*;
    let function = &shader.function;
    let mut refusal = Ok(());
    function.any(|value| {
        let Inst { op, origin, .. } = function[value];
        let is_carrier = op.is(Attributes::JUMP)
            || matches!(op, r#loop | load_const | undef | f2f | i2i | u2u)
            || Op::SPLIT_PACKING.contains(&op);
        let shapes = function.args(value).iter().chain([&value]).map(|&each| function.shape(each));
        if let Some(shape) = shapes.filter(|&shape| !is_word(shape)).find(|shape| !is_carrier || shape.components > 1) {
            refusal = Err(lacks(function.span(origin), format_args!("{}-bit `{}`", shape.bits, op.name())));
        }
        refusal.is_err()
    });
    refusal
}

pub fn lower(shader: &mut Shader) -> bool {
    let function = &mut shader.function;
    let mut source_bits = SideTable::<Value, u8>::with_len(function.insts.len());
    for value in function.insts.handles() {
        source_bits[value] = function.args(value).first().map_or(0, |&source| function.shape(source).bits);
    }
    for value in function.insts.handles() {
        if matches!(function[value].op, Op::phi | Op::undef) {
            function[value].shape = in_words(function[value].shape);
        }
    }
    rewrite(shader, |b, value| instruction(b, value, source_bits[value]).into())
}

fn instruction(b: &mut Builder, value: Value, from: u8) -> Option<Value> {
    let Inst { op, shape, .. } = b.function()[value];
    let args = b.function().copy_args(value);
    if let Some(bits) = b.function().scalar_constant(value).filter(|_| !is_word(shape)) {
        return Some(b.constant(32, &[bits, bits >> 32][..in_words(shape).components.into()]));
    }
    let &x = args.first()?;
    let &y = args.last()?;
    Some(match op {
        Op::pack_64_2x32_split => b.vec(&[x, y]),
        Op::unpack_64_2x32_split_x => b.channel(x, 0),
        Op::unpack_64_2x32_split_y => b.channel(x, 1),
        Op::pack_32_2x16_split => expr!(b, (ior x (ishl y 16))),
        Op::unpack_32_2x16_split_x => expr!(b, (iand x 0xffff)),
        Op::unpack_32_2x16_split_y => expr!(b, (ushr x 16)),
        Op::f2f if from == shape.bits => x,
        Op::f2f if from == 16 => b.unpack_half_2x16_split_x(x),
        Op::f2f => expr!(b, (pack_half_2x16_split x 0.0)),
        Op::i2i | Op::u2u => {
            let extended = if op == Op::i2i { expr!(b, (ishr (ishl x {32 - from}) {32 - from})) } else { x };
            expr!(b, (iand extended {u32::MAX >> (32 - shape.bits)}))
        }
        _ => return None,
    })
}
