//! The result fields that have AMD's terms in their names, and are filled on AMD's targets. `metrics`, `pressure`,
//! `masks` and `registers` serve for every target.

use std::any::Any;

use amd::chip::{SGPR_FILE, VGPR_FILE};
pub use amd::{Limiter, Stats, UnitCounts};
use machine::{InstructionPlace, Program};
use serde::Serialize;

use crate::RegisterPressure;

/// What there is to know about an instruction of the listing.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct AsmInstruction {
    /// Counting from zero.
    pub line: u32,
    /// In bytes from the start of the code.
    pub offset: u32,
    /// On AMD's targets: the registers that hold a value once it has written its results.
    pub live_vgprs: u32,
    pub live_sgprs: u32,
}

pub(crate) fn stats(program: &dyn Program) -> Option<Stats> {
    (program as &dyn Any).downcast_ref::<amd::Program>().map(|program| program.stats.clone())
}

pub(crate) fn asm_instructions(places: &[InstructionPlace], pressure: &[RegisterPressure]) -> Vec<AsmInstruction> {
    let live = |file, index: usize| pressure.iter().find(|own| own.file == file).map_or(0, |own| own.live[index]);
    let describe = |(index, place): (usize, &InstructionPlace)| AsmInstruction {
        line: place.line,
        offset: place.offset,
        live_vgprs: live(VGPR_FILE, index),
        live_sgprs: live(SGPR_FILE, index),
    };
    places.iter().enumerate().map(describe).collect()
}

/// The wave that the emulator would advance next.
#[cfg(feature = "tools")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct WaveState {
    /// Its number in its workgroup.
    pub wave: u32,
    /// Of the next instruction, in bytes.
    pub offset: u32,
    pub instruction: String,
    /// The first is that of the active lanes.
    pub masks: Vec<crate::LaneMask>,
    /// Those that the program uses.
    pub registers: Vec<crate::Register>,
    /// On AMD's targets, this and the fields below repeat the masks and the registers.
    pub exec: Vec<bool>,
    pub vcc: Vec<bool>,
    pub scc: bool,
    pub m0: u32,
    pub sgprs: Vec<u32>,
    /// By register, then lane.
    pub vgprs: Vec<Vec<u32>>,
}

#[cfg(feature = "tools")]
impl WaveState {
    pub(crate) fn of(paused: run::engine::PausedWave) -> Self {
        let run::engine::PausedWave { wave, offset, instruction, masks, registers } = paused;
        let mask =
            |name| masks.iter().find(|mask| mask.name == name).map(|mask| mask.lanes.clone()).unwrap_or_default();
        let word = |name| registers.iter().find(|register| register.name == name).map_or(0, |found| found.words[0]);
        let in_file = |file| registers.iter().filter(move |register| register.file == file);
        Self {
            wave,
            offset,
            instruction,
            exec: mask("exec"),
            vcc: mask("vcc"),
            scc: word("scc") != 0,
            m0: word("m0"),
            sgprs: in_file(SGPR_FILE).map(|register| register.words[0]).collect(),
            vgprs: in_file(VGPR_FILE).map(|register| register.words.clone()).collect(),
            masks,
            registers,
        }
    }
}
