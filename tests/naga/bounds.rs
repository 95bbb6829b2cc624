//! WGSL's accesses stay within their arrays and textures, on the engines and in what is written out.

use serde_json::json;
use shaderlens::{Emit, Engine, Job, Request, compile, run};

use crate::{accepted, request};

/// The source, and the GLSL that is written from it. GLSL clamps nothing of itself.
fn routes(text: &str) -> [Request; 2] {
    let mut source = request("a.wgsl", text);
    source.emit = Some(vec![Emit::Glsl]);
    let stage = accepted(compile(&source)).stages.remove(0);
    [source, request("a.comp", &stage.glsl.unwrap())]
}

fn job(value: serde_json::Value) -> Job {
    serde_json::from_value(value).unwrap()
}

#[test]
fn a_store_beyond_an_array_spares_its_neighbour() {
    let text = "struct Block { i: u32, a: array<u32, 4>, neighbour: u32, rest: array<u32> }
        @group(0) @binding(0) var<storage, read_write> Data: Block;
        @compute @workgroup_size(1) fn main() { Data.a[Data.i] = 99u; Data.rest[-i32(Data.i)] = 55u; }";
    let job = job(json!({ "buffers": { "Data": { "words": [4, 0, 0, 0, 0, 7, 0, 0] } } }));
    for request in &routes(text) {
        for engine in [Engine::Ir, Engine::Gfx1100] {
            let ran = run(request, engine, &job, None);
            assert_eq!(
                ran.buffers["Data"].words,
                [4, 0, 0, 0, 99, 7, 0, 55],
                "{} on {engine}",
                request.sources[0].name
            );
        }
    }
}

#[test]
fn a_texel_outside_a_texture_is_read_from_its_edge_and_never_written() {
    let text = "@group(0) @binding(0) var<storage, read_write> Data: array<u32>;
        @group(0) @binding(1) var layers: texture_2d_array<u32>;
        @group(0) @binding(2) var stored: texture_storage_2d<r32uint, read_write>;
        @compute @workgroup_size(1) fn main() {
            let far = Data[0];
            Data[1] = textureLoad(layers, vec2(far, 0), 0, 0).x;
            Data[2] = textureLoad(layers, vec2(0), far, 0).x;
            Data[3] = textureLoad(layers, vec2(1), 0, far).x;
            Data[4] = textureLoad(stored, vec2(-i32(far), 0)).x;
            textureStore(stored, vec2(far, 0), vec4(1));
            textureStore(stored, vec2(0), vec4(2));
        }";
    let texels = |reds: &[u32]| reds.iter().flat_map(|&red| [red, 0, 0, 0]).collect::<Vec<_>>();
    let job = job(json!({
        "buffers": { "Data": { "words": [9, 0, 0, 0, 0] } },
        "textures": {
            "layers": { "size": [2, 1, 2], "levels": 2, "texels": texels(&[10, 11, 20, 21, 30, 40]) },
            "stored": { "size": [2, 1], "texels": texels(&[50, 51]) },
        },
    }));
    for request in &routes(text) {
        for engine in [Engine::Ir, Engine::Gfx1100] {
            let ran = run(request, engine, &job, None);
            assert!(ran.diagnostics.is_empty(), "{:?}", ran.diagnostics);
            assert_eq!(ran.buffers["Data"].words, [9, 11, 20, 30, 51], "{} on {engine}", request.sources[0].name);
            let reds = ran.textures["stored"].texels.iter().step_by(4).map(ToString::to_string);
            assert_eq!(Vec::from_iter(reds), ["2", "51"]);
        }
    }
}
