//! Vertices and patches pass between stages in the unified return buffer (URB), which is read and written by messages.

use std::collections::BTreeMap;

use ir::*;
use machine::subject::Subject;
use middle::lower::offsets::sum_of_steps;
use middle::lower::varyings::Slot;
use middle::lower::words::{Words, word_count};
use source::Diagnostic;

use super::texture::TEXEL;
use super::{Channels, Context, inherit_first, or_undef};
use crate::abi::{EntryLayout, Field};
use crate::intrinsic::Intrinsic;
use crate::refusal;

/// A message's own offset is below this.
const SLOTS_IN_REACH: u32 = 2048;
const MAX_LOCATIONS: u32 = 256;

/// Of a stage's inputs or its outputs.
pub(super) fn entry_layout(shader: &Shader, mode: Mode) -> Result<EntryLayout, Diagnostic> {
    let mut layout = EntryLayout::default();
    if mode == Mode::In && shader.stage == Stage::Vertex {
        return Ok(layout);
    }
    for variable in shader.variables.values().filter(|variable| variable.mode == mode) {
        let decorations = &variable.decorations;
        if decorations.builtin == Some(Builtin::ClipDistance) {
            layout.clip_distances = shader.types.scalar_count(shader.varying_type(variable));
        }
        if decorations.unlocated_builtin().is_some() {
            continue;
        }
        let locations = if decorations.patch { &mut layout.patch_locations } else { &mut layout.locations };
        for scalar in shader.varying_scalars(variable) {
            if let Channel(Varying::Location(location), _) = scalar.first {
                *locations = (location + 1).max(*locations);
            }
        }
        if *locations > MAX_LOCATIONS {
            return Err(refusal(Some(variable.span), "so high a location between these stages"));
        }
    }
    Ok(layout)
}

/// A place in an entry.
#[derive(Clone, Copy)]
pub(super) struct UrbPlace {
    pub handle: Value,
    /// The computed and the constant part of the offset, in slots.
    pub base: Value,
    pub slot: u32,
}

impl UrbPlace {
    pub fn further(self, slots: u32) -> Self {
        Self { slot: self.slot + slots, ..self }
    }

    /// The same place, with an offset that a message can hold.
    fn within_reach(self, b: &mut Builder) -> Self {
        if self.slot < SLOTS_IN_REACH {
            return self;
        }
        Self { base: expr!(b, (iadd {self.base} {self.slot})), slot: 0, ..self }
    }
}

/// An input or output that is accessed where it lies.
struct InPlace {
    /// Where its vertex or its patch begins, moved on by any computed indices that step over whole slots.
    start: UrbPlace,
    /// What the other computed indices add, in dwords.
    computed_dwords: Option<Value>,
    layout: EntryLayout,
}

