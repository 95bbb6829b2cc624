//! Guesses at what the author of a wrong name or character meant, for the notes of errors.

/// The candidate that `typo` was most likely meant to be.
pub fn nearest<'a>(typo: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (typo.len() / 3).min(3);
    let lower = typo.to_ascii_lowercase();
    candidates
        .into_iter()
        .filter(|&candidate| candidate != typo && candidate.len().abs_diff(typo.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

pub fn did_you_mean(name: &str) -> String {
    format!("did you mean `{name}`?")
}

/// The words that a misspelt name is compared with, besides those that are declared.
pub const COMMON_WORDS: &str = "\
    attribute bool break const continue discard else false float highp int ivec2 ivec3 ivec4 layout mat2 mat3 mat4 \
    mediump precision return sampler2D sampler3D samplerCube struct true uint uniform uvec2 uvec3 uvec4 varying \
    vec2 vec3 vec4 void while";

/// GLSL's word for one from HLSL or C.
pub fn translation(word: &str) -> Option<&'static str> {
    Some(match word {
        "float2" => "vec2",
        "float3" => "vec3",
        "float4" => "vec4",
        "int2" => "ivec2",
        "int3" => "ivec3",
        "int4" => "ivec4",
        "float2x2" => "mat2",
        "float3x3" => "mat3",
        "float4x4" => "mat4",
        "lerp" => "mix",
        "frac" => "fract",
        "rsqrt" => "inversesqrt",
        "atan2" => "atan",
        "fmod" => "mod",
        "fabs" => "abs",
        "ddx" => "dFdx",
        "ddy" => "dFdy",
        "tex2D" => "texture",
        "saturate" => "clamp",
        _ => return None,
    })
}

/// What to write in place of a word that later versions have dropped.
pub fn successor(word: &str) -> Option<&'static str> {
    match word {
        "attribute" => Some("write `in`"),
        "varying" => Some("write `out` in the vertex shader and `in` in the fragment shader"),
        "gl_FragColor" | "gl_FragData" => Some("declare an output, such as `out vec4 color;`, and write to that"),
        "texture1D" | "texture2D" | "texture3D" | "textureCube" | "shadow2D" => Some("write `texture`"),
        "texture2DLod" | "texture3DLod" | "textureCubeLod" | "texture2DLodEXT" => Some("write `textureLod`"),
        _ => None,
    }
}

/// The message and the hint for a stray character. Those that web pages and word processors put in get a name.
pub fn describe_stray(character: char) -> (String, Option<String>) {
    let (name, meant) = match character {
        '\u{a0}' | '\u{202f}' => ("a no-break space", "an ordinary space"),
        '\u{2000}'..='\u{200a}' | '\u{3000}' => ("a typographic space", "an ordinary space"),
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => ("an invisible, zero-width character", "nothing"),
        '\u{2212}' => ("a typographic minus sign", "`-`"),
        '\u{2010}'..='\u{2015}' => ("a typographic dash", "`-`"),
        '\u{d7}' | '\u{2217}' => ("a multiplication sign", "`*`"),
        '\u{37e}' => ("a Greek question mark", "`;`"),
        '\u{ff01}'..='\u{ff5e}' => ("a full-width character", "its ASCII form"),
        '\u{2018}'..='\u{201f}' => ("a typographic quotation mark", ""),
        _ if character.is_control() => ("a control character", "nothing"),
        _ => return (format!("the character `{character}` cannot appear outside a comment"), None),
    };
    let message = format!("{name} (U+{:04X}) cannot appear outside a comment", u32::from(character));
    let hint = if meant.is_empty() { None } else { Some(format!("replace it with {meant}")) };
    (message, hint)
}
