//! The steps of lowering that chips have in common.

pub mod alu;
pub mod halves;
pub mod memory;
pub mod mesh;
pub mod objects;
pub mod ray_query;
pub mod sampling;
pub mod sparse;
pub mod support;
pub mod tiles;
pub mod workgroup;
