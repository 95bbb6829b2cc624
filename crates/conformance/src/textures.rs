//! Texture units and image units, and the uniforms that point at them.

use std::collections::BTreeMap;

use ir::{ImageKind, Shader, Type};
use run::resources::{Image, Resources, is_resource, members};
use run::texture::{Compare, Filter, Layout, Sampler, TexelCoord, Wrap};

use crate::surface::{Format, Surface, decode};
use crate::words::{count, float};
use crate::{Outcome, lacks};

#[derive(Clone)]
pub enum Parameter {
    Minify(Filter, Option<Filter>),
    Magnify(Filter),
    Wrap(usize, Wrap),
    Compare(Compare),
    LodBias(f32),
    BaseLevel(u32),
    MaxLevel(u32),
    /// The channel that is read as red.
    RedFrom(usize),
    /// How the engines show depths anyway.
    Luminance,
}

impl Parameter {
    pub fn parse(row: &[&str]) -> Outcome<Self> {
        fn one_of<T: Copy>(row: &[&str], word: &str, choices: &[(&str, T)]) -> Outcome<T> {
            let found = choices.iter().find(|(name, _)| *name == word).map(|&(_, choice)| choice);
            found.ok_or_else(|| lacks(&[&["texparameter"], row].concat()))
        }
        let filter = |word| one_of(row, word, &[("nearest", Filter::Nearest), ("linear", Filter::Linear)]);
        Ok(match *row {
            ["min", filters] => match filters.split_once("_mipmap_") {
                Some((within, between)) => Self::Minify(filter(within)?, Some(filter(between)?)),
                None => Self::Minify(filter(filters)?, None),
            },
            ["mag", word] => Self::Magnify(filter(word)?),
            [axis @ ("wrap_s" | "wrap_t" | "wrap_r"), mode] => {
                let modes = [
                    ("repeat", Wrap::Repeat),
                    ("clamp_to_edge", Wrap::ClampToEdge),
                    ("clamp_to_border", Wrap::ClampToBorder),
                ];
                Self::Wrap(one_of(row, &axis[5..], &[("s", 0), ("t", 1), ("r", 2)])?, one_of(row, mode, &modes)?)
            }
            ["compare_func", function] => {
                use Compare::*;
                let functions = [
                    ("never", Never),
                    ("less", Less),
                    ("equal", Equal),
                    ("lequal", LessEqual),
                    ("greater", Greater),
                    ("notequal", NotEqual),
                    ("gequal", GreaterEqual),
                    ("always", Always),
                ];
                Self::Compare(one_of(row, function, &functions)?)
            }
            ["lod_bias", bias] => Self::LodBias(float(bias)?),
            ["base_level", level] => Self::BaseLevel(count(level)?),
            ["max_level", level] => Self::MaxLevel(count(level)?),
            ["swizzle_r", from] => {
                Self::RedFrom(one_of(row, from, &[("red", 0), ("green", 1), ("blue", 2), ("alpha", 3)])?)
            }
            ["depth_mode", "luminance"] => Self::Luminance,
            _ => return Err(lacks(&[&["texparameter"], row].concat())),
        })
    }
}

struct Texture {
    surface: Surface,
    sampler: Sampler,
    base_level: u32,
    max_level: u32,
    red_from: usize,
}

impl Texture {
    /// What a sampler sees: the texture itself, or a copy of some levels with their channels in order.
    fn view(&self, resources: &mut Resources) -> Image {
        let whole = self.surface.image.layout;
        let base = self.base_level.min(whole.levels - 1);
        let levels = self.max_level.clamp(base, whole.levels - 1) - base + 1;
        if base == 0 && self.red_from == 0 {
            return Image { layout: Layout { levels, ..whole }, ..self.surface.image };
        }
        let texels = self.surface.texels(resources).to_vec();
        let copy = Surface::new(resources, Layout { size: whole.level_size(base), levels, ..whole }, Format::Rgba32f);
        copy.paint(resources, |position, layer, level| {
            let offset = whole.offset(TexelCoord { position, layer, level: base + level, sample: 0 });
            let colour = decode(texels[offset.expect("it is inside") as usize / size_of_val(&texels[0])]);
            [self.red_from, 1, 2, 3].map(|channel| colour[channel])
        });
        copy.image
    }
}

#[derive(Default)]
pub struct Textures {
    textures: BTreeMap<u32, Texture>,
    active: u32,
    images: BTreeMap<u32, Surface>,
    /// Each sampler and image uniform, with its unit.
    uniforms: BTreeMap<String, (ImageKind, u32)>,
}

impl Textures {
    pub fn declare(&mut self, shader: &Shader) {
        for variable in shader.variables.values().filter(|variable| is_resource(variable)) {
            for (index, (name, ty)) in (0..).zip(members(&shader.types, variable)) {
                let Type::Image(image) = shader.types[ty] else { continue };
                self.uniforms.insert(name, (image.kind, variable.decorations.binding.map_or(0, |first| first + index)));
            }
        }
    }

    /// Whether there is such a uniform.
    pub fn point(&mut self, name: &str, unit: u32) -> bool {
        let name = if self.uniforms.contains_key(name) { name } else { &format!("{name}[0]") };
        self.uniforms.get_mut(name).map(|uniform| uniform.1 = unit).is_some()
    }

    pub fn add(&mut self, unit: u32, surface: Surface) {
        let sampler = Sampler {
            wrap: [Wrap::ClampToEdge; 3],
            mipmap: (surface.image.layout.levels > 1).then_some(Filter::Nearest),
            compare: Compare::Greater,
            ..Sampler::new(Filter::Nearest)
        };
        self.textures.insert(unit, Texture { surface, sampler, base_level: 0, max_level: u32::MAX, red_from: 0 });
        self.active = unit;
    }

    pub fn surface(&self, unit: u32) -> Outcome<Surface> {
        Ok(self.textures.get(&unit).ok_or_else(|| format!("unit {unit} has no texture"))?.surface)
    }

    pub fn set(&mut self, parameter: &Parameter) {
        let Some(texture) = self.textures.get_mut(&self.active) else { return };
        let sampler = &mut texture.sampler;
        match *parameter {
            Parameter::Minify(within, between) => (sampler.minify, sampler.mipmap) = (within, between),
            Parameter::Magnify(filter) => sampler.magnify = filter,
            Parameter::Wrap(axis, wrap) => sampler.wrap[axis] = wrap,
            Parameter::Compare(compare) => sampler.compare = compare,
            Parameter::LodBias(bias) => sampler.lod_bias = bias,
            Parameter::BaseLevel(level) => texture.base_level = level,
            Parameter::MaxLevel(level) => texture.max_level = level,
            Parameter::RedFrom(channel) => texture.red_from = channel,
            Parameter::Luminance => {}
        }
    }

    pub fn bind_image(&mut self, unit: u32, format: Format) -> Outcome {
        self.images.insert(unit, Surface { format, ..self.surface(unit)? });
        self.active = unit;
        Ok(())
    }

    /// Gives each uniform what its unit now holds.
    pub fn bind(&self, resources: &mut Resources) {
        for (name, (kind, unit)) in &self.uniforms {
            if *kind == ImageKind::Image {
                resources.images.extend(self.images.get(unit).map(|surface| (name.clone(), surface.image)));
            } else if let Some(texture) = self.textures.get(unit) {
                let image = texture.view(resources);
                resources.images.insert(name.clone(), image);
                resources.samplers.insert(name.clone(), texture.sampler);
            }
        }
    }

    pub fn settle_images(&self, resources: &mut Resources) {
        self.images.values().for_each(|surface| surface.settle(resources));
    }
}
