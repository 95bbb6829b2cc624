//! Reading and writing files.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use shaderlens::{Includes, Source, Stage};

/// Keeps what it has read, since a diagnostic quotes it and a pipe can be read only once.
pub struct Files {
    /// What `-` goes by.
    stdin_name: String,
    texts: RefCell<HashMap<String, String>>,
}

impl Files {
    pub fn new(stdin_name: String) -> Self {
        Self { stdin_name, texts: RefCell::default() }
    }

    pub fn name(&self, path: &Path) -> String {
        if path == "-" { self.stdin_name.clone() } else { path.to_string_lossy().into() }
    }

    /// The text of a file that has been read, by its name.
    pub fn text(&self, name: &str) -> Option<String> {
        self.texts.borrow().get(name).cloned()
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
        self.texts.borrow_mut().insert(name, text);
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
