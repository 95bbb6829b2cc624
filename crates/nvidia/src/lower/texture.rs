//! Texture instructions get their modifiers, and their arguments in the hardware's form and order.

use ir::*;
use machine::lower::sparse::unswizzled;
use middle::lower::words::Words;
use nvidia_isa::{Argument, Component, Dimension, Flags, Instruction, Lod, Offsets, Opcode, Query, Source};

use super::Context;
use crate::abi::{ConstantPlace, DescriptorKind};
use crate::intrinsic::Intrinsic;

const TEXEL: Shape = Shape::new(32, 4);
/// Levels of detail are fixed-point numbers, with eight bits after the point.
const LEVEL_UNIT: f64 = 256.0;
const GREATEST_LEVEL: f64 = 15.0;
/// With `.SCR`, so many arguments need no more than pairs of registers.
const MAX_SCALAR_ARGUMENTS: usize = 4;

#[derive(Clone, Copy)]
pub(super) enum Handle {
    /// The instruction reads it for itself.
    Bound(ConstantPlace),
    Computed(Value),
}

/// The values of an instruction's arguments. What is missing is zero.
#[derive(Default)]
pub(super) struct Lookup {
    pub coordinates: Words,
    pub layer: Option<Value>,
    pub level: Option<Value>,
    pub offsets: Option<Value>,
    pub reference: Option<Value>,
    pub sample: Option<Value>,
    pub along_x: Words,
    pub along_y: Words,
}

impl Lookup {
    fn argument(&self, argument: Argument, handle: Handle) -> Option<Value> {
        match (argument, handle) {
            (Argument::Handle, Handle::Computed(handle)) => Some(handle),
            (Argument::Handle, Handle::Bound(_)) => None,
            (Argument::Layer, _) => self.layer,
            (Argument::Coordinate(axis), _) => self.coordinates.get(usize::from(axis)).copied(),
            (Argument::Level, _) => self.level,
            (Argument::Offsets(_), _) => self.offsets,
            (Argument::Reference, _) => self.reference,
            (Argument::Sample, _) => self.sample,
            (Argument::GradientX(axis), _) => self.along_x.get(usize::from(axis)).copied(),
            (Argument::GradientY(axis), _) => self.along_y.get(usize::from(axis)).copied(),
        }
    }

    /// Puts 16 bits in the high half of the layer's word.
    fn add_above_layer(&mut self, b: &mut Builder, bits: Value) {
        let layer = self.layer.unwrap_or_else(|| b.word(0));
        self.layer = Some(expr!(b, (pack_32_2x16_split (u2u layer 16) (u2u bits 16))));
    }
}

fn dimension(image: ImageType) -> Dimension {
    match (image.dim, image.arrayed) {
        (Dim::D1 | Dim::Buffer, false) => Dimension::D1,
        (Dim::D1 | Dim::Buffer, true) => Dimension::Array1d,
        (Dim::D2 | Dim::Rect, false) => Dimension::D2,
        (Dim::D2 | Dim::Rect, true) => Dimension::Array2d,
        (Dim::D3, _) => Dimension::D3,
        (Dim::Cube, false) => Dimension::Cube,
        (Dim::Cube, true) => Dimension::ArrayCube,
    }
}

/// The channels of an optional operand of a texture instruction.
fn source_channels(b: &mut Builder, texture: Value, source: TexSrc) -> Words {
    match b.function().tex_source(texture, source) {
        Some(vector) => b.channels(vector).into_iter().collect(),
        None => Words::new(),
    }
}

/// The level that a texture instruction names, unless that is sure to be 0, which needs no argument.
fn nonzero_level(function: &Function, texture: Value) -> Option<Value> {
    function.tex_source(texture, TexSrc::Lod).filter(|&level| function.scalar_constant(level) != Some(0))
}

/// The offsets of a lookup in one word, with so many bits for each axis. `None` if there are none.
fn packed_offsets(b: &mut Builder, texture: Value, bits: u32) -> Option<Value> {
    let mut packed = None;
    for (offset, axis) in source_channels(b, texture, TexSrc::Offset).into_iter().zip(0u32..) {
        let field = expr!(b, (ishl (iand offset {(1u32 << bits) - 1}) {axis * bits}));
        packed = Some(packed.map_or(field, |lower| b.ior(lower, field)));
    }
    packed.filter(|&word| b.function().scalar_constant(word) != Some(0))
}

