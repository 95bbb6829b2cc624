//! Reading and writing files.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use shaderlens::{Includes, Source, Stage};
use walkdir::{DirEntry, WalkDir};

/// Keeps what it has read, since a diagnostic quotes it and a pipe can be read only once.
pub struct Files {
    /// What `-` goes by.
    stdin_name: String,
    texts: Mutex<HashMap<String, String>>,
}

impl Files {
    pub fn new(stdin_name: String) -> Self {
        Self { stdin_name, texts: Mutex::default() }
    }

    fn texts(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.texts.lock().expect("nothing panics while it holds the lock")
    }

    pub fn name(&self, path: &Path) -> String {
        if path == "-" { self.stdin_name.clone() } else { path.to_string_lossy().into() }
    }

    /// The text of a file that has been read, by its name.
    pub fn text(&self, name: &str) -> Option<String> {
        self.texts().get(name).cloned()
    }

    pub fn read(&self, path: &Path) -> Result<String, String> {
        let name = self.name(path);
        if let Some(known) = self.text(&name) {
            return Ok(known);
        }
        let text = source::decode(&self.read_bytes(path)?);
        self.remember(name, text.clone());
        Ok(text)
    }

    fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, String> {
        let mut piped = Vec::new();
        let bytes =
            if path == "-" { std::io::stdin().read_to_end(&mut piped).map(|_| piped) } else { std::fs::read(path) };
        bytes.map_err(|error| format!("cannot read {}: {error}", self.name(path)))
    }

    pub fn remember(&self, name: String, text: String) {
        self.texts().insert(name, text);
    }

    pub fn source(&self, path: &Path, stage: Option<Stage>) -> Result<Source, String> {
        let mut source = Source::new(self.name(path), "");
        source.stage = stage;
        if source.is_spirv() {
            source.bytes = Some(self.read_bytes(path)?);
            return Ok(source);
        }
        source.text = self.read(path)?;
        if source.stage().is_none() && !source.is_wgsl() && !source.needs_compiler() {
            return Err(format!("the name {} does not tell its stage; pass --stage", source.name));
        }
        Ok(source)
    }
}

/// Whether its name says that it is a shader, as `a.frag`, `a.vert.glsl` and `a.spv` do, and `a.frag.orig` does not.
fn is_shader(path: &Path) -> bool {
    let named = |name: &str| Source::new(name, "");
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    if extension.eq_ignore_ascii_case("glsl") {
        return named(&path.file_name().unwrap_or_default().to_string_lossy()).stage().is_some();
    }
    let source = named(&format!(".{extension}"));
    source.stage().is_some() || source.is_wgsl() || source.is_spirv()
}

/// In place of each folder, the shaders in it and below it, in the order of their names. Hidden ones are left out.
pub fn with_folders_opened(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let count_before = files.len();
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
            let found = entry.map_err(|error| format!("cannot read {}: {error}", path.display()))?.into_path();
            if found.is_file() && is_shader(&found) {
                files.push(found);
            }
        }
        if files.len() == count_before {
            return Err(format!("the folder {} has no shader", path.display()));
        }
    }
    Ok(files)
}

pub fn write(folder: &Path, name: &str, bytes: &[u8]) -> Result<(), String> {
    let path = folder.join(name);
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(&path, bytes))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// Finds an included file beside its includer, or in one of these folders.
pub struct Folders<'a>(pub &'a Files, pub &'a [PathBuf]);

impl Includes for Folders<'_> {
    fn resolve(&self, name: &str, includer: &str) -> Option<(String, String)> {
        let Self(files, folders) = self;
        let folders = Path::new(includer).parent().into_iter().chain(folders.iter().map(PathBuf::as_path));
        let mut paths = folders.map(|folder| folder.join(name)).filter(|path| path != "-");
        paths.find_map(|path| Some((files.name(&path), files.read(&path).ok()?)))
    }
}
