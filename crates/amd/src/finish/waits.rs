//! A register that a load has yet to write, or an export to read, must be left alone.

use super::counters::{Counter, Counts, EventKind, WaitRules};
use super::{Line, RegSet};
use crate::isa::{Flags, Format, Instruction};

/// The registers that are busy until the counter has fallen to `later`.
#[derive(Clone, Copy, PartialEq)]
struct Event {
    kind: EventKind,
    counter: Counter,
    /// How many events are sure to finish after this one.
    later: u8,
    registers: RegSet,
}

impl Event {
    /// Vector loads of all kinds are counted off in order, although they may reach their registers out of order.
    fn finishes_before(&self, next: &Self) -> bool {
        let is_same_queue = self.kind == next.kind || (self.kind.is_vector_load() && next.kind.is_vector_load());
        is_same_queue && self.counter == next.counter
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Outstanding {
    events: Vec<Event>,
    /// The registers of all events.
    busy: RegSet,
}

impl Outstanding {
    pub fn join(&mut self, other: &Self) {
        for &event in &other.events {
            self.add(event);
        }
    }

    fn add(&mut self, event: Event) {
        self.busy |= event.registers;
        match self.events.iter_mut().find(|known| known.kind == event.kind && known.later == event.later) {
            Some(known) => known.registers |= event.registers,
            None => self.events.push(event),
        }
    }

    /// Gives a line the waits that it needs, and records the event that it starts.
    pub fn issue(&mut self, line: &mut Line, rules: &WaitRules) {
        let kind = EventKind::of(&line.instruction);
        let mut counts = Counts::NONE;
        if self.busy.intersects(line.reads | line.writes) {
            counts = self.needed_wait(line, kind, rules);
            self.wait(counts);
        }

        let Instruction { opcode, modifiers, .. } = &mut line.instruction;
        if opcode.format() == Format::Vinterp {
            // Interpolation has a field of its own for this counter.
            modifiers.wait = counts[Counter::Export];
            counts[Counter::Export] = Counts::NONE[Counter::Export];
        } else if opcode.has(Flags::WAIT) {
            self.wait(Counts::awaited_by(*opcode, modifiers.imm));
        }
        line.waits.clear();
        if counts != Counts::NONE {
            line.waits = (rules.instructions)(counts);
        }

        if let Some(kind) = kind {
            let registers = if kind.is_export() { line.reads | RegSet::EXEC } else { line.writes };
            self.start(Event { kind, counter: rules.counter(kind), later: 0, registers });
        }
    }

    fn needed_wait(&self, line: &Line, kind: Option<EventKind>, rules: &WaitRules) -> Counts {
        let mut counts = Counts::NONE;
        for event in &self.events {
            // A load may overwrite the result of an earlier one that is sure to arrive first.
            let is_in_order = match event.kind {
                earlier if Some(earlier) != kind => false,
                EventKind::ScalarLoad => false,
                earlier => rules.loads_write_in_order || !earlier.is_vector_load(),
            };
            let reads_too_soon = !event.kind.is_export() && event.registers.intersects(line.reads);
            let writes_too_soon = !is_in_order && event.registers.intersects(line.writes);
            if reads_too_soon || writes_too_soon {
                counts[event.counter] = event.later.min(counts[event.counter]);
            }
        }
        counts
    }

    fn start(&mut self, event: Event) {
        if event.kind != EventKind::ScalarLoad {
            for earlier in self.events.iter_mut().filter(|earlier| earlier.finishes_before(&event)) {
                earlier.later += 1;
            }
            // The wave stalls rather than let a counter overflow, which finishes the oldest events.
            self.wait(Counts::NONE);
        }
        if !event.registers.is_empty() {
            self.add(event);
        }
    }

    /// Forgets the events that are sure to have finished once the counters are at most `counts`.
    fn wait(&mut self, counts: Counts) {
        self.events.retain(|event| event.later < counts[event.counter]);
        self.busy = self.events.iter().fold(RegSet::EMPTY, |busy, event| busy | event.registers);
    }
}
