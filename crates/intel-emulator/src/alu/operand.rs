//! Finds each channel's element of an operand.

use intel_isa::{Destination, Place, REGISTER_BYTES, REGISTER_COUNT, Region, Register, Source, Type};

use super::{integer, is_dword_integer};
use crate::code::Line;
use crate::fault::require;
use crate::footprint::Usage;
use crate::thread::{address_of, channels};
use crate::{Fault, Thread};

const ACCUMULATORS: usize = address_of(Register::Accumulator(0));

/// In the thread's array of registers.
fn address(thread: &Thread, place: Place, region: Region, ty: Type, channel: usize) -> Result<usize, Fault> {
    let (word, offset) = match place {
        Place::Direct { register, offset } => {
            return Ok(address_of(register) + usize::from(offset) + region.element(channel) * ty.bytes());
        }
        Place::Indirect { address, offset } => (usize::from(address), offset),
        Place::Immediate(_) => unreachable!("an immediate has no address"),
    };
    let (word, element) =
        if region == Region::PER_CHANNEL { (word + channel, 0) } else { (word, region.element(channel)) };
    require(2 * word < REGISTER_BYTES, "`a0` has only sixteen addresses")?;
    let base = thread.read(address_of(Register::Address) + 2 * word, 2) as usize;
    // An address has only as many bits as the file needs.
    let address = (base + element * ty.bytes()).wrapping_add_signed(offset.into()) % (REGISTER_COUNT * REGISTER_BYTES);
    require(address.is_multiple_of(ty.bytes()), "an indirect operand must be aligned to its type")?;
    Ok(address)
}

/// An integer is extended by its type. A float is given as its bits.
pub(super) fn read(thread: &Thread, source: &Source, channel: usize) -> Result<i64, Fault> {
    let bits = match (source.place, source.ty) {
        (Place::Immediate(bits), Type::UV) => return Ok((bits >> (4 * (channel % 8)) & 0xf).into()),
        (Place::Immediate(bits), Type::V) => return Ok(((bits << (28 - 4 * (channel % 8))) as i32 >> 28).into()),
        (Place::Immediate(bits), Type::VF) => bits >> (8 * (channel % 4)) & 0xff,
        (Place::Immediate(bits), _) => bits,
        (place, ty) => {
            let address = address(thread, place, source.region, ty, channel)?;
            if let Some(dword) = wide_accumulator(place, ty, address) {
                return Ok(read_accumulator(thread, dword));
            }
            thread.read(address, ty.bytes())
        }
    };
    Ok(integer::wrap(bits.into(), source.ty))
}

pub(super) fn write(thread: &mut Thread, destination: Destination, channel: usize, bits: i64) -> Result<(), Fault> {
    let Destination { place, stride, ty } = destination;
    let address = address(thread, place, Region::strided(stride), ty, channel)?;
    match wide_accumulator(place, ty, address) {
        Some(dword) => write_accumulator(thread, dword, bits),
        None => thread.write(address, ty.bytes(), bits as u32),
    }
    Ok(())
}

/// Which dword of the accumulators an element is, if it is an integer with more than 32 bits.
fn wide_accumulator(place: Place, ty: Type, address: usize) -> Option<usize> {
    let is_accumulator = matches!(place.register(), Some(Register::Accumulator(_)));
    (is_accumulator && is_dword_integer(ty)).then(|| (address - ACCUMULATORS) / 4)
}

pub(super) fn read_accumulator(thread: &Thread, dword: usize) -> i64 {
    i64::from(thread.accumulator_high[dword]) << 32 | i64::from(thread.read(ACCUMULATORS + 4 * dword, 4))
}

pub(super) fn write_accumulator(thread: &mut Thread, dword: usize, value: i64) {
    thread.write(ACCUMULATORS + 4 * dword, 4, value as u32);
    thread.accumulator_high[dword] = (value >> 32) as i32;
}

/// What an instruction with an indirect operand touches, now that the addresses are known. Others give `None`.
pub(super) fn indirect_usage(line: &Line, thread: &Thread, enabled: u32) -> Result<Option<Usage>, Fault> {
    let is_indirect = |place: Place| matches!(place, Place::Indirect { .. });
    let destination = line.instruction.destination;
    let sources = line.instruction.used_sources().iter().filter(|source| is_indirect(source.place));
    if sources.clone().next().is_none() && !is_indirect(destination.place) {
        return Ok(None);
    }
    let mut usage = line.usage.clone();
    for channel in channels(enabled) {
        for source in sources.clone() {
            let address = address(thread, source.place, source.region, source.ty, channel)?;
            usage.reads.add_registers(address / REGISTER_BYTES, 1);
        }
        if is_indirect(destination.place) {
            let address =
                address(thread, destination.place, Region::strided(destination.stride), destination.ty, channel)?;
            usage.writes.add_registers(address / REGISTER_BYTES, 1);
        }
    }
    Ok(Some(usage))
}
