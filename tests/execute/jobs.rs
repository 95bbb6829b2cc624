//! Jobs as a whole: their results, and what a user is told when one cannot be run.

use serde_json::{Value, json};
use shaderlens::{Engine, Job};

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
fn a_whole_number_may_have_a_fraction_of_zero() {
    let job = Job::read(json!({
        "groups": [2.0, 1, 1.0], "size": [4.0, 3.0], "vertices": 3.0, "step_limit": 1e6, "pause_after": null,
        "buffers": {"B": {"words": [1.0, 4294967295.0]}}, "textures": {"t": {"size": [2.0], "levels": 1.0}},
    }))
    .unwrap();
    assert_eq!((job.groups, job.size, job.vertices), (Some([2, 1, 1]), Some([4, 3]), Some(3)));
    assert_eq!((job.step_limit, job.pause_after), (Some(1_000_000), None));
    assert_eq!(job.buffers["B"].words, [1, u32::MAX]);
    assert_eq!((&job.textures["t"].size, job.textures["t"].levels), (&vec![2], Some(1)));
}

#[test]
fn a_malformed_job_names_its_field() {
    for (job, expected) in [
        (json!({"groups": [1, 1.5, 1]}), "`groups[1]` is wrong: `groups` takes a list of three whole numbers"),
        (json!({"groups": [1, 1]}), "`groups` takes a list of three"),
        (json!({"vertices": "3"}), "`vertices` takes a whole number"),
        (json!({"stage": "pixel"}), "`stage` takes \"vert\""),
        (json!({"buffers": {"B": {"words": [1, -1]}}}), "`buffers.B.words[1]` is wrong"),
        (json!({"buffers": {"B": [1, 2]}}), "`B` takes an object such as"),
        (json!({"uniforms": {"m": [[1, 0], [0, 1]]}}), "`m` takes one flat list"),
        (json!({"uniforms": {"gain": 2}}), "`gain` takes one flat list"),
        (json!({"textures": {"t": {"nearest": 1}}}), "true or false"),
        (json!({"uniform": {}}), "`uniform` is wrong: unknown field `uniform`, expected one of `stage`"),
        (json!(7), "a job is an object"),
    ] {
        let message = Job::read(job).unwrap_err();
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
        let request = serde_json::from_value(request).unwrap();
        let job = serde_json::from_value(job).unwrap();
        serde_json::to_value(shaderlens::run(&request, engine.parse().unwrap(), &job, None)).unwrap()
    });
}
