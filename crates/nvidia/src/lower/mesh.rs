//! Task and mesh shaders, whose inputs, outputs and shared memory are all in the [`stage_buffer`].

use ir::*;
use machine::lower::mesh::{self, Launchers, Records};
use machine::subject::Subject;
use middle::lower::offsets::sum_of_steps;
use middle::lower::varyings::Slot;
use middle::pipeline::Passes;

use super::{Context, one_warp};
use crate::abi::attribute;
use crate::abi::stage_buffer::{self, StageBuffer, Table};
use crate::intrinsic::{Access, Intrinsic, Part, Space};

const INDICES: Varying = Varying::Builtin(Builtin::PrimitiveIndices, 0);

pub(super) fn has_stage_buffer(stage: Stage) -> bool {
    matches!(stage, Stage::Task | Stage::Mesh)
}

/// Leaves a shader that one warp can run, without atomics on the buffer. Fails with what stands in the way.
pub(super) fn fit_to_warp(passes: &mut Passes) -> Result<(), &'static str> {
    if passes.shader.info.local_size().iter().product::<u32>() > one_warp::MAX_INVOCATIONS {
        return Err("more than 256 invocations in a task or mesh workgroup");
    }
    let is_in_buffer = |shader: &Shader, atomic: Value| {
        matches!(shader.pointee(shader.function.args(atomic)[0]).mode, Mode::Shared | Mode::TaskPayload)
    };
    passes.run("nvidia_lower_meshes", |shader| mesh::make_explicit(shader, Launchers::First));
    passes.run("nvidia_lower_buffer_atomics", |shader| middle::lower::atomics_in_turn(shader, is_in_buffer));
    passes.run("nvidia_fold_warps", one_warp::fold);
    Ok(())
}

pub(super) fn layout(shader: &Shader, outputs: attribute::Layout) -> StageBuffer {
    if shader.stage == Stage::Task {
        let shared_start = stage_buffer::PAYLOAD + mesh::payload_bytes(shader).next_multiple_of(16);
        return StageBuffer { shared_start, ..StageBuffer::default() };
    }
    let table = |start: u32, records: Records| {
        // An index steps over whole locations.
        let is_there = |varying: Varying, declared: u8, channel: u8| {
            matches!(varying, Varying::Location(_)) || declared >> channel & 1 != 0
        };
        let mut attributes = Vec::new();
        for (&varying, &declared) in &records.varyings {
            let channels = (0..4).filter(|&channel| is_there(varying, declared, channel));
            attributes.extend(channels.filter_map(|channel| outputs.address(Channel(varying, channel))));
        }
        attributes.sort_unstable();
        Table { start, capacity: records.capacity, attributes }
    };
    let primitive_records = Records::of(shader, true);
    let corners = primitive_records.varyings.get(&INDICES).map_or(0, |declared| declared.count_ones());
    let vertices = table(0, Records::of(shader, false));
    let primitives = table(vertices.end(), primitive_records);
    StageBuffer { shared_start: primitives.end(), vertices, primitives, corners }
}

impl Context {
    /// The constant and the computed part of where one word of a mesh's output is.
    pub(super) fn locate_in_mesh(&mut self, b: &mut Builder, slot: &Slot, word: u32) -> (Access, Value) {
        let channel = slot.at(slot.place.offset + word);
        let index = slot.vertex.expect("a mesh's outputs are arrays");
        let computed_words = sum_of_steps(b, &slot.place.steps).unwrap_or_else(|| b.word(0));
        let buffer = &self.interface.stage_buffer;
        if let Channel(INDICES, corner) = channel {
            let access = Access::word(Space::StageBuffer(Part::Map), stage_buffer::INDICES + u32::from(corner));
            return (Access { bytes: 1, ..access }, expr!(b, (iadd (imul index {buffer.corners}) computed_words)));
        }

        let table = if slot.decorations.per_primitive { &buffer.primitives } else { &buffer.vertices };
        let group = expr!(b, (imul (udiv index {Table::GROUP}) {table.group_bytes()}));
        let record = expr!(b, (iadd group (imul (umod index {Table::GROUP}) 4)));
        let computed = expr!(b, (iadd record (imul computed_words {Table::WORD_STRIDE})));
        let offset = self.interface.outputs.address(channel).and_then(|address| table.offset(address));
        if offset.is_none() {
            self.refuse_channel(b, channel);
        }
        (Access::word(Space::StageBuffer(Part::SkewedOutputs), offset.unwrap_or(0)), computed)
    }

    pub(super) fn set_mesh_size(&mut self, b: &mut Builder, vertices: Value, primitives: Value) {
        self.about(b, Subject::Abi("the size of the mesh"));
        let both = expr!(b, (ior primitives (ishl vertices {8 * stage_buffer::VERTEX_COUNT})));
        self.write_stage_buffer(b, Part::Map, stage_buffer::PRIMITIVE_COUNT, both);
    }

    pub(super) fn launch_meshes(&mut self, b: &mut Builder, counts: &[Value]) {
        self.about(b, Subject::Abi("the mesh workgroups are launched"));
        let total = expr!(b, (imul (imul {counts[0]} {counts[1]}) {counts[2]}));
        self.write_stage_buffer(b, Part::Outputs, stage_buffer::GROUP_TOTAL, total);
        for (&count, offset) in counts.iter().zip((stage_buffer::GROUP_COUNT..).step_by(4)) {
            self.write_stage_buffer(b, Part::Outputs, offset, count);
        }
    }

    fn write_stage_buffer(&mut self, b: &mut Builder, part: Part, offset: u32, word: Value) {
        let zero = b.word(0);
        self.effect(b, Intrinsic::Store(Access::word(Space::StageBuffer(part), offset)), &[zero, zero, zero, word]);
    }

    pub(super) fn stage_input(&mut self, b: &mut Builder, offset: u32) -> Value {
        let zero = b.word(0);
        self.word(b, Intrinsic::Load(Access::word(Space::StageBuffer(Part::Inputs), offset)), &[zero; 3])
    }

    pub(super) fn end_mesh_stage(&mut self, b: &Builder) {
        let interface = &mut self.interface;
        for &address in &interface.stage_buffer.vertices.attributes {
            interface.header.add_output(address);
        }
        if interface.stage_buffer.shared_start.saturating_add(interface.shared_bytes) > stage_buffer::MAX_BYTES {
            self.refuse(b, "outputs and shared memory of more than 64 KiB, in a task or mesh shader");
        }
    }
}
