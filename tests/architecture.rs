//! Each folder of `src` imports only what the table in docs/architecture.md lets it.

#![cfg(not(target_arch = "wasm32"))]

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// The files beside the folders, which any may import.
const COMMON: [&str; 4] = ["source", "diagnostic", "location", "naga_terms"];
/// What the writers share.
const TYPED: &str = "back/typed";

fn quoted(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

/// What each folder may import, directly or by way of those that it may. Those that may import everything are left out.
fn rules(page: &str) -> BTreeMap<&str, BTreeSet<&str>> {
    let rows = page.lines().filter(|line| line.starts_with("| `src/")).map(|line| Vec::from_iter(line.split('|')));
    let rows = rows.filter(|cells| cells[3].trim() != "everything");
    let mut rules: BTreeMap<_, BTreeSet<_>> =
        rows.map(|cells| (&quoted(cells[1]).next().unwrap()["src/".len()..], quoted(cells[3]).collect())).collect();
    for _ in 0..rules.len() {
        let direct = rules.clone();
        for allowed in rules.values_mut() {
            let further = direct.iter().filter(|(folder, _)| allowed.iter().any(|path| is_within(path, folder)));
            allowed.extend(Vec::from_iter(further.flat_map(|(_, theirs)| theirs)));
        }
    }
    rules
}

fn is_within(path: &str, folder: &str) -> bool {
    Path::new(path).starts_with(folder)
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// The paths from the crate's root that a file names, such as `back/amd/isa`. `module` is its own.
fn imports(module: &str, text: &str) -> Vec<String> {
    let code =
        text.lines().take_while(|line| *line != "mod tests {").filter(|line| !line.trim_start().starts_with("//"));
    let code = code.collect::<String>();
    let is_in_path = |character: char| character.is_alphanumeric() || "_:".contains(character);
    let mut found = Vec::new();
    for (start, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if code[..start].ends_with("::") {
            continue;
        }
        let (path, rest) = code[start..].split_at(code[start..].find(|character| !is_in_path(character)).unwrap());
        let mut resolved = Vec::from_iter(module.split('/'));
        for step in path.split("::").filter(|step| !step.is_empty()) {
            match step {
                "crate" => resolved.clear(),
                "super" => _ = resolved.pop(),
                _ => resolved.push(step),
            }
        }
        let group = rest.strip_prefix('{').map(|rest| rest.split(['}', '{']).next().unwrap());
        let ends = group.map_or(vec![""], |group| {
            group.split(',').map(str::trim).filter(|end| *end != "self" && !end.is_empty()).collect()
        });
        found.extend(
            ends.into_iter()
                .map(|end| Path::new(&resolved.join("/")).join(end.replace("::", "/")).display().to_string()),
        );
    }
    found
}

#[test]
fn imports_are_read_in_every_form() {
    let text = "use crate::back::{self, amd::isa, glsl};\n// crate::api\nfn f() { super::super::run::go() }";
    assert_eq!(imports("opt/sink", text), ["back/amd/isa", "back/glsl", "run/go/"]);
}

#[test]
fn folders_import_what_the_architecture_allows() {
    let (page, src) =
        (std::fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap(), Path::new(ROOT).join("src"));
    let (rules, mut faults) = (rules(&page), Vec::new());
    for folder in src.read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir()) {
        let name = folder.file_name().into_string().unwrap();
        assert!(page.contains(&format!("{name}`")), "the architecture leaves out src/{name}");
        let Some(allowed) = rules.get(name.as_str()) else { continue };
        for file in files(&folder.path()) {
            let module = file.strip_prefix(&src).unwrap().with_extension("").display().to_string().replace('\\', "/");
            let module = module.trim_end_matches("/mod");
            // No back end imports another.
            let own = Vec::from_iter(module.split('/').take(if name == "back" { 2 } else { 1 })).join("/");
            let shared = (name == "back" && own != "back/amd").then_some(TYPED);
            let allowed = Vec::from_iter(allowed.iter().copied().chain(COMMON).chain(shared).chain([own.as_str()]));
            let imports = imports(module, &std::fs::read_to_string(&file).unwrap());
            let forbidden = imports.iter().filter(|path| !allowed.iter().any(|folder| is_within(path, folder)));
            faults.extend(forbidden.map(|path| format!("{module} imports {path}")));
        }
    }
    assert!(rules.len() >= 9 && faults.is_empty(), "{faults:#?}");
}
