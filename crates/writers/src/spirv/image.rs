//! Image types, sampling, and storage images.

use ir::*;
use spirv::{Capability, ImageOperands, Op as Spv};

use super::Writer;
use super::module::Id;

impl Writer<'_> {
    pub(super) fn image_type(&mut self, image: ImageType, format: Option<ImageFormat>) -> Id {
        use Capability::*;
        use ImageFormat::*;
        let is_storage = image.kind == ImageKind::Image;
        let (dim, [sampled, storage]) = match image.dim {
            _ if image.kind == ImageKind::SubpassInput => (spirv::Dim::DimSubpassData, [InputAttachment; 2]),
            Dim::D1 => (spirv::Dim::Dim1D, [Sampled1D, Image1D]),
            Dim::D2 if image.multisampled => (spirv::Dim::Dim2D, [Shader, StorageImageMultisample]),
            Dim::D2 | Dim::Rect => (spirv::Dim::Dim2D, [Shader; 2]),
            Dim::D3 => (spirv::Dim::Dim3D, [Shader; 2]),
            Dim::Cube if image.arrayed => (spirv::Dim::DimCube, [SampledCubeArray, ImageCubeArray]),
            Dim::Cube => (spirv::Dim::DimCube, [Shader; 2]),
            Dim::Buffer => (spirv::Dim::DimBuffer, [SampledBuffer, ImageBuffer]),
        };
        self.module.require(if is_storage { storage } else { sampled });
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
        let has = |source| info.sources.position(source).is_some();
        let compares = has(TexSrc::Comparator);
        let instruction = match (op, compares) {
            (txs, _) if has(TexSrc::Lod) => Spv::ImageQuerySizeLod,
            (txs, _) => Spv::ImageQuerySize,
            (lod, _) => Spv::ImageQueryLod,
            (query_levels, _) => Spv::ImageQueryLevels,
            (texture_samples, _) => Spv::ImageQuerySamples,
            (txf | txf_ms, _) => Spv::ImageFetch,
            (tg4, false) => Spv::ImageGather,
            (tg4, true) => Spv::ImageDrefGather,
            (txl | txd, false) => Spv::ImageSampleExplicitLod,
            (txl | txd, true) => Spv::ImageSampleDrefExplicitLod,
            (_, false) => Spv::ImageSampleImplicitLod,
            (_, true) => Spv::ImageSampleDrefImplicitLod,
        };
        let needs_sampler = !matches!(op, txs | query_levels | texture_samples | txf | txf_ms);
        let mut operands = vec![self.texture_operand(value, needs_sampler)];
        let source = |writer: &mut Self, source| Some(writer.operand(value, info.sources.position(source)?));
        operands.extend([TexSrc::Coord, TexSrc::Comparator].into_iter().filter_map(|which| source(self, which)));
        if matches!(op, txs | lod | query_levels | texture_samples) {
            self.module.require(Capability::ImageQuery);
            operands.extend(source(self, TexSrc::Lod));
            return self.module.op(instruction, ty, &operands);
        }
        if instruction == Spv::ImageGather {
            operands.push(self.word(info.component.into()));
        }

        let offset = self.function.tex_source(value, TexSrc::Offset);
        let is_variable = offset.is_some_and(|offset| self.function.constant(offset).is_none());
        let optional = [
            (TexSrc::Bias, ImageOperands::BIAS),
            (TexSrc::Lod, ImageOperands::LOD),
            (TexSrc::Ddx, ImageOperands::GRAD),
            (TexSrc::Ddy, ImageOperands::GRAD),
            (TexSrc::Offset, if is_variable { ImageOperands::OFFSET } else { ImageOperands::CONST_OFFSET }),
            (TexSrc::MsIndex, ImageOperands::SAMPLE),
            (TexSrc::MinLod, ImageOperands::MIN_LOD),
        ];
        let mask = ImageOperands::from_iter(optional.iter().filter(|&&(which, _)| has(which)).map(|&(_, bit)| bit));
        operands.extend((!mask.is_empty()).then_some(mask.bits()));
        operands.extend(optional.into_iter().filter_map(|(which, _)| source(self, which)));
        if is_variable {
            self.module.require(Capability::ImageGatherExtended);
        }
        if has(TexSrc::MinLod) {
            self.module.require(Capability::MinLod);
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

    pub(super) fn image(&mut self, value: Value) -> Id {
        let op = self.function[value].op;
        let deref = self.function.args(value)[0];
        let image = self.shader.image_type(deref);
        let pointer = self.pointer(deref);
        let loaded = self.module.op(Spv::Load, pointer.pointee, &[pointer.id]);
        let mut operands = [vec![self.inherit_non_uniform(loaded, &[pointer])], self.operands(value, 1)].concat();
        if operands.len() > 2 {
            let sample = operands.remove(2);
            operands.extend(image.multisampled.then_some([ImageOperands::SAMPLE.bits(), sample]).into_iter().flatten());
        }
        let lacks_format = image.kind == ImageKind::Image && pointer.pointee == self.image_type(image, None);
        let formatless = |capability| if lacks_format { capability } else { Capability::Shader };
        let (instruction, capability) = match op {
            Op::image_deref_load => (Spv::ImageRead, formatless(Capability::StorageImageReadWithoutFormat)),
            Op::image_deref_store => (Spv::ImageWrite, formatless(Capability::StorageImageWriteWithoutFormat)),
            Op::image_deref_size => (Spv::ImageQuerySize, Capability::ImageQuery),
            _ => (Spv::ImageQuerySamples, Capability::ImageQuery),
        };
        self.module.require(capability);
        if op == Op::image_deref_store {
            return self.module.effect(instruction, &operands);
        }
        let ty = self.result_type(value);
        self.module.op(instruction, ty, &operands)
    }
}