impl Context<'_> {
    fn locate(&mut self, b: &mut Builder, slot: &Slot, mode: Mode) -> InPlace {
        let interface = &self.lowered.interface;
        let layout = if mode == Mode::Out { interface.outputs } else { interface.inputs };
        let zero = b.word(0);
        let mut start = match (b.shader.stage, mode, slot.vertex) {
            (Stage::Geometry, _, Some(vertex)) => {
                UrbPlace { handle: self.vertex_handle(b, vertex), base: zero, slot: 0 }
            }
            (Stage::Mesh, _, Some(index)) => self.mesh_record(b, slot.decorations.per_primitive, index),
            (Stage::TessControl, Mode::In, Some(vertex)) => {
                UrbPlace { handle: self.word(b, Intrinsic::PatchHandle, &[vertex]), base: zero, slot: 0 }
            }
            (_, _, Some(vertex)) => UrbPlace {
                handle: self.shared(b, Field::Header, 0),
                base: expr!(b, (imul vertex {layout.vertex_slots()})),
                slot: layout.patch_slots(),
            },
            (_, _, None) => UrbPlace { handle: self.shared(b, Field::Header, 0), base: zero, slot: 0 },
        };
        let mut computed_dwords = sum_of_steps(b, &slot.place.steps);
        if let Some(dwords) = computed_dwords {
            if matches!(slot.decorations.builtin, Some(Builtin::TessLevelOuter | Builtin::TessLevelInner)) {
                computed_dwords = Some(b.ineg(dwords));
            } else if slot.place.steps.iter().all(|step| step.stride.is_multiple_of(4)) {
                start.base = expr!(b, (iadd {start.base} (ushr dwords 2)));
                computed_dwords = None;
            }
        }
        InPlace { start, computed_dwords, layout }
    }

    /// The dword of its vertex or its patch that holds one word of an access.
    fn dword_of(&mut self, b: &Builder, layout: EntryLayout, slot: &Slot, word: u32) -> u32 {
        let channel = slot.at(slot.place.offset + word);
        let dword = match slot.vertex {
            _ if b.shader.stage == Stage::Mesh => {
                let (records, _) = self.lowered.interface.mesh.records(slot.decorations.per_primitive);
                records.word(channel)
            }
            Some(_) => layout.vertex_dword(channel),
            None => layout.patch_dword(channel),
        };
        dword.unwrap_or_else(|| self.refuse_channel(b, channel))
    }

    /// For a channel that has no place in an entry. Gives a dword to go on with.
    fn refuse_channel(&mut self, b: &Builder, Channel(varying, _): Channel) -> u32 {
        match varying {
            Varying::Builtin(Builtin::ClipDistance | Builtin::CullDistance, _) => {
                self.refuse(b, "more than eight clip and cull distances")
            }
            Varying::Builtin(builtin, _) => self.refuse_builtin(b, builtin),
            Varying::Location(_) => self.refuse(b, "this location between these stages"),
        }
        0
    }

    pub(super) fn read_in_place(&mut self, b: &mut Builder, load: Value, slot: &Slot) -> Words {
        let mode = b.shader.pointee(b.function().args(load)[0]).mode;
        let InPlace { start, computed_dwords, layout } = self.locate(b, slot, mode);
        // Other invocations of a control or mesh shader write its outputs, whereas inputs never change.
        let op = if mode == Mode::Out { Op::target_load } else { Op::target_value };
        let mut last_read: Option<(u32, Value)> = None;
        let mut words = Words::new();
        for word in 0..word_count(b.shape(load)) {
            let dword = self.dword_of(b, layout, slot, word);
            if let Some(computed) = computed_dwords {
                let (place, channel) = computed_place(b, start, computed, dword);
                let four = self.read_slot(b, op, place);
                words.push(b.dynamic_channel(four, channel));
                continue;
            }
            let four = match last_read {
                Some((slot, four)) if slot == dword / 4 => four,
                _ => self.read_slot(b, op, start.further(dword / 4)),
            };
            last_read = Some((dword / 4, four));
            words.push(b.channel(four, dword as u8 % 4));
        }
        words
    }

    pub(super) fn read_slot(&mut self, b: &mut Builder, op: Op, place: UrbPlace) -> Value {
        let UrbPlace { handle, base, slot } = place.within_reach(b);
        self.emit(b, op, Intrinsic::UrbRead { slot: slot as u16 }, TEXEL, &[handle, base])
    }

    /// A control or mesh shader's store. It must leave the other dwords of a slot as they are.
    pub(super) fn write_in_place(&mut self, b: &mut Builder, slot: &Slot, words: &[Option<Value>]) {
        let InPlace { start, computed_dwords, layout } = self.locate(b, slot, Mode::Out);
        let mut slots = BTreeMap::<u32, Channels>::new();
        for (&word, index) in words.iter().zip(0..) {
            let Some(word) = word else { continue };
            let dword = self.dword_of(b, layout, slot, index);
            match computed_dwords {
                Some(computed) => self.write_dword(b, start, computed, dword, word),
                None => slots.entry(dword / 4).or_default()[dword as usize % 4] = Some(word),
            }
        }
        for (slot, channels) in slots {
            let mask = channels.iter().zip(0..).map(|(word, channel)| u32::from(word.is_some()) << channel).sum();
            let mask = (mask != 0xf).then(|| b.word(mask));
            let words = or_undef(b, channels);
            self.write_urb(b, start.further(slot), mask, &words, false);
        }
    }

    /// Writes the dword that is `computed + constant` dwords after `start`.
    pub(super) fn write_dword(
        &mut self,
        b: &mut Builder,
        start: UrbPlace,
        computed: Value,
        constant: u32,
        word: Value,
    ) {
        let (place, channel) = computed_place(b, start, computed, constant);
        let mask = expr!(b, (ishl 1 channel));
        self.write_urb(b, place, Some(mask), &[word; 4], false);
    }

    pub(super) fn write_urb(
        &mut self,
        b: &mut Builder,
        place: UrbPlace,
        mask: Option<Value>,
        words: &[Value],
        ends_thread: bool,
    ) {
        let UrbPlace { handle, base, slot } = place.within_reach(b);
        let mask = match mask {
            Some(mask) => expr!(b, (ishl mask 16)),
            None => b.undef(Shape::WORD),
        };
        let write = Intrinsic::UrbWrite { slot: slot as u16, ends_thread };
        self.effect(b, write, &[&[handle, base, mask], words].concat());
    }

    /// Writes the outputs that have been stored, two slots to a message.
    pub(super) fn write_vertex(&mut self, b: &mut Builder, start: UrbPlace, ends_thread: bool) {
        let layout = self.lowered.interface.outputs;
        let mut slots = BTreeMap::<u32, (Option<Varying>, Channels)>::new();
        // The clipper reads the header. A thread that has no outputs still needs a message to end with.
        if self.destination.is_rasterized || self.outputs.is_empty() {
            slots.insert(0, (None, [Some(b.word(0)); 4]));
        }
        for (varying, words) in std::mem::take(&mut self.outputs) {
            for (word, channel) in words.into_iter().zip(0..).filter(|(word, _)| word.is_some()) {
                let channel = Channel(varying, channel);
                let dword = layout.vertex_dword(channel).unwrap_or_else(|| self.refuse_channel(b, channel));
                let (subject, channels) = slots.entry(dword / 4).or_default();
                *subject = Some(varying);
                channels[dword as usize % 4] = word;
            }
        }

        while let Some((slot, (mut subject, channels))) = slots.pop_first() {
            let mut words = Words::from_slice(&or_undef(b, channels));
            inherit_first(b, channels);
            if let Some((next_subject, next)) = slots.remove(&(slot + 1)) {
                words.extend(or_undef(b, next));
                if subject.is_none() {
                    subject = next_subject;
                    inherit_first(b, next);
                }
            }
            self.about(b, subject.map_or(Subject::Abi("the vertex header"), Subject::Output));
            self.write_urb(b, start.further(slot), None, &words, ends_thread && slots.is_empty());
        }
    }

    pub(super) fn end_vertex(&mut self, b: &mut Builder) {
        self.about(b, Subject::Abi("where this vertex's outputs go"));
        let start = UrbPlace { handle: self.per_lane(b, Field::OutputHandles), base: b.word(0), slot: 0 };
        self.write_vertex(b, start, true);
    }

    /// Keeps the lanes that have no vertex out of the shader, and ends with a write to a dword that nothing reads.
    pub(super) fn end_control(&mut self, b: &mut Builder) {
        let vertices = b.shader.info.output_vertices.unwrap_or(1);
        if !vertices.is_multiple_of(self.lanes) {
            self.about(b, Subject::Abi("the lanes that have a vertex"));
            let body = b.take_instructions();
            let has_vertex = expr!(b, (ult {self.lane_in_group(b)} vertices));
            b.begin_if(has_vertex);
            for value in body {
                b.keep(value);
            }
            b.end_if();
        }
        self.about(b, Subject::Abi("the end of the thread"));
        let zero = b.word(0);
        let header = UrbPlace { handle: self.shared(b, Field::Header, 0), base: zero, slot: 0 };
        self.write_urb(b, header, None, &[zero], true);
    }
}

/// The slot that is `computed + constant` dwords after `start`, and the channel in it.
pub(super) fn computed_place(b: &mut Builder, start: UrbPlace, computed: Value, constant: u32) -> (UrbPlace, Value) {
    let dword = expr!(b, (iadd computed constant));
    let base = expr!(b, (iadd {start.base} (ushr dword 2)));
    (UrbPlace { base, ..start }, expr!(b, (iand dword 3)))
}
