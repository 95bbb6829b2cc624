//! The requests whose sources are SPIR-V.

use std::collections::BTreeMap;

use ir::Shader;
use middle::pipeline::Observer;
use source::{Diagnostic, has_errors};
use spirv_in::{Settings, Unit};

use super::program::Reader;
use super::{EntryPoint, Env, ShownFile, Source};
use crate::parts::{FrontEnd, Language};

pub const SPIRV: FrontEnd = FrontEnd { language: Language::Spirv, check, compile };

struct Parsed<'a> {
    source: &'a Source,
    unit: Unit,
}

fn check(reader: &mut Reader) -> Result<(), Diagnostic> {
    let parsed = parse(reader);
    let spec_constants = spec_constants(reader, &parsed)?;
    for Parsed { unit, .. } in &parsed {
        let is_for_opengl = reader.request.env.map_or(unit.needs_opengl(), |env| env == Env::Gl);
        let settings = Settings { is_for_opengl, spec_constants: &spec_constants, debug_level: reader.debug_level };
        reader.diagnostics.extend(unit.entry_points().filter_map(|entry| entry.translate(settings).err()));
    }
    Ok(())
}

fn compile(reader: &mut Reader, env: Option<Env>, observer: Observer) -> Result<Option<Vec<Shader>>, Diagnostic> {
    let parsed = parse(reader);
    if has_errors(&reader.diagnostics) {
        return Ok(None);
    }
    let needs_opengl =
        parsed.iter().any(|module| module.unit.needs_opengl()) || !reader.request.xfb_varyings.is_empty();
    if needs_opengl && env == Some(Env::Vulkan) {
        return Err(Diagnostic::error(None, "this SPIR-V is for OpenGL, and cannot be read as Vulkan's"));
    }
    let env = env.unwrap_or(if needs_opengl { Env::Gl } else { Env::Vulkan });
    reader.env = Some(env);
    let settings = Settings {
        is_for_opengl: env == Env::Gl,
        spec_constants: &spec_constants(reader, &parsed)?,
        debug_level: reader.debug_level,
    };

    let chosen = choose(&parsed, reader.request.entry_point.as_deref())?;
    let mut shaders = chosen.iter().map(|entry| entry.translate(settings)).collect::<Result<Vec<_>, _>>()?;
    spirv_in::join_tessellation_stages(&mut shaders);
    observer("spirv");
    Ok(Some(shaders))
}

fn parse<'a>(reader: &mut Reader<'a>) -> Vec<Parsed<'a>> {
    let mut parsed = Vec::new();
    for source in reader.request.sources.iter().filter(|source| source.is_spirv()) {
        let Some(bytes) = &source.bytes else {
            let message = format!("{} is SPIR-V, so the request must give its `bytes`, not text", source.name);
            reader.diagnostics.push(Diagnostic::error(None, message));
            continue;
        };
        match spirv_in::parse(&source.name, bytes, &mut reader.sources) {
            Ok(unit) => parsed.push(Parsed { source, unit }),
            Err(error) => reader.diagnostics.push(error),
        }
    }
    for Parsed { source, unit } in &parsed {
        let entries = unit.entry_points().map(|entry| EntryPoint {
            name: entry.name.into(),
            stage: entry.stage.public(),
            source: source.name.clone(),
        });
        reader.entry_points.extend(entries);
        reader.files.extend(unit.files().iter().map(|&file| ShownFile {
            name: reader.sources.name(file).into(),
            text: reader.sources.text(file).to_string(),
            module: source.name.clone(),
        }));
    }
    parsed
}

/// The entry points that make one program, in pipeline order. A name picks among those of a module that has several.
fn choose<'a>(parsed: &'a [Parsed], name: Option<&str>) -> Result<Vec<spirv_in::EntryPoint<'a>>, Diagnostic> {
    let describe = |entries: &[spirv_in::EntryPoint]| {
        let each = entries.iter().map(|entry| format!("`{}` ({})", entry.name, entry.stage.description()));
        each.collect::<Vec<_>>().join(", ")
    };
    let mut chosen = Vec::new();
    for Parsed { source, unit } in parsed {
        let mut entries: Vec<_> = unit.entry_points().collect();
        let all = describe(&entries);
        let name = name.filter(|_| entries.len() > 1 || parsed.len() == 1);
        entries.retain(|entry| {
            name.is_none_or(|name| name == entry.name) && source.stage.is_none_or(|stage| stage == entry.stage.public())
        });
        if entries.is_empty() {
            let has = if all.is_empty() { "none".into() } else { all };
            return Err(Diagnostic::error(None, format!("{} has no such entry point; it has {has}", source.name)));
        }
        chosen.extend(entries);
    }
    chosen.sort_by_key(|entry| entry.stage);
    if chosen.array_windows().any(|[first, second]| first.stage == second.stage) {
        let message = format!("choose an entry point, as these do not make one program: {}", describe(&chosen));
        return Err(Diagnostic::error(None, message));
    }
    Ok(chosen)
}

/// A value for a constant that no module declares is a mistake, which would otherwise go unseen.
fn spec_constants(reader: &Reader, parsed: &[Parsed]) -> Result<BTreeMap<u32, String>, Diagnostic> {
    let mut constants = BTreeMap::new();
    for (key, value) in &reader.request.spec {
        let id = parsed.iter().find_map(|module| module.unit.spec_id(key));
        let id = id.ok_or_else(|| Diagnostic::error(None, format!("there is no specialisation constant `{key}`")))?;
        constants.insert(id, value.clone());
    }
    Ok(constants)
}
