//! The texture functions: GLSL 4.60 section 8.9.
//!
//! Their hundreds of overloads follow from the words in a name and the type of the sampler. One list of parameters,
//! [`TextureFunction::parameters`], gives both the signatures and the meaning of each argument.

use bitflags::bitflags;
use front::rvalue::Rvalue;
use ir::{Builder, Dim, ImageKind, ImageType, Op, Scalar, Stage, TexSrc, Type, TypeId, Types, Value};
use smallvec::SmallVec;

use super::Arguments;
use super::functions::SAMPLE_COUNTS;
use crate::dialect::{Dialect, Gate, NEVER, Stages, since, with};
use crate::extensions::Extension::*;
use crate::features::*;
use crate::signature::{Parameter, Passing, Signature};

pub(super) struct TextureFunction {
    pub name: &'static str,
    pub gate: Gate,
    words: Words,
    /// For a function named after its sampler: which that is, with [`Words::ARRAY`] and [`Words::SHADOW`].
    dim: Option<Dim>,
}

bitflags! {
    /// The parts of a function's name.
    #[derive(Clone, Copy)]
    struct Words: u16 {
        const PROJ = 1;
        const LOD = 1 << 1;
        const GRAD = 1 << 2;
        const OFFSET = 1 << 3;
        const OFFSETS = 1 << 4;
        const CLAMP = 1 << 5;
        const FETCH = 1 << 6;
        const GATHER = 1 << 7;
        const SIZE = 1 << 8;
        const LEVELS = 1 << 9;
        const SAMPLES = 1 << 10;
        const QUERY_LOD = 1 << 11;
        const ARRAY = 1 << 12;
        const SHADOW = 1 << 13;
        /// The result is a residency code, and the texel comes through an `out` parameter.
        const SPARSE = 1 << 14;
    }
}

const ARB_LOD: Gate = with(&[ARB_shader_texture_lod]);
const CLAMP: Gate = with(&[ARB_sparse_texture_clamp]);
const EXT_LOD: Gate = with(&[EXT_shader_texture_lod]);
const GATHER: Gate = since(400, 310).or(&[ARB_texture_gather, ARB_gpu_shader5]);
/// Gathering with a choice of channel, from shadow samplers and from rectangles.
const FULL_GATHER: Gate = since(400, 310).or(&[ARB_gpu_shader5]);
const OLD: Gate = DESKTOP.removed(420);
const OLD_3D: Gate = OLD.or(&[OES_texture_3D]);
const OLD_ES: Gate = ALWAYS.removed(420);
/// Before GLSL 1.30, a fragment shader cannot choose the level.
const OLD_LOD_IN_FRAGMENT: Gate = since(130, NEVER).or(&[ARB_shader_texture_lod]);

macro_rules! texture_functions {
    ($($name:ident: $gate:expr, [$($word:ident)*] $(, $dim:ident)?;)+) => {
        pub(super) static TEXTURE_FUNCTIONS: &[TextureFunction] = &[$(TextureFunction {
            name: stringify!($name),
            gate: $gate,
            words: Words::empty()$(.union(Words::$word))*,
            dim: texture_functions!(@dim $($dim)?),
        },)+];
    };
    (@dim) => { None };
    (@dim $dim:ident) => { Some(Dim::$dim) };
}

