//! Waves that share LDS and a barrier, and the loop that steps them.

use amd::isa::{Flags, Format, Instruction, Modifiers, Opcode, Reg, hardware_register, message};
use run::profile::Tally;

use super::program::Decoded;
use super::wave::JUNK;
use super::{
    Denormals, Error, Fault, LoadedProgram, Memory, Message, OrderedCount, Status, Wave, access, graphics, matrix,
    salu, scalar_float, valu,
};

/// A wave keeps running until it blocks, which exposes missing barriers, or for this many steps, which lets one
/// wave spin on a flag that another will set.
const TIME_SLICE: u64 = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub struct WorkgroupResources {
    pub waves: usize,
    pub lds_bytes: usize,
    pub scratch_bytes_per_lane: usize,
}

impl Default for WorkgroupResources {
    fn default() -> Self {
        Self { waves: 1, lds_bytes: 0, scratch_bytes_per_lane: 0 }
    }
}

#[derive(Clone)]
pub struct Workgroup<'a> {
    pub waves: Vec<Wave>,
    pub lds: Vec<u8>,
    /// All groups of a draw share it, so whoever runs several hands it from each to the next.
    pub ordered_count: OrderedCount,
    program: &'a LoadedProgram,
    /// The wave whose time slice it is.
    current: usize,
    steps: u64,
}

impl<'a> Workgroup<'a> {
    /// Waves start with every lane active. Registers, LDS and scratch start as junk.
    pub fn new(program: &'a LoadedProgram, resources: WorkgroupResources) -> Self {
        let waves =
            vec![Wave::new(program.model, program.wave_size, resources.scratch_bytes_per_lane); resources.waves];
        let lds = vec![JUNK; resources.lds_bytes];
        Self { waves, lds, ordered_count: OrderedCount::default(), program, current: 0, steps: 0 }
    }

    /// The wave that the next step advances, or `None` once all have finished.
    pub fn next_wave(&self) -> Option<usize> {
        let mut in_turn = (self.current..self.waves.len()).chain(0..self.current);
        in_turn.find(|&wave| self.waves[wave].status == Status::Running)
    }

    /// The number of instructions executed so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Runs to the end, executing at most `step_limit` instructions in all.
    pub fn run(&mut self, memory: &mut Memory, step_limit: u64) -> Result<(), Error> {
        self.run_counting(memory, step_limit, None)
    }

    /// As [`Self::run`], and tells a tally of each instruction.
    pub fn run_counting(
        &mut self,
        memory: &mut Memory,
        step_limit: u64,
        mut tally: Option<&mut Tally>,
    ) -> Result<(), Error> {
        while let Some(wave) = self.next_wave() {
            if self.steps >= step_limit {
                return Err(self.error(wave, Fault::StepLimit));
            }
            if let Some(tally) = &mut tally {
                tally.count(self.waves[wave].pc, wave, self.waves[wave].exec());
            }
            self.step(memory)?;
        }
        Ok(())
    }

    /// Executes one instruction of [`Self::next_wave`], if there is one.
    pub fn step(&mut self, memory: &mut Memory) -> Result<(), Error> {
        let Some(wave) = self.next_wave() else { return Ok(()) };
        step(self.program, &mut self.waves[wave], &mut self.lds, &mut self.ordered_count, memory, self.steps)
            .map_err(|fault| self.error(wave, fault))?;
        self.steps += 1;
        let is_slice_over = self.steps.is_multiple_of(TIME_SLICE);
        self.current = if is_slice_over { (wave + 1) % self.waves.len() } else { wave };
        // Finished waves do not hold up a barrier.
        if self.next_wave().is_none() {
            for wave in self.waves.iter_mut().filter(|wave| wave.status == Status::AtBarrier) {
                wave.status = Status::Running;
            }
        }
        Ok(())
    }

    fn error(&self, wave: usize, fault: Fault) -> Error {
        let offset = self.waves[wave].pc;
        let instruction = self
            .program
            .instruction(offset)
            .map(|found| found.display(self.program.model.isa, self.program.wave_size).to_string());
        Error { fault, wave, offset, instruction }
    }
}

