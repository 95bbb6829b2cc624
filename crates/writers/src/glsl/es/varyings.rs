//! Vulkan and WGSL match varyings by location, and so may OpenGL. WebGL matches them by name.

use ir::{Mode, Shader, Stage, Variable};
use link::LinkedStage;

fn varyings(shader: &Shader, mode: Mode) -> impl Iterator<Item = &Variable> {
    shader.variables.values().filter(move |variable| variable.mode == mode && variable.decorations.builtin.is_none())
}

/// Where a stage of `program` and the other one have two names for a varying, gives it one that is made of both. Either name
/// alone may mean something else in the other stage.
pub fn share_varying_names(shader: &mut Shader, program: &[LinkedStage]) {
    let [vertex, fragment] = program else { return };
    let own_mode = if shader.stage == Stage::Vertex { Mode::Out } else { Mode::In };
    for input in varyings(&fragment.shader, Mode::In) {
        let location = input.decorations.location;
        let output = varyings(&vertex.shader, Mode::Out).find(|output| output.decorations.location == location);
        let Some(output) = output.filter(|output| location.is_some() && output.name != input.name) else { continue };
        for id in shader.variables.handles() {
            let variable = &mut shader.variables[id];
            if variable.mode == own_mode && variable.decorations.location == location {
                variable.name =
                    format!("{}_to_{}", output.name.trim_end_matches('_'), input.name.trim_start_matches('_'));
            }
        }
    }
}