texture_functions! {
    texture: V130, [];
    textureOffset: V130, [OFFSET];
    textureLod: V130, [LOD];
    textureLodOffset: V130, [LOD OFFSET];
    textureGrad: V130, [GRAD];
    textureGradOffset: V130, [GRAD OFFSET];
    textureProj: V130, [PROJ];
    textureProjOffset: V130, [PROJ OFFSET];
    textureProjLod: V130, [PROJ LOD];
    textureProjLodOffset: V130, [PROJ LOD OFFSET];
    textureProjGrad: V130, [PROJ GRAD];
    textureProjGradOffset: V130, [PROJ GRAD OFFSET];
    textureClampARB: CLAMP, [CLAMP];
    textureOffsetClampARB: CLAMP, [OFFSET CLAMP];
    textureGradClampARB: CLAMP, [GRAD CLAMP];
    textureGradOffsetClampARB: CLAMP, [GRAD OFFSET CLAMP];
    texelFetch: V130, [FETCH];
    texelFetchOffset: V130, [FETCH OFFSET];
    textureGather: GATHER, [GATHER];
    textureGatherOffset: GATHER, [GATHER OFFSET];
    textureGatherOffsets: GPU_SHADER5, [GATHER OFFSETS];
    sparseTextureARB: SPARSE, [SPARSE];
    sparseTextureOffsetARB: SPARSE, [SPARSE OFFSET];
    sparseTextureLodARB: SPARSE, [SPARSE LOD];
    sparseTextureLodOffsetARB: SPARSE, [SPARSE LOD OFFSET];
    sparseTextureGradARB: SPARSE, [SPARSE GRAD];
    sparseTextureGradOffsetARB: SPARSE, [SPARSE GRAD OFFSET];
    sparseTextureClampARB: CLAMP, [SPARSE CLAMP];
    sparseTextureOffsetClampARB: CLAMP, [SPARSE OFFSET CLAMP];
    sparseTextureGradClampARB: CLAMP, [SPARSE GRAD CLAMP];
    sparseTextureGradOffsetClampARB: CLAMP, [SPARSE GRAD OFFSET CLAMP];
    sparseTexelFetchARB: SPARSE, [SPARSE FETCH];
    sparseTexelFetchOffsetARB: SPARSE, [SPARSE FETCH OFFSET];
    sparseTextureGatherARB: SPARSE, [SPARSE GATHER];
    sparseTextureGatherOffsetARB: SPARSE, [SPARSE GATHER OFFSET];
    sparseTextureGatherOffsetsARB: SPARSE, [SPARSE GATHER OFFSETS];
    textureSize: V130, [SIZE];
    textureQueryLevels: since(430, NEVER).or(&[ARB_texture_query_levels]), [LEVELS];
    textureSamples: SAMPLE_COUNTS, [SAMPLES];
    textureQueryLod: since(400, NEVER).only(Stages::QUADS), [QUERY_LOD];
    textureQueryLOD: with(&[ARB_texture_query_lod]).only(Stages::FRAGMENT), [QUERY_LOD];

    // 8.9.5 The functions named after their sampler.
    texture1D: OLD, [], D1;
    texture1DLod: OLD, [LOD], D1;
    texture1DGradARB: ARB_LOD, [GRAD], D1;
    texture1DProj: OLD, [PROJ], D1;
    texture1DProjLod: OLD, [PROJ LOD], D1;
    texture1DProjGradARB: ARB_LOD, [PROJ GRAD], D1;
    texture1DArray: with(&[EXT_texture_array]), [ARRAY], D1;
    texture1DArrayLod: with(&[EXT_texture_array]), [ARRAY LOD], D1;
    texture2D: OLD_ES, [], D2;
    texture2DLod: OLD_ES, [LOD], D2;
    texture2DGradARB: ARB_LOD, [GRAD], D2;
    texture2DLodEXT: EXT_LOD, [LOD], D2;
    texture2DGradEXT: EXT_LOD, [GRAD], D2;
    texture2DProj: OLD_ES, [PROJ], D2;
    texture2DProjLod: OLD_ES, [PROJ LOD], D2;
    texture2DProjGradARB: ARB_LOD, [PROJ GRAD], D2;
    texture2DProjLodEXT: EXT_LOD, [PROJ LOD], D2;
    texture2DProjGradEXT: EXT_LOD, [PROJ GRAD], D2;
    texture2DArray: with(&[EXT_texture_array]), [ARRAY], D2;
    texture2DArrayLod: with(&[EXT_texture_array]), [ARRAY LOD], D2;
    texture3D: OLD_3D, [], D3;
    texture3DLod: OLD_3D, [LOD], D3;
    texture3DGradARB: ARB_LOD, [GRAD], D3;
    texture3DProj: OLD_3D, [PROJ], D3;
    texture3DProjLod: OLD_3D, [PROJ LOD], D3;
    texture3DProjGradARB: ARB_LOD, [PROJ GRAD], D3;
    textureCube: OLD_ES, [], Cube;
    textureCubeLod: OLD_ES, [LOD], Cube;
    textureCubeGradARB: ARB_LOD, [GRAD], Cube;
    textureCubeLodEXT: EXT_LOD, [LOD], Cube;
    textureCubeGradEXT: EXT_LOD, [GRAD], Cube;
    texture2DRect: OLD, [], Rect;
    texture2DRectGradARB: ARB_LOD, [GRAD], Rect;
    texture2DRectProj: OLD, [PROJ], Rect;
    texture2DRectProjGradARB: ARB_LOD, [PROJ GRAD], Rect;
    shadow1D: OLD, [SHADOW], D1;
    shadow1DLod: OLD, [SHADOW LOD], D1;
    shadow1DGradARB: ARB_LOD, [SHADOW GRAD], D1;
    shadow1DProj: OLD, [SHADOW PROJ], D1;
    shadow1DProjLod: OLD, [SHADOW PROJ LOD], D1;
    shadow1DProjGradARB: ARB_LOD, [SHADOW PROJ GRAD], D1;
    shadow1DArray: with(&[EXT_texture_array]), [SHADOW ARRAY], D1;
    shadow1DArrayLod: with(&[EXT_texture_array]), [SHADOW ARRAY LOD], D1;
    shadow2D: OLD, [SHADOW], D2;
    shadow2DLod: OLD, [SHADOW LOD], D2;
    shadow2DGradARB: ARB_LOD, [SHADOW GRAD], D2;
    shadow2DEXT: with(&[EXT_shadow_samplers]), [SHADOW], D2;
    shadow2DProj: OLD, [SHADOW PROJ], D2;
    shadow2DProjLod: OLD, [SHADOW PROJ LOD], D2;
    shadow2DProjGradARB: ARB_LOD, [SHADOW PROJ GRAD], D2;
    shadow2DProjEXT: with(&[EXT_shadow_samplers]), [SHADOW PROJ], D2;
    shadow2DArray: with(&[EXT_texture_array]), [SHADOW ARRAY], D2;
    shadow2DRect: OLD, [SHADOW], Rect;
    shadow2DRectGradARB: ARB_LOD, [SHADOW GRAD], Rect;
    shadow2DRectProj: OLD, [SHADOW PROJ], Rect;
    shadow2DRectProjGradARB: ARB_LOD, [SHADOW PROJ GRAD], Rect;
}

