//! Runs the IR, before or after any pass.
//!
//! All invocations of a workgroup, patch or batch go through the code together under a mask, in subgroups of the
//! chosen size. A value that GLSL leaves undefined is `None`, and so is whatever is computed from it.

mod arithmetic;
mod control;
mod lowered;
mod memory;
mod races;
mod subgroup;
mod texture;
mod varyings;

use ir::{Builtin, Mode, Shader, SideTable, Value, VarId, VaryingScalar, Varyings};
use link::ports::Capture;

use super::engine::{Draw, Executor, Pixel, Primitive, Quad, Stop, Vertex};
use super::resources::{self, Resources};

/// One component of a value in one invocation.
type Cell = Option<u64>;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub subgroup_size: usize,
    /// Notes data races, and takes for undefined the infinities, NaNs and denormals that may be assumed away.
    pub is_wary: bool,
    /// A denormal 32-bit operand or result counts as zero, as on a GPU.
    pub flushes_denormals: bool,
    /// Moves each inexact float result by a rounding error or two, chosen by this seed.
    pub jitter: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { subgroup_size: 32, is_wary: false, flushes_denormals: false, jitter: None }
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
    /// For a variable with a driver location: where each scalar is from there, and a uniform's leaves.
    driver_words: SideTable<VarId, Vec<u32>>,
    uniforms: SideTable<VarId, Vec<resources::Uniform>>,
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

struct Machine<'a> {
    interpreter: &'a Interpreter<'a>,
    shader: &'a Shader,
    resources: &'a mut Resources,
    /// The inputs that all invocations share.
    primitive: &'a Primitive,
    invocations: Vec<Invocation>,
    patch_outputs: Varyings,
    /// By lane, then component.
    values: SideTable<Value, Vec<Cell>>,
    /// The scalars of shared variables, and those of locals by lane.
    variables: SideTable<VarId, Vec<Cell>>,
    registers: SideTable<Value, Vec<Cell>>,
    races: &'a mut races::Races,
}

impl<'a> Interpreter<'a> {
    pub fn new(shader: &'a Shader, capture: &'a Capture, settings: Settings) -> Self {
        let mut scalars = SideTable::default();
        let mut members = SideTable::default();
        let mut driver_words = SideTable::default();
        let mut uniforms = SideTable::default();
        for (id, variable) in shader.variables.iter() {
            if let Some(type_size) = shader
                .info
                .type_size
                .filter(|_| variable.decorations.driver_location.is_some() && variable.mode != Mode::Ubo)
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
        Self { shader, capture, settings, scalars, members, driver_words, uniforms, uses: shader.function.use_counts() }
    }

    /// Runs invocations together, and gives them back with the patch's outputs.
    fn execute(
        &self,
        resources: &mut Resources,
        primitive: &Primitive,
        invocations: Vec<Invocation>,
        races: &mut races::Races,
    ) -> Result<(Vec<Invocation>, Varyings), Stop> {
        races.begin_group();
        let values = SideTable::with_len(self.shader.function.insts.len());
        let variables = SideTable::default();
        let patch_outputs = Varyings::default();
        let mut machine = Machine {
            interpreter: self,
            shader: self.shader,
            resources,
            primitive,
            invocations,
            patch_outputs,
            values,
            variables,
            registers: SideTable::default(),
            races,
        };
        machine.run()?;
        Ok((machine.invocations, machine.patch_outputs))
    }

    /// Runs invocations a subgroup at a time.
    fn execute_all(
        &self,
        resources: &mut Resources,
        primitive: &Primitive,
        mut invocations: impl Iterator<Item = Invocation>,
    ) -> Result<Vec<Invocation>, Stop> {
        let mut finished = Vec::new();
        let mut races = races::Races::default();
        while let batch = Vec::from_iter(invocations.by_ref().take(self.settings.subgroup_size))
            && !batch.is_empty()
        {
            finished.extend(self.execute(resources, primitive, batch, &mut races)?.0);
        }
        Ok(finished)
    }

    fn vertex(&self, outputs: Varyings, stream: u32) -> Vertex {
        let captured = self
            .capture
            .words
            .iter()
            .map(|word| word.stored(&outputs).filter(|_| self.capture.streams[word.buffer] == stream));
        Vertex { captured: captured.collect(), outputs, stream, starts_strip: false }
    }

    fn vertices(&self, invocations: Vec<Invocation>) -> Vec<Vertex> {
        invocations.into_iter().map(|invocation| self.vertex(invocation.outputs, 0)).collect()
    }
}

impl Invocation {
    fn new(mut inputs: Varyings, system_values: &[(Builtin, &[u32])]) -> Self {
        system_values.iter().for_each(|&(builtin, words)| inputs.set_builtin(builtin, words));
        Self { inputs, ..Self::default() }
    }

