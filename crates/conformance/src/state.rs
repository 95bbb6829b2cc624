//! The OpenGL state that scripts set, and the built-in uniforms that show it.

use std::collections::BTreeMap;

use crate::words::{count, float, floats};
use crate::{Outcome, lacks};

const CLIP_PLANES: usize = 8;
const LIGHTS: u32 = 8;

/// By column.
pub type Matrix = [[f32; 4]; 4];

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

#[derive(Clone)]
pub enum Setting {
    Enable(Capability, bool),
    ClearColour([f32; 4]),
    ClearDepth(f32),
    Colour([f32; 4]),
    FlatShading(bool),
    FirstProvokes(bool),
    PolygonMode(PolygonMode),
    /// `None` counts pixels.
    Projection(Option<Matrix>),
    ClipPlane(usize, [f32; 4]),
    /// With the name of its uniform.
    Light(String, [f32; 4]),
    PatchVertices(u32),
    OuterLevels([f32; 4]),
    InnerLevels([f32; 2]),
    BlockIndex(u32),
    Tolerance([f32; 4]),
}

impl Setting {
    pub fn parse(row: &[&str]) -> Outcome<Self> {
        let plane = |number: &str| number.parse().ok().filter(|&plane| plane < CLIP_PLANES).ok_or_else(|| lacks(row));
        Ok(match *row {
            [verb @ ("enable" | "disable"), name] => {
                let capability = match name.strip_prefix("GL_CLIP_PLANE").or(name.strip_prefix("GL_CLIP_DISTANCE")) {
                    Some(number) => Capability::ClipPlane(plane(number)?),
                    None => name.parse().map_err(|_| lacks(row))?,
                };
                Self::Enable(capability, verb == "enable")
            }
            ["clear", "color", ref colour @ ..] => Self::ClearColour(floats(colour)?),
            ["clear", "depth", depth] => Self::ClearDepth(float(depth)?),
            ["color", ref colour @ ..] => Self::Colour(floats(colour)?),
            ["shade", "model", model @ ("flat" | "smooth")] => Self::FlatShading(model == "flat"),
            ["provoking", "vertex", which @ ("first" | "last")] => Self::FirstProvokes(which == "first"),
            ["polygon", "mode", "GL_FRONT_AND_BACK", mode] => Self::PolygonMode(mode.parse().map_err(|_| lacks(row))?),
            ["ortho"] => Self::Projection(None),
            ["ortho", ref sides @ ..] => Self::Projection(Some(orthographic(floats(sides)?))),
            ["frustum", ref sides @ ..] => Self::Projection(Some(frustum(floats(sides)?))),
            ["clip", "plane", number, ref equation @ ..] => Self::ClipPlane(plane(number)?, floats(equation)?),
            ["light", light, part @ ("GL_POSITION" | "GL_DIFFUSE"), "float", ref value @ ..] => {
                Self::Light(format!("gl_LightSource[{light}].{}", part[3..].to_lowercase()), floats(value)?)
            }
            ["patch", "parameter", "vertices", vertices] => Self::PatchVertices(count(vertices)?),
            ["patch", "parameter", "default", "level", "outer", ref levels @ ..] => Self::OuterLevels(floats(levels)?),
            ["patch", "parameter", "default", "level", "inner", ref levels @ ..] => Self::InnerLevels(floats(levels)?),
            ["ubo", "array", "index", index] => Self::BlockIndex(count(index)?),
            ["tolerance", ref channels @ ..] => Self::Tolerance(floats(channels)?),
            _ => return Err(lacks(row)),
        })
    }
}

