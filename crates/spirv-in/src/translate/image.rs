//! Sampling, queries, and the reading and writing of storage images.

use front::rvalue::Rvalue;
use ir::{Access, Dim, ImageKind, ImageType, Imm, Op, Shader, Shape, SideTable, TexSrc, TypeId, Value, VarId};
use smallvec::SmallVec;
use spirv::{ImageOperands, Op as Spv};

use super::memory::Pointer;
use super::types::Type;
use super::{Item, Operation, Translator, WRONG_TYPE};
use crate::binary::{Id, Instruction};
use crate::fault::{Fault, Result, ensure};

/// An image, a sampler or both. A combined sampler is an image alone, and a scene takes an image's place.
#[derive(Clone)]
pub struct Handle {
    pub image: Option<Pointer>,
    pub sampler: Option<Pointer>,
}

impl Handle {
    pub fn mark_non_uniform(&mut self) {
        for pointer in self.image.iter_mut().chain(&mut self.sampler) {
            pointer.is_non_uniform = true;
        }
    }
}

#[derive(Clone)]
pub struct Texel {
    pub image: Pointer,
    pub coordinate: Value,
    pub sample: Value,
}

type Sources = SmallVec<[(TexSrc, Value); 8]>;

/// What follows the mask of an image instruction.
#[derive(Default)]
struct Extras {
    sources: Sources,
    /// A gather's offset for each of its four texels.
    offsets: SmallVec<[Value; 4]>,
}

impl Extras {
    fn get(&self, wanted: TexSrc) -> Option<Value> {
        self.sources.iter().find(|&&(source, _)| source == wanted).map(|&(_, value)| value)
    }
}

pub fn is_image_op(op: Spv) -> bool {
    (Spv::ImageSampleImplicitLod as u32..=Spv::ImageQuerySamples as u32).contains(&(op as u32))
        || without_residency(op).is_some()
}

