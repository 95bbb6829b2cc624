//! Built-in functions, variables and constants: GLSL 4.60 chapters 7 and 8.
//!
//! They are rows of tables, read only when a shader names one. Nothing is parsed or built ahead of that.
//!
//! [`functions`] and [`texture`] are the two tables of functions, and [`variables`] has the rest. [`pattern`] reads the
//! signatures of the first table, [`memory`] and [`ray`] build its intrinsics, and [`describe`] prints everything for an
//! editor.

mod describe;
mod functions;
mod memory;
mod pattern;
mod ray;
mod texture;
pub mod variables;

use std::ops::Index;
use std::sync::LazyLock;

use front::rvalue::Rvalue;
use ir::{Builder, Scalar, Type, TypeId, Types, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::describe::declarations;
use self::functions::FUNCTIONS;
pub use self::memory::workgroup_barrier;
use self::pattern::Family;
pub use self::ray::{is_transposed, transposed_builtin};
use self::texture::TEXTURE_FUNCTIONS;
use crate::dialect::{Dialect, Gate};
use crate::signature::{ExprFlags, Passing, Signature};

/// A row of one of the two tables of functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Function(u16),
    Texture(u8),
}

pub struct Overload {
    pub builtin: Builtin,
    pub signature: Signature,
    pub gate: Gate,
}

/// The rows of this name, whatever dialects have them.
pub fn rows_named(name: &str) -> &'static [Builtin] {
    static BY_NAME: LazyLock<FxHashMap<&str, SmallVec<[Builtin; 4]>>> = LazyLock::new(|| {
        let mut by_name = FxHashMap::<_, SmallVec<_>>::default();
        for (name, row) in rows() {
            by_name.entry(name).or_default().push(row);
        }
        by_name
    });
    BY_NAME.get(name).map_or(&[], |rows| rows)
}

/// The overload of this dialect that takes just these types. Most calls have one. It finds no function of images.
pub fn exact_overload(name: &str, arguments: &[TypeId], dialect: &Dialect, types: &mut Types) -> Option<Overload> {
    rows_named(name).iter().find_map(|&builtin| {
        let Builtin::Function(row) = builtin else { return None };
        let (signature, gate) = Family::of(row).exact(arguments, dialect, types)?;
        Some(Overload { builtin, signature, gate })
    })
}

/// Every row of both tables, with its name.
fn rows() -> impl Iterator<Item = (&'static str, Builtin)> {
    let functions = (0..).zip(FUNCTIONS).map(|(index, row)| (row.name, Builtin::Function(index)));
    let textures = (0..).zip(TEXTURE_FUNCTIONS).map(|(index, row)| (row.name, Builtin::Texture(index)));
    functions.chain(textures)
}

pub fn function_names(dialect: &Dialect) -> impl Iterator<Item = &'static str> {
    rows().filter(|(_, row)| dialect.allows(row.gate())).map(|(name, _)| name)
}

impl Builtin {
    pub fn gate(self) -> Gate {
        match self {
            Self::Function(row) => FUNCTIONS[usize::from(row)].gate,
            Self::Texture(row) => TEXTURE_FUNCTIONS[usize::from(row)].gate,
        }
    }

    pub fn flags(self) -> ExprFlags {
        match self {
            Self::Function(row) => FUNCTIONS[usize::from(row)].flags,
            Self::Texture(row) if TEXTURE_FUNCTIONS[usize::from(row)].is_sparse() => ExprFlags::empty(),
            Self::Texture(_) => ExprFlags::PURE,
        }
    }

    /// Adds the row's overloads, over the types that `dialect` has. `first` is the type of the first argument.
    pub fn overloads(self, first: Type, dialect: &Dialect, types: &mut Types, overloads: &mut Vec<Overload>) {
        let mut add = |signature, gate| overloads.push(Overload { builtin: self, signature, gate });
        match (self, first) {
            (Self::Function(row), _) => Family::of(row).expand(first, dialect, types, &mut add),
            (Self::Texture(row), Type::Image(image)) => {
                TEXTURE_FUNCTIONS[usize::from(row)].overloads(image, dialect, types, &mut add);
            }
            (Self::Texture(_), _) => {}
        }
    }

    /// How an argument is passed, in the overload that takes `first`.
    pub fn passing(self, position: usize, first: Type) -> Passing {
        match (self, first) {
            (Self::Function(row), _) => Family::of(row).passing(position, first),
            (Self::Texture(row), Type::Image(image)) => TEXTURE_FUNCTIONS[usize::from(row)].passing(position, image),
            (Self::Texture(_), _) => Passing::In,
        }
    }

    /// The type of an `out` parameter, in the overload that takes `first`.
    pub fn output_type(self, position: usize, first: Type, types: &mut Types) -> TypeId {
        match (self, first) {
            (Self::Function(row), _) => Family::of(row).output_type(position, first, types),
            (Self::Texture(row), Type::Image(image)) => TEXTURE_FUNCTIONS[usize::from(row)].answer(image),
            (Self::Texture(_), _) => unreachable!("a texture function takes a texture first"),
        }
    }

    /// Builds a call. With `out` parameters, what comes back is the result followed by their values.
    pub fn emit(self, b: &mut Builder, arguments: &Arguments) -> Rvalue {
        match self {
            Self::Function(row) => (FUNCTIONS[usize::from(row)].emit)(b, arguments),
            Self::Texture(row) => TEXTURE_FUNCTIONS[usize::from(row)].emit(b, arguments),
        }
    }
}

/// The arguments of a built-in, without the `out` ones. Indexing gives a scalar, a vector or a deref.
pub struct Arguments<'a> {
    values: &'a [Rvalue],
    first: Type,
    /// The component type of the first argument.
    scalar: Scalar,
}

