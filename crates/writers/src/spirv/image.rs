//! Image types, sampling, and storage images.

use ir::*;
use spirv::{Capability, ImageOperands, Op as Spv};

use super::Writer;
use super::module::Id;
use crate::typed::sparse_texel_type;

impl Writer<'_> {
    pub(super) fn image_type(&mut self, image: ImageType, format: Option<ImageFormat>) -> Id {
        use Capability::*;
        use ImageFormat::*;
        let is_storage = image.kind == ImageKind::Image;
        let either = |sampled, storage| if is_storage { storage } else { sampled };
        let (dim, capability) = match image.dim {
            _ if image.kind == ImageKind::SubpassInput => (spirv::Dim::DimSubpassData, InputAttachment),
            Dim::D1 => (spirv::Dim::Dim1D, either(Sampled1D, Image1D)),
            Dim::D2 if image.multisampled => (spirv::Dim::Dim2D, either(Shader, StorageImageMultisample)),
            Dim::D2 | Dim::Rect => (spirv::Dim::Dim2D, Shader),
            Dim::D3 => (spirv::Dim::Dim3D, Shader),
            Dim::Cube if image.arrayed => (spirv::Dim::DimCube, either(SampledCubeArray, ImageCubeArray)),
            Dim::Cube => (spirv::Dim::DimCube, Shader),
            Dim::Buffer => (spirv::Dim::DimBuffer, either(SampledBuffer, ImageBuffer)),
        };
        self.module.require(capability);
        if is_storage && image.multisampled && image.arrayed {
            self.module.require(ImageMSArray);
        }
        let basic = [
            Rgba32f, Rgba16f, R32f, Rgba8, Rgba8Snorm, Rgba32i, Rgba16i, Rgba8i, R32i, Rgba32ui, Rgba16ui, Rgba8ui,
            R32ui,
        ];
        if format.is_some_and(|format| !basic.contains(&format)) {
            self.module.require(StorageImageExtendedFormats);
        }
        let texel = self.vector(image.texel, 1);
        let format = format.map_or(0, |format| format as u32 + 1);
        // The `Sampled` operand: 1 is with a sampler, and 2 without.
        let usage = if matches!(image.kind, ImageKind::Sampler | ImageKind::Texture) { 1 } else { 2 };
        let [shadow, arrayed, multisampled] = [image.shadow, image.arrayed, image.multisampled].map(u32::from);
        self.module.ty(Spv::TypeImage, &[texel, dim as u32, shadow, arrayed, multisampled, usage, format])
    }

    /// A buffer texture has no sampler.
    pub(super) fn sampled_image_type(&mut self, image: ImageType) -> Id {
        let plain = self.image_type(image, None);
        if image.dim == Dim::Buffer { plain } else { self.module.ty(Spv::TypeSampledImage, &[plain]) }
    }

    /// The first operand of a texture instruction: with its sampler, or without.
    fn texture_operand(&mut self, value: Value, needs_sampler: bool) -> Id {
        let deref = self.function.args(value)[0];
        let image = self.shader.image_type(deref);
        let texture = self.pointer(deref);
        let loaded = self.module.op(Spv::Load, texture.pointee, &[texture.id]);
        self.inherit_non_uniform(loaded, &[texture]);
        let plain = self.image_type(image, None);
        match self.function.tex_source(value, TexSrc::Sampler) {
            Some(sampler) if needs_sampler => {
                let sampler = self.pointer(sampler);
                let ty = self.sampled_image_type(image);
                let state = self.module.op(Spv::Load, sampler.pointee, &[sampler.id]);
                self.inherit_non_uniform(state, &[sampler]);
                let combined = self.module.op(Spv::SampledImage, ty, &[loaded, state]);
                self.inherit_non_uniform(combined, &[texture, sampler])
            }
            _ if needs_sampler || texture.pointee == plain => loaded,
            _ => {
                let alone = self.module.op(Spv::Image, plain, &[loaded]);
                self.inherit_non_uniform(alone, &[texture])
            }
        }
    }

    pub(super) fn texture(&mut self, value: Value, info: Tex) -> Id {
        use Op::*;
        let Inst { op, shape, .. } = self.function[value];
        let ty = self.result_type(value);
        let compares = info.sources.position(TexSrc::Comparator).is_some();
        let instruction = texture_instruction(op, info);
        let needs_sampler = !matches!(op, txs | query_levels | texture_samples | txf | txf_ms);
        let mut operands = vec![self.texture_operand(value, needs_sampler)];
        let source = |writer: &mut Self, source| Some(writer.operand(value, info.sources.position(source)?));
        operands.extend(source(self, TexSrc::Coord));
        operands.extend(source(self, TexSrc::Comparator));
        if matches!(op, txs | lod | query_levels | texture_samples) {
            self.module.require(Capability::ImageQuery);
            operands.extend(source(self, TexSrc::Lod));
            return self.module.op(instruction, ty, &operands);
        }
        if instruction == Spv::ImageGather {
            operands.push(self.word(info.component.into()));
        }

        self.image_operands(value, info, &mut operands);
        if info.residency {
            return self.residency(value, instruction, &operands);
        }
        if !compares || op == tg4 || shape.components == 1 {
            return self.module.op(instruction, ty, &operands);
        }
        // `shadow2D` and its kin, in OpenGL's default depth mode.
        let float = self.vector(Scalar::F32, 1);
        let one = self.constant(Scalar::F32, &[float_bits(1.0, 32)]);
        let passed = self.module.op(instruction, float, &operands);
        self.module.op(Spv::CompositeConstruct, ty, &[passed, passed, passed, one])
    }

    /// The sparse form of `instruction`, which gives a texel as well as the code.
    fn residency(&mut self, code: Value, instruction: Spv, operands: &[Id]) -> Id {
        let sparse = match instruction {
            Spv::ImageSampleImplicitLod => Spv::ImageSparseSampleImplicitLod,
            Spv::ImageSampleExplicitLod => Spv::ImageSparseSampleExplicitLod,
            Spv::ImageSampleDrefImplicitLod => Spv::ImageSparseSampleDrefImplicitLod,
            Spv::ImageSampleDrefExplicitLod => Spv::ImageSparseSampleDrefExplicitLod,
            Spv::ImageFetch => Spv::ImageSparseFetch,
            Spv::ImageGather => Spv::ImageSparseGather,
            Spv::ImageDrefGather => Spv::ImageSparseDrefGather,
            _ => Spv::ImageSparseRead,
        };
        self.module.require(Capability::SparseResidency);
        let code_type = self.result_type(code);
        let texel_type = self.ty(sparse_texel_type(self.shader, code), None);
        let pair_type = self.module.ty(Spv::TypeStruct, &[code_type, texel_type]);
        let pair = self.module.op(sparse, pair_type, operands);
        if let Some(lookup) = self.function.texel_of_code(code) {
            let texel = self.module.op(Spv::CompositeExtract, texel_type, &[pair, 1]);
            self.sparse_texel = Some((lookup, texel));
        }
        self.module.op(Spv::CompositeExtract, code_type, &[pair, 0])
    }

    /// Appends the mask of the optional operands, and then those in the order of its bits.
    fn image_operands(&mut self, value: Value, info: Tex, operands: &mut Vec<Id>) {
        let offset = self.function.tex_source(value, TexSrc::Offset);
        let has_computed_offset = offset.is_some_and(|offset| self.function.constant(offset).is_none());
        let optional = [
            (TexSrc::Bias, ImageOperands::BIAS),
            (TexSrc::Lod, ImageOperands::LOD),
            (TexSrc::Ddx, ImageOperands::GRAD),
            (TexSrc::Ddy, ImageOperands::GRAD),
            (TexSrc::Offset, if has_computed_offset { ImageOperands::OFFSET } else { ImageOperands::CONST_OFFSET }),
            (TexSrc::MsIndex, ImageOperands::SAMPLE),
            (TexSrc::MinLod, ImageOperands::MIN_LOD),
        ];
        let mask_position = operands.len();
        let mut mask = ImageOperands::empty();
        for (source, bit) in optional {
            if let Some(position) = info.sources.position(source) {
                mask |= bit;
                operands.push(self.operand(value, position));
            }
        }
        if !mask.is_empty() {
            operands.insert(mask_position, mask.bits());
        }
        if has_computed_offset {
            self.module.require(Capability::ImageGatherExtended);
        }
        if mask.contains(ImageOperands::MIN_LOD) {
            self.module.require(Capability::MinLod);
        }
    }

    pub(super) fn image(&mut self, value: Value) -> Id {
        let op = self.function[value].op;
        let deref = self.function.args(value)[0];
        let image = self.shader.image_type(deref);
        let pointer = self.pointer(deref);
        let loaded = self.module.op(Spv::Load, pointer.pointee, &[pointer.id]);
        self.inherit_non_uniform(loaded, &[pointer]);
        let mut operands = vec![loaded];
        operands.extend(self.operands(value, 1));
        if operands.len() > 2 {
            let sample = operands.remove(2);
            if image.multisampled {
                operands.extend([ImageOperands::SAMPLE.bits(), sample]);
            }
        }
        let lacks_format = image.kind == ImageKind::Image && pointer.pointee == self.image_type(image, None);
        let formatless = |capability| if lacks_format { capability } else { Capability::Shader };
        let (instruction, capability) = match op {
            Op::image_deref_load | Op::image_deref_residency => {
                (Spv::ImageRead, formatless(Capability::StorageImageReadWithoutFormat))
            }
            Op::image_deref_store => (Spv::ImageWrite, formatless(Capability::StorageImageWriteWithoutFormat)),
            Op::image_deref_size => (Spv::ImageQuerySize, Capability::ImageQuery),
            _ => (Spv::ImageQuerySamples, Capability::ImageQuery),
        };
        self.module.require(capability);
        if op == Op::image_deref_residency {
            return self.residency(value, instruction, &operands);
        }
        if op == Op::image_deref_store {
            return self.module.effect(instruction, &operands);
        }
        let ty = self.result_type(value);
        self.module.op(instruction, ty, &operands)
    }
}

fn texture_instruction(op: Op, info: Tex) -> Spv {
    let has = |source| info.sources.position(source).is_some();
    let compares = has(TexSrc::Comparator);
    match op {
        Op::txs if has(TexSrc::Lod) => Spv::ImageQuerySizeLod,
        Op::txs => Spv::ImageQuerySize,
        Op::lod => Spv::ImageQueryLod,
        Op::query_levels => Spv::ImageQueryLevels,
        Op::texture_samples => Spv::ImageQuerySamples,
        Op::txf | Op::txf_ms => Spv::ImageFetch,
        Op::tg4 if compares => Spv::ImageDrefGather,
        Op::tg4 => Spv::ImageGather,
        Op::txl | Op::txd if compares => Spv::ImageSampleDrefExplicitLod,
        Op::txl | Op::txd => Spv::ImageSampleExplicitLod,
        _ if compares => Spv::ImageSampleDrefImplicitLod,
        _ => Spv::ImageSampleImplicitLod,
    }
}
