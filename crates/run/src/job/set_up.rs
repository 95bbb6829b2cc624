//! Checks a job against its shader, and puts its values where the shader will look for them.

use std::collections::BTreeMap;

use ir::{Datum, Mode, Scalar, Shader, Stage, Type, Varyings};
use link::ports::{NamedVarying, named_varyings};

use super::{Job, Setup, TextureData};
use crate::engine::Primitive;
use crate::resources::{self, Resources, is_resource};
use crate::texture::{Filter, Layout, Sampler, TEXEL_BYTES, Wrap};

const DEFAULT_STEP_LIMIT: u32 = 10_000_000;
const MAX_INVOCATIONS: u64 = 1 << 16;
const MAX_PATCH_VERTICES: u32 = 32;
const MAX_TEXTURE_SIZE: u32 = 1 << 12;
const MAX_TEXTURE_LEVELS: u32 = MAX_TEXTURE_SIZE.ilog2() + 1;
const MAX_TEXTURE_BYTES: u64 = 1 << 26;

fn convert(name: &str, data: &[Datum], scalar: Scalar) -> Result<Vec<u64>, String> {
    data.iter().map(|datum| datum.bits(scalar).map_err(|fault| format!("in `{name}`, {fault}"))).collect()
}

fn check_names<'a>(
    what: &str,
    mut given: impl Iterator<Item = &'a String>,
    known: impl Iterator<Item = &'a String> + Clone,
) -> Result<(), String> {
    let Some(unknown) = given.find(|&name| !known.clone().any(|known| known == name)) else { return Ok(()) };
    let known: Vec<_> = known.filter(|name| !name.is_empty()).map(|name| format!("`{name}`")).collect();
    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
    Err(format!("the stage has no {what} `{unknown}`; it has {known}"))
}

impl Job {
    /// `shader` is the stage as the linker left it.
    pub fn set_up(&self, shader: &Shader) -> Result<Setup, String> {
        let size = self.size.unwrap_or([1; 2]);
        let pixels = u64::from(size[0]) * u64::from(size[1]);
        let vertices = u64::from(self.vertices.unwrap_or(0));
        if pixels.max(vertices) > MAX_INVOCATIONS {
            return Err(format!("a job has at most {MAX_INVOCATIONS} vertices or pixels"));
        }
        let tess_coords = if self.tess_coords.is_empty() { vec![[0.0; 2]] } else { self.tess_coords.clone() };
        let resources = self.resources(shader)?;
        let primitive = self.primitive(shader)?;
        Ok(Setup {
            resources,
            stage: shader.stage,
            primitive,
            groups: self.groups.unwrap_or([1; 3]),
            size,
            tess_coords,
        })
    }

    fn check_resource_names(&self, shader: &Shader) -> Result<(), String> {
        let mut declared = Resources::default();
        declared.complete([shader]);
        check_names("buffer", self.buffers.keys(), declared.buffers.keys())?;
        let mut by_address = BTreeMap::new();
        for name in self.buffers.keys() {
            if let Some(earlier) = by_address.insert(declared.buffers[name].address, name) {
                return Err(format!("`{earlier}` and `{name}` have one binding, so give only one of them"));
            }
        }
        check_names("texture", self.textures.keys(), declared.samplers.keys())
    }

    fn resources(&self, shader: &Shader) -> Result<Resources, String> {
        self.check_resource_names(shader)?;
        let variables = || shader.variables.values().filter(|variable| is_resource(variable));
        let mut resources = Resources {
            steps_left: self.pause_after.or(self.step_limit).unwrap_or(DEFAULT_STEP_LIMIT).into(),
            ..Resources::default()
        };
        for (name, buffer) in &self.buffers {
            resources.add_buffer(name, buffer.words.iter().flat_map(|word| word.to_le_bytes()).collect());
        }
        for (name, ty) in variables().flat_map(|variable| resources::members(&shader.types, variable)) {
            if let Some(texture) = self.textures.get(&name) {
                texture.add_to(&mut resources, &name, shader.types[ty])?;
            }
        }
        resources.complete([shader]);
        let uniforms: Vec<_> = variables().flat_map(|variable| resources::uniforms(shader, variable)).collect();
        check_names("uniform", self.uniforms.keys(), uniforms.iter().map(|uniform| &uniform.name))?;
        for uniform in &uniforms {
            let data = self.uniforms.get(&uniform.name).map_or(&[][..], Vec::as_slice);
            if data.len() > uniform.offsets.len() {
                return Err(format!("`{}` has {} scalars, not {}", uniform.name, uniform.offsets.len(), data.len()));
            }
            resources.write(uniform, 0, convert(&uniform.name, data, uniform.scalar)?);
        }
        Ok(resources)
    }

