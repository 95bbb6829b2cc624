//! Transform-feedback layout.
//!
//! In `cases/`, `NAME.json` holds what the other files `NAME.*` must give. The answers are Mesa's, except where a case
//! has a `basis`: those are model-derived from the specification, which wins where Mesa departs from it.

#![cfg(not(target_arch = "wasm32"))]

mod rules;

use std::path::{Path, PathBuf};

use serde_json::Value;
use shaderlens::{Compiled, Emit, Request, Source, Xfb, compile};

fn link(sources: Vec<Source>, varyings: &[&str], separate: bool) -> Compiled {
    let mut request = Request::new(sources);
    request.xfb_varyings = varyings.iter().map(|&name| name.into()).collect();
    request.xfb_separate = separate;
    request.emit = Some(vec![Emit::Glsl]);
    let linked = compile(&request);
    linked.xfb.iter().for_each(assert_every_byte_is_explained_once);
    linked
}

fn assert_every_byte_is_explained_once(xfb: &Xfb) {
    let varyings = xfb.varyings.iter().map(|varying| (varying.buffer, varying.offset, varying.size));
    let stretches = varyings.chain(xfb.gaps.iter().map(|gap| (gap.buffer, gap.offset, gap.size)));
    let mut bytes: Vec<_> =
        stretches.flat_map(|(buffer, at, size)| (at..at + size).map(move |byte| (buffer, byte))).collect();
    bytes.sort_unstable();
    let all = xfb.buffers.iter().flat_map(|buffer| (0..buffer.stride).map(|byte| (buffer.index, byte)));
    assert!(bytes.into_iter().eq(all), "{xfb}");
}

/// Whether `found` has all that `expected` has; its objects may have more fields.
fn covers(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(found, expected)| covers(found, expected))
        }
        (_, Value::Object(expected)) => expected.iter().all(|(key, expected)| covers(&found[key], expected)),
        _ => found == expected,
    }
}

/// What is wrong with the result of one case.
fn fault(answer: &Path, files: &[PathBuf]) -> Option<String> {
    let read = |path: &Path| std::fs::read_to_string(path).unwrap();
    let expected: Value = serde_json::from_str(&read(answer)).unwrap();
    let units = files.iter().filter(|&path| path != answer && path.file_prefix() == answer.file_prefix());
    let sources = units.map(|path| Source::new(path.file_name().unwrap().to_string_lossy(), read(path))).collect();
    let names = expected["api_varyings"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let names = names.collect::<Vec<_>>();
    let separate = expected["separate"] == true;
    let linked = link(sources, &names, separate);
    let written =
        linked.stages.iter().map(|stage| Source::new(format!("a.{}", stage.stage), stage.glsl.clone().unwrap()));
    // The GLSL that we write must give the same layout.
    let again = linked.ok.then(|| link(written.collect(), &names, separate));

    [linked].into_iter().chain(again).find_map(|linked| {
        let found = serde_json::to_value(&linked.xfb).unwrap();
        let agrees = ["buffers", "varyings"].iter().all(|part| covers(&found[part], &expected[part]));
        let is_right = if expected["error"] == true { !linked.ok } else { linked.ok && agrees };
        (!is_right)
            .then(|| format!("{}: {:?}\n{}", answer.display(), linked.diagnostics, linked.xfb.unwrap_or_default()))
    })
}

#[test]
fn cases() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/xfb/cases");
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let answers: Vec<_> = files.iter().filter(|path| path.extension().unwrap() == "json").collect();
    assert!(!answers.is_empty());
    let faults: Vec<_> = answers.iter().filter_map(|answer| fault(answer, &files)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
