//! The compute shaders of `cases/`. Each has one buffer, and comments that give its words before (`in`) and after
//! (`out`, where `_` is anything). A `routes` comment limits where it is run.

use std::path::Path;

use ash::vk::DescriptorType;
use serde_json::json;
use shaderlens::{Emit, Engine, Preset, Request};

use crate::vulkan::{Binding, lavapipe};
use crate::{common, compile, exported, request, run};

fn comment<'a>(text: &'a str, name: &str) -> Option<Vec<&'a str>> {
    let line = text.lines().find_map(|line| line.strip_prefix("// ")?.strip_prefix(name)?.strip_prefix(": "))?;
    Some(line.split(' ').collect())
}

fn word(text: &str) -> u32 {
    if let Some(digits) = text.strip_prefix("0x") {
        return u32::from_str_radix(digits, 16).unwrap();
    }
    text.parse::<i64>().map_or_else(|_| text.parse::<f32>().unwrap().to_bits(), |integer| integer as u32)
}

fn agrees(wanted: &str, word: u32) -> bool {
    let is_close = |float: f32| (f32::from_bits(word) - float).abs() <= 1e-6 * float.abs();
    wanted == "_" || self::word(wanted) == word || (wanted.contains('.') && is_close(wanted.parse().unwrap()))
}

fn on_engine(request: &Request, engine: Engine, words: &[u32]) -> Vec<u32> {
    let name = compile(request, Emit::Ir).layout.unwrap().blocks.remove(0).name;
    let ran = run(request, engine, json!({"buffers": {&name: {"words": words}}}));
    serde_json::from_value(ran["buffers"][&name]["words"].clone()).unwrap()
}

fn on_lavapipe(code: &[u32], words: &[u32]) -> Option<Vec<u32>> {
    let data = Binding { number: 0, kind: DescriptorType::STORAGE_BUFFER, words: words.into() };
    Some(lavapipe()?.dispatch(code, &[data], &[0]).remove(0))
}

/// `None` if an outside tool is missing.
fn follow(route: &str, case: &Request, words: &[u32]) -> Option<Vec<u32>> {
    match route {
        "ir" => Some(on_engine(case, Engine::Ir, words)),
        "machine" => Some(on_engine(case, Engine::Gfx1100, words)),
        "spirv" => on_lavapipe(compile(case, Emit::Spirv).stages[0].spirv.as_ref()?, words),
        "glsl" => on_lavapipe(&common::through_glslang("comp", &exported(case, Emit::Glsl).sources[0].text)?, words),
        _ => {
            let mut again = exported(case, Emit::Wgsl);
            // WGSL cannot say `precise`, so this stands for a driver that keeps the order.
            again.preset = Preset::LowerNone;
            again.options.insert("no_reassociation".into(), true.into());
            Some(on_engine(&again, Engine::Ir, words))
        }
    }
}

#[test]
fn each_case_leaves_its_words_on_every_route() {
    let mut faults = Vec::new();
    let files = Vec::from_iter(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/meaning/cases").read_dir().unwrap());
    assert!(files.len() > 10);
    for file in files {
        let path = file.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        let words: Vec<_> = comment(&text, "in").unwrap().into_iter().map(word).collect();
        let wanted = comment(&text, "out").unwrap();
        let mut routes = comment(&text, "routes").unwrap_or(vec!["ir", "machine", "glsl", "wgsl"]);
        if routes.contains(&"glsl") {
            routes.push("spirv");
        }
        for route in routes {
            let Some(left) = follow(route, &request(name, &text), &words) else { continue };
            if !wanted.iter().zip(&left).all(|(wanted, &word)| agrees(wanted, word)) {
                faults.push(format!("{name} by {route}: {left:x?}, not {wanted:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
