//! Numbers the inputs, the outputs, the uniforms and the uniform blocks, each from zero in declaration order.

use ir::*;

/// Does nothing to a shader that has its numbers. System values get none.
pub fn assign_var_locations(shader: &mut Shader) -> bool {
    if shader.info.type_size.is_some() {
        return false;
    }
    let type_size = if shader.options.dword_packed { TypeSize::Dwords } else { TypeSize::Vec4Slots };
    let mut counts = [0u32; 4];
    for id in shader.variables.handles() {
        let variable = &shader.variables[id];
        let types = &shader.types;
        let (kind, size) = match variable.mode {
            Mode::In if shader.is_system_value(variable) => continue,
            Mode::In => (0, type_size.of(types, shader.varying_type(variable))),
            Mode::Out => (1, type_size.of(types, shader.varying_type(variable))),
            Mode::Uniform => (2, type_size.of(types, variable.ty)),
            Mode::Ubo => (3, types.block_count(variable.ty)),
            _ => continue,
        };
        shader.variables[id].decorations.driver_location = (size > 0).then_some(counts[kind]);
        counts[kind] = counts[kind].saturating_add(size);
    }
    let info = &mut shader.info;
    [info.num_inputs, info.num_outputs, info.num_uniforms, info.num_ubos] = counts;
    info.type_size = Some(type_size);
    true
}
