//! A fragment shader's payload, its discards, and its writes to the render targets.

use intel_isa::message::{Message, RenderTargetMode, RenderTargetWrite};
use intel_isa::{Condition, Flag, Opcode, Predicate, PredicateControl, Region, Type};
use ir::{Channel, Op, Value};
use smallvec::SmallVec;

use super::Selector;
use super::flags::{Comparison, LIVE_PIXELS, Test, is_comparison};
use super::message::{Item, Request};
use crate::abi::{Field, Sampling};
use crate::intrinsic::Intrinsic;
use crate::mir::{self, Effect, GRF_BYTES, Operand};

/// The dwords of [`Field::Subspans`].
const SAMPLE_NUMBERS: u8 = 0;
const FIRST_POSITION: u8 = 2;
const PIXEL_MASK: u8 = 7;

const IS_LIVE: Test = Test { flag: LIVE_PIXELS, inverted: false };

impl Selector<'_> {
    /// The low 16 bits of a dword of one half's subspans.
    fn subspan_word(&mut self, half: u8, dword: u8) -> Operand {
        self.field(Field::Subspans { half }).element(dword).typed(Type::UW)
    }

    pub(super) fn find_live_pixels(&mut self) {
        for (half, flag) in (0..self.halves()).zip([LIVE_PIXELS, Flag::F1_1]) {
            let covered = self.subspan_word(half, PIXEL_MASK);
            self.copy(Operand::flag(flag, 16), covered);
        }
    }

    pub(super) fn sample_numbers(&mut self, value: Value) {
        let low = self.subspan_word(0, SAMPLE_NUMBERS);
        let high = self.subspan_word(self.halves() - 1, SAMPLE_NUMBERS);
        let numbers = self.join_words(low, high);
        self.define(value, numbers);
    }

    /// Adds each pixel's place in its subspan to the subspan's. Two words are made for each lane, so that those that count
    /// lie a dword apart, as the float pipe wants them.
    pub(super) fn pixel_position(&mut self, value: Value, axis: u8) {
        let positions = self.prepared(Intrinsic::PixelPosition(axis), |this| {
            let lanes = this.code.lanes.min(16);
            let positions = this.code.block(this.code.lanes);
            let within = Operand::immediate([0x0100_0100, 0x0101_0000][usize::from(axis)], Type::V);
            for half in 0..this.halves() {
                let corners = this.subspan_word(half, FIRST_POSITION).displaced(2 * u16::from(axis));
                let words = Operand { ty: Type::UW, ..positions.starting_at(16 * half) };
                let sources = [corners.with_region(Region::new(2, 8, 0)), within];
                this.unmasked(Opcode::Add, 2 * lanes, words, &sources).merges = half > 0;
            }
            positions
        });
        self.define_by_move(value, positions.typed(Type::UW));
    }

    /// The payload has the two weights of eight lanes, and then those of the next eight.
    pub(super) fn barycentric(&mut self, value: Value, is_linear: bool, at: Sampling, vertex: u8) {
        let weights = self.prepared(Intrinsic::Barycentric { is_linear, at, vertex }, |this| {
            let count = this.code.lanes / 8;
            let eight_lanes = |group: u8| {
                let field = this.field(Field::Barycentrics { half: group / 2, is_linear, at });
                field.displaced(u16::from(group % 2 * 2 + vertex) * GRF_BYTES)
            };
            let groups: SmallVec<[Operand; 4]> = (0..count).map(eight_lanes).collect();
            if let [only] = groups[..] { only } else { this.join_groups(&groups) }
        });
        self.define(value, weights);
    }

    pub(super) fn interpolate(&mut self, value: Value, Channel(varying, channel): Channel) {
        let plane = self.field(Field::Setup(varying)).typed(Type::F);
        let [to_second, to_third, at_first] = [0, 1, 3].map(|term| plane.element(4 * channel + term));
        let args = self.args(value);
        let partial = self.alu(Opcode::Mad, Type::F, &[at_first, to_second, self.float(args[0])]);
        let whole = self.alu(Opcode::Mad, Type::F, &[partial, to_third, self.float(args[1])]);
        self.define(value, whole);
    }

    pub(super) fn is_helper(&mut self, value: Value) {
        if !self.analysis.tracks_pixels {
            return self.define(value, Operand::dword(0));
        }
        let result = self.code.per_lane();
        self.push(mir::Op::Machine(Opcode::Sel), result, &[Operand::dword(0), Operand::dword(!0)])
            .predicate_on(IS_LIVE);
        self.define(value, result);
    }

    /// Takes pixels out of the live ones, and halts the lanes that nothing needs any longer.
    pub(super) fn discard(&mut self, value: Value) {
        let condition = self.args(value)[0];
        let is_demotion = self.function[value].op == Op::demote_if;
        let keeps_quads = is_demotion || (self.analysis.needs_helpers && !self.analysis.must_stop_discarded);
        // Where the helpers are needed and the discarded pixels must stop, the flag cannot tell the two apart.
        let stops_exactly = !keeps_quads && (self.analysis.needs_helpers || self.analysis.must_stop_discarded);
        self.has_halted = true;

        let opposite = self.opposite_comparison(condition);
        let survives = opposite.unwrap_or_else(|| self.is_false(condition));
        self.compare_into(LIVE_PIXELS, survives).predicate_on(IS_LIVE);
        if stops_exactly {
            let test = self.test(condition);
            return self.control(Opcode::Halt).predicate_on(test);
        }
        let halt = self.control(Opcode::Halt);
        halt.predicate_on(IS_LIVE.opposite());
        if keeps_quads {
            halt.predicate = Some(Predicate { control: PredicateControl::Any(4), inverted: true });
        }
    }

    /// Stops the lanes of a task shader that has launched its meshes.
    pub(super) fn terminate(&mut self, value: Value) {
        self.has_halted = true;
        let test = self.test(self.args(value)[0]);
        self.control(Opcode::Halt).predicate_on(test);
    }

    /// Halted lanes come back only once every lane has halted.
    pub(super) fn resume_halted(&mut self) {
        if std::mem::take(&mut self.has_halted) {
            self.control(Opcode::Halt);
        }
    }

    /// An instruction names only one flag, so a condition reaches another by way of a register.
    fn is_false(&mut self, condition: Value) -> Comparison {
        let holds = self.code.per_lane();
        if is_comparison(self.function[condition].op) {
            let Comparison { condition: relation, sources } = self.comparison(condition);
            let flag = self.claim_flag(None);
            self.push(mir::Op::Machine(Opcode::Cmp), holds.typed(sources[0].ty), &sources).set_flag(flag, relation);
        } else {
            let test = self.test(condition);
            self.push(mir::Op::Machine(Opcode::Sel), holds, &[Operand::dword(!0), Operand::dword(0)])
                .predicate_on(test);
        }
        Comparison { condition: Condition::Eq, sources: [holds.typed(Type::UW), Operand::dword(0)] }
    }

    pub(super) fn write_render_target(
        &mut self,
        value: Value,
        target: Option<u8>,
        has_two_sources: bool,
        is_last: bool,
    ) {
        self.resume_halted();
        let lanes = if has_two_sources { 8 } else { self.code.lanes.min(16) };
        let mut items = self.items(self.args(value));
        if let (true, Item::Dword(mask)) = (self.interface.writes_sample_mask, items[0]) {
            items[0] = Item::Word(mask);
        }
        if let (true, Some(last @ &mut Item::Dword(stencil))) = (self.interface.writes_stencil, items.last_mut()) {
            *last = Item::Byte(stencil);
        }
        let payload = if is_last { self.gather_for_end(&items, lanes) } else { self.gather(&items, lanes) };
        if let (true, Item::Word(mask)) = (has_two_sources && self.code.lanes > lanes, items[0]) {
            // The register has room for the masks of sixteen lanes, and the message for the upper eight reads its upper half.
            let upper_half = Operand { ty: Type::UW, ..payload.start }.displaced(GRF_BYTES / 2);
            self.fill(upper_half, mask.typed(Type::UW));
        }
        // Writes to a pixel must keep the order of their primitives.
        let request = Request {
            needs_live_pixel: true,
            is_in_pixel_order: true,
            ends_thread: is_last,
            ..Request::new(lanes, payload, Effect::Writes)
        };
        self.send(request, |first_lane| {
            let mode = match lanes {
                16 => RenderTargetMode::Simd16,
                _ if !has_two_sources => RenderTargetMode::Simd8,
                _ if first_lane % 16 == 0 => RenderTargetMode::DualSourceLow,
                _ => RenderTargetMode::DualSourceHigh,
            };
            Message::RenderTarget(RenderTargetWrite {
                mode,
                surface: target.unwrap_or(0),
                target: target.unwrap_or(0),
                is_upper_half: first_lane >= 16,
                is_last,
                has_first_alpha: false,
                is_null: target.is_none(),
            })
        });
    }
}
