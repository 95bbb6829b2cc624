//! Texture and image instructions become MIMG intrinsics, with their addresses in the hardware's form and order.

use ir::*;
use middle::lower::words::Words;

use super::Context;
use super::descriptors::num_records;
use super::memory::{atomic_operands, load_flags};
use super::sparse::Fetched;
use crate::abi::{Argument, BUFFER_DESCRIPTOR_BYTES, IMAGE_DESCRIPTOR_BYTES, Resource};
use crate::generation::BitField;
use crate::intrinsic::{Intrinsic, Texels};
use crate::isa::{self, Format, Opcode};

pub(super) const TEXEL: Shape = Shape::new(32, 4);

/// The derivatives of a lookup's coordinates. Empty unless the shader gives them.
struct Gradients {
    along_x: Vec<Value>,
    along_y: Vec<Value>,
}

/// Where a sample is taken, in the hardware's form.
struct Lookup {
    coordinates: Vec<Value>,
    gradients: Gradients,
    comparator: Option<Value>,
    /// Six bits for each axis, a byte apart.
    offsets: Option<Value>,
    has_layer: bool,
}

/// The channels of an optional operand of a texture instruction.
fn source_channels(b: &mut Builder, texture: Value, source: TexSrc) -> Vec<Value> {
    match b.function().tex_source(texture, source) {
        Some(vector) => b.channels(vector).to_vec(),
        None => Vec::new(),
    }
}

/// The level that a texture instruction names, unless that is sure to be 0, which needs no operand.
fn nonzero_level(function: &Function, texture: Value) -> Option<Value> {
    function.tex_source(texture, TexSrc::Lod).filter(|&level| function.scalar_constant(level) != Some(0))
}

