//! Sets up the invocations of each stage, with their system values, and collects what they give.

use ir::{Builtin, SideTable, Varyings};

use super::races::Races;
use super::{Group, Interpreter, Invocation};
use crate::engine::{Draw, Executor, Pixel, Primitive, Quad, Stop, Vertex, grid};
use crate::resources::Resources;

impl Executor for Interpreter<'_> {
    fn dispatch(&self, resources: &mut Resources, groups: [u32; 3]) -> Result<(), Stop> {
        let size = self.shader.info.local_size();
        let mut races = Races::default();
        for group in grid(groups) {
            let mut invocations = Vec::new();
            for (index, local) in (0..).zip(grid(size)) {
                let global: [u32; 3] =
                    std::array::from_fn(|axis| group[axis].wrapping_mul(size[axis]).wrapping_add(local[axis]));
                let invocation = Invocation::default()
                    .with(Builtin::NumWorkgroups, &groups)
                    .with(Builtin::WorkgroupId, &group)
                    .with(Builtin::LocalInvocationId, &local)
                    .with(Builtin::GlobalInvocationId, &global)
                    .with(Builtin::LocalInvocationIndex, &[index]);
                invocations.push(invocation);
            }
            self.execute(resources, &Primitive::default(), invocations, &mut races)?;
        }
        Ok(())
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
        let finished = self.execute(resources, patch, invocations.collect(), &mut Races::default())?;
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
            Invocation { pixel, is_helper: !pixel.is_covered, ..Invocation::default() }
                .with(Builtin::FragCoord, &[x - shift, y - shift, z, 1.0 / w].map(f32::to_bits))
                .with(Builtin::FrontFacing, &[u32::from(!triangle.is_back_facing)])
                .with(Builtin::Layer, &[triangle.layer])
                .with(Builtin::SampleId, &[0])
                .with(Builtin::SamplePosition, &[0.5f32.to_bits(); 2])
                .with(Builtin::SampleMaskIn, &[pixel.is_covered.into()])
        });
        let finished = self.execute_by_subgroup(resources, triangle, invocations)?;
        Ok(finished.into_iter().map(|invocation| (!invocation.is_helper).then_some(invocation.outputs)).collect())
    }
}

struct FinishedGroup {
    invocations: Vec<Invocation>,
    patch_outputs: Varyings,
}

impl Interpreter<'_> {
    /// Runs invocations together.
    fn execute(
        &self,
        resources: &mut Resources,
        primitive: &Primitive,
        invocations: Vec<Invocation>,
        races: &mut Races,
    ) -> Result<FinishedGroup, Stop> {
        races.begin_group();
        let mut group = Group {
            interpreter: self,
            shader: self.shader,
            resources,
            primitive,
            invocations,
            patch_outputs: Varyings::default(),
            values: SideTable::with_len(self.shader.function.insts.len()),
            variables: SideTable::default(),
            registers: SideTable::default(),
            races,
        };
        group.run()?;
        Ok(FinishedGroup { invocations: group.invocations, patch_outputs: group.patch_outputs })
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
            finished.extend(self.execute(resources, primitive, subgroup, &mut races)?.invocations);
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
