//! Keeps values of the widths that a language lacks in 32-bit words: a narrow one with zeros above it, and a 64-bit
//! one as a pair. Their arithmetic has been lowered, so they are only moved, packed and converted.

use ir::*;
use smallvec::SmallVec;
use writers::typed::Typing;

use crate::{Language, Refusal, Result};

/// A set of widths.
#[derive(Clone, Copy)]
pub struct Lacking(u8);

impl Lacking {
    /// A value's bits have no type, so where a language lacks one type of a width and the shader uses it, all of that
    /// width go.
    pub fn of(shader: &Shader, language: Language) -> Self {
        let function = &shader.function;
        let typing = Typing::of(shader);
        let mut widths = if language == Language::Wgsl { 8 | 64 } else { 8 };
        let mut note = |scalar: Scalar| match scalar {
            Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16 => widths |= 16,
            Scalar::F64 => widths |= 64,
            _ => {}
        };
        function.walk(function.body, &mut |value| {
            let Inst { op, shape, .. } = function[value];
            if let Some(id) = function[value].variable() {
                for &scalar in &[Scalar::I8, Scalar::U8, Scalar::I16, Scalar::U16, Scalar::F64] {
                    let is_held = shader.types.contains(shader.variables[id].ty, |ty| ty.scalar() == Some(scalar));
                    is_held.then(|| note(scalar));
                }
            } else if shape != Shape::NONE && !matches!(op, Op::load_const | Op::undef) {
                note(typing.scalar(value));
            }
            // naga cannot join or split a 64-bit integer in HLSL.
            let is_join = matches!(op, Op::pack | Op::unpack) || Op::SPLIT_PACKING.contains(&op);
            if language == Language::Hlsl && (is_join || matches!(op, Op::imul_2x32_64 | Op::umul_2x32_64)) {
                let is_wide = shape.bits == 64 || function.shape(function.args(value)[0]).bits == 64;
                is_wide.then(|| note(Scalar::F64));
            }
            if op.is_alu() {
                (0..function.args(value).len()).for_each(|position| note(typing.operand(value, position)));
            }
        });
        Self(widths)
    }

    pub fn has(self, bits: u8) -> bool {
        self.0 & bits != 0
    }

    /// The shape of a value other than a 64-bit vector.
    fn shape(self, shape: Shape) -> Shape {
        match shape.bits {
            bits if !self.has(bits) => shape,
            64 => Shape::new(32, 2),
            _ => Shape { bits: 32, ..shape },
        }
    }

    fn ty(self, types: &mut Types, ty: TypeId) -> TypeId {
        if !types.contains(ty, |ty| ty.scalar().is_some_and(|scalar| self.has(scalar.bits()))) {
            return ty;
        }
        match (types[ty], types.elements(ty)) {
            (Type::Vector(scalar, components), _) if scalar.bits() < 32 => TypeId::vector(Scalar::U32, components),
            (Type::Vector(..), None) => TypeId::vector(Scalar::U32, 2),
            (Type::Struct(id), _) => {
                let mut definition = types[id].clone();
                definition.fields.iter_mut().for_each(|field| field.ty = self.ty(types, field.ty));
                types.add_struct(definition)
            }
            (_, elements) => {
                let (element, length) = elements.expect("whatever else holds numbers can be indexed");
                let element = self.ty(types, element);
                types.array(element, length)
            }
        }
    }

    fn initializer(self, types: &Types, ty: TypeId, bits: &mut dyn Iterator<Item = u64>, words: &mut Vec<u64>) {
        if let Type::Vector(scalar, 1) = types[ty] {
            let bits = bits.next().unwrap_or(0);
            let is_pair = scalar.bits() == 64 && self.has(64);
            return words.extend_from_slice(&if is_pair { vec![truncate(bits, 32), bits >> 32] } else { vec![bits] });
        }
        let elements = types.elements(ty).into_iter().flat_map(|(element, length)| (0..length).map(move |_| element));
        for part in elements.chain(types.fields(ty).iter().map(|field| field.ty)) {
            self.initializer(types, part, bits, words);
        }
    }
}