impl Context {
    /// A sparse lookup's code is a predicate of the instruction that gives its texel.
    pub(super) fn residency(&mut self, b: &mut Builder, code: Value) -> Value {
        let shape = self.sparse.texel_shape(b.function(), code);
        let texel = match b.function()[code].imm {
            Imm::Tex(_) => self.texture(b, code, shape),
            _ => self.image(b, code, shape).expect("a load has a result"),
        };
        self.sparse.share(code, texel);
        let lookup = unswizzled(b.function(), texel);
        expr!(b, (b2i {self.emit(b, Op::target_value, Intrinsic::IsAbsent, Shape::BOOL, &[lookup])} 32))
    }

    /// `shape` is that of the texel.
    pub(super) fn texture(&mut self, b: &mut Builder, value: Value, shape: Shape) -> Value {
        let deref = b.function().args(value)[0];
        let image = b.shader.image_type(deref);
        let handle = match b.function().tex_source(value, TexSrc::Sampler) {
            Some(sampler) => Handle::Computed(self.combined_handle(b, deref, sampler)),
            None => self.texture_handle(b, deref),
        };
        match b.function()[value].op {
            Op::txs => self.size(b, image, handle, b.function().tex_source(value, TexSrc::Lod)),
            Op::query_levels => {
                let size = self.query(b, Query::Size, handle, None);
                b.channel(size, 3)
            }
            Op::texture_samples => self.samples(b, handle),
            Op::txf | Op::txf_ms => {
                let mut coordinates = source_channels(b, value, TexSrc::Coord);
                for (coordinate, offset) in coordinates.iter_mut().zip(source_channels(b, value, TexSrc::Offset)) {
                    *coordinate = b.iadd(*coordinate, offset);
                }
                let level = nonzero_level(b.function(), value);
                let sample = b.function().tex_source(value, TexSrc::MsIndex);
                self.fetch(b, image, handle, Lookup { coordinates, level, sample, ..Lookup::default() })
            }
            Op::lod => self.level_of_detail(b, value, image, handle),
            _ => self.sample(b, value, shape, image, handle),
        }
    }

    pub(super) fn texture_handle(&mut self, b: &mut Builder, deref: Value) -> Handle {
        if b.function()[deref].op != Op::deref_cast
            && let Some(place) = self.descriptor_of(b, deref, DescriptorKind::Handle).constant_place()
        {
            return Handle::Bound(place);
        }
        Handle::Computed(self.handle_of(b, deref))
    }

    /// `kind` is the `target_*` op. The instruction has its modifiers, and no operands yet.
    pub(super) fn look_up(
        &mut self,
        b: &mut Builder,
        kind: Op,
        mut instruction: Instruction,
        handle: Handle,
        lookup: &Lookup,
    ) -> Value {
        let bound = if let Handle::Bound(place) = handle { Some(place) } else { None };
        if let Some(ConstantPlace { bank, offset }) = bound {
            instruction.sources[2] = Source::constant(bank, offset as u16);
        }
        let arguments = instruction.arguments();
        let argument = |&argument: &Argument| lookup.argument(argument, handle).unwrap_or_else(|| b.word(0));
        let operands: Words = arguments.first.iter().chain(&arguments.second).map(argument).collect();
        let has_scalar_form = matches!(instruction.opcode, Opcode::Tex | Opcode::Tld | Opcode::Tld4);
        if has_scalar_form && operands.len() <= MAX_SCALAR_ARGUMENTS {
            instruction = instruction.with(Flags::SCALAR);
        }
        let Instruction { opcode, modifiers, .. } = instruction;
        self.emit(b, kind, Intrinsic::Texture { opcode, modifiers, handle: bound }, TEXEL, &operands)
    }

    /// The lookup's coordinates end with any layer.
    pub(super) fn fetch(&mut self, b: &mut Builder, image: ImageType, handle: Handle, mut lookup: Lookup) -> Value {
        if let Some(&layer) = lookup.coordinates.get(usize::from(image.axes())) {
            lookup.layer = Some(expr!(b, (umin layer 0xffff)));
        }
        let level = if lookup.level.is_some() { Lod::Explicit } else { Lod::Zero };
        let mut instruction = Instruction::new(Opcode::Tld).with(dimension(image)).with(level);
        if lookup.sample.is_some() {
            instruction = instruction.with(Flags::MULTISAMPLE);
        }
        self.look_up(b, Op::target_value, instruction, handle, &lookup)
    }

