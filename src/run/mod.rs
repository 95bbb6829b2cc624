//! Engines that execute what the compiler makes.

pub mod gfx1100;
pub mod texture;
