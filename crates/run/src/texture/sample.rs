//! Level selection, filtering and gathering.

use std::array::from_fn;

use super::{Border, Encoding, Filter, Sampler, Shape, Texel, TexelCoord, Texture, Wrap, channels, cube};

/// One invocation's request. Components along axes that the texture lacks are ignored.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lookup {
    /// For a cube, the place on `face`.
    pub position: [f32; 3],
    pub face: u32,
    /// Rounded and clamped. For a cube array, it counts whole cubes.
    pub layer: f32,
    pub lod: Lod,
    pub bias: f32,
    pub min_lod: Option<f32>,
    /// In texels.
    pub offset: [i32; 3],
    /// The depth to compare each texel with before filtering.
    pub reference: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
pub enum Lod {
    Level(f32),
    /// The derivatives of the position along x and along y of the screen.
    Gradients([[f32; 3]; 2]),
}

impl Default for Lod {
    fn default() -> Self {
        Self::Level(0.0)
    }
}

impl Texture<'_> {
    pub fn sample(&self, sampler: &Sampler, lookup: &Lookup) -> Texel {
        let lod = self.clamped_lod(sampler, lookup);
        let filter = if lod <= 0.0 { sampler.magnify } else { sampler.minify };
        let level = self.level(sampler, lod);
        let filtered = |level| Level { texture: self, sampler, lookup, level }.filter(filter);
        lerp(filtered(level as u32), || filtered(level as u32 + 1), level.fract())
    }

    /// The four texels that linear filtering would blend, anticlockwise from the one with low x and high y.
    pub fn gather(&self, sampler: &Sampler, lookup: &Lookup) -> [Texel; 4] {
        let level = self.level(sampler, self.clamped_lod(sampler, lookup)) as u32;
        let level = Level { texture: self, sampler, lookup, level };
        let [x, y, _] = level.footprint(Filter::Linear).map(|(index, _)| index);
        [[x, y + 1, 0], [x + 1, y + 1, 0], [x + 1, y, 0], [x, y, 0]].map(|position| level.texel(position))
    }

    /// The most detailed level that a lookup reads.
    pub fn finest_level(&self, sampler: &Sampler, lookup: &Lookup) -> u32 {
        self.level(sampler, self.clamped_lod(sampler, lookup)) as u32
    }

    /// The level that would be read, and the level of detail before clamping. Without gradients that is the least
    /// float.
    pub fn query_lod(&self, sampler: &Sampler, lookup: &Lookup) -> [f32; 2] {
        [self.level(sampler, self.clamped_lod(sampler, lookup)), self.lod(sampler, lookup).max(f32::MIN)]
    }

    fn lod(&self, sampler: &Sampler, lookup: &Lookup) -> f32 {
        let squared_length = |gradient: [f32; 3]| -> f32 {
            let texels = (0..self.layout.shape.axes()).map(|axis| gradient[axis] * self.layout.size[axis] as f32);
            texels.map(|texels| texels * texels).sum()
        };
        let base = match lookup.lod {
            Lod::Level(level) => level,
            Lod::Gradients(_) if sampler.unnormalized => 0.0,
            Lod::Gradients([along_x, along_y]) => {
                0.5 * libm::log2f(squared_length(along_x).max(squared_length(along_y)))
            }
        };
        base + sampler.lod_bias + lookup.bias
    }

    fn clamped_lod(&self, sampler: &Sampler, lookup: &Lookup) -> f32 {
        let min_lod = lookup.min_lod.map_or(sampler.min_lod, |min_lod| min_lod.max(sampler.min_lod));
        self.lod(sampler, lookup).max(min_lod).min(sampler.max_lod)
    }

    /// The level to read; its fraction is the weight of the next.
    fn level(&self, sampler: &Sampler, lod: f32) -> f32 {
        let level = lod.max(0.0).min((self.layout.levels - 1) as f32);
        match sampler.mipmap {
            None => 0.0,
            Some(Filter::Nearest) => (level + 0.5).ceil() - 1.0,
            Some(Filter::Linear) => level,
        }
    }
}

/// Leaves `low` untouched at weight zero, so that integers and NaNs pass through nearest filtering.
fn lerp(low: Texel, high: impl FnOnce() -> Texel, weight: f32) -> Texel {
    if weight == 0.0 {
        return low;
    }
    let low = low.map(f32::from_bits);
    let high = high().map(f32::from_bits);
    from_fn(|channel| (low[channel] + (high[channel] - low[channel]) * weight).to_bits())
}

