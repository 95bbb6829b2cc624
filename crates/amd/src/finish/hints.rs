//! `s_clause` keeps other waves from coming between memory instructions, and `s_delay_alu` lets them use the ALU
//! while this one waits for a result. Neither changes what a program computes. Needs the final order and the waits.

use arrayvec::ArrayVec;

use super::{Line, Prefix, RegSet};
use crate::generation::Generation;
use crate::isa::{Delay, DelayAlu, Flags, Format, Opcode, WaveSize};
use crate::timing::Timing;

const MAX_CLAUSE: usize = 32;
/// How many instructions after its first an `s_delay_alu` can name a second.
const MAX_SKIP: u32 = 5;

pub fn add_hints(lines: &mut [Line], generation: &Generation, wave: WaveSize) {
    add_clauses(lines, generation);
    if !generation.isa.has(Opcode::s_delay_alu) {
        return;
    }
    let is_straight = |last: &Line, next: &Line| last.target.is_none() && next.label.is_none();
    for block in lines.chunk_by_mut(is_straight) {
        add_delays(block, wave);
    }
}

fn add_clauses(lines: &mut [Line], generation: &Generation) {
    let continues = |last: &Line, next: &Line| {
        let kind = ClauseKind::of(last).filter(|kind| !kind.stores || generation.memory.has_store_clauses);
        kind.is_some() && kind == ClauseKind::of(next) && next.label.is_none() && next.prefix_count() == 0
    };
    for clause in lines.chunk_by_mut(continues).flat_map(|run| run.chunks_mut(MAX_CLAUSE)) {
        if clause.len() > 1 {
            clause[0].hint = Some(Prefix { opcode: Opcode::s_clause, imm: clause.len() as u16 - 1 });
        }
    }
}

/// What the instructions of a clause must agree in.
#[derive(PartialEq)]
struct ClauseKind {
    format: Format,
    /// Whether it samples, or tests a ray.
    unit: Flags,
    stores: bool,
}

impl ClauseKind {
    fn of(line: &Line) -> Option<Self> {
        let info = line.instruction.opcode.info();
        let is_access = (info.format.is_vmem() || info.format == Format::Smem) && !info.srcs.is_empty();
        if !is_access || info.atomic.is_some() {
            return None;
        }
        Some(Self {
            format: info.format,
            unit: info.flags & (Flags::SAMPLER | Flags::RAY),
            stores: info.defs.is_empty(),
        })
    }
}

#[derive(Clone, Copy)]
struct Issued {
    place: usize,
    /// The cycle in which its result arrives.
    ready_at: u32,
}

/// The last `N` instructions of one unit, the newest first. `s_delay_alu` can name none further back.
struct Recent<const N: usize>([Issued; N]);

impl<const N: usize> Recent<N> {
    const FINISHED: Self = Self([Issued { place: 0, ready_at: 0 }; N]);

    fn push(&mut self, issued: Issued) {
        self.0.copy_within(..N - 1, 1);
        self.0[0] = issued;
    }

    /// Waits for the newest whose result is needed too soon, and tells how far back that is, counting from one.
    fn wait(&self, lines: &[Line], reads: RegSet, now: &mut u32) -> Option<u8> {
        let is_needed = |issued: &Issued| issued.ready_at > *now && lines[issued.place].writes.intersects(reads);
        let age = self.0.iter().position(is_needed)?;
        *now = self.0[age].ready_at;
        Some(age as u8 + 1)
    }
}

/// An `s_delay_alu` that has room for a second delay.
#[derive(Clone, Copy)]
struct OpenHint {
    place: usize,
    delay: Delay,
    /// How many instructions have come since the one that it is for.
    skip: u32,
}

fn add_delays(lines: &mut [Line], wave: WaveSize) {
    let mut valu = Recent::<4>::FINISHED;
    let mut transcendental = Recent::<3>::FINISHED;
    let mut salu = Recent::<1>::FINISHED;
    let mut now = 0;
    let mut open = None::<OpenHint>;
    for place in 0..lines.len() {
        let line = &lines[place];
        let opcode = line.instruction.opcode;
        let format = opcode.format();
        let waits_for_valu = line.depctr.va_vdst == 0 || format.is_vmem() || matches!(format, Format::Ds | Format::Exp);
        if waits_for_valu {
            valu = Recent::FINISHED;
            transcendental = Recent::FINISHED;
        }
        if let Some(hint) = &mut open {
            hint.skip += 1 + line.prefix_count();
            if hint.skip > MAX_SKIP {
                open = None;
            }
        }

        if format.is_valu() || format.is_salu() {
            let mut delays = ArrayVec::<Delay, 3>::new();
            if let Some(distance) = transcendental.wait(lines, line.reads, &mut now) {
                delays.push(Delay::Trans(distance));
            }
            if let Some(distance) = valu.wait(lines, line.reads, &mut now) {
                delays.push(Delay::Valu(distance));
            }
            if let Some(distance) = salu.wait(lines, line.reads, &mut now) {
                delays.push(Delay::Salu(distance));
            }
            open = place_delays(lines, place, &delays, open);
        }

        let Timing { issue, latency } = Timing::of(opcode, wave);
        let issued = Issued { place, ready_at: now + latency };
        if opcode.has(Flags::TRANSCENDENTAL) {
            transcendental.push(issued);
        } else if format.is_valu() {
            valu.push(issued);
        } else if format.is_salu() {
            salu.push(issued);
        }
        now += issue;
    }
}

/// Puts the delays of the line at `place` into a hint, and gives the hint that has room left afterwards.
fn place_delays(lines: &mut [Line], place: usize, delays: &[Delay], open: Option<OpenHint>) -> Option<OpenHint> {
    let hint = |first, skip: u32, second| {
        Some(Prefix { opcode: Opcode::s_delay_alu, imm: DelayAlu { first, skip: skip as u8, second }.pack() })
    };
    match (delays, open) {
        ([], _) => open,
        (&[delay], Some(earlier)) => {
            lines[earlier.place].hint = hint(earlier.delay, earlier.skip, delay);
            None
        }
        (&[delay], None) => {
            lines[place].hint = hint(delay, 0, Delay::None);
            Some(OpenHint { place, delay, skip: 0 })
        }
        (&[first, second, ..], _) => {
            lines[place].hint = hint(first, 0, second);
            None
        }
    }
}
