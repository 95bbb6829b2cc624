//! The list of targets. A new one is registered here, and nowhere else in this crate.

use machine::Chip;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// The chip that machine code is made for. [`targets`](crate::targets) describes each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)] //
#[derive(Display, EnumString, IntoStaticStr, VariantArray, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Target {
    #[default]
    Gfx1100,
    Gfx1030,
    Gfx1201,
    Dg2,
    Sm86,
    Sm89,
    Sm90,
}

/// What runs a shader: the interpreter on the final IR, or a target's emulator on the machine code for that target.
#[cfg(feature = "tools")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantArray, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    #[default]
    Ir,
    Gfx1100,
    Gfx1030,
    Gfx1201,
    Dg2,
    Sm86,
    Sm89,
    Sm90,
}

impl Target {
    /// That of the Mesa driver for the chip.
    pub fn default_preset(self) -> options::Preset {
        self.chip().default_preset
    }

    pub(crate) fn chip(self) -> &'static Chip {
        match self {
            Self::Gfx1100 => &amd::chip::GFX1100,
            Self::Gfx1030 => &amd::chip::GFX1030,
            Self::Gfx1201 => &amd::chip::GFX1201,
            Self::Dg2 => &intel::chip::DG2,
            Self::Sm86 => &nvidia::chip::SM86,
            Self::Sm89 => &nvidia::chip::SM89,
            Self::Sm90 => &nvidia::chip::SM90,
        }
    }

    /// It is no part of the chip's row, which every module holds. The page fetches it when a word is pointed at.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn glossary(self) -> Vec<(String, String)> {
        match self {
            Self::Gfx1100 => amd::chip::glossary(&amd::isa::RDNA3),
            Self::Gfx1030 => amd::chip::glossary(&amd::isa::RDNA2),
            Self::Gfx1201 => amd::chip::glossary(&amd::isa::RDNA4),
            Self::Dg2 => intel_isa::glossary(),
            Self::Sm86 | Self::Sm89 | Self::Sm90 => nvidia_isa::glossary(),
        }
    }
}

#[cfg(feature = "tools")]
impl Engine {
    /// The target whose machine code it runs.
    pub fn target(self) -> Option<Target> {
        match self {
            Self::Ir => None,
            Self::Gfx1100 => Some(Target::Gfx1100),
            Self::Gfx1030 => Some(Target::Gfx1030),
            Self::Gfx1201 => Some(Target::Gfx1201),
            Self::Dg2 => Some(Target::Dg2),
            Self::Sm86 => Some(Target::Sm86),
            Self::Sm89 => Some(Target::Sm89),
            Self::Sm90 => Some(Target::Sm90),
        }
    }
}

/// The code of the targets, in the order of [`Target`]. A WebAssembly module holds those that it lists.
pub mod registered {
    use machine::Backend;

    #[cfg(feature = "tools")]
    use crate::parts::Emulator;

    pub const BACKENDS: &[&dyn Backend] =
        &[&amd::GFX1100, &amd::GFX1030, &amd::GFX1201, &intel::DG2, &nvidia::SM86, &nvidia::SM89, &nvidia::SM90];

    /// For tests: the same, with so few registers that most shaders spill.
    pub const SHORT_OF_REGISTERS: &[&dyn Backend] = &[
        &amd::GFX1100.short_of_registers(),
        &amd::GFX1030.short_of_registers(),
        &amd::GFX1201.short_of_registers(),
        &intel::SHORT_OF_REGISTERS,
        &nvidia::SHORT_OF_REGISTERS,
    ];

    #[cfg(feature = "tools")]
    pub const EMULATORS: &[Emulator] = &[
        Emulator { target: super::Target::Gfx1100, launch: amd_emulator::launch },
        Emulator { target: super::Target::Gfx1030, launch: amd_emulator::launch },
        Emulator { target: super::Target::Gfx1201, launch: amd_emulator::launch },
        Emulator { target: super::Target::Dg2, launch: intel_emulator::launch },
        Emulator { target: super::Target::Sm86, launch: nvidia_emulator::launch },
        Emulator { target: super::Target::Sm89, launch: nvidia_emulator::launch },
        Emulator { target: super::Target::Sm90, launch: nvidia_emulator::launch },
    ];

    /// For a module's constants, where it leaves the other targets' code to be dropped.
    pub const fn backend(target: super::Target) -> &'static dyn Backend {
        BACKENDS[target as usize]
    }

    #[cfg(feature = "tools")]
    pub const fn emulator(target: super::Target) -> Emulator {
        let emulator = EMULATORS[target as usize];
        assert!(emulator.target as usize == target as usize, "the lists are in the order of the targets");
        emulator
    }
}
