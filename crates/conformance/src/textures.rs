//! Texture units, image units and bindless handles, and the uniforms that point at them.

use std::collections::BTreeMap;

use ir::{Dim, ImageKind, ImageType, Scalar, Shader, Type};
use run::resources::{Image, Resources, is_resource, members, uniforms};
use run::texture::{Border, Compare, DepthMode, Filter, Layout, Sampler, Shape, TEXEL_BYTES, TexelCoord, Wrap};

use crate::buffers::binding_point;
use crate::fault::{Outcome, unsupported_form};
use crate::surface::{Colour, Format, Surface, decode};
use crate::words::{float, floats, uint};

/// The handles that stand for units are numbered from here, past those that scripts make.
const FIRST_BOUND_HANDLE: u32 = 256;

/// What a `texparameter` command sets.
#[derive(Clone)]
pub enum Parameter {
    Minify {
        filter: Filter,
        mipmap: Option<Filter>,
    },
    Magnify(Filter),
    Wrap {
        axis: usize,
        mode: Wrap,
    },
    Compare(Compare),
    LodBias(f32),
    BaseLevel(u32),
    MaxLevel(u32),
    /// The channel that is read as red.
    SwizzleRed(usize),
    DepthMode(DepthMode),
    Border(Border),
}

impl Parameter {
    /// Takes what follows `texparameter` and its target.
    pub fn parse(row: &[&str]) -> Outcome<Self> {
        let unknown = || unsupported_form("texparameter", row);
        let filter = |name| filter_named(name).ok_or_else(unknown);
        let wrap = |name| wrap_named(name).ok_or_else(unknown);
        Ok(match *row {
            ["min", name] => match name.split_once("_mipmap_") {
                Some((within, between)) => Self::Minify { filter: filter(within)?, mipmap: Some(filter(between)?) },
                None => Self::Minify { filter: filter(name)?, mipmap: None },
            },
            ["mag", name] => Self::Magnify(filter(name)?),
            ["wrap_s", name] => Self::Wrap { axis: 0, mode: wrap(name)? },
            ["wrap_t", name] => Self::Wrap { axis: 1, mode: wrap(name)? },
            ["wrap_r", name] => Self::Wrap { axis: 2, mode: wrap(name)? },
            ["compare_func", name] => Self::Compare(comparison_named(name).ok_or_else(unknown)?),
            ["lod_bias", bias] => Self::LodBias(float(bias)?),
            ["base_level", level] => Self::BaseLevel(uint(level)?),
            ["max_level", level] => Self::MaxLevel(uint(level)?),
            ["swizzle_r", name] => Self::SwizzleRed(channel_named(name).ok_or_else(unknown)?),
            ["depth_mode", name] => Self::DepthMode(depth_mode_named(name).ok_or_else(unknown)?),
            ["border_color", ref colour @ ..] => Self::Border(border_coloured(floats(colour)?).ok_or_else(unknown)?),
            _ => return Err(unknown()),
        })
    }
}

fn filter_named(name: &str) -> Option<Filter> {
    match name {
        "nearest" => Some(Filter::Nearest),
        "linear" => Some(Filter::Linear),
        _ => None,
    }
}

fn wrap_named(name: &str) -> Option<Wrap> {
    match name {
        "repeat" => Some(Wrap::Repeat),
        "clamp_to_edge" => Some(Wrap::ClampToEdge),
        "clamp_to_border" => Some(Wrap::ClampToBorder),
        _ => None,
    }
}

fn comparison_named(name: &str) -> Option<Compare> {
    match name {
        "never" => Some(Compare::Never),
        "less" => Some(Compare::Less),
        "equal" => Some(Compare::Equal),
        "lequal" => Some(Compare::LessEqual),
        "greater" => Some(Compare::Greater),
        "notequal" => Some(Compare::NotEqual),
        "gequal" => Some(Compare::GreaterEqual),
        "always" => Some(Compare::Always),
        _ => None,
    }
}

fn depth_mode_named(name: &str) -> Option<DepthMode> {
    match name {
        "luminance" => Some(DepthMode::Luminance),
        "intensity" => Some(DepthMode::Intensity),
        "alpha" => Some(DepthMode::Alpha),
        "red" => Some(DepthMode::Red),
        _ => None,
    }
}

