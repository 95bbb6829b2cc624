//! Moving one lane's data between registers and bytes, whichever memory they are in.

use amd::isa::{Atomic, Flags, Format, Instruction, Opcode, Reg, Src, Type, WaveSize};

use crate::alu::{bits, float};
use crate::wave::Half;
use crate::{OrderedCount, Wave};

/// An unformatted load, store or atomic.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub bytes: usize,
    pub def: Option<Reg>,
    pub data: Src,
    /// What a compare-and-swap compares with.
    expected: Src,
    opcode: Opcode,
}

impl Transfer {
    /// `data_index` is where the format keeps the data among its sources.
    pub fn new(instruction: &Instruction, data_index: usize, wave: WaveSize) -> Self {
        let Instruction { opcode, defs, srcs, .. } = instruction;
        let mut data = srcs.get(data_index).copied().unwrap_or(Src::Off);
        let mut dwords = if opcode.has(Flags::LOAD) {
            instruction.def_dwords(0, wave)
        } else {
            instruction.src_dwords(data_index, wave)
        };
        // `ds_cmpst_*` has its two values the other way round.
        let is_old_swap = opcode.info().mnemonic.starts_with("ds_cmpst_");
        let expected = match (opcode.info().atomic, data) {
            (Some(Atomic::CompareSwap), _) if is_old_swap => std::mem::replace(&mut data, srcs[data_index + 1]),
            (Some(Atomic::CompareSwap), _) if opcode.format() == Format::Ds => srcs[data_index + 1],
            (Some(Atomic::CompareSwap), Src::Reg(data)) => {
                dwords /= 2;
                data.offset(dwords).into()
            }
            _ => Src::Off,
        };
        let bytes = if opcode.has(Flags::BYTE) {
            1
        } else if opcode.has(Flags::SHORT) {
            2
        } else {
            4 * usize::from(dwords)
        };
        Self { bytes, def: defs.first().copied(), data, expected, opcode: *opcode }
    }

    pub fn is_atomic(&self) -> bool {
        self.opcode.info().atomic.is_some()
    }

    /// `memory` is `self.bytes` long.
    pub fn apply(&self, wave: &mut Wave, lane: usize, memory: &mut [u8]) {
        match (self.opcode.info().atomic, self.def) {
            (Some(atomic), _) => self.update(atomic, wave, lane, memory),
            (None, Some(def)) => self.load(def, wave, lane, memory),
            (None, None) => self.store(wave, lane, memory),
        }
    }

    fn half(&self) -> Half {
        Half::high_if(self.opcode.has(Flags::HIGH))
    }

    fn load(&self, def: Reg, wave: &mut Wave, lane: usize, memory: &[u8]) {
        for (bytes, dword) in memory.chunks(4).zip(0..) {
            let mut value = read_le(bytes) as u64;
            if self.opcode.has(Flags::SIGNED) {
                value = bits::sign_extend(value, 8 * bytes.len() as u32) as u64;
            }
            if self.opcode.has(Flags::D16) {
                wave.write_half(def, self.half(), lane, value as u16);
            } else {
                wave.set(def.offset(dword), lane, value as u32);
            }
        }
    }

    fn store(&self, wave: &Wave, lane: usize, memory: &mut [u8]) {
        for (dword, bytes) in memory.chunks_mut(4).enumerate() {
            let value = wave.dword(self.data, dword, lane) >> self.half().shift();
            write_le(bytes, value.into());
        }
    }

    fn update(&self, atomic: Atomic, wave: &mut Wave, lane: usize, memory: &mut [u8]) {
        let dwords = self.bytes as u16 / 4;
        let old = read_le(memory) as u64;
        let data = wave.read(self.data, dwords, lane);
        let expected = wave.read(self.expected, dwords, lane);
        write_le(memory, combine(atomic, old, data, expected, 32 * u32::from(dwords)).into());
        if let Some(def) = self.def {
            wave.write(def, dwords, lane, old);
        }
    }
}

fn combine(atomic: Atomic, old: u64, data: u64, expected: u64, width: u32) -> u64 {
    let signed = |value: &u64| bits::sign_extend(*value, width);
    let floats = |operation: fn(f64, f64) -> f64| {
        float::to_bits(operation(float::from_bits(old, Type::F32), float::from_bits(data, Type::F32)), Type::F32)
    };
    match atomic {
        Atomic::CompareSwap if old != expected => old,
        Atomic::Swap | Atomic::CompareSwap => data,
        Atomic::Add => old.wrapping_add(data),
        Atomic::Sub => old.wrapping_sub(data),
        Atomic::IMin => std::cmp::min_by_key(old, data, signed),
        Atomic::IMax => std::cmp::max_by_key(old, data, signed),
        Atomic::UMin => old.min(data),
        Atomic::UMax => old.max(data),
        Atomic::And => old & data,
        Atomic::Or => old | data,
        Atomic::Xor => old ^ data,
        Atomic::Inc if old >= data => 0,
        Atomic::Inc => old + 1,
        Atomic::Dec if old == 0 || old > data => data,
        Atomic::Dec => old - 1,
        Atomic::FAdd => floats(|a, b| a + b),
        Atomic::FMin => floats(float::min),
        Atomic::FMax => floats(float::max),
        Atomic::OrderedAdd => {
            let mut counter = OrderedCount { turn: old as u32, sum: (old >> 32) as u32 };
            counter.add(data as u32, (data >> 32) as u32);
            u64::from(counter.sum) << 32 | u64::from(counter.turn)
        }
    }
}

/// Up to 16 bytes as a little-endian number.
pub fn read_le(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
}

pub fn write_le(bytes: &mut [u8], value: u128) {
    bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
}
