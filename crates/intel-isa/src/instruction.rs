//! One instruction, with every field that its encoding has.

use strum::{FromRepr, IntoStaticStr, VariantArray};

use crate::message::{Lengths, Message, SharedFunction};
use crate::{Destination, Opcode, Place, Region, Register, Source, Swsb, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    /// How many channels it has: a power of two up to 32. It is 1 for `sync`, `jmpi` and `nop`.
    pub exec_size: u8,
    /// The bit of the execution mask, and of the flag, that its first channel has. Operands are not moved by it.
    pub first_channel: u8,
    /// `(W)`: it runs in every channel, whatever the execution mask.
    pub no_mask: bool,
    pub predicate: Option<Predicate>,
    /// The conditional modifier.
    pub condition: Option<Condition>,
    /// What the predicate reads and the condition writes. One instruction cannot name two.
    pub flag: Flag,
    pub saturate: bool,
    /// `AccWrEn`, which `mach`, `addc` and `subb` are given.
    pub writes_accumulator: bool,
    pub swsb: Swsb,
    pub destination: Destination,
    /// Those that the opcode lacks are [`Source::NULL`].
    pub sources: [Source; 3],
    pub detail: Detail,
}

/// What only some opcodes have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    None,
    /// The truth table of `bfn`. Bit `s0 + 2 * s1 + 4 * s2` is the result for those bits of the sources.
    Function(u8),
    /// In bytes from the start of this instruction. `jip` is where the thread goes if no channel is left enabled, and
    /// `uip` where the channels meet again. It is zero if the opcode has none.
    Targets {
        jip: i32,
        uip: i32,
    },
    Send(Send),
}

/// The first source of a `send` is its payload, the second its data, and the destination takes the response. All are
/// whole registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Send {
    pub function: SharedFunction,
    pub descriptor: Descriptor,
    pub extended: ExtendedDescriptor,
    /// Of the second source, in registers. It is zero if [`ExtendedDescriptor::Address`] gives the length.
    pub data_length: u8,
    pub ends_thread: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor {
    Immediate(u32),
    /// The first dword of `a0`.
    Address,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtendedDescriptor {
    /// Its low 11 bits are zero.
    Immediate(u32),
    /// This dword of `a0`, with the length of the data in bits 10 to 6.
    Address(u8),
    /// `ExBSO`: all of this dword of `a0` is the offset of a surface's state.
    SurfaceOffset(u8),
}

/// Sixteen bits of the flag registers. An instruction with channels past 15 goes on into the next sixteen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, FromRepr, VariantArray)]
#[repr(u8)]
pub enum Flag {
    #[default]
    F0_0,
    F0_1,
    F1_0,
    F1_1,
}

impl Flag {
    /// For use as an operand.
    pub const fn place(self) -> Place {
        Place::Direct { register: Register::Flag(self as u8 / 2), offset: self as u8 % 2 * 2 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate {
    pub control: PredicateControl,
    /// Applied last.
    pub inverted: bool,
}

impl Predicate {
    pub const SET: Self = Self { control: PredicateControl::Each, inverted: false };
    pub const CLEAR: Self = Self { control: PredicateControl::Each, inverted: true };
}

/// Which bits of the flag decide for a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PredicateControl {
    /// Its own.
    Each,
    /// Those of its aligned group of 2, 4, 8, 16 or 32 channels, whether they are enabled or not.
    Any(u8),
    All(u8),
}

/// `cmp` and `sel` compare their sources so, and `csel` its third source with zero. Other instructions compare their
/// result with zero. All but `sel` and `csel` write the outcome to the flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Condition {
    Eq = 1,
    /// The only ordering that holds for NaN.
    Ne = 2,
    Gt = 3,
    Ge = 4,
    Lt = 5,
    Le = 6,
    /// Overflow.
    Ov = 8,
    /// Unordered.
    Un = 9,
}

impl Instruction {
    /// An instruction of one channel must read its sources as scalars, so they are made so.
    pub fn new(opcode: Opcode, exec_size: u8, destination: Destination, sources: &[Source]) -> Self {
        let mut all_sources = [Source::NULL; 3];
        for (slot, source) in all_sources.iter_mut().zip(sources) {
            *slot = *source;
            if exec_size == 1 {
                slot.region = Region::SCALAR;
            }
        }
        Self {
            opcode,
            exec_size,
            first_channel: 0,
            no_mask: false,
            predicate: None,
            condition: None,
            flag: Flag::F0_0,
            saturate: false,
            writes_accumulator: false,
            swsb: Swsb::NONE,
            destination,
            sources: all_sources,
            detail: Detail::None,
        }
    }

    /// `sync.allrd` and `sync.allwr` wait for every token, unless their source is an immediate with a bit for each.
    pub fn sync(opcode: Opcode, swsb: Swsb) -> Self {
        Self { no_mask: true, swsb, ..Self::new(opcode, 1, Destination::NULL, &[]) }
    }

    pub fn branch(opcode: Opcode, exec_size: u8, jip: i32, uip: i32) -> Self {
        Self { detail: Detail::Targets { jip, uip }, ..Self::new(opcode, exec_size, Destination::NULL, &[]) }
    }

    /// The three are numbers of general registers. One whose length is zero is left out.
    pub fn send(exec_size: u8, message: Message, lengths: Lengths, response: u8, payload: u8, data: u8) -> Self {
        let place = |number: u8, length: u8| match length {
            0 => Place::NULL,
            _ => Place::start_of(Register::General(number)),
        };
        let source = |place: Place| Source { place, ..Source::NULL };
        let destination = Destination::new(place(response, lengths.response), 1, Type::UD);
        let sources = [source(place(payload, lengths.payload)), source(place(data, lengths.data))];
        let send = Send {
            function: message.function(),
            descriptor: Descriptor::Immediate(message.descriptor(lengths)),
            extended: ExtendedDescriptor::Immediate(message.extended_descriptor()),
            data_length: lengths.data,
            ends_thread: false,
        };
        Self { detail: Detail::Send(send), ..Self::new(Opcode::Send, exec_size, destination, &sources) }
    }

    /// The sources that the opcode has.
    pub fn used_sources(&self) -> &[Source] {
        &self.sources[..self.opcode.info().format.source_count()]
    }

    pub fn ends_thread(&self) -> bool {
        matches!(self.detail, Detail::Send(Send { ends_thread: true, .. }))
    }

    /// Whether its condition goes to the flag.
    pub fn writes_flag(&self) -> bool {
        self.condition.is_some() && !matches!(self.opcode, Opcode::Sel | Opcode::Csel)
    }
}

impl Send {
    /// What it asks for, if its descriptor is in the instruction. A surface that `a0` names is given as number zero.
    pub fn message(&self) -> Option<Message> {
        let Descriptor::Immediate(descriptor) = self.descriptor else { return None };
        let extended = match self.extended {
            ExtendedDescriptor::Immediate(bits) => bits,
            _ => 0,
        };
        Message::decode(self.function, descriptor, extended)
    }
}
