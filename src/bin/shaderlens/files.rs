//! Reading and writing files.

use std::path::{Path, PathBuf};

use shaderlens::{Includes, Source, Stage};

pub fn read(path: &Path) -> Result<String, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    Ok(shaderlens::source::decode(&bytes))
}

pub fn read_source(path: &Path, stage: Option<Stage>) -> Result<Source, String> {
    let mut source = Source::new(path.to_string_lossy(), read(path)?);
    source.stage = stage;
    match source.stage() {
        Some(_) => Ok(source),
        None => Err(format!("the name {} does not tell its stage; pass --stage", path.display())),
    }
}

pub fn write(folder: &Path, name: &str, bytes: &[u8]) -> Result<(), String> {
    let path = folder.join(name);
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(&path, bytes))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// Finds an included file beside its includer, or in one of these folders.
pub struct Folders<'a>(pub &'a [PathBuf]);

impl Includes for Folders<'_> {
    fn resolve(&self, name: &str, includer: &str) -> Option<(String, String)> {
        let folders = Path::new(includer).parent().into_iter().chain(self.0.iter().map(PathBuf::as_path));
        let mut paths = folders.map(|folder| folder.join(name));
        paths.find_map(|path| Some((path.to_string_lossy().into_owned(), read(&path).ok()?)))
    }
}
