//! The linker: stage interfaces, resource layout and transform feedback.
//!
//! It works on the IR as the front end leaves it, before any optimisation, so "used" means what GLSL calls static use.
//! [`link`] runs these steps in order:
//!
//! 1. `stages` checks that the stages make a program.
//! 2. [`xfb`] lays out transform feedback.
//! 3. `varyings` matches each stage's outputs with the next one's inputs, and `locations` places them.
//! 4. `resources` merges the stages' uniforms and blocks, and gives them descriptors and offsets.
//! 5. `limits` checks how much of everything is used.
//!
//! The results are a [`layout`] for the application, and for those who run or translate the program its [`bindings`]
//! and its [`ports`], which are the stages' inputs and outputs by name.
//! [`conventions`] says what translating it for another API takes. `declarations` and [`leaves`] serve every
//! step.

pub mod bindings;
pub mod conventions;
mod declarations;
mod dialect;
pub mod layout;
pub mod leaves;
mod limits;
mod linked_stage;
mod locations;
pub mod ports;
mod program;
mod resources;
mod stages;
mod table;
mod varyings;
pub mod xfb;

pub use linked_stage::{Destination, LinkedStage};
pub use program::{Linked, link};
pub use resources::descriptor_count;
pub use xfb::Settings;
