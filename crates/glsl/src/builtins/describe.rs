//! The built-ins as an editor shows them.

use std::collections::BTreeMap;

use ir::{Dim, Stage, Type, Types};
use strum::VariantArray;

use super::variables::{CONSTANTS, VARIABLES};
use super::{Builtin, Overload, rows};
use crate::dialect::{Api, Dialect, Version};
use crate::extensions::Extensions;
use crate::signature::{Passing, Signature};
use crate::type_names::builtin_type;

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
    let mut types = Types::default();
    for (name, row) in rows() {
        for overload in overloads(row, &mut types) {
            add(name, prototype(name, &overload.signature, &types));
        }
    }
    for row in VARIABLES {
        add(row.name, format!("{} {} {}", <&str>::from(row.mode), row.ty, row.name));
    }
    for row in CONSTANTS {
        match row.value {
            [value] => add(row.name, format!("const {} {} = {value}", row.scalar.name(), row.name)),
            _ => add(row.name, format!("const ivec3 {}", row.name)),
        }
    }
    all
}

fn prototype(name: &str, signature: &Signature, types: &Types) -> String {
    let mut parameters = Vec::new();
    for parameter in &signature.parameters {
        let qualifier = match parameter.passing {
            Passing::Out => "out ",
            Passing::Memory => "inout ",
            Passing::Constant => "const ",
            _ => "",
        };
        parameters.push(format!("{qualifier}{}", types.name(parameter.ty)));
    }
    format!("{} {name}({})", types.name(signature.result), parameters.join(", "))
}

/// Tries GLSL 4.60 alone and then with every extension, each first without an image and then with each kind.
fn overloads(row: Builtin, types: &mut Types) -> Vec<Overload> {
    let images = image_types();
    let mut found = Vec::new();
    for extensions in [Extensions::of(&[]), Extensions::of(VariantArray::VARIANTS)] {
        let version = Version::desktop(460);
        let dialect =
            Dialect { version, compatibility_profile: true, api: Api::OpenGl, stage: Stage::Fragment, extensions };
        for first_arguments in [&[Type::Void][..], &images] {
            for &first in first_arguments {
                row.overloads(first, &dialect, types, &mut found);
            }
            if !found.is_empty() {
                return found;
            }
        }
    }
    found
}

fn image_types() -> Vec<Type> {
    let mut images = Vec::new();
    for dim in Dim::VARIANTS.iter().map(<&str>::from).chain([""]) {
        for kind in ["sampler", "image", "uimage", "subpassInput"] {
            for suffix in ["", "Shadow", "Array", "ArrayShadow", "MS"] {
                if let Some((ty, _)) = builtin_type(&format!("{kind}{dim}{suffix}")) {
                    images.push(ty);
                }
            }
        }
    }
    images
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
