//! Task and mesh shaders: a warp for each workgroup, and what it leaves in the buffer between stages.

use ir::{Builtin, Channel, Varying};
use nvidia::abi::stage_buffer::{self, Table};
use nvidia_isa::WARP_SIZE;
use run::driver::meshes::{self, Records};
use run::engine::{Launch, Mesh, Stop};

use super::submission::{Submission, allocated};
use crate::attributes::Attributes;
use crate::memory::little_endian;
use crate::stage_buffer::StageBuffer;
use crate::warp::JUNK;

impl Submission<'_> {
    pub fn run_tasks(&mut self, groups: [u32; 3]) -> Result<Vec<Launch>, Stop> {
        let shader = self.launcher.shader;
        self.run_workgroups(groups, |buffer| Launch {
            groups: [0, 4, 8].map(|axis| written(&buffer.outputs, stage_buffer::GROUP_COUNT + axis).unwrap_or(0)),
            payload: meshes::payload_scalars(shader, |offset| written(&buffer.outputs, stage_buffer::PAYLOAD + offset)),
        })
    }

    pub fn shade_meshes(&mut self, groups: [u32; 3]) -> Result<Vec<Mesh>, Stop> {
        let shader = self.launcher.shader;
        let interface = &self.launcher.program.interface;
        let layout = &interface.stage_buffer;
        self.run_workgroups(groups, |buffer| {
            let attribute = |table: &Table, index: u32, channel: Channel| {
                let first = table.offset(interface.outputs.address(channel)?)?;
                written(&buffer.outputs, first + index / Table::GROUP * table.group_bytes() + index % Table::GROUP * 4)
            };
            let of_vertex = |index: u32, channel: Channel| attribute(&layout.vertices, index, channel);
            let of_primitive = |index: u32, channel: Channel| match channel {
                Channel(Varying::Builtin(Builtin::PrimitiveIndices, _), corner) => {
                    let at = stage_buffer::INDICES + index * layout.corners + u32::from(corner);
                    buffer.map.get(at as usize).map(|&vertex| vertex.into())
                }
                _ => attribute(&layout.primitives, index, channel),
            };
            let count = |offset: u32| little_endian(&buffer.map[offset as usize..][..2]) as u32;
            let vertices = Records { count: count(stage_buffer::VERTEX_COUNT), word: &of_vertex };
            meshes::mesh(shader, vertices, Records { count: count(stage_buffer::PRIMITIVE_COUNT), word: &of_primitive })
        })
    }

    fn run_workgroups<T>(&mut self, groups: [u32; 3], read: impl Fn(&StageBuffer) -> T) -> Result<Vec<T>, Stop> {
        let interface = &self.launcher.program.interface;
        let layout = &interface.stage_buffer;
        let invocations: u32 = self.launcher.shader.info.local_size().iter().product();
        let mut inputs = vec![JUNK; stage_buffer::PAYLOAD as usize / 4];
        inputs[stage_buffer::GROUP_COUNT as usize / 4..][..3].copy_from_slice(&groups);
        inputs.extend(meshes::payload_words(self.resources));

        let mut results = Vec::new();
        for id in self.resources.workgroups(groups) {
            inputs[stage_buffer::GROUP_INDEX as usize / 4] = meshes::group_index(id, groups);
            let buffer = StageBuffer {
                inputs: inputs.iter().flat_map(|word| word.to_le_bytes()).collect(),
                outputs: vec![JUNK as u8; allocated(layout.shared_start + interface.shared_bytes)],
                map: vec![JUNK as u8; (stage_buffer::INDICES + layout.primitives.capacity * layout.corners) as usize],
            };
            let attributes =
                Attributes { stage_buffer: Some(buffer), ..self.attributes(WARP_SIZE.min(invocations as usize)) };
            let (_, attributes) = self.run_warp(attributes, &[])?;
            results.extend(attributes.stage_buffer.as_ref().map(&read));
        }
        Ok(results)
    }
}

/// The word at an offset, unless it is as the shader found it.
fn written(area: &[u8], offset: u32) -> Option<u32> {
    Some(u32::from_le_bytes(*area.get(offset as usize..)?.first_chunk()?)).filter(|&word| word != JUNK)
}
