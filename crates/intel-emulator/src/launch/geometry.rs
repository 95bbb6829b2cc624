//! The four stages before the rasteriser, which leave their outputs in the URB.

use intel::abi::{ControlData, Field};
use ir::Varyings;
use run::engine::{Draw, Primitive, Stop, Vertex};

use super::entries::{blank_entry, patch_entry, vertex_entry, vertices_from};
use super::submission::{Submission, thread_numbers};
use crate::send::Urb;

/// Where a geometry shader has `gl_InvocationID`, beside the handle.
const INVOCATION_SHIFT: u32 = 27;

impl Submission<'_> {
    pub fn shade_vertices(&mut self, draw: Draw, attributes: &[Varyings]) -> Result<Vec<Vertex>, Stop> {
        let mut vertices = Vec::new();
        for batch in attributes.chunks(self.lanes()) {
            let first = vertices.len() as u32;
            let in_each_lane = |value: u32| vec![value; batch.len()];
            let field = |field: Field| match field {
                Field::Attribute(channel) => batch.iter().map(|vertex| vertex.get(channel).unwrap_or(0)).collect(),
                Field::VertexId => (first..).take(batch.len()).collect(),
                Field::InstanceId => in_each_lane(draw.instance),
                Field::BaseVertex => in_each_lane(draw.base_vertex),
                Field::BaseInstance => in_each_lane(draw.base_instance),
                Field::DrawId => in_each_lane(0),
                _ => Vec::new(),
            };
            vertices.extend(self.run_vertices(Urb::default(), batch.len(), field)?);
        }
        Ok(vertices)
    }

    pub fn evaluate_patch(&mut self, patch: &Primitive, at: &[[f32; 2]]) -> Result<Vec<Vertex>, Stop> {
        self.patch_vertices = patch.vertices.len() as u32;
        let is_triangle = self.launcher.shader.info.input_primitive == Some(ir::Primitive::Triangles);
        let coordinates = |&[u, v]: &[f32; 2]| [u, v, if is_triangle { 1.0 - u - v } else { 0.0 }];
        let input = patch_entry(self.launcher.program.interface.inputs, patch);
        let mut vertices = Vec::new();
        for batch in at.chunks(self.lanes()) {
            let mut urb = Urb::default();
            let handle = urb.allocate(input.clone());
            let field = |field: Field| match field {
                Field::Header => vec![handle, patch.id],
                Field::TessCoord(axis) => batch.iter().map(|at| coordinates(at)[usize::from(axis)].to_bits()).collect(),
                _ => Vec::new(),
            };
            vertices.extend(self.run_vertices(urb, batch.len(), field)?);
        }
        Ok(vertices)
    }

    /// Runs one thread whose lanes each write a vertex.
    fn run_vertices(
        &mut self,
        mut urb: Urb,
        count: usize,
        field: impl Fn(Field) -> Vec<u32>,
    ) -> Result<Vec<Vertex>, Stop> {
        let slots = self.launcher.program.interface.outputs.vertex_slots();
        let handles: Vec<u32> = (0..count).map(|_| urb.allocate(blank_entry(slots))).collect();
        let thread =
            self.thread(count, |wanted| if wanted == Field::OutputHandles { handles.clone() } else { field(wanted) });
        self.run(vec![thread], &mut urb)?;
        Ok(handles.iter().filter_map(|&handle| urb.entry(handle)).map(|entry| self.launcher.vertex(entry, 0)).collect())
    }

    /// Gives each vertex of a primitive an entry of its own, as the stage before would have.
    fn add_input_vertices(&self, urb: &mut Urb, primitive: &Primitive) -> Vec<u32> {
        let layout = self.launcher.program.interface.inputs;
        primitive.vertices.iter().map(|vertex| urb.allocate(vertex_entry(layout, vertex))).collect()
    }

    pub fn control_patch(&mut self, patch: &Primitive) -> Result<Primitive, Stop> {
        self.patch_vertices = patch.vertices.len() as u32;
        let layout = self.launcher.program.interface.outputs;
        let vertex_count = self.launcher.shader.info.output_vertices.unwrap_or(1);
        let mut urb = Urb::default();
        let inputs = self.add_input_vertices(&mut urb, patch);
        let output = urb.allocate(blank_entry(layout.patch_slots() + vertex_count * layout.vertex_slots()));

        let thread_count = (vertex_count as usize).div_ceil(self.lanes());
        let thread = |index: usize| {
            self.thread(self.lanes(), |field| match field {
                Field::Header => vec![output, patch.id, thread_numbers(index, thread_count)],
                Field::PatchHandles => inputs.clone(),
                _ => Vec::new(),
            })
        };
        self.run((0..thread_count).map(thread).collect(), &mut urb)?;

        let entry = urb.entry(output).expect("it was allocated above");
        let vertices = vertices_from(entry, layout.patch_slots(), layout);
        Ok(Primitive {
            id: patch.id,
            vertices: vertices.map(|vertex| self.launcher.vertex(vertex, 0).outputs).collect(),
            patch: self.launcher.patch_outputs(entry),
            ..Primitive::default()
        })
    }

    /// Each lane runs one invocation.
    pub fn shade_primitive(&mut self, primitive: &Primitive) -> Result<Vec<Vertex>, Stop> {
        let interface = &self.launcher.program.interface;
        let info = &self.launcher.shader.info;
        let max_vertices = info.output_vertices.unwrap_or(0);
        let slots =
            interface.control_data.first_vertex_slot(max_vertices) + max_vertices * interface.outputs.vertex_slots();
        let invocations: Vec<u32> = (0..info.invocations.unwrap_or(1)).collect();

        let mut vertices = Vec::new();
        for batch in invocations.chunks(self.lanes()) {
            let mut urb = Urb::default();
            let inputs = self.add_input_vertices(&mut urb, primitive);
            let outputs: Vec<u32> = batch.iter().map(|_| urb.allocate(blank_entry(slots))).collect();
            let thread = self.thread(batch.len(), |field| match field {
                Field::OutputHandles => {
                    outputs.iter().zip(batch).map(|(handle, id)| handle | id << INVOCATION_SHIFT).collect()
                }
                Field::PrimitiveIds => vec![primitive.id; batch.len()],
                Field::VertexHandles(vertex) => {
                    vec![inputs.get(usize::from(vertex)).copied().unwrap_or(0); batch.len()]
                }
                _ => Vec::new(),
            });
            self.run(vec![thread], &mut urb)?;
            for entry in outputs.iter().filter_map(|&handle| urb.entry(handle)) {
                vertices.extend(self.emitted_vertices(entry, max_vertices)?);
            }
        }
        Ok(vertices)
    }

    /// What one invocation of a geometry shader has left in its entry.
    fn emitted_vertices(&self, entry: &[Option<u32>], max_vertices: u32) -> Result<Vec<Vertex>, Stop> {
        let interface = &self.launcher.program.interface;
        let missing = |what: &str| Stop::Fault(format!("a geometry shader must write {what}"));
        let count = entry[0].ok_or_else(|| missing("the number of its vertices"))?;
        let bits = interface.control_data.bits_per_vertex() as usize;
        let control_data = &entry[4 * ControlData::FIRST_SLOT as usize..];

        let mut vertices = Vec::new();
        // A bit for each stream whose next vertex starts a strip.
        let mut ended = 0xf;
        let first_slot = interface.control_data.first_vertex_slot(max_vertices);
        for (index, vertex) in vertices_from(entry, first_slot, interface.outputs).take(count as usize).enumerate() {
            let control = match interface.control_data {
                ControlData::None => 0,
                _ => {
                    let dword =
                        control_data[index * bits / 32].ok_or_else(|| missing("the control data of each vertex"))?;
                    dword >> (index * bits % 32) & ((1 << bits) - 1)
                }
            };
            let stream = if interface.control_data == ControlData::Streams { control } else { 0 };
            vertices.push(Vertex { starts_strip: ended >> stream & 1 != 0, ..self.launcher.vertex(vertex, stream) });
            ended &= !(1 << stream);
            if interface.control_data == ControlData::Cuts {
                ended |= control;
            }
        }
        Ok(vertices)
    }
}
