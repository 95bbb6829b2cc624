//! The vector ALU: fetching operands through their modifiers, moving data between lanes, and writing results.

use amd::isa::{Dpp, DppControl, Flags, Format, Instruction, Modifiers, Opcode, Reg, Type};

use super::alu::{self, Operand, Operands, Value, bits, float};
use super::wave::Half;
use super::{Fault, Wave};

/// What an instruction gives one lane: its result, and its bit of a second definition.
struct Output {
    lane: usize,
    bits: u64,
    carry: bool,
}

/// Every lane, of both halves of a pair, reads before any lane writes.
pub(super) fn execute(instruction: &Instruction, wave: &mut Wave) -> Result<(), Fault> {
    if let Some([x, y]) = instruction.halves() {
        // Only wave32 can issue two operations at once.
        if wave.size.lanes() != 32 {
            return Err(Fault::Unsupported);
        }
        let x_outputs = outputs(&x, wave)?;
        let y_outputs = outputs(&y, wave)?;
        commit(&x, wave, &x_outputs);
        commit(&y, wave, &y_outputs);
    } else if !move_data(instruction, wave) {
        let outputs = outputs(instruction, wave)?;
        commit(instruction, wave, &outputs);
    }
    Ok(())
}

/// Executes the instructions that do not give one result to each active lane, and says whether this is one.
fn move_data(Instruction { opcode, defs, srcs, .. }: &Instruction, wave: &mut Wave) -> bool {
    let chosen_lane = || wave.dword(srcs[1], 0, 0) as usize % wave.size.lanes();
    match opcode {
        Opcode::v_nop => {}
        Opcode::v_readlane_b32 => wave.set(defs[0], 0, wave.dword(srcs[0], 0, chosen_lane())),
        Opcode::v_writelane_b32 => wave.set(defs[0], chosen_lane(), wave.dword(srcs[0], 0, 0)),
        Opcode::v_readfirstlane_b32 => {
            wave.set(defs[0], 0, wave.dword(srcs[0], 0, wave.active_lanes().next().unwrap_or(0)));
        }
        Opcode::v_permlane64_b32 if wave.size.lanes() == 32 => {}
        Opcode::v_swap_b32 => {
            for lane in wave.active_lanes() {
                let first = wave.get(defs[0], lane);
                let second = wave.get(defs[1], lane);
                wave.set(defs[0], lane, second);
                wave.set(defs[1], lane, first);
            }
        }
        _ => return false,
    }
    true
}

fn outputs(instruction: &Instruction, wave: &Wave) -> Result<Vec<Output>, Fault> {
    let written = wave.active_lanes().filter_map(|lane| Some((lane, first_source(instruction, wave, lane)?)));
    written.map(|(lane, first)| Lane { instruction, wave, lane, first }.output().ok_or(Fault::Unsupported)).collect()
}

fn commit(instruction: &Instruction, wave: &mut Wave, outputs: &[Output]) {
    let Instruction { opcode, defs, modifiers, .. } = instruction;
    if opcode.format() == Format::Vopc {
        let mask = outputs.iter().map(|output| output.bits << output.lane).sum();
        return wave.set_mask(defs.first().copied().unwrap_or(Reg::EXEC), mask);
    }
    let half = Half::high_if(modifiers.opsel & Modifiers::OPSEL_DEF != 0 || opcode.has(Flags::HIGH));
    for output in outputs {
        match instruction.def_type(0) {
            ty if ty.is_16_bit() => wave.write_half(defs[0], half, output.lane, output.bits as u16),
            ty => wave.write(defs[0], ty.dwords(wave.size), output.lane, output.bits),
        }
    }
    if let Some(&carries) = defs.get(1) {
        wave.set_mask(carries, outputs.iter().map(|output| u64::from(output.carry) << output.lane).sum());
    }
}

/// Where a lane's first source comes from.
#[derive(Clone, Copy)]
enum FirstSource {
    Lane(usize),
    Zero,
}

