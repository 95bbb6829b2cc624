//! Texture and image instructions, over the shared texture model.

use std::array::from_fn;

use ir::{Attributes, Dim, ImageKind, ImageType, Imm, Inst, Op, Tex, TexSrc, Value};

use super::memory::ScalarPlace;
use super::races::AccessKind;
use super::{Cell, Group};
use crate::engine::Stop;
use crate::resources::Image;
use crate::texture::{Layout, Lod, Lookup, Sampler, Texel, TexelCoord, Texture, cube, stored_channel};

/// A texture unit may hold a level of detail with only so many bits after the point.
const LEVEL_FRACTION_BITS: u32 = 8;

impl Group<'_> {
    fn bound_image(&self, deref: Value, lane: usize) -> Option<Image> {
        self.resources.images.get(self.member(deref, lane)?).copied()
    }

    /// An index past an array of images or samplers overruns the buffer that a chip may have their descriptors in.
    fn note_overruns(&mut self, value: Value, lanes: &[usize]) {
        let function = &self.shader.function;
        for &deref in function.args(value).iter().filter(|&&arg| function[arg].op == Op::deref_array) {
            self.resources.has_overrun_a_buffer |= lanes.iter().any(|&lane| self.member(deref, lane).is_none());
        }
    }

    pub(super) fn texture(&mut self, value: Value, lanes: &[usize]) -> Result<(), Stop> {
        self.note_overruns(value, lanes);
        let image = self.shader.image_type(self.shader.function.args(value)[0]);
        let inst = &self.shader.function[value];
        let is_filtered = image.texel.is_float() && Op::FILTERED_LOOKUPS.contains(&inst.op) && !inst.gives_residency();
        for &lane in lanes {
            let texel = self.texel(value, lane, lanes);
            for component in 0..self.components(value) {
                let mut cell: Cell = texel.map(|texel| texel[component].into());
                if is_filtered {
                    cell = cell.map(|bits| self.jitter(value, bits, 32, 2));
                }
                self.set(value, lane, component, cell);
            }
        }
        Ok(())
    }

    fn texel(&self, value: Value, lane: usize, lanes: &[usize]) -> Option<Texel> {
        let function = &self.shader.function;
        let Inst { op, imm, .. } = function[value];
        let deref = function.args(value)[0];
        let ty = self.shader.image_type(deref);
        let Image { address, layout } = self.bound_image(deref, lane)?;
        let texture = Texture { layout, bytes: self.resources.memory.bytes(address, layout.bytes() as usize).ok()? };
        let integer = |source, component| match function.tex_source(value, source) {
            Some(operand) => Some(self.get(operand, lane, component)? as u32),
            None => Some(0),
        };
        let gives_residency = function[value].gives_residency();
        let residency = |level| [self.residency_code(address + layout.level_offset(level)); 4];
        match op {
            Op::txs => return dimensions(layout, ty, integer(TexSrc::Lod, 0)?),
            Op::query_levels => return Some([layout.levels; 4]),
            Op::texture_samples => return Some([layout.samples; 4]),
            Op::txf | Op::txf_ms => {
                let mut at = location(ty, |axis| {
                    let offset = if axis < ty.axes().into() { integer(TexSrc::Offset, axis)? } else { 0 };
                    Some(integer(TexSrc::Coord, axis)?.wrapping_add(offset))
                })?;
                at.level = integer(TexSrc::Lod, 0)?;
                at.sample = integer(TexSrc::MsIndex, 0)?;
                return texture.load(at).map(|texel| if gives_residency { residency(at.level) } else { texel });
            }
            _ => {}
        }
        let sampler_deref = function.tex_source(value, TexSrc::Sampler).unwrap_or(deref);
        let sampler = self.resources.samplers.get(self.member(sampler_deref, lane)?)?;
        let sampler = &Sampler { unnormalized: ty.dim == Dim::Rect, ..*sampler };
        let mut lookup = self.lookup(value, ty, lane)?;
        for axis in 0..usize::from(ty.axes()) {
            lookup.offset[axis] = integer(TexSrc::Offset, axis)? as i32;
        }
        // Where the level makes no difference, it may as well be undefined.
        let is_flat = layout.levels == 1 && sampler.magnify == sampler.minify && op != Op::lod;
        lookup.lod = match self.level_of_detail(value, ty, lookup.face, lane, lanes) {
            Some(lod) => lod,
            None if is_flat => Lod::default(),
            None => return None,
        };
        Some(match (op, imm) {
            _ if gives_residency => residency(texture.finest_level(sampler, &lookup)),
            (Op::tg4, Imm::Tex(tex)) => {
                let texels = texture.gather(sampler, &lookup);
                let order = if tex.broadcom_order { Tex::TO_BROADCOM_ORDER } else { [0, 1, 2, 3] };
                order.map(|corner| texels[usize::from(corner)][usize::from(tex.component)])
            }
            (Op::lod, _) => {
                let levels = texture.query_lod(sampler, &lookup);
                from_fn(|component| self.jitter_fixed(value, levels[component % 2], LEVEL_FRACTION_BITS).to_bits())
            }
            _ => texture.sample(sampler, &lookup),
        })
    }

    /// Zero stands for "resident".
    fn residency_code(&self, address: u64) -> u32 {
        (!self.resources.memory.is_resident(address)).into()
    }

    /// `Some(None)` if the instruction has no such operand.
    fn operand(&self, value: Value, source: TexSrc, lane: usize, component: usize) -> Option<Option<f32>> {
        let Some(source) = self.shader.function.tex_source(value, source) else { return Some(None) };
        self.float(source, self.get(source, lane, component)).map(Some)
    }

    fn vector(&self, value: Value, source: TexSrc, ty: ImageType, lane: usize) -> Option<[f32; 3]> {
        let [x, y, z] =
            from_fn(|axis| if axis < ty.axes().into() { self.operand(value, source, lane, axis)? } else { Some(0.0) });
        Some([x?, y?, z?])
    }

    /// After projection. For a cube it is a direction.
    fn coordinates(&self, value: Value, ty: ImageType, lane: usize) -> Option<[f32; 3]> {
        let divisor = self.operand(value, TexSrc::Projector, lane, 0)?.unwrap_or(1.0);
        let point = self.vector(value, TexSrc::Coord, ty, lane)?;
        let point = point.map(|coordinate| self.jitter_f32(value, coordinate / divisor, 1));
        point.iter().all(|part| part.is_finite()).then_some(point)
    }

    fn lookup(&self, value: Value, ty: ImageType, lane: usize) -> Option<Lookup> {
        let operand = |source| self.operand(value, source, lane, 0);
        let point = self.coordinates(value, ty, lane)?;
        let face = if ty.dim == Dim::Cube { cube::face(point) } else { 0 };
        let divisor = operand(TexSrc::Projector)?.unwrap_or(1.0);
        let has_layer = ty.arrayed && self.shader.function[value].op != Op::lod;
        let mut position = on_face(ty, point, face);
        if ty.dim == Dim::Cube && self.interpreter.settings.jitter.is_some() {
            // Hardware holds a place on a face as two numbers from 1 to 2.
            position = position.map(|at| self.jitter_f32(value, at + 1.0, 2) - 1.0);
        }
        Some(Lookup {
            position,
            face,
            layer: if has_layer { self.operand(value, TexSrc::Coord, lane, ty.axes().into())?? } else { 0.0 },
            bias: operand(TexSrc::Bias)?.unwrap_or(0.0),
            min_lod: operand(TexSrc::MinLod)?.map(|least| self.jitter_fixed(value, least, LEVEL_FRACTION_BITS)),
            reference: operand(TexSrc::Comparator)?.map(|reference| reference / divisor),
            ..Lookup::default()
        })
    }

    fn level_of_detail(&self, value: Value, ty: ImageType, face: u32, lane: usize, lanes: &[usize]) -> Option<Lod> {
        let op = self.shader.function[value].op;
        if op == Op::txd {
            let point = self.coordinates(value, ty, lane)?;
            let gradient = |source| {
                let along = self.vector(value, source, ty, lane)?;
                Some(if ty.dim == Dim::Cube { cube::gradient(point, along, face) } else { along })
            };
            return Some(Lod::Gradients([gradient(TexSrc::Ddx)?, gradient(TexSrc::Ddy)?]));
        }
        if !op.is(Attributes::QUAD) || !self.shader.has_quads() {
            return Some(Lod::Level(self.operand(value, TexSrc::Lod, lane, 0)?.unwrap_or(0.0)));
        }
        let corner = |corner: usize| {
            let neighbour = (lane & !3) | corner;
            lanes.binary_search(&neighbour).ok()?;
            Some(on_face(ty, self.coordinates(value, ty, neighbour)?, face))
        };
        let origin = corner(0)?;
        Some(Lod::Gradients([corner(1)?, corner(2)?].map(|neighbour| from_fn(|axis| neighbour[axis] - origin[axis]))))
    }

    /// `args` begin with the image, the coordinate and the sample.
    fn texel_address(&self, args: &[Value], ty: ImageType, lane: usize) -> Option<u64> {
        let Image { address, layout } = self.bound_image(args[0], lane)?;
        let mut at = location(ty, |axis| {
            let coordinate = self.get(args[1], lane, axis)? as u32;
            // A subpass input is read relative to the pixel.
            let origin =
                if ty.kind == ImageKind::SubpassInput { self.invocations[lane].pixel.position[axis] as u32 } else { 0 };
            Some(coordinate.wrapping_add(origin))
        })?;
        if ty.multisampled {
            at.sample = self.get(args[2], lane, 0)? as u32;
        }
        Some(address + layout.offset(at)?)
    }

    pub(super) fn image(&mut self, value: Value, lanes: &[usize]) -> Result<(), Stop> {
        self.note_overruns(value, lanes);
        let op = self.shader.function[value].op;
        let args = self.shader.function.args(value);
        let ty = self.shader.image_type(args[0]);
        if matches!(op, Op::image_deref_size | Op::image_deref_samples) {
            self.define(value, lanes, |this, lane, component| {
                let layout = this.bound_image(args[0], lane)?.layout;
                let answer =
                    if op == Op::image_deref_size { dimensions(layout, ty, 0)?[component] } else { layout.samples };
                Some(answer.into())
            });
            return Ok(());
        }
        if op == Op::image_deref_residency {
            self.define(value, lanes, |this, lane, _| {
                Some(this.residency_code(this.texel_address(args, ty, lane)?).into())
            });
            return Ok(());
        }
        for &lane in lanes {
            let address = self.texel_address(args, ty, lane);
            let place = |channel: usize| match address {
                Some(texel) => ScalarPlace::Memory { address: texel + 4 * channel as u64, bytes: 4 },
                None => ScalarPlace::OutOfBounds,
            };
            match self.bound_image(args[0], lane).and_then(|image| image.layout.format) {
                Some(format) if op == Op::image_deref_store => {
                    let (widths, _) = crate::texture::channels(format);
                    for channel in 0..widths.len() {
                        let stored = self
                            .get(args[3], lane, channel)
                            .map(|bits| stored_channel(format, channel, bits as u32).into());
                        self.write(place(channel), lane, AccessKind::Write, stored)?;
                    }
                }
                _ => self.transfer(value, lane, place)?,
            }
        }
        Ok(())
    }
}

fn on_face(ty: ImageType, point: [f32; 3], face: u32) -> [f32; 3] {
    let [s, t] = cube::project(point, face);
    if ty.dim == Dim::Cube { [s, t, 0.0] } else { point }
}

/// A cube's third coordinate counts faces.
fn location(ty: ImageType, coordinate: impl Fn(usize) -> Option<u32>) -> Option<TexelCoord> {
    let axes = if ty.dim == Dim::Cube { 2 } else { usize::from(ty.axes()) };
    let [x, y, z] = from_fn(|axis| if axis < axes { coordinate(axis) } else { Some(0) });
    let layer = if ty.arrayed || ty.dim == Dim::Cube { coordinate(axes)? } else { 0 };
    Some(TexelCoord { position: [x?, y?, z?], layer, ..TexelCoord::default() })
}

fn dimensions(layout: Layout, ty: ImageType, level: u32) -> Option<Texel> {
    let mut size = layout.level_size(level);
    if ty.arrayed {
        size[layout.shape.axes().min(2)] = layout.layers / if ty.dim == Dim::Cube { cube::FACES } else { 1 };
    }
    (level < layout.levels).then_some([size[0], size[1], size[2], 0])
}
