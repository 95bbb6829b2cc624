//! Transform feedback over several steps.

use serde_json::{Value, json};

use crate::{folder, run};

const FALLING: &str = "#version 450
    layout(location = 0) in vec2 a_place; layout(location = 1) in double speed; layout(location = 2) in int age;
    layout(xfb_offset = 0) flat out double nextSpeed;
    layout(xfb_offset = 12) out vec3 v_place;
    layout(xfb_buffer = 1, xfb_offset = 0) flat out int older;
    void main() {
        nextSpeed = speed - 1.0;
        v_place = vec3(a_place + vec2(1, speed), 7);
        older = age - 1;
    }";

fn after(job: Value, engine: &str) -> Value {
    run(&folder(&[("a.vert", FALLING)]), &format!("run a.vert --engine {engine} --input -"), &job.to_string())
        .out
        .parse()
        .unwrap()
}

#[test]
fn each_step_takes_what_the_one_before_captured() {
    let inputs = json!({ "a_place": [0, 10, 5, 20], "speed": [0, 2] });
    for engine in ["ir", "gfx1100", "sm86"] {
        let ran = after(json!({ "steps": 4, "inputs": inputs }), engine);
        assert_eq!(ran["feedback"], json!({ "a_place": "v_place", "speed": "nextSpeed" }), "{}", ran["diagnostics"]);
        assert_eq!(ran["captured"][0]["v_place"], json!([1.0, 10.0, 7.0, 6.0, 22.0, 7.0]));
        let last = json!({ "nextSpeed": [-4.0, -2.0], "v_place": [4.0, 4.0, 7.0, 9.0, 22.0, 7.0], "older": [-1, -1] });
        assert_eq!(ran["captured"][3], last, "{engine}");
        assert_eq!(ran["outputs"][1]["nextSpeed"], json!([-2.0]));
    }
}

#[test]
fn a_job_can_pair_and_unpair_varyings() {
    let ran = after(json!({ "steps": 3, "feedback": { "age": "older", "speed": "" } }), "ir");
    assert_eq!(ran["captured"][2], json!({ "nextSpeed": [-1.0], "v_place": [3.0, 0.0, 7.0], "older": [-3] }));
    for (job, fault) in [
        (json!({ "feedback": { "age": "v_place" } }), "does not fit `age`"),
        (json!({ "feedback": { "age": "elder" } }), "`elder` is not captured"),
        (json!({ "feedback": { "size": "older" } }), "no input `size`"),
        (json!({ "steps": 0 }), "from 1 to 10000"),
        (json!({ "steps": 10_000, "vertices": 100 }), "limit of 4 Mi"),
    ] {
        let message = after(job, "ir")["diagnostics"][0]["message"].to_string();
        assert!(message.contains(fault), "{message}");
    }
}
