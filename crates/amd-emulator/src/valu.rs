//! The vector ALU: fetching operands through their modifiers, moving data between lanes, and writing results.

use amd::isa::{Dpp, DppControl, Flags, Format, Instruction, Modifiers, Omod, Opcode, Reg, Relation, Type};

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

/// The result in the first lane, whether that is active or not.
pub(super) fn in_one_lane(instruction: &Instruction, wave: &Wave) -> Result<u64, Fault> {
    let lane = Lane { instruction, wave, lane: 0, first: FirstSource::Lane(0) };
    Ok(lane.output().ok_or(Fault::Unsupported)?.bits)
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
    let mut outputs = Vec::with_capacity(wave.size.lanes());
    for lane in wave.active_lanes() {
        let Some(first) = first_source(instruction, wave, lane) else { continue };
        outputs.push(Lane { instruction, wave, lane, first }.output().ok_or(Fault::Unsupported)?);
    }
    Ok(outputs)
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

impl FirstSource {
    /// A lane without a valid source reads zero if `bound_ctrl` is set, and is otherwise left unwritten.
    fn bounded(source: Option<usize>, bound_ctrl: bool) -> Option<Self> {
        match source {
            Some(lane) => Some(Self::Lane(lane)),
            None if bound_ctrl => Some(Self::Zero),
            None => None,
        }
    }
}

/// `None` if the lane is left unwritten.
fn first_source(instruction: &Instruction, wave: &Wave, lane: usize) -> Option<FirstSource> {
    let Instruction { opcode, srcs, modifiers, .. } = instruction;
    if let Some(dpp) = modifiers.dpp {
        let is_row_written = dpp.row_mask >> (lane / 16) & 1 != 0;
        let is_bank_written = dpp.bank_mask >> (lane / 4 % 4) & 1 != 0;
        if !is_row_written || !is_bank_written {
            return None;
        }
        let source = dpp_source(dpp, lane).filter(|&source| dpp.fetch_inactive || wave.is_active(source));
        return FirstSource::bounded(source, dpp.bound_ctrl);
    }
    let quad = lane & !3;
    let source = match opcode {
        Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32 => {
            // Two scalar sources hold four bits for each lane of a row.
            let selectors = wave.dword(srcs[1 + lane / 8 % 2], 0, 0);
            let selector = selectors as usize >> (lane % 8 * 4) & 15;
            let own_row = lane & !15;
            let row = if *opcode == Opcode::v_permlanex16_b32 { own_row ^ 16 } else { own_row };
            let fetch_inactive = modifiers.opsel & 1 != 0;
            let bound_ctrl = modifiers.opsel & 2 != 0;
            let source = Some(row + selector).filter(|&source| fetch_inactive || wave.is_active(source));
            return FirstSource::bounded(source, bound_ctrl);
        }
        Opcode::v_permlane64_b32 => lane ^ 32,
        // `lds_param_load` leaves P0, P10 and P20 in the first three lanes of the quad.
        Opcode::v_interp_p10_f32 | Opcode::v_interp_p10_f16_f32 => quad + 1,
        Opcode::v_interp_p2_f32 | Opcode::v_interp_p2_f16_f32 => quad + 2,
        _ => lane,
    };
    Some(FirstSource::Lane(source))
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
        if opcode.has(Flags::CROSS_LANE) {
            return Some(self.plain(self.raw(0)));
        }
        if matches!(opcode, Opcode::v_dot4_i32_i8 | Opcode::v_dot4_i32_iu8 | Opcode::v_dot4_u32_u8) {
            return Some(self.plain(self.dot4().into()));
        }
        if let Some(unpacked) = alu::unpacked(*opcode) {
            let low = self.packed_half(unpacked, modifiers.opsel, modifiers.neg)?;
            let high = self.packed_half(unpacked, modifiers.opsel_hi, modifiers.neg_hi)?;
            return Some(self.plain(bits::pack(low, high)));
        }
        let value = alu::evaluate(*opcode, &self.operands(|index| self.operand(index)), self.lane)?;
        Some(self.fit(value, opcode.info().defs.first().copied().unwrap_or(Type::Mask)))
    }

    fn plain(&self, bits: u64) -> Output {
        Output { lane: self.lane, bits, carry: false }
    }

    /// The bits that would negate a source say that its bytes are signed.
    fn dot4(&self) -> u32 {
        let Instruction { opcode, modifiers, .. } = self.instruction;
        let bytes = |index: usize| {
            let is_signed = match opcode {
                Opcode::v_dot4_i32_iu8 => modifiers.neg >> index & 1 != 0,
                _ => *opcode == Opcode::v_dot4_i32_i8,
            };
            let widen = |byte: u8| if is_signed { i32::from(byte as i8) } else { i32::from(byte) };
            (self.raw(index) as u32).to_le_bytes().map(widen)
        };
        let sum = bytes(0).iter().zip(bytes(1)).map(|(left, right)| left * right).sum();
        (self.raw(2) as u32).wrapping_add_signed(sum)
    }

    fn operands(&self, operand: impl Fn(usize) -> Operand) -> Operands {
        std::array::from_fn(|index| if index < self.instruction.srcs.len() { operand(index) } else { Operand::UNUSED })
    }

    /// A source before its modifiers.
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
        let mut bits = match ty {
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
        if has(modifiers.abs) {
            bits &= !float::sign_bit(ty);
        }
        if has(modifiers.neg) {
            bits ^= float::sign_bit(ty);
        }
        Operand { bits: self.flush(bits, ty), ty }
    }

    fn packed_half(&self, unpacked: Opcode, opsel: u8, neg: u8) -> Option<u64> {
        let ty = unpacked.info().defs[0];
        let value = alu::evaluate(unpacked, &self.operands(|index| self.half(index, ty, opsel, neg)), self.lane)?;
        Some(self.fit(value, ty).bits)
    }

    /// Half of a packed source.
    fn half(&self, index: usize, ty: Type, opsel: u8, neg: u8) -> Operand {
        let mut bits = select_half(self.raw(index), opsel >> index & 1);
        if neg >> index & 1 != 0 {
            bits ^= float::sign_bit(Type::F16);
        }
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
        let classifies = opcode.info().relation == Some(Relation::Class);
        let flushes = self.mode_flushes(ty) || (ty == Type::F32 && opcode.has(Flags::TRANSCENDENTAL));
        if flushes && !classifies { float::flush_denormal(bits, ty) } else { bits }
    }

    /// Applies the output modifiers, and rounds or wraps a result to its definition's type.
    fn fit(&self, value: Value, ty: Type) -> Output {
        let range = 1i128 << bits::width(ty);
        let (bits, carry) = match value {
            Value::Bits(bits) => (bits, false),
            Value::Unsigned(value) => (self.fit_integer(value, 0, range - 1), value & range != 0),
            Value::Signed(value) => (self.fit_integer(value, -range / 2, range / 2 - 1), value & range != 0),
            Value::Float(value) => (self.fit_float(value, ty), false),
            Value::Flagged(value, flag) => (self.fit_float(value, ty), flag),
        };
        Output { lane: self.lane, bits, carry }
    }

    fn fit_integer(&self, value: i128, min: i128, max: i128) -> u64 {
        if self.instruction.modifiers.clamp { value.clamp(min, max) as u64 } else { value as u64 }
    }

    fn fit_float(&self, mut value: f64, ty: Type) -> u64 {
        let Modifiers { clamp, omod, .. } = self.instruction.modifiers;
        if self.mode_flushes(ty) {
            value *= match omod {
                Omod::None => 1.0,
                Omod::Mul2 => 2.0,
                Omod::Mul4 => 4.0,
                Omod::Div2 => 0.5,
            };
        }
        if clamp {
            value = float::saturate(value);
        }
        self.flush(float::to_bits(value, ty), ty)
    }
}

fn select_half(dword: u64, opsel: u8) -> u64 {
    bits::truncate(dword >> Half::high_if(opsel != 0).shift(), 16)
}
