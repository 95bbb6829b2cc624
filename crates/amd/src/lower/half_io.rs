//! Lets the texture unit and the colour exports convert half floats, which then also arrive and leave in pairs. Needs
//! scalar IR that has been cleaned up.

use ir::*;
use middle::lower::words::Words;
use middle::opt::{is_half_constant, is_widened_half};
use middle::pipeline::Passes;

use super::Lowered;
use crate::intrinsic::{Intrinsic, Intrinsics, Texels};
use crate::isa::{self, ExportTarget};

const COLOURS: u8 = 8;

pub(super) fn narrow(passes: &mut Passes, lowered: &mut Lowered) {
    if !passes.census().has_at(Op::f2f, 16) {
        return;
    }
    let mut progress = passes.run_unless_skipped("amd_sample_halves", |shader| sample(shader, &mut lowered.intrinsics));
    if !lowered.has_integer_outputs {
        progress |= passes.run_unless_skipped("amd_export_halves", |shader| export(shader, lowered));
    }
    if progress {
        passes.clean_up();
    }
}

/// The vector that a value is one component of, and which.
fn component(function: &Function, value: Value) -> Option<(Value, u8)> {
    let Inst { imm: Imm::Swizzle([channel, ..]), shape: Shape::WORD, .. } = function[value] else { return None };
    Some((function.args(value)[0], channel))
}

/// How the components of a vector are read.
#[derive(Clone, Copy, Default)]
struct Reads {
    /// A bit for each that is rounded to a half float.
    rounded: u8,
    needs_all_bits: bool,
}

fn reads(function: &Function) -> SideTable<Value, Reads> {
    let mut reads = SideTable::<Value, Reads>::default();
    function.walk(function.body, &mut |value| {
        if component(function, value).is_some() {
            return;
        }
        let Inst { op, shape, flags, .. } = function[value];
        let rounds = op == Op::f2f && shape.bits == 16 && !flags.intersects(Flags::EXACT);
        for &arg in function.args(value) {
            match component(function, arg) {
                Some((vector, channel)) if rounds => reads[vector].rounded |= 1 << channel,
                Some((vector, _)) => reads[vector].needs_all_bits = true,
                None => reads[arg].needs_all_bits = true,
            }
        }
    });
    reads
}

/// The same lookup with `d16`, if it has that form.
fn with_halves(mut lookup: Intrinsic, channels: u8) -> Option<Intrinsic> {
    let Intrinsic::Image { opcode, dmask, tfe: false, texels, .. } = &mut lookup else { return None };
    if *texels != Texels::Floats || opcode.has(isa::Flags::GATHER) {
        return None;
    }
    *dmask = channels;
    *texels = Texels::Halves;
    Some(lookup)
}

fn sample(shader: &mut Shader, intrinsics: &mut Intrinsics) -> bool {
    let reads = reads(&shader.function);
    let mut halves = SideTable::<Value, [Option<Value>; 4]>::default();
    rewrite(shader, |b, value| {
        let function = b.function();
        let op = function[value].op;
        if op == Op::f2f {
            let source = component(function, function.args(value)[0]);
            return source.and_then(|(texel, channel)| halves[texel][usize::from(channel)]).into();
        }
        let Reads { rounded: channels @ 1.., needs_all_bits: false } = reads[value] else { return Action::Keep };
        if let Some(lookup) = intrinsics.of(function, value).and_then(|lookup| with_halves(lookup, channels)) {
            let shape = Shape::new(32, channels.count_ones().div_ceil(2) as u8);
            let operands = function.copy_args(value);
            let words = b.emit(op, shape, intrinsics.intern(lookup), &operands);
            for (channel, place) in (0..4).filter(|channel| channels >> channel & 1 != 0).zip(0u8..) {
                let word = b.channel(words, place / 2);
                let split = if place % 2 == 0 { Op::unpack_32_2x16_split_x } else { Op::unpack_32_2x16_split_y };
                halves[value][channel] = Some(b.alu(split, &[word]));
            }
        }
        Action::Keep
    })
}

fn export(shader: &mut Shader, lowered: &mut Lowered) -> bool {
    rewrite_where(
        shader,
        |inst| inst.op == Op::target_effect,
        |b, value| {
            let function = b.function();
            let Some(Intrinsic::Export { target: target @ ExportTarget(colour @ ..COLOURS), done, .. }) =
                lowered.intrinsics.of(function, value)
            else {
                return Action::Keep;
            };
            let channels = function.copy_args(value);
            let is_widened = |&channel: &Value| is_widened_half(function, channel);
            let is_half = |channel: &Value| {
                is_widened(channel) || is_half_constant(function, *channel) || function[*channel].op == Op::undef
            };
            if !channels.iter().all(is_half) || !channels.iter().any(is_widened) {
                return Action::Keep;
            }
            let imm = lowered.intrinsics.intern(Intrinsic::Export { target, done, has_halves: true });
            let mut words: Words = channels.chunks(2).map(|pair| pack(b, [pair[0], pair[1]])).collect();
            words.resize(4, b.undef(Shape::WORD));
            b.emit(Op::target_effect, Shape::NONE, imm, &words);
            lowered.interface.half_colours |= 1 << colour;
            Action::Remove
        },
    )
}

/// Two channels that hold half floats, as one word.
fn pack(b: &mut Builder, channels: [Value; 2]) -> Value {
    let halves = channels.map(|channel| (b.function()[channel].op != Op::undef).then(|| b.f2f(channel, 16)));
    match halves {
        [None, None] => channels[0],
        [Some(only), None] | [None, Some(only)] => b.pack_32_2x16_split(only, only),
        [Some(low), Some(high)] => b.pack_32_2x16_split(low, high),
    }
}
