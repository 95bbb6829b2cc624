//! Keywords, type names and reserved words: GLSL 4.60 section 3.6. Which is which depends on the dialect, so the
//! tokens are sorted after preprocessing, with each spelling looked at once.

use ir::{Dim, ImageKind, ImageType, Scalar, SideTable, Type, Types};
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::dialect::{Dialect, Gate, NEVER, since, with};
use super::extensions::Extension::*;
use super::features::{self, *};
use super::lexer::describe_stray;
use super::limits::SHORT_TOKEN_LENGTH;
use super::names::{Name, Names};
use super::preprocess::Preprocessed;
use super::report::Report;
use super::token::Kind;

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Keyword {
    Break, Case, Continue, Default, Demote, Discard, Do, Else, For, If, Return, Switch, While,
    #[strum(serialize = "terminateInvocation")]
    Terminate,
    True, False, Struct, Precision,
    // Qualifiers, from here on.
    Attribute, Buffer, Const, In, InOut, Out, Shared, Uniform, Varying,
    Centroid, Patch, Sample, Flat, NoPerspective, Smooth, Invariant, Precise, Layout, Subroutine,
    Highp, Mediump, Lowp,
    Coherent, Volatile, Restrict, ReadOnly, WriteOnly,
    DeviceCoherent, QueueFamilyCoherent, WorkgroupCoherent, SubgroupCoherent, NonPrivate,
    #[strum(serialize = "nonuniformEXT")]
    NonUniform,
}

impl Keyword {
    pub fn is_qualifier(self) -> bool {
        self as u8 >= Self::Attribute as u8
    }

    fn gate(self) -> Gate {
        use Keyword::*;
        match self {
            Attribute | Varying => ALWAYS.removed(NEVER - 1),
            Case | Default | Switch | Flat | Smooth => V130,
            NoPerspective => since(130, NEVER).or(&[NV_shader_noperspective_interpolation]),
            Centroid => V120,
            Invariant => since(120, 100),
            Precision | Highp | Mediump | Lowp => PRECISION,
            Demote => DEMOTE,
            Terminate => with(&[EXT_terminate_invocation]),
            Buffer => STORAGE_BLOCKS,
            Shared => COMPUTE,
            Patch => TESSELLATION,
            Sample => SAMPLE_INTERPOLATION,
            Precise => GPU_SHADER5,
            Subroutine => SUBROUTINES,
            Layout => UNIFORM_BLOCKS.or(&[
                AMD_conservative_depth,
                ARB_compute_shader,
                ARB_conservative_depth,
                ARB_explicit_attrib_location,
                ARB_fragment_coord_conventions,
                ARB_separate_shader_objects,
                ARB_shader_atomic_counters,
                ARB_shader_image_load_store,
                ARB_shader_storage_buffer_object,
                ARB_shading_language_420pack,
                ARB_tessellation_shader,
            ]),
            Coherent | Volatile | Restrict | ReadOnly | WriteOnly => IMAGES.or(&[ARB_shader_storage_buffer_object]),
            DeviceCoherent | QueueFamilyCoherent | WorkgroupCoherent | SubgroupCoherent | NonPrivate => MEMORY_SCOPES,
            NonUniform => with(&[EXT_nonuniform_qualifier]),
            _ => ALWAYS,
        }
    }
}

/// The versions in which a word is reserved, unless it means something there.
fn reserved_since(word: &str) -> (u16, u16) {
    match word {
        "asm"
        | "cast"
        | "class"
        | "default"
        | "double"
        | "dvec2"
        | "dvec3"
        | "dvec4"
        | "enum"
        | "extern"
        | "external"
        | "fixed"
        | "fvec2"
        | "fvec3"
        | "fvec4"
        | "goto"
        | "half"
        | "hvec2"
        | "hvec3"
        | "hvec4"
        | "inline"
        | "input"
        | "interface"
        | "long"
        | "namespace"
        | "noinline"
        | "output"
        | "public"
        | "sampler1D"
        | "sampler1DShadow"
        | "sampler2DRect"
        | "sampler2DRectShadow"
        | "sampler2DShadow"
        | "sampler3D"
        | "sampler3DRect"
        | "short"
        | "sizeof"
        | "static"
        | "switch"
        | "template"
        | "this"
        | "typedef"
        | "union"
        | "unsigned"
        | "using"
        | "volatile"
        | "attribute"
        | "varying" => (110, 100),
        "highp" | "mediump" | "lowp" | "precision" => (120, 100),
        "flat" | "superp" => (130, 100),
        "active"
        | "common"
        | "filter"
        | "partition"
        | "noperspective"
        | "samplerBuffer"
        | "sampler1DArray"
        | "sampler1DArrayShadow"
        | "isampler1D"
        | "isampler1DArray"
        | "usampler1D"
        | "usampler1DArray"
        | "image1DShadow"
        | "image2DShadow"
        | "image1DArrayShadow"
        | "image2DArrayShadow" => (130, 300),
        "isampler2DRect" | "usampler2DRect" | "isamplerBuffer" | "usamplerBuffer" => (140, 300),
        "resource" => (420, 300),
        "atomic_uint" | "coherent" | "restrict" | "readonly" | "writeonly" | "patch" | "sample" | "subroutine" => {
            (NEVER, 300)
        }
        _ => match image_type(word) {
            Some(ImageType { kind: ImageKind::Image, multisampled: false, dim, arrayed, .. })
                if dim != Dim::Rect && !(dim == Dim::Cube && arrayed) =>
            {
                (130, 300)
            }
            Some(ImageType { kind: ImageKind::Sampler, multisampled: true, .. }) => (NEVER, 300),
            _ => (NEVER, NEVER),
        },
    }
}

