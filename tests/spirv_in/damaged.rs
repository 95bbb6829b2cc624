//! A damaged module gets a diagnostic or compiles, and never panics.
//!
//! `SHADERLENS_MUTATIONS=100000 cargo test --test spirv_in damaged` tries more than the usual few.

use fastrand::Rng;
use shaderlens::{Compiled, Emit, compile};

use crate::from_glsl::SHADERS;
use crate::{glslang, optimized, request};

fn compiled(module: &[u8]) -> Compiled {
    let mut request = request(module);
    request.emit = Some(vec![Emit::Ir, Emit::Asm, Emit::Spirv, Emit::Glsl]);
    compile(&request)
}

#[test]
fn a_module_that_is_cut_short_is_refused_with_the_place() {
    let (name, text) = SHADERS[3];
    let Some(module) = glslang(name, text, &[]) else { return };
    for length in 0..module.len() {
        let refused = compiled(&module[..length]);
        assert!(!refused.ok && refused.diagnostics[0].message.contains("word "), "{length}: {:?}", refused.diagnostics);
    }
}

#[test]
fn a_member_without_an_offset_is_refused_however_far_away_it_is() {
    let text = "#version 450\n#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Points { vec2 points[]; };
        layout(buffer_reference) buffer Lists { Points lists[]; };
        layout(push_constant) uniform Root { Lists root; };
        void main() { gl_Position = root.lists[gl_InstanceIndex].points[gl_VertexIndex].xyxy; }";
    let Some(module) = glslang("a.vert", text, &[]) else { return };
    let words: Vec<u32> = module.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    // An `OpMemberDecorate` of five words, whose fourth is `Offset`.
    let offsets: Vec<usize> =
        (0..words.len() - 4).filter(|&at| words[at] == 5 << 16 | 72 && words[at + 3] == 35).collect();
    assert_eq!(offsets.len(), 3);
    for at in offsets {
        let without = [&module[..4 * at], &module[4 * (at + 5)..]].concat();
        assert!(!compiled(&without).ok);
    }
}

#[test]
fn the_other_byte_order_gives_the_same_code() {
    let (name, text) = SHADERS[0];
    let Some(module) = glslang(name, text, &[]) else { return };
    let swapped: Vec<u8> = module.chunks(4).flat_map(|word| word.iter().rev()).copied().collect();
    assert_eq!(compiled(&swapped).stages[0].asm, compiled(&module).stages[0].asm);
}

/// Most changes keep a word plausible, as a small number or another word of the module, so that they get past the index.
fn mutate(module: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut words: Vec<u32> = module.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    let at = random.usize(5..words.len());
    words[at] = match random.u8(..6) {
        0 => random.u32(..8),
        1 => words[at] ^ (1 << random.u32(..32)),
        2 => words[at].wrapping_add(1),
        3 => words[at].wrapping_sub(1),
        _ => words[random.usize(5..words.len())],
    };
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn no_damaged_word_causes_a_panic_or_an_internal_error() {
    let count = std::env::var("SHADERLENS_MUTATIONS").map_or(1000, |count| count.parse().unwrap());
    let mut modules = Vec::new();
    for (name, text) in SHADERS {
        let Some(plain) = glslang(name, text, &["-g0"]) else { return };
        modules.extend(optimized(&plain, &[]));
        modules.push(plain);
    }
    let fails = |&seed: &usize| {
        let damaged = mutate(&modules[seed % modules.len()], &mut Rng::with_seed(seed as u64));
        let Ok(result) = std::panic::catch_unwind(|| compiled(&damaged)) else { return true };
        let mut internal = result.diagnostics.iter().filter(|found| found.message.contains("internal error"));
        internal.next().inspect(|found| eprintln!("seed {seed}: {found}")).is_some()
    };
    let failed: Vec<usize> = (0..count).filter(fails).collect();
    assert!(failed.is_empty(), "seeds {failed:?} fail");
}
