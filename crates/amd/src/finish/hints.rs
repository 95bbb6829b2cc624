//! `s_clause` keeps other waves from coming between memory instructions, and `s_delay_alu` lets them use the ALU
//! while this one waits for a result. Neither changes what a program computes.

use super::{Line, RegSet};
use crate::isa::{Delay, DelayAlu, Flags, Format, Opcode, WaveSize};
use crate::timing::Timing;

const MAX_CLAUSE: usize = 32;
/// How many instructions after its first an `s_delay_alu` can name a second.
const MAX_SKIP: u32 = 5;

pub fn add_hints(lines: &mut [Line], wave: WaveSize) {
    let continues = |last: &Line, next: &Line| {
        let kind = clause_kind(last);
        kind.is_some() && kind == clause_kind(next) && next.label.is_none() && next.prefix_count() == 0
    };
    for clause in lines.chunk_by_mut(continues).flat_map(|run| run.chunks_mut(MAX_CLAUSE)) {
        if clause.len() > 1 {
            clause[0].hint = Some((Opcode::s_clause, clause.len() as u16 - 1));
        }
    }
    lines
        .chunk_by_mut(|last, next| last.target.is_none() && next.label.is_none())
        .for_each(|run| add_delays(run, wave));
}

/// The instructions of a clause agree in their format, in whether they sample, and in whether they store.
fn clause_kind(line: &Line) -> Option<(Format, bool, bool)> {
    let info = line.instruction.opcode.info();
    let is_access = (info.format.is_vmem() || info.format == Format::Smem) && !info.srcs.is_empty();
    (is_access && info.atomic.is_none())
        .then(|| (info.format, info.flags.contains(Flags::SAMPLER), info.defs.is_empty()))
}

/// The last few instructions of one kind, newest first: their places, and when their results arrive.
#[derive(Default)]
struct Recent([(usize, u32); 4]);

impl Recent {
    fn push(&mut self, place: usize, ready: u32) {
        self.0 = [(place, ready), self.0[0], self.0[1], self.0[2]];
    }

    /// Waits for the newest of the first `depth` whose result is needed too soon, and tells how far back that is.
    fn wait(&self, lines: &[Line], reads: RegSet, depth: usize, now: &mut u32) -> Option<u8> {
        let is_needed = |&(place, ready): &(usize, u32)| ready > *now && lines[place].writes.meets(reads);
        let age = self.0[..depth].iter().position(is_needed)?;
        *now = self.0[age].1;
        Some(age as u8 + 1)
    }
}

fn add_delays(lines: &mut [Line], wave: WaveSize) {
    let (mut valu, mut transcendental, mut salu) = <(Recent, Recent, Recent)>::default();
    // A hint with room for a second delay, and how many instructions have come since.
    let mut now = 0;
    let mut open = None::<(usize, u32)>;
    for place in 0..lines.len() {
        let line = &lines[place];
        let opcode = line.instruction.opcode;
        let reads = line.reads;
        let format = opcode.format();
        if line.depctr.va_vdst == 0 || format.is_vmem() || matches!(format, Format::Ds | Format::Exp) {
            (valu, transcendental) = Default::default();
        }
        open = open.map(|(first, since)| (first, since + 1 + line.prefix_count())).filter(|open| open.1 <= MAX_SKIP);
        if format.is_valu() || format.is_salu() {
            let needed = [
                transcendental.wait(lines, reads, 3, &mut now).map(Delay::Trans),
                valu.wait(lines, reads, 4, &mut now).map(Delay::Valu),
                salu.wait(lines, reads, 1, &mut now).map(Delay::Salu),
            ];
            let mut needed = needed.into_iter().flatten();
            match (needed.next(), needed.next()) {
                (Some(second), None) if let Some((first, skip)) = open.take() => {
                    let added = DelayAlu { skip: skip as u8, second, ..DelayAlu::default() };
                    lines[first].hint.iter_mut().for_each(|(_, imm)| *imm |= added.pack());
                }
                (Some(first), second) => {
                    let delay = DelayAlu { first, skip: 0, second: second.unwrap_or_default() };
                    lines[place].hint = Some((Opcode::s_delay_alu, delay.pack()));
                    open = second.is_none().then_some((place, 0));
                }
                _ => {}
            }
        }
        let Timing { issue, latency } = Timing::of(opcode, wave);
        match format {
            _ if opcode.has(Flags::TRANSCENDENTAL) => transcendental.push(place, now + latency),
            _ if format.is_valu() => valu.push(place, now + latency),
            _ if format.is_salu() => salu.push(place, now + latency),
            _ => {}
        }
        now += issue;
    }
}
