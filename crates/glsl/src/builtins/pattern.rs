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

use std::ops::Range;
use std::sync::OnceLock;

use ir::{ImageKind, ImageType, Scalar, Type, TypeId, Types};
use smallvec::SmallVec;

use super::functions::{FUNCTIONS, Row};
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

/// What stands before the dot of a type.
#[derive(Clone, Copy, PartialEq)]
enum Base {
    T,
    U,
    S,
    R,
    Scalar(Scalar),
    Void,
    Counter,
    Scene,
    Query,
    Corners,
    Image,
    Subpass,
    Coord,
    Size,
}

impl Base {
    fn named(name: &str) -> Self {
        match name {
            "T" => Self::T,
            "U" => Self::U,
            "S" => Self::S,
            "R" => Self::R,
            "void" => Self::Void,
            "counter" => Self::Counter,
            "scene" => Self::Scene,
            "query" => Self::Query,
            "corners" => Self::Corners,
            "image" => Self::Image,
            "subpass" => Self::Subpass,
            "coord" => Self::Coord,
            "size" => Self::Size,
            "bool" => Self::Scalar(Scalar::Bool),
            "i8" => Self::Scalar(Scalar::I8),
            "u8" => Self::Scalar(Scalar::U8),
            "i16" => Self::Scalar(Scalar::I16),
            "u16" => Self::Scalar(Scalar::U16),
            "i32" => Self::Scalar(Scalar::I32),
            "u32" => Self::Scalar(Scalar::U32),
            "i64" => Self::Scalar(Scalar::I64),
            "u64" => Self::Scalar(Scalar::U64),
            "f16" => Self::Scalar(Scalar::F16),
            "f32" => Self::Scalar(Scalar::F32),
            "f64" => Self::Scalar(Scalar::F64),
            _ => unreachable!("a signature in the table has an unknown type"),
        }
    }
}

/// A type of the notation, cut at its dot.
#[derive(Clone, Copy)]
struct Term {
    passing: Passing,
    base: Base,
    sizes: &'static [u8],
}

/// A row of the table, with its signature read.
pub(super) struct Family {
    row: &'static Row,
    result: Term,
    parameters: Vec<Term>,
    /// What [`Choice::size`] and [`Choice::rows`] run over.
    sizes: Range<u8>,
    row_counts: Range<u8>,
}

