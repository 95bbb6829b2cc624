//! Checks of what the linker decided, as OpenGL's program queries report it.

use ir::{Channel, Mode, Shader, Type};
use link::ports::{NamedVarying, find_scalars};
use run::resources::members;

use crate::fault::{Outcome, unsupported};
use crate::program::Runnable;
use crate::uniforms::{self, Place};
use crate::words;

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
    InputComponent,
    #[strum(disabled)]
    OutputComponent,
}

impl Query {
    pub fn parse(row: &[&str]) -> Outcome<Self> {
        let named = |property: &str| -> Outcome<Property> {
            property.trim_start_matches("GL_").parse().map_err(|_| unsupported(&[row[0], property]))
        };
        match *row {
            ["active", "uniform", name, property, expected] => {
                Ok(Self { name: name.into(), property: named(property)?, expected: expected.into() })
            }
            ["verify", "program_interface_query", interface, name, property, expected] => {
                let property = match (interface, property) {
                    ("GL_PROGRAM_INPUT", "GL_LOCATION_COMPONENT") => Property::InputComponent,
                    ("GL_PROGRAM_OUTPUT", "GL_LOCATION_COMPONENT") => Property::OutputComponent,
                    _ => named(property)?,
                };
                Ok(Self { name: name.into(), property, expected: expected.into() })
            }
            _ => Err(unsupported(&row[..row.len().min(2)])),
        }
    }

    pub fn check(&self, stages: &[Runnable]) -> Outcome {
        let Self { name, expected, .. } = self;
        let actual = self.answer(stages).ok_or_else(|| format!("the program has no `{name}`"))?;
        // A script may spell a number in hexadecimal.
        let is_same_number = words::uint(expected).is_ok_and(|number| number.to_string() == actual);
        if actual == *expected || is_same_number {
            return Ok(());
        }
        Err(format!("expected {expected} of `{name}`, found {actual}").into())
    }

    fn answer(&self, stages: &[Runnable]) -> Option<String> {
        // An array goes by the name of its first element.
        let uniform_name = self.name.strip_suffix("[0]").unwrap_or(&self.name);
        let uniform = || stages.iter().find_map(|stage| uniforms::find(stage.shader, uniform_name, 0));
        let number = match self.property {
            Property::UniformType => return type_name(uniform()?.element_type()),
            Property::UniformSize => array_length(&uniform()?),
            Property::UniformOffset => uniform()?.offset,
            Property::UniformArrayStride => array_stride(&uniform()?),
            Property::UniformMatrixStride => uniform()?.matrix_stride(),
            Property::UniformIsRowMajor => uniform()?.is_row_major_matrix().into(),
            Property::BufferDataSize => stages.iter().find_map(|stage| block_size(stage.shader, &self.name))?,
            Property::InputComponent => first_component(&stages.first()?.inputs, &self.name)?,
            Property::OutputComponent => first_component(&stages.last()?.outputs, &self.name)?,
        };
        Some(number.to_string())
    }
}

fn array_length(uniform: &Place) -> u32 {
    match uniform.shader.types[uniform.ty] {
        Type::Array { length, .. } => length,
        _ => 1,
    }
}

fn array_stride(uniform: &Place) -> u32 {
    let types = &uniform.shader.types;
    match types[uniform.ty] {
        Type::Array { element, .. } => types.array_stride(element, uniform.rules),
        _ => 0,
    }
}

fn first_component(varyings: &[NamedVarying], name: &str) -> Option<u32> {
    let scalar = find_scalars(varyings, name)?.first()?;
    let Channel(_, component) = scalar.first;
    Some(component.into())
}

/// An array that is sized at run time counts as one element.
fn block_size(shader: &Shader, name: &str) -> Option<u32> {
    let types = &shader.types;
    let variables = shader.variables.values().filter(|variable| matches!(variable.mode, Mode::Ubo | Mode::Ssbo));
    let mut blocks = variables.flat_map(|variable| members(types, variable));
    let (_, ty) = blocks.find(|(block_name, _)| block_name == name)?;
    let rules = types.block_rules(ty)?;
    let last_field = types.fields(ty).last()?;
    let (last_offset, _) = types.place_fields(ty, rules).last()?;
    let size = match types[last_field.ty] {
        Type::Array { element, length: 0 } => last_offset + types.array_stride(element, rules.enter(last_field)),
        _ => types.extent(ty, rules).size,
    };
    Some(size.next_multiple_of(16))
}

/// The name of OpenGL's constant for a type.
fn type_name(ty: Type) -> Option<String> {
    let scalar = words::scalar_name(ty.scalar()?).replace("uint", "unsigned_int").to_uppercase();
    Some(match ty {
        Type::Vector(_, length @ 2..) => format!("GL_{scalar}_VEC{length}"),
        Type::Matrix { columns, rows, .. } if columns == rows => format!("GL_{scalar}_MAT{columns}"),
        Type::Matrix { columns, rows, .. } => format!("GL_{scalar}_MAT{columns}x{rows}"),
        _ => format!("GL_{scalar}"),
    })
}