/// The instruction that gives a sparse one's texel alone.
fn without_residency(op: Spv) -> Option<Spv> {
    Some(match op {
        Spv::ImageSparseSampleImplicitLod => Spv::ImageSampleImplicitLod,
        Spv::ImageSparseSampleExplicitLod => Spv::ImageSampleExplicitLod,
        Spv::ImageSparseSampleDrefImplicitLod => Spv::ImageSampleDrefImplicitLod,
        Spv::ImageSparseSampleDrefExplicitLod => Spv::ImageSampleDrefExplicitLod,
        Spv::ImageSparseFetch => Spv::ImageFetch,
        Spv::ImageSparseGather => Spv::ImageGather,
        Spv::ImageSparseDrefGather => Spv::ImageDrefGather,
        Spv::ImageSparseRead => Spv::ImageRead,
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn handle(&self, id: Id) -> Result<Handle> {
        match &self.defined(id)?.item {
            Item::Handle(handle) => Ok(handle.clone()),
            _ => Err(Fault::new(WRONG_TYPE)),
        }
    }

    /// The image of a handle, and its type.
    fn image_of(&self, id: Id) -> Result<(Pointer, ImageType)> {
        let pointer = self.handle(id)?.image.ok_or_else(|| Fault::new(WRONG_TYPE))?;
        let image = self.image_at(&pointer)?;
        Ok((pointer, image))
    }

    fn image_at(&self, pointer: &Pointer) -> Result<ImageType> {
        match *self.types.get(pointer.ty)? {
            Type::Image { image, .. } => Ok(image),
            _ => Err(Fault::new(WRONG_TYPE)),
        }
    }

    /// `OpSampledImage` or `OpImage`.
    pub(super) fn handle_operation(&mut self, operation: Operation) -> Result<Handle> {
        let (image, ty) = self.image_of(operation.get(0)?)?;
        if operation.op == Spv::Image {
            return Ok(Handle { image: Some(image), sampler: None });
        }
        if ty.kind != ImageKind::Texture {
            return Err(Fault::not_offered("giving another sampler to the image of a combined one"));
        }
        Ok(Handle { image: Some(image), sampler: self.handle(operation.get(1)?)?.sampler })
    }

    /// The first `count` components of a vector, as 32-bit floats or integers.
    fn components(&mut self, id: Id, count: u8) -> Result<Value> {
        let value = self.widened(id)?;
        ensure(self.b.shape(value).components >= count, "a coordinate has too few components")?;
        Ok(self.b.swizzle(value, &[0, 1, 2, 3][..count.into()]))
    }

    fn widened(&mut self, id: Id) -> Result<Value> {
        let (scalar, _) = self.types.vector(self.defined(id)?.ty)?;
        if !scalar.is_float() {
            return self.words(id);
        }
        let value = self.leaf(id)?;
        Ok(self.b.convert(Op::f2f, value, 32))
    }

    /// Reads the mask at the front of `words`, and the operands that it names.
    fn extras(&mut self, pointer: &Pointer, image: ImageType, words: &[u32]) -> Result<Extras> {
        let mut extras = Extras::default();
        let Some((&mask, ids)) = words.split_first() else { return Ok(extras) };
        let mask = ImageOperands::from_bits(mask).ok_or_else(|| Fault::new("an image operand is unknown"))?;
        let mut ids = ids.iter().copied();
        let mut next = || ids.next().ok_or_else(|| Fault::new("an operand is missing"));
        let mut access = Access::empty();
        for operand in mask.iter() {
            let (source, count) = match operand {
                ImageOperands::BIAS => (TexSrc::Bias, 1),
                ImageOperands::LOD => (TexSrc::Lod, 1),
                ImageOperands::GRAD => {
                    extras.sources.push((TexSrc::Ddx, self.components(next()?, image.axes())?));
                    (TexSrc::Ddy, image.axes())
                }
                ImageOperands::CONST_OFFSET | ImageOperands::OFFSET => {
                    ensure(
                        image.dim != Dim::Cube && extras.get(TexSrc::Offset).is_none(),
                        "this cannot have an offset",
                    )?;
                    (TexSrc::Offset, image.axes())
                }
                ImageOperands::SAMPLE => (TexSrc::MsIndex, 1),
                ImageOperands::MIN_LOD => (TexSrc::MinLod, 1),
                ImageOperands::CONST_OFFSETS | ImageOperands::OFFSETS => {
                    extras.offsets = self.value(next()?)?.leaves();
                    let are_pairs = extras.offsets.iter().all(|&offset| self.b.shape(offset) == Shape::new(32, 2));
                    ensure(are_pairs && extras.offsets.len() == 4 && image.axes() == 2, WRONG_TYPE)?;
                    continue;
                }
                ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE => {
                    next()?;
                    access |= Access::COHERENT;
                    continue;
                }
                ImageOperands::NON_PRIVATE_TEXEL => {
                    access |= Access::COHERENT;
                    continue;
                }
                ImageOperands::VOLATILE_TEXEL => {
                    access |= Access::VOLATILE;
                    continue;
                }
                // The type of the texel says how it is extended, and the rest are hints.
                _ => continue,
            };
            extras.sources.push((source, self.components(next()?, count)?));
        }
        if image.kind == ImageKind::Image {
            self.qualify(pointer, access)?;
        }
        Ok(extras)
    }

    pub(super) fn image(&mut self, operation: Operation) -> Result<Rvalue> {
        let Some(op) = without_residency(operation.op) else { return Ok(self.plain_image(operation, None)?.into()) };
        let &[_, ty] = &self.types.parts(operation.ty)?[..] else { return Err(Fault::new(WRONG_TYPE)) };
        let mut codes = Vec::new();
        let texel = self.plain_image(Operation { op, ty, ..operation }, Some(&mut codes))?;
        let code = codes.into_iter().reduce(|one, other| self.b.residency_of_both(one, other));
        Ok(code.into_iter().chain([texel]).collect())
    }

    pub(super) fn is_resident(&mut self, operation: Operation) -> Result<Value> {
        let code = self.word(operation.get(0)?)?;
        Ok(self.b.emit(Op::is_sparse_texels_resident, Shape::BOOL, Imm::None, &[code]))
    }

    /// If there are `codes`, the residency code of each lookup is added to them.
    fn plain_image(&mut self, operation: Operation, codes: Option<&mut Vec<Value>>) -> Result<Value> {
        let (pointer, image) = self.image_of(operation.get(0)?)?;
        let is_storage = matches!(image.kind, ImageKind::Image | ImageKind::SubpassInput);
        let whole = match operation.op {
            Spv::ImageQuerySize | Spv::ImageQuerySizeLod | Spv::ImageQueryLevels | Spv::ImageQuerySamples => {
                self.query(operation, &pointer, image)?
            }
            Spv::ImageRead if is_storage => {
                let place = self.texel(&pointer, operation.get(1)?, operation.from(2))?;
                if let Some(codes) = codes {
                    codes.push(self.b.emit(Op::image_deref_residency, Shape::WORD, Imm::None, &place));
                }
                self.b.emit(Op::image_deref_load, Shape::new(32, 4), Imm::None, &place)
            }
            _ if is_storage => return Err(Fault::new("a storage image cannot be sampled")),
            _ => self.lookup(operation, &pointer, image, codes)?,
        };
        // The result may have fewer components than the IR's, or fewer bits.
        let (scalar, count) = self.types.vector(operation.ty)?;
        ensure(count <= self.b.shape(whole).components && scalar.bits() >= 16, WRONG_TYPE)?;
        let wanted = self.b.swizzle(whole, &[0, 1, 2, 3][..count.into()]);
        Ok(self.b.convert(if scalar.is_float() { Op::f2f } else { Op::i2i }, wanted, scalar.bits()))
    }

    fn query(&mut self, operation: Operation, pointer: &Pointer, image: ImageType) -> Result<Value> {
        ensure(image.kind != ImageKind::SubpassInput, WRONG_TYPE)?;
        let deref = self.deref(pointer)?;
        let size = Shape::new(32, image.size_components());
        let has_levels = !image.multisampled && !matches!(image.dim, Dim::Rect | Dim::Buffer);
        let mut sources: Sources = smallvec::smallvec![(TexSrc::Texture, deref)];
        let (op, shape) = match (operation.op, image.kind == ImageKind::Image) {
            (Spv::ImageQuerySize, true) => return Ok(self.b.emit(Op::image_deref_size, size, Imm::None, &[deref])),
            (Spv::ImageQuerySamples, true) if image.multisampled => {
                return Ok(self.b.emit(Op::image_deref_samples, Shape::WORD, Imm::None, &[deref]));
            }
            (Spv::ImageQuerySize, false) if !has_levels => (Op::txs, size),
            (Spv::ImageQuerySizeLod, false) if has_levels => {
                sources.push((TexSrc::Lod, self.word(operation.get(1)?)?));
                (Op::txs, size)
            }
            (Spv::ImageQueryLevels, false) if has_levels => (Op::query_levels, Shape::WORD),
            (Spv::ImageQuerySamples, false) if image.multisampled => (Op::texture_samples, Shape::WORD),
            _ => return Err(Fault::new("an image of this kind has no such query")),
        };
        Ok(self.b.texture(op, shape, &sources, 0))
    }

    /// Sampling, fetching, gathering, or asking for the level.
    fn lookup(
        &mut self,
        operation: Operation,
        pointer: &Pointer,
        image: ImageType,
        mut codes: Option<&mut Vec<Value>>,
    ) -> Result<Value> {
        use Spv::*;
        let op = operation.op;
        let projects = matches!(
            op,
            ImageSampleProjImplicitLod
                | ImageSampleProjExplicitLod
                | ImageSampleProjDrefImplicitLod
                | ImageSampleProjDrefExplicitLod
        );
        let compares = matches!(op, ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageDrefGather)
            || matches!(op, ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod);
        let fixed = if compares || op == ImageGather { 3 } else { 2 };
        let extras = self.extras(pointer, image, operation.from(fixed))?;
        let mut ir_op = lookup_op(op, image, &extras)?;
        let Extras { mut sources, offsets } = extras;

        sources.push((TexSrc::Texture, self.deref(pointer)?));
        if op != ImageFetch && image.kind == ImageKind::Texture {
            let sampler =
                self.handle(operation.get(0)?)?.sampler.ok_or_else(|| Fault::new("the image has no sampler"))?;
            sources.push((TexSrc::Sampler, self.deref(&sampler)?));
        }
        let count = if op == ImageQueryLod { image.axes() } else { image.coordinates() };
        sources.push((TexSrc::Coord, self.components(operation.get(1)?, count)?));
        if projects {
            ensure(!image.arrayed && image.dim != Dim::Cube, "an image of this kind cannot be projected")?;
            let whole = self.components(operation.get(1)?, count + 1)?;
            sources.push((TexSrc::Projector, self.b.channel(whole, count)));
        }
        if compares {
            ensure(image.texel.is_float() && image.dim != Dim::D3, "an image of this kind has no depth")?;
            sources.push((TexSrc::Comparator, self.components(operation.get(2)?, 1)?));
        }
        if ir_op == Op::txf && !matches!(image.dim, Dim::Rect | Dim::Buffer) && !has(&sources, TexSrc::Lod) {
            sources.push((TexSrc::Lod, self.b.word(0)));
        }
        if matches!(ir_op, Op::tex | Op::txb | Op::lod) && !self.b.shader.has_quads() {
            // Only quads have the neighbours that an implicit level comes from. Elsewhere it is the base level.
            ensure(
                ir_op == Op::tex && !has(&sources, TexSrc::MinLod),
                "only a shader with derivatives has an implicit level",
            )?;
            ir_op = Op::txl;
            sources.push((TexSrc::Lod, self.b.float(32, 0.0)));
        }

        let channel = if op == ImageGather { self.known(operation.get(2)?)? } else { 0 };
        ensure(channel < 4, "a texel has no such channel")?;
        let components = match ir_op {
            Op::lod => 2,
            _ if compares && ir_op != Op::tg4 => 1,
            _ => 4,
        };
        let shape = Shape::new(32, components);
        let mut look_up = |b: &mut ir::Builder, sources: &Sources| {
            if let Some(codes) = &mut codes {
                codes.push(b.texture_residency(ir_op, sources, channel as u8));
            }
            b.texture(ir_op, shape, sources, channel as u8)
        };
        if offsets.is_empty() {
            return Ok(look_up(&mut self.b, &sources));
        }
        // Each offset selects the texel at the origin of its own footprint, which a gather gives last.
        let mut texels = SmallVec::<[Value; 4]>::new();
        for offset in offsets {
            sources.push((TexSrc::Offset, offset));
            let gathered = look_up(&mut self.b, &sources);
            sources.pop();
            texels.push(self.b.channel(gathered, 3));
        }
        Ok(self.b.vec(&texels))
    }

    /// The operands that say which texel of a storage image is meant.
    fn texel(&mut self, pointer: &Pointer, coordinate: Id, extras: &[u32]) -> Result<[Value; 3]> {
        let image = self.image_at(pointer)?;
        let extras = self.extras(pointer, image, extras)?;
        let sample = extras.get(TexSrc::MsIndex);
        if extras.sources.len() > usize::from(sample.is_some()) {
            return Err(Fault::not_offered("a level or an offset in a storage image"));
        }
        let coordinate = self.components(coordinate, image.coordinates())?;
        let sample = sample.unwrap_or_else(|| self.b.word(0));
        Ok([self.deref(pointer)?, coordinate, sample])
    }

    pub(super) fn image_write(&mut self, instruction: Instruction) -> Result<()> {
        let [image, coordinate, data] = instruction.take()?;
        let (pointer, image) = self.image_of(image)?;
        ensure(image.kind == ImageKind::Image, "only a storage image can be written")?;
        let [deref, coordinate, sample] = self.texel(&pointer, coordinate, instruction.from(3))?;
        let data = self.widened(data)?;
        let mut channels = self.b.channels(data);
        // The image's format has no more channels than are given.
        channels.resize(4, self.b.word(0));
        let data = if self.b.shape(data).components == 4 { data } else { self.b.vec(&channels) };
        self.b.emit(Op::image_deref_store, Shape::NONE, Imm::None, &[deref, coordinate, sample, data]);
        Ok(())
    }

    pub(super) fn texel_pointer(&mut self, operation: Operation) -> Result<Texel> {
        let [image, coordinate, sample] = operation.take()?;
        let image = self.pointer(image)?;
        let ty = self.image_at(&image)?;
        ensure(ty.kind == ImageKind::Image, WRONG_TYPE)?;
        Ok(Texel { image, coordinate: self.components(coordinate, ty.coordinates())?, sample: self.word(sample)? })
    }
}

fn has(sources: &Sources, wanted: TexSrc) -> bool {
    sources.iter().any(|&(source, _)| source == wanted)
}

/// The IR's op for a lookup, if the image and the optional operands suit it.
fn lookup_op(op: Spv, image: ImageType, extras: &Extras) -> Result<Op> {
    use TexSrc::*;
    let has = |source| extras.get(source).is_some();
    let (ir_op, allowed): (Op, &[TexSrc]) = match op {
        Spv::ImageFetch if image.multisampled => (Op::txf_ms, &[MsIndex, Offset]),
        Spv::ImageFetch if image.dim == Dim::Buffer => (Op::txf, &[]),
        Spv::ImageFetch if image.dim != Dim::Cube => (Op::txf, &[Lod, Offset]),
        Spv::ImageFetch | Spv::ImageRead | Spv::ImageQueryFormat | Spv::ImageQueryOrder => {
            return Err(Fault::new("an image of this kind has no such instruction"));
        }
        _ if image.multisampled || image.dim == Dim::Buffer => return Err(Fault::new("this image cannot be filtered")),
        Spv::ImageQueryLod => (Op::lod, &[]),
        Spv::ImageGather | Spv::ImageDrefGather => {
            ensure(matches!(image.dim, Dim::D2 | Dim::Cube | Dim::Rect), "an image of this kind has no gather")?;
            (Op::tg4, &[Offset])
        }
        _ if has(Lod) => (Op::txl, &[Lod, Offset]),
        _ if has(Ddx) => (Op::txd, &[Ddx, Ddy, Offset, MinLod]),
        _ if has(Bias) => (Op::txb, &[Bias, Offset, MinLod]),
        _ => (Op::tex, &[Offset, MinLod]),
    };
    let has_lone_offsets = ir_op == Op::tg4 && !has(Offset);
    let all_suit = extras.sources.iter().all(|(source, _)| allowed.contains(source));
    ensure(
        all_suit && (extras.offsets.is_empty() || has_lone_offsets),
        "an image operand does not suit this instruction",
    )?;
    Ok(ir_op)
}

/// Makes a sampler a shadow type if it compares, and a plain one if it filters without comparing. SPIR-V leaves that to
/// each instruction, and the other languages want it in the type.
pub fn infer_comparisons(shader: &mut Shader) {
    let function = &shader.function;
    let mut compares = SideTable::<VarId, Option<bool>>::default();
    for lookup in function.filter(|value| matches!(function[value].op, Op::tex | Op::txb | Op::txl | Op::txd | Op::tg4))
    {
        let sampler = function.tex_source(lookup, TexSrc::Sampler).unwrap_or(function.args(lookup)[0]);
        // A sampler inside a struct, which only OpenGL has, stays as it is declared.
        let is_in_struct = shader.deref_path(sampler).iter().any(|&link| function[link].op == Op::deref_struct);
        if let Some(variable) = shader.root_variable(sampler).filter(|_| !is_in_struct) {
            *compares[variable].get_or_insert(false) |= function.tex_source(lookup, TexSrc::Comparator).is_some();
        }
    }
    for id in shader.variables.handles() {
        if let Some(shadow) = compares[id] {
            shader.variables[id].ty = with_shadow(&mut shader.types, shader.variables[id].ty, shadow);
        }
    }
    for deref in shader.function.filter(|value| shader.function[value].op.is_deref()) {
        if let Some(shadow) = shader.root_variable(deref).and_then(|variable| compares[variable])
            && let Imm::Deref(pointee) = &mut shader.function[deref].imm
        {
            pointee.ty = with_shadow(&mut shader.types, pointee.ty, shadow);
        }
    }
}

fn with_shadow(types: &mut ir::Types, ty: TypeId, shadow: bool) -> TypeId {
    match types[ty] {
        ir::Type::Array { element, length } => {
            let element = with_shadow(types, element, shadow);
            types.array(element, length)
        }
        ir::Type::Image(image) => types.intern(ir::Type::Image(ImageType { shadow, ..image })),
        ir::Type::Sampler { .. } => types.intern(ir::Type::Sampler { shadow }),
        _ => ty,
    }
}
