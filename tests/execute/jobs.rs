//! Jobs as a whole: their results, and what a user is told when one cannot be run.

use serde_json::{Value, json};
use shaderlens::Engine;

use crate::harness::source;

fn message(text: &str, engine: Engine, job: Value) -> String {
    let request = serde_json::from_value(source("a.frag", text)).unwrap();
    shaderlens::run(&request, engine, &serde_json::from_value(job).unwrap(), None).diagnostics.pop().unwrap().message
}

#[test]
fn a_job_that_does_not_suit_the_shader_is_refused_by_name() {
    let text = "uniform ivec2 pair; uniform sampler2D map; out vec4 colour; void main() { colour = texelFetch(map, pair, 0); }";
    for (job, expected) in [
        (json!({"uniforms": {"par": [1]}}), "no uniform `par`; it has `pair`"),
        (json!({"uniforms": {"pair": [1, 2, 3]}}), "`pair` has 2 scalars"),
        (json!({"uniforms": {"pair": [0.5]}}), "`0.5` is no int"),
        (json!({"textures": {"map": {"size": [100_000, 1]}}}), "1 to 4096 texels"),
        (json!({"size": [100_000, 100_000]}), "at most 65536"),
        (json!({"stage": "vert"}), "lacks the stage"),
    ] {
        let message = message(text, Engine::Ir, job);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_endless_loop_meets_the_step_limit() {
    let text = "uniform int zero; out float sum; void main() { sum = 0.0; while (zero == 0) sum += 1.0; }";
    for engine in [Engine::Ir, Engine::Gfx1100] {
        assert!(message(text, engine, json!({"step_limit": 1000})).contains("step limit"));
    }
}

#[test]
fn transcendentals_do_not_depend_on_the_host() {
    crate::exact::check(|request, engine, job| {
        let (request, job) = (serde_json::from_value(request).unwrap(), serde_json::from_value(job).unwrap());
        serde_json::to_value(shaderlens::run(&request, engine.parse().unwrap(), &job, None)).unwrap()
    });
}
