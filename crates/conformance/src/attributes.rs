//! Vertex fetch: gives the vertex shader rows of `[vertex data]`, or the corners of a rectangle.

use ir::{Channel, Scalar, Varying, VaryingScalar, Varyings, float_bits, float_value, sign_extend};
use link::ports::{NamedVarying, find_scalars};

use crate::command::{Rectangle, Units, Vertices};
use crate::fault::{Outcome, unsupported};
use crate::rect::{Rect, Size};
use crate::script::Script;
use crate::state::State;
use crate::words::{self, NumericType};

const WORDS_PER_LOCATION: usize = 4;

/// The attributes of each vertex of a draw. `inputs` are those of the stage that reads them.
pub fn fetch(vertices: &Vertices, inputs: &[NamedVarying], script: &Script, state: &State) -> Outcome<Vec<Varyings>> {
    let current = current_values(inputs, state);
    match *vertices {
        Vertices::Rows { first, count } => {
            let mut fetched = Vec::new();
            for row in first..first + count {
                let mut vertex = current.clone();
                script.vertex_data.fill(row as usize, inputs, &mut vertex)?;
                fetched.push(vertex);
            }
            Ok(fetched)
        }
        Vertices::Rectangle(rectangle) => Ok(rectangle_corners(rectangle, inputs, &current, script.window)),
    }
}

/// What attributes hold where no array gives them anything: (0, 0, 0, 1), but for the colour and the normal.
fn current_values(inputs: &[NamedVarying], state: &State) -> Varyings {
    let mut vertex = Varyings::default();
    for component in inputs.iter().flat_map(|input| &input.scalars) {
        let bits = match component.first {
            Channel(_, 3) if component.scalar.is_float() => float_bits(1.0, component.scalar.bits()),
            Channel(_, 3) => 1,
            _ => 0,
        };
        component.write(&mut vertex, Some(bits));
    }
    set_named(&mut vertex, inputs, "gl_Color", state.colour);
    set_named(&mut vertex, inputs, "gl_Normal", [0.0, 0.0, 1.0, 0.0]);
    for (attribute, &handle) in &state.attribute_handles {
        if let Some([scalar, ..]) = find_scalars(inputs, attribute) {
            scalar.write(&mut vertex, Some(handle.into()));
        }
    }
    vertex
}

/// Does nothing if none of `varyings` has the name.
pub fn set_named(vertex: &mut Varyings, varyings: &[NamedVarying], name: &str, values: [f32; 4]) {
    if let Some(scalars) = find_scalars(varyings, name) {
        set_floats(vertex, scalars, values);
    }
}

fn set_floats(vertex: &mut Varyings, scalars: &[VaryingScalar], values: [f32; 4]) {
    for (scalar, value) in scalars.iter().zip(values) {
        vertex.set(scalar.first, Some(value.to_bits()));
    }
}

/// In the order of a triangle strip.
fn rectangle_corners(rectangle: Rectangle, inputs: &[NamedVarying], current: &Varyings, window: Size) -> Vec<Varyings> {
    let area = match rectangle.units {
        Units::ClipSpace => rectangle.area,
        Units::Pixels => to_clip_space(rectangle.area, window),
    };
    let positions = position_inputs(inputs);
    let mut corners = Vec::new();
    for [right, up] in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
        let corner_of = |area: Rect<f32>| [area.x + right * area.width, area.y + up * area.height, 0.0, 1.0];
        let mut vertex = current.clone();
        for scalars in &positions {
            set_floats(&mut vertex, scalars, corner_of(area));
        }
        if let Some(texture_area) = rectangle.texture_area {
            set_named(&mut vertex, inputs, "gl_MultiTexCoord0", corner_of(texture_area));
            set_named(&mut vertex, inputs, "piglit_texcoord", corner_of(texture_area));
        }
        corners.push(vertex);
    }
    corners
}

fn to_clip_space(area: Rect<f32>, window: Size) -> Rect<f32> {
    let scale = |pixels: f32, extent: u32| 2.0 * f64::from(pixels / extent as f32);
    Rect {
        x: (scale(area.x, window.width) - 1.0) as f32,
        y: (scale(area.y, window.height) - 1.0) as f32,
        width: scale(area.width, window.width) as f32,
        height: scale(area.height, window.height) as f32,
    }
}

