//! The words that cannot be names even where they mean nothing: GLSL 4.60 section 3.6, and its earlier versions.

use ir::{Dim, ImageKind, ImageType};

use crate::dialect::{Dialect, Gate, NEVER, since};
use crate::features::UNIFORM_BLOCKS;
use crate::type_names::image_type;

pub fn is_reserved(word: &str, dialect: &Dialect) -> bool {
    let gate = match word {
        // These two are reserved until they become layout qualifiers.
        "packed" if !dialect.allows(UNIFORM_BLOCKS) => since(110, 100),
        "row_major" if !dialect.allows(UNIFORM_BLOCKS) => since(130, NEVER),
        _ => reserved_in(word),
    };
    dialect.allows(gate)
}

/// The versions in which a word is reserved, unless it means something there.
#[rustfmt::skip]
fn reserved_in(word: &str) -> Gate {
    match word {
        "asm" | "attribute" | "cast" | "class" | "default" | "double" | "dvec2" | "dvec3" | "dvec4" | "enum" | "extern"
        | "external" | "fixed" | "fvec2" | "fvec3" | "fvec4" | "goto" | "half" | "hvec2" | "hvec3" | "hvec4" | "inline"
        | "input" | "interface" | "long" | "namespace" | "noinline" | "output" | "public" | "sampler1D"
        | "sampler1DShadow" | "sampler2DRect" | "sampler2DRectShadow" | "sampler2DShadow" | "sampler3D"
        | "sampler3DRect" | "short" | "sizeof" | "static" | "switch" | "template" | "this" | "typedef" | "union"
        | "unsigned" | "using" | "varying" | "volatile" => since(110, 100),

        "highp" | "mediump" | "lowp" | "precision" => since(120, 100),

        "flat" | "superp" => since(130, 100),

        "active" | "common" | "filter" | "partition" | "noperspective" | "samplerBuffer" | "sampler1DArray"
        | "sampler1DArrayShadow" | "isampler1D" | "isampler1DArray" | "usampler1D" | "usampler1DArray"
        | "image1DShadow" | "image2DShadow" | "image1DArrayShadow" | "image2DArrayShadow" => since(130, 300),

        "isampler2DRect" | "usampler2DRect" | "isamplerBuffer" | "usamplerBuffer" => since(140, 300),

        "resource" => since(420, 300),

        "atomic_uint" | "coherent" | "restrict" | "readonly" | "writeonly" | "patch" | "sample"
        | "subroutine" => since(NEVER, 300),

        _ => image_type(word).map_or(since(NEVER, NEVER), image_reserved_in),
    }
}

fn image_reserved_in(ImageType { kind, dim, arrayed, multisampled, .. }: ImageType) -> Gate {
    let is_cube_array = dim == Dim::Cube && arrayed;
    match kind {
        ImageKind::Image if !multisampled && dim != Dim::Rect && !is_cube_array => since(130, 300),
        ImageKind::Sampler if multisampled => since(NEVER, 300),
        _ => since(NEVER, NEVER),
    }
}
