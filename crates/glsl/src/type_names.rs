//! Reads the names of the built-in types, such as `f16mat3x2` and `usampler2DArray`, by their parts.

use ir::{Dim, ImageKind, ImageType, Scalar, Type};
use strum::VariantArray;

use crate::dialect::{Gate, NEVER, since, with};
use crate::extensions::Extension::*;
use crate::features::{self, *};

/// The built-in type of this name, and the dialects that have it.
pub fn builtin_type(word: &str) -> Option<(Type, Gate)> {
    let sized = |scalar| (Type::Vector(scalar, 1), EXPLICIT_TYPES);
    match word {
        "void" => Some((Type::Void, ALWAYS)),
        "atomic_uint" => Some((Type::AtomicCounter, ATOMIC_COUNTERS)),
        "accelerationStructureEXT" => Some((Type::AccelerationStructure, RAYS)),
        "rayQueryEXT" => Some((Type::RayQuery, RAY_QUERIES)),
        "sampler" | "samplerShadow" => Some((Type::Sampler { shadow: word != "sampler" }, VULKAN)),
        "samplerExternalOES" => builtin_type("sampler2D").map(|(ty, _)| (ty, with(&[OES_EGL_image_external_essl3]))),
        "int32_t" => Some(sized(Scalar::I32)),
        "uint32_t" => Some(sized(Scalar::U32)),
        "float32_t" => Some(sized(Scalar::F32)),
        "float64_t" => Some(sized(Scalar::F64)),
        _ => numeric_type(word).or_else(|| image_type(word).map(|image| (Type::Image(image), image_gate(image)))),
    }
}

/// A scalar, vector or matrix.
fn numeric_type(word: &str) -> Option<(Type, Gate)> {
    let matrix = |prefix: &[u8], columns: u8, rows: u8| {
        let (scalar, gate) = component_type(prefix).filter(|(scalar, _)| scalar.is_float())?;
        Some((Type::Matrix { scalar, columns: columns - b'0', rows: rows - b'0' }, gate))
    };
    match *word.as_bytes() {
        [ref prefix @ .., b'v', b'e', b'c', size @ b'2'..=b'4'] => {
            let (scalar, gate) = component_type(prefix)?;
            Some((Type::Vector(scalar, size - b'0'), gate))
        }
        [ref prefix @ .., b'm', b'a', b't', size @ b'2'..=b'4'] => matrix(prefix, size, size),
        [ref prefix @ .., b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
            let (ty, gate) = matrix(prefix, columns, rows)?;
            Some((ty, if prefix.is_empty() { V120 } else { gate }))
        }
        _ => {
            let &scalar = Scalar::VARIANTS.iter().find(|scalar| scalar.spelling().0 == word)?;
            Some((Type::Vector(scalar, 1), features::scalar(scalar)))
        }
    }
}

/// The scalar that the letters before `vec` or `mat` stand for.
fn component_type(prefix: &[u8]) -> Option<(Scalar, Gate)> {
    match prefix {
        b"i32" => Some((Scalar::I32, EXPLICIT_TYPES)),
        b"u32" => Some((Scalar::U32, EXPLICIT_TYPES)),
        b"f32" => Some((Scalar::F32, EXPLICIT_TYPES)),
        b"f64" => Some((Scalar::F64, EXPLICIT_TYPES)),
        _ => {
            let &scalar = Scalar::VARIANTS.iter().find(|scalar| scalar.spelling().1.as_bytes() == prefix)?;
            Some((scalar, features::scalar(scalar)))
        }
    }
}

/// A sampler, texture, image or subpass input, in whatever dialect.
pub fn image_type(word: &str) -> Option<ImageType> {
    // Most words that come here are the user's own.
    if word.len() < "image1D".len() || !word.starts_with(['s', 't', 'i', 'u']) {
        return None;
    }
    let texels = [("", Scalar::F32), ("i", Scalar::I32), ("u", Scalar::U32)];
    let (texel, kind, mut rest) = texels.into_iter().find_map(|(prefix, texel)| {
        let word = word.strip_prefix(prefix)?;
        ImageKind::VARIANTS.iter().find_map(|&kind| Some((texel, kind, word.strip_prefix(<&str>::from(kind))?)))
    })?;
    let mut take = |part: &str| {
        let Some(after) = rest.strip_prefix(part) else { return false };
        rest = after;
        true
    };
    // `2DRect` must be tried before `2D`.
    let dim = match kind {
        ImageKind::SubpassInput => Dim::D2,
        _ => Dim::VARIANTS.iter().copied().rfind(|&dim| take(dim.into()))?,
    };
    let multisampled = take("MS");
    let arrayed = take("Array");
    let shadow = take("Shadow");
    let can_have_layers = matches!(dim, Dim::D1 | Dim::D2 | Dim::Cube) && kind != ImageKind::SubpassInput;
    let can_compare =
        kind == ImageKind::Sampler && texel == Scalar::F32 && !multisampled && !matches!(dim, Dim::D3 | Dim::Buffer);
    let exists = rest.is_empty()
        && (!multisampled || dim == Dim::D2)
        && (!arrayed || can_have_layers)
        && (!shadow || can_compare);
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
