//! The state of one wave.

use amd::isa::{Bits, Reg, Src, WaveSize};

use super::check::Checker;
use super::{Export, Message, Model};

/// What registers, LDS and scratch hold until they are written: a huge negative float, and a wild address.
pub(super) const JUNK: u8 = 0xfb;
pub(super) const JUNK_DWORD: u32 = u32::from_le_bytes([JUNK; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    AtBarrier,
    Finished,
}

/// Whether denormal sources and results become zero. Output modifiers work only where they do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denormals {
    pub flush_f32: bool,
    pub flush_f16_f64: bool,
}

impl Denormals {
    pub const KEEP: Self = Self { flush_f32: false, flush_f16_f64: false };
    /// What graphics drivers use unless a shader asks otherwise.
    pub const FLUSH_F32: Self = Self { flush_f32: true, flush_f16_f64: false };
}

#[derive(Clone)]
pub struct Wave {
    pub denormals: Denormals,
    pub exports: Vec<Export>,
    pub messages: Vec<Message>,
    /// The VGPRs from this one on have the same 32 lanes in both halves of a wave64.
    pub first_shared_vgpr: u16,
    pub(super) model: &'static Model,
    pub(super) size: WaveSize,
    pub(super) status: Status,
    /// The byte offset of the next instruction.
    pub(super) pc: usize,
    pub(super) scc: bool,
    /// One for each lane.
    pub(super) scratch: Vec<Vec<u8>>,
    /// Whether each half of the address of scratch memory has been given.
    pub(super) has_scratch_address: [bool; 2],
    /// It has signalled the workgroup's barrier, and has yet to wait for it.
    pub(super) has_signalled: bool,
    pub(super) checker: Checker,
    scalars: [u32; 128],
    /// By register, then lane.
    vectors: Vec<u32>,
}

impl Wave {
    /// A wave with every lane active.
    pub(super) fn new(model: &'static Model, size: WaveSize, scratch_bytes: usize) -> Self {
        let mut wave = Self {
            denormals: Denormals::FLUSH_F32,
            exports: Vec::new(),
            messages: Vec::new(),
            first_shared_vgpr: Reg::VGPR_COUNT,
            model,
            size,
            status: Status::Running,
            pc: 0,
            scc: false,
            scratch: vec![vec![JUNK; scratch_bytes]; size.lanes()],
            has_scratch_address: [!model.needs_scratch_address; 2],
            has_signalled: false,
            checker: Checker::default(),
            scalars: [JUNK_DWORD; 128],
            vectors: vec![JUNK_DWORD; usize::from(Reg::VGPR_COUNT) * size.lanes()],
        };
        wave.write(Reg::EXEC, 2, 0, size.full_mask());
        wave
    }

    pub fn exec(&self) -> u64 {
        self.mask(Reg::EXEC)
    }

    pub fn set_exec(&mut self, mask: u64) {
        self.set_mask(Reg::EXEC, mask);
    }

    /// A register as one lane sees it. Scalar registers look the same from every lane.
    pub fn get(&self, reg: Reg, lane: usize) -> u32 {
        match reg {
            Reg::NULL => 0,
            Reg::SCC => self.scc.into(),
            _ if reg.is_vgpr() => self.vectors[self.vector_index(reg, lane)],
            _ => self.scalars[usize::from(reg.0)],
        }
    }

    pub fn set(&mut self, reg: Reg, lane: usize, value: u32) {
        match reg {
            Reg::NULL => {}
            Reg::SCC => self.scc = value != 0,
            _ if reg.is_vgpr() => {
                let index = self.vector_index(reg, lane);
                self.vectors[index] = value;
            }
            _ => self.scalars[usize::from(reg.0)] = value,
        }
    }

    /// Fills consecutive SGPRs.
    pub fn set_sgprs(&mut self, first: u16, values: &[u32]) {
        self.set_tuple(Reg::sgpr(first), 0, values);
    }

    /// Fills a VGPR in every lane, active or not.
    pub fn set_vgpr(&mut self, index: u16, value_of_lane: impl Fn(usize) -> u32) {
        for lane in 0..self.size.lanes() {
            self.set(Reg::vgpr(index), lane, value_of_lane(lane));
        }
    }

    fn vector_index(&self, reg: Reg, lane: usize) -> usize {
        let lane = if reg.index() < self.first_shared_vgpr { lane } else { lane % 32 };
        usize::from(reg.index()) * self.size.lanes() + lane
    }

    /// Consecutive registers of a source; zeros if it is not a register.
    pub(super) fn tuple<const N: usize>(&self, src: Src, lane: usize) -> [u32; N] {
        std::array::from_fn(|dword| self.dword(src, dword, lane))
    }

    pub(super) fn set_tuple(&mut self, first: Reg, lane: usize, values: &[u32]) {
        if first == Reg::NULL {
            return;
        }
        for (&value, dword) in values.iter().zip(0..) {
            self.set(first.offset(dword), lane, value);
        }
    }

    /// One dword of a source. `Off` reads as zero.
    pub(super) fn dword(&self, src: Src, dword: usize, lane: usize) -> u32 {
        match src {
            Src::Reg(Reg::NULL | Reg::SCC) if dword > 0 => 0,
            Src::Reg(reg) => self.get(reg.offset(dword as u16), lane),
            Src::Const(Bits(bits)) => bits.unbounded_shr(32 * dword as u32) as u32,
            Src::Off => 0,
        }
    }

    /// A source of one or two dwords.
    pub(super) fn read(&self, src: Src, dwords: u16, lane: usize) -> u64 {
        let high = if dwords > 1 { self.dword(src, 1, lane) } else { 0 };
        u64::from(high) << 32 | u64::from(self.dword(src, 0, lane))
    }

    pub(super) fn write(&mut self, reg: Reg, dwords: u16, lane: usize, value: u64) {
        let halves = [value as u32, (value >> 32) as u32];
        self.set_tuple(reg, lane, &halves[..dwords.into()]);
    }

    /// Writes half of a VGPR and keeps the other.
    pub(super) fn write_half(&mut self, reg: Reg, half: Half, lane: usize, value: u16) {
        let kept = self.get(reg, lane) & !(0xffff << half.shift());
        self.set(reg, lane, kept | u32::from(value) << half.shift());
    }

    pub(super) fn mask(&self, reg: Reg) -> u64 {
        self.read(reg.into(), self.size.mask_dwords(), 0)
    }

    pub(super) fn set_mask(&mut self, reg: Reg, mask: u64) {
        self.write(reg, self.size.mask_dwords(), 0, mask);
    }

    pub(super) fn is_active(&self, lane: usize) -> bool {
        self.exec() >> lane & 1 != 0
    }

    pub(super) fn active_lanes(&self) -> impl Iterator<Item = usize> + use<> {
        lanes_of(self.exec())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Half {
    Low,
    High,
}

impl Half {
    pub fn high_if(is_high: bool) -> Self {
        if is_high { Self::High } else { Self::Low }
    }

    pub fn shift(self) -> u32 {
        match self {
            Self::Low => 0,
            Self::High => 16,
        }
    }
}

/// The lanes that have a bit in a mask, from the lowest.
pub(super) fn lanes_of(mask: u64) -> impl Iterator<Item = usize> {
    (0..(u64::BITS - mask.leading_zeros()) as usize).filter(move |lane| mask >> lane & 1 != 0)
}

/// Widens a mask to every quad that it touches.
pub(super) fn whole_quads(mask: u64) -> u64 {
    ((mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111_1111_1111_1111) * 0xf
}
