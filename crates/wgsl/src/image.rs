//! Textures. The IR has the layer as a coordinate's last component, and gives four channels of a depth texture too.

use front::math::convert;
use ir::*;
use naga::{Expression, ImageClass, ImageQuery, SampleLevel, TypeInner};

use super::translator::{Expr, Result, Translator};

const TEXEL: Shape = Shape::new(32, 4);

type Sources = Vec<(TexSrc, Value)>;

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

    /// The operands that name a texel of a storage image.
    pub fn texel(&mut self, image: Expr, coordinate: Expr, layer: Option<Expr>) -> Result<Vec<Value>> {
        Ok(vec![self.leaf(image)?, self.coordinate(coordinate, layer)?, self.b.word(0)])
    }

    fn add(&mut self, sources: &mut Sources, source: TexSrc, expr: Option<Expr>) -> Result<()> {
        sources.extend(expr.map(|expr| self.leaf(expr)).transpose()?.map(|value| (source, value)));
        Ok(())
    }

    pub fn image(&mut self, expression: &Expression) -> Result<Value> {
        let (image, texel) = match *expression {
            Expression::ImageQuery { image, query } => return self.query(image, query),
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                let mut operands = self.texel(image, coordinate, array_index)?;
                let texture = operands[0];
                let level = level.map(|level| self.clamp_level(texture, level)).transpose()?;
                operands[1] = self.clamp_coordinate(texture, operands[1], level);
                if self.b.shader.image_type(texture).kind == ImageKind::Image {
                    return Ok(self.b.emit(Op::image_deref_load, TEXEL, Imm::None, &operands));
                }
                let mut sources = vec![(TexSrc::Texture, texture), (TexSrc::Coord, operands[1])];
                if let Some(sample) = sample {
                    sources.push((TexSrc::MsIndex, self.clamp_sample(texture, sample)?));
                }
                sources.extend(level.map(|level| (TexSrc::Lod, level)));
                (image, self.b.texture(if sample.is_some() { Op::txf_ms } else { Op::txf }, TEXEL, &sources, 0))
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
                let mut at = self.coordinate(coordinate, array_index)?;
                if clamp_to_edge {
                    let size = self.size(texture, None);
                    let margin = expr!(self.b, (fdiv 0.5 (i2f size 32)));
                    at = expr!(self.b, (fmin (fmax at margin) (fsub 1.0 margin)));
                }
                let mut sources = vec![(TexSrc::Texture, texture), (TexSrc::Coord, at)];
                self.add(&mut sources, TexSrc::Sampler, Some(sampler))?;
                self.add(&mut sources, TexSrc::Comparator, depth_ref)?;
                self.add(&mut sources, TexSrc::Offset, offset)?;
                if let Some(channel) = gather {
                    return Ok(self.b.texture(Op::tg4, TEXEL, &sources, channel as u8));
                }
                let op = self.level(level, &mut sources)?;
                (image, self.b.texture(op, if depth_ref.is_some() { Shape::WORD } else { TEXEL }, &sources, 0))
            }
            _ => unreachable!("only texture expressions come here"),
        };
        Ok(if self.is_depth(image) { self.b.channel(texel, 0) } else { texel })
    }

    fn level(&mut self, level: SampleLevel, sources: &mut Sources) -> Result<Op> {
        let (op, source, value) = match level {
            SampleLevel::Auto => return Ok(Op::tex),
            SampleLevel::Zero => (Op::txl, TexSrc::Lod, self.b.float(32, 0.0)),
            SampleLevel::Exact(level) => (Op::txl, TexSrc::Lod, self.converted(level, Scalar::F32)?),
            SampleLevel::Bias(bias) => (Op::txb, TexSrc::Bias, self.leaf(bias)?),
            SampleLevel::Gradient { x, y } => {
                self.add(sources, TexSrc::Ddx, Some(x))?;
                (Op::txd, TexSrc::Ddy, self.leaf(y)?)
            }
        };
        sources.push((source, value));
        Ok(op)
    }

    /// With the number of layers last.
    pub fn size(&mut self, deref: Value, level: Option<Value>) -> Value {
        let image = self.b.shader.image_type(deref);
        let shape = Shape::new(32, image.size_components());
        if image.kind == ImageKind::Image {
            return self.b.emit(Op::image_deref_size, shape, Imm::None, &[deref]);
        }
        let sources = [(TexSrc::Texture, deref), (TexSrc::Lod, level.unwrap_or_else(|| self.b.word(0)))];
        self.b.texture(Op::txs, shape, &sources[..if image.multisampled { 1 } else { 2 }], 0)
    }

    fn query(&mut self, image: Expr, query: ImageQuery) -> Result<Value> {
        let deref = self.leaf(image)?;
        let ty = self.b.shader.image_type(deref);
        let axes = ty.size_components() - u8::from(ty.arrayed);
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
