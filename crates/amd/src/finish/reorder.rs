//! List scheduling over a short window, once registers are known. The oldest instruction goes next unless it would
//! stall and some arithmetic after it would not. In wave32 it takes along a partner for dual issue, if there is one.
//!
//! Memory instructions keep their order, and nothing passes a label, a branch or a write of exec.

use super::{Line, RegSet, dual};
use crate::isa::{Flags, Format, Opcode, WaveSize};
use crate::mir::permute;
use crate::timing::Timing;

/// How far ahead a partner is looked for, and how far something to fill a stall.
const WINDOW: usize = 24;
const STALL_WINDOW: usize = 12;
/// A partner that would hold its pair up for longer than this is waiting for vector memory.
const PATIENCE: u32 = 40;
/// SCC's place, after the registers of a [`RegSet`].
const SCC: usize = RegSet::SIZE;

/// Some of the 32 instructions before a given one, the nearest in the highest bit.
type Earlier = u32;

fn earlier(set: Earlier, further: usize) -> Earlier {
    set.unbounded_shr(further as u32)
}

#[derive(Clone, Default)]
struct Node {
    /// Those that write what it reads or writes.
    writers: Earlier,
    /// Those that read what it writes. Its partner may be one.
    readers: Earlier,
    /// Some instructions whose results it reads. Places count from one here, so that zero is none.
    producers: [u32; 4],
    /// For each parity: which of the 32 instructions from this one on have it, this one in the lowest bit.
    halves: [u32; 2],
    is_arithmetic: bool,
    is_fence: bool,
    has_label: bool,
    /// Of its result, if it can be half of a pair. The halves must differ in this.
    parity: Option<u16>,
}

/// What last happened to a register, with places as in [`Node::producers`].
#[derive(Clone, Copy, Default)]
struct History {
    writer: u32,
    /// Those since it was written, as seen from `seen_from`.
    readers: Earlier,
    seen_from: u32,
}

fn nodes(lines: &[Line], wave: WaveSize) -> Vec<Node> {
    const NEAREST: Earlier = 1 << 31;
    let mut histories = [History::default(); RegSet::SIZE + 1];
    let node = |(index, line): (usize, &Line)| {
        let opcode = line.instruction.opcode;
        let mut node = Node::default();
        let writer = |history: &History| earlier(NEAREST, index - history.writer as usize) * history.writer.min(1);
        let mut read = |register: usize| {
            let history = &mut histories[register];
            node.writers |= writer(history);
            if history.writer > 0 && node.producers[0] != history.writer && node.producers[3] == 0 {
                node.producers = [history.writer, node.producers[0], node.producers[1], node.producers[2]];
            }
            history.readers = earlier(history.readers, index + 1 - history.seen_from as usize) | NEAREST;
            history.seen_from = index as u32 + 1;
        };
        line.reads.for_each(&mut read);
        opcode.has(Flags::READS_SCC).then(|| read(SCC));
        let mut write = |register: usize| {
            let history = &mut histories[register];
            node.writers |= writer(history);
            // Seen from the next instruction, this one is the nearest.
            node.readers |= earlier(history.readers, index + 1 - history.seen_from as usize) << 1;
            *history = History { writer: index as u32 + 1, ..History::default() };
        };
        line.writes.for_each(&mut write);
        opcode.has(Flags::WRITES_SCC).then(|| write(SCC));
        let can_pair = wave == WaveSize::Wave32 && dual::is_candidate(&line.instruction);
        node.parity = can_pair.then(|| line.instruction.defs[0].0 % 2);
        node.is_arithmetic = opcode.format().is_valu() || opcode.format().is_salu();
        node.is_fence = is_fence(line);
        node.has_label = line.label.is_some();
        node
    };
    let mut nodes = Vec::from_iter(lines.iter().enumerate().map(node));
    let mut halves = [0, 0];
    for node in nodes.iter_mut().rev() {
        halves =
            [halves[0] << 1 | u32::from(node.parity == Some(0)), halves[1] << 1 | u32::from(node.parity == Some(1))];
        node.halves = halves;
    }
    nodes
}

fn is_fence(line: &Line) -> bool {
    let opcode = line.instruction.opcode;
    opcode.format() == Format::Sopp
        || matches!(opcode, Opcode::s_getpc_b64 | Opcode::s_waitcnt_vscnt)
        || line.writes.meets(RegSet::EXEC)
}

