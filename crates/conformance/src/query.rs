//! Checks of what the linker decided, as OpenGL's program queries report it.

use ir::{Mode, Type};
use link::ports::find_scalars;
use run::resources::members;

use crate::program::Runnable;
use crate::{Outcome, lacks, uniforms, words};

#[derive(Clone)]
pub struct Query {
    name: String,
    property: Property,
    expected: String,
}

#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
enum Property {
    UniformType,
    UniformSize,
    UniformOffset,
    UniformArrayStride,
    UniformMatrixStride,
    UniformIsRowMajor,
    BufferDataSize,
    #[strum(disabled)]
    Component(Mode),
}

impl Query {
    pub fn parse(row: &[&str]) -> Outcome<Self> {
        let (interface, name, property, expected) = match *row {
            ["active", "uniform", name, property, expected] => ("", name, property, expected),
            ["verify", "program_interface_query", interface, name, property, expected] => {
                (interface, name, property, expected)
            }
            _ => return Err(lacks(&row[..row.len().min(2)])),
        };
        let property = match (interface, property) {
            ("GL_PROGRAM_INPUT", "GL_LOCATION_COMPONENT") => Property::Component(Mode::In),
            ("GL_PROGRAM_OUTPUT", "GL_LOCATION_COMPONENT") => Property::Component(Mode::Out),
            _ => property.trim_start_matches("GL_").parse().map_err(|_| lacks(&[row[0], property]))?,
        };
        Ok(Self { name: name.into(), property, expected: expected.into() })
    }

    pub fn check(&self, stages: &[Runnable]) -> Outcome {
        let Self { name, expected, .. } = self;
        let actual = self.answer(stages).ok_or_else(|| format!("the program has no `{name}`"))?;
        let agrees = actual == *expected || words::count(expected).is_ok_and(|number| number.to_string() == actual);
        if agrees { Ok(()) } else { Err(format!("expected {expected} of `{name}`, found {actual}").into()) }
    }

    fn answer(&self, stages: &[Runnable]) -> Option<String> {
        // An array goes by the name of its first element.
        let uniform = self.name.strip_suffix("[0]").unwrap_or(&self.name);
        let place = || stages.iter().find_map(|stage| uniforms::find(stage.shader, uniform, 0));
        let array = || {
            let place = place()?;
            let Type::Array { element, length } = place.shader.types[place.ty] else { return Some((1, 0)) };
            Some((length, place.shader.types.array_stride(element, place.rules)))
        };
        let matrix_stride = || {
            let place = place()?;
            let types = &place.shader.types;
            Some(types.matrix_stride(types.without_arrays(place.ty), place.rules).unwrap_or(0))
        };
        let number = match self.property {
            Property::UniformType => return type_name(place()?.element()),
            Property::UniformSize => array()?.0,
            Property::UniformOffset => place()?.offset,
            Property::UniformArrayStride => array()?.1,
            Property::UniformMatrixStride => matrix_stride()?,
            Property::UniformIsRowMajor => u32::from(matrix_stride()? != 0 && place()?.rules.row_major),
            Property::BufferDataSize => stages.iter().find_map(|stage| block_size(stage, &self.name))?,
            Property::Component(mode) => {
                let ports = if mode == Mode::In { &stages.first()?.inputs } else { &stages.last()?.outputs };
                find_scalars(ports, &self.name)?.first()?.first.1.into()
            }
        };
        Some(number.to_string())
    }
}

/// An array that is sized at run time counts as one element.
fn block_size(Runnable { shader, .. }: &Runnable, name: &str) -> Option<u32> {
    let types = &shader.types;
    let blocks = shader.variables.values().filter(|variable| matches!(variable.mode, Mode::Ubo | Mode::Ssbo));
    let (_, ty) = blocks.flat_map(|variable| members(types, variable)).find(|(block, _)| block == name)?;
    let rules = types.block_rules(ty)?;
    let (last, (offset, _)) = types.fields(ty).iter().zip(types.place_fields(ty, rules)).last()?;
    let size = match types[last.ty] {
        Type::Array { element, length: 0 } => offset + types.array_stride(element, rules.enter(last)),
        _ => types.extent(ty, rules).size,
    };
    Some(size.next_multiple_of(16))
}

fn type_name(ty: Type) -> Option<String> {
    let scalar = ty.scalar()?.spelling().0.replace("uint", "unsigned_int").to_uppercase();
    Some(match ty {
        Type::Vector(_, length @ 2..) => format!("GL_{scalar}_VEC{length}"),
        Type::Matrix { columns, rows, .. } if columns == rows => format!("GL_{scalar}_MAT{columns}"),
        Type::Matrix { columns, rows, .. } => format!("GL_{scalar}_MAT{columns}x{rows}"),
        _ => format!("GL_{scalar}"),
    })
}
