//! The files in `cases/`: faults reported against other compilers, in piglit's formats. Piglit's own runner can
//! execute the `.shader_test` ones.

use std::path::Path;

use shaderlens::Source;

use crate::compile;

/// Each file's name and text.
fn files() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language/cases");
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry.unwrap();
        (entry.file_name().into_string().unwrap(), source::decode(&std::fs::read(entry.path()).unwrap()))
    };
    let mut files: Vec<_> = folder.read_dir().unwrap().map(read).filter(|(name, _)| !name.starts_with('.')).collect();
    files.sort();
    files
}

/// Every shader of every case, with whether it is valid.
pub fn shaders() -> Vec<(Source, bool)> {
    let mut shaders = Vec::new();
    for (name, text) in files() {
        if !name.ends_with(".shader_test") {
            shaders.push((Source::new(name, &text), text.contains("expect_result: pass")));
            continue;
        }
        for (title, body) in text.split("\n[").filter_map(|section| section.split_once("]\n")) {
            if title.ends_with(" shader") {
                shaders.push((Source::new(format!("{name}.{}", &title[..4]), body), true));
            }
        }
    }
    shaders
}

#[test]
fn each_case_gets_its_verdict() {
    let shaders = shaders();
    assert!(shaders.len() >= files().len());
    for (source, is_valid) in shaders {
        let compiled = compile(&source.name, &source.text);
        assert_eq!(compiled.ok, is_valid, "{}: {:#?}", source.name, compiled.diagnostics);
    }
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    for (source, _) in shaders().into_iter().filter(|(source, is_valid)| *is_valid && !source.text.contains('\r')) {
        let outcome = |text: &str| {
            let stage = compile(&source.name, text).stages.remove(0);
            (stage.ir, stage.locations.iter().map(|location| location.line).collect::<Vec<_>>())
        };
        let clean = outcome(&source.text);
        assert_eq!(outcome(&format!("\u{feff}{}", source.text.replace('\n', "\r\n"))), clean, "{}", source.name);
        assert_eq!(outcome(&format!("/* é 光 */{}// ü", source.text)), clean, "{}", source.name);
    }
}