impl<'a> Arguments<'a> {
    pub fn new(values: &'a [Rvalue], first: Type) -> Self {
        let scalar = match first {
            Type::Image(image) => image.texel,
            other => other.scalar().unwrap_or(Scalar::U32),
        };
        Self { values, first, scalar }
    }

    fn leaves(&self) -> SmallVec<[Value; 4]> {
        self.values.iter().map(Rvalue::leaf).collect()
    }

    /// The columns of a matrix, or the texture and sampler of a combined sampler.
    fn columns(&self, position: usize) -> SmallVec<[Value; 4]> {
        self.values[position].leaves()
    }

    /// An argument that had to be a constant expression.
    fn constant(&self, b: &Builder, position: usize) -> u32 {
        b.function().scalar_constant(self[position]).unwrap_or(0) as u32
    }
}

impl Index<usize> for Arguments<'_> {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        match &self.values[position] {
            Rvalue::Leaf(value) => value,
            _ => unreachable!("the signature lets only a scalar or vector stand here"),
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;
    use crate::dialect::{Api, Version};
    use crate::extensions::{Extension, Extensions};
    use crate::type_names::builtin_type;
    use crate::{Env, Settings, Unit};
    use ir::{Stage, validate};
    use source::SourceMap;

    fn image_types(dialect: &Dialect) -> impl Iterator<Item = Type> {
        let shapes = "1D 2D 3D Cube 2DRect Buffer 2DMS 1DArray 2DArray CubeArray 2DMSArray MS ".split(' ');
        let kinds = ["sampler", "isampler", "image", "uimage", "subpassInput"];
        let names = shapes.flat_map(move |shape| kinds.map(|kind| format!("{kind}{shape}")));
        names
            .flat_map(|name| [format!("{name}Shadow"), name])
            .filter_map(|name| Some(builtin_type(&name).filter(|&(_, gate)| dialect.allows(gate))?.0))
    }

    /// The declarations that a call needs, and the call.
    fn call(name: &str, signature: &Signature, types: &Types, number: usize) -> (String, String) {
        let mut declarations = String::new();
        let mut arguments = Vec::new();
        for (position, parameter) in signature.parameters.iter().enumerate() {
            let ty = types.name(parameter.ty);
            let variable = format!("v{number}_{position}");
            declarations += &match (types[parameter.ty], parameter.passing) {
                (Type::Array { .. }, Passing::Constant) => format!("const {ty} {variable} = {ty}(o, o, o, o);"),
                (_, Passing::Constant) => format!("const {ty} {variable} = {ty}(1);"),
                (_, Passing::Memory) => format!("buffer B{variable} {{ {ty} {variable}; }};"),
                (_, Passing::Interpolant) => format!("in {ty} {variable};"),
                (_, Passing::Out) => format!("{ty} {variable};"),
                (Type::AtomicCounter, _) => format!("layout(binding = 0) uniform {ty} {variable};"),
                _ => format!("uniform {ty} {variable};"),
            };
            arguments.push(variable);
        }
        let mut keep = String::new();
        if signature.result != TypeId::VOID {
            declarations += &format!("{} r{number};", types.name(signature.result));
            keep = format!("r{number} = ");
        }
        (declarations, format!("{keep}{name}({});\n", arguments.join(", ")))
    }

    #[test]
    fn every_overload_can_be_called_and_gives_valid_ir() {
        let offered: Vec<_> =
            Extension::VARIANTS.iter().copied().filter(|extension| extension.is_offered(false)).collect();
        let version = Version::desktop(460);
        let extensions = Extensions::of(&offered);
        for (name, row) in rows() {
            let (api, env) =
                if name == "subpassLoad" { (Api::Vulkan, Env::Vulkan) } else { (Api::OpenGl, Env::OpenGl) };
            let dialect = |stage| Dialect { version, compatibility_profile: true, api, stage, extensions };
            let stages = [Stage::Fragment, Stage::Compute, Stage::Geometry];
            let Some(dialect) = stages.map(dialect).into_iter().find(|dialect| dialect.allows(row.gate())) else {
                assert!(name.ends_with("EXT"), "only GLSL ES or Vulkan has `{name}`");
                continue;
            };
            let mut types = Types::default();
            let mut overloads = Vec::new();
            row.overloads(Type::Void, &dialect, &mut types, &mut overloads);
            if overloads.is_empty() {
                for image in image_types(&dialect) {
                    row.overloads(image, &dialect, &mut types, &mut overloads);
                }
            }
            assert!(!overloads.is_empty(), "`{name}` has no overloads");
            let calls =
                overloads.iter().enumerate().map(|(number, found)| call(name, &found.signature, &types, number));
            let (declarations, mut calls): (String, String) = calls.unzip();
            // Neither end of a critical section may stand alone.
            match name {
                "beginInvocationInterlockARB" => calls += "endInvocationInterlockARB();",
                "endInvocationInterlockARB" => calls.insert_str(0, "beginInvocationInterlockARB();"),
                _ => {}
            }
            let text = format!(
                "#version 460 compatibility\n#extension all : warn
                const ivec2 o = ivec2(1); {declarations} void main() {{ {calls} }}"
            );
            let mut sources = SourceMap::new();
            let mut diagnostics = Vec::new();
            let unit = Unit { file: sources.add(name, &text), stage: dialect.stage };
            let settings = Settings { env, ..Settings::default() };
            let shaders = crate::compile(&mut sources, &[unit], &settings, &mut diagnostics);
            let shader = &shaders.unwrap_or_else(|| panic!("{text}\n{diagnostics:?}"))[0];
            validate(shader).unwrap_or_else(|fault| panic!("`{name}`: {}", fault.message));
        }
    }
}
