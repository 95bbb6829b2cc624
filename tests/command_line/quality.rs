//! The gallery's machine code is exactly as good as `quality.jsonl` says. After a change that is meant to move it,
//! `SHADERLENS_WRITE_BASELINE=1 cargo test --test command_line quality` records it again.

use std::path::Path;
use std::process::{Command, Output};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const BASELINE: &str = "tests/command_line/quality.jsonl";

fn stats(arguments: &[&str]) -> Output {
    let names = Path::new(ROOT).join("www/examples").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let mut shaders: Vec<_> = names.map(|name| format!("www/examples/{}", name.display())).collect();
    // These are included by others.
    shaders.retain(|path| !path.ends_with(".glsl"));
    shaders.sort();
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderlens"));
    command.current_dir(ROOT).arg("stats").args(arguments).args(shaders).output().unwrap()
}

#[test]
fn the_gallery_is_no_worse_and_the_baseline_is_current() {
    let mut settings = Vec::new();
    // The other two NVIDIA targets get the code of sm86, but for a few encodings.
    let is_alike = |target: shaderlens::Target| matches!(target, shaderlens::Target::Sm89 | shaderlens::Target::Sm90);
    for target in shaderlens::targets().into_iter().filter(|target| !is_alike(target.name)) {
        for lanes in target.wave_sizes {
            settings.push([format!("--target={}", target.name), format!("--wave={lanes}")]);
        }
    }
    if std::env::var_os("SHADERLENS_WRITE_BASELINE").is_some() {
        let lines = settings.iter().flat_map(|[target, wave]| stats(&["--json", target, wave]).stdout);
        std::fs::write(Path::new(ROOT).join(BASELINE), lines.collect::<Vec<_>>()).unwrap();
    }
    for [target, wave] in &settings {
        let metrics = "--metric=cost,instructions,registers,spills";
        let output = stats(&["--baseline", BASELINE, "--fail-if-hurt", metrics, target, wave]);
        let report = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "{target} {wave}:\n{report}");
        // A gain that is not recorded could be lost again unseen.
        let is_stale = report.lines().any(|line| line.starts_with("helped") || line.starts_with("new"));
        assert!(!is_stale, "{target} {wave}: record the baseline again\n{report}");
    }
}
