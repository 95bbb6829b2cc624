//! What an editor sends while its user types gets an answer. Debug builds validate the IR of whatever compiles.

use std::path::Path;

use shaderlens::Source;

use crate::{compile, errors};

#[track_caller]
fn assert_answered(name: &str, text: &str) {
    let compiled = std::panic::catch_unwind(|| compile(name, text)).unwrap_or_else(|_| panic!("{name}:\n{text}"));
    assert_eq!(compiled.ok, errors(&compiled).is_empty(), "{text}");
    assert_eq!(compiled.ok, !compiled.stages.is_empty(), "{text}");
}

/// The shaders in the playground's gallery.
fn gallery() -> Vec<Source> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("www/examples");
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry.unwrap();
        Some(Source::new(entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).ok()?))
    };
    let is_shader = |source: &Source| source.stage().is_some() || source.name.ends_with(".wgsl");
    let shaders: Vec<_> = folder.read_dir().unwrap().filter_map(read).filter(is_shader).collect();
    assert!(shaders.len() >= 5);
    shaders
}

#[test]
fn every_prefix_of_the_gallery() {
    for Source { name, text, .. } in gallery() {
        text.char_indices().for_each(|(end, _)| assert_answered(&name, &text[..end]));
    }
}

/// A name or a number goes whole, and an operator both whole and a character at a time. Comments stay.
#[test]
fn every_deletion_of_a_token_from_the_gallery() {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let is_operator = |byte: u8| b"+-*/%<>=!&|^".contains(&byte);
    for Source { name, text, .. } in gallery() {
        let mut at = 0;
        for token in text.as_bytes().chunk_by(|&a, &b| (is_word(a) && is_word(b)) || (is_operator(a) && is_operator(b)))
        {
            let start = at;
            let end = at + token.len();
            at = end;
            let is_comment = text.as_bytes()[..end]
                .rsplit(|&byte| byte == b'\n')
                .take(1)
                .any(|line| line.windows(2).any(|two| two == b"//"));
            if token[0].is_ascii_graphic() && !is_comment {
                let characters =
                    (start..end).filter(|_| token.len() > 1 && is_operator(token[0])).map(|at| (at, at + 1));
                for (start, end) in characters.chain([(start, end)]) {
                    assert_answered(&name, &[&text[..start], &text[end..]].concat());
                }
            }
        }
    }
}

#[test]
fn random_edits_of_the_cases() {
    let mut random = fastrand::Rng::with_seed(1);
    for (source, _) in crate::cases::shaders() {
        let words: Vec<_> = source.text.split_inclusive([' ', '\n', '(', '.', ';']).collect();
        for round in 0..150 {
            let mut edited = words.clone();
            let at = random.usize(..words.len());
            match round % 3 {
                0 => edited.truncate(at),
                1 => _ = edited.remove(at),
                _ => edited[at] = words[random.usize(..words.len())],
            }
            assert_answered(&source.name, &edited.concat());
        }
    }
}
