//! The requests whose sources are GLSL.

use glsl::Unit;
use ir::Shader;
use middle::pipeline::Observer;
use source::{Diagnostic, SourceMap};

use super::Env;
use super::program::Reader;
use crate::parts::{FrontEnd, Language};

pub const GLSL: FrontEnd = FrontEnd { language: Language::Glsl, check, compile };

fn check(reader: &mut Reader) -> Result<(), Diagnostic> {
    with_settings(reader, reader.request.env, glsl::check)
}

fn compile(reader: &mut Reader, env: Option<Env>, observer: Observer) -> Result<Option<Vec<Shader>>, Diagnostic> {
    let Some(shaders) = with_settings(reader, env, glsl::compile)? else { return Ok(None) };
    observer("glsl");
    reader.env = shaders.first().map(|first| if first.info.vulkan { Env::Vulkan } else { Env::Gl });
    Ok(Some(shaders))
}

fn with_settings<T>(
    reader: &mut Reader,
    env: Option<Env>,
    read: fn(&mut SourceMap, &[Unit], &glsl::Settings, &mut Vec<Diagnostic>) -> T,
) -> Result<T, Diagnostic> {
    let settings = glsl::Settings {
        env: match env {
            None => glsl::Env::Auto,
            Some(Env::Gl) => glsl::Env::OpenGl,
            Some(Env::Vulkan) => glsl::Env::Vulkan,
        },
        defines: &Vec::from_iter(reader.request.defines.clone()),
        spec_constants: &Vec::from_iter(reader.request.spec.clone()),
        includes: reader.includes,
        debug_level: reader.debug_level,
    };
    let units = add_units(reader)?;
    Ok(read(&mut reader.sources, &units, &settings, &mut reader.diagnostics))
}

fn add_units(reader: &mut Reader) -> Result<Vec<Unit>, Diagnostic> {
    let request = reader.request;
    if request.sources.is_empty() {
        return Err(Diagnostic::error(None, "there is no source to compile"));
    }
    let mut units = Vec::new();
    for source in request.sources.iter().filter(|source| source.language() == Language::Glsl) {
        source.check_is_readable()?;
        let stage = source.stage().ok_or_else(|| {
            Diagnostic::error(None, format!("the name `{}` does not tell which stage this is", source.name))
                .with_note(None, "end it in .vert, .tesc, .tese, .geom, .frag, .comp or .wgsl, or give the stage")
        })?;
        units.push(Unit { file: reader.sources.add(source.name.as_str(), &source.text), stage: stage.internal() });
    }
    for included in &request.includes {
        reader.sources.add(included.name.as_str(), &included.text);
    }
    Ok(units)
}
