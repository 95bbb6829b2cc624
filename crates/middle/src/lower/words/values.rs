//! Replaces every value of some widths by words.
//!
//! It needs the arithmetic and the vector phis of those widths to have been lowered, so that such values are only
//! moved, packed and converted. A 64-bit scalar becomes a vector of two words. A vector of those would be too long, so
//! it is removed, and its users take its components one by one.

use ir::*;
use smallvec::{SmallVec, smallvec};
use source::Span;

use super::Widths;

/// An instruction that computes at a width that was to go.
#[derive(Debug)]
pub struct Unsupported {
    pub op: Op,
    pub bits: u8,
    pub span: Option<Span>,
}

/// Tells whether anything changed. After a failure the IR is valid, but no longer means what it did.
pub fn lower(shader: &mut Shader, widths: Widths) -> Result<bool, Unsupported> {
    if !shader.function.insts.values().any(|inst| widths.has(inst.shape.bits)) {
        return Ok(false);
    }
    let old = shader.function.clone();
    let mut lowering = Lowering { widths, old, wide_vectors: SideTable::default(), unsupported: None };
    for inst in shader.function.insts.values_mut() {
        if inst.op == Op::phi {
            inst.shape = lowering.new_shape(inst.shape);
        }
    }
    let progress = rewrite(shader, |b, value| lowering.instruction(b, value));
    lowering.unsupported.map_or(Ok(progress), Err)
}

/// The new value for each component of an old one.
type Components = SmallVec<[Value; 4]>;

struct Lowering {
    widths: Widths,
    /// The function as it was, for the shapes that values had.
    old: Function,
    wide_vectors: SideTable<Value, Components>,
    /// The first such instruction.
    unsupported: Option<Unsupported>,
}

impl Lowering {
    /// For any shape but that of a 64-bit vector.
    fn new_shape(&self, shape: Shape) -> Shape {
        match shape.bits {
            bits if !self.widths.has(bits) => shape,
            64 => Shape::new(32, 2),
            _ => Shape { bits: 32, ..shape },
        }
    }

    fn is_wide(&self, shape: Shape) -> bool {
        shape.bits == 64 && self.widths.has(64)
    }

    fn old_operand_shape(&self, user: Value, position: usize) -> Shape {
        self.old.shape(self.old.args(user)[position])
    }

    fn operand_components(&self, b: &mut Builder, user: Value, position: usize) -> Components {
        let old = self.old.args(user)[position];
        let new = b.function().args(user)[position];
        let shape = self.old.shape(old);
        if !self.is_wide(shape) {
            b.channels(new)
        } else if shape.components == 1 {
            smallvec![new]
        } else {
            self.wide_vectors[old].clone()
        }
    }

    fn instruction(&mut self, b: &mut Builder, value: Value) -> Action {
        let Inst { op, shape, imm, .. } = self.old[value];
        if op.is(Attributes::JUMP) || op == Op::r#loop {
            return Action::Keep;
        }
        let mut touched = self.old.args(value).iter().map(|&arg| self.old.shape(arg)).chain([shape]);
        let Some(Shape { bits, .. }) = touched.find(|shape| self.widths.has(shape.bits)) else { return Action::Keep };

