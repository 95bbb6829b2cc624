//! Messages to the sampler, and the typed messages by which storage images are reached.

use intel_isa::generation::{MAX_SAMPLER_CHANNELS, MAX_SAMPLER_PAYLOAD, MAX_TYPED_CHANNELS};
use intel_isa::message::{BINDLESS, Message, Sample, SamplerHeader, SamplerOperation, Typed, TypedOperation};
use intel_isa::{Opcode, Type};
use ir::Value;

use super::Selector;
use super::message::{Item, Items, Request, Run};
use crate::abi::{SAMPLER_STATE_BYTES, SAMPLERS_IN_REACH};
use crate::mir::{self, Effect, GRF_BYTES, Inst, Operand, Place};

/// The dwords of the header.
const CONTROLS: u8 = 2;
const SAMPLER_POINTER: u8 = 3;
/// The bits of `r0.3` that point to the sampler states.
const POINTER_MASK: u32 = !0x1f;
/// Where a descriptor has the number of its sampler.
const SAMPLER_SHIFT: u32 = 8;

/// A sampler that the descriptor's four bits do not reach.
enum FarSampler {
    /// With its index. The header's pointer moves on to the sixteen that it is among.
    InTable(Operand),
    /// With the pointer to its own state.
    Bindless(Operand),
}

