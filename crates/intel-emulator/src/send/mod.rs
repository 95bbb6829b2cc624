//! Delivers a message to its shared function, and writes the response.

mod atomic;
mod bindings;
mod memory;
mod pixels;
mod sampler;
mod typed;
mod urb;

use intel_isa::message::{Lengths, Memory as MemoryKind, Message};
use intel_isa::{Descriptor, ExtendedDescriptor, Instruction, Place, REGISTER_BYTES, REGISTER_COUNT, Register, Send};
use run::memory::Memory;

use crate::code::Line;
use crate::fault::require;
use crate::thread::channels;
use crate::{Fault, Thread};

pub use bindings::{Bindings, SAMPLER_STATES, SCRATCH_STATE, SURFACE_STATE_BYTES, Surface};
pub use pixels::Barycentrics;
pub(crate) use pixels::TargetWrite;
pub(crate) use urb::Urb;

/// What lies outside the thread.
pub(crate) struct SharedFunctions<'a> {
    pub memory: &'a mut Memory,
    pub bindings: &'a Bindings,
    pub shared_memory: &'a mut [u8],
    pub urb: &'a mut Urb,
    pub thread_count: usize,
}

/// A message as it has left the thread.
struct Request<'a> {
    instruction: &'a Instruction,
    lengths: Lengths,
    extended_descriptor: u32,
    /// The registers of both sources.
    bytes: Vec<u8>,
    /// With the instruction's first channel in bit 0.
    enabled: u32,
    /// Where the response goes in the thread's registers, unless it is dropped.
    response: Option<usize>,
}

pub(crate) fn execute(
    line: &Line,
    send: Send,
    thread: &mut Thread,
    functions: &mut SharedFunctions,
) -> Result<(), Fault> {
    let instruction = &line.instruction;
    let extended_descriptor = extended_descriptor(send, thread);
    let (message, lengths) = decode(send, extended_descriptor, thread)?;
    let places = [instruction.sources[0].place, instruction.sources[1].place, instruction.destination.place];
    let [payload, data, response] = places.map(Place::general_address);

    let mut usage = line.usage.clone();
    let mut bytes = Vec::new();
    for (start, length) in [(payload, lengths.payload), (data, lengths.data)] {
        require(start.is_some() || length == 0, "a null source of a message must have no length")?;
        let registers = register_range(start.unwrap_or(0), length)?;
        usage.reads.add_registers(registers.start / REGISTER_BYTES, length.into());
        bytes.extend(registers.step_by(4).flat_map(|address| thread.read(address, 4).to_le_bytes()));
    }
    if let Some(start) = response {
        register_range(start, lengths.response)?;
        usage.writes.add_registers(start / REGISTER_BYTES, lengths.response.into());
    }
    thread.scoreboard.issue(instruction, &usage, thread.ip)?;

    let enabled = thread.reached(instruction) & thread.predicate(instruction);
    let request = Request { instruction, lengths, extended_descriptor, bytes, enabled, response };
    match message {
        Message::Access(access) if access.memory == MemoryKind::Typed => {
            typed::access(access, &request, thread, functions)
        }
        Message::Access(access) => memory::access(access, &request, thread, functions),
        Message::Typed(typed) => typed::data_port(typed, &request, thread, functions),
        Message::Sample(sample) => sampler::sample(sample, &request, thread, functions),
        Message::Urb(urb) => functions.urb.access(urb, &request, thread),
        Message::RenderTarget(write) => pixels::write_target(write, &request, thread, functions.bindings),
        Message::Interpolation(interpolation) => pixels::interpolate(interpolation, &request, thread),
        // Every access has taken effect already.
        Message::Fence(_) => Ok(()),
        Message::Barrier => signal_barrier(&request, thread, functions.thread_count),
        Message::EndOfThread => require(send.ends_thread, "the message that ends a thread needs EOT"),
    }
}

fn extended_descriptor(send: Send, thread: &Thread) -> u32 {
    match send.extended {
        ExtendedDescriptor::Immediate(bits) => bits,
        ExtendedDescriptor::Address(dword) | ExtendedDescriptor::SurfaceOffset(dword) => {
            thread.dword(Register::Address, dword.into())
        }
    }
}

fn decode(send: Send, extended: u32, thread: &Thread) -> Result<(Message, Lengths), Fault> {
    let descriptor = match send.descriptor {
        Descriptor::Immediate(bits) => bits,
        Descriptor::Address => thread.dword(Register::Address, 0),
    };
    let lengths = match send.extended {
        ExtendedDescriptor::Address(_) => Lengths::of_computed(descriptor, extended),
        _ => Lengths::of(descriptor, send.data_length),
    };
    let message = Message::decode(send.function, descriptor, extended).ok_or(Fault::Unsupported("this message"))?;
    Ok((message, lengths))
}

fn register_range(start: usize, length: u8) -> Result<std::ops::Range<usize>, Fault> {
    let end = start + usize::from(length) * REGISTER_BYTES;
    require(end <= REGISTER_COUNT * REGISTER_BYTES, "a message must end by r127")?;
    Ok(start..end)
}

fn signal_barrier(request: &Request, thread: &mut Thread, thread_count: usize) -> Result<(), Fault> {
    request.expect_length(1)?;
    let counts = [10, 11].map(|byte| usize::from(request.bytes[byte]));
    require(counts == [thread_count; 2], "a barrier message must have the number of threads in bytes 10 and 11")?;
    require(!thread.has_signalled_barrier, "a barrier message must be followed by `sync.bar`")?;
    thread.has_signalled_barrier = request.enabled != 0;
    Ok(())
}

impl Request<'_> {
    fn channels(&self) -> impl Iterator<Item = usize> + use<> {
        channels(self.enabled)
    }

    /// In registers.
    fn length(&self) -> usize {
        self.bytes.len() / REGISTER_BYTES
    }

    /// The registers that one value takes, for all channels.
    fn registers_of(&self, bytes_per_channel: usize) -> usize {
        (usize::from(self.instruction.exec_size) * bytes_per_channel).div_ceil(REGISTER_BYTES)
    }

    fn expect_length(&self, registers: usize) -> Result<(), Fault> {
        require(self.length() == registers, "the message's length is not what its descriptor asks for")
    }

    fn expect_response(&self, registers: usize) -> Result<(), Fault> {
        require(usize::from(self.lengths.response) == registers, "the response's length is not what the message gives")
    }

    fn expect_channels(&self, most: u8) -> Result<(), Fault> {
        require(self.instruction.exec_size <= most, "the shared function takes fewer channels at a time")
    }

    /// Of the elements that start at a register of the message. It is zero past the message's end.
    fn element(&self, register: usize, index: usize, bytes: usize) -> u64 {
        let start = register * REGISTER_BYTES + index * bytes;
        self.bytes.get(start..start + bytes).map_or(0, little_endian)
    }

    fn dword(&self, register: usize, index: usize) -> u32 {
        self.element(register, index, 4) as u32
    }

    /// Writes one of the elements that start at a register of the response, if the response is that long.
    fn respond(&self, thread: &mut Thread, register: usize, index: usize, bytes: usize, value: u64) {
        let offset = register * REGISTER_BYTES + index * bytes;
        let Some(start) = self.response.filter(|_| offset < usize::from(self.lengths.response) * REGISTER_BYTES) else {
            return;
        };
        for part in (0..bytes).step_by(4) {
            thread.write(start + offset + part, bytes.min(4), (value >> (8 * part)) as u32);
        }
    }
}

/// The number that up to eight bytes hold.
fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
}
