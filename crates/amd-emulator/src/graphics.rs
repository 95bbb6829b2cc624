//! Where a wave meets the fixed-function pipeline: exports, messages and interpolation parameters.

use amd::isa::{ExportTarget, Instruction, Modifiers, Opcode, Reg, Src, Type};

use super::alu::float;
use super::error::window;
use super::wave::{lanes_of, whole_quads};
use super::{Fault, Wave, Workgroup};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub target: ExportTarget,
    pub done: bool,
    /// The instruction says that it has pairs of half floats.
    pub is_compressed: bool,
    pub exec: u64,
    /// Which wave's worth of vertices or primitives it is for, if not for that of its own wave.
    pub row: Option<u32>,
    /// For each enabled channel, its value in every lane.
    pub channels: [Option<Vec<u32>>; 4],
    /// Whether a store had yet to be waited for. The attribute ring must be complete before the last export.
    pub stores_pending: bool,
}

/// An `s_sendmsg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    pub id: u16,
    pub m0: u32,
}

impl Export {
    /// What a lane has given for a channel, as 32 bits. With `has_halves`, each word has two channels.
    pub fn channel(&self, channel: usize, lane: usize, has_halves: bool) -> Option<u32> {
        if !has_halves {
            return Some(self.channels[channel].as_ref()?[lane]);
        }
        let half = self.channels[channel / 2].as_ref()?[lane] >> (16 * (channel % 2));
        Some(half::f16::from_bits(half as u16).to_f32().to_bits())
    }
}

pub(super) fn export(instruction: &Instruction, wave: &mut Wave) {
    let lanes = |reg| (0..wave.size.lanes()).map(|lane| wave.get(reg, lane)).collect();
    wave.exports.push(Export {
        target: instruction.modifiers.target,
        done: instruction.modifiers.done,
        is_compressed: instruction.modifiers.compr,
        exec: wave.exec(),
        row: instruction.modifiers.row_en.then(|| wave.get(Reg::M0, 0)),
        channels: std::array::from_fn(|channel| instruction.srcs[channel].reg().map(lanes)),
        stores_pending: wave.checker.has_pending_stores(),
    });
}

/// The three coefficients of one channel of one attribute of one primitive.
const PARAMETER_BYTES: usize = 12;

/// The low half of the primitive mask is where the wave's parameters start in LDS. Bit 15 + n says that quad n
/// begins a new primitive.
fn parameter_address(primitive_mask: u32, primitive: u32, attribute: u8, channel: u8) -> u32 {
    let primitives = primitive_of_quad(primitive_mask, 15) + 1;
    let index = (u32::from(attribute) * primitives + primitive) * 4 + u32::from(channel);
    (primitive_mask & 0xffff) + index * PARAMETER_BYTES as u32
}

fn primitive_of_quad(primitive_mask: u32, quad: usize) -> u32 {
    (primitive_mask >> 16 & ((1 << quad) - 1)).count_ones()
}

impl Workgroup<'_> {
    /// Puts P0, P1 − P0 and P2 − P0 where interpolation finds them when M0 holds `primitive_mask`. An attribute
    /// takes 48 bytes of LDS for each primitive.
    pub fn set_parameter(
        &mut self,
        primitive_mask: u32,
        primitive: u32,
        attribute: u8,
        channel: u8,
        coefficients: [u32; 3],
    ) -> Result<(), Fault> {
        let address = parameter_address(primitive_mask, primitive, attribute, channel);
        let bytes = window(&mut self.lds, "LDS", address, PARAMETER_BYTES)?;
        bytes.copy_from_slice(coefficients.map(u32::to_le_bytes).as_flattened());
        Ok(())
    }
}

/// Spreads the coefficients over the first three lanes of every quad that has an active lane.
pub(super) fn load_parameter(instruction: &Instruction, wave: &mut Wave, lds: &mut [u8]) -> Result<(), Fault> {
    let m0 = wave.get(Reg::M0, 0);
    let modifiers = &instruction.modifiers;
    for lane in lanes_of(whole_quads(wave.exec())) {
        let address = parameter_address(m0, primitive_of_quad(m0, lane / 4), modifiers.attribute, modifiers.channel);
        let coefficient = window(lds, "LDS", address, PARAMETER_BYTES)?.as_chunks().0.get(lane % 4);
        wave.set(instruction.defs[0], lane, coefficient.map_or(0, |&bytes| u32::from_le_bytes(bytes)));
    }
    Ok(())
}

/// VINTRP, which reads its coefficients from LDS itself.
pub(super) fn interpolate(instruction: &Instruction, wave: &mut Wave, lds: &mut [u8]) -> Result<(), Fault> {
    let Instruction { opcode, defs, srcs, modifiers } = instruction;
    let m0 = wave.get(Reg::M0, 0);
    for lane in wave.active_lanes() {
        let address = parameter_address(m0, primitive_of_quad(m0, lane / 4), modifiers.attribute, modifiers.channel);
        let coefficients = window(lds, "LDS", address, PARAMETER_BYTES)?.as_chunks().0;
        let [p0, p10, p20] = [0, 1, 2].map(|index| u32::from_le_bytes(coefficients[index]));
        let source = |src: Src| wave.dword(src, 0, lane);
        let result = match opcode {
            Opcode::v_interp_p1_f32 => multiply_add([p10, source(srcs[0]), p0], wave),
            Opcode::v_interp_p2_f32_gfx10 => multiply_add([p20, source(srcs[0]), source(srcs[1])], wave),
            _ => {
                let place = Modifiers::COEFFICIENTS.iter().position(|&imm| imm == modifiers.imm);
                [p0, p10, p20][place.ok_or(Fault::Unsupported)?]
            }
        };
        wave.set(defs[0], lane, result);
    }
    Ok(())
}

fn multiply_add(words: [u32; 3], wave: &Wave) -> u32 {
    let flush = |bits: u64| if wave.denormals.flush_f32 { float::flush_denormal(bits, Type::F32) } else { bits };
    let [a, b, c] = words.map(|word| f32::from_bits(flush(word.into()) as u32));
    flush(float::to_bits(libm::fmaf(a, b, c).into(), Type::F32)) as u32
}
