//! Loads, stores and atomics on constant, global, local and shared memory.

use std::collections::BTreeMap;

use half::f16;
use nvidia_isa::{Flags, Instruction, Modifiers, Opcode, Operation, Register, Type, Value};
use run::memory::{Memory, checked_range};
use run::resources::Buffer;
use run::texture::Sampler;

use crate::alu::flush;
use crate::fault::{Fault, require};
use crate::warp::{Lanes, each};
use crate::{TextureHeader, Warp};

/// What the driver has bound.
#[derive(Default)]
pub struct Bindings {
    /// The constant buffers, by bank.
    pub banks: BTreeMap<u8, Buffer>,
    /// By the low 20 bits of a handle.
    pub textures: BTreeMap<u32, TextureHeader>,
    /// By the high 12 bits.
    pub samplers: BTreeMap<u32, Sampler>,
    /// A job chooses its own bindless handles, which need not be made of two such numbers.
    pub handles: BTreeMap<u32, (TextureHeader, Sampler)>,
}

/// The memory that is not a thread's own.
pub(crate) struct Spaces<'a> {
    pub bindings: &'a Bindings,
    pub global: &'a mut Memory,
    pub shared: &'a mut [u8],
}

/// A bindless constant buffer's handle has a sixteenth of its address, and above that a sixteenth of its size.
const HANDLE_ADDRESS_BITS: u32 = 45;

pub(crate) fn little_endian(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |high, &byte| high << 8 | u128::from(byte))
}

/// The registers that a loaded value fills.
pub(crate) fn to_words(value: u128, ty: Type) -> impl Iterator<Item = u32> {
    let value = match ty {
        Type::S8 => value as i8 as u128,
        Type::S16 => value as i16 as u128,
        _ => value,
    };
    (0..ty.words()).map(move |word| (value >> (32 * word)) as u32)
}

impl Spaces<'_> {
    /// Some bytes of a constant buffer, `displacement` after the place that an operand names. Outside it, they are
    /// zero.
    pub fn constant(&self, place: Value, displacement: u32, bytes: u32, warp: &Warp) -> Result<u128, Fault> {
        let (buffer, offset) = match place {
            // With a register, the offset has a sign. Without one, that makes no difference within 64 KiB.
            Value::Constant { bank, offset } => (self.bindings.banks.get(&bank).copied().unwrap_or_default(), offset),
            Value::Bindless { handle, offset } => {
                let handle = warp.pair(Register::uniform(handle).into(), 0);
                let address = 16 * (handle & ((1 << HANDLE_ADDRESS_BITS) - 1));
                (Buffer { address, bytes: 16 * (handle >> HANDLE_ADDRESS_BITS) as u32 }, offset)
            }
            _ => return Ok(0),
        };
        let start = match displacement {
            0 => offset.into(),
            _ => displacement.wrapping_add_signed((offset as i16).into()),
        };
        require(start.is_multiple_of(bytes), "a constant must be aligned to its size")?;
        // A buffer may end in the middle of what is read.
        let length = buffer.bytes.saturating_sub(start).min(bytes);
        if length == 0 {
            return Ok(0);
        }
        Ok(little_endian(self.global.bytes(buffer.address + u64::from(start), length as usize)?))
    }

    pub fn execute(&mut self, instruction: &Instruction, warp: &mut Warp, lanes: Lanes) -> Result<(), Fault> {
        let ty = instruction.modifiers.data_type;
        for lane in each(lanes) {
            let loaded = match instruction.opcode {
                // Every access is seen at once.
                Opcode::Membar | Opcode::Cctl => return Ok(()),
                Opcode::Ldc => {
                    let [place, register, ..] = instruction.sources;
                    self.constant(place.value, warp.word(register, 0, lane), ty.bytes(), warp)?
                }
                _ => self.access(instruction, warp, lane)?,
            };
            warp.put(instruction.destinations[0], lane, to_words(loaded, ty));
        }
        Ok(())
    }

    /// Gives what the memory held before.
    fn access(&mut self, instruction: &Instruction, warp: &mut Warp, lane: usize) -> Result<u128, Fault> {
        let opcode = instruction.opcode;
        let is_load = matches!(opcode, Opcode::Ldg | Opcode::Ldl | Opcode::Lds);
        if warp.helpers >> lane & 1 == 1 && !is_load && opcode != Opcode::Stl {
            return Ok(0);
        }
        let ty = instruction.modifiers.data_type;
        let length = ty.bytes() as usize;
        let [data, replacement] = [3, 4].map(|index| {
            let word = |word: u32| u128::from(warp.word(instruction.sources[index], word, lane)) << (32 * word);
            (0..ty.words()).map(word).sum::<u128>()
        });
        let address = address(instruction, warp, lane);
        require(address.is_multiple_of(length as u64), "an access must be aligned to its size")?;

        let bytes = match opcode {
            Opcode::Ldl | Opcode::Stl => window(&mut warp.local[lane], address, length),
            Opcode::Lds | Opcode::Sts | Opcode::Atoms => window(self.shared, address, length),
            Opcode::Ldg => {
                let base = base(instruction, warp, lane).unwrap_or(address);
                return Ok(little_endian(self.global.unchecked_bytes(base, address, length)?));
            }
            _ => Some(self.global.bytes_mut(address, length)?),
        };
        let Some(bytes) = bytes else { return Ok(0) };
        let old = little_endian(bytes);
        let new = match opcode {
            _ if is_load => return Ok(old),
            Opcode::Stg | Opcode::Stl | Opcode::Sts => data,
            _ => apply(&instruction.modifiers, old as u64, data as u64, replacement as u64).into(),
        };
        bytes.copy_from_slice(&new.to_le_bytes()[..bytes.len()]);
        Ok(old)
    }
}

