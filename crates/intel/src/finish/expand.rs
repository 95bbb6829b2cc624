//! Puts registers in place of virtual ones, and spells out what needs the accumulator or the address register. Until now
//! each of those was one instruction, so that nothing could come between its parts.

use intel_isa::message::{Access, BINDLESS, Message, Sample, Surface, Typed};
use intel_isa::{
    self as isa, Descriptor, Destination, Detail, ExtendedDescriptor, Instruction, Opcode, Region, Register, Source,
    Type,
};

use super::Line;
use crate::liveness::DWORDS_PER_REGISTER;
use crate::mir::{Code, GRF_BYTES, Inst, Op, Operand, Place, Send};
use crate::regalloc::Allocation;

/// The dwords of `a0` that computed descriptors are put in.
const DESCRIPTOR: u8 = 0;
const EXTENDED_DESCRIPTOR: u8 = 2;
/// Where an extended descriptor has an index into the binding table.
const SURFACE_SHIFT: u32 = 24;
/// `r0.5` has the offset of the scratch surface's state in these bits, and a descriptor wants it four bits lower.
const SCRATCH_MASK: u32 = !0x3ff;
const SCRATCH_SHIFT: u32 = 4;

pub fn expand(code: &Code, allocation: &Allocation) -> Vec<Line> {
    let mut expander = Expander {
        allocation,
        lines: Vec::with_capacity(code.insts.len() + 8),
        line: Line {
            instruction: loop_head(),
            message: None,
            indirect_reads: 0,
            origin: Default::default(),
            runs: 1.0,
            live: 0,
        },
        has_scratch_descriptor: false,
    };
    let mut outer_runs = Vec::new();
    for (inst, pressure) in code.insts.iter().zip(&allocation.pressure) {
        expander.line.origin = inst.origin;
        expander.line.live = pressure.div_ceil(DWORDS_PER_REGISTER) as u8;
        expander.instruction(inst);
        match inst.op {
            Op::Do { trips } => {
                outer_runs.push(expander.line.runs);
                expander.line.runs = (expander.line.runs * trips).min(1e15);
            }
            Op::Machine(Opcode::While) => expander.line.runs = outer_runs.pop().expect("a loop"),
            _ => {}
        }
    }
    expander.lines
}

fn loop_head() -> Instruction {
    Instruction::new(Opcode::Nop, 1, Destination::NULL, &[])
}

fn address_register(byte: u8) -> isa::Place {
    isa::Place::Direct { register: Register::Address, offset: byte }
}

fn dword(bits: u32) -> Source {
    Source::immediate(bits, Type::UD)
}

struct Expander<'a> {
    allocation: &'a Allocation,
    lines: Vec<Line>,
    /// What the next lines have in common.
    line: Line,
    /// `a0` still has it from an earlier message.
    has_scratch_descriptor: bool,
}

