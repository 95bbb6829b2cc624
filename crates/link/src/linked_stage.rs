//! One stage of a linked program, as a back end or a writer takes it.

use ir::Shader;
use serde::{Deserialize, Serialize};

use crate::ports::Capture;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkedStage {
    pub shader: Shader,
    pub destination: Destination,
}

/// What becomes of a stage's vertices.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Destination {
    /// It is the last of the stages before the rasteriser.
    pub is_rasterized: bool,
    /// Empty, unless it is that stage.
    pub capture: Capture,
    /// The fragment shader reads `gl_PrimitiveID`, which this stage cannot write as a geometry shader does.
    pub passes_primitive_id: bool,
}
