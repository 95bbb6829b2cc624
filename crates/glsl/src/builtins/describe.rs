//! The built-ins as an editor shows them.

use std::collections::BTreeMap;

use ir::{Dim, Stage, Type, Types};
use strum::VariantArray;

use super::variables::{CONSTANTS, VARIABLES};
use super::{Builtin, FUNCTIONS, Overload, TEXTURE_FUNCTIONS};
use crate::dialect::{Api, Dialect, Version};
use crate::extensions::Extensions;
use crate::keywords::builtin_type;
use crate::tree::Passing;

/// The declarations of each built-in name. A function has those over the types of GLSL 4.60, unless it has no such
/// overload; lookups are shown for float textures.
pub fn declarations() -> BTreeMap<&'static str, Vec<String>> {
    let mut all = BTreeMap::<_, Vec<String>>::new();
    let mut add = |name, declaration| {
        let known = all.entry(name).or_default();
        if !known.contains(&declaration) {
            known.push(declaration);
        }
    };
    let functions = (0..).zip(FUNCTIONS).map(|(row, function)| (function.name, Builtin::Function(row)));
    let textures = (0..).zip(TEXTURE_FUNCTIONS).map(|(row, function)| (function.name, Builtin::Texture(row)));
    let mut types = Types::default();
    for (name, row) in functions.chain(textures) {
        for overload in overloads(row, &mut types) {
            let parameters = overload.signature.parameters.iter().map(|parameter| {
                let passing = match parameter.passing {
                    Passing::Out => "out ",
                    Passing::Memory => "inout ",
                    Passing::Constant => "const ",
                    _ => "",
                };
                format!("{passing}{}", types.name(parameter.ty))
            });
            add(
                name,
                format!("{} {name}({})", types.name(overload.signature.result), Vec::from_iter(parameters).join(", ")),
            );
        }
    }
    VARIABLES.iter().for_each(|row| add(row.name, format!("{} {} {}", <&str>::from(row.mode), row.ty, row.name)));
    for &(name, _, values) in CONSTANTS {
        add(
            name,
            if let [value] = values { format!("const int {name} = {value}") } else { format!("const ivec3 {name}") },
        );
    }
    all
}

fn overloads(row: Builtin, types: &mut Types) -> Vec<Overload> {
    let shapes = Dim::VARIANTS.iter().map(<&str>::from).chain([""]);
    let names =
        shapes.flat_map(|shape| ["sampler", "image", "uimage", "subpassInput"].map(|kind| format!("{kind}{shape}")));
    let names = names.flat_map(|name| ["", "Shadow", "Array", "ArrayShadow", "MS"].map(|end| format!("{name}{end}")));
    let images = Vec::from_iter(names.filter_map(|name| Some(builtin_type(&name)?.0)));
    let mut found = Vec::new();
    for extensions in [Extensions::of(&[]), Extensions::of(VariantArray::VARIANTS)] {
        let version = Version::desktop(460);
        let api = Api::OpenGl;
        let stage = Stage::Fragment;
        let dialect = Dialect { version, compatibility_profile: true, api, stage, extensions };
        for firsts in [&[Type::Void][..], &images] {
            if found.is_empty() {
                firsts.iter().for_each(|&first| row.overloads(first, &dialect, types, &mut found));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_kind_of_built_in_is_described() {
        let described = super::declarations();
        assert!(described["mix"].contains(&"vec3 mix(vec3, vec3, float)".into()));
        assert!(described["texture"].contains(&"vec4 texture(sampler2D, vec2)".into()));
        assert!(described["frexp"].contains(&"float frexp(float, out int)".into()));
        for name in ["packUint2x32", "imageAtomicAdd", "gl_FragCoord"] {
            assert!(described.contains_key(name), "{name}");
        }
    }
}