/// The engines have Vulkan's three borders.
fn border_coloured(colour: Colour) -> Option<Border> {
    match colour {
        [0.0, 0.0, 0.0, 0.0] => Some(Border::TransparentBlack),
        [0.0, 0.0, 0.0, 1.0] => Some(Border::OpaqueBlack),
        [1.0, 1.0, 1.0, 1.0] => Some(Border::OpaqueWhite),
        _ => None,
    }
}

/// The bindless handle of what a unit held when it was made resident. No handle is zero.
pub fn handle_of(unit: u32) -> u32 {
    unit + 1
}

fn channel_named(name: &str) -> Option<usize> {
    ["red", "green", "blue", "alpha"].iter().position(|&channel| channel == name)
}

struct Texture {
    surface: Surface,
    sampler: Sampler,
    base_level: u32,
    max_level: u32,
    /// The channel that is read as red.
    swizzle_red: usize,
}

impl Texture {
    fn bind(&self, resources: &mut Resources, name: &str) {
        let image = self.view(resources);
        resources.images.insert(name.into(), image);
        resources.samplers.insert(name.into(), self.sampler);
    }

    /// What a sampler sees. The engines know no base level or swizzle, so a texture that has either is copied.
    fn view(&self, resources: &mut Resources) -> Image {
        let whole = self.surface.image.layout;
        let base_level = self.base_level.min(whole.levels - 1);
        let max_level = self.max_level.clamp(base_level, whole.levels - 1);
        let levels = max_level - base_level + 1;
        if base_level == 0 && self.swizzle_red == 0 {
            return Image { layout: Layout { levels, ..whole }, ..self.surface.image };
        }
        let texels = self.surface.texels(resources).to_vec();
        let layout = Layout { size: whole.level_size(base_level), levels, ..whole };
        let copy = Surface::new(resources, layout, Format::Rgba32f);
        copy.paint(resources, |position, layer, level| {
            let original = TexelCoord { position, layer, level: base_level + level, sample: 0 };
            let offset = whole.offset(original).expect("it is inside");
            let mut colour = decode(texels[offset as usize / TEXEL_BYTES]);
            colour[0] = colour[self.swizzle_red];
            colour
        });
        copy.image
    }
}

/// A sampler or an image.
pub struct OpaqueUniform {
    kind: ImageKind,
    pub unit: u32,
}

#[derive(Default)]
pub struct Textures {
    texture_units: BTreeMap<u32, Texture>,
    image_units: BTreeMap<u32, Surface>,
    /// The unit that was given a texture or an image last.
    active_unit: u32,
    uniforms: BTreeMap<String, OpaqueUniform>,
    resident_images: Vec<Surface>,
    /// From GLSL 1.30 on, a lookup that gives one float is sure to give the comparison's result.
    has_scalar_comparisons: bool,
}

impl Textures {
    pub fn new(glsl_version: u32) -> Self {
        Self { has_scalar_comparisons: glsl_version >= 130, ..Self::default() }
    }

    pub fn declare_uniforms(&mut self, shader: &Shader, resources: &mut Resources) {
        for variable in shader.variables.values().filter(|variable| is_resource(variable)) {
            for (index, (name, ty)) in members(&shader.types, variable).into_iter().enumerate() {
                let Type::Image(image) = shader.types[ty] else { continue };
                self.uniforms.insert(name, OpaqueUniform { kind: image.kind, unit: binding_point(variable, index) });
            }
            // A bindless uniform with a binding stands for that unit, until it is given a handle.
            if let (Type::Handle(image), Some(unit)) = (shader.types[variable.ty], variable.decorations.binding) {
                let handle = FIRST_BOUND_HANDLE + resources.handles.len() as u32;
                resources.handles.insert(handle, (variable.name.clone(), image));
                resources.write(&uniforms(shader, variable)[0], 0, [handle.into()]);
                self.uniforms.insert(variable.name.clone(), OpaqueUniform { kind: image.kind, unit });
            }
        }
    }