/// Leaves the program counter on the instruction if it faults. Both clocks tell the `time`, which counts steps.
fn step(
    program: &LoadedProgram,
    wave: &mut Wave,
    lds: &mut [u8],
    ordered_count: &mut OrderedCount,
    memory: &mut Memory,
    time: u64,
) -> Result<(), Fault> {
    let fetched = program.fetch(wave.pc)?;
    let resolved = resolve_relative_move(&fetched.instruction, wave)?;
    let resolved = resolved.map(|plain_move| Decoded::new(plain_move, fetched.bytes, wave.size));
    let Decoded { instruction, usage, bytes } = resolved.as_ref().unwrap_or(fetched);
    wave.checker.issue(instruction, usage, wave.pc, wave.model, wave.size)?;

    let mut next = wave.pc + bytes;
    match (instruction.opcode, instruction.opcode.format()) {
        (Opcode::s_getpc_b64, _) => wave.write(instruction.defs[0], 2, 0, program.address + next as u64),
        (Opcode::s_setpc_b64, _) => {
            let offset = wave.read(instruction.srcs[0], 2, 0).wrapping_sub(program.address);
            next = usize::try_from(offset).or(Err(Fault::LeftProgram))?;
        }
        (opcode, _) if opcode.has(Flags::BRANCH) => {
            if is_taken(opcode, wave) {
                let dwords = instruction.modifiers.imm as i16;
                next = next.wrapping_add_signed(4 * isize::from(dwords));
            }
        }
        (opcode, _) if opcode.has(Flags::CLOCK) => match (opcode, instruction.modifiers.imm) {
            (Opcode::s_getreg_b32, hardware_register::SHADER_CYCLES) => {
                wave.write(instruction.defs[0], 1, 0, time % (1 << 20))
            }
            (Opcode::s_getreg_b32, hardware_register::SHADER_CYCLES_LO) => wave.write(instruction.defs[0], 1, 0, time),
            (Opcode::s_sendmsg_rtn_b64, message::GET_REALTIME) | (Opcode::s_memrealtime, _) => {
                wave.write(instruction.defs[0], 2, 0, time)
            }
            _ => return Err(Fault::Unsupported),
        },
        (Opcode::ds_ordered_count, _) => ordered_count.execute(instruction, wave)?,
        (opcode, _) if opcode.has(Flags::MATRIX) => matrix::execute(instruction, wave),
        (opcode, _) if opcode.is_control() => control(instruction, wave)?,
        (opcode, _) if let Some(twin) = scalar_float::vector_twin(opcode) => {
            scalar_float::execute(instruction, twin, wave)?
        }
        (_, Format::Vintrp) => graphics::interpolate(instruction, wave, lds)?,
        (_, format) if format.is_salu() => salu::execute(instruction, wave)?,
        (_, format) if format.is_valu() => valu::execute(instruction, wave)?,
        (_, Format::Exp) => graphics::export(instruction, wave),
        (_, Format::Ldsdir) => graphics::load_parameter(instruction, wave, lds)?,
        _ => access::execute(instruction, wave, lds, memory)?,
    }
    if wave.status != Status::Finished && matches!(program.fetch(next), Err(Fault::LeftProgram)) {
        return Err(Fault::LeftProgram);
    }
    wave.pc = next;
    Ok(())
}

/// Turns `*_movrel*` into the plain move that M0 makes of it, so that the checker sees the true registers.
fn resolve_relative_move(instruction: &Instruction, wave: &Wave) -> Result<Option<Instruction>, Fault> {
    let shifted = |reg: Reg| {
        let count = if reg.is_vgpr() { Reg::VGPR_COUNT } else { Reg::SGPR_COUNT };
        let distance = u16::try_from(wave.get(Reg::M0, 0)).ok().filter(|&by| by < count.saturating_sub(reg.index()));
        distance.map(|distance| reg.offset(distance)).ok_or(Fault::BadRegister(reg))
    };
    let (def, src) = match instruction.opcode {
        Opcode::s_movreld_b32 | Opcode::v_movreld_b32 => (shifted(instruction.defs[0])?, instruction.srcs[0]),
        Opcode::s_movrels_b32 | Opcode::v_movrels_b32 => {
            (instruction.defs[0], shifted(instruction.srcs[0].reg().ok_or(Fault::Unsupported)?)?.into())
        }
        _ => return Ok(None),
    };
    let opcode = if def.is_vgpr() { Opcode::v_mov_b32 } else { Opcode::s_mov_b32 };
    Ok(Some(Instruction::new(opcode, &[def], &[src]).with(instruction.modifiers)))
}

fn is_taken(branch: Opcode, wave: &Wave) -> bool {
    match branch {
        Opcode::s_cbranch_scc0 => !wave.scc,
        Opcode::s_cbranch_scc1 => wave.scc,
        Opcode::s_cbranch_vccz => wave.mask(Reg::VCC) == 0,
        Opcode::s_cbranch_vccnz => wave.mask(Reg::VCC) != 0,
        Opcode::s_cbranch_execz => wave.exec() == 0,
        Opcode::s_cbranch_execnz => wave.exec() != 0,
        _ => true,
    }
}

/// Program control other than branches. Waits concern the checker alone, and hints only change speed.
fn control(instruction: &Instruction, wave: &mut Wave) -> Result<(), Fault> {
    let imm = instruction.modifiers.imm;
    match instruction.opcode {
        Opcode::s_endpgm => wave.status = Status::Finished,
        Opcode::s_barrier => wave.status = Status::AtBarrier,
        Opcode::s_barrier_signal if imm == Modifiers::SIGNAL_WORKGROUP => wave.has_signalled = true,
        Opcode::s_barrier_wait if imm == Modifiers::AWAIT_WORKGROUP && wave.has_signalled => {
            wave.has_signalled = false;
            wave.status = Status::AtBarrier;
        }
        Opcode::s_setreg_b32 if imm == hardware_register::FLAT_SCRATCH_LO => wave.has_scratch_address[0] = true,
        Opcode::s_setreg_b32 if imm == hardware_register::FLAT_SCRATCH_HI => wave.has_scratch_address[1] = true,
        Opcode::s_barrier_signal | Opcode::s_barrier_wait | Opcode::s_setreg_b32 => return Err(Fault::Unsupported),
        Opcode::s_code_end => return Err(Fault::LeftProgram),
        Opcode::s_sendmsg => wave.messages.push(Message { id: imm, m0: wave.get(Reg::M0, 0) }),
        Opcode::s_round_mode if imm != 0 => return Err(Fault::Unsupported),
        Opcode::s_denorm_mode => {
            // Flushing only sources, or only results, is not modelled.
            let flushes = |mode| match mode {
                0 => Ok(true),
                3 => Ok(false),
                _ => Err(Fault::Unsupported),
            };
            wave.denormals = Denormals { flush_f32: flushes(imm & 3)?, flush_f16_f64: flushes(imm >> 2 & 3)? };
        }
        _ => {}
    }
    Ok(())
}
