//! What the launchers of all emulators do alike, in a driver's place.

pub mod meshes;
pub mod scenes;
