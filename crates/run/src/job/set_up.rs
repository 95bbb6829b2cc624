//! Checks a job against its shader, and puts its values where the shader will look for them.

use std::collections::BTreeMap;

use ir::{Datum, ImageFormat, Mode, Scalar, Shader, Stage, Type, Varyings};
use link::ports::{NamedVarying, named_varyings};

use super::rectangle::Rectangle;
use super::{Job, Setup, TextureData};
use crate::engine::Primitive;
use crate::multisample::Pattern;
use crate::resources::{self, Resources, given_variables};
use crate::texture::{Filter, Layout, Sampler, TEXEL_BYTES, Wrap};

const DEFAULT_STEP_LIMIT: u32 = 10_000_000;
const MAX_INVOCATIONS: u64 = 1 << 16;
/// Of a frame that is run one part at a time.
const MAX_FRAME_EXTENT: u32 = 1 << 13;
/// Of a task or mesh shader, each of which leaves results.
const MAX_WORKGROUPS: u64 = 1 << 10;
const MAX_HANDLE: u32 = 1 << 12;
const MAX_PATCH_VERTICES: u32 = 32;
const MAX_TEXTURE_SIZE: u32 = 1 << 12;
const MAX_TEXTURE_LEVELS: u32 = MAX_TEXTURE_SIZE.ilog2() + 1;
const MAX_TEXTURE_BYTES: u64 = 1 << 26;

fn convert(name: &str, data: &[Datum], scalar: Scalar) -> Result<Vec<u64>, String> {
    data.iter().map(|datum| datum.bits(scalar).map_err(|fault| format!("in `{name}`, {fault}"))).collect()
}

fn too_many_invocations() -> String {
    format!("a job has at most {MAX_INVOCATIONS} vertices or pixels")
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
        let setup = self.set_up_any_size(shader)?;
        if matches!(shader.stage, Stage::Task | Stage::Mesh) && setup.workgroup_count() > MAX_WORKGROUPS {
            return Err(format!("a job has at most {MAX_WORKGROUPS} task or mesh workgroups"));
        }
        let pixels: u64 = setup.rectangle.size.into_iter().map(u64::from).product();
        if pixels > MAX_INVOCATIONS {
            return Err(too_many_invocations());
        }
        if pixels * u64::from(setup.primitive.pattern.count()) > MAX_INVOCATIONS {
            return Err(format!("a job has at most {MAX_INVOCATIONS} samples in all"));
        }
        Ok(setup)
    }

    /// For [`Setup::run_part`]. The job may be a whole frame, since no results are kept.
    pub fn set_up_for_parts(&self, shader: &Shader) -> Result<Setup, String> {
        if self.size.is_some_and(|size| size.iter().any(|&extent| extent > MAX_FRAME_EXTENT)) {
            return Err(format!("a frame has at most {MAX_FRAME_EXTENT} pixels each way"));
        }
        if self.pause_after.is_some() {
            return Err("`pause_after` is only for `run`".into());
        }
        self.set_up_any_size(shader)
    }

    fn set_up_any_size(&self, shader: &Shader) -> Result<Setup, String> {
        if shader.stage.is_ray_tracing() {
            return Err(format!("running a {} shader is not offered", shader.stage.description()));
        }
        if u64::from(self.vertices.unwrap_or(0)) > MAX_INVOCATIONS {
            return Err(too_many_invocations());
        }
        let groups = self.groups.unwrap_or([1; 3]);
        let size = self.size.unwrap_or([1; 2]);
        let tess_coords = if self.tess_coords.is_empty() { vec![[0.0; 2]] } else { self.tess_coords.clone() };
        let resources = self.resources(shader)?;
        let primitive = self.primitive(shader)?;
        let rectangle = Rectangle {
            size,
            pattern: primitive.pattern,
            coverage: self.coverage.clone(),
            runs_per_sample: shader.runs_per_sample(),
        };
        Ok(Setup { resources, stage: shader.stage, primitive, groups, rectangle, tess_coords })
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
        check_names("scene", self.scenes.keys(), declared.scenes.keys())?;
        check_names("texture", self.textures.keys().filter(|name| !is_handle(name)), declared.samplers.keys())
    }

    fn resources(&self, shader: &Shader) -> Result<Resources, String> {
        self.check_resource_names(shader)?;
        let mut resources = Resources {
            steps_left: self.pause_after.or(self.step_limit).unwrap_or(DEFAULT_STEP_LIMIT).into(),
            ..Resources::default()
        };
        for (name, buffer) in &self.buffers {
            resources.add_buffer(name, buffer.words.iter().flat_map(|word| word.to_le_bytes()).collect());
        }
        for texture in resources::textures(shader) {
            if let Some(given) = self.textures.get(&texture.name) {
                given.add_to(&mut resources, &texture.name, texture.ty, texture.format)?;
            }
        }
        for (name, given) in self.textures.iter().filter(|(name, _)| is_handle(name)) {
            given.add_with_handle(&mut resources, name, shader)?;
        }
        for (name, given) in &self.scenes {
            resources.scenes.insert(name.clone(), given.scene().map_err(|fault| format!("in `{name}`, {fault}"))?);
        }
        resources.complete([shader]);
        let uniforms: Vec<_> =
            given_variables(shader).flat_map(|variable| resources::uniforms(shader, variable)).collect();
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
        let shading_rate = self.shading_rate.unwrap_or(0);
        if shading_rate >> 2 > 2 || shading_rate & 3 > 2 {
            return Err("`shading_rate` adds 0, 1 or 2 for the height to 0, 4 or 8 for the width".into());
        }
        let pattern = Pattern::standard(self.samples.unwrap_or(1)).ok_or("`samples` is 1, 2, 4, 8 or 16")?;
        if let Some(mask) = self.coverage.iter().find(|&&mask| mask > pattern.full_coverage()) {
            return Err(format!("`coverage` has the mask {mask}, but `samples` is {}", pattern.count()));
        }
        let mut primitive = Primitive {
            vertices: vec![Varyings::default(); count as usize],
            shading_rate,
            pattern,
            ..Primitive::default()
        };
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

/// Whether a texture is named as `sampler2D(1)` is.
fn is_handle(name: &str) -> bool {
    name.ends_with(')')
}

impl TextureData {
    fn add_with_handle(&self, resources: &mut Resources, name: &str, shader: &Shader) -> Result<(), String> {
        let (type_name, number) = name.trim_end_matches(')').split_once('(').unwrap_or_default();
        let Some(ty) = resources::bindless_types(shader).into_iter().find(|ty| ty.name() == type_name) else {
            return Err(format!("for `{name}`: the stage uses no handle of the type `{type_name}`"));
        };
        let handle = number.parse().ok().filter(|handle| (1..MAX_HANDLE).contains(handle));
        let handle = handle.ok_or_else(|| format!("in `{name}`, a handle is from 1 to {}", MAX_HANDLE - 1))?;
        if let Some((earlier, _)) = resources.handles.insert(handle, (name.into(), ty)) {
            return Err(format!("`{earlier}` and `{name}` have one handle"));
        }
        self.add_to(resources, name, Type::Image(ty), None)
    }

    fn add_to(
        &self,
        resources: &mut Resources,
        name: &str,
        ty: Type,
        format: Option<ImageFormat>,
    ) -> Result<(), String> {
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
        let layout = Layout { levels, format, ..resources::layout_for(image, size) };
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

        let missing_bytes = layout.level_offset(self.missing_levels.unwrap_or(0).min(levels));
        let address = resources.images[name].address;
        resources.memory.evict(address, missing_bytes as usize).expect("the levels are within the image");
        Ok(())
    }
}
