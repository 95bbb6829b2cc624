//! Vertices and patches as entries of the URB, and what the stream-out unit makes of them.

use std::collections::BTreeMap;

use half::f16;
use intel::abi::EntryLayout;
use ir::{Builtin, Channel, Mode, Varying, Varyings};
use run::engine::{Primitive, Vertex};

use super::Launcher;
use crate::thread::channels;

/// In dwords.
pub(super) const SLOT: usize = 4;

pub(super) fn blank_entry(slots: u32) -> Vec<Option<u32>> {
    vec![None; SLOT * slots as usize]
}

pub(super) fn vertex_entry(layout: EntryLayout, vertex: &Varyings) -> Vec<Option<u32>> {
    filled_entry(layout.vertex_slots(), vertex, |channel| layout.vertex_dword(channel))
}

pub(super) fn patch_entry(layout: EntryLayout, patch: &Primitive) -> Vec<Option<u32>> {
    let mut entry = filled_entry(layout.patch_slots(), &patch.patch, |channel| layout.patch_dword(channel));
    entry.extend(patch.vertices.iter().flat_map(|vertex| vertex_entry(layout, vertex)));
    entry
}

fn filled_entry(slots: u32, varyings: &Varyings, place: impl Fn(Channel) -> Option<u32>) -> Vec<Option<u32>> {
    let mut entry = blank_entry(slots);
    for (&channel, &word) in &varyings.0 {
        if let Some(dword) = place(channel) {
            entry[dword as usize] = Some(word);
        }
    }
    entry
}

/// The vertices that follow one another from a slot of an entry.
pub(super) fn vertices_from(
    entry: &[Option<u32>],
    slot: u32,
    layout: EntryLayout,
) -> impl Iterator<Item = &[Option<u32>]> {
    entry[SLOT * slot as usize..].chunks(SLOT * layout.vertex_slots() as usize)
}

/// What a dword of an entry stands for. A shading rate is held as two half floats.
pub(super) fn output_word(channel: Channel, dword: u32) -> u32 {
    if channel.0 != Varying::Builtin(Builtin::PrimitiveShadingRate, 0) {
        return dword;
    }
    let [width, height] = [dword, dword >> 16].map(|half| (f16::from_bits(half as u16).to_f32() as u32).max(1).ilog2());
    width << 2 | height
}

impl Launcher<'_> {
    /// The shader's outputs for a vertex, or else for the patch, that have been written to an entry.
    fn outputs(&self, of_patch: bool, entry: &[Option<u32>]) -> Varyings {
        let layout = self.program.interface.outputs;
        let variables = self.shader.variables.values();
        let outputs = variables.filter(|variable| variable.mode == Mode::Out && variable.decorations.patch == of_patch);
        let scalars = outputs.flat_map(|variable| self.shader.varying_scalars(variable));
        let written = |channel: Channel| {
            let dword = if of_patch { layout.patch_dword(channel) } else { layout.vertex_dword(channel) };
            Some((channel, output_word(channel, (*entry.get(dword? as usize)?)?)))
        };
        Varyings(scalars.flat_map(|scalar| scalar.channels()).filter_map(written).collect())
    }

    pub(super) fn patch_outputs(&self, entry: &[Option<u32>]) -> Varyings {
        self.outputs(true, entry)
    }

    pub(super) fn vertex(&self, entry: &[Option<u32>], stream: u32) -> Vertex {
        let stored = self.stream_out(entry, stream);
        let captured = self.capture.words.iter().map(|word| stored.get(&(word.buffer, word.offset)).copied());
        Vertex { outputs: self.outputs(false, entry), captured: captured.collect(), stream, starts_strip: false }
    }

    /// What the declarations append for a vertex, by buffer and byte offset.
    fn stream_out(&self, entry: &[Option<u32>], stream: u32) -> BTreeMap<(usize, u32), u32> {
        let mut stored = BTreeMap::new();
        let mut offsets = [0; 4];
        let declarations = &self.program.interface.stream_out;
        for declaration in declarations.iter().filter(|declaration| declaration.stream == stream) {
            let offset = &mut offsets[declaration.buffer];
            for component in channels(declaration.component_mask.into()) {
                let word = declaration.slot.and_then(|slot| *entry.get(SLOT * slot as usize + component)?);
                stored.extend(word.map(|word| ((declaration.buffer, *offset), word)));
                *offset += 4;
            }
        }
        stored
    }
}