pub fn reorder(lines: &mut Vec<Line>, wave: WaveSize) {
    let mut scheduler = Scheduler {
        nodes: nodes(lines, wave),
        order: Vec::with_capacity(lines.len()),
        ready: vec![0; lines.len() + 1],
        wave,
        now: 0,
        head: 0,
        issued: 0,
    };
    while let start = scheduler.head
        && start < lines.len()
    {
        let later = if scheduler.nodes[start].is_fence { &[] } else { &scheduler.nodes[start + 1..] };
        let others = later.iter().take_while(|node| !node.is_fence && !node.has_label).count();
        let label = lines[start].label.take();
        let first = scheduler.order.len();
        scheduler.run(&mut lines[..=start + others]);
        lines[scheduler.order[first]].label = label;
    }
    permute(lines, &mut scheduler.order);
    lines.truncate(scheduler.order.len());
}

struct Scheduler {
    nodes: Vec<Node>,
    /// Without the instructions that have become the second half of another.
    order: Vec<usize>,
    /// By producer: the cycle in which its results arrive, once it has issued.
    ready: Vec<u32>,
    wave: WaveSize,
    now: u32,
    /// The oldest instruction that has not issued, and a bit for each from there on that has.
    head: usize,
    issued: u32,
}

impl Scheduler {
    /// Issues all from the head on.
    fn run(&mut self, lines: &mut [Line]) {
        while self.head < lines.len() {
            let (start, index) = self.choose(lines.len());
            let Timing { issue, latency } = Timing::of(lines[index].instruction.opcode, self.wave);
            let partner = self.pair(lines, index, start);
            let start = partner.map_or(start, |partner| start.max(self.earliest(partner)));
            for index in [index, partner.unwrap_or(index)] {
                self.ready[index + 1] = start + latency;
                self.issued |= 1 << (index - self.head);
            }
            self.order.push(index);
            self.now = start + issue;
            self.head += self.issued.trailing_ones() as usize;
            self.issued >>= self.issued.trailing_ones();
        }
    }

    /// When the next instruction starts, and which it is.
    fn choose(&self, end: usize) -> (u32, usize) {
        let mut best = (self.earliest(self.head), self.head);
        let is_memory = |&index: &usize| !self.nodes[index].is_arithmetic;
        if is_memory(&self.head) && self.order.last().is_some_and(is_memory) {
            return best;
        }
        for index in self.head + 1..end.min(self.head + STALL_WINDOW) {
            if best.0 == self.now {
                break;
            }
            if self.nodes[index].is_arithmetic && self.is_free(index, 0) {
                best = best.min((self.earliest(index), index));
            }
        }
        best
    }

    /// Makes an instruction a pair, and gives the one that it has taken in.
    fn pair(&self, lines: &mut [Line], index: usize, start: u32) -> Option<usize> {
        let window = (1 << WINDOW.min(lines.len() - self.head)) - 1;
        let mut others =
            self.nodes[self.head].halves[usize::from(1 - self.nodes[index].parity?)] & window & !self.issued;
        while others != 0 {
            let other = self.head + others.trailing_zeros() as usize;
            others &= others - 1;
            if self.is_free(other, 1 << (index - self.head))
                && self.earliest(other) <= start + PATIENCE
                && let Some(both) = dual::join(&lines[index].instruction, &lines[other].instruction)
            {
                let Line { reads, writes, .. } = lines[other];
                let line = &mut lines[index];
                line.instruction = both;
                line.reads = line.reads | reads;
                line.writes = line.writes | writes;
                return Some(other);
            }
        }
        None
    }

    /// Whether an instruction has yet to issue and can, beside those with a bit in `alongside`.
    #[inline]
    fn is_free(&self, index: usize, alongside: u32) -> bool {
        let Node { writers, readers, .. } = &self.nodes[index];
        let place = index - self.head;
        let from_head = |set: Earlier| earlier(set, 32 - place);
        (from_head(*writers) | from_head(*readers) & !alongside) & !self.issued == 0 && self.issued >> place & 1 == 0
    }

    #[inline]
    fn earliest(&self, index: usize) -> u32 {
        let ready = |producer: usize| self.ready[self.nodes[index].producers[producer] as usize];
        self.now.max(ready(0)).max(ready(1)).max(ready(2)).max(ready(3))
    }
}