impl Context<'_> {
    pub(super) fn texture(&mut self, b: &mut Builder, value: Value, fetched: Fetched) -> Value {
        let deref = b.function().args(value)[0];
        let image = b.shader.image_type(deref);
        let descriptor = self.image_descriptor(b, deref);
        match b.function()[value].op {
            Op::txs => self.size(b, image, descriptor, b.function().tex_source(value, TexSrc::Lod)),
            Op::query_levels => {
                let info = self.resource_info(b, image, descriptor, None);
                b.channel(info, 3)
            }
            Op::texture_samples => samples(b, descriptor, self.generation.memory.last_level),
            Op::txf | Op::txf_ms => self.fetch(b, value, image, descriptor, fetched),
            _ => self.sample(b, value, image, descriptor, fetched),
        }
    }

    fn fetch(&mut self, b: &mut Builder, value: Value, image: ImageType, descriptor: Value, fetched: Fetched) -> Value {
        let mut addresses = source_channels(b, value, TexSrc::Coord);
        for (address, offset) in addresses.iter_mut().zip(source_channels(b, value, TexSrc::Offset)) {
            *address = b.iadd(*address, offset);
        }
        let level = nonzero_level(b.function(), value);
        if let Some(last) = b.function().tex_source(value, TexSrc::MsIndex).or(level) {
            addresses.push(last);
        }
        let opcode = if level.is_some() { Opcode::image_load_mip } else { Opcode::image_load };
        let (intrinsic, operands) =
            texel_access(b, opcode, image, descriptor, &addresses, false, fetched.has_residency);
        self.emit(b, Op::target_value, intrinsic, fetched.shape, &operands)
    }

    fn sample(
        &mut self,
        b: &mut Builder,
        value: Value,
        image: ImageType,
        descriptor: Value,
        fetched: Fetched,
    ) -> Value {
        let Inst { op, imm, .. } = b.function()[value];
        let Fetched { shape, has_residency } = fetched;
        let sampler = match b.function().tex_source(value, TexSrc::Sampler) {
            Some(sampler) => self.descriptor_of(b, sampler, 0, BUFFER_DESCRIPTOR_BYTES),
            None => self.descriptor_of(b, b.function().args(value)[0], IMAGE_DESCRIPTOR_BYTES, BUFFER_DESCRIPTOR_BYTES),
        };
        let Lookup { coordinates, gradients, comparator, offsets, has_layer } = self.lookup(b, value, image);
        // A shader without quads samples level 0.
        let has_implicit_level = op.is(Attributes::QUAD) && b.shader.has_quads();
        let bias = if has_implicit_level { b.function().tex_source(value, TexSrc::Bias) } else { None };
        let level = nonzero_level(b.function(), value);
        let min_level = b.function().tex_source(value, TexSrc::MinLod);

        let mut flags = isa::Flags::LOAD | isa::Flags::SAMPLER;
        flags.set(isa::Flags::GATHER, op == Op::tg4);
        flags.set(isa::Flags::OFFSETS, offsets.is_some());
        flags.set(isa::Flags::BIAS, bias.is_some());
        flags.set(isa::Flags::COMPARE, comparator.is_some());
        flags.set(isa::Flags::GRADIENTS, op == Op::txd);
        flags.set(isa::Flags::LOD, level.is_some());
        flags.set(isa::Flags::MIN_LOD, min_level.is_some());
        flags.set(isa::Flags::LOD_ZERO, !has_implicit_level && op != Op::txd && level.is_none());
        let opcode = match op {
            Op::lod => Opcode::image_get_lod,
            _ if let Some(opcode) = self.isa.find(Format::Mimg, |info| info.flags == flags) => opcode,
            _ => return self.unsupported(b, value, "this combination of texture operands"),
        };

        let mut operands = vec![descriptor, sampler];
        operands.extend([offsets, bias, comparator].into_iter().flatten());
        operands.extend(gradients.along_x);
        operands.extend(gradients.along_y);
        operands.extend(coordinates);
        operands.extend(level.or(min_level));
        let has_floats = image.texel == Scalar::F32 && op != Op::lod;
        let intrinsic = Intrinsic::Image {
            opcode,
            dim: sampled_dim(ImageType { arrayed: has_layer, ..image }),
            dmask: match imm {
                Imm::Tex(tex) if op == Op::tg4 => 1 << tex.component,
                _ => shape.full_mask() as u8,
            },
            unorm: image.dim == Dim::Rect,
            coherent: false,
            addresses: operands.len() as u8 - 2,
            tfe: has_residency,
            texels: if has_floats { Texels::Floats } else { Texels::Words },
        };
        let kind = if has_implicit_level { Op::target_quad } else { Op::target_value };
        let texel = self.emit(b, kind, intrinsic, shape, &operands);
        match imm {
            _ if op == Op::lod => lod_of_a_point(b, value, texel),
            Imm::Tex(Tex { broadcom_order: true, residency: false, .. }) => b.swizzle(texel, &Tex::TO_BROADCOM_ORDER),
            _ => texel,
        }
    }

    fn lookup(&mut self, b: &mut Builder, value: Value, image: ImageType) -> Lookup {
        let mut coordinates = source_channels(b, value, TexSrc::Coord);
        let mut comparator = b.function().tex_source(value, TexSrc::Comparator);
        let mut gradients = Gradients {
            along_x: source_channels(b, value, TexSrc::Ddx),
            along_y: source_channels(b, value, TexSrc::Ddy),
        };
        // A query of the level of detail has no layer.
        let has_layer = image.arrayed && b.function()[value].op != Op::lod;
        let layer = if has_layer { coordinates.pop().map(|layer| b.fround_even(layer)) } else { None };
        if let Some(projector) = b.function().tex_source(value, TexSrc::Projector) {
            for part in coordinates.iter_mut().chain(&mut comparator) {
                *part = expr!(b, (fmul {*part} (frcp projector)));
            }
        }
        if image.dim == Dim::Cube {
            coordinates = self.cube_coordinates(b, &coordinates, layer, &mut gradients);
        } else if let Some(layer) = layer {
            coordinates.push(layer);
        }

        let offsets = source_channels(b, value, TexSrc::Offset).into_iter().zip([0, 8, 16]);
        let fields: Words = offsets.map(|(offset, shift)| expr!(b, (ishl (iand offset 63) shift))).collect();
        let offsets = fields.into_iter().reduce(|packed, field| b.ior(packed, field));
        Lookup { coordinates, gradients, comparator, offsets, has_layer }
    }

    /// A direction becomes two coordinates in [1, 2] and `face + 8 * layer`. Gradients are projected likewise.
    fn cube_coordinates(
        &mut self,
        b: &mut Builder,
        direction: &[Value],
        layer: Option<Value>,
        gradients: &mut Gradients,
    ) -> Vec<Value> {
        let s = self.valu(b, Opcode::v_cubesc_f32, direction);
        let t = self.valu(b, Opcode::v_cubetc_f32, direction);
        let twice_major = self.valu(b, Opcode::v_cubema_f32, direction);
        let face = self.valu(b, Opcode::v_cubeid_f32, direction);
        let scale = expr!(b, (frcp (fabs twice_major)));
        for gradient in [&mut gradients.along_x, &mut gradients.along_y] {
            let &[x, y, z] = &gradient[..] else { continue };
            let is_z = expr!(b, (fge face 4.0));
            let is_x = expr!(b, (flt face 2.0));
            let sign = expr!(b, (bcsel (flt twice_major 0.0) {-1.0} 1.0));
            let along_s = expr!(b, (bcsel is_x (fneg (fmul sign z)) (bcsel is_z (fmul sign x) x)));
            let along_t = expr!(b, (bcsel (ior is_x is_z) (fneg y) (fmul sign z)));
            let growth = expr!(b, (fmul (fmul (bcsel is_x x (bcsel is_z z y)) sign) (fmul scale 2.0)));
            // The quotient rule, since a coordinate on the face is divided by the major axis.
            let ds = expr!(b, (fmul (fsub along_s (fmul s growth)) scale));
            let dt = expr!(b, (fmul (fsub along_t (fmul t growth)) scale));
            *gradient = vec![ds, dt];
        }
        let slice = layer.map_or(face, |layer| expr!(b, (ffma layer 8.0 face)));
        vec![expr!(b, (ffma s scale 1.5)), expr!(b, (ffma t scale 1.5)), slice]
    }

    pub(super) fn image(&mut self, b: &mut Builder, value: Value, fetched: Fetched) -> Option<Value> {
        let Inst { op, imm, .. } = b.function()[value];
        let Fetched { shape, has_residency } = fetched;
        let args = b.function().copy_args(value);
        let image = b.shader.image_type(args[0]);
        let descriptor = self.image_descriptor(b, args[0]);
        match op {
            Op::image_deref_size => return Some(self.size(b, image, descriptor, None)),
            Op::image_deref_samples => return Some(samples(b, descriptor, self.generation.memory.last_level)),
            _ => {}
        }
        let mut addresses: Words = b.channels(args[1]).into_iter().collect();
        if image.multisampled {
            addresses.push(args[2]);
        }
        if image.kind == ImageKind::SubpassInput {
            // Its coordinates are relative to the fragment.
            for (address, axis) in addresses.iter_mut().zip(0..2) {
                let position = self.argument(b, Argument::Position(axis));
                *address = expr!(b, (iadd {*address} (f2i position 32)));
            }
        }
        let (kind, opcode, data) = match imm {
            Imm::Atomic(atomic) => {
                let (operation, data) = atomic_operands(b, atomic.op, &args[3..]);
                let format = if image.dim == Dim::Buffer { Format::Mubuf } else { Format::Mimg };
                let opcode = self.isa.find(format, |info| info.atomic == Some(operation));
                let (Some(opcode), 32) = (opcode, shape.bits) else {
                    return Some(self.unsupported(b, value, "this atomic operation on an image"));
                };
                (Op::target_atomic, opcode, data)
            }
            _ if op == Op::image_deref_store => {
                (Op::target_effect, Opcode::image_store, b.channels(args[3]).into_iter().collect())
            }
            _ => (Op::target_load, Opcode::image_load, Words::new()),
        };
        // A handle does not keep the qualifiers of its declaration.
        let qualifiers =
            b.shader.root_variable(args[0]).map_or(Access::COHERENT, |id| b.shader.variables[id].decorations.access);
        b.flags |= load_flags(b.shader, value);
        let coherent = qualifiers.intersects(Access::COHERENT | Access::VOLATILE) || b.flags.contains(Flags::ATOMIC);
        let (intrinsic, mut operands) = texel_access(b, opcode, image, descriptor, &addresses, coherent, has_residency);
        operands.extend(data);
        let result = self.emit(b, kind, intrinsic, shape, &operands);
        (shape != Shape::NONE).then_some(result)
    }

    /// What the colour attachment at a location holds for this pixel.
    pub(super) fn fetch_attachment(&mut self, b: &mut Builder, location: u32) -> Value {
        let descriptor = self.driver_descriptor(b, Resource::Attachment(location), IMAGE_DESCRIPTOR_BYTES);
        let [x, y] = [0, 1].map(|axis| expr!(b, (f2i {self.argument(b, Argument::Position(axis))} 32)));
        let load = Intrinsic::Image {
            opcode: Opcode::image_load,
            dim: isa::Dim::D2,
            dmask: 0xf,
            unorm: true,
            coherent: true,
            addresses: 2,
            tfe: false,
            texels: Texels::Words,
        };
        self.emit(b, Op::target_value, load, TEXEL, &[descriptor, x, y])
    }

    fn image_descriptor(&mut self, b: &mut Builder, deref: Value) -> Value {
        let is_buffer = b.shader.image_type(deref).dim == Dim::Buffer;
        self.descriptor_of(b, deref, 0, if is_buffer { BUFFER_DESCRIPTOR_BYTES } else { IMAGE_DESCRIPTOR_BYTES })
    }

    /// The size of a level with the layers after its last axis, and the number of levels in the fourth component.
    fn resource_info(&mut self, b: &mut Builder, image: ImageType, descriptor: Value, level: Option<Value>) -> Value {
        let level = level.unwrap_or_else(|| b.word(0));
        let (intrinsic, operands) =
            texel_access(b, Opcode::image_get_resinfo, image, descriptor, &[level], false, false);
        self.emit(b, Op::target_value, intrinsic, TEXEL, &operands)
    }

    fn size(&mut self, b: &mut Builder, image: ImageType, descriptor: Value, level: Option<Value>) -> Value {
        if image.dim == Dim::Buffer {
            return num_records(b, descriptor);
        }
        let info = self.resource_info(b, image, descriptor, level);
        let mut size = b.channels(info);
        if image.dim == Dim::Cube {
            size[2] = expr!(b, (udiv {size[2]} 6));
        }
        b.vec(&size[..image.size_components().into()])
    }
}

