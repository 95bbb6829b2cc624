//! Builds `send` instructions: gathers their payloads, and splits them into as many as the thread's width needs.

use intel_isa::message::{Lengths, Message};
use intel_isa::{Opcode, Region, Type};
use ir::Value;
use smallvec::SmallVec;

use super::Selector;
use super::emit::{Word, word_count};
use super::flags::{LIVE_PIXELS, Test};
use crate::mir::{Effect, GRF_BYTES, Grouping, Inst, Op, Operand, Place, Role, Send};

/// One parameter of a message. An operand that is null is left undefined.
#[derive(Clone, Copy)]
pub enum Item {
    Dword(Operand),
    /// The low 16 bits of each lane, packed into a register.
    Word(Operand),
    /// Likewise, the low byte.
    Byte(Operand),
    /// The two dwords of each lane, side by side.
    Pair([Operand; 2]),
}

pub type Items = SmallVec<[Item; 8]>;

impl Item {
    fn bytes(self, lanes: u8) -> u16 {
        match self {
            Self::Dword(_) => 4 * u16::from(lanes),
            Self::Word(_) | Self::Byte(_) => GRF_BYTES,
            Self::Pair(_) => 8 * u16::from(lanes),
        }
    }
}

/// The consecutive registers of one source of a message. The operand says where they begin for each group of lanes.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: Operand,
    pub registers: u8,
}

impl Run {
    pub const NONE: Self = Self { start: Operand::NULL, registers: 0 };

    /// Registers that all groups of lanes share.
    pub fn shared(block: Operand, registers: u8) -> Self {
        Self { start: block.with_region(Region::SCALAR), registers }
    }
}

#[derive(Clone, Copy)]
pub struct Request {
    /// How many lanes one message takes. A block message has one, and ignores the execution mask.
    pub lanes: u8,
    pub payload: Run,
    pub data: Run,
    pub response: Run,
    /// See [`Send`].
    pub computed: Operand,
    pub effect: Effect,
    /// Helpers and discarded pixels must not take part.
    pub needs_live_pixel: bool,
    pub is_in_pixel_order: bool,
    pub ends_thread: bool,
}

impl Request {
    pub fn new(lanes: u8, payload: Run, effect: Effect) -> Self {
        Self {
            lanes,
            payload,
            data: Run::NONE,
            response: Run::NONE,
            computed: Operand::NULL,
            effect,
            needs_live_pixel: false,
            is_in_pixel_order: false,
            ends_thread: false,
        }
    }
}

