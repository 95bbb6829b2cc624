//! Text tests of single passes: IR in, IR out. Each pass has a file of its own name in `passes/`.
//!
//! ```text
//! // passes: lower_arithmetic opt_dce
//! // options: lower_fsat
//!
//! === What the case shows
//! // options: max_unroll_iterations=4
//! impl main {
//!     ...
//! }
//! ---
//! impl main {
//!     ...
//! }
//! ```
//!
//! Options are set over the preset `lower-none`: first the file's, then the case's own. An input has no version line,
//! and is a fragment shader unless it has a `shader` line. The expected output has declarations only if they change,
//! and is the word `unchanged` if nothing does.
//!
//! To keep cases short, `target_load` stands for a value that no pass can know, and `target_effect` for a use that no
//! pass can remove.
//!
//! `SHADERLENS_WRITE_EXPECTED=1 cargo test -p shaderlens-middle` rewrites the expected outputs. Read the diff before committing it.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use options::{OptionValue, Options, Preset};
use shaderlens_middle::pipeline::Passes;
use shaderlens_middle::pipeline::table::{self, Pass};
use source::SourceMap;

const CASE_MARK: &str = "\n=== ";
const OUTPUT_MARK: &str = "\n---\n";
const UNCHANGED: &str = "unchanged\n";

#[test]
fn passes_give_the_expected_ir() {
    let is_updating = std::env::var_os("SHADERLENS_WRITE_EXPECTED").is_some();
    let mut failures = String::new();
    for entry in fs::read_dir(directory()).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let file = TestFile::parse(&text);
        let mut updated = file.header.to_owned();
        for case in &file.cases {
            let name = format!("{}: {}", path.display(), case.title);
            let output = file.run(case, &name);
            if output != case.expected {
                write!(failures, "\n{name}\nexpected:\n{}found:\n{output}", case.expected).unwrap();
            }
            write!(updated, "{CASE_MARK}{}\n{}{OUTPUT_MARK}{output}", case.title, case.input).unwrap();
        }
        if is_updating && updated != text {
            fs::write(&path, updated).unwrap();
        }
    }
    assert!(
        is_updating || failures.is_empty(),
        "{failures}\nIf that is right, run again with SHADERLENS_WRITE_EXPECTED=1."
    );
}

#[test]
fn every_pass_has_a_file() {
    for pass in table::ALL {
        let path = directory().join(pass.name).with_extension("ir");
        let text = fs::read_to_string(&path).unwrap_or_else(|_| panic!("`{}` needs {}", pass.name, path.display()));
        let file = TestFile::parse(&text);
        assert!(listed(file.header, "passes").any(|name| name == pass.name), "`{}` is not run by its file", pass.name);
        assert!(!file.cases.is_empty(), "the file of `{}` has no case", pass.name);
    }
}

fn directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")
}

struct TestFile<'a> {
    header: &'a str,
    cases: Vec<Case<'a>>,
}

struct Case<'a> {
    title: &'a str,
    input: &'a str,
    expected: &'a str,
}

impl<'a> TestFile<'a> {
    fn parse(text: &'a str) -> Self {
        let mut sections = text.split(CASE_MARK);
        let header = sections.next().unwrap();
        let cases = sections.map(|section| {
            let (title, rest) = section.split_once('\n').unwrap();
            // A new case has no expected output yet.
            let (input, expected) = rest.split_once(OUTPUT_MARK).unwrap_or((rest.trim_end(), ""));
            Case { title, input, expected }
        });
        Self { header, cases: cases.collect() }
    }

    /// The pass manager validates the IR after each pass.
    fn run(&self, case: &Case, name: &str) -> String {
        let mut shader = parse_shader(case.input, name);
        shader.options = Options::of(Preset::LowerNone);
        for setting in listed(self.header, "options").chain(listed(case.input, "options")) {
            set_option(&mut shader.options, setting);
        }
        let before = ir::print(&shader).text;

        let mut passes = Passes::new(&mut shader);
        let mut progress = false;
        for pass in listed(self.header, "passes") {
            progress |= passes.apply(Pass::named(pass).unwrap());
        }

        let after = ir::print(&shader).text;
        assert!(progress || after == before, "{name}: the IR has changed, but no pass says so");
        what_changed(&before, &after).to_owned()
    }
}

/// The words after `// key:`.
fn listed<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let lists = text.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(':'));
    lists.flat_map(str::split_whitespace)
}

/// `name` alone means `name=true`.
fn set_option(options: &mut Options, setting: &str) {
    let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
    let value = match value.parse() {
        Ok(on) => OptionValue::Switch(on),
        Err(_) => OptionValue::Number(value.parse().unwrap()),
    };
    options.set(name, value).unwrap();
}

fn parse_shader(input: &str, name: &str) -> ir::Shader {
    let has_stage = input.lines().any(|line| line.starts_with("shader "));
    let default_stage = if has_stage { "" } else { "shader frag \"\"\n" };
    let text = format!("shaderlens_ir 1\n{default_stage}{input}\n");
    let mut sources = SourceMap::new();
    let file = sources.add(name, &text);
    ir::parse(&sources, file).unwrap_or_else(|error| {
        let location = error.span.and_then(|span| source::Location::of(span, &sources));
        let line = location.map_or("", |location| text.lines().nth(location.line as usize - 1).unwrap());
        panic!("{name}: {}\n{line}", error.message)
    })
}

fn what_changed<'a>(before: &str, after: &'a str) -> &'a str {
    let main = after.find("impl main").unwrap();
    if after == before {
        UNCHANGED
    } else if before.starts_with(&after[..main]) {
        &after[main..]
    } else {
        let (_version, rest) = after.split_once('\n').unwrap();
        rest
    }
}