/// `None` if the lane is left unwritten.
fn first_source(instruction: &Instruction, wave: &Wave, lane: usize) -> Option<FirstSource> {
    let Instruction { opcode, srcs, modifiers, .. } = instruction;
    let (source, fetch_inactive, bound_ctrl) = match (opcode, modifiers.dpp) {
        (_, Some(dpp)) if dpp.row_mask >> (lane / 16) & dpp.bank_mask >> (lane / 4 % 4) & 1 == 0 => return None,
        (_, Some(dpp)) => (dpp_source(dpp, lane), dpp.fetch_inactive, dpp.bound_ctrl),
        (Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32, _) => {
            let selector = wave.dword(srcs[1 + lane / 8 % 2], 0, 0) as usize >> (lane % 8 * 4) & 15;
            let row = (lane & !15) ^ if *opcode == Opcode::v_permlanex16_b32 { 16 } else { 0 };
            (Some(row + selector), modifiers.opsel & 1 != 0, modifiers.opsel & 2 != 0)
        }
        (Opcode::v_permlane64_b32, _) => return Some(FirstSource::Lane(lane ^ 32)),
        // `lds_param_load` leaves P0, P10 and P20 in the first three lanes of the quad.
        (Opcode::v_interp_p10_f32 | Opcode::v_interp_p10_f16_f32, _) => return Some(FirstSource::Lane(lane & !3 | 1)),
        (Opcode::v_interp_p2_f32 | Opcode::v_interp_p2_f16_f32, _) => return Some(FirstSource::Lane(lane & !3 | 2)),
        _ => return Some(FirstSource::Lane(lane)),
    };
    let valid = source.filter(|&source| fetch_inactive || wave.is_active(source));
    valid.map(FirstSource::Lane).or(bound_ctrl.then_some(FirstSource::Zero))
}

/// `None` beyond the end of the row.
fn dpp_source(dpp: Dpp, lane: usize) -> Option<usize> {
    let position = (lane % 16) as u8;
    let source = match dpp.control {
        DppControl::QuadPerm(lanes) => position & !3 | lanes >> (position % 4 * 2) & 3,
        DppControl::RowShl(distance) => position + distance,
        DppControl::RowShr(distance) => position.wrapping_sub(distance),
        DppControl::RowRor(distance) => position.wrapping_sub(distance) % 16,
        DppControl::RowMirror => position ^ 15,
        DppControl::RowHalfMirror => position ^ 7,
        DppControl::RowShare(source) => source,
        DppControl::RowXmask(mask) => position ^ mask,
    };
    (source < 16).then_some(lane & !15 | usize::from(source))
}

/// One instruction in one lane.
struct Lane<'a> {
    instruction: &'a Instruction,
    wave: &'a Wave,
    lane: usize,
    first: FirstSource,
}

