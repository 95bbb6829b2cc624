//! Orders the instructions between two branches so that less time goes in waiting: messages and what they need go
//! early, and other work fills the gaps.
//!
//! It is a list scheduler with a window. The order that it is given keeps few values alive, so an instruction may overtake
//! others only if there is room for its result all the way.

use std::cmp::Reverse;
use std::ops::Range;

use intel_isa::Opcode;

use crate::liveness::{DWORDS_PER_REGISTER, Liveness};
use crate::mir::{Code, Effect, Inst, Op};
use crate::timing::Timing;

/// How many instructions one can overtake.
const WINDOW: usize = 48;
/// Messages need runs of registers, which a file that is nearly full does not have.
const SPARE_REGISTERS: u32 = 16;
const FLAG_COUNT: usize = 4;

pub fn schedule(code: &Code, liveness: &Liveness, registers: u32) -> Vec<Inst> {
    let mut scheduler = Scheduler {
        insts: &code.insts,
        liveness,
        room: registers.saturating_sub(SPARE_REGISTERS) * DWORDS_PER_REGISTER,
        nodes: code.insts.iter().map(Node::new).collect(),
        links: Vec::with_capacity(4 * code.insts.len()),
        resources: vec![Resource::default(); liveness.cells.count + FLAG_COUNT + 1],
        out: Vec::with_capacity(code.insts.len()),
    };
    let mut start = 0;
    for (position, inst) in code.insts.iter().enumerate() {
        if inst.is_control() || matches!(inst.op, Op::Send(send) if send.ends_thread) {
            scheduler.run(start..position);
            scheduler.out.push(*inst);
            start = position + 1;
        }
    }
    scheduler.run(start..code.insts.len());
    scheduler.out
}

/// A list of instructions, in [`Scheduler::links`].
type List = Option<u32>;

#[derive(Clone, Copy)]
struct Link {
    position: u32,
    /// How long it must wait for the list's owner.
    delay: u32,
    next: List,
}

#[derive(Clone, Copy)]
struct Node {
    timing: Timing,
    successors: List,
    predecessors_left: u32,
    ready_at: u32,
    /// The time that the messages which depend on it take, one after another.
    urgency: u32,
    is_placed: bool,
}

impl Node {
    fn new(inst: &Inst) -> Self {
        let timing = match inst.op {
            Op::Machine(opcode) => Timing::of_opcode(opcode, inst.lanes),
            Op::Send(send) => Timing::of_message(send.message, inst.lanes),
            _ => Timing::of_opcode(Opcode::Mov, 2 * inst.lanes),
        };
        Self { timing, successors: None, predecessors_left: 0, ready_at: 0, urgency: 0, is_placed: false }
    }
}

/// A cell, a flag, or memory.
#[derive(Clone, Copy, Default)]
struct Resource {
    writer: Option<u32>,
    /// Since the writer.
    readers: List,
}

struct Scheduler<'a> {
    insts: &'a [Inst],
    liveness: &'a Liveness,
    /// In dwords.
    room: u32,
    nodes: Vec<Node>,
    links: Vec<Link>,
    resources: Vec<Resource>,
    out: Vec<Inst>,
}

