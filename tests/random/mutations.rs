//! Real shaders are changed in ways that cannot change their results, and must then give the same as before.
//!
//! `SHADERLENS_SHADERS=FOLDER` takes the shaders from there, and not from the page's examples.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use shaderlens::{Request, Source, Stage, Target, Verdict};

use crate::seeds;

/// In each, `STATEMENT` runs once. `NEVER` is false, but the compiler cannot know that.
const WRAPPINGS: [&str; 8] = [
    "if (!NEVER) { STATEMENT }",
    "if (NEVER) { STATEMENT STATEMENT } STATEMENT",
    "if (NEVER) { STATEMENT STATEMENT } else { STATEMENT }",
    "do { STATEMENT } while (NEVER);",
    "for (int once = 0; once < (NEVER ? 3 : 1); once++) { STATEMENT }",
    "for (int twice = 0; twice < 2; twice++) { if (twice == int(NEVER)) continue; STATEMENT }",
    "while (true) { STATEMENT if (!NEVER) break; }",
    "{ bool flags[2]; flags[int(NEVER)] = true; flags[int(!NEVER)] = false; if (flags[0]) { STATEMENT } }",
];

fn never(stage: Stage) -> Option<&'static str> {
    match stage {
        Stage::Fragment => Some("(gl_FragCoord.x < -1000.0)"),
        Stage::Compute => Some("(gl_WorkGroupID.x == 60000u)"),
        _ => None,
    }
}

/// An indented line that is one assignment to a variable that has been declared.
fn is_assignment(line: &str, previous: &str) -> bool {
    let follows_a_statement = previous.trim_end().ends_with([';', '{', '}']);
    let Some((place, _)) = line.split_once('=') else { return false };
    let place = place.trim_end_matches(['+', '-', '*', '/', '|', '^']).trim();
    let is_place = !place.is_empty() && place.chars().all(|c| c.is_alphanumeric() || "_.[]".contains(c));
    let is_whole = line.trim_end().ends_with(';') && line.matches(';').count() == 1 && !line.contains("//");
    line.starts_with([' ', '\t']) && follows_a_statement && is_place && is_whole
}

fn mutate(text: &str, never: &str, random: &mut Rng) -> String {
    let mut mutant = String::new();
    let mut previous = "";
    for line in text.lines() {
        if is_assignment(line, previous) && random.bool() {
            let wrapping = random.choice(WRAPPINGS).unwrap();
            mutant += &wrapping.replace("NEVER", never).replace("STATEMENT", line.trim());
        } else {
            mutant += line;
        }
        mutant.push('\n');
        if !line.trim().is_empty() {
            previous = line;
        }
    }
    mutant
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn request(name: &str, text: &str) -> Request {
    let mut request = Request::new([Source::new(name, text)]);
    request.includes.push(Source::new("noise.glsl", include_str!("../../www/examples/noise.glsl")));
    request.includes.push(Source::new("common.glsl", include_str!("../../www/examples/common.glsl")));
    request
}

#[test]
fn mutants_give_the_results_of_their_originals() {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/www/examples");
    let folder = std::env::var("SHADERLENS_SHADERS").unwrap_or(examples.into());
    let mut agreed = 0;
    let mut faults = Vec::new();
    for (path, number) in files(Path::new(&folder)).iter().zip(0..) {
        let Ok(text) = std::fs::read_to_string(path) else { continue };
        let name = path.to_string_lossy();
        let original = request(&name, &text);
        let Some(never) = original.sources[0].stage().and_then(never) else { continue };
        for seed in seeds(0..1) {
            let mutated = mutate(&text, never, &mut Rng::with_seed(seed << 16 | number));
            if mutated.lines().eq(text.lines()) {
                continue;
            }
            let mut mutant = request(&name, &mutated);
            let compared = shaderlens::compare(&original, &mutant, None).stages;
            mutant.target = [Target::Gfx1100, Target::Dg2, Target::Sm86][(seed + number) as usize % 3];
            mutant.preset = mutant.target.default_preset();
            for stage in compared.iter().chain(&shaderlens::verify(&mutant, None).stages) {
                match stage.verdict {
                    Verdict::Differs => faults.push(format!("{name}, seed {seed}, {:?}: {}", stage.pass, stage.detail)),
                    Verdict::Same => agreed += 1,
                    _ => {}
                }
            }
        }
    }
    eprintln!("{agreed} checks agree");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(agreed >= 4, "only {agreed} checks could tell");
}
