//! A job in JSON, for a program that has every kind of input, on every engine.

#![no_main]

use shaderlens::{Engine, Job, Request, Source, Stage};
use strum::VariantArray;

const RESOURCES: &str = "#version 450
    struct Light { mat2 turn; float range; };
    uniform Light lights[2];
    uniform sampler2D map;
    uniform samplerCube sky;
    layout(rgba32f) uniform image2D picture;
    layout(std430) buffer Data { uint count; double words[]; };
    vec4 gather(vec2 uv) {
        imageStore(picture, ivec2(uv), vec4(atomicAdd(count, 1u) + words[words.length() - 1]));
        return texture(map, lights[count % 2].turn * uv) + textureLod(sky, uv.xyx, lights[1].range);
    }";

const STAGES: [(&str, &str); 5] = [
    ("a.vert", "in vec2 uv; void main() { gl_Position = gather(uv); }"),
    ("a.tese", "layout(quads) in; in vec2 uv[]; void main() { gl_Position = gather(uv[0] * gl_TessCoord.x); }"),
    (
        "a.geom",
        "layout(lines) in; layout(points, max_vertices = 1) out; in vec2 uv[];
        void main() { gl_Position = gather(uv[1]); EmitVertex(); }",
    ),
    ("a.frag", "in vec2 uv; out vec4 colour; void main() { colour = gather(uv); }"),
    ("a.comp", "layout(local_size_x = 2) in; void main() { gather(vec2(gl_GlobalInvocationID)); }"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut job) = serde_json::from_slice::<Job>(bytes) else { return };
    job.step_limit = Some(job.step_limit.unwrap_or(u32::MAX).min(10_000));
    let sources = STAGES.map(|(name, main)| Source::new(name, format!("{RESOURCES}\n{main}")));
    let source = sources.into_iter().find(|source| source.stage() == job.stage.or(Some(Stage::Fragment)));
    let request = Request::new(source);
    for &engine in Engine::VARIANTS {
        shaderlens::run(&request, engine, &job, None);
    }
});
