//! List scheduling over a short window, once registers are known. The oldest instruction goes next unless it would
//! stall and some arithmetic after it would not. In wave32 it takes along a partner for dual issue, if there is one.
//!
//! Memory instructions keep their order, and nothing passes a label, a branch or a write of exec.

use super::{Line, RegSet, dual};
use crate::generation::Generation;
use crate::isa::{Flags, Opcode, WaveSize};
use crate::mir::permute;
use crate::timing::Timing;

/// How far ahead a partner is looked for, and how far something to fill a stall.
const WINDOW: usize = 24;
const STALL_WINDOW: usize = 12;
/// A partner that would hold its pair up for longer than this is waiting for vector memory.
const MAX_PARTNER_DELAY: u32 = 40;
/// SCC's place, after the registers of a [`RegSet`].
const SCC: usize = RegSet::SIZE;

/// A set among the 32 instructions before a given one, with the nearest in the highest bit.
type Earlier = u32;

const NEAREST: Earlier = 1 << 31;

/// The same set, as seen from `distance` instructions later.
fn seen_later(set: Earlier, distance: usize) -> Earlier {
    set.unbounded_shr(distance as u32)
}

/// An instruction's index plus one, so that zero is none.
type Number = u32;

/// An instruction in the dependence graph.
#[derive(Clone, Default)]
struct Node {
    /// Those that write what it reads or writes.
    writers: Earlier,
    /// Those that read what it writes. Its partner may be one.
    readers: Earlier,
    /// Up to four instructions whose results it reads.
    producers: [Number; 4],
    /// That of its result's register, if it can be half of a pair. The halves must differ in this.
    parity: Option<u16>,
    /// By parity: which of the 32 instructions from this one on have it, this one in the lowest bit.
    candidates: [u32; 2],
    is_arithmetic: bool,
    is_fence: bool,
    has_label: bool,
}

/// What last happened to a register.
#[derive(Clone, Copy, Default)]
struct History {
    writer: Number,
    /// Those since it was written, as seen from the instruction at index `seen_from`.
    readers: Earlier,
    seen_from: u32,
}

impl History {
    #[inline]
    fn writer_seen_from(&self, index: usize) -> Earlier {
        if self.writer == 0 { 0 } else { seen_later(NEAREST, index - self.writer as usize) }
    }

    #[inline]
    fn readers_seen_from(&self, index: usize) -> Earlier {
        seen_later(self.readers, index - self.seen_from as usize)
    }
}

impl Node {
    #[inline]
    fn record_read(&mut self, index: usize, history: &mut History) {
        self.writers |= history.writer_seen_from(index);
        let [newest, second, third, oldest] = self.producers;
        if history.writer != 0 && history.writer != newest && oldest == 0 {
            self.producers = [history.writer, newest, second, third];
        }
        history.readers = history.readers_seen_from(index + 1) | NEAREST;
        history.seen_from = index as u32 + 1;
    }

    #[inline]
    fn record_write(&mut self, index: usize, history: &mut History) {
        self.writers |= history.writer_seen_from(index);
        // The history may have this instruction's own read. Seen from the next one that is the bit that is shifted out.
        self.readers |= history.readers_seen_from(index + 1) << 1;
        *history = History { writer: index as Number + 1, readers: 0, seen_from: 0 };
    }
}

fn dependence_graph(lines: &[Line], generation: &Generation, wave: WaveSize) -> Vec<Node> {
    let mut histories = [History::default(); RegSet::SIZE + 1];
    let mut nodes = Vec::with_capacity(lines.len());
    for (index, line) in lines.iter().enumerate() {
        let opcode = line.instruction.opcode;
        let can_pair = generation.has_dual_issue && wave == WaveSize::Wave32 && dual::is_candidate(&line.instruction);
        let mut node = Node {
            parity: can_pair.then(|| line.instruction.defs[0].0 % 2),
            is_arithmetic: opcode.format().is_valu() || opcode.format().is_salu(),
            is_fence: is_fence(line),
            has_label: line.label.is_some(),
            ..Node::default()
        };
        line.reads.for_each_index(|register| node.record_read(index, &mut histories[register]));
        if opcode.has(Flags::READS_SCC) {
            node.record_read(index, &mut histories[SCC]);
        }
        line.writes.for_each_index(|register| node.record_write(index, &mut histories[register]));
        if opcode.has(Flags::WRITES_SCC) {
            node.record_write(index, &mut histories[SCC]);
        }
        nodes.push(node);
    }

    let mut candidates = [0u32; 2];
    for node in nodes.iter_mut().rev() {
        candidates = candidates.map(|following| following << 1);
        if let Some(parity) = node.parity {
            candidates[usize::from(parity)] |= 1;
        }
        node.candidates = candidates;
    }
    nodes
}

fn is_fence(line: &Line) -> bool {
    let opcode = line.instruction.opcode;
    opcode.is_control()
        || opcode == Opcode::s_getpc_b64
        || opcode.has(Flags::CLOCK)
        || line.writes.intersects(RegSet::EXEC)
}