impl Scheduler<'_> {
    fn run(&mut self, run: Range<usize>) {
        for position in run.clone() {
            self.find_dependencies(position);
        }
        for position in run.clone().rev() {
            let later =
                self.list(self.nodes[position].successors).map(|link| self.nodes[link.position as usize].urgency);
            let later = later.max().unwrap_or(0);
            let is_awaited = matches!(self.insts[position].op, Op::Send(send) if send.lengths.response > 0);
            let node = &mut self.nodes[position];
            node.urgency = if is_awaited || later > 0 { later + node.timing.latency } else { 0 };
        }

        let mut now = 0;
        let mut oldest = run.start;
        // The dwords of the results that have been made ahead of their turn.
        let mut early = 0;
        while oldest < run.end {
            let chosen = self.choose(oldest..run.end.min(oldest + WINDOW), now, early);
            now = self.place(chosen, now);
            early += self.liveness.births[chosen];
            while oldest < run.end && self.nodes[oldest].is_placed {
                early -= self.liveness.births[oldest];
                oldest += 1;
            }
        }
    }

    fn list(&self, first: List) -> impl Iterator<Item = Link> {
        let link = |index: u32| self.links[index as usize];
        std::iter::successors(first.map(link), move |last| last.next.map(link))
    }

    fn prepend(&mut self, next: List, position: usize, delay: u32) -> List {
        self.links.push(Link { position: position as u32, delay, next });
        Some(self.links.len() as u32 - 1)
    }

    fn find_dependencies(&mut self, position: usize) {
        let inst = &self.insts[position];
        let cells = &self.liveness.cells;
        let flags = |mask: u8| (0..FLAG_COUNT).filter(move |flag| mask >> flag & 1 != 0).map(|flag| cells.count + flag);
        let memory = cells.count + FLAG_COUNT;
        let effect = match inst.op {
            Op::Send(send) => send.effect,
            Op::Await | Op::Machine(Opcode::SyncBar | Opcode::SyncAllWr) => Effect::Writes,
            _ => Effect::None,
        };
        for index in 0..inst.sources.len() {
            for cell in cells.read_by(inst, index) {
                self.read(cell, position, true);
            }
        }
        for flag in flags(inst.flags_read()) {
            self.read(flag, position, true);
        }
        for resource in cells.written_by(inst).chain(flags(inst.flags_written())) {
            self.write(resource, position);
        }
        match effect {
            Effect::Reads => self.read(memory, position, false),
            Effect::Writes => self.write(memory, position),
            Effect::None => {}
        }
    }

    fn read(&mut self, resource: usize, reader: usize, awaits_result: bool) {
        let Resource { writer, readers } = self.resources[resource];
        if let Some(writer) = writer {
            let delay = if awaits_result { self.nodes[writer as usize].timing.latency } else { 0 };
            self.order(writer, reader, delay);
        }
        self.resources[resource].readers = self.prepend(readers, reader, 0);
    }

    fn write(&mut self, resource: usize, position: usize) {
        let new = Resource { writer: Some(position as u32), readers: None };
        let Resource { writer, mut readers } = std::mem::replace(&mut self.resources[resource], new);
        if let Some(writer) = writer {
            self.order(writer, position, 0);
        }
        while let Some(index) = readers {
            let reader = self.links[index as usize];
            self.order(reader.position, position, 0);
            readers = reader.next;
        }
    }

    fn order(&mut self, earlier: u32, later: usize, delay: u32) {
        let earlier = earlier as usize;
        if earlier != later && !self.nodes[earlier].is_placed {
            self.nodes[earlier].successors = self.prepend(self.nodes[earlier].successors, later, delay);
            self.nodes[later].predecessors_left += 1;
        }
    }

    /// The first of the window is always ready.
    fn choose(&self, window: Range<usize>, now: u32, early: u32) -> usize {
        let rank = |node: &Node| (node.ready_at.max(now), Reverse(node.urgency));
        let mut best = window.start;
        let mut peak = 0;
        for position in window {
            let node = &self.nodes[position];
            peak = self.liveness.pressure[position].max(peak);
            if node.is_placed || node.predecessors_left > 0 || rank(node) >= rank(&self.nodes[best]) {
                continue;
            }
            let births = self.liveness.births[position];
            if births == 0 || peak + early + births <= self.room {
                best = position;
            }
        }
        best
    }

    /// Gives the time at which the next instruction can start.
    fn place(&mut self, position: usize, now: u32) -> u32 {
        let node = &mut self.nodes[position];
        node.is_placed = true;
        let start = node.ready_at.max(now);
        let Node { timing, mut successors, .. } = *node;
        while let Some(index) = successors {
            let link = self.links[index as usize];
            let successor = &mut self.nodes[link.position as usize];
            successor.predecessors_left -= 1;
            successor.ready_at = successor.ready_at.max(start + link.delay);
            successors = link.next;
        }
        self.out.push(self.insts[position]);
        start + timing.issue
    }
}
