//! What back ends want to know about a function.

mod bounds;
pub mod trips;

pub use bounds::Bounds;