impl Family {
    /// A row is read once, when the first shader names it.
    pub fn of(row: u16) -> &'static Self {
        static FAMILIES: [OnceLock<Box<Family>>; FUNCTIONS.len()] = [const { OnceLock::new() }; _];
        FAMILIES[usize::from(row)].get_or_init(|| Box::new(Self::read(&FUNCTIONS[usize::from(row)])))
    }

    fn read(row: &'static Row) -> Self {
        let mut terms = Vec::new();
        let mut passing = Passing::In;
        for word in row.pattern.split([' ', ',']) {
            match word {
                "" | "<-" => {}
                "out" => passing = Passing::Out,
                "const" => passing = Passing::Constant,
                "mem" => passing = Passing::Memory,
                "input" => passing = Passing::Interpolant,
                _ => {
                    let (base, sizes) = word.split_once('.').unwrap_or((word, ""));
                    terms.push(Term { passing, base: Base::named(base), sizes: sizes.as_bytes() });
                    passing = Passing::In;
                }
            }
        }
        let uses = |letters: &[u8]| terms.iter().flat_map(|term| term.sizes).any(|size| letters.contains(size));
        let sizes = if uses(b"n") {
            1..5
        } else if uses(b"vc") {
            2..5
        } else {
            2..3
        };
        let row_counts = if uses(b"r") { 2..5 } else { 2..3 };
        Self { row, result: terms.remove(0), parameters: terms, sizes, row_counts }
    }

    /// Calls `add` with each overload. `first` is the type of the first argument, which matters only for images.
    pub fn expand(&self, first: Type, dialect: &Dialect, types: &mut Types, add: &mut dyn FnMut(Signature, Gate)) {
        if !self.row.scalars.is_empty() {
            self.find_choice(dialect, |choice| {
                add(self.signature(choice, types), self.gate(choice.scalar, dialect));
                false
            });
            return;
        }
        let kind = if self.parameters[0].base == Base::Image { ImageKind::Image } else { ImageKind::SubpassInput };
        if let Type::Image(image) = first
            && image.kind == kind
            && (self.row.accepts)(image)
        {
            let choice = Choice { scalar: image.texel, size: 1, rows: 1, image: Some(image) };
            add(self.signature(choice, types), self.row.gate);
        }
    }

    /// The overload of this dialect that takes just these types, found without making the others. It finds none of a
    /// function of images.
    pub fn exact(&self, arguments: &[TypeId], dialect: &Dialect, types: &mut Types) -> Option<(Signature, Gate)> {
        if arguments.len() != self.parameters.len() {
            return None;
        }
        let choice = self.find_choice(dialect, |choice| {
            self.parameters.iter().zip(arguments).all(|(&term, &argument)| resolve(term, choice, types) == argument)
                && dialect.allows(self.gate(choice.scalar, dialect))
        })?;
        Some((self.signature(choice, types), self.gate(choice.scalar, dialect)))
    }

    /// The first that is `wanted`, among those whose scalar the dialect has.
    fn find_choice(&self, dialect: &Dialect, mut wanted: impl FnMut(Choice) -> bool) -> Option<Choice> {
        for &scalar in self.row.scalars.iter().filter(|&&scalar| dialect.allows(features::scalar(scalar))) {
            for size in self.sizes.clone() {
                for rows in self.row_counts.clone() {
                    let choice = Choice { scalar, size, rows, image: None };
                    if wanted(choice) {
                        return Some(choice);
                    }
                }
            }
        }
        None
    }

    /// Atomics on some scalars have extensions of their own.
    fn gate(&self, scalar: Scalar, dialect: &Dialect) -> Gate {
        let Row { name, gate, .. } = *self.row;
        let is_atomic = self.parameters.first().is_some_and(|first| first.passing == Passing::Memory);
        match scalar {
            _ if !is_atomic || !dialect.allows(gate) => gate,
            Scalar::I64 | Scalar::U64 => features::INT64_ATOMICS,
            Scalar::F32 | Scalar::F64 if matches!(name, "atomicMin" | "atomicMax") => features::FLOAT_MIN_MAX_ATOMICS,
            Scalar::F32 | Scalar::F64 => features::FLOAT_ATOMICS,
            _ => gate,
        }
    }

    fn signature(&self, choice: Choice, types: &mut Types) -> Signature {
        let mut parameters = SmallVec::new();
        for &term in &self.parameters {
            let is_coordinate = term.base == Base::Coord;
            if !is_coordinate || choice.image.is_some_and(|image| image.kind == ImageKind::Image) {
                parameters.push(Parameter { ty: resolve(term, choice, types), passing: term.passing });
            }
            if is_coordinate && choice.image.is_some_and(|image| image.multisampled) {
                parameters.push(Parameter { ty: TypeId::INT, passing: Passing::In });
            }
        }
        Signature { result: resolve(self.result, choice, types), parameters }
    }

    /// The term of the parameter at `position`, in the overload that takes `first`.
    fn parameter(&self, position: usize, first: Type) -> Option<Term> {
        // A sample index has no term of its own. It is passed like the coordinate before it.
        let follows_sample = matches!(first, Type::Image(image) if image.multisampled) && position >= 2;
        self.parameters.get(if follows_sample { position - 1 } else { position }).copied()
    }

    pub fn passing(&self, position: usize, first: Type) -> Passing {
        self.parameter(position, first).map_or(Passing::In, |term| term.passing)
    }

    pub fn output_type(&self, position: usize, first: Type, types: &mut Types) -> TypeId {
        let term = self.parameter(position, first).expect("an output has a term");
        let (scalar, size) = match first {
            Type::Vector(scalar, size) => (scalar, size),
            Type::Image(image) => (image.texel, 1),
            _ => (Scalar::F32, 1),
        };
        resolve(term, Choice { scalar, size, rows: size, image: None }, types)
    }
}

fn resolve(term: Term, choice: Choice, types: &mut Types) -> TypeId {
    let image = || choice.image.expect("only a function of images names one");
    let scalar = match term.base {
        Base::T => choice.scalar,
        Base::U => match choice.scalar {
            Scalar::I8 => Scalar::U8,
            Scalar::I16 => Scalar::U16,
            Scalar::I32 => Scalar::U32,
            Scalar::I64 => Scalar::U64,
            unsigned => unsigned,
        },
        Base::S if choice.scalar == Scalar::I64 => Scalar::I64,
        Base::R if choice.scalar == Scalar::I64 => Scalar::U64,
        Base::S => Scalar::I32,
        Base::R => Scalar::U32,
        Base::Scalar(scalar) => scalar,
        Base::Void => return TypeId::VOID,
        Base::Counter => return types.intern(Type::AtomicCounter),
        Base::Scene => return types.intern(Type::AccelerationStructure),
        Base::Query => return types.intern(Type::RayQuery),
        Base::Corners => return types.array(TypeId::vector(Scalar::F32, 3), 3),
        Base::Image | Base::Subpass => return types.intern(Type::Image(image())),
        Base::Coord => return TypeId::vector(Scalar::I32, image().coordinates()),
        Base::Size => return TypeId::vector(Scalar::I32, image().size_components()),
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