/// The inputs that receive a rectangle's corners.
fn position_inputs(inputs: &[NamedVarying]) -> Vec<&[VaryingScalar]> {
    let named: Vec<_> = ["gl_Vertex", "piglit_vertex"].iter().filter_map(|name| find_scalars(inputs, name)).collect();
    if !named.is_empty() {
        return named;
    }
    // Attribute 0 is another name for `gl_Vertex`.
    match inputs.iter().find(|input| input.scalars[0].first == Channel::at(None, 0)) {
        Some(input) => vec![&input.scalars],
        None => Vec::new(),
    }
}

/// The `[vertex data]` section: a row of headings, and then a row of numbers for each vertex.
#[derive(Default)]
pub struct Table {
    columns: Vec<Column>,
    /// The bits of each number.
    rows: Vec<Vec<u64>>,
}

impl Table {
    pub fn parse<'a>(mut rows: impl Iterator<Item = Vec<&'a str>>) -> Outcome<Self> {
        let headings = rows.next().unwrap_or_default();
        let columns: Vec<Column> = headings.into_iter().map(Column::parse).collect::<Outcome<_>>()?;
        let types: Vec<Scalar> = columns.iter().flat_map(|column| vec![column.stored; column.components]).collect();
        let rows = rows.map(|row| parse_row(&row, &types)).collect::<Outcome<_>>()?;
        Ok(Self { columns, rows })
    }

    fn fill(&self, row: usize, inputs: &[NamedVarying], vertex: &mut Varyings) -> Outcome {
        if self.columns.is_empty() {
            return Ok(());
        }
        let mut numbers = self.rows.get(row).ok_or_else(|| format!("the vertex data has no row {row}"))?.iter();
        for column in &self.columns {
            let Some(&[input, ..]) = find_scalars(inputs, &column.attribute) else {
                return Err(format!("no attribute is `{}`", column.attribute).into());
            };
            // An array feeds a whole location, whichever attributes share it.
            let Channel(Varying::Location(location), _) = input.first else { continue };
            let words_per_component = input.channels().count();
            let matrix_stride = (column.components * words_per_component).next_multiple_of(WORDS_PER_LOCATION);
            let start = WORDS_PER_LOCATION * location as usize + column.matrix_column * matrix_stride;
            for (component, &bits) in numbers.by_ref().take(column.components).enumerate() {
                let word = start + component * words_per_component;
                let destination = VaryingScalar { first: Channel::at(None, word as u32), ..input };
                destination.write(vertex, Some(column.convert(bits, input.scalar)));
            }
        }
        Ok(())
    }
}

fn parse_row(row: &[&str], types: &[Scalar]) -> Outcome<Vec<u64>> {
    if row.len() < types.len() {
        return Err(format!("the row `{}` is too short", row.join(" ")).into());
    }
    row.iter().zip(types).map(|(word, &scalar)| words::bits(word, scalar)).collect()
}

/// Headed `name/type/shape`, and `/column` for a matrix.
struct Column {
    attribute: String,
    /// The type of the numbers in the table, which need not be the attribute's.
    stored: Scalar,
    components: usize,
    /// 0 unless the attribute is a matrix.
    matrix_column: usize,
}

impl Column {
    fn parse(heading: &str) -> Outcome<Self> {
        let malformed = || format!("`{heading}` is no column heading");
        let parts: Vec<&str> = heading.split('/').collect();
        let [attribute, ty, shape, ref rest @ ..] = parts[..] else {
            return Err(malformed().into());
        };
        let stored = match ty {
            "byte" => Scalar::I8,
            "ubyte" => Scalar::U8,
            "short" => Scalar::I16,
            "ushort" => Scalar::U16,
            "half" => Scalar::F16,
            _ => NumericType::parse(ty).ok_or_else(|| unsupported(&["attributes", "of", ty]))?.scalar,
        };
        // The shape is a number of components, or a type such as `vec3`.
        let components = match shape.parse() {
            Ok(components) => components,
            Err(_) => NumericType::parse(shape).ok_or_else(malformed)?.rows,
        };
        let matrix_column = match rest.first() {
            Some(word) => words::uint(word)? as usize,
            None => 0,
        };
        Ok(Self { attribute: attribute.into(), stored, components, matrix_column })
    }

    fn convert(&self, bits: u64, to: Scalar) -> u64 {
        let from = self.stored;
        if from == to {
            return bits;
        }
        if from.is_float() && to.is_float() {
            return float_bits(float_value(bits, from.bits()), to.bits());
        }
        let integer = if from.is_signed() { sign_extend(bits, from.bits()) as u64 } else { bits };
        if to.is_float() { float_bits(integer as i64 as f64, to.bits()) } else { integer }
    }
}
