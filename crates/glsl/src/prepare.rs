//! Preprocesses the units of a program, and settles what their text leaves unsaid: the version of a source without
//! `#version`, whether it is written for Vulkan, and the `main` of a bare Shadertoy image.

use ir::{ImageKind, ImageType, Stage, Type};
use source::SourceMap;

use crate::dialect::{Api, Dialect, Version};
use crate::extensions::{Extension, Extensions};
use crate::lexer::Lexer;
use crate::names::Names;
use crate::preprocess::{Preprocessed, preprocess};
use crate::report::Report;
use crate::settings::{Env, Settings, Unit};
use crate::token::{Kind, Punct, Token};
use crate::type_names::builtin_type;

/// How many tokens after `layout` are searched for one of Vulkan's qualifiers.
const LONGEST_LAYOUT: usize = 64;

pub fn prepare(
    sources: &mut SourceMap,
    units: &[Unit],
    settings: &Settings,
    names: &mut Names,
    report: &mut Report,
) -> Vec<Preprocessed> {
    let mut api = if settings.env == Env::Vulkan { Api::Vulkan } else { Api::OpenGl };
    let mut version = Version::desktop(110);
    // A guess that turns out wrong changes the predefined macros, so the text is read again. That happens at most
    // once for the version and once for the API.
    loop {
        let mut attempt = Report::default();
        let mut prepared = Vec::with_capacity(units.len());
        for &Unit { file, stage } in units {
            let dialect =
                Dialect { version, compatibility_profile: false, api, stage, extensions: version.default_extensions() };
            prepared.push(preprocess(file, dialect, sources, settings, names, &mut attempt));
        }
        let implied = prepared.iter().filter_map(|unit| implied_version(unit, names)).max_by_key(|found| found.number);
        if !version.es
            && let Some(implied) = implied
        {
            version = implied;
            continue;
        }
        if settings.env == Env::Auto && api == Api::OpenGl && prepared.iter().any(|unit| is_vulkan(unit, names)) {
            api = Api::Vulkan;
            // That macro is all that the API changes in the preprocessor.
            if names.find("VULKAN").is_some() {
                continue;
            }
            for unit in &mut prepared {
                unit.dialect.api = api;
            }
        }
        for diagnostic in attempt.diagnostics {
            report.add(diagnostic);
        }
        for unit in &mut prepared {
            if is_bare_image(unit, names) {
                wrap_image(unit, sources, names, report);
            }
        }
        return prepared;
    }
}

/// The spelling of an identifier, and nothing for any other token.
fn word<'a>(token: &Token, names: &'a Names) -> &'a str {
    if let Kind::Identifier(name) = token.kind { &names[name] } else { "" }
}

fn mentions(unit: &Preprocessed, names: &Names, text: &str) -> bool {
    names.find(text).is_some_and(|name| unit.tokens.iter().any(|token| token.kind == Kind::Identifier(name)))
}

/// The version that a unit without `#version` is written in, if that is not the default.
fn implied_version(unit: &Preprocessed, names: &Names) -> Option<Version> {
    let is_precision = |pair: &[Token]| {
        matches!(word(&pair[1], names), "highp" | "mediump" | "lowp")
            && matches!(word(&pair[0], names), "precision" | "attribute" | "varying" | "uniform")
    };
    if unit.has_version {
        None
    } else if is_bare_image(unit, names) {
        Some(Version::es(300))
    } else {
        unit.tokens.windows(2).any(is_precision).then_some(Version::es(100))
    }
}