impl Expander<'_> {
    fn push(&mut self, instruction: Instruction) {
        self.lines.push(self.line.with(instruction));
    }

    fn address(&self, operand: Operand) -> usize {
        operand.vreg().map_or(0, |vreg| (self.allocation.addresses[vreg] + operand.offset).into())
    }

    fn place(&self, operand: Operand) -> isa::Place {
        match operand.place {
            Place::Null => isa::Place::NULL,
            Place::Virtual(_) => isa::Place::general(self.address(operand)),
            Place::Immediate(bits) => isa::Place::Immediate(bits),
            Place::Flag(flag) => flag.place(),
        }
    }

    fn source(&self, operand: Operand) -> Source {
        let Operand { region, ty, negate, absolute, .. } = operand;
        if operand.place == Place::Null {
            Source::NULL
        } else {
            Source { place: self.place(operand), region, ty, negate, absolute }
        }
    }

    /// A narrow scalar is still the low part of a dword.
    fn destination(&self, operand: Operand) -> Destination {
        let stride = if operand.is_scalar() && operand.vreg().is_some() {
            4 / operand.ty.bytes() as u8
        } else {
            operand.region.vertical.max(1)
        };
        Destination::new(self.place(operand), stride, operand.ty)
    }

    fn instruction(&mut self, inst: &Inst) {
        let sources = inst.sources.map(|source| self.source(source));
        let destination = self.destination(inst.destination);
        if inst.is_control() {
            self.has_scratch_descriptor = false;
        }
        match inst.op {
            Op::Do { .. } => self.push(loop_head()),
            Op::Machine(opcode) if inst.is_control() => {
                self.push(controlled(inst, Instruction::branch(opcode, inst.lanes, 0, 0)))
            }
            Op::Machine(opcode) => {
                self.push(controlled(inst, Instruction::new(opcode, inst.lanes, destination, &sources)))
            }
            Op::Send(send) => self.send(inst, send),
            // The scoreboard sees the source, and then takes it away.
            Op::Await => self.push(Instruction {
                no_mask: true,
                ..Instruction::new(Opcode::SyncNop, 1, Destination::NULL, &sources)
            }),
            Op::ReadClock => {
                let time = Source::new(isa::Place::start_of(Register::Timestamp), Region::PACKED, Type::UD);
                self.push(controlled(inst, Instruction::new(Opcode::Mov, inst.lanes, destination, &[time])));
            }
            Op::MulHigh => {
                let accumulator = Destination::new(isa::Place::start_of(Register::Accumulator(0)), 1, destination.ty);
                let low_word = self.source(inst.sources[1].typed(Type::UW));
                self.push(controlled(
                    inst,
                    Instruction::new(Opcode::Mul, inst.lanes, accumulator, &[sources[0], low_word]),
                ));
                let high = Instruction::new(Opcode::Mach, inst.lanes, destination, &sources);
                self.push(Instruction { writes_accumulator: true, ..controlled(inst, high) });
            }
            Op::MoveIndirect { registers } => self.move_indirect(inst, registers, destination, sources[1]),
        }
    }

    fn move_indirect(&mut self, inst: &Inst, registers: u8, destination: Destination, offsets: Source) {
        let base = Source::immediate(self.address(inst.sources[0]) as u32, Type::UW);
        let addresses = Destination::new(address_register(0), 1, Type::UW);
        let mut region = Region::SCALAR;
        if inst.lanes > 1 {
            // The hardware looks at the addresses of the lanes that are not enabled, too.
            self.push(Instruction { no_mask: true, ..Instruction::new(Opcode::Mov, inst.lanes, addresses, &[base]) });
            self.has_scratch_descriptor = false;
            region = Region::PER_CHANNEL;
        }
        self.push(controlled(inst, Instruction::new(Opcode::Add, inst.lanes, addresses, &[offsets, base])));
        let source = Source::new(isa::Place::Indirect { address: 0, offset: 0 }, region, Type::UD);
        let instruction = controlled(inst, Instruction::new(Opcode::Mov, inst.lanes, destination, &[source]));
        let indirect_reads = ((1 << registers) - 1) << (self.address(inst.sources[0]) / usize::from(GRF_BYTES));
        self.lines.push(Line { instruction, indirect_reads, ..self.line });
    }

    fn send(&mut self, inst: &Inst, Send { message, lengths, is_in_pixel_order, ends_thread, .. }: Send) {
        let [response, payload, data] = [inst.destination, inst.sources[0], inst.sources[1]]
            .map(|operand| (self.address(operand) / usize::from(GRF_BYTES)) as u8);
        let mut instruction =
            controlled(inst, Instruction::send(inst.lanes, message, lengths, response, payload, data));
        if is_in_pixel_order {
            instruction.opcode = Opcode::Sendc;
        }
        let Detail::Send(send) = &mut instruction.detail else { unreachable!("a send has its detail") };
        send.ends_thread = ends_thread;

        let computed = self.source(inst.sources[2]);
        let extended = Source::new(address_register(4 * EXTENDED_DESCRIPTOR), Region::SCALAR, Type::UD);
        match message {
            _ if inst.sources[2].place == Place::Null => {}
            Message::Access(Access { surface: Surface::State(_), .. }) => {
                if !std::mem::replace(&mut self.has_scratch_descriptor, true) {
                    self.set_address(EXTENDED_DESCRIPTOR, Opcode::And, [computed, dword(SCRATCH_MASK)]);
                    self.set_address(EXTENDED_DESCRIPTOR, Opcode::Shr, [extended, dword(SCRATCH_SHIFT)]);
                }
                send.extended = ExtendedDescriptor::SurfaceOffset(EXTENDED_DESCRIPTOR);
            }
            Message::Access(Access { surface: Surface::Bindless(_), .. })
            | Message::Sample(Sample { surface: BINDLESS, .. })
            | Message::Typed(Typed { surface: BINDLESS, .. }) => {
                self.has_scratch_descriptor = false;
                self.set_address(EXTENDED_DESCRIPTOR, Opcode::Mov, [computed]);
                send.extended = ExtendedDescriptor::SurfaceOffset(EXTENDED_DESCRIPTOR);
            }
            Message::Access(_) => {
                self.has_scratch_descriptor = false;
                self.set_address(EXTENDED_DESCRIPTOR, Opcode::Shl, [computed, dword(SURFACE_SHIFT)]);
                if lengths.data > 0 {
                    self.set_address(EXTENDED_DESCRIPTOR, Opcode::Or, [extended, dword(lengths.extended_descriptor())]);
                }
                send.extended = ExtendedDescriptor::Address(EXTENDED_DESCRIPTOR);
                send.data_length = 0;
            }
            _ => {
                self.set_address(DESCRIPTOR, Opcode::Or, [computed, dword(message.descriptor(lengths))]);
                send.descriptor = Descriptor::Address;
            }
        }
        self.lines.push(Line { instruction, message: Some((message, lengths)), ..self.line });
    }

    fn set_address<const N: usize>(&mut self, dword: u8, opcode: Opcode, sources: [Source; N]) {
        let destination = Destination::new(address_register(4 * dword), 1, Type::UD);
        self.push(Instruction { no_mask: true, ..Instruction::new(opcode, 1, destination, &sources) });
    }
}

/// An instruction, with the lanes and the flags of the one that it comes from.
fn controlled(inst: &Inst, instruction: Instruction) -> Instruction {
    let Inst { first_lane, no_mask, predicate, condition, flag, saturate, .. } = *inst;
    Instruction { first_channel: first_lane, no_mask, predicate, condition, flag, saturate, ..instruction }
}
