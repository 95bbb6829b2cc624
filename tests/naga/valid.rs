//! WGSL that Chromium accepts and naga alone does not. `tests/webgpu/valid.test.js` holds the cases to Chromium.

use serde_json::json;
use shaderlens::{Emit, Engine, Job, compile, run};

use crate::{accepted, request};

const FILES: [&str; 3] = [
    include_str!("valid/constants.wgsl"),
    include_str!("valid/statements.wgsl"),
    include_str!("valid/interfaces.wgsl"),
];
const HARNESS: &str = include_str!("valid/harness.wgsl");

const INPUTS: usize = 8;
const UNWRITTEN: u32 = 0xdead_beef;

struct Case {
    name: &'static str,
    text: &'static str,
    results: Option<Vec<u32>>,
}

fn cases() -> impl Iterator<Item = Case> {
    FILES.iter().flat_map(|file| file.split("\n//# ").skip(1)).map(|case| {
        let (name, text) = case.split_once('\n').unwrap();
        let words = text.lines().next().unwrap().strip_prefix("// out:");
        let results =
            words.map(|words| words.split_whitespace().map(|word| u32::from_str_radix(word, 16).unwrap()).collect());
        Case { name, text, results }
    })
}

/// What a module with the harness writes.
#[track_caller]
pub fn results(name: &str, text: &str, engine: Engine) -> Vec<u32> {
    let words: Vec<_> = (0..INPUTS as u32).chain([UNWRITTEN; 56]).collect();
    let job: Job = serde_json::from_value(json!({ "buffers": { "data": { "words": words } } })).unwrap();
    let mut request = request("a.wgsl", &format!("{text}\n{HARNESS}"));
    request.entry_point = Some("main".into());
    let ran = run(&request, engine, &job, None);
    assert!(ran.ok, "{name}: {:?}", ran.diagnostics);
    ran.buffers["data"].words[INPUTS..].iter().copied().take_while(|&word| word != UNWRITTEN).collect()
}

#[test]
fn each_case_gives_chromiums_results() {
    let runnable: Vec<_> = cases().filter_map(|case| Some((case.results.clone()?, case))).collect();
    assert!(runnable.len() > 40);
    for (expected, Case { name, text, .. }) in runnable {
        for engine in [Engine::Ir, Engine::Gfx1100] {
            assert_eq!(results(name, text, engine), expected, "{name}, on {engine}");
        }
    }
}

/// A constant of so many elements makes the function that has it long enough to be read in parts.
fn lengthened(text: &str, function: &str) -> String {
    let (head, tail) = text.split_once(function).unwrap();
    let (signature, body) = tail.split_once('{').unwrap();
    format!("{head}{function}{signature}{{ const ballast = array({});{body}", "0,".repeat(5000))
}

#[test]
fn each_case_gives_the_same_in_a_long_function() {
    for Case { name, text, results: expected } in cases() {
        match expected {
            Some(expected) => assert_eq!(results(name, &lengthened(text, "fn test"), Engine::Ir), expected, "{name}"),
            None => assert!(compile(&request("a.wgsl", &lengthened(text, "fn main"))).ok, "{name}"),
        }
    }
}

#[test]
fn each_interface_compiles() {
    for Case { name, text, .. } in cases().filter(|case| case.results.is_none()) {
        let mut request = request("a.wgsl", text);
        request.emit = Some(vec![Emit::Asm, Emit::Spirv]);
        let compiled = compile(&request);
        assert!(compiled.ok, "{name}: {:?}", compiled.diagnostics);
    }
}

#[test]
fn a_name_that_hides_a_built_in_one_is_kept_for_the_application() {
    let text = "@group(0) @binding(0) var<storage, read_write> array: vec2<u32>;
        override vec3 = 1u;
        const PAIR = vec2(1u, 2u);
        @compute @workgroup_size(1) fn sl_1() { let vec2 = vec3; array = PAIR * vec2; }";
    let mut request = request("a.wgsl", text);
    request.spec.insert("vec3".into(), "5".into());
    assert_eq!(accepted(compile(&request)).entry_points[0].name, "sl_1");
    assert_eq!(run(&request, Engine::Ir, &Job::default(), None).buffers["array"].words[..2], [5, 10]);
}