/// Whether the unit uses something that only Vulkan GLSL has.
fn is_vulkan(unit: &Preprocessed, names: &Names) -> bool {
    use Extension::*;
    const EXTENSIONS: Extensions = Extensions::of(&[
        EXT_buffer_reference,
        EXT_debug_printf,
        EXT_fragment_invocation_density,
        EXT_fragment_shading_rate,
        EXT_mesh_shader,
        EXT_multiview,
        EXT_ray_query,
        EXT_ray_tracing,
        KHR_cooperative_matrix,
        EXT_samplerless_texture_functions,
        EXT_scalar_block_layout,
        EXT_shader_16bit_storage,
        EXT_shader_8bit_storage,
    ]);
    if !unit.dialect.version.reaches(140, 310) {
        return false;
    }
    let is_vulkan_layout = |token: &Token| {
        let word = word(token, names);
        matches!(word, "set" | "push_constant" | "constant_id" | "input_attachment_index")
            || word.starts_with("local_size_") && word.ends_with("_id")
    };
    let is_vulkan_type = |token: &Token| match builtin_type(word(token, names)) {
        Some((Type::Image(ImageType { kind, .. }), _)) => matches!(kind, ImageKind::Texture | ImageKind::SubpassInput),
        other => matches!(other, Some((Type::Sampler { .. }, _))),
    };
    // Names are compared rather than spellings, since this runs for every token.
    let layout = names.find("layout");
    let uniform = names.find("uniform");
    let vertex_index = names.find("gl_VertexIndex");
    let instance_index = names.find("gl_InstanceIndex");
    let starts_vulkan = |position: usize| {
        let Kind::Identifier(name) = unit.tokens[position].kind else { return false };
        let name = Some(name);
        let rest = &unit.tokens[position + 1..];
        if name == layout {
            rest.iter().take_while(|token| !token.is(Punct::RightParen)).take(LONGEST_LAYOUT).any(is_vulkan_layout)
        } else if name == uniform {
            // A block may have the name of one of those types.
            is_vulkan_type(&rest[0]) && !rest[1].is(Punct::LeftBrace)
        } else {
            name == vertex_index || name == instance_index
        }
    };
    unit.extension_changes.iter().any(|change| change.enabled.intersects(EXTENSIONS))
        || (0..unit.tokens.len().saturating_sub(2)).any(starts_vulkan)
}

/// Whether the unit is a Shadertoy image shader, which has `mainImage` in place of `main`.
fn is_bare_image(unit: &Preprocessed, names: &Names) -> bool {
    unit.dialect.stage == Stage::Fragment && mentions(unit, names, "mainImage") && !mentions(unit, names, "main")
}

/// The type and name of each uniform that Shadertoy declares for an image shader.
const SHADERTOY_UNIFORMS: [(&str, &str); 14] = [
    ("vec3", "iResolution"),
    ("float", "iTime"),
    ("float", "iTimeDelta"),
    ("float", "iFrameRate"),
    ("int", "iFrame"),
    ("float[4]", "iChannelTime"),
    ("vec3[4]", "iChannelResolution"),
    ("vec4", "iMouse"),
    ("vec4", "iDate"),
    ("float", "iSampleRate"),
    ("sampler2D", "iChannel0"),
    ("sampler2D", "iChannel1"),
    ("sampler2D", "iChannel2"),
    ("sampler2D", "iChannel3"),
];

/// Surrounds the user's tokens with the uniforms that they use and do not declare, and with a `main`.
fn wrap_image(unit: &mut Preprocessed, sources: &mut SourceMap, names: &mut Names, report: &mut Report) {
    let version = unit.dialect.version;
    let mut before = String::from(if version.es { "precision highp float; precision highp int;" } else { "" });
    for (ty, name) in SHADERTOY_UNIFORMS {
        let mut statements = unit.tokens.split(|token| token.is(Punct::Semicolon));
        let has = |statement: &[Token], text| statement.iter().any(|token| word(token, names) == text);
        let first_mention = statements.find(|statement| has(statement, name));
        if first_mention.is_some_and(|statement| !has(statement, "uniform")) {
            before += &format!("uniform {ty} {name};");
        }
    }
    let (declaration, output) =
        if version.reaches(130, 300) { ("out vec4 outColor_;", "outColor_") } else { ("", "gl_FragColor") };
    let after = format!(
        "{declaration} void main() {{ vec4 color = vec4(0.0); mainImage(color, gl_FragCoord.xy); {output} = color; }}"
    );
    let mut tokens = |text: &str| -> Vec<Token> {
        let file = sources.add_generated("<shadertoy>", text);
        let mut lexer = Lexer::new(sources, file);
        std::iter::repeat_with(|| lexer.next(names, report)).take_while(|token| token.kind != Kind::End).collect()
    };
    let before = tokens(&before);
    let after = tokens(&after);
    for change in &mut unit.extension_changes {
        change.position += before.len();
    }
    let end = unit.tokens.len() - 1;
    unit.tokens.splice(end..end, after);
    unit.tokens.splice(..0, before);
}