    /// The name of an array stands for its first element.
    pub fn uniform_mut(&mut self, name: &str) -> Option<&mut OpaqueUniform> {
        if self.uniforms.contains_key(name) {
            return self.uniforms.get_mut(name);
        }
        self.uniforms.get_mut(&format!("{name}[0]"))
    }

    pub fn add(&mut self, unit: u32, surface: Surface) {
        let has_mipmaps = surface.image.layout.levels > 1;
        let sampler = Sampler {
            wrap: [Wrap::ClampToEdge; 3],
            mipmap: has_mipmaps.then_some(Filter::Nearest),
            compare: Compare::Greater,
            ..Sampler::new(Filter::Nearest)
        };
        let texture = Texture { surface, sampler, base_level: 0, max_level: u32::MAX, swizzle_red: 0 };
        self.texture_units.insert(unit, texture);
        self.active_unit = unit;
    }

    pub fn surface(&self, unit: u32) -> Outcome<Surface> {
        let texture = self.texture_units.get(&unit).ok_or_else(|| format!("unit {unit} has no texture"))?;
        Ok(texture.surface)
    }

    pub fn set_parameter(&mut self, parameter: &Parameter) {
        let Some(texture) = self.texture_units.get_mut(&self.active_unit) else { return };
        let sampler = &mut texture.sampler;
        match *parameter {
            Parameter::Minify { filter, mipmap } => {
                sampler.minify = filter;
                sampler.mipmap = mipmap;
            }
            Parameter::Magnify(filter) => sampler.magnify = filter,
            Parameter::Wrap { axis, mode } => sampler.wrap[axis] = mode,
            Parameter::Compare(compare) => sampler.compare = compare,
            Parameter::LodBias(bias) => sampler.lod_bias = bias,
            Parameter::BaseLevel(level) => texture.base_level = level,
            Parameter::MaxLevel(level) => texture.max_level = level,
            Parameter::SwizzleRed(channel) => texture.swizzle_red = channel,
            Parameter::DepthMode(DepthMode::Alpha) if self.has_scalar_comparisons => {
                texture.surface.image.layout.depth_mode = DepthMode::Intensity;
            }
            Parameter::DepthMode(mode) => texture.surface.image.layout.depth_mode = mode,
            Parameter::Border(border) => sampler.border = border,
        }
    }

    /// Gives a unit's texture the handle of that unit. With a format, it is the handle of a storage image.
    pub fn make_resident(&mut self, resources: &mut Resources, unit: u32, format: Option<Format>) -> Outcome {
        let surface = self.surface(unit)?;
        let name = format!("handle of unit {unit}");
        let kind = match format {
            Some(format) => {
                self.resident_images.push(Surface { format, ..surface });
                ImageKind::Image
            }
            None => ImageKind::Sampler,
        };
        let layout = surface.image.layout;
        let dim = match layout.shape {
            Shape::D1 => Dim::D1,
            Shape::D2 => Dim::D2,
            Shape::D3 => Dim::D3,
            Shape::Cube => Dim::Cube,
        };
        let arrayed = layout.layers > 1;
        let ty = ImageType { kind, dim, texel: Scalar::F32, arrayed, multisampled: false, shadow: false };
        self.texture_units[&unit].bind(resources, &name);
        resources.handles.insert(handle_of(unit), (name, ty));
        Ok(())
    }

    pub fn bind_image(&mut self, unit: u32, format: Format) -> Outcome {
        let surface = self.surface(unit)?;
        self.image_units.insert(unit, Surface { format, ..surface });
        self.active_unit = unit;
        Ok(())
    }

    /// Gives each uniform what its unit now holds.
    pub fn bind(&self, resources: &mut Resources) {
        for (name, uniform) in &self.uniforms {
            if uniform.kind == ImageKind::Image {
                let Some(surface) = self.image_units.get(&uniform.unit) else { continue };
                resources.images.insert(name.clone(), surface.image);
            } else {
                let Some(texture) = self.texture_units.get(&uniform.unit) else { continue };
                texture.bind(resources, name);
            }
        }
    }

    pub fn quantise_images(&self, resources: &mut Resources) {
        for surface in self.image_units.values().chain(&self.resident_images) {
            surface.quantise(resources);
        }
    }
}
