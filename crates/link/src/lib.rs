//! Stage interfaces, resource layout and transform feedback.
//!
//! The linker works on the IR as the front end leaves it, before any optimisation, so "used" means what GLSL calls
//! static use. [`link`] gives the order of its steps.

pub mod bindings;
pub mod conventions;
mod declarations;
mod dialect;
pub mod layout;
pub mod leaves;
mod limits;
mod locations;
pub mod ports;
mod program;
mod resources;
mod stages;
mod table;
mod varyings;
pub mod xfb;

pub use program::{Destination, Linked, LinkedStage, Settings, link};
pub use resources::descriptor_count;
