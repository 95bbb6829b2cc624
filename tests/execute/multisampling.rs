use serde_json::{Value, json};
use shaderlens::{Engine, Request, run};

use crate::harness::{close, source};

const SIZE: [u32; 2] = [3, 3];
const POSITIONS: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];
const COVERAGE: [u32; 5] = [0b1111, 0b0100, 0b0000, 0b1010, 0b0001];

fn request(text: &str, wave: u32, preset: &str) -> Request {
    let mut request = source("a.frag", &format!("out vec4 colour; {text}"));
    request["wave"] = json!(wave);
    request["preset"] = json!(preset);
    serde_json::from_value(request).unwrap()
}

/// The input `at` is the place in the window. `expected` gives the colours of a pixel, from its corner and its coverage.
fn check(text: &str, expected: impl Fn([f32; 2], u32) -> Vec<[f32; 4]>) {
    let corners = [0, 0, SIZE[0], 0, 0, SIZE[1]];
    let job = json!({"size": SIZE, "samples": 4, "coverage": COVERAGE, "inputs": {"at": corners}});
    let job = serde_json::from_value(job).unwrap();
    let pixels = (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| [x as f32, y as f32]));
    let covered = pixels.zip(COVERAGE.into_iter().cycle()).filter(|&(_, mask)| mask != 0);
    let colours = covered.flat_map(|(corner, mask)| expected(corner, mask));
    let outputs: Vec<Value> = colours.map(|colour| json!({"colour": colour})).collect();
    for (engine, wave, preset) in [
        (Engine::Ir, 32, "lower-none"),
        (Engine::Ir, 64, "radv"),
        (Engine::Gfx1030, 64, "radv"),
        (Engine::Gfx1100, 32, "radv"),
        (Engine::Gfx1201, 64, "lower-none"),
        (Engine::Dg2, 8, "lower-none"),
        (Engine::Dg2, 32, "intel"),
        (Engine::Sm86, 32, "nak"),
    ] {
        let ran = run(&request(text, wave, preset), engine, &job, None);
        assert!(ran.ok, "{engine}: {:#?}", ran.diagnostics);
        let actual = serde_json::to_value(ran).unwrap()["outputs"].take();
        close(&actual, &json!(outputs)).unwrap_or_else(|fault| panic!("{engine}, {preset}: {fault}"));
    }
}

fn covered_samples(mask: u32) -> impl Iterator<Item = usize> {
    (0..4).filter(move |sample| mask >> sample & 1 != 0)
}

#[test]
fn a_pixel_is_shaded_once_at_its_centre_and_sees_all_its_coverage() {
    check("in vec2 at; void main() { colour = vec4(at, gl_FragCoord.x, gl_SampleMaskIn[0]); }", |[x, y], mask| {
        vec![[x + 0.5, y + 0.5, x + 0.5, mask as f32]]
    });
}

#[test]
fn each_covered_sample_is_shaded_at_its_position_and_sees_its_own_bit() {
    let text =
        "sample in vec2 at; void main() { colour = vec4(at.x, gl_FragCoord.y, gl_SampleID, gl_SampleMaskIn[0]); }";
    check(text, |[x, y], mask| {
        let colour = |id: usize| [x + POSITIONS[id][0], y + POSITIONS[id][1], id as f32, (1 << id) as f32];
        covered_samples(mask).map(colour).collect()
    });
    check("in vec2 at; void main() { colour = vec4(gl_SamplePosition, dFdx(at)); }", |_, mask| {
        covered_samples(mask).map(|id| [POSITIONS[id][0], POSITIONS[id][1], 1.0, 0.0]).collect()
    });
}

#[test]
fn the_centroid_of_a_partly_covered_pixel_is_a_covered_sample() {
    let centroid = |[x, y]: [f32; 2], mask| {
        let first = covered_samples(mask).next().unwrap();
        let [right, up] = if mask == 0b1111 { [0.5; 2] } else { POSITIONS[first] };
        vec![[x + right, y + up, x + right, y + up]]
    };
    check("centroid in vec2 at; void main() { colour = at.xyxy; }", centroid);
    check("in Block { noperspective centroid vec2 at; }; void main() { colour = at.xyxy; }", centroid);
    check("in vec2 at; void main() { colour = interpolateAtCentroid(at).xyxy; }", centroid);
}

#[test]
fn an_input_is_interpolated_at_any_sample_whatever_its_qualifier() {
    let text = "centroid in vec2 at; void main() {
        colour = vec4(interpolateAtSample(at, int(gl_FragCoord.x) + 1), interpolateAtOffset(at, vec2(0.25, -0.125)));
    }";
    check(text, |[x, y], _| {
        let [right, up] = POSITIONS[x as usize + 1];
        vec![[x + right, y + up, x + 0.75, y + 0.375]]
    });
}

#[test]
fn samples_that_cannot_be_had_are_refused() {
    let message = |engine, job: Value| {
        let request = request("void main() { colour = vec4(1); }", 32, "radv");
        run(&request, engine, &serde_json::from_value(job).unwrap(), None).diagnostics.remove(0).message
    };
    assert!(message(Engine::Ir, json!({"samples": 3})).contains("`samples` is 1, 2, 4, 8 or 16"));
    assert!(message(Engine::Ir, json!({"samples": 2, "coverage": [4]})).contains("has the mask 4, but `samples` is 2"));
    assert!(message(Engine::Ir, json!({"samples": 2, "size": [256, 256]})).contains("65536 samples"));
}
