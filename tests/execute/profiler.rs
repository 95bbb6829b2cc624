//! The profiler's counts, against ones worked out by hand.

use std::ops::ControlFlow;

use serde_json::{Value, json};
use shaderlens::{Emit, Engine, Job, LineProfile, Profile, Request, Source};

use crate::harness::{as_spirv_with_lines, line_of, on_each_target};

fn profile(request: &Request, job: Value, samples: Option<u32>) -> Profile {
    let options = serde_json::from_value(json!({ "samples": samples })).unwrap();
    let profile =
        shaderlens::profile(request, &Job::read(job).unwrap(), &options, None, &mut |_| ControlFlow::Continue(()));
    assert!(profile.ok, "{}: {:#?}", request.target, profile.diagnostics);
    profile
}

fn line<'a>(profile: &'a Profile, text: &str, part: &str) -> &'a LineProfile {
    profile.lines.iter().find(|line| line.line == line_of(text, part)).expect(part)
}

/// The entries, and the fewest, mean and most trips.
fn trips(profile: &Profile, text: &str, part: &str) -> (u64, u64, f64, u64) {
    let counted = profile.loops.iter().find(|counted| counted.line == line_of(text, part)).expect(part);
    (counted.entries, counted.fewest_trips, counted.trips, counted.most_trips)
}

const LOOPS: &str = "#version 450
layout(local_size_x = 32) in;
layout(binding = 0) uniform Counts { int outer, inner; };
layout(binding = 1) buffer Data { float data[]; };
float wave(float x) {
    return sin(x);
}
void main() {
    uint id = gl_LocalInvocationIndex;
    float x = data[id];
    for (int i = 0; i < outer; i++) {
        for (int j = 0; j < inner; j++) {
            x = wave(x);
        }
        x = exp2(x);
    }
    for (int unrolled = 0; unrolled < 3; unrolled++) {
        x = log2(x);
    }
    int left = 5;
    do {
        x += 1.0;
    } while (--left > 0);
    for (uint own = 0; own < 100; own++) {
        x *= 1.5;
        if (own == id % 4)
            break;
    }
    data[id] = x;
}";

fn loops_job() -> Value {
    json!({"groups": [3, 1, 1], "uniforms": {"outer": [7], "inner": [11]}, "buffers": {"Data": {"words": vec![0; 32]}}})
}

fn check_trips(profile: &Profile, do_loop: &str) {
    assert_eq!(trips(profile, LOOPS, "i < outer"), (96, 7, 7.0, 7));
    assert_eq!(trips(profile, LOOPS, "int j"), (96 * 7, 11, 11.0, 11));
    assert_eq!(trips(profile, LOOPS, "int unrolled"), (96, 3, 3.0, 3));
    assert_eq!(trips(profile, LOOPS, do_loop), (96, 5, 5.0, 5));
    assert_eq!(trips(profile, LOOPS, "uint own"), (96, 1, 2.5, 4));
    let tree: Vec<_> = profile.functions.iter().map(|function| (function.depth, function.name.as_str())).collect();
    assert_eq!(tree, [(0, "main"), (1, "wave")]);
}

#[test]
fn counts_are_those_worked_out_by_hand_on_every_target() {
    for mut request in on_each_target("a.comp", LOOPS) {
        let profile = profile(&request, loops_job(), None);
        check_trips(&profile, "do {");
        let waves = 3 * 32 / u64::from(profile.wave);
        assert_eq!((profile.parts, profile.sampled, profile.waves), (3, 3, waves));

        // Each instruction that the listing has for a line runs once on each trip. An unrolled line has its copies.
        request.emit = Some(vec![Emit::Asm]);
        let stage = shaderlens::compile(&request).stages.remove(0);
        for (part, runs) in [("sin(x)", 7 * 11), ("exp2(x)", 7), ("log2(x)", 1), ("data[id] = x", 1)] {
            let places =
                stage.asm_instructions.iter().filter_map(|instruction| stage.asm_lines[instruction.line as usize]);
            let listed = places.filter(|&place| stage.locations[place as usize].line == line_of(LOOPS, part)).count();
            assert!(listed > 0);
            assert_eq!(
                line(&profile, LOOPS, part).executed,
                listed as u64 * runs * waves,
                "{}: {part}",
                request.target
            );
        }
        let sines = line(&profile, LOOPS, "sin(x)").executed;
        assert_eq!(profile.functions[1].with_calls, sines);
        assert_eq!(profile.functions[0].with_calls, profile.executed);
        let call = line(&profile, LOOPS, "x = wave");
        assert_eq!(call.with_calls, call.executed + sines);

        // The total is the very number of steps that `run` takes.
        let engine: Engine = request.target.to_string().parse().unwrap();
        for (limit, ends) in [(profile.executed, true), (profile.executed - 1, false)] {
            let mut job = Job::read(loops_job()).unwrap();
            job.step_limit = Some(limit as u32);
            assert_eq!(shaderlens::run(&request, engine, &job, None).ok, ends, "{engine}");
        }
    }
}

