//! The names that scripts use: each one in a `.txt` file here must still exist. A line of those files is a heading, a
//! colon, and names; a heading can have several lines.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::{Value, json};
use shaderlens::{Emit, Engine, IrRequest, Job, Request, Source, Stage};

#[derive(Default)]
struct Names(BTreeMap<String, BTreeSet<String>>);

impl Names {
    fn add(&mut self, heading: &str, names: impl IntoIterator<Item = impl Into<String>>) {
        self.0.entry(heading.into()).or_default().extend(names.into_iter().map(Into::into));
    }

    /// The fields of every object in `value`, under the path to it.
    fn add_fields(&mut self, path: &str, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add_fields(&format!("{path}[]"), item)),
            Value::Object(fields) => {
                self.add(path, fields.keys());
                fields.iter().for_each(|(name, field)| self.add_fields(&format!("{path}.{name}"), field));
            }
            _ => {}
        }
    }

    #[track_caller]
    fn assert_includes(&self, stored: &str) {
        let mut lost = Vec::new();
        for (heading, names) in stored.lines().map(|line| line.split_once(": ").unwrap()) {
            let is_lost = |name: &&str| self.0.get(heading).is_none_or(|present| !present.contains(*name));
            lost.extend(names.split(' ').filter(is_lost).map(|name| format!("{heading}: {name}")));
        }
        assert!(!stored.is_empty() && lost.is_empty(), "these are gone: {lost:#?}");
    }
}

fn shaderlens(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_shaderlens")).args(arguments).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn commands_flags_and_their_values() {
    let (mut names, overview) = (Names::default(), shaderlens(&["-h"]));
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    for command in listed.map_while(|line| line.split_whitespace().next()) {
        names.add("shaderlens", [command]);
        let mut heading = command.to_string();
        for line in shaderlens(&[command, "-h"]).lines() {
            let words = line.split_whitespace().map(|word| word.trim_end_matches(','));
            for flag in words.take_while(|word| word.starts_with('-')) {
                names.add(command, [flag]);
                heading = format!("{command} {flag}");
            }
            let note = |label| Some(line.split_once(label)?.1.split_once(']')?.0);
            names.add(&heading, note("[possible values: ").into_iter().flat_map(|values| values.split(", ")));
            names.add(&format!("{heading} by default"), note("[default: "));
        }
    }
    names.assert_includes(include_str!("command_line.txt"));
}

#[test]
fn options_presets_and_passes() {
    let mut names = Names::default();
    for option in shaderlens::options() {
        names.add("options", [option.name]);
        names.add("presets", option.presets.keys());
        names.add(option.name, option.bits.iter().map(|bit| format!("{}={:#x}", bit.name, bit.value)));
        names.add(option.name, option.choices.iter().map(u32::to_string));
    }
    names.add("passes", shaderlens::passes().iter().map(|pass| pass.name));
    names.assert_includes(include_str!("options.txt"));
}

#[test]
fn fields_of_results() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/everything.geom");
    let mut request = Request::new([Source::new("a.geom", include_str!("everything.geom"))]);
    request.emit = Some(vec![Emit::Asm, Emit::Trace]);
    let check = |name, text| json!(shaderlens::check(&Request::new([Source::new(name, text)]), None));
    let mut pausing = Job::default();
    pausing.pause_after = Some(1);
    let mut sample = shaderlens::sample_job(&request, Stage::Geometry, None).unwrap();
    sample.buffers.insert("Lights".into(), Default::default());

    let mut names = Names::default();
    for (function, result) in [
        ("compile", json!(shaderlens::compile(&request))),
        ("compile", check("a.vert", "#version 450\nfloat x; int x;")),
        ("compile", check("a.wgsl", "@compute @workgroup_size(1) fn main() {}")),
        ("lower", json!(shaderlens::lower("", &IrRequest::default()))),
        ("run", json!(shaderlens::run(&request, Engine::Ir, &Job::default(), None))),
        ("run", json!(shaderlens::run(&request, Engine::Gfx1100, &pausing, None))),
        ("job", json!(sample)),
        ("verify", json!(shaderlens::verify(&request, None))),
        ("options", json!(shaderlens::options())),
        ("passes", json!(shaderlens::passes())),
        ("stats", shaderlens(&["stats", "--json", path]).parse().unwrap()),
        ("stats", shaderlens(&["stats", "--json", "missing.frag"]).parse().unwrap()),
    ] {
        names.add_fields(function, &result);
    }
    names.assert_includes(include_str!("results.txt"));
}