/// `packed` and `row_major` are reserved until they become layout qualifiers.
fn is_reserved(word: &str, dialect: &Dialect) -> bool {
    let (desktop, es) = match word {
        "packed" if !dialect.allows(UNIFORM_BLOCKS) => (110, 100),
        "row_major" if !dialect.allows(UNIFORM_BLOCKS) => (130, NEVER),
        _ => reserved_since(word),
    };
    dialect.version.reaches(desktop, es)
}

/// The built-in type of this name, and the dialects that have it.
pub fn builtin_type(word: &str) -> Option<(Type, Gate)> {
    let sized = |scalar| (Type::Vector(scalar, 1), EXPLICIT_TYPES);
    match word {
        "void" => Some((Type::Void, ALWAYS)),
        "atomic_uint" => Some((Type::AtomicCounter, ATOMIC_COUNTERS)),
        "sampler" | "samplerShadow" => Some((Type::Sampler { shadow: word != "sampler" }, VULKAN)),
        "samplerExternalOES" => builtin_type("sampler2D").map(|(ty, _)| (ty, with(&[OES_EGL_image_external_essl3]))),
        "int32_t" => Some(sized(Scalar::I32)),
        "uint32_t" => Some(sized(Scalar::U32)),
        "float32_t" => Some(sized(Scalar::F32)),
        "float64_t" => Some(sized(Scalar::F64)),
        _ => numeric_type(word).or_else(|| image_type(word).map(|image| (Type::Image(image), image_gate(image)))),
    }
}

fn numeric_type(word: &str) -> Option<(Type, Gate)> {
    let scalars = || Scalar::VARIANTS.iter().copied();
    let (prefix, shape) = match *word.as_bytes() {
        [ref prefix @ .., b'v', b'e', b'c', size @ b'2'..=b'4'] => (prefix, (None, size)),
        [ref prefix @ .., b'm', b'a', b't', size @ b'2'..=b'4'] => (prefix, (Some(size), size)),
        [ref prefix @ .., b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
            (prefix, (Some(columns), rows))
        }
        _ => {
            let scalar = scalars().find(|scalar| scalar.spelling().0 == word)?;
            return Some((Type::Vector(scalar, 1), features::scalar(scalar)));
        }
    };
    let (scalar, gate) = match prefix {
        b"i32" => (Scalar::I32, EXPLICIT_TYPES),
        b"u32" => (Scalar::U32, EXPLICIT_TYPES),
        b"f32" => (Scalar::F32, EXPLICIT_TYPES),
        b"f64" => (Scalar::F64, EXPLICIT_TYPES),
        b"" if word.contains('x') => (Scalar::F32, V120),
        _ => scalars().find(|scalar| scalar.spelling().1.as_bytes() == prefix).map(|s| (s, features::scalar(s)))?,
    };
    match shape {
        (None, size) => Some((Type::Vector(scalar, size - b'0'), gate)),
        (Some(columns), rows) => {
            scalar.is_float().then_some((Type::Matrix { scalar, columns: columns - b'0', rows: rows - b'0' }, gate))
        }
    }
}

fn image_type(word: &str) -> Option<ImageType> {
    let texels = [("", Scalar::F32), ("i", Scalar::I32), ("u", Scalar::U32)];
    let (texel, kind, mut rest) = texels.into_iter().find_map(|(prefix, texel)| {
        let word = word.strip_prefix(prefix)?;
        ImageKind::VARIANTS.iter().find_map(|&kind| Some((texel, kind, word.strip_prefix(<&str>::from(kind))?)))
    })?;
    let mut take = |part: &str| rest.strip_prefix(part).map(|after| rest = after).is_some();
    // `2DRect` must be tried before `2D`.
    let dim = match kind {
        ImageKind::SubpassInput => Dim::D2,
        _ => Dim::VARIANTS.iter().copied().rfind(|&dim| take(dim.into()))?,
    };
    let multisampled = take("MS");
    let arrayed = take("Array");
    let shadow = take("Shadow");
    let exists = rest.is_empty()
        && (!multisampled || dim == Dim::D2)
        && (!arrayed || matches!(dim, Dim::D1 | Dim::D2 | Dim::Cube) && kind != ImageKind::SubpassInput)
        && (!shadow
            || kind == ImageKind::Sampler
                && texel == Scalar::F32
                && !multisampled
                && !matches!(dim, Dim::D3 | Dim::Buffer));
    exists.then_some(ImageType { kind, dim, texel, arrayed, multisampled, shadow })
}

