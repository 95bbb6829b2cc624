//! Textures. The IR has the layer as a coordinate's last component, and gives four channels of a depth texture too.

use front::math::convert;
use ir::*;
use naga::{Expression, ImageClass, ImageQuery, SampleLevel, TypeInner};

use super::{Expr, Result, Translator};

const TEXEL: Shape = Shape::new(32, 4);

type Sources = Vec<(TexSrc, Value)>;

/// The operands that name a texel of a storage image.
pub(super) struct Texel {
    pub texture: Value,
    pub coordinate: Value,
    pub sample: Value,
}

impl Translator<'_> {
    fn is_depth(&self, image: Expr) -> bool {
        matches!(self.inner(image), TypeInner::Image { class: ImageClass::Depth { .. }, .. })
    }

    fn converted(&mut self, expr: Expr, to: Scalar) -> Result<Value> {
        let from = self.scalar_of(expr);
        let value = self.leaf(expr)?;
        Ok(convert(&mut self.b, value, from, to))
    }

    fn coordinate(&mut self, coordinate: Expr, layer: Option<Expr>) -> Result<Value> {
        let place = self.leaf(coordinate)?;
        let Some(layer) = layer else { return Ok(place) };
        let mut components = self.b.channels(place);
        components.push(self.converted(layer, self.scalar_of(coordinate))?);
        Ok(self.b.vec(&components))
    }

    /// No storage texture has samples, so the sample is 0.
    pub(super) fn texel(&mut self, image: Expr, coordinate: Expr, layer: Option<Expr>) -> Result<Texel> {
        Ok(Texel {
            texture: self.leaf(image)?,
            coordinate: self.coordinate(coordinate, layer)?,
            sample: self.b.word(0),
        })
    }

    pub(super) fn image(&mut self, expression: &Expression) -> Result<Value> {
        match *expression {
            Expression::ImageQuery { image, query } => self.query(image, query),
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                let texel = self.texel(image, coordinate, array_index)?;
                let loaded = self.load_texel(texel, sample, level)?;
                Ok(self.first_channel_if_depth(image, loaded))
            }
            Expression::ImageSample {
                image,
                sampler,
                gather,
                coordinate,
                array_index,
                offset,
                level,
                depth_ref,
                clamp_to_edge,
            } => {
                let texture = self.leaf(image)?;
                let mut coordinate = self.coordinate(coordinate, array_index)?;
                if clamp_to_edge {
                    coordinate = self.clamp_to_edge(texture, coordinate);
                }
                let mut sources = vec![(TexSrc::Texture, texture), (TexSrc::Coord, coordinate)];
                sources.push((TexSrc::Sampler, self.leaf(sampler)?));
                if let Some(comparator) = depth_ref {
                    sources.push((TexSrc::Comparator, self.leaf(comparator)?));
                }
                if let Some(offset) = offset {
                    sources.push((TexSrc::Offset, self.leaf(offset)?));
                }
                if let Some(channel) = gather {
                    return Ok(self.b.texture(Op::tg4, TEXEL, &sources, channel as u8));
                }
                let op = self.level(level, &mut sources)?;
                let shape = if depth_ref.is_some() { Shape::WORD } else { TEXEL };
                let sampled = self.b.texture(op, shape, &sources, 0);
                Ok(self.first_channel_if_depth(image, sampled))
            }
            _ => unreachable!("only texture expressions come here"),
        }
    }

    fn first_channel_if_depth(&mut self, image: Expr, texel: Value) -> Value {
        if self.is_depth(image) { self.b.channel(texel, 0) } else { texel }
    }

    /// `textureLoad`, with every operand clamped.
    fn load_texel(&mut self, texel: Texel, sample: Option<Expr>, level: Option<Expr>) -> Result<Value> {
        let texture = texel.texture;
        let level = level.map(|level| self.clamp_level(texture, level)).transpose()?;
        let coordinate = self.clamp_coordinate(texture, texel.coordinate, level);
        if self.b.shader.image_type(texture).kind == ImageKind::Image {
            return Ok(self.b.emit(Op::image_deref_load, TEXEL, Imm::None, &[texture, coordinate, texel.sample]));
        }
        let mut sources = vec![(TexSrc::Texture, texture), (TexSrc::Coord, coordinate)];
        if let Some(sample) = sample {
            sources.push((TexSrc::MsIndex, self.clamp_sample(texture, sample)?));
        }
        if let Some(level) = level {
            sources.push((TexSrc::Lod, level));
        }
        let op = if sample.is_some() { Op::txf_ms } else { Op::txf };
        Ok(self.b.texture(op, TEXEL, &sources, 0))
    }

    /// Keeps a coordinate half a texel inside the texture, so that filtering does not wrap around.
    fn clamp_to_edge(&mut self, texture: Value, coordinate: Value) -> Value {
        let size = self.size(texture, None);
        let margin = expr!(self.b, (fdiv 0.5 (i2f size 32)));
        expr!(self.b, (fmin (fmax coordinate margin) (fsub 1.0 margin)))
    }

    /// Adds the sources that choose the level of detail, and gives the op that takes them.
    fn level(&mut self, level: SampleLevel, sources: &mut Sources) -> Result<Op> {
        let (op, source, value) = match level {
            SampleLevel::Auto => return Ok(Op::tex),
            SampleLevel::Zero => (Op::txl, TexSrc::Lod, self.b.float(32, 0.0)),
            SampleLevel::Exact(level) => (Op::txl, TexSrc::Lod, self.converted(level, Scalar::F32)?),
            SampleLevel::Bias(bias) => (Op::txb, TexSrc::Bias, self.leaf(bias)?),
            SampleLevel::Gradient { x, y } => {
                sources.push((TexSrc::Ddx, self.leaf(x)?));
                (Op::txd, TexSrc::Ddy, self.leaf(y)?)
            }
        };
        sources.push((source, value));
        Ok(op)
    }

    /// With the number of layers last.
    pub(super) fn size(&mut self, deref: Value, level: Option<Value>) -> Value {
        let image = self.b.shader.image_type(deref);
        let shape = Shape::new(32, image.size_components());
        if image.kind == ImageKind::Image {
            return self.b.emit(Op::image_deref_size, shape, Imm::None, &[deref]);
        }
        let level = level.unwrap_or_else(|| self.b.word(0));
        if image.multisampled {
            self.b.texture(Op::txs, shape, &[(TexSrc::Texture, deref)], 0)
        } else {
            self.b.texture(Op::txs, shape, &[(TexSrc::Texture, deref), (TexSrc::Lod, level)], 0)
        }
    }

    fn query(&mut self, image: Expr, query: ImageQuery) -> Result<Value> {
        let deref = self.leaf(image)?;
        let ty = self.b.shader.image_type(deref);
        let axes = if ty.arrayed { ty.size_components() - 1 } else { ty.size_components() };
        Ok(match query {
            ImageQuery::Size { level } => {
                let level = level.map(|level| self.leaf(level)).transpose()?;
                let size = self.size(deref, level);
                self.b.swizzle(size, &[0, 1, 2][..axes.into()])
            }
            ImageQuery::NumLayers => {
                let size = self.size(deref, None);
                self.b.channel(size, axes)
            }
            ImageQuery::NumLevels => self.b.texture(Op::query_levels, Shape::WORD, &[(TexSrc::Texture, deref)], 0),
            ImageQuery::NumSamples => self.b.texture(Op::texture_samples, Shape::WORD, &[(TexSrc::Texture, deref)], 0),
        })
    }
}
