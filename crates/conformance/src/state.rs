//! The OpenGL state that scripts set, and the built-in uniforms that show it.

use std::collections::BTreeMap;

use crate::assembly::ProvokingVertex;
use crate::fault::{Outcome, unsupported};
use crate::rect::Size;
use crate::surface::Colour;
use crate::textures::handle_of;
use crate::words::{float, floats, uint};

const CLIP_PLANES: usize = 8;
const LIGHTS: u32 = 8;

/// By column.
type Matrix = [[f32; 4]; 4];

const IDENTITY: Matrix = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
pub enum Capability {
    #[strum(serialize = "GL_DEPTH_TEST")]
    DepthTest,
    #[strum(serialize = "GL_PROGRAM_POINT_SIZE", serialize = "GL_VERTEX_PROGRAM_POINT_SIZE")]
    ProgramPointSize,
    #[strum(serialize = "GL_VERTEX_PROGRAM_TWO_SIDE")]
    TwoSidedColour,
    #[strum(serialize = "GL_RASTERIZER_DISCARD")]
    RasterizerDiscard,
    #[strum(disabled)]
    ClipPlane(usize),
}

#[derive(Clone, Copy, strum::EnumString)]
pub enum PolygonMode {
    #[strum(serialize = "GL_POINT")]
    Point,
    #[strum(serialize = "GL_LINE")]
    Line,
    #[strum(serialize = "GL_FILL")]
    Fill,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShadeModel {
    Flat,
    Smooth,
}

/// A command that only changes the [`State`].
#[derive(Clone)]
pub enum Setting {
    Enable(Capability),
    Disable(Capability),
    ClearColour(Colour),
    ClearDepth(f32),
    Colour(Colour),
    ShadeModel(ShadeModel),
    ProvokingVertex(ProvokingVertex),
    PolygonMode(PolygonMode),
    Projection(Matrix),
    /// A projection under which x and y count the window's pixels.
    PixelProjection,
    ClipPlane {
        plane: usize,
        equation: [f32; 4],
    },
    Light {
        uniform: String,
        value: [f32; 4],
    },
    PatchVertices(u32),
    OuterLevels([f32; 4]),
    InnerLevels([f32; 2]),
    BlockIndex(u32),
    AttributeHandle {
        attribute: String,
        handle: u32,
    },
    Tolerance([f32; 4]),
}

impl Setting {
    pub fn parse(row: &[&str]) -> Outcome<Self> {
        let unknown = || unsupported(row);
        Ok(match *row {
            ["enable", name] => Self::Enable(capability_named(name).ok_or_else(unknown)?),
            ["disable", name] => Self::Disable(capability_named(name).ok_or_else(unknown)?),
            ["clear", "color", ref colour @ ..] => Self::ClearColour(floats(colour)?),
            ["clear", "depth", depth] => Self::ClearDepth(float(depth)?),
            ["color", ref colour @ ..] => Self::Colour(floats(colour)?),
            ["shade", "model", "flat"] => Self::ShadeModel(ShadeModel::Flat),
            ["shade", "model", "smooth"] => Self::ShadeModel(ShadeModel::Smooth),
            ["provoking", "vertex", "first"] => Self::ProvokingVertex(ProvokingVertex::First),
            ["provoking", "vertex", "last"] => Self::ProvokingVertex(ProvokingVertex::Last),
            ["polygon", "mode", "GL_FRONT_AND_BACK", mode] => Self::PolygonMode(mode.parse().map_err(|_| unknown())?),
            ["ortho"] => Self::PixelProjection,
            ["ortho", ref sides @ ..] => Self::Projection(orthographic(floats(sides)?)),
            ["frustum", ref sides @ ..] => Self::Projection(frustum(floats(sides)?)),
            ["clip", "plane", number, ref equation @ ..] => {
                let plane = clip_plane_number(number).ok_or_else(unknown)?;
                Self::ClipPlane { plane, equation: floats(equation)? }
            }
            ["light", light, "GL_POSITION", "float", ref value @ ..] => {
                Self::Light { uniform: format!("gl_LightSource[{light}].position"), value: floats(value)? }
            }
            ["light", light, "GL_DIFFUSE", "float", ref value @ ..] => {
                Self::Light { uniform: format!("gl_LightSource[{light}].diffuse"), value: floats(value)? }
            }
            ["patch", "parameter", "vertices", vertices] => Self::PatchVertices(uint(vertices)?),
            ["patch", "parameter", "default", "level", "outer", ref levels @ ..] => Self::OuterLevels(floats(levels)?),
            ["patch", "parameter", "default", "level", "inner", ref levels @ ..] => Self::InnerLevels(floats(levels)?),
            ["ubo", "array", "index", index] => Self::BlockIndex(uint(index)?),
            ["vertex", "attrib", "handle", attribute, unit] => {
                Self::AttributeHandle { attribute: attribute.into(), handle: handle_of(uint(unit)?) }
            }
            ["tolerance", ref channels @ ..] => Self::Tolerance(floats(channels)?),
            _ => return Err(unknown()),
        })
    }
}

fn capability_named(name: &str) -> Option<Capability> {
    match name.strip_prefix("GL_CLIP_PLANE").or(name.strip_prefix("GL_CLIP_DISTANCE")) {
        Some(number) => clip_plane_number(number).map(Capability::ClipPlane),
        None => name.parse().ok(),
    }
}

fn clip_plane_number(word: &str) -> Option<usize> {
    word.parse().ok().filter(|&plane| plane < CLIP_PLANES)
}

fn orthographic([left, right, bottom, top]: [f32; 4]) -> Matrix {
    let width = right - left;
    let height = top - bottom;
    [
        [2.0 / width, 0.0, 0.0, 0.0],
        [0.0, 2.0 / height, 0.0, 0.0],
        [0.0, 0.0, -1.0, 0.0],
        [-(right + left) / width, -(top + bottom) / height, 0.0, 1.0],
    ]
}

fn frustum([left, right, bottom, top, near, far]: [f32; 6]) -> Matrix {
    let width = right - left;
    let height = top - bottom;
    let depth = far - near;
    [
        [2.0 * near / width, 0.0, 0.0, 0.0],
        [0.0, 2.0 * near / height, 0.0, 0.0],
        [(right + left) / width, (top + bottom) / height, -(far + near) / depth, -1.0],
        [0.0, 0.0, -2.0 * far * near / depth, 0.0],
    ]
}

/// A built-in uniform, or one field or element of it.
pub struct UniformPart {
    pub name: String,
    pub values: Vec<f32>,
}

impl UniformPart {
    fn new(name: impl Into<String>, values: &[f32]) -> Self {
        Self { name: name.into(), values: values.to_vec() }
    }
}

/// The fields of a light that are not zero at first.
fn initial_light(light: u32) -> Vec<UniformPart> {
    let field = |name: &str, values: &[f32]| UniformPart::new(format!("gl_LightSource[{light}].{name}"), values);
    let colour = if light == 0 { [1.0; 4] } else { [0.0, 0.0, 0.0, 1.0] };
    vec![
        field("ambient", &[0.0, 0.0, 0.0, 1.0]),
        field("diffuse", &colour),
        field("specular", &colour),
        field("position", &[0.0, 0.0, 1.0, 0.0]),
        field("halfVector", &[0.0, 0.0, 1.0, 1.0]),
        field("spotDirection", &[0.0, 0.0, -1.0]),
        field("spotCutoff", &[180.0]),
        field("spotCosCutoff", &[-1.0]),
        field("constantAttenuation", &[1.0]),
    ]
}

/// No command changes the model-view matrix, so eye space is object space.
pub struct State {
    enabled: Vec<Capability>,
    /// A clear leaves alone what has been given no value.
    pub clear_colour: Option<Colour>,
    pub clear_depth: Option<f32>,
    /// The current value of the attribute `gl_Color`.
    pub colour: Colour,
    /// The current values of the attributes that are bindless handles.
    pub attribute_handles: BTreeMap<String, u32>,
    pub shade_model: ShadeModel,
    pub provoking_vertex: ProvokingVertex,
    pub polygon_mode: PolygonMode,
    pub projection: Matrix,
    clip_planes: [[f32; 4]; CLIP_PLANES],
    /// The fields that the script has set, by the names of their uniforms.
    lights: BTreeMap<String, [f32; 4]>,
    pub patch_vertices: u32,
    /// The tessellation levels where there is no control shader.
    pub outer_levels: [f32; 4],
    pub inner_levels: [f32; 2],
    /// Which of an array of uniform blocks `uniform` writes to.
    pub block_index: u32,
    /// How far each channel of a probed colour may be off.
    pub tolerance: [f32; 4],
}

impl Default for State {
    fn default() -> Self {
        Self {
            enabled: Vec::new(),
            clear_colour: None,
            clear_depth: None,
            colour: [1.0; 4],
            attribute_handles: BTreeMap::new(),
            shade_model: ShadeModel::Smooth,
            provoking_vertex: ProvokingVertex::Last,
            polygon_mode: PolygonMode::Fill,
            projection: IDENTITY,
            clip_planes: [[0.0; 4]; CLIP_PLANES],
            lights: BTreeMap::new(),
            patch_vertices: 3,
            outer_levels: [1.0; 4],
            inner_levels: [1.0; 2],
            block_index: 0,
            tolerance: [0.01; 4],
        }
    }
}

impl State {
    pub fn set(&mut self, setting: Setting, window: Size) {
        match setting {
            Setting::Enable(capability) => {
                if !self.is_enabled(capability) {
                    self.enabled.push(capability);
                }
            }
            Setting::Disable(capability) => self.enabled.retain(|&other| other != capability),
            Setting::AttributeHandle { attribute, handle } => {
                self.attribute_handles.insert(attribute, handle);
            }
            Setting::ClearColour(colour) => self.clear_colour = Some(colour),
            Setting::ClearDepth(depth) => self.clear_depth = Some(depth),
            Setting::Colour(colour) => self.colour = colour,
            Setting::ShadeModel(model) => self.shade_model = model,
            Setting::ProvokingVertex(convention) => self.provoking_vertex = convention,
            Setting::PolygonMode(mode) => self.polygon_mode = mode,
            Setting::Projection(matrix) => self.projection = matrix,
            Setting::PixelProjection => {
                self.projection = orthographic([0.0, window.width as f32, 0.0, window.height as f32]);
            }
            Setting::ClipPlane { plane, equation } => self.clip_planes[plane] = equation,
            Setting::Light { uniform, value } => {
                self.lights.insert(uniform, value);
            }
            Setting::PatchVertices(vertices) => self.patch_vertices = vertices,
            Setting::OuterLevels(levels) => self.outer_levels = levels,
            Setting::InnerLevels(levels) => self.inner_levels = levels,
            Setting::BlockIndex(index) => self.block_index = index,
            Setting::Tolerance(channels) => self.tolerance = channels,
        }
    }

