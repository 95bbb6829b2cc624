//! The notation of [`super::functions`] for a family of overloads, such as `T.n <- T.n, out i32.n`.
//!
//! A type is a scalar and, after a dot, one size for a vector or two for a matrix's columns and rows.
//!
//! - `T` runs over the row's scalars, and `U` is its unsigned twin. `S` and `R` are those two, widened to 32 bits.
//! - The size `n` runs from 1 to 4; `v`, `c` and `r` run from 2 to 4.
//! - In a row without scalars, `image` or `subpass` is the type of the first argument and `T` its texel. `coord` is
//!   its coordinate, followed by a sample index if it has samples; `size` is what a size query gives.
//! - `counter`, `scene` and `query` are the opaque types of those things, and `corners` is a `vec3[3]`.
//! - `out`, `const`, `mem` and `input` before a parameter say how it is passed.

use ir::{ImageKind, ImageType, Scalar, Type, TypeId, Types};
use smallvec::SmallVec;

use super::functions::Row;
use crate::dialect::{Dialect, Gate};
use crate::features;
use crate::signature::{Parameter, Passing, Signature};

/// One choice for each letter.
#[derive(Clone, Copy)]
struct Choice {
    scalar: Scalar,
    /// For `n`, `v` and `c`.
    size: u8,
    /// For `r`.
    rows: u8,
    image: Option<ImageType>,
}

/// A type of the notation, cut at its dot.
#[derive(Clone, Copy)]
struct Term<'a> {
    passing: Passing,
    base: &'a [u8],
    sizes: &'a [u8],
}

/// The result, then the parameters.
fn terms(pattern: &str) -> impl Iterator<Item = Term<'_>> {
    let mut passing = Passing::In;
    pattern.as_bytes().split(|byte| matches!(byte, b' ' | b',')).filter_map(move |word| {
        match word {
            b"" | b"<-" => {}
            b"out" => passing = Passing::Out,
            b"const" => passing = Passing::Constant,
            b"mem" => passing = Passing::Memory,
            b"input" => passing = Passing::Interpolant,
            _ => {
                let (base, sizes) = word.split_at(word.iter().position(|&byte| byte == b'.').unwrap_or(word.len()));
                let passing = std::mem::replace(&mut passing, Passing::In);
                return Some(Term { passing, base, sizes: sizes.get(1..).unwrap_or_default() });
            }
        }
        None
    })
}

/// Calls `add` with each overload of a row. `first` is the type of the first argument, which matters only for images.
pub(super) fn expand(
    row: &Row,
    first: Type,
    dialect: &Dialect,
    types: &mut Types,
    add: &mut dyn FnMut(Signature, Gate),
) {
    let terms: SmallVec<[Term; 6]> = terms(row.pattern).collect();
    if row.scalars.is_empty() {
        let kind = if terms[1].base == b"image" { ImageKind::Image } else { ImageKind::SubpassInput };
        if let Type::Image(image) = first
            && image.kind == kind
            && (row.accepts)(image)
        {
            let choice = Choice { scalar: image.texel, size: 1, rows: 1, image: Some(image) };
            add(signature(&terms, choice, types), row.gate);
        }
        return;
    }
    let uses = |letters: &[u8]| terms.iter().flat_map(|term| term.sizes).any(|size| letters.contains(size));
    let sizes = if uses(b"n") {
        1..=4
    } else if uses(b"vc") {
        2..=4
    } else {
        2..=2
    };
    let row_counts = if uses(b"r") { 2..=4 } else { 2..=2 };
    let is_atomic = terms.get(1).is_some_and(|first| first.passing == Passing::Memory) && dialect.allows(row.gate);
    for &scalar in row.scalars.iter().filter(|&&scalar| dialect.allows(features::scalar(scalar))) {
        let gate = match scalar {
            Scalar::I64 | Scalar::U64 if is_atomic => features::INT64_ATOMICS,
            Scalar::F32 | Scalar::F64 if is_atomic && matches!(row.name, "atomicMin" | "atomicMax") => {
                features::FLOAT_MIN_MAX_ATOMICS
            }
            Scalar::F32 | Scalar::F64 if is_atomic => features::FLOAT_ATOMICS,
            _ => row.gate,
        };
        for size in sizes.clone() {
            for rows in row_counts.clone() {
                let choice = Choice { scalar, size, rows, image: None };
                add(signature(&terms, choice, types), gate);
            }
        }
    }
}