impl Lane<'_> {
    fn output(&self) -> Option<Output> {
        let Instruction { opcode, modifiers, .. } = self.instruction;
        let (bits, carry) = if opcode.has(Flags::CROSS_LANE) {
            (self.raw(0), false)
        } else if matches!(opcode, Opcode::v_dot4_i32_iu8 | Opcode::v_dot4_u32_u8) {
            let is_signed = |index: usize| *opcode == Opcode::v_dot4_i32_iu8 && modifiers.neg >> index & 1 != 0;
            let [left, right] = [0, 1].map(|index| {
                let widen = |byte: u8| if is_signed(index) { i32::from(byte as i8) } else { byte.into() };
                (self.raw(index) as u32).to_le_bytes().map(widen)
            });
            let sum = left.iter().zip(right).map(|(left, right)| left * right).sum();
            ((self.raw(2) as u32).wrapping_add_signed(sum).into(), false)
        } else if let Some(unpacked) = alu::unpacked(*opcode) {
            let low = self.packed_half(unpacked, modifiers.opsel, modifiers.neg)?;
            (bits::pack(low, self.packed_half(unpacked, modifiers.opsel_hi, modifiers.neg_hi)?), false)
        } else {
            let value = alu::evaluate(*opcode, &self.operands(|index| self.operand(index)), self.lane)?;
            self.fit(value, opcode.info().defs.first().copied().unwrap_or(Type::Mask))
        };
        Some(Output { lane: self.lane, bits, carry })
    }

    fn operands(&self, operand: impl Fn(usize) -> Operand) -> Operands {
        std::array::from_fn(|index| if index < self.instruction.srcs.len() { operand(index) } else { Operand::UNUSED })
    }

    fn raw(&self, index: usize) -> u64 {
        let lane = match (index, self.first, self.instruction.opcode) {
            (0, FirstSource::Zero, _) => return 0,
            (0, FirstSource::Lane(lane), _) => lane,
            (2, _, Opcode::v_interp_p10_f32 | Opcode::v_interp_p10_f16_f32) => self.lane & !3,
            _ => self.lane,
        };
        self.wave.read(self.instruction.srcs[index], self.instruction.src_dwords(index, self.wave.size), lane)
    }

    fn operand(&self, index: usize) -> Operand {
        let Instruction { opcode, modifiers, .. } = self.instruction;
        let ty = self.instruction.src_type(index);
        let raw = self.raw(index);
        let has = |bits: u8| bits >> index & 1 != 0;
        let selected = match ty {
            Type::Mask => return Operand { bits: raw >> self.lane & 1, ty },
            Type::PkF16 if opcode.format() == Format::Vop3p => {
                let low = self.half(index, Type::F16, modifiers.opsel, modifiers.neg).bits;
                let high = self.half(index, Type::F16, modifiers.opsel_hi, modifiers.neg_hi).bits;
                return Operand { bits: bits::pack(low, high), ty };
            }
            // A tied source is in the same half as the definition.
            Type::F16 if index == 2 && opcode.has(Flags::TIED) => {
                select_half(raw, modifiers.opsel & Modifiers::OPSEL_DEF)
            }
            Type::B16 | Type::F16 => select_half(raw, modifiers.opsel >> index & 1),
            _ => raw,
        };
        let sign = |is_set| if is_set { float::sign_bit(ty) } else { 0 };
        Operand { bits: self.flush(selected & !sign(has(modifiers.abs)) ^ sign(has(modifiers.neg)), ty), ty }
    }

    fn packed_half(&self, unpacked: Opcode, opsel: u8, neg: u8) -> Option<u64> {
        let ty = unpacked.info().defs[0];
        let value = alu::evaluate(unpacked, &self.operands(|index| self.half(index, ty, opsel, neg)), self.lane)?;
        Some(self.fit(value, ty).0)
    }

    /// Half of a packed source.
    fn half(&self, index: usize, ty: Type, opsel: u8, neg: u8) -> Operand {
        let bits = select_half(self.raw(index), opsel >> index & 1) ^ u64::from(neg >> index & 1) << 15;
        Operand { bits: self.flush(bits, ty), ty }
    }

    fn mode_flushes(&self, ty: Type) -> bool {
        match ty {
            Type::F32 => self.wave.denormals.flush_f32,
            Type::F16 | Type::F64 => self.wave.denormals.flush_f16_f64,
            _ => false,
        }
    }

    /// The 32-bit transcendental unit has no denormals in any mode, and classification sees them in every mode.
    fn flush(&self, bits: u64, ty: Type) -> u64 {
        let opcode = self.instruction.opcode;
        let classifies = opcode.format() == Format::Vopc && !self.instruction.src_type(1).is_float();
        let flushes = self.mode_flushes(ty) || (ty == Type::F32 && opcode.has(Flags::TRANSCENDENTAL));
        if flushes && !classifies { float::flush_denormal(bits, ty) } else { bits }
    }

    /// Applies the output modifiers, and gives the definition's bits and the carry.
    fn fit(&self, value: Value, ty: Type) -> (u64, bool) {
        let Modifiers { clamp, omod, .. } = self.instruction.modifiers;
        let range = 1i128 << bits::width(ty);
        let integer = |value: i128, min: i128| (if clamp { value.clamp(min, min + range - 1) } else { value }) as u64;
        let float = |value: f64| {
            let scaled = if self.mode_flushes(ty) { value * [1.0, 2.0, 4.0, 0.5][omod as usize] } else { value };
            self.flush(float::to_bits(if clamp { float::saturate(scaled) } else { scaled }, ty), ty)
        };
        match value {
            Value::Bits(bits) => (bits, false),
            Value::Unsigned(value) => (integer(value, 0), value & range != 0),
            Value::Signed(value) => (integer(value, -range / 2), value & range != 0),
            Value::Float(value) => (float(value), false),
            Value::Flagged(value, flag) => (float(value), flag),
        }
    }
}

fn select_half(dword: u64, opsel: u8) -> u64 {
    bits::truncate(dword >> Half::high_if(opsel != 0).shift(), 16)
}