    fn sample(&mut self, b: &mut Builder, value: Value, shape: Shape, image: ImageType, handle: Handle) -> Value {
        let Inst { op, imm: Imm::Tex(tex), .. } = b.function()[value] else { unreachable!("a texture op") };
        let mut lookup = Lookup {
            coordinates: source_channels(b, value, TexSrc::Coord),
            reference: b.function().tex_source(value, TexSrc::Comparator),
            offsets: packed_offsets(b, value, if op == Op::tg4 { 8 } else { 4 }),
            ..Lookup::default()
        };
        if let Some(&layer) = lookup.coordinates.get(usize::from(image.axes())) {
            lookup.layer = Some(self.word(b, Intrinsic::Layer, &[layer]));
        }

        // A shader without quads samples level 0.
        let has_derivatives = op.is(Attributes::QUAD) && b.shader.has_quads();
        let mut instruction = match op {
            Op::tg4 if [TexSrc::Bias, TexSrc::Lod].iter().any(|&level| tex.sources.position(level).is_some()) => {
                return self.unsupported(b, value, "a gather at a level of detail");
            }
            Op::tg4 => {
                let components = [Component::Red, Component::Green, Component::Blue, Component::Alpha];
                Instruction::new(Opcode::Tld4).with(components[usize::from(tex.component)])
            }
            Op::txd => {
                lookup.along_x = source_channels(b, value, TexSrc::Ddx);
                lookup.along_y = source_channels(b, value, TexSrc::Ddy);
                if let Some(offsets) = lookup.offsets {
                    lookup.add_above_layer(b, offsets);
                }
                Instruction::new(Opcode::Txd)
            }
            _ if has_derivatives => Instruction::new(Opcode::Tex).with(implicit_level(b, value, &mut lookup)),
            _ => Instruction::new(Opcode::Tex).with(explicit_level(b, value, &mut lookup)),
        };
        instruction = instruction.with(dimension(image));
        if lookup.offsets.is_some() {
            instruction = instruction.with(Offsets::Shared);
        }
        if lookup.reference.is_some() {
            instruction = instruction.with(Flags::DEPTH_COMPARE);
        }

        let kind = if has_derivatives { Op::target_quad } else { Op::target_value };
        let texel = self.look_up(b, kind, instruction, handle, &lookup);
        let order = if tex.broadcom_order { Tex::TO_BROADCOM_ORDER } else { [0, 1, 2, 3] };
        b.swizzle(texel, &order[..shape.components.into()])
    }

    fn level_of_detail(&mut self, b: &mut Builder, value: Value, image: ImageType, handle: Handle) -> Value {
        let lookup = Lookup { coordinates: source_channels(b, value, TexSrc::Coord), ..Lookup::default() };
        let instruction = Instruction::new(Opcode::Tmml).with(dimension(image));
        let levels = self.look_up(b, Op::target_quad, instruction, handle, &lookup);
        let used = expr!(b, (u2f (ubfe {b.channel(levels, 1)} 0 16) 32));
        let unclamped = expr!(b, (i2f (ibfe {b.channel(levels, 0)} 0 16) 32));
        let both = [used, unclamped].map(|level| expr!(b, (fmul level {1.0 / LEVEL_UNIT})));
        b.vec(&both)
    }

    fn query(&mut self, b: &mut Builder, query: Query, handle: Handle, level: Option<Value>) -> Value {
        let instruction = Instruction::new(Opcode::Txq).with(query);
        self.look_up(b, Op::target_value, instruction, handle, &Lookup { level, ..Lookup::default() })
    }

    pub(super) fn size(&mut self, b: &mut Builder, image: ImageType, handle: Handle, level: Option<Value>) -> Value {
        let size = self.query(b, Query::Size, handle, level);
        let mut size = b.channels(size);
        // A storage cube is bound as an array of its faces.
        if image.dim == Dim::Cube && image.kind == ImageKind::Image {
            size[2] = expr!(b, (udiv {size[2]} 6));
        }
        b.vec(&size[..image.size_components().into()])
    }

    pub(super) fn samples(&mut self, b: &mut Builder, handle: Handle) -> Value {
        let info = self.query(b, Query::Type, handle, None);
        b.channel(info, 2)
    }
}

/// Adds any bias and any least level to a lookup that takes derivatives.
fn implicit_level(b: &mut Builder, texture: Value, lookup: &mut Lookup) -> Lod {
    lookup.level = b.function().tex_source(texture, TexSrc::Bias);
    let Some(least) = b.function().tex_source(texture, TexSrc::MinLod) else {
        return if lookup.level.is_some() { Lod::Bias } else { Lod::Derivatives };
    };
    let fixed = expr!(b, (f2u (fmul (fmin (fmax least 0.0) GREATEST_LEVEL) LEVEL_UNIT) 32));
    lookup.add_above_layer(b, fixed);
    if lookup.level.is_some() { Lod::BiasClamp } else { Lod::Clamp }
}

fn explicit_level(b: &Builder, texture: Value, lookup: &mut Lookup) -> Lod {
    lookup.level = nonzero_level(b.function(), texture).or(b.function().tex_source(texture, TexSrc::MinLod));
    if lookup.level.is_some() { Lod::Explicit } else { Lod::Zero }
}