/// What an argument after the sampler means.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Source(TexSrc),
    /// A coordinate with the comparator and the projector, if any, packed after it.
    Packed,
    Offsets,
    Component,
    /// Where a sparse lookup puts its texel.
    Texel,
}

/// A parameter after the sampler.
struct Slot {
    role: Role,
    scalar: Scalar,
    components: u8,
}

impl Slot {
    fn floats(source: TexSrc, components: u8) -> Self {
        Self { role: Role::Source(source), scalar: Scalar::F32, components }
    }

    fn ints(source: TexSrc, components: u8) -> Self {
        Self { role: Role::Source(source), scalar: Scalar::I32, components }
    }

    /// Such a parameter comes last.
    fn is_optional(&self) -> bool {
        matches!(self.role, Role::Source(TexSrc::Bias) | Role::Component)
    }
}

type Slots = SmallVec<[Slot; 6]>;

impl TextureFunction {
    fn has(&self, words: Words) -> bool {
        self.words.intersects(words)
    }

    /// Whether the function has an overload for this type of texture.
    fn takes(&self, image: ImageType, dialect: &Dialect) -> bool {
        let ImageType { kind, dim, texel, arrayed, multisampled, shadow } = image;
        let needs_no_sampler = self.has(Words::FETCH | Words::SIZE | Words::LEVELS | Words::SAMPLES);
        if kind != ImageKind::Sampler && !(kind == ImageKind::Texture && needs_no_sampler) {
            return false;
        }
        if let Some(named) = self.dim {
            return (dim, arrayed, shadow) == (named, self.has(Words::ARRAY), self.has(Words::SHADOW))
                && texel == Scalar::F32
                && !multisampled;
        }
        let is_filtered = !multisampled && dim != Dim::Buffer;
        let is_layered_shadow = shadow && (dim == Dim::Cube || (dim == Dim::D2 && arrayed));
        let forbids = |words, is_unfit: bool| self.has(words) && is_unfit;
        !(forbids(Words::SAMPLES, !multisampled)
            || forbids(Words::LEVELS | Words::QUERY_LOD | Words::LOD | Words::CLAMP, !has_levels(image))
            || forbids(Words::SPARSE, matches!(dim, Dim::D1 | Dim::Buffer))
            || forbids(Words::FETCH, shadow || dim == Dim::Cube)
            || forbids(Words::OFFSET | Words::OFFSETS, dim == Dim::Cube || !is_filtered)
            || forbids(Words::PROJ, dim == Dim::Cube || arrayed)
            || forbids(Words::LOD, is_layered_shadow && !dialect.allows(SHADOW_LOD))
            || forbids(Words::GRAD, shadow && dim == Dim::Cube && arrayed)
            || forbids(Words::GATHER, matches!(dim, Dim::D1 | Dim::D3))
            || forbids(Words::GATHER, (shadow || dim == Dim::Rect) && !dialect.allows(FULL_GATHER))
            || (!needs_no_sampler && !is_filtered))
    }

