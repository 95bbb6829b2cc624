//! What a draw gives the vertex shader: rows of `[vertex data]`, or the corners of a rectangle.

use ir::{Channel, Scalar, Varying, VaryingScalar, Varyings, float_bits, float_value, sign_extend};
use link::ports::{NamedVarying, find_scalars};

use crate::command::Vertices;
use crate::state::State;
use crate::{Outcome, lacks, words};

#[derive(Default)]
pub struct Table {
    columns: Vec<Column>,
    /// The bits of each number.
    rows: Vec<Vec<u64>>,
}

/// Headed `name/type/shape`, and `/column` for a matrix.
struct Column {
    attribute: String,
    stored: Scalar,
    count: usize,
    matrix_column: Option<usize>,
}

impl Column {
    fn parse(heading: &str) -> Outcome<Self> {
        let malformed = || format!("`{heading}` is no column heading");
        let [attribute, ty, shape, ref matrix_column @ ..] = Vec::from_iter(heading.split('/'))[..] else {
            return Err(malformed().into());
        };
        let stored = match ty {
            "byte" => Scalar::I8,
            "ubyte" => Scalar::U8,
            "short" => Scalar::I16,
            "ushort" => Scalar::U16,
            "half" => Scalar::F16,
            _ => words::numeric_type(ty).ok_or_else(|| lacks(&["attributes", "of", ty]))?.0,
        };
        let count = shape.parse().ok().or(words::numeric_type(shape).map(|(.., rows)| rows)).ok_or_else(malformed)?;
        let matrix_column = matrix_column.first().map(|word| words::count(word)).transpose()?;
        Ok(Self { attribute: attribute.into(), stored, count, matrix_column: matrix_column.map(|at| at as usize) })
    }

    fn convert(&self, bits: u64, to: Scalar) -> u64 {
        let integer = if self.stored.is_signed() { sign_extend(bits, self.stored.bits()) as u64 } else { bits };
        match (self.stored.is_float(), to.is_float()) {
            _ if self.stored == to => bits,
            (true, true) => float_bits(float_value(bits, self.stored.bits()), to.bits()),
            (false, true) => float_bits(integer as i64 as f64, to.bits()),
            (_, false) => integer,
        }
    }
}

impl Table {
    pub fn parse<'a>(mut rows: impl Iterator<Item = Vec<&'a str>>) -> Outcome<Self> {
        let columns: Vec<_> = rows.next().into_iter().flatten().map(Column::parse).collect::<Outcome<_>>()?;
        let types: Vec<_> = columns.iter().flat_map(|column| vec![column.stored; column.count]).collect();
        let numbers = |row: Vec<&str>| {
            let row = row.get(..types.len()).ok_or_else(|| format!("the row `{}` is too short", row.join(" ")))?;
            row.iter().zip(&types).map(|(word, &scalar)| words::bits(word, scalar)).collect()
        };
        Ok(Self { rows: rows.map(numbers).collect::<Outcome<_>>()?, columns })
    }

    fn fill(&self, row: usize, inputs: &[NamedVarying], vertex: &mut Varyings) -> Outcome {
        if self.columns.is_empty() {
            return Ok(());
        }
        let mut numbers = self.rows.get(row).ok_or_else(|| format!("the vertex data has no row {row}"))?.iter();
        for column in &self.columns {
            let Column { attribute, count, matrix_column, .. } = column;
            let first = find_scalars(inputs, attribute).and_then(|scalars| scalars.first());
            let first = *first.ok_or_else(|| format!("no attribute is `{attribute}`"))?;
            // An array feeds a whole location, whichever attributes share it.
            let Varying::Location(location) = first.first.0 else { continue };
            let size = first.channels().count();
            let start = 4 * location as usize + matrix_column.unwrap_or(0) * (count * size).next_multiple_of(4);
            for (&bits, word) in numbers.by_ref().take(*count).zip((start..).step_by(size)) {
                let to = VaryingScalar { first: Channel::at(None, word as u32), ..first };
                to.write(vertex, Some(column.convert(bits, to.scalar)));
            }
        }
        Ok(())
    }
}

pub fn set_floats(vertex: &mut Varyings, scalars: &[VaryingScalar], values: [f32; 4]) {
    scalars.iter().zip(values).for_each(|(scalar, value)| vertex.set(scalar.first, Some(value.to_bits())));
}

/// What attributes hold where no array gives them anything.
fn current_values(inputs: &[NamedVarying], state: &State) -> Varyings {
    let mut vertex = Varyings::default();
    for scalar in inputs.iter().flat_map(|input| &input.scalars) {
        let one = if scalar.scalar.is_float() { float_bits(1.0, scalar.scalar.bits()) } else { 1 };
        scalar.write(&mut vertex, Some(if matches!(scalar.first, Channel(_, 3)) { one } else { 0 }));
    }
    for (name, value) in [("gl_Color", state.colour), ("gl_Normal", [0.0, 0.0, 1.0, 0.0])] {
        set_floats(&mut vertex, find_scalars(inputs, name).unwrap_or_default(), value);
    }
    vertex
}

pub fn fetch(
    vertices: &Vertices,
    table: &Table,
    inputs: &[NamedVarying],
    state: &State,
    window: [u32; 2],
) -> Outcome<Vec<Varyings>> {
    let current = current_values(inputs, state);
    match *vertices {
        Vertices::Rows { first, count } => (first..first + count)
            .map(|row| {
                let mut vertex = current.clone();
                table.fill(row as usize, inputs, &mut vertex).map(|()| vertex)
            })
            .collect(),
        Vertices::Rectangle { mut area, in_pixels, texture_area } => {
            for (index, value) in area.iter_mut().enumerate().filter(|_| in_pixels) {
                let scaled = 2.0 * f64::from(*value / window[index % 2] as f32);
                *value = (if index < 2 { scaled - 1.0 } else { scaled }) as f32;
            }
            let named =
                |names: [&str; 2]| names.iter().filter_map(|name| find_scalars(inputs, name)).collect::<Vec<_>>();
            let mut positions = named(["gl_Vertex", "piglit_vertex"]);
            // Attribute 0 is another name for `gl_Vertex`.
            let first = inputs.iter().map(|input| &input.scalars[..]).find(|all| all[0].first == Channel::at(None, 0));
            positions.extend(first.filter(|_| positions.is_empty()));
            let coordinates = named(["gl_MultiTexCoord0", "piglit_texcoord"]);
            let corner = |[right, up]: [f32; 2]| {
                let mut vertex = current.clone();
                for (attributes, area) in [(&positions, Some(area)), (&coordinates, texture_area)] {
                    let Some([x, y, width, height]) = area else { continue };
                    let point = [x + right * width, y + up * height, 0.0, 1.0];
                    attributes.iter().for_each(|scalars| set_floats(&mut vertex, scalars, point));
                }
                vertex
            };
            Ok([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(corner).into())
        }
    }
}
