//! Keeps some virtual registers in scratch memory for their whole life. Each instruction that mentions one gets a
//! short-lived register in its place, with a block load before it or a block store after it. A constant is made again
//! instead.

use std::collections::BinaryHeap;
use std::ops::Range;

use intel_isa::Opcode;
use intel_isa::message::{Access, AddressSize, DataSize, Lengths, Memory, Message, Operation, Shape, Surface};
use ir::{Arena, OriginId};

use crate::liveness::{DWORDS_PER_REGISTER, Interval, Liveness};
use crate::mir::{Code, Effect, GRF_BYTES, Inst, Op, Operand, Place, Role, Send, VReg};

/// The most that a block message moves.
const MAX_REGISTERS_AT_ONCE: u16 = 8;
/// A life of no more instructions than this would be as long after spilling.
const SHORTEST_SPILLED_LIFE: usize = 3;

/// In messages.
#[derive(Clone, Copy, Default)]
pub struct SpillCounts {
    pub spills: u32,
    pub fills: u32,
}

/// Spills until at most `target` registers are in use, as far as it can. Tells whether it spilled any.
pub fn spill(code: &mut Code, liveness: &Liveness, target: u32, counts: &mut SpillCounts) -> bool {
    let victims = choose(code, liveness, target * DWORDS_PER_REGISTER);
    if victims.is_empty() {
        return false;
    }
    let homes = Arena::with_len(code.vregs.len());
    let insts = std::mem::take(&mut code.insts);
    let mut spiller = Spiller { code, liveness, counts, homes, origin: OriginId::default() };
    for victim in victims {
        spiller.make_home(victim);
    }
    for (position, inst) in insts.into_iter().enumerate() {
        spiller.instruction(position, inst);
    }
    true
}

/// How often each virtual register is mentioned, counting the trips of loops.
fn weights(code: &Code) -> Arena<VReg, f32> {
    let mut weights = Arena::with_len(code.vregs.len());
    let mut runs = vec![1.0f32];
    for inst in &code.insts {
        let now = *runs.last().expect("the outermost count");
        match inst.op {
            Op::Do { trips } => runs.push((now * trips).min(1e12)),
            Op::Machine(Opcode::While) => _ = runs.pop(),
            _ => inst.read_vregs().chain(inst.destination.vreg()).for_each(|vreg| weights[vreg] += now),
        }
    }
    weights
}

/// The time for which one register of a virtual register is in use.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Life {
    /// Of the virtual register, as the bits of a positive float, which sort as it does.
    gain: u32,
    vreg: VReg,
    start: usize,
    end: usize,
}

/// Sweeps the code, and where too much is in use takes what holds most room for longest, for the fewest messages.
fn choose(code: &Code, liveness: &Liveness, room: u32) -> Vec<VReg> {
    let weights = weights(code);
    let dwords = |vreg: VReg| if code.vregs[vreg].is_scalar() { 1 } else { DWORDS_PER_REGISTER };
    let reaches = |vreg: VReg| {
        let used = liveness.intervals_of(code, vreg).iter().filter(|&&life| life != Interval::NEVER);
        used.map(|life| life.instructions()).filter(|reached| reached.len() > SHORTEST_SPILLED_LIFE)
    };
    let mut lives = Vec::new();
    for (vreg, info) in code.vregs.iter().filter(|(_, info)| info.can_spill) {
        let held: usize = reaches(vreg).map(|reached| reached.len()).sum();
        // To make a constant again takes no message.
        let ease = if matches!(info.role, Role::Constant(_)) { 32.0 } else { 1.0 };
        let gain = (ease * held as f32 * dwords(vreg) as f32 / weights[vreg]).to_bits();
        lives.extend(reaches(vreg).map(|Range { start, end }| Life { gain, vreg, start, end }));
    }
    lives.sort_unstable_by_key(|life| life.start);

    let mut lives = lives.into_iter().peekable();
    // This also has lives that have ended. They are dropped when they come to the top.
    let mut begun = BinaryHeap::new();
    let mut is_victim = Arena::<VReg, bool>::with_len(code.vregs.len());
    // The dwords that the victims have left free, and how that changes at each instruction.
    let mut freed = 0;
    let mut changes = vec![0i64; liveness.pressure.len() + 1];
    for (position, &pressure) in liveness.pressure.iter().enumerate() {
        begun.extend(std::iter::from_fn(|| lives.next_if(|life| life.start <= position)));
        freed += std::mem::take(&mut changes[position]);
        while i64::from(pressure) - freed > room.into()
            && let Some(Life { vreg, end, .. }) = begun.pop()
        {
            if end <= position || std::mem::replace(&mut is_victim[vreg], true) {
                continue;
            }
            for reached in reaches(vreg).filter(|reached| reached.end > position) {
                changes[reached.start.max(position)] += i64::from(dwords(vreg));
                changes[reached.end] -= i64::from(dwords(vreg));
            }
            freed += std::mem::take(&mut changes[position]);
        }
    }
    code.vregs.handles().filter(|&vreg| is_victim[vreg]).collect()
}