/// A multisampled image's descriptor holds the logarithm of its samples where others have their last level.
fn samples(b: &mut Builder, descriptor: Value, last_level: BitField) -> Value {
    let BitField { offset, width } = last_level;
    expr!(b, (ishl 1 (ubfe (unpack_64_2x32_split_y {b.channel(descriptor, 1)}) offset width)))
}

/// An access without a sampler. For a buffer texture, loads and stores turn into their buffer forms.
fn texel_access(
    b: &mut Builder,
    opcode: Opcode,
    image: ImageType,
    descriptor: Value,
    addresses: &[Value],
    coherent: bool,
    tfe: bool,
) -> (Intrinsic, Words) {
    if image.dim == Dim::Buffer {
        let opcode = match opcode {
            Opcode::image_load | Opcode::image_load_mip => Opcode::buffer_load_format_xyzw,
            Opcode::image_store => Opcode::buffer_store_format_xyzw,
            atomic => atomic,
        };
        return (Intrinsic::Element { opcode, offset: 0 }, [descriptor, addresses[0], b.word(0)].into_iter().collect());
    }
    let intrinsic = Intrinsic::Image {
        opcode,
        dim: storage_dim(image),
        dmask: 0xf,
        unorm: true,
        coherent,
        addresses: addresses.len() as u8,
        tfe,
        texels: Texels::Words,
    };
    (intrinsic, [descriptor].iter().chain(addresses).copied().collect())
}