pub fn reorder(lines: &mut Vec<Line>, generation: &Generation, wave: WaveSize) {
    let mut scheduler = Scheduler {
        nodes: dependence_graph(lines, generation, wave),
        order: Vec::with_capacity(lines.len()),
        ready: vec![0; lines.len() + 1],
        wave,
        now: 0,
        head: 0,
        issued: 0,
    };
    while scheduler.head < lines.len() {
        // A region is a fence alone, or all up to the next fence or label. Its label stays at its start.
        let start = scheduler.head;
        let later = if scheduler.nodes[start].is_fence { &[] } else { &scheduler.nodes[start + 1..] };
        let others = later.iter().take_while(|node| !node.is_fence && !node.has_label).count();
        let label = lines[start].label.take();
        let first = scheduler.order.len();
        scheduler.run(&mut lines[..=start + others]);
        lines[scheduler.order[first]].label = label;
    }
    // In place, since a second list of lines would set the most memory that a compile takes.
    permute(lines, &mut scheduler.order);
    lines.truncate(scheduler.order.len());
}

struct Scheduler {
    nodes: Vec<Node>,
    /// Without the instructions that have become the second half of another.
    order: Vec<usize>,
    /// By [`Number`]: the cycle in which an instruction's results arrive, once it has issued.
    ready: Vec<u32>,
    wave: WaveSize,
    now: u32,
    /// The oldest instruction that has not issued, and a bit for each from there on that has.
    head: usize,
    issued: u32,
}

/// An instruction, and the first cycle in which it can issue.
#[derive(Clone, Copy)]
struct Choice {
    index: usize,
    start: u32,
}

impl Scheduler {
    /// Issues all from the head on.
    fn run(&mut self, lines: &mut [Line]) {
        while self.head < lines.len() {
            let Choice { index, mut start } = self.choose(lines.len());
            let Timing { issue, latency } = Timing::of(lines[index].instruction.opcode, self.wave);
            if let Some(partner) = self.pair(lines, index, start) {
                start = start.max(self.earliest(partner));
                self.mark_issued(partner, start + latency);
            }
            self.mark_issued(index, start + latency);
            self.order.push(index);
            self.now = start + issue;

            let finished = self.issued.trailing_ones();
            self.head += finished as usize;
            self.issued >>= finished;
        }
    }

    #[inline]
    fn mark_issued(&mut self, index: usize, ready_at: u32) {
        self.ready[index + 1] = ready_at;
        self.issued |= 1 << (index - self.head);
    }

    fn choose(&self, end: usize) -> Choice {
        let mut best = Choice { index: self.head, start: self.earliest(self.head) };
        // Memory instructions that are side by side stay so, since they may make a clause.
        let is_memory = |&index: &usize| !self.nodes[index].is_arithmetic;
        if is_memory(&self.head) && self.order.last().is_some_and(is_memory) {
            return best;
        }
        for index in self.head + 1..end.min(self.head + STALL_WINDOW) {
            if best.start == self.now {
                break;
            }
            if self.nodes[index].is_arithmetic & self.is_free(index, 0) {
                let start = self.earliest(index);
                if start < best.start {
                    best = Choice { index, start };
                }
            }
        }
        best
    }

    /// Makes an instruction a pair, and gives the one that it has taken in.
    fn pair(&self, lines: &mut [Line], index: usize, start: u32) -> Option<usize> {
        let window = (1 << WINDOW.min(lines.len() - self.head)) - 1;
        let other_parity = 1 - self.nodes[index].parity?;
        let mut others = self.nodes[self.head].candidates[usize::from(other_parity)] & window & !self.issued;
        while others != 0 {
            let other = self.head + others.trailing_zeros() as usize;
            others &= others - 1;
            if self.is_free(other, 1 << (index - self.head))
                && self.earliest(other) <= start + MAX_PARTNER_DELAY
                && let Some(both) = dual::join(&lines[index].instruction, &lines[other].instruction)
            {
                let Line { reads, writes, .. } = lines[other];
                let line = &mut lines[index];
                line.instruction = both;
                line.reads |= reads;
                line.writes |= writes;
                return Some(other);
            }
        }
        None
    }

    /// Whether an instruction has yet to issue, and can. `alongside` has a bit, as in [`Self::issued`], for its
    /// partner, which reads its sources before either writes.
    #[inline]
    fn is_free(&self, index: usize, alongside: u32) -> bool {
        let Node { writers, readers, .. } = &self.nodes[index];
        let place = index - self.head;
        let from_head = |set: Earlier| seen_later(set, 32 - place);
        let predecessors = from_head(*writers) | (from_head(*readers) & !alongside);
        let has_issued = self.issued >> place & 1 != 0;
        !has_issued & (predecessors & !self.issued == 0)
    }

    /// The cycle from which an instruction would not stall.
    #[inline]
    fn earliest(&self, index: usize) -> u32 {
        let ready = |producer: usize| self.ready[self.nodes[index].producers[producer] as usize];
        self.now.max(ready(0)).max(ready(1)).max(ready(2)).max(ready(3))
    }
}