    /// The parameters after the sampler.
    fn parameters(&self, image: ImageType) -> Slots {
        let mut slots = if self.has(Words::SIZE | Words::LEVELS | Words::SAMPLES | Words::QUERY_LOD | Words::FETCH) {
            self.query_or_fetch_parameters(image)
        } else {
            self.sampling_parameters(image)
        };
        if self.is_sparse() {
            let required = slots.iter().filter(|slot| !slot.is_optional()).count();
            let components = if self.answer(image) == TypeId::FLOAT { 1 } else { 4 };
            slots.insert(required, Slot { role: Role::Texel, scalar: image.texel, components });
        }
        slots
    }

    pub(super) fn is_sparse(&self) -> bool {
        self.has(Words::SPARSE)
    }

    pub(super) fn passing(&self, position: usize, image: ImageType) -> Passing {
        let is_texel = self.is_sparse() && position > 0 && self.parameters(image)[position - 1].role == Role::Texel;
        if is_texel { Passing::Out } else { Passing::In }
    }

    fn query_or_fetch_parameters(&self, image: ImageType) -> Slots {
        let mut slots = Slots::new();
        if self.has(Words::QUERY_LOD) {
            slots.push(Slot::floats(TexSrc::Coord, image.axes()));
        }
        if self.has(Words::FETCH) {
            slots.push(Slot::ints(TexSrc::Coord, image.coordinates()));
        }
        if self.has(Words::FETCH | Words::SIZE) && has_levels(image) {
            slots.push(Slot::ints(TexSrc::Lod, 1));
        }
        if self.has(Words::FETCH) && image.multisampled {
            slots.push(Slot::ints(TexSrc::MsIndex, 1));
        }
        if self.has(Words::OFFSET) {
            slots.push(Slot::ints(TexSrc::Offset, image.axes()));
        }
        slots
    }

