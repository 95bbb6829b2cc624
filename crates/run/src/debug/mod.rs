//! The parts of the debugger that know no source text. Each is an [observer](crate::interpreter::Observer) of a stage
//! that was read at [`ir::DebugLevel::Values`] and has had no optimisation, so that it does just what the source says.
//!
//! - [`faults`] tells where a NaN or an infinity is made, and where something undefined is used.
//! - [`trace`] records all that one invocation assigns and prints.
//! - [`scan`] finds the faults of every pixel.
//! - [`printf`] formats what `debugPrintfEXT` prints. It works on any IR.

pub mod faults;
pub mod printf;
pub mod scan;
pub mod trace;

use ir::{Datum, Scalar};

use crate::interpreter::Cell;

/// The components of a scalar or a vector. `None` is undefined.
pub type Components = Vec<Option<Datum>>;

fn components(cells: impl Iterator<Item = Cell>, scalar: Scalar) -> Components {
    let datum = |bits: u64| match Datum::new(bits, scalar) {
        // The fewest digits that give the same float, as a person would write it.
        Datum::Float(float) if scalar != Scalar::F64 => {
            Datum::Float((float as f32).to_string().parse().unwrap_or(float))
        }
        other => other,
    };
    cells.map(|cell| cell.map(datum)).collect()
}

/// Such as `1.5` or `(0, NaN, undefined)`.
pub fn show(components: &[Option<Datum>]) -> String {
    let show_one = |component: &Option<Datum>| match component {
        Some(Datum::Float(float)) => format!("{float:?}"),
        Some(other) => other.to_string(),
        None => "undefined".into(),
    };
    let list = components.iter().map(show_one).collect::<Vec<_>>().join(", ");
    if components.len() == 1 { list } else { format!("({list})") }
}