fn orthographic([left, right, bottom, top]: [f32; 4]) -> Matrix {
    let width = right - left;
    let height = top - bottom;
    let shift = [-(right + left) / width, -(top + bottom) / height, 0.0, 1.0];
    [[2.0 / width, 0.0, 0.0, 0.0], [0.0, 2.0 / height, 0.0, 0.0], [0.0, 0.0, -1.0, 0.0], shift]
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

/// The parts of a light that are not zero at first.
fn initial_light(light: u32) -> [(String, Vec<f32>); 9] {
    let brightness = f32::from(light == 0);
    let parts: [(_, &[f32]); _] = [
        ("ambient", &[0.0, 0.0, 0.0, 1.0]),
        ("diffuse", &[brightness, brightness, brightness, 1.0]),
        ("specular", &[brightness, brightness, brightness, 1.0]),
        ("position", &[0.0, 0.0, 1.0, 0.0]),
        ("halfVector", &[0.0, 0.0, 1.0, 1.0]),
        ("spotDirection", &[0.0, 0.0, -1.0]),
        ("spotCutoff", &[180.0]),
        ("spotCosCutoff", &[-1.0]),
        ("constantAttenuation", &[1.0]),
    ];
    parts.map(|(part, value)| (format!("gl_LightSource[{light}].{part}"), value.into()))
}

/// No command changes the model-view matrix, so eye space is object space.
pub struct State {
    enabled: Vec<Capability>,
    /// A clear leaves alone what has been given no value.
    pub clear_colour: Option<[f32; 4]>,
    pub clear_depth: Option<f32>,
    pub colour: [f32; 4],
    pub flat_shading: bool,
    pub first_provokes: bool,
    pub polygon_mode: PolygonMode,
    pub projection: Matrix,
    clip_planes: [[f32; 4]; CLIP_PLANES],
    lights: BTreeMap<String, [f32; 4]>,
    pub patch_vertices: u32,
    pub outer_levels: [f32; 4],
    pub inner_levels: [f32; 2],
    /// Which of an array of uniform blocks `uniform` writes to.
    pub block_index: u32,
    pub tolerance: [f32; 4],
}

impl Default for State {
    fn default() -> Self {
        Self {
            enabled: Vec::new(),
            clear_colour: None,
            clear_depth: None,
            colour: [1.0; 4],
            flat_shading: false,
            first_provokes: false,
            polygon_mode: PolygonMode::Fill,
            projection: IDENTITY,
            clip_planes: Default::default(),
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
    pub fn set(&mut self, setting: Setting, window: [u32; 2]) {
        match setting {
            Setting::Enable(capability, is_on) => {
                self.enabled.retain(|&other| other != capability);
                self.enabled.extend(is_on.then_some(capability));
            }
            Setting::ClearColour(colour) => self.clear_colour = Some(colour),
            Setting::ClearDepth(depth) => self.clear_depth = Some(depth),
            Setting::Colour(colour) => self.colour = colour,
            Setting::FlatShading(is_flat) => self.flat_shading = is_flat,
            Setting::FirstProvokes(is_first) => self.first_provokes = is_first,
            Setting::PolygonMode(mode) => self.polygon_mode = mode,
            Setting::Projection(matrix) => {
                self.projection = matrix.unwrap_or(orthographic([0.0, window[0] as f32, 0.0, window[1] as f32]));
            }
            Setting::ClipPlane(plane, equation) => self.clip_planes[plane] = equation,
            Setting::Light(name, value) => drop(self.lights.insert(name, value)),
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

    /// Those that are enabled, with their numbers.
    pub fn clip_planes(&self) -> impl Iterator<Item = (u32, [f32; 4])> {
        (0..).zip(self.clip_planes).filter(|&(plane, _)| self.is_enabled(Capability::ClipPlane(plane as usize)))
    }

    /// The names and values of the parts of a built-in uniform, unless it is not modelled.
    pub fn uniform(&self, name: &str) -> Option<Vec<(String, Vec<f32>)>> {
        let whole = |value: &[f32]| vec![(name.into(), value.into())];
        Some(match name {
            "gl_ProjectionMatrix" | "gl_ModelViewProjectionMatrix" => whole(self.projection.as_flattened()),
            _ if name.starts_with("gl_ModelViewMatrix") => whole(IDENTITY.as_flattened()),
            "gl_NormalMatrix" => whole(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]),
            "gl_DepthRange" => ["far", "diff"].map(|part| (format!("{name}.{part}"), vec![1.0])).into(),
            "gl_ClipPlane" => {
                (0..).zip(self.clip_planes).map(|(plane, value)| (format!("{name}[{plane}]"), value.into())).collect()
            }
            "gl_LightSource" => {
                let changed = self.lights.iter().map(|(part, value)| (part.clone(), value.into()));
                (0..LIGHTS).flat_map(initial_light).chain(changed).collect()
            }
            _ => return None,
        })
    }
}
