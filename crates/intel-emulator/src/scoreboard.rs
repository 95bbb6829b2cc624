//! Keeps the books of what a thread may still have in flight, and finds the instruction that does not wait for it.
//! `intel_isa`'s module of this name has the rules. Distances count the instructions that were executed, so they are
//! checked along the path that the thread really takes.

use std::collections::VecDeque;

use intel_isa::generation::{MAX_DISTANCE, PIPE_DEPTH, TOKEN_COUNT};
use intel_isa::{Instruction, Opcode, Pipe, Pipes, Place, Register, TokenMode};

use crate::footprint::{Footprint, Usage};
use crate::{Fault, Wait};

const PIPES: [Pipe; 2] = [Pipe::Float, Pipe::Integer];

#[derive(Clone)]
struct InFlight {
    offset: usize,
    usage: Usage,
}

#[derive(Clone, Default)]
pub(crate) struct Scoreboard {
    /// For each of [`PIPES`], the latest first.
    in_order: [VecDeque<InFlight>; 2],
    /// With their tokens.
    out_of_order: Vec<(usize, InFlight)>,
}

/// How two instructions meet in a register.
enum Conflict {
    /// The later one reads what the earlier writes.
    Result(Register),
    /// Both write it.
    Output(Register),
    /// The later one writes what the earlier reads.
    Input(Register),
}

impl Scoreboard {
    /// `offset` is the instruction's own.
    pub fn issue(&mut self, instruction: &Instruction, usage: &Usage, offset: usize) -> Result<(), Fault> {
        self.wait(instruction);
        self.check_in_order(instruction.pipe(), usage)?;
        self.check_out_of_order(usage)?;

        if let Some(pipe) = instruction.pipe() {
            let in_pipe = &mut self.in_order[pipe as usize];
            in_pipe.push_front(InFlight { offset, usage: usage.clone() });
            in_pipe.truncate(PIPE_DEPTH.into());
        } else if let Some(token) = instruction.swsb.token.filter(|token| token.mode == TokenMode::Set) {
            self.out_of_order.push((token.id.into(), InFlight { offset, usage: usage.clone() }));
        }
        Ok(())
    }

    /// Strikes out what the instruction says that it waits for.
    fn wait(&mut self, instruction: &Instruction) {
        if let Some(distance) = instruction.swsb.distance {
            let pipes =
                if distance.pipes == Pipes::Inferred { instruction.inferred_pipes() } else { Some(distance.pipes) };
            for pipe in PIPES {
                if pipes == Some(Pipes::All) || pipes == Some(Pipes::One(pipe)) {
                    self.in_order[pipe as usize].truncate(usize::from(distance.count) - 1);
                }
            }
        }
        if let Some(token) = instruction.swsb.token {
            self.wait_for_tokens(1 << token.id, token.mode);
        }
        let listed = match instruction.sources[0].place {
            Place::Immediate(tokens) => tokens,
            _ => (1 << TOKEN_COUNT) - 1,
        };
        match instruction.opcode {
            Opcode::SyncAllRd => self.wait_for_tokens(listed, TokenMode::Source),
            Opcode::SyncAllWr => self.wait_for_tokens(listed, TokenMode::Destination),
            _ => {}
        }
    }

    fn wait_for_tokens(&mut self, tokens: u32, mode: TokenMode) {
        self.out_of_order.retain_mut(|(token, holder)| {
            if tokens >> *token & 1 == 0 {
                return true;
            }
            holder.usage.reads = Footprint::default();
            mode == TokenMode::Source
        });
    }

    fn check_in_order(&self, own_pipe: Option<Pipe>, usage: &Usage) -> Result<(), Fault> {
        for pipe in PIPES {
            for (index, earlier) in self.in_order[pipe as usize].iter().enumerate() {
                let register = if own_pipe == Some(pipe) {
                    // A pipe keeps its own order, and forwards flags and accumulators.
                    let is_not_forwarded = |register| matches!(register, Register::General(_) | Register::Address);
                    usage.reads.overlap(&earlier.usage.writes, is_not_forwarded)
                } else {
                    conflict(&earlier.usage, usage, |_| true).map(Conflict::register)
                };
                if let Some(register) = register {
                    let wait = Wait::Distance(pipe, (index + 1).min(MAX_DISTANCE.into()));
                    return Err(Fault::MissingDependency { register, wait, pending: earlier.offset });
                }
            }
        }
        Ok(())
    }

    fn check_out_of_order(&self, usage: &Usage) -> Result<(), Fault> {
        for (token, earlier) in &self.out_of_order {
            // Its predicate was read as it issued.
            let is_general = |register| matches!(register, Register::General(_));
            let Some(conflict) = conflict(&earlier.usage, usage, is_general) else { continue };
            let wait = match conflict {
                Conflict::Input(_) => Wait::Source(*token),
                Conflict::Result(_) | Conflict::Output(_) => Wait::Destination(*token),
            };
            return Err(Fault::MissingDependency { register: conflict.register(), wait, pending: earlier.offset });
        }
        Ok(())
    }
}

fn conflict(earlier: &Usage, later: &Usage, counts: fn(Register) -> bool) -> Option<Conflict> {
    let result = later.reads.overlap(&earlier.writes, counts).map(Conflict::Result);
    result
        .or_else(|| later.writes.overlap(&earlier.writes, counts).map(Conflict::Output))
        .or_else(|| later.writes.overlap(&earlier.reads, counts).map(Conflict::Input))
}

impl Conflict {
    fn register(self) -> Register {
        let (Self::Result(register) | Self::Output(register) | Self::Input(register)) = self;
        register
    }
}
