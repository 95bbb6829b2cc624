//! Images with a format. The engines hold every texel as four floats, so a format only limits their values.

use std::array::from_fn;

use ir::ImageFormat;
use run::engine::grid;
use run::resources::{Image, Resources};
use run::texture::{Layout, TEXEL_BYTES, stored_channel};

use crate::fault::{Outcome, unsupported};
use crate::rect::Size;

/// Red, green, blue and alpha.
pub type Colour = [f32; 4];

/// A colour as it lies in memory.
pub type Texel = [u8; TEXEL_BYTES];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Rgba8,
    Rgba32f,
    R32f,
    R11fG11fB10f,
}

impl Format {
    pub fn parse(name: &str) -> Outcome<Self> {
        match name {
            "GL_RGBA" | "GL_RGBA8" => Ok(Self::Rgba8),
            "GL_RGBA32F" => Ok(Self::Rgba32f),
            "GL_R32F" => Ok(Self::R32f),
            "GL_R11F_G11F_B10F" => Ok(Self::R11fG11fB10f),
            _ => Err(unsupported(&[name])),
        }
    }

    /// An undefined channel becomes a NaN, which no probe accepts.
    pub fn encode(self, colour: [Option<f32>; 4]) -> Texel {
        let stored = match self {
            Self::Rgba8 => colour.map(|channel| channel.map(round_to_unorm8)),
            Self::Rgba32f => colour,
            Self::R32f => [colour[0], Some(0.0), Some(0.0), Some(1.0)],
            Self::R11fG11fB10f => from_fn(|index| {
                let round = |value: f32| stored_channel(ImageFormat::R11fG11fB10f, index, value.to_bits());
                colour[index].map(round).map(f32::from_bits)
            }),
        };
        let bytes = stored.map(|channel| channel.unwrap_or(f32::NAN).to_le_bytes());
        bytes.as_flattened().try_into().expect("four channels")
    }
}

fn round_to_unorm8(value: f32) -> f32 {
    // The cast clamps.
    let byte = (value * 255.0 + 0.5) as u8;
    f32::from(byte) / 255.0
}

pub fn decode(texel: Texel) -> Colour {
    let (channels, _) = texel.as_chunks();
    from_fn(|channel| f32::from_le_bytes(channels[channel]))
}

#[derive(Clone, Copy)]
pub struct Surface {
    pub image: Image,
    pub format: Format,
}

impl Surface {
    /// Every byte is zero.
    pub fn new(resources: &mut Resources, layout: Layout, format: Format) -> Self {
        let address = resources.memory.allocate(vec![0; layout.bytes() as usize]);
        Self { image: Image { address, layout }, format }
    }

    /// Sets every texel. `colour_at` is given a position, a layer and a level.
    pub fn paint(&self, resources: &mut Resources, colour_at: impl Fn([u32; 3], u32, u32) -> Colour) {
        let layout = self.image.layout;
        let mut texels = self.texels_mut(resources).iter_mut();
        for [layer, level, _] in grid([layout.layers, layout.levels, 1]) {
            for (position, texel) in grid(layout.level_size(level)).zip(&mut texels) {
                let colour = colour_at(position, layer, level);
                *texel = self.format.encode(colour.map(Some));
            }
        }
    }

    /// Of level 0.
    pub fn size(&self) -> Size {
        let [width, height, _] = self.image.layout.size;
        Size { width, height }
    }

    pub fn texels<'a>(&self, resources: &'a Resources) -> &'a [Texel] {
        let Image { address, layout } = self.image;
        let bytes = resources.memory.bytes(address, layout.bytes() as usize).expect("it is allocated");
        bytes.as_chunks().0
    }

    pub fn texels_mut<'a>(&self, resources: &'a mut Resources) -> &'a mut [Texel] {
        let Image { address, layout } = self.image;
        let bytes = resources.memory.bytes_mut(address, layout.bytes() as usize).expect("it is allocated");
        bytes.as_chunks_mut().0
    }

    /// Rounds what shaders have stored to values that the format can hold.
    pub fn quantise(&self, resources: &mut Resources) {
        // Set aside while the texels borrow `resources`.
        let undefined = std::mem::take(&mut resources.undefined);
        for (index, texel) in self.texels_mut(resources).iter_mut().enumerate() {
            let address = self.image.address + (index * TEXEL_BYTES) as u64;
            let is_defined = |channel: usize| !undefined.contains(&(address + 4 * channel as u64));
            let stored = decode(*texel);
            let colour = from_fn(|channel| is_defined(channel).then_some(stored[channel]));
            *texel = self.format.encode(colour);
        }
        resources.undefined = undefined;
    }
}
