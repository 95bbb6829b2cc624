//! A run of one stage, with its inputs and results under their GLSL names.

use std::collections::BTreeMap;

use ir::Datum;
use ir::{Mode, PublicStage, Scalar, Shader, Stage, Type, Varyings};
use link::ports::{NamedVarying, named_varyings};
use serde::{Deserialize, Serialize};

use super::engine::{Draw, Executor, Pixel, Primitive, Quad, Stop, Vertex};
use super::job_json::{whole, whole_array, whole_list};
use super::resources::{self, Resources, is_resource};
use super::texture::{Filter, Sampler, TEXEL_BYTES, Wrap};

pub const DEFAULT_STEP_LIMIT: u32 = 10_000_000;
const MAX_INVOCATIONS: u64 = 1 << 16;
const MAX_PATCH_VERTICES: u32 = 32;
const MAX_TEXTURE_SIZE: u32 = 1 << 12;
const MAX_TEXTURE_BYTES: u64 = 1 << 26;

/// What to run a stage on. Whatever is left out is zero.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Job {
    /// The program's first, if this is left out.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Stage | null"))]
    pub stage: Option<PublicStage>,
    /// Compute: the number of workgroups along each axis; one, if left out.
    #[serde(deserialize_with = "whole_array")]
    pub groups: Option<[u32; 3]>,
    /// The number of input vertices; if left out, as many as `inputs` has values for.
    #[serde(deserialize_with = "whole")]
    pub vertices: Option<u32>,
    /// Fragment: the width and height of a rectangle of pixels; one pixel, if left out.
    #[serde(deserialize_with = "whole_array")]
    pub size: Option<[u32; 2]>,
    /// Tessellation evaluation: the first two components of each `gl_TessCoord`.
    pub tess_coords: Vec<[f32; 2]>,
    /// The scalars of one vertex after another, repeated if they run out. A fragment shader has three vertices: at
    /// the rectangle's origin, and at the ends of its two edges from there.
    pub inputs: BTreeMap<String, Vec<Datum>>,
    /// Uniforms, members of blocks and push constants, under the names that the layout lists. Matrices by column.
    pub uniforms: BTreeMap<String, Vec<Datum>>,
    /// By block name, or as `atomic_counters[binding]`.
    pub buffers: BTreeMap<String, BufferData>,
    /// Textures and images, by uniform name.
    pub textures: BTreeMap<String, TextureData>,
    /// The most instructions to execute; ten million, if left out.
    #[serde(deserialize_with = "whole")]
    pub step_limit: Option<u32>,
    /// On the emulator: stop after this many instructions, and give the registers instead of the results.
    #[serde(deserialize_with = "whole")]
    pub pause_after: Option<u32>,
}

/// The contents of a buffer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BufferData {
    #[serde(deserialize_with = "whole_list")]
    pub words: Vec<u32>,
}

/// The contents of a texture or image, and how it is sampled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TextureData {
    /// As `textureSize` gives it.
    #[serde(deserialize_with = "whole_list")]
    pub size: Vec<u32>,
    /// One, if left out.
    #[serde(deserialize_with = "whole")]
    pub levels: Option<u32>,
    /// Four channels a texel; by level, layer or face, z, y and x.
    pub texels: Vec<Datum>,
    /// Instead of filtering linearly.
    pub nearest: bool,
    /// Instead of repeating.
    pub clamp: bool,
}

/// What a stage has given, still as words.
pub struct Finished {
    /// `None` for a discarded fragment.
    pub vertices: Vec<Option<Vertex>>,
    pub patch: Varyings,
    pub resources: Resources,
}

/// A job with its names resolved.
#[derive(Clone)]
pub struct Setup {
    pub resources: Resources,
    stage: Stage,
    primitive: Primitive,
    groups: [u32; 3],
    size: [u32; 2],
    tess_coords: Vec<[f32; 2]>,
}

fn convert(name: &str, data: &[Datum], scalar: Scalar) -> Result<Vec<u64>, String> {
    data.iter().map(|datum| datum.bits(scalar).map_err(|fault| format!("in `{name}`, {fault}"))).collect()
}

fn check_names<'a>(what: &str, mut given: impl Iterator<Item = &'a String>, known: &[&String]) -> Result<(), String> {
    given.find(|name| !known.contains(name)).map_or(Ok(()), |name| {
        let known: Vec<_> = known.iter().filter(|name| !name.is_empty()).map(|name| format!("`{name}`")).collect();
        Err(format!(
            "the stage has no {what} `{name}`; it has {}",
            if known.is_empty() { "none".into() } else { known.join(", ") }
        ))
    })
}