fn sampled_dim(image: ImageType) -> isa::Dim {
    if image.dim == Dim::Cube { isa::Dim::Cube } else { storage_dim(image) }
}

/// Without a sampler, a cube is an array of its faces.
fn storage_dim(image: ImageType) -> isa::Dim {
    match (image.dim, image.arrayed) {
        (Dim::D1, false) => isa::Dim::D1,
        (Dim::D1, true) => isa::Dim::D1Array,
        (Dim::D3, _) => isa::Dim::D3,
        (_, false) if image.multisampled => isa::Dim::D2Msaa,
        (_, true) if image.multisampled => isa::Dim::D2MsaaArray,
        (Dim::Cube, _) | (_, true) => isa::Dim::D2Array,
        (_, false) => isa::Dim::D2,
    }
}

/// Where the coordinates are the same all over a quad, the level of detail is the logarithm of zero. The hardware
/// answers 0, which would be a texel for each pixel.
fn lod_of_a_point(b: &mut Builder, query: Value, answer: Value) -> Value {
    let coordinates = b.function().tex_source(query, TexSrc::Coord).expect("a coordinate");
    let mut is_point = b.bool(true);
    for coordinate in b.channels(coordinates) {
        let along_x = b.emit(Op::ddx_fine, b.shape(coordinate), Imm::None, &[coordinate]);
        let along_y = b.emit(Op::ddy_fine, b.shape(coordinate), Imm::None, &[coordinate]);
        is_point = expr!(b, (iand is_point (feq (fadd (fabs along_x) (fabs along_y)) 0.0)));
    }
    let level = b.channel(answer, 0);
    let unclamped = b.channel(answer, 1);
    let least = b.float(32, f32::MIN.into());
    let unclamped = b.bcsel(is_point, least, unclamped);
    b.vec(&[level, unclamped])
}