fn image_gate(image: ImageType) -> Gate {
    let ImageType { kind, dim, texel, arrayed, multisampled, shadow } = image;
    let is_float = texel == Scalar::F32;
    match (kind, dim) {
        (ImageKind::Texture | ImageKind::SubpassInput, _) => VULKAN,
        (ImageKind::Image, _) if multisampled || matches!(dim, Dim::D1 | Dim::Rect) => {
            since(420, NEVER).or(&[ARB_shader_image_load_store])
        }
        (ImageKind::Image, Dim::Buffer) => since(420, 320).or(&[ARB_shader_image_load_store]),
        (ImageKind::Image, Dim::Cube) if arrayed => {
            since(420, 320).or(&[ARB_shader_image_load_store, EXT_texture_cube_map_array, OES_texture_cube_map_array])
        }
        (ImageKind::Image, _) => IMAGES,
        _ if multisampled => since(150, if arrayed { 320 } else { 310 }).or(&[ARB_texture_multisample]),
        (_, Dim::Buffer) => since(140, 320),
        (_, Dim::Cube) if arrayed => CUBE_ARRAYS,
        (_, Dim::Rect) if is_float => since(140, NEVER).or(&[ARB_texture_rectangle]),
        (_, Dim::Rect) => since(140, NEVER),
        (_, Dim::D1) if !is_float => since(130, NEVER),
        (_, Dim::D1) if arrayed => since(130, NEVER).or(&[EXT_texture_array]),
        (_, Dim::D1) => DESKTOP,
        _ if !is_float || dim == Dim::Cube && shadow => V130,
        _ if arrayed => V130.or(&[EXT_texture_array]),
        _ if shadow => since(110, 300).or(&[EXT_shadow_samplers]),
        (_, Dim::D3) => since(110, 300).or(&[OES_texture_3D]),
        _ => ALWAYS,
    }
}

/// The words that a misspelt name is compared with, besides those that are declared.
pub const COMMON_WORDS: &str = "\
    attribute bool break const continue discard else false float highp int ivec2 ivec3 ivec4 layout mat2 mat3 mat4 \
    mediump precision return sampler2D sampler3D samplerCube struct true uint uniform uvec2 uvec3 uvec4 varying \
    vec2 vec3 vec4 void while";

/// GLSL's word for one from HLSL or C.
pub fn translation(word: &str) -> Option<&'static str> {
    const PAIRS: &str = "float2:vec2 float3:vec3 float4:vec4 int2:ivec2 int3:ivec3 int4:ivec4 float2x2:mat2 \
        float3x3:mat3 float4x4:mat4 lerp:mix frac:fract rsqrt:inversesqrt atan2:atan fmod:mod fabs:abs ddx:dFdx \
        ddy:dFdy tex2D:texture saturate:clamp";
    PAIRS.split(' ').find_map(|pair| pair.strip_prefix(word)?.strip_prefix(':'))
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

/// The dialects in which `word` is a keyword or the name of a type.
pub fn gate_of(word: &str) -> Option<Gate> {
    word.parse().map(Keyword::gate).ok().or_else(|| builtin_type(word).map(|(_, gate)| gate))
}

/// Replaces the identifiers that are keywords or types, and reports the tokens that may not reach the parser.
pub fn classify(unit: &mut Preprocessed, names: &Names, types: &mut Types, report: &mut Report) {
    let mut dialect = unit.dialect;
    let mut changes = unit.extension_changes.iter().peekable();
    let mut known = SideTable::<Name, Option<Kind>>::default();
    for (position, token) in unit.tokens.iter_mut().enumerate() {
        while let Some(&(_, extensions)) = changes.next_if(|&&(from, _)| from <= position) {
            dialect.extensions = extensions;
            known = SideTable::default();
        }
        let name = match token.kind {
            Kind::Identifier(name) | Kind::Painted(name) => name,
            Kind::Stray(character) => {
                let (message, hint) = describe_stray(character);
                report.error_with_hint(token.span, message, hint);
                unit.abandoned = true;
                continue;
            }
            _ => continue,
        };
        token.kind = *known[name].get_or_insert_with(|| {
            let word = &names[name];
            if dialect.version.es && word.len() > SHORT_TOKEN_LENGTH {
                report.error(token.span, format!("this is longer than the limit of {SHORT_TOKEN_LENGTH} characters"));
            }
            let meaning = match word.parse::<Keyword>() {
                Ok(keyword) => Some((Kind::Keyword(keyword), keyword.gate())),
                Err(_) => builtin_type(word).map(|(ty, gate)| (Kind::Type(types.intern(ty)), gate)),
            };
            match meaning {
                Some((kind, gate)) if dialect.allows(gate) => kind,
                Some((kind, gate)) if is_reserved(word, &dialect) => {
                    let (refusal, hint) = dialect.refusal(gate);
                    let hint = successor(word).map(String::from).or(hint);
                    report.error_with_hint(token.span, format!("the reserved word `{word}` {refusal}"), hint);
                    kind
                }
                _ => {
                    if is_reserved(word, &dialect) {
                        report.error(token.span, format!("`{word}` is a reserved word in {}", dialect.version));
                    }
                    Kind::Identifier(name)
                }
            }
        });
    }
}
