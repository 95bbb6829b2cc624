//! The state of one hardware thread.

use intel_isa::{Flag, Instruction, PredicateControl, REGISTER_BYTES, REGISTER_COUNT, Register};

use crate::scoreboard::Scoreboard;
use crate::send::{Barycentrics, TargetWrite};

/// What every byte holds before it is written. The page shows it as blank.
pub(crate) const JUNK: u8 = 0xfb;

pub(crate) const MAX_CHANNELS: usize = 32;

/// All registers lie in one array, each in a row of [`REGISTER_BYTES`]. The others follow the general ones.
const OTHER_REGISTERS: [Register; 10] = [
    Register::Address,
    Register::Accumulator(0),
    Register::Accumulator(1),
    Register::Flag(0),
    Register::Flag(1),
    Register::ChannelEnable,
    Register::State,
    Register::Control,
    Register::Timestamp,
    Register::Null,
];
const ROWS: usize = REGISTER_COUNT + OTHER_REGISTERS.len();

/// Where a register starts in that array.
pub(crate) const fn address_of(register: Register) -> usize {
    let row = match register {
        Register::General(number) => number as usize,
        Register::Address => REGISTER_COUNT,
        Register::Accumulator(number) => REGISTER_COUNT + 1 + number as usize,
        Register::Flag(number) => REGISTER_COUNT + 3 + number as usize,
        Register::ChannelEnable => REGISTER_COUNT + 5,
        Register::State => REGISTER_COUNT + 6,
        Register::Control => REGISTER_COUNT + 7,
        Register::Timestamp => REGISTER_COUNT + 8,
        Register::Null => REGISTER_COUNT + 9,
    };
    row * REGISTER_BYTES
}

pub(crate) fn register_in_row(row: usize) -> Register {
    row.checked_sub(REGISTER_COUNT).map_or(Register::General(row as u8), |index| OTHER_REGISTERS[index])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Running,
    AtBarrier,
    Finished,
}

#[derive(Clone)]
pub struct Thread {
    registers: [u8; ROWS * REGISTER_BYTES],
    /// What each dword of the accumulators has above its 32 bits, as an integer.
    pub(crate) accumulator_high: [i32; 16],
    /// The instruction pointer, in bytes.
    pub(crate) ip: usize,
    /// The execution mask.
    pub(crate) enabled: u32,
    /// The channels that control flow has disabled, with the instruction at which each set comes back.
    pub(crate) waiting: Vec<(usize, u32)>,
    pub(crate) status: Status,
    pub(crate) has_signalled_barrier: bool,
    pub(crate) scoreboard: Scoreboard,
    pub(crate) scratch: Vec<u8>,
    /// Of each pixel, for the pixel interpolator.
    pub barycentrics: Vec<Barycentrics>,
    pub(crate) target_writes: Vec<TargetWrite>,
}

impl Thread {
    /// `dispatched` has a bit for each channel that it starts with. Registers and scratch start as junk.
    pub fn new(dispatched: u32, scratch_bytes: usize) -> Self {
        let mut thread = Self {
            registers: [JUNK; ROWS * REGISTER_BYTES],
            accumulator_high: [0; 16],
            ip: 0,
            enabled: dispatched,
            waiting: Vec::new(),
            status: Status::Running,
            has_signalled_barrier: false,
            scoreboard: Scoreboard::default(),
            scratch: vec![JUNK; scratch_bytes],
            barycentrics: Vec::new(),
            target_writes: Vec::new(),
        };
        thread.set_dwords(Register::State, [0, 0, dispatched, dispatched]);
        thread.set_dwords(Register::Control, [0; 4]);
        thread.set_dwords(Register::Timestamp, [0; 4]);
        thread
    }

    /// Goes on into the next registers, if there are more than eight.
    pub fn set_dwords(&mut self, register: Register, dwords: impl IntoIterator<Item = u32>) {
        for (index, dword) in dwords.into_iter().enumerate() {
            self.write(address_of(register) + 4 * index, 4, dword);
        }
    }

    pub fn dword(&self, register: Register, index: usize) -> u32 {
        self.read(address_of(register) + 4 * index, 4)
    }

    /// One, two or four bytes.
    pub(crate) fn read(&self, address: usize, bytes: usize) -> u32 {
        let from = &self.registers[address..];
        match bytes {
            1 => from[0].into(),
            2 => u16::from_le_bytes([from[0], from[1]]).into(),
            _ => u32::from_le_bytes([from[0], from[1], from[2], from[3]]),
        }
    }

    pub(crate) fn write(&mut self, address: usize, bytes: usize, value: u32) {
        self.registers[address..][..bytes].copy_from_slice(&value.to_le_bytes()[..bytes]);
    }

    /// The channels that have reached this instruction, with the first of the instruction's in bit 0.
    pub(crate) fn reached(&self, instruction: &Instruction) -> u32 {
        let mask = if instruction.no_mask { u32::MAX } else { self.enabled };
        mask >> instruction.first_channel & low_bits(instruction.exec_size)
    }

    /// The channels whose predicate holds, in the same form.
    pub(crate) fn predicate(&self, instruction: &Instruction) -> u32 {
        let all = low_bits(instruction.exec_size);
        let Some(predicate) = instruction.predicate else { return all };
        let flag = self.flag(instruction.flag);
        let by_groups = |size: u8, holds: fn(u32, u32) -> bool| {
            let groups = (0..u32::BITS).step_by(size.into()).map(|first| low_bits(size) << first);
            groups.filter(|&group| holds(flag & group, group)).sum()
        };
        let holding: u32 = match predicate.control {
            PredicateControl::Each => flag,
            PredicateControl::Any(size) => by_groups(size, |set, _| set != 0),
            PredicateControl::All(size) => by_groups(size, |set, group| set == group),
        };
        let holding = if predicate.inverted { !holding } else { holding };
        holding >> instruction.first_channel & all
    }

    /// Channel 0 is in bit 0.
    pub(crate) fn flag(&self, flag: Flag) -> u32 {
        let (register, shift) = flag_position(flag);
        self.dword(register, 0) >> shift
    }

    pub(crate) fn set_flag(&mut self, flag: Flag, channels: u32, bits: u32) {
        let (register, shift) = flag_position(flag);
        let kept = self.dword(register, 0) & !(channels << shift);
        self.set_dwords(register, [kept | (bits & channels) << shift]);
    }
}

/// The register, and the bit of it that channel 0 has.
pub(crate) fn flag_position(flag: Flag) -> (Register, usize) {
    (Register::Flag(flag as u8 / 2), 16 * (flag as usize % 2))
}

/// For a count from 1 to 32.
pub(crate) fn low_bits(count: u8) -> u32 {
    u32::MAX >> (u32::BITS - u32::from(count))
}

/// The positions of a mask's ones, from the lowest.
pub(crate) fn channels(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
