//! Textures, samplers and storage images. Each element of an array of them is a global of its own.

use ir::*;
use link::bindings::ResourceBinding;
use naga::{
    AddressSpace, Expression, ImageClass, ImageDimension, ImageQuery, MathFunction, SampleLevel, Statement,
    StorageAccess, SwizzleComponent, TypeInner,
};
use naga_terms::STORAGE_FORMATS;

use super::variables::{Part, Usage};
use super::{Expr, Language, Result, Typed, Writer, bindings};

/// One texel of a storage image.
struct Texel {
    image: Expr,
    coordinate: Expr,
    array_index: Option<Expr>,
}

impl Writer<'_> {
    fn usage_at(&self, deref: Value) -> Usage {
        Part::of(self.shader, deref).map(|part| self.usage_of(&part)).unwrap_or_default()
    }

    /// As in `lights_1_map`, for `lights[1].map`.
    fn opaque_name(&self, deref: Value) -> String {
        let pointee = self.shader.pointee(deref);
        let args = self.function.args(deref);
        let last = match self.function[deref].op {
            Op::deref_var => return self.shader.variables[pointee.variable()].name.clone(),
            Op::deref_array => self.function.scalar_constant(args[1]).unwrap_or(0).to_string(),
            _ => self.shader.member(deref).name.clone(),
        };
        format!("{}_{last}", self.opaque_name(args[0]))
    }

    fn locate(&self, deref: Value) -> Result<(ResourceBinding, u32)> {
        match bindings::locate(self.shader, &self.shader.deref_path(deref)) {
            Some(located) => Ok(located),
            None => self.refuse("arrays of textures that are this long or have no length"),
        }
    }

    fn bind(&mut self, name: &str, binding: ResourceBinding, inner: TypeInner) -> Result<Expr> {
        let ty = self.add_type(None, inner);
        let Some(&known) = self.opaque.get(&binding) else {
            let global = self.global(name, ty, AddressSpace::Handle, Some(binding), None);
            self.opaque.insert(binding, global);
            return Ok(global);
        };
        match self.main.expressions[known] {
            Expression::GlobalVariable(global) if self.module.global_variables[global].ty == ty => Ok(known),
            _ => self.refuse("textures of different types at one binding"),
        }
    }

    fn is_depth(&self, deref: Value) -> bool {
        self.shader.image_type(deref).shadow || self.usage_at(deref).contains(Usage::COMPARED)
    }

    fn image_global(&mut self, deref: Value) -> Result<Expr> {
        let image = self.shader.image_type(deref);
        let (descriptor, element) = self.locate(deref)?;
        let dim = match image.dim {
            _ if image.kind == ImageKind::SubpassInput || image.texel.bits() != 32 => None,
            _ if image.kind == ImageKind::Image && image.multisampled => None,
            Dim::D1 if !image.arrayed && !self.is_depth(deref) => Some(ImageDimension::D1),
            Dim::D2 | Dim::Rect if !(image.arrayed && image.multisampled) => Some(ImageDimension::D2),
            Dim::D3 => Some(ImageDimension::D3),
            Dim::Cube if image.kind != ImageKind::Image => Some(ImageDimension::Cube),
            _ => None,
        };
        let Some(dim) = dim else {
            return self.refuse(format!("`{}` type", image.name()));
        };
        let class = match image.kind {
            ImageKind::Image => self.storage_class(deref)?,
            _ if self.is_depth(deref) => ImageClass::Depth { multi: image.multisampled },
            _ => ImageClass::Sampled { kind: self.scalar(image.texel)?.kind, multi: image.multisampled },
        };
        let inner = TypeInner::Image { dim, arrayed: image.arrayed, class };
        let binding = self.bindings.element(descriptor, element);
        self.keep_coherent(deref, binding);
        self.bind(&self.opaque_name(deref), binding, inner)
    }

    fn keep_coherent(&mut self, deref: Value, binding: ResourceBinding) {
        let access = self.shader.root_variable(deref).map(|id| self.shader.variables[id].decorations.access);
        if !access.is_some_and(|access| access.intersects(Access::COHERENT | Access::VOLATILE)) {
            return;
        }
        if self.language == Language::Hlsl {
            self.retouches.coherent_images.insert(binding);
        } else {
            let language = self.language;
            let name = self.opaque_name(deref);
            self.warn(format!(
                "`{name}` is not coherent in the {language}: another workgroup may not see what is stored in it"
            ));
        }
    }

    fn storage_class(&self, deref: Value) -> Result<ImageClass> {
        let declared = self.shader.root_variable(deref).and_then(|id| self.shader.variables[id].decorations.format);
        let Some(&(_, format)) = STORAGE_FORMATS.iter().find(|&&(format, _)| Some(format) == declared) else {
            return self.refuse("storage images without a format");
        };
        let usage = self.usage_at(deref);
        let mut access = StorageAccess::empty();
        access.set(StorageAccess::LOAD, usage.intersects(Usage::READ | Usage::ATOMIC) || usage.is_empty());
        access.set(StorageAccess::STORE, usage.intersects(Usage::WRITTEN | Usage::ATOMIC));
        access.set(StorageAccess::ATOMIC, usage.contains(Usage::ATOMIC));
        if usage.contains(Usage::ATOMIC) && self.language == Language::Wgsl {
            return self.refuse("atomics on images");
        }
        Ok(ImageClass::Storage { format, access })
    }

    fn sampler_global(&mut self, value: Value) -> Result<Expr> {
        let texture = self.function.args(value)[0];
        let separate = self.function.tex_source(value, TexSrc::Sampler);
        let deref = separate.unwrap_or(texture);
        let (descriptor, element) = self.locate(deref)?;
        let name = self.opaque_name(deref);
        let inner = TypeInner::Sampler { comparison: self.usage_at(deref).contains(Usage::COMPARED) };
        match separate {
            Some(_) => self.bind(&name, self.bindings.element(descriptor, element), inner),
            None => self.bind(&format!("{name}_sampler"), self.bindings.sampler(descriptor, element), inner),
        }
    }

    /// Takes the layer off a coordinate.
    fn coordinate(&mut self, image: ImageType, coordinate: Value, scalar: Scalar) -> Result<(Expr, Option<Expr>)> {
        let whole = self.value(coordinate, scalar)?;
        if !image.arrayed {
            return Ok((whole, None));
        }
        let mut layer = self.component(whole, image.axes().into());
        if scalar.is_float() {
            let expr = self.math(MathFunction::Round, &[layer]);
            layer = self.emit(Expression::As { expr, target: naga::Scalar::I32 });
        }
        Ok((self.swizzle(whole, &[0, 1, 2][..image.axes().into()]), Some(layer)))
    }

    fn source(&mut self, value: Value, source: TexSrc, scalar: Scalar) -> Result<Option<Expr>> {
        self.function.tex_source(value, source).map(|source| self.value(source, scalar)).transpose()
    }

    fn size(&mut self, deref: Value, level: Option<Expr>) -> Result<Typed> {
        let ty = self.shader.image_type(deref);
        let image = self.image_global(deref)?;
        let size = self.emit(Expression::ImageQuery { image, query: ImageQuery::Size { level } });
        if !ty.arrayed {
            return Ok(Typed::new(size, Scalar::U32));
        }
        let layers = self.emit(Expression::ImageQuery { image, query: ImageQuery::NumLayers });
        let components = vec![self.component(size, 0), self.component(size, 1), layers];
        Ok(Typed::new(self.compose(Scalar::U32, components)?, Scalar::U32))
    }

    pub(super) fn texture(&mut self, value: Value, tex: Tex) -> Result<Typed> {
        let Inst { op, shape, .. } = self.function[value];
        let deref = self.function.args(value)[0];
        let ty = self.shader.image_type(deref);
        let image = self.image_global(deref)?;
        let query =
            |this: &mut Self, query| Typed::new(this.emit(Expression::ImageQuery { image, query }), Scalar::U32);
        let texel = match op {
            Op::txs => {
                let level = self.source(value, TexSrc::Lod, Scalar::I32)?;
                return self.size(deref, level);
            }
            Op::query_levels => return Ok(query(self, ImageQuery::NumLevels)),
            Op::texture_samples => return Ok(query(self, ImageQuery::NumSamples)),
            Op::lod => return self.refuse("`textureQueryLod`"),
            Op::txf | Op::txf_ms => self.fetch(value, ty, image)?,
            _ => self.sample(value, ty, image, tex)?,
        };
        if !self.is_depth(deref) || op == Op::tg4 || shape.components == 1 {
            return Ok(Typed::new(texel, ty.texel));
        }
        let one = self.constant(Scalar::F32, &[float_bits(1.0, 32)])?;
        let zero = self.constant(Scalar::F32, &[0])?;
        let others = if tex.sources.position(TexSrc::Comparator).is_some() { texel } else { zero };
        Ok(Typed::new(self.compose(Scalar::F32, vec![texel, others, others, one])?, Scalar::F32))
    }

    fn fetch(&mut self, value: Value, ty: ImageType, image: Expr) -> Result<Expr> {
        let at = self.function.tex_source(value, TexSrc::Coord).expect("a fetch has a coordinate");
        let (mut coordinate, array_index) = self.coordinate(ty, at, Scalar::I32)?;
        if let Some(offset) = self.source(value, TexSrc::Offset, Scalar::I32)? {
            coordinate = self.binary(naga::BinaryOperator::Add, coordinate, offset);
        }
        let sample = self.source(value, TexSrc::MsIndex, Scalar::I32)?;
        let mut level = self.source(value, TexSrc::Lod, Scalar::I32)?;
        if level.is_none() && sample.is_none() {
            level = Some(self.word(0));
        }
        Ok(self.emit(Expression::ImageLoad { image, coordinate, array_index, sample, level }))
    }

    fn sample(&mut self, value: Value, ty: ImageType, image: Expr, tex: Tex) -> Result<Expr> {
        let op = self.function[value].op;
        let operand = |source| self.function.tex_source(value, source);
        let is_small = |offset| {
            self.function.constant(offset).is_some_and(|all| all.iter().all(|&one| (-8..8).contains(&(one as i32))))
        };
        if operand(TexSrc::MinLod).is_some() {
            return self.refuse("clamp on the level of detail");
        }
        if !operand(TexSrc::Offset).is_none_or(is_small) {
            return self.refuse("texel offsets other than constants from -8 to 7");
        }
        if ty.texel.is_integer() && op != Op::tg4 {
            return self.refuse("sampling of integer textures, only `texelFetch` and `textureGather`");
        }
        let at = operand(TexSrc::Coord).expect("sampling has a coordinate");
        let sampler = self.sampler_global(value)?;
        let level = self.level(value)?;
        let (coordinate, array_index) = self.coordinate(ty, at, Scalar::F32)?;
        let depth_ref = self.source(value, TexSrc::Comparator, Scalar::F32)?;
        let offset = self.source(value, TexSrc::Offset, Scalar::I32)?;
        if ty.dim == Dim::D1 && (level != SampleLevel::Auto || offset.is_some()) {
            return self.refuse("levels or offsets in sampling 1D textures");
        }
        let gather = (op == Op::tg4).then(|| SwizzleComponent::from_index(tex.component.into()));

        Ok(self.emit(Expression::ImageSample {
            image,
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge: false,
        }))
    }

    fn level(&mut self, value: Value) -> Result<SampleLevel> {
        let op = self.function[value].op;
        let level = self.function.tex_source(value, TexSrc::Lod);
        let is_implicit = op.is(Attributes::QUAD);
        let is_first = level.is_some_and(|level| self.function.scalar_constant(level) == Some(0));
        let is_depth = self.is_depth(self.function.args(value)[0]);
        if op == Op::tg4 {
            return Ok(SampleLevel::Zero);
        }
        if is_first || (is_implicit && self.shader.stage != Stage::Fragment) {
            // naga prints `Zero` rightly only for a comparison, and there allows nothing else. MSL needs the literal even so.
            let compares = self.function.tex_source(value, TexSrc::Comparator).is_some();
            let zero = self.constant(if is_depth && !compares { Scalar::I32 } else { Scalar::F32 }, &[0])?;
            return Ok(if compares { SampleLevel::Zero } else { SampleLevel::Exact(zero) });
        }
        if op != Op::tex && is_depth {
            return self.refuse("bias, gradients or level other than 0 in sampling depth textures");
        }
        let mut float = |source| self.source(value, source, Scalar::F32);
        if let Some(level) = float(TexSrc::Lod)? {
            return Ok(SampleLevel::Exact(level));
        }
        if let Some(bias) = float(TexSrc::Bias)? {
            return Ok(SampleLevel::Bias(bias));
        }
        if let Some(x) = float(TexSrc::Ddx)?
            && let Some(y) = float(TexSrc::Ddy)?
        {
            return Ok(SampleLevel::Gradient { x, y });
        }
        Ok(SampleLevel::Auto)
    }

    /// The texel that an instruction names.
    fn texel(&mut self, value: Value) -> Result<Texel> {
        let args = self.function.args(value);
        let image = self.image_global(args[0])?;
        let (coordinate, array_index) = self.coordinate(self.shader.image_type(args[0]), args[1], Scalar::I32)?;
        Ok(Texel { image, coordinate, array_index })
    }

    pub(super) fn image(&mut self, value: Value) -> Result<Typed> {
        let deref = self.function.args(value)[0];
        if self.function[value].op == Op::image_deref_size {
            return self.size(deref, None);
        }
        if self.function[value].flags.contains(Flags::ATOMIC) {
            return self.refuse("image atomics that give the old value");
        }
        let Texel { image, coordinate, array_index } = self.texel(value)?;
        let texel = self.emit(Expression::ImageLoad { image, coordinate, array_index, sample: None, level: None });
        Ok(Typed::new(texel, self.shader.image_type(deref).texel))
    }

    pub(super) fn image_store(&mut self, store: Value) -> Result<()> {
        let Texel { image, coordinate, array_index } = self.texel(store)?;
        let value = self.operand(store, 3)?;
        self.statement(Statement::ImageStore { image, coordinate, array_index, value });
        Ok(())
    }

    pub(super) fn image_atomic(&mut self, atomic: Value, op: AtomicOp) -> Result<()> {
        let Texel { image, coordinate, array_index } = self.texel(atomic)?;
        let value = self.operand(atomic, 3)?;
        let fun = self.atomic_function(op, self.typing.scalar(atomic))?;
        let gives_old_value = self.uses[atomic] > 0 || op == AtomicOp::Xchg;
        let fun = match fun {
            Some(fun) if !gives_old_value => fun,
            _ => return self.refuse("image atomics that give the old value"),
        };
        self.statement(Statement::ImageAtomic { image, coordinate, array_index, fun, value });
        Ok(())
    }
}