    fn sampling_parameters(&self, image: ImageType) -> Slots {
        let mut packed = image.coordinates();
        if self.packs_comparator(image) {
            packed = comparator_component(image) + 1;
        }
        if self.has(Words::PROJ) {
            packed += 1;
        }
        let mut slots = Slots::new();
        slots.push(Slot { role: Role::Packed, scalar: Scalar::F32, components: packed });
        if image.shadow && !self.packs_comparator(image) {
            slots.push(Slot::floats(TexSrc::Comparator, 1));
        }
        if self.has(Words::LOD) {
            slots.push(Slot::floats(TexSrc::Lod, 1));
        }
        if self.has(Words::GRAD) {
            slots.push(Slot::floats(TexSrc::Ddx, image.axes()));
            slots.push(Slot::floats(TexSrc::Ddy, image.axes()));
        }
        if self.has(Words::OFFSET) {
            slots.push(Slot::ints(TexSrc::Offset, image.axes()));
        }
        if self.has(Words::OFFSETS) {
            slots.push(Slot { role: Role::Offsets, scalar: Scalar::I32, components: image.axes() });
        }
        if self.has(Words::CLAMP) {
            slots.push(Slot::floats(TexSrc::MinLod, 1));
        }
        if !self.has(Words::LOD | Words::GRAD | Words::GATHER) && has_levels(image) {
            slots.push(Slot::floats(TexSrc::Bias, 1));
        }
        if self.has(Words::GATHER) && !image.shadow {
            slots.push(Slot { role: Role::Component, scalar: Scalar::I32, components: 1 });
        }
        slots
    }

    fn packs_comparator(&self, image: ImageType) -> bool {
        image.shadow && image.coordinates() < 4 && !self.has(Words::GATHER)
    }

    /// The type of the texel, or of whatever else the function finds out.
    pub(super) fn answer(&self, image: ImageType) -> TypeId {
        if self.has(Words::SIZE) {
            TypeId::vector(Scalar::I32, image.size_components())
        } else if self.has(Words::LEVELS | Words::SAMPLES) {
            TypeId::INT
        } else if self.has(Words::QUERY_LOD) {
            TypeId::vector(Scalar::F32, 2)
        } else if self.dim.is_some() && !self.name.ends_with("EXT") {
            // Of the functions named after a shadow sampler, only OpenGL ES's give one float.
            TypeId::vector(Scalar::F32, 4)
        } else if image.shadow && !self.has(Words::GATHER) {
            TypeId::vector(image.texel, 1)
        } else {
            TypeId::vector(image.texel, 4)
        }
    }

    pub(super) fn overloads(
        &self,
        image: ImageType,
        dialect: &Dialect,
        types: &mut Types,
        add: &mut dyn FnMut(Signature, Gate),
    ) {
        if !self.takes(image, dialect) {
            return;
        }
        let slots = self.parameters(image);
        let result = if self.is_sparse() { TypeId::INT } else { self.answer(image) };
        let mut signature = Signature { result, parameters: SmallVec::new() };
        signature.parameters.push(Parameter { ty: types.intern(Type::Image(image)), passing: Passing::In });
        for slot in &slots {
            let ty = TypeId::vector(slot.scalar, slot.components);
            let passing = match slot.role {
                Role::Source(TexSrc::Offset) if self.has(Words::GATHER) && dialect.allows(GPU_SHADER5) => Passing::In,
                Role::Source(TexSrc::Offset) | Role::Offsets | Role::Component => Passing::Constant,
                Role::Texel => Passing::Out,
                _ => Passing::In,
            };
            let ty = if slot.role == Role::Offsets { types.array(ty, 4) } else { ty };
            signature.parameters.push(Parameter { ty, passing });
        }
        let is_old_lod = self.dim.is_some() && self.name.ends_with("Lod") && dialect.stage == Stage::Fragment;
        let gate = if is_old_lod && dialect.allows(self.gate) { OLD_LOD_IN_FRAGMENT } else { self.gate };
        let optional_gate = match slots.last() {
            _ if !dialect.allows(gate) => gate,
            Some(Slot { role: Role::Component, .. }) => FULL_GATHER,
            _ if image.shadow && image.arrayed && image.dim != Dim::D1 => SHADOW_LOD.only(Stages::QUADS),
            _ => gate.only(Stages::QUADS),
        };
        let mut add_forms = |mut signature: Signature| {
            if slots.last().is_some_and(Slot::is_optional) {
                add(signature.clone(), optional_gate);
                signature.parameters.pop();
            }
            add(signature, gate);
        };
        add_forms(signature.clone());
        // The projector may also be the last of four components, whatever lies between.
        if self.has(Words::PROJ) && slots[0].components < 4 {
            signature.parameters[1].ty = TypeId::vector(Scalar::F32, 4);
            add_forms(signature);
        }
    }

