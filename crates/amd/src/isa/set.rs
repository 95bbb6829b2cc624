//! One generation's instruction set.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::layout::{Layout, Layouts, WaitcntFields};
use super::table::Numbers;
use super::{Flags, Format, Info, Opcode, Reg};

pub struct Isa {
    pub(super) numbers: &'static Numbers,
    pub(super) layouts: Layouts,
    /// The first that applies to a mnemonic is made.
    pub(super) respellings: &'static [Respelling],
    pub(super) waitcnt: WaitcntFields,
    /// `null` has M0's number, and M0 has `null`'s.
    pub(super) swaps_null_and_m0: bool,
    /// Any 16-bit operand can be either half of a VGPR.
    pub has_half_registers: bool,
    /// LLVM's assembler takes `v0.l` and `v0.h` for them. Where it does not, our code keeps to low halves.
    pub names_halves: bool,
    pub(super) indices: Indices,
}

/// Tables that are made when they are first needed.
pub(super) struct Indices {
    mnemonics: OnceLock<Vec<String>>,
    pub opcodes: OnceLock<FxHashMap<(Format, u16), Opcode>>,
}

impl Indices {
    pub const fn new() -> Self {
        Self { mnemonics: OnceLock::new(), opcodes: OnceLock::new() }
    }
}

/// Parts of mnemonics, each with what a generation writes in its place.
pub(super) struct Respelling {
    pub applies_to: fn(&Info) -> bool,
    pub parts: &'static [(&'static str, &'static str)],
}

/// Where VOP3 numbers the opcodes of VOP2.
const PROMOTED_VOP2: std::ops::Range<u16> = 0x100..0x140;

impl Isa {
    pub fn has(&self, opcode: Opcode) -> bool {
        self.numbers[opcode as usize].is_some()
    }

    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> {
        Opcode::ALL.iter().copied().filter(|&opcode| self.has(opcode))
    }

    /// The first of its opcodes in a format that is `wanted`.
    pub fn find(&self, format: Format, wanted: impl Fn(&Info) -> bool) -> Option<Opcode> {
        format.opcodes().iter().copied().find(|&opcode| wanted(opcode.info()) && self.has(opcode))
    }

    /// An opcode's shortest encoding, and its number there.
    pub fn shortest_form(&self, opcode: Opcode) -> Option<(Format, u16)> {
        let number = self.numbers[opcode as usize]?;
        Some(match opcode.format() {
            // RDNA4 gives some 64-bit opcodes a short form.
            Format::Vop3 if PROMOTED_VOP2.contains(&number) => (Format::Vop2, number - PROMOTED_VOP2.start),
            Format::Mimg => (self.image_layout(opcode).format, number),
            format => (format, number),
        })
    }

    pub fn mnemonic(&self, opcode: Opcode) -> &str {
        if self.respellings.is_empty() {
            return opcode.info().mnemonic;
        }
        let spell_all = || Opcode::ALL.iter().map(|opcode| self.respell(opcode.info())).collect();
        &self.indices.mnemonics.get_or_init(spell_all)[opcode as usize]
    }

    fn respell(&self, info: &Info) -> String {
        let applicable = self.respellings.iter().filter(|respelling| (respelling.applies_to)(info));
        match applicable.flat_map(|respelling| respelling.parts).find(|(part, _)| info.mnemonic.contains(part)) {
            Some((part, replacement)) => info.mnemonic.replacen(part, replacement, 1),
            None => info.mnemonic.into(),
        }
    }

    /// How many of an image instruction's addresses can be anywhere. Further ones follow the last of those.
    pub fn address_fields(&self, opcode: Opcode) -> usize {
        self.image_layout(opcode).addresses.fields
    }

    pub(super) fn image_layout(&self, opcode: Opcode) -> &Layout {
        match &self.layouts[Format::Vsample as usize] {
            Some(layout) if opcode.has(Flags::SAMPLER) => layout,
            _ => self.layout(Format::Mimg),
        }
    }

    pub(super) fn layout(&self, format: Format) -> &Layout {
        self.layouts[format as usize].as_ref().expect("a generation has the formats of its opcodes")
    }

    /// Turns a register's number into what a field holds, and back.
    pub(super) fn renumber(&self, reg: Reg) -> Reg {
        match reg {
            Reg::NULL if self.swaps_null_and_m0 => Reg::M0,
            Reg::M0 if self.swaps_null_and_m0 => Reg::NULL,
            _ => reg,
        }
    }
}
