//! Files as editors save them, and as people paste into them, through the command line.

use std::process::Command;

use serde_json::Value;

const CLEAN: &str =
    "#version 450\n// COMMENT\nin float x;\nout float y;\nvoid main() {\n    /* COMMENT */ y = x * 3.0;\n}\n";

fn compile(name: &str, bytes: &[u8]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderlens"));
    let output = command.current_dir(&folder).args(["compile", name, "--emit", "bin", "--json"]).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Each way to save a text, with a comment of two UTF-16 units.
fn forms(text: &str) -> Vec<Vec<u8>> {
    let [plain, cjk, emoji] = ["ab", "光源", "😀"].map(|comment| text.replace("COMMENT", comment));
    let windows = format!("\u{feff}{}", cjk.replace('\n', "\r\n"));
    let latin1 = text.replace("COMMENT", "éè").chars().map(|character| character as u8).collect();
    let utf16 = [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| windows.encode_utf16().flat_map(bytes).collect());
    let utf8 = [plain.replace(' ', "\t"), plain.trim_end().into(), plain.replace('\n', "\r"), cjk, emoji, windows];
    utf8.map(String::into_bytes).into_iter().chain(utf16).chain([latin1]).collect()
}

#[test]
fn every_encoding_gives_the_same_code_and_the_same_positions() {
    let clean = compile("a.vert", CLEAN.as_bytes());
    assert!(clean["stages"][0]["bin"].is_array());
    for bytes in forms(CLEAN) {
        assert_eq!(compile("a.vert", &bytes)["stages"][0]["bin"], clean["stages"][0]["bin"], "{bytes:?}");
    }
    for bytes in forms(&CLEAN.replace("3.0", "nothing")) {
        let location = &compile("a.vert", &bytes)["diagnostics"][0]["location"];
        assert_eq!([&location["line"], &location["column"], &location["end_column"]], [6, 22, 29], "{bytes:?}");
    }
}

#[test]
fn the_usual_extensions_tell_the_stage() {
    let vertex = ["a.vs", "A.VERT", "a.vert.glsl", "a.b.vsh", "a.frag.vert"];
    let fragment = ["a.fs", "a.Frag", "a.frag.glsl", "a.FS.GLSL", "a.fsh"];
    for (names, stage) in [(vertex, "vert"), (fragment, "frag")] {
        for name in names {
            assert_eq!(compile(name, CLEAN.as_bytes())["stages"][0]["stage"], stage, "{name}");
        }
    }
}

#[test]
fn a_pasted_character_is_named() {
    for (pasted, name) in [("x\u{a0}* 3.0", "no-break space"), ("x \u{2212} 3.0", "minus"), ("x \u{2013} 3.0", "dash")]
    {
        let diagnostics = &compile("a.vert", CLEAN.replace("x * 3.0", pasted).as_bytes())["diagnostics"];
        assert!(diagnostics[0]["message"].as_str().unwrap().contains(name), "{diagnostics}");
    }
}

#[test]
fn a_comment_that_swallows_code_gets_a_warning() {
    let warnings = |comment: &[u8]| {
        let bytes = [b"#version 330\nout float o;\nvoid main() {\n o = 1.0; ", comment, b" o = 2.0;\n}\n"].concat();
        compile("a.frag", &bytes)["diagnostics"].as_array().unwrap().clone()
    };
    // 表 in Shift-JIS and 功 in Big5 end in the byte of a backslash.
    for (comment, hint) in [
        (&b"// \x95\\\n"[..], "Shift-JIS"),
        (b"// \xa5\\\r\n", "Big5"),
        (b"// C:\\shaders\\\n", "remove it"),
        (b"// one \\\n // two \\\n", "remove it"),
    ] {
        let [warning] = &warnings(comment)[..] else { panic!("{comment:?}") };
        assert_eq!(warning["severity"], "warning");
        assert_eq!(warning["location"]["line"], 4);
        assert!(warning["message"].as_str().unwrap().contains("runs on into the next line"));
        assert!(warning["notes"][0]["message"].as_str().unwrap().contains(hint), "{warning}");
    }
    assert!(warnings("// 表\n".as_bytes()).is_empty());
    assert!(warnings(b"//  /\\\n // /__\\\n\n").is_empty());
}