pub(crate) fn window(space: &mut [u8], address: u64, length: usize) -> Option<&mut [u8]> {
    let range = checked_range(address, length, space.len())?;
    Some(&mut space[range])
}

fn address(instruction: &Instruction, warp: &Warp, lane: usize) -> u64 {
    let [register, uniform, offset, ..] = instruction.sources;
    let offset = warp.word(offset, 0, lane) as i32;
    if !matches!(instruction.opcode, Opcode::Ldg | Opcode::Stg | Opcode::Atomg | Opcode::Red) {
        let scaled = warp.word(register, 0, lane).wrapping_mul(instruction.modifiers.stride.factor());
        return scaled.wrapping_add(warp.word(uniform, 0, lane)).wrapping_add_signed(offset).into();
    }
    let own = match instruction.source_width(0) {
        2 => warp.pair(register, lane),
        _ => warp.word(register, 0, lane).into(),
    };
    base(instruction, warp, lane).unwrap_or(0).wrapping_add(own).wrapping_add_signed(offset.into())
}

/// The uniform part of an address in global memory, if it has one.
fn base(instruction: &Instruction, warp: &Warp, lane: usize) -> Option<u64> {
    Some(warp.pair(instruction.sources[1], lane)).filter(|&base| base != 0 && !instruction.has(Flags::DESCRIPTOR))
}

/// What an atomic leaves in memory. Bits above the type's width mean nothing.
pub(crate) fn apply(modifiers: &Modifiers, old: u64, data: u64, replacement: u64) -> u64 {
    let ty = modifiers.data_type;
    let operation = modifiers.operation;
    let on_floats = |old: f64, data: f64| match operation {
        Operation::Min => old.min(data),
        Operation::Max => old.max(data),
        _ => old + data,
    };
    let float = |bits: u64| f64::from(f32::from_bits(flush(bits as u32)));
    let half = |at: u32| {
        let [old, data] = [old, data].map(|bits| f16::from_bits((bits >> at) as u16).to_f64());
        u64::from(f16::from_f64(on_floats(old, data)).to_bits()) << at
    };
    let number = |bits: u64| match ty {
        Type::S32 => i128::from(bits as i32),
        Type::S64 => i128::from(bits as i64),
        _ => i128::from(bits),
    };
    match (operation, ty) {
        (Operation::Exchange, _) => data,
        (Operation::CompareSwap, _) if old == data => replacement,
        (Operation::CompareSwap, _) => old,
        (_, Type::F32) => flush((on_floats(float(old), float(data)) as f32).to_bits()).into(),
        (_, Type::F64) => on_floats(f64::from_bits(old), f64::from_bits(data)).to_bits(),
        (_, Type::F16x2) => half(0) | half(16),
        (Operation::Add, _) => old.wrapping_add(data),
        (Operation::Min, _) => std::cmp::min_by_key(old, data, |&bits| number(bits)),
        (Operation::Max, _) => std::cmp::max_by_key(old, data, |&bits| number(bits)),
        (Operation::Increment, _) if old >= data => 0,
        (Operation::Increment, _) => old + 1,
        (Operation::Decrement, _) if old == 0 || old > data => data,
        (Operation::Decrement, _) => old - 1,
        (Operation::And, _) => old & data,
        (Operation::Or, _) => old | data,
        (Operation::Xor, _) => old ^ data,
    }
}
