//! Numbers the inputs, the outputs, the uniforms and the uniform blocks, each from zero in declaration order.

use ir::*;

/// Does nothing to a shader that has its numbers. System values get none.
pub fn assign_var_locations(shader: &mut Shader) -> bool {
    if shader.info.type_size.is_some() {
        return false;
    }
    let type_size = if shader.options.dword_packed { TypeSize::Dwords } else { TypeSize::Vec4Slots };
    let mut inputs = 0u32;
    let mut outputs = 0;
    let mut uniforms = 0;
    let mut ubos = 0;
    for id in shader.variables.handles() {
        let variable = &shader.variables[id];
        let types = &shader.types;
        let (next, size) = match variable.mode {
            Mode::In if shader.is_system_value(variable) => continue,
            Mode::In => (&mut inputs, type_size.of(types, shader.varying_type(variable))),
            Mode::Out => (&mut outputs, type_size.of(types, shader.varying_type(variable))),
            Mode::Uniform => (&mut uniforms, type_size.of(types, variable.ty)),
            Mode::Ubo => (&mut ubos, types.block_count(variable.ty)),
            _ => continue,
        };
        shader.variables[id].decorations.driver_location = (size > 0).then_some(*next);
        *next = next.saturating_add(size);
    }
    let info = &mut shader.info;
    info.num_inputs = inputs;
    info.num_outputs = outputs;
    info.num_uniforms = uniforms;
    info.num_ubos = ubos;
    info.type_size = Some(type_size);
    true
}
