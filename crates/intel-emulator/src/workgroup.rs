//! Threads that share local memory and a barrier, and the loop that steps them.

use intel_isa::{Detail, Format, INSTRUCTION_BYTES, Opcode, Register};
use run::memory::Memory;
use run::profile::Tally;

use crate::fault::require;
use crate::send::{Bindings, SharedFunctions, Urb};
use crate::thread::{JUNK, Status};
use crate::{Code, Error, Fault, Thread, alu, branch, matrix, send};

/// A thread keeps running until it blocks, which exposes missing barriers, or for this many steps, which lets one
/// thread spin on a flag that another will set.
const TIME_SLICE: u64 = 1 << 14;

pub struct Workgroup<'a> {
    code: &'a Code,
    bindings: &'a Bindings,
    pub threads: Vec<Thread>,
    shared_memory: Vec<u8>,
    pub(crate) urb: Urb,
    /// The thread whose time slice it is.
    current: usize,
    steps: u64,
}

impl<'a> Workgroup<'a> {
    pub fn new(code: &'a Code, bindings: &'a Bindings, threads: Vec<Thread>, shared_bytes: usize) -> Self {
        let shared_memory = vec![JUNK; shared_bytes];
        Self { code, bindings, threads, shared_memory, urb: Urb::default(), current: 0, steps: 0 }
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
        if let Some(tally) = &mut tally {
            tally.begin(self.threads.iter().map(|thread| thread.enabled.into()));
        }
        while let Some(thread) = self.next_thread() {
            if self.steps >= step_limit {
                return Err(self.error(thread, Fault::StepLimit));
            }
            if let Some(tally) = &mut tally {
                tally.count(self.threads[thread].ip, thread, self.threads[thread].enabled.into());
            }
            self.step(thread, memory).map_err(|fault| self.error(thread, fault))?;
            self.steps += 1;
            self.current = if self.steps.is_multiple_of(TIME_SLICE) { thread + 1 } else { thread };

            // Finished threads do not hold up a barrier.
            if self.next_thread().is_none() {
                for thread in self.threads.iter_mut().filter(|thread| thread.status == Status::AtBarrier) {
                    thread.status = Status::Running;
                }
            }
        }
        Ok(())
    }

    fn next_thread(&self) -> Option<usize> {
        let mut in_turn = (self.current..self.threads.len()).chain(0..self.current);
        in_turn.find(|&thread| self.threads[thread].status == Status::Running)
    }

    /// Leaves the instruction pointer on the instruction if it faults.
    fn step(&mut self, index: usize, memory: &mut Memory) -> Result<(), Fault> {
        let thread_count = self.threads.len();
        let thread = &mut self.threads[index];
        let line = self.code.fetch(thread.ip)?;
        let instruction = &line.instruction;
        let mut next = thread.ip + INSTRUCTION_BYTES;
        thread.set_dwords(Register::Timestamp, [self.steps as u32]);

        match (instruction.opcode.info().format, instruction.detail) {
            (format, _) if format.is_alu() => alu::execute(line, thread)?,
            (Format::Send, Detail::Send(detail)) => {
                let shared_memory = &mut self.shared_memory;
                let mut functions = SharedFunctions {
                    memory,
                    bindings: self.bindings,
                    shared_memory,
                    urb: &mut self.urb,
                    thread_count,
                };
                send::execute(line, detail, thread, &mut functions)?;
            }
            (_, detail) => {
                thread.scoreboard.issue(instruction, &line.usage, thread.ip)?;
                if let Detail::Targets { jip, uip } = detail {
                    next = branch::execute(instruction, jip, uip, thread)?;
                } else if instruction.opcode == Opcode::Dpas {
                    matrix::execute(instruction, thread);
                } else if instruction.opcode == Opcode::SyncBar {
                    require(thread.has_signalled_barrier, "`sync.bar` must follow a barrier message")?;
                    thread.has_signalled_barrier = false;
                    thread.status = Status::AtBarrier;
                }
            }
        }

        if instruction.ends_thread() {
            thread.status = Status::Finished;
        } else if self.code.contains(next) {
            thread.ip = next;
            branch::reconverge(thread);
        } else {
            return Err(Fault::LeftProgram);
        }
        Ok(())
    }

    fn error(&self, thread: usize, fault: Fault) -> Error {
        let offset = self.threads[thread].ip;
        Error { fault, thread, offset, instruction: self.code.instruction(offset).map(Box::new) }
    }
}