        let args = b.function().copy_args(value);
        let is_wide_vector = shape.bits == 64 && shape.components > 1;
        let components = match (op, imm) {
            (Op::load_const, _) => self.constant(b, value),
            (Op::undef, _) => self.undefined(b, shape),
            (Op::vec, _) => args,
            (Op::mov, Imm::Swizzle(picks)) => {
                let source = self.operand_components(b, value, 0);
                picks[..shape.components.into()].iter().map(|&pick| source[usize::from(pick)]).collect()
            }
            (Op::load_deref, _) if is_wide_vector => load_components(b, args[0], shape.components),
            (Op::store_deref, Imm::Index(mask)) => {
                self.store(b, value, mask);
                return Action::Remove;
            }
            (Op::pack, _) => smallvec![self.pack(b, value)],
            (Op::unpack, _) => self.unpack(b, args[0], shape),
            _ if shape.components == 1
                && let Some(result) = self.scalar_conversion(b, value, &args) =>
            {
                smallvec![result]
            }
            _ if !is_wide_vector && (op == Op::load_deref || Op::EXCHANGES.contains(&op)) => {
                return Action::Replace(b.emit(op, self.new_shape(shape), imm, &args));
            }
            _ => {
                self.unsupported.get_or_insert(Unsupported { op, bits, span: b.function().span(b.origin) });
                if shape == Shape::NONE {
                    return Action::Remove;
                }
                self.undefined(b, shape)
            }
        };
        if self.is_wide(shape) && components.len() > 1 {
            self.wide_vectors[value] = components;
            return Action::Remove;
        }
        Action::Replace(b.vec(&components))
    }

    fn constant(&self, b: &mut Builder, value: Value) -> Components {
        let shape = self.old.shape(value);
        let words_each = if self.is_wide(shape) { 2 } else { 1 };
        let constant = self.old.constant(value).expect("a constant");
        constant[..shape.components.into()]
            .iter()
            .map(|&bits| b.constant(32, &[bits, bits >> 32][..words_each]))
            .collect()
    }

    fn undefined(&self, b: &mut Builder, shape: Shape) -> Components {
        let component = self.new_shape(Shape::scalar(shape.bits));
        (0..shape.components).map(|_| b.undef(component)).collect()
    }

    fn store(&self, b: &mut Builder, store: Value, mask: u32) {
        let deref = b.function().args(store)[0];
        let stored = b.function().args(store)[1];
        match self.old_operand_shape(store, 1) {
            Shape { bits: 64, components: 1 } => b.store(deref, stored),
            Shape { bits: 64, .. } => {
                for (index, component) in (0..).zip(self.operand_components(b, store, 1)) {
                    if mask & (1 << index) != 0 {
                        let element = b.deref_element(deref, index);
                        b.store(element, component);
                    }
                }
            }
            _ => b.store_masked(deref, stored, mask),
        }
    }

    fn pack(&self, b: &mut Builder, value: Value) -> Value {
        let part_bits = self.old_operand_shape(value, 0).bits;
        let parts = self.operand_components(b, value, 0);
        let mut words = Components::new();
        for parts in parts.chunks(usize::from(32 / part_bits)) {
            if parts.len() == 1 || self.widths.has(part_bits) {
                words.push(join_fields(b, parts, part_bits));
            } else {
                let vector = b.vec(parts);
                words.push(b.pack(vector));
            }
        }
        let whole = b.vec(&words);
        if words.len() == 2 && !self.widths.has(64) { b.pack(whole) } else { whole }
    }

    /// `shape` is that of the result.
    fn unpack(&self, b: &mut Builder, whole: Value, shape: Shape) -> Components {
        let words = if b.shape(whole).bits == 64 { b.unpack(whole, 32) } else { whole };
        let parts_per_word = 32 / shape.bits;
        let mut parts = Components::new();
        for index in 0..shape.components {
            let word = b.channel(words, index / parts_per_word);
            let within = index % parts_per_word;
            parts.push(if shape.bits == 32 {
                word
            } else if self.widths.has(shape.bits) {
                expr!(b, (iand (ushr word {within * shape.bits}) {low_bits(shape.bits)}))
            } else {
                let vector = b.unpack(word, shape.bits);
                b.channel(vector, within)
            });
        }
        parts
    }

    /// The ops that change a scalar's width, if that is all that they do.
    fn scalar_conversion(&self, b: &mut Builder, value: Value, args: &[Value]) -> Option<Value> {
        let Inst { op, shape, .. } = self.old[value];
        let &x = args.first()?;
        let from = self.old_operand_shape(value, 0);
        Some(match op {
            Op::i2i | Op::u2u | Op::f2f if !self.is_wide(from) && !self.is_wide(shape) => {
                convert(b, op, x, from.bits, shape.bits)
            }
            Op::pack_64_2x32_split => b.vec(args),
            Op::unpack_64_2x32_split_x => b.channel(x, 0),
            Op::unpack_64_2x32_split_y => b.channel(x, 1),
            Op::pack_32_2x16_split => join_fields(b, args, 16),
            Op::unpack_32_2x16_split_x => expr!(b, (iand x 0xffff)),
            Op::unpack_32_2x16_split_y => expr!(b, (ushr x 16)),
            _ => return None,
        })
    }
}

fn low_bits(count: u8) -> u32 {
    (1 << count) - 1
}

/// Joins words that each hold `bits` bits into one, the first lowest.
fn join_fields(b: &mut Builder, fields: &[Value], bits: u8) -> Value {
    let mut word = fields[0];
    for (index, &field) in (1..).zip(&fields[1..]) {
        word = expr!(b, (ior word (ishl field {index * bits})));
    }
    word
}

fn load_components(b: &mut Builder, deref: Value, count: u8) -> Components {
    let mut components = Components::new();
    for index in 0..count {
        let element = b.deref_element(deref, index.into());
        components.push(b.load(element));
    }
    components
}

/// `i2i`, `u2u` or `f2f`, where what has fewer than 32 bits is held in a word.
fn convert(b: &mut Builder, op: Op, x: Value, from: u8, to: u8) -> Value {
    let extended = match op {
        Op::f2f if from < 32 => b.unpack_half_2x16_split_x(x),
        Op::i2i if from < 32 => expr!(b, (ishr (ishl x {32 - from}) {32 - from})),
        _ => x,
    };
    let resized = b.convert(op, extended, to.max(32));
    if to >= 32 {
        resized
    } else if op == Op::f2f {
        expr!(b, (pack_half_2x16_split resized 0.0))
    } else {
        expr!(b, (iand resized {low_bits(to)}))
    }
}
