//! Texture instructions become sampler messages, with their parameters in the hardware's form and order.

use intel_isa::message::{Parameter, SamplerHeader, SamplerOperation};
use ir::*;
use machine::lower::sparse::unswizzled;
use middle::lower::words::Words;

use super::Context;
use crate::intrinsic::Intrinsic;

pub(super) const TEXEL: Shape = Shape::new(32, 4);

/// What a message may be given. What is missing is zero.
#[derive(Default)]
pub(super) struct Lookup {
    pub coordinates: Words,
    pub along_x: Words,
    pub along_y: Words,
    pub bias: Option<Value>,
    pub level: Option<Value>,
    pub min_level: Option<Value>,
    pub reference: Option<Value>,
    pub sample: Option<Value>,
    /// What `ld_mcs` gave, in 16-bit parts.
    pub compression: Words,
    pub header: SamplerHeader,
}

impl Lookup {
    /// Without those at the end that are zero. A message has at least one, unless the operation takes none.
    fn parameters(&self, b: &mut Builder, operation: SamplerOperation) -> Words {
        let mut compression = self.compression.iter().copied();
        let zero = b.word(0);
        let mut parameters = Words::new();
        for &parameter in operation.parameters() {
            let given = match parameter {
                Parameter::Coordinate(axis) => self.coordinates.get(usize::from(axis)).copied(),
                Parameter::Ddx(axis) => self.along_x.get(usize::from(axis)).copied(),
                Parameter::Ddy(axis) => self.along_y.get(usize::from(axis)).copied(),
                Parameter::Offset(_) => None,
                Parameter::Bias => self.bias,
                Parameter::Lod => self.level,
                Parameter::MinLod => self.min_level,
                Parameter::Reference => self.reference,
                Parameter::SampleIndex => self.sample,
                Parameter::Mcs => compression.next(),
            };
            parameters.push(given.unwrap_or(zero));
        }
        // A least level of zero is not the same as none.
        let kept = if self.min_level.is_some() { parameters.len() } else { 1 };
        while parameters.len() > kept && b.function().scalar_constant(parameters[parameters.len() - 1]) == Some(0) {
            parameters.pop();
        }
        parameters
    }
}

/// The channels of an optional operand of a texture instruction.
fn source_channels(b: &mut Builder, texture: Value, source: TexSrc) -> Words {
    match b.function().tex_source(texture, source) {
        Some(vector) => b.channels(vector).into_iter().collect(),
        None => Words::new(),
    }
}

/// The level that a texture instruction names, unless that is sure to be 0, which has messages of its own.
fn nonzero_level(function: &Function, texture: Value) -> Option<Value> {
    function.tex_source(texture, TexSrc::Lod).filter(|&level| function.scalar_constant(level) != Some(0))
}

fn header_of(function: &Function, lookup: Value) -> SamplerHeader {
    SamplerHeader { tells_residency: function[lookup].gives_residency(), ..SamplerHeader::default() }
}

/// The offsets of a lookup, if a header can hold them.
fn header_offsets(function: &Function, offsets: &[Value]) -> Option<[i8; 3]> {
    let mut fields = [0; 3];
    for (field, &offset) in fields.iter_mut().zip(offsets) {
        let texels = function.scalar_constant(offset)? as i32;
        *field = (-8..8).contains(&texels).then_some(texels as i8)?;
    }
    Some(fields)
}

