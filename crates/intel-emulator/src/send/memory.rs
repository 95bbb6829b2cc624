//! The load/store cache's untyped accesses: to buffers, to addresses, to scratch and to shared memory.

use intel_isa::REGISTER_BYTES;
use intel_isa::generation::MAX_MEMORY_CHANNELS;
use intel_isa::message::{self, Access, AddressSize, DataSize, Memory, Operation, Shape};
use run::resources::Buffer;

use super::{Request, SCRATCH_STATE, SharedFunctions, Surface, atomic, little_endian};
use crate::fault::require;
use crate::thread::channels;
use crate::{Fault, Thread};

/// What the addresses of a message lead into.
#[derive(Clone, Copy)]
enum Space {
    Global,
    Buffer(Buffer),
    Scratch,
    Shared,
}

/// One of the elements that a channel transfers.
struct Element {
    /// From the channel's address, in elements.
    position: usize,
    /// Where it is in the data or the response, as [`Request::element`] takes it.
    register: usize,
    index: usize,
}

pub(super) fn access(
    access: Access,
    request: &Request,
    thread: &mut Thread,
    functions: &mut SharedFunctions,
) -> Result<(), Fault> {
    check(access, request)?;
    let space = space(access, functions)?;
    let address_bytes = if access.address_size == AddressSize::A64 { 8 } else { 4 };
    let memory_bytes = access.data_size.memory_bytes();
    let register_bytes = access.data_size.register_bytes();
    let data_start = usize::from(request.lengths.payload);

    for channel in request.channels() {
        let address = request.element(0, channel, address_bytes);
        let may_be_unaligned = access.shape == Shape::Vector(1) && !matches!(access.operation, Operation::Atomic(_));
        let is_aligned = address.is_multiple_of(memory_bytes.min(4) as u64);
        require(is_aligned || may_be_unaligned, "a vector, a block or an atomic must be aligned to its elements")?;

        for Element { position, register, index } in elements(access, request, channel) {
            let offset = (position * memory_bytes) as u64;
            let address = match access.address_size {
                AddressSize::A32 => (address + offset) & u64::from(u32::MAX),
                AddressSize::A64 => address.wrapping_add(offset),
            };
            let stored = bytes_at(space, address, memory_bytes, thread, functions)?;
            let old = little_endian(stored);
            let operand = |number: usize| {
                let register = data_start + register + number * request.registers_of(register_bytes);
                request.element(register, index, register_bytes) & u64::MAX >> (64 - 8 * memory_bytes)
            };
            let new = match access.operation {
                Operation::Load => old,
                Operation::Store => operand(0),
                Operation::Atomic(operation) => atomic::apply(operation, old, [operand(0), operand(1)], memory_bytes),
            };
            stored.copy_from_slice(&new.to_le_bytes()[..stored.len()]);
            request.respond(thread, register, index, register_bytes, old);
        }
    }
    Ok(())
}

fn check(access: Access, request: &Request) -> Result<(), Fault> {
    request.expect_channels(MAX_MEMORY_CHANNELS)?;
    let register_bytes = access.data_size.register_bytes();
    let per_value = request.registers_of(register_bytes);
    let registers = match access.shape {
        Shape::Vector(count) => usize::from(count) * per_value,
        Shape::Components(mask) => mask.count_ones() as usize * per_value,
        Shape::Block(count) => {
            require(request.instruction.exec_size == 1, "a transposed message must have one channel")?;
            (usize::from(count) * register_bytes).div_ceil(REGISTER_BYTES)
        }
    };
    let is_narrow = matches!(access.data_size, DataSize::D8U32 | DataSize::D16U32);
    let is_atomic = matches!(access.operation, Operation::Atomic(_));
    require(
        access.shape == Shape::Vector(1) || !(is_narrow || is_atomic),
        "an atomic, a byte or a word cannot be a vector",
    )?;

    let (data, response) = match access.operation {
        Operation::Load => (0, registers),
        Operation::Store => (registers, 0),
        Operation::Atomic(atomic) if request.lengths.response == 0 => (atomic.operand_count() * per_value, 0),
        Operation::Atomic(atomic) => (atomic.operand_count() * per_value, per_value),
    };
    let addresses = request.registers_of(if access.address_size == AddressSize::A64 { 8 } else { 4 });
    require(
        usize::from(request.lengths.payload) == addresses,
        "the first source must hold the addresses, and no more",
    )?;
    request.expect_length(addresses + data)?;
    request.expect_response(response)
}

fn space(access: Access, functions: &SharedFunctions) -> Result<Space, Fault> {
    let is_flat_global = access.memory == Memory::Global && access.surface == message::Surface::Flat;
    require(
        is_flat_global == (access.address_size == AddressSize::A64),
        "only flat global memory has 64-bit addresses",
    )?;
    let buffer = |surface: Surface| match surface {
        Surface::Buffer(buffer) => Space::Buffer(buffer),
        Surface::Null | Surface::Image { .. } => Space::Buffer(Buffer::default()),
    };
    match (access.memory, access.surface) {
        (Memory::Shared, message::Surface::Flat) => Ok(Space::Shared),
        (Memory::Shared, _) => Err(Fault::Illegal("shared memory has no surface")),
        (_, message::Surface::Flat) => Ok(Space::Global),
        (_, message::Surface::BindingTable(index)) => Ok(buffer(functions.bindings.surface(index))),
        (_, message::Surface::Bindless(offset)) => Ok(buffer(functions.bindings.in_heap(offset))),
        (_, message::Surface::State(offset)) if offset == SCRATCH_STATE >> 4 => Ok(Space::Scratch),
        (_, message::Surface::State(_)) => Err(Fault::Unsupported("a surface of the driver's own other than scratch")),
    }
}

fn elements(access: Access, request: &Request, channel: usize) -> impl Iterator<Item = Element> + use<> {
    let per_value = request.registers_of(access.data_size.register_bytes());
    let count = match access.shape {
        Shape::Vector(count) | Shape::Block(count) => count.into(),
        Shape::Components(mask) => mask.count_ones() as usize,
    };
    (0..count).map(move |number| match access.shape {
        Shape::Block(_) => Element { position: number, register: 0, index: number },
        Shape::Vector(_) => Element { position: number, register: number * per_value, index: channel },
        Shape::Components(mask) => {
            let position = channels(mask.into()).nth(number).expect("the mask has that many ones");
            Element { position, register: number * per_value, index: channel }
        }
    })
}

/// Those of the bytes that are in bounds. Only an address with no surface can fault.
fn bytes_at<'a>(
    space: Space,
    address: u64,
    length: usize,
    thread: &'a mut Thread,
    functions: &'a mut SharedFunctions,
) -> Result<&'a mut [u8], Fault> {
    let whole = match space {
        Space::Global => return Ok(functions.memory.bytes_mut(address, length)?),
        Space::Buffer(Buffer { bytes: 0, .. }) => &mut [],
        Space::Buffer(buffer) => functions.memory.bytes_mut(buffer.address, buffer.bytes as usize)?,
        Space::Scratch => &mut thread.scratch[..],
        Space::Shared => &mut *functions.shared_memory,
    };
    let start = whole.len().min(address as usize);
    let end = whole.len().min(start + length);
    Ok(&mut whole[start..end])
}