#[test]
fn loops_and_functions_of_spirv_and_wgsl() {
    if let Some(request) = as_spirv_with_lines("comp", LOOPS) {
        // glslang gives a `do` loop the line of its condition.
        check_trips(&profile(&request, loops_job(), None), "--left");
    }
    let text = "@group(0) @binding(0) var<storage, read_write> data: array<f32>;
        fn wave(x: f32) -> f32 { return sin(x); }
        @compute @workgroup_size(4) fn start() {
            for (var i = 0; i < 60; i++) { data[0] = wave(data[0]); }
            var k = 0;
            loop { data[1] += 1.0; continuing { k++; break if k == 9; } }
        }";
    let job = json!({"buffers": {"data": {"words": [0, 0]}}});
    let profile = profile(&Request::new([Source::new("a.wgsl", text)]), job, None);
    assert_eq!(trips(&profile, text, "for"), (4, 60, 60.0, 60));
    assert_eq!(trips(&profile, text, "loop"), (4, 9, 9.0, 9));
    assert_eq!(Vec::from_iter(profile.functions.iter().map(|function| &function.name)), ["start", "wave"]);
    assert_eq!(profile.idle, 0.0, "a short wave loses nothing to divergence");
}

#[test]
fn lanes_lost_to_divergence_on_every_target() {
    let text = "#version 450
        layout(local_size_x = 32) in;
        layout(binding = 0) buffer Data { int count; float data[]; };
        void main() {
            float x = cos(data[gl_LocalInvocationIndex]);
            if (gl_LocalInvocationIndex % 4 == 0) {
                for (int i = 0; i < count; i++)
                    x = sin(x);
            }
            data[gl_LocalInvocationIndex] = x;
        }";
    for request in on_each_target("a.comp", text) {
        let profile = profile(&request, json!({"buffers": {"Data": {"words": vec![6; 33]}}}), None);
        assert_eq!(line(&profile, text, "cos(").idle, 0.0, "{}", request.target);
        assert_eq!(line(&profile, text, "sin(").idle, 0.75, "{}", request.target);
    }
}

const RAMP: &str = "#version 450
    out vec4 colour;
    void main() {
        colour = gl_FragCoord;
        for (int i = 0; i < int(gl_FragCoord.x) / 960; i++)
            colour = sin(colour);
    }";

#[test]
fn a_4k_frame_is_sampled_and_scaled_with_a_step_limit_for_each_wave() {
    for request in on_each_target("a.frag", RAMP) {
        let profile = profile(&request, json!({"size": [3840, 2160], "step_limit": 500}), Some(8));
        assert_eq!((profile.sampled, profile.waves), (8, 3840 * 2160 / u64::from(profile.wave)));
        assert_eq!(trips(&profile, RAMP, "for"), (3840 * 2160, 0, 1.5, 3));
        let heat = profile.heat.unwrap();
        assert_eq!([heat.columns, heat.rows], [4, 2]);
        assert!(heat.cells[..4].is_sorted_by(|left, right| left < right) && heat.cells[..4] == heat.cells[4..]);
    }
}

#[test]
fn a_profile_can_be_stopped_and_an_endless_loop_is_an_error() {
    let request = Request::new([Source::new("a.frag", RAMP)]);
    let job = Job::read(json!({"size": [640, 360]})).unwrap();
    let stopped = shaderlens::profile(&request, &job, &Default::default(), None, &mut |progress| {
        assert_eq!((progress.so_far)().sampled, progress.done);
        if progress.done == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!(stopped.heat.unwrap().cells.iter().flatten().count(), 3);

    let endless = Request::new([Source::new("a.frag", RAMP.replace("i++", "i = int(colour.x) / 4000 - 1"))]);
    let job = Job::read(json!({"size": [2000, 2], "step_limit": 1000})).unwrap();
    let failed = shaderlens::profile(&endless, &job, &Default::default(), None, &mut |_| ControlFlow::Continue(()));
    assert!(!failed.ok && failed.diagnostics[0].message.contains("step limit"));
}

#[test]
fn the_lanes_that_a_short_draw_leaves_empty_are_not_idle() {
    let text = "#version 450\nin vec4 corner;\nvoid main() {\n    gl_Position = sin(corner);\n}";
    for request in on_each_target("a.vert", text) {
        let profile = profile(&request, json!({"vertices": 3}), None);
        assert_eq!(line(&profile, text, "sin(").idle, 0.0, "{}", request.target);
    }
}