    /// One of those that work on a patch or a primitive.
    fn of(primitive: &Primitive, own: (Builtin, &[u32])) -> Self {
        let count = primitive.vertices.len() as u32;
        Self::new(
            primitive.patch.clone(),
            &[(Builtin::PrimitiveId, &[primitive.id]), (Builtin::PatchVerticesIn, &[count]), own],
        )
    }
}

impl Executor for Interpreter<'_> {
    fn dispatch(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<(), Stop> {
        let size = self.shader.info.local_size();
        let mut races = races::Races::default();
        for group in super::engine::grid(groups) {
            let invocation = |(local, index): ([u32; 3], u32)| {
                let global: [u32; 3] =
                    std::array::from_fn(|axis| group[axis].wrapping_mul(size[axis]).wrapping_add(local[axis]));
                let ids: [(_, &[u32]); _] = [
                    (Builtin::NumWorkgroups, &groups),
                    (Builtin::WorkgroupId, &group),
                    (Builtin::LocalInvocationId, &local),
                    (Builtin::GlobalInvocationId, &global),
                    (Builtin::LocalInvocationIndex, &[index]),
                ];
                Invocation::new(Varyings::default(), &ids)
            };
            self.execute(
                resources,
                &Primitive::default(),
                super::engine::grid(size).zip(0..).map(invocation).collect(),
                &mut races,
            )?;
        }
        Ok(())
    }

    fn shade_vertices(
        &self,
        resources: &mut Resources,
        draw: Draw,
        attributes: &[Varyings],
    ) -> Result<Vec<Vertex>, Stop> {
        let invocation = |(attributes, id): (&Varyings, u32)| {
            let ids: [(_, &[u32]); _] = [
                (Builtin::VertexId, &[id]),
                (Builtin::InstanceId, &[draw.instance]),
                (Builtin::InstanceIndex, &[draw.instance + draw.base_instance]),
                (Builtin::BaseVertex, &[draw.base_vertex]),
                (Builtin::BaseInstance, &[draw.base_instance]),
                (Builtin::DrawId, &[0]),
            ];
            Invocation::new(attributes.clone(), &ids)
        };
        Ok(self.vertices(self.execute_all(
            resources,
            &Primitive::default(),
            attributes.iter().zip(draw.base_vertex..).map(invocation),
        )?))
    }

    fn control_patch(&self, resources: &mut Resources, patch: &Primitive) -> Result<Primitive, Stop> {
        let invocations = (0..self.shader.info.output_vertices.unwrap_or(1))
            .map(|id| Invocation::of(patch, (Builtin::InvocationId, &[id])));
        let (invocations, outputs) =
            self.execute(resources, patch, invocations.collect(), &mut races::Races::default())?;
        let vertices = invocations.into_iter().map(|invocation| invocation.outputs).collect();
        Ok(Primitive { id: patch.id, vertices, patch: outputs, ..Primitive::default() })
    }

    fn evaluate_patch(
        &self,
        resources: &mut Resources,
        patch: &Primitive,
        at: &[[f32; 2]],
    ) -> Result<Vec<Vertex>, Stop> {
        let is_triangle = self.shader.info.input_primitive == Some(ir::Primitive::Triangles);
        let invocation = |&[u, v]: &[f32; 2]| {
            Invocation::of(
                patch,
                (Builtin::TessCoord, &[u, v, if is_triangle { 1.0 - u - v } else { 0.0 }].map(f32::to_bits)),
            )
        };
        Ok(self.vertices(self.execute_all(resources, patch, at.iter().map(invocation))?))
    }

    fn shade_primitive(&self, resources: &mut Resources, primitive: &Primitive) -> Result<Vec<Vertex>, Stop> {
        let invocations = (0..self.shader.info.invocations.unwrap_or(1))
            .map(|id| Invocation::of(primitive, (Builtin::InvocationId, &[id])));
        Ok(self
            .execute_all(resources, primitive, invocations)?
            .into_iter()
            .flat_map(|invocation| invocation.emitted)
            .collect())
    }

    fn shade_quads(
        &self,
        resources: &mut Resources,
        triangle: &Primitive,
        quads: &[Quad],
    ) -> Result<Vec<Option<Varyings>>, Stop> {
        let shift = if self.shader.info.pixel_center_integer { 0.5 } else { 0.0 };
        let invocation = |&pixel: &Pixel| {
            let [x, y, z, w] = pixel.position;
            let values: [(_, &[u32]); _] = [
                (Builtin::FragCoord, &[x - shift, y - shift, z, 1.0 / w].map(f32::to_bits)),
                (Builtin::FrontFacing, &[u32::from(!triangle.is_back_facing)]),
                (Builtin::Layer, &[triangle.layer]),
                (Builtin::SampleId, &[0]),
                (Builtin::SamplePosition, &[0.5f32.to_bits(); 2]),
                (Builtin::SampleMaskIn, &[pixel.is_covered.into()]),
            ];
            Invocation { pixel, is_helper: !pixel.is_covered, ..Invocation::new(Varyings::default(), &values) }
        };
        let finished = self.execute_all(resources, triangle, quads.as_flattened().iter().map(invocation))?;
        Ok(finished.into_iter().map(|invocation| (!invocation.is_helper).then_some(invocation.outputs)).collect())
    }
}

impl Machine<'_> {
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
            (0..components).for_each(|component| cells[lane * components + component] = cell(self, lane, component));
        }
        self.values[value] = cells;
    }

    fn mark_unpredictable(&mut self, reason: &'static str) {
        self.resources.unpredictable.get_or_insert(reason);
    }
}
