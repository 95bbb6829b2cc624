//! Machine IR: one list of instructions over virtual registers, with the hardware's own structured control flow.
//!
//! A virtual register is some bytes, and an operand is a region in one. Every value takes a dword for each lane, or one
//! dword in all if it is the same in every lane. A narrower value is in the low bits, with junk above it. A boolean is
//! zero or all ones.

use std::ops::Range;

use intel_isa::message::{Lengths, Message};
use intel_isa::{Condition, Flag, Opcode, Predicate, REGISTER_BYTES, Region, Type};
use ir::{Arena, OriginId, handle};

pub const GRF_BYTES: u16 = REGISTER_BYTES as u16;
const MATRIX_BYTES: u16 = intel_isa::MATRIX_REGISTERS as u16 * GRF_BYTES;

handle! {
    VReg
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A dword for each lane. A write changes only the enabled lanes, so two values that no lane needs at once can share
    /// it.
    PerLane,
    /// One dword. Eight of them share a register.
    Scalar,
    /// A scalar that holds these bits, and so can be made again rather than spilled.
    Constant(u32),
    /// Whole registers that stay together, such as a message.
    Block,
    /// A field of the thread payload, which starts out in this register.
    Payload(u8),
}

#[derive(Clone, Copy, Debug)]
pub struct VRegInfo {
    pub role: Role,
    /// For a scalar it is 1.
    pub registers: u8,
    /// Something reads across its lanes, or a message takes it as it is, so it cannot become part of another.
    pub is_pinned: bool,
    pub can_spill: bool,
}

