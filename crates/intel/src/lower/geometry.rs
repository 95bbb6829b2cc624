//! A geometry shader counts its vertices, writes each to its place in the output entry, and keeps the control data
//! that tells where strips end or which stream each point is in.

use ir::*;
use machine::subject::Subject;

use super::Context;
use super::urb::UrbPlace;
use crate::abi::{ControlData, Field};

/// The shader's locals: how many vertices it has emitted, and the dword of control data that the last is in.
#[derive(Clone, Copy)]
pub(super) struct Strip {
    count: VarId,
    bits: VarId,
}

fn get(b: &mut Builder, local: VarId) -> Value {
    let deref = b.deref_var(local);
    b.load(deref)
}

fn set(b: &mut Builder, local: VarId, value: Value) {
    let deref = b.deref_var(local);
    b.store(deref, value);
}

fn control_data(shader: &Shader) -> ControlData {
    let function = &shader.function;
    let leaves_first_stream = |value| function[value].op == Op::emit_vertex && function[value].imm != Imm::Index(0);
    let has_strips = shader.info.output_primitive != Some(Primitive::Points);
    if function.any(leaves_first_stream) {
        ControlData::Streams
    } else if has_strips && function.any(|value| function[value].op == Op::end_primitive) {
        ControlData::Cuts
    } else {
        ControlData::None
    }
}

fn max_vertices(shader: &Shader) -> u32 {
    shader.info.output_vertices.unwrap_or(0)
}

impl Context<'_> {
    pub(super) fn begin_geometry(&mut self, shader: &mut Shader) {
        self.lowered.interface.control_data = control_data(shader);
        let count = shader.variables.push(Variable::new("emitted", TypeId::UINT, Mode::Temp));
        let bits = shader.variables.push(Variable::new("control_bits", TypeId::UINT, Mode::Temp));
        self.strip = Some(Strip { count, bits });
    }

    /// The handle of a vertex of the input primitive.
    pub(super) fn vertex_handle(&mut self, b: &mut Builder, vertex: Value) -> Value {
        let handles: Vec<_> =
            (0..input_vertices(b.shader)).map(|vertex| self.per_lane(b, Field::VertexHandles(vertex))).collect();
        b.select(&handles, vertex)
    }

    fn output_entry(&mut self, b: &mut Builder) -> UrbPlace {
        let handle = expr!(b, (iand {self.per_lane(b, Field::OutputHandles)} 0xffff));
        UrbPlace { handle, base: b.word(0), slot: 0 }
    }

    /// Vertices beyond the declared number are dropped.
    pub(super) fn emit_vertex(&mut self, b: &mut Builder, stream: u32) {
        let Some(strip) = self.strip else { return };
        let control_data = self.lowered.interface.control_data;
        let max_vertices = max_vertices(b.shader);
        self.about(b, Subject::Abi("a vertex goes to the URB"));
        let emitted = get(b, strip.count);
        let has_room = expr!(b, (ult emitted max_vertices));
        b.begin_if(has_room);

        if control_data != ControlData::None {
            let first_bit = expr!(b, (imul emitted {control_data.bits_per_vertex()}));
            let mut bits = get(b, strip.bits);
            if !self.control_data_is_one_dword(b.shader) {
                bits = expr!(b, (bcsel (ieq (iand first_bit 31) 0) 0 bits));
            }
            let bits = expr!(b, (ior bits (ishl stream first_bit)));
            self.update_control_data(b, strip, first_bit, bits);
        }
        let next = expr!(b, (iadd emitted 1));
        set(b, strip.count, next);

        let base = expr!(b, (imul emitted {self.lowered.interface.outputs.vertex_slots()}));
        let vertex = UrbPlace { base, slot: control_data.first_vertex_slot(max_vertices), ..self.output_entry(b) };
        self.write_vertex(b, vertex, false);
        b.end_if();
    }

    pub(super) fn end_primitive(&mut self, b: &mut Builder) {
        let Some(strip) = self.strip.filter(|_| self.lowered.interface.control_data == ControlData::Cuts) else {
            return;
        };
        let emitted = get(b, strip.count);
        let last = expr!(b, (imax (iadd emitted {-1}) 0));
        let bits = expr!(b, (ior {get(b, strip.bits)} (ishl (umin emitted 1) last)));
        self.update_control_data(b, strip, last, bits);
    }

    fn control_data_is_one_dword(&self, shader: &Shader) -> bool {
        max_vertices(shader) * self.lowered.interface.control_data.bits_per_vertex() <= 32
    }

    /// `bits` are the dword that `bit` is in. A single dword is written only at the end.
    fn update_control_data(&mut self, b: &mut Builder, strip: Strip, bit: Value, bits: Value) {
        set(b, strip.bits, bits);
        if !self.control_data_is_one_dword(b.shader) {
            let start = self.output_entry(b).further(ControlData::FIRST_SLOT);
            let dword = expr!(b, (ushr bit 5));
            self.write_dword(b, start, dword, 0, bits);
        }
    }

    pub(super) fn end_geometry(&mut self, b: &mut Builder) {
        let Some(strip) = self.strip else { return };
        self.about(b, Subject::Abi("the number of vertices goes to the URB"));
        b.prepend(|b| {
            let zero = b.word(0);
            set(b, strip.count, zero);
            set(b, strip.bits, zero);
        });
        let entry = self.output_entry(b);
        if self.lowered.interface.control_data != ControlData::None && self.control_data_is_one_dword(b.shader) {
            let bits = get(b, strip.bits);
            self.write_urb(b, entry.further(ControlData::FIRST_SLOT), None, &[bits], false);
        }
        let emitted = get(b, strip.count);
        self.write_urb(b, entry, None, &[emitted], true);
    }
}

pub fn input_vertices(shader: &Shader) -> u8 {
    match shader.info.input_primitive {
        Some(Primitive::Lines) => 2,
        Some(Primitive::Triangles) => 3,
        Some(Primitive::LinesAdjacency) => 4,
        Some(Primitive::TrianglesAdjacency) => 6,
        _ => 1,
    }
}