type Parts = SmallVec<[Value; 4]>;

struct Lowering {
    lacking: Lacking,
    /// For the shapes that values had.
    old: Function,
    /// The components of each 64-bit vector, which is itself removed.
    vectors: SideTable<Value, Parts>,
    refusal: Option<Refusal>,
}

pub fn lower(shader: &mut Shader, lacking: Lacking) -> Result<()> {
    let is_own = |mode| matches!(mode, Mode::Temp | Mode::Constant | Mode::Shared);
    for id in shader.variables.handles() {
        let variable = &mut shader.variables[id];
        let mut words = Vec::new();
        if is_own(variable.mode) {
            if !variable.initializer.is_empty() {
                lacking.initializer(&shader.types, variable.ty, &mut variable.initializer.iter().copied(), &mut words);
            }
            variable.ty = lacking.ty(&mut shader.types, variable.ty);
            variable.initializer = words;
        }
    }
    let mut lowering = Lowering { lacking, old: shader.function.clone(), vectors: SideTable::default(), refusal: None };
    for value in shader.function.insts.handles().filter(|&value| lowering.old[value].op == Op::phi) {
        shader.function[value].shape = lacking.shape(lowering.old.shape(value));
    }
    rewrite(shader, |b, value| match (b.function()[value], &b.function().copy_args(value)[..]) {
        (Inst { imm: Imm::Deref(link), .. }, args) if is_own(link.mode) => Action::Replace(match *args {
            [] => b.deref_var(link.variable()),
            [parent] => b.deref_struct(parent, link.index),
            [parent, index, ..] => b.deref_array(parent, index),
        }),
        (_, args) => lowering.instruction(b, value, args),
    });
    lowering.refusal.map_or(Ok(()), Err)
}

impl Lowering {
    fn parts(&self, b: &mut Builder, user: Value, position: usize) -> Parts {
        let old = self.old.args(user)[position];
        let new = b.function().args(user)[position];
        match self.old.shape(old) {
            Shape { bits: 64, components: 1 } if self.lacking.has(64) => Parts::from_slice(&[new]),
            Shape { bits: 64, .. } if self.lacking.has(64) => self.vectors[old].clone(),
            _ => b.channels(new),
        }
    }

    fn gather(&mut self, b: &mut Builder, value: Value, parts: Parts) -> Action {
        if parts.len() > 1 && self.old.shape(value).bits == 64 && self.lacking.has(64) {
            self.vectors[value] = parts;
            return Action::Remove;
        }
        Action::Replace(b.vec(&parts))
    }