#[derive(Clone, Copy)]
enum Home {
    /// An offset in the thread's scratch memory. A scalar has a register's room, like the rest.
    Scratch(u32),
    Constant(u32),
}

struct Spiller<'a> {
    code: &'a mut Code,
    liveness: &'a Liveness,
    counts: &'a mut SpillCounts,
    homes: Arena<VReg, Option<Home>>,
    origin: OriginId,
}

impl Spiller<'_> {
    fn make_home(&mut self, vreg: VReg) {
        let info = self.code.vregs[vreg];
        self.code.vregs[vreg].can_spill = false;
        if let Role::Constant(bits) = info.role {
            self.homes[vreg] = Some(Home::Constant(bits));
            return;
        }
        let offset = self.code.scratch_bytes;
        self.code.scratch_bytes += u32::from(info.registers) * u32::from(GRF_BYTES);
        self.homes[vreg] = Some(Home::Scratch(offset));
        if let Role::Payload(_) = info.role {
            let field = Operand { place: Place::Virtual(vreg), ..Operand::NULL };
            self.transfer(Operation::Store, field, offset, 0..info.registers.into());
        }
    }

    fn home(&self, operand: Operand) -> Option<Home> {
        self.homes[operand.vreg()?]
    }

    fn temporary(&mut self, role: Role, registers: usize) -> Operand {
        let temporary = self.code.add(role, registers as u8);
        self.code.vregs[temporary.vreg().expect("a register")].can_spill = false;
        temporary
    }

    fn instruction(&mut self, position: usize, original: Inst) {
        self.origin = original.origin;
        let mut inst = original;
        for (index, source) in inst.sources.iter_mut().enumerate() {
            match self.home(*source) {
                Some(Home::Constant(bits)) => {
                    let scalar = self.temporary(Role::Scalar, 1);
                    self.code.insts.push(Inst::unmasked_move(1, scalar, Operand::dword(bits), self.origin));
                    source.place = scalar.place;
                }
                Some(Home::Scratch(offset)) => {
                    let span = original.source_span(index);
                    let registers = self.stand_in(source, &span);
                    self.transfer(Operation::Load, registers, offset, span);
                }
                None => {}
            }
        }

        match self.home(inst.destination) {
            Some(Home::Constant(_)) => {}
            Some(Home::Scratch(offset)) => {
                let span = original.destination_span();
                let registers = self.stand_in(&mut inst.destination, &span);
                // The store is of whole registers, so it must keep what earlier writes have left in other lanes.
                let lives = &self.liveness.intervals[self.liveness.cells.written_by(&original)];
                if !lives.iter().all(|life| life.begins_at(position)) {
                    self.transfer(Operation::Load, registers, offset, span.clone());
                }
                self.code.insts.push(inst);
                self.transfer(Operation::Store, registers, offset, span);
            }
            None => self.code.insts.push(inst),
        }
    }

    /// Moves an operand to new registers, which stand for these of its own.
    fn stand_in(&mut self, operand: &mut Operand, span: &Range<u16>) -> Operand {
        let registers = self.temporary(Role::Block, span.len());
        operand.place = registers.place;
        operand.offset -= span.start * GRF_BYTES;
        registers
    }

    /// Loads or stores some registers of the value that has its home at an offset.
    fn transfer(&mut self, operation: Operation, registers: Operand, home: u32, span: Range<u16>) {
        let mut done = 0;
        while done < span.len() as u16 {
            let count = 1 << (span.len() as u16 - done).min(MAX_REGISTERS_AT_ONCE).ilog2();
            let offset = home + u32::from((span.start + done) * GRF_BYTES);
            self.block_message(operation, registers.displaced(done * GRF_BYTES), count as u8, offset);
            done += count;
        }
    }

    fn block_message(&mut self, operation: Operation, registers: Operand, count: u8, offset: u32) {
        let address = self.temporary(Role::Block, 1).element(0);
        self.code.insts.push(Inst::unmasked_move(1, address, Operand::dword(offset), self.origin));
        let message = Message::Access(Access {
            memory: Memory::Global,
            operation,
            surface: Surface::State(0),
            address_size: AddressSize::A32,
            data_size: DataSize::D32,
            shape: Shape::Block(count * DWORDS_PER_REGISTER as u8),
            cache_control: 0,
        });
        let mut send = Send {
            message,
            lengths: Lengths { payload: 1, ..Lengths::default() },
            effect: Effect::Reads,
            is_in_pixel_order: false,
            ends_thread: false,
        };
        let (response, data) = if operation == Operation::Load {
            self.counts.fills += 1;
            send.lengths.response = count;
            (registers, Operand::NULL)
        } else {
            self.counts.spills += 1;
            send.lengths.data = count;
            send.effect = Effect::Writes;
            (Operand::NULL, registers)
        };
        let sources = [address, data, self.code.scratch_pointer()];
        self.code.insts.push(Inst { no_mask: true, ..Inst::new(Op::Send(send), 1, response, &sources, self.origin) });
    }
}