    fn primitive(&self, shader: &Shader) -> Result<Primitive, String> {
        let inputs = stage_inputs(shader);
        check_names("input", self.inputs.keys(), inputs.iter().map(|input| &input.name))?;
        let given = |input: &NamedVarying| self.inputs.get(&input.name).map_or(&[][..], Vec::as_slice);
        let supplied = inputs
            .iter()
            .filter(|input| !input.is_patch)
            .map(|input| given(input).len().div_ceil(input.scalars.len().max(1)) as u32)
            .max();
        let count = match (shader.stage, shader.info.input_primitive) {
            (Stage::Fragment, _) | (Stage::Geometry, Some(ir::Primitive::Triangles)) => 3,
            (Stage::Geometry, Some(ir::Primitive::Lines)) => 2,
            (Stage::Geometry, Some(ir::Primitive::LinesAdjacency)) => 4,
            (Stage::Geometry, Some(ir::Primitive::TrianglesAdjacency)) => 6,
            (Stage::Geometry, _) => 1,
            _ => self.vertices.or(supplied).unwrap_or(0).max(1),
        };
        if shader.stage != Stage::Vertex && count > MAX_PATCH_VERTICES {
            return Err(format!("a patch has at most {MAX_PATCH_VERTICES} vertices"));
        }
        let mut primitive = Primitive { vertices: vec![Varyings::default(); count as usize], ..Primitive::default() };
        for input in inputs.iter().filter(|input| !input.scalars.is_empty()) {
            let mut values = convert(&input.name, given(input), input.scalars[0].scalar)?.into_iter().cycle();
            let targets =
                if input.is_patch { std::slice::from_mut(&mut primitive.patch) } else { &mut primitive.vertices[..] };
            for varyings in targets {
                for scalar in input.scalars.iter() {
                    scalar.write(varyings, Some(values.next().unwrap_or(0)));
                }
            }
        }
        Ok(primitive)
    }
}

/// The inputs that come from a stage or a buffer before, rather than from the engine.
pub(crate) fn stage_inputs(shader: &Shader) -> Vec<NamedVarying> {
    named_varyings(shader, Mode::In).into_iter().filter(|input| !input.is_system_value).collect()
}

impl TextureData {
    fn add_to(&self, resources: &mut Resources, name: &str, ty: Type) -> Result<(), String> {
        let is_integer = matches!(ty, Type::Image(image) if image.texel.is_integer());
        let mut sampler = Sampler::new(if self.nearest || is_integer { Filter::Nearest } else { Filter::Linear });
        if self.clamp {
            sampler.wrap = [Wrap::ClampToEdge; 3];
        }
        resources.samplers.insert(name.into(), sampler);
        let Type::Image(image) = ty else { return Ok(()) };

        let size = std::array::from_fn(|axis| self.size.get(axis).copied().unwrap_or(1));
        let levels = self.levels.unwrap_or(1);
        let too_large = || {
            let extents = format!("1 to {MAX_TEXTURE_SIZE} texels along each axis");
            format!("`{name}` must be {extents}, with 1 to {MAX_TEXTURE_LEVELS} levels and at most 4 Mi texels")
        };
        if !(1..=MAX_TEXTURE_LEVELS).contains(&levels)
            || size.iter().any(|extent| !(1..=MAX_TEXTURE_SIZE).contains(extent))
        {
            return Err(too_large());
        }
        let layout = Layout { levels, ..resources::layout_for(image, size) };
        if layout.bytes() > MAX_TEXTURE_BYTES {
            return Err(too_large());
        }
        if 4 * self.texels.len() as u64 > layout.bytes() {
            return Err(format!(
                "`{name}` has {} texels of four channels, but {} numbers are given",
                layout.bytes() / TEXEL_BYTES as u64,
                self.texels.len()
            ));
        }
        let texels = convert(name, &self.texels, if is_integer { Scalar::U32 } else { Scalar::F32 })?;
        let bytes = texels.into_iter().flat_map(|channel| (channel as u32).to_le_bytes()).collect();
        resources.add_image(name, layout, bytes);
        Ok(())
    }
}