    fn instruction(&mut self, b: &mut Builder, value: Value, args: &[Value]) -> Action {
        use Op::*;
        let Inst { op, shape, imm, .. } = self.old[value];
        let lacking = self.lacking;
        let operand = self.old.args(value).iter().map(|&arg| self.old.shape(arg)).find(|shape| lacking.has(shape.bits));
        if op.is(Attributes::JUMP) || op == r#loop || (operand.is_none() && !lacking.has(shape.bits)) {
            return Action::Keep;
        }
        let is_spread = |shape: Shape| shape.bits == 64 && shape.components > 1;
        let part = lacking.shape(Shape::scalar(shape.bits));
        let parts = match (op, imm) {
            (load_const, _) => {
                let components = self.old.constant(value).unwrap_or_default().into_iter().take(shape.components.into());
                components.map(|bits| b.constant(32, &[bits, bits >> 32][..part.components.into()])).collect()
            }
            (vec, _) => args.into(),
            (_, Imm::Swizzle(picks)) => {
                let parts = self.parts(b, value, 0);
                picks[..shape.components.into()].iter().map(|&pick| parts[usize::from(pick)]).collect()
            }
            (load_deref, _) if is_spread(shape) => (0..shape.components.into())
                .map(|index| {
                    let element = b.deref_element(args[0], index);
                    b.load(element)
                })
                .collect(),
            (store_deref, Imm::Index(mask)) => {
                self.store(b, value, args, mask);
                return Action::Remove;
            }
            (pack, _) => Parts::from_slice(&[self.pack(b, value)]),
            (unpack, _) => self.unpack(b, value, args[0]),
            (i2i | u2u | f2f, _)
                if shape.components == 1
                    && !(lacking.has(64) && operand.unwrap_or(shape).bits.max(shape.bits) == 64) =>
            {
                Parts::from_slice(&[convert(b, op, args[0], self.old.shape(self.old.args(value)[0]).bits, shape.bits)])
            }
            _ if !is_spread(shape) && (op == load_deref || Op::EXCHANGES.contains(&op)) => {
                return Action::Replace(b.emit(op, lacking.shape(shape), imm, args));
            }
            _ => {
                let what = format!("`{}` on {}-bit values", op.name(), operand.unwrap_or(shape).bits);
                self.refusal =
                    self.refusal.take().or((op != undef).then(|| Refusal { span: b.function().span(b.origin), what }));
                if shape == Shape::NONE {
                    return Action::Remove;
                }
                (0..shape.components).map(|_| b.undef(part)).collect()
            }
        };
        self.gather(b, value, parts)
    }

    fn store(&self, b: &mut Builder, store: Value, args: &[Value], mask: u32) {
        match self.old.shape(self.old.args(store)[1]) {
            Shape { bits: 64, components: 1 } => b.store(args[0], args[1]),
            Shape { bits: 64, .. } => {
                for (index, part) in (0..).zip(self.parts(b, store, 1)).filter(|(index, _)| mask >> index & 1 != 0) {
                    let element = b.deref_element(args[0], index);
                    b.store(element, part);
                }
            }
            _ => b.store_masked(args[0], args[1], mask),
        }
    }

    fn pack(&self, b: &mut Builder, value: Value) -> Value {
        let width = self.old.shape(self.old.args(value)[0]).bits;
        let parts = self.parts(b, value, 0);
        let words = parts.chunks(usize::from(32 / width)).map(|chunk| match *chunk {
            [word] => word,
            [low, ref higher @ ..] if self.lacking.has(width) => {
                (1..).zip(higher).fold(low, |word, (index, &part)| expr!(b, (ior word (ishl part {index * width}))))
            }
            _ => {
                let halves = b.vec(chunk);
                b.pack(halves)
            }
        });
        let words = Parts::from_iter(words);
        let whole = b.vec(&words);
        if words.len() == 2 && !self.lacking.has(64) { b.pack(whole) } else { whole }
    }

    fn unpack(&self, b: &mut Builder, value: Value, whole: Value) -> Parts {
        let Shape { bits: width, components } = self.old.shape(value);
        let words = if b.shape(whole).bits == 64 { b.unpack(whole, 32) } else { whole };
        let part = |index: u8| {
            let word = b.channel(words, index / (32 / width));
            let within = index % (32 / width);
            match width {
                32 => word,
                _ if self.lacking.has(width) => expr!(b, (iand (ushr word {within * width}) {(1u32 << width) - 1})),
                _ => {
                    let halves = b.unpack(word, width);
                    b.channel(halves, within)
                }
            }
        };
        (0..components).map(part).collect()
    }
}

fn convert(b: &mut Builder, op: Op, x: Value, from: u8, to: u8) -> Value {
    let extended = match op {
        _ if from >= 32 => x,
        Op::f2f => b.unpack_half_2x16_split_x(x),
        Op::i2i => expr!(b, (ishr (ishl x {32 - from}) {32 - from})),
        _ => x,
    };
    let resized = b.convert(op, extended, to.max(32));
    match op {
        _ if to >= 32 => resized,
        Op::f2f => expr!(b, (pack_half_2x16_split resized 0.0)),
        _ => expr!(b, (iand resized {(1u32 << to) - 1})),
    }
}