impl Selector<'_> {
    pub(super) fn items(&self, values: &[Value]) -> Items {
        values.iter().map(|&value| Item::Dword(self.stored(value))).collect()
    }

    /// `message` is given the first lane of each instruction.
    pub(super) fn send(&mut self, request: Request, message: impl Fn(u8) -> Message) {
        let Request { lanes, payload, data, response, computed, effect, is_in_pixel_order, .. } = request;
        let lengths = Lengths { payload: payload.registers, data: data.registers, response: response.registers };
        let total = if lanes == 1 { 1 } else { self.code.lanes };
        for first_lane in (0..total).step_by(lanes.into()) {
            let ends_thread = request.ends_thread && first_lane + lanes == total;
            let op = Op::Send(Send { message: message(first_lane), lengths, effect, is_in_pixel_order, ends_thread });
            let [destination, payload, data] = [response, payload, data].map(|run| run.start.starting_at(first_lane));
            let is_predicated = request.needs_live_pixel && self.analysis.tracks_pixels;
            let inst = self.push(op, destination, &[payload, data, computed]);
            *inst = Inst { lanes, first_lane, no_mask: lanes == 1, merges: first_lane > 0, ..*inst };
            if is_predicated {
                inst.predicate_on(Test { flag: LIVE_PIXELS, inverted: false });
            }
        }
    }

    /// How many of the first items already lie as a message of so many lanes wants them.
    pub(super) fn items_in_place(&self, items: &[Item], lanes: u8) -> usize {
        let Some(&Item::Dword(first)) = items.first() else { return 0 };
        if first.vreg().is_none() || first.is_scalar() || first.grouping.lanes < lanes {
            return 0;
        }
        let is_laid_out_in_groups = lanes == self.code.lanes || first.grouping.lanes == lanes;
        let follows = |&(item, index): &(&Item, u16)| {
            let wanted = first.displaced(index * item.bytes(lanes));
            (index == 0 || is_laid_out_in_groups) && matches!(*item, Item::Dword(own) if own == wanted)
        };
        items.iter().zip(0..).take_while(follows).count()
    }

    /// The registers that hold the items, which are copied unless they are in place.
    pub(super) fn gather(&mut self, items: &[Item], lanes: u8) -> Run {
        match items.first() {
            None => Run::NONE,
            Some(&Item::Dword(start)) if self.items_in_place(items, lanes) == items.len() => {
                self.code.vregs[start.vreg().expect("a register")].is_pinned = true;
                Run { start, registers: items.len() as u8 * lanes / 8 }
            }
            Some(_) => self.gather_afresh(items, lanes),
        }
    }

    /// For the second source of a message, which must not overlap the first.
    pub(super) fn gather_beside(&mut self, first: Run, items: &[Item], lanes: u8) -> Run {
        match items.first() {
            Some(Item::Dword(start)) if start.place == first.start.place => self.gather_afresh(items, lanes),
            _ => self.gather(items, lanes),
        }
    }

    /// For the message that ends the thread, whose registers must be free to move.
    pub(super) fn gather_for_end(&mut self, items: &[Item], lanes: u8) -> Run {
        let can_move = |start: Operand| {
            let info = start.vreg().map(|vreg| self.code.vregs[vreg]);
            let fills_register =
                info.is_some_and(|info| usize::from(info.registers) * 8 == items.len() * usize::from(self.code.lanes));
            fills_register && !matches!(info.map(|info| info.role), Some(Role::Payload(_)))
        };
        match items.first() {
            Some(&Item::Dword(start)) if can_move(start) => self.gather(items, lanes),
            _ => self.gather_afresh(items, lanes),
        }
    }

    pub(super) fn gather_afresh(&mut self, items: &[Item], lanes: u8) -> Run {
        let pitch: u16 = items.iter().map(|item| item.bytes(lanes)).sum();
        let run = self.run_of(pitch, lanes);
        let mut next = run.start;
        for &item in items {
            match item {
                Item::Dword(source) => self.fill(next, source),
                Item::Word(source) | Item::Byte(source) if source.place == Place::Null => {}
                Item::Word(source) => self.fill(Operand { ty: Type::UW, ..next }, source.typed(Type::UW)),
                Item::Byte(source) => {
                    // No immediate is a byte.
                    let source =
                        if source.constant().is_some() { self.alu(Opcode::Mov, Type::UD, &[source]) } else { source };
                    self.fill(Operand { ty: Type::UB, ..next }, source.typed(Type::UB));
                }
                Item::Pair([low, high]) => {
                    self.fill(next.with_region(Region::strided(2)), low);
                    self.fill(next.with_region(Region::strided(2)).displaced(4), high);
                }
            }
            next = next.displaced(item.bytes(lanes));
        }
        run
    }

    pub(super) fn fill(&mut self, part: Operand, source: Operand) {
        if source.place != Place::Null {
            self.copy(part, source).merges = true;
        }
    }

    /// New registers, with `pitch` bytes for each group of lanes.
    pub(super) fn run_of(&mut self, pitch: u16, lanes: u8) -> Run {
        let registers = (pitch / GRF_BYTES) as u8;
        let groups = self.code.lanes / lanes;
        let grouping = if groups > 1 { Grouping { lanes, pitch } } else { Grouping::NONE };
        Run { start: Operand { grouping, ..self.code.add(Role::Block, registers * groups) }, registers }
    }

    /// New registers for a response with so many dwords for each lane.
    pub(super) fn response(&mut self, dwords: u8, lanes: u8) -> Run {
        match dwords {
            0 => Run::NONE,
            1 => Run { start: self.code.per_lane(), registers: lanes / 8 },
            _ => self.run_of(4 * u16::from(dwords * lanes), lanes),
        }
    }

    /// One dword of each lane of a response. Groups that are narrower than an instruction could be are joined first.
    pub(super) fn component(&mut self, response: Run, index: u8, lanes: u8) -> Operand {
        let component = response.start.displaced(4 * u16::from(index * lanes));
        if component.grouping.lanes < 16 { self.alu(Opcode::Mov, Type::UD, &[component]) } else { component }
    }

    /// How many of a vector's first components it takes to have all that are read.
    pub(super) fn components_read(&self, value: Value) -> u8 {
        let read = self.analysis.facts[value].components & self.function.shape(value).full_mask() as u8;
        (u8::BITS - read.leading_zeros()) as u8
    }

    /// Defines a vector whose first `count` components are in a response.
    pub(super) fn define_from(&mut self, value: Value, response: Run, count: u8, lanes: u8) {
        let components = word_count(self.function.shape(value)) as u8;
        let word =
            |index| if index < count { Word::at(self.component(response, index, lanes)) } else { Word::UNDEFINED };
        let words: SmallVec<[Word; 4]> = (0..components).map(word).collect();
        self.define_words(value, words);
    }
}
