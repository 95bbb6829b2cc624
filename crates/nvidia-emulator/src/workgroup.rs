//! Steps the warps that run together, and hands each instruction to its unit.

use nvidia_isa::{Access, Instruction, Opcode, Port, Register, Special, Unit, WARP_SIZE};
use run::memory::Memory;
use run::profile::Tally;

use crate::attributes::Attributes;
use crate::convergence::{Flow, Path, Wait};
use crate::memory::Spaces;
use crate::warp::{JUNK, Lanes, each};
use crate::{Bindings, Code, Error, Fault, Warp, alu, cross_lane, matrix, texture};

/// The instructions that a warp runs before the next has a turn, so that one can spin until another has stored.
const TURN: u32 = 1024;

/// A compute shader's workgroup, or one warp of another stage.
pub struct Workgroup<'a> {
    code: &'a Code,
    bindings: &'a Bindings,
    pub warps: Vec<Warp>,
    pub id: [u32; 3],
    shared: Vec<u8>,
    pub(crate) attributes: Attributes,
    /// The registers that the hardware reads when a thread exits.
    pub(crate) results: Vec<Register>,
    steps: u64,
}

impl<'a> Workgroup<'a> {
    pub fn new(code: &'a Code, bindings: &'a Bindings, warps: Vec<Warp>, shared_bytes: usize) -> Self {
        let shared = vec![JUNK as u8; shared_bytes];
        Self {
            code,
            bindings,
            warps,
            id: [0; 3],
            shared,
            attributes: Attributes::default(),
            results: Vec::new(),
            steps: 0,
        }
    }