/// A lookup within one level.
struct Level<'a> {
    texture: &'a Texture<'a>,
    sampler: &'a Sampler,
    lookup: &'a Lookup,
    level: u32,
}

impl Level<'_> {
    fn filter(&self, filter: Filter) -> Texel {
        let [(x, x_weight), (y, y_weight), (z, z_weight)] = self.footprint(filter);
        let row = |y, z| lerp(self.texel([x, y, z]), || self.texel([x + 1, y, z]), x_weight);
        let slice = |z| lerp(row(y, z), || row(y + 1, z), y_weight);
        lerp(slice(z), || slice(z + 1), z_weight)
    }

    /// Along each axis, the first texel and the weight of the one after it.
    fn footprint(&self, filter: Filter) -> [(i64, f32); 3] {
        let layout = &self.texture.layout;
        let size = layout.level_size(self.level);
        from_fn(|axis| {
            if axis >= layout.shape.axes() {
                return (0, 0.0);
            }
            let scale = if self.sampler.unnormalized { 1.0 } else { size[axis] as f32 };
            let texels = self.lookup.position[axis] * scale;
            let start = if filter == Filter::Linear { texels - 0.5 } else { texels.floor() };
            let weight = if start.is_finite() { start - start.floor() } else { 0.0 };
            let index = i64::from(start.floor() as i32) + i64::from(self.lookup.offset[axis]);
            // Only linear filtering reaches over the edge of a cube's face.
            let stays_on_face = layout.shape == Shape::Cube && filter == Filter::Nearest;
            (if stays_on_face { index.clamp(0, i64::from(size[axis]) - 1) } else { index }, weight)
        })
    }

    /// A texel after wrapping and the depth comparison.
    fn texel(&self, position: [i64; 3]) -> Texel {
        let one = self.texture.layout.one();
        let texel = self.locate(position).and_then(|at| self.texture.load(at)).unwrap_or(match self.sampler.border {
            Border::TransparentBlack => [0; 4],
            Border::OpaqueBlack => [0, 0, 0, one],
            Border::OpaqueWhite => [one; 4],
        });
        let Some(reference) = self.lookup.reference else { return texel };
        let layout = &self.texture.layout;
        // A fixed-point depth is compared with a reference in its own range.
        let is_fixed_point = layout.format.is_some_and(|format| channels(format).1 == Encoding::Unorm);
        let reference = if is_fixed_point { reference.clamp(0.0, 1.0) } else { reference };
        let result = f32::from(self.sampler.compare.passes(reference, f32::from_bits(texel[0])));
        layout.depth_mode.spread(result).map(f32::to_bits)
    }

    fn locate(&self, position: [i64; 3]) -> Option<TexelCoord> {
        let layout = &self.texture.layout;
        let size = layout.level_size(self.level);
        let is_cube = layout.shape == Shape::Cube;
        let (position, face) = if is_cube { self.cross_edge(position, size[0]) } else { (position, 0) };
        let wrap = if is_cube { [Wrap::ClampToEdge; 3] } else { self.sampler.wrap };
        let faces = if is_cube { cube::FACES } else { 1 };
        let [x, y, z] = from_fn(|axis| wrap[axis].apply(position[axis], size[axis]));
        let layer = (self.lookup.layer.round_ties_even() as u32).min((layout.layers / faces).saturating_sub(1));
        Some(TexelCoord { position: [x?, y?, z?], layer: layer * faces + face, level: self.level, sample: 0 })
    }

    /// Moves a texel beyond the edge of a cube's face to the face that is there. A corner takes one of its three.
    fn cross_edge(&self, [x, y, _]: [i64; 3], size: u32) -> ([i64; 3], u32) {
        if !self.sampler.seamless || [x, y].iter().all(|index| (0..i64::from(size)).contains(index)) {
            return ([x, y, 0], self.lookup.face);
        }
        let direction = cube::direction([x, y].map(|index| (index as f32 + 0.5) / size as f32), self.lookup.face);
        let face = cube::face(direction);
        let [x, y] = cube::project(direction, face).map(|coordinate| (coordinate * size as f32) as i64);
        ([x, y, 0], face)
    }
}
