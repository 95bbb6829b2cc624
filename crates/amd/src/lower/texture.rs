//! Texture and image instructions become MIMG intrinsics, with their addresses in the hardware's form and order.

use ir::*;

use super::memory::{atomic_operands, load_flags};
use super::{Context, Words};
use crate::abi::{Argument, BUFFER_DESCRIPTOR_BYTES, IMAGE_DESCRIPTOR_BYTES};
use crate::intrinsic::Intrinsic;
use crate::isa::{self, Format, Opcode};

const TEXEL: Shape = Shape::new(32, 4);

impl Context<'_> {
    pub(super) fn texture(&mut self, b: &mut Builder, value: Value) -> Value {
        let Inst { op, shape, .. } = b.function()[value];
        let deref = b.function().args(value)[0];
        let source = |b: &Builder, source| b.function().tex_source(value, source);
        let image = b.shader.image_type(deref);
        let descriptor = self.image_descriptor(b, deref);
        match op {
            Op::txs => self.size(b, image, descriptor, source(b, TexSrc::Lod)),
            Op::query_levels => {
                let info = self.resource_info(b, image, descriptor, None);
                b.channel(info, 3)
            }
            Op::texture_samples => samples(b, descriptor),
            Op::txf | Op::txf_ms => {
                let coordinate = source(b, TexSrc::Coord).expect("a coordinate");
                let mut addresses: Words = b.channels(coordinate).into_iter().collect();
                for (address, offset) in addresses
                    .iter_mut()
                    .zip(source(b, TexSrc::Offset).map(|offset| b.channels(offset)).unwrap_or_default())
                {
                    *address = b.iadd(*address, offset);
                }
                let level = source(b, TexSrc::Lod).filter(|&level| b.function().scalar_constant(level) != Some(0));
                addresses.extend(source(b, TexSrc::MsIndex).or(level));
                let opcode = if level.is_some() { Opcode::image_load_mip } else { Opcode::image_load };
                let (intrinsic, operands) = texel_access(b, opcode, image, descriptor, &addresses, false);
                self.emit(b, Op::target_value, intrinsic, shape, &operands)
            }
            _ => self.sample(b, value, image, descriptor),
        }
    }

    fn sample(&mut self, b: &mut Builder, value: Value, image: ImageType, descriptor: Value) -> Value {
        let Inst { op, shape, imm, .. } = b.function()[value];
        let deref = b.function().args(value)[0];
        let source = |b: &Builder, source| b.function().tex_source(value, source);
        let sampler = match source(b, TexSrc::Sampler) {
            Some(sampler) => self.descriptor_of(b, sampler, 0, BUFFER_DESCRIPTOR_BYTES),
            None => self.descriptor_of(b, deref, IMAGE_DESCRIPTOR_BYTES, BUFFER_DESCRIPTOR_BYTES),
        };
        let channels =
            |b: &mut Builder, wanted| source(b, wanted).map(|vector| b.channels(vector).to_vec()).unwrap_or_default();
        let mut coordinates = channels(b, TexSrc::Coord);
        let mut comparator = source(b, TexSrc::Comparator);
        let mut gradients = [channels(b, TexSrc::Ddx), channels(b, TexSrc::Ddy)];
        let layer = coordinates.pop_if(|_| image.arrayed && op != Op::lod).map(|layer| b.fround_even(layer));
        if let Some(projector) = source(b, TexSrc::Projector) {
            coordinates
                .iter_mut()
                .chain(&mut comparator)
                .for_each(|part| *part = expr!(b, (fmul {*part} (frcp projector))));
        }
        if image.dim == Dim::Cube {
            coordinates = self.cube_coordinates(b, &coordinates, layer, &mut gradients);
        } else {
            coordinates.extend(layer);
        }
        let offsets = channels(b, TexSrc::Offset).into_iter().zip([0, 8, 16]);
        let offsets: Words = offsets.map(|(offset, shift)| expr!(b, (ishl (iand offset 63) shift))).collect();
        let offsets = offsets.into_iter().reduce(|packed, next| b.ior(packed, next));

        let is_implicit = op.is(Attributes::QUAD) && b.shader.stage == Stage::Fragment;
        let level = source(b, TexSrc::Lod).filter(|&level| b.function().scalar_constant(level) != Some(0));
        let bias = source(b, TexSrc::Bias).filter(|_| is_implicit);
        let min_level = source(b, TexSrc::MinLod);
        let features = [
            (true, isa::Flags::SAMPLER),
            (op == Op::tg4, isa::Flags::GATHER),
            (offsets.is_some(), isa::Flags::OFFSETS),
            (bias.is_some(), isa::Flags::BIAS),
            (comparator.is_some(), isa::Flags::COMPARE),
            (op == Op::txd, isa::Flags::GRADIENTS),
            (level.is_some(), isa::Flags::LOD),
            (min_level.is_some(), isa::Flags::MIN_LOD),
            (!is_implicit && op != Op::txd && level.is_none(), isa::Flags::LOD_ZERO),
        ];
        let flags = features.into_iter().filter(|&(has, _)| has).fold(isa::Flags::LOAD, |all, (_, flag)| all | flag);
        let found = Opcode::find(Format::Mimg, |info| info.flags == flags);
        let Some(opcode) = (if op == Op::lod { Some(Opcode::image_get_lod) } else { found }) else {
            return self.unsupported(b, value, "this combination of texture operands");
        };
        let mut operands = vec![descriptor, sampler];
        operands.extend([offsets, bias, comparator].into_iter().flatten().chain(gradients.concat()).chain(coordinates));
        operands.extend(level.or(min_level));
        let dmask = match imm {
            Imm::Tex(tex) if op == Op::tg4 => 1 << tex.component,
            _ => shape.full_mask() as u8,
        };
        let dim = dim(ImageType { arrayed: layer.is_some(), ..image }, true);
        let addresses = operands.len() as u8 - 2;
        let intrinsic =
            Intrinsic::Image { opcode, dim, dmask, unorm: image.dim == Dim::Rect, coherent: false, addresses };
        let texel =
            self.emit(b, if is_implicit { Op::target_quad } else { Op::target_value }, intrinsic, shape, &operands);
        match imm {
            _ if op == Op::lod => lod_of_a_point(b, value, texel),
            Imm::Tex(Tex { broadcom_order: true, .. }) => b.swizzle(texel, &Tex::TO_BROADCOM_ORDER),
            _ => texel,
        }
    }

    /// A direction becomes two coordinates in [1, 2] and `face + 8 * layer`. Gradients are projected likewise.
    fn cube_coordinates(
        &mut self,
        b: &mut Builder,
        direction: &[Value],
        layer: Option<Value>,
        gradients: &mut [Vec<Value>; 2],
    ) -> Vec<Value> {
        let opcodes = [Opcode::v_cubesc_f32, Opcode::v_cubetc_f32, Opcode::v_cubema_f32, Opcode::v_cubeid_f32];
        let [s, t, twice_major, face] = opcodes.map(|opcode| self.valu(b, opcode, direction));
        let scale = expr!(b, (frcp (fabs twice_major)));
        for gradient in gradients {
            let &[x, y, z] = &gradient[..] else { continue };
            let is_z = expr!(b, (fge face 4.0));
            let is_x = expr!(b, (flt face 2.0));
            let sign = expr!(b, (bcsel (flt twice_major 0.0) {-1.0} 1.0));
            let along_s = expr!(b, (bcsel is_x (fneg (fmul sign z)) (bcsel is_z (fmul sign x) x)));
            let along_t = expr!(b, (bcsel (ior is_x is_z) (fneg y) (fmul sign z)));
            let growth = expr!(b, (fmul (fmul (bcsel is_x x (bcsel is_z z y)) sign) (fmul scale 2.0)));
            *gradient = [(along_s, s), (along_t, t)]
                .map(|(along, at)| expr!(b, (fmul (fsub along (fmul at growth)) scale)))
                .into();
        }
        let slice = layer.map_or(face, |layer| expr!(b, (ffma (fmax layer 0.0) 8.0 face)));
        vec![expr!(b, (ffma s scale 1.5)), expr!(b, (ffma t scale 1.5)), slice]
    }

    pub(super) fn image(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let Inst { op, shape, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        let image = b.shader.image_type(args[0]);
        let descriptor = self.image_descriptor(b, args[0]);
        match op {
            Op::image_deref_size => return Some(self.size(b, image, descriptor, None)),
            Op::image_deref_samples => return Some(samples(b, descriptor)),
            _ => {}
        }
        let mut addresses: Words =
            b.channels(args[1]).into_iter().chain(image.multisampled.then_some(args[2])).collect();
        if image.kind == ImageKind::SubpassInput {
            for axis in 0..2 {
                addresses[axis] =
                    expr!(b, (iadd {addresses[axis]} (f2i {self.argument(b, Argument::Position(axis as u8))} 32)));
            }
        }
        let (kind, opcode, data) = match imm {
            Imm::Atomic(atomic) => {
                let (operation, data) = atomic_operands(b, atomic.op, &args[3..]);
                let format = if image.dim == Dim::Buffer { Format::Mubuf } else { Format::Mimg };
                let Some(opcode) =
                    Opcode::find(format, |info| info.atomic == Some(operation)).filter(|_| shape.bits == 32)
                else {
                    return Some(self.unsupported(b, value, "this atomic operation on an image"));
                };
                (Op::target_atomic, opcode, data)
            }
            _ if op == Op::image_deref_store => {
                (Op::target_effect, Opcode::image_store, b.channels(args[3]).into_iter().collect())
            }
            _ => (Op::target_load, Opcode::image_load, Words::new()),
        };
        let qualifiers =
            b.shader.root_variable(args[0]).map(|id| b.shader.variables[id].decorations.access).unwrap_or_default();
        b.flags |= load_flags(b.shader, value);
        let coherent = qualifiers.intersects(Access::COHERENT | Access::VOLATILE) || b.flags.contains(Flags::ATOMIC);
        let (intrinsic, mut operands) = texel_access(b, opcode, image, descriptor, &addresses, coherent);
        operands.extend(data);
        Some(self.emit(b, kind, intrinsic, shape, &operands)).filter(|_| shape != Shape::NONE)
    }

    fn image_descriptor(&mut self, b: &mut Builder, deref: Value) -> Value {
        let is_buffer = b.shader.image_type(deref).dim == Dim::Buffer;
        self.descriptor_of(b, deref, 0, if is_buffer { BUFFER_DESCRIPTOR_BYTES } else { IMAGE_DESCRIPTOR_BYTES })
    }

    /// The size of a level with the layers after its last axis, and the number of levels in the fourth component.
    fn resource_info(&mut self, b: &mut Builder, image: ImageType, descriptor: Value, level: Option<Value>) -> Value {
        let level = level.unwrap_or_else(|| b.word(0));
        let (intrinsic, operands) = texel_access(b, Opcode::image_get_resinfo, image, descriptor, &[level], false);
        self.emit(b, Op::target_value, intrinsic, TEXEL, &operands)
    }

    fn size(&mut self, b: &mut Builder, image: ImageType, descriptor: Value, level: Option<Value>) -> Value {
        if image.dim == Dim::Buffer {
            return expr!(b, (unpack_64_2x32_split_x {b.channel(descriptor, 1)}));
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
fn samples(b: &mut Builder, descriptor: Value) -> Value {
    expr!(b, (ishl 1 (ubfe (unpack_64_2x32_split_y {b.channel(descriptor, 1)}) 16 4)))
}

/// An access without a sampler. For a buffer texture, loads and stores turn into their buffer forms.
fn texel_access(
    b: &mut Builder,
    opcode: Opcode,
    image: ImageType,
    descriptor: Value,
    addresses: &[Value],
    coherent: bool,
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
        dim: dim(image, false),
        dmask: 0xf,
        unorm: true,
        coherent,
        addresses: addresses.len() as u8,
    };
    (intrinsic, [descriptor].iter().chain(addresses).copied().collect())
}

fn dim(image: ImageType, is_sampled: bool) -> isa::Dim {
    match (image.dim, image.arrayed) {
        (Dim::D1, false) => isa::Dim::D1,
        (Dim::D1, true) => isa::Dim::D1Array,
        (Dim::D3, _) => isa::Dim::D3,
        (Dim::Cube, _) if is_sampled => isa::Dim::Cube,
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
        let [along_x, along_y] =
            [Op::ddx_fine, Op::ddy_fine].map(|op| b.emit(op, b.shape(coordinate), Imm::None, &[coordinate]));
        is_point = expr!(b, (iand is_point (feq (fadd (fabs along_x) (fabs along_y)) 0.0)));
    }
    let level = b.channel(answer, 0);
    let unclamped = b.channel(answer, 1);
    let least = b.float(32, f32::MIN.into());
    let unclamped = b.bcsel(is_point, least, unclamped);
    b.vec(&[level, unclamped])
}
