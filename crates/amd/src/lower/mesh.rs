//! A mesh shader as a primitive shader. Any invocation may write any vertex or primitive, but the hardware takes each
//! from the lane of its number. So the outputs are gathered in LDS, and sent on once the whole workgroup has finished.

use ir::*;
use machine::lower::mesh::Records;
use middle::lower::words::{Words, word_count};

use super::inputs::Slot;
use super::offsets::sum_of_steps;
use super::parameters::is_parameter;
use super::{Channels, Context, NO_CHANNELS};
use crate::generation::StageIo;
use crate::isa::ExportTarget;
use crate::subject::Subject;

const SLOT_BYTES: u32 = 16;
/// LDS begins with the number of vertices and that of primitives.
const COUNTS: u32 = 0;
const INDICES: Varying = Varying::Builtin(Builtin::PrimitiveIndices, 0);
const CULL: Varying = Varying::Builtin(Builtin::CullPrimitive, 0);

/// The vertices or the primitives in LDS. Each has a record, with a slot for each varying.
#[derive(Clone, Default)]
pub(super) struct Table {
    start: u32,
    records: Records,
}

impl Table {
    fn record_bytes(&self) -> u32 {
        SLOT_BYTES * self.records.slots()
    }

    fn end(&self) -> u32 {
        self.start.saturating_add(self.records.capacity.saturating_mul(self.record_bytes()))
    }

    /// Where a word of the first record is.
    fn offset(&self, channel: Channel) -> u32 {
        self.start + 4 * self.records.word(channel).expect("the shader accesses it")
    }
}

#[derive(Clone, Default)]
pub(super) struct Tables {
    vertices: Table,
    primitives: Table,
}

impl Tables {
    pub fn new(shader: &Shader) -> Self {
        let vertices = Table { start: COUNTS + SLOT_BYTES, records: Records::of(shader, false) };
        let primitives = Table { start: vertices.end(), records: Records::of(shader, true) };
        Self { vertices, primitives }
    }

    pub fn lds_bytes(&self) -> u32 {
        self.primitives.end()
    }
}

/// Without row exports, each vertex and primitive needs a lane of its own.
pub(super) fn lanes_needed(shader: &Shader, io: &StageIo) -> u32 {
    let invocations = shader.info.local_size().iter().product();
    let records = shader.info.output_vertices.max(shader.info.output_primitives).unwrap_or(0);
    if io.has_row_exports { invocations } else { records.max(invocations) }
}

/// The vertex or primitive that a lane works on, and its row of the exports if they take several for each wave.
#[derive(Clone, Copy)]
struct Turn {
    index: Value,
    row: Option<Value>,
}