impl Job {
    /// `shader` is the stage as the linker left it.
    pub fn set_up(&self, shader: &Shader) -> Result<Setup, String> {
        let size = self.size.unwrap_or([1; 2]);
        if [u64::from(size[0]) * u64::from(size[1]), self.vertices.unwrap_or(0).into()]
            .iter()
            .any(|&count| count > MAX_INVOCATIONS)
        {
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

    fn resources(&self, shader: &Shader) -> Result<Resources, String> {
        let variables = || shader.variables.values().filter(|variable| is_resource(variable));
        let mut resources = Resources::default();
        resources.complete([shader]);
        check_names("buffer", self.buffers.keys(), &Vec::from_iter(resources.buffers.keys()))?;
        let mut given = BTreeMap::new();
        if let Some((first, second)) =
            self.buffers.keys().find_map(|name| Some((given.insert(resources.buffers[name].address, name)?, name)))
        {
            return Err(format!("`{first}` and `{second}` have one binding, so give only one of them"));
        }
        check_names("texture", self.textures.keys(), &Vec::from_iter(resources.samplers.keys()))?;

        resources = Resources {
            steps_left: self.pause_after.or(self.step_limit).unwrap_or(DEFAULT_STEP_LIMIT).into(),
            ..Resources::default()
        };
        for (name, buffer) in &self.buffers {
            resources.add_buffer(name, buffer.words.iter().flat_map(|word| word.to_le_bytes()).collect());
        }
        for (name, ty) in variables().flat_map(|variable| resources::members(&shader.types, variable)) {
            self.textures
                .get(&name)
                .map_or(Ok(()), |texture| texture.add_to(&mut resources, &name, shader.types[ty]))?;
        }
        resources.complete([shader]);
        let uniforms: Vec<_> = variables().flat_map(|variable| resources::uniforms(shader, variable)).collect();
        check_names("uniform", self.uniforms.keys(), &Vec::from_iter(uniforms.iter().map(|uniform| &uniform.name)))?;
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
        check_names("input", self.inputs.keys(), &Vec::from_iter(inputs.iter().map(|input| &input.name)))?;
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
                input.scalars.iter().for_each(|scalar| scalar.write(varyings, Some(values.next().unwrap_or(0))));
            }
        }
        Ok(primitive)
    }
}

/// The inputs that come from a stage or a buffer before, rather than from the engine.
pub fn stage_inputs(shader: &Shader) -> Vec<NamedVarying> {
    named_varyings(shader, Mode::In).into_iter().filter(|input| !input.is_system_value).collect()
}

impl TextureData {
    fn add_to(&self, resources: &mut Resources, name: &str, ty: Type) -> Result<(), String> {
        let is_integer = matches!(ty, Type::Image(image) if image.texel.is_integer());
        let plain = Sampler::new(if self.nearest || is_integer { Filter::Nearest } else { Filter::Linear });
        resources.samplers.insert(
            name.into(),
            Sampler { wrap: if self.clamp { [Wrap::ClampToEdge; 3] } else { plain.wrap }, ..plain },
        );
        let Type::Image(image) = ty else { return Ok(()) };
        let size = std::array::from_fn(|axis| self.size.get(axis).copied().unwrap_or(1));
        let too_large = || {
            format!(
                "`{name}` must be 1 to {MAX_TEXTURE_SIZE} texels along each axis, with 1 to 13 levels and at most 4 Mi texels"
            )
        };
        let levels = Some(self.levels.unwrap_or(1)).filter(|levels| {
            (1..=13).contains(levels) && size.iter().all(|size| (1..=MAX_TEXTURE_SIZE).contains(size))
        });
        let layout =
            super::texture::Layout { levels: levels.ok_or_else(too_large)?, ..resources::layout_for(image, size) };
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
        resources.add_image(
            name,
            layout,
            texels.into_iter().flat_map(|channel| (channel as u32).to_le_bytes()).collect(),
        );
        Ok(())
    }
}

impl Setup {
    pub fn run(self, engine: &dyn Executor) -> Result<Finished, Stop> {
        let Self { mut resources, stage, primitive, groups, size, tess_coords } = self;
        let plain = |outputs| Vertex { outputs, ..Vertex::default() };
        let mut patch = Varyings::default();
        let state = &mut resources;
        let vertices = match stage {
            Stage::Compute => engine.dispatch(state, groups).map(|()| Vec::new())?,
            Stage::Vertex => engine.shade_vertices(state, Draw::default(), &primitive.vertices)?,
            Stage::TessEval => engine.evaluate_patch(state, &primitive, &tess_coords)?,
            Stage::Geometry => engine.shade_primitive(state, &primitive)?,
            Stage::TessControl => {
                let output = engine.control_patch(state, &primitive)?;
                patch = output.patch;
                output.vertices.into_iter().map(plain).collect()
            }
            Stage::Fragment => {
                let quads = rectangle(size);
                let shaded = quads.as_flattened().iter().zip(engine.shade_quads(state, &primitive, &quads)?);
                let mut pixels: Vec<_> = shaded.filter(|(pixel, _)| pixel.is_covered).collect();
                pixels.sort_by_key(|(pixel, _)| [1, 0].map(|axis| pixel.position[axis] as u32));
                return Ok(Finished {
                    vertices: pixels.into_iter().map(|(_, outputs)| outputs.map(plain)).collect(),
                    patch,
                    resources,
                });
            }
        };
        Ok(Finished { vertices: vertices.into_iter().map(Some).collect(), patch, resources })
    }
}

fn rectangle([width, height]: [u32; 2]) -> Vec<Quad> {
    let pixel = |x: u32, y: u32| {
        let centre = [x as f32 + 0.5, y as f32 + 0.5];
        let weights = [centre[0] / width as f32, centre[1] / height as f32];
        Pixel {
            position: [centre[0], centre[1], 0.5, 1.0],
            is_covered: x < width && y < height,
            perspective: weights,
            linear: weights,
        }
    };
    let row = |y: u32| {
        (0..width).step_by(2).map(move |x| [pixel(x, y), pixel(x + 1, y), pixel(x, y + 1), pixel(x + 1, y + 1)])
    };
    (0..height).step_by(2).flat_map(row).collect()
}
