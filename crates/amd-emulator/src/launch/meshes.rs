//! The rings that a task shader fills, and the mesh that a mesh shader's exports amount to.

use amd::abi::{LAUNCH_BYTES, PAYLOAD_BYTES, rings};
use amd::isa::{ExportTarget, message};
use ir::{Builtin, Channel, Varying, Varyings};
use run::driver::meshes;
use run::engine::{Launch, Mesh, Stop};

use super::submission::{Submission, UNWRITTEN};
use super::vertices::Destinations;
use super::{Launcher, Workgroups};
use crate::{BufferDescriptor, Message, Wave};

fn fault<T>(message: &str) -> Result<T, Stop> {
    Err(Stop::Fault(message.into()))
}

impl Launcher<'_> {
    /// Every workgroup has rings of its own, and so has their first entry.
    pub(super) fn run_task(&self, submission: &mut Submission, at: Workgroups) -> Result<Launch, Stop> {
        let payload =
            submission.add_ring(rings::OUTPUTS, &[UNWRITTEN; PAYLOAD_BYTES as usize / 4], BufferDescriptor::raw)?;
        let launch = submission.add_ring(rings::LAUNCHES, &[0; LAUNCH_BYTES as usize / 4], BufferDescriptor::raw)?;
        self.run_workgroup(submission, at, self.workgroup_size())?;
        let counts = submission.resources.memory.dwords(launch, 3)?;
        let payload = meshes::payload_scalars(self.shader, |offset| submission.word(payload + u64::from(offset)));
        Ok(Launch { groups: [counts[0], counts[1], counts[2]], payload })
    }

    pub(super) fn add_payload(&self, submission: &mut Submission) -> Result<(), Stop> {
        let mut words = meshes::payload_words(submission.resources);
        words.resize(PAYLOAD_BYTES as usize / 4, 0);
        submission.add_ring(rings::INPUTS, &words, BufferDescriptor::raw)?;
        Ok(())
    }

    pub(super) fn run_mesh(&self, submission: &mut Submission, at: Workgroups) -> Result<Mesh, Stop> {
        let info = &self.shader.info;
        let records = info.output_vertices.max(info.output_primitives).unwrap_or(0);
        let ring = self.add_destinations(submission, records as usize)?;
        let waves =
            self.run_workgroup(submission, at, self.program.interface.mesh_waves as usize * self.program.wave.lanes())?;

        let requests: Vec<Message> = waves.iter().flat_map(|wave| &wave.messages).copied().collect();
        let [Message { id: message::GS_ALLOC_REQ, m0 }] = requests[..] else {
            return fault("one wave must ask for room for the mesh");
        };
        let mut exports = waves.iter().flat_map(|wave| &wave.exports);
        if self.model().overtakes_attribute_stores && exports.any(|export| export.stores_pending) {
            return fault("the exports of a mesh must follow the attribute stores");
        }
        let outputs = Outputs { launcher: self, submission, ring: &ring, waves: &waves };
        Ok(Mesh {
            vertices: (0..m0 as usize & 0xfff).map(|index| outputs.vertex(index)).collect::<Result<_, _>>()?,
            primitives: (0..m0 as usize >> 12).map(|index| outputs.primitive(index)).collect::<Result<_, _>>()?,
        })
    }
}

/// What a mesh shader's workgroup has left.
struct Outputs<'a> {
    launcher: &'a Launcher<'a>,
    submission: &'a Submission<'a>,
    ring: &'a Destinations,
    waves: &'a [Wave],
}

impl Outputs<'_> {
    fn vertex(&self, index: usize) -> Result<Varyings, Stop> {
        let positions = &self.launcher.program.interface.positions;
        let exports = (0..positions.len()).map(|position| self.exported(ExportTarget::position(position as u8), index));
        let exports: Vec<_> = exports.collect::<Result<_, _>>()?;
        Ok(self.record(index, false, &|Channel(varying, channel)| {
            exports[positions.iter().position(|&known| known == varying)?][usize::from(channel)]
        }))
    }

    fn primitive(&self, index: usize) -> Result<Varyings, Stop> {
        let [connectivity, ..] = self.exported(ExportTarget::PRIMITIVE, index)?;
        Ok(self.record(index, true, &|Channel(varying, channel)| match varying {
            Varying::Builtin(Builtin::PrimitiveIndices, _) => {
                Some(connectivity? >> (self.launcher.model().index_stride * u32::from(channel)) & 0x1ff)
            }
            Varying::Builtin(Builtin::CullPrimitive, _) => Some(connectivity? >> 31),
            _ => None,
        }))
    }

    /// The outputs of a vertex or a primitive. Those that are no parameters are `exported`.
    fn record(&self, index: usize, is_per_primitive: bool, exported: &dyn Fn(Channel) -> Option<u32>) -> Varyings {
        meshes::record(self.launcher.shader, is_per_primitive, |channel| {
            let word = self.parameter(index, channel).or_else(|| exported(channel));
            // LDS that the shader has not written passes through as it was.
            word.filter(|&word| word != crate::wave::JUNK_DWORD)
        })
    }

    fn parameter(&self, index: usize, channel: Channel) -> Option<u32> {
        if !self.launcher.model().exports_parameters {
            return self.launcher.attribute(self.submission, self.ring, index, channel);
        }
        let Channel(varying, component) = channel;
        self.exported(self.launcher.parameter_target(varying)?, index).ok()?[usize::from(component)]
    }

    /// The words that the lane of a vertex or a primitive has sent to a target.
    fn exported(&self, target: ExportTarget, index: usize) -> Result<[Option<u32>; 4], Stop> {
        let lanes = self.launcher.program.wave.lanes();
        let lane = index % lanes;
        for (number, wave) in self.waves.iter().enumerate() {
            for export in wave.exports.iter().filter(|export| export.target == target) {
                let row = export.row.map_or(number, |row| row as usize);
                if row == index / lanes && export.exec >> lane & 1 != 0 {
                    return Ok(export.channels.each_ref().map(|words| Some(words.as_ref()?[lane])));
                }
            }
        }
        fault("a vertex or a primitive of the mesh is not exported")
    }
}