impl Context<'_> {
    /// The computed and the constant part of an output's address.
    fn place_in_mesh(&self, b: &mut Builder, slot: &Slot) -> (Value, u32) {
        let table = if slot.decorations.per_primitive { &self.mesh.primitives } else { &self.mesh.vertices };
        let mut steps: Vec<_> = slot.place.steps.iter().map(|&step| Step { stride: 4 * step.stride, ..step }).collect();
        steps.extend(slot.vertex.map(|index| Step { index, stride: table.record_bytes(), length: 0 }));
        let base = sum_of_steps(b, &steps).unwrap_or_else(|| b.word(0));
        (base, table.offset(slot.at(slot.place.offset)))
    }

    pub(super) fn load_from_mesh(&mut self, b: &mut Builder, load: Value, slot: &Slot) -> Words {
        let (base, offset) = self.place_in_mesh(b, slot);
        b.flags |= Flags::COHERENT;
        (0..word_count(b.shape(load))).map(|word| self.load_shared(b, base, offset + 4 * word)).collect()
    }

    pub(super) fn store_to_mesh(&mut self, b: &mut Builder, slot: &Slot, words: &[Option<Value>]) {
        let (base, offset) = self.place_in_mesh(b, slot);
        self.store_shared(b, base, offset, words);
    }

    /// The first invocation speaks for the workgroup. The hardware takes no vertices without a primitive.
    pub(super) fn set_mesh_size(&mut self, b: &mut Builder, vertices: Value, primitives: Value) {
        self.begin_first_invocation(b);
        let primitives = expr!(b, (umin primitives {self.mesh.primitives.records.capacity}));
        let vertices = expr!(b, (bcsel (ieq primitives 0) 0 (umin vertices {self.mesh.vertices.records.capacity})));
        let zero = b.word(0);
        self.store_shared(b, zero, COUNTS, &[Some(vertices), Some(primitives)]);
        b.end_if();
    }

    pub(super) fn wrap_mesh_shader(&mut self, b: &mut Builder) {
        let Tables { vertices, primitives } = self.mesh.clone();
        let body = b.take_instructions();
        self.about(b, Subject::Abi("the mesh starts empty"));
        let zero = b.word(0);
        self.set_mesh_size(b, zero, zero);
        if primitives.records.varyings.contains_key(&CULL) {
            self.clear_cull_flags(b, &primitives);
        }
        self.run_in_declared_lanes(b, body);

        self.about(b, Subject::Abi("room for the mesh is requested"));
        self.share_outputs(b);
        let [vertex_count, primitive_count] = [0, 4].map(|offset| {
            let count = self.load_shared(b, zero, COUNTS + offset);
            b.emit(Op::read_first_invocation, Shape::WORD, Imm::None, &[count])
        });
        let wave = self.wave_in_workgroup(b);
        self.request_room(b, wave, |_, _| [vertex_count, primitive_count]);

        // The exports let fragment shaders start, and read the attribute ring.
        self.store_records(b, &vertices, vertex_count);
        self.store_records(b, &primitives, primitive_count);
        self.about(b, Subject::Abi("the primitives are exported"));
        self.wait_for_workgroups_stores(b);
        self.each_record(b, &primitives, primitive_count, &mut Self::export_primitive);
        self.about(b, Subject::Abi("the vertices are exported"));
        self.each_record(b, &vertices, vertex_count, &mut Self::export_vertex);
    }

    /// A primitive is culled only if the shader says so.
    fn clear_cull_flags(&mut self, b: &mut Builder, primitives: &Table) {
        let capacity = b.word(primitives.records.capacity);
        self.each_index(b, primitives.records.capacity, capacity, &mut |this, b, turn| {
            let record = expr!(b, (imul {turn.index} {primitives.record_bytes()}));
            let no = b.word(0);
            this.store_shared(b, record, primitives.offset(Channel(CULL, 0)), &[Some(no)]);
        });
        self.share_outputs(b);
    }

    fn share_outputs(&mut self, b: &mut Builder) {
        let scope = Some(Scope::Workgroup);
        let barrier = Barrier { execution: scope, memory: scope, storage: Storage::OUTPUT };
        self.barrier(b, barrier, self.launched_waves(b.shader));
    }

    /// Waves are launched whole, since every lane may have a vertex to export.
    fn run_in_declared_lanes(&mut self, b: &mut Builder, body: Vec<Value>) {
        let size: u32 = b.shader.info.local_size().iter().product();
        let has_spare_lanes = size < self.launched_waves(b.shader) * self.wave.lanes() as u32;
        if has_spare_lanes {
            let is_invocation = expr!(b, (ult {self.lane_in_workgroup(b)} size));
            b.begin_if(is_invocation);
        }
        for statement in body {
            b.append(statement);
        }
        if has_spare_lanes {
            b.end_if();
        }
    }

    /// Gives the varyings that fragment shaders can read the next slots, and stores them if they go through a ring.
    fn store_records(&mut self, b: &mut Builder, table: &Table, count: Value) {
        let parameters = &mut self.lowered.interface.parameters;
        let first_slot = parameters.len();
        parameters.extend(table.records.varyings.keys().copied().filter(|&varying| is_parameter(varying)));
        if parameters.len() > first_slot && !self.exports_parameters() {
            self.about(b, Subject::Abi("outputs go to the attribute ring"));
            self.each_record(b, table, count, &mut |this, b, turn| this.send_parameters(b, turn.index));
        }
    }

    fn export_vertex(&mut self, b: &mut Builder, turn: Turn) {
        self.export_positions(b, turn.row);
        if self.exports_parameters() {
            self.send_parameters(b, turn.index);
        }
    }

    fn export_primitive(&mut self, b: &mut Builder, turn: Turn) {
        let [first, second, third, _] = self.outputs.get(&INDICES).copied().unwrap_or(NO_CHANNELS);
        let [cull, layer, viewport] =
            [Builtin::CullPrimitive, Builtin::Layer, Builtin::ViewportIndex].map(|builtin| self.first_word_of(builtin));
        let rate = self.exported_shading_rate(b);
        let StageIo { index_stride, layer_shift, .. } = self.generation.stage_io;
        let zero = b.word(0);
        let indices = [(first, 0), (second, index_stride), (third, 2 * index_stride), (cull, 31)];
        let connectivity = bit_fields(b, &indices).unwrap_or(zero);
        let placement = bit_fields(b, &[(layer, layer_shift), (viewport, 20), (rate, 28)]);
        self.export(b, ExportTarget::PRIMITIVE, true, [Some(connectivity), placement, None, None], turn.row);
        if self.exports_parameters() {
            self.send_parameters(b, turn.index);
        }
    }

    /// Calls `visit` with each of the first `count` records in [`Self::outputs`].
    fn each_record(
        &mut self,
        b: &mut Builder,
        table: &Table,
        count: Value,
        visit: &mut dyn FnMut(&mut Self, &mut Builder, Turn),
    ) {
        self.each_index(b, table.records.capacity, count, &mut |this, b, turn| {
            let record = expr!(b, (imul {turn.index} {table.record_bytes()}));
            this.outputs.clear();
            for (&varying, &declared) in &table.records.varyings {
                let words: Channels = [0, 1, 2, 3].map(|channel| {
                    let offset = table.offset(Channel(varying, channel));
                    (declared >> channel & 1 != 0).then(|| this.load_shared(b, record, offset))
                });
                this.outputs.insert(varying, words);
            }
            visit(this, b, turn);
        });
    }

    /// Shares out the indices below `count`, which is at most `capacity`. If the workgroup may have too few lanes for
    /// them, its waves take rows of them in turn.
    fn each_index(
        &mut self,
        b: &mut Builder,
        capacity: u32,
        count: Value,
        visit: &mut dyn FnMut(&mut Self, &mut Builder, Turn),
    ) {
        let lanes = self.wave.lanes() as u32;
        let waves = self.launched_waves(b.shader);
        let mut visit_row = |this: &mut Self, b: &mut Builder, turn: Turn| {
            let is_in_mesh = b.ult(turn.index, count);
            b.begin_if(is_in_mesh);
            visit(this, b, turn);
            b.end_if();
        };
        if capacity <= waves * lanes {
            let index = self.lane_in_workgroup(b);
            return visit_row(self, b, Turn { index, row: None });
        }

        let next_row = b.local_like(Shape::WORD);
        let wave = self.wave_in_workgroup(b);
        b.store(next_row, wave);
        b.begin_loop();
        let row = b.load(next_row);
        let first = expr!(b, (imul row lanes));
        let is_finished = b.uge(first, count);
        b.break_if(is_finished);
        let index = self.lane(b, first);
        visit_row(self, b, Turn { index, row: Some(row) });
        let later = expr!(b, (iadd row waves));
        b.store(next_row, later);
        b.end_loop();
    }
}

/// Joins the fields that are there, each shifted to its first bit.
fn bit_fields(b: &mut Builder, fields: &[(Option<Value>, u32)]) -> Option<Value> {
    let shifted: Words = fields.iter().filter_map(|&(field, shift)| Some(expr!(b, (ishl {field?} shift)))).collect();
    shifted.into_iter().reduce(|word, field| b.ior(word, field))
}
