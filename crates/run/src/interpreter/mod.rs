//! Runs the IR, before or after any pass.
//!
//! All invocations of a workgroup, patch or batch go through the code together under a mask, in subgroups of the
//! chosen size. A value that GLSL leaves undefined is `None`, and so is whatever is computed from it.

mod arithmetic;
mod control;
mod cooperative_matrix;
mod lowered;
mod memory;
mod observer;
mod races;
mod ray_query;
mod stages;
mod subgroup;
mod texture;
mod varyings;

use ir::{Mode, Shader, SideTable, Types, Value, VarId, VaryingScalar, Varyings};
use link::ports::Capture;
use rustc_hash::FxHashMap;

use super::engine::{Mesh, Pixel, Primitive, Vertex};
use super::resources::{self, Resources};

pub use observer::{Observer, OpenLoop, Step};

/// One component of a value in one invocation.
pub type Cell = Option<u64>;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub subgroup_size: usize,
    /// Notes data races, and takes for undefined the infinities, NaNs and denormals that may be assumed away.
    pub is_strict: bool,
    /// A denormal 32-bit operand or result counts as zero, as on a GPU.
    pub flushes_denormals: bool,
    /// Moves each inexact float result by a rounding error or two, chosen by this seed.
    pub jitter: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { subgroup_size: 32, is_strict: false, flushes_denormals: false, jitter: None }
    }
}

pub struct Interpreter<'a> {
    shader: &'a Shader,
    capture: &'a Capture,
    settings: Settings,
    /// Of each input and output.
    scalars: SideTable<VarId, Vec<VaryingScalar>>,
    /// The names of the blocks, images and samplers in each variable.
    members: SideTable<VarId, Vec<String>>,
    uses: SideTable<Value, u32>,
    /// For a variable with a driver location: how many words from there each scalar is.
    driver_words: SideTable<VarId, Vec<u32>>,
    /// For a uniform with a driver location: where the application has put its parts.
    uniforms: SideTable<VarId, Vec<resources::Uniform>>,
    observer: Option<Observer<'a>>,
    /// See [`Self::going_on_as_a_gpu`].
    settles_undefined: bool,
}

#[derive(Clone, Default)]
struct Invocation {
    /// Attributes and system values.
    inputs: Varyings,
    pixel: Pixel,
    is_helper: bool,
    outputs: Varyings,
    emitted: Vec<Vertex>,
    /// A bit for each stream whose strip is under way.
    open_strips: u8,
}

/// The state of the invocations that run together. A lane is an index into `invocations`.
struct Group<'a> {
    interpreter: &'a Interpreter<'a>,
    shader: &'a Shader,
    resources: &'a mut Resources,
    /// The inputs that all invocations share.
    primitive: &'a Primitive,
    invocations: Vec<Invocation>,
    /// The number of the first, among the vertices or pixels of the run. It is zero in a workgroup.
    first_invocation: usize,
    /// The outermost comes first.
    open_loops: Vec<OpenLoop>,
    patch_outputs: Varyings,
    /// With room for the largest mesh.
    mesh: Mesh,
    /// The operands of the instruction that sizes the mesh, or of the one that launches meshes.
    counts: [u32; 3],
    /// By lane, then component.
    values: SideTable<Value, Vec<Cell>>,
    /// The scalars of shared variables, and those of locals by lane.
    variables: SideTable<VarId, Vec<Cell>>,
    registers: SideTable<Value, Vec<Cell>>,
    /// The elements that a lane holds of each cooperative matrix.
    matrices: FxHashMap<Object, Vec<Cell>>,
    /// A query that is missing was not started, or was started from undefined values.
    queries: FxHashMap<Object, ray_query::Query>,
    races: &'a mut races::Races,
}

/// One lane's cooperative matrix or ray query.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Object {
    variable: VarId,
    /// Among those in the variable.
    index: usize,
    lane: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(shader: &'a Shader, capture: &'a Capture, settings: Settings) -> Self {
        let mut scalars = SideTable::default();
        let mut members = SideTable::default();
        let mut driver_words = SideTable::default();
        let mut uniforms = SideTable::default();
        for (id, variable) in shader.variables.iter() {
            if let Some(type_size) = shader.info.type_size
                && variable.decorations.driver_location.is_some()
                && variable.mode != Mode::Ubo
            {
                type_size.place_scalars(&shader.types, shader.varying_type(variable), 0, &mut driver_words[id]);
                uniforms[id] = resources::uniforms(shader, variable);
            }
            if matches!(variable.mode, Mode::In | Mode::Out) {
                scalars[id] = shader.varying_scalars(variable);
            } else if resources::is_resource(variable) {
                members[id] = resources::members(&shader.types, variable).into_iter().map(|(name, _)| name).collect();
            }
        }
        Self {
            shader,
            capture,
            settings,
            scalars,
            members,
            driver_words,
            uniforms,
            uses: shader.function.use_counts(),
            observer: None,
            settles_undefined: false,
        }
    }

    pub fn observed_by(self, observer: Observer<'a>) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Arithmetic takes an undefined operand for zero, and gives the NaN that a GPU gives where a float result is
    /// undefined. One fault then does not leave all that follows it undefined.
    pub fn going_on_as_a_gpu(self) -> Self {
        Self { settles_undefined: true, settings: Settings { flushes_denormals: true, ..self.settings }, ..self }
    }

    fn vertex(&self, outputs: Varyings, stream: u32) -> Vertex {
        let words = self.capture.words.iter();
        let captured =
            words.map(|word| if self.capture.streams[word.buffer] == stream { word.stored(&outputs) } else { None });
        Vertex { captured: captured.collect(), outputs, stream, starts_strip: false }
    }
}

impl Group<'_> {
    fn components(&self, value: Value) -> usize {
        self.shader.function.shape(value).components.into()
    }

    /// A scalar stands for any component.
    fn get(&self, value: Value, lane: usize, component: usize) -> Cell {
        let components = self.components(value);
        *self.values[value].get(lane * components + component.min(components - 1))?
    }

    fn set(&mut self, value: Value, lane: usize, component: usize, cell: Cell) {
        let components = self.components(value);
        let cells = &mut self.values[value];
        cells.resize(self.invocations.len() * components, None);
        cells[lane * components + component] = cell;
    }

    /// Gives each component of a value in each lane.
    fn define(&mut self, value: Value, lanes: &[usize], mut cell: impl FnMut(&Self, usize, usize) -> Cell) {
        let components = self.components(value);
        let mut cells = std::mem::take(&mut self.values[value]);
        cells.resize(self.invocations.len() * components, None);
        for &lane in lanes {
            for component in 0..components {
                cells[lane * components + component] = cell(self, lane, component);
            }
        }
        self.values[value] = cells;
    }

    /// `None` if an index is undefined or out of range.
    fn object(&self, deref: Value, lane: usize) -> Option<Object> {
        let index = self.index(&self.shader.place(deref, Types::object_count), lane)?;
        Some(Object { variable: self.shader.root_variable(deref)?, index, lane })
    }

    fn mark_unpredictable(&mut self, reason: &'static str) {
        self.resources.unpredictable.get_or_insert(reason);
    }
}
