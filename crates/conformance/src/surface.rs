//! Images with a format. The engines hold every texel as four floats, so a format only limits their values.

use run::engine::grid;
use run::resources::{Image, Resources};
use run::texture::{Layout, TEXEL_BYTES};

use crate::{Outcome, lacks};

pub type Texel = [u8; TEXEL_BYTES];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Rgba8,
    Rgba32f,
    R32f,
}

impl Format {
    pub fn parse(name: &str) -> Outcome<Self> {
        match name {
            "GL_RGBA" | "GL_RGBA8" => Ok(Self::Rgba8),
            "GL_RGBA32F" => Ok(Self::Rgba32f),
            "GL_R32F" => Ok(Self::R32f),
            _ => Err(lacks(&[name])),
        }
    }

    /// An undefined channel becomes a NaN, which no probe accepts.
    pub fn encode(self, colour: [Option<f32>; 4]) -> Texel {
        let stored = match self {
            Self::Rgba8 => colour.map(|channel| Some(f32::from((channel? * 255.0 + 0.5) as u8) / 255.0)),
            Self::Rgba32f => colour,
            Self::R32f => [colour[0], Some(0.0), Some(0.0), Some(1.0)],
        };
        let bytes = stored.map(|channel| channel.unwrap_or(f32::NAN).to_le_bytes());
        bytes.as_flattened().try_into().expect("four channels")
    }
}

pub fn decode(texel: Texel) -> [f32; 4] {
    std::array::from_fn(|channel| f32::from_le_bytes(texel.as_chunks().0[channel]))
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

    /// `colour` is given a position, a layer and a level.
    pub fn paint(&self, resources: &mut Resources, colour: impl Fn([u32; 3], u32, u32) -> [f32; 4]) {
        let layout = self.image.layout;
        let mut texels = self.texels_mut(resources).iter_mut();
        for [layer, level, _] in grid([layout.layers, layout.levels, 1]) {
            for (position, texel) in grid(layout.level_size(level)).zip(&mut texels) {
                *texel = self.format.encode(colour(position, layer, level).map(Some));
            }
        }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.image.layout.size[0], self.image.layout.size[1]]
    }

    pub fn texels<'a>(&self, resources: &'a Resources) -> &'a [Texel] {
        let Image { address, layout } = self.image;
        resources.memory.bytes(address, layout.bytes() as usize).expect("it is allocated").as_chunks().0
    }

    pub fn texels_mut<'a>(&self, resources: &'a mut Resources) -> &'a mut [Texel] {
        let Image { address, layout } = self.image;
        resources.memory.bytes_mut(address, layout.bytes() as usize).expect("it is allocated").as_chunks_mut().0
    }

    /// Brings what shaders have stored within the format.
    pub fn settle(&self, resources: &mut Resources) {
        let start = self.image.address;
        let undefined = std::mem::take(&mut resources.undefined);
        for (texel, address) in self.texels_mut(resources).iter_mut().zip((start..).step_by(TEXEL_BYTES)) {
            let colour = decode(*texel);
            let is_defined = |channel: usize| !undefined.contains(&(address + 4 * channel as u64));
            *texel = self.format.encode(std::array::from_fn(|channel| is_defined(channel).then_some(colour[channel])));
        }
        resources.undefined = undefined;
    }
}