    pub fn is_enabled(&self, capability: Capability) -> bool {
        self.enabled.contains(&capability)
    }

    /// The number and the equation of each.
    pub fn enabled_clip_planes(&self) -> impl Iterator<Item = (usize, [f32; 4])> {
        self.clip_planes.into_iter().enumerate().filter(|&(plane, _)| self.is_enabled(Capability::ClipPlane(plane)))
    }

    /// What to write to a built-in uniform, in order. `None` if it is not modelled.
    pub fn uniform(&self, name: &str) -> Option<Vec<UniformPart>> {
        let whole = |values: &[f32]| vec![UniformPart::new(name, values)];
        Some(match name {
            "gl_ProjectionMatrix" | "gl_ModelViewProjectionMatrix" => whole(self.projection.as_flattened()),
            // The identity is its own inverse and its own transpose.
            _ if name.starts_with("gl_ModelViewMatrix") => whole(IDENTITY.as_flattened()),
            "gl_NormalMatrix" => whole(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]),
            "gl_DepthRange" => {
                vec![UniformPart::new("gl_DepthRange.far", &[1.0]), UniformPart::new("gl_DepthRange.diff", &[1.0])]
            }
            "gl_ClipPlane" => {
                let element = |plane: usize| UniformPart::new(format!("{name}[{plane}]"), &self.clip_planes[plane]);
                (0..CLIP_PLANES).map(element).collect()
            }
            "gl_LightSource" => {
                let initial = (0..LIGHTS).flat_map(initial_light);
                let changed = self.lights.iter().map(|(field, value)| UniformPart::new(field, value));
                initial.chain(changed).collect()
            }
            _ => return None,
        })
    }
}