    pub(super) fn emit(&self, b: &mut Builder, a: &Arguments) -> Rvalue {
        let Type::Image(image) = a.first else { unreachable!("a texture function takes a texture first") };
        let mut sources: SmallVec<[_; 8]> = [TexSrc::Texture, TexSrc::Sampler].into_iter().zip(a.columns(0)).collect();
        let mut component = 0;
        let mut offsets = None::<&Rvalue>;
        let slots = self.parameters(image);
        for (slot, position) in slots.iter().filter(|slot| slot.role != Role::Texel).zip(1..a.values.len()) {
            match slot.role {
                Role::Texel => {}
                Role::Source(source) => sources.push((source, a[position])),
                Role::Component => component = a.constant(b, position) as u8,
                Role::Offsets => offsets = Some(&a.values[position]),
                Role::Packed => {
                    let packed = a[position];
                    let coordinates = image.coordinates();
                    sources.push((TexSrc::Coord, b.swizzle(packed, &[0, 1, 2, 3][..coordinates.into()])));
                    if self.packs_comparator(image) {
                        sources.push((TexSrc::Comparator, b.channel(packed, comparator_component(image))));
                    }
                    if self.has(Words::PROJ) {
                        sources.push((TexSrc::Projector, b.channel(packed, b.shape(packed).components - 1)));
                    }
                }
            }
        }
        let has_bias = sources.iter().any(|&(source, _)| source == TexSrc::Bias);
        let mut op = self.named_op(image).unwrap_or(if has_bias { Op::txb } else { Op::tex });
        // Only quads have the neighbours that an implicit level comes from; elsewhere it is the base level.
        if op == Op::tex && !b.shader.has_quads() {
            op = Op::txl;
            match sources.iter_mut().find(|(source, _)| *source == TexSrc::MinLod) {
                Some((source, _)) => *source = TexSrc::Lod,
                None => sources.push((TexSrc::Lod, b.float(32, 0.0))),
            }
        }
        let shape = b.shader.types.shape(self.answer(image)).expect("a texture function gives a scalar or vector");
        let mut codes = SmallVec::<[_; 4]>::new();
        let mut look_up = |b: &mut Builder, sources: &[(TexSrc, Value)]| {
            if self.is_sparse() {
                codes.push(b.texture_residency(op, sources, component));
            }
            b.texture(op, shape, sources, component)
        };
        let texel = match offsets {
            None => look_up(b, &sources),
            // Each offset selects the texel at the origin of its own footprint, which a gather returns last.
            Some(offsets) => {
                let mut texels = SmallVec::<[_; 4]>::new();
                for offset in offsets.leaves() {
                    sources.push((TexSrc::Offset, offset));
                    let gathered = look_up(b, &sources);
                    sources.pop();
                    texels.push(b.channel(gathered, 3));
                }
                b.vec(&texels)
            }
        };
        match codes.into_iter().reduce(|one, other| b.residency_of_both(one, other)) {
            Some(code) => [code, texel].into_iter().collect(),
            None => texel.into(),
        }
    }

    /// The op that a part of the name calls for. A plain lookup has none.
    fn named_op(&self, image: ImageType) -> Option<Op> {
        let named = [
            (Words::SIZE, Op::txs),
            (Words::LEVELS, Op::query_levels),
            (Words::SAMPLES, Op::texture_samples),
            (Words::QUERY_LOD, Op::lod),
            (Words::FETCH, if image.multisampled { Op::txf_ms } else { Op::txf }),
            (Words::GATHER, Op::tg4),
            (Words::LOD, Op::txl),
            (Words::GRAD, Op::txd),
        ];
        named.into_iter().find(|&(word, _)| self.has(word)).map(|(_, op)| op)
    }
}

fn has_levels(image: ImageType) -> bool {
    !image.multisampled && !matches!(image.dim, Dim::Rect | Dim::Buffer)
}

/// Where a packed coordinate has its comparator. A 1D lookup leaves its second component unused.
fn comparator_component(image: ImageType) -> u8 {
    image.coordinates().max(2)
}
