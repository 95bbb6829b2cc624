//! Storage images, which both the load/store cache and the older data port can reach.

use intel_isa::generation::MAX_TYPED_CHANNELS;
use intel_isa::message::{self, Access, Operation, Shape, Typed, TypedOperation};
use run::resources::Image;
use run::texture::{self, TexelCoord};

use super::{Request, SharedFunctions, Surface, atomic, little_endian};
use crate::fault::require;
use crate::thread::channels;
use crate::{Fault, Thread};

pub(super) fn access(
    access: Access,
    request: &Request,
    thread: &mut Thread,
    functions: &mut SharedFunctions,
) -> Result<(), Fault> {
    let message::Surface::BindingTable(index) = access.surface else {
        return Err(Fault::Unsupported("an image that is not in the binding table"));
    };
    let components = match (access.operation, access.shape) {
        (Operation::Atomic(_), Shape::Vector(1)) => 1,
        (Operation::Load | Operation::Store, Shape::Components(mask)) => mask,
        _ => return Err(Fault::Illegal("a typed load or store must have a mask of components")),
    };
    transfer(access.operation, components, functions.bindings.surface(index), request, thread, functions)
}

pub(super) fn data_port(
    typed: Typed,
    request: &Request,
    thread: &mut Thread,
    functions: &mut SharedFunctions,
) -> Result<(), Fault> {
    let is_upper_half = request.instruction.first_channel % 16 == 8;
    require(
        typed.is_upper_half == is_upper_half,
        "the message's slot group must be that of the instruction's channels",
    )?;
    let (operation, components) = match typed.operation {
        TypedOperation::Read(mask) => (Operation::Load, mask),
        TypedOperation::Write(mask) => (Operation::Store, mask),
        TypedOperation::Atomic { atomic, returns } => {
            request.expect_response(returns.into())?;
            (Operation::Atomic(atomic), 1)
        }
    };
    let surface = functions.bindings.named_by(typed.surface, request.extended_descriptor);
    transfer(operation, components, surface, request, thread, functions)
}

fn transfer(
    operation: Operation,
    components: u8,
    surface: Surface,
    request: &Request,
    thread: &mut Thread,
    functions: &mut SharedFunctions,
) -> Result<(), Fault> {
    request.expect_channels(MAX_TYPED_CHANNELS)?;
    let count = components.count_ones() as usize;
    let (data, response) = match operation {
        Operation::Load => (0, count),
        Operation::Store => (count, 0),
        Operation::Atomic(atomic) => (atomic.operand_count(), request.lengths.response.min(1).into()),
    };
    let coordinates = usize::from(request.lengths.payload);
    require((1..=4).contains(&coordinates), "a typed message has from one to four coordinates")?;
    request.expect_length(coordinates + data)?;
    request.expect_response(response)?;

    let format = match surface {
        Surface::Image { image, .. } => image.layout.format,
        Surface::Null | Surface::Buffer(_) => None,
    };
    for channel in request.channels() {
        let coordinate = |index: usize| if index < coordinates { request.dword(index, channel) } else { 0 };
        let texel = match surface {
            Surface::Image { image, is_array } => texel_address(image, is_array, [0, 1, 2, 3].map(coordinate)),
            Surface::Null | Surface::Buffer(_) => None,
        };
        let texel = texel.filter(|&address| functions.memory.is_resident(address));
        for (register, component) in channels(components.into()).enumerate() {
            let Some(texel) = texel else {
                request.respond(thread, register, channel, 4, 0);
                continue;
            };
            let stored = functions.memory.bytes_mut(texel + 4 * component as u64, 4)?;
            let old = little_endian(stored);
            let operand = |number: usize| request.element(coordinates + register + number, channel, 4);
            let new = match operation {
                Operation::Load => old,
                Operation::Store => match format {
                    Some(format) => texture::stored_channel(format, component, operand(0) as u32).into(),
                    None => operand(0),
                },
                Operation::Atomic(operation) => atomic::apply(operation, old, [operand(0), operand(1)], 4),
            };
            stored.copy_from_slice(&(new as u32).to_le_bytes());
            request.respond(thread, register, channel, 4, old);
        }
    }
    Ok(())
}

fn texel_address(image: Image, is_array: bool, [u, v, r, level]: [u32; 4]) -> Option<u64> {
    let at = TexelCoord { level, ..texel_at(image.layout.shape, is_array, [u, v, r]) };
    Some(image.address + image.layout.offset(at)?)
}

/// An array's layer follows the last coordinate that the surface has. So does a cube's face.
pub(super) fn texel_at(shape: texture::Shape, is_array: bool, coordinates: [u32; 3]) -> TexelCoord {
    let axes = shape.axes();
    let has_layers = is_array || shape == texture::Shape::Cube;
    TexelCoord {
        position: std::array::from_fn(|axis| if axis < axes { coordinates[axis] } else { 0 }),
        layer: coordinates.get(axes).copied().filter(|_| has_layers).unwrap_or(0),
        ..TexelCoord::default()
    }
}