impl VRegInfo {
    pub fn is_scalar(self) -> bool {
        matches!(self.role, Role::Scalar | Role::Constant(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Null,
    Virtual(VReg),
    Immediate(u32),
    Flag(Flag),
}

/// A message takes fewer lanes than a thread may have, so its registers hold all components of one group of lanes before
/// those of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grouping {
    pub lanes: u8,
    /// In bytes, from one group to the next.
    pub pitch: u16,
}

impl Grouping {
    pub const NONE: Self = Self { lanes: 32, pitch: 0 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub place: Place,
    /// In bytes.
    pub offset: u16,
    pub ty: Type,
    pub region: Region,
    pub grouping: Grouping,
    pub negate: bool,
    pub absolute: bool,
}

impl Operand {
    pub const NULL: Self = Self::new(Place::Null, Region::PACKED);

    /// Of dwords.
    pub const fn new(place: Place, region: Region) -> Self {
        Self { place, offset: 0, ty: Type::UD, region, grouping: Grouping::NONE, negate: false, absolute: false }
    }

    pub const fn immediate(bits: u32, ty: Type) -> Self {
        Self { ty, ..Self::new(Place::Immediate(bits), Region::SCALAR) }
    }

    pub const fn dword(bits: u32) -> Self {
        Self::immediate(bits, Type::UD)
    }

    /// As many bits of a flag as a thread has lanes.
    pub const fn flag(flag: Flag, lanes: u8) -> Self {
        Self { ty: if lanes > 16 { Type::UD } else { Type::UW }, ..Self::new(Place::Flag(flag), Region::SCALAR) }
    }

    pub fn vreg(self) -> Option<VReg> {
        if let Place::Virtual(vreg) = self.place { Some(vreg) } else { None }
    }

    pub fn constant(self) -> Option<u32> {
        if let Place::Immediate(bits) = self.place { Some(bits) } else { None }
    }

    pub fn is_scalar(self) -> bool {
        self.region == Region::SCALAR
    }

    pub fn has_modifiers(self) -> bool {
        self.negate || self.absolute
    }

    /// The low bits of each element, as a type that is no wider.
    pub fn typed(self, ty: Type) -> Self {
        self.part(ty, 0)
    }

    /// The part of each element that begins at a byte.
    pub fn part(self, ty: Type, byte: u16) -> Self {
        if let Place::Immediate(bits) = self.place {
            let unused = 32 - 8 * ty.bytes() as u32;
            let top = bits >> (8 * byte) << unused;
            // There are no immediates of one byte.
            return match ty {
                Type::UB => Self::immediate(top >> unused, Type::UW),
                Type::B => Self::immediate((top as i32 >> unused) as u32 & 0xffff, Type::W),
                _ => Self::immediate(top >> unused, ty),
            };
        }
        let ratio = (self.ty.bytes() / ty.bytes()) as u8;
        let region = Region { vertical: self.region.vertical * ratio, ..self.region };
        Self { ty, region, offset: self.offset + byte, ..self }
    }

    pub fn with_region(self, region: Region) -> Self {
        Self { region, ..self }
    }

    pub fn displaced(self, bytes: u16) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    /// One element, for all lanes.
    pub fn element(self, lane: u8) -> Self {
        self.starting_at(lane).with_region(Region::SCALAR)
    }

    /// What an instruction takes whose first lane is this one.
    pub fn starting_at(self, lane: u8) -> Self {
        let Grouping { lanes, pitch } = self.grouping;
        let within = self.region.element(usize::from(lane % lanes)) * self.ty.bytes();
        Self { grouping: Grouping::NONE, ..self.displaced(u16::from(lane / lanes) * pitch + within as u16) }
    }

    pub fn negated(self) -> Self {
        match self.place {
            Place::Immediate(bits) if self.ty.is_float() => Self::immediate(bits ^ self.sign_bit(), self.ty),
            Place::Immediate(_) => Self::immediate((self.integer_value().wrapping_neg()) as u32, Type::D),
            _ => Self { negate: !self.negate, ..self },
        }
    }

    pub fn magnitude(self) -> Self {
        match self.place {
            Place::Immediate(bits) if self.ty.is_float() => Self::immediate(bits & !self.sign_bit(), self.ty),
            Place::Immediate(_) => Self::immediate(self.integer_value().unsigned_abs(), Type::D),
            _ => Self { negate: false, absolute: true, ..self },
        }
    }

    pub fn sign_bit(self) -> u32 {
        1 << (8 * self.ty.bytes() - 1)
    }

    /// Of an immediate, extended to a dword.
    fn integer_value(self) -> i32 {
        let bits = self.constant().unwrap_or(0);
        if self.ty == Type::W { (bits as i16).into() } else { bits as i32 }
    }

    /// An integer immediate in 16 bits, if that leaves the low 32 bits of a sum or a product as they are.
    pub fn as_word_immediate(self) -> Option<Self> {
        self.constant()?;
        match self.integer_value() {
            value @ 0..=0xffff => Some(Self::immediate(value as u32, Type::UW)),
            value @ -0x8000..0 => Some(Self::immediate(value as u32 & 0xffff, Type::W)),
            _ => None,
        }
    }

    /// The bytes from its first element to the end of its last.
    pub fn extent(self, lanes: u8) -> u16 {
        ((self.region.element(usize::from(lanes) - 1) + 1) * self.ty.bytes()) as u16
    }
}

/// What a message has to do with memory that can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    Reads,
    Writes,
}

/// The sources are the payload, the data, and what the descriptors need that is known only at run time: the index of a
/// surface, the bits of a sampler message that name its surface and its sampler, or the dword that leads to scratch
/// memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Send {
    pub message: Message,
    pub lengths: Lengths,
    pub effect: Effect,
    /// It waits for the earlier threads that shade the same pixels.
    pub is_in_pixel_order: bool,
    pub ends_thread: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Machine(Opcode),
    Send(Send),
    /// The high half of a product. It becomes `mul` and `mach`, which share the accumulator.
    MulHigh,
    /// Reads the first source, which has so many registers, at the byte offsets in the second. It needs `a0`.
    MoveIndirect {
        registers: u8,
    },
    /// Copies the two dwords of the timestamp.
    ReadClock,
    /// Waits for the response in its source.
    Await,
    /// The start of a loop, which takes no instruction.
    Do {
        trips: f32,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub lanes: u8,
    pub first_lane: u8,
    pub no_mask: bool,
    pub predicate: Option<Predicate>,
    pub condition: Option<Condition>,
    pub flag: Flag,
    pub saturate: bool,
    /// It finishes a value that earlier instructions have begun in its destination.
    pub merges: bool,
    pub destination: Operand,
    /// Those that it lacks are null.
    pub sources: [Operand; 3],
    pub origin: OriginId,
}

impl Inst {
    pub fn new(op: Op, lanes: u8, destination: Operand, sources: &[Operand], origin: OriginId) -> Self {
        let source = |index: usize| sources.get(index).copied().unwrap_or(Operand::NULL);
        Self {
            op,
            lanes,
            first_lane: 0,
            no_mask: false,
            predicate: None,
            condition: None,
            flag: Flag::F0_0,
            saturate: false,
            merges: false,
            destination,
            sources: [source(0), source(1), source(2)],
            origin,
        }
    }

    pub fn unmasked_move(lanes: u8, destination: Operand, source: Operand, origin: OriginId) -> Self {
        Self { no_mask: true, ..Self::new(Op::Machine(Opcode::Mov), lanes, destination, &[source], origin) }
    }

    pub fn is(&self, opcode: Opcode) -> bool {
        matches!(self.op, Op::Machine(own) if own == opcode)
    }

    /// The opcode, if it computes on typed regions.
    pub fn alu(&self) -> Option<Opcode> {
        match self.op {
            Op::Machine(opcode) if opcode.info().format.is_alu() => Some(opcode),
            _ => None,
        }
    }

    /// Whether it ends or begins a run of instructions that all lanes go through together.
    pub fn is_control(&self) -> bool {
        use Opcode::*;
        matches!(self.op, Op::Do { .. } | Op::Machine(If | Else | Endif | While | Break | Cont | Halt))
    }

    /// Whether it gives the enabled lanes of its destination the bits of its source.
    pub fn is_copy(&self) -> bool {
        let source = self.sources[0];
        self.is(Opcode::Mov)
            && source.ty == self.destination.ty
            && source.ty.bytes() == 4
            && !(source.has_modifiers() || self.saturate || self.predicate.is_some() || self.condition.is_some())
    }

    pub fn writes_flag(&self) -> bool {
        self.condition.is_some() && !self.is(Opcode::Sel) && !self.is(Opcode::Csel)
    }

    /// A bit for each of the four flags that its predicate or a source reads.
    pub fn flags_read(&self) -> u8 {
        let by_predicate = if self.predicate.is_some() { self.own_flags() } else { 0 };
        by_predicate | flags_of(self.sources[0]) | flags_of(self.sources[1])
    }

    pub fn flags_written(&self) -> u8 {
        let by_condition = if self.writes_flag() { self.own_flags() } else { 0 };
        by_condition | flags_of(self.destination)
    }

    fn own_flags(&self) -> u8 {
        let halves = 1 << (self.first_lane / 16) | 1 << ((self.first_lane + self.lanes - 1) / 16);
        halves << self.flag as u8
    }

    pub fn read_vregs(&self) -> impl Iterator<Item = VReg> {
        self.sources.iter().filter_map(|source| source.vreg())
    }

    /// The registers of its virtual register that a source reaches, once the instruction is legal.
    pub fn source_span(&self, index: usize) -> Range<u16> {
        let source = self.sources[index];
        let bytes = match (self.op, index) {
            (Op::Send(send), 0) => u16::from(send.lengths.payload) * GRF_BYTES,
            (Op::Send(send), 1) => u16::from(send.lengths.data) * GRF_BYTES,
            (Op::Machine(Opcode::Dpas), _) => MATRIX_BYTES,
            (Op::MoveIndirect { registers }, 0) => u16::from(registers) * GRF_BYTES,
            _ => source.extent(self.lanes),
        };
        span(source.offset, bytes)
    }

    pub fn destination_span(&self) -> Range<u16> {
        let bytes = match self.op {
            Op::Send(send) => u16::from(send.lengths.response) * GRF_BYTES,
            Op::Machine(Opcode::Dpas) => MATRIX_BYTES,
            _ => self.destination.extent(self.lanes),
        };
        span(self.destination.offset, bytes)
    }
}

fn span(offset: u16, bytes: u16) -> Range<u16> {
    offset / GRF_BYTES..(offset + bytes).div_ceil(GRF_BYTES)
}

fn flags_of(operand: Operand) -> u8 {
    match operand.place {
        Place::Flag(flag) if operand.ty.bytes() == 4 => 0b11 << flag as u8,
        Place::Flag(flag) => 1 << flag as u8,
        _ => 0,
    }
}

#[derive(Clone, Default)]
pub struct Code {
    /// The SIMD width.
    pub lanes: u8,
    pub insts: Vec<Inst>,
    pub vregs: Arena<VReg, VRegInfo>,
    /// `r0`.
    pub header: VReg,
    /// For each thread: its indexed locals, then its spills.
    pub scratch_bytes: u32,
}

impl Code {
    pub fn add(&mut self, role: Role, registers: u8) -> Operand {
        let info = VRegInfo { role, registers, is_pinned: false, can_spill: true };
        Operand::new(
            Place::Virtual(self.vregs.push(info)),
            if info.is_scalar() { Region::SCALAR } else { Region::PACKED },
        )
    }

    pub fn per_lane(&mut self) -> Operand {
        self.add(Role::PerLane, self.lanes / 8)
    }

    pub fn scalar(&mut self) -> Operand {
        self.add(Role::Scalar, 1)
    }

    /// Whole registers with room for so many dwords.
    pub fn block(&mut self, dwords: u8) -> Operand {
        self.add(Role::Block, dwords.div_ceil(8))
    }

    /// A dword of `r0`.
    pub fn header_dword(&self, dword: u8) -> Operand {
        Operand::new(Place::Virtual(self.header), Region::PACKED).element(dword)
    }

    /// The dword whose high bits lead to the thread's scratch memory.
    pub fn scratch_pointer(&self) -> Operand {
        self.header_dword(5)
    }

    /// How many sources read each virtual register.
    pub fn read_counts(&self) -> Arena<VReg, u32> {
        let mut counts = Arena::with_len(self.vregs.len());
        for vreg in self.insts.iter().flat_map(Inst::read_vregs) {
            counts[vreg] += 1;
        }
        counts
    }
}