impl Selector<'_> {
    pub(super) fn sample(&mut self, value: Value, operation: SamplerOperation, controls: SamplerHeader) {
        use SamplerOperation::{Gather4, Gather4C, Ld2dmsW, LdMcs, SampleD, SampleDC};
        let &[surface, sampler, ref parameters @ ..] = self.args(value) else {
            unreachable!("a surface and a sampler")
        };
        let has_half_payload = matches!(operation, Ld2dmsW | LdMcs);
        let item = if has_half_payload { Item::Word } else { Item::Dword };
        let items: Items = parameters.iter().map(|&parameter| item(self.plain(parameter))).collect();

        let index = self.computed_index(sampler);
        let far_sampler = match index.place {
            _ if self.is_bindless(sampler) => Some(FarSampler::Bindless(index)),
            Place::Null if u32::from(self.constant_index(sampler)) >= SAMPLERS_IN_REACH => {
                Some(FarSampler::InTable(self.plain(sampler)))
            }
            Place::Null => None,
            _ => (self.interface.samplers.len() > SAMPLERS_IN_REACH as usize).then_some(FarSampler::InTable(index)),
        };
        let computed_sampler = if self.is_bindless(sampler) { Operand::NULL } else { index };
        let is_gather = matches!(operation, Gather4 | Gather4C);
        let has_header = far_sampler.is_some() || controls != SamplerHeader::default() || items.is_empty() || is_gather;

        let registers_at_16 = u8::from(has_header) + items.len() as u8 * if has_half_payload { 1 } else { 2 };
        let needs_simd8 = registers_at_16 > MAX_SAMPLER_PAYLOAD || matches!(operation, SampleD | SampleDC);
        let lanes = if needs_simd8 { 8 } else { self.code.lanes.min(MAX_SAMPLER_CHANNELS) };
        let components = if controls.tells_residency { 4 } else { self.components_read(value).max(1) };

        let (payload, rest) = if has_header {
            let masked = 0xf << components & 0xf;
            (self.sampler_header(SamplerHeader { masked, ..controls }, far_sampler), &items[..])
        } else {
            // A message has two sources, so the first parameters need not lie beside the others.
            let (first, rest) = items.split_at(self.items_in_place(&items, lanes).max(1));
            (self.gather(first, lanes), rest)
        };
        let data = self.gather_beside(payload, rest, lanes);
        let response = if controls.tells_residency {
            self.run_of(16 * u16::from(lanes) + GRF_BYTES, lanes)
        } else {
            self.response(components, lanes)
        };
        let request = Request {
            data,
            response,
            computed: self.computed_descriptor(surface, computed_sampler),
            ..Request::new(lanes, payload, Effect::None)
        };
        let message = Sample {
            operation,
            surface: self.surface_field(surface),
            sampler: self.constant_index(sampler) % SAMPLERS_IN_REACH as u8,
            channels: lanes,
            has_header,
            has_half_payload,
            has_half_response: false,
        };
        self.send(request, |_| Message::Sample(message));
        self.define_from(value, response, components, lanes);
        if controls.tells_residency {
            let code = self.residency_code(response, lanes);
            self.residency_codes.insert(value, code);
        }
    }

    /// Each lane takes its own bit of the register after the components.
    fn residency_code(&mut self, response: Run, lanes: u8) -> Operand {
        let masks = self.code.per_lane();
        for first_lane in (0..self.code.lanes).step_by(lanes.into()) {
            let mask = response.start.displaced(16 * u16::from(lanes)).element(first_lane);
            let copy = self.copy(masks.starting_at(first_lane), mask);
            *copy = Inst { lanes, first_lane, merges: first_lane > 0, ..*copy };
        }
        let numbers = self.lane_numbers();
        let in_message = self.alu(Opcode::And, Type::UD, &[numbers, Operand::immediate((lanes - 1).into(), Type::UW)]);
        let own = self.alu(Opcode::Shr, Type::UD, &[masks, in_message]);
        self.alu(Opcode::And, Type::UD, &[own.negated(), Operand::dword(1)])
    }

    pub(super) fn residency(&mut self, value: Value) {
        self.define(value, self.residency_codes[&self.args(value)[0]]);
    }

    fn sampler_header(&mut self, controls: SamplerHeader, far_sampler: Option<FarSampler>) -> Run {
        let header = self.code.block(8);
        self.unmasked(Opcode::Mov, 8, header, &[Operand::dword(0)]);
        if controls != SamplerHeader::default() {
            self.copy(header.element(CONTROLS), Operand::dword(controls.encode())).merges = true;
        }
        let table = [self.code.header_dword(SAMPLER_POINTER), Operand::dword(POINTER_MASK)];
        let (opcode, sources) = match far_sampler {
            None => (Opcode::And, table),
            Some(FarSampler::Bindless(pointer)) => (Opcode::And, [pointer, Operand::dword(POINTER_MASK)]),
            Some(FarSampler::InTable(sampler)) => {
                let skipped = self.alu(Opcode::And, Type::UD, &[sampler, Operand::dword(!(SAMPLERS_IN_REACH - 1))]);
                let bytes = self.alu(Opcode::Shl, Type::UD, &[skipped, Operand::dword(SAMPLER_STATE_BYTES.ilog2())]);
                (Opcode::Add, [self.alu(Opcode::And, Type::UD, &table), bytes])
            }
        };
        self.write(mir::Op::Machine(opcode), header.element(SAMPLER_POINTER), &sources).merges = true;
        Run::shared(header, 1)
    }

    fn surface_field(&self, surface: Value) -> u8 {
        if self.is_bindless(surface) { BINDLESS } else { self.constant_index(surface) }
    }

    /// The bits of the descriptor that are known only at run time, or a bindless surface's handle. It is null if there are none.
    fn computed_descriptor(&mut self, surface: Value, sampler: Operand) -> Operand {
        if self.is_bindless(surface) {
            return self.computed_index(surface);
        }
        let mut surface = self.computed_index(surface);
        if surface.place != Place::Null {
            surface = self.alu(Opcode::And, Type::UD, &[surface, Operand::dword(0xff)]);
        }
        if sampler.place == Place::Null {
            return surface;
        }
        let near = self.alu(Opcode::And, Type::UD, &[sampler, Operand::dword(SAMPLERS_IN_REACH - 1)]);
        let field = self.alu(Opcode::Shl, Type::UD, &[near, Operand::dword(SAMPLER_SHIFT)]);
        if surface.place == Place::Null { field } else { self.alu(Opcode::Or, Type::UD, &[surface, field]) }
    }

    pub(super) fn typed(&mut self, value: Value, operation: TypedOperation, coordinates: usize) {
        let lanes = MAX_TYPED_CHANNELS;
        let surface = self.args(value)[0];
        let items: Items = self.args(value)[1..].iter().map(|&arg| Item::Dword(self.plain(arg))).collect();
        let (coordinates, data) = items.split_at(coordinates);
        let components = self.components_read(value);
        let (operation, components, effect) = match operation {
            TypedOperation::Read(_) => {
                (TypedOperation::Read((1 << components.max(1)) - 1), components.max(1), Effect::Reads)
            }
            TypedOperation::Write(_) => (operation, 0, Effect::Writes),
            TypedOperation::Atomic { atomic, .. } => {
                (TypedOperation::Atomic { atomic, returns: components > 0 }, components, Effect::Writes)
            }
        };
        let payload = self.gather(coordinates, lanes);
        let request = Request {
            data: self.gather_beside(payload, data, lanes),
            response: self.response(components, lanes),
            computed: self.computed_descriptor(surface, Operand::NULL),
            needs_live_pixel: effect == Effect::Writes,
            ..Request::new(lanes, payload, effect)
        };
        let surface = self.surface_field(surface);
        self.send(request, |first_lane| {
            Message::Typed(Typed { operation, surface, is_upper_half: first_lane % 16 != 0 })
        });
        self.define_from(value, request.response, components, lanes);
    }
}