    /// The instructions issued so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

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
        if let Some(tally) = &mut tally {
            tally.begin(self.warps.iter().map(|warp| warp.convergence.running().map_or(0, |path| path.lanes.into())));
        }
        loop {
            let steps_before = self.steps;
            for index in 0..self.warps.len() {
                for _ in 0..TURN {
                    let Some(path) = self.warps[index].convergence.running() else { break };
                    if let Some(tally) = &mut tally {
                        tally.count(path.offset as usize, index, path.lanes.into());
                    }
                    let outcome =
                        if self.steps < step_limit { self.step(index, path, memory) } else { Err(Fault::StepLimit) };
                    outcome.map_err(|fault| self.error(fault, index, path))?;
                }
            }
            if self.steps > steps_before {
                continue;
            }

            let mut unfinished =
                self.warps.iter().enumerate().filter_map(|(index, warp)| Some((index, warp.convergence.unfinished()?)));
            let Some((index, path)) = unfinished.next() else { return Ok(()) };
            if !self.warps.iter().all(|warp| warp.convergence.is_at_workgroup_barrier()) {
                return Err(self.error(Fault::Deadlock, index, path));
            }
            for warp in &mut self.warps {
                warp.convergence.release(Wait::Workgroup);
            }
        }
    }

    fn error(&self, fault: Fault, warp: usize, path: Path) -> Error {
        Error { fault, warp, offset: path.offset, instruction: self.code.text(path.offset) }
    }

    fn step(&mut self, index: usize, path: Path, memory: &mut Memory) -> Result<(), Fault> {
        let step = self.code.at(path.offset).ok_or(Fault::Undecodable)?;
        let instruction = &step.instruction;
        let warp = &mut self.warps[index];
        let mut lanes = path.lanes & warp.holds(instruction.guard);
        warp.hazards.issue(self.code, step, path.lanes, lanes)?;
        self.steps += 1;
        if instruction.opcode == Opcode::Bra && instruction.sources[1].register().is_some() {
            lanes &= warp.holds(instruction.sources[1]);
        }

        let mut flow = Flow::Next;
        let mut spaces = Spaces { bindings: self.bindings, global: memory, shared: &mut self.shared };
        match (instruction.opcode, instruction.opcode.unit()) {
            _ if lanes == 0 => {}
            (_, Unit::Branch) => flow = self.control(index, instruction, lanes)?,
            (Opcode::S2r | Opcode::Cs2r, _) => self.read_special(index, instruction, lanes),
            (Opcode::Shfl | Opcode::Vote | Opcode::Match | Opcode::Redux | Opcode::R2ur | Opcode::Bmov, _) => {
                cross_lane::execute(instruction, warp, lanes)?;
            }
            (_, Unit::Matrix) => matrix::execute(instruction, warp, lanes)?,
            (Opcode::Al2p, _) | (_, Unit::Attribute) => self.attributes.execute(instruction, warp, lanes)?,
            (_, Unit::Constant | Unit::Global | Unit::Shared) => spaces.execute(instruction, warp, lanes)?,
            (_, Unit::Texture) => texture::execute(instruction, warp, lanes, &mut spaces)?,
            _ => alu::execute(instruction, warp, lanes, &spaces)?,
        }
        self.warps[index].convergence.advance(lanes, flow);
        Ok(())
    }

    fn control(&mut self, index: usize, instruction: &Instruction, lanes: Lanes) -> Result<Flow, Fault> {
        let warp = &mut self.warps[index];
        let first = instruction.sources[0];
        let barrier = || first.register().map_or(0, |barrier| barrier.number);
        Ok(match instruction.opcode {
            Opcode::Bra => Flow::Jump(instruction.target().ok_or(Fault::Undecodable)?),
            Opcode::Bssy => {
                warp.put(instruction.destinations[0], 0, [lanes]);
                Flow::Next
            }
            Opcode::Break => {
                warp.convergence.leave(barrier(), lanes);
                Flow::Next
            }
            Opcode::Bsync => Flow::Wait(Wait::Barrier(barrier())),
            Opcode::Warpsync => Flow::Wait(Wait::Threads(warp.word(first, 0, 0))),
            Opcode::Bar => Flow::Wait(Wait::Workgroup),
            Opcode::Yield => Flow::Yield,
            Opcode::Kill => {
                warp.helpers |= lanes;
                Flow::Next
            }
            Opcode::Exit => {
                for &register in &self.results {
                    warp.hazards.check_read(self.code, Access { register, port: Port::Queue }, lanes, None)?;
                }
                Flow::Exit
            }
            _ => Flow::Next,
        })
    }

    fn read_special(&mut self, index: usize, instruction: &Instruction, lanes: Lanes) {
        let warp_count = self.warps.len() as u32;
        let warp = &mut self.warps[index];
        let clock = warp.cycles();
        let stage = &self.attributes;
        for lane in each(lanes) {
            let [x, y, z] = warp.thread_ids[lane];
            let own: Lanes = 1 << lane;
            let below = own - 1;
            let value: u64 = match instruction.modifiers.special {
                Special::ClockLow | Special::TimerLow => clock,
                Special::ClockHigh | Special::TimerHigh => clock >> 32,
                special => u64::from(match special {
                    Special::LaneId => lane as u32,
                    Special::VirtualConfiguration => warp_count << 8 | WARP_SIZE as u32,
                    Special::VirtualId => (index << 8 | lane) as u32,
                    Special::PrimitiveType => stage.primitive_vertices() << 8,
                    Special::InvocationId => x,
                    Special::InvocationInfo => stage.invocation_info(),
                    Special::ShadingRate => 0x100 << (stage.shading_rate >> 2) | 0x1_0000 << (stage.shading_rate & 3),
                    Special::ThreadKill => u32::from(warp.helpers & own != 0),
                    Special::ThreadId => z << 26 | y << 16 | x,
                    Special::ThreadIdX => x,
                    Special::ThreadIdY => y,
                    Special::ThreadIdZ => z,
                    Special::GroupIdX => self.id[0],
                    Special::GroupIdY => self.id[1],
                    Special::GroupIdZ => self.id[2],
                    Special::EqMask => own,
                    Special::LtMask => below,
                    Special::LeMask => below | own,
                    Special::GtMask => !(below | own),
                    Special::GeMask => !below,
                    _ => 0,
                }),
            };
            let words = [value as u32, (value >> 32) as u32];
            warp.put(
                instruction.destinations[0],
                lane,
                words.into_iter().take(instruction.destination_width(0) as usize),
            );
        }
    }
}
