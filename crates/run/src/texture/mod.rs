//! A model of textures and of sampling them, for any engine.
//!
//! It follows the equations of the Vulkan specification at full float precision, without anisotropy. A GPU
//! filters with a few bits of fraction, so its results are close to these but not equal.

pub mod cube;
mod format;
mod sample;
mod sampler;

pub use format::{Encoding, channels, stored_channel};
pub use sample::{Lod, Lookup};
pub use sampler::{Border, Compare, Filter, Sampler, Wrap};

/// Four channels, each a float or an integer.
pub type Texel = [u32; 4];

pub const TEXEL_BYTES: usize = size_of::<Texel>();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    D1,
    D2,
    D3,
    /// Square layers in groups of six: +x, −x, +y, −y, +z, −z.
    Cube,
}

impl Shape {
    /// The number of axes that are filtered along.
    pub const fn axes(self) -> usize {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::Cube => 2,
            Self::D3 => 3,
        }
    }
}

/// The geometry of a texture. Texels are stored by level, then layer, z, y, x and sample, with no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub shape: Shape,
    /// The size of level 0, with 1 along the axes that the shape lacks.
    pub size: [u32; 3],
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
    /// The channels are integers, which changes what a channel of 1 is.
    pub is_integer: bool,
    /// Of a storage image or a depth texture. Without one, each of the four channels holds any 32 bits.
    pub format: Option<ir::ImageFormat>,
    pub depth_mode: DepthMode,
}

/// The channels in which a comparison's result appears. Only `shadow2D` and its kin show more than the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthMode {
    Luminance,
    Intensity,
    Alpha,
    Red,
}

impl DepthMode {
    fn spread(self, result: f32) -> [f32; 4] {
        match self {
            Self::Luminance => [result, result, result, 1.0],
            Self::Intensity => [result; 4],
            Self::Alpha => [0.0, 0.0, 0.0, result],
            Self::Red => [result, 0.0, 0.0, 1.0],
        }
    }
}

/// The place of one texel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TexelCoord {
    pub position: [u32; 3],
    pub layer: u32,
    pub level: u32,
    pub sample: u32,
}

impl Layout {
    /// A float texture with one level, one sample and the fewest layers.
    pub const fn new(shape: Shape, size: [u32; 3]) -> Self {
        let layers = if matches!(shape, Shape::Cube) { cube::FACES } else { 1 };
        Self {
            shape,
            size,
            layers,
            levels: 1,
            samples: 1,
            is_integer: false,
            format: None,
            depth_mode: DepthMode::Luminance,
        }
    }

    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|extent| extent.unbounded_shr(level).max(1))
    }

    pub fn bytes(&self) -> u64 {
        self.level_offset(self.levels)
    }

    /// Where a level starts, in bytes.
    pub fn level_offset(&self, level: u32) -> u64 {
        self.level_start(level) * TEXEL_BYTES as u64
    }

    /// Where a texel starts, in bytes, unless it is outside the texture.
    pub fn offset(&self, at: TexelCoord) -> Option<u64> {
        let [x, y, z] = at.position;
        let [width, height, depth] = self.level_size(at.level);
        if at.level >= self.levels {
            return None;
        }
        let mut index = 0;
        for (coordinate, extent) in
            [(at.layer, self.layers), (z, depth), (y, height), (x, width), (at.sample, self.samples)]
        {
            if coordinate >= extent {
                return None;
            }
            index = index * u64::from(extent) + u64::from(coordinate);
        }
        Some((self.level_start(at.level) + index) * TEXEL_BYTES as u64)
    }

    /// The bits of a channel whose value is 1.
    pub const fn one(&self) -> u32 {
        if self.is_integer { 1 } else { 1f32.to_bits() }
    }

    fn level_start(&self, level: u32) -> u64 {
        let texels = |level| self.level_size(level).into_iter().map(u64::from).product::<u64>();
        (0..level).map(texels).sum::<u64>() * u64::from(self.layers) * u64::from(self.samples)
    }
}

/// A layout over the bytes that hold it.
#[derive(Clone, Copy)]
pub struct Texture<'a> {
    pub layout: Layout,
    pub bytes: &'a [u8],
}

impl Texture<'_> {
    /// The texel at a location, or `None` outside the texture.
    pub fn load(&self, at: TexelCoord) -> Option<Texel> {
        let offset = usize::try_from(self.layout.offset(at)?).ok()?;
        let channels = self.bytes.get(offset..)?.get(..TEXEL_BYTES)?.as_chunks().0;
        Some(std::array::from_fn(|channel| u32::from_le_bytes(channels[channel])))
    }
}
