//! Sets up the invocations of each stage, with their system values, and collects what they give.

use ir::{Builtin, SideTable, Stage, Varyings};
use rustc_hash::FxHashMap;

use super::races::Races;
use super::{Cell, Group, Interpreter, Invocation};
use crate::engine::{Draw, Executor, Launch, Mesh, Pixel, Primitive, Quad, Stop, Vertex};
use crate::multisample::CENTRE;
use crate::resources::Resources;

impl Executor for Interpreter<'_> {
    fn dispatch(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<(), Stop> {
        self.each_workgroup(resources, groups, &mut |_| {})
    }

    fn run_tasks(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<Vec<Launch>, Stop> {
        let mut launches = Vec::new();
        self.each_workgroup(resources, groups, &mut |finished| {
            launches.push(Launch { groups: finished.counts, payload: finished.payload });
        })?;
        Ok(launches)
    }

    fn shade_meshes(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<Vec<Mesh>, Stop> {
        let mut meshes = Vec::new();
        let mut is_too_large = false;
        self.each_workgroup(resources, groups, &mut |FinishedGroup { mut mesh, counts, .. }| {
            let [vertices, primitives, _] = counts.map(|count| count as usize);
            is_too_large |= vertices > mesh.vertices.len() || primitives > mesh.primitives.len();
            mesh.primitives.truncate(primitives);
            mesh.vertices.truncate(if mesh.primitives.is_empty() { 0 } else { vertices });
            meshes.push(mesh);
        })?;
        if is_too_large {
            resources.unpredictable.get_or_insert("its mesh is larger than it declares");
        }
        Ok(meshes)
    }

    fn shade_vertices(
        &self,
        resources: &mut Resources,
        draw: Draw,
        attributes: &[Varyings],
    ) -> Result<Vec<Vertex>, Stop> {
        let invocations = attributes.iter().zip(draw.base_vertex..).map(|(attributes, id)| {
            Invocation { inputs: attributes.clone(), ..Invocation::default() }
                .with(Builtin::VertexId, &[id])
                .with(Builtin::InstanceId, &[draw.instance])
                .with(Builtin::InstanceIndex, &[draw.instance + draw.base_instance])
                .with(Builtin::BaseVertex, &[draw.base_vertex])
                .with(Builtin::BaseInstance, &[draw.base_instance])
                .with(Builtin::DrawId, &[0])
        });
        let finished = self.execute_by_subgroup(resources, &Primitive::default(), invocations)?;
        Ok(self.vertices(finished))
    }

    fn control_patch(&self, resources: &mut Resources, patch: &Primitive) -> Result<Primitive, Stop> {
        let count = self.shader.info.output_vertices.unwrap_or(1);
        let invocations = (0..count).map(|id| Invocation::of(patch).with(Builtin::InvocationId, &[id]));
        let finished = self.execute(resources, patch, invocations.collect(), 0, &mut Races::default())?;
        let vertices = finished.invocations.into_iter().map(|invocation| invocation.outputs).collect();
        Ok(Primitive { id: patch.id, vertices, patch: finished.patch_outputs, ..Primitive::default() })
    }

    fn evaluate_patch(
        &self,
        resources: &mut Resources,
        patch: &Primitive,
        at: &[[f32; 2]],
    ) -> Result<Vec<Vertex>, Stop> {
        let is_triangle = self.shader.info.input_primitive == Some(ir::Primitive::Triangles);
        let invocations = at.iter().map(|&[u, v]| {
            let w = if is_triangle { 1.0 - u - v } else { 0.0 };
            Invocation::of(patch).with(Builtin::TessCoord, &[u, v, w].map(f32::to_bits))
        });
        let finished = self.execute_by_subgroup(resources, patch, invocations)?;
        Ok(self.vertices(finished))
    }

    fn shade_primitive(&self, resources: &mut Resources, primitive: &Primitive) -> Result<Vec<Vertex>, Stop> {
        let count = self.shader.info.invocations.unwrap_or(1);
        let invocations = (0..count).map(|id| Invocation::of(primitive).with(Builtin::InvocationId, &[id]));
        let finished = self.execute_by_subgroup(resources, primitive, invocations)?;
        Ok(finished.into_iter().flat_map(|invocation| invocation.emitted).collect())
    }

    fn shade_quads(
        &self,
        resources: &mut Resources,
        triangle: &Primitive,
        quads: &[Quad],
    ) -> Result<Vec<Option<Varyings>>, Stop> {
        let shift = if self.shader.info.pixel_center_integer { 0.5 } else { 0.0 };
        let invocations = quads.as_flattened().iter().map(|&pixel: &Pixel| {
            let [x, y, z, w] = pixel.position;
            let rate = triangle.shading_rate;
            let sample = pixel.shaded_sample();
            let sample_position = sample.and_then(|sample| triangle.pattern.position(sample)).unwrap_or(CENTRE);
            let own_samples = sample.map_or(u32::MAX, |sample| 1 << sample);
            Invocation {
                pixel,
                outputs: self.framebuffer(resources, pixel),
                is_helper: !pixel.is_covered,
                ..Invocation::default()
            }
            .with(Builtin::ShadingRate, &[rate])
            .with(Builtin::FragSize, &[1 << (rate >> 2), 1 << (rate & 3)])
            .with(Builtin::FragInvocationCount, &[1])
            .with(Builtin::FragCoord, &[x - shift, y - shift, z, 1.0 / w].map(f32::to_bits))
            .with(Builtin::FrontFacing, &[u32::from(!triangle.is_back_facing)])
            .with(Builtin::Layer, &[triangle.layer])
            .with(Builtin::SampleId, &[sample.unwrap_or(0)])
            .with(Builtin::SamplePosition, &sample_position.map(f32::to_bits))
            .with(Builtin::SampleMaskIn, &[pixel.coverage() & own_samples])
        });
        let invocations: Vec<_> = invocations.collect();
        let finished = self.execute_by_subgroup(resources, triangle, invocations.into_iter())?;
        Ok(finished.into_iter().map(|invocation| (!invocation.is_helper).then_some(invocation.outputs)).collect())
    }
}

struct FinishedGroup {
    invocations: Vec<Invocation>,
    patch_outputs: Varyings,
    mesh: Mesh,
    counts: [u32; 3],
    /// A task shader's.
    payload: Vec<Cell>,
}

impl Interpreter<'_> {
    fn each_workgroup(
        &self,
        resources: &mut Resources,
        groups: [u32; 3],
        finish: &mut dyn FnMut(FinishedGroup),
    ) -> Result<(), Stop> {
        let size = self.shader.info.local_size();
        let mut races = Races::default();
        for group in resources.workgroups(groups) {
            let mut invocations = Vec::new();
            for lane in 0..size.iter().product() {
                let local = self.shader.local_id_of_lane(lane);
                let global: [u32; 3] =
                    std::array::from_fn(|axis| group[axis].wrapping_mul(size[axis]).wrapping_add(local[axis]));
                let invocation = Invocation::default()
                    .with(Builtin::NumWorkgroups, &groups)
                    .with(Builtin::WorkgroupId, &group)
                    .with(Builtin::LocalInvocationId, &local)
                    .with(Builtin::GlobalInvocationId, &global)
                    .with(Builtin::LocalInvocationIndex, &[local[0] + size[0] * (local[1] + size[1] * local[2])])
                    .with(Builtin::DrawId, &[0]);
                invocations.push(invocation);
            }
            finish(self.execute(resources, &Primitive::default(), invocations, 0, &mut races)?);
        }
        Ok(())
    }

    fn empty_mesh(&self) -> Mesh {
        if self.shader.stage != Stage::Mesh {
            return Mesh::default();
        }
        let room = |count: Option<u32>| vec![Varyings::default(); count.unwrap_or(0) as usize];
        Mesh { vertices: room(self.shader.info.output_vertices), primitives: room(self.shader.info.output_primitives) }
    }

    /// Runs invocations together.
    fn execute(
        &self,
        resources: &mut Resources,
        primitive: &Primitive,
        invocations: Vec<Invocation>,
        first_invocation: usize,
        races: &mut Races,
    ) -> Result<FinishedGroup, Stop> {
        races.begin_group();
        let mut group = Group {
            interpreter: self,
            shader: self.shader,
            resources,
            primitive,
            invocations,
            first_invocation,
            open_loops: Vec::new(),
            patch_outputs: Varyings::default(),
            mesh: self.empty_mesh(),
            counts: [0; 3],
            matrices: FxHashMap::default(),
            queries: FxHashMap::default(),
            values: SideTable::with_len(self.shader.function.insts.len()),
            variables: SideTable::default(),
            registers: SideTable::default(),
            races,
        };
        group.run()?;
        let mut payload = Vec::new();
        if let Some(id) = self.shader.task_payload() {
            payload = std::mem::take(&mut group.variables[id]);
            payload.resize(self.shader.types.scalar_count(self.shader.variables[id].ty) as usize, None);
        }
        let Group { invocations, patch_outputs, mesh, counts, .. } = group;
        Ok(FinishedGroup { invocations, patch_outputs, mesh, counts, payload })
    }

    fn execute_by_subgroup(
        &self,
        resources: &mut Resources,
        primitive: &Primitive,
        mut invocations: impl Iterator<Item = Invocation>,
    ) -> Result<Vec<Invocation>, Stop> {
        let mut finished = Vec::new();
        let mut races = Races::default();
        loop {
            let subgroup: Vec<_> = invocations.by_ref().take(self.settings.subgroup_size).collect();
            if subgroup.is_empty() {
                return Ok(finished);
            }
            finished.extend(self.execute(resources, primitive, subgroup, finished.len(), &mut races)?.invocations);
        }
    }

    fn vertices(&self, invocations: Vec<Invocation>) -> Vec<Vertex> {
        invocations.into_iter().map(|invocation| self.vertex(invocation.outputs, 0)).collect()
    }
}

impl Invocation {
    /// One of those that work on a patch or a primitive.
    fn of(primitive: &Primitive) -> Self {
        Self { inputs: primitive.patch.clone(), ..Self::default() }
            .with(Builtin::PrimitiveId, &[primitive.id])
            .with(Builtin::PatchVerticesIn, &[primitive.vertices.len() as u32])
    }

    fn with(mut self, system_value: Builtin, words: &[u32]) -> Self {
        self.inputs.set_builtin(system_value, words);
        self
    }
}
