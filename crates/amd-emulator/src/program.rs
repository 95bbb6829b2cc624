//! Machine code, decoded once for all the waves that run it.

use amd::isa::{DecodeError, Instruction, WaveSize};

use super::check::Usage;
use super::{Fault, Memory, Model};

pub struct LoadedProgram {
    pub(super) model: &'static Model,
    pub(super) wave_size: WaveSize,
    /// Where the code is in memory, for `s_getpc_b64` to find the constants that follow it.
    pub(super) address: u64,
    /// One for each dword: `None` inside an instruction. An error counts only if it is reached.
    entries: Vec<Option<Result<Decoded, DecodeError>>>,
}

pub(super) struct Decoded {
    pub instruction: Instruction,
    pub usage: Usage,
    pub bytes: usize,
}

impl Decoded {
    pub fn new(instruction: Instruction, bytes: usize, wave_size: WaveSize) -> Self {
        Self { usage: Usage::of(&instruction, wave_size), instruction, bytes }
    }
}

impl LoadedProgram {
    /// Decodes `code`, which starts at its entry point, and maps a copy into `memory`.
    pub fn load(code: &[u32], model: &'static Model, wave_size: WaveSize, memory: &mut Memory) -> Self {
        let mut entries = Vec::with_capacity(code.len());
        while entries.len() < code.len() {
            match model.isa.decode(&code[entries.len()..]) {
                Ok((instruction, dwords)) => {
                    let end = entries.len() + dwords;
                    entries.push(Some(Ok(Decoded::new(instruction, 4 * dwords, wave_size))));
                    entries.resize_with(end, || None);
                }
                Err(error) => entries.push(Some(Err(error))),
            }
        }
        Self { model, wave_size, address: memory.allocate_dwords(code), entries }
    }

    /// The instruction that starts at a byte offset.
    pub fn instruction(&self, offset: usize) -> Option<&Instruction> {
        self.fetch(offset).ok().map(|decoded| &decoded.instruction)
    }

    pub(super) fn fetch(&self, offset: usize) -> Result<&Decoded, Fault> {
        match self.entries.get(offset / 4) {
            Some(Some(entry)) if offset.is_multiple_of(4) => entry.as_ref().map_err(|&error| Fault::Undecodable(error)),
            _ => Err(Fault::LeftProgram),
        }
    }
}