impl Context<'_> {
    /// Only the sampler tells the residency, even that of a storage image.
    pub(super) fn residency(&mut self, b: &mut Builder, code: Value) -> Value {
        let args = b.function().copy_args(code);
        let texel = if let Imm::Tex(_) = b.function()[code].imm {
            let texel = self.texture(b, code, self.sparse.texel_shape(b.function(), code));
            self.sparse.share(code, texel);
            texel
        } else if b.shader.image_type(args[0]).multisampled {
            return self.unsupported(b, code, "multisampled storage images");
        } else {
            let surface = self.surface_of(b, args[0]);
            let coordinates = b.channels(args[1]).into_iter().collect();
            self.fetch(b, surface, Lookup { coordinates, header: header_of(b.function(), code), ..Lookup::default() })
        };
        self.word(b, Intrinsic::Residency, &[unswizzled(b.function(), texel)])
    }

    /// `shape` is that of the texel.
    pub(super) fn texture(&mut self, b: &mut Builder, value: Value, shape: Shape) -> Value {
        let deref = b.function().args(value)[0];
        let image = b.shader.image_type(deref);
        let surface = self.surface_of(b, deref);
        match b.function()[value].op {
            Op::txs => self.size(b, image, surface, b.function().tex_source(value, TexSrc::Lod)),
            Op::query_levels => {
                let info = self.resource_info(b, surface, None);
                b.channel(info, 3)
            }
            Op::texture_samples => self.samples(b, surface),
            Op::txf | Op::txf_ms => {
                let mut coordinates = source_channels(b, value, TexSrc::Coord);
                for (coordinate, offset) in coordinates.iter_mut().zip(source_channels(b, value, TexSrc::Offset)) {
                    *coordinate = b.iadd(*coordinate, offset);
                }
                let level = nonzero_level(b.function(), value);
                let sample = b.function().tex_source(value, TexSrc::MsIndex);
                self.fetch(
                    b,
                    surface,
                    Lookup { coordinates, level, sample, header: header_of(b.function(), value), ..Lookup::default() },
                )
            }
            _ => self.sample(b, value, shape, image, surface),
        }
    }

    /// A message that needs no sampler.
    fn unfiltered(&mut self, b: &mut Builder, operation: SamplerOperation, surface: Value, lookup: &Lookup) -> Value {
        let mut operands = Words::from_slice(&[surface, b.word(0)]);
        operands.extend(lookup.parameters(b, operation));
        self.emit(b, Op::target_value, Intrinsic::Sample { operation, header: lookup.header }, TEXEL, &operands)
    }

    pub(super) fn fetch(&mut self, b: &mut Builder, surface: Value, mut lookup: Lookup) -> Value {
        if lookup.sample.is_none() {
            let operation = if lookup.level.is_some() { SamplerOperation::Ld } else { SamplerOperation::LdLz };
            return self.unfiltered(b, operation, surface, &lookup);
        }
        // The samples of a pixel are compressed, and a surface of its own says where each is.
        let pixel = Lookup { coordinates: lookup.coordinates.clone(), ..Lookup::default() };
        let control = self.unfiltered(b, SamplerOperation::LdMcs, surface, &pixel);
        for dword in [0, 1].map(|channel| b.channel(control, channel)) {
            lookup.compression.extend([dword, expr!(b, (ushr dword 16))]);
        }
        self.unfiltered(b, SamplerOperation::Ld2dmsW, surface, &lookup)
    }

    fn sample(&mut self, b: &mut Builder, value: Value, shape: Shape, image: ImageType, surface: Value) -> Value {
        use SamplerOperation::*;
        let Inst { op, imm: Imm::Tex(tex), .. } = b.function()[value] else { unreachable!("a texture op") };
        let deref = b.function().args(value)[0];
        let sampler = b.function().tex_source(value, TexSrc::Sampler).unwrap_or(deref);
        let sampler = self.sampler_of(b, sampler, deref);
        // A shader without quads samples level 0.
        let has_implicit_level = op.is(Attributes::QUAD) && b.shader.has_quads();
        let mut lookup = self.lookup(b, value, image, surface);
        lookup.header.gathered_component = tex.component;
        if !has_implicit_level {
            lookup.bias = None;
            lookup.level = lookup.level.or(lookup.min_level.take());
        }

        if let (Some(_), Some(bias), Some(least)) = (lookup.reference, lookup.bias, lookup.min_level) {
            // No message takes all three, so the level is worked out first.
            let level = self.unclamped_level(b, [surface, sampler], &lookup);
            let level = expr!(b, (fmax (fadd level bias) least));
            lookup = Lookup { level: Some(level), bias: None, min_level: None, ..lookup };
        }
        let (plain, comparing) = match op {
            Op::lod => (Lod, Lod),
            Op::tg4 => (Gather4, Gather4C),
            Op::txd => (SampleD, SampleDC),
            _ if lookup.bias.is_some() => (SampleB, SampleBC),
            _ if has_implicit_level && lookup.level.is_none() => (Sample, SampleC),
            _ if lookup.level.is_some() => (SampleL, SampleLC),
            _ => (SampleLz, SampleCLz),
        };
        let operation = if lookup.reference.is_some() { comparing } else { plain };
        let takes = |given: Option<Value>, parameter| given.is_none() || operation.parameters().contains(&parameter);
        if !takes(lookup.min_level, Parameter::MinLod)
            || !takes(lookup.level, Parameter::Lod)
            || !takes(lookup.bias, Parameter::Bias)
        {
            return self.unsupported(b, value, "this combination of texture operands");
        }

        let mut operands = Words::from_slice(&[surface, sampler]);
        operands.extend(lookup.parameters(b, operation));
        let kind = if has_implicit_level { Op::target_quad } else { Op::target_value };
        let texel = self.emit(b, kind, Intrinsic::Sample { operation, header: lookup.header }, shape, &operands);
        if tex.broadcom_order { b.swizzle(texel, &Tex::TO_BROADCOM_ORDER) } else { texel }
    }

    /// The level of detail that the derivatives of a lookup's coordinates give. `resources` are the surface and the sampler.
    fn unclamped_level(&mut self, b: &mut Builder, resources: [Value; 2], lookup: &Lookup) -> Value {
        let operation = SamplerOperation::Lod;
        let query = Lookup { coordinates: lookup.coordinates.clone(), ..Lookup::default() };
        let mut operands = Words::from_slice(&resources);
        operands.extend(query.parameters(b, operation));
        let levels =
            self.emit(b, Op::target_quad, Intrinsic::Sample { operation, header: query.header }, TEXEL, &operands);
        b.channel(levels, 1)
    }

    fn lookup(&mut self, b: &mut Builder, value: Value, image: ImageType, surface: Value) -> Lookup {
        let mut lookup = Lookup {
            coordinates: source_channels(b, value, TexSrc::Coord),
            along_x: source_channels(b, value, TexSrc::Ddx),
            along_y: source_channels(b, value, TexSrc::Ddy),
            bias: b.function().tex_source(value, TexSrc::Bias),
            level: nonzero_level(b.function(), value),
            min_level: b.function().tex_source(value, TexSrc::MinLod),
            reference: b.function().tex_source(value, TexSrc::Comparator),
            header: header_of(b.function(), value),
            ..Lookup::default()
        };
        if let (Dim::Cube, &[x, y, z, ..]) = (image.dim, &lookup.coordinates[..]) {
            // The sampler wants a point on the cube, rather than any direction.
            let scale = expr!(b, (frcp (fmax (fmax (fabs x) (fabs y)) (fabs z))));
            for coordinate in &mut lookup.coordinates[..3] {
                *coordinate = b.fmul(*coordinate, scale);
            }
        }

        let offsets = source_channels(b, value, TexSrc::Offset);
        if let Some(fields) = header_offsets(b.function(), &offsets) {
            lookup.header.offsets = fields;
        } else if b.function()[value].op == Op::tg4 {
            // A gather reads the first level, whose size turns texels into a coordinate.
            let size = self.resource_info(b, surface, None);
            for ((coordinate, offset), axis) in lookup.coordinates.iter_mut().zip(offsets).zip(0..) {
                let mut distance = b.i2f(offset, 32);
                if image.dim != Dim::Rect {
                    distance = expr!(b, (fmul distance (frcp (i2f {b.channel(size, axis)} 32))));
                }
                *coordinate = b.fadd(*coordinate, distance);
            }
        } else {
            self.refuse(b, "a texel offset that is not a constant from -8 to 7, except in a gather");
        }
        lookup
    }

    /// The size of a level with the layers after its last axis, and the number of levels in the fourth component.
    pub(super) fn resource_info(&mut self, b: &mut Builder, surface: Value, level: Option<Value>) -> Value {
        self.unfiltered(b, SamplerOperation::Resinfo, surface, &Lookup { level, ..Lookup::default() })
    }

    pub(super) fn size(&mut self, b: &mut Builder, image: ImageType, surface: Value, level: Option<Value>) -> Value {
        let info = self.resource_info(b, surface, level);
        let mut size = b.channels(info);
        // A storage cube is bound as an array of its faces.
        if image.dim == Dim::Cube && image.kind == ImageKind::Image {
            size[2] = expr!(b, (udiv {size[2]} 6));
        }
        b.vec(&size[..image.size_components().into()])
    }

    pub(super) fn samples(&mut self, b: &mut Builder, surface: Value) -> Value {
        let info = self.unfiltered(b, SamplerOperation::Sampleinfo, surface, &Lookup::default());
        b.channel(info, 0)
    }
}