fn signature(terms: &[Term], choice: Choice, types: &mut Types) -> Signature {
    let mut parameters = SmallVec::new();
    for &term in &terms[1..] {
        let is_coordinate = term.base == b"coord";
        if !is_coordinate || choice.image.is_some_and(|image| image.kind == ImageKind::Image) {
            parameters.push(Parameter { ty: resolve(term, choice, types), passing: term.passing });
        }
        if is_coordinate && choice.image.is_some_and(|image| image.multisampled) {
            parameters.push(Parameter { ty: TypeId::INT, passing: Passing::In });
        }
    }
    Signature { result: resolve(terms[0], choice, types), parameters }
}

fn resolve(term: Term, choice: Choice, types: &mut Types) -> TypeId {
    let scalar = match (term.base, choice.image) {
        (b"T", _) => choice.scalar,
        (b"U", _) => match choice.scalar {
            Scalar::I8 => Scalar::U8,
            Scalar::I16 => Scalar::U16,
            Scalar::I32 => Scalar::U32,
            Scalar::I64 => Scalar::U64,
            unsigned => unsigned,
        },
        (b"S", _) if choice.scalar == Scalar::I64 => Scalar::I64,
        (b"R", _) if choice.scalar == Scalar::I64 => Scalar::U64,
        (b"void", _) => return TypeId::VOID,
        (b"counter", _) => return types.intern(Type::AtomicCounter),
        (b"scene", _) => return types.intern(Type::AccelerationStructure),
        (b"query", _) => return types.intern(Type::RayQuery),
        (b"corners", _) => return types.array(TypeId::vector(Scalar::F32, 3), 3),
        (b"image" | b"subpass", Some(image)) => return types.intern(Type::Image(image)),
        (b"coord", Some(image)) => return TypeId::vector(Scalar::I32, image.coordinates()),
        (b"size", Some(image)) => return TypeId::vector(Scalar::I32, image.size_components()),
        (b"bool", _) => Scalar::Bool,
        (b"i8", _) => Scalar::I8,
        (b"u8", _) => Scalar::U8,
        (b"i16", _) => Scalar::I16,
        (b"u16", _) => Scalar::U16,
        (b"i32" | b"S", _) => Scalar::I32,
        (b"u32" | b"R", _) => Scalar::U32,
        (b"i64", _) => Scalar::I64,
        (b"u64", _) => Scalar::U64,
        (b"f16", _) => Scalar::F16,
        (b"f32", _) => Scalar::F32,
        (b"f64", _) => Scalar::F64,
        _ => unreachable!("a signature in the table has an unknown type"),
    };
    let size = |letter| match letter {
        b'n' | b'v' | b'c' => choice.size,
        b'r' => choice.rows,
        digit => digit - b'0',
    };
    match *term.sizes {
        [columns, rows] => types.intern(Type::Matrix { scalar, columns: size(columns), rows: size(rows) }),
        [components] => TypeId::vector(scalar, size(components)),
        _ => TypeId::vector(scalar, 1),
    }
}

/// The term of the parameter at `position`, in the overload that takes `first`.
fn parameter(row: &Row, position: usize, first: Type) -> Option<Term<'static>> {
    // A sample index has no term of its own. It is passed like the coordinate before it.
    let follows_sample = matches!(first, Type::Image(image) if image.multisampled) && position >= 2;
    terms(row.pattern).nth(if follows_sample { position } else { position + 1 })
}

pub(super) fn passing(row: &Row, position: usize, first: Type) -> Passing {
    parameter(row, position, first).map_or(Passing::In, |term| term.passing)
}

pub(super) fn output_type(row: &Row, position: usize, first: Type, types: &mut Types) -> TypeId {
    let term = parameter(row, position, first).expect("an output has a term");
    let (scalar, size) = match first {
        Type::Vector(scalar, size) => (scalar, size),
        Type::Image(image) => (image.texel, 1),
        _ => (Scalar::F32, 1),
    };
    resolve(term, Choice { scalar, size, rows: size, image: None }, types)
}
