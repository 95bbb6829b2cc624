//! What the launcher needs of a program, whichever compiler made it.

use amd::Program;
use amd::abi::{ADDRESS_HIGH, IMAGE_DESCRIPTOR_BYTES, Interface, rings};
use amd::generation::Family;
use amd::isa::{Reg, WaveSize};

#[derive(Clone, Copy)]
pub struct Code<'a> {
    /// The instructions, and the constant data after them.
    pub words: &'a [u32],
    pub family: Family,
    pub wave: WaveSize,
    pub interface: &'a Interface,
    pub conventions: Conventions<'a>,
    /// How many of each a debugger shows.
    pub sgprs: u16,
    pub vgprs: u16,
}

/// What another compiler's code may expect that an [`Interface`] cannot say. The default is our ABI.
#[derive(Clone, Copy)]
pub struct Conventions<'a> {
    /// Of every 32-bit pointer. It is no less than ours.
    pub address_high: u32,
    /// Where a combined sampler has its state.
    pub sampler_offset: u32,
    /// Where the table of rings has the positions of the samples.
    pub sample_positions: u32,
    /// The number and the value of each SGPR that starts the same in every wave.
    pub constant_sgprs: &'a [(u16, u32)],
    /// A VGPR that starts with a pixel's column in its low half and its row in its high half.
    pub pixel_vgpr: Option<Reg>,
}

impl Default for Conventions<'_> {
    fn default() -> Self {
        Self {
            address_high: ADDRESS_HIGH,
            sampler_offset: IMAGE_DESCRIPTOR_BYTES,
            sample_positions: rings::SAMPLE_POSITIONS,
            constant_sgprs: &[],
            pixel_vgpr: None,
        }
    }
}

impl<'a> From<&'a Program> for Code<'a> {
    fn from(program: &'a Program) -> Self {
        Self {
            words: &program.code,
            family: program.generation.family,
            wave: program.wave,
            interface: &program.interface,
            conventions: Conventions::default(),
            sgprs: program.stats.sgprs as u16,
            vgprs: program.stats.vgprs as u16,
        }
    }
}
